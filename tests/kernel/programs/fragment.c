/*
 * Fragments free memory, as on a machine that has been up for long. It takes
 * MIB of memory, and gives back every other run of 1 to 32 pages. The kernel
 * hands out such small pieces first. A child holds the rest for ever.
 *
 *   fragment MIB SEED
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, LONGEST_RUN = 32 };

static void must_succeed(int failed, const char *what)
{
	if (failed) {
		perror(what);
		exit(1);
	}
}

static off_t random_run(void)
{
	return (1 + random() % LONGEST_RUN) * PAGE;
}

int main(int argc, char **argv)
{
	int memory = memfd_create("fragment", 0);
	off_t bytes, hole;
	pid_t holder;

	if (argc != 3) {
		fputs("usage: fragment MIB SEED\n", stderr);
		return 2;
	}
	bytes = atol(argv[1]) << 20;
	srandom(atoi(argv[2]));
	must_succeed(fallocate(memory, 0, 0, bytes), "fallocate");
	for (off_t at = 0; at < bytes; at += hole + random_run()) {
		hole = random_run();
		must_succeed(fallocate(memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at, hole), "hole");
	}
	holder = fork();
	must_succeed(holder < 0, "fork");
	if (!holder)
		pause();
	return 0;
}
