# shellcheck shell=dash
# Captures. The case "rdma" also replays every line of its list.

test_replay_prints_what_the_live_run_printed() {
    devices rocep0 plain1
    start rocep0 mr=500,4096 mr=1,8192,odp srq=3 listen=192.0.2.1,7000 name=main \
        thread name=worker mr=1,65536
    pin rocep0 0:40:0:0 9
    hold rocep0 0:8:0:0 2 5
    fake_sys rocep0=0000:08:00.0
    lines show '-dd show' '-t show' '-j -p -d show' 'show mr odp explicit' 'show mr mrn 501' \
        '-t show mr' 'show qp' 'show srq' 'show cm_id' 'show ctx comm main' 'show owner' \
        '-r show cq dev rocep0' 'show summary' 'show dev 0000:08:00.0' metrics suggest save >commands
    silent frmr capture --output saved
    succeeds frmr -b commands
    cp "$OUT" live
    holds grep -q 'comm worker' live

    real_sys
    stop "$PID"
    rdma link delete rocep0
    while read -r words; do
        # shellcheck disable=SC2086
        succeeds traced frmr --from saved $words
        cat "$OUT" >>replayed
        holds not grep -q ' socket' trace
        equal 1 "$(grep -Ec ' (open|readlink)' trace)"
    done <commands
    same_files live replayed
}

test_a_capture_is_private() {
    devices rocep0
    umask 0
    silent frmr capture --output new
    echo old >existing
    silent frmr capture --output existing
    succeeds sh -c 'frmr capture >redirected'
    equal "600 600 600" "$(stat -c %a new existing redirected | xargs)"
}

test_a_capture_never_goes_to_a_terminal() {
    devices rocep0
    for words in capture 'capture --output /dev/tty'; do
        # shellcheck disable=SC2086
        exits 2 terminal frmr $words
        out_has 'not written to a terminal'
        out_lines 1
    done
}

test_tcpdump_opens_a_capture() {
    devices rocep0
    start rocep0 mr=3,4096
    succeeds frmr capture
    cp "$OUT" saved
    says 0 'link-type NETLINK' tcpdump -Z root -r saved --count
    out_has '^[1-9][0-9]+ packets'
}

test_replay_says_what_a_capture_lacks() {
    devices rocep0
    start rocep0 mr=1,4096
    succeeds unprivileged frmr capture
    cp "$OUT" saved
    succeeds frmr --from saved show mr
    out_has ' mrlen 4096 '
    out_lacks rkey
    says 1 'CAP_NET_ADMIN|capture' frmr --from saved -r show mr
    head -c 1000 saved >cut_short
    says 1 'cut_short' frmr --from cut_short show mr
}
