# shellcheck shell=sh
# Every kind of object, a live connection, unusual pools and a device without pools.
still_device mlx5_0
add_device plain0
still_device mlx5_1
ip address add 2001:db8::1/128 dev dummy_1 nodad

regions_and_queues mlx5_0
start mlx5_0 name=third listen=2001:db8::1,4421
start plain0 name=fourth mr=1,4096 qp=1
pin mlx5_0 0:1000:0:0 5
pin mlx5_1 1:40:100000:1 3
hold mlx5_1 100000001:20:0:0 2
hold mlx5_1 0:8:0:0 1
hold mlx5_1 0:8:0:0 4 7

rping -s -a 192.0.2.1 -p 7174 >/dev/null 2>&1 &
server=$!
sleep 1
rping -c -a 192.0.2.1 -p 7174 >/dev/null 2>&1 &
sleep 2
kill -STOP "$server" $!
sleep 1

capture
ask_all "" -j -jp -d -dd -ddj
ask resource
ask res sh frmr
ask resource show mlx5_1
ask resource show frmr_pools dev mlx5_1
ask resource show frmr_pools num_dma_blocks 4096
ask resource show frmr_pools pinned 1-4
ask -j resource show frmr_pools in_use 99
ask resource show qp link mlx5_0/1 type rc state RTS,init
ask resource show qp link plain0
ask resource show qp link mlx5_0/-
ask resource show qp link mlx5_0/1 lqpn 17
ask resource show cm_id src-addr 192.0.2.1
ask resource show cm_id src-port 4420-4421
ask resource show cm_id state connect
ask resource show cq users 0
ask resource show mr mrlen 65536
ask resource show mr dev mlx5_0 mrn 2
ask resource show pd dev mlx5_0 pdn 1
ask resource show ctx dev mlx5_0 ctxn 1
ask resource show srq lqpn 19-21
ask -j resource show srq lqpn 19
