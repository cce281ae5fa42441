# shellcheck shell=dash
# The changes of dev, link, system and statistic: the same requests as rdma's, and refusals that help.

# shellcheck disable=SC2034 # The lists use these variables.
set_the_scene() {
    mlx5_devices planes=2
    ip link add dummy_1 address 02:00:00:00:00:01 type dummy
    ip link add dummy_spare address 02:00:00:00:00:02 type dummy
    rdma link add rocep0 type rxe netdev dummy_1
    start mlx5_0 qp=3
    QP=$(qp_number mlx5_0 'type RC')
}

clear_the_scene() {
    stop "$PID"
    unplug_card
    ip link delete dummy_1
    ip link delete dummy_spare
    eventually [ ! -e /sys/class/infiniband/rocep0 ]
}

# state: all that a change can touch, but for the indexes, which rise from one scene to the next.
state() {
    lines dev link system 'statistic qp mode' 'statistic qp show' 'statistic mode' >questions
    {
        rdma -f -d -b questions 2>/dev/null || true
        [ ! -e /run/netns/pod ] || nsenter -n/run/netns/pod rdma dev
    } | sed -E 's/^[0-9]+: //; s/netdev_index [0-9]+//'
}

# changes_sent: their bytes, with a device's name (by the file "before") for its index, and no descriptor's number.
changes_sent() {
    sed -En 's/.* sendto.*nlmsg_len=([0-9]+), nlmsg_type=0x14(0[2347]|1[02ab])[^,]*, nlmsg_flags=([^,]*),[^"]*"([^"]*)".*/\2 \1 \3 \4/p' trace |
        sed -E "$(awk -F ': ' '{ printf "s/(.x08.x00.x01.x00).x%02x.x00.x00.x00/\\1(%s)/;", $1, $2 }' before)
            s/(.x08.x00.x44.x00).x..(.x00){3}/\\1(descriptor)/"
}

# go_through LIST TOOL: writes what each line printed, sent and changed.
go_through() {
    local expected words tool="$2"
    entries "$1" >list
    state >now
    while read -r expected words; do
        eval "set -- $words"
        cp now earlier
        rdma dev >before
        run unprivileged "$tool" "$@" </dev/null
        echo "$words: as nobody, exit $STATUS: $(cat "$OUT")"
        [ "$STATUS" -ne 0 ] || complain "$tool $words: nobody may do it"
        run traced -s 999 -e trace=sendto "$tool" "$@" </dev/null
        echo "$words: exit $STATUS: $(cat "$OUT")"
        state >now
        case $expected/$STATUS/$(cmp -s earlier now || echo changed) in
        ok/0/changed) changes_sent | grep . || complain "$tool $words: no request was seen" ;;
        refused/1/) ;;
        *) complain "$tool $words: exit $STATUS, and not $expected: $(cat "$ERR")" ;;
        esac
        cat now
    done <list
}

same_logs() {
    asserted
    diff -U3 theirs ours | grep -E '^[-+]|: exit ' | cut -c -250 >verdict || true
    [ ! -s verdict ] || complain "$(cat verdict)"
    echo "$(wc -l <list) lines"
}

test_every_change_sends_rdmas_bytes_and_leaves_its_state() {
    link_as_rdma
    set_the_scene
    go_through changes rdma >theirs
    clear_the_scene
    set_the_scene
    go_through changes "$FRMR" >ours
    same_logs
}

# move_with TOOL
move_with() {
    set_the_scene
    ip netns add pod
    nsenter -n/run/netns/pod sleep 1000 &
    POD=$!
    eventually grep -qx sleep "/proc/$POD/comm"
    go_through changes_namespaces "$1"
    kill "$POD"
    finish "$POD"
    clear_the_scene
    ip netns delete pod
}

test_every_move_sends_rdmas_bytes_and_leaves_its_state() {
    rdma system set netns exclusive
    move_with rdma >theirs
    move_with frmr >ours
    same_logs
    eventually rdma system set netns shared 2>/dev/null
}

test_a_refusal_names_the_cause_and_the_way_out() {
    set_the_scene
    rdma dev add smi0 type SMI parent mlx5_0
    bind_qp mlx5_0/1 "$QP"
    ip netns add pod
    state >earlier
    while IFS='|' read -r expected words pattern; do
        # shellcheck disable=SC2086
        run frmr $words
        if [ "$STATUS" != "$expected" ] || ! grep -Eq -e "$pattern" "$ERR"; then
            complain "$words: exit $STATUS: $(cat "$ERR")"
        fi
    done <<END
1|dev set mlx5_0 name rocep0|'rocep0' is taken; choose another
1|link add mlx5_1 type rxe netdev dummy_spare|'mlx5_1' is taken; choose another
1|dev add rocep0 type SMI parent mlx5_1|'rocep0' is taken; choose another
1|system set netns exclusive|other network namespaces exist.*ib_core.netns_mode=
1|link delete mlx5_0|only a device from 'link add'.*driver is unloaded
1|dev delete rocep0|only a device from 'dev add'.*link delete
1|dev delete mlx5_1|only a device from 'dev add'
1|dev add smi1 type SMI parent mlx5_0|has an SMI device already
1|dev add smi1 type SMI parent rocep0|only a multi-plane
1|dev set mlx5_1 netns pod|only in exclusive mode
1|dev set mlx5_1 netns absent|cannot open the network namespace 'absent'.*ip netns
1|link add rocep1 type rxe netdev absent|no such network interface
1|link add rocep1 type rxe netdev dummy_1|has such a device already
1|link add rocep1 type siw netdev dummy_spare|driver for this type is missing
1|statistic set link mlx5_0/1 optional-counters absent|'absent' is no optional counter; it has cc_rx_ce_pkts
1|statistic qp set link mlx5_0/1 auto type on|unbind them first
1|statistic qp bind link mlx5_0/1 lqpn 9999|no such queue pair
1|statistic qp bind link mlx5_0/1 lqpn $QP|unbound queue pair
1|statistic qp unbind link mlx5_0/1 cntn 99|no counter 99
2|dev add sixteen_bytes_xx type SMI parent mlx5_1|would cut it to 15 bytes
2|dev set mlx5_0 name $(printf %064d 0)|would cut it to 63 bytes
2|link add $(printf %064d 0) type rxe netdev dummy_spare|would cut it to 63 bytes
2|link add rocep%d type rxe netdev dummy_spare|cannot be a name
END
    for words in 'dev set mlx5_0 name other' 'link delete rocep0' 'system set privileged-qkey on' \
        'statistic unset link mlx5_0/1 optional-counters'; do
        # shellcheck disable=SC2086
        says 1 'needs CAP_NET_ADMIN: run as root' unprivileged frmr $words
    done
    state >now
    same_files earlier now
    ip netns delete pod
}
