# shellcheck shell=bash
# Images from the real mkinitramfs and dracut, booted as far as the real root, and a busybox init.

# What guest/workload needs.
settings='dev 0000:08:00.0 pinned 0:1:0:0 30 pinned 0:10:0:0 100
dev 0000:08:00.1 pinned 0:1:0:0 30 pinned 0:10:0:0 100'

# The same, for the kernel's command line.
parameters=('frmr.set=dev,pf,pinned,0:1:0:0,30' 'frmr.set=dev,pf,pinned,0:10:0:0,100')

contents() { in_root lsinitramfs /boot/image; }

# holds_frmr has|lacks: the word is for the settings file.
holds_frmr() {
    local files
    files=$(contents)
    has 'usr/bin/frmr$' "$files"
    "$1" 'etc/rdma/frmr.conf$' "$files"
    has 'mlx5_core.ko' "$files"
    has 'mlx5_ib.ko' "$files"
}

holds_no_frmr() {
    local files
    files=$(contents)
    has '^init$' "$files"
    lacks 'bin/frmr|frmr.conf|mlx5_ib.ko' "$files"
}

boot_image() { boot init=/usr/local/bin/first-workload "$@"; }

# boots_cold KERNEL_OPTION...
boots_cold() {
    boot_image "$@"
    has '^handles made before the workload: 0, by it: 260$' "$(report)"
}

# boots_warm KERNEL_OPTION...
boots_warm() {
    boot_image "$@"
    has '^drivers from the image: mlx5_core mlx5_ib$' "$(report)"
    has '^handles made before the workload: 260, by it: 0$' "$(report)"
}

# boots_on CARD MESSAGE
boots_on() {
    boot_image "card=$1"
    has "$2" "$(console)"
}

boots_on_wrong_settings() {
    boots_on ready 'frmr.conf:1:'
    has '^handles made before the workload: 0, by it: 260$' "$(report)"
}

boots_switched_off() {
    boots_cold frmr.off "${parameters[@]}"
    has 'frmr: frmr.off is on' "$(console)"
    lacks 'frmr.conf:1:' "$(console)"
}

shows_as_rdma_does() {
    has '^frmr: dev mlx5_1 key 0:10:0:0 queue 100 in_use 0 max_in_use 0 pinned 100 $' "$(report)"
    same "$(report | sed -n 's/^rdma: //p')" "$(report | sed -n 's/^frmr: //p')"
}

sets_aging() {
    lacks '^exit' "$(report)"
    has '^aging 1: .* 0:2:0:0=0/0$' "$(report)"
    has '^aging 120: .* 0:2:0:0=5/0$' "$(report)"
}

# test_generator NAME BUILD_COMMAND...
test_generator() {
    local name=$1 build=("${@:2}")
    new_machine

    check "$name: builds without a settings file" "${build[@]}"
    check "$name: that image holds frmr and the driver" holds_frmr lacks
    check "$name: it boots, and the workload creates every handle" boots_cold
    check "$name: with frmr.set= it creates none" boots_warm "${parameters[@]}"

    echo "$settings" >"${root:?}/etc/rdma/frmr.conf"
    check "$name: builds with a settings file" "${build[@]}"
    check "$name: that image holds frmr, the settings and the driver" holds_frmr has
    check "$name: the card is pinned, and the workload creates no handle" boots_warm
    check "$name: so is a card that appears late" boots_warm card=late
    check "$name: runs commands in the initramfs" boot_image in_initramfs=show-and-age
    check "$name: there 'frmr show' lists what rdma lists" shows_as_rdma_does
    check "$name: and 'frmr set aging 120' keeps spare handles" sets_aging
    check "$name: boots on without a device" boots_on none 'frmr: .*device'
    check "$name: boots on when pinning takes too long" boots_on slow 'frmr: still pinning'

    echo 'pinned 0:1:0:0 25,000' >"$root/etc/rdma/frmr.conf"
    check "$name: builds with a wrong settings file" "${build[@]}"
    check "$name: boots on, and names the wrong line" boots_on_wrong_settings
    check "$name: with frmr.off it reads no settings and pins nothing" boots_switched_off
}

# The line is taken as a reader sees it, since mdoc moves the spaces around brackets.
busybox_line_works() {
    local line
    # A first build's messages would otherwise be taken for the guest's.
    tests/kernel/lab build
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
echo '$settings' >/etc/rdma/frmr.conf
{ $line; } >/dev/null
echo "right settings: \$(cat \$CARD/created)"
END
    )"
}

check "busybox: the manual's line pins, and never ends an init" busybox_line_works

test_generator initramfs-tools build_with_initramfs_tools
test_generator dracut build_with_dracut --add frmr

check "dracut: builds without being asked for frmr" build_with_dracut
check "dracut: that image holds no frmr" holds_no_frmr
