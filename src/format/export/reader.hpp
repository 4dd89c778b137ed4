// Reads a case byte by byte. Where the input does not state a count or a choice, it tries one
// reading, and goes back for the next if that fails. All changes of state can therefore be undone.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

using Int = __int128;
using Values = std::vector<long long>;

struct Log {
    Values values;
    // Goes up whenever values are taken back, so that caches over them know.
    long long edition = 0;
};
struct Change { Int *slot; Log *log; Int old; };
struct Choice { int step; long long alternative; size_t changes, position; bool owes_space; };
struct Field { Int value, low, high, is_open, key; };
struct Repeat { Int index, least, most, start; Log edges; };
struct Rule { Int round, count, amount; std::unordered_map<std::string, Int> taken; };

static std::string input, complaint;
static size_t position, complaint_position;
// A token has ended, so a space comes before the next.
static bool owes_space;
static int current, next;
static long long alternative;
static Int rounds, pattern_start;
static std::vector<Change> changes;
static std::vector<Choice> choices;
static Field fields[FIELDS + 1];
static Repeat repeats[REPEATS + 1];
static Rule rules[RULES + 1];
static Log logs[LOGS + 1];

static bool assign(Int &slot, Int value) {
    if (!choices.empty()) changes.push_back({&slot, nullptr, slot});
    slot = value;
    return true;
}

static bool append(Log &log, Int value) {
    if (!choices.empty()) changes.push_back({nullptr, &log, 0});
    log.values.push_back((long long)value);
    return true;
}

// Notes that the current step can be done in another way. Call it before changing anything.
static void offer(long long other) { choices.push_back({current, other, changes.size(), position, owes_space}); }

static bool go_back() {
    if (choices.empty()) return false;
    Choice choice = choices.back();
    choices.pop_back();
    for (; changes.size() > choice.changes; changes.pop_back()) {
        Change &change = changes.back();
        if (change.slot) *change.slot = change.old;
        else change.log->values.pop_back(), change.log->edition++;
    }
    next = choice.step, alternative = choice.alternative, position = choice.position, owes_space = choice.owes_space;
    return true;
}

// Keeps the complaint about the reading that got furthest.
static bool require(bool holds, const char *what, const char *name = "") {
    if (!holds && (complaint.empty() || position > complaint_position)) {
        complaint_position = position, complaint = std::string(what) + name;
    }
    return holds;
}

static bool go_to(Int step) { return next = (int)step, true; }

static bool is_at(size_t at, const std::string &text) { return at <= input.size() && !input.compare(at, text.size(), text); }

static bool begin_token() {
    if (owes_space && !require(is_at(position, " "), "expected a space")) return false;
    position += owes_space, owes_space = false;
    return true;
}

static bool end_token() { return owes_space = true; }

static bool read_text(const std::string &text) {
    return begin_token() && require(is_at(position, text), "expected ", text.c_str()) && (position += text.size(), true);
}

static bool end_line() {
    owes_space = false;
    return require(is_at(position, "\n"), "expected the end of the line") && ++position;
}

// The code of the UTF-8 character at `at`, which moves past it; -1 if there is none.
static long long decode(const std::string &text, size_t &at) {
    if (at >= text.size()) return -1;
    long long code = (unsigned char)text[at++];
    if (code < 0x80) return code;
    int more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : code >= 0xc2 ? 1 : 0;
    const long long least[] = {1 << 30, 0x80, 0x800, 0x10000};
    code &= 0x3f >> more;
    for (int left = more; left > 0; left--) {
        if (at >= text.size() || (text[at] & 0xc0) != 0x80) return -1;
        code = code << 6 | (text[at++] & 0x3f);
    }
    return code < least[more] ? -1 : code;
}

static Values letters_of(const std::string &text) {
    Values letters;
    for (size_t at = 0; at < text.size();) letters.push_back(decode(text, at));
    return letters;
}

static std::string text_since(Int start) { return (size_t)start < position ? input.substr(start, position - start) : ""; }

// A number in units of its last place, with `shown` of its `places` after the point.
static std::string spell(Int value, int places, int shown, size_t width) {
    std::string text = std::to_string((unsigned long long)(value < 0 ? -value : value));
    if (places > 0) {
        text.insert(0, std::max(places + 1 - (int)text.size(), 0), '0');
        text.insert(text.size() - places, ".");
        text.resize(text.size() - places + shown - (shown == 0));
    }
    if (text.size() < width) text.insert(0, width - text.size(), '0');
    return value < 0 ? "-" + text : text;
}

static bool read_number(int field, const char *name, Int low, Int high, int places, Int shown, size_t width, bool is_joined) {
    size_t start = position + owes_space, longest = 0;
    auto is_part = [&](char c) { return (c >= '0' && c <= '9') || (c == '-' && !longest) || (c == '.' && shown > 0); };
    while (start + longest < input.size() && longest < 21 + width + places && is_part(input[start + longest])) longest++;
    size_t length = longest - alternative;
    if (is_joined && length > 1) offer(alternative + 1);
    if (!begin_token()) return false;
    std::string text = input.substr(start, length);
    Int value = 0, most = (Int)1 << 64;
    for (char digit : text) value = digit >= '0' ? std::min(value * 10 + digit - '0', most) : value;
    for (Int place = shown; place < places; place++) value = std::min(value * 10, most);
    if (length > 0 && text[0] == '-') value = -value;
    bool is_spelled = value < most && value > -most && spell(value, places, (int)shown, width) == text;
    if (!require(is_spelled, "expected a plainly written number for ", name)) return false;
    position += length;
    return require(low <= value && value <= high, "out of range: ", name) && assign(fields[field].value, value);
}

static bool read_word(int field, const char *name, Int low, Int high, const std::vector<std::string> &words) {
    auto match_from = [&](Int word) {
        while (word <= high && !is_at(position + owes_space, words[word])) word++;
        return word;
    };
    Int word = match_from(low + alternative);
    if (!require(word <= high, "expected one of the words of ", name)) return false;
    if (match_from(word + 1) <= high) offer(word + 1 - low);
    return read_text(words[word]) && assign(fields[field].value, word);
}

static bool read_letter(int field, const char *name, Int low, Int high, const Values &letters) {
    if (!begin_token()) return false;
    size_t after = position;
    Int letter = std::find(letters.begin(), letters.end(), decode(input, after)) - letters.begin();
    if (!require(low <= letter && letter <= high, "expected a letter of ", name)) return false;
    position = after;
    return assign(fields[field].value, letter);
}

// For a value that is not written.
static bool guess(int field, const char *name, Int low, Int high) {
    if (low + alternative < high) offer(alternative + 1);
    return require(low <= high, "no value is possible for ", name) && assign(fields[field].value, low + alternative);
}

// For a count that the rows themselves will show.
static bool leave_open(int field, Int low, Int high) {
    return assign(fields[field].low, low) && assign(fields[field].high, high) && assign(fields[field].is_open, 1);
}

static bool begin_repeat(int id, Int least, Int most) {
    Repeat &repeat = repeats[id];
    return require(least <= most, "no count is possible") && assign(repeat.index, 0) && assign(repeat.least, least) &&
           assign(repeat.most, most) && assign(repeat.start, position + owes_space);
}

static bool next_row(int id, int end) {
    Repeat &repeat = repeats[id];
    if (alternative || repeat.index >= repeat.most) return go_to(end);
    if (repeat.index >= repeat.least) offer(1);
    return true;
}

static std::string key_of(const Values &values) { return std::string((const char *)values.data(), 8 * values.size()); }

static bool begin_rule(int id) { return assign(rules[id].round, ++rounds) && assign(rules[id].count, 0) && assign(rules[id].amount, 0); }

static bool is_taken(int id, const std::string &key) { return rules[id].taken[key] == rules[id].round; }

static bool take(int id, const std::string &key, const char *name) {
    return require(!is_taken(id, key), "a repeated value of ", name) && assign(rules[id].taken[key], rules[id].round);
}

static bool keep_order(int id, Int value, bool descending, const char *name) {
    Rule &rule = rules[id];
    bool is_in_order = !rule.count || (descending ? value <= rule.amount : value >= rule.amount);
    return require(is_in_order, "out of order: ", name) && assign(rule.amount, value) && assign(rule.count, 1);
}

static bool add_up(int id, Int term, Int limit, const char *name) {
    return assign(rules[id].amount, rules[id].amount + term) && require(rules[id].amount <= limit, "too large a sum: ", name);
}

struct Graph { bool loops, tree, rooted, simple, connected, acyclic, directed, ordered, reachable; };

// Checks the edges that the repeat has just read, numbered from 0.
static bool check_graph(int id, Int vertices, Graph is) {
    const Values &all = repeats[id].edges.values;
    size_t count = std::max(vertices, (Int)0), components = count;
    std::vector<size_t> leader(count), entering(count);
    std::vector<Values> heads(count);
    std::set<std::pair<long long, long long>> seen;
    for (size_t vertex = 0; vertex < count; vertex++) leader[vertex] = vertex;
    auto find = [&](size_t vertex) {
        while (leader[vertex] != vertex) vertex = leader[vertex] = leader[leader[vertex]];
        return vertex;
    };
    for (size_t at = all.size() - 2 * repeats[id].index; at < all.size(); at += 2) {
        long long from = all[at], to = all[at + 1];
        bool is_flipped = !is.directed && from > to, joins = find(from) != find(to);
        if (!require(is.loops || from != to, "an edge is a loop") ||
            !require(!is.ordered || from <= to, "an edge has its higher end first") ||
            !require(!is.simple || seen.insert({is_flipped ? to : from, is_flipped ? from : to}).second, "an edge is repeated") ||
            !require(!is.tree || joins, "the edges form no tree") ||
            !require(!is.rooted || (to != 0 && !entering[to]), "an edge does not lead away from the root")) {
            return false;
        }
        leader[find(from)] = find(to), components -= joins, entering[to]++;
        heads[from].push_back(to);
    }
    // From the first vertex, and then from those that nothing enters.
    auto visit = [&](Values found, std::vector<size_t> waiting) {
        for (size_t at = 0; at < found.size(); at++) {
            for (long long to : heads[found[at]]) {
                if (waiting[to] && !--waiting[to]) found.push_back(to);
            }
        }
        return found.size() == count;
    };
    Values sources;
    for (size_t vertex = 0; vertex < count; vertex++) {
        if (!entering[vertex]) sources.push_back(vertex);
    }
    std::vector<size_t> unseen(count, 1);
    if (count) unseen[0] = 0;
    return require(!is.connected || components <= 1, "the graph is not connected") &&
           require(!is.reachable || !count || visit({0}, unseen), "a vertex cannot be reached") &&
           require(!is.acyclic || visit(sources, entering), "the graph has a cycle");
}

// Does one step of the format, which follows below.
static bool step(int number);

int main() {
    std::ios::sync_with_stdio(false);
    input.assign(std::istreambuf_iterator<char>(std::cin), {});
#ifdef HAS_NOTATION
    input = to_tokens(input);
#endif
    while (next >= 0) {
        current = next++;
        if (step(current)) {
            alternative = 0;
        } else if (!go_back()) {
            long line = 1 + std::count(input.begin(), input.begin() + complaint_position, '\n');
            std::fprintf(stderr, "line %ld: %s\n", line, complaint.c_str());
            return 43;
        }
    }
    return 42;
}
