// SPDX-License-Identifier: MIT OR GPL-2.0
/* Counters. The card moves no packets, so a test says what they have counted. */
#include "card.h"

#define PACKET_BYTES 4096

static unsigned int writes, ack_timeouts, symbol_errors, link_downs;
static unsigned long packets;
module_param(writes, uint, 0644);
MODULE_PARM_DESC(writes, "rx_write_requests in every set of queue counters");
module_param(ack_timeouts, uint, 0644);
MODULE_PARM_DESC(ack_timeouts, "local_ack_timeout_err in every set of queue counters");
module_param(symbol_errors, uint, 0644);
MODULE_PARM_DESC(symbol_errors, "symbol_error on every link");
module_param(link_downs, uint, 0644);
MODULE_PARM_DESC(link_downs, "link_downed on every link");
module_param(packets, ulong, 0644);
MODULE_PARM_DESC(packets, "packets in every flow counter, and sent by every port");

u8 query_q_counter(struct function *fn, void *in, void *out)
{
	if (!ida_exists(&fn->numbers[COUNTER_SETS], MLX5_GET(query_q_counter_in, in, counter_set_id)))
		return MLX5_CMD_STAT_BAD_RES_ERR;
	MLX5_SET(query_q_counter_out, out, rx_write_requests, writes);
	MLX5_SET(query_q_counter_out, out, local_ack_timeout_err, ack_timeouts);
	return MLX5_CMD_STAT_OK;
}

void query_link_counters(void *counters)
{
	MLX5_SET(ib_port_cntrs_grp_data_layout, counters, symbol_error_counter, symbol_errors);
	MLX5_SET(ib_port_cntrs_grp_data_layout, counters, link_downed_counter, link_downs);
}

/* A port has received half as much as it has sent. */
u8 query_vport_counter(struct function *fn, void *in, void *out)
{
	MLX5_SET64(query_vport_counter_out, out, transmitted_ib_unicast.packets, packets);
	MLX5_SET64(query_vport_counter_out, out, transmitted_ib_unicast.octets,
		   packets * PACKET_BYTES);
	MLX5_SET64(query_vport_counter_out, out, received_ib_unicast.packets, packets / 2);
	MLX5_SET64(query_vport_counter_out, out, received_ib_unicast.octets,
		   packets / 2 * PACKET_BYTES);
	return MLX5_CMD_STAT_OK;
}

/* Of a query for several, only the first is filled in; mlx5_ib asks for one at a time. */
u8 query_flow_counter(struct function *fn, void *in, void *out)
{
	void *counter = MLX5_ADDR_OF(query_flow_counter_out, out, flow_statistics);

	MLX5_SET64(traffic_counter, counter, packets, packets);
	MLX5_SET64(traffic_counter, counter, octets, packets * PACKET_BYTES);
	return MLX5_CMD_STAT_OK;
}

/* An optional counter hangs on a steering rule. No packet meets one, so they are not kept. */
u8 create_flow_table(struct function *fn, void *in, void *out)
{
	MLX5_SET(create_flow_table_out, out, table_id, ++fn->steering_objects);
	return MLX5_CMD_STAT_OK;
}

u8 create_flow_group(struct function *fn, void *in, void *out)
{
	MLX5_SET(create_flow_group_out, out, group_id, ++fn->steering_objects);
	return MLX5_CMD_STAT_OK;
}
