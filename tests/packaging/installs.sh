# shellcheck shell=bash
# Each way of installing gives a frmr that does its main job outside the checkout.

needs lintian lintian

pools=$("${frmr:?}" --from "${demo:?}" show)

# shows_pools COMMAND...
shows_pools() {
    has ' key [0-9a-f:]+ .*in_use [0-9]+' "$pools"
    same "$pools" "$(cd / && "$@" show)"
}

# cargo_installs NAME SOURCE...
cargo_installs() {
    local prefix=${scratch:?}/$1
    cd "$scratch" || return
    cargo install --locked --root "$prefix" --target-dir "$scratch/cargo" "${@:2}"
    same frmr "$(ls "$prefix/bin")"
    shows_pools "$prefix/bin/frmr" --from "$demo"
}

installs_from_crate() {
    cargo package --locked --allow-dirty --no-verify --target-dir "$scratch/cargo"
    mkdir "$scratch/unpacked"
    tar -xf "$scratch"/cargo/package/frmr-*.crate -C "$scratch/unpacked" --strip-components=1
    cargo_installs crate --path "$scratch/unpacked"
}

# As Buildroot and Yocto do: one step fetches, and the build has no network and no cache.
builds_offline() {
    mkdir -p "$scratch"/vendored/.cargo
    tar -c Cargo.toml Cargo.lock src | tar -x -C "$scratch/vendored"
    cd "$scratch/vendored" || return
    cargo vendor --locked >.cargo/config.toml
    CARGO_HOME=$scratch/empty unshare --net cargo build --release --frozen --no-default-features
    has 'this small build lacks' "$(target/release/frmr status 2>&1)"
    CARGO_HOME=$scratch/empty unshare --net cargo build --release --frozen
    shows_pools "$PWD/target/release/frmr" --from "$demo"
}

files_in() { (cd "$1" && find . -path ./run -prune -o ! -type d -print | sort); }

make_installs() {
    new_root
    local before
    before=$(files_in "${root:?}")
    make install DESTDIR="$root"
    shows_pools in_root frmr --from /demo.pcap
    # Under /usr/local, systemd and both generators must still find their files.
    silent in_root systemd-analyze verify --man=no frmr-apply@card.service frmr-learn.service frmr-metrics.timer
    test -x "$root/etc/initramfs-tools/hooks/frmr"
    has '^frmr$' "$(in_root dracut --list-modules --no-kernel)"
    make uninstall DESTDIR="$root"
    same "$before" "$(files_in "$root")"
}

follows_prefix() {
    local stage="$scratch/staging area" page paths
    make install DESTDIR="$stage" PREFIX=/opt/rdma
    same "" "$(ls -A "$stage/etc/rdma")"
    lacks '^\./(etc|usr)/' "$(files_in "$stage")"
    for page in man/*; do
        cmp "$page" "$stage/opt/rdma/share/man/man${page##*.}/${page#man/}"
    done
    paths=$(grep -rhoE '[/@][A-Za-z@/]*(bin|BINDIR@)/frmr\b' "$stage/opt/rdma"/{lib,share/initramfs-tools})
    same /opt/rdma/bin/frmr "$(sort -u <<<"$paths")"
}

refuses_odd_prefix() {
    has 'PREFIX .* may hold only' "$(make install DESTDIR="$scratch/odd" PREFIX='/a|b' 2>&1)"
    test ! -e "$scratch/odd"
}

deb_installs() {
    new_root_with_deb
    shows_pools in_root frmr --from /demo.pcap
    silent in_root dpkg --verify frmr
    echo 'aging 120' >"$root/etc/rdma/frmr.conf"
    in_root dpkg --install /frmr.deb
    in_root systemctl enable frmr-learn.service frmr-metrics.timer
    in_root dpkg --purge frmr
    same ./etc/rdma/frmr.conf "$(files_in "$root" | grep -v '^./frmr.deb' | grep frmr)"
}

check "cargo install --git" cargo_installs git --git "file://${checkout:?}"
check "cargo package, then cargo install" installs_from_crate
check "both builds are made offline from vendored sources" builds_offline
check "make install, then make uninstall" make_installs
check "units and hooks follow PREFIX" follows_prefix
check "a PREFIX that they cannot hold is refused" refuses_odd_prefix
check "lintian finds no error in the .deb" lintian --fail-on error "${deb:?}"
check "the .deb installs, upgrades, and leaves only the settings behind" deb_installs
