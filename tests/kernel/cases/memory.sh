# shellcheck shell=dash
# A live apply with little memory. tests/limits does the same for captures.

# under KIB ARGUMENT...
under() { (ulimit -v "$1" && shift && exec frmr "$@"); }

test_apply_pins_everything_or_nothing() {
    devices rocep0
    seq 2500 | awk '{ for (family = 0; family < 4; family++) printf "pinned %x:%x:0:%x 1\n", family / 2, $1, family % 2 }' >settings
    kib=1024
    until run under $kib apply settings && [ "$STATUS" -eq 0 ]; do
        equal "0 handles in $kib KiB" "$(driver created) handles in $kib KiB"
        last_failure="$STATUS $(cat "$ERR")"
        kib=$((kib * 5 / 4))
        holds [ $kib -lt 262144 ]
    done
    # With far too little, it ends before it has a plan to check.
    equal "1 frmr: out of memory" "${last_failure%: *}"
    equal 10000 "$(rdma resource show frmr_pools | grep -c 'queue 1 .* pinned 1 $')"
    echo "10,000 pins fit in $kib KiB"
}
