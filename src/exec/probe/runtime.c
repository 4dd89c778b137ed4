/* Linked into a probe. Counts steps and records what the program does, then writes the trace that
 * trace.rs reads. assembly.rs supplies the table of sites and redirects calls to the `pf_` functions.
 *
 * Solutions have variables named `open`, `read` and `signal`, so this uses none of those. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))
#define SITE_AT(address) site_at[(address) / 4 % (sizeof site_at / sizeof *site_at)]

enum { MOST_SITES = 1 << 16, MOST_SLOTS = 2048, FIRST_PAIRS = 3, TEXT_BYTES = 64, MOST_CASES = 200 };
enum { NUMBERS, REALS, TEXTS };
/* A site's upper half tells apart the comparisons that share a place in the source. */
enum { LIBRARY_NUMBERS = 253 << 16, LIBRARY_TEXTS = 254 << 16 };

/* Each site's return address, after an unused first entry and before a zero. */
__attribute__((weak)) uint64_t pf_sites[2];
int64_t pf_steps_left = INT64_MAX, pf_step_limit = INT64_MAX;

struct pair {
    uint8_t lengths[2];
    /* Two operands, one after the other. Texts are rare, and kept apart so that a slot is small. */
    union {
        uint64_t numbers[2];
        unsigned char *texts;
    };
};

static struct slot {
    uint32_t site;
    uint8_t kind, seen, count;
    double distance;
    struct pair first[FIRST_PAIRS], closest;
} slots[MOST_SLOTS];

static uint16_t site_at[1 << 22], slot_of[2 * MOST_SLOTS];
static uint32_t counts[MOST_SITES], site_count, slot_count, last_block;
static unsigned char texts[MOST_SLOTS * (FIRST_PAIRS + 1) * 2 * TEXT_BYTES], *free_text = texts;
static uint64_t depth;
static int trace_file = -1;
static __thread uintptr_t stack_top, stack_low = UINTPTR_MAX;

static size_t least(size_t one, size_t other) { return one < other ? one : other; }

static unsigned char *put(unsigned char *end, const void *bytes, size_t length) {
    for (size_t index = 0; index < length; index++) *end++ = ((const unsigned char *)bytes)[index];
    return end;
}

static unsigned char *put_pair(unsigned char *end, const struct slot *slot, const struct pair *pair) {
    uint8_t head[] = {slot->kind, slot->seen, pair->lengths[0], pair->lengths[1]};
    end = put(put(end, &slot->site, 4), head, 4);
    return put(end, slot->kind == TEXTS ? (void *)pair->texts : pair->numbers, head[2] + head[3]);
}

static int is_known(const struct slot *slot, const struct pair *pair) {
    for (const struct pair *known = slot->first; known < slot->first + slot->count; known++) {
        int same = known->lengths[0] == pair->lengths[0] && known->lengths[1] == pair->lengths[1];
        if (slot->kind != TEXTS) {
            same = known->numbers[0] == pair->numbers[0] && known->numbers[1] == pair->numbers[1];
        } else {
            same = same && !memcmp(known->texts, pair->texts, pair->lengths[0] + pair->lengths[1]);
        }
        if (same) return 1;
    }
    return 0;
}

__attribute__((destructor(101))) void pf_write_trace(void) {
    static unsigned char trace[sizeof texts + sizeof slots + 8 * MOST_SITES];
    int file = __atomic_exchange_n(&trace_file, -1, __ATOMIC_RELAXED);
    if (file < 0) return;
    uint64_t header[] = {(uint64_t)pf_step_limit - pf_steps_left, depth, pf_steps_left < 0, 0};
    unsigned char *end = trace + sizeof header;
    for (uint32_t site = 1; site < site_count; site++) {
        if (counts[site]) end = put(put(end, &site, 4), &counts[site], 4), header[3]++;
    }
    put(trace, header, sizeof header);
    for (const struct slot *slot = slots + 1; slot <= slots + slot_count; slot++) {
        for (int index = 0; index < slot->count; index++) end = put_pair(end, slot, &slot->first[index]);
        if (slot->distance > 0 && !is_known(slot, &slot->closest)) end = put_pair(end, slot, &slot->closest);
    }
    pwrite(file, trace, end - trace, 0);
}

static void on_crash(int number) {
    pf_write_trace();
    raise(number);
}

/* Runs before the fork server, so that every case shares its work. */
__attribute__((constructor(100))) static void prepare(void) {
    static char signal_stack[1 << 16];
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    volatile uint64_t *sites = pf_sites;
    for (site_count = 1; sites[site_count]; site_count++) SITE_AT(sites[site_count]) = site_count;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t index = 0; index < sizeof crashes / sizeof *crashes; index++) sigaction(crashes[index], &action, 0);
}

__attribute__((constructor(102))) static void begin_case(void) {
    trace_file = openat(AT_FDCWD, ".puzzlefuzz-trace", O_RDWR | O_CLOEXEC);
    if (pread(trace_file, &pf_step_limit, 8, 0) == 8) pf_steps_left = pf_step_limit;
}

__attribute__((cold, noinline)) static void on_new_record(uintptr_t stack) {
    if (pf_steps_left < 0) pf_write_trace(), _exit(124);
    if (stack > stack_top) stack_top = stack;
    if (stack_top - stack > depth) depth = stack_top - stack;
    stack_low = stack;
}

static inline void step(void) {
    uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
    if (--pf_steps_left < 0 || stack < stack_low) on_new_record(stack);
}

void __sanitizer_cov_trace_pc(void) { step(); }

void pf_block(void) {
    last_block = SITE_AT(CALLER);
    counts[last_block] += counts[last_block] < UINT32_MAX;
    step();
}

static void keep(struct slot *slot, struct pair *place, const struct pair *pair) {
    unsigned char *room = place->texts;
    *place = *pair;
    if (slot->kind != TEXTS) return;
    /* Threads may race here, so the room is checked although there is enough for every slot. */
    if (!room) room = free_text, free_text += free_text < texts + sizeof texts - 4 * TEXT_BYTES ? 2 * TEXT_BYTES : 0;
    put(place->texts = room, pair->texts, pair->lengths[0] + pair->lengths[1]);
}

/* `order` is negative, zero or positive. */
static void record(uint32_t site, int kind, const struct pair *pair, int order, double distance) {
    uint32_t place = site * 2654435761u >> 20;
    while (slot_of[place] && slots[slot_of[place]].site != site) place = (place + 1) % (2 * MOST_SLOTS);
    if (!slot_of[place]) {
        if (slot_count >= MOST_SLOTS - 64) return;
        slot_of[place] = ++slot_count;
        slots[slot_of[place]].site = site;
        slots[slot_of[place]].kind = kind;
    }
    struct slot *slot = &slots[slot_of[place]];
    uint8_t count = slot->count;
    if (slot->kind != kind) return;
    slot->seen |= order < 0 ? 1 : order == 0 ? 2 : 4;
    if (count < FIRST_PAIRS && !is_known(slot, pair)) keep(slot, &slot->first[count], pair), slot->count = count + 1;
    if (order && (slot->distance == 0 || distance < slot->distance)) {
        keep(slot, &slot->closest, pair);
        slot->distance = distance;
    }
}

/* A comparison in a library belongs to the block of the user's that called it. */
static uint32_t site_of(uintptr_t caller) { return SITE_AT(caller) ? SITE_AT(caller) : last_block | LIBRARY_NUMBERS; }

static void numbers(uint32_t site, int64_t one, int64_t other) {
    struct pair pair = {{8, 8}, .numbers = {one, other}};
    uint64_t distance = one < other ? (uint64_t)other - one : (uint64_t)one - other;
    record(site, NUMBERS, &pair, (one > other) - (one < other), distance);
}

static void reals(uint32_t site, double one, double other) {
    union { double reals[2]; uint64_t bits[2]; } both = {{one, other}};
    struct pair pair = {{8, 8}, .numbers = {both.bits[0], both.bits[1]}};
    if (__builtin_isunordered(one, other)) return;
    record(site, REALS, &pair, (one > other) - (one < other), __builtin_fabs(one - other));
}

/* The constant comes first. A byte that is compared with zero is a truth value. */
#define COMPARISONS(bytes, Type)                                                                       \
    void __sanitizer_cov_trace_cmp##bytes(Type one, Type other) { numbers(site_of(CALLER), one, other); } \
    void __sanitizer_cov_trace_const_cmp##bytes(Type constant, Type value) {                           \
        if (bytes > 1 || constant) numbers(site_of(CALLER), value, constant);                          \
    }
COMPARISONS(1, uint8_t)
COMPARISONS(2, int16_t)
COMPARISONS(4, int32_t)
COMPARISONS(8, int64_t)
void __sanitizer_cov_trace_cmpf(float one, float other) { reals(site_of(CALLER), one, other); }
void __sanitizer_cov_trace_cmpd(double one, double other) { reals(site_of(CALLER), one, other); }

/* `cases` holds their number, their width in bits and then each of them. */
void __sanitizer_cov_trace_switch(uint64_t value, const uint64_t *cases) {
    uint32_t site = SITE_AT(CALLER), unused = cases[1] == 32 ? 32 : 0;
    for (uint32_t index = 0; site && index < cases[0] && index < MOST_CASES; index++) {
        int64_t one = value << unused, other = cases[2 + index] << unused;
        numbers(site | index << 16, one >> unused, other >> unused);
    }
}

/* Records two texts, and gives their order. */
static int compare(const char *one, size_t one_length, const char *other, size_t other_length) {
    int order = memcmp(one, other, least(one_length, other_length));
    order = order ? order : (int)(one_length - other_length);
    unsigned char both[2 * TEXT_BYTES];
    uint8_t left = least(one_length, TEXT_BYTES), right = least(other_length, TEXT_BYTES);
    put(put(both, one, left), other, right);
    int differences = 0;
    for (int at = 0; at < left || at < right; at++) differences += at >= left || at >= right || one[at] != other[at];
    struct pair pair = {{left, right}, .texts = both};
    record(last_block | LIBRARY_TEXTS, TEXTS, &pair, order, differences ? differences : 1);
    return order;
}

/* Records the word against the part of the text that starts most like it. */
static void search(const char *text, size_t length, const char *word, size_t word_length) {
    size_t best = 0, longest = 0;
    for (size_t start = 0; start < length && start < 4096 && longest < word_length; start++) {
        size_t same = 0, most = least(length - start, least(word_length, TEXT_BYTES));
        while (same < most && text[start + same] == word[same]) same++;
        if (same > longest) best = start, longest = same;
    }
    compare(text + best, least(length - best, word_length), word, word_length);
}

int pf_memcmp(const char *one, const char *other, size_t length) {
    compare(one, length, other, length);
    return memcmp(one, other, length);
}

int pf_strncmp(const char *one, const char *other, size_t most) {
    compare(one, strnlen(one, least(most, TEXT_BYTES)), other, strnlen(other, least(most, TEXT_BYTES)));
    return strncmp(one, other, most);
}

int pf_strcmp(const char *one, const char *other) { return pf_strncmp(one, other, SIZE_MAX / 2); }

char *pf_strstr(const char *text, const char *word) {
    search(text, strnlen(text, 4096), word, strlen(word));
    return strstr(text, word);
}

/* Members of the GNU library's std::string, which are compiled already. */
struct string {
    const char *bytes;
    size_t length;
};

int pf_string_compare(const struct string *one, const struct string *other) {
    return compare(one->bytes, one->length, other->bytes, other->length);
}

int pf_string_compare_chars(const struct string *one, const char *other) {
    return compare(one->bytes, one->length, other, strlen(other));
}

size_t pf_string_find(const struct string *text, const struct string *word, size_t start) {
    if (start > text->length) return SIZE_MAX;
    search(text->bytes + start, text->length - start, word->bytes, word->length);
    const char *found = memmem(text->bytes + start, text->length - start, word->bytes, word->length);
    return !word->length ? start : found ? (size_t)(found - text->bytes) : SIZE_MAX;
}

size_t pf_string_find_chars(const struct string *text, const char *word, size_t start) {
    return pf_string_find(text, &(struct string){word, strlen(word)}, start);
}

/* The same for libc++, whose short strings lie in the object. */
int pf_libcxx_compare(const unsigned char *one, size_t start, size_t most, const char *other, size_t other_length) {
    const size_t *fields = (const size_t *)one;
#if defined(__APPLE__) && defined(__aarch64__)
    struct string text = {one[23] & 0x80 ? (char *)fields[0] : (char *)one, one[23] & 0x80 ? fields[1] : one[23]};
#else
    struct string text = {one[0] & 1 ? (char *)fields[2] : (char *)one + 1, one[0] & 1 ? fields[1] : one[0] / 2u};
#endif
    if (start > text.length) raise(SIGABRT);
    return compare(text.bytes + start, least(text.length - start, most), other, other_length);
}
