# shellcheck shell=dash
# Settings files as people save them.

test_every_way_of_saving_gives_the_same_pins() {
    devices rocep0
    while read -r format; do
        # shellcheck disable=SC2059
        printf "$format" >settings
        succeeds frmr apply settings
        equal "0:4:0:0=4 0:ab:0:0=9" "$(pins rocep0)"
        pin rocep0 0:4:0:0 0
        pin rocep0 0:ab:0:0 0
    done <<'END'
pinned 0:4:0:0 4\r\npinned 0:ab:0:0 9\r\n
\357\273\277pinned 0:4:0:0 4\npinned 0:ab:0:0 9\n
\tpinned\t0:4:0:0\t4\t\n\n\npinned 0:ab:0:0 9
# pins\npinned 0:4:0:0 4 # small\npinned 0:ab:0:0 9# large\n
PINNED 0:4:0:0 4\nDev ALL Pinned 0:AB:0:0 9\n
frmr set pinned 0:4:0:0 4\nrdma resource set frmr_pools dev rocep0 pinned 0:ab:0:0 9\n
END
}

test_a_fault_anywhere_changes_nothing() {
    devices rocep0
    lines 'pinned 0:4:0:0 4' 'pinned 0:8:0:0 25,000' >settings
    says 2 "settings:2: .*'25,000'" frmr apply settings
    printf '\377\376a\0g\0i\0n\0g\0 \0005\0\n\0' >settings
    says 2 'settings:1: .*UTF-16' frmr apply settings
    silent rdma resource show frmr_pools
}

test_a_file_over_the_limit_is_refused() {
    devices rocep0
    yes 'pinned 0:4:0:0 4' | head -c $((1024 * 1024 + 1)) >settings
    for source in 'frmr apply settings' 'yes "pinned 0:4:0:0 4" | frmr apply -'; do
        run sh -c "ulimit -v 16384 && $source"
        holds [ "$STATUS" -ne 0 ]
        err_has '1 MiB'
    done
    silent rdma resource show frmr_pools
}
