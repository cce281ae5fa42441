# shellcheck shell=bash
# A service under systemd finds its pins in place. boots.sh has the plainest case.

keeps_pins_from_initramfs() {
    starts_warm "${after_target:?}"
    # The device has this name only until rdma-core's rule runs, which no image holds.
    has 'dev mlx5_0 pinned 0:10:0:0 100' "$(console)"
}

# The unit's sandbox must leave debugfs in sight.
metrics_count_the_drivers_keys() {
    local keys
    order_test_service "$after_target"
    boot_systemd metrics
    keys=$(report | sed -n 's/^debugfs: //p')
    has "^frmr_firmware_keys_created_total\\{.*\\} ${keys:?}$" "$(report)"
}

new_machine
check "an image without frmr builds" build_without_frmr
echo "${settings:?}" >"${root:?}/etc/rdma/frmr.conf"

check "frmr-metrics.service reads the driver's count of keys" metrics_count_the_drivers_keys

cat >"$root/etc/systemd/system/late-card.service" <<'END'
[Service]
Type=forking
ExecStart=/usr/local/bin/late-card
END
check "nor does one that waits with frmr for a late card" starts_warm '[Service]
ExecStartPre=-+frmr apply --cmdline --wait 30' card=none systemd.wants=late-card.service

check "an image with frmr builds" build_with_initramfs_tools
check "pins from the initramfs outlast the renaming, and are not made twice" keeps_pins_from_initramfs
