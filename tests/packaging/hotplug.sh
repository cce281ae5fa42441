# shellcheck shell=bash
# A whole system under systemd and udev, with devices that come, go and are renamed.

new_root_with_deb && add_lab
# Built before there are settings, so that every pin is the unit's work.
check "an image without frmr builds" build_with_initramfs_tools

# The third device's GUID follows from the address that the lab gives its link.
cat >"${root:?}/etc/rdma/frmr.conf" <<'END'
dev all pinned 0:10:0:0 100
dev 0000:00ff:fe00:0003 pinned 0:10:0:0 7
dev absent0 pinned 0:40:0:0 1
END

# rdma-core leaves the lab's devices their names; this renames one at the same moment.
cat >"$root/etc/udev/rules.d/60-rdma-persistent-naming.rules" <<'END'
ACTION=="add", KERNEL=="unnamed", PROGRAM="/usr/sbin/chroot /lab /usr/bin/rdma dev set %k name renamed"
END

cat >"$root/etc/systemd/system/hotplug.service" <<'END'
[Unit]
Wants=systemd-udev-trigger.service
After=systemd-udev-trigger.service
[Service]
ExecStart=/usr/local/bin/hotplug
END

check "the system boots" boot card=ready init=/usr/lib/systemd/systemd systemd.unit=hotplug.service
report=$(report)

check "a device present at boot gets its pins" has '^present at boot: 0:10:0:0=100/100$' "$report"
check "and has them before rdma-hw.target is reached" \
    has '^Finished' "$(grep -oE 'Finished frmr-apply|Reached target rdma-hw' <<<"$report" | head -n 1)"
check "of two devices at once, the first gets its own" has '^first of two at once: 0:10:0:0=100/100$' "$report"
check "and so does the second" has '^second of two at once: 0:10:0:0=7/7$' "$report"
check "a device gets them again after a reload" has '^after a reload: 0:10:0:0=100/100$' "$report"
check "a device that udev renames gets them" has '^renamed by udev: 0:10:0:0=100/100$' "$report"
check "an absent device, or one without pools, fails no unit" has '^failed units: 0$' "$report"
check "without a settings file nothing is pinned" has '^without settings: $' "$report"
check "and no unit fails" has '^failed units without settings: 0$' "$report"
check "the timer writes metrics that the exporter's user can read" \
    has '^frmr_pool_pinned_handles\{device="card2",key="0:10:0:0"\} 7$' "$report"
