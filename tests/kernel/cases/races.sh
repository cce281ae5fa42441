# shellcheck shell=dash
# A workload creates pools under frmr's feet. Regions use on-demand paging, so their pools are known.

# regions_of COUNT BLOCKS [KIND]: an item for a workload.
regions_of() { echo "mr=$1,$(($2 * 4096)),odp${3:++$3}"; }

microseconds() { awk '{ printf "%.0f", $1 * 1e6 }' /proc/uptime; }

# race DEV PARAMETERS REBOOT...: a workload starts beside apply, $RACES times. PARAMETERS is
# "card" or "driver". The file has every power of two up to one above the largest that it fills.
# shellcheck disable=SC2086
race() {
    local device="$1" parameters="$2" flags order round items='' waited=0 made=0 spoiled=0 before span
    shift 2
    for flags in 0 100000; do
        for order in $(seq 11); do
            printf 'dev %s pinned 0:%x:%s:0 %d\n' "$device" $((1 << order)) $flags $((order < 11 ? 10 : 0))
        done
    done >settings
    for order in 0 2 4 6 8; do
        items="$items $(regions_of 10 $((3 << order))) $(regions_of 10 $((3 << order)) relaxed)"
    done
    # The start of apply sweeps over the time that the workload takes on this host.
    $parameters create_us 50
    before=$(microseconds)
    start "$device" $items
    span=$(($(microseconds) - before))
    stop "$PID"
    for round in $(seq 0 $((RACES - 1))); do
        "$@"
        before=$($parameters undersized)
        $parameters create_us 50
        (usleep $((round * 13 % 40 * span / 40)) && exec frmr apply settings >changes 2>complaints) &
        start "$device" $items
        finish $!
        holds [ "$STATUS" -le 1 ]
        $parameters create_us 0
        made=$((made + $(grep -c ' 10  #' changes || true)))
        waited=$((waited + $(grep -c 'to 10: ' complaints || true)))
        # Twice the regions take every handle in the workload's pools.
        stop "$PID"
        start "$device" $items $items
        stop "$PID"
        [ "$($parameters undersized)" -eq "$before" ] || spoiled=$((spoiled + 1))
    done
    echo "$spoiled of $RACES races left undersized handles;" \
        "of $((RACES * 20)) pins, $made were made and $waited had to wait"
    equal 0 "$spoiled"
    # Refusing everything would be safe too. The two largest pins never meet the workload's pools.
    holds [ "$made" -gt $((RACES * 2)) ]
}

test_a_workload_beside_apply_on_the_stand_in() {
    devices rocep0
    race rocep0 driver reset_device rocep0
}

rebind() { unbind "$1" && bind "$1"; }

test_a_workload_beside_apply_on_mlx5() {
    mlx5_devices
    race mlx5_0 card rebind 0000:08:00.0
}

test_every_pool_exists_before_the_first_is_filled_and_no_other_is_made() {
    mlx5_devices create_us=5000
    lines 'dev mlx5_0 pinned 0:10:0:0 100000' 'dev mlx5_0 pinned 0:20:0:0 5' \
        'dev mlx5_0 pinned 0:100:0:0 5' >settings
    frmr apply settings &
    eventually not card_has 0
    equal "0:100:0:0 0:10:0:0 0:20:0:0" "$(rdma resource show frmr_pools | cut -d ' ' -f 4 | sort | xargs)"
    kill $!
    card create_us 0
    finish $!
}

test_a_pin_without_its_guard_waits_while_the_device_is_open() {
    mlx5_devices
    # This pool serves 0x20 blocks, so that the guard of 0:10:0:0 cannot be created.
    start mlx5_0 "$(regions_of 1 0x30)"
    lines 'dev mlx5_0 pinned 0:8:0:0 3' 'dev mlx5_0 pinned 0:10:0:0 5' 'dev mlx5_0 pinned 0:20:0:0 0' >settings
    exits 1 frmr -j apply settings
    json_is '[true,"deferred","in-use"]' '[.needs_reboot, (.results[] | select(.line == 2) | .result, .reason)]'
    equal 0:8:0:0=3 "$(pins mlx5_0)"
    stop "$PID"
    exits 0 frmr apply settings
    equal "0:10:0:0=5 0:8:0:0=3" "$(pins mlx5_0)"
}

test_on_a_device_in_use_each_unguarded_send_has_a_listing_on_both_sides() {
    mlx5_devices
    start mlx5_0 "$(regions_of 1 0x10)" "$(regions_of 1 0x100)"
    lines 'dev mlx5_0 pinned 0:10:0:0 600' 'dev mlx5_0 pinned 0:100:0:0 5' >settings
    succeeds traced frmr apply settings
    holds [ "$(count_requests "$SET_POOLS")" -ge 3 ]
    equal "$(count_requests "$SET_POOLS")" "$(requests | xargs | grep -o "$GET_POOLS $SET_POOLS" | wc -l)"
    equal "$(count_requests "$SET_POOLS")" "$(requests | xargs | grep -o "$SET_POOLS $GET_POOLS" | wc -l)"
}

# A third pool between these two becomes the root of the kernel's tree, and is met first.
two_pools_in_use() {
    fresh_mlx5_boot
    pin mlx5_0 0:82:0:0 "$1"
    pin mlx5_0 0:800:0:0 0
    start mlx5_0 "$(regions_of 10 0x82)"
    stop "$PID"
    start mlx5_0
}

# overtake PINNED COMMAND...: 0:100:0:0 appears between the command's last listing and its first pin.
overtake() {
    local pinned="$1" position
    shift
    mlx5_devices
    two_pools_in_use "$pinned"
    position=$(position_of_first "$SET_POOLS" "$@")
    stop "$PID"
    two_pools_in_use "$pinned"
    pause_after $((position - 1)) "$@"
    start mlx5_0 "$(regions_of 1 0x100)"
}

# The card counts an undersized handle once a region takes it.
the_stray_handles_are_gone() {
    equal "queue 0 in_use 1 max_in_use 1 pinned 0" "$(pool mlx5_0 0:100:0:0)"
    start mlx5_0 "$(regions_of 30 0x100)"
    equal 0 "$(card undersized)"
}

test_a_stray_pin_is_mended_and_reported() {
    overtake 0 frmr set dev mlx5_0 pinned 0:82:0:0 20
    resume
    equal 1 "$STATUS"
    err_has 'pool 0:100:0:0 .*too small.*reload of the driver'
    the_stray_handles_are_gone
}

test_a_stray_pin_is_mended_before_the_next_step() {
    lines 'dev mlx5_0 pinned 0:82:0:0 20' 'dev mlx5_0 pinned 0:800:0:0 600' >settings
    overtake 0 frmr apply settings
    card create_us 10000
    kill -CONT "$PAUSED"
    eventually pool_has mlx5_0 0:800:0:0 'pinned [1-9]'
    kill "$PAUSED"
    card create_us 0
    finish "$TRACER"
    the_stray_handles_are_gone
    exits 3 frmr apply --check settings
}

test_flush_mends_a_stray_pin_too() {
    overtake 4 frmr flush dev mlx5_0
    resume
    equal 1 "$STATUS"
    err_has 'pool 0:100:0:0 .*too small.*reload of the driver'
    the_stray_handles_are_gone
}
