# shellcheck shell=sh disable=SC2034
# Driver attributes of every type, and raw dumps.
still_device mlx5_0
start mlx5_0 name=first mr=1,65536 mr=1,4096,odp srq=1 listen=192.0.2.1,4420
echo 1 >"$DRIVER/details"

capture
OBJECTS="qp cm_id cq mr srq"
ask_all "" -d -dd -ddo -ddj
for object in qp cq mr srq; do
    ask -r resource show "$object"
    ask -rj resource show "$object"
done
