/* Comes before source whose integers wide.rs has widened. It is both C and C++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef long long puzzlefuzz_int;
typedef unsigned long long puzzlefuzz_unsigned;
typedef __int128 puzzlefuzz_long;

/* An argument of printf or scanf. `size` is that of what `pointer` points to. */
typedef struct {
    __int128 integer;
    long double real;
    const void *pointer;
    size_t size;
} puzzlefuzz_argument;

static puzzlefuzz_argument puzzlefuzz_of_integer(__int128 value) {
    puzzlefuzz_argument argument = {value, 0, 0, 0};
    return argument;
}

static puzzlefuzz_argument puzzlefuzz_of_real(long double value) {
    puzzlefuzz_argument argument = {0, value, 0, 0};
    return argument;
}

static puzzlefuzz_argument puzzlefuzz_of_place(const void *pointer, size_t size) {
    puzzlefuzz_argument argument = {0, 0, pointer, size};
    return argument;
}

static puzzlefuzz_argument puzzlefuzz_of_text(const void *text) { return puzzlefuzz_of_place(text, 1); }

/* Writes backwards from the end of 48 bytes, and returns the start. */
static char *puzzlefuzz_digits(__int128 value, char *room) {
    unsigned __int128 rest = value < 0 ? -(unsigned __int128)value : (unsigned __int128)value;
    char *start = room + 47;
    *start = 0;
    do *--start = (char)('0' + rest % 10); while (rest /= 10);
    if (value < 0) *--start = '-';
    return start;
}

/* Copies a conversion's flags, width and precision into `spec`, and returns where its letter is. */
static const char *puzzlefuzz_spec(const char *format, char *spec) {
    size_t length = 1 + strspn(format + 1, "-+ #0123456789.*");
    if (length > 40) abort();
    memcpy(spec, format, length);
    spec[length] = 0;
    return format + length + strspn(format + length, "hlLjzqt");
}

/* Prints to `file`, or else into `room` bytes of `text`. The first argument is the format. */
static int puzzlefuzz_print(FILE *file, char *text, size_t room, const puzzlefuzz_argument *next) {
    const char *format = (const char *)next++->pointer;
    size_t count = 0;
#define PUZZLEFUZZ_PUT(...) \
    (count += file ? fprintf(file, __VA_ARGS__) \
                   : snprintf(count < room ? text + count : 0, count < room ? room - count : 0, __VA_ARGS__))
    for (PUZZLEFUZZ_PUT("%s", ""); *format; format++) {
        char spec[128], after[48], digits[48], *star;
        if (*format != '%' || format[1] == '%') {
            PUZZLEFUZZ_PUT("%c", *format);
            format += *format == '%';
            continue;
        }
        format = puzzlefuzz_spec(format, spec);
        while ((star = strchr(spec, '*'))) {
            snprintf(after, sizeof after, "%s", star + 1);
            snprintf(star, 60, "%d%s", (int)next++->integer, after);
        }
        const puzzlefuzz_argument *argument = next++;
        __int128 integer = argument->integer;
        char *end = spec + strlen(spec);
        if (*format == 's') {
            strcpy(end, "s");
            PUZZLEFUZZ_PUT(spec, (const char *)argument->pointer);
        } else if (*format == 'c') {
            strcpy(end, "c");
            PUZZLEFUZZ_PUT(spec, (int)integer);
        } else if (!*format || !strchr("diuxXoeEfFgG", *format)) {
            abort();
        } else if (strchr("eEfFgG", *format)) {
            sprintf(end, "L%c", *format);
            PUZZLEFUZZ_PUT(spec, argument->real);
        } else if (integer == (long long)integer || integer == (unsigned long long)integer * !strchr("di", *format)) {
            sprintf(end, "ll%c", *format);
            PUZZLEFUZZ_PUT(spec, (long long)integer);
        } else {
            PUZZLEFUZZ_PUT("%s", puzzlefuzz_digits(integer, digits));
        }
    }
    return (int)count;
}

/* Reads from `file`, or else from `text`, one conversion at a time. The first argument is the format. */
static int puzzlefuzz_scan(FILE *file, const char *text, const puzzlefuzz_argument *next) {
    const char *format = (const char *)next++->pointer;
    int assigned = 0;
    while (*format) {
        char spec[512];
        const char *letter = format;
        void *place = 0;
        long long integer = 0;
        int is_integer = 0, used = -1, result;
        if (*format == '%') {
            letter = puzzlefuzz_spec(format, spec);
            if (*letter == '[') letter = strchr(letter + 2 + (letter[1] == '^'), ']');
            if (!letter || !*letter || *letter == 'n' || letter - format > 400) abort();
            is_integer = strchr("diuxXo", *letter) != 0;
            if (*letter != '%' && format[1] != '*') place = is_integer ? &integer : (void *)next->pointer;
        }
        if (is_integer) sprintf(spec + strlen(spec), "ll%c%%n", *letter);
        else sprintf(spec, "%.*s%%n", (int)(letter + 1 - format), format);
        if (file) result = fscanf(file, spec, place ? place : &used, &used);
        else result = sscanf(text, spec, place ? place : &used, &used);
        if (used < 0) return result == EOF && !assigned ? EOF : assigned;
        if (place && is_integer) {
            /* The low bytes come first on every processor that has __int128 and that we run on. */
            __int128 wide = integer;
            memcpy((void *)next->pointer, &wide, next->size);
        }
        if (place) next++, assigned++;
        if (!file) text += used;
        format = letter + 1;
    }
    return assigned;
}

static long long (*puzzlefuzz_order)(const void *, const void *);

static int puzzlefuzz_sign_of_order(const void *one, const void *other) {
    long long order = puzzlefuzz_order(one, other);
    return (order > 0) - (order < 0);
}

#define puzzlefuzz_qsort(items, count, size, order) \
    qsort(items, count, size, \
          (puzzlefuzz_order = (long long (*)(const void *, const void *))(order), puzzlefuzz_sign_of_order))

#ifdef __cplusplus
#include <istream>
#include <ostream>
#include <string>
#include <type_traits>

template <class Type> puzzlefuzz_argument puzzlefuzz_value(Type value) { return puzzlefuzz_of_integer(value); }
template <class Type> puzzlefuzz_argument puzzlefuzz_value(Type *text) { return puzzlefuzz_of_text(text); }
static puzzlefuzz_argument puzzlefuzz_value(float value) { return puzzlefuzz_of_real(value); }
static puzzlefuzz_argument puzzlefuzz_value(double value) { return puzzlefuzz_of_real(value); }
static puzzlefuzz_argument puzzlefuzz_value(long double value) { return puzzlefuzz_of_real(value); }

template <class... Types> int puzzlefuzz_print_all(FILE *file, char *text, size_t room, Types... values) {
    puzzlefuzz_argument all[] = {puzzlefuzz_value(values)...};
    return puzzlefuzz_print(file, text, room, all);
}

template <class... Types> int puzzlefuzz_scan_all(FILE *file, const char *text, Types *...places) {
    puzzlefuzz_argument all[] = {puzzlefuzz_of_place(places, sizeof *places)...};
    return puzzlefuzz_scan(file, text, all);
}

namespace std {
using ::puzzlefuzz_print_all;
using ::puzzlefuzz_scan_all;

inline string to_string(__int128 value) {
    char room[48];
    return puzzlefuzz_digits(value, room);
}

inline ostream &operator<<(ostream &stream, __int128 value) {
    return value == (long long)value ? stream << (long long)value : stream << to_string(value);
}

inline istream &operator>>(istream &stream, __int128 &value) {
    long long narrow = (long long)value;
    stream >> narrow;
    value = narrow;
    return stream;
}

/* A library function still gives an `int`, which now meets wider numbers. */
#define PUZZLEFUZZ_MIXED(name, choice) \
    template <class One, class Other> \
    constexpr typename enable_if<!is_same<One, Other>::value, decltype(One() | Other())>::type \
    name(One one, Other other) { return choice; }
PUZZLEFUZZ_MIXED(min, other < one ? other : one)
PUZZLEFUZZ_MIXED(max, one < other ? other : one)
}
#else
#define PUZZLEFUZZ_VALUE(value) \
    _Generic((value), float: puzzlefuzz_of_real, double: puzzlefuzz_of_real, long double: puzzlefuzz_of_real, \
             char *: puzzlefuzz_of_text, const char *: puzzlefuzz_of_text, unsigned char *: puzzlefuzz_of_text, \
             default: puzzlefuzz_of_integer)(value)
#define PUZZLEFUZZ_PLACE(place) puzzlefuzz_of_place(place, sizeof *(place))
/* Applies `make` to each of up to nine arguments. */
#define PUZZLEFUZZ_1(make, last) make(last)
#define PUZZLEFUZZ_2(make, first, ...) make(first), PUZZLEFUZZ_1(make, __VA_ARGS__)
#define PUZZLEFUZZ_3(make, first, ...) make(first), PUZZLEFUZZ_2(make, __VA_ARGS__)
#define PUZZLEFUZZ_4(make, first, ...) make(first), PUZZLEFUZZ_3(make, __VA_ARGS__)
#define PUZZLEFUZZ_5(make, first, ...) make(first), PUZZLEFUZZ_4(make, __VA_ARGS__)
#define PUZZLEFUZZ_6(make, first, ...) make(first), PUZZLEFUZZ_5(make, __VA_ARGS__)
#define PUZZLEFUZZ_7(make, first, ...) make(first), PUZZLEFUZZ_6(make, __VA_ARGS__)
#define PUZZLEFUZZ_8(make, first, ...) make(first), PUZZLEFUZZ_7(make, __VA_ARGS__)
#define PUZZLEFUZZ_9(make, first, ...) make(first), PUZZLEFUZZ_8(make, __VA_ARGS__)
#define PUZZLEFUZZ_PICK(a, b, c, d, e, f, g, h, i, count, ...) PUZZLEFUZZ_##count
#define PUZZLEFUZZ_ALL(make, ...) \
    (puzzlefuzz_argument[]) { PUZZLEFUZZ_PICK(__VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(make, __VA_ARGS__) }
#define puzzlefuzz_print_all(file, text, room, ...) \
    puzzlefuzz_print(file, text, room, PUZZLEFUZZ_ALL(PUZZLEFUZZ_VALUE, __VA_ARGS__))
#define puzzlefuzz_scan_all(file, text, ...) puzzlefuzz_scan(file, text, PUZZLEFUZZ_ALL(PUZZLEFUZZ_PLACE, __VA_ARGS__))
#define abs(value) llabs(value)
#endif

#define puzzlefuzz_printf(...) puzzlefuzz_print_all(stdout, 0, 0, __VA_ARGS__)
#define puzzlefuzz_fprintf(file, ...) puzzlefuzz_print_all(file, 0, 0, __VA_ARGS__)
#define puzzlefuzz_sprintf(text, ...) puzzlefuzz_print_all(0, text, 1 << 30, __VA_ARGS__)
#define puzzlefuzz_snprintf(text, room, ...) puzzlefuzz_print_all(0, text, room, __VA_ARGS__)
#define puzzlefuzz_scanf(...) puzzlefuzz_scan_all(stdin, 0, __VA_ARGS__)
#define puzzlefuzz_fscanf(file, ...) puzzlefuzz_scan_all(file, 0, __VA_ARGS__)
#define puzzlefuzz_sscanf(text, ...) puzzlefuzz_scan_all(0, text, __VA_ARGS__)
