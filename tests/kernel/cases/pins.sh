# shellcheck shell=dash
# A pin is safe and true. A pool of N blocks serves any key of more than N/2.

test_a_key_without_a_pool_pins_the_one_that_serves_it() {
    devices rocep0
    idle rocep0 0:fff:0:0 1
    says 0 '0:800:0:0 has no pool of its own.* 0:fff:0:0' frmr set pinned 0:800:0:0 50
    equal 0:fff:0:0=50 "$(pins rocep0)"
    use_every_handle rocep0
    equal 50 "$(driver created)"
}

test_a_shadowed_pool_gets_no_new_handles() {
    devices rocep0
    pin rocep0 0:800:0:0 5
    pin rocep0 0:fff:0:0 7
    says 1 '0:800:0:0 and 0:fff:0:0 overlap.*Pin 0:fff:0:0 instead' traced frmr set pinned 0:800:0:0 50
    no_change_was_sent
}

test_a_key_between_two_larger_pools_is_refused() {
    devices rocep0
    idle rocep0 0:900:0:0 1
    idle rocep0 0:a00:0:0 1
    says 1 '0:900:0:0 and 0:a00:0:0 overlap.*Pin 0:a00:0:0 instead' traced frmr set pinned 0:800:0:0 50
    no_change_was_sent
    silent frmr set pinned 0:a00:0:0 50
}

test_unpinning_a_shadowed_pool_spares_the_bystander() {
    devices rocep0
    pin rocep0 0:800:0:0 5
    pin rocep0 0:fff:0:0 7
    # A third pool turns the kernel's tree, so that 0:fff:0:0 is met first.
    pin rocep0 0:4000:0:0 9
    silent frmr set pinned 0:800:0:0 0
    equal "0:4000:0:0=9 0:fff:0:0=7" "$(pins rocep0)"
}

test_pools_of_other_flags_are_no_obstacle() {
    devices rocep0
    for key in 0:fff:8:0 1:fff:0:0 0:fff:0:1 0:1000:0:0; do hold rocep0 $key 1; done
    hold rocep0 0:fff:0:0 1 5
    silent frmr set pinned 0:800:0:0 50
    equal 0:800:0:0=50 "$(pins rocep0)"
}

test_a_key_works_as_it_was_shown() {
    devices rocep0
    start rocep0 mr=1,8192,atomic mr=1,8192,relaxed
    silent frmr set pinned 0:2:8:0 5 pinned 0:2:100000:0 6
    equal "0:2:100000:0=6 0:2:8:0=5" "$(pins rocep0)"
}

test_a_key_that_the_driver_rewrote_is_reported() {
    devices rocep0
    says 0 'rewrote the key 0:40:7:0 as 0:40:0:0' frmr set pinned 0:40:7:0 600
    equal 0:40:0:0=600 "$(pins rocep0)"
}

test_a_rewritten_key_cannot_slip_into_a_larger_pool() {
    devices rocep0
    pin rocep0 0:7f:0:0 3
    says 0 'the pin goes to 0:7f:0:0' frmr set pinned 0:40:7:0 50
    use_every_handle rocep0
}

test_a_failed_pin_leaves_the_previous_count() {
    devices rocep0
    pin rocep0 0:40:0:0 10
    driver budget 1000
    says 1 'too many handles.*back at 10$' frmr set pinned 0:40:0:0 5000
    equal 0:40:0:0=10 "$(pins rocep0)"
    says 1 'too many handles.*back at 0$' frmr set pinned 0:400:1:0 5000
    equal 0:40:0:0=10 "$(pins rocep0)"
}

test_a_failure_part_of_the_way_says_what_was_done() {
    devices rocep0
    driver budget 100
    says 1 'cannot pin 0:400:0:0' frmr set aging 1h pinned 0:4:0:0 20 pinned 0:400:0:0 200
    err_has 'done: dev rocep0 aging 3600'
    err_has 'done: dev rocep0 pinned 0:4:0:0 20'
    equal 0:4:0:0=20 "$(pins rocep0)"
}

test_every_setting_is_checked_before_the_first_is_sent() {
    devices rocep0
    idle rocep0 0:800:0:0 1
    idle rocep0 0:fff:0:0 1
    exits 1 traced frmr set aging 5 pinned 0:4:0:0 20 pinned 0:800:0:0 50
    no_change_was_sent
}

test_a_pin_needs_dev_unless_there_is_one_device() {
    devices rocep0 rocep1 plain2
    says 2 "needs 'dev DEV'.*rocep0, rocep1, plain2" traced frmr set pinned 0:4:0:0 20
    no_change_was_sent
    silent frmr set dev rocep1 pinned 0:4:0:0 20
    equal "/0:4:0:0=20" "$(pins rocep0)/$(pins rocep1)"
    silent frmr set dev all pinned 0:4:0:0 30
    equal "0:4:0:0=30/0:4:0:0=30" "$(pins rocep0)/$(pins rocep1)"
}

test_a_pin_goes_up_to_the_limit_on_regions_in_steps() {
    devices rocep0
    says 1 "too many handles.* $REGION_LIMIT" traced frmr set pinned 0:4:0:0 $((REGION_LIMIT + 1))
    no_change_was_sent
    silent traced frmr set pinned 0:4:0:0 "$REGION_LIMIT"
    holds [ "$(count_requests "$SET_POOLS")" -gt 10 ]
    equal "0:4:0:0=$REGION_LIMIT" "$(pins rocep0)"
    equal "$REGION_LIMIT" "$(driver created)"
}

test_a_large_pin_shows_progress_on_a_terminal_and_wipes_it() {
    devices rocep0
    pin rocep0 0:8:0:0 0
    succeeds terminal frmr set pinned 0:4:0:0 5000
    tr '\r' '\n' <"$OUT" >screens
    holds [ "$(grep -Ec '^rocep0: 0:4:0:0: [0-9]+ of 5000 handles' screens)" -gt 1 ]
    equal "" "$(tail -n 1 screens | tr -d ' ')"
    out_lines 0
    silent terminal frmr set pinned 0:4:0:0 5010
}

test_control_c_stops_a_large_pin_at_a_true_count() {
    devices rocep0
    # The whole pin would take over an hour.
    driver create_us 10000
    mkfifo keyboard
    terminal frmr set pinned 0:4:0:0 500000 <>keyboard >screen &
    eventually grep -q 'of 500000 handles' screen
    printf '\003' >keyboard
    finish $!
    equal 130 "$STATUS"
    equal "0:4:0:0=$(driver created)" "$(pins rocep0)"
    holds [ "$(driver created)" -lt 500000 ]
}

test_a_pin_stops_when_a_larger_pool_appears() {
    devices rocep0
    # This pool leaves no place for a guard.
    pin rocep0 0:1ffe:0:0 0
    driver create_us 10000
    frmr -f set pinned 0:800:0:0 500000 2>complaint &
    eventually pool_has rocep0 0:800:0:0 'pinned [1-9]'
    kill -STOP $!
    hold rocep0 0:fff:0:0 1
    hold rocep0 0:4000:0:0 1
    kill -CONT $!
    finish $!
    equal 1 "$STATUS"
    holds grep -q 'pool 0:fff:0:0 has .*appeared' <<EOF
$(tr -s ' \n' ' ' <complaint)
EOF
    driver create_us 0
    holds pool_has rocep0 0:fff:0:0 'pinned 0'
    use_every_handle rocep0
}
