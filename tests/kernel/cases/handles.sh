# shellcheck shell=dash
# What the table and the metrics make of handles, beside the card's own counts.

# total METRIC: the sum of its series for mlx5_0 in $OUT.
total() { awk -v name="frmr_$1{device=\"mlx5_0\"" 'index($1, name) == 1 { sum += $2 } END { print sum }' "$OUT"; }

test_the_table_counts_every_handle_of_implicit_regions() {
    mlx5_devices log_max_mkey=6
    pin mlx5_0 0:10:0:0 4
    start_regions mlx5_0 25,4096,implicit
    equal "25 54" "$(rdma resource show mr | wc -l) $(card live)"
    succeeds frmr -t show
    out_has '^mlx5_0: 54 of 64 handles \(84%\), 4 idle; 25 regions$'
}

test_the_table_gives_the_memory_that_the_card_was_asked_for() {
    mlx5_devices
    before=$(card table_bytes)
    pin mlx5_0 0:1000:0:0 64
    equal $((2 << 20)) $(($(card table_bytes) - before))
    succeeds frmr -t show
    out_has '^0:1000:0:0 .* 2 MiB *$'
}

test_the_table_marks_the_pools_that_ran_cold_pinned_or_not() {
    mlx5_devices
    pin mlx5_0 0:10:0:0 5
    pin mlx5_0 0:20:0:0 5
    start mlx5_0 mr=5,65536,odp mr=6,131072,odp mr=1,262144,odp
    equal 12 "$(card created)"
    succeeds frmr -t show
    equal "0:20:0:0 0:40:0:0" "$(awk '/^0:.*\^$/ { print $1 }' "$OUT" | xargs)"
}

test_the_metric_of_tables_follows_the_card() {
    mlx5_devices
    before=$(card table_bytes)
    pin mlx5_0 0:100:0:0 20
    start_regions mlx5_0 12,65536,odp 3,4096,implicit
    succeeds unprivileged frmr metrics
    equal $(($(card table_bytes) - before)) "$(total pool_table_bytes)"
}

test_the_metric_of_keys_follows_debugfs_and_is_absent_without_it() {
    mlx5_devices
    succeeds frmr metrics
    before=$(total firmware_keys_created_total)
    start mlx5_0 mr=12,65536,odp
    succeeds frmr metrics
    out_has '^# TYPE frmr_firmware_keys_created_total counter$'
    equal $((before + $(card created))) "$(total firmware_keys_created_total)"
    equal "$(cat /sys/kernel/debug/mlx5/0000:08:00.0/commands/CREATE_MKEY/n)" "$(total firmware_keys_created_total)"
    succeeds unprivileged frmr metrics
    out_lacks '^frmr_firmware_keys'
}
