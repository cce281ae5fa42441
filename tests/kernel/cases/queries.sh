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

# queries_are_once_each COUNT WORDS...: for that many queue pairs of a process. The driver has a few of its
# own, and the kernel asks again about the one that no longer fits into a datagram, which holds over 100.
queries_are_once_each() {
    local least="$1" made
    shift
    made=$(queries_of in_2_mib frmr "$@")
    holds [ "$made" -ge "$least" ]
    holds [ "$made" -le $((least + 3 + least / 100)) ]
    echo "frmr $*: $made queries for $least queue pairs"
}

in_2_mib() { sh -c 'ulimit -v 2048 && exec "$0" "$@"' "$@"; }

test_each_queue_pair_is_queried_once() {
    mlx5_devices
    start mlx5_0 qp=100 qp=2,reset
    for words in 'show qp' '-t show qp' '-j show qp' 'resource show qp'; do
        # shellcheck disable=SC2086
        queries_are_once_each 102 $words
    done
    echo "rdma: $(queries_of rdma resource show qp) queries"
}

test_thousands_list_in_rdmas_order_within_2_mib() {
    mlx5_devices
    start mlx5_0 qp=5,reset qp=3000 qp=5,reset
    for options in -j ''; do
        rdma $options resource show qp >theirs
        queries_are_once_each 3010 $options show qp
        same_files theirs "$OUT"
    done
    queries_are_once_each 3010 -t show qp
    awk '{ print $2, $4 }' theirs >order
    awk 'NR > 1 { print $1, $2 }' "$OUT" >table
    same_files order table
}
