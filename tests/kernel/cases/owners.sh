# shellcheck shell=dash
# "show owner": totals for each process.

set_the_scene() {
    devices rocep0 rocep1
    start rocep0 name=first mr=2,4096 mr=1,0,implicit mr=1,53687091200,odp srq=3 \
        thread name=worker mr=3,8192 cq=2 thread pd=4
    FIRST=$PID
    start rocep1 name=second mr=1,100 qp=2
    SECOND=$PID
    start rocep1 mr=5,10 orphan
}

test_a_row_for_each_process_module_and_nobody() {
    set_the_scene
    prints "$(lines \
        "dev rocep0 pid $FIRST comm first pd 5 cq 3 qp 3 cm_id 0 mr 7 ctx 1 srq 1 bytes $((2 * 4096 + 53687091200 + 3 * 8192))" \
        "dev rocep0 comm [ib_core] pd 1 cq 1 qp 1 cm_id 0 mr 0 ctx 0 srq 0 bytes 0" \
        "dev rocep1 pid $SECOND comm second pd 1 cq 1 qp 2 cm_id 0 mr 1 ctx 1 srq 0 bytes 100" \
        "dev rocep1 comm [ib_core] pd 1 cq 1 qp 1 cm_id 0 mr 0 ctx 0 srq 0 bytes 0" \
        "dev rocep1 pd 1 cq 1 qp 0 cm_id 0 mr 5 ctx 1 srq 0 bytes 50")" unprivileged frmr show owner
    # The kernel did name the thread.
    holds [ "$(rdma resource show mr dev rocep0 | grep -vc " pid $FIRST ")" -eq 3 ]
}

test_a_region_whose_thread_has_ended_keeps_its_process() {
    devices rocep0
    start rocep0 name=leaky mr=1,4096 thread ends mr=3,4096
    sleep 1
    equal 3 "$(rdma resource show mr | grep -vc ' pid ')"
    succeeds frmr -j show owner mr 1-
    json_is "[[$PID,4]]" 'map([.pid, .mr])'
    equal 4 "$(frmr show mr process "$PID" | wc -l)"
}

test_filters_json_and_tables() {
    set_the_scene
    succeeds frmr -j show owner bytes 1-100
    json_is "[[$SECOND,100],[null,50]]" 'map([.pid, .bytes])'
    succeeds frmr -j show owner dev rocep0 comm first
    json_is "[$FIRST]" 'map(.pid)'
    succeeds frmr -t show owner pid "$SECOND"
    equal "DEV PID COMM PD CQ QP CM_ID MR CTX SRQ BYTES rocep1 $SECOND second 1 1 2 0 1 1 0 100" \
        "$(xargs <"$OUT")"
}

test_the_totals_of_real_clients_add_up_to_the_kernels_summary() {
    devices rocep0
    start_clients rocep0 192.0.2.1
    succeeds frmr -j show owner
    json_is "$(rdma -j resource show | jq -c '.[0] | [.pd, .cq, .qp, .cm_id, .mr, .ctx, .srq]')" \
        'map([.pd, .cq, .qp, .cm_id, .mr, .ctx, .srq]) | transpose | map(add)'
    json_is '["ib_core","ibv_rc_pingpong","ibv_rc_pingpong","ibv_srq_pingpon","ibv_srq_pingpon","rping","rping"]' \
        'map(.comm) | sort'
}
