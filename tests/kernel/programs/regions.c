/*
 * Registers memory in the ways that give mlx5 different pool keys. Unlike in
 * workload.c, each region has memory of its own, because mlx5 picks its page
 * size by how that lies. Prints the pid that holds the regions.
 *
 *   regions DEV COUNT,BYTES[,KIND+KIND...]...
 *
 *   huge, thp        hugetlb pages; transparent huge pages
 *   malloc           from the heap, at whatever offset that gives
 *   skew             starts in the middle of a page
 *   odp, implicit    on-demand paging; an implicit region prefetches BYTES
 *   relaxed, atomic  these access flags
 *   dmabuf           through /dev/udmabuf
 *   tph              with a PCIe processing hint
 *   grow, shrink     then reregisters at twice or half the size
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <linux/udmabuf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

static struct ibv_pd *pd;

static void *must(void *result, const char *what)
{
	if (!result || result == MAP_FAILED) {
		perror(what);
		exit(1);
	}
	return result;
}

static void must_succeed(int failed, const char *what)
{
	must(failed ? NULL : &failed, what);
}

static char *allocate(size_t bytes, const char *kind)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | (strstr(kind, "huge") ? MAP_HUGETLB : MAP_NORESERVE);
	size_t skew = strstr(kind, "skew") ? PAGE / 2 : 0;
	char *memory;

	if (strstr(kind, "malloc"))
		return must(malloc(bytes), "malloc");
	if (strstr(kind, "thp")) {
		memory = must(aligned_alloc(HUGE_PAGE, bytes + skew), "aligned_alloc");
		must_succeed(madvise(memory, bytes + skew, MADV_HUGEPAGE), "madvise");
	} else {
		memory = must(mmap(NULL, bytes + skew, PROT_READ | PROT_WRITE, flags, -1, 0), "mmap");
	}
	return memory + skew;
}

static struct ibv_mr *register_dmabuf(size_t bytes, int access)
{
	struct udmabuf_create create = { .memfd = memfd_create("", MFD_ALLOW_SEALING), .size = bytes };
	int maker = open("/dev/udmabuf", O_RDWR), buffer;
	struct ibv_mr *region;

	must_succeed(ftruncate(create.memfd, bytes) ||
		     fcntl(create.memfd, F_ADD_SEALS, F_SEAL_SHRINK), "memfd");
	buffer = ioctl(maker, UDMABUF_CREATE, &create);
	must_succeed(buffer < 0, "udmabuf");
	region = ibv_reg_dmabuf_mr(pd, 0, bytes, 0, buffer, access);
	close(buffer);
	close(maker);
	close(create.memfd);
	return region;
}

/* The guest's libibverbs has these calls; the host's headers may be too old for them. */
static struct ibv_mr *register_with_hint(void *memory, size_t bytes, int access)
{
	enum { HAS_HINT = 1 << 1, HAS_ADDRESS = 1 << 1, HAS_HANDLE = 1 << 4 };
	struct { uint32_t mask, cpu; uint8_t hint, memory_type; } handle = { HAS_HINT, .hint = 1 };
	struct {
		size_t length;
		int access;
		uint64_t mask, iova;
		void *address;
		int fd;
		uint64_t fd_offset;
		void *handle, *buffer;
	} region = { bytes, access, HAS_ADDRESS | HAS_HANDLE, .address = memory };
	void *(*alloc_dmah)(void *, void *) = must(dlsym(RTLD_DEFAULT, "ibv_alloc_dmah"), "dlsym");
	void *(*reg_mr_ex)(void *, void *) = must(dlsym(RTLD_DEFAULT, "ibv_reg_mr_ex"), "dlsym");

	region.handle = must(alloc_dmah(pd->context, &handle), "dmah");
	return reg_mr_ex(pd, &region);
}

/* Each stretch of an implicit region that is touched takes a handle of its own. */
static struct ibv_mr *register_implicit(void *memory, size_t bytes, int access)
{
	struct ibv_mr *region = must(ibv_reg_mr(pd, NULL, SIZE_MAX, access), "implicit");
	struct ibv_sge touched = { (uintptr_t)memory, bytes, region->lkey };

	errno = ibv_advise_mr(pd, IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE, IBV_ADVISE_MR_FLAG_FLUSH,
			      &touched, 1);
	return errno ? NULL : region;
}

static void register_one(size_t bytes, const char *kind)
{
	size_t later = strstr(kind, "grow") ? bytes * 2 : strstr(kind, "shrink") ? bytes / 2 : 0;
	int access = IBV_ACCESS_LOCAL_WRITE;
	struct ibv_mr *region;

	if (strstr(kind, "atomic"))
		access |= IBV_ACCESS_REMOTE_ATOMIC;
	if (strstr(kind, "relaxed"))
		access |= IBV_ACCESS_RELAXED_ORDERING;
	if (strstr(kind, "odp") || strstr(kind, "implicit"))
		access |= IBV_ACCESS_ON_DEMAND;

	if (strstr(kind, "dmabuf"))
		region = register_dmabuf(bytes, access);
	else if (strstr(kind, "tph"))
		region = register_with_hint(allocate(bytes, kind), bytes, access);
	else if (strstr(kind, "implicit"))
		region = register_implicit(allocate(bytes, kind), bytes, access);
	else
		region = ibv_reg_mr(pd, allocate(bytes, kind), bytes, access);
	must(region, "mr");
	if (later)
		must_succeed(ibv_rereg_mr(region, IBV_REREG_MR_CHANGE_TRANSLATION, NULL,
					  allocate(later, kind), later, 0), "rereg");
}

static void open_device(const char *name)
{
	struct ibv_device **device = must(ibv_get_device_list(NULL), "devices");

	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	pd = must(ibv_alloc_pd(must(*device ? ibv_open_device(*device) : NULL, name)), "pd");
}

int main(int argc, char **argv)
{
	int ready[2];
	pid_t holder;
	char byte = 0;

	if (argc < 3) {
		fputs("usage: regions DEV COUNT,BYTES[,KIND]...\n", stderr);
		return 2;
	}
	must_succeed(pipe(ready), "pipe");
	holder = fork();
	if (holder) {
		close(ready[1]);
		if (read(ready[0], &byte, 1) != 1)
			return 1;
		printf("%d\n", holder);
		return 0;
	}

	open_device(argv[1]);
	for (char **item = argv + 2; *item; item++) {
		char kind[64] = "";
		size_t bytes;
		long count;

		errno = EINVAL;
		must_succeed(sscanf(*item, "%ld,%zu,%63s", &count, &bytes, kind) < 2, *item);
		while (count--)
			register_one(bytes, kind);
	}
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	must_succeed(write(ready[1], &byte, 1) < 0, "ready");
	pause();
}
