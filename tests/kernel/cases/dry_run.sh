# shellcheck shell=dash
# On the real mlx5 driver, apply does what its dry run says, and keeps its promises at boot.

test_a_dry_run_gives_the_results_of_the_real_run_after_random_workloads() {
    mlx5_devices
    for round in $(seq 12); do
        seed "$round"
        items=
        for _ in 1 2 3 4; do
            random 40
            items="$items 3,$(((NUMBER + 1) * 4096)),odp"
        done
        # shellcheck disable=SC2086
        stop "$(regions mlx5_0 $items)"
        frmr suggest dev mlx5_0 >settings
        run frmr -j apply settings --dry-run
        planned="$STATUS $(jq -c .results "$OUT")"
        run frmr -j apply settings
        equal "$round: $planned" "$round: $STATUS $(jq -c .results "$OUT")"
        echo "$STATUS" >>statuses
        unbind 0000:08:00.0 && bind 0000:08:00.0
    done
    equal "0 1" "$(sort -u statuses | xargs)"
}

test_a_run_does_not_put_its_own_pin_out_of_reach() {
    mlx5_devices
    stop "$(regions mlx5_0 200,12288,odp)"
    frmr suggest dev mlx5_0 >settings
    succeeds frmr flush dev mlx5_0
    exits 0 frmr apply settings
    card created 0
    start_regions mlx5_0 200,12288,odp
    equal 0 "$(card created)"
}

test_the_runs_of_the_units_together_keep_to_half_of_the_memory() {
    mlx5_devices
    # That is 900 MiB for each function, in a guest of 2 GiB.
    echo 'dev pf pinned 0:10000:0:0 1800' >settings
    for device in mlx5_0 mlx5_1; do
        says 1 'half of the machine' frmr apply settings dev $device --cmdline --wait 10
    done
    equal 0 "$(card created)"
}

with_proc() { unshare -m sh -c 'mount --bind proc /proc && "$@"' - "$@"; }

# The /proc is built.
test_a_crash_kernel_and_a_late_frmr_off_get_no_pins() {
    mlx5_devices
    mkdir proc
    echo 'frmr.set=dev,pf,pinned,0:10:0:0,5 -- frmr.off' >proc/cmdline
    says 0 'frmr.off' with_proc frmr apply --cmdline
    echo 'frmr.set=dev,pf,pinned,0:10:0:0,5' >proc/cmdline
    : >proc/vmcore
    says 0 'crash kernel' with_proc frmr apply --cmdline
    equal 0 "$(card created)"
}

test_freeing_is_true_after_an_interrupted_flush() {
    mlx5_devices
    stop "$(regions mlx5_0 300,65536,odp)"
    card destroy_us 20000
    frmr flush >/dev/null 2>&1 &
    eventually pool_has mlx5_0 0:10:0:0 '^queue 0 '
    kill $! || true
    mount -t debugfs debugfs /sys/kernel/debug 2>/dev/null || true
    exits 0 frmr -j flush dev mlx5_0
    json_is true .freeing
    holds not card_has 0
    card destroy_us 0
}

# The card has two functions, so this takes the stand-in.
test_a_shortage_of_memory_or_descriptors_only_slows_a_run() {
    # shellcheck disable=SC2046
    devices $(seq 24 | sed 's/^/rocep/')
    driver create_us 20000
    count=0
    for limit in '-v 2048' '-v 4096' '-n 8' '-n 30'; do
        count=$((count + 1))
        echo "dev all pinned 0:10:0:0 $count" >settings
        succeeds sh -c "ulimit $limit && exec frmr apply settings"
        equal "$limit: 24" "$limit: $(rdma resource show frmr_pools | grep -c "pinned $count ")"
    done
}
