/* Linked into a compiled program. With PUZZLEFUZZ_SERVE=1 it stops the program before any of its
 * own code has run, constructors included, and forks it once for each case. Otherwise it does
 * nothing. ../os/unix/server.rs describes the protocol.
 *
 * Solutions define their own `read` and `write`, so this calls the kernel by number. */

#define _GNU_SOURCE
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REQUESTS = 3, REPORTS = 4 };
enum { DONE = 0, FAILED = 2 };

/* Switches the variable off, so that a program which starts itself gets no second server. */
static int take_order_to_serve(char **environment) {
    static const char order[] = "PUZZLEFUZZ_SERVE=1";
    for (; *environment; environment++) {
        unsigned same = 0;
        while (same < sizeof order && (*environment)[same] == order[same]) same++;
        if (same == sizeof order) {
            (*environment)[same - 2] = '0';
            return 1;
        }
    }
    return 0;
}

static void report(int64_t kind, int64_t status, int64_t cpu_microseconds, int64_t peak_kib) {
    int64_t fields[] = {kind, status, cpu_microseconds, peak_kib};
    syscall(SYS_write, REPORTS, fields, sizeof fields);
}

/* Writes the request's arguments over the blank ones that the server was started with. */
static void receive_request(int argc, char **argv) {
    /* Not on the stack, where a program with an uninitialised variable would find it. */
    static struct {
        uint32_t length;
        char strings[4092];
    } request;
    if (syscall(SYS_read, REQUESTS, &request, sizeof request) <= 0) syscall(SYS_exit_group, 0);
    const char *from = request.strings;
    for (int index = 1; index < argc; index++) {
        for (volatile char *to = argv[index]; (*to++ = *from++);) {}
    }
}

static void wait_and_report(long child) {
    static struct rusage usage;
    static int status;
    int ended = child > 0 && syscall(SYS_wait4, child, &status, 0, &usage) == child;
    /* Whatever the case left running is our child now. The harness kills it, and starts cold. */
    int is_clean = ended && syscall(SYS_wait4, -1L, 0L, (long)WNOHANG, 0L) < 0;
    int64_t seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec;
    int64_t microseconds = seconds * 1000000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
    report(is_clean ? DONE : FAILED, status, microseconds, usage.ru_maxrss);
}

#ifdef __GLIBC__ /* Other C libraries give a constructor no arguments. */
extern int *__errno_location(void);

__attribute__((constructor(101))) static void serve(int argc, char **argv, char **environment) {
    if (!take_order_to_serve(environment)) return;
    int first_errno = *__errno_location();
    report(DONE, syscall(SYS_getpid), 0, 0);
    for (;;) {
        receive_request(argc, argv);
        long child = fork();
        if (child == 0) break;
        wait_and_report(child);
    }
    syscall(SYS_close, REQUESTS);
    syscall(SYS_close, REPORTS);
    *__errno_location() = first_errno;
}
#else
#error "warm starts need glibc"
#endif
