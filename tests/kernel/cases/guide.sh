# shellcheck shell=dash
# Runs the commands in the "console" blocks of docs/guide.md, and holds the guide to their output.
# The regions use on-demand paging, so that they land in the same pools at every boot.

# steady: takes out of stdin what differs from run to run.
steady() { sed -E 's/ *$//; /^@@/d; s/[0-9.]+ m?s spent/N spent/; s/ (pid|lqpn|pdn) [0-9]+/ \1 N/g'; }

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
    equal 1000 "$(card live)"
}

rescue_a_machine() {
    section 'A rescue'
    fresh_mlx5_boot
    card port_state 4,4
    card link_width 4,1
    next_block
    start mlx5_0 name=trainer qp=1 qp=1,error
    next_block
    start mlx5_0 mr=300,1048576,odp
    stop "$PID"
    start mlx5_0 name=leaky mr=900,65536,odp
    next_block
    next_block
    # The log of a serial console has the prompts, the typed line and carriage returns.
    { sed -n 's/^\$ //p' "$RECORD/shown" && echo exit; } | PS1='root@rescue:~# ' terminal sh -i | sed 's/$/\r/' >console.log
    holds grep -q root@rescue console.log
    next_block
}

check_health() {
    section 'A health check'
    # shellcheck disable=SC2016
    lines '#!/bin/sh' 'echo "$*" >>drained' >scontrol
    chmod +x scontrol
    awk '/^```/ { inside = /sh/; next } inside' "$RECORD/section" >check
    ulimit -l unlimited
    silent env PATH=".:$PATH" sh check
    holds [ ! -e drained ]
    card link_downs 1
    silent env PATH=".:$PATH" sh check
    holds grep -q 'State=DRAIN Reason=problem: mlx5_0: Port 1 has counted new failures' drained
    rm /run/frmr.state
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
    check_health
    no_block_is_left
    equal "$(grep '^## ' "$SUITE/guide.md")" "$(cat "$RECORD/headings")"
}
