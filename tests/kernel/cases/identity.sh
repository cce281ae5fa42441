# shellcheck shell=dash
# A pin reaches the device that was meant, whatever its kind and its name.

ADDRESS=0000:51:00.0

# rename_after POSITION: the second device takes the first's name when set has sent that request.
rename_after() {
    mlx5_devices
    pause_after "$1" frmr set dev mlx5_0 pinned 0:80:0:0 5
    rdma dev set mlx5_0 name rail0
    rdma dev set mlx5_1 name mlx5_0
    resume
    equal 0 "$STATUS"
}

test_a_rename_during_set_changes_nothing() {
    rename_after 2
    equal 0:80:0:0=5/ "$(pins rail0)/$(pins mlx5_0)"
}

# The kernel lists one device at a time, so both are listed as mlx5_0.
test_a_rename_in_mid_listing_gives_the_pin_to_one_device() {
    rename_after 1
    equal 0:80:0:0=5 "$(pins rail0)$(pins mlx5_0)"
}

test_prune_keeps_its_own_pins_after_a_rename() {
    mlx5_devices
    unbind 0000:08:00.1
    lines 'dev mlx5_0 pinned 0:10:0:0 100' 'dev 0000:08:00.1 pinned 0:10:0:0 7' >settings
    frmr apply settings --prune --wait 1h >changes &
    eventually pins_are mlx5_0 0:10:0:0=100
    rdma dev set mlx5_0 name rail0
    # The second function takes the name that has become free.
    bind 0000:08:00.1
    finish $!
    equal 0 "$STATUS"
    equal 0:10:0:0=100/0:10:0:0=7 "$(pins rail0)/$(pins mlx5_0)"
}

test_nothing_is_pruned_while_a_device_is_unknown() {
    mlx5_devices
    pin mlx5_1 0:10:0:0 100
    lines 'dev 0000:08:00.0 pinned 0:10:0:0 5' 'dev 0000:99:00.0 pinned 0:10:0:0 100' >settings
    says 1 'nothing is pruned' frmr apply settings --prune
    says 1 'nothing is pruned' frmr apply settings dev mlx5_1 --prune
    equal 0:10:0:0=5/0:10:0:0=100 "$(pins mlx5_0)/$(pins mlx5_1)"
}

# Its management sub-device has the card's address and GUID, and no pools.
test_a_multi_plane_card_is_saved_under_what_survives_a_rename() {
    twins mlx5_0 plain0
    pin mlx5_0 0:10:0:0 10
    fake_sys mlx5_0=$ADDRESS plain0=$ADDRESS
    says 0 'goes from 0 to' frmr save --output settings
    real_sys
    fresh_boot mlx5_0
    rdma dev set mlx5_0 name ibp81s0
    fake_sys ibp81s0=$ADDRESS plain0=$ADDRESS
    succeeds frmr apply settings
    equal 0:10:0:0=10 "$(pins ibp81s0)"
}

test_sub_functions_are_saved_under_their_number() {
    devices mlx5_0
    twins mlx5_2 mlx5_3
    pin mlx5_2 0:10:0:0 700
    pin mlx5_3 0:10:0:0 9
    fake_sys mlx5_0=$ADDRESS mlx5_2=$ADDRESS/mlx5_core.sf.2@88 mlx5_3=$ADDRESS/mlx5_core.sf.3@99
    says 0 'goes from 0 to' frmr save --output settings
    equal "$(lines "dev $ADDRESS-sf88 pinned 0:10:0:0 700" "dev $ADDRESS-sf99 pinned 0:10:0:0 9")" \
        "$(settings_in settings)"
    real_sys
    fresh_boot mlx5_2
    fresh_boot mlx5_3
    # They are created in the other order at this boot.
    fake_sys mlx5_0=$ADDRESS mlx5_2=$ADDRESS/mlx5_core.sf.2@99 mlx5_3=$ADDRESS/mlx5_core.sf.3@88
    # As the udev rule has it.
    succeeds frmr apply settings dev mlx5_core.sf.2
    equal /0:10:0:0=9/ "$(pins mlx5_0)/$(pins mlx5_2)/$(pins mlx5_3)"
    succeeds frmr apply settings
    equal /0:10:0:0=9/0:10:0:0=700 "$(pins mlx5_0)/$(pins mlx5_2)/$(pins mlx5_3)"
}

test_a_device_with_nothing_that_lasts_is_saved_with_a_warning() {
    twins mlx5_0 mlx5_1
    pin mlx5_0 0:10:0:0 7
    pin mlx5_1 0:10:0:0 9
    says 0 'mlx5_0.*name' frmr save
    equal "$(lines 'dev mlx5_0 pinned 0:10:0:0 7' 'dev mlx5_1 pinned 0:10:0:0 9')" "$(settings_in "$OUT")"
}

test_pf_passes_over_virtual_functions_and_sub_functions() {
    devices mlx5_0 mlx5_1 mlx5_2 mlx5_3
    fake_sys mlx5_0=$ADDRESS mlx5_1=0000:51:00.1 mlx5_2=0000:51:00.2^$ADDRESS \
        mlx5_3=$ADDRESS/mlx5_core.sf.2@88
    silent frmr set dev pf pinned 0:10:0:0 5
    equal 0:10:0:0=5/0:10:0:0=5// "$(pins mlx5_0)/$(pins mlx5_1)/$(pins mlx5_2)/$(pins mlx5_3)"
}

test_pf_finds_a_renamed_card() {
    mlx5_devices
    devices rocep2
    rdma dev set mlx5_0 name ibp8s0f0
    echo 'dev pf pinned 0:10:0:0 5' >settings
    succeeds frmr apply settings
    equal 0:10:0:0=5/0:10:0:0=5/ "$(pins ibp8s0f0)/$(pins mlx5_1)/$(pins rocep2)"
}
