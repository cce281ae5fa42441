# shellcheck shell=dash
# A workload creates pools under frmr's feet. Regions use on-demand paging, so their pools are known.

# regions_of COUNT BLOCKS [KIND]: an item for a workload.
regions_of() { echo "mr=$1,$(($2 * 4096)),odp${3:++$3}"; }

microseconds() { awk '{ printf "%.0f", $1 * 1e6 }' /proc/uptime; }

# race DEV PARAMETERS REBOOT...: a workload starts beside apply, $RACES times. PARAMETERS is
# "card" or "driver". Every other round, the file has only every third power of two, so no guards.
# shellcheck disable=SC2086
race() {
    local device="$1" parameters="$2" flags order round items='' waited=0 made=0 spoiled=0 before span
    shift 2
    for flags in 0 100000; do
        for order in $(seq 11); do
            printf 'dev %s pinned 0:%x:%s:0 %d\n' "$device" $((1 << order)) $flags $((order < 11 ? 10 : 0))
        done
    done >settings0
    grep -E ' 0:(2|10|80|400):' settings0 >settings1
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
        (usleep $((round * 13 % 40 * span / 40)) && exec frmr apply settings$((round % 2)) >changes 2>complaints) &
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
        "$made pins were made and $waited had to wait"
    equal 0 "$spoiled"
    # Refusing everything would be safe too.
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

test_every_pool_and_guard_exists_before_the_first_is_filled() {
    mlx5_devices create_us=5000
    lines 'dev mlx5_0 pinned 0:10:0:0 100000' 'dev mlx5_0 pinned 0:20:0:0 5' \
        'dev mlx5_0 pinned 0:100:0:0 5' >settings
    frmr apply settings &
    eventually not card_has 0
    equal "0:100:0:0 0:10:0:0 0:200:0:0 0:20:0:0 0:40:0:0" "$(rdma resource show frmr_pools | cut -d ' ' -f 4 | sort | xargs)"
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

# A third pool between these two would become the root of the kernel's tree, and be met first.
two_pools() {
    fresh_mlx5_boot
    pin mlx5_0 0:82:0:0 "$1"
    pin mlx5_0 "$2" 0
    start mlx5_0 "$(regions_of 10 0x82)"
    stop "$PID"
}

# overtake PINNED POOL NTH COMMAND...: a job registers 0x100 blocks just before the command's NTH pin.
overtake() {
    local pinned="$1" pool="$2" nth="$3" position
    shift 3
    mlx5_devices
    two_pools "$pinned" "$pool"
    position=$(position_of_first "$SET_POOLS" "$@")
    two_pools "$pinned" "$pool"
    pause_after $((position - 2 + nth)) "$@"
    start mlx5_0 "$(regions_of 1 0x100)"
    resume
}

# The card counts an undersized handle once a region takes it.
no_handle_is_undersized() {
    start mlx5_0 "$(regions_of 30 0x100)"
    equal 0 "$(card undersized)"
}

test_a_job_that_comes_before_the_guard_gets_the_pin_refused() {
    overtake 0 0:800:0:0 1 frmr set dev mlx5_0 pinned 0:82:0:0 20
    equal 1 "$STATUS"
    equal "" "$(pins mlx5_0)"
    no_handle_is_undersized
}

test_a_job_that_comes_after_the_guard_uses_it() {
    overtake 0 0:800:0:0 2 frmr set dev mlx5_0 pinned 0:82:0:0 20
    equal "0 0:82:0:0=20" "$STATUS $(pins mlx5_0)"
    no_handle_is_undersized
}

test_flush_makes_a_guard_too() {
    overtake 4 0:800:0:0 2 frmr flush dev mlx5_0
    equal "0 0:82:0:0=4" "$STATUS $(pins mlx5_0)"
    no_handle_is_undersized
}

# No guard can be made beside 0:206:0:0, and the job opens the device after frmr's last look.
test_a_stray_pin_on_an_idle_device_is_mended_and_reported() {
    overtake 0 0:206:0:0 1 frmr set dev mlx5_0 pinned 0:82:0:0 20
    equal 1 "$STATUS"
    err_has 'pool 0:100:0:0 .*too small.*reload of the driver'
    no_handle_is_undersized
}
