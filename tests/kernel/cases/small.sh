# shellcheck shell=dash
# The small build beside the full one. suite-small runs this case.

# Under the same name, so that its messages are the same too.
FULL=$SUITE/full/frmr

# transcript BINARY: on a new card, each command with its output, its status and the pins after it.
transcript() {
    fresh_mlx5_boot
    start mlx5_0 mr=3,65536,odp mr=2,1048576,odp+relaxed
    while read -r line; do
        echo "\$ $line"
        # shellcheck disable=SC2086
        "$1" $line 2>stderr || echo "exit $?"
        sed 's/^/stderr: /' stderr
        pins mlx5_0 && pins mlx5_1
    done <<'END'
show
show dev mlx5_1
show dev absent
set aging 120
set aging soon
set pinned 0:10:0:0 5
set dev pf pinned 0:10:0:0 20
set dev mlx5_0 pinned 0:82:100000:0 9
set dev mlx5_1 pinned 0:40:7:0 4
set dev mlx5_1 pinned 0:4:0:0 4000000000
apply --check settings
apply --dry-run settings
apply settings
apply settings --prune dev mlx5_1
apply wrong
apply missing
show pools dev 0000:08:00.0
show
END
    stop "$PID"
}

test_it_prints_and_does_what_the_full_build_does() {
    mlx5_devices
    lines 'aging 1h' 'dev pf pinned 0:10:0:0 30' 'dev mlx5_1 pinned 0:200:0:0 2' 'dev absent aging 5' >settings
    echo 'pinned 0:1:0:0 25,000' >wrong
    transcript "$FULL" >full
    transcript frmr >small
    same_files full small
    holds grep -q '^dev mlx5_1 key 0:200:0:0 queue 2 ' small
    succeeds frmr show
    equal "$(rdma resource show frmr_pools)" "$(cat "$OUT")"
}

test_it_says_what_it_lacks() {
    mlx5_devices
    for line in status suggest save flush metrics capture 'watch --count 1' dev link resource system \
        statistic 'show mr' 'show owner' '-j show' '-t show' '-dd show' 'show --output file' \
        '-b /dev/null' '--from /dev/null show'; do
        # shellcheck disable=SC2086
        says 2 '^frmr: this small build lacks ' frmr $line
        out_lines 0
    done
    succeeds frmr help
    out_has apply
    out_lacks suggest
}

test_it_explains_itself() {
    succeeds frmr -V
    out_is "$("$FULL" -V) (small build)"
    succeeds frmr help terms
    out_has '^handle '
    succeeds frmr help options
    out_has '--cmdline'
    out_lacks '--json'
}

test_it_takes_a_bare_device_but_not_under_the_name_rdma() {
    devices pools0
    succeeds frmr set pools0 pinned 0:10:0:0 3
    succeeds frmr show pools0
    out_has 'pinned 3'
    link_as_rdma
    says 2 'small build lacks' "$FRMR" show pools0
    says 2 'small build lacks' "$FRMR" link delete pools0
    succeeds "$FRMR" -Version
    out_has 'small build'
}
