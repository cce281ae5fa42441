# shellcheck shell=dash
# Sends the same words through rdma and frmr. cases/rdma.lines describes the lists.

FRMR=frmr

# link_as_rdma: from now on $FRMR is frmr under the name rdma.
link_as_rdma() {
    mkdir linked
    ln -s /usr/local/bin/frmr linked/rdma
    FRMR=$PWD/linked/rdma
}

root() { "$@"; }

lists_nothing() { [ -z "$(tr -d '[] \n' <theirs)" ]; }

# judge USER EXPECTED WORDS: prints what is wrong with one line.
judge() {
    local user="$1" expected="$2" words="$3" their_status=0 agree=yes
    eval "set -- $words"
    "$user" rdma "$@" >theirs 2>/dev/null || their_status=$?
    run "$user" "$FRMR" "$@"
    [ "$STATUS" -eq "$their_status" ] && cmp -s theirs "$OUT" || agree=no

    case $expected/$user/$agree in
    same/*/no | empty/*/no | error/*/no | quiet/*/no | */root/unprivileged/no)
        echo "rdma exits $their_status and frmr $STATUS"
        diff -U0 theirs "$OUT" | tail -n +3 | cat - "$ERR" | head -n 8 | cut -c -200
        ;;
    same/root/yes) [ "$STATUS" -eq 0 ] && ! lists_nothing || echo "it shows nothing" ;;
    empty/*) [ "$STATUS" -eq 0 ] && lists_nothing || echo "it is not empty" ;;
    error/* | quiet/unprivileged/*) [ "$STATUS" -ne 0 ] && [ -s "$ERR" ] || echo "it is no error" ;;
    quiet/root/*) [ "$STATUS" -eq 0 ] || echo "it fails" ;;
    same/* | */root/unprivileged/yes) ;;
    */yes) echo "it no longer differs" ;;
    *) grep -qx -e "${expected%/root}" "$SUITE/differences" || echo "the manual lacks this tag" ;;
    esac
    [ "$STATUS" -ne 0 ] || [ ! -s "$ERR" ] || cat "$ERR"
}

entries() { grep -Ev '^(#|$)' "$SUITE/cases/$1.lines"; }

# compare LIST
compare() {
    local expected words user
    entries "$1" >list
    while read -r expected words; do
        for user in root unprivileged; do
            judge $user "$expected" "$words" >verdict </dev/null
            [ ! -s verdict ] || complain "$expected $words ($user): $(cat verdict)"
        done
    done <list
    echo "$(wc -l <list) lines, $(grep -Evc '^(same|empty|error|quiet) ' list) of them exceptions"
}

# replay LIST...: a capture, left in the file "saved", must print what the kernel does.
replay() {
    local name words live_status
    # A capture refuses a raw dump of one id or one port.
    for name; do entries "$name"; done | grep -Ev '^quiet| set | -r .*( (mrn|lqpn|cqn|srqn) |/1)' >list
    silent frmr capture --output saved
    while read -r _ words; do
        eval "set -- $words"
        run frmr "$@"
        live_status=$STATUS
        cp "$OUT" live
        exits "$live_status" frmr --from saved "$@"
        same_files live "$OUT"
    done <list
}

# both_run STATUS WORDS...: with the file "commands" on stdin.
both_run() {
    local expected="$1" their_status=0
    shift
    rdma "$@" <commands >theirs 2>/dev/null || their_status=$?
    equal "$expected" "$their_status"
    exits "$expected" frmr "$@" <commands
    holds [ -s theirs ]
    same_files theirs "$OUT"
}
