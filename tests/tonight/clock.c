// Preloaded, it puts the clocks of `squads` ahead by the seconds in the file $TEST_CLOCK, and has
// its timers look at them often. Other programs keep the real time.
//
// A test thus jumps while the night is waiting. A clock that merely ran fast would also shrink the
// time limits of git and of the checks to a few milliseconds.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

static int is_product(void) {
    return strcmp(program_invocation_short_name, "squads") == 0;
}

static long seconds_ahead(void) {
    char text[32] = {0};
    const int before = errno;
    const char* path = getenv("TEST_CLOCK");
    const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        (void)!read(file, text, sizeof text - 1);
        close(file);
    }
    errno = before;
    return strtol(text, NULL, 10);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved.
int clock_gettime(clockid_t clock, struct timespec* time) {
    const int status = (int)syscall(SYS_clock_gettime, clock, time);
    if (is_product() && (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC)) {
        time->tv_sec += seconds_ahead();
    }
    return status;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved.
int timerfd_settime(int timer, int flags, const struct itimerspec* wanted, struct itimerspec* old) {
    struct itimerspec sooner = *wanted;
    if (is_product() && flags == 0 && sooner.it_value.tv_sec > 0) {
        sooner.it_value = (struct timespec){0, 20000000};
    }
    return (int)syscall(SYS_timerfd_settime, timer, flags, &sooner, old);
}
