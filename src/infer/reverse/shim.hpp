// Makes a validator write a case in place of reading one. Each read takes the next choice of its call site,
// brought within its bounds, and is reported on standard output. A failed check is reported and passed over.
// The choices are in the file "choices". If the file "case" has text, that is read in their place.
#include <algorithm>
#include <climits>
#include <cmath>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unordered_map>
#include <vector>

#define PUZZLEFUZZ_READ __attribute__((noinline))
#define PUZZLEFUZZ_SITE ((char*)__builtin_return_address(0) - (char*)&puzzlefuzz::run)

namespace puzzlefuzz {
typedef long long Number;
enum Extent { TOKEN, LINE, LETTER, AT_END, AT_LINE_END };

struct Queue {
    // The last choice stands in for all that follow.
    std::vector<std::string> choices;
    size_t next = 0;
};

struct Run {
    std::unordered_map<Number, Queue> queues;
    std::string source, text;
    size_t place = 0;
    Number reads_left = 0, failures_left = 0;
};

inline std::string file(const char* name) {
    std::string all;
    char block[1 << 14];
    if (std::FILE* stream = std::fopen(name, "rb")) {
        for (size_t size; (size = std::fread(block, 1, sizeof block, stream)) > 0;) all.append(block, size);
        std::fclose(stream);
    }
    return all;
}

inline Run& run();

inline void print_text() {
    std::fputs("T\n", stdout);
    std::fwrite(run().text.data(), 1, run().text.size(), stdout);
    std::fflush(stdout);
}

[[noreturn]] inline void stop(int status) {
    print_text();
    std::_Exit(status);
}

inline Run& run() {
    static Run* state = nullptr;
    if (state) return *state;
    state = new Run;
    state->source = file("case");
    std::string choices = file("choices");
    Queue* queue = nullptr;
    for (size_t start = 0, end; (end = choices.find('\n', start)) != std::string::npos; start = end + 1) {
        const char* rest = choices.c_str() + start + 1;
        if (choices[start] == 'R') state->reads_left = std::atoll(rest);
        if (choices[start] == 'F') state->failures_left = std::atoll(rest);
        if (choices[start] == 'Q') queue = &state->queues[std::atoll(rest)];
        if (choices[start] == '=') queue->choices.emplace_back(rest, end - start - 1);
    }
    std::atexit(print_text);
    // What follows a failed check may well crash.
    for (int crash : {SIGSEGV, SIGABRT, SIGFPE, SIGILL}) std::signal(crash, [](int) { stop(1); });
    return *state;
}

inline std::string one_field(std::string text) {
    for (char& letter : text) letter = letter == '\t' || letter == '\n' || letter == '\0' ? ' ' : letter;
    return text;
}

inline void fail(const std::string& message) {
    Run& state = run();
    std::printf("F\t%s\n", one_field(message.substr(0, 300)).c_str());
    if (--state.failures_left <= 0) stop(1);
}

inline void put(char letter) {
    Run& state = run();
    state.text += letter;
    if (state.place < state.source.size() && state.source[state.place] == letter) state.place++;
}

// False if the site has no choices at all.
inline bool choice(Number site, Extent extent, std::string& chosen) {
    Run& state = run();
    if (--state.reads_left < 0) stop(2);
    const std::string& source = state.source;
    if (source.empty()) {
        Queue& queue = state.queues[site];
        if (!queue.choices.empty()) chosen = queue.choices[std::min(queue.next++, queue.choices.size() - 1)];
        return !queue.choices.empty();
    }
    size_t ink = std::min(source.find_first_not_of(" \t\r\n", state.place), source.size());
    if (extent == AT_END || extent == AT_LINE_END) {
        chosen = ink == source.size() || (extent == AT_LINE_END && source.find('\n', state.place) < ink) ? "1" : "0";
        return true;
    }
    size_t start = extent == TOKEN ? ink : state.place;
    size_t end = extent == LETTER ? start + 1 : source.find_first_of(extent == LINE ? "\n" : " \t\r\n", start);
    state.place = std::min(end, source.size());
    chosen = source.substr(start, state.place - start);
    return true;
}

// A value outside the range wraps into it, so that choices stay varied where a bound depends on earlier values.
inline Number number(Number site, Number low, Number high, int digits, const std::string& name, bool trims = false) {
    std::string chosen;
    Number value = std::min(std::max(0LL, low), high), unit = std::llround(std::pow(10, digits));
    if (choice(site, TOKEN, chosen)) {
        bool is_decimal = digits > 0 && !run().source.empty();
        value = is_decimal ? std::llround(std::strtold(chosen.c_str(), nullptr) * unit) : std::atoll(chosen.c_str());
    }
    unsigned long long count = 0ULL + high - low + 1;
    if (high < low) value = low;
    else if (value < low) value = low + (0ULL + low - value - 1) % count;
    else if (value > high) value = low + (0ULL + value - low) % count;
    std::printf("N\t%lld\t%d\t%lld\t%lld\t%lld\t%d\t%s\n", site, (int)run().text.size(), value, low, high, digits, one_field(name).c_str());
    std::string text = std::to_string(value < 0 ? 0ULL - value : 0ULL + value);
    if (digits > 0) {
        text.insert(0, std::max(0, digits + 1 - (int)text.size()), '0');
        text.insert(text.size() - digits, ".");
        while (trims && text.back() == '0' && text[text.size() - 2] != '.') text.pop_back();
    }
    run().text += (value < 0 ? "-" : "") + text;
    if (high < low) fail("empty range");
    return value;
}

inline double real(Number site, double low, double high, int fewest, int most, const std::string& name, bool trims = false) {
    low = std::max(low, -1e15), high = std::min(high, 1e15);
    int digits = std::max(fewest, std::min(most, 6));
    while (digits > fewest && std::max(-low, high) * std::pow(10, digits) > 1e15) digits--;
    long double unit = std::pow(10.0L, digits = std::min(digits, 17));
    auto units = [&](double bound) { return std::min(std::max(bound * unit, -9e18L), 9e18L); };
    return number(site, std::ceil(units(low) - 1e-3L), std::floor(units(high) + 1e-3L), digits, name, trims) / unit;
}

// `shape` is a testlib pattern, or empty for any text.
inline std::string text(Number site, Extent extent, const std::string& shape, const std::string& name) {
    std::string chosen;
    bool is_known = choice(site, extent, chosen);
    // A choice cannot hold a line break, so a backslash stands for one.
    if (extent == LETTER && chosen == "\\") chosen = "\n";
    if (extent == LETTER) chosen.resize(1, 'a');
    std::printf("S\t%lld\t%d\t%d\t%d\t%s\t%s\n", site, (int)run().text.size(), (int)chosen.size(), extent, one_field(shape).c_str(), one_field(name).c_str());
    run().text += chosen;
    if (!is_known) stop(1);
    if (extent == LINE) put('\n');
    return chosen;
}

inline bool is_at(Number site, Extent end) {
    std::string chosen = "1";
    choice(site, end, chosen);
    std::printf("E\t%lld\t%d\t%d\n", site, (int)run().text.size(), chosen != "0");
    return chosen != "0";
}

template <class Read>
auto several(Number count, bool is_spaced, Read read) -> std::vector<decltype(read())> {
    std::vector<decltype(read())> values;
    for (Number index = 0; index < count; index++) {
        if (index > 0 && is_spaced) put(' ');
        values.push_back(read());
    }
    return values;
}
}  // namespace puzzlefuzz
