# shellcheck shell=dash
# status: the findings about processes, each beside the nearest state without it.

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

KIB=1000

# limited ITEM...: a workload of nobody's that may lock $KIB KiB. Its pid is left in $PID.
limited() { PID=$(ulimit -l "$KIB" && unprivileged workload mlx5_0 "$@"); }

pinned_kib() { awk '/^VmPin/ { print $2 }' "/proc/$1/status"; }

test_a_process_near_its_limit_on_locked_memory() {
    healthy_card
    KIB=102400
    limited name=modest mr=1,52428800
    holds [ "$(pinned_kib "$PID")" -lt 81920 ]
    finds ""
    limited name=greedy mr=1,83886080
    finds locked-memory!
    tells locked-memory "^greedy \(pid $PID\) .* $(($(pinned_kib "$PID") / 1024)) MiB of its 100 MiB"
    equal "$GET_CONTEXTS" "$(dumps)"
    finds_as_nobody locked-memory!
    # The finding quotes the error that a little more gets.
    says 1 'Cannot allocate memory' limited mr=1,83886080 mr=1,26214400
}

test_the_limit_binds_neither_root_nor_on_demand_paging() {
    healthy_card
    KIB=102400
    limited mr=1,209715200,odp
    PID=$(ulimit -l 1000 && workload mlx5_0 mr=1,2048000)
    holds [ "$(pinned_kib "$PID")" -gt 1000 ]
    finds ""
}

test_a_low_limit_is_found_before_and_after_the_job_has_failed() {
    healthy_card
    KIB=64
    says 1 'Cannot allocate memory' limited mr=1,1048576
    # shellcheck disable=SC2016
    finds locked-memory! su nobody -s /bin/sh -c 'ulimit -l 64 && exec "$0" "$@"' --
    limited qp=1
    finds locked-memory!
    tells locked-memory "pid $PID"
}

test_the_limit_binds_root_of_a_user_namespace_and_a_user_in_many_groups() {
    healthy_card
    PID=$(ulimit -l 1000 && unprivileged unshare -r workload mlx5_0 mr=1,921600)
    finds locked-memory!
    stop "$PID"
    cp /etc/group group
    for number in $(seq 150); do echo "g$number:x:$((1234500000 + number)):nobody"; done >>/etc/group
    limited mr=1,921600
    cp group /etc/group
    finds locked-memory!
}

test_objects_that_outlive_their_creator() {
    healthy_card
    start mlx5_0 name=elsewhere mr=1,4096
    start mlx5_1 name=heir mr=2,4096 orphan
    equal 0 "$(rdma resource show mr dev mlx5_1 | grep -c " pid $PID ")"
    finds orphans@mlx5_1
    tells orphans "by heir \(pid $PID\)\."
    equal "$GET_CONTEXTS" "$(dumps)"
    finds_as_nobody orphans@mlx5_1
    out_lacks "pid $PID"
    follow orphans
    stop "$PID"
    finds ""
}

test_the_heir_is_named_before_innocent_holders() {
    healthy_card
    for job in 1 2 3; do start mlx5_0 "name=job$job" mr=1,4096; done
    start mlx5_0 name=heir mr=2,4096 orphan
    finds orphans@mlx5_0
    tells orphans "by heir \(pid $PID\)"
}

test_an_owner_outside_the_pid_namespace_is_no_orphan() {
    healthy_card
    start mlx5_0 mr=2,4096
    finds "" unshare -pf --mount-proc
    misses 'pid namespaces'
}

test_a_name_from_a_process_stays_inert() {
    healthy_card
    start mlx5_0 "name=$(printf 'a\033[2J\n  $ rm')" orphan
    finds orphans@mlx5_0
    equal "" "$(tr -d '\n -~' <"$OUT")"
    equal 1 "$(grep -c '^  \$ ' "$OUT")"
}
