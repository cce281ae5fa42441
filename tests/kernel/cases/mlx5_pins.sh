# shellcheck shell=dash
# Pins, flush and save on the real mlx5 driver, over a recent card and an old one.
# Regions use on-demand paging, so that their pools do not depend on the layout of memory.

OLD_CARD=umr_extended_translation_offset=0

# pins_serve_a_workload [PARAMETER=VALUE...]
pins_serve_a_workload() {
    mlx5_devices "$@"
    silent frmr set aging 120
    silent frmr set dev 0000:08:00.0 pinned 0:10:0:0 30 pinned 0:10:100000:0 5
    silent frmr set dev 0000:08:00.1 pinned 0:100:0:0 7
    equal "0:10:0:0=30 0:10:100000:0=5/0:100:0:0=7" "$(pins mlx5_0)/$(pins mlx5_1)"
    equal 42 "$(card created)"

    start mlx5_0 mr=30,65536,odp mr=5,65536,odp+relaxed
    start mlx5_1 mr=7,1048576,odp
    equal 42 "$(card created)"
    equal "queue 0 in_use 30 max_in_use 30 pinned 30" "$(pool mlx5_0 0:10:0:0)"

    # Sent as it is, this pin would put handles made for 130 blocks into the pool of 256.
    says 0 'the pin goes to 0:100:0:0' frmr set dev 0000:08:00.1 pinned 0:82:0:0 20
    equal 0:100:0:0=20 "$(pins mlx5_1)"
    start mlx5_1 mr=13,1048576,odp
    equal 55/0 "$(card created)/$(card undersized)"
}

test_pins_serve_a_workload_on_a_recent_card() {
    pins_serve_a_workload
}

test_pins_serve_a_workload_on_an_old_card() {
    pins_serve_a_workload $OLD_CARD
}

# flush_frees_spare_handles [PARAMETER=VALUE...]
flush_frees_spare_handles() {
    mlx5_devices "$@"
    pin mlx5_0 0:10:0:0 6
    for device in mlx5_0 mlx5_1; do
        start $device mr=20,65536,odp mr=9,4096,odp
        stop "$PID"
    done
    start mlx5_0 mr=2,65536,odp
    equal 58 "$(card live)"

    prints "$(lines 'dev mlx5_0 key 0:1:0:0 freed 9' 'dev mlx5_0 key 0:10:0:0 freed 14')" \
        frmr flush dev 0000:08:00.0
    equal "queue 4 in_use 2 max_in_use 20 pinned 6" "$(pool mlx5_0 0:10:0:0)"
    equal 35 "$(card live)"
    prints 'dev mlx5_1 key 0:1:0:0 freed 9' frmr flush dev 0000:08:00.1 key 0:1:0:0
    equal 26 "$(card live)"
    equal 0:10:0:0=6/ "$(pins mlx5_0)/$(pins mlx5_1)"
}

test_flush_frees_spare_handles_on_a_recent_card() {
    flush_frees_spare_handles
}

test_flush_frees_spare_handles_on_an_old_card() {
    flush_frees_spare_handles $OLD_CARD
}

# saved_pins_follow_the_pci_address [PARAMETER=VALUE...]
saved_pins_follow_the_pci_address() {
    mlx5_devices "$@"
    pin mlx5_0 0:10:0:0 12
    pin mlx5_0 0:40:100000:1 3
    pin mlx5_1 0:200:0:0 5
    says 0 'goes from 0 to' frmr save --output settings
    equal "$(lines 'dev 0000:08:00.0 pinned 0:10:0:0 12' 'dev 0000:08:00.0 pinned 0:40:100000:1 3' \
        'dev 0000:08:00.1 pinned 0:200:0:0 5')" "$(settings_in settings)"
    succeeds unprivileged frmr save dev 0000:08:00.1
    equal 'dev 0000:08:00.1 pinned 0:200:0:0 5' "$(settings_in "$OUT")"

    fresh_mlx5_boot
    # The names change places at this boot.
    rdma dev set mlx5_0 name first
    rdma dev set mlx5_1 name mlx5_0
    exits 3 frmr apply --check settings
    succeeds frmr apply settings
    equal "0:10:0:0=12 0:40:100000:1=3/0:200:0:0=5" "$(pins first)/$(pins mlx5_0)"
    silent frmr apply --check settings
    card created 0
    start first mr=12,65536,odp
    start mlx5_0 mr=5,2097152,odp
    equal 0 "$(card created)"
}

test_saved_pins_follow_the_pci_address_on_a_recent_card() {
    saved_pins_follow_the_pci_address
}

test_saved_pins_follow_the_pci_address_on_an_old_card() {
    saved_pins_follow_the_pci_address $OLD_CARD
}

test_a_key_of_a_recent_card_is_left_out_on_an_old_one() {
    mlx5_devices
    lines 'dev 0000:08:00.0 pinned 0:10:0:0 4' 'dev 0000:08:00.0 pinned 0:20000:0:0 2' >settings
    applies settings
    equal "0:10:0:0=4 0:20000:0:0=2" "$(pins mlx5_0)"

    fresh_mlx5_boot $OLD_CARD
    says 1 'not supported' pin mlx5_0 0:20000:0:0 2
    says 0 '0:20000:0:0 is left out' frmr apply settings
    equal 0:10:0:0=4 "$(pins mlx5_0)"
}

test_a_pin_that_the_card_has_no_room_for_is_undone() {
    mlx5_devices budget=50
    silent frmr set dev 0000:08:00.0 pinned 0:10:0:0 20
    says 1 0:10:0:0 frmr set dev 0000:08:00.0 pinned 0:10:0:0 100
    equal 0:10:0:0=20 "$(pins mlx5_0)"
}

# The runner's check of every other test rests on this counter.
test_the_card_counts_a_handle_that_is_too_small() {
    mlx5_devices
    pin mlx5_0 0:100:0:0 0
    pin mlx5_0 0:82:0:0 1
    start mlx5_0 mr=1,1048576,odp
    equal 1 "$(card undersized)"
    card undersized 0
}

# Each handle takes a firmware command to free, and one thread frees for the whole device.
test_flush_returns_when_a_slow_card_has_the_handles_back() {
    mlx5_devices
    pin mlx5_0 0:1:0:0 1
    start mlx5_0 mr=600,4096,odp mr=100,65536,odp
    stop "$PID"
    # The first pool alone takes six seconds, during which no listing changes.
    card destroy_us 10000
    prints "$(lines 'dev mlx5_0 key 0:1:0:0 freed 599' 'dev mlx5_0 key 0:10:0:0 freed 100')" \
        frmr flush dev mlx5_0
    equal 1 "$(card live)"
}

test_flush_without_the_drivers_counters_says_that_freeing_may_go_on() {
    mlx5_devices
    start mlx5_0 mr=9,4096,odp
    stop "$PID"
    mount -t tmpfs empty /sys/kernel/debug
    says 0 'may still go on' frmr flush
    out_is 'dev mlx5_0 key 0:1:0:0 freed 9'
    silent frmr flush
}

test_flush_has_a_dry_run_and_can_unpin() {
    mlx5_devices
    pin mlx5_0 0:10:0:0 6
    pin mlx5_1 0:10:0:0 3
    start mlx5_0 mr=20,65536,odp
    stop "$PID"
    start mlx5_0 mr=2,65536,odp
    prints 'dev mlx5_0 key 0:10:0:0 freed 14' traced frmr flush --dry-run
    no_change_was_sent
    changes=$(lines 'dev mlx5_0 pinned 0:10:0:0 0  # was 6' 'dev mlx5_0 key 0:10:0:0 freed 18')
    prints "$changes" unprivileged frmr flush --dry-run --unpin dev mlx5_0
    equal 23 "$(card live)"
    prints "$changes" frmr flush --unpin dev mlx5_0
    equal 5//0:10:0:0=3 "$(card live)/$(pins mlx5_0)/$(pins mlx5_1)"
}

test_a_pool_of_regions_with_a_hint_is_not_called_the_kernels() {
    mlx5_devices
    start_regions mlx5_0 3,4096,tph
    stop "$PID"
    says 1 'could not free 3 idle handles .*netlink cannot name' frmr flush
    err_lacks "kernel's own"
}
