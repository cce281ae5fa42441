# shellcheck shell=sh disable=SC2034
# What an ordinary user sees: no memory keys, and no raw dumps.
still_device mlx5_0
regions_and_queues mlx5_0
pin mlx5_0 0:10:0:0 8

AS=unprivileged
capture
ask_all "" -j
