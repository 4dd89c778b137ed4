
// Arithmetic, and the functions of conditions.

// Thrown for an index out of range, a division by zero or an overflow.
struct Undefined {};

static const Int HIGHEST = ~((Int)1 << 127);
static Int locals[8], elements[8];

static Int defined(bool is_defined, Int value) {
    if (!is_defined) throw Undefined();
    return value;
}

static Int add(Int a, Int b) { Int sum; bool overflows = __builtin_add_overflow(a, b, &sum); return defined(!overflows, sum); }
static Int subtract(Int a, Int b) { return add(a, -b); }
static Int size_of(Int a) { return a < 0 ? -a : a; }
static Int multiply(Int a, Int b) { defined(!a || size_of(b) < HIGHEST / size_of(a), 0); return a * b; }
static Int rest(Int a, Int b) { Int left = a % defined(b != 0, b); return left && (left < 0) != (b < 0) ? left + b : left; }
static Int divide(Int a, Int b) { return (a - rest(a, b)) / b; }
static Int least(Int a, Int b) { return std::min(a, b); }
static Int most(Int a, Int b) { return std::max(a, b); }
static Int common_divisor(Int a, Int b) { return b ? common_divisor(b, a % b) : size_of(a); }

static Int raise_to(Int base, Int exponent) {
    Int power = defined(exponent >= 0, 1);
    for (exponent = least(exponent, 128 + exponent % 2); exponent > 0; exponent--) power = multiply(power, base);
    return power;
}

// Miller-Rabin, with bases that settle every 64-bit number.
static Int is_prime(Int number) {
    if (number < 2 || number >> 64) return 0;
    for (unsigned __int128 base : {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}) {
        if (number % base == 0) return number == (Int)base;
        unsigned __int128 odd = number - 1, power = 1, last = number - 1;
        while (odd % 2 == 0) odd /= 2;
        for (auto left = odd; left; left /= 2, base = base * base % number) power = left % 2 ? power * base % number : power;
        bool passes = power == 1;
        for (; odd < last; odd *= 2, power = power * power % number) passes |= power == last;
        if (!passes) return 0;
    }
    return 1;
}

template <class Term> static Int or_else(Term term, Int other) {
    try { return term(); } catch (Undefined) { return other; }
}

// `and` if `settled` is 0, and `or` if it is 1. One side can settle it even if the other has no value.
template <class Left, class Right> static Int join(Int settled, Left left, Right right) {
    Int first = or_else(left, HIGHEST), second = first == settled ? first : or_else(right, HIGHEST);
    if (first == HIGHEST || second == HIGHEST) return defined(least(first, second) == settled, settled);
    return settled ? most(first, second) : least(first, second);
}

// What a string is in a condition: its code if it is one letter, and else its SipHash-1-3.
static Int text_key(const std::string &text) {
    Values letters = letters_of(text);
    if (letters.size() == 1) return letters[0];
    unsigned long long v[] = {0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573};
    auto mix = [&](int to, int from, int turn) { v[to] += v[from], v[from] = (v[from] << turn | v[from] >> (64 - turn)) ^ v[to]; };
    auto flip = [&](int at) { v[at] = v[at] << 32 | v[at] >> 32; };
    auto round = [&] { mix(0, 1, 13), flip(0), mix(2, 3, 16), mix(0, 3, 21), mix(2, 1, 17), flip(2); };
    for (size_t start = 0; start <= text.size(); start += 8) {
        unsigned long long word = start + 8 > text.size() ? (unsigned long long)text.size() << 56 : 0;
        for (size_t at = start; at < std::min(start + 8, text.size()); at++) word |= (text[at] & 0xffULL) << 8 * (at - start);
        v[3] ^= word, round(), v[0] ^= word;
    }
    v[2] ^= 0xff, round(), round(), round();
    return (v[0] ^ v[1] ^ v[2] ^ v[3]) >> 2 | 1ULL << 62;
}

// Some of a variable's values. It has a log for each level of rows, which says where each begins, and then its values.
struct Slice {
    int log;
    size_t start, end;
    size_t size() const { return end - start; }
    Int at(Int index) const { defined(1 <= index && index <= (Int)size(), 0); return logs[log].values[start + index - 1]; }
    Values values() const { return Values(logs[log].values.begin() + start, logs[log].values.begin() + end); }
};
struct Access { int first_log, levels, base; std::vector<Int> indices; };

static Slice locate(const Access &access) {
    Log *own = logs + access.first_log;
    int level = access.base;
    auto below = [&](size_t row) { return row < own[level].values.size() ? own[level].values[row] : own[level + 1].values.size(); };
    size_t start = level && !own[level - 1].values.empty() ? own[level - 1].values.back() : 0, end = own[level].values.size();
    for (Int index : access.indices) {
        size_t row = start + defined(1 <= index && index <= (Int)(end - start), index) - 1;
        start = below(row), end = below(row + 1), level++;
    }
    for (; level < access.levels; level++) start = below(start), end = below(end);
    return {access.first_log + access.levels, start, end};
}

enum Gather { SUM, MIN, MAX, ALL, ANY };

static Int nothing(Gather gather) { return gather == MIN ? HIGHEST : gather == MAX ? -HIGHEST : gather == ALL; }
static Int gathered(Gather gather, Int a, Int b) { return gather == SUM ? add(a, b) : gather == MIN || gather == ALL ? least(a, b) : most(a, b); }
static Int finished(Int result) { return defined(size_of(result) != HIGHEST, result); }

template <class Body> static Int fold(Gather gather, int local, Int low, Int high, Body body) {
    Int result = nothing(gather);
    for (Int counter = low; counter <= high && (gather < ALL || result == nothing(gather)); counter++) {
        locals[local] = counter;
        result = gathered(gather, result, body());
    }
    return result;
}

// What has been worked out over the first values of some slices. It lasts while its key does.
struct Cache {
    std::vector<Int> key;
    size_t done = 0;
    Int result = 0;
    std::unordered_map<long long, long long> counts;

    void follow(std::vector<Int> inputs, const std::vector<Slice> &slices, size_t size, Int start) {
        for (const Slice &slice : slices) inputs.insert(inputs.end(), {(Int)slice.start, logs[slice.log].edition});
        if (inputs != key || size < done) *this = Cache(), key = inputs, result = start;
    }
};
static Cache caches[CACHES + 1];

template <class Body> static Int total(int id, Gather gather, std::vector<Slice> slices, std::vector<Int> inputs, Body body) {
    size_t size = slices[0].size();
    for (const Slice &slice : slices) size = std::min(size, slice.size());
    struct Outer {
        std::vector<Int> saved{elements, elements + 8};
        ~Outer() { std::copy(saved.begin(), saved.end(), elements); }
    } outer;
    Cache &cache = caches[id];
    for (cache.follow(inputs, slices, size, nothing(gather)); cache.done < size; cache.done++) {
        for (size_t array = 0; array < slices.size(); array++) elements[array] = slices[array].at(cache.done + 1);
        cache.result = gathered(gather, cache.result, body());
    }
    return finished(cache.result);
}

static Int occurrences(int id, Slice slice, Int value) {
    Cache &cache = caches[id];
    for (cache.follow({}, {slice}, slice.size(), 0); cache.done < slice.size();) cache.counts[slice.at(++cache.done)]++;
    return value == (long long)value && cache.counts.count(value) ? cache.counts[value] : 0;
}

static Int is_permutation(Slice one, Slice other) {
    Values first = one.values(), second = other.values();
    std::sort(first.begin(), first.end()), std::sort(second.begin(), second.end());
    return first == second;
}

// Each opening bracket in `brackets` is followed by its closing one.
static Int is_balanced(Slice slice, const Values &brackets) {
    std::vector<size_t> open;
    for (long long letter : slice.values()) {
        size_t at = std::find(brackets.begin(), brackets.end(), letter) - brackets.begin();
        if (at == brackets.size()) continue;
        if (at % 2 == 0) open.push_back(at);
        else if (open.empty() || open.back() != at - 1) return 0;
        else open.pop_back();
    }
    return open.empty();
}

// `ends` is empty for all open cells, or the values of the start and the goals, or the row and column of both.
static Int is_reachable(Access grid, const Values &walls, const std::vector<Int> &ends) {
    using Cell = std::pair<Int, Int>;
    std::vector<Values> rows;
    std::vector<Cell> frontier, goals;
    locate(grid);
    grid.indices.push_back(1);
    for (; or_else([&]() -> Int { return locate(grid).size(); }, 0); grid.indices.back()++) rows.push_back(locate(grid).values());
    std::vector<std::vector<bool>> seen;
    for (const Values &row : rows) seen.emplace_back(row.size());
    auto is_open = [&](Int y, Int x) {
        return 0 <= y && y < (Int)rows.size() && 0 <= x && x < (Int)rows[y].size() && !std::count(walls.begin(), walls.end(), rows[y][x]);
    };
    if (ends.size() == 4) {
        defined(*std::min_element(ends.begin(), ends.end()) >= 1, 0);
        frontier.push_back({ends[0] - 1, ends[1] - 1}), goals.push_back({ends[2] - 1, ends[3] - 1});
    }
    for (size_t y = 0; y < rows.size() && ends.size() < 4; y++) {
        for (size_t x = 0; x < rows[y].size(); x++) {
            if (is_open(y, x) && (ends.empty() ? frontier.empty() : rows[y][x] == ends[0])) frontier.push_back({y, x});
            if (is_open(y, x) && (ends.empty() || rows[y][x] == ends[1])) goals.push_back({y, x});
        }
    }
    while (!frontier.empty()) {
        Int y = frontier.back().first, x = frontier.back().second;
        frontier.pop_back();
        if (!is_open(y, x) || seen[y][x]) continue;
        seen[y][x] = true;
        frontier.insert(frontier.end(), {{y - 1, x}, {y + 1, x}, {y, x - 1}, {y, x + 1}});
    }
    return std::all_of(goals.begin(), goals.end(), [&](Cell goal) { return is_open(goal.first, goal.second) && seen[goal.first][goal.second]; });
}

static bool note_letters(Log &log, const std::string &text) {
    for (long long letter : letters_of(text)) append(log, letter);
    return true;
}

static bool format_step(int number);

static bool step(int number) {
    try { return format_step(number); } catch (Undefined) { return require(false, "an index is out of range, or a division is by zero"); }
}

// The format itself.

