# shellcheck shell=bash
# A whole system under systemd and udev, where rdma-core's rule renames each mlx5 device.

new_machine
check "an image without frmr builds" build_without_frmr

# The GUID is that of the card's second function.
cat >"${root:?}/etc/rdma/frmr.conf" <<'END'
dev pf pinned 0:10:0:0 100
dev 0200:0000:0000:0011 pinned 0:10:0:0 7
dev absent0 pinned 0:40:0:0 1
END
pins='0:10:0:0=100/100, 0:10:0:0=7/7'

check "the system boots" boot_systemd hotplug
report=$(report)

check "rdma-core renames both functions" has '^names: ibp8s0f0 ibp8s0f1$' "$report"
check "each gets its own pins at boot" has "^at boot: $pins$" "$report"
check "the first has them before rdma-hw.target is reached" \
    has '^Finished' "$(grep -oE 'Finished frmr-apply|Reached target rdma-hw' <<<"$report" | head -n 1)"
check "both get them again after a reload" has "^after a reload: $pins$" "$report"
check "a function that is bound again gets them" has "^after one function is bound again: $pins$" "$report"
check "an absent device, or one without pools, fails no unit" has '^failed units: 0$' "$report"
check "without a settings file nothing is pinned" has '^without settings: , $' "$report"
check "and no unit fails" has '^failed units without settings: 0$' "$report"
check "the timer writes metrics that the exporter's user can read" \
    has '^frmr_pool_pinned_handles\{device="ibp8s0f1",key="0:10:0:0"\} 7$' "$report"
