/* dice-yut with numbered cells, an array of arrows, and a flag on each taken cell. */
#include <stdio.h>

int next[40], turn_to[40], score[40], taken[40], piece[4], roll[10], best;

void build(void) {
    for (int i = 0; i <= 20; i++) next[i] = i + 1, score[i] = 2 * i;
    next[21] = 21;
    for (int i = 22; i <= 32; i++) next[i] = i + 1;
    turn_to[5] = 22, turn_to[10] = 25, turn_to[15] = 27;
    next[24] = 30, next[26] = 30, next[32] = 20;
    score[22] = 13, score[23] = 16, score[24] = 19;
    score[25] = 22, score[26] = 24;
    score[27] = 28, score[28] = 27, score[29] = 26;
    score[30] = 25, score[31] = 30, score[32] = 35;
}

void play(int turn, int total, int used) {
    if (total + 40 * (10 - turn) <= best) return;
    if (turn == 10) {
        best = total;
        return;
    }
    for (int i = 0; i < 4 && i <= used; i++) {
        int from = piece[i], to = from, steps = roll[turn];
        if (from == 21) continue;
        if (turn_to[from] > 0) to = turn_to[from], steps--;
        while (steps-- > 0) to = next[to];
        if (to != 21 && taken[to]) continue;
        taken[from] = 0;
        taken[to] = 1;
        piece[i] = to;
        play(turn + 1, total + score[to], i == used ? used + 1 : used);
        piece[i] = from;
        taken[to] = 0;
        taken[from] = 1;
    }
}

int main(void) {
    for (int i = 0; i < 10; i++) scanf("%d", &roll[i]);
    build();
    play(0, 0, 0);
    printf("%d\n", best);
}
