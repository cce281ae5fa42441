# shellcheck shell=dash
# A kernel that refuses: each error names its cause and the way out.

# The lab's kernel has RDMA built in, so strace answers as one without it does.
test_no_rdma_in_the_kernel() {
    says 1 'no RDMA support: load ib_core.*--from' \
        traced -e inject=socket:error=EPROTONOSUPPORT frmr show
}

test_a_device_without_pools() {
    devices plain0
    says 1 'plain0: no FRMR pools.*mlx5' frmr set aging 5
    says 1 'plain0: no FRMR pools' frmr set pinned 0:4:0:0 1
    devices rocep1
    says 1 'plain0: no FRMR pools' frmr set dev plain0 aging 5
}

test_no_privilege() {
    devices rocep0
    idle rocep0 0:4:0:0 5
    echo 'pinned 0:4:0:0 9' >settings
    for words in 'set aging 5' 'set pinned 0:4:0:0 1' 'set pinned 0:40:1:0 1' flush \
        'apply settings' '-r show cq'; do
        # shellcheck disable=SC2086
        says 1 'needs CAP_NET_ADMIN: run as root' unprivileged frmr $words
    done
    says 1 'needs CAP_NET_ADMIN' unshare -r frmr set aging 5
    err_has 'user namespace'
    err_lacks 'run as root'
}

test_a_key_that_is_refused() {
    devices rocep0
    says 1 'the driver refuses this key' frmr set pinned 2:4:0:0 1
    says 1 'the driver refuses this key' frmr set pinned 0:80000:0:0 1
    says 1 'does not know the access flags 400' frmr set pinned 0:4:401:0 1
    silent rdma resource show frmr_pools
}
