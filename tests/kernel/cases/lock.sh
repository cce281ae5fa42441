# shellcheck shell=dash
# Each device has a lock, and one run works on its devices side by side.

# pins_beside COMMAND...: while frmr makes a pin, another that runs under COMMAND asks for the same.
pins_beside() {
    mlx5_devices create_us=10000
    frmr set dev mlx5_0 pinned 0:10:0:0 200 &
    eventually not card_has 0
    silent "$@" frmr set dev mlx5_0 pinned 0:10:0:0 200
    finish $!
    equal 0/200 "$STATUS/$(card created)"
}

test_it_holds_in_a_container_with_its_own_run_and_pids() {
    pins_beside unshare -mpf sh -c 'mount -t tmpfs run /run && "$@"' -
}

test_it_holds_in_another_network_namespace() {
    private_run 755
    pins_beside unshare -n
}

# private_run MODE
private_run() { mount -t tmpfs -o "mode=$1" run /run; }

test_a_user_cannot_hold_it_against_root() {
    mlx5_devices
    # A plain "mount -t tmpfs" makes such a /run.
    private_run 1777
    pin mlx5_0 0:10:0:0 5
    pin mlx5_0 0:10:0:0 1
    unprivileged strace -o trace -f -xx frmr flush dev mlx5_0 2>/dev/null || true
    position=$(requests | wc -l)
    unprivileged strace -o stopped -f -e "inject=sendto:signal=STOP:when=$position" frmr flush dev mlx5_0 &
    eventually grep -sq 'stopped by SIGSTOP' stopped
    silent timeout 60 frmr set dev mlx5_0 pinned 0:100:0:0 5

    lock=/run/frmr-$(index_of mlx5_1).lock
    unprivileged flock "$lock" sh -c 'touch held; sleep 1000' &
    eventually [ -f held ]
    silent timeout 60 frmr set dev mlx5_1 pinned 0:100:0:0 6
    equal "0:100:0:0=5 0:10:0:0=1/0:100:0:0=6" "$(pins mlx5_0)/$(pins mlx5_1)"
}

test_nor_where_every_user_may_bind_its_port() {
    mlx5_devices
    silent unshare -n sh -c '. /etc/helpers.sh
        echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
        unprivileged nc -l -p 4 </dev/null &
        until netstat -ltn | grep -q ":4 "; do usleep 10000; done
        timeout 60 frmr set dev mlx5_0 pinned 0:10:0:0 5'
    equal 0:10:0:0=5 "$(pins mlx5_0)"
}

test_a_busy_device_holds_up_no_other() {
    mlx5_devices
    position=$(position_of_first "$SET_POOLS" frmr set dev mlx5_0 pinned 0:10:0:0 5)
    pause_after "$position" frmr set dev mlx5_0 pinned 0:100:0:0 5
    silent timeout 60 frmr set dev mlx5_1 pinned 0:10:0:0 6
    exits 143 timeout 1 frmr set dev mlx5_0 pinned 0:10:0:0 7
    equal 0:10:0:0=6 "$(pins mlx5_1)"
    holds pool_has mlx5_0 0:10:0:0 'pinned 5'
}

test_a_slow_reader_does_not_keep_it() {
    mlx5_devices
    mkfifo pipe
    exec 3<>pipe
    head -c 65536 /dev/zero >&3
    # The first key is rewritten, so there is something for stderr too.
    lines 'dev mlx5_0 pinned 0:10:1:0 5' 'dev mlx5_0 pinned 0:100:0:0 5' >settings
    frmr apply settings >&3 2>&3 &
    eventually pins_are mlx5_0 '0:100:0:0=5 0:10:0:0=5'
    silent timeout 60 frmr set dev mlx5_0 pinned 0:10:0:0 6
    holds kill $!
}

# The card runs one command at a time, so this takes the stand-in.
test_devices_are_filled_side_by_side_and_reported_in_order() {
    devices rocep0 rocep1 rocep2
    driver create_us 2000
    lines 'dev rocep2 pinned 0:10:0:0 1' 'dev rocep1 pinned 0:10:0:0 2' 'dev rocep0 pinned 0:1:0:0 100000' >settings
    frmr apply settings >changes &
    eventually pins_are rocep1 0:10:0:0=2
    eventually pins_are rocep2 0:10:0:0=1
    holds not pins_are rocep0 0:1:0:0=100000
    driver create_us 0
    finish $!
    equal 0 "$STATUS"
    equal "rocep0 rocep1 rocep2" "$(cut -d ' ' -f 2 changes | xargs)"
}

test_a_run_that_can_take_neither_lock_says_so_once() {
    mlx5_devices
    mount -t tmpfs -o ro run /run
    says 0 'cannot lock' strace -o trace -f -e inject=bind:error=EACCES frmr set dev pf pinned 0:10:0:0 5
    equal 1 "$(wc -l <"$ERR")"
}
