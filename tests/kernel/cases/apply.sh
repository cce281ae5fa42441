# shellcheck shell=dash
# apply, with --dry-run, --check and --prune.

test_pins_go_in_ascending_size_and_a_second_run_sends_none() {
    devices rocep0
    mkdir /etc/rdma
    lines 'pinned 0:fff:0:0 7' 'pinned 0:900:0:0 6' 'pinned 0:800:0:0 5' >/etc/rdma/frmr.conf
    succeeds frmr apply
    out_lines 3
    out_has '^dev rocep0 pinned 0:900:0:0 6 '
    equal "0:800:0:0=5 0:900:0:0=6 0:fff:0:0=7" "$(pins rocep0)"
    silent traced frmr apply
    no_change_was_sent
    use_every_handle rocep0
}

test_only_what_differs_is_changed() {
    devices rocep0
    pin rocep0 0:4:0:0 4
    pin rocep0 0:8:0:0 8
    pin rocep0 0:40:0:0 1
    lines 'pinned 0:4:0:0 4' 'pinned 0:8:0:0 9' >settings
    prints 'dev rocep0 pinned 0:8:0:0 9  # was 8' traced frmr apply - <settings
    # The pin and its guard.
    equal 2 "$(count_requests "$SET_POOLS")"
    equal "0:40:0:0=1 0:4:0:0=4 0:8:0:0=9" "$(pins rocep0)"
}

test_the_later_line_wins() {
    devices rocep0 rocep1
    idle rocep0 0:1:0:0 3
    idle rocep1 0:1:0:0 3
    lines 'aging 1' 'dev rocep1 aging 1h' 'dev rocep0 pinned 0:8:0:0 1' 'dev all pinned 0:8:0:0 2' \
        'dev rocep1 pinned 0:8:0:0 3' >settings
    succeeds frmr apply settings
    equal 0:8:0:0=2/0:8:0:0=3 "$(pins rocep0)/$(pins rocep1)"
    eventually pool_has rocep0 0:1:0:0 '^queue 0 '
    holds pool_has rocep1 0:1:0:0 '^queue 3 '
}

test_on_a_device_in_use_some_lines_wait_for_the_next_boot() {
    devices rocep0
    start rocep0 mr=1,$((0x80 * 4096)) mr=1,$((0xff * 4096))
    lines 'pinned 0:80:0:0 5' 'pinned 0:ff:0:0 7' 'pinned 0:4:0:0 3' >settings
    says 1 'settings:1: .*0:ff:0:0 overlap' frmr apply settings
    equal "0:4:0:0=3 0:ff:0:0=7" "$(pins rocep0)"
    stop "$PID"
    use_every_handle rocep0
    fresh_boot rocep0
    succeeds frmr apply settings
    equal "0:4:0:0=3 0:80:0:0=5 0:ff:0:0=7" "$(pins rocep0)"
}

test_a_run_that_waits_has_printed_what_is_done() {
    devices rocep0
    lines 'dev rocep0 pinned 0:8:0:0 5' 'dev absent pinned 0:8:0:0 5' >settings
    frmr apply settings --wait 1h >told &
    eventually grep -q '^dev rocep0 pinned 0:8:0:0 5 ' told
    holds kill $!
}

test_a_pool_that_lacks_its_handles_is_repaired() {
    devices rocep0
    driver budget 10
    run pin rocep0 0:8:0:0 50
    equal 0:8:0:0=0/50 "$(pins rocep0)"
    driver budget 1000
    echo 'pinned 0:8:0:0 50' >settings
    exits 3 frmr apply --check settings
    succeeds frmr apply settings
    equal 0:8:0:0=50 "$(pins rocep0)"
}

test_after_a_failure_it_goes_on_and_lists_what_was_not_done() {
    devices rocep0
    driver budget 100
    lines 'dev absent aging 5' 'pinned 2:1:0:0 1' 'pinned 0:2:0:0 5000' 'pinned 0:8:0:0 90' >settings
    says 1 'not done' frmr apply settings
    err_has "settings:1: unknown device 'absent'"
    err_has 'settings:2: .*driver refuses'
    err_has 'settings:3: .*too many handles'
    out_lines 1
    equal 0:8:0:0=90 "$(pins rocep0)"
}

test_dry_run_and_check_work_unprivileged_and_from_a_capture() {
    devices rocep0
    pin rocep0 0:4:0:0 4
    lines 'aging 5m' 'pinned 0:4:0:0 4' 'pinned 0:8:0:0 9' >settings
    plan=$(lines 'dev rocep0 aging 300' 'dev rocep0 pinned 0:8:0:0 9  # was 0')
    prints "$plan" traced frmr apply --dry-run settings
    no_change_was_sent
    exits 3 traced frmr apply --check settings
    no_change_was_sent
    prints "$plan" unprivileged frmr apply --dry-run settings
    exits 3 unprivileged frmr apply --check settings
    silent frmr capture --output before

    prints "$plan" frmr apply settings
    silent unprivileged frmr apply --check settings
    silent frmr capture --output after
    prints "$plan" frmr --from before apply --dry-run settings
    exits 3 frmr --from before apply --check settings
    silent frmr --from after apply --check settings
}

test_prune_unpins_what_the_file_does_not_name() {
    devices rocep0 rocep1
    pin rocep0 0:4:0:0 4
    pin rocep0 0:40:9:0 5
    pin rocep1 0:4:0:0 6
    echo 'dev rocep0 pinned 0:4:0:0 4' >settings
    silent frmr apply --check settings
    exits 3 frmr apply --check --prune settings
    succeeds frmr apply --prune settings
    out_lines 2
    equal 0:4:0:0=4/ "$(pins rocep0)/$(pins rocep1)"
    silent frmr apply --check --prune settings
}

test_prune_reports_a_pool_that_it_cannot_reach() {
    devices rocep0
    # Every key that fits the pool of 8 blocks also fits that of 7 or of 9.
    for blocks in 7 8 9; do pin rocep0 0:$blocks:0:0 $blocks; done
    lines 'pinned 0:7:0:0 7' 'pinned 0:9:0:0 9' >settings
    says 1 'cannot pin 0:8:0:0 to 0' frmr apply --prune settings
    equal "0:7:0:0=7 0:8:0:0=8 0:9:0:0=9" "$(pins rocep0)"
}

# settles KEPT_ACCESS PINS: the file "settings" gives these pins, and then there is nothing to do.
settles() {
    driver kept_access "$1"
    fresh_boot rocep0
    exits 0 frmr apply settings
    equal "$2" "$(pins rocep0)"
    driver created 0
    silent frmr apply --prune settings
    silent frmr apply --check --prune settings
    equal "$2" "$(pins rocep0)"
    equal 0 "$(driver created)"
}

test_a_line_names_the_pool_with_whatever_flags_the_driver_keeps() {
    devices rocep0
    echo 'pinned 0:40:10000f:0 300' >settings
    settles $((0x100008)) 0:40:100008:0=300
    settles $((0x100000)) 0:40:100000:0=300
    settles $((0x100006)) 0:40:100006:0=300
    settles $((0x1000ff)) 0:40:10000f:0=300
}

# A check sends nothing, so it cannot tell this from a missing pool. Real cards keep the flag.
test_a_driver_that_drops_relaxed_ordering_gets_the_pin_once() {
    devices rocep0
    driver kept_access 8
    echo 'pinned 0:40:10000f:0 300' >settings
    for _ in first second; do
        exits 0 frmr apply --prune settings
        equal 0:40:8:0=300/300 "$(pins rocep0)/$(driver created)"
    done
    exits 0 frmr apply --check settings
}

test_lines_that_differ_in_kept_flags_get_a_pool_each() {
    devices rocep0
    lines 'pinned 0:40:0:0 5' 'pinned 0:40:8:0 6' 'pinned 0:40:100008:0 7' >settings
    settles $((0x100008)) "0:40:0:0=5 0:40:100008:0=7 0:40:8:0=6"
}

test_10000_lines_take_no_dump_per_line() {
    devices rocep0
    # 2,500 sizes that overlap, in descending order, for each of four families.
    seq 2500 -1 1 | awk '{
        for (family = 0; family < 4; family++)
            printf "pinned %x:%x:0:%x 2\n", family / 2, $1, family % 2
    }' >settings
    exits 0 traced -e trace=sendto frmr apply settings
    out_lines 10000
    # A long run looks for new pools, by the clock.
    holds [ "$(count_requests "$GET_POOLS")" -le 1000 ]
    echo "$(count_requests "$GET_POOLS") dumps"
    equal 10000 "$(rdma resource show frmr_pools | grep -c 'queue 2 .* pinned 2 $')"
    equal 20000 "$(driver created)"
    silent traced frmr apply settings
    no_change_was_sent
}
