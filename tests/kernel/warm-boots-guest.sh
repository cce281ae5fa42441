# shellcheck shell=dash
# One boot of warm-boots, as the lab's guest runs it.
set -eu

counter() { cat "$CARD/$1"; }

# quietly COMMAND...: shows what it said only if it fails.
quietly() { "$@" >said 2>&1 || { cat said >&2 && return 1; }; }

# boot SERIES NUMBER MEMORY ITEM...: boot 0 is the cold one. Prints the handles and the
# table bytes that the pins made, those that the workload made, and the peaks.
boot() {
    local series="$1" number="$2" memory="$3" settings=/host/out/frmr.conf idle_bytes pinned pinned_bytes
    shift 3
    # The host passes back what the last boot left in /host/out.
    cp -r /usr/local/bin/kept/. /host/out
    plug_card
    idle_bytes=$(counter table_bytes)
    [ "$number" -eq 0 ] || quietly frmr apply $settings
    pinned=$(counter created) pinned_bytes=$(($(counter table_bytes) - idle_bytes))

    [ "$memory" = fresh ] || fragment 600 "$number"
    case $* in *huge*) echo 100 >/proc/sys/vm/nr_hugepages ;; esac
    regions mlx5_0 "$@" >/dev/null
    [ "$(counter undersized)" -eq 0 ] || { echo "a region got an undersized handle" >&2 && exit 1; }

    if [ "$number" -eq 0 ] || [ "$series" = always ]; then quietly frmr suggest --output $settings; fi
    echo "$pinned $pinned_bytes $(($(counter created) - pinned))" \
        "$(($(counter table_bytes) - idle_bytes - pinned_bytes))" \
        "$(rdma resource show frmr_pools | awk '$10 { printf "%s=%s ", $4, $10 }')"
}
