/* tag-chess with a grid of ids and a table of thieves, saved and restored at each level. */
#include <stdio.h>
#include <string.h>

struct thief { int y, x, dir, alive; } thief[17];
int grid[4][4], best;
int dy[9] = {0, -1, -1, 0, 1, 1, 1, 0, -1};
int dx[9] = {0, 0, -1, -1, -1, 0, 1, 1, 1};

void move_thieves(int ty, int tx) {
    for (int id = 1; id <= 16; id++) {
        if (!thief[id].alive) continue;
        int y = thief[id].y, x = thief[id].x, dir = thief[id].dir;
        for (int tries = 0; tries < 8; tries++, dir = dir % 8 + 1) {
            int ny = y + dy[dir], nx = x + dx[dir];
            if (ny < 0 || ny > 3 || nx < 0 || nx > 3) continue;
            if (ny == ty && nx == tx) continue;
            int other = grid[ny][nx];
            if (other != 0) thief[other].y = y, thief[other].x = x;
            grid[y][x] = other;
            grid[ny][nx] = id;
            thief[id].y = ny, thief[id].x = nx;
            thief[id].dir = dir;
            break;
        }
    }
}

void play(int y, int x, int total, int depth) {
    struct thief saved_thief[17];
    int saved_grid[4][4];
    memcpy(saved_thief, thief, sizeof thief);
    memcpy(saved_grid, grid, sizeof grid);
    int id = grid[y][x], dir = thief[id].dir;
    total += id;
    thief[id].alive = 0;
    grid[y][x] = 0;
    if (total > best) best = total;
    move_thieves(y, x);
    for (int step = 1; step <= 3; step++) {
        int ny = y + dy[dir] * step, nx = x + dx[dir] * step;
        if (ny < 0 || ny >= 4 || nx < 0 || nx >= 4) break;
        if (grid[ny][nx] == 0) continue;
        play(ny, nx, total, depth + 1);
    }
    memcpy(thief, saved_thief, sizeof thief);
    memcpy(grid, saved_grid, sizeof grid);
}

int main(void) {
    for (int cell = 0; cell < 16; cell++) {
        int id, dir;
        scanf("%d %d", &id, &dir);
        grid[cell / 4][cell % 4] = id;
        thief[id] = (struct thief){cell / 4, cell % 4, dir, 1};
    }
    play(0, 0, 0, 0);
    printf("%d\n", best);
}
