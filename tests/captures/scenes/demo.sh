# shellcheck shell=sh
# The state that the README shows, on the real mlx5 driver. The regions use on-demand
# paging, because the pool of an ordinary region changes from one boot to the next.
still_card rocep8s0f0 rocep8s0f1
echo 4,4 >"$CARD/port_state"

pin rocep8s0f0 0:10:0:0 64
pin rocep8s0f0 0:100:0:0 16
pin rocep8s0f0 0:1000:0:0 32
pin rocep8s0f1 0:10:0:0 64

# The card runs out of handles, and the pool stays short of its pin.
pin rocep8s0f1 0:200:0:0 20
cat "$CARD/live" >"$CARD/budget"
pin rocep8s0f1 0:200:0:0 128 2>/dev/null || true
echo 0 >"$CARD/budget"

# A job that has ended took one pool past its pin.
job=$(workload rocep8s0f0 mr=40,1048576,odp)
kill "$job"
while [ -d "/proc/$job" ]; do sleep 0.1; done

start rocep8s0f0 name=trainer mr=24,65536,odp mr=6,1048576,odp mr=8,16777216,odp mr=1,0,implicit qp=2
# Nobody has pinned the pools of this one, so it starts cold.
start rocep8s0f0 name=kv-store mr=120,32768,odp+relaxed mr=1,50000000,odp srq=4 listen=0.0.0.0,7471
start rocep8s0f1 name=nvmf-target mr=12,65536,odp mr=10,2097152,odp srq=2

# A user's job has nearly used up a small limit on locked memory. One page is always one block.
# shellcheck disable=SC3045
(ulimit -l 64 && unprivileged workload rocep8s0f0 name=solver mr=12,4096 >/dev/null)

capture
ask_all "" -j
