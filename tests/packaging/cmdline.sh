# shellcheck shell=bash
# The units take frmr.set= and frmr.off, and a slow card does not hold the boot up.

new_machine
check "an image without frmr builds" build_without_frmr

mkdir "${root:?}/etc/systemd/system/test.service.d"
cat >"$root/etc/systemd/system/test.service.d/order.conf" <<'END'
[Unit]
Wants=systemd-udev-settle.service network.target
After=systemd-udev-settle.service rdma-hw.target network.target
END

# At half a second for each handle, this pin takes longer than the unit may last.
check "the system boots with frmr.set=, a slow card and no file" \
    boot_systemd slow-pins card=slow frmr.set=dev,0000:08:00.0,pinned,0:10:0:0,1000
check "network.target is reached while frmr is still pinning" has '^still pinning: [12]$' "$(report)"
check "and frmr goes on to finish" has '^in the end: 0:10:0:0=1000/1000$' "$(report)"
check "no unit fails" has '^failed units: 0$' "$(report)"
echo "      $(grep '^held up' "$root/report")"

echo 'pinned 0:1:0:0 25,000' >"$root/etc/rdma/frmr.conf"
check "the system boots with frmr.off and a wrong file" \
    boot_systemd switched-off frmr.off frmr.set=dev,pf,pinned,0:10:0:0,100
check "nothing is pinned" has '^handles made: 0$' "$(report)"
check "udev asks for a unit for each function, and neither starts" \
    same 2 "$(grep -c 'frmr-apply@.* skipped.*frmr.off' "$root/report")"
for unit in frmr-learn.service frmr-metrics.timer; do
    check "nor does $unit" has "^$unit: inactive$" "$(report)"
done
check "and no metrics are written" has '^no metrics were written$' "$(report)"
