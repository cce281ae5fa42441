# shellcheck shell=dash
# Namespaces, empty roots, and outputs that are closed or full.

test_a_chroot_that_holds_only_the_binary() {
    devices rocep0
    start rocep0 mr=1,4096 name=holder
    mkdir root
    cp /usr/local/bin/frmr root/
    silent chroot root /frmr set aging 1h pinned 0:10:0:0 40
    equal 0:10:0:0=40 "$(pins rocep0)"
    succeeds chroot root /frmr show
    equal "$(rdma resource show frmr_pools)" "$(cat "$OUT")"
    prints "dev rocep0 ctxn 0 pid $PID" chroot root /frmr show ctx
    succeeds chroot root /frmr save
    cp "$OUT" settings
    silent chroot root /frmr set pinned 0:10:0:0 0
    succeeds chroot root /frmr apply - <settings
    equal 0:10:0:0=40 "$(pins rocep0)"
    for words in flush metrics capture suggest 'show owner' '-t show' 'watch --count 1'; do
        # shellcheck disable=SC2086
        succeeds chroot root /frmr $words
    done
    equal frmr "$(ls -A root)"
}

test_another_network_namespace() {
    devices rocep0
    start rocep0 mr=3,4096
    silent unshare -n frmr set pinned 0:10:0:0 40
    equal 0:10:0:0=40 "$(pins rocep0)"
    for object in frmr_pools mr qp; do
        succeeds unshare -n frmr show $object
        out_has rocep0
        equal "$(unshare -n rdma resource show $object)" "$(cat "$OUT")"
    done
}

test_another_pid_namespace() {
    devices rocep0
    start rocep0 name=outside
    prints "dev rocep0 ctxn 0" unshare -pf --mount-proc frmr show ctx
    silent unshare -pf --mount-proc frmr show ctx pid 0
    # shellcheck disable=SC2016
    inside='pid=$(workload rocep0 name=inside) && frmr show ctx pid "$pid"'
    succeeds unshare -pf --mount-proc sh -c "$inside"
    out_has '^dev rocep0 ctxn [0-9]+ pid [0-9]+ comm inside $'
    # The outer /proc knows these pids as other processes.
    succeeds unshare -pf sh -c "$inside"
    out_has '^dev rocep0 ctxn [0-9]+ pid [0-9]+ $'
}

test_closed_stdout_and_stderr() {
    devices rocep0
    hold rocep0 0:1:0:0 1
    echo 'pinned 0:40:1:0 7' >settings
    silent sh -c 'frmr set pinned 0:10:7:0 40 <&- >&- 2>&-'
    run sh -c 'frmr apply settings <&- >&- 2>&-'
    holds [ "$STATUS" -le 1 ]
    equal "0:10:0:0=40 0:40:0:0=7" "$(pins rocep0)"
    exits 1 sh -c 'frmr show dev absent >&- 2>&-'
    exits 2 sh -c 'frmr shwo >&- 2>&-'
    # No notice may land in a file that took a closed descriptor's number.
    echo 'set pinned 0:100:7:0 1' >commands
    silent sh -c 'frmr -b commands --output result <&- >&- 2>&-'
    holds [ ! -s result ]
    silent sh -c 'frmr show --output result <&- >&- 2>&-'
    equal "$(rdma resource show frmr_pools)" "$(cat result)"
}

# As the manual says, Rust's start-up code needs /dev/null to fill their places.
test_closed_descriptors_and_no_dev_null_abort_before_any_change() {
    devices rocep0
    mkdir root
    cp /usr/local/bin/frmr root/
    exits 134 sh -c 'chroot root /frmr set pinned 0:10:0:0 40 <&- >&- 2>&-'
    silent rdma resource show frmr_pools
}

test_a_closed_pipe_ends_a_listing_quietly() {
    devices rocep0
    start rocep0 mr=4000,4096
    for words in 'show mr' '-j show mr' capture 'watch --interval 0.1'; do
        # shellcheck disable=SC2016
        succeeds sh -c '{ frmr $1; echo $? >status; } | head -c 1' - "$words"
        holds grep -Eqx '0|141' status
    done
}

test_a_full_disk_is_an_error() {
    devices rocep0
    start rocep0 mr=400,4096
    for words in show 'show mr' capture metrics suggest 'watch --count 1'; do
        says 1 'No space left' sh -c "frmr $words >/dev/full"
    done
    mkdir small
    mount -t tmpfs -o size=8k small small
    echo old >small/regions
    says 1 'No space left' frmr show mr --output small/regions
    equal old "$(cat small/regions)"
    equal regions "$(ls -A small)"
}

# A sandbox may refuse it. These commands read the clock, and the first starts threads.
test_a_refused_sched_yield_does_no_harm() {
    devices rocep0 rocep1
    echo 'dev all pinned 0:10:0:0 40' >settings
    for words in 'apply --wait 5 settings' 'set dev all pinned 0:10:0:0 600' show; do
        # shellcheck disable=SC2086
        succeeds traced -e inject=sched_yield:error=EPERM frmr $words
    done
    equal 0:10:0:0=600/0:10:0:0=600 "$(pins rocep0)/$(pins rocep1)"
}
