# shellcheck shell=dash
# flush frees idle handles now.

# frees TEXT COMMAND...: the stand-in has no counters that tell when freeing has ended.
frees() {
    local expected="$1"
    shift
    says 0 'may still go on' "$@"
    holds not grep -Ev 'may still go on|to guard the pins' "$ERR"
    out_is "$expected"
}

test_registrations_work_again_after_a_flush() {
    devices rocep0
    pin rocep0 0:10:0:0 30
    start rocep0 mr=100,65536 mr=400,4096
    stop "$PID"
    start rocep0 mr=10,65536
    driver budget 500
    exits 1 workload rocep0 mr=400,8192
    frees "$(lines 'dev rocep0 key 0:1:0:0 freed 400' 'dev rocep0 key 0:10:0:0 freed 70')" frmr flush
    equal "queue 20 in_use 10 max_in_use 100 pinned 30" "$(pool rocep0 0:10:0:0)"
    equal 0:10:0:0=30 "$(pins rocep0)"
    succeeds workload rocep0 mr=400,8192
}

test_the_aging_period_stays_as_it_is() {
    devices rocep0
    idle rocep0 0:1:0:0 5
    frees 'dev rocep0 key 0:1:0:0 freed 5' traced -s 200 frmr flush
    equal 0 "$(driver live)"
    # Attribute 115 is the period, and 116 a pin.
    holds grep -q ' sendto.*\\x08\\x00\\x74\\x00' trace
    holds not grep -q ' sendto.*\\x08\\x00\\x73\\x00' trace
}

test_a_shadowed_pool_is_flushed_and_the_bystander_keeps_its_pin() {
    devices rocep0
    idle rocep0 0:800:0:0 5
    pin rocep0 0:fff:0:0 7
    pin rocep0 0:4000:0:0 9
    frees 'dev rocep0 key 0:800:0:0 freed 5' frmr flush
    equal "0:4000:0:0=9 0:fff:0:0=7" "$(pins rocep0)"
    equal 16 "$(driver live)"
}

test_it_says_what_it_could_not_free() {
    devices rocep0
    pin rocep0 0:7:0:0 7
    idle rocep0 0:8:0:0 8
    pin rocep0 0:9:0:0 9
    idle rocep0 0:40:0:0 3 5
    idle rocep0 0:1:0:0 2
    says 1 'could not free 8 idle handles of 0:8:0:0' frmr flush
    err_has "could not free 3 idle handles of 0:40:0:0:5: netlink cannot name"
    out_is 'dev rocep0 key 0:1:0:0 freed 2'
    equal "0:7:0:0=7 0:9:0:0=9" "$(pins rocep0)"
}
