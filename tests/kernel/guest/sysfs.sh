# shellcheck shell=dash
# A built /sys, in which the stand-in's devices are kinds of function that the card lacks.

FAKED_DIRECTORYS="/sys/class/infiniband /sys/bus/pci/devices /sys/devices"

# fake_sys DEV=PARENT...: lays it over the real one, until real_sys. PARENT is a PCI address,
# ADDRESS^PF for a virtual function, or ADDRESS/mlx5_core.sf.N@SFNUM for a sub-function.
fake_sys() {
    local directory pair name parent path address
    for directory in $FAKED_DIRECTORYS; do mount -t tmpfs fake "$directory"; done
    for pair; do
        name=${pair%=*} parent=${pair#*=}
        path=devices/pci0000:50/${parent%[@^]*} address=${parent%%[/^]*}
        mkdir -p "/sys/$path/infiniband/$name"
        ln -s "../../../${path##*/}" "/sys/$path/infiniband/$name/device"
        ln -s "../../$path/infiniband/$name" /sys/class/infiniband/
        ln -sfn "../../../devices/pci0000:50/$address" "/sys/bus/pci/devices/$address"
        rdma dev show "$name" | sed 's/.* node_guid \([^ ]*\) .*/\1/' >"/sys/class/infiniband/$name/node_guid"
        case $parent in
        *^*) ln -s "../${parent#*^}" "/sys/$path/physfn" ;;
        *@*) echo "${parent#*@}" >"/sys/$path/sfnum" ;;
        esac
    done
}

# shellcheck disable=SC2086
real_sys() { umount $FAKED_DIRECTORYS; }

# twins NAME...: devices that all have one GUID.
twins() {
    local name
    for name; do
        ip link add "dummy_$name" address 02:00:00:00:00:77 type dummy
        ip link set "dummy_$name" up
        rdma link add "$name" type rxe netdev "dummy_$name"
        put_off_aging "$name"
    done
}
