# shellcheck shell=dash
# status: firmware that is silent, full or slow, and handles that age out.

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

test_a_card_that_does_not_answer_is_found_within_ten_seconds() {
    healthy_card
    devices plain0
    card stalled_pd $(($(card pds) + 1))
    (workload mlx5_0 mr=8,65536 >/dev/null 2>&1 &)
    sleep 3
    # The reader sees the end of the output, though frmr cannot end yet.
    frmr -j status 2>&1 | { cat >status.json && : >ended; } &
    sleep 10
    holds [ -e ended ]
    equal "problem mlx5_0" "$(reported 'first(.findings[] | select(.id == "no-answer")) | "\(.level) \(.ifname)"')"
    equal ACTIVE "$(reported '.devices[] | select(.ifname == "plain0").ports[0].state')"
    equal 0 "$(reported '.devices[0].idle_handles')"
    follow no-answer
    frmr measure -- touch started 2>report &
    sleep 7
    holds [ -e started ]
    card stalled_pd 0
    wait
    holds grep -q 'mlx5_0: the card does not answer' report
}

# refused WORKLOAD...: the job fails between two health checks, and the second says so.
refused() {
    succeeds frmr status --check --state state
    exits 1 workload mlx5_0 "$@"
    exits 3 frmr -j status --check --state state
    cp "$OUT" status.json
    tells handles-refused 'once, since the last check \(status 0x[8f]'
}

test_idle_handles_take_the_room() {
    healthy_card
    start_regions mlx5_0 20,16777216,odp
    stop "$PID"
    card table_budget $(($(card table_bytes) + 1000))
    refused mr=4,4194304,odp
    follow handles-refused
    eventually card_has 0
    start mlx5_0 mr=4,4194304,odp
    finds handles-refused@mlx5_0
    succeeds frmr status --check --state state
}

test_pins_take_the_room() {
    healthy_card budget=50
    pin mlx5_0 0:100:0:0 50
    refused mr=1,4096,odp
    follow handles-refused
    eventually card_has 0
    start mlx5_0 mr=1,4096,odp
}

test_a_leak_takes_the_room_and_gets_no_advice_to_pin() {
    healthy_card budget=500
    start mlx5_0 name=leaky mr=500,4096
    refused mr=10,65536
    tells handles-refused "leaky \(pid $PID\) holds most"
    follow handles-refused
    out_has " leaky "
    finds handles-refused@mlx5_0
}

test_a_refusal_for_another_reason_is_no_lack_of_room() {
    healthy_card budget=20 budget_status=3
    start mlx5_0 mr=20,65536,odp
    succeeds frmr status --check --state state
    exits 1 workload mlx5_0 mr=1,4194304,odp
    succeeds frmr status --check --state state
    finds handles-refused@mlx5_0
    tells handles-refused 'status 0x3.* does not mean a lack of room'
}

test_slow_firmware() {
    healthy_card create_us=150000
    start mlx5_0 mr=12,65536,odp
    succeeds frmr -j status --check
    cp "$OUT" status.json
    tells slow-firmware 'Firmware has been slow'
    follow slow-firmware
}

test_handles_that_age_out_between_jobs() {
    healthy_card
    for _ in 1 2 3; do
        start_regions mlx5_0 90,65536,odp
        stop "$PID"
        rdma resource set frmr_pools dev mlx5_0 aging 1
        eventually card_has 0
        put_off_aging mlx5_0
    done
    finds handles-age-out@mlx5_0
    follow handles-age-out
    created=$(card created)
    for _ in 1 2; do
        start_regions mlx5_0 90,65536,odp
        stop "$PID"
    done
    equal $((created + 90)) "$(card created)"
}
