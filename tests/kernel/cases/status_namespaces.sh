# shellcheck shell=dash
# status where devices belong to one network namespace each. That mode outlasts a test.

# shellcheck source=../guest/status.sh
. "$SUITE/guest/status.sh"

test_the_devices_are_in_another_namespace() {
    healthy_card
    finds "" unshare -n
    eventually rdma system set netns exclusive 2>/dev/null
    finds other-namespace! unshare -n
    finds ""
}

test_a_function_that_went_to_a_pod_does_not_lack_its_driver() {
    eventually rdma system set netns exclusive 2>/dev/null
    healthy_card
    ip netns add pod
    rdma dev set mlx5_1 netns pod
    finds other-namespace
    finds "" nsenter -n/run/netns/pod
    equal mlx5_1 "$(reported '.devices[].ifname')"
    ip netns delete pod
}

test_an_unbound_function_is_not_blamed_on_the_namespace() {
    eventually rdma system set netns exclusive 2>/dev/null
    healthy_card
    unbind 0000:08:00.1
    finds no-driver!
    unbind 0000:08:00.0
    finds 'no-driver! no-driver!'
}
