# shellcheck shell=sh
# The state that the README shows.
still_device rocep8s0f0
still_device rocep8s0f1

pin rocep8s0f0 0:10:0:0 64
pin rocep8s0f0 0:100:0:0 16
pin rocep8s0f0 0:1000:0:0 32
pin rocep8s0f1 0:10:0:0 64

# The card runs out of handles, and the pool stays short of its pin.
pin rocep8s0f1 0:200:0:0 20
echo 0 >"$DRIVER/budget"
pin rocep8s0f1 0:200:0:0 128 2>/dev/null || true
echo 1000000 >"$DRIVER/budget"

# A job that has ended took one pool past its pin.
kill "$(workload rocep8s0f0 mr=40,1048576)"
sleep 1

start rocep8s0f0 name=trainer mr=24,65536 mr=6,1048576 mr=8,16777216 mr=1,0,implicit qp=2
start rocep8s0f0 name=kv-store mr=4,32768,atomic mr=1,50000000,odp srq=4 listen=192.0.2.1,7471
start rocep8s0f1 name=nvmf-target mr=12,65536 mr=10,2097152 srq=2 listen=192.0.2.2,4420

capture
ask_all "" -j
