# shellcheck shell=dash
# One boot of warm-boots, as the lab's guest runs it.
set -eu

counter() { cat "$CARD/$1"; }

# quietly COMMAND...: shows what it said only if it fails.
quietly() { "$@" >said 2>&1 || { cat said >&2 && return 1; }; }

# boot SERIES NUMBER MEMORY ITEM...: boots up to 0 are cold. Prints the handles and the
# table bytes that the pins made, those that the workload made, and the peaks.
boot() {
    local series="$1" number="$2" memory="$3" settings=/host/out/frmr.conf idle_bytes pinned pinned_bytes
    shift 3
    # The host passes back what the last boot left in /host/out.
    cp -r /usr/local/bin/kept/. /host/out
    case $series$(((number + 3) % 3)) in
    fleet1) plug_card relaxed_ordering_write_umr=1 relaxed_ordering_read_umr=1 ;;
    fleet2) plug_card umr_extended_translation_offset=0 ats=0 ;;
    *) plug_card ;;
    esac
    idle_bytes=$(counter table_bytes)
    [ "$number" -le 0 ] || quietly frmr apply $settings dev mlx5_0
    pinned=$(counter created) pinned_bytes=$(($(counter table_bytes) - idle_bytes))

    [ "$memory" = fresh ] || fragment 600 "${number#-}"
    case $* in *huge*) echo 100 >/proc/sys/vm/nr_hugepages ;; esac
    regions mlx5_0 "$@" >/dev/null
    [ "$(counter undersized)" -eq 0 ] || { echo "a region got an undersized handle" >&2 && exit 1; }

    case $series$number in
    fleet-* | fleet0)
        quietly frmr capture --output "/host/out/$number.pcap"
        rm -f $settings
        # shellcheck disable=SC2046
        quietly frmr suggest $(printf -- '--from %s ' /host/out/*.pcap) --as pf --output $settings
        ;;
    once0 | always*) quietly frmr suggest --output $settings ;;
    esac
    echo "$pinned $pinned_bytes $(($(counter created) - pinned))" \
        "$(($(counter table_bytes) - idle_bytes - pinned_bytes))" \
        "$(rdma resource show frmr_pools | awk '$10 { printf "%s=%s ", $4, $10 }')"
}
