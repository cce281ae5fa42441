# shellcheck shell=bash
# A Debian system to install into. The base is made once; each test gets an overlay.

debian_suite=trixie # the first whose udevadm can verify rules
debian_packages=(systemd udev kmod rdma-core initramfs-tools-core dracut-core busybox zstd
    promtool prometheus-node-exporter curl ansible-core)
lab_cache=${LAB_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/frmr-lab}
debian_base=$lab_cache/packaging-$(cksum <<<"$debian_suite ${debian_packages[*]}" | cut -d' ' -f1)

make_debian_base() {
    local mirror
    # shellcheck disable=SC2016
    mirror=${LAB_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    echo "# making a Debian $debian_suite system in $debian_base, once"
    mkdir -p "$lab_cache" && rm -rf --one-file-system "$debian_base.new" &&
        mmdebstrap --quiet --variant=essential --include="${debian_packages[*]}" \
            "$debian_suite" "$debian_base.new" \
            "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $debian_suite main" &&
        mv "$debian_base.new" "$debian_base"
}

prepare_debian() {
    [ -d "$debian_base" ] || make_debian_base || return
    deb=$(packaging/build-deb | grep -o "target/deb/.*\.deb")
}

# Sets root to a fresh system, with the demo capture as /demo.pcap.
new_root() {
    local layers
    layers=$(mktemp -d -p "${scratch:?}")
    root=$layers/root
    mkdir "$layers"/{upper,work,root}
    mount -t overlay -o "lowerdir=$debian_base,upperdir=$layers/upper,workdir=$layers/work" root "$root" ||
        die "cannot mount an overlay"
    cp "${demo:?}" "$root/demo.pcap"
}

new_root_with_deb() {
    new_root
    cp "$deb" "$root/frmr.deb"
    in_root dpkg --install /frmr.deb >/dev/null || die "cannot install $deb"
}

# in_root COMMAND...: with a network and processes of its own, which end with it.
in_root() {
    unshare --net --pid --fork --kill-child --mount-proc="$root/proc" chroot "$root" \
        env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin LC_ALL=C.UTF-8 "$@"
}
