/*
 * build_capture DEVICES POOLS PIDS: writes a capture that no machine recorded.
 *
 * Each device has POOLS pools that were used, and one region for each of PIDS processes, in
 * descending order. The messages are laid out as in the recorded captures.
 */
#include <linux/netlink.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From rdma_netlink.h, which is too old on most hosts to name them all. */
enum { GET = 0x1401, PORT_GET = 0x1405, SYS_GET, RES_GET = 0x1409, QP_GET, CM_ID_GET, CQ_GET,
       MR_GET, PD_GET, GET_CHARDEV, CTX_GET = 0x1416, SRQ_GET, POOLS_GET = 0x141d };
enum { DEV_INDEX = 1, DEV_NAME, PORT_INDEX, NODE_GUID = 6, PORT_STATE = 12, PORT_PHYS_STATE,
       SUMMARY = 15, SUMMARY_ENTRY, SUMMARY_NAME, SUMMARY_CURR, PID = 28, MR = 40, MR_ENTRY,
       MRLEN = 45, MRN = 62, NETNS_MODE = 66, DRIVER_ID = 73, DRIVER_DETAILS = 97, POOLS = 105,
       POOL_ENTRY, POOL_KEY, KEY_ATS, KEY_ACCESS, KEY_VENDOR, KEY_BLOCKS, QUEUE, MAX_IN_USE,
       IN_USE, PINNED = 116 };

/* The notes of a capture, and their attributes. */
enum { BEGIN = 0x100, END, COMM, PROCESS, PARENT, MEMORY };
enum { NOTE_NUMBER = 1, NOTE_TEXT };

enum packet { REQUEST, REPLY, NOTE };
enum { ROWS_PER_MESSAGE = 32, DRIVER_MLX5 = 1, PORT_ACTIVE = 4, LINK_UP = 5 };

static struct { struct nlmsghdr header; char body[4096]; } message;
static uint32_t written;

static void emit(const void *bytes, size_t size)
{
	written += fwrite(bytes, 1, size, stdout);
}

static void start(int type, int flags)
{
	memset(&message, 0, sizeof(message));
	message.header = (struct nlmsghdr){ NLMSG_HDRLEN, type, flags, 1, 0 };
}

static void finish(enum packet packet)
{
	uint8_t link[16] = { 0, packet == REQUEST ? 7 : 6, 824 >> 8, 824 & 0xff,
			     [15] = packet == NOTE ? NETLINK_USERSOCK : NETLINK_RDMA };
	uint32_t size = sizeof(link) + message.header.nlmsg_len, record[] = { 0, 0, size, size };

	emit(record, sizeof(record));
	emit(link, sizeof(link));
	emit(&message, message.header.nlmsg_len);
}

static char *tail(void)
{
	return (char *)&message + message.header.nlmsg_len;
}

static struct nlattr *put(int type, const void *value, size_t size)
{
	struct nlattr *attribute = (struct nlattr *)tail();

	*attribute = (struct nlattr){ NLA_HDRLEN + size, type };
	memcpy(tail() + NLA_HDRLEN, value, size);
	message.header.nlmsg_len += NLA_ALIGN(attribute->nla_len);
	return attribute;
}

static void put8(int type, uint8_t value) { put(type, &value, sizeof(value)); }
static void put32(int type, uint32_t value) { put(type, &value, sizeof(value)); }
static void put64(int type, uint64_t value) { put(type, &value, sizeof(value)); }
static void put_text(int type, const char *text) { put(type, text, strlen(text) + 1); }
static struct nlattr *nest(int type) { return put(type, "", 0); }
static void end_nest(struct nlattr *nest) { nest->nla_len = tail() - (char *)nest; }

static const char *text(const char *format, int number)
{
	static char buffer[32];

	snprintf(buffer, sizeof(buffer), format, number);
	return buffer;
}

static void note(int type, uint32_t number, const char *text)
{
	start(type, 0);
	put32(NOTE_NUMBER, number);
	put_text(NOTE_TEXT, text);
	finish(NOTE);
}

static void start_about(int device, int type, int flags)
{
	start(type, flags);
	put32(DEV_INDEX, device);
	put_text(DEV_NAME, text("mlx5_%d", device));
}

static void end_dump(void)
{
	start(NLMSG_DONE, NLM_F_MULTI);
	message.header.nlmsg_len += sizeof(int);
	finish(REPLY);
}

static void acknowledge(void)
{
	start(NLMSG_ERROR, NLM_F_CAPPED);
	message.header.nlmsg_len += sizeof(struct nlmsgerr);
	finish(REPLY);
}

/* No two of these overlap: 16 powers of two for each value of the access flags. */
static void put_pool(int row)
{
	struct nlattr *entry = nest(POOL_ENTRY), *key = nest(POOL_KEY);

	put8(KEY_ATS, 0);
	put32(KEY_ACCESS, row / 16 << 20);
	put64(KEY_VENDOR, row / 16 >> 12);
	put64(KEY_BLOCKS, 1 << row % 16);
	end_nest(key);
	put32(QUEUE, 2);
	put64(MAX_IN_USE, 3);
	put64(IN_USE, 1);
	put32(PINNED, 0);
	end_nest(entry);
}

static void put_region(int row)
{
	struct nlattr *entry = nest(MR_ENTRY);

	put64(MRLEN, 4096);
	put32(MRN, row);
	put32(PID, row + 1);
	end_nest(entry);
}

/* The rows go from the last to the first. */
static void dump(int device, int type, int table, int rows, void (*put_row)(int))
{
	start_about(device, type, NLM_F_REQUEST | NLM_F_DUMP);
	put8(DRIVER_DETAILS, 1);
	finish(REQUEST);
	while (rows > 0) {
		start_about(device, type, NLM_F_MULTI);
		struct nlattr *all = nest(table);
		do
			put_row(--rows);
		while (rows % ROWS_PER_MESSAGE);
		end_nest(all);
		finish(REPLY);
	}
	end_dump();
}

static void describe(int device, int pools, int pids)
{
	static const int empty[] = { QP_GET, CM_ID_GET, CQ_GET, PD_GET, CTX_GET, SRQ_GET };

	start_about(device, GET_CHARDEV, NLM_F_REQUEST | NLM_F_ACK);
	finish(REQUEST);
	start(GET_CHARDEV, 0);
	put32(DRIVER_ID, DRIVER_MLX5);
	finish(REPLY);
	acknowledge();

	start_about(device, PORT_GET, NLM_F_REQUEST);
	put32(PORT_INDEX, 1);
	finish(REQUEST);
	start_about(device, GET, 0);
	put32(PORT_INDEX, 1);
	put8(PORT_STATE, PORT_ACTIVE);
	put8(PORT_PHYS_STATE, LINK_UP);
	finish(REPLY);

	start_about(device, RES_GET, NLM_F_REQUEST | NLM_F_ACK);
	finish(REQUEST);
	start_about(device, RES_GET, 0);
	struct nlattr *summary = nest(SUMMARY), *entry = nest(SUMMARY_ENTRY);
	put_text(SUMMARY_NAME, "mr");
	put64(SUMMARY_CURR, pids);
	end_nest(entry);
	end_nest(summary);
	finish(REPLY);
	acknowledge();

	note(PARENT, device, text("%04x:08:00.0", device));
	dump(device, POOLS_GET, POOLS, pools, put_pool);
	dump(device, MR_GET, MR, pids, put_region);
	for (size_t i = 0; i < sizeof(empty) / sizeof(*empty); i++)
		dump(device, empty[i], 0, 0, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return fputs("usage: build_capture DEVICES POOLS PIDS\n", stderr), 2;
	int devices = atoi(argv[1]), pools = atoi(argv[2]), pids = atoi(argv[3]);
	struct { uint32_t magic; uint16_t version[2]; uint32_t unused[2], snapshot, link_type; }
		header = { 0xa1b2c3d4, { 2, 4 }, { 0, 0 }, 65535, 253 };

	emit(&header, sizeof(header));
	note(BEGIN, 2, "built, not recorded");
	note(MEMORY, 0, "1099511627776");
	start(SYS_GET, NLM_F_REQUEST);
	finish(REQUEST);
	start(SYS_GET, 0);
	put8(NETNS_MODE, 1);
	finish(REPLY);

	start(GET, NLM_F_REQUEST | NLM_F_DUMP);
	finish(REQUEST);
	for (int device = 0; device < devices; device++) {
		start_about(device, GET, NLM_F_MULTI);
		put32(PORT_INDEX, 1);
		put64(NODE_GUID, device + 1);
		finish(REPLY);
	}
	end_dump();

	for (int device = 0; device < devices; device++)
		describe(device, pools, pids);
	for (int pid = 1; pid <= pids; pid++) {
		note(COMM, pid, "job");
		note(PROCESS, pid, text("%d", pid));
	}
	note(END, written, "end");
	return fflush(stdout) != 0;
}
