/* Holds the objects that software RoCE lacks: XRC, DC, and a memory window. Prints its pid. */
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *must(void *result, const char *what)
{
	if (!result) {
		perror(what);
		exit(1);
	}
	return result;
}

int main(void)
{
	struct ibv_device **devices = must(ibv_get_device_list(NULL), "devices");
	struct ibv_context *context = must(ibv_open_device(*devices), "open");
	struct ibv_pd *pd = must(ibv_alloc_pd(context), "pd");
	struct ibv_cq *cq = must(ibv_create_cq(context, 4, NULL, NULL, 0), "cq");
	struct ibv_xrcd *xrcd = must(ibv_open_xrcd(context, &(struct ibv_xrcd_init_attr){
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT }), "xrcd");
	struct ibv_srq *srq = must(ibv_create_srq(pd, &(struct ibv_srq_init_attr){
		.attr = { 4, 1 } }), "srq");
	struct ibv_qp_init_attr_ex qp = {
		.send_cq = cq, .recv_cq = cq, .cap = { .max_send_wr = 1, .max_send_sge = 1 },
		.comp_mask = IBV_QP_INIT_ATTR_PD, .pd = pd, .qp_type = IBV_QPT_XRC_SEND,
	};
	struct mlx5dv_qp_init_attr dc = { .comp_mask = MLX5DV_QP_INIT_ATTR_MASK_DC };

	must(ibv_create_srq_ex(context, &(struct ibv_srq_init_attr_ex){
		.attr = { 4, 1 }, .srq_type = IBV_SRQT_XRC, .pd = pd, .xrcd = xrcd, .cq = cq,
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ }), "xrc srq");
	must(ibv_create_qp_ex(context, &qp), "xrc send");
	must(ibv_create_qp_ex(context, &(struct ibv_qp_init_attr_ex){ .qp_type = IBV_QPT_XRC_RECV,
		.comp_mask = IBV_QP_INIT_ATTR_XRCD, .xrcd = xrcd }), "xrc receive");
	qp.qp_type = IBV_QPT_DRIVER;
	dc.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI;
	must(mlx5dv_create_qp(context, &qp, &dc), "dci");
	qp.srq = srq;
	dc.dc_init_attr.dc_type = MLX5DV_DCTYPE_DCT;
	must(mlx5dv_create_qp(context, &qp, &dc), "dct");
	must(ibv_alloc_mw(pd, IBV_MW_TYPE_2), "mw");

	printf("%d\n", getpid());
	fclose(stdout);
	pause();
}
