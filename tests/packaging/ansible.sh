# shellcheck shell=bash
# The guide's tasks, in the hands of the real Ansible.
# Python is too slow under emulation, so Ansible runs here and only "frmr apply" runs on the card.

new_managed_host() {
    new_root_with_deb
    mkdir "${root:?}/lab"
    install "${here:?}/lib/on-card" "$root/usr/local/bin/"
    install /dev/stdin "$root/usr/local/bin/frmr" <<'END'
#!/bin/sh
[ "$2" != --validate ] || exec /usr/bin/frmr "$@"
exec on-card frmr "$@"
END
    {
        printf '%s\n' '- hosts: localhost' '  gather_facts: false' '  tasks:'
        awk '/^```/ { inside = /yaml/; next } inside { print "    " $0 }' docs/guide.md
    } >"$root/play.yml"
}

# with_card FUNCTION: runs it on a new host, whose guest serves on-card through its shared directory.
with_card() {
    new_managed_host
    TMPDIR=$root/lab tests/kernel/lab run - "${frmr:?}" <<'END' &
plug_card
cd /host/out
until [ -f stop ]; do
    if [ -f command ]; then
        mv command running
        cat /etc/helpers.sh running >/tmp/command
        sh /tmp/command <stdin >stdout 2>stderr
        echo $? >status
    fi
    sleep 0.1
done
END
    trap 'on_card touch stop; wait' EXIT
    "$1"
}

on_card() { in_root on-card "$@" </dev/null; }
fleet_conf() { printf '%s\n' "$@" >"$root/fleet.conf"; }
is_installed() { cmp "$root/fleet.conf" "$root/etc/rdma/frmr.conf"; }

# pins_are "KEY=COUNT...": on the first device, as rdma lists them.
pins_are() {
    local pools
    pools=$(on_card rdma resource show frmr_pools dev mlx5_0)
    same "$1" "$(awk '$NF > 0 { print $4 "=" $NF }' <<<"$pools" | sort | xargs)"
}

# plays CHANGED FAILED [OPTION]: runs the tasks, and expects so many to change and to fail.
plays() {
    log=$(in_root ansible-playbook /play.yml "${@:3}" 2>&1) || true
    has "^localhost .* changed=$1 .* failed=$2 " "$log"
}

rolls_out() {
    fleet_conf 'dev pf pinned 0:10:0:0 50' 'dev pf pinned 0:20:0:0 20'
    plays 2 0 --check
    test ! -e "$root/etc/rdma/frmr.conf"
    pins_are ""

    plays 2 0
    lacks 'at the next boot' "$log"
    is_installed
    pins_are "0:10:0:0=50 0:20:0:0=20"
    plays 0 0
    plays 0 0 --check

    fleet_conf 'dev pf pinned 0:10:0:0 30'
    plays 2 0
    pins_are "0:10:0:0=30"
}

stops_at_a_broken_file() {
    echo 'aging 60' >"$root/etc/rdma/frmr.conf"
    fleet_conf 'dev pf pinned 0:10:0:0 50' 'dev pf pined 0:20:0:0 20'
    plays 0 1
    has "failed to validate" "$log"
    has "'pined'" "$log"
    plays 1 1 --check
    has "'pined'" "$log"
    same 'aging 60' "$(cat "$root/etc/rdma/frmr.conf")"
    pins_are ""
}

tells_a_reboot_from_a_failure() {
    # The pool of 16 blocks overlaps that of 12, whose pin can then be raised only at boot.
    fleet_conf 'dev mlx5_0 pinned 0:c:0:0 5' 'dev mlx5_0 pinned 0:10:0:0 5'
    on_card rdma resource set frmr_pools dev mlx5_0 pinned 0:c:0:0 1
    on_card rdma resource set frmr_pools dev mlx5_0 pinned 0:10:0:0 5
    plays 1 0
    has 'at the next boot' "$log"

    echo 'dev absent pinned 0:10:0:0 5' >>"$root/fleet.conf"
    plays 1 1
    has no-device "$log"
}

check "the guide's tasks foresee, install, repeat and lower pins" with_card rolls_out
check "they do not install a broken file" with_card stops_at_a_broken_file
check "they tell a pin that waits for a reboot from a failure" with_card tells_a_reboot_from_a_failure
