# shellcheck shell=bash
# Boots the Debian system in $root on the lab's kernel, with the model of a card.
#
#   new_machine
#   build_with_initramfs_tools
#   boot_systemd hotplug card=late && report
#
# The scripts in guest/ are in /usr/local/bin, both in the initramfs and in the system.
# A machine keeps its files from one boot to the next.

lab_build=${lab_cache:?}/${LAB_KERNEL:-trixie-backports}
kernel_tree=$lab_build/linux

# Test equipment: the lab's programs as /lab, and guest/. It goes beside an image, not into it.
make_equipment() {
    tests/kernel/lab build || die "the lab does not build"
    LAB_OUT=${scratch:?} tests/kernel/lab run - <<<'cd / && tar -cf /host/out/lab.tar bin etc lib64 usr card.ko' ||
        die "the lab does not run"
    mkdir -p "$scratch"/equipment/lab/{dev,proc,sys,tmp}
    tar -xf "$scratch/lab.tar" -C "$scratch/equipment/lab"
    install -D -t "$scratch/equipment/usr/local/bin" "${here:?}"/guest/*
    (cd "$scratch/equipment" && find . | cpio --quiet -o -H newc) >"$scratch/equipment.cpio"
}

# As a kernel package would, so that the generators and udev find the drivers by themselves.
install_kernel() {
    kernel_release=$(cat "$kernel_tree/include/config/kernel.release")
    local modules=${root:?}/usr/lib/modules/$kernel_release module
    while read -r module; do
        install -D -m 644 "$kernel_tree/$module" "$modules/kernel/$module"
    done < <(sed 's/\.o$/.ko/' "$kernel_tree/modules.order")
    cp "$kernel_tree"/modules.{builtin,builtin.modinfo,order} "$modules/"
    cp "$kernel_tree/.config" "$root/boot/config-$kernel_release"
    in_root depmod "$kernel_release"
}

# Sets root to a fresh system with frmr's package and a kernel. It needs an image to boot.
new_machine() {
    [ -f "${scratch:?}/equipment.cpio" ] || make_equipment
    new_root_with_deb
    cp -a "$scratch/equipment/." "${root:?}/"
    install_kernel
}

# Both write /boot/image, which has a driver for the card only if frmr's hook asks for one.
build_with_initramfs_tools() {
    echo MODULES=list >"$root/etc/initramfs-tools/conf.d/modules"
    install -D -t "$root/etc/initramfs-tools/scripts/init-bottom" "$here/guest/initramfs-hook"
    in_root mkinitramfs -o /boot/image "$kernel_release"
}

# With that image, every pin is the work of a unit.
build_without_frmr() {
    local hook=$root/usr/share/initramfs-tools/hooks/frmr
    chmod -x "$hook" && build_with_initramfs_tools && chmod +x "$hook"
}

build_with_dracut() {
    in_root dracut --quiet --force --no-hostonly --add virtfs "$@" \
        --include /usr/local/bin/initramfs-hook /var/lib/dracut/hooks/pre-pivot/50-test.sh \
        /boot/image "$kernel_release"
}

# boot KERNEL_OPTION...: succeeds if the system wrote /report and the kernel did not complain.
# guest/power-on reads the option card=, and guest/initramfs-hook reads in_initramfs=.
boot() {
    local options=(console=ttyS0 panic=-1 rd.shell=0 rd.emergency=reboot rdinit=/usr/local/bin/power-on)
    # As in the lab: a steady clock on a busy host, and what the card needs.
    options+=(no_timer_check tsc=reliable "tsc_early_khz=$("$lab_build/tsc_khz")" "memmap=32M\$512M" no5lvl)
    # The share is named so that dracut, systemd and initramfs-tools all accept it as a root.
    options+=(root=virtfs:root rw rootfstype=9p "rootflags=trans=virtio,cache=loose")
    rm -f "$root/report"
    cat "$scratch/equipment.cpio" "$root/boot/image" >"$scratch/initrd"
    timeout --foreground 240 qemu-system-x86_64 -accel "${LAB_ACCEL:-tcg}" -cpu max -m 1G \
        -nodefaults -display none -no-reboot -nic none -serial "file:$scratch/console" \
        -kernel "$kernel_tree/arch/x86/boot/bzImage" -initrd "$scratch/initrd" \
        -append "${options[*]} $*" \
        -fsdev "local,id=root,path=$root,security_model=none,multidevs=remap" \
        -device virtio-9p-pci,fsdev=root,mount_tag=virtfs:root || { console && return 1; }
    [ -f "$root/report" ] || { console && return 1; }
    lacks '^(\[.*\] )?(WARNING|BUG|Oops):' "$(console)"
}

# boot_systemd SCRIPT KERNEL_OPTION...: the report is what that script of guest/ prints as
# test.service. The system then shuts down in good order. systemd.wants=UNIT starts more.
boot_systemd() {
    cat >"$root/etc/systemd/system/test.service" <<END
[Unit]
SuccessAction=reboot
FailureAction=reboot
[Service]
Type=oneshot
ExecStart=/usr/local/bin/$1
StandardOutput=file:/report
END
    boot init=/usr/lib/systemd/systemd systemd.unit=test.service "${@:2}"
}

report() { cat "$root/report"; }
console() { cat "$scratch/console"; }
