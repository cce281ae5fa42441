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
    finds no-device!
    follow no-device
    devices plain0
    finds ""
}

test_a_card_without_either_half_of_its_driver() {
    insmod /card.ko port_state=4,4
    finds 'no-driver! no-driver!'
    tells no-driver '0000:08:00.0 .* mlx5_core is not loaded'
    finds_without /sys no-device!
    misses 'without a driver'
    insmod /mlx5_core.ko
    finds 'no-driver! no-driver!'
    # The guest keeps its modules where modprobe does not look.
    modules=/lib/modules/$(uname -r)
    mkdir -p "$modules" && cp /mlx5_ib.ko "$modules" && echo mlx5_ib.ko: >"$modules/modules.dep"
    follow no-driver
    rm -r "$modules"
    finds ""
}

test_a_function_that_its_driver_has_let_go() {
    healthy_card
    unbind 0000:08:00.1
    finds no-driver!
    tells no-driver 0000:08:00.1
    follow no-driver
    finds ""
}

test_a_probe_that_failed_beside_one_that_worked() {
    plug_card port_state=4,4 failing_port=1
    finds no-driver!
    tells no-driver '0000:08:00.1 .* mlx5_ib has failed'
    follow no-driver
}

test_the_device_files_as_the_caller_sees_them() {
    healthy_card
    finds_without /dev/infiniband 'device-file!@mlx5_0 device-file!@mlx5_1 no-rdma-cm'
    chmod 600 /dev/infiniband/uverbs1
    says 1 mlx5_1 unprivileged workload mlx5_1 mr=1,4096
    finds_as_nobody 'device-file!@mlx5_1'
    finds ""
    rm /dev/infiniband/uverbs1
    mknod /dev/infiniband/uverbs1 c 231 199
    says 1 mlx5_1 workload mlx5_1 mr=1,4096
    finds 'device-file!@mlx5_1'
    rm /dev/infiniband/uverbs1
}

test_a_link_that_has_flapped_between_two_checks() {
    devices plain0
    succeeds frmr status --check --state state
    ip link set dummy_1 carrier off
    ip link set dummy_1 carrier on
    eventually frmr status --check >/dev/null
    exits 3 frmr status --check --state state
    out_has 'carrier_down_count 1'
}

test_a_function_that_has_left_the_bus_between_two_checks() {
    healthy_card
    succeeds frmr status --check --state state
    echo 1 >/sys/bus/pci/devices/0000:08:00.1/remove
    exits 3 frmr status --check --state state
    out_has '0000:08:00.1 was here'
}

test_a_roce_port_without_an_address_here() {
    devices plain0
    ip netns add pod
    finds 'no-gid!@plain0' /usr/bin/ip netns exec pod
    tells no-gid 'in this network namespace'
    ip netns delete pod
    ip address flush dev dummy_1
    eventually not frmr status --check >/dev/null
    finds 'no-gid!@plain0'
    tells no-gid 'dummy_1 has no IP address'
    ip address add 192.0.2.1/24 dev dummy_1
    eventually frmr status --check >/dev/null
    finds ""
}

test_a_pod_with_a_macvlan_is_healthy_from_both_sides() {
    ulimit -l unlimited
    devices plain0
    ip address flush dev dummy_1
    ip netns add pod
    ip link add net1 link dummy_1 netns pod type macvlan
    ip -n pod address add 192.0.2.9/24 dev net1
    ip -n pod link set net1 up
    eventually frmr status --check >/dev/null
    finds ""
    finds "" /usr/bin/ip netns exec pod
    ip netns delete pod
}

test_a_pod_that_holds_the_interface_is_healthy_on_the_host() {
    ip netns add pod
    ip -n pod link add net1 up type dummy
    ip -n pod address add 198.51.100.9/24 dev net1
    nsenter -n/run/netns/pod rdma link add plain0 type rxe netdev net1
    eventually frmr status --check >/dev/null
    finds ""
    equal null "$(reported '.devices[0].ports[0].netdev')"
    rdma link delete plain0
    ip netns delete pod
}

test_the_only_address_is_on_a_vlan_that_is_down() {
    devices plain0
    ip address flush dev dummy_1
    ip link add vlan7 link dummy_1 up type vlan id 7
    ip address add 192.0.2.1/24 dev vlan7
    eventually frmr status --check >/dev/null
    finds ""
    ip link set vlan7 down
    eventually not frmr status --check >/dev/null
    finds 'no-gid!@plain0'
    tells no-gid 'vlan7, which is down'
}

test_a_bond_with_a_standby_and_then_without_its_link() {
    devices plain0 plain1
    ip link add bond7 type bond mode active-backup miimon 100
    for member in dummy_1 dummy_2; do
        ip address flush dev $member
        ip link set $member down
        ip link set $member master bond7
    done
    ip link set bond7 up
    ip address add 192.0.2.1/24 dev bond7
    eventually frmr status --check >/dev/null
    equal "" "$(frmr show gid plain1 address 192.0.2.1)"
    finds ""
    ip link set dummy_2 carrier off
    eventually not frmr status --check >/dev/null
    finds 'bond-degraded!@plain0 bond-degraded!@plain1 port-down@plain1'
    tells bond-degraded 'bond7 has no link on dummy_2'
    ip link delete bond7
}

test_libibverbs_without_the_provider() {
    healthy_card
    # shellcheck disable=SC2016
    says 255 'No IB devices' unshare -m sh -c 'mount -t tmpfs empty "$0" && exec ibv_devinfo' /etc/libibverbs.d
    finds_without /etc/libibverbs.d 'no-provider@mlx5_0 no-provider@mlx5_1'
    finds_without /usr/lib ""
}

test_an_old_error_is_history_and_a_new_one_a_problem() {
    healthy_card link_downs=1
    finds "error-counters@mlx5_0 error-counters@mlx5_1"
    succeeds frmr status --check --state state
    card link_downs 2
    rdma dev set mlx5_0 name renamed
    succeeds frmr status --check
    # Two checks at once take turns, so just one of them sees the rise.
    { frmr status --check --state state || echo $?; } >first &
    { frmr status --check --state state || echo $?; } >second
    wait $!
    equal 1 "$(cat first second | grep -cx 3)"
    holds grep -q 'problem: renamed: Port 1 has counted new failures since the last check' first second
    reload_mlx5 link_downs=9
    succeeds frmr status --check --state state
}

test_errors_that_keep_coming_are_a_problem_also_in_a_capture() {
    healthy_card
    (count=0 && while usleep 50000; do card symbol_errors $((count += 1)); done) &
    eventually grep -qvx 0 "$CARD/symbol_errors"
    exits 3 frmr status --check
    out_has 'new failures within a second'
    succeeds frmr capture --output state.pcap
    kill $!
    finish $!
    exits 3 frmr status --check --from state.pcap
    succeeds frmr status --check
}

test_a_port_in_each_state() {
    healthy_card
    for state in 1=DOWN 2=INIT 3=ARMED; do
        card port_state "4,${state%=*}"
        # A port that never had a cable is ordinary beside one that works.
        if [ "$state" = 1=DOWN ]; then finds port-down@mlx5_1; else finds 'port-down!@mlx5_1'; fi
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
    finds 'port-down!@rocep0'
    follow port-down
    out_has 'state DOWN .* netdev dummy_1'
    ip link set dummy_1 up
    eventually frmr status --check >/dev/null
    finds ""
}

test_error_counters_and_not_those_of_traffic() {
    healthy_card writes=900 packets=5000
    holds [ "$(rdma -j statistic show link mlx5_0/1 | jq '.[0].rx_write_requests')" -gt 0 ]
    finds ""
    card ack_timeouts 7
    finds "error-counters@mlx5_0 error-counters@mlx5_1"
    count=$(rdma -j statistic show link mlx5_0/1 | jq '.[0].local_ack_timeout_err')
    tells error-counters "local_ack_timeout_err $count\."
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
    finds 'near-limit!@mlx5_0'
    tells near-limit "52 .*64.* greater \(pid $greater\) holds most"
    equal "$GET_REGIONS 0e $GET_CONTEXTS" "$(dumps)"
    follow near-limit
    out_has "$greater greater .* 40 "
}

test_an_implicit_region_counts_with_all_its_handles() {
    healthy_card log_max_mkey=6
    start_regions mlx5_0 26,4096,implicit
    equal "26 52" "$(rdma resource show mr | wc -l) $(card live)"
    finds 'near-limit!@mlx5_0'
    tells near-limit '52 .*64'
}

test_idle_handles_near_the_limit_need_no_dump() {
    healthy_card log_max_mkey=6
    start mlx5_0 mr=55,65536,odp
    stop "$PID"
    finds 'near-limit!@mlx5_0'
    tells near-limit '55 .*64.* idle'
    equal "" "$(dumps)"
    follow near-limit
    eventually card_has 0
    finds ""
}
