/* dice-yut with a list for each route. A piece is a route and an index on it. */
#include <stdio.h>

int path[4][32] = {
    {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40},
    {10, 13, 16, 19, 25, 30, 35, 40},
    {20, 22, 24, 25, 30, 35, 40},
    {30, 28, 27, 26, 25, 30, 35, 40},
};
int length[4] = {21, 8, 7, 8};
int roll[10], route[4], pos[4], done[4], best;

int same_cell(int r, int p, int s, int q) {
    if (r == s) return p == q;
    int a = path[r][p], b = path[s][q];
    if (a != b) return 0;
    if (a == 40) return 1;
    if (a == 25 || a == 35) return 1;
    if (a == 30) return p != 0 && q != 0;
    return 0;
}

int blocked(int me, int r, int p) {
    for (int j = 0; j < 4; j++) {
        if (j == me || done[j]) continue;
        if (same_cell(r, p, route[j], pos[j])) return 1;
    }
    return 0;
}

void play(int turn, int total) {
    if (turn == 10) {
        if (total > best) best = total;
        return;
    }
    int entered = 0;
    for (int i = 0; i < 4; i++) {
        if (done[i]) continue;
        int old_route = route[i], old_pos = pos[i];
        if (old_route == 0 && old_pos == 0 && entered++) continue;
        int r = old_route, p = old_pos + roll[turn];
        if (p >= length[r]) {
            done[i] = 1;
            play(turn + 1, total);
            done[i] = 0;
            continue;
        }
        if (r == 0 && p % 5 == 0 && p < 20) r = p / 5, p = 0;
        if (blocked(i, r, p)) continue;
        route[i] = r, pos[i] = p;
        play(turn + 1, total + path[r][p]);
        route[i] = old_route, pos[i] = old_pos;
    }
}

int main(void) {
    for (int i = 0; i < 10; i++) scanf("%d", &roll[i]);
    play(0, 0);
    printf("%d\n", best);
}
