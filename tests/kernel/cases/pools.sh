# shellcheck shell=dash
# Showing pools and setting their aging, judged by what happens to handles.

test_counters_follow_real_registrations() {
    devices rocep0
    start rocep0 mr=200,65536
    first=$PID
    start rocep0 mr=50,65536
    prints "dev rocep0 key 0:10:0:0 queue 0 in_use 250 max_in_use 250 pinned 0" frmr show
    stop "$first"
    prints "dev rocep0 key 0:10:0:0 queue 200 in_use 50 max_in_use 250 pinned 0" frmr show pools
    prints "dev rocep0 key 0:10:0:0 queue 200 in_use 50 max_in_use 250 pinned 0" \
        unprivileged frmr show frmr_pools
}

test_idle_handles_age_away_and_pinned_ones_stay() {
    devices rocep0
    silent frmr set pinned 0:10:0:0 30
    start rocep0 mr=100,65536 mr=100,4096
    stop "$PID"
    equal 200 "$(driver live)"
    silent frmr set aging 1
    eventually pool_has rocep0 0:1:0:0 '^queue 0 '
    eventually pool_has rocep0 0:10:0:0 '^queue 30 '
    # Once later handles have aged too, the pinned ones have outlived whole periods.
    idle rocep0 0:1:0:0 5
    eventually pool_has rocep0 0:1:0:0 '^queue 0 '
    equal 30 "$(driver live)"
}

test_aging_reaches_every_device_that_has_pools() {
    devices rocep0 plain1 rocep2
    idle rocep0 0:1:0:0 10
    idle rocep2 0:1:0:0 10
    silent frmr set aging 1s
    eventually pool_has rocep0 0:1:0:0 '^queue 0 '
    eventually pool_has rocep2 0:1:0:0 '^queue 0 '
}

test_aging_keeps_to_its_device_and_its_unit() {
    devices rocep0 rocep1 rocep2
    for device in rocep0 rocep1 rocep2; do idle $device 0:1:0:0 10; done
    silent frmr set dev rocep1 aging 1h
    silent frmr set dev rocep2 aging 4294967
    silent frmr set dev rocep0 aging 2
    eventually pool_has rocep0 0:1:0:0 '^queue 0 '
    equal 20 "$(driver live)"
}

test_after_a_pin_a_workload_creates_no_handle() {
    devices rocep0
    silent frmr set pinned 0:10:0:0 300
    equal 300 "$(driver created)"
    start rocep0 mr=200,65536 mr=100,40000
    equal 300 "$(driver created)"
    equal "queue 0 in_use 300 max_in_use 300 pinned 300" "$(pool rocep0 0:10:0:0)"
}

test_one_line_holds_several_settings() {
    devices rocep0
    idle rocep0 0:1:0:0 10
    silent frmr set pinned 0:fff:0:0 7 aging 1 pinned 0:800:0:0 250
    equal "0:800:0:0=250 0:fff:0:0=7" "$(pins rocep0)"
    eventually pool_has rocep0 0:1:0:0 '^queue 0 '
    use_every_handle rocep0
}

test_a_dry_run_sends_nothing() {
    devices rocep0
    idle rocep0 0:1:0:0 1
    succeeds traced frmr set aging 2m pinned 0:40:0:0 9 --dry-run
    out_has '^dev rocep0 aging 120$'
    out_has '^dev rocep0 pinned 0:40:0:0 9 '
    no_change_was_sent
}

test_2000_pools_list_whole() {
    devices rocep0
    for vendor in $(seq 2000); do hold rocep0 "$vendor:8:0:0" 1; done
    rdma resource show frmr_pools >expected
    succeeds traced frmr show
    out_lines 2000
    same_files expected "$OUT"
    holds [ "$(grep -c ' recv' trace)" -gt 5 ]
    succeeds frmr -j show
    json_is 2000 'map(.key) | unique | length'
}

test_kernel_only_pools_take_two_ds() {
    devices rocep0
    hold rocep0 0:8:0:0 1
    hold rocep0 0:8:0:0 2 5
    succeeds frmr -d show
    out_lines 1
    succeeds frmr -dd show
    out_lines 2
    succeeds frmr -dd show kernel_vendor_key 5
    out_lines 1
    out_has ' in_use 2 '
}
