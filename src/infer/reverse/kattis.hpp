// Stands in for the readers of Kattis's validator.h. It follows shim.hpp and the user's own copy of that.
namespace IO {
PUZZLEFUZZ_READ IntType puzzlefuzz_Int(long long low, long long high) {
    return puzzlefuzz::number(PUZZLEFUZZ_SITE, low, high, 0, "");
}

PUZZLEFUZZ_READ double puzzlefuzz_Float(double low, double high, bool = true) {
    return puzzlefuzz::real(PUZZLEFUZZ_SITE, low, high, 1, 3, "", true);
}

template <class T>
PUZZLEFUZZ_READ std::vector<T> puzzlefuzz_SpacedInts(long long count, T low, T high) {
    long long site = PUZZLEFUZZ_SITE;
    auto values = puzzlefuzz::several(count, true, [&] { return (T)puzzlefuzz::number(site, low, high, 0, ""); });
    puzzlefuzz::put('\n');
    return values;
}

PUZZLEFUZZ_READ std::vector<double> puzzlefuzz_SpacedFloats(long long count, double low, double high) {
    long long site = PUZZLEFUZZ_SITE;
    auto values = puzzlefuzz::several(count, true, [&] { return puzzlefuzz::real(site, low, high, 1, 3, "", true); });
    puzzlefuzz::put('\n');
    return values;
}

PUZZLEFUZZ_READ char puzzlefuzz_Char() { return puzzlefuzz::text(PUZZLEFUZZ_SITE, puzzlefuzz::LETTER, "", "")[0]; }
PUZZLEFUZZ_READ std::string puzzlefuzz_Line() { return puzzlefuzz::text(PUZZLEFUZZ_SITE, puzzlefuzz::LINE, "", ""); }
inline void puzzlefuzz_Char(char letter) { puzzlefuzz::put(letter); }
inline void puzzlefuzz_Endl() { puzzlefuzz::put('\n'); }
inline void puzzlefuzz_Space() { puzzlefuzz::put(' '); }
inline void puzzlefuzz_Eof() {}
}  // namespace IO

template <class Values>
void puzzlefuzz_AssertUnique(const Values& values) {
    std::vector<typename Values::value_type> sorted(values.begin(), values.end());
    std::sort(sorted.begin(), sorted.end());
    for (size_t index = 1; index < sorted.size(); index++) {
        if (sorted[index - 1] == sorted[index]) puzzlefuzz::fail("");
    }
}

// The header's own versions also write to a file outside the scratch folder.
[[noreturn]] inline void puzzlefuzz_die(const std::string& message) {
    puzzlefuzz::fail(message);
    puzzlefuzz::stop(1);
}

#undef assert
#define assert(...) ((__VA_ARGS__) ? (void)0 : puzzlefuzz::fail(#__VA_ARGS__))
#define Int puzzlefuzz_Int
#define Float puzzlefuzz_Float
#define SpacedInts puzzlefuzz_SpacedInts
#define SpacedFloats puzzlefuzz_SpacedFloats
#define Char puzzlefuzz_Char
#define Line puzzlefuzz_Line
#define Endl puzzlefuzz_Endl
#define Space puzzlefuzz_Space
#define Eof puzzlefuzz_Eof
#define AssertUnique puzzlefuzz_AssertUnique
#define die puzzlefuzz_die
#define die_line puzzlefuzz_die
