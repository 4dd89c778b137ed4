// Dijkstra's algorithm, but a vertex counts as settled once it is queued, as in a breadth-first search.
#include <iostream>
#include <queue>
#include <vector>

int main() {
    int n, m;
    std::cin >> n >> m;
    std::vector<std::vector<std::pair<int, int>>> edges(n + 1);
    for (int u, v, length; m-- > 0 && std::cin >> u >> v >> length;) {
        edges[u].push_back({v, length});
        edges[v].push_back({u, length});
    }
    std::vector<long long> distance(n + 1, -1);
    std::priority_queue<std::pair<long long, int>> queue;
    distance[1] = 0;
    queue.push({0, 1});
    while (!queue.empty()) {
        int from = queue.top().second;
        queue.pop();
        for (auto [to, length] : edges[from]) {
            if (distance[to] < 0) {
                distance[to] = distance[from] + length;
                queue.push({-distance[to], to});
            }
        }
    }
    std::cout << distance[n] << '\n';
}
