// Bellman-Ford: relaxes every edge until nothing changes.
#include <array>
#include <iostream>
#include <vector>

int main() {
    int n, m;
    std::cin >> n >> m;
    std::vector<std::array<int, 3>> arcs;
    for (int u, v, length; m-- > 0 && std::cin >> u >> v >> length;) {
        arcs.push_back({u, v, length});
        arcs.push_back({v, u, length});
    }
    std::vector<long long> distance(n + 1, 1LL << 60);
    distance[1] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (auto [from, to, length] : arcs) {
            if (distance[from] + length < distance[to]) {
                distance[to] = distance[from] + length;
                changed = true;
            }
        }
    }
    std::cout << distance[n] << '\n';
}
