# shellcheck shell=dash
# apply --follow on the real mlx5 driver.

# kib_of PID FIELD
kib_of() { awk "/^$2:/ { print \$2 }" "/proc/$1/status"; }

both_are_pinned() { pins_are mlx5_0 0:10:0:0=20 && pins_are mlx5_1 "0:10:0:0=20 0:40:0:0=3"; }

# How often it has been given the processor.
turns_of() { awk '/ctxt_switches/ { sum += $2 } END { print sum }' "/proc/$1/status"; }

is_asleep() { [ "$(turns_of "$1")" = "$(sleep 1 && turns_of "$1")" ]; }

test_twenty_reloads_get_their_pins_in_flat_memory_and_it_sleeps_between() {
    lines 'dev pf pinned 0:10:0:0 20' 'dev 0000:08:00.1 pinned 0:40:0:0 3' >settings
    frmr apply --follow settings >told 2>complaints &
    follower=$!
    plug_card
    eventually both_are_pinned
    for reload in $(seq 20); do
        reload_mlx5
        eventually both_are_pinned
        [ "$reload" -eq 2 ] || continue
        eventually is_asleep $follower
        mapped=$(kib_of $follower VmSize) touched=$(kib_of $follower RssAnon)
    done
    eventually is_asleep $follower
    equal $((21 * 43)) "$(card created)"
    equal $((21 * 3)) "$(wc -l <told)"
    equal "" "$(grep -v 'no device fits' complaints)"
    # musl's allocator takes and returns a few pages as it goes, with no trend.
    holds [ "$(kib_of $follower VmSize)" -le $((mapped + 32)) ]
    holds [ "$(kib_of $follower RssAnon)" -le $((touched + 16)) ]
    echo "$mapped KiB mapped; $touched KiB touched after 2 reloads, $(kib_of $follower RssAnon) after 20"

    # The trace holds only the call in which it was found, and that has not returned.
    strace -q -o trace -p $follower &
    eventually [ -s trace ]
    sleep 5
    equal 0 "$(wc -l <trace)"
    holds kill $follower
}

test_a_pin_that_found_no_room_does_not_fill_the_card_again() {
    mlx5_devices budget=1000
    echo 'dev mlx5_0 pinned 0:10:0:0 5000' >settings
    frmr apply --follow settings >told 2>complaints &
    eventually [ -s complaints ]
    created=$(card created)
    sleep 4
    equal "$created 1" "$(card created) $(wc -l <complaints)"
    holds kill $!
}

test_with_bad_settings_it_says_so_once_and_sleeps() {
    echo 'dev pf pined 0:10:0:0 20' >settings
    frmr apply --follow settings 2>complaints &
    eventually grep -q pined complaints
    eventually is_asleep $!
    equal 1 "$(wc -l <complaints)"
    holds kill $!
}

test_as_the_first_process_it_ends_on_sigterm() {
    mlx5_devices
    echo 'dev pf pinned 0:10:0:0 5' >settings
    unshare -pf frmr apply --follow settings >told &
    eventually pins_are mlx5_1 0:10:0:0=5
    kill "$(grep -ls "^PPid:.$!\$" /proc/[0-9]*/status | cut -d / -f 3)"
    finish $!
    equal 143 "$STATUS"
}
