# shellcheck shell=dash
# status: the findings about devices, ports and limits, each beside the nearest state without it.

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

# The lab's kernel has the core built in, so strace gives the answer of one that lacks it.
test_no_rdma_core() {
    says 1 'no RDMA support' traced -e inject=socket:error=EPROTONOSUPPORT frmr -j status
    json_is '["no-core"]' '.findings | map(.id)'
    exits 1 traced -e inject=socket:error=EPROTONOSUPPORT frmr status
    out_has 'modprobe ib_core'
}

test_no_card() {
    finds no-device
    devices plain0
    finds ""
}

test_a_card_without_either_half_of_its_driver() {
    insmod /card.ko port_state=4,4
    finds no-driver
    tells no-driver 0000:08:00.0
    finds_without /sys no-device
    misses 'without a driver'
    insmod /mlx5_core.ko
    finds no-driver
    insmod /mlx5_ib.ko
    finds ""
}

test_a_function_that_its_driver_has_let_go() {
    healthy_card
    unbind 0000:08:00.1
    finds no-driver
    tells no-driver 0000:08:00.1
    bind 0000:08:00.1
    finds ""
}

test_a_port_in_each_state() {
    healthy_card
    for state in 1=DOWN 2=INIT 3=ARMED; do
        card port_state "4,${state%=*}"
        finds port-down@mlx5_1
        tells port-down "Port 1 is ${state#*=}"
        equal "" "$(dumps)"
        follow port-down
        out_has "^link mlx5_1/1 .* state ${state#*=} "
    done
    card port_state 4,4
    finds ""
}

test_a_roce_port_whose_interface_is_down() {
    devices rocep0
    ip link set dummy_1 down
    finds "port-down@rocep0 error-counters@rocep0"
    follow port-down
    out_has 'dummy_1: <BROADCAST,NOARP>'
    ip link set dummy_1 up
    finds error-counters@rocep0
    tells error-counters 'link_downed is at 1\.'
}

test_error_counters_and_not_those_of_traffic() {
    healthy_card writes=900 packets=5000
    holds [ "$(rdma -j statistic show link mlx5_0/1 | jq '.[0].rx_write_requests')" -gt 0 ]
    finds ""
    card ack_timeouts 7
    finds "error-counters@mlx5_0 error-counters@mlx5_1"
    count=$(rdma -j statistic show link mlx5_0/1 | jq '.[0].local_ack_timeout_err')
    tells error-counters "local_ack_timeout_err is at $count\."
    equal "" "$(dumps)"
    follow error-counters
    out_has "local_ack_timeout_err $count "
}

# The card has room for 64 keys, and 52 is the first count from 80% on.
test_handles_near_the_limit_and_who_holds_most() {
    healthy_card log_max_mkey=6
    start mlx5_0 name=lesser mr=11,65536,odp
    start mlx5_0 name=greater mr=15,65536,odp thread mr=25,65536,odp
    greater=$PID
    finds ""
    start mlx5_0 name=last mr=1,65536,odp
    finds near-limit@mlx5_0
    tells near-limit "52 .*64.* greater \(pid $greater\) holds most"
    equal "$GET_REGIONS $GET_CONTEXTS" "$(dumps)"
    follow near-limit
    out_has "$greater greater .* 40 "
}

test_an_implicit_region_counts_with_all_its_handles() {
    healthy_card log_max_mkey=6
    start_regions mlx5_0 26,4096,implicit
    equal "26 52" "$(rdma resource show mr | wc -l) $(card live)"
    finds near-limit@mlx5_0
    tells near-limit '52 .*64'
}

test_idle_handles_near_the_limit_need_no_dump() {
    healthy_card log_max_mkey=6
    start mlx5_0 mr=55,65536,odp
    stop "$PID"
    finds near-limit@mlx5_0
    tells near-limit '55 .*64.* idle'
    equal "" "$(dumps)"
    follow near-limit
    eventually card_has 0
    finds ""
}
