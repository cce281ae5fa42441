# shellcheck shell=dash
# metrics.

test_the_gauges_follow_the_kernel() {
    devices rocep0 plain1
    pin rocep0 0:10:0:0 50
    start rocep0 mr=30,65536
    stop "$PID"
    start rocep0 mr=20,65536
    succeeds unprivileged frmr metrics
    for series in idle_handles=30 in_use_handles=20 max_in_use_handles=30 pinned_handles=50; do
        out_has "^frmr_pool_${series%=*}\{device=\"rocep0\",key=\"0:10:0:0\"\} ${series#*=}$"
    done
    out_has '^frmr_resources\{device="rocep0",type="mr"\} 20$'
    out_has "^frmr_resources_limit\{device=\"plain1\",type=\"mr\"\} $REGION_LIMIT$"
    out_has '^frmr_device_up\{device="plain1"\} 1$'
}

test_kernel_only_pools_are_included_and_no_series_is_doubled() {
    devices rocep0
    hold rocep0 0:8:0:0 1
    hold rocep0 0:8:0:0 2 5
    hold rocep0 0:8:0:0 3 6
    succeeds frmr metrics
    equal "1 2 3" "$(awk '/^frmr_pool_in_use/ { print $2 }' "$OUT" | sort | xargs)"
    equal "" "$(grep -v '^#' "$OUT" | cut -d ' ' -f 1 | sort | uniq -d)"
}

test_only_pools_ports_and_summaries_are_read() {
    devices rocep0 plain1
    start rocep0 mr=3,4096 srq=2
    succeeds traced frmr metrics
    # 0f asks for the driver, and 11 for a port's counters.
    equal "$GET_DEVICES $GET_PORT $GET_SUMMARY 0f 11 $GET_POOLS" "$(requests | sort -u | xargs)"
}

test_a_device_that_cannot_be_read_is_down() {
    devices rocep0 rocep1
    # strace stops frmr as it asks about the first device.
    strace -D -o trace -e inject=sendto:signal=STOP:when=2 frmr metrics --output frmr.prom 2>complaint &
    eventually grep -sq 'stopped by SIGSTOP' trace
    rdma link delete rocep1
    kill -CONT $!
    finish $!
    equal 1 "$STATUS"
    holds grep -q rocep1 complaint
    equal "$(lines 'frmr_device_up{device="rocep0"} 1' 'frmr_device_up{device="rocep1"} 0')" \
        "$(grep ^frmr_device_up frmr.prom)"
}

test_the_file_is_readable_by_all_and_a_failure_leaves_it_whole() {
    devices rocep0
    mkdir textfiles
    mount -t tmpfs -o size=16k small textfiles
    silent frmr metrics --output textfiles/frmr.prom
    prints "$(frmr metrics)" unprivileged cat textfiles/frmr.prom
    cp textfiles/frmr.prom old
    for vendor in $(seq 100); do hold rocep0 "$vendor:8:0:0" 1; done
    says 1 'No space left' frmr metrics --output textfiles/frmr.prom
    says 1 'no RDMA support' traced -e inject=socket:error=EPROTONOSUPPORT \
        frmr metrics --output textfiles/frmr.prom
    same_files old textfiles/frmr.prom
    equal frmr.prom "$(ls -A textfiles)"
}
