# shellcheck shell=dash
# Bad input, and a kernel that refuses: each error names its cause and the way out.

test_a_wrong_command_line_sends_nothing() {
    devices rocep0
    while IFS='|' read -r words pattern; do
        # shellcheck disable=SC2086
        says 2 "$pattern" traced frmr $words
        holds not grep -q ' sendto' trace
        holds [ ! -s "$OUT" ]
    done <<'END'
shwo|unknown word 'shwo'.* show, set
sh|unknown word 'sh'
show pool|unknown word 'pool'.* pools
show mr length 5|unknown word 'length'.* mrlen
show mr mrlen|'mrlen' needs a value
show mr mrlen big|'big'
show --jsno|jsno
link add rocep1 type rxe|ends too soon.* netdev
dev set rocep0 adaptive-moderation maybe|unknown word 'maybe'.* on, off
system set netns private|unknown word 'private'.* shared, exclusive
statistic qp set link rocep0/1 auto colour on|unknown mode 'colour'
statistic qp bind link rocep0/1 lqpn many|'many'
set|ends too soon.* aging, pinned
set agign 5|unknown word 'agign'.* aging
set aging 0|cannot be 0.*frmr flush
set aging 4294968|the most is 4294967 seconds
set aging 1194h|the most is 4294967 seconds
set aging 5d|'5d' is not a duration
set aging 1.5|whole seconds
set aging 5 pinned 0:4:0:0|needs a value
set aging 5 pinned 0:4:0 1|lacks ats
set pinned 0:4 1|lacks access_flags
set pinned 0 1|lacks num_dma_blocks
set pinned g:4:0:0 1|vendor_key 'g' is not a hexadecimal
set pinned 0::0:0 1|num_dma_blocks '' is not a hexadecimal
set pinned 0:4:z:0 1|access_flags 'z' is not a hexadecimal
set pinned 0:4:0:y 1|ats 'y' is not a hexadecimal
set pinned 10000000000000000:4:0:0 1|vendor_key is out of range
set pinned 0:10000000000000000:0:0 1|num_dma_blocks is out of range
set pinned 0:4:100000000:0 1|access_flags is out of range
set pinned 0:4:0:2 1|ats is out of range
set pinned 0:4:0:0:5 1|more than four parts
set pinned 0:4:0:0 25,000|'25,000' is not a whole number
set pinned 0:4:0:0 4294967296|out of range
flush key 0:4|lacks access_flags
END
}

test_help_and_version_need_no_socket() {
    for words in -h help -V 'help set' 'help mr' 'resource help'; do
        # shellcheck disable=SC2086
        succeeds traced frmr $words
        out_has frmr
        holds not grep -q ' socket' trace
    done
}

# The lab's kernel has RDMA built in, so strace answers as one without it does.
test_no_rdma_in_the_kernel() {
    says 1 'no RDMA support: load ib_core.*--from' \
        traced -e inject=socket:error=EPROTONOSUPPORT frmr show
}

test_no_devices() {
    for words in 'set aging 5' 'set pinned 0:4:0:0 1' 'show dev rocep0' flush save suggest; do
        # shellcheck disable=SC2086
        says 1 "no RDMA devices: load the card's driver" frmr $words
    done
}

test_an_unknown_device() {
    devices rocep0 plain1
    for words in show 'show mr' watch flush save suggest 'set aging 5'; do
        # shellcheck disable=SC2086
        says 1 "unknown device 'mlx5_0'; the devices are rocep0, plain1" frmr $words dev mlx5_0
    done
    says 1 'no port 2' frmr show qp link rocep0/2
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

test_a_missing_file() {
    devices rocep0
    says 1 '/etc/rdma/frmr.conf.*No such file' frmr apply
    says 1 'absent.*No such file' frmr --from absent show
    says 1 'absent.*No such file' frmr -b absent
    says 1 'absent/pools.*No such file' frmr show --output absent/pools
}
