# shellcheck shell=dash
# monitor, and what watch and metrics say about ports.

# The kernel lists the groups that each socket of RDMA netlink (20) has joined.
listeners_are() { [ "$(awk '$2 == 20 && $4 == "00000008"' /proc/net/netlink | wc -l)" -eq "$1" ]; }

# Every kind of event.
cause_events() {
    add_device rocep0
    driver reattach rocep0
    rdma dev set rocep0 name other
    ip link set dummy_1 down
    ip link set dummy_1 name dummy_new
    rdma link delete other
    plug_card
    unplug_card
}

test_monitor_prints_rdmas_bytes_at_once_for_anybody() {
    for options in '' -j '-j -p'; do
        for tool in rdma frmr; do
            # shellcheck disable=SC2086
            unprivileged $tool $options monitor >"$tool$options" &
        done
    done
    eventually listeners_are 6
    cause_events
    eventually grep -q 'UNREGISTER.*mlx5_0' rdma
    for event in REGISTER UNREGISTER NETDEV_ATTACH NETDEV_DETACH RENAME NETDEV_RENAME; do
        holds grep -q "^\[$event\]" rdma
    done
    for options in '' -j '-j -p'; do
        eventually cmp -s "rdma$options" "frmr$options"
    done
}

test_monitor_ends_after_a_count_with_whole_json() {
    frmr -j monitor --count 2 >events &
    eventually listeners_are 1
    plug_card
    finish $!
    equal '0 ["mlx5_0","mlx5_1"]' "$STATUS $(jq -c 'map(.rdma_dev)' events)"
}

test_monitor_says_when_events_were_lost_and_goes_on() {
    devices rocep0
    frmr monitor >events 2>complaint &
    eventually listeners_are 1
    kill -STOP $!
    for _ in $(seq 1000); do lines 'dev set rocep0 name other' 'dev set other name rocep0'; done >commands
    frmr -b commands
    holds [ "$(awk '$2 == 20 && $4 == "00000008" { print $9 }' /proc/net/netlink)" -gt 0 ]
    kill -CONT $!
    eventually grep -q 'events were lost' complaint
    eventually grep -Eq '^\S+ +20 +\S+ +00000008 +0 ' /proc/net/netlink
    rdma dev set rocep0 name last
    eventually grep -q 'RENAME.* last$' events
}

test_watch_reports_a_port_that_changes_state() {
    mlx5_devices port_state=4,4
    devices rocep0
    pin mlx5_0 0:4:0:0 1
    frmr watch --interval 0.05 >seen &
    frmr -j watch --interval 0.05 >seen.json &
    eventually [ -s seen ]
    eventually [ -s seen.json ]
    card port_state 4,1
    eventually grep -q 'mlx5_1/1 DOWN from ACTIVE$' seen
    eventually grep -q '"ifname":"mlx5_1","port":1,"event":"DOWN","from":"ACTIVE"' seen.json
    card port_state 4,2
    eventually grep -q 'mlx5_1/1 INIT from DOWN$' seen
    ip link set dummy_1 down
    eventually grep -q 'rocep0/1 DOWN from ACTIVE$' seen
    equal 4 "$(wc -l <seen)"
}

# ports_are_active VALUES: for mlx5_0, mlx5_1 and rocep0.
ports_are_active() {
    succeeds unprivileged frmr metrics
    equal "$(printf 'frmr_port_active{device="%s",port="1"} %s\n' mlx5_0 "$1" mlx5_1 "$2" rocep0 "$3")" \
        "$(grep ^frmr_port_active "$OUT")"
}

test_the_gauge_follows_the_port() {
    mlx5_devices port_state=4,2
    devices rocep0
    ports_are_active 1 0 1
    card port_state 1,4
    ip link set dummy_1 down
    ports_are_active 0 1 0
}
