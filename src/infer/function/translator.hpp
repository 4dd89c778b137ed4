// Translates a function's case, one JSON value a line with no spaces, into the tokens of the format.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace notation {
enum Kind { INTEGER, REAL, BOOLEAN, WORD, TEXT, CHARACTERS, LIST, ROW, TREE };
// `variable` names its number or its length, if that stands before all the arguments.
struct Shape { Kind kind; std::string variable; std::vector<Shape> parts; };
struct Callee { std::string name; std::vector<Shape> arguments; };
// It is (variable - offset) / factor.
struct Leading { std::string variable; long long factor, offset; };
struct Function {
    std::vector<Callee> callees;
    std::vector<Leading> header;
    // The variable that counts a class's calls. A function has none.
    std::string calls;
    std::map<char, std::string> stand_ins;
    int decimals;
};
// `mark` is [ for a list, " for a string, and 0 for any other value.
struct Value { char mark; std::string text; std::vector<Value> items; };

static void require(bool holds, const char *what) {
    if (!holds) std::fprintf(stderr, "expected %s\n", what), std::exit(43);
}

struct Translator {
    const Function &function;
    const char *at;
    std::string body;
    std::map<std::string, long long> header;

    bool take(char mark) { return *at == mark && ++at; }

    Value parse(int depth) {
        require(depth < 64, "fewer nested lists");
        Value value{take('[') ? '[' : take('"') ? '"' : '\0', "", {}};
        if (value.mark == '[' && !take(']')) {
            do value.items.push_back(parse(depth + 1));
            while (take(','));
            require(take(']'), "a comma or ]");
        } else if (value.mark == '"') {
            for (; !take('"'); value.text += *at++) {
                require(!take('\\') || *at == '"' || *at == '\\', "no escape but those of a quote and a backslash");
                require(*at >= ' ' && *at <= '~', "a printable letter");
            }
        } else if (!value.mark) {
            while (*at && *at != ',' && *at != ']' && *at != '\n') value.text += *at++;
        }
        return value;
    }

    Value line() {
        Value value = parse(0);
        require(take('\n'), "the end of the line");
        return value;
    }

    void number(const std::string &variable, long long value) {
        if (variable.empty()) body += " " + std::to_string(value);
        else require(header.insert({variable, value}).first->second == value, "equal lengths or numbers");
    }

    void letters(const std::string &text) {
        if (!text.empty()) body += ' ';
        for (char letter : text) body += function.stand_ins.count(letter) ? function.stand_ins.at(letter) : std::string(1, letter);
    }

    // Its nodes from left to right, each with its depth.
    void tree(const Shape &shape, const std::vector<Value> &levels) {
        std::vector<size_t> places;
        std::vector<long long> node_at(2 * levels.size() + 3, -1);
        for (size_t place = 0; place < levels.size(); place++) {
            if (!levels[place].mark && levels[place].text == "null") continue;
            require(place <= 2 * places.size(), "a parent for each node");
            node_at[place] = places.size(), places.push_back(place);
        }
        number(shape.variable, places.size());
        std::vector<std::pair<long long, long long>> above;
        for (long long node = node_at[0], depth = 0; node >= 0 || !above.empty(); depth++) {
            if (node >= 0) {
                above.push_back({node, depth}), node = node_at[2 * node + 1];
                continue;
            }
            node = above.back().first, depth = above.back().second, above.pop_back();
            flatten(shape.parts[0], levels[places[node]]), number("", depth);
            node = node_at[2 * node + 2];
        }
    }

    void flatten(const Shape &shape, const Value &value) {
        char mark = shape.kind >= CHARACTERS ? '[' : shape.kind >= WORD ? '"' : '\0';
        require(value.mark == mark, "a value of another type");
        std::string text = value.text;
        char *end;
        switch (shape.kind) {
        case INTEGER:
            require(std::to_string(std::strtoll(text.c_str(), &end, 10)) == text, "an integer");
            return number(shape.variable, std::stoll(text));
        case REAL: {
            char digits[400];
            std::snprintf(digits, sizeof digits, " %.*f", function.decimals, std::strtod(text.c_str(), &end) + 0.0);
            body += digits;
            return require(!text.empty() && !*end, "a number");
        }
        case BOOLEAN:
            require(text == "true" || text == "false", "true or false");
            return number("", text == "true");
        case WORD:
            require(!text.empty(), "a string that is not empty");
            return letters(text);
        case CHARACTERS:
        case TEXT:
            for (const Value &item : value.items) require(item.mark == '"' && item.text.size() == 1, "a character"), text += item.text;
            return number(shape.variable, text.size()), letters(text);
        case LIST:
            number(shape.variable, value.items.size());
            for (const Value &item : value.items) flatten(shape.parts[0], item);
            return;
        case ROW: return row(shape.parts, value);
        case TREE: return tree(shape, value.items);
        }
    }

    void row(const std::vector<Shape> &columns, const Value &value) {
        require(value.mark == '[' && value.items.size() == columns.size(), "a list of another length");
        for (size_t column = 0; column < columns.size(); column++) flatten(columns[column], value.items[column]);
    }

    void calls() {
        std::vector<Value> names = line().items, arguments = line().items;
        require(!names.empty() && names.size() == arguments.size(), "a list of arguments for each call");
        header[function.calls] = names.size() - 1;
        for (size_t call = 0; call < names.size(); call++) {
            size_t callee = call > 0, end = call > 0 ? function.callees.size() : 1;
            while (callee < end && function.callees[callee].name != names[call].text) callee++;
            require(callee < end && names[call].mark == '"', "the class, and then its methods");
            if (call > 0) body += " " + names[call].text;
            row(function.callees[callee].arguments, arguments[call]);
        }
    }
};

static std::string translate(const Function &function, const std::string &text) {
    Translator translator{function, text.c_str(), "", {}};
    if (!function.calls.empty()) translator.calls();
    else for (const Shape &shape : function.callees[0].arguments) translator.flatten(shape, translator.line());
    require(translator.at == text.c_str() + text.size(), "the end of the input");
    std::string tokens;
    for (const Leading &leading : function.header) {
        // A grid with no rows shows no width.
        long long value = translator.header.insert({leading.variable, 1}).first->second;
        tokens += " " + std::to_string((value - leading.offset) / leading.factor);
    }
    return (tokens + translator.body).erase(0, 1);
}
}
