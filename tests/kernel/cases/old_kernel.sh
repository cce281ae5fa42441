# shellcheck shell=dash
# For a kernel from before pools: LAB_KERNEL=trixie suite BINARY old_kernel

test_pool_commands_name_the_kernel_they_need() {
    devices plain0
    echo 'aging 5' >settings
    for words in show 'set aging 5' 'set pinned 0:4:0:0 1' 'apply settings' flush save suggest watch; do
        # shellcheck disable=SC2086
        says 1 'no FRMR pools: they need Linux 7.1' frmr $words
    done
}

test_other_objects_list_as_in_rdma_live_and_replayed() {
    devices plain0
    start plain0 mr=2,4096 srq=3 listen=192.0.2.1,7000
    silent frmr capture --output saved
    for object in plain0 qp cm_id cq mr pd ctx srq; do
        rdma resource show $object >expected
        holds [ -s expected ]
        succeeds frmr resource show $object
        same_files expected "$OUT"
        succeeds frmr --from saved resource show $object
        same_files expected "$OUT"
    done
}

test_metrics_still_give_the_summaries() {
    devices plain0
    succeeds frmr metrics
    out_has '^frmr_resources\{device="plain0",type="qp"\} 1$'
    out_has '^frmr_device_up\{device="plain0"\} 1$'
    out_lacks '^frmr_pool'
}
