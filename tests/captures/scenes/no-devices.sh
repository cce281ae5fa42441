# shellcheck shell=sh
# The RDMA core with no driver.
capture
ask -j resource show frmr_pools
