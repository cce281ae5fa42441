# shellcheck shell=bash
# systemd's and udev's own verdicts on the units and the rule.

new_root_with_deb

for unit in frmr-apply@card.service frmr-learn.service frmr-metrics.service frmr-metrics.timer; do
    check "systemd-analyze verifies $unit" silent in_root systemd-analyze verify --man=no "$unit"
done
check "udevadm verifies the rule" \
    silent in_root udevadm verify --no-summary /usr/lib/udev/rules.d/59-frmr.rules

# The model of the card has no function without a GUID, so this sysfs is built, not recorded.
# wants GUID UNIT [SUB_FUNCTION]
wants() {
    local pci=/sys/devices/pci0000:00/0000:08:00.2
    local parent=$pci${3:+/$3}
    local device=$parent/infiniband/mlx5_2
    mkdir -p "${root:?}"{"$device",/sys/bus/{pci,auxiliary},/sys/class/infiniband}
    touch "$root"{$pci,"$parent","$device"}/uevent
    [ -z "${3:-}" ] || ln -sfnr "$root/sys/bus/auxiliary" "$root$parent/subsystem"
    ln -sfnr "$root/sys/bus/pci" "$root$pci/subsystem"
    ln -sfnr "$root/sys/class/infiniband" "$root$device/subsystem"
    echo "$1" >"$root$device/node_guid"
    same "$2" "$(in_root SYSTEMD_DEVICE_VERIFY_SYSFS=0 udevadm test --action=add "$device" 2>&1 |
        grep SYSTEMD_WANTS= | grep -o 'frmr-apply@[0-9a-z][^ ]*' | sort -u)"
}

check "the rule names a card by its GUID" wants 0002:c903:0000:0001 frmr-apply@0002:c903:0000:0001.service
check "and one without a GUID by its PCI address" wants 0000:0000:0000:0000 frmr-apply@0000:08:00.2.service
check "a sub-function without a GUID goes by its own name" \
    wants 0000:0000:0000:0000 frmr-apply@mlx5_core.sf.2.service mlx5_core.sf.2
check "and one with a GUID by that" wants 0002:c903:0000:0002 frmr-apply@0002:c903:0000:0002.service mlx5_core.sf.2
