# shellcheck shell=bash
# With frmr-learn.service enabled, a machine warms itself from one boot to the next.

new_machine
check "an image without frmr builds" build_without_frmr
check "the package leaves the unit disabled" same disabled "$(in_root systemctl is-enabled frmr-learn.service)"
in_root systemctl --quiet enable frmr-learn.service
# It would only slow the boots down.
rm "${root:?}"/etc/systemd/system/*.wants/prometheus-*

mkdir "$root/etc/systemd/system/test.service.d"
cat >"$root/etc/systemd/system/test.service.d/order.conf" <<'END'
[Unit]
Wants=multi-user.target systemd-udev-settle.service
After=multi-user.target systemd-udev-settle.service rdma-hw.target
END

made() { sed -n "s/^$1 made \([0-9]*\) handles$/\1/p" "$root/report"; }

check "the system boots without settings" boot_systemd changing-jobs steps=idle,first
check "with nothing to learn, the unit neither fails nor writes" \
    has '^with nothing to learn: inactive, files: frmr\*$' "$(report)"
check "the first boot is cold" same "100 200" "$(made first) $(made ordinary)"

check "the system boots a second time" boot_systemd changing-jobs steps=first,second
check "the job is warm" same 0 "$(made first)"
# Its pools differ from boot to boot. docs/figures.md has the usual share.
check "and so is its ordinary memory ($(made ordinary) of 200 made a handle)" test "$(made ordinary)" -le 50
check "a new job is cold" same 60 "$(made second)"

check "the system boots a third time" boot_systemd changing-jobs steps=second,first,clock
check "the new job is warm, and the old one still is" same "0 0" "$(made second) $(made first)"
check "the unit also learns by the clock, under the operator's cap" \
    has '^learned by the clock: 2500 handles$' "$(report)"
