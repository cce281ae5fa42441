# shellcheck shell=dash
# The kernel's own tools/testing/selftests/rdma, with rdma and then with frmr under that name.

# selftest SCRIPT DIRECTORY: its exit status and its verdicts, with the rdma in that directory.
selftest() {
    # A test that ends in shared mode needs the namespaces of the one before to be gone.
    eventually rdma system set netns exclusive 2>/dev/null
    rdma system set netns shared
    run env PATH="$2:$PATH" /bin/bash "$1"
    echo "exit $STATUS"
    grep -E '^(not )?ok ' "$OUT" || true
}

test_what_passes_with_rdma_passes_with_frmr() {
    /usr/bin/depmod 2>/dev/null
    link_as_rdma
    mkdir counted
    printf '#!/bin/sh\necho >>%s\nexec %s "$@"\n' "$PWD/calls" "$FRMR" >counted/rdma
    chmod +x counted/rdma
    passed=0 scripts=0
    for script in /selftests/rdma/*.sh; do
        : >calls
        selftest "$script" /usr/bin >theirs
        selftest "$script" "$PWD/counted" >ours
        echo "${script##*/}: rdma $(summary theirs); frmr $(summary ours), in $(wc -l <calls) calls"
        scripts=$((scripts + 1))
        grep -qx 'exit 0' theirs || continue
        passed=$((passed + 1))
        holds [ -s calls ]
        # A part that skips itself with rdma may run with frmr, and must then pass.
        grep -v '# SKIP' theirs | grep -vxFf ours >missing || true
        [ ! -s missing ] || complain "${script##*/}:" "$(cat ours "$ERR")"
    done
    holds [ $((passed * 2)) -gt "$scripts" ]
}

summary() { echo "$(head -n 1 "$1")$(awk '/^ok / && !/# SKIP/ { n++ } END { if (n) print " with " n " parts ok" }' "$1")"; }
