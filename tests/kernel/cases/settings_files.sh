# shellcheck shell=dash
# Settings files that need a real process. src/tests has the ways in which people save them.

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
