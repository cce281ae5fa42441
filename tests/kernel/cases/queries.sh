# shellcheck shell=dash
# What a listing of queue pairs costs in firmware commands.

queries() { cat /sys/kernel/debug/mlx5/0000:08:00.0/commands/QUERY_QP/n; }

# queries_of COMMAND...
queries_of() {
    local before
    before=$(queries)
    succeeds "$@"
    echo $(($(queries) - before))
}

test_each_queue_pair_is_queried_once() {
    mlx5_devices
    start mlx5_0 qp=100 qp=2,reset
    once=$(queries_of dump_floor 10 "$(index_of mlx5_0)")
    holds [ "$once" -ge 102 ]
    holds [ "$once" -le "$(rdma resource show qp link mlx5_0 | wc -l)" ]
    for words in 'show qp' '-t show qp' '-j show qp' 'resource show qp'; do
        # shellcheck disable=SC2086
        equal "$words: $once" "$words: $(queries_of frmr $words)"
    done
    echo "frmr makes $once queries, and rdma $(queries_of rdma resource show qp)"
}

in_2_mib() { sh -c 'ulimit -v 2048 && exec "$0" "$@"' "$@"; }

test_thousands_list_in_rdmas_order_within_2_mib() {
    mlx5_devices
    start mlx5_0 qp=5,reset qp=3000 qp=5,reset
    once=$(queries_of dump_floor 10 "$(index_of mlx5_0)")
    for options in -j ''; do
        rdma $options resource show qp >theirs
        equal "$once" "$(queries_of in_2_mib frmr $options show qp)"
        same_files theirs "$OUT"
    done
    equal "$once" "$(queries_of in_2_mib frmr -t show qp)"
    equal "$(cut -d ' ' -f 2,4 theirs)" "$(awk 'NR > 1 { print $1, $2 }' "$OUT")"
}
