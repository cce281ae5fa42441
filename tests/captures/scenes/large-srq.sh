# shellcheck shell=sh
# An SRQ that hangs rdma, and after it one that no datagram holds. The queue
# pairs' own dumps (commands 10 and 19) are cut out, since they take a megabyte.
still_device mlx5_0
still_device mlx5_1
start mlx5_0 name=large srq=700,gaps
rdma -j resource show qp link mlx5_0 |
    jq -r '[.[] | select(.type == "RC").lqpn] | "$ first and last lqpn\n\(min) \(max)"' >"$OUT.txt"
start mlx5_0 name=oversized srq=3000,gaps
start mlx5_1 name=small srq=2

capture 2>/dev/null || true
mv "$OUT.pcap" whole.pcap
tcpdump -Z root -r whole.pcap -w "$OUT.pcap" 'link[20:2] != 0x0a14 and link[20:2] != 0x1314' 2>/dev/null
# The last note, of 64 bytes, holds its own offset, by which frmr would notice the cut.
end=$(($(wc -c <"$OUT.pcap") - 64))
printf '%02x' $((end & 255)) $((end >> 8 & 255)) $((end >> 16)) 0 | xxd -r -p |
    dd of="$OUT.pcap" bs=1 seek=$((end + 52)) conv=notrunc 2>/dev/null
ask resource show srq dev mlx5_1
