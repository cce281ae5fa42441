# shellcheck shell=sh
# Devices, ports, counters and settings on software RoCE, with one port down.
still_device rocep0
add_device plain1
ip link set dummy_2 down
start rocep0 mr=2,4096

ibv_rc_pingpong -d rocep0 -g 1 -n 3 --events >/dev/null &
sleep 1
ibv_rc_pingpong -d rocep0 -g 1 -n 3 --events 127.0.0.1 >/dev/null
wait $!

capture
ask_about_ports dev link statistic "statistic mode" "statistic qp show" "statistic show mr"
ask system
ask -o system
ask system show privileged-qkey
ask dev show plain1
ask link show plain1/1
ask statistic show link rocep0/1
