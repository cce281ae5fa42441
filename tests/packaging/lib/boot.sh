# shellcheck shell=bash
# Boots the Debian system in $root on the lab's kernel.

kernel_tree=${lab_cache:?}/${LAB_KERNEL:-trixie-backports}/linux

# The lab's own programs and its stand-in driver become /lab, here and in the image.
add_lab() {
    local lab=${scratch:?}/lab
    if [ ! -d "$lab" ]; then
        LAB_OUT=$scratch tests/kernel/lab run - <<<'cd / && tar -cf /host/out/lab.tar bin etc lib64 usr *.ko' ||
            die "the lab does not run"
        mkdir -p "$lab"/{dev,proc,sys,tmp}
        tar -xf "$scratch/lab.tar" -C "$lab"
        (cd "$scratch" && find lab | cpio --quiet -o -H newc >lab.cpio)
    fi
    cp -a "$lab" "${root:?}/"
    install -t "$root/usr/local/bin" "${here:?}"/guest/*

    # The stand-in also takes the place of the hardware's driver, for the hooks to find.
    kernel_release=$(cat "$kernel_tree/include/config/kernel.release")
    local modules=$root/usr/lib/modules/$kernel_release
    install -D -m 644 "$lab/pool_driver.ko" "$modules/kernel/drivers/infiniband/hw/mlx5/mlx5_ib.ko"
    cp "$kernel_tree"/modules.{builtin,builtin.modinfo,order} "$modules/"
    cp "$kernel_tree/.config" "$root/boot/config-$kernel_release"
    in_root depmod "$kernel_release"
}

# Both write /boot/image. plug-card runs early in it, where a card would be probed.
build_with_initramfs_tools() {
    install -D "$here/guest/plug-card" "$root/etc/initramfs-tools/scripts/init-top/plug-card"
    in_root mkinitramfs -o /boot/image "$kernel_release"
}

build_with_dracut() {
    in_root dracut --quiet --force --no-hostonly --add virtfs --install chroot "$@" \
        --include /usr/local/bin/plug-card /var/lib/dracut/hooks/pre-trigger/50-plug-card.sh \
        /boot/image "$kernel_release"
}

# boot KERNEL_OPTION...: succeeds if the system got as far as writing /report.
boot() {
    # The share is named so that dracut, systemd and initramfs-tools all accept it as a root.
    local options=(console=ttyS0 panic=-1 rd.shell=0 rd.emergency=reboot
        root=virtfs:root rw rootfstype=9p "rootflags=trans=virtio,cache=loose")
    rm -f "$root/report"
    cat "$scratch/lab.cpio" "$root/boot/image" >"$scratch/initrd"
    timeout 300 qemu-system-x86_64 -accel "${LAB_ACCEL:-tcg}" -cpu max -m 1G \
        -nodefaults -display none -no-reboot -nic none -serial "file:$scratch/console" \
        -kernel "$kernel_tree/arch/x86/boot/bzImage" -initrd "$scratch/initrd" \
        -append "${options[*]} $*" \
        -fsdev "local,id=root,path=$root,security_model=none,multidevs=remap" \
        -device virtio-9p-pci,fsdev=root,mount_tag=virtfs:root || true
    [ -f "$root/report" ] || { console && false; }
}

report() { cat "$root/report"; }
console() { cat "$scratch/console"; }
