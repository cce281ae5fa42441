# shellcheck shell=dash
# What the cases of "status" share.

SETTINGS=/etc/rdma/frmr.conf
# shellcheck disable=SC2034
GET_CONTEXTS=16
# Requests, as rdma_netlink.h numbers them: the seven kinds of object; and with them devices,
# ports, the system's settings, the summary, device files, counters and pools.
OBJECT_DUMPS='0a|0b|0c|0d|0e|16|17'
READING_REQUESTS="$OBJECT_DUMPS|01|05|06|09|0f|11|1a|1d"

# healthy_card [PARAMETER=VALUE...]: mlx5_0 and mlx5_1, with active ports, and no limit on locked memory.
# shellcheck disable=SC2120
healthy_card() { ulimit -l unlimited && mlx5_devices port_state=4,4 "$@"; }

# settings LINE...
settings() { mkdir -p "${SETTINGS%/*}" && lines "$@" >"$SETTINGS"; }

# finds "ID[!][@DEV]..." [WRAPPER...]: these are the findings, in this order, and "!" marks a problem.
# In every state, status also changes nothing, keeps to 80 columns and replays from a capture.
# Its text is left in $OUT.
finds() {
    local expected="$1" before
    shift
    before=$(rdma resource show frmr_pools)
    succeeds "$@" frmr -j status
    equal "$expected" "$(jq -r '.findings | map([.id + {problem: "!", advice: ""}[.level], .ifname // empty] | join("@")) | join(" ")' "$OUT")"
    cp "$OUT" status.json
    "$@" frmr capture >status.pcap
    prints "$(cat status.json)" frmr --from status.pcap -j status
    succeeds traced "$@" frmr status
    holds [ "$(count_requests "$GET_DEVICES")" -gt 0 ]
    equal "" "$(requests | grep -Evx "$READING_REQUESTS")"
    equal "$before" "$(rdma resource show frmr_pools)"
    equal "" "$(awk 'length > 80' "$OUT")"
    cp "$OUT" status.txt
    succeeds frmr --from status.pcap status
    same_files status.txt "$OUT"
    case $expected in
    *!*) out_lacks 'No problem found' ;;
    *) out_has '^No problem found\.$' ;;
    esac
}

# dumps: the kinds of single object that the last status asked for.
dumps() { requests | grep -Ex "$OBJECT_DUMPS" | sort -u | xargs; }

# reported FILTER: what jq makes of the last status.
reported() { jq -r "$1" status.json; }

# tells ID PATTERN: of the message of the first such finding.
tells() {
    reported "first(.findings[] | select(.id == \"$1\")).message" >message
    holds grep -Eq -e "$2" message
}

# follow ID: runs the command that the first such finding names.
follow() { exits 0 sh -c "$(reported "first(.findings[] | select(.id == \"$1\")).next")"; }

# misses PATTERN: the last status said that it could not see this.
misses() {
    reported '.unseen[]' >unseen
    holds grep -Eq -e "$1" unseen
    out_has '^Not seen: '
}

# finds_as_nobody "ID[@DEV]..."
# shellcheck disable=SC2016
finds_as_nobody() { finds "$1" su nobody -s /bin/sh -c 'exec "$0" "$@"' --; }

# finds_without DIRECTORY "ID[@DEV]..."
# shellcheck disable=SC2016
finds_without() { finds "$2" unshare -m sh -c 'mount -t tmpfs empty "$0" && exec "$@"' "$1"; }
