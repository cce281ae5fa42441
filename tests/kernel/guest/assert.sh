# shellcheck shell=dash
# Assertions. The first that fails ends its test. Patterns are extended regular expressions.

OUT=$RECORD/out
ERR=$RECORD/err
# Only a failing test waits this long.
PATIENCE_SECONDS=120
LAST_COMMAND=

# complain TEXT...: fails the test, but lets it go on.
complain() { printf '%s\n' "$@" >>"$RECORD/complaints"; }

fail() {
    complain "$@"
    if [ -n "$LAST_COMMAND" ]; then
        complain "last run: $LAST_COMMAND (exit $STATUS)" \
            "$(head -n 15 "$OUT" | cut -c -300 | sed 's/^/  stdout: /')" \
            "$(head -n 15 "$ERR" | cut -c -300 | sed 's/^/  stderr: /')"
    fi
    exit 1
}

asserted() { : >"$RECORD/asserted"; }

# run COMMAND...: leaves its results in $STATUS and in the files $OUT and $ERR.
run() {
    LAST_COMMAND=$*
    STATUS=0
    "$@" >"$OUT" 2>"$ERR" || STATUS=$?
}

# holds COMMAND...
holds() {
    asserted
    "$@" || fail "does not hold: $*"
}

not() { ! "$@"; }

# eventually COMMAND...: polls until it succeeds.
eventually() {
    local deadline=$(($(seconds) + PATIENCE_SECONDS))
    asserted
    until "$@"; do
        [ "$(seconds)" -lt "$deadline" ] || fail "never came to hold: $*"
        usleep 50000
    done
}

# equal EXPECTED ACTUAL
equal() {
    asserted
    [ "$1" = "$2" ] || fail "expected: $1" "     got: $2"
}

# same_files EXPECTED ACTUAL
same_files() {
    asserted
    cmp -s "$1" "$2" || fail "$(diff -U0 "$1" "$2" | head -n 12)"
}

# exits STATUS COMMAND...
exits() {
    local expected="$1"
    shift
    run "$@"
    asserted
    [ "$STATUS" -eq "$expected" ] || fail "expected exit $expected"
}

# succeeds COMMAND...: with nothing on stderr, unless it tells of a guard.
succeeds() {
    exits 0 "$@"
    not grep -qv 'to guard the pins$' "$ERR" || fail "expected nothing on stderr"
}

# applies FILE: with nothing on stderr but what the pins cost.
applies() {
    exits 0 frmr apply "$1"
    holds not grep -Eqv 'tables of the pinned handles take about|to guard the pins$' "$ERR"
}

# prints TEXT COMMAND...
prints() {
    local expected="$1"
    shift
    succeeds "$@"
    out_is "$expected"
}

silent() {
    succeeds "$@"
    [ ! -s "$OUT" ] || fail "expected nothing on stdout"
}

# says STATUS PATTERN COMMAND...: the pattern is for stderr.
says() {
    local status="$1" pattern="$2"
    shift 2
    exits "$status" "$@"
    err_has "$pattern"
}

# out_is TEXT: but for the spaces that end lines.
out_is() { equal "$1" "$(sed 's/ *$//' "$OUT")"; }
out_has() { holds grep -Eq -e "$1" "$OUT"; }
out_lacks() { holds not grep -Eq -e "$1" "$OUT"; }
# A long message goes on in indented lines, which are joined here.
err_has() {
    awk '/^  / { sub(/^ /, ""); printf "%s", $0; next } { printf "\n%s", $0 }' "$ERR" >"$ERR.joined"
    holds grep -Eq -e "$1" "$ERR.joined"
}
err_lacks() { holds not grep -Eq -e "$1" "$ERR"; }
out_lines() { equal "$1" "$(wc -l <"$OUT")"; }

# json_is TEXT FILTER: what jq makes of stdout.
json_is() { equal "$1" "$(jq -c "$2" "$OUT")"; }

lines() { printf '%s\n' "$@"; }
