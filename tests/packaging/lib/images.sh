# shellcheck shell=bash
# What the parts that boot an image have in common.

# What guest/workload needs.
# shellcheck disable=SC2034
settings='dev 0000:08:00.0 pinned 0:1:0:0 30 pinned 0:10:0:0 100
dev 0000:08:00.1 pinned 0:1:0:0 30 pinned 0:10:0:0 100'

boot_image() { boot init=/usr/local/bin/first-workload "$@"; }

# boots_warm KERNEL_OPTION...
boots_warm() {
    boot_image "$@"
    has '^drivers from the image: mlx5_core mlx5_ib$' "$(report)"
    has '^handles made before the workload: 260, by it: 0$' "$(report)"
}

# order_test_service LINES: adds them to the unit that runs the test's script.
order_test_service() {
    mkdir -p "${root:?}/etc/systemd/system/test.service.d"
    echo "$1" >"$root/etc/systemd/system/test.service.d/order.conf"
}

# starts_warm LINES KERNEL_OPTION...: the workload is a service with these lines in its unit.
starts_warm() {
    order_test_service "$1"
    boot_systemd workload "${@:2}"
    has '^handles made before the workload: 260, by it: 0$' "$(report)"
}

# The target is only waited for once udev has found a device.
# shellcheck disable=SC2034
after_target='[Unit]
Wants=systemd-udev-settle.service
After=systemd-udev-settle.service rdma-hw.target'
