# shellcheck shell=bash
# The static binary: the same from any directory, and the same in what it prints on any machine.

needs qemu-aarch64 qemu-user

machine_listings=(dev link system statistic "statistic mode" "statistic mode supported"
    "statistic qp show" "statistic qp mode" "statistic mr")
dry_runs=("set aging 120" "set dev all pinned 0:4:0:0 64" "apply tests/release/typed/relaxed.conf" flush)

builds_alike_elsewhere() {
    local copy="${scratch:?}/another directory"
    mkdir "$copy"
    tar -c --exclude=./target --exclude=./.git --exclude=./tests/fuzz . | tar -x -C "$copy"
    make -C "$copy" static
    cmp "${frmr:?}" "$copy/target/static/frmr"
}

# replay CAPTURE COMMAND...: every listing in every form, status and dry runs, with messages and exit status.
replay() {
    local capture=$1 object form line lines=(suggest save metrics)
    shift
    for line in "${machine_listings[@]}"; do
        for form in "" -dd -j "-j -p -dd"; do lines+=("$form $line"); done
    done
    for line in status "${dry_runs[@]/#/--dry-run }"; do lines+=("$line" "-j $line"); done
    for object in $("$frmr" help show | sed -n 's/^  \([a-z][a-z_]*\)  .*/\1/p'); do
        for form in "" -dd -j "-j -p -dd" -t; do lines+=("$form show $object"); done
    done
    for line in "${lines[@]}"; do
        echo "\$ $line"
        # shellcheck disable=SC2086
        "$@" --from "$capture" $line 2>&1 || echo "exit $?"
    done
}

replays_something() {
    local output
    output=$(replay "${demo:?}" "$frmr")
    lacks '^exit ' "$output"
    for word in in_use lqpn mrn cqn frmr_pool_idle_handles node_guid physical_state \
        rx_write_requests TABLES findings 'aging 120' '# was 0' freed; do
        has "$word" "$output"
    done
}

replays_alike() {
    diff -a -u <(replay "$2" "$frmr") <(replay "$2" "qemu-$1" "$frmr-$1")
}

check "a build in another directory has the same bytes" builds_alike_elsewhere
check "the comparison covers every kind of output" replays_something
for arch in aarch64 s390x; do
    check "$arch builds" make static ARCH=$arch
    for capture in tests/captures/*.pcap; do
        check "$arch prints the same for ${capture##*/}" replays_alike $arch "$capture"
    done
done
