/*
 * Prints the rate of the host's time stamp counter, which a guest shares. On a busy
 * host the guest's own calibration can make its clock run ten times too fast.
 */
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

struct reading {
	double milliseconds, cycles;
};

/* Tries again if it was interrupted between the two clocks. */
static struct reading read_clocks(void)
{
	struct timespec now;
	unsigned long long cycles;

	do {
		cycles = __rdtsc();
		clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	} while (__rdtsc() - cycles > 100000);
	return (struct reading){ now.tv_sec * 1e3 + now.tv_nsec / 1e6, cycles };
}

int main(void)
{
	struct reading start = read_clocks(), end;

	usleep(50000);
	end = read_clocks();
	printf("%.0f\n", (end.cycles - start.cycles) / (end.milliseconds - start.milliseconds));
}
