# shellcheck shell=sh
# The bytes that rdma sends for each change outside "resource".
plug_card planes=2
ip link add eth0 type dummy
start mlx5_0 qp=2
first=$(first_rc_queue_pair mlx5_0)

trace dev set mlx5_0 name other
rdma dev set other name mlx5_0
trace dev set mlx5_0 adaptive-moderation off
trace dev add smi0 type SMI parent mlx5_0
trace dev delete smi0
trace link add rxe0 type rxe netdev eth0
trace link delete rxe0
trace system set netns exclusive
trace system set netns shared
trace system set privileged-qkey on
trace statistic set link mlx5_0/1 optional-counters cc_rx_cnp_pkts,rdma_tx_bytes
trace statistic unset link mlx5_0/1 optional-counters
trace statistic qp set link mlx5_1/1 auto type on
trace statistic qp set link mlx5_1/1 auto type,pid on optional-counters on
trace statistic qp set link mlx5_1/1 auto off
trace statistic qp bind link mlx5_0/1 lqpn "$first"
counter=$(rdma -j statistic qp show link mlx5_0/1 | jq '.[0].cntn')
trace statistic qp bind link mlx5_0/1 lqpn $((first + 1)) cntn "$counter"
trace statistic qp unbind link mlx5_0/1 cntn "$counter" lqpn "$first"
