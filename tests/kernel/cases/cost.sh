# shellcheck shell=dash
# What pins cost, and the limits on that. The card only counts its tables, so they may exceed the guest's memory.

test_the_estimate_is_what_the_card_is_asked_for() {
    mlx5_devices
    lines 'dev mlx5_0 pinned 0:1000:0:0 100' 'dev mlx5_1 pinned 1:400:0:0 10' >settings
    exits 0 frmr -j apply --dry-run settings
    json_is '[3440640,3276800,163840]' '[.table_bytes, .results[].table_bytes]'
    before=$(card table_bytes)
    exits 0 frmr -j apply settings
    json_is $(($(card table_bytes) - before)) .table_bytes
}

test_strides_are_bounded_by_memory() {
    mlx5_devices
    # Twenty handles of 32 MiB each, which by their count would be one stride.
    exits 0 traced frmr set dev mlx5_0 pinned 0:400000:0:0 20
    holds [ "$(count_requests "$SET_POOLS")" -gt 3 ]
    equal 0:400000:0:0=20 "$(pins mlx5_0)"
}

test_a_devices_pins_together_keep_to_its_limit_on_regions() {
    devices rocep0
    for option in '' -f; do
        says 1 "600000.* $REGION_LIMIT" traced frmr $option set pinned 0:1:0:0 300000 pinned 0:2:0:0 300000
        no_change_was_sent
    done
    pin rocep0 0:1:0:0 300000
    echo 'pinned 0:2:0:0 300000' >settings
    says 1 "600000.* $REGION_LIMIT" traced frmr apply settings
    no_change_was_sent
    exits 0 frmr apply --prune settings
    equal 0:2:0:0=300000 "$(pins rocep0)"
}

# The driver cuts the size to 32 bits, so such a handle would be smaller than its pool says.
test_no_handle_has_2_to_the_32_blocks() {
    mlx5_devices
    echo 'dev mlx5_0 pinned 0:100000000:0:0 1' >settings
    says 1 '32 bits' frmr -f set dev mlx5_0 pinned 0:100000000:0:0 1
    says 1 'settings:1: .*32 bits' frmr -f apply settings
    equal 0 "$(card created)"
    # Whoever has pinned one with rdma can still get rid of it.
    pin mlx5_0 0:100000010:0:0 1
    silent frmr set dev mlx5_0 pinned 0:100000010:0:0 0
    equal "" "$(pins mlx5_0)"
}

# In one step this makes the kernel warn, which fails the case, and frees nothing.
test_a_huge_pin_is_lowered_in_strides() {
    devices rocep0
    driver budget 2000000
    pin rocep0 0:1:0:0 600000
    pin rocep0 0:1:0:0 1100000
    silent frmr set pinned 0:1:0:0 10
    equal 0:1:0:0=10 "$(pins rocep0)"
    exits 0 frmr flush
    eventually pool_has rocep0 0:1:0:0 '^queue 10 '
}
