# shellcheck shell=dash source=/dev/null
# runner.sh CASE NAME...: runs these test_* functions of a case, each for at most $TEST_SECONDS.
#
# A test starts with no devices and no card, in an empty directory, under "set -e". It passes
# if it reaches its end, asserts something, and leaves no undersized handle and nothing on stderr.

SUITE=/usr/local/bin/suite
RECORD=/tmp/record
DRIVER_SETTINGS="budget create_us kept_access details failing created undersized"
. /etc/helpers.sh

seconds() { cut -d . -f 1 /proc/uptime; }

# Runs in a process group and a mount namespace of its own, which take its leftovers along.
be_test() {
    . "$SUITE/guest/assert.sh"
    . "$SUITE/guest/state.sh"
    . "$SUITE/guest/sysfs.sh"
    . "$SUITE/guest/beside.sh"
    . "$SUITE/cases/$1.sh"
    cd /tmp/work || exit
    # shellcheck disable=SC3041,SC3047
    set -eEu && trap 'echo "a command failed at line $LINENO" >&2' ERR
    "test_$2"
    [ ! -d "$DRIVER" ] || [ "$(driver undersized)" -eq 0 ] || fail "a region got an undersized handle"
    [ ! -d "$CARD" ] || [ "$(card undersized)" -eq 0 ] || fail "a region got an undersized handle on the card"
    : >"$RECORD/finished"
}

run_test() {
    local group started verdict=ok
    started=$(seconds)
    mkdir -m 777 "$RECORD" /tmp/work
    setsid unshare -m timeout -s KILL "${TEST_SECONDS:?}" sh "$0" --test "$1" "$2" \
        >"$RECORD/notes" 2>>"$RECORD/complaints" &
    group=$!
    wait "$group" 2>>"$RECORD/complaints"
    kill -KILL "-$group" 2>/dev/null

    [ -f "$RECORD/finished" ] || echo "it ended early, or ran out of its $TEST_SECONDS s" >>"$RECORD/complaints"
    [ -f "$RECORD/asserted" ] || echo "it asserted nothing" >>"$RECORD/complaints"
    [ ! -s "$RECORD/complaints" ] || verdict=FAILED
    echo "$verdict $1: $2 ($(($(seconds) - started)) s)"
    sed 's/^/    /; 200q' "$RECORD/notes" "$RECORD/complaints"
}

clean_up() {
    local path
    # A driver that a failed test left stalled could not be unloaded.
    [ ! -d "$CARD" ] || echo 0 >"$CARD/stalled_pd"
    unplug_card || exit
    for path in /sys/class/infiniband/*; do
        [ ! -e "$path" ] || rdma link delete "${path##*/}"
    done
    for path in /sys/class/net/dummy_*; do
        [ ! -e "$path" ] || echo "link delete ${path##*/}"
    done | ip -batch -
    eval "$RESTORE_DRIVER"
    rm -rf "$RECORD" /tmp/work /tmp/.devices /etc/rdma
}

if [ "$1" = --test ]; then
    be_test "$2" "$3"
    exit
fi

RESTORE_DRIVER=$(for setting in $DRIVER_SETTINGS; do
    [ ! -d "$DRIVER" ] || echo "echo $(cat "$DRIVER/$setting") >$DRIVER/$setting"
done)
case_name=$1
shift
for name; do
    run_test "$case_name" "$name"
    clean_up
done
echo "end of $case_name"
