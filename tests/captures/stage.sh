# shellcheck shell=sh
# Runs in the guest before each scene.
set -e
OUT=/host/out/$SCENE
AS=

# still_device NAME: a device whose pools do not age while the scene is recorded.
still_device() {
    add_device "$1"
    rdma resource set frmr_pools dev "$1" aging 3600
}

# still_card NAME NAME: the card's two functions on the real driver, renamed as udev does.
still_card() {
    plug_card
    rdma dev set mlx5_0 name "$1"
    rdma dev set mlx5_1 name "$2"
    for name; do rdma resource set frmr_pools dev "$name" aging 3600; done
}

# start DEV ITEM...: a workload that stays.
start() { workload "$@" >/dev/null; }

# pin DEV KEY COUNT: returns after the aging pass that a pin sets off.
pin() {
    rdma resource set frmr_pools dev "$1" pinned "$2" "$3"
    sleep 0.1
}

capture() { $AS frmr capture >"$OUT.pcap"; }

# ask ARGUMENT...: adds a command line and rdma's answer to the transcript.
# An answer that does not end in a line feed gets "%" and one.
ask() {
    echo "\$ $*"
    $AS rdma "$@" >/tmp/answer
    cat /tmp/answer
    [ -z "$(tail -c 1 /tmp/answer)" ] || echo %
} >>"$OUT.txt"

# trace ARGUMENT...: adds a command line and the bytes that rdma sends, a request to a line.
trace() {
    strace -o trace -e trace=sendto -e write=all rdma "$@" >/dev/null
    echo "\$ $*"
    awk '/^ \| 00000 / && NR > 2 { print "" } /^ \| / { printf "%s", substr($0, 11, 49) } END { print "" }' trace |
        tr -d ' '
} >>"$OUT.txt"

# ask_about_ports WORDS...: each of these listings, in every form.
# shellcheck disable=SC2086
ask_about_ports() {
    for words; do
        for options in "" -d -do -j -djp; do ask $options $words; done
    done
}

first_rc_queue_pair() { rdma -j resource show qp link "$1/1" type RC | jq '.[0].lqpn'; }

# ask_all OPTIONS...: every listing, under each of the OPTIONS.
# shellcheck disable=SC2086
ask_all() {
    for options; do
        for object in "" ${OBJECTS:-qp cm_id cq mr pd ctx srq frmr_pools}; do
            ask $options resource show $object
        done
    done
}

# regions_and_queues DEV: a little of everything.
regions_and_queues() {
    start "$1" name=first mr=2,65536 mr=1,4096,odp mr=1,0,implicit mr=1,8192,atomic qp=1 srq=3
    start "$1" name=second srq=2,gaps srq=0 cq=1 pd=1 listen=192.0.2.1,4420
}
