# shellcheck shell=dash
# Runs the commands in the "console" blocks of docs/guide.md, and holds the guide to their output.
# The regions use on-demand paging, so that they land in the same pools at every boot.

# steady: takes out of stdin what differs from run to run.
# A line of "watch" loses its time and the counts that grow, but keeps their signs.
steady() {
    sed -E 's/ *$//; s/[0-9.]+ m?s spent/N spent/; s/ pid [0-9]+/ pid N/
        /^[0-9-]+T[0-9:.]+Z /{ s/^[^ ]+/TIME/; s/ (mr|bytes) [0-9]+/ \1 N/g; s/\(\+[0-9]+\)/(+N)/g; }'
}

# section HEADING: the section whose blocks come next. The one before must have none left.
section() {
    no_block_is_left
    sed -n "/^## $1\$/,/^## /p" "$SUITE/guide.md" >"$RECORD/section"
    echo "## $1" >>"$RECORD/headings"
    BLOCKS_RUN=0
}

no_block_is_left() {
    [ ! -f "$RECORD/section" ] || equal "$(grep -c '^```console$' "$RECORD/section")" "$BLOCKS_RUN"
}

# next_block: every command must succeed, and print what stands under it.
next_block() {
    local command
    BLOCKS_RUN=$((BLOCKS_RUN + 1))
    awk -v wanted="$BLOCKS_RUN" '/^```/ { inside = /console/ && ++seen == wanted; next } inside' \
        "$RECORD/section" | steady >"$RECORD/shown"
    holds grep -q '^\$ ' "$RECORD/shown"
    sed -n 's/^\$ //p' "$RECORD/shown" | while read -r command; do
        echo "\$ $command"
        sh -o pipefail -c "$command" 2>&1 </dev/null || echo "the command failed"
    done | steady >"$RECORD/printed"
    same_files "$RECORD/shown" "$RECORD/printed"
}

reboot_card() {
    stop "$PID"
    fresh_mlx5_boot
}

tune_one_machine() {
    section 'Measure first'
    write_job workload mlx5_0 mr=400,65536,odp
    next_block

    section 'Keep handles longer'
    next_block

    section 'Pin handles for the next boot'
    start mlx5_0 mr=400,65536,odp
    next_block
    reboot_card
    next_block
    card created 0
    start mlx5_0 mr=400,65536,odp
    equal 0 "$(card created)"
    next_block
}

describe_a_workload() {
    section 'Pins for a workload that has not run yet'
    next_block
}

tune_a_fleet_and_roll_back() {
    section 'A fleet'
    next_block
    reboot_card
    start mlx5_0 mr=600,65536,odp
    succeeds frmr capture --output b.pcap
    next_block
    next_block

    section 'Rolling back'
    next_block
    next_block
    equal '' "$(pins mlx5_0)$(pins mlx5_1)"
}

boot_an_appliance() {
    section 'An appliance'
    reboot_card
    grep '^console=' "$RECORD/section" >cmdline
    mount --bind cmdline /proc/cmdline
    next_block

    # The line for inittab.
    sh -c "exec $(sed -n 's|^::respawn:/sbin/||p' "$RECORD/section")" >/dev/null 2>&1 &
    reload_mlx5
    eventually pins_are mlx5_1 0:10:0:0=500
    kill $!
    finish $!
    umount /proc/cmdline

    start mlx5_0 mr=300,1048576,odp
    stop "$PID"
    next_block
}

rescue_a_machine() {
    section 'A rescue'
    fresh_mlx5_boot
    start mlx5_0 mr=300,1048576,odp
    stop "$PID"
    start mlx5_0 name=leaky mr=900,65536,odp
    next_block
    next_block
    # A serial console ends its lines in CRLF.
    sed -i 's/$/\r/' state.txt
    next_block
}

holds_a_region() { [ -n "$(rdma resource show mr dev mlx5_0)" ]; }

# Slow firmware draws the registrations out, so the process gains regions for as long as it is watched.
find_a_leak() {
    section 'Finding a leak'
    reboot_card
    card create_us 25000
    workload mlx5_0 name=leaky mr=900,65536,odp >leaky.pid &
    eventually holds_a_region
    next_block
    card create_us 0
    wait $!
    PID=$(cat leaky.pid)
}

untangle_two_pools() {
    section 'Two pools that overlap'
    reboot_card
    start mlx5_0 mr=10,49152,odp mr=10,65536,odp
    next_block
    next_block
    reboot_card
    next_block
    start mlx5_0 mr=10,49152,odp mr=10,65536,odp
    next_block
}

# Each section starts from what the one before has left, as it does for a reader.
test_every_command_prints_what_the_guide_shows() {
    mlx5_devices
    mkdir /etc/rdma
    tune_one_machine
    describe_a_workload
    tune_a_fleet_and_roll_back
    boot_an_appliance
    rescue_a_machine
    find_a_leak
    untangle_two_pools
    no_block_is_left
    equal "$(grep '^## ' "$SUITE/guide.md")" "$(cat "$RECORD/headings")"
}
