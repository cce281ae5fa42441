# shellcheck shell=sh
# What the kernel's pools do, step by step, to hold the tests' model of them against.
still_device mlx5_0

step() {
    echo "\$ $*"
    case $1 in
    pin) rdma resource set frmr_pools dev mlx5_0 pinned "$2" "$3" 2>&1 || true ;;
    hold) hold mlx5_0 "$2" "$3" ;;
    release) release mlx5_0 ;;
    budget) echo "$2" >"$DRIVER/budget" ;;
    esac
    sleep 0.2
    echo "created $(cat "$DRIVER/created") live $(cat "$DRIVER/live")"
    rdma resource show frmr_pools
} >>"$OUT.txt"

step hold 0:10:0:0 6
step pin 0:10:0:0 10
step hold 0:9:0:0 7
step hold 0:8:0:0 2
step release
step pin 0:10:0:0 10
step pin 0:10:0:0 10
step pin 0:8:0:0 0
step pin 0:8:0:0 0
step pin 0:c:0:0 12
step pin 0:40:7:0 1
step pin 0:40:8:0 1
step pin 0:40:9:0 2
step pin 0:40:400:0 1
step pin 2:40:0:0 1
step pin 0:80000:0:0 1
step pin 1:40:100000:1 0
step budget 20
step pin 0:100:0:0 1000
step pin 0:100:0:0 3
