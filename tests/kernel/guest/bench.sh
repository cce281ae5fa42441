# shellcheck shell=dash
# The benchmarks themselves, as the lab's guest runs them.
set -eu

# microseconds RUNS COMMAND: the median time of COMMAND, with its output thrown away.
microseconds() {
    hyperfine -N --style none --runs "$1" --export-json times.json "$2" 2>/dev/null
    jq '.results[0].summary.time_wall_clock.median * 1e6 | round' times.json
}

ratio() { awk "BEGIN { printf \"%.2f\", $1 / $2 }"; }

system_calls() {
    strace -o calls "$@" >/dev/null
    grep -cv '^+++' calls
}

# same_rows OBJECT: a listing that is quick because it is short must not count.
same_rows() {
    rdma resource show "$1" >expected
    frmr resource show "$1" | cmp - expected
}

pools() {
    local order ours theirs
    add_device bench0
    for order in $(seq 0 12); do hold bench0 "0:$(printf %x $((1 << order))):0:0" 10; done
    same_rows frmr_pools
    ours=$(microseconds 50 'frmr show')
    theirs=$(microseconds 50 'rdma resource show frmr_pools')
    echo "13 pools: frmr $ours us, rdma $theirs us: $(ratio "$theirs" "$ours") times as fast"
    echo "13 pools: frmr $(system_calls frmr show) system calls," \
        "rdma $(system_calls rdma resource show frmr_pools)"
}

machine() {
    local number object ours theirs
    for number in $(seq 64); do add_device "bench$number"; done
    for object in link dev statistic; do
        rdma $object >expected
        frmr $object | cmp - expected
        ours=$(microseconds 20 "frmr $object")
        theirs=$(microseconds 20 "rdma $object")
        echo "$object of 64 devices: frmr $ours us, rdma $theirs us: $(ratio "$theirs" "$ours") times as fast"
    done
}

ports() {
    local number object ours theirs
    for number in $(seq 64); do add_device "bench$number"; done
    [ "$(frmr show port | grep -c ' rate .* mtu ')" = 64 ]
    [ "$(frmr show gid | wc -l)" = "$(ibv_devinfo -v | grep -c 'GID\[')" ]
    theirs=$(microseconds 3 'ibv_devinfo -v')
    for object in port gid; do
        ours=$(microseconds 3 "frmr show $object")
        echo "show $object of 64 devices: frmr $ours us, ibv_devinfo -v $theirs us: $(ratio "$theirs" "$ours") times as fast"
    done
}

status() {
    local number
    for number in $(seq 8); do
        add_device "bench$number"
        workload "bench$number" mr=50,65536 qp=4 >/dev/null
    done
    [ "$(frmr -j status | jq '[.devices[] | select(.regions == 50 and .ports != [])] | length')" = 8 ]
    echo "status of 8 devices in use: $(microseconds 20 'frmr status') us"
    for number in $(seq 8); do rdma link delete "bench$number"; done
    plug_card port_state=4,4
    echo "status of the card's 2 functions: $(microseconds 20 'frmr status') us"
}

# compare_regions COUNT
compare_regions() {
    local floor option ours theirs
    floor=$(microseconds 3 'dump_floor 13 0')
    for option in "" -j; do
        ours=$(microseconds 3 "frmr $option show mr")
        theirs=$(microseconds 3 "rdma $option resource show mr")
        echo "$1 regions${option:+ in JSON}: frmr $ours us, rdma $theirs us, floor $floor us:" \
            "$(ratio "$theirs" "$ours") times as fast, $(ratio "$ours" "$floor") times the floor"
    done
}

regions() {
    add_device bench0
    workload bench0 mr=16000,4096 >/dev/null
    same_rows mr
    compare_regions 16000
}

large() {
    add_device bench0
    workload bench0 mr=160000,4096 >/dev/null
    # shellcheck disable=SC3045
    (ulimit -v 2048 && exec frmr show mr) >listing
    [ "$(grep -c '' listing)" = 160000 ]
    echo "160000 regions: listed whole under ulimit -v 2048"
    compare_regions 160000
}

# grow DEVICES POOLS REGIONS DIRECTORY: adds to the machine until it has as many, and captures it.
grow() {
    local number
    for number in $(seq "$((devices + 1))" "$1"); do add_device "bench$number"; done
    mkdir "$4"
    for number in $(seq "$2"); do
        echo "dev bench1 pinned 0:$(printf %x "$((number + 1))"):0:0 1"
    done >"$4/frmr.conf"
    reset_device bench1
    frmr apply "$4/frmr.conf" >/dev/null
    # Spread out, because the kernel's time for a dump grows with the square of its rows.
    for number in 2 3 4 5; do workload "bench$number" "mr=$((($3 - regions) / 4)),4096" >/dev/null; done
    frmr capture --output "$4/capture"
    devices=$1 regions=$3
}

# Replaying captures leaves the kernel's time out.
scale() {
    local devices=0 regions=0 command small large
    grow 6 1000 16000 small
    grow 64 10000 160000 large
    echo "frmr's own time for 6 devices, 1000 pools, 16000 regions; and for 64, 10000, 160000:"
    for command in show '-t show' 'show mr' '-j show mr' '-t show mr' 'show owner' 'show summary' \
        metrics suggest save 'apply --check --prune frmr.conf'; do
        small=$(cd small && microseconds 1 "frmr --from capture $command")
        large=$(cd large && microseconds 1 "frmr --from capture $command")
        echo "  $command: $small us, $large us: $(ratio "$large" "$small") times as long"
    done
}

# warm_up COMMAND: the median of three times that it takes to pin 2,000 handles on fresh cards.
# shellcheck disable=SC2016
warm_up() {
    hyperfine --shell sh --style none --runs 3 --export-json times.json \
        --prepare '. /etc/helpers.sh; for n in $(seq 8); do reset_device "card$n"; done' "$1"
    jq '.results[0].summary.time_wall_clock.median * 1e3 | round' times.json
}

# warms CARDS COMMAND: as warm_up, but a run that is quick because it left pins out must not count.
warms() {
    warm_up "$2"
    [ "$(rdma resource show frmr_pools | grep -c 'queue 1000 .* pinned 1000')" = $(($1 * 2)) ]
}

# compare_cards TOOL ONE_CARD ONE_RUN: in ONE_CARD, $n is the card's number.
compare_cards() {
    local one together apart
    one=$(warms 1 "n=1; $2")
    together=$(warms 8 "$3")
    apart=$(warms 8 "for n in 1 2 3 4 5 6 7 8; do $2 & done; wait")
    echo "$1: one card $one ms; eight in one run $together ms, $(ratio "$together" "$one") times as long;" \
        "in eight runs $apart ms, $(ratio "$apart" "$one") times"
}

# shellcheck disable=SC2016
cards() {
    local number
    printf 'dev card* pinned 0:%s:0:0 1000\n' 10 100 >frmr.conf
    for number in $(seq 8); do
        add_device "card$number"
        printf "resource set frmr_pools dev card$number pinned 0:%s:0:0 1000\n" 10 100 >"batch$number"
    done
    cat batch? >batches
    echo 1000 >"$DRIVER/create_us"
    compare_cards frmr 'frmr apply frmr.conf dev card$n' 'frmr apply frmr.conf'
    compare_cards 'rdma -b' 'rdma -b batch$n' 'rdma -b batches'
}
