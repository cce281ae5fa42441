# shellcheck shell=dash
# Names with quotes, backslashes, escapes, newlines and invalid UTF-8 stay inert text.

# The same bytes name a device and a process. 0xc2 0x9b is a control sequence's other start.
set_the_scene() {
    NAME=$(printf 'a"\\\033[m\n\t\377\302\233#z')
    devices rocep0
    start rocep0 "name=$NAME" mr=1,4096 srq=1 listen=192.0.2.1,7000
    pin rocep0 0:1:0:0 4
    rdma dev set rocep0 name "$NAME"
}

is_inert() { [ -z "$(cat "$OUT" "$ERR" | tr -d '\n -~')" ]; }

test_in_text_and_tables_each_row_stays_on_its_line() {
    set_the_scene
    for object in pools summary qp cm_id cq mr pd ctx srq owner; do
        rows=$(frmr -j show $object | jq length)
        succeeds frmr show $object
        holds is_inert
        out_lines "$rows"
        out_has 'a".*#z'
        succeeds frmr -t show $object
        holds is_inert
        out_lacks '^[^a]*#z'
    done
}

test_in_json_they_parse_and_keep_their_control_characters() {
    set_the_scene
    for words in '-j show ctx' '-j -p show mr' '-j show owner mr 1' '-j resource show srq'; do
        # shellcheck disable=SC2086
        succeeds frmr $words
        holds is_inert
        json_is '["a\"\\\u001b[m\n\t"]' '.[0] | [.ifname[:8], .comm[:8]] | unique'
    done
    succeeds frmr -j watch --count 1
    holds is_inert
    json_is 1 '.pools | length'
}

test_in_errors_events_and_replays() {
    set_the_scene
    says 1 'unknown device' frmr show dev "x$NAME"
    holds is_inert
    equal 1 "$(wc -l <"$ERR")"
    succeeds frmr watch --count 1
    holds is_inert
    out_lines 1
    frmr show ctx dev "$NAME" >live
    silent frmr capture --output saved
    succeeds frmr --from saved show ctx
    same_files live "$OUT"
}
