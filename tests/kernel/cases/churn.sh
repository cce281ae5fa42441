# shellcheck shell=dash
# frmr on a machine that does not hold still, and beside other runs of itself.

shuffle_devices() {
    ip link add dummy_spare type dummy
    while :; do
        rdma link add guest type rxe netdev dummy_spare
        hold guest 0:8:0:0 3
        rdma dev set guest name renamed
        rdma link delete renamed
        echo >>shuffles
        usleep 300000
    done
}

test_1000_listings_while_regions_and_devices_come_and_go() {
    devices rocep0 rocep1
    start rocep0 churn=400
    start rocep1 name=steady mr=5,4096 srq=2
    shuffle_devices &
    failed=0
    for _ in $(seq 100); do
        for words in '-j show' '-j show mr' '-j -dd show qp' '-j show owner' '-j show summary' \
            '-j show srq' 'show cq' '-t show' '-t show mr' metrics; do
            # shellcheck disable=SC2086
            run frmr $words
            if [ "$STATUS" -ne 0 ] || [ -s "$ERR" ]; then
                equal 1 "$STATUS"
                equal "the device has been removed" "$(sed -E 's/^frmr: (guest|renamed): //' "$ERR")"
                failed=$((failed + 1))
            fi
            case $words in
            -j*) cat "$OUT" >>documents ;;
            *) out_has rocep1 ;;
            esac
        done
    done
    # Every document parses, and lists the steady device whole.
    grep -o '"ifname":"rocep1"' documents >steady_rows
    equal $((100 * (1 + 5 + 3 + 2 + 1 + 1))) "$(wc -l <steady_rows)"
    equal 600 "$(jq -n '[inputs | 1] | length' documents)"
    holds [ "$(wc -l <shuffles)" -ge 5 ]
    echo "a device came and went $(wc -l <shuffles) times, $failed of them in mid-listing"
}

PINS="0:10:0:0=300 0:4:0:0=700 0:7:0:0=300"

slow_settings() {
    lines 'dev rocep0 pinned 0:7:0:0 300' 'dev rocep0 pinned 0:4:0:0 700' \
        'dev rocep0 pinned 0:10:0:0 300' >settings
    driver create_us 2000
}

# twenty_at_once COMMAND...
twenty_at_once() {
    local number jobs='' job
    for number in $(seq 20); do
        "$@" apply - <settings >"changes.$number" &
        jobs="$jobs $!"
    done
    for job in $jobs; do
        finish "$job"
        equal 0 "$STATUS"
    done
    equal "$PINS" "$(pins rocep0)"
    equal 1300 "$(driver created)"
    equal 3 "$(cat changes.* | wc -l)"
    use_every_handle rocep0
}

test_twenty_applies_at_once_create_no_handle_twice() {
    devices rocep0
    slow_settings
    twenty_at_once frmr
}

test_twenty_applies_at_once_without_run() {
    devices rocep0
    slow_settings
    mkdir root
    cp /usr/local/bin/frmr root/
    twenty_at_once chroot root /frmr
}

test_twenty_applies_at_once_in_twenty_network_namespaces() {
    devices rocep0
    slow_settings
    twenty_at_once unshare -n frmr
}

test_an_apply_that_was_killed_is_repaired_by_the_next() {
    devices rocep0
    slow_settings
    driver create_us 0
    # strace kills it at each of its requests in turn, until one run gets through.
    request=1
    until
        fresh_boot rocep0
        driver created 0
        run traced -e inject=sendto:signal=KILL:when=$request frmr apply settings
        [ "$STATUS" -eq 0 ]
    do
        equal 137 "$STATUS"
        succeeds frmr apply settings
        equal "$PINS" "$(pins rocep0)"
        equal 1300 "$(driver created)"
        use_every_handle rocep0
        request=$((request + 1))
    done
    holds [ $request -gt 8 ]
}

test_a_device_that_is_removed_in_mid_pin_is_named() {
    devices rocep0
    driver create_us 2000
    frmr set pinned 0:4:0:0 500000 2>complaint &
    eventually pool_has rocep0 0:4:0:0 'pinned [1-9]'
    rdma link delete rocep0
    finish $!
    equal 1 "$STATUS"
    holds grep -q 'rocep0: .*removed' complaint
}

test_a_capture_that_succeeds_replays_while_devices_come_and_go() {
    devices rocep0
    shuffle_devices &
    whole=0
    for _ in $(seq 40); do
        frmr capture --output state.pcap 2>/dev/null || continue
        for words in show 'show mr' dev metrics; do
            # shellcheck disable=SC2086
            succeeds frmr --from state.pcap $words
        done
        whole=$((whole + 1))
    done
    holds [ $whole -gt 0 ]
    holds [ -s shuffles ]
}
