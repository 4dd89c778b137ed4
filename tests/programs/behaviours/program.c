#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int answer, runs;

static int does(const char *behaviour) { return strcmp(getenv("BEHAVIOUR"), behaviour) == 0; }

static void print(void) { printf("%d\n", answer); }

static void touch(size_t bytes) {
    volatile char *memory = malloc(bytes);
    for (size_t at = 0; at < bytes; at += 4096) memory[at] = 1;
}

static int descend(int depth) {
    volatile char frame[100] = {0};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(void) {
    answer = getchar() == '1' ? 113 : 284;
    if (does("wrong")) answer = 7;
    if (does("keeps-state")) answer += runs++ + !fopen("left", "wx");
    if (does("crashes")) fputs("last words", stderr), abort();
    if (does("recurses")) answer += descend(300000);
    if (does("uses-50-mib")) touch(50 << 20);
    while (does("loops")) {}
    while (does("hoards")) touch(1 << 20);
    while (does("floods")) print();
    if (does("prints-at-exit")) return atexit(print);
    print();
    if (does("skips-flushing")) _exit(0);
    if (does("exits-early")) exit(0);
    return does("exits-with-3") ? 3 : 0;
}
