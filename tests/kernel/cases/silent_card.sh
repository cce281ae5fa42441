# shellcheck shell=dash
# The firmware of mlx5_0 stops answering, beside a device that works.

stop_firmware() {
    mlx5_devices port_state=4,4
    devices rocep0
    hold rocep0 0:10:0:0 5
    card stalled_pd $(($(card pds) + 1))
    (workload mlx5_0 mr=8,65536 >/dev/null 2>&1 &)
    sleep 3
}

# in_background NAME WORD...: the file NAME appears once frmr's output has ended. frmr itself cannot end yet.
in_background() {
    local name="$1"
    shift
    frmr "$@" 2>&1 | { cat >"$name.new" && mv "$name.new" "$name"; } &
}

test_every_command_serves_the_other_device_within_ten_seconds() {
    stop_firmware
    in_background link link
    in_background statistic statistic
    in_background qp show qp
    in_background watch watch --count 2
    in_background metrics metrics
    in_background set set dev all pinned 0:40:0:0 5
    in_background capture capture --output saved
    sleep 10
    for name in link statistic qp watch metrics set capture; do
        holds grep -q 'mlx5_0: the card does not answer' $name
        [ $name = capture ] || holds grep -q rocep0 $name
    done
    holds grep -qx 'frmr_device_up{device="mlx5_0"} 0' metrics
    succeeds frmr -j status --from saved
    json_is '"mlx5_0"' 'first(.findings[] | select(.id == "no-answer")).ifname'
    card stalled_pd 0
    wait
}

test_a_line_for_another_device_is_not_held_up() {
    stop_firmware
    lines 'dev absent0 aging 5' 'dev dummy_1 pinned 0:40:0:0 3' 'dev rocep0 pinned 0:100:0:0 4' >settings
    started=$(seconds)
    says 1 "unknown device 'absent0'" frmr apply settings
    holds [ $(($(seconds) - started)) -lt 5 ]
    equal "0:100:0:0=4 0:40:0:0=3" "$(pins rocep0)"
    card stalled_pd 0
}
