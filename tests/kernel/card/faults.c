// SPDX-License-Identifier: MIT OR GPL-2.0
/* Page faults, as if a peer wrote to a region with on-demand paging. */
#include "card.h"

static unsigned int faulting_key, faults_resolved;
module_param(faulting_key, uint, 0644);
MODULE_PARM_DESC(faulting_key, "the whole region with this key on the first function faults, once");
module_param(faults_resolved, uint, 0644);
MODULE_PARM_DESC(faults_resolved, "page faults that the driver has resolved");

bool faults_poll(struct function *fn)
{
	struct mlx5_eqe event = {
		.type = MLX5_EVENT_TYPE_PAGE_FAULT,
		.sub_type = MLX5_PFAULT_SUBTYPE_RDMA,
	};
	u32 key = fn->index ? 0 : xchg(&faulting_key, 0);
	const void *mkc = key ? mkeys_context(fn, mlx5_mkey_to_idx(key)) : NULL;

	if (!mkc)
		return false;
	event.data.page_fault.rdma.r_key = cpu_to_be32(key);
	event.data.page_fault.rdma.rdma_va = cpu_to_be64(MLX5_GET64(mkc, mkc, start_addr));
	event.data.page_fault.rdma.rdma_op_len = cpu_to_be32(MLX5_GET64(mkc, mkc, len));
	queues_announce(fn, &event);
	return true;
}

u8 resume_page_fault(struct function *fn, void *in, void *out)
{
	faults_resolved += !MLX5_GET(page_fault_resume_in, in,
				     page_fault_info.trans_page_fault_info.error);
	return MLX5_CMD_STAT_OK;
}
