# shellcheck shell=dash
# suggest: the same workload, after a fresh boot and apply, creates no handle on the stand-in,
# where a region's pool follows from its size alone. On mlx5 that is not so for ordinary memory.

# seeded_workload SEED: about 1,500 regions of 1 to 1,024 pages, with mixed access flags.
seeded_workload() {
    local kind pages
    seed "$1"
    for _ in $(seq 60); do
        random 6
        case $NUMBER in
        0) kind=atomic ;; 1) kind=relaxed ;; 2) kind='read' ;; *) kind=none ;;
        esac
        random 11 && random $((1 << NUMBER)) && pages=$((NUMBER + 1))
        random 49
        echo "mr=$((NUMBER + 1)),$((pages * 4096)),$kind"
    done
}

# run_workload ITEM...: leaves the number of handles that it had to create in $CREATED.
run_workload() {
    driver created 0
    start rocep0 "$@"
    stop "$PID"
    CREATED=$(driver created)
}

# boot_with FILE: leaves the number of handles that it pinned in $PINNED.
boot_with() {
    fresh_boot rocep0
    driver created 0
    applies "$1"
    PINNED=$(driver created)
}

peaks() { rdma resource show frmr_pools | awk '$10 { print "pinned", $4, $10 }'; }
total() { awk '{ total += $3 } END { print total }' "$1"; }

starts_warm() {
    local seed="$1" cold with_peaks suggested
    # shellcheck disable=SC2046
    set -- $(seeded_workload "$seed")
    devices rocep0
    run_workload "$@"
    cold=$CREATED
    peaks >each_peak
    equal "$cold" "$(total each_peak)"
    silent frmr suggest --output first

    boot_with each_peak
    run_workload "$@"
    with_peaks=$CREATED

    boot_with first
    suggested=$PINNED
    holds [ "$suggested" -le $((2 * cold)) ]
    run_workload "$@"
    equal 0 "$CREATED"

    # After a warm boot the suggestion comes down to the peaks themselves.
    silent frmr suggest --output second
    boot_with second
    equal "$cold" "$PINNED"
    run_workload "$@"
    equal 0 "$CREATED"
    echo "handles created at run time: $cold cold, $with_peaks with each peak pinned," \
        "$CREATED with suggest (which pinned $suggested, and $PINNED the second time)"
}

test_seed_1() {
    starts_warm 1
}

test_seed_2() {
    starts_warm 2
}

test_seed_3() {
    starts_warm 3
}

test_seed_4() {
    starts_warm 4
}

test_seed_5() {
    starts_warm 5
}

test_with_a_driver_that_keeps_other_flags() {
    # Remote read, but neither atomics nor relaxed ordering.
    driver kept_access 4
    starts_warm 6
    holds grep -q ':4:0 ' second
}

test_comments_give_the_evidence_and_the_warnings() {
    devices rocep0
    start rocep0 mr=10,12288 mr=5,65536
    hold rocep0 0:8:0:0 3 5
    succeeds unprivileged frmr suggest
    equal "0:2:0:0 10 0:4:0:0 10 0:10:0:0 5" "$(awk '$3 == "pinned" { print $4, $5 }' "$OUT" | xargs)"
    out_has ' 0:4:0:0 10 +# rocep0: peak 10 in 0:3:0:0$'
    out_has '^#.* total 25 handles'
    out_has "^#.* warning: cannot pin 0:8:0:0:5 .*netlink cannot name"
    out_lacks limit
    succeeds frmr suggest --headroom 50
    out_has ' pinned 0:10:0:0 8 '
    hold rocep0 0:300:0:0 220000
    succeeds frmr suggest
    out_has "^#.* warning: .* limit of $REGION_LIMIT regions"
}

# mlx5_boot ITEM...: applies the file "settings", runs the workload, and leaves $CREATED.
mlx5_boot() {
    fresh_mlx5_boot
    applies settings
    card created 0
    start_regions mlx5_0 "$@"
    stop "$PID"
    CREATED=$(card created)
}

test_on_mlx5_a_later_boot_creates_fewer_handles() {
    mlx5_devices
    for item in 1000,8192 1000,65536 300,1048576; do
        fresh_mlx5_boot
        card created 0
        start_regions mlx5_0 $item
        stop "$PID"
        cold=$(card created) later=
        equal "${item%,*}" "$cold"
        silent frmr suggest --output settings
        for _ in 1 2 3; do
            mlx5_boot $item
            holds [ "$CREATED" -lt "$cold" ]
            later="$later $CREATED"
        done
        echo "regions $item: handles created at run time: $cold cold, and after suggest$later"
    done
}
