# shellcheck shell=sh disable=SC2034
# A kernel from before the pools.
add_device rxe0
start rxe0 name=first mr=2,65536 qp=1 srq=3 listen=192.0.2.1,4420

capture
OBJECTS="qp cm_id cq mr pd ctx srq"
ask_all "" -j
