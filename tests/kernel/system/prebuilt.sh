# shellcheck shell=bash
# Part of "lab": boots the guest on a kernel that Debian has built, with that kernel's own modules.

# The guest loads these as it boots. Software RoCE asks for crc32 only when it gets a device.
boot_modules=(virtio_pci 9pnet_virtio 9p dummy macvlan crc32_generic rdma_rxe rdma_ucm)

unpack_prebuilt() {
    local build_dir=$1 package
    use_suite "${prebuilt_suite:?}"
    package=$(apt-cache "${apt_options[@]:?}" depends linux-image-amd64 | grep -om1 'linux-image-[0-9].*')
    say "fetching $package"
    (cd "$build_dir/apt" && apt-get "${apt_options[@]}" download "$package" >&2)
    rm -rf "$build_dir/unpacking"
    dpkg-deb -x "$build_dir/apt/$package"_*.deb "$build_dir/unpacking"
    rm -r "$build_dir/apt"
    mv "$build_dir/unpacking" "$build_dir/package"
}

# copy_module FROM TO NAME: with those that it depends on. A module that is built in has no file.
copy_module() {
    local file dependency copy=$2/${3//-/_}.ko
    file=$(find "$1" -name "${3//[-_]/[-_]}.ko*")
    [ -n "$file" ] && [ ! -f "$copy" ] || return 0
    xz -dcf "$file" >"$copy"
    for dependency in $(tr '\0' '\n' <"$copy" | sed -n 's/^depends=//p' | tr , ' '); do
        copy_module "$1" "$2" "$dependency"
    done
}

# pack_modules PACKAGE: prints an archive, which the kernel unpacks over the guest's.
pack_modules() {
    local root=$1/../root from to module
    from=$(dirname "$(find "$1" -name modules.builtin)")
    to=$root/lib/modules/${from##*/}
    rm -rf "$root" && mkdir -p "$to" "$root"/{etc,sbin}
    for module in "${boot_modules[@]}"; do copy_module "$from" "$to" "$module"; done
    cp "$from"/modules.{builtin,builtin.modinfo,order} "$to/"
    printf '%s\n' "${boot_modules[@]}" >"$root/etc/modules"
    (cd "$root" && find . | cpio --quiet -o -H newc)
}

# Sets $image and $guest.
use_prebuilt() {
    local dir=${build_dir%/*}/prebuilt-$prebuilt_suite with_modules
    with_modules=$dir/$(checksum system/prebuilt.sh)-${guest##*/}
    mkdir -p "$dir"
    exec 9>"$dir/lock" && flock 9
    [ -d "$dir/package" ] || unpack_prebuilt "$dir"
    if [ ! -f "$with_modules" ]; then
        { cat "$guest" && pack_modules "$dir/package"; } >"$with_modules.new"
        mv "$with_modules.new" "$with_modules"
    fi
    exec 9>&-
    # shellcheck disable=SC2034
    image=$(find "$dir/package" -type f -name 'vmlinuz*' -print -quit) guest=$with_modules
}
