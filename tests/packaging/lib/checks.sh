# shellcheck shell=bash
passed=0 failed=0
check_seconds=${CHECK_SECONDS:-300}

# check NAME COMMAND...: passes if no step of COMMAND fails or hangs, and shows its output otherwise.
check() {
    local log=${scratch:?}/check.log started=$SECONDS job status
    # Under && or ||, bash ignores set -e, and only the last step would count.
    (set -e; false; true)
    status=$?
    ((status != 0)) || die "check '$1' is called inside a condition"
    # It gets a process group of its own, so that all of it can be ended.
    set -m
    (set -e && "${@:2}") >"$log" 2>&1 </dev/null &
    job=$!
    set +m
    trap 'kill -KILL -- "-$job"; exit 130' INT TERM HUP
    if ! timeout --foreground "$check_seconds" tail --pid=$job --sleep-interval=0.02 -f /dev/null; then
        kill -KILL -- "-$job"
        echo "it ran out of its $check_seconds s" >>"$log"
    fi
    wait $job
    status=$?
    trap - INT TERM HUP
    if ((status == 0)); then
        echo "ok    $1 ($((SECONDS - started)) s)"
        passed=$((passed + 1))
    else
        echo "FAIL  $1"
        tail -n 60 "$log" | sed 's/^/      /'
        failed=$((failed + 1))
    fi
}

# same EXPECTED ACTUAL
same() { diff -u --label expected --label actual <(echo "$1") <(echo "$2"); }

# has PATTERN TEXT, lacks PATTERN TEXT: whether a line matches that extended expression.
has() { grep -qE -- "$1" <<<"$2" || { printf '%s\nnothing matches %s\n' "$2" "$1" && false; }; }
lacks() { ! grep -E -- "$1" <<<"$2"; }

# silent COMMAND...: succeeds, and has nothing to warn of.
silent() {
    local output
    output=$("$@" 2>&1) || { echo "$output" && return 1; }
    same "" "$output"
}
