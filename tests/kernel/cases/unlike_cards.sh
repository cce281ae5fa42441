# shellcheck shell=dash
# One file on cards that keep different parts of a key.

FOLDING='relaxed_ordering_write_umr=1 relaxed_ordering_read_umr=1'

# shellcheck disable=SC2086
test_described_regions_are_warm_on_each_kind_of_card() {
    frmr suggest regions 100 64K,odp regions 50 64K,odp,relaxed regions 1 1G >settings
    mlx5_devices
    for kind in "" "$FOLDING" "umr_extended_translation_offset=0 ats=0"; do
        reload_mlx5 $kind
        exits 0 frmr apply settings
        exits 0 frmr apply settings
        out_is ""
        created=$(card created)
        start mlx5_0 mr=100,65536,odp mr=50,65536,odp+relaxed
        equal "$created" "$(card created)"
        stop "$PID"
    done
}

# shellcheck disable=SC2086
test_folded_counts_add_up_and_are_learned_once() {
    mlx5_devices $FOLDING
    lines 'dev pf pinned 0:10:0:0 100' 'dev pf pinned 0:10:100000:0 50' >settings
    exits 0 frmr apply settings
    equal 0:10:0:0=150 "$(pins mlx5_0)"
    start mlx5_0 mr=100,65536,odp mr=50,65536,odp+relaxed
    exits 0 frmr suggest dev mlx5_0 --output settings
    exits 0 frmr apply settings --check
}

test_a_key_that_the_kernel_folds_lowers_no_ordinary_pin() {
    mlx5_devices
    pin mlx5_0 0:10:0:0 500
    echo 'dev mlx5_0 pinned 0:10:200000:0 100' >settings
    exits 0 frmr apply settings
    equal 0:10:0:0=500 "$(pins mlx5_0)"
}

test_the_same_file_again_and_again_does_not_stop_aging() {
    mlx5_devices
    echo 'aging 1' >settings
    exits 0 frmr apply settings
    start mlx5_0 mr=300,65536,odp
    stop "$PID"
    for _ in $(seq 20); do frmr apply settings >/dev/null && usleep 300000; done
    equal "queue 0 in_use 0 max_in_use 300 pinned 0" "$(pool mlx5_0 0:10:0:0)"
}
