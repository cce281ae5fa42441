# shellcheck shell=dash
# save, and how it and suggest merge into a settings file.

test_a_fresh_boot_gets_the_same_pools_and_counts() {
    devices rocep0 rocep1
    for pair in 0:800:0:0=5 0:900:0:0=6 0:fff:0:0=7 0:2:9:0=8 1:40:100000:1=9; do
        pin rocep0 "${pair%=*}" "${pair#*=}"
    done
    pin rocep1 0:800:0:0 11
    succeeds unprivileged frmr save
    out_has '^#.*aging period cannot be read back'
    cp "$OUT" settings
    fresh_boot rocep0
    fresh_boot rocep1
    # The names change places at this boot.
    rdma dev set rocep0 name first
    rdma dev set rocep1 name rocep0
    succeeds frmr apply settings
    equal "0:2:8:0=8 0:800:0:0=5 0:900:0:0=6 0:fff:0:0=7 1:40:100000:1=9" "$(pins first)"
    equal 0:800:0:0=11 "$(pins rocep0)"
    use_every_handle first
}

test_a_device_is_written_by_pci_address_or_else_guid() {
    devices rocep0 rocep1
    guid=$(guid_of rocep1)
    for device in rocep0 rocep1; do
        pin $device 0:8:0:0 4
        hold $device 0:8:0:0 4
    done
    fake_sys rocep0=0000:08:00.1
    for command in save suggest; do
        succeeds frmr $command
        out_has '^dev 0000:08:00.1 pinned 0:8:0:0 4 +# .*rocep0'
        out_has "^dev $guid pinned 0:8:0:0 4 +# .*rocep1"
    done
}
