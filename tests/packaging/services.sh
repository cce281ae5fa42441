# shellcheck shell=bash
# A service under systemd finds its pins in place, in each way that the docs offer.

# starts_warm LINES KERNEL_OPTION...: the workload is a service with these lines in its unit.
starts_warm() {
    mkdir -p "${root:?}/etc/systemd/system/test.service.d"
    echo "$1" >"$root/etc/systemd/system/test.service.d/order.conf"
    boot_systemd workload "${@:2}"
    has '^handles made before the workload: 260, by it: 0$' "$(report)"
}

# The target is only waited for once udev has found a device.
after_target='[Unit]
Wants=systemd-udev-settle.service
After=systemd-udev-settle.service rdma-hw.target'

keeps_pins_from_initramfs() {
    starts_warm "$after_target"
    # The device has this name only until rdma-core's rule runs, which no image holds.
    has 'dev mlx5_0 pinned 0:10:0:0 100' "$(console)"
}

# The unit's sandbox must leave debugfs in sight.
metrics_count_the_drivers_keys() {
    local keys
    boot_systemd metrics
    keys=$(report | sed -n 's/^debugfs: //p')
    has "^frmr_firmware_keys_created_total\\{.*\\} ${keys:?}$" "$(report)"
}

new_machine
check "an image without frmr builds" build_without_frmr
cat >"$root/etc/rdma/frmr.conf" <<'END'
dev 0000:08:00.0 pinned 0:1:0:0 30 pinned 0:10:0:0 100
dev 0000:08:00.1 pinned 0:1:0:0 30 pinned 0:10:0:0 100
END

check "a service after rdma-hw.target creates no handle" starts_warm "$after_target"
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
