# shellcheck shell=bash
# shellcheck disable=SC2016
# bash completion, on the installed file and the demo capture.
# The devices and keys are those that rdma lists in tests/captures/demo.txt.

new_root_with_deb
completion=/usr/share/bash-completion/completions/frmr

# offers LINE [PRELUDE]: what completion offers at the end of LINE.
offers() {
    in_root bash -c '. "$0"; eval "$2"; COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=" :="
        _frmr; echo "${COMPREPLY[*]}"' "$completion" "$1" "${2:-}" 2>&1
}

# completes REST EXPECTED
completes() {
    check "frmr $1<Tab>" same "$2" "$(offers "frmr --from /demo.pcap $1")"
}

completes "s" "save set show statistic status suggest system"
completes "-t sh" "show"
completes "help c" "capture cm_id cq ctx"
completes "show p" "pd pinned pools port"
completes "show dev " "all pf rocep8s0f0 rocep8s0f1"
completes "show dev rocep8s0f1 in" "in_use"
completes "show rocep8s0f1 in" "in_use"
completes "help te" "terms"
completes "show in_use " ""
completes "show qp l" "link lqpn"
completes "show qp link r" "rocep8s0f0 rocep8s0f1"
completes "show key 0:2" "200:0:0 2fb0:0:0"
completes "show dev rocep8s0f1 key " "0:10:0:0 0:200:0:0"
completes "statu" "status"
completes "status " "all dev pf rocep8s0f0 rocep8s0f1"
completes "watch --t" "--total"
completes "watch --total ow" "owner"
completes "show mr proc" "process"
completes "watch --count 3 max" "max_in_use"
completes "set " "aging dev pinned rocep8s0f0 rocep8s0f1"
completes "set dev rocep8s0f0 pinned 0:10" "1000:0:0 100:0:0 10:0:0"
completes "set pinned 0:10:0:0 " ""
completes "set pinned 0:10:0:0 5 a" "aging"
completes "flush " "dev key rocep8s0f0 rocep8s0f1"
completes "flush --" "--dry-run --from --help --json --output --pretty --unpin"
completes "apply --" "--check --cmdline --dry-run --follow --force --from --help --json --output --pretty --prune --validate --wait"
completes "apply --validate frmr.conf --j" "--json"
completes "suggest --" "--as --exact --from --headroom --help --huge-page-size --json --max-handles --max-memory --output --page-size --pretty --replace"
completes "suggest --max-memory " ""
completes "suggest --page-size 64K --huge-page-size 512M " "dev regions rocep8s0f0 rocep8s0f1"
completes "suggest --exact --as pf --max-memory 1G --max-handles 9 --replace " "dev regions rocep8s0f0 rocep8s0f1"
completes "show mr --j" "--json"
completes "apply frmr.conf dev a" "all"
completes "resource show f" "frmr_pools"
completes "resource show frmr_pools q" "queue"
completes "resource set frmr_pools p" "pinned"

# The answer is built: no capture has such a device.
quotes_device_names() {
    local frmr='frmr() { echo all; echo "\$(touch\${IFS}ran)"; echo "*"; }'
    same '\$\(touch\$\{IFS\}ran\) \* all' "$(offers "frmr show dev " "$frmr")"
    test ! -e "${root:?}/ran"
}

works_at_a_terminal() {
    has ' key 0:2fb0:0:0 queue ' "$(printf '. %s\nfrmr --from /demo.p\tsho\tkey 0:2f\t\nexit\n' "$completion" |
        script -qc "chroot $root bash --norc -i" /dev/null)"
}

check "device names are quoted, never run" quotes_device_names
check "Tab completes a file, a command and a key" works_at_a_terminal
