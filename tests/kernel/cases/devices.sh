# shellcheck shell=dash
# Naming devices, and waiting for them.

# selects DEV NAMES
selects() {
    succeeds frmr show dev "$1"
    equal "$2" "$(cut -d ' ' -f 2 "$OUT" | xargs)"
}

test_by_name_glob_guid_and_pci_address() {
    devices mlx5_0 mlx5_1 rocep2
    for device in mlx5_0 mlx5_1 rocep2; do hold $device 0:40:0:0 1; done
    guid=$(guid_of mlx5_1)
    selects all "mlx5_0 mlx5_1 rocep2"
    selects 'mlx5_*' "mlx5_0 mlx5_1"
    selects '*[02]' "mlx5_0 rocep2"
    selects "$guid" mlx5_1
    selects "0x$(echo "$guid" | tr -d :)" mlx5_1
    says 1 'unknown device.*/sys' frmr show dev 0000:08:00.1
    fake_sys mlx5_0=0000:08:00.0 mlx5_1=0000:08:00.1 rocep2=0001:af:00.1
    selects 0000:08:00.1 mlx5_1
    selects 08:00.0 mlx5_0
    selects 0001:AF:00.1 rocep2

    lines 'dev mlx5_* pinned 0:1:0:0 1' "dev $guid pinned 0:2:0:0 2" \
        'dev 0001:af:00.1 pinned 0:4:0:0 4' >settings
    succeeds frmr apply settings
    silent frmr set dev 0000:08:00.0 pinned 0:8:0:0 8
    equal "0:1:0:0=1 0:8:0:0=8/0:1:0:0=1 0:2:0:0=2/0:4:0:0=4" \
        "$(pins mlx5_0)/$(pins mlx5_1)/$(pins rocep2)"
}

test_a_line_for_several_is_content_with_one_that_has_pools() {
    devices plain0
    lines 'aging 1h' 'dev all pinned 0:4:0:0 4' 'dev *[0-9] pinned 0:8:0:0 8' >settings
    says 1 'plain0: no FRMR pools' frmr apply settings
    devices rocep1
    succeeds frmr apply settings
    equal "0:4:0:0=4 0:8:0:0=8" "$(pins rocep1)"
    silent frmr apply --check settings
}

test_apply_with_dev_keeps_to_that_device() {
    devices rocep0 rocep1 plain2
    pin rocep1 0:40:0:0 1
    lines 'dev all pinned 0:4:0:0 4' 'dev rocep1 pinned 0:8:0:0 8' >settings
    succeeds frmr apply settings dev rocep0 --prune
    equal 0:4:0:0=4/0:40:0:0=1 "$(pins rocep0)/$(pins rocep1)"
    echo 'dev absent aging 5' >>settings
    silent frmr apply settings dev rocep0
    silent frmr apply settings dev plain2
}

# wait_in_background WORDS...: returns once apply has looked, and found something missing.
wait_in_background() {
    rm -f trace
    traced frmr apply settings --wait 1h "$@" >changes 2>&1 &
    eventually grep -sq nanosleep trace
}

test_wait_returns_as_soon_as_the_device_has_come() {
    echo 'dev rocep0 pinned 0:4:0:0 4' >settings
    wait_in_background
    devices rocep0
    finish $!
    equal 0 "$STATUS"
    equal 0:4:0:0=4 "$(pins rocep0)"
}

test_wait_outlasts_late_pools_and_a_rename() {
    mlx5_devices
    echo "dev $(guid_of mlx5_1) pinned 0:4:0:0 4" >settings
    unbind 0000:08:00.1
    bind_without_pools 0000:08:00.1 mlx5_1
    wait_in_background
    rdma dev set mlx5_1 name ibp8s0f1
    card stalled_pd 0
    finish $!
    equal 0 "$STATUS"
    equal 0:4:0:0=4 "$(pins ibp8s0f1)"
}

# waits_for_late_pools PINS WORDS...: the line is for both functions, and the second has no pools yet.
waits_for_late_pools() {
    mlx5_devices
    unbind 0000:08:00.1
    bind_without_pools 0000:08:00.1 mlx5_1
    echo 'dev all pinned 0:4:0:0 4' >settings
    local expected="$1"
    shift
    wait_in_background "$@"
    card stalled_pd 0
    finish $!
    equal 0 "$STATUS"
    equal "$expected" "$(pins mlx5_0)/$(pins mlx5_1)"
}

test_wait_with_dev_waits_for_that_devices_pools() {
    waits_for_late_pools /0:4:0:0=4 dev mlx5_1
}

test_wait_outlasts_the_moment_before_mlx5_has_pools() {
    waits_for_late_pools 0:4:0:0=4/0:4:0:0=4
}

# The functions bind one after the other, as under modprobe.
test_wait_lasts_until_every_function_has_come() {
    mlx5_devices
    for selector in all pf 'mlx5_*'; do
        unbind 0000:08:00.0
        unbind 0000:08:00.1
        echo "dev $selector pinned 0:10:0:0 20" >settings
        wait_in_background
        bind 0000:08:00.0
        eventually grep -q '^dev mlx5_0 ' changes
        bind 0000:08:00.1
        finish $!
        equal 0 "$STATUS"
        equal 0:10:0:0=20/0:10:0:0=20 "$(pins mlx5_0)/$(pins mlx5_1)"
    done
}

test_wait_does_not_miss_a_function_at_any_moment_of_its_probe() {
    mlx5_devices
    echo 'dev pf pinned 0:10:0:0 20' >settings
    for round in $(seq 16); do
        unbind 0000:08:00.1
        { usleep 100000 && bind 0000:08:00.1; } &
        usleep $((round * round * 2000))
        exits 0 frmr apply settings --wait 1m
        equal 0:10:0:0=20 "$(pins mlx5_1)"
        wait
    done
}

test_a_function_that_never_comes_gives_a_notice() {
    mlx5_devices
    unbind 0000:08:00.1
    echo 'dev pf pinned 0:10:0:0 20' >settings
    says 0 0000:08:00.1 frmr apply settings --wait 1
    equal 0:10:0:0=20 "$(pins mlx5_0)"
}

test_nothing_waits_for_a_device_that_never_gets_pools() {
    mlx5_devices
    devices plain0
    echo 'dev all pinned 0:4:0:0 4' >settings
    silent timeout 60 frmr apply settings dev plain0 --wait 1h
    succeeds timeout 60 frmr apply settings --wait 1h
    echo 'dev plain0 pinned 0:4:0:0 4' >settings
    says 1 'plain0: no FRMR pools' timeout 60 frmr apply settings --wait 1h
}

test_a_device_that_is_there_does_not_wait_for_one_that_is_not() {
    devices rocep0
    lines 'dev rocep0 pinned 0:4:0:0 4' 'dev rocep1 pinned 0:8:0:0 8' >settings
    wait_in_background
    eventually pins_are rocep0 0:4:0:0=4
    # Nor does the waiting run keep others out.
    silent frmr set dev rocep0 pinned 0:40:0:0 1
    devices rocep1
    finish $!
    equal 0 "$STATUS"
    equal 0:8:0:0=8 "$(pins rocep1)"
}

test_wait_gives_up_when_its_time_is_over() {
    devices rocep0
    lines 'dev rocep0 pinned 0:4:0:0 4' 'dev absent aging 5' >settings
    started=$(seconds)
    says 1 "settings:2: unknown device 'absent'" frmr apply settings --wait 2
    holds [ "$(seconds)" -ge $((started + 2)) ]
    equal 0:4:0:0=4 "$(pins rocep0)"
}
