# shellcheck shell=sh
# More pools than one datagram holds.
still_device mlx5_0
for vendor_key in $(seq 450); do hold mlx5_0 "$vendor_key:10:0:0" 1; done

capture
ask resource show frmr_pools
