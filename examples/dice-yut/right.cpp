// dice-yut (BOJ 17825): try every piece for every roll.
#include <algorithm>
#include <iostream>

// Cells 0 to 20 are the rim, 21 is the finish, and the rest are the shortcuts and the centre.
const int FINISH = 21;
const int SCORE[] = {0,  2,  4,  6,  8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32,
                     34, 36, 38, 40, 0, 13, 16, 19, 22, 24, 28, 27, 26, 25, 30, 35};
const int NEXT[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17,
                    18, 19, 20, 21, 21, 23, 24, 30, 26, 30, 28, 29, 30, 31, 32, 20};

int rolls[10], pieces[4];

int landing(int cell, int roll) {
    cell = cell == 5 ? 22 : cell == 10 ? 25 : cell == 15 ? 27 : NEXT[cell];
    while (--roll) cell = NEXT[cell];
    return cell;
}

int best_from(int turn) {
    if (turn == 10) return 0;
    int best = 0;
    for (int &piece : pieces) {
        // Pieces on one cell have the same moves, so only the first is tried.
        if (std::find(pieces, &piece, piece) != &piece) continue;
        if (piece == FINISH) continue;
        int from = piece, to = landing(from, rolls[turn]);
        if (to != FINISH && std::count(pieces, pieces + 4, to)) continue;
        piece = to;
        best = std::max(best, SCORE[to] + best_from(turn + 1));
        piece = from;
    }
    return best;
}

int main() {
    for (int &roll : rolls) std::cin >> roll;
    std::cout << best_from(0) << '\n';
}
