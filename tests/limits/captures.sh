# shellcheck shell=bash
# A capture that has been through the usual tools is read whole, or refused with the way out.

command -v editcap mergecap >/dev/null || die "needs editcap and mergecap: apt-get install tshark"

./build_capture 2 64 2 >whole
./build_capture 3 1 1 >other
"${frmr:?}" --from whole show >pools.txt

is_read() {
    same 128 "$(wc -l <pools.txt)"
    "$frmr" --from "$1" show >out
    cmp pools.txt out
}

# is_refused FILE PATTERN
is_refused() {
    local status=0
    "$frmr" --from "$1" show >out 2>err || status=$?
    same "1 " "$status $(cat out)"
    has "$2" "$(cat err)"
}

# converts COMMAND...: the message for the file "sent" names the command, which gives the capture back.
converts() {
    is_refused sent "'$*'"
    if [ "$1" = editcap ]; then "$@" sent back; else "$@" <sent >back; fi
    is_read back
}

misses_no_lost_packet() {
    local packet count
    count=$(capinfos -Trc whole | cut -f 2)
    ((count > 50))
    for packet in 1 2 $(seq 5 7 "$count") "$count"; do
        editcap -F pcap whole cut "$packet"
        is_refused cut 'lost or gained|cut short|damaged'
    done
}

# refuses_merged MERGECAP_OPTION...
refuses_merged() {
    mergecap -F pcap "$@" -w joined whole other
    is_refused joined 'more than one capture'
}

editcap -F pcap whole copied
check "a copy by editcap is read" is_read copied
check "a capture without one of its packets is refused" misses_no_lost_packet
check "two captures that mergecap has merged are refused" refuses_merged
check "so are two that it has put end to end" refuses_merged -a

{ cat whole && echo; } >sent
check "a line feed at the end does no harm" is_read sent
{ cat whole && head -c $((128 - $(wc -c <whole) % 128)) /dev/zero | tr '\0' '\032'; } >sent
check "nor does XMODEM's padding" is_read sent

editcap -F pcapng whole sent
check "pcapng is converted as the message says" converts editcap -F pcap
gzip <whole >sent
check "so is gzip" converts gunzip
base64 whole >sent
check "so is base64" converts base64 -di
