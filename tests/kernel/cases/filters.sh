# shellcheck shell=dash
# What filters take under frmr's own verbs: processes, sizes and open ranges.

# lengths FILTER...: of the regions that pass.
lengths() { succeeds frmr -j show mr "$@" && jq 'map(.mrlen) | sort | .[]' "$OUT" | xargs; }

test_a_process_takes_in_all_its_threads() {
    mlx5_devices
    start mlx5_0 name=other mr=2,4096 qp=1 srq=0
    other=$PID
    start mlx5_0 mr=3,4096 qp=1 srq=0 thread mr=5,8192 qp=2 cq=2 pd=2 srq=0
    threads=$(cd "/proc/$PID/task" && echo * | tr ' ' ,)
    equal 3 "$(rdma resource show mr pid "$PID" | wc -l)"
    equal 8 "$(rdma resource show mr pid "$threads" | wc -l)"
    for object in mr qp cq pd ctx srq; do
        succeeds frmr show $object process "$PID"
        out_has " pid "
        equal "$(rdma resource show $object pid "$threads")" "$(cat "$OUT")"
    done
    succeeds frmr -j show owner process "$PID"
    json_is "[[$PID,8]]" 'map([.pid, .mr])'
    equal "4096 4096 4096 4096 4096" "$(lengths process "$other,$PID" mrlen 4K)"
    # The kernel's own objects belong to no process.
    silent frmr show qp process 0
}

test_a_process_takes_in_the_connections_of_its_threads() {
    devices rocep0
    start rocep0 listen=192.0.2.1,7470
    start rocep0 listen=192.0.2.1,7471 thread listen=192.0.2.1,7472
    succeeds frmr show cm_id process "$PID"
    equal "$(rdma resource show cm_id src-port 7471,7472)" "$(cat "$OUT")"
    out_lines 2
}
