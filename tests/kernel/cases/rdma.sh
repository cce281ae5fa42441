# shellcheck shell=dash
# frmr beside the real rdma, on the stand-in with real clients, and on the real mlx5 driver.

# shellcheck disable=SC2034 # The lists use these variables.
set_the_scene() {
    devices rocep0 rocep1 plain2
    ip address add 2001:db8::1/128 dev dummy_1 nodad
    start rocep0 name=main mr=2,65536 mr=1,4096,odp mr=1,0,implicit mr=1,53687091200,odp \
        mr=1,2147483648,odp mr=1,8192,atomic mr=3,8192,atomic+relaxed \
        srq=3 srq=3,gaps srq=0 qp=1,ud qp=1,uc qp=1,reset \
        listen=192.0.2.1,7000 listen=192.0.2.1,7001,udp listen=2001:db8::1,7002 \
        listen=0.0.0.0,7003 listen=192.0.2.1,7004,ib thread 'name=a worker' mr=1,4096 cq=1
    MAIN=$PID
    RKEY=$(rdma resource show mr dev rocep0 mrn 1 | cut -d ' ' -f 6)
    start rocep1 mr=2,4096 qp=1 orphan
    start_clients rocep0 192.0.2.1
    pin rocep0 0:1000:0:0 250
    pin rocep1 0:ab:0:0 3
    hold rocep0 0:20:0:1 3
    hold rocep0 0:10:0:0 4 5
    hold rocep1 1:8:0:0 1
    hold rocep1 100000001:8:0:0 1
}

# shellcheck disable=SC2034
set_the_mlx5_scene() {
    mlx5_devices
    start mlx5_0 name=main mr=2,65536 mr=1,4096,odp mr=1,0,implicit mr=1,8192,atomic \
        srq=3 srq=2,gaps qp=1,ud qp=1,uc qp=1,reset listen=0.0.0.0,7003
    MAIN=$PID
    UC=$(qp_number mlx5_0 'type UC')
    start_regions mlx5_0 2,65536,dmabuf+relaxed 1,8192,tph 1,4096,implicit 2,40000,malloc+relaxed
    start_mlx5_objects
    DC=$PID
    UMR=$(qp_number mlx5_0 REG_UMR)
    DCI=$(qp_number mlx5_0 DCI)
    start mlx5_1 mr=2,4096 qp=1
    pin mlx5_0 0:1000:0:0 25
    pin mlx5_1 0:ab:0:0 3
}

test_every_line_of_the_list_for_the_stand_in() {
    set_the_scene
    holds [ "$(entries rdma | grep -c '^same ')" -ge 150 ]
    compare rdma
    driver details 1
    compare rdma_details
}

test_every_line_of_the_list_for_mlx5() {
    set_the_mlx5_scene
    holds [ "$(entries rdma_mlx5 | grep -c '^same ')" -ge 60 ]
    compare rdma_mlx5
}

test_every_request_by_id_on_mlx5() {
    set_the_mlx5_scene
    compare rdma_mlx5_ids
}

test_a_capture_replays_every_line_of_the_list() {
    set_the_scene
    driver details 1
    replay rdma rdma_details
    says 1 'cannot tell its raw entries apart' frmr --from saved -r resource show mr dev rocep0 mrn 1
}

test_a_capture_of_mlx5_replays_its_lists() {
    set_the_mlx5_scene
    replay rdma_mlx5 rdma_mlx5_ids
}

test_frmrs_own_words_list_the_same() {
    set_the_scene
    for options in '' -j -d '-j -p -d' -o; do
        for object in frmr_pools qp cm_id cq pd ctx srq 'mr mrlen 1-65536 mrn 0-1,5-99' summary; do
            # shellcheck disable=SC2086
            rdma $options resource show ${object%summary} >theirs
            # shellcheck disable=SC2086
            succeeds frmr $options show $object
            same_files theirs "$OUT"
        done
    done
    rdma resource show qp link rocep0/1 >theirs
    succeeds frmr show qp dev rocep0/1
    same_files theirs "$OUT"
}

test_batch_files() {
    devices rocep0 plain1
    start rocep0 mr=2,65536 srq=2
    cat >commands <<'END'
# a comment, and then a blank line

resource show
res show frmr_pools   # a comment after a command
resource set frmr_pools dev rocep0 aging 100000
resource show \
    mr dev "rocep0"
	resource	show	'srq'
END
    both_run 0 -b commands
    both_run 0 --batch commands -d
    both_run 0 -b -
    both_run 0 -j -b commands

    lines 'resource show pd' 'resource show cq dev absent' 'resource show ctx' >commands
    both_run 1 -b commands
    err_has 'commands:2: unknown device'
    out_lacks '^dev rocep0 ctxn'
    both_run 1 -f -b commands
    out_has '^dev rocep0 ctxn'
    both_run 1 --force -b -
}

# first_value FIELD: as the listing in the file "all" prints it, but for an address's port.
first_value() {
    case $1 in
    *-addr) sed -n "s/.* $1 \([^ ]*\):[0-9]* .*/\1/p" all ;;
    *-port) sed -n "s/.* ${1%port}addr [^ ]*:\([0-9]*\) .*/\1/p" all ;;
    *) sed -n "s/.* $1 \([^ []*\) .*/\1/p" all ;;
    esac | head -n 1
}

test_every_field_in_the_help_keeps_and_drops_a_row() {
    set_the_scene
    unseen=
    for object in pools qp cm_id cq mr pd ctx srq owner; do
        frmr -dd -o show $object >all
        for field in $(frmr help $object | sed -n 's/^  \([^ ]*\) .*/\1/p'); do
            value=$(first_value "$field")
            # No row prints its process, so that comes from the thread.
            [ "$field" != process ] || value=$(sed -n 's/^Tgid:\t//p' "/proc/$(first_value pid)/status")
            [ -n "$value" ] || { unseen="$unseen $object.$field" && continue; }
            succeeds frmr -dd -o show $object "$field" "$value"
            holds [ -s "$OUT" ]
            # Every row of the lab's has the same value in these.
            case $object.$field in
            cq.adaptive-moderation) succeeds frmr show cq "$field" on ;;
            srq.type) succeeds frmr show srq "$field" XRC ;;
            esac
            holds [ "$(wc -l <"$OUT")" -lt "$(wc -l <all)" ]
        done
    done
    equal " qp.subtype mr.iova pd.unsafe_global_rkey srq.cqn" "$unseen"
}
