# shellcheck shell=dash
# watch.

# watch_in_background WORDS...: into the file "seen". Returns after the first look.
watch_in_background() {
    frmr watch --interval 0.05 "$@" >seen &
    WATCH=$!
    eventually [ -s seen ]
}

sees() { eventually grep -Eq -e "$1" seen; }

# A look takes several dumps, so the watcher may only be stopped while it sleeps. On x86-64 these
# are poll, nanosleep, restart_syscall, clock_nanosleep and ppoll.
stops_between_looks() {
    kill -STOP "$WATCH"
    until grep -q '^State:.T' "/proc/$WATCH/status"; do usleep 1000; done
    grep -Eq '^(7|35|219|230|271) ' "/proc/$WATCH/syscall" && return
    kill -CONT "$WATCH"
    return 1
}

# at_once COMMAND...: between two looks.
at_once() {
    eventually stops_between_looks
    "$@"
    kill -CONT "$WATCH"
}

test_it_prints_the_pools_once_and_then_what_changes() {
    devices rocep0
    hold rocep0 0:1:0:0 3
    pin rocep0 0:40:0:0 9
    watch_in_background
    equal "$(rdma resource show frmr_pools | sort)" "$(cut -d ' ' -f 2- seen | sort)"
    at_once hold rocep0 0:1:0:0 4
    sees "^$(date +%Y)-[0-9-]+T[0-9:.]+Z dev rocep0 key 0:1:0:0 queue 0 in_use 7 \(\+4\) max_in_use 7 \(\+4\) pinned 0 $"
    at_once release rocep0
    sees ' queue 7 \(\+7\) in_use 0 \(-7\) max_in_use 7 pinned 0 $'
    equal 4 "$(wc -l <seen)"
}

test_it_follows_devices_that_come_go_and_are_renamed() {
    devices rocep0
    hold rocep0 0:1:0:0 3
    watch_in_background
    devices rocep1
    sees ' dev rocep1 added$'
    rdma dev set rocep1 name ib1
    sees ' dev ib1 renamed from rocep1$'
    hold ib1 0:8:0:0 1
    sees ' dev ib1 key 0:8:0:0 '
    rdma link delete rocep0
    sees ' dev rocep0 removed$'
    at_once fresh_boot ib1
    sees ' dev ib1 added$'
    equal "removed added" "$(tail -n 2 seen | cut -d ' ' -f 4 | xargs)"
}

test_a_named_device_is_followed_through_a_rename_and_filters_apply() {
    devices mlx5_0 mlx5_1
    hold mlx5_0 0:8:0:0 1
    watch_in_background dev mlx5_0 num_dma_blocks 8
    rdma dev set mlx5_0 name rocep0
    sees renamed
    hold mlx5_1 0:8:0:0 1
    hold rocep0 0:1:0:0 1
    hold rocep0 0:8:0:0 1
    sees ' dev rocep0 key 0:8:0:0 .* in_use 2 '
    equal 3 "$(wc -l <seen)"
}

test_json_is_a_document_for_each_tick() {
    devices rocep0
    hold rocep0 0:1:0:0 3
    started=$(seconds)
    succeeds unprivileged frmr -j watch --interval 0.5 --count 5
    holds [ "$(seconds)" -ge $((started + 2)) ]
    json_is "$(lines '[3]' '[]' '[]' '[]' '[]')" '.pools | map(.in_use)'
}

test_the_total_is_what_the_card_created_while_it_watched() {
    mlx5_devices
    pin mlx5_0 0:10:0:0 10
    watch_in_background --total
    at_once start mlx5_0 mr=25,65536,odp
    sees ' created 15 \(\+15\)$'
    at_once stop "$PID"
    sees ' queue 25 '
    # A second run finds its handles waiting, but for those of a new size.
    at_once start mlx5_0 mr=25,65536,odp mr=2,4096,odp
    sees " created $(($(card created) - 10)) \(\+2\)$"
    equal 2 "$(grep -c ' created ' seen)"
}

test_only_the_option_adds_a_total_to_json() {
    mlx5_devices
    watch_in_background -j --total
    at_once start mlx5_1 mr=7,65536,odp
    sees "\"created\":$(card created)}$"
    equal 0 "$(head -n 1 seen | jq .created)"
    succeeds frmr -j watch --count 1
    json_is false 'has("created")'
}

test_owners_are_followed_as_they_come_and_go() {
    mlx5_devices
    watch_in_background owner dev mlx5_0
    at_once start mlx5_0 name=leaky mr=3,4096 thread mr=5,4096
    sees " dev mlx5_0 pid $PID comm leaky .* mr 8 \(\+8\) .* bytes 32768 \(\+32768\) $"
    at_once stop "$PID"
    sees " dev mlx5_0 pid $PID .* mr 0 \(-8\) "
    equal 2 "$(grep -c " pid $PID " seen)"
    equal 0 "$(grep -c 'dev mlx5_1' seen)"
}

test_owners_can_be_chosen_by_process() {
    mlx5_devices
    start mlx5_0 mr=1,4096
    start mlx5_0 mr=3,4096 thread mr=5,4096
    for filter in pid process; do
        succeeds frmr -j watch owner $filter "$PID" --count 1
        json_is "[[$PID,8]]" '.owners | map([.pid, .mr])'
    done
}

test_a_terminal_gets_no_control_codes() {
    devices rocep0
    start rocep0 mr=1,4096 churn=20
    succeeds terminal frmr watch --interval 0.05 --count 10
    out_has ' key 0:1:0:0 '
    equal "" "$(tr -d '\n -~' <"$OUT")"
}

# kib_of PID FIELD
kib_of() { awk "/^$2:/ { print \$2 }" "/proc/$1/status"; }

# The pools change all the time, and every tenth of the way a device comes and goes.
test_memory_is_flat() {
    devices rocep0
    for blocks in 1 2 4 8 10 20; do pin rocep0 0:$blocks:0:0 20; done
    start rocep0 churn=20
    mkfifo ticks
    frmr -j watch --interval 0.001 >ticks &
    watch=$!
    exec 3<ticks
    for part in $(seq 0 10); do
        devices visitor
        head -n $((WATCH_TICKS / 10)) <&3 >seen
        rdma link delete visitor
        holds grep -q _change seen
        [ "$part" -ne 1 ] || mapped=$(kib_of $watch VmSize) touched=$(kib_of $watch RssAnon)
    done
    # A rare event may be the first to map or touch a page or two.
    holds [ "$(kib_of $watch VmSize)" -le $((mapped + 16)) ]
    holds [ "$(kib_of $watch RssAnon)" -le $((touched + 16)) ]
    echo "$mapped KiB mapped; $touched KiB touched early on," \
        "and $(kib_of $watch RssAnon) KiB after $WATCH_TICKS ticks"
}
