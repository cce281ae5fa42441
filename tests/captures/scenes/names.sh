# shellcheck shell=sh disable=SC2034
# Names that a terminal, a JSON parser or Prometheus would act on.
device="a\"b\\c$(printf '\033')[1m"
still_device mlx5_0
for name in 'say "hi"' 'back\\slash' '\033[31mred' 'two\nlines' 'tab\there' 'bad\377\376' \
    'gr\303\274n' '\302\233c1' '[ib_core]' ''; do
    # shellcheck disable=SC2059
    start mlx5_0 "name=$(printf "$name")" mr=1,4096
done
rdma dev set mlx5_0 name "$device"

capture
ask resource show ctx
ask resource show frmr_pools
