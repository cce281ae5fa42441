# shellcheck shell=dash
# With the types that replies have up to Linux 7.3, and with those of 7.4.

# shellcheck source=tests/kernel/guest/status.sh
. "$SUITE/guest/status.sh"

SWITCH=/sys/module/ib_core/parameters/own_reply_types

# with_both TEST
with_both() {
    local before own
    before=$(cat $SWITCH)
    for own in N Y; do
        echo $own >$SWITCH
        "$1"
        unplug_card
    done
    echo "$before" >$SWITCH
}

port_reply_type() {
    strace -o trace -xx rdma link show mlx5_0/1 >/dev/null
    grep recvmsg trace | grep -v NLMSG_ERROR | grep -o 'nlmsg_type=0x14..' | tail -n 1 | cut -c 16-
}

read_and_unbind() {
    healthy_card
    equal "$([ "$(cat $SWITCH)" = Y ] && echo "$GET_PORT" || echo "$GET_DEVICES")" "$(port_reply_type)"
    start mlx5_0 qp=1 mr=2,4096,odp
    bind_qp mlx5_0/1 "$(qp_number mlx5_0 'type RC')"
    silent frmr capture --output saved
    for words in dev link '-j link' resource 'resource show qp' statistic 'statistic qp show' system; do
        # shellcheck disable=SC2086
        rdma $words >theirs && frmr $words >live && frmr --from saved $words >replayed
        same_files theirs live
        same_files theirs replayed
    done
    silent frmr statistic qp unbind link mlx5_0/1 cntn "$(counter_of mlx5_0/1)"
    equal "" "$(rdma statistic qp show)"
    finds ""
    succeeds frmr metrics
    out_has '^frmr_port_active\{device="mlx5_1",port="1"\} 1$'

    frmr watch >watched &
    eventually [ -s watched ]
    card port_state 4,1
    eventually grep -q 'mlx5_1/1 DOWN from ACTIVE' watched
    kill $! && finish $!
    stop "$PID"
    rm watched
}

test_listings_status_metrics_watch_and_unbinding() {
    with_both read_and_unbind
}

learn_and_start_warm() {
    healthy_card
    write_job regions mlx5_0 200,65536,odp 50,1048576,odp+relaxed
    job
    holds [ "$(card created)" -ge 250 ]
    mkdir -p /etc/rdma
    exits 0 frmr suggest --output "$SETTINGS"
    fresh_mlx5_boot
    applies "$SETTINGS"
    pinned=$(card created)
    job
    equal "$pinned" "$(card created)"
    finds ""
    rm "$SETTINGS"
}

test_a_cold_run_teaches_the_pins_for_a_warm_one() {
    with_both learn_and_start_warm
}
