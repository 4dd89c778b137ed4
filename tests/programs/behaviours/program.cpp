#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>

static bool does(const std::string &behaviour) { return behaviour == std::getenv("BEHAVIOUR"); }

static int read_answer() {
    std::ios::sync_with_stdio(false);
    return std::cin.get() == '1' ? 113 : 284;
}

static int answer = does("reads-in-a-constructor") ? read_answer() : 0;
static int runs;

static void print() { std::cout << answer << '\n'; }

static struct Last {
    ~Last() {
        if (does("prints-at-exit")) print();
    }
} last;

static void touch(size_t bytes) {
    volatile char *memory = new char[bytes];
    for (size_t at = 0; at < bytes; at += 4096) memory[at] = 1;
}

static int descend(int depth) {
    volatile char frame[100] = {};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main() {
    if (!answer) answer = read_answer();
    if (does("wrong")) answer = 7;
    if (does("keeps-state")) answer += runs++ + !std::fopen("left", "wx");
    if (does("crashes")) throw std::runtime_error("last words");
    if (does("recurses")) answer += descend(300000);
    if (does("uses-50-mib")) touch(50 << 20);
    if (does("asks-for-a-petabyte")) touch(1ULL << 50);
    if (does("leaves-a-child") && fork() == 0) setsid(), pause();
    while (does("loops")) {}
    while (does("hoards")) touch(1 << 20);
    while (does("floods")) print();
    if (does("prints-from-a-thread")) std::thread(print).join();
    else if (!does("prints-at-exit")) print();
    if (does("skips-flushing")) _exit(0);
    if (does("exits-early")) std::exit(0);
    return does("exits-with-3") ? 3 : 0;
}
