# shellcheck shell=dash
# For the kernels from before pools: LAB_KERNEL=bullseye|bookworm|trixie suite BINARY old_kernel

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

# is_before MAJOR MINOR
is_before() { uname -r | awk -F . -v than=$(($1 * 100 + $2)) '{ exit $1 * 100 + $2 >= than }'; }

busy_device() {
    ulimit -l unlimited
    devices plain0
    start plain0 name=job mr=2,4096 srq=3 listen=192.0.2.1,7000
}

# as_rdma WORDS...: the same status and output.
as_rdma() {
    local their_status=0
    rdma "$@" >theirs 2>/dev/null || their_status=$?
    exits "$their_status" frmr "$@"
    same_files theirs "$OUT"
}

test_pool_commands_name_the_kernel_they_need() {
    devices plain0
    echo 'aging 5' >settings
    for words in show 'set aging 5' 'set pinned 0:4:0:0 1' 'apply settings' flush save suggest watch; do
        # shellcheck disable=SC2086
        says 1 'no FRMR pools: they need Linux 7.1' frmr $words
    done
}

test_metrics_still_give_the_summaries() {
    devices plain0
    succeeds frmr metrics
    out_has '^frmr_resources\{device="plain0",type="qp"\} 1$'
    out_has '^frmr_device_up\{device="plain0"\} 1$'
    out_lacks '^frmr_pool'
}

test_listings_are_rdmas_live_and_replayed() {
    busy_device
    silent frmr capture --output saved
    as_rdma system
    prints "$(cat theirs)" frmr --from saved system
    set -- dev link statistic 'statistic qp mode' resource
    for object in qp cm_id cq mr pd; do set -- "$@" "resource show $object"; done
    is_before 5 13 || set -- "$@" 'resource show ctx' 'resource show srq'
    for words; do
        for form in '' '-j -dd'; do
            # shellcheck disable=SC2086
            {
                as_rdma $form $words
                holds not lists_nothing
                succeeds frmr --from saved $form $words
            }
            same_files theirs "$OUT"
        done
    done
}

# Software RoCE counts nothing for queue pairs or regions, so there is little to list.
test_counters_can_be_asked_for_with_details() {
    busy_device
    succeeds frmr -dd statistic qp show
    out_is "$(rdma statistic qp show)"
    succeeds frmr -dd statistic mr
    out_has '^dev plain0 mrn '
}

test_owners_have_the_kinds_that_the_kernel_lists() {
    busy_device
    silent frmr capture --output saved
    succeeds frmr show owner pid "$PID"
    out_has "comm job pd [0-9]+ cq [0-9]+ qp [0-9]+ cm_id 1 mr 2 .*bytes 8192"
    if is_before 5 13; then out_lacks 'ctx|srq'; else out_has 'ctx [1-9].* srq 1'; fi
    prints "$(sed 's/ *$//' "$OUT")" frmr --from saved show owner pid "$PID"
    succeeds frmr watch owner --count 1
    out_has "pid $PID comm job"
}

test_changes_leave_the_state_that_rdmas_do() {
    ip link add dummy_1 address 02:00:00:00:00:01 type dummy
    for tool in rdma frmr; do
        while read -r words; do
            # shellcheck disable=SC2086
            run $tool $words
            echo "$words: exit $STATUS"
            lines dev link system 'statistic qp mode' | rdma -d -b - | sed -E 's/^[0-9]+: //'
        done >"$tool.log" <<END
link add plain0 type rxe netdev dummy_1
dev set plain0 name plain1
dev set plain1 adaptive-moderation on
statistic qp set link plain1/1 auto type on
system set privileged-qkey on
system set privileged-qkey off
link delete plain1
END
    done
    holds grep -q '^plain1: ' rdma.log
    same_files rdma.log frmr.log
}

test_what_the_kernel_lacks_is_blamed_on_the_kernel() {
    devices plain0
    if is_before 5 13; then says 1 'too old to list ctx' frmr show ctx; fi
    if is_before 5 16; then
        says 1 'need Linux 5.16' frmr statistic mode
        says 1 'need Linux 5.16' frmr statistic set link plain0/1 optional-counters sent_pkts
        says 1 'older than Linux 5.16' frmr statistic unset link plain0/1 optional-counters
    else
        as_rdma statistic mode
    fi
    if is_before 6 11; then
        says 1 'kernel lacks the setting' frmr system set privileged-qkey on
        says 1 'older than Linux 6.11' frmr dev add smi0 type SMI parent plain0
        says 1 'older than Linux 6.11' frmr dev delete plain0
        says 1 'need Linux 6.12' frmr monitor
    fi
    says 1 'needs Linux 6.15' frmr statistic qp set link plain0/1 auto type on optional-counters on
}

test_measure_runs_the_command_and_says_why_it_counts_no_handles() {
    ulimit -l unlimited
    devices plain0
    write_job workload plain0 mr=2,4096
    says 0 'plain0: no handles can be counted.*need Linux 7.1' frmr measure -- job
    exits 7 frmr measure -- sh -c 'exit 7'
}

# diagnoses "ID..." [WRAPPER...]: as "finds", which needs pools.
diagnoses() {
    local expected="$1"
    shift
    succeeds "$@" frmr -j status
    cp "$OUT" status.json
    equal "$expected" "$(reported '.findings | map(.id) | join(" ")')"
    "$@" frmr capture >status.pcap
    prints "$(cat status.json)" frmr --from status.pcap -j status
}

test_status_finds_a_busy_device_healthy() {
    busy_device
    diagnoses ""
    equal plain0 "$(reported '.devices[].ifname')"
}

# Software RoCE needs ib_uverbs, so only rdma_ucm can be missing beside a device.
test_a_module_is_only_missed_if_the_kernel_cannot_load_it() {
    ulimit -l unlimited
    devices plain0
    rmmod rdma_ucm
    echo /bin/false >/proc/sys/kernel/modprobe
    diagnoses no-rdma-cm
    holds bash -c "$(reported '.findings[0].next')"
    diagnoses ""
    rmmod rdma_ucm
    bash -c 'command -v modprobe' >/proc/sys/kernel/modprobe
    diagnoses ""
}

in_pod() { nsenter -n/run/netns/pod "$@"; }

test_a_pod_is_healthy_with_a_macvlan_and_not_without() {
    ulimit -l unlimited
    devices plain0
    ip netns add pod
    in_pod /usr/bin/ip link add other type dummy
    in_pod /usr/bin/ip address add 198.51.100.1/24 dev other
    in_pod /usr/bin/ip link set other up
    diagnoses no-gid in_pod
    ip link add child link dummy_1 netns pod type macvlan
    in_pod /usr/bin/ip address add 192.0.2.9/24 dev child
    in_pod /usr/bin/ip link set child up
    eventually in_pod grep -qs c000:0209 /sys/class/infiniband/plain0/ports/1/gids/*
    diagnoses "" in_pod
    ip netns delete pod
}

# Software RoCE cannot move on these kernels, so the move that succeeds is only simulated.
test_a_move_that_fails_leaves_no_new_name() {
    devices plain0
    eventually rdma system set netns exclusive 2>/dev/null
    ip netns add pod
    says 1 'not supported' rdma dev set plain0 netns pod
    says 1 'only if its driver supports that' traced frmr dev set plain0 netns pod name plain1
    # The one that only renamed, the move, and the old name.
    equal 3 "$(count_requests 02)"
    equal plain0 "$(ls /sys/class/infiniband)"
    ip netns delete pod
    eventually rdma system set netns shared 2>/dev/null
}
