# shellcheck shell=dash
# "show port", "show gid" and the ports' metrics, beside ibstat and ibv_devinfo; and their findings.

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

# port DEV FIELD
port() { frmr -j show port "$1" | jq -r ".[0].$2"; }

# labelled LABEL COMMAND...: the first word after that label in the command's output.
labelled() {
    local label="$1"
    shift
    "$@" | sed -n "s/^[[:space:]]*$label:[[:space:]]*\([^ ]*\).*/\1/p"
}

test_an_infiniband_port_agrees_with_ibstat() {
    healthy_card link_width=4,1 link_speed=128,1 pkey=0xffff,0x8005
    for device in mlx5_0 mlx5_1; do
        equal "$(labelled Rate ibstat $device)" "$(port $device rate)"
        equal "$(labelled 'Base lid' ibstat $device)" "$(port $device lid)"
        equal "$(labelled 'Link layer' ibstat $device)" "$(port $device link_layer)"
    done
    equal "400 2.5" "$(port mlx5_0 rate) $(port mlx5_1 rate)"
    prints "link mlx5_1/1 state ACTIVE link_layer InfiniBand rate 2.5 lid 18 pkeys 0x8005" \
        unprivileged frmr show port pkeys 0x8005
    card port_state 4,1
    equal null "$(port mlx5_1 rate)"
}

test_the_roce_mtu_agrees_with_ibv_devinfo() {
    devices plain0
    for mtu in 1103 1104 1500 4175 4176 9000; do
        ip link set dummy_1 mtu $mtu
        equal "$(labelled active_mtu ibv_devinfo)" "$(port plain0 mtu)"
    done
}

test_the_gids_agree_with_ibv_devinfo_also_past_a_hole() {
    healthy_card
    devices plain0
    for address in 192.0.2.7/32 192.0.2.8/32 2001:db8::9/128; do ip address add $address dev dummy_1; done
    eventually frmr show gid address 2001:db8::9 >/dev/null
    ip address delete 192.0.2.7/32 dev dummy_1
    sleep 1
    succeeds frmr -j show gid plain0
    equal "$(ibv_devinfo -v -d plain0 | sed -n 's/.*GID\[ *\([0-9]*\)\]:[[:space:]]*\(::ffff:\)*\(.*\), RoCE v/\1 \3 /p')" \
        "$(jq -r '.[] | "\(.index) \(.address) \(.version)"' "$OUT")"
    json_is '["dummy_1"]' 'map(.netdev) | unique'
    prints "link mlx5_0/1 index 0 gid $(labelled 'GID\[  0\]' ibv_devinfo -v -d mlx5_0)" frmr show gid mlx5_0

    frmr capture --output state.pcap
    for object in gid port; do equal "$(frmr show $object)" "$(frmr --from state.pcap show $object)"; done
    # shellcheck disable=SC2016
    says 1 'GIDs cannot be read' unshare -m sh -c 'mount -t tmpfs empty /sys && exec frmr show gid'
}

test_the_metrics_have_the_cards_counts() {
    healthy_card packets=5000000000 symbol_errors=3 ack_timeouts=2
    succeeds unprivileged frmr metrics mlx5_0
    for sample in rate_bytes_per_second=25000000000 packets_transmitted_total=5000000000 \
        packets_received_total=2500000000 data_transmitted_bytes_total=20480000000000 \
        data_received_bytes_total=10240000000000; do
        out_has "^frmr_port_${sample%=*}\{device=\"mlx5_0\",port=\"1\"\} ${sample#*=}$"
    done
    out_has '^frmr_port_failures_total\{device="mlx5_0",port="1",counter="symbol_error"\} 3$'
    out_has '^frmr_port_losses_total\{device="mlx5_0",port="1",counter="local_ack_timeout_err"\} 2$'
    out_lacks '^frmr_pcie'
}

test_a_slow_link_and_a_port_outside_every_partition() {
    healthy_card link_width=4,1
    finds slow-link@mlx5_1
    tells slow-link '50 Gb/sec \(1X HDR\).* 200 Gb/sec'
    follow slow-link
    card link_width 4,4
    card pkey 0xffff,0x7fff
    finds no-partition@mlx5_1
    follow no-partition
    out_has 'pkeys 0x7fff'
}

test_two_interfaces_in_one_subnet() {
    devices plain0 plain1
    for number in 1 2; do
        ip address flush dev dummy_$number
        ip address add 192.0.2.$number/24 dev dummy_$number
    done
    eventually frmr status --check >/dev/null
    sleep 1
    finds shared-subnet
    follow shared-subnet
    finds ""
    sysctl -qw net.ipv4.conf.all.arp_ignore=0 net.ipv4.conf.all.arp_announce=0
}
