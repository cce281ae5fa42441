# shellcheck shell=dash
# shellcheck disable=SC2016
# measure, held to the card's own counts.

KEYS=/sys/kernel/debug/mlx5/0000:08:00.0/commands/CREATE_MKEY

# measured COMMAND...: leaves the report on mlx5_0 in $OUT, and the card's count in $MADE.
measured() {
    local before
    before=$(card created)
    exits 0 frmr -j measure dev mlx5_0 --output report -- "$@"
    jq '.devices[0]' report >"$OUT"
    MADE=$(($(card created) - before))
}

# on_terminal KEYS COMMAND...: types the keys once the file "ready" exists.
on_terminal() {
    local keys="$1"
    shift
    rm -f ready
    { eventually [ -e ready ] && printf '%b' "$keys"; } | terminal "$@"
}

test_cold_warm_and_partly_warm_runs_have_the_cards_count() {
    mlx5_devices create_us=1000
    for run in 200:200 200:0 250:50; do
        write_job workload mlx5_0 "mr=${run%:*},65536,odp"
        measured job
        equal "${run#*:}" "$MADE"
        json_is "[\"counted\",$MADE,$MADE,0]" '[.outcome, .handles_created, .handles_at_least, .keys_refused]'
        json_is true ".wait_ns >= $MADE * 1000000 and (.wait_ns == 0) == ($MADE == 0)"
    done
    says 0 '^mlx5_0: 0 handles created, so no registration waited' frmr measure -- job
    err_lacks aging
}

test_handles_that_age_out_during_the_run_are_counted() {
    mlx5_devices
    write_job workload mlx5_0 mr=30,65536,odp
    rdma resource set frmr_pools dev mlx5_0 aging 1
    set -- sh -c 'job && until [ "$(cat "$0/live")" = 0 ]; do usleep 50000; done' "$CARD"
    measured "$@"
    json_is '[30,30]' '[.handles_created, .handles_at_least]'
    says 0 'mlx5_0: 0 to 30 handles created.*If they aged out.* aging 24h' frmr measure -- "$@"
}

test_keys_outside_the_pools_are_no_handles() {
    # An old card has no pools for regions of 256 MiB or more.
    mlx5_devices umr_extended_translation_offset=0
    before=$(card unpooled)
    measured sh -c 'workload mlx5_0 mr=1,268435456 mr=3,4096 >pid'
    holds [ "$(card unpooled)" -gt "$before" ]
    json_is "[$MADE,$(($(card unpooled) - before))]" '[.handles_created, .keys_outside_pools]'
    stop "$(cat pid)"
}

test_without_debugfs_it_is_a_lower_bound() {
    mlx5_devices
    write_job workload mlx5_0 mr=40,65536,odp
    umount /sys/kernel/debug
    run frmr measure -- job
    mount -t debugfs debug /sys/kernel/debug
    equal 40 "$(card created)"
    err_has 'mlx5_0: at least 40 handles created\. +This is a lower bound'
    says 0 'mlx5_0: the pools did not grow, which does not prove' unprivileged frmr measure -- true
}

test_counters_that_root_resets_give_a_lower_bound() {
    mlx5_devices
    write_job workload mlx5_0 mr=40,65536,odp
    says 0 'at least 40 handles.* were reset' frmr measure -- sh -c "echo >$KEYS/reset && job"
}

test_pins_made_during_the_run_get_no_advice() {
    mlx5_devices
    measured rdma resource set frmr_pools dev mlx5_0 pinned 0:10:0:0 25
    json_is '[25,25,[]]' '[.handles_created, .handles_for_pins, .next]'
}

test_refused_keys_are_named_and_are_in_the_metrics() {
    mlx5_devices budget=10
    measured sh -c '! workload mlx5_0 mr=11,65536,odp'
    refused=$(cat "$KEYS/failed")
    holds [ "$refused" -gt 0 ]
    json_is "[10,$refused,[\"frmr status dev mlx5_0\"]]" '[.handles_created, .keys_refused, .next]'
    succeeds frmr metrics
    out_has "^frmr_firmware_keys_failed_total\{device=\"mlx5_0\"\} $refused$"
    time=$(($(cat "$KEYS/n") * $(cat "$KEYS/average")))
    time=$(printf '%d.%09d' $((time / 1000000000)) $((time % 1000000000)))
    out_has "^frmr_firmware_key_wait_seconds\{device=\"mlx5_0\"\} $time$"
}

test_only_error_counters_that_moved_are_named() {
    mlx5_devices ack_timeouts=5
    timeouts() { rdma -j statistic show link mlx5_0/1 | jq '.[0].local_ack_timeout_err'; }
    before=$(timeouts)
    measured sh -c "echo 900 >$CARD/writes"
    json_is '[]' .error_counters
    measured sh -c "echo 12 >$CARD/ack_timeouts"
    json_is "[[1,\"local_ack_timeout_err\",$(($(timeouts) - before)),false]]" '[.error_counters[] | [.[]]]'
}

test_a_reload_gives_no_figure() {
    mlx5_devices
    write_job workload mlx5_0 mr=40,65536,odp
    measured sh -c '. /etc/helpers.sh && reload_mlx5 && job'
    json_is '["reloaded",null,null]' '[.outcome, .handles_created, .wait_ns]'
    says 0 'mlx5_0: it went away' frmr measure -- rmmod mlx5_ib
    says 0 'mlx5_0: it appeared' frmr measure -- insmod /mlx5_ib.ko
}

test_a_device_of_another_driver_has_no_count() {
    devices plain0
    says 0 '^plain0: it has no pools' frmr measure -- true
    err_lacks 'not know'
}

test_the_advice_runs_as_printed_and_means_one_device() {
    mlx5_devices
    for name in 'a;>ran' all -x "it's" "$(printf 'a\033b')"; do
        fresh_mlx5_boot
        write_job workload mlx5_0 mr=5,65536,odp
        measured sh -c 'job && rdma -- dev set mlx5_0 name "$0"' "$name"
        jq -r '.next[]' "$OUT" >advice
        succeeds traced sh -c "$(head -n 1 advice)"
        equal 1 "$(count_requests "$SET_POOLS")"
        exits 0 sh -c "$(tail -n 1 advice)"
        holds grep -q '08:00.0 pinned 0:10:0:0 5' /etc/rdma/frmr.conf
        holds [ ! -e ran ]
        rm -r /etc/rdma
    done
}

test_the_command_keeps_its_streams_signals_and_status() {
    mlx5_devices
    echo typed >input
    exits 7 frmr measure -- sh -c 'cat; echo "$@"; exit 7' sh -j --output x <input
    out_is "$(lines typed '-j --output x')"
    says 143 'handles created' frmr measure -- sh -c 'kill $$'
    says 127 "cannot run 'absent'" frmr measure -- absent
    says 126 "cannot run './input'" frmr measure -- ./input
    says 1 'cannot write absent/report' frmr measure --output absent/report -- touch ran
    holds [ ! -e ran ]
    says 5 'cannot write /dev/full' frmr measure --output /dev/full -- sh -c 'exit 5'
    for output in report /dev/stderr; do
        exits 0 frmr measure --output $output -- ls /proc/self/fd
        out_is "$(env ls /proc/self/fd)"
    done
    set -- grep -E '^Sig(Ign|Blk)' /proc/self/status
    exits 0 sh -c 'trap "" USR1; exec frmr measure -- "$@"' sh "$@"
    out_is "$(sh -c 'trap "" USR1; exec env "$@"' sh "$@")"
}

test_control_c_ends_the_command_and_the_report_follows() {
    mlx5_devices
    echo 'touch ready; exec sleep 100' >sleeper
    # As a session's leader, as a shell's job, and in a script.
    exits 130 on_terminal '\003' frmr measure -- sh sleeper
    out_has 'mlx5_0: 0 handles created'
    for shell in 'set -m' 'trap : INT'; do
        exits 0 on_terminal '\003' bash -c "$shell; frmr measure -- sh sleeper; echo status \$?"
        out_has 'mlx5_0: 0 handles created'
        out_has '^status 130'
    done
}

test_control_z_stops_the_job_and_the_command_reads_the_terminal() {
    mlx5_devices
    echo 'touch ready; read -r word; echo "read $word"' >reader
    exits 0 on_terminal '\032hello\n' bash -c 'set -m; frmr measure -- sh reader; echo status $?; fg'
    out_has '^status 148'
    out_has '^read hello'
    out_has 'mlx5_0: 0 handles created'
    exits 0 on_terminal '\032hello\n' frmr measure -- sh reader
    out_has '^read hello'
}

test_a_kill_reaches_the_command_and_the_report_follows() {
    mlx5_devices
    for signal in TERM=143 HUP=129 USR1=138; do
        rm -f ready
        frmr measure -- sh -c 'touch ready; exec sleep 100' 2>report &
        eventually [ -e ready ]
        kill "-${signal%=*}" $!
        finish $!
        equal "${signal#*=}" "$STATUS"
        holds grep -q 'mlx5_0: 0 handles created' report
    done
}

test_a_paused_command_goes_on_and_a_script_needs_no_first_line() {
    mlx5_devices
    echo 'echo $$ >pid; kill -STOP $$; exit "$1"' >job && chmod +x job
    frmr measure -- ./job 9 2>report &
    eventually [ -s pid ]
    eventually grep -q '^State:.T' "/proc/$(cat pid)/status"
    kill -CONT "$(cat pid)"
    finish $!
    equal 9 "$STATUS"
    exits 7 bash -c 'trap "" CHLD; exec frmr measure -- sh -c "exit 7"'
}

# The period starts at 5 seconds, so that without the advice every run would be cold.
test_after_the_first_advice_a_mixed_workload_stays_warm() {
    mlx5_devices
    rdma resource set frmr_pools dev mlx5_0 aging 5
    write_job regions mlx5_0 1000,4096,malloc 800,16384,malloc 700,65536,malloc \
        400,262144,malloc 100,1048576,malloc
    measured job
    json_is "$MADE" .handles_created
    cold=$MADE
    succeeds sh -c "$(jq -r '.next[0]' "$OUT")"
    sleep 11
    measured job
    first=$MADE
    measured job
    json_is "$MADE" .handles_created
    echo "handles created: $cold, then $first, then $MADE"
    holds [ $((MADE * 50)) -lt 3000 ]
}
