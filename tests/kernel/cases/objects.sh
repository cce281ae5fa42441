# shellcheck shell=dash
# Listings of contexts, regions and the rest: what rdma has no answer for, and what they must survive.

test_a_region_shows_its_kind_of_on_demand_paging() {
    devices rocep0
    start rocep0 name=holder mr=1,4096 mr=1,50000000,odp mr=1,0,implicit
    succeeds frmr show mr
    equal "$(lines "comm holder" "odp explicit comm holder" "odp implicit comm holder")" \
        "$(sed "s/.* pid $PID //; s/ $//" "$OUT")"
    succeeds frmr -j show mr
    json_is '[null,"explicit","implicit"]' 'map(.odp)'
    prints "dev rocep0 mrn 1 mrlen 50000000 pdn 1 pid $PID odp explicit comm holder" \
        unprivileged frmr show mr odp explicit
    succeeds frmr resource show mr
    out_lacks odp
}

test_long_regions_print_and_filter_exactly() {
    devices rocep0
    start rocep0 mr=1,2147483648,odp mr=1,53687091200,odp mr=1,0,implicit mr=1,4294967295,odp
    for length in 2147483648 53687091200 18446744073709551615; do
        succeeds frmr show mr mrlen $length
        out_lines 1
        out_has " mrlen $length "
        succeeds frmr -j show mr mrlen $length
        out_has "\"mrlen\":$length,"
    done
    silent frmr show mr mrlen 18446744073709551614
}

test_a_filter_narrows_the_queue_pairs_of_an_srq() {
    devices rocep0
    # The first has 17-20 and the second 22-24.
    start rocep0 srq=4 qp=1 srq=3
    succeeds frmr -j show srq lqpn 18-22
    json_is '[["18-20"],["22"]]' 'map(.lqpn)'
    succeeds frmr -j show srq lqpn 19
    json_is '[["19"]]' 'map(.lqpn)'
    silent frmr show srq lqpn 21
}

test_one_id_is_asked_for_and_a_dump_stands_in() {
    devices rocep0
    start rocep0 mr=3000,4096
    prints "$(rdma resource show mr dev rocep0 mrn 2999 | xargs)" traced frmr show mr mrn 2999
    holds [ "$(grep -c ' recv' trace)" -le 4 ]
    equal 1 "$(count_requests "$GET_REGIONS")"
    silent frmr show mr mrn 3000
    # The kernel finds no GSI queue pair by its number.
    prints "$(rdma resource show qp type GSI | xargs)" frmr show qp lqpn 1
}

test_a_row_without_an_owner_is_nobodys() {
    devices rocep0
    start rocep0 mr=1,4096 orphan
    prints "dev rocep0 mrn 0 mrlen 4096 pdn 1" unprivileged frmr show mr
    succeeds frmr -j show mr
    json_is '[[false,false]]' 'map([has("pid"), has("comm")])'
    silent frmr show mr pid 0
}

test_an_empty_name_is_no_error() {
    devices rocep0
    start rocep0 name=
    prints "dev rocep0 ctxn 0 pid $PID comm" frmr show ctx
    succeeds frmr -j show ctx
    json_is '[""]' 'map(.comm)'
}

test_without_proc_there_is_a_pid_and_no_name() {
    devices rocep0
    start rocep0 mr=1,4096
    umount /proc
    prints "dev rocep0 ctxn 0 pid $PID" frmr show ctx
    prints "dev rocep0 pid $PID pd 1 cq 1 qp 0 cm_id 0 mr 1 ctx 1 srq 0 bytes 4096" frmr show owner mr 1
}

test_driver_attributes_stay_inside_their_row() {
    devices rocep0
    start rocep0 mr=2,4096 srq=2 listen=192.0.2.1,7000
    driver details 1
    for object in qp cm_id cq mr srq; do
        succeeds frmr -j -dd show $object
        json_is "$(rdma resource show $object | wc -l)" length
        json_is '[["some words",4000000000,48879,77,2748,-5,-6]]' \
            'map([.drv_text, .drv_u32, .drv_x32, .drv_u64, .drv_x64, .drv_s32, .drv_s64]) | unique'
    done
}

test_a_device_that_vanishes_in_mid_run_is_named() {
    devices rocep0 rocep1 rocep2
    start rocep0 mr=3000,4096
    start rocep2 mr=2,4096
    mkfifo pipe
    frmr -j show mr >pipe 2>complaint &
    # The first device's rows fill the pipe, so frmr waits there.
    { dd bs=1 count=1 status=none && rdma link delete rocep1 && cat; } <pipe >"$OUT"
    finish $!
    equal 1 "$STATUS"
    equal "frmr: rocep1: the device has been removed" "$(cat complaint)"
    json_is '[3000,2]' 'group_by(.ifname) | map(length)'
}

test_any_listing_runs_in_two_mebibytes() {
    devices rocep0
    start rocep0 mr=20000,4096 srq=300,gaps cq=300 pd=300 listen=192.0.2.1,7000
    for vendor in $(seq 2000); do hold rocep0 "$vendor:8:0:0" 1; done
    for object in pools summary owner qp cm_id cq mr pd ctx srq; do
        for form in -dd '-j -p' -t; do
            # shellcheck disable=SC2086
            frmr $form show $object >unlimited
            holds [ -s unlimited ]
            succeeds sh -c "ulimit -v 2048 && exec frmr $form show $object"
            same_files unlimited "$OUT"
        done
    done
    succeeds frmr show mr
    out_lines 20000
}

test_every_table_has_a_header_and_a_line_for_each_row() {
    devices rocep0
    start rocep0 mr=3,4096 mr=1,53687091200,odp srq=3 listen=192.0.2.1,7000
    for object in qp cm_id cq mr pd ctx srq; do
        succeeds frmr -t show $object
        out_lines $(($(rdma resource show $object | wc -l) + 1))
        out_has '^(DEV|LINK) .* COMM'
    done
    succeeds frmr --table show mr
    equal 1 "$(sed -En 's/(MRLEN| 4096| 53687091200) .*/\1/p' "$OUT" | awk '{ print length }' | uniq | wc -l)"
}
