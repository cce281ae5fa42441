# shellcheck shell=dash
# status: its figures, its screen, and what it makes of a healthy machine from any seat.

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

# Pinned pools that cover two jobs, one of them under a limit on locked memory.
busy_and_healthy() {
    healthy_card writes=900 packets=5000
    settings 'dev all pinned 0:10:0:0 150'
    applies "$SETTINGS"
    start mlx5_0 name=trainer mr=140,65536,odp qp=3 srq=2 thread cq=2
    unprivileged workload mlx5_1 name=small mr=4,4096 >/dev/null
}

# debugfs ADDRESS FILE
debugfs() { cat "/sys/kernel/debug/mlx5/$1/$2"; }

test_a_healthy_machine_has_no_finding_and_nothing_unseen() {
    busy_and_healthy
    finds ""
    equal 0 "$(reported '.unseen | length')"
    out_lacks 'Not seen'
}

test_an_idle_machine_gets_no_dump_of_objects_and_a_busy_one_only_of_contexts() {
    healthy_card
    finds ""
    equal "" "$(dumps)"
    start mlx5_0 mr=3,4096 qp=3 srq=2
    queries=$(debugfs 0000:08:00.0 commands/QUERY_QP/n)
    succeeds traced frmr status
    equal "$GET_CONTEXTS" "$(dumps)"
    equal "$queries" "$(debugfs 0000:08:00.0 commands/QUERY_QP/n)"
}

test_what_each_device_is_agrees_with_rdma_and_sysfs() {
    healthy_card
    devices rocep0
    finds ""
    equal "$(rdma -j dev | jq -c 'map([.ifname, .fw])')" "$(reported '.devices | map([.ifname, .firmware]) | tojson')"
    equal "$(rdma -j link | jq -c 'map([.port, .state, .netdev])')" \
        "$(reported '[.devices[].ports[] | [.port, .state, .netdev]] | tojson')"
    equal "0000:08:00.0 0000:08:00.1 null" "$(reported '.devices[].address' | xargs)"
    out_has '^mlx5_1 +0000:08:00.1 +ACTIVE +200G '
    out_has '^rocep0 +- +ACTIVE +2.5G +dummy_1 '
    succeeds frmr status mlx5_1
    out_has "^mlx5_1 at 0000:08:00.1, firmware $(cat /sys/class/infiniband/mlx5_1/fw_ver), port 1 ACTIVE$"
    succeeds frmr status rocep0
    out_has '^rocep0, port 1 ACTIVE on dummy_1$'
    succeeds frmr -j status dev 0000:08:00.1
    json_is '["mlx5_1"]' '.devices | map(.ifname)'
    says 1 "unknown device 'mlx5_7'" frmr status dev mlx5_7
}

test_the_figures_agree_with_the_card() {
    healthy_card
    tables=$(card table_bytes)
    pin mlx5_0 0:100:0:0 20
    pin mlx5_0 0:10:0:0 5
    pinned=$(card created)
    start_regions mlx5_0 12,65536,odp 3,4096,implicit
    finds ""
    equal "$(rdma -j resource show mlx5_0 | jq -r '.[0] | "\(.mr) \(."mr-max")"')" \
        "$(reported '.devices[0] | "\(.regions) \(.limit)"')"
    equal "$(card live) 20" "$(reported '.devices[0] | "\(.handles) \(.idle_handles)"')"
    equal $(($(card table_bytes) - tables)) "$(reported '.devices[0].table_bytes')"
    equal $(($(card created) - pinned)) "$(reported '.devices[0].cold_registrations')"
    equal "0 0 0" "$(reported '.devices[1] | "\(.handles) \(.table_bytes) \(.cold_registrations)"')"
}

test_the_drivers_counters_agree_with_debugfs_and_the_card() {
    healthy_card create_us=2000 budget=30
    start mlx5_0 mr=30,65536,odp
    exits 1 workload mlx5_0 mr=1,65536,odp
    finds handles-refused@mlx5_0
    for pair in keys_created=n key_mean_ns=average key_failures=failed; do
        for function in 0 1; do
            equal "$(debugfs "0000:08:00.$function" "commands/CREATE_MKEY/${pair#*=}")" \
                "$(reported ".devices[$function].${pair%=*}")"
        done
    done
    equal 1 "$(reported '.devices[0].key_failures')"
    holds [ "$(reported '.devices[0].key_mean_ns')" -ge 2000000 ]
    equal $(($(debugfs 0000:08:00.0 pages/fw_pages_total) * 4096)) "$(reported '.devices[0].firmware_bytes')"
    # The driver counts the command that failed, too.
    equal $(($(card created) + $(card unpooled) + 1)) "$(reported '.devices | map(.keys_created) | add')"
    keys=$(debugfs 0000:08:00.0 commands/CREATE_MKEY/n) mean=$(debugfs 0000:08:00.0 commands/CREATE_MKEY/average)
    succeeds frmr status mlx5_0
    out_has " $((keys - 1)) handles made in $((keys * mean / 1000000)) ms \($((mean / 1000000)) ms each\), 1 refused"
}

test_two_functions_with_four_findings_fit_a_console() {
    mlx5_devices port_state=4,1 ack_timeouts=2
    start mlx5_0 mr=200,65536,odp
    start mlx5_1 mr=2,65536,odp
    finds "port-down!@mlx5_1 error-counters@mlx5_0 error-counters@mlx5_1 cold-registrations@mlx5_0"
    prints "$(cat "$OUT")" terminal frmr status
    # The command line and the next prompt take a row each.
    holds [ "$(wc -l <"$OUT")" -le 22 ]
}

test_nobody_gets_all_but_the_drivers_counters() {
    busy_and_healthy
    finds ""
    figures=$(reported '.devices | map(.keys_created = null | .key_mean_ns = null | .key_failures = null | .firmware_bytes = null)')
    finds_as_nobody ""
    equal "$figures" "$(reported .devices)"
    misses debugfs
    misses 'other users'
    equal 2 "$(reported '.unseen | length')"
}

test_it_says_what_each_missing_file_system_hides() {
    busy_and_healthy
    finds_without /sys/kernel/debug ""
    misses debugfs
    equal "0000:08:00.0 null" "$(reported '.devices[0] | "\(.address) \(.keys_created)"')"
    finds_without /sys ""
    misses 'no /sys'
    equal "null 140" "$(reported '.devices[0] | "\(.address) \(.regions)"')"
    finds_without /proc ""
    misses 'locked memory'
    misses 'pid namespaces'
}

test_a_chroot_that_holds_only_the_binary_still_has_findings() {
    mlx5_devices port_state=4,1
    start mlx5_0 mr=200,65536,odp
    mkdir root
    cp /usr/local/bin/frmr root/
    finds "device-file!@mlx5_0 device-file!@mlx5_1 no-rdma-cm port-down@mlx5_1 cold-registrations@mlx5_0" \
        env PATH=/ /bin/chroot root
    misses 'no /sys'
    misses 'no /proc'
    equal frmr "$(ls -A root)"
}

test_a_port_that_cannot_be_queried_is_a_problem() {
    healthy_card
    card failing_port 1
    finds 'query-failed!@mlx5_1'
    misses ports
    follow query-failed
    card failing_port -1
    finds ""
}

test_27_devices_of_which_4_are_up_fit_a_console() {
    devices plain1 plain2 plain3 plain4
    for number in $(seq 5 27); do
        ip link add "spare$number" type dummy
        rdma link add "plain$number" type rxe netdev "spare$number"
    done
    succeeds frmr status --check
    holds [ "$(wc -l <"$OUT")" -le 22 ]
    for number in $(seq 5 27); do
        rdma link delete "plain$number"
        ip link delete "spare$number"
    done
}

test_a_name_is_quoted_for_the_shell() {
    mlx5_devices port_state=4,2
    rdma dev set mlx5_1 name 'a;>ran'
    finds 'port-down!@a;>ran'
    follow port-down
    out_has '^link a;>ran/1 '
    holds [ ! -e ran ]
}
