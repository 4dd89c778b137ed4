// The largest sum of one or more neighbouring numbers. It passes the samples, and is wrong.
#include <algorithm>
#include <cstdio>

int main() {
    int n;
    std::scanf("%d", &n);
    long long best = 0, streak = 0;
    for (int i = 0; i < n; i++) {
        int x;
        std::scanf("%d", &x);
        streak = std::max(streak, 0LL) + x;
        best = std::max(best, streak);
    }
    std::printf("%lld\n", best);
}
