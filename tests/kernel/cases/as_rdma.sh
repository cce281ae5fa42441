# shellcheck shell=dash
# frmr under the name rdma, beside rdma itself.

# both_refuse WORDS...
both_refuse() {
    holds not rdma "$@" 2>/dev/null
    holds not "$FRMR" "$@" 2>/dev/null
}

# both_say PATTERN WORDS...: on one line of stderr.
both_say() {
    local pattern="$1" tool
    shift
    for tool in rdma "$FRMR"; do
        run "$tool" "$@"
        holds grep -q "$pattern" "$ERR"
    done
}

test_a_device_is_a_name_and_nothing_else() {
    link_as_rdma
    devices plain0 plain1 pools0
    interface=$(rdma -j link show plain0/1 | jq -r '.[0].netdev')
    for word in "$interface" 'p*' all; do
        both_refuse dev show "$word"
        both_refuse link show "$word/1"
        both_refuse resource show mr dev "$word"
        both_refuse resource set frmr_pools dev "$word" aging 5
        both_refuse statistic qp set link "$word/1" auto type on
        both_refuse link delete "$word"
        echo "link delete $word" >commands
        both_refuse -b commands
    done
    both_refuse resource set frmr_pools aging 5
    both_refuse statistic unset link plain0 optional-counters
    both_refuse statistic qp bind link plain0 lqpn 1
    equal 3 "$(rdma dev | wc -l)"
}

test_a_refusal_has_the_words_of_the_c_library() {
    link_as_rdma
    devices plain0 pools0
    interface=$(rdma -j link show plain0/1 | jq -r '.[0].netdev')
    ip netns add pod
    both_say 'Operation not supported' dev set plain0 netns pod
    both_say 'Device or resource busy' system set netns exclusive
    ip netns delete pod
    both_say 'File exists' link add plain0 type rxe netdev "$interface"
    both_say 'File exists' dev set plain0 name pools0
    both_say 'No such device' link add other type rxe netdev absent
    both_say 'Operation not supported' dev delete plain0
    both_say 'Invalid argument' resource set frmr_pools dev plain0 aging 5
    says 1 'Operation not permitted' unprivileged rdma link delete plain0
    says 1 'Operation not permitted' unprivileged "$FRMR" link delete plain0
}
