# shellcheck shell=bash
# The two checks for memory ask for enough: what passes them gives its whole result.

# under KIB ARGUMENT...: as after "ulimit -v KIB". A shell would itself need more than frmr.
under() { prlimit --core=0 --as=$(($1 * 1024)) "${frmr:?}" "${@:2}" >out 2>err; }

# The least in which frmr lists a capture with one pool.
./build_capture 1 1 1 >tiny
floor=256
until under $floor --from tiny show; do
    ((floor += 32, floor < 4096)) || die "frmr does not start in 4 MiB: $(cat err)"
done 2>/dev/null
echo "# frmr starts in $floor KiB"

# just_short ARGUMENT...: finds the least memory in which the command succeeds. Its result must be
# whole there, and with a little less a check must stop it, and not a failed allocation.
just_short() {
    local low=$floor high=$((1 << 20)) middle status=0
    "$frmr" "$@" >expected 2>err || { tail err && false; }
    while ((middle = (low + high) / 2, high - low > 16)); do
        if under $middle "$@" 2>/dev/null; then high=$middle; else low=$middle; fi
    done
    ((low > floor))
    under $high "$@"
    cmp expected out
    under "$low" "$@" 2>/dev/null || status=$?
    same 1 $status
    has '^frmr: .*([Oo]ut of|allocate) memory' "$(cat err)"
}

./build_capture 4096 8 1 >devices
./build_capture 1 20000 1 >pools
./build_capture 1 1 40000 >pids
glob_lines 16 >short.conf
glob_lines 20000 >long.conf

check "apply, 16 lines for 4,096 devices" just_short --from devices apply --dry-run short.conf
check "apply, 20,000 lines" just_short --from tiny apply --dry-run long.conf
check "apply as JSON, 20,000 lines" just_short --from tiny -j apply --dry-run long.conf
check "apply, 20,000 pools" just_short --from pools apply --dry-run --prune short.conf
check "a capture of many pools" just_short --from pools show
check "a capture of many processes" just_short --from pids show mr

fleet_needs_the_memory_of_one() {
    local fleet
    mapfile -t fleet < <(yes -- --from=machine | head -n 500)
    # Together they are larger than the limit.
    (($(wc -c <machine) * 500 > 20 * (floor + 2048) * 1024))
    under $((floor + 2048)) suggest --as pf "${fleet[@]}"
    same "$("$frmr" suggest --as pf --from machine | grep pinned | cut -d'#' -f1)" "$(grep pinned out | cut -d'#' -f1)"
    has pinned "$(cat out)"
}
./build_capture 2 64 1000 >machine
check "suggest, 500 captures" fleet_needs_the_memory_of_one
