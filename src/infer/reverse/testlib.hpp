// Stands in for testlib's input stream. It follows shim.hpp and the user's own testlib.h.
namespace puzzlefuzz {
typedef const std::string& Name;

inline void check(bool holds, const char* format, va_list values) {
    char message[300];
    if (!holds) std::vsnprintf(message, sizeof message, format, values), fail(message);
}

// A pattern as either of the types that testlib takes.
struct Shape {
    std::string source;
    Shape() {}
    Shape(const char* source) : source(source) {}
    Shape(Name source) : source(source) {}
    Shape(const ::pattern& shape) : source(shape.src()) {}
};

inline std::string matching(Number site, Extent extent, const Shape& shape, Name name) {
    static std::unordered_map<std::string, ::pattern> known;
    std::string value = text(site, extent, shape.source, name);
    if (shape.source.empty()) {
        if (value.empty() && extent == TOKEN) fail("");
        return value;
    }
    if (!known.count(shape.source)) known.emplace(shape.source, ::pattern(shape.source));
    if (!known.at(shape.source).matches(value)) fail("");
    return value;
}

inline Number fitting(unsigned long long bound) { return std::min<unsigned long long>(bound, LLONG_MAX); }

// `one` and `many` are the names of the methods that read a value and an array of them.
#define PUZZLEFUZZ_READERS(Type, one, many, read, least, most)                                        \
    PUZZLEFUZZ_READ Type one(Type low = least, Type high = most, Name name = "") {                    \
        Number site = PUZZLEFUZZ_SITE;                                                                \
        return read;                                                                                  \
    }                                                                                                 \
    PUZZLEFUZZ_READ std::vector<Type> many(int count, Type low = least, Type high = most, Name name = "", int = 1) { \
        Number site = PUZZLEFUZZ_SITE;                                                                \
        return several(count, true, [&]() -> Type { return read; });                                  \
    }
#define PUZZLEFUZZ_STRICT_READERS(one, many)                                                          \
    PUZZLEFUZZ_READ double one(double low, double high, int fewest, int most, Name name = "") {       \
        return real(PUZZLEFUZZ_SITE, low, high, fewest, most, name);                                  \
    }                                                                                                 \
    PUZZLEFUZZ_READ std::vector<double> many(int count, double low, double high, int fewest, int most, Name name = "", int = 1) { \
        Number site = PUZZLEFUZZ_SITE;                                                                \
        return several(count, true, [&] { return real(site, low, high, fewest, most, name); });       \
    }
#define PUZZLEFUZZ_TEXT_READERS(one, extent)                                                          \
    PUZZLEFUZZ_READ std::string one(const Shape& shape = Shape(), Name name = "") {                   \
        return matching(PUZZLEFUZZ_SITE, extent, shape, name);                                        \
    }                                                                                                 \
    PUZZLEFUZZ_READ void one##To(std::string& value, const Shape& shape = Shape(), Name name = "") {  \
        value = matching(PUZZLEFUZZ_SITE, extent, shape, name);                                       \
    }                                                                                                 \
    PUZZLEFUZZ_READ std::vector<std::string> one##s(int count, const Shape& shape = Shape(), Name name = "", int = 1) { \
        Number site = PUZZLEFUZZ_SITE;                                                                \
        return several(count, extent == TOKEN, [&] { return matching(site, extent, shape, name); });  \
    }

struct Stream {
    bool strict = true;
    size_t maxFileSize = 0, maxTokenLength = 0, maxMessageLength = 0;

    PUZZLEFUZZ_READERS(int, readInt, readInts, number(site, low, high, 0, name), INT_MIN, INT_MAX)
    PUZZLEFUZZ_READERS(int, readInteger, readIntegers, number(site, low, high, 0, name), INT_MIN, INT_MAX)
    PUZZLEFUZZ_READERS(long long, readLong, readLongs, number(site, low, high, 0, name), -LLONG_MAX, LLONG_MAX)
    PUZZLEFUZZ_READERS(unsigned long long, readUnsignedLong, readUnsignedLongs, number(site, fitting(low), fitting(high), 0, name), 0, ULLONG_MAX)
    PUZZLEFUZZ_READERS(double, readDouble, readDoubles, real(site, low, high, 1, 3, name), -1e9, 1e9)
    PUZZLEFUZZ_READERS(double, readReal, readReals, real(site, low, high, 1, 3, name), -1e9, 1e9)
    PUZZLEFUZZ_STRICT_READERS(readStrictDouble, readStrictDoubles)
    PUZZLEFUZZ_STRICT_READERS(readStrictReal, readStrictReals)
    PUZZLEFUZZ_TEXT_READERS(readToken, TOKEN)
    PUZZLEFUZZ_TEXT_READERS(readWord, TOKEN)
    PUZZLEFUZZ_TEXT_READERS(readLine, LINE)
    PUZZLEFUZZ_TEXT_READERS(readString, LINE)

    PUZZLEFUZZ_READ char readChar() { return text(PUZZLEFUZZ_SITE, LETTER, "", "")[0]; }
    char readChar(char letter) { return put(letter), letter; }
    char readSpace() { return readChar(' '); }
    void readEoln() { put('\n'); }
    void nextLine() { put('\n'); }
    void skipBlanks() {}
    void readEof() { testlibFinalizeGuard.readEofCount++; }

    PUZZLEFUZZ_READ bool eof() { return is_at(PUZZLEFUZZ_SITE, AT_END); }
    PUZZLEFUZZ_READ bool seekEof() { return is_at(PUZZLEFUZZ_SITE, AT_END); }
    PUZZLEFUZZ_READ bool eoln() { return is_at(PUZZLEFUZZ_SITE, AT_LINE_END) && readChar('\n'); }
    PUZZLEFUZZ_READ bool seekEoln() {
        bool ends = is_at(PUZZLEFUZZ_SITE, AT_LINE_END);
        if (ends || (!run().text.empty() && run().text.back() != '\n')) put(ends ? '\n' : ' ');
        return ends;
    }
    // A validator peeks to learn whether the line goes on.
    PUZZLEFUZZ_READ char curChar() { return is_at(PUZZLEFUZZ_SITE, AT_LINE_END) ? '\n' : ' '; }

    void puzzlefuzz_ensuref(bool holds, const char* format, ...) {
        va_list values;
        va_start(values, format);
        check(holds, format, values);
        va_end(values);
    }
    void __testlib_ensure(bool holds, Name message) { puzzlefuzz_ensuref(holds, "%s", message.c_str()); }
    template <class... Values>
    [[noreturn]] void quitf(TResult, const char* format, Values... values) {
        puzzlefuzz_ensuref(false, format, values...);
        stop(1);
    }
    [[noreturn]] void quit(TResult result, const char* message) { quitf(result, "%s", message); }
};
}  // namespace puzzlefuzz

typedef puzzlefuzz::Stream PuzzlefuzzStream;
static PuzzlefuzzStream puzzlefuzz_inf;

inline void puzzlefuzz_ensuref(bool holds, const char* format, ...) {
    va_list values;
    va_start(values, format);
    puzzlefuzz::check(holds, format, values);
    va_end(values);
}

#undef ensure
#undef ensure_ext
#define ensure(holds) puzzlefuzz_ensuref(bool(holds), "%s", #holds)
#define ensure_ext ensure
#define ensuref puzzlefuzz_ensuref
#define inf puzzlefuzz_inf
#define InStream PuzzlefuzzStream
