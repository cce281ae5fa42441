# shellcheck shell=dash
# The kernel answers EINVAL both for a device that has gone and for a query that firmware fails.

# fails_but_is_there WORDS...
fails_but_is_there() {
    says 1 '^frmr: mlx5_0: ' frmr "$@"
    holds not grep -q removed "$ERR"
}

test_a_queue_pair_that_firmware_fails_is_no_removal() {
    mlx5_devices
    start mlx5_0 qp=1,uc
    number=$(qp_number mlx5_0 'type UC')
    card failing_qp "$number"
    says 1 'Invalid argument' rdma resource show qp link mlx5_0
    exits 1 rdma resource show qp link mlx5_0/1 lqpn "$number"

    fails_but_is_there resource show qp
    rdma resource show qp link mlx5_1 >theirs
    same_files theirs "$OUT"
    fails_but_is_there resource show qp link mlx5_0/1 lqpn "$number"
    fails_but_is_there -t show qp
    fails_but_is_there show owner
    fails_but_is_there capture --output saved
}

# loses_a_device WORDS...: mlx5_1 goes while strace has stopped frmr at its first request about mlx5_0.
loses_a_device() {
    local request
    fresh_mlx5_boot
    pin mlx5_0 0:1:0:0 1
    run traced frmr "$@"
    request=$(requests | grep -nvx -m 1 "$GET_DEVICES" | cut -d : -f 1)
    rm trace
    strace -D -o trace -e "inject=sendto:signal=STOP:when=$request" frmr "$@" >/dev/null 2>complaint &
    eventually grep -sq 'stopped by SIGSTOP' trace
    unbind 0000:08:00.1
    kill -CONT $!
    finish $!
    if [ "$STATUS/$(grep -c 'mlx5_1: .*the device has been removed$' complaint)" != 1/1 ]; then
        complain "frmr $* exits $STATUS, and says:" "$(cat complaint)"
    fi
}

test_a_removal_is_said_once() {
    mlx5_devices
    lines 'aging 1h' 'dev all pinned 0:4:0:0 4' 'dev all pinned 0:10:0:0 4' >settings
    for words in capture metrics show '-t show' 'show qp' '-t show qp' 'show owner' 'show summary' \
        save 'flush --dry-run' 'apply settings' 'apply settings --check'; do
        # shellcheck disable=SC2086
        loses_a_device $words
    done
}

# flush takes its devices side by side, so here the lock holds it back.
test_a_removal_is_said_once_by_flush() {
    mlx5_devices
    silent frmr flush
    exec 3<"/run/frmr-$(index_of mlx5_1).lock"
    flock 3
    traced frmr flush 2>complaint 3<&- &
    eventually grep -sq nanosleep trace
    unbind 0000:08:00.1
    flock -u 3
    finish $!
    equal '1/frmr: mlx5_1: the device has been removed' "$STATUS/$(cat complaint)"
}
