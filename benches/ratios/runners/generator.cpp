// Prints a uniform tag-chess board, for the runners that need a generator.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>

int main() {
    std::mt19937 random(std::random_device{}());
    int ids[16];
    std::iota(ids, ids + 16, 1);
    std::shuffle(ids, ids + 16, random);
    for (int cell = 0; cell < 16; cell++) {
        std::printf("%d %d%c", ids[cell], int(random() % 8 + 1), cell % 4 == 3 ? '\n' : ' ');
    }
}
