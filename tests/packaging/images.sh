# shellcheck shell=bash
# Images from the real mkinitramfs and dracut, booted as far as the real root, and a busybox init.

settings='pinned 0:1:0:0 30
pinned 0:10:0:0 100'

contents() { in_root lsinitramfs /boot/image; }

holds_frmr() {
    local files
    files=$(contents)
    has 'usr/bin/frmr$' "$files"
    has 'etc/rdma/frmr.conf$' "$files"
    has 'mlx5_ib.ko' "$files"
}

holds_no_frmr() {
    local files
    files=$(contents)
    has '^init$' "$files"
    lacks 'bin/frmr|frmr.conf' "$files"
}

boot_with_card() { boot init=/usr/local/bin/first-workload "card=$1"; }

boots_cold() {
    boot_with_card ready
    same $'created at boot: 0\ncreated after the workload: 130' "$(report)"
}

boots_warm() {
    boot_with_card late
    same $'created at boot: 130\ncreated after the workload: 130' "$(report)"
}

# boots_on CARD MESSAGE
boots_on() {
    boot_with_card "$1"
    has '^created at boot: 0$' "$(report)"
    has "$2" "$(console)"
}

# test_generator NAME BUILD_COMMAND...
test_generator() {
    local name=$1 build=("${@:2}")
    new_root_with_deb && add_lab

    check "$name: builds without a settings file" "${build[@]}"
    check "$name: that image holds no frmr" holds_no_frmr
    check "$name: it boots, and the workload creates every handle" boots_cold

    echo "$settings" >"${root:?}/etc/rdma/frmr.conf"
    check "$name: builds with a settings file" "${build[@]}"
    check "$name: that image holds frmr, the settings and the driver" holds_frmr
    check "$name: a late device is pinned, and the workload creates no handle" boots_warm
    check "$name: boots on without a device" boots_on none 'frmr: .*device'
    check "$name: boots on when the driver is stuck" boots_on stuck 'frmr: still pinning'

    echo 'pinned 0:1:0:0 25,000' >"$root/etc/rdma/frmr.conf"
    check "$name: builds with a wrong settings file" "${build[@]}"
    check "$name: boots on, and names the wrong line" boots_on ready 'frmr.conf:1:'
}

# The line is taken as a reader sees it, since mdoc moves the spaces around brackets.
busybox_line_works() {
    local line
    line=$(mandoc -Tascii man/frmr.8 | grep 'frmr apply --wait 10')
    same $'no settings: 0\nwrong settings: 0\nright settings: 130' "$(
        tests/kernel/lab run - "${frmr:?}" 2>&1 <<END | grep -v '^frmr: /etc/rdma/frmr.conf:1:'
set -e
add_device card0
mkdir -p /etc/rdma
$line
echo "no settings: \$(cat \$DRIVER/created)"
echo 'pinned 0:1:0:0 25,000' >/etc/rdma/frmr.conf
$line
echo "wrong settings: \$(cat \$DRIVER/created)"
echo '$settings' >/etc/rdma/frmr.conf
{ $line; } >/dev/null
echo "right settings: \$(cat \$DRIVER/created)"
END
    )"
}

check "busybox: the manual's line pins, and never ends an init" busybox_line_works

test_generator initramfs-tools build_with_initramfs_tools
test_generator dracut build_with_dracut --add frmr

check "dracut: builds without being asked for frmr" build_with_dracut
check "dracut: that image holds no frmr" holds_no_frmr
