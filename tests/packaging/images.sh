# shellcheck shell=bash
# Images from the real mkinitramfs and dracut, booted as far as the real root.

# What guest/workload needs, for the kernel's command line.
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

# boots_cold KERNEL_OPTION...
boots_cold() {
    boot_image "$@"
    has '^handles made before the workload: 0, by it: 260$' "$(report)"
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

# test_generator NAME BUILD_COMMAND...
test_generator() {
    local name=$1 build=("${@:2}")
    new_machine

    check "$name: builds without a settings file" "${build[@]}"
    check "$name: that image holds frmr and the driver" holds_frmr lacks
    check "$name: it boots, and the workload creates every handle" boots_cold
    check "$name: with frmr.set= it creates none" boots_warm "${parameters[@]}"

    echo "${settings:?}" >"${root:?}/etc/rdma/frmr.conf"
    check "$name: builds with a settings file" "${build[@]}"
    check "$name: that image holds frmr, the settings and the driver" holds_frmr has
    check "$name: the card is pinned, and the workload creates no handle" boots_warm
    check "$name: so is a card that appears late" boots_warm card=late
    check "$name: boots on without a device" boots_on none 'frmr: .*device'
    check "$name: boots on when pinning takes too long" boots_on slow 'frmr: still pinning'

    echo 'pinned 0:1:0:0 25,000' >"$root/etc/rdma/frmr.conf"
    check "$name: builds with a wrong settings file" "${build[@]}"
    check "$name: boots on, and names the wrong line" boots_on_wrong_settings
    check "$name: with frmr.off it reads no settings and pins nothing" boots_switched_off
}

test_generator initramfs-tools build_with_initramfs_tools
test_generator dracut build_with_dracut --add frmr

check "dracut: builds without being asked for frmr" build_with_dracut
check "dracut: that image holds no frmr" holds_no_frmr
