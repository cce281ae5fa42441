# shellcheck shell=bash
# One boot of each kind on the real driver: each generator's initramfs, systemd, and a busybox init.

shows_as_rdma_does() {
    has '^frmr: dev mlx5_1 key 0:10:0:0 queue 100 in_use 0 max_in_use 0 pinned 100 $' "$(report)"
    same "$(report | sed -n 's/^rdma: //p')" "$(report | sed -n 's/^frmr: //p')"
}

sets_aging() {
    lacks '^exit' "$(report)"
    has '^aging 1: .* 0:2:0:0=0/0$' "$(report)"
    has '^aging 120: .* 0:2:0:0=5/0$' "$(report)"
}

# Only the image's own "frmr apply" has run by then.
has_applied() {
    has '^drivers from the image: mlx5_core mlx5_ib$' "$(report)"
    has '^handles made by the image: 260$' "$(report)"
    has '^handles made before the workload: [0-9]+, by it: 0$' "$(report)"
}

# test_initramfs NAME BINARY BUILD_COMMAND...
test_initramfs() {
    local name=$1 binary=$2
    install "$binary" "${root:?}/usr/bin/frmr"
    check "$name: the image builds" "${@:3}"
    check "$name: it boots, and runs commands in the initramfs" boot_image in_initramfs=show-and-age
    check "$name: the frmr there is that build" has "^bytes: $(wc -c <"$binary")$" "$(report)"
    check "$name: 'frmr apply' has pinned, and the workload creates no handle" has_applied
    check "$name: 'frmr show' lists what rdma lists" shows_as_rdma_does
    check "$name: 'frmr set aging 120' keeps spare handles" sets_aging
}

# The line is taken as a reader sees it, since mdoc moves the spaces around brackets.
busybox_line_works() {
    local line
    line=$(mandoc -Tascii man/frmr.8 | grep 'frmr apply .*--wait 10.* || true')
    same $'no settings: 0\nwrong settings: 0\nright settings: 260' "$(
        tests/kernel/lab run - "${frmr:?}" 2>&1 <<END | grep -v '^frmr: /etc/rdma/frmr.conf:1:'
set -e
plug_card
mkdir -p /etc/rdma
$line
echo "no settings: \$(cat \$CARD/created)"
echo 'pinned 0:1:0:0 25,000' >/etc/rdma/frmr.conf
$line
echo "wrong settings: \$(cat \$CARD/created)"
echo '${settings:?}' >/etc/rdma/frmr.conf
{ $line; } >/dev/null
echo "right settings: \$(cat \$CARD/created)"
END
    )"
}

new_machine
echo "${settings:?}" >"$root/etc/rdma/frmr.conf"

test_initramfs "initramfs-tools, small build" "${small:?}" build_with_initramfs_tools
test_initramfs initramfs-tools "$frmr" build_with_initramfs_tools
test_initramfs dracut "$frmr" build_with_dracut --add frmr

check "systemd: an image without frmr builds" build_without_frmr
check "systemd: a service after rdma-hw.target creates no handle" starts_warm "${after_target:?}"

check "busybox: the manual's line pins, and never ends an init" busybox_line_works
