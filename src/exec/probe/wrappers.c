/* The linker sends a probe's calls of these functions here, and a static library's calls too.
 * Memory functions are charged a step for every 32 bytes. Clocks count steps, and random bytes
 * are fixed, so that a program which seeds itself takes the same path in every run. */

#include <stddef.h>
#include <stdint.h>
#include <time.h>

extern int64_t pf_steps_left, pf_step_limit;
void pf_write_trace(void);

void *__real_memcpy(void *, const void *, size_t), *__real_memmove(void *, const void *, size_t);
void *__real_memset(void *, int, size_t), *__real_memchr(const void *, int, size_t);
int __real_memcmp(const void *, const void *, size_t);
size_t __real_strlen(const char *);
void __real__exit(int), __real__Exit(int);

static size_t charge(size_t bytes) {
    pf_steps_left -= 1 + bytes / 32;
    return bytes;
}

void *__wrap_memcpy(void *to, const void *from, size_t bytes) { return __real_memcpy(to, from, charge(bytes)); }
void *__wrap_memmove(void *to, const void *from, size_t bytes) { return __real_memmove(to, from, charge(bytes)); }
void *__wrap_memset(void *to, int byte, size_t bytes) { return __real_memset(to, byte, charge(bytes)); }
size_t __wrap_strlen(const char *text) { return charge(__real_strlen(text)); }

void *__wrap_memchr(const char *text, int byte, size_t bytes) {
    char *found = __real_memchr(text, byte, bytes);
    charge(found ? (size_t)(found - text) : bytes);
    return found;
}

/* In growing pieces, so that an early difference costs little. */
int __wrap_memcmp(const char *one, const char *other, size_t bytes) {
    size_t done = 0;
    int order;
    do {
        size_t piece = bytes - done < done + 32 ? bytes - done : done + 32;
        order = __real_memcmp(one + done, other + done, charge(piece));
        done += piece;
    } while (!order && done < bytes);
    return order;
}

/* A step is about a nanosecond. */
int __wrap_clock_gettime(int clock, struct timespec *time) {
    int64_t steps = pf_step_limit - pf_steps_left;
    *time = (struct timespec){.tv_sec = 1000000 + steps / 1000000000, .tv_nsec = steps % 1000000000};
    return 0;
}

time_t __wrap_time(time_t *copy) {
    struct timespec now;
    __wrap_clock_gettime(0, &now);
    return copy ? *copy = now.tv_sec : now.tv_sec;
}

long __wrap_getrandom(unsigned char *bytes, size_t length, unsigned flags) {
    static uint64_t state;
    for (size_t at = 0; at < length; at++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        bytes[at] = state >> 56;
    }
    return length;
}

void __wrap__exit(int status) { pf_write_trace(), __real__exit(status); }
void __wrap__Exit(int status) { pf_write_trace(), __real__Exit(status); }
