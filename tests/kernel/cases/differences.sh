# shellcheck shell=dash
# A test for each of the manual's DIFFERENCES FROM RDMA, named after its tag. Each shows
# what rdma does, so that it fails once the difference is gone, and then frmr's right answer.

# set_pools TOOL WORDS...
set_pools() {
    local tool="$1"
    shift
    "$tool" resource set frmr_pools dev rocep0 "$@"
}

test_the_manual_and_these_tests_have_the_same_tags() {
    # These take replies that the lab's kernel never sends, so "make test" has them.
    lines unknown-values >tested
    sed -n '/^test_the_manual/d; s/^test_\(.*\)() {$/\1/p' "$SUITE/cases/differences.sh" | tr _ - >>tested
    equal "$(sort "$SUITE/differences" | xargs)" "$(sort tested | xargs)"
}

test_typo() {
    devices rocep0
    exits 0 set_pools rdma agign 5
    says 2 "'agign'.* aging, pinned" set_pools frmr agign 5
    exits 0 rdma link bogus
    says 2 "'bogus'.* show, list, add, delete" frmr link bogus
}

test_trailing_words() {
    devices rocep0
    silent set_pools rdma aging 500 pinned 0:8:0:0 5
    equal "" "$(pins rocep0)"
    says 2 "'please'" set_pools frmr pinned 0:8:0:0 5 please
    equal "" "$(pins rocep0)"
    silent set_pools frmr aging 500 pinned 0:8:0:0 5
    equal 0:8:0:0=5 "$(pins rocep0)"

    plug_card
    silent rdma dev set mlx5_0 name first adaptive-moderation off
    holds eval 'rdma -d dev show first | grep -q "adaptive-moderation on"'
    silent frmr dev set first name second adaptive-moderation off
    holds eval 'rdma -d dev show second | grep -q "adaptive-moderation off"'
    silent rdma system set netns shared privileged-qkey on
    holds eval 'rdma system | grep -q "privileged-qkey off"'
    silent frmr system set netns shared privileged-qkey on
    holds eval 'rdma system | grep -q "privileged-qkey on"'
    rdma system set privileged-qkey off
}

test_causes() {
    devices rocep0 plain1
    says 1 'Invalid argument' rdma resource set frmr_pools dev plain1 aging 5
    says 1 'no FRMR pools' frmr resource set frmr_pools dev plain1 aging 5
    says 1 'Invalid argument' set_pools rdma pinned 0:8:400:0 5
    says 1 'access flags 400; leave them out' set_pools frmr pinned 0:8:400:0 5
    says 1 'File exists' rdma dev set rocep0 name plain1
    says 1 'is taken; choose another' frmr dev set rocep0 name plain1
}

test_shown_key() {
    devices rocep0
    start rocep0 mr=1,8192,atomic
    holds pool_has rocep0 0:2:8:0 'in_use 1'
    exits 1 set_pools rdma pinned 0:2:8:0 5
    silent set_pools frmr pinned 0:2:8:0 5
    equal 0:2:8:0=5 "$(pins rocep0)"
}

test_overlap() {
    devices rocep0
    idle rocep0 0:fff:0:0 1
    silent set_pools rdma pinned 0:800:0:0 5
    equal 0:fff:0:0=5 "$(pins rocep0)"
    says 0 'warning: .*larger pool 0:fff:0:0' set_pools frmr pinned 0:800:0:0 9
    equal 0:fff:0:0=9 "$(pins rocep0)"
    # This also shows that the count, which every other test holds at 0, can move.
    use_every_handle rocep0
    equal 8 "$(driver undersized)"
    driver undersized 0
}

# rdma's huge pin is left out: the lab fails a run in which the kernel warns.
test_limits() {
    devices rocep0
    says 2 'the most is 4294967' set_pools frmr aging 4294968
    says 0 'warning: too many handles' set_pools frmr pinned 0:1:0:0 1100000
    equal 0:1:0:0=1100000 "$(pins rocep0)"
    # At the lab's 250 ticks a second, this period wraps round to less than one second.
    idle rocep0 0:8:0:0 5
    exits 2 set_pools frmr aging 17179870
    silent set_pools rdma aging 17179870
    eventually pool_has rocep0 0:8:0:0 '^queue 0 '
}

test_failed_pin() {
    devices rocep0
    pin rocep0 0:8:0:0 5
    driver budget 100
    says 1 'back at 5' set_pools frmr pinned 0:8:0:0 1000
    equal 0:8:0:0=5 "$(pins rocep0)"
    exits 1 set_pools rdma pinned 0:8:0:0 1000
    equal 0:8:0:0=5/1000 "$(pins rocep0)"
}

test_negative() {
    devices rocep0
    says 1 'not supported' set_pools rdma pinned 0:-1:0:0 5
    says 2 "num_dma_blocks '-1' is not" set_pools frmr pinned 0:-1:0:0 5
}

test_wide_filter() {
    devices rocep0
    hold rocep0 1:8:0:0 1
    hold rocep0 100000001:8:0:0 1
    succeeds rdma resource show frmr_pools vendor_key 1
    out_lines 2
    prints "dev rocep0 key 1:8:0:0 queue 0 in_use 1 max_in_use 1 pinned 0" \
        frmr resource show frmr_pools vendor_key 1
    prints "dev rocep0 key 100000001:8:0:0 queue 0 in_use 1 max_in_use 1 pinned 0" \
        frmr resource show frmr_pools vendor_key 0x100000001
}

test_every_field() {
    devices rocep0
    start rocep0 mr=3,4096
    row=$(rdma resource show mr dev rocep0 mrn 1 | xargs)
    rkey=$(echo "$row" | cut -d ' ' -f 6)
    for field in rkey lkey; do
        succeeds rdma resource show mr dev rocep0 $field $((rkey))
        out_lines 3
        prints "$row" frmr resource show mr dev rocep0 $field $((rkey))
        prints "$row" frmr resource show mr dev rocep0 $field "$rkey"
    done
}

test_ambiguous() {
    devices rocep0
    start rocep0 mr=1,65536
    silent rdma resource show mr dev rocep0 mr 65536
    says 2 'ambiguous: it fits mrn, mrlen' frmr resource show mr dev rocep0 mr 65536
}

test_batch() {
    devices rocep0
    start rocep0 mr=1,4096 mr=1,8192
    lines 'resource show mr dev rocep0 mrlen 4096' 'resource show mr dev rocep0' >commands
    succeeds rdma -b commands
    out_lines 2
    succeeds frmr -b commands
    equal "$(rdma resource show mr mrlen 4096 && rdma resource show mr)" "$(cat "$OUT")"

    lines 'dev set rocep0 name other' 'dev set other name rocep0' >commands
    silent frmr -b commands
    says 1 'Wrong device name' rdma -b commands
}

# The QPs of a new device's first SRQ, as "srq=COUNT,gaps" scatters them.
scattered() { seq -s , 17 2 $((15 + 2 * $1)); }

test_long_list() {
    devices rocep0
    start rocep0 srq=100,gaps
    succeeds rdma resource show srq
    out_lacks "$(scattered 100)"
    succeeds frmr resource show srq
    out_has " lqpn $(scattered 100) pdn "
}

test_large_entry() {
    devices rocep0
    start rocep0 srq=700,gaps
    run sh -c 'timeout 3 rdma resource show srq'
    equal 143 "$STATUS"
    succeeds frmr resource show srq
    out_has " lqpn $(scattered 700) pdn "

    start rocep0 srq=3000,gaps
    says 1 'the next srq is too large' traced frmr resource show srq
    out_lines 1
    out_has " lqpn $(scattered 700) pdn "
    holds [ "$(grep -c ' recv' trace)" -lt 50 ]
    exits 1 frmr -j resource show srq
    json_is '[0]' 'map(.srqn)'
}

test_names() {
    devices rocep0
    start rocep0 "name=$(printf 'a\033[2Jb\377')"
    succeeds rdma resource show ctx
    holds grep -q "$(printf '\033')" "$OUT"
    succeeds frmr resource show ctx
    out_has ' comm a\\x1b\[2Jb\\xff $'
}

test_device_failure() {
    devices rocep0 rocep1 rocep2
    { rdma resource show cq dev rocep0 && rdma resource show cq dev rocep2; } >others
    driver failing "$(index_of rocep1)"
    exits 1 rdma resource show cq
    out_lacks rocep2
    says 1 '^frmr: rocep1: ' frmr resource show cq
    same_files others "$OUT"
    exits 1 frmr -j resource show cq
    json_is '["rocep0","rocep2"]' 'map(.ifname)'

    plug_card
    rdma link | grep -v mlx5_0 >others
    card failing_port 0
    exits 1 rdma link
    out_lacks mlx5_1
    says 1 '^frmr: mlx5_0' frmr link
    same_files others "$OUT"
}

test_absent_field() {
    devices rocep0
    start rocep0 qp=1 listen=192.0.2.1,7000
    succeeds rdma resource show cq poll-ctx DIRECT
    out_lines 1
    silent frmr resource show cq poll-ctx DIRECT
    succeeds rdma resource show qp path-mig-state MIGRATED
    out_has GSI
    prints "$(rdma resource show qp type RC | xargs)" frmr resource show qp path-mig-state MIGRATED
    succeeds rdma resource show cm_id qp-type SMI
    out_lines 1
    silent frmr resource show cm_id qp-type SMI
}

test_wide_value() {
    devices rocep0
    driver details 1
    succeeds rdma -j -dd resource show cq
    json_is '[-294967296,2,3]' '.[0] | [.drv_u32, .drv_wide, .drv_widex]'
    succeeds frmr -j -dd resource show cq
    json_is '[4000000000,4294967298,4294967299]' '.[0] | [.drv_u32, .drv_wide, .drv_widex]'
}

test_repeated_filter() {
    devices rocep0
    start rocep0 mr=4,4096
    succeeds rdma resource show mr mrn 0-2 mrn 2-3
    out_lines 3
    prints "$(rdma resource show mr dev rocep0 mrn 2 | xargs)" frmr resource show mr mrn 0-2 mrn 2-3
}

test_bad_list() {
    devices rocep0
    for list in 18-17 17- 17,,18; do
        exits 0 rdma resource show qp lqpn $list
        says 2 "$list" frmr resource show qp lqpn $list
    done
}

test_raw() {
    devices rocep0
    start rocep0 qp=1 qp=1,reset
    succeeds rdma -r -j resource show qp
    holds [ "$(jq length "$OUT")" -gt 3 ]
    # The driver's raw dump of a queue pair is its number.
    succeeds frmr -r -j resource show qp
    json_is '[1,17,18]' 'map(.data[0]) | sort'
    succeeds frmr -r -j resource show qp lqpn 17
    json_is '[17]' 'map(.data[0])'
    says 2 'no fields to filter by' frmr -r resource show qp type RC
}

test_exit_status() {
    devices rocep0
    exits 1 rdma resource show mr dev rocep0 colour red
    exits 2 frmr resource show mr dev rocep0 colour red
}

test_whole_device() {
    mlx5_devices planes=2
    rdma dev add smi0 type SMI parent mlx5_0
    says 1 'Wrong device name' rdma link show smi0
    succeeds frmr link show smi0
    equal "$(rdma link show smi0/1 && rdma link show smi0/2)" "$(cat "$OUT")"
    start mlx5_0 mr=1,4096,odp
    start mlx5_1 mr=1,4096,odp
    exits 1 rdma statistic show mr dev mlx5_1
    succeeds frmr statistic show mr dev mlx5_1
    equal "$(rdma statistic show mr | sed -n '/mlx5_1/,$p')" "$(cat "$OUT")"
}

test_system_json() {
    prints "$(rdma system)" rdma -j system
    succeeds frmr -j system
    json_is '[{"netns":"shared","privileged-qkey":false,"monitor":true,"copy-on-fork":true}]' .
}

test_counter_lqpn() {
    mlx5_devices
    start mlx5_0 qp=3
    first=$(qp_number mlx5_0 'type RC')
    bind_qp mlx5_0/1 "$first"
    bind_qp mlx5_0/1 $((first + 1)) "$(counter_of mlx5_0/1)"
    rdma statistic qp show >holder
    bind_qp mlx5_0/1 $((first + 2))
    silent rdma statistic qp show link mlx5_0/1 lqpn "$first"
    succeeds frmr statistic qp show link mlx5_0/1 lqpn "$first"
    same_files holder "$OUT"
}

test_long_name() {
    mlx5_devices planes=2
    says 2 'cut it to 15 bytes' frmr dev add sixteen_bytes_xy type SMI parent mlx5_0
    silent rdma dev add sixteen_bytes_xy type SMI parent mlx5_0
    holds [ -e /sys/class/infiniband/sixteen_bytes_x ]
}

test_help() {
    link_as_rdma
    succeeds rdma link help
    out_lacks 'FIELD VALUE'
    succeeds "$FRMR" link help
    out_has 'FIELD VALUE'
}
