# shellcheck shell=bash
# However little memory there is, a command gives its whole result, or says why not and exits 1.

# under KIB ARGUMENT...: as after "ulimit -v KIB". A shell would itself need more than frmr.
under() { prlimit --core=0 --as=$(($1 * 1024)) "${frmr:?}" "${@:2}" >out 2>err; }

# The least in which frmr lists a capture with one pool.
./build_capture 1 1 1 >tiny
floor=256
until under $floor --from tiny show; do
    ((floor += 32, floor < 4096)) || die "frmr does not start in 4 MiB: $(cat err)"
done 2>/dev/null
echo "# frmr starts in $floor KiB"

# outcome KIB ARGUMENT...: prints "done", or the message without its numbers. Anything else goes to "wrong".
outcome() {
    local status=0
    echo '# before' >written
    under "$@" 2>/dev/null || status=$?
    if ((status == 0)) && cmp -s expected out && cmp -s expected.written written; then
        echo "done"
    elif ((status == 1)) && [ "$(cat written)" = '# before' ] && grep -qi '^frmr: .*memory' err; then
        grep -im 1 memory err | tr -d 0-9.
    else
        echo "in $1 KiB: exit $status: $(head -n 1 err)" | tee -a wrong
    fi
}

# sweep ARGUMENT...: raises the limit by a tenth at a time, until the command succeeds. Where the
# outcome changes, one step has just found room and the next has least, so it closes in on that.
sweep() {
    local low=$floor high middle before
    echo '# before' >written
    "$frmr" "$@" >expected 2>err || { tail err && false; }
    mv written expected.written
    : >wrong
    before=$(outcome "$low" "$@")
    [ "$before" != "done" ]
    while [ "$before" != "done" ] && [ ! -s wrong ]; do
        high=$((low + low / 10))
        ((high < 4 << 20))
        if [ "$(outcome $high "$@")" != "$before" ]; then
            while ((middle = (low + high) / 2, high - low > 8)); do
                if [ "$(outcome $middle "$@")" = "$before" ]; then low=$middle; else high=$middle; fi
            done
            before=$(outcome $high "$@")
        fi
        low=$high
    done
    same "" "$(cat wrong)"
}

./build_capture 4096 8 1 >devices
./build_capture 1 20000 1 >pools
./build_capture 1 1 40000 >pids
glob_lines 16 >short.conf
glob_lines 20000 >long.conf

check "apply, 16 lines for 4,096 devices" sweep --from devices apply --dry-run short.conf
check "apply, 20,000 lines" sweep --from tiny apply --dry-run long.conf
check "apply as JSON, 20,000 lines" sweep --from tiny -j apply --dry-run long.conf
check "apply, 20,000 pools" sweep --from pools apply --dry-run --prune short.conf
for capture in devices pools; do
    for command in '-t show' suggest metrics status; do
        # shellcheck disable=SC2086
        check "$command, many $capture" sweep --from $capture $command
    done
done
for capture in devices pids; do
    check "show owner, many $capture" sweep --from $capture show owner
done
check "status, many pids" sweep --from pids status

# These are smaller, since a settings file has a limit of 1 MiB.
./build_capture 1024 8 1 >devices
./build_capture 1 8000 1 >pools
for capture in devices pools; do
    check "suggest --output, many $capture" sweep --from $capture suggest --output written
done

fleet_needs_the_memory_of_one() {
    local fleet
    mapfile -t fleet < <(yes -- --from=machine | head -n 500)
    # Together they are larger than the limit.
    (($(wc -c <machine) * 500 > 20 * (floor + 1024) * 1024))
    under $((floor + 1024)) suggest --as pf "${fleet[@]}"
    same "$("$frmr" suggest --as pf --from machine | grep pinned | cut -d'#' -f1)" "$(grep pinned out | cut -d'#' -f1)"
    has pinned "$(cat out)"
}
./build_capture 2 64 1000 >machine
check "suggest, 500 captures" fleet_needs_the_memory_of_one
