# shellcheck shell=dash
# Seeded random commands on pools that overlap.

COMMANDS_PER_BOOT=50

# Leaves a key in $KEY, and in $POOL the same without the flag that the driver drops.
random_key() {
    local blocks
    random 5 && random $((4 << NUMBER))
    blocks=$(printf %x $((NUMBER + 1)))
    random 8
    case $NUMBER in
    0) KEY=0:$blocks:9:0 POOL=0:$blocks:8:0 ;;
    1) KEY=0:$blocks:1:0 POOL=0:$blocks:0:0 ;;
    *) KEY=0:$blocks:0:0 POOL=$KEY ;;
    esac
}

# Leaves "KEY COUNT" in $PIN. Some counts take several strides.
random_pin() {
    random_key
    random 8
    case $NUMBER in 0) random 1 ;; 1) random 900 ;; *) random 30 ;; esac
    PIN="$KEY $NUMBER"
}

# Leaves " KEY=PIN" for every pool in $NOW, and what was there in $BEFORE.
look() {
    BEFORE=$NOW NOW=' '
    # shellcheck disable=SC2046
    set -- $(rdma resource show frmr_pools)
    while [ $# -gt 0 ]; do
        [ $(($6 + $8)) -ge "${12}" ] || fail "$4 is short of its pin"
        NOW="$NOW$4=${12} "
        shift 12
    done
}

# Leaves " KEY=PIN" for each pin that the last look found changed in $CHANGED.
find_changes() {
    local pair
    CHANGED=
    for pair in $NOW; do
        case $pair/$BEFORE in
        *" $pair "*) ;;
        *" ${pair%=*}="* | *=[1-9]*/*) CHANGED="$CHANGED $pair" ;;
        esac
    done
}

# Each of these may be refused, but none is a wrong command line.
random_set() {
    random_pin
    # shellcheck disable=SC2086
    run frmr set pinned $PIN
    holds [ "$STATUS" -le 1 ]
    [ "$STATUS" -ne 0 ] || TAKEN=$((TAKEN + 1))
}

random_apply() {
    local prune=
    for _ in 1 2 3 4; do
        random_pin
        echo "pinned $PIN"
    done >settings
    random 3 && [ "$NUMBER" -ne 0 ] || prune=--prune
    run frmr apply settings $prune
    holds [ "$STATUS" -le 1 ]
}

random_flush() {
    run frmr flush
    holds [ "$STATUS" -le 1 ]
}

watched_set() {
    look
    random_set
    look
    find_changes
    case $STATUS/$BEFORE/$CHANGED in
    */) ;;
    0/*/" "*" "*) fail "several pins changed:$CHANGED" ;;
    0/*" $POOL="*/*) equal " $POOL=${PIN#* }" "$CHANGED" ;;
    0/*) equal "${PIN#* }" "${CHANGED#*=}" ;;
    *) fail "it failed, and these pins changed:$CHANGED" ;;
    esac
}

watched_flush() {
    look
    random_flush
    look
    find_changes
    equal "" "$CHANGED"
}

# The same pins as random_set, but as the kernel takes them.
careless_set() {
    random_pin
    # shellcheck disable=SC2086
    pin rocep0 $PIN
}

# boots FIRST_SEED LAST_SEED SET APPLY FLUSH: random commands, between which regions come and go.
boots() {
    local boot step
    TAKEN=0 NOW=
    devices rocep0
    for boot in $(seq "$1" "$2"); do
        seed "$boot"
        for step in $(seq "$COMMANDS_PER_BOOT"); do
            random 4
            if [ "$NUMBER" -eq 0 ]; then
                random_key && random 20
                hold rocep0 "$POOL" $((NUMBER + 1))
            fi
            random 10
            case $NUMBER in [0-5]) "$3" ;; [6-8]) "$4" ;; *) "$5" ;; esac
            [ $((step % 10)) -ne 0 ] || use_every_handle rocep0
        done
        [ "$(driver undersized)" -eq 0 ] || { echo "seed $boot made undersized handles" && return; }
        fresh_boot rocep0
    done
}

test_2000_commands_make_no_undersized_handle() {
    boots 1 $((2000 / COMMANDS_PER_BOOT)) random_set random_apply random_flush
    equal 0 "$(driver undersized)"
    # Refusing everything would be safe too.
    holds [ "$TAKEN" -ge 300 ]
}

test_set_and_flush_change_no_bystander() {
    boots 101 106 watched_set random_apply watched_flush
    holds [ "$TAKEN" -ge 40 ]
}

test_the_same_pins_sent_carelessly_do_make_undersized_handles() {
    boots 1 1 careless_set true true >verdict
    holds [ "$(driver undersized)" -gt 0 ]
    driver undersized 0
}
