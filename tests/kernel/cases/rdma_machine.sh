# shellcheck shell=dash
# dev, link, system and statistic beside the real rdma, on the real mlx5 driver and on software RoCE.

# shellcheck disable=SC2034 # The lists use these variables.
set_the_scene() {
    mlx5_devices port_state=4,1 port_capabilities=0xffffffffffff writes=5 ack_timeouts=2 packets=5000000000
    devices rocep0 plain1
    ip link set dummy_2 down
    start rocep0 mr=2,4096
    exchange_packets

    rdma statistic set link mlx5_0/1 optional-counters cc_rx_ce_pkts,cc_tx_cnp_pkts,rdma_rx_bytes
    start mlx5_0 qp=3 qp=1,uc mr=1,4096 mr=1,65536,odp
    fault_in 65536
    start_regions mlx5_0 1,8192,implicit
    first=$(qp_number mlx5_0 'type RC')
    bind_qp mlx5_0/1 "$first"
    COUNTER=$(counter_of mlx5_0/1)
    bind_qp mlx5_0/1 $((first + 2)) "$COUNTER"
    bind_qp mlx5_0/1 $((first + 1))

    rdma statistic qp set link mlx5_1/1 auto type,pid on optional-counters on
    rdma statistic set link mlx5_1/1 optional-counters rdma_tx_packets
    start mlx5_1 qp=2 qp=1,ud
    AUTO=$PID
    rdma statistic unset link mlx5_1/1 optional-counters
}

exchange_packets() {
    ibv_rc_pingpong -d rocep0 -g 1 -n 3 --events >/dev/null &
    eventually is_listening 18515
    ibv_rc_pingpong -d rocep0 -g 1 -n 3 --events 127.0.0.1 >/dev/null
    wait $!
}

test_every_line_of_the_list() {
    set_the_scene
    holds [ "$(entries rdma_machine | grep -c '^same ')" -ge 100 ]
    compare rdma_machine
}

test_prefixes_under_the_name_rdma() {
    set_the_scene
    link_as_rdma
    compare rdma_prefixes
    for object in '' dev link system statistic monitor resource; do
        succeeds "$FRMR" $object help
        out_has "^Usage: .*$object"
    done
}

test_a_sub_device() {
    mlx5_devices planes=2 port_state=2,3
    rdma dev add smi0 type SMI parent mlx5_0
    compare rdma_smi
    replay rdma_smi
}

test_a_capture_replays_the_list() {
    set_the_scene
    replay rdma_machine
}

test_batch_files() {
    set_the_scene
    lines dev 'link show rocep0/1' 'statistic show link mlx5_0/1' 'statistic mode' 'statistic qp mode' \
        'dev set mlx5_0 adaptive-moderation on' 'statistic qp show' 'statistic show mr' 'resource show' >commands
    for options in '' -d -o -j '-j -p'; do
        # shellcheck disable=SC2086
        both_run 0 $options -b commands
    done
    lines system 'system set privileged-qkey on' system 'system set privileged-qkey off' >commands
    both_run 0 -b -
    lines link 'link delete mlx5_0' dev >commands
    both_run 1 -b commands
    both_run 1 -f -b commands
}

# The values here are those that the card was given, so they hold without rdma.
test_counters_move() {
    mlx5_devices
    start mlx5_0 mr=1,65536,odp
    rdma statistic set link mlx5_0/1 optional-counters rdma_rx_packets,rdma_rx_bytes
    for step in 1 2; do
        card writes $((step * 100))
        card ack_timeouts $step
        card packets $((step * 10))
        succeeds frmr -j statistic show link mlx5_0/1
        json_is "[$((step * 100)),$step,$((step * 10)),$((step * 40960))]" \
            '.[0] | [.rx_write_requests, .local_ack_timeout_err, .rdma_rx_packets, .rdma_rx_bytes]'
    done
    succeeds frmr -j statistic show mr
    json_is '[0]' 'map(.page_faults)'
    fault_in 65536
    succeeds frmr -j statistic show mr
    json_is '[16]' 'map(.page_faults)'
}

test_an_interface_names_its_device() {
    devices rocep0 rocep1
    for words in 'dev show @' 'link show @/1' 'statistic show link @/1' 'resource show qp link @/1' 'resource show @'; do
        # shellcheck disable=SC2046
        rdma $(echo "$words" | sed s/@/rocep1/) >theirs
        # shellcheck disable=SC2046
        succeeds frmr $(echo "$words" | sed s/@/dummy_2/)
        same_files theirs "$OUT"
    done
    silent frmr set dev dummy_2 pinned 0:4:0:0 3
    equal /0:4:0:0=3 "$(pins rocep0)/$(pins rocep1)"
    says 1 "unknown device 'lo'" frmr link show lo
    # A device's own name comes first.
    rdma dev set rocep0 name dummy_2
    prints "$(rdma dev show dummy_2 | xargs)" frmr dev show dummy_2
    silent frmr link delete dummy_1
    equal rocep1 "$(ls /sys/class/infiniband)"
}

test_filters_and_tables() {
    set_the_scene
    prints "$(rdma link | sed -n '/state DOWN/s/ $//p')" frmr link show state DOWN
    prints "$(rdma dev | sed -n '/protocol roce/s/ $//p')" frmr dev show protocol roce
    succeeds frmr -t link
    out_lines 5
    out_has 'mlx5_0.* 17 .*ACTIVE +LINK_UP'
    out_has 'plain1.* DOWN +DISABLED +dummy_2'
    for words in dev system statistic 'statistic mode' 'statistic qp show' 'statistic qp mode' 'statistic show mr'; do
        # shellcheck disable=SC2086
        succeeds frmr -t $words
        holds [ "$(wc -l <"$OUT")" -ge 2 ]
    done
}
