# shellcheck shell=dash
# status: the findings about settings and pools, each beside the nearest state without it.

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

test_a_reloaded_driver_has_lost_its_pins() {
    healthy_card
    settings 'dev 0000:08:00.1 pinned 0:10:0:0 50 pinned 0:100:0:0 5'
    applies "$SETTINGS"
    finds ""
    fresh_mlx5_boot
    finds pins-differ@mlx5_1
    equal "" "$(dumps)"
    follow pins-differ
    equal "0:100:0:0=5 0:10:0:0=50" "$(pins mlx5_1)"
    finds ""
}

test_a_pin_that_was_changed_by_hand() {
    healthy_card
    settings 'dev all pinned 0:10:0:0 50 pinned 0:100:0:0 5'
    applies "$SETTINGS"
    pin mlx5_0 0:10:0:0 70
    finds pins-differ@mlx5_0
    tells pins-differ '1 of 2 pools'
    follow pins-differ
    finds ""
}

test_settings_for_all_ask_nothing_of_a_device_without_pools() {
    healthy_card
    devices plain0
    settings 'dev all pinned 0:10:0:0 50'
    finds "pins-differ@mlx5_0 pins-differ@mlx5_1"
}

test_settings_that_do_not_parse() {
    healthy_card
    settings '# A key lacks its count.' 'dev all pinned 0:10:0:0'
    finds bad-settings!
    tells bad-settings "$SETTINGS:2"
}

test_settings_that_pin_without_a_device() {
    healthy_card
    settings 'pinned 0:10:0:0 50'
    says 2 "needs 'dev DEV'" frmr apply
    finds bad-settings!
}

test_settings_that_only_root_may_read() {
    healthy_card
    settings 'dev mlx5_0 pinned 0:10:0:0 50'
    chmod 600 "$SETTINGS"
    finds pins-differ@mlx5_0
    finds_as_nobody ""
    misses settings
}

test_settings_longer_than_one_note_of_a_capture() {
    healthy_card
    settings "$(seq 2000 | sed 's/.*/# A comment that fills line & of this file./')" 'dev mlx5_1 pinned 0:10:0:0 5'
    holds [ "$(wc -c <"$SETTINGS")" -gt 65536 ]
    finds pins-differ@mlx5_1
}

test_a_pool_that_firmware_left_short() {
    healthy_card
    pin mlx5_0 0:10:0:0 20
    card budget 20
    exits 1 pin mlx5_0 0:10:0:0 21
    finds 'handles-refused@mlx5_0 short-pool@mlx5_0'
    tells short-pool "0:10:0:0 .* $(card live) of its 21 "
    follow short-pool
    equal 0:10:0:0=20 "$(pins mlx5_0)"
    finds 'handles-refused@mlx5_0'
}

test_cold_registrations_count_from_a_hundred() {
    healthy_card
    start mlx5_0 mr=99,65536,odp
    finds ""
    start mlx5_0 mr=1,4096,odp
    finds cold-registrations@mlx5_0
    tells cold-registrations "have $(card created) more "
    follow cold-registrations
    out_has ' pinned 0:10:0:0 '
}

test_cold_registrations_count_from_a_twentieth_of_the_peaks() {
    healthy_card
    pin mlx5_0 0:10:0:0 1995
    start mlx5_0 mr=2099,65536,odp
    finds ""
    start mlx5_0 mr=1,65536,odp
    finds cold-registrations@mlx5_0
    tells cold-registrations 'have 105 more '
}

test_the_suggested_pins_end_the_cold_registrations() {
    healthy_card
    start mlx5_0 mr=200,65536,odp
    finds cold-registrations@mlx5_0
    follow cold-registrations
    settings "$(cat "$OUT")"
    stop "$PID"
    fresh_mlx5_boot
    applies "$SETTINGS"
    start mlx5_0 mr=200,65536,odp
    finds ""
}

# The table of a handle for 0x40000 blocks takes 2 MiB.
test_idle_handles_count_from_a_twentieth_of_the_memory() {
    healthy_card
    below=$(($(awk '/^MemTotal/ { print $2 }' /proc/meminfo) / 20 / 2048))
    pin mlx5_0 0:40000:0:0 "$below"
    finds ""
    pin mlx5_0 0:40000:0:0 $((below + 1))
    finds idle-memory@mlx5_0
    tells idle-memory "about $((2 * below + 2)) MiB"
    follow idle-memory
    out_has 0:40000:0:0
}

test_a_pin_that_must_wait_for_a_reload_gets_no_apply() {
    healthy_card
    start_regions mlx5_0 10,49152,odp 10,65536,odp
    settings 'dev mlx5_0 pinned 0:c:0:0 100'
    exits 1 frmr apply
    finds pins-differ@mlx5_0
    tells pins-differ dry-run
    out_lacks '\$ frmr apply'
}
