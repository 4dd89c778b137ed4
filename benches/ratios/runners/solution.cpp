// A right solution to tag-chess, by the textbook method.
#include <algorithm>
#include <iostream>

const int ROW_STEP[] = {-1, -1, 0, 1, 1, 1, 0, -1};
const int COLUMN_STEP[] = {0, -1, -1, -1, 0, 1, 1, 1};

struct Board {
    int id[16];  // 0 for an empty cell
    int direction[16];
};

// The next cell, or -1 off the board.
int step(int cell, int direction) {
    int row = cell / 4 + ROW_STEP[direction], column = cell % 4 + COLUMN_STEP[direction];
    return row < 0 || row > 3 || column < 0 || column > 3 ? -1 : row * 4 + column;
}

int best_score(Board board, int tagger) {
    int caught = board.id[tagger], heading = board.direction[tagger], best = 0;
    board.id[tagger] = 0;
    for (int id = 1; id <= 16; id++) {
        int from = std::find(board.id, board.id + 16, id) - board.id;
        if (from == 16) continue;
        int &direction = board.direction[from];
        while (step(from, direction) < 0 || step(from, direction) == tagger) direction = (direction + 1) % 8;
        int to = step(from, direction);
        std::swap(board.id[from], board.id[to]);
        std::swap(board.direction[from], board.direction[to]);
    }
    for (int cell = step(tagger, heading); cell >= 0; cell = step(cell, heading)) {
        if (board.id[cell]) best = std::max(best, best_score(board, cell));
    }
    return caught + best;
}

int main() {
    Board board;
    for (int cell = 0; cell < 16; cell++) {
        std::cin >> board.id[cell] >> board.direction[cell];
        board.direction[cell]--;
    }
    std::cout << best_score(board, 0) << '\n';
}
