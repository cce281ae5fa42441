# shellcheck shell=sh
# The same on the real mlx5 driver: a sub-device, optional counters, bound queue pairs and page faults.
plug_card planes=2 port_state=4,1 port_capabilities=0xffffffffffff writes=5 packets=5000000000
rdma dev add smi0 type SMI parent mlx5_0
rdma statistic set link mlx5_0/1 optional-counters cc_rx_ce_pkts,rdma_rx_bytes
rdma statistic qp set link mlx5_1/1 auto type,pid on
start mlx5_1 name=automatic qp=2
start mlx5_0 name=by-hand qp=1 mr=1,4096 mr=1,65536,odp
rdma statistic qp bind link mlx5_0/1 lqpn "$(first_rc_queue_pair mlx5_0)"

rdma -j resource show mr dev mlx5_0 mrlen 65536 | jq -r '.[0].rkey' | sed 's/^/0x/' >"$CARD/faulting_key"
while [ "$(cat "$CARD/faults_resolved")" -eq 0 ]; do sleep 0.1; done

capture
ask_about_ports dev link "statistic qp show" "statistic show mr"
for link in mlx5_0/1 mlx5_1/1; do
    ask_about_ports "statistic show link $link" "statistic mode link $link" \
        "statistic mode supported link $link" "statistic qp mode link $link"
done
ask statistic qp show link mlx5_1/1 qp-type RC
ask st q s l mlx5_1/1 c "$(rdma -j statistic qp show link mlx5_1/1 | jq '.[0].cntn')"
