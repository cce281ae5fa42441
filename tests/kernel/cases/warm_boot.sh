# shellcheck shell=dash
# suggest, on mlx5: after a reload of the driver and apply, a workload finds its handles.
# The script warm-boots measures the same over real reboots.

# boot_with FILE [PARAMETER=VALUE...]: leaves the handles and the bytes of its pins in $PINNED and $TABLES.
boot_with() {
    local file="$1" idle_bytes
    shift
    fresh_mlx5_boot "$@"
    card created 0
    idle_bytes=$(card table_bytes)
    applies "$file"
    PINNED=$(card created) TABLES=$(($(card table_bytes) - idle_bytes))
}

# run_regions ITEM...: leaves the handles and the bytes that they made in $CREATED and $CREATED_TABLES.
run_regions() {
    local bytes
    bytes=$(card table_bytes)
    card created 0
    start_regions mlx5_0 "$@"
    stop "$PID"
    CREATED=$(card created) CREATED_TABLES=$(($(card table_bytes) - bytes))
}

learns() { exits 0 frmr suggest --output settings "$@"; }

# counts FILE: "KEY=COUNT ...", in the file's order.
counts() { awk '$3 == "pinned" { print $4 "=" $5 }' "$1" | xargs; }

test_ordinary_memory_starts_warm_at_a_bounded_cost() {
    set -- 300,16384 100,24000,malloc 60,262144,skew 40,65536,relaxed
    mlx5_devices
    run_regions "$@"
    equal 500 "$CREATED"
    cold_tables=$CREATED_TABLES later=
    learns
    for _ in 1 2 3; do
        boot_with settings
        holds [ "$PINNED" -le 1500 ]
        holds [ "$TABLES" -le $((4 * cold_tables)) ]
        run_regions "$@"
        later="$later $CREATED"
    done
    echo "handles created at run time: 500 cold, and after suggest$later"
    # At most 5% of the registrations.
    holds [ $(($(echo "$later" | tr ' ' +))) -le 75 ]
}

test_on_demand_paging_and_dma_bufs_start_wholly_warm() {
    set -- 40,12288,odp 30,65536,odp+skew 5,20971520,odp 20,20480,dmabuf 10,196608,dmabuf+relaxed
    mlx5_devices
    run_regions "$@"
    equal 105 "$CREATED"
    learns
    frmr suggest --exact >exact
    for file in settings exact; do
        boot_with $file
        run_regions "$@"
        equal 0 "$CREATED"
    done
}

# described_regions_are_warm COUNT SIZE[,FLAG] KIND [PARAMETER=VALUE...]: KIND is for regions.c.
described_regions_are_warm() {
    local count="$1" description="$2" kind="$3"
    shift 3
    succeeds frmr suggest dev mlx5_0 regions "$count" "$description"
    cp "$OUT" settings
    boot_with settings "$@"
    run_regions "$count,${description%%,*},$kind"
    equal "$description as $kind: 0" "$description as $kind: $CREATED"
}

test_described_ordinary_regions_create_no_handle() {
    mlx5_devices
    echo 20 >/proc/sys/vm/nr_hugepages
    described_regions_are_warm 100 65536 plain
    described_regions_are_warm 100 65536 skew
    described_regions_are_warm 100 30000 malloc
    described_regions_are_warm 10 2097152,relaxed relaxed
    described_regions_are_warm 10 4194304 huge
    echo 0 >/proc/sys/vm/nr_hugepages
}

test_described_paged_regions_create_no_handle() {
    mlx5_devices
    described_regions_are_warm 50 65536,odp odp
    # One pool for 16 pages, and one for 17.
    equal 100 "$PINNED"
    described_regions_are_warm 50 65536,odp odp+skew
    described_regions_are_warm 3 33554432,odp odp+skew
    described_regions_are_warm 20 196608,dmabuf dmabuf
    described_regions_are_warm 20 65536,dmabuf,relaxed,ats dmabuf+relaxed ats=1
    described_regions_are_warm 20 65536,dmabuf,relaxed dmabuf+relaxed ats=0
}

test_several_descriptions_go_through_a_pipe_to_every_card() {
    mlx5_devices
    frmr suggest regions 50 16K regions 40 64K regions 10 1M,relaxed | applies -
    card created 0
    for device in mlx5_0 mlx5_1; do start_regions $device 50,16384 40,65536,skew 10,1048576,relaxed; done
    equal 0 "$(card created)"
}

test_each_small_pin_can_be_raised_beside_another_workload() {
    mlx5_devices
    run_regions 8,262144,odp
    learns
    boot_with settings
    # Without a pool for each power of two, these would create pools of their own odd sizes.
    # shellcheck disable=SC2046
    start_regions mlx5_0 $(for pages in 1 3 5 7 11 23 47 63 65 100 129 255; do echo "1,$((pages * 4096)),odp"; done)
    expected=
    for blocks in 1 2 4 8 10 20 40 80 100; do
        exits 0 frmr set dev mlx5_0 pinned "0:$blocks:0:0" 20
        expected="$expected 0:$blocks:0:0=20"
    done
    equal "$(echo "$expected" | xargs -n 1 | sort | xargs)" "$(pins mlx5_0)"
    # The last pin has brought its guard.
    equal 10 "$(rdma resource show frmr_pools dev mlx5_0 | wc -l)"
}

test_a_large_pool_is_pinned_by_its_own_key_without_spares() {
    mlx5_devices
    run_regions 4,$((5000 * 4096)),odp
    cold_tables=$CREATED_TABLES
    learns
    boot_with settings
    equal 0:1388:0:0=4 "$(pins mlx5_0)"
    equal "$cold_tables" "$TABLES"
}

# Its largest pooled region is just under 256 MiB, and touches 0x10001 pages if it is skewed.
test_an_old_card_takes_every_size_that_is_suggested() {
    mlx5_devices umr_extended_translation_offset=0
    says 1 'not supported' pin mlx5_0 0:20000:0:0 1
    described_regions_are_warm 1 268435455 skew
    # The stand-in gives the peaks, since mlx5 might map such a region in larger blocks.
    devices rocep0
    for sizes in 10001 'c000 10001'; do
        fresh_boot rocep0
        for blocks in $sizes; do idle rocep0 "0:$blocks:0:0" 2; done
        learns dev rocep0 --replace --as 0000:08:00.0
        boot_with settings
        holds pool_has mlx5_0 0:10001:0:0 '^queue [1-9]'
    done
}

test_learning_from_a_steady_workload_settles() {
    set -- 100,32768,odp 40,262144,odp 10,8192,odp
    mlx5_devices
    run_regions "$@"
    learns
    first=$(counts settings)
    for _ in 1 2; do
        boot_with settings
        run_regions "$@"
        silent frmr suggest --output settings
        equal "$first" "$(counts settings)"
    done
}

test_a_cap_holds_on_the_card() {
    mlx5_devices
    run_regions 100,65536,odp 20,4194304,odp
    learns --max-memory 64K
    err_has 'left out .* of 0:400:0:0'
    boot_with settings
    holds [ "$TABLES" -le 65536 ]
    # The small handles save most for their memory, so they stay.
    run_regions 100,65536,odp
    equal 0 "$CREATED"
    learns --max-handles 50
    boot_with settings
    equal 50 "$PINNED"
}

test_one_file_from_two_captures_warms_either_card_for_either_job() {
    mlx5_devices
    run_regions 50,65536,odp 5,4096,odp
    frmr capture --output a.pcap
    fresh_mlx5_boot
    start_regions mlx5_1 10,65536,odp 30,1048576,odp
    stop "$PID"
    frmr capture --output b.pcap
    learns --from a.pcap --from b.pcap --as pf
    boot_with settings
    for device in mlx5_0 mlx5_1; do start_regions $device 50,65536,odp 5,4096,odp 30,1048576,odp; done
    equal "$PINNED" "$(card created)"
}

# The rest runs on the stand-in, which takes any key and has a low limit on regions.

test_with_a_driver_that_keeps_other_flags() {
    # Remote read, but neither atomics nor relaxed ordering.
    driver kept_access 4
    set -- mr=20,12288,read mr=10,16384,atomic mr=5,20480,relaxed mr=7,8192,read
    devices rocep0
    start rocep0 "$@"
    stop "$PID"
    learns
    holds grep -q ':4:0 ' settings
    fresh_boot rocep0
    applies settings
    driver created 0
    start rocep0 "$@"
    equal 0 "$(driver created)"
}
