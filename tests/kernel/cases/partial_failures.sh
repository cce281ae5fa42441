# shellcheck shell=dash
# Exit codes and reports say what became of the pins, on the real driver.

test_check_fails_for_a_function_that_has_lost_its_pins() {
    mlx5_devices
    echo 'dev all pinned 0:10:0:0 50' >settings
    pin mlx5_0 0:10:0:0 50
    exits 3 frmr apply settings --check
    err_has 'mlx5_1: no pools, so none of the pins is in place'
    exits 3 unprivileged frmr apply settings --check
    pin mlx5_1 0:10:0:0 50
    silent frmr apply settings --check
}

test_a_pin_that_firmware_fails_is_put_back() {
    mlx5_devices budget=50
    pin mlx5_0 0:10:0:0 20
    # Firmware's statuses for EINVAL, EIO, EBUSY, ENOMEM and EAGAIN.
    for answer in 3 1 6 8 15; do
        card budget_status $answer
        says 1 'back at 20$' frmr set dev mlx5_0 pinned 0:10:0:0 100
        # The first pin of a device, where EINVAL could also mean that it has no pools.
        says 1 'back at 0$' frmr set dev mlx5_1 pinned 0:10:0:0 100
        equal 0:10:0:0=20/ "$(pins mlx5_0)/$(pins mlx5_1)"
    done
    succeeds frmr save
    equal 'dev 0000:08:00.0 pinned 0:10:0:0 20' "$(settings_in "$OUT")"

    card budget_status 3
    says 1 'Invalid argument' pin mlx5_0 0:10:0:0 100
    holds pool_has mlx5_0 0:10:0:0 'pinned 100'
}

test_a_waiting_apply_that_has_changed_something_does_not_exit_2() {
    mlx5_devices
    unbind 0000:08:00.1
    lines 'pinned 0:10:0:0 5' 'dev 0000:08:00.1 pinned 0:20:0:0 5' >settings
    frmr apply settings --wait 1h >"$OUT" 2>"$ERR" &
    eventually pins_are mlx5_0 0:10:0:0=5
    bind 0000:08:00.1
    finish $!
    equal 1 "$STATUS"
    err_has "needs 'dev DEV'"
    out_is 'dev mlx5_0 pinned 0:10:0:0 5  # was 0'
}

# pause_between_two_pins OPTION...: apply has made the first, and not the second.
pause_between_two_pins() {
    local position
    mlx5_devices
    lines 'dev 0000:08:00.0 pinned 0:10:0:0 5' 'dev 0000:08:00.0 pinned 0:100:0:0 6' >settings
    pin mlx5_0 0:10:0:0 0
    pin mlx5_0 0:100:0:0 0
    position=$(position_of_first "$SET_POOLS" frmr apply settings "$@")
    pin mlx5_0 0:10:0:0 0
    pin mlx5_0 0:100:0:0 0
    frmr flush >/dev/null
    pause_after "$position" frmr apply settings "$@"
    equal 0:10:0:0=5 "$(pins mlx5_0)"
}

test_a_run_that_makes_every_pin_after_a_reload_exits_0() {
    pause_between_two_pins --wait 1h
    fresh_mlx5_boot
    resume
    equal 0 "$STATUS"
    equal "0:100:0:0=6 0:10:0:0=5" "$(pins mlx5_0)"
}

test_pins_made_before_a_fatal_error_are_reported() {
    pause_between_two_pins
    unbind 0000:08:00.0
    resume
    equal 1 "$STATUS"
    out_is 'dev mlx5_0 pinned 0:10:0:0 5  # was 0'
    err_has 'mlx5_0.*removed'
}
