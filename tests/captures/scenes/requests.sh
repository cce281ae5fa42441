# shellcheck shell=sh
# The bytes that rdma sends, a request to a line.
still_device mlx5_0
regions_and_queues mlx5_0

for options in "" -dd; do
    for object in "" qp cm_id cq mr pd ctx srq frmr_pools; do
        # shellcheck disable=SC2086
        trace $options resource show $object
    done
done
for object in qp cq mr srq; do trace -r resource show "$object"; done
trace resource show qp link mlx5_0/1
trace resource show qp link mlx5_0/1 lqpn 17
trace resource show mr dev mlx5_0 mrn 2
trace resource show pd dev mlx5_0 pdn 1
trace resource show cq dev mlx5_0 cqn 1
trace resource show ctx dev mlx5_0 ctxn 1
trace resource show srq dev mlx5_0 srqn 0
trace resource set frmr_pools dev mlx5_0 aging 120
trace resource set frmr_pools dev mlx5_0 pinned 0:1000:0:0 250
trace resource set frmr_pools dev mlx5_0 pinned 1:40:100009:1 7
