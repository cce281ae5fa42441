# Linux 7.4 gives two replies their own type. This gives nldev.c a parameter that does the same.
/^static int nldev_port_get_doit/i static bool own_reply_types;\nmodule_param(own_reply_types, bool, 0644);\n
/^static int nldev_port_get_doit/,/^}/s/RDMA_NLDEV_CMD_GET)/(own_reply_types ? RDMA_NLDEV_CMD_PORT_GET : RDMA_NLDEV_CMD_GET))/
/^static int nldev_stat_del_doit/,/^}/s/RDMA_NLDEV_CMD_STAT_SET)/(own_reply_types ? RDMA_NLDEV_CMD_STAT_DEL : RDMA_NLDEV_CMD_STAT_SET))/
