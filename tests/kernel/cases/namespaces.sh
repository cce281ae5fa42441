# shellcheck shell=dash
# Devices that belong to one network namespace each. That mode outlasts a test, hence a guest of their own.

test_a_missing_device_may_be_in_another_namespace() {
    rdma system set netns exclusive
    mlx5_devices
    for words in 'show dev mlx5_0' 'set aging 5' flush; do
        # shellcheck disable=SC2086
        says 1 'network namespace' unshare -n frmr $words
        err_lacks "load the card's driver"
    done
    says 1 "unknown device 'mlx5_7'.*network namespace" frmr show dev mlx5_7
}

# An agent enters only the pod's network namespace, so /sys is still the host's.
test_sys_is_believed_only_for_the_device_that_it_describes() {
    rdma system set netns exclusive
    mlx5_devices
    ip netns add pod
    rdma dev set mlx5_1 netns pod
    in_pod rdma dev set mlx5_1 name mlx5_0
    echo 'dev 0000:08:00.0 pinned 0:100:0:0 20' >settings
    says 1 "unknown device '0000:08:00.0'" in_pod frmr apply settings
    equal 0 "$(card created)"

    in_pod rdma resource set frmr_pools dev mlx5_0 pinned 0:10:0:0 3
    succeeds in_pod frmr save
    equal 'dev 0200:0000:0000:0011 pinned 0:10:0:0 3' "$(settings_in "$OUT")"
}

in_pod() { nsenter -n/run/netns/pod "$@"; }
