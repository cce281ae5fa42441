# shellcheck shell=dash
# Sets the scene, and reads it back through rdma, the stand-in and the card, never through frmr.

# shellcheck disable=SC2034
{
    # The commands of RDMA netlink, in hexadecimal.
    GET_DEVICES=01 GET_PORT=05 GET_SUMMARY=09 GET_REGIONS=0d GET_POOLS=1d SET_POOLS=1e
    # A software RoCE device's limit on regions.
    REGION_LIMIT=524287
}

# Aging is put off, so that a slow host changes nothing.
put_off_aging() {
    case $1 in plain*) ;; *) rdma resource set frmr_pools dev "$1" aging 100000 ;; esac
}

# devices NAME...
devices() {
    local name
    for name; do
        add_device "$name"
        put_off_aging "$name"
    done
}

# fresh_boot DEV
fresh_boot() {
    reset_device "$1"
    put_off_aging "$1"
}

# mlx5_devices [PARAMETER=VALUE...]: mlx5_0 and mlx5_1, on the real driver.
mlx5_devices() {
    plug_card "$@"
    put_off_aging mlx5_0
    put_off_aging mlx5_1
}

# fresh_mlx5_boot [PARAMETER=VALUE...]
fresh_mlx5_boot() {
    reload_mlx5 "$@"
    put_off_aging mlx5_0
    put_off_aging mlx5_1
}

# card NAME [VALUE]: reads or writes one of the card's parameters.
card() { if [ $# -eq 1 ]; then cat "$CARD/$1"; else echo "$2" >"$CARD/$1"; fi; }

# unbind ADDRESS: the driver lets go of that function, and its device is removed.
unbind() { echo "$1" >/sys/bus/pci/drivers/mlx5_core/unbind; }
bind() { echo "$1" >/sys/bus/pci/drivers/mlx5_core/bind; }

# bind_without_pools ADDRESS DEV: the driver announces DEV, and gets no further until "card stalled_pd 0".
bind_without_pools() {
    local last
    card pds 0
    bind "$1" && unbind "$1"
    last=$(card pds)
    card pds 0
    card stalled_pd "$last"
    bind "$1" &
    eventually rdma dev show "$2" >/dev/null 2>&1
    eventually grep -qx $((last - 1)) "$CARD/pds"
    says 1 'Invalid argument' pin "$2" 0:4:0:0 4
}

card_has() { [ "$(card live)" -eq "$1" ]; }

# start_regions DEV ITEM...: as start, with the items of regions.c.
start_regions() { PID=$(regions "$@"); }

# start_mlx5_objects: XRC and DC objects on mlx5_0. Their holder's pid is left in $PID.
start_mlx5_objects() {
    mlx5_objects >holder &
    PID=$!
    eventually [ -s holder ]
}

# qp_number DEV PATTERN: of the first queue pair whose line matches, be it the driver's own.
qp_number() { rdma -dd -o resource show qp link "$1" | sed -En "/$2/ { s/.* lqpn ([0-9]+) .*/\1/p; q }"; }

index_of() { rdma dev show "$1" | cut -d : -f 1; }
guid_of() { cat "/sys/class/infiniband/$1/node_guid"; }

# driver NAME [VALUE]: reads or writes one of the driver's parameters.
driver() { if [ $# -eq 1 ]; then cat "$DRIVER/$1"; else echo "$2" >"$DRIVER/$1"; fi; }

# start DEV ITEM...: a workload, whose pid is left in $PID.
start() { PID=$(workload "$@"); }

# stop PID: returns once its objects are gone.
stop() {
    kill "$1"
    while [ -d "/proc/$1" ]; do usleep 10000; done
}

# write_job COMMAND...: puts a program "job" on the PATH. It runs this workload, and ends it.
write_job() {
    cat >job <<END
#!/bin/sh
pid=\$($*) && kill \$pid || exit
while [ -d /proc/\$pid ]; do usleep 10000; done
END
    chmod +x job
    PATH=$PWD:$PATH
}

# idle DEV KEY COUNT: leaves that many idle handles in the pool. It ends every hold on DEV.
idle() { hold "$@" && release "$1"; }

# pin DEV KEY COUNT: as the kernel takes it, with none of frmr's care.
pin() { rdma resource set frmr_pools dev "$1" pinned "$2" "$3"; }

# pool DEV KEY: "queue 0 in_use 2 max_in_use 2 pinned 0"
pool() { rdma resource show frmr_pools dev "$1" | sed -n "s/.* key $2 \(.*\) $/\1/p"; }

# pool_has DEV KEY PATTERN
pool_has() { pool "$1" "$2" | grep -Eq -e "$3"; }

# pins DEV: "KEY=COUNT ...", sorted as text. A pool that lacks handles reads "KEY=HELD/COUNT".
pins() {
    rdma resource show frmr_pools dev "$1" |
        awk '$12 { print $4 "=" ($6 + $8 < $12 ? $6 + $8 "/" : "") $12 }' | sort | xargs
}

pins_are() { [ "$(pins "$1")" = "$2" ]; }

# use_every_handle DEV: takes each idle handle for the largest region that its pool
# serves, so that the driver counts any that is too small. It ends every hold on DEV.
use_every_handle() {
    local device="$1"
    # shellcheck disable=SC2046
    set -- $(rdma resource show frmr_pools dev "$device")
    while [ $# -gt 0 ]; do
        idle "$device" "$4" "$6"
        shift 12
    done
}

# traced COMMAND...: runs it, and keeps the system calls of all its threads in the file "trace".
traced() { strace -o trace -f -xx "$@"; }

# requests: the command of each netlink request in the trace, one to a line.
requests() {
    grep 'sendto(' trace | grep -o 'nlmsg_type=0x14..' | cut -c 16-
}

# count_requests COMMAND
count_requests() { requests | grep -cx "$1" || true; }

# The trace must show that frmr looked, or it would prove nothing.
no_change_was_sent() {
    holds [ "$(count_requests "$GET_DEVICES")" -gt 0 ]
    equal 0 "$(count_requests "$SET_POOLS")"
}

# position_of_first REQUEST COMMAND...: runs it, and prints which of its requests that was.
position_of_first() {
    local request="$1"
    shift
    # strace counts each thread's calls on their own, so only the first thread's are traced.
    strace -o trace -xx "$@" >/dev/null 2>&1 || true
    requests | grep -nx -m 1 "$request" | cut -d : -f 1 | grep .
}

# pause_after POSITION COMMAND...: returns once it has sent that many requests and stopped.
# Its pid is left in $PAUSED.
pause_after() {
    local position="$1"
    shift
    rm -f trace
    strace -o trace -xx -e "inject=sendto:signal=STOP:when=$position" "$@" >paused.out 2>paused.err &
    TRACER=$!
    eventually grep -sq 'stopped by SIGSTOP' trace
    PAUSED=$(grep -ls "^PPid:.$TRACER\$" /proc/[0-9]*/status | cut -d / -f 3)
}

# resume: lets the paused command end, and leaves its results as "run" does.
resume() {
    kill -CONT "$PAUSED"
    finish "$TRACER"
    LAST_COMMAND="the paused command"
    cp paused.out "$OUT" && cp paused.err "$ERR"
}

# settings_in FILE: without comments and empty lines.
settings_in() { sed 's/ *#.*//; /^$/d' "$1"; }

# finish PID: waits for a background job, and leaves its exit status in $STATUS.
finish() {
    STATUS=0
    wait "$1" 2>/dev/null || STATUS=$?
}

seed() { SEED=$1; }

# random BELOW: leaves the next number in $NUMBER. It is the same on every shell.
random() {
    SEED=$(((SEED * 1103515245 + 12345) % 2147483648))
    NUMBER=$((SEED / 256 % $1))
}

# start_clients DEV ADDRESS: connected pairs of real programs, frozen in mid-exchange.
start_clients() {
    client_pair 2 18515 ibv_rc_pingpong -d "$1"
    client_pair 10 18516 ibv_srq_pingpong -d "$1" -q 4 -r 8
    rping -s -a "$2" -p 7174 >/dev/null 2>&1 &
    RPING=$!
    eventually rdma_lists 1 cm_id src-port 7174 state LISTEN
    rping -c -a "$2" -p 7174 >/dev/null 2>&1 &
    eventually rdma_lists 2 cm_id state CONNECT
    eventually rdma_lists 12 qp type RC state RTS
    eventually rdma_lists 3 mr pid "$RPING"
    kill -STOP "$RPING" $!
    eventually is_at_rest
}

# client_pair CONNECTED_QPS PORT COMMAND...
client_pair() {
    local connected="$1" port="$2" server
    shift 2
    set -- "$@" -p "$port" -g 1 -n 1000000000 --events
    "$@" >/dev/null 2>&1 &
    server=$!
    eventually is_listening "$port"
    "$@" 127.0.0.1 >/dev/null 2>&1 &
    eventually rdma_lists "$connected" qp type RC state RTS
    kill -STOP "$server" $!
}

is_listening() { netstat -ltn | grep -q ":$1 "; }

# rdma_lists COUNT OBJECT FILTER...
rdma_lists() {
    local count="$1"
    shift
    [ "$(rdma resource show "$@" | wc -l)" -eq "$count" ]
}

is_at_rest() { [ "$(rdma resource show qp)" = "$(sleep 1 && rdma resource show qp)" ]; }

# bind_qp LINK LQPN [COUNTER]
bind_qp() { rdma statistic qp bind link "$1" lqpn "$2" ${3:+cntn "$3"}; }

# counter_of LINK: the number of its first set of counters for queue pairs.
counter_of() { rdma -j statistic qp show link "$1" | jq '.[0].cntn'; }

# fault_in BYTES: every page of mlx5_0's region of that length.
fault_in() {
    local resolved
    resolved=$(card faults_resolved)
    card faulting_key "$(rdma resource show mr dev mlx5_0 mrlen "$1" | cut -d ' ' -f 6)"
    eventually grep -qx $((resolved + 1)) "$CARD/faults_resolved"
}
