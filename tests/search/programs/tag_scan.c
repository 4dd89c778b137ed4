/* tag-chess with a walled board passed by value. Each thief is found by scanning for its id. */
#include <stdio.h>

enum { WALL = -2, TAGGER = -1, EMPTY = 0 };
struct cell { int id, dir; };
struct board { struct cell at[6][6]; };
int dr[8] = {-1, -1, 0, 1, 1, 1, 0, -1};
int dc[8] = {0, -1, -1, -1, 0, 1, 1, 1};

void move_one(struct board *b, int id) {
    for (int r = 1; r <= 4; r++)
        for (int c = 1; c <= 4; c++) {
            if (b->at[r][c].id != id) continue;
            for (int k = 0; k < 8; k++) {
                int d = (b->at[r][c].dir + k) % 8;
                struct cell ahead = b->at[r + dr[d]][c + dc[d]];
                if (ahead.id < EMPTY) continue;
                b->at[r + dr[d]][c + dc[d]] = (struct cell){id, d};
                b->at[r][c] = ahead;
                return;
            }
        }
}

int play(struct board b, int r, int c) {
    int gain = b.at[r][c].id, d = b.at[r][c].dir, rest = 0;
    b.at[r][c].id = TAGGER;
    for (int id = 1; id < 17; id++) move_one(&b, id);
    b.at[r][c].id = EMPTY;
    for (r += dr[d], c += dc[d]; b.at[r][c].id != WALL; r += dr[d], c += dc[d]) {
        if (b.at[r][c].id > 0) {
            int line = play(b, r, c);
            if (line > rest) rest = line;
        }
    }
    return gain + rest;
}

int main(void) {
    struct board b;
    for (int r = 0; r < 6; r++)
        for (int c = 0; c < 6; c++) {
            b.at[r][c] = (struct cell){WALL, 0};
            if (r % 5 == 0 || c % 5 == 0) continue;
            scanf("%d %d", &b.at[r][c].id, &b.at[r][c].dir);
            b.at[r][c].dir -= 1;
        }
    printf("%d\n", play(b, 1, 1));
}
