// Answers four kinds of query on a grid: a sum, a count of paths, a shortest path and a longest rising path.
#include <bits/stdc++.h>
using namespace std;
typedef long long ll;

const ll MOD = 1000000007, INF = 1e18;
const int MAXN = 1005;
const int DX[] = {1, -1, 0, 0}, DY[] = {0, 0, 1, -1};
int h, w, q;
ll a[MAXN][12], prefix[MAXN][12], ways[MAXN][12];
int longest[MAXN][12];

bool inside(int x, int y) {
    return x >= 1 && x <= h && y >= 1 && y <= w;
}

void build_prefix() {
    for (int i = 1; i <= h; i++) {
        for (int j = 1; j <= w; j++) {
            prefix[i][j] = a[i][j] + prefix[i - 1][j] + prefix[i][j - 1] - prefix[i - 1][j - 1];
        }
    }
}

ll corner_sum(int x, int y) {
    ll upper = prefix[x][y];
    ll lower = prefix[h][w] - prefix[x - 1][w] - prefix[h][y - 1] + prefix[x - 1][y - 1];
    return max(upper, lower) - min(upper, lower) / 2;
}

ll weighted_paths(int x, int y) {
    memset(ways, 0, sizeof ways);
    ways[x][y] = 1;
    for (int i = x; i <= h; i++) {
        for (int j = y; j <= w; j++) {
            if (i > x) ways[i][j] += ways[i - 1][j] * a[i][j] % MOD;
            if (j > y) ways[i][j] += ways[i][j - 1] * (a[i][j] + 1) % MOD;
            ways[i][j] %= MOD;
        }
    }
    return (ways[h][w] - a[x][y] + MOD) % MOD;
}

ll farthest(int x, int y) {
    vector<vector<ll>> distance(h + 1, vector<ll>(w + 1, INF));
    priority_queue<array<ll, 3>, vector<array<ll, 3>>, greater<>> queue;
    distance[x][y] = 0;
    queue.push({0, x, y});
    ll best = 0;
    while (!queue.empty()) {
        auto [d, i, j] = queue.top();
        queue.pop();
        if (d > distance[i][j]) continue;
        best = max(best, d);
        for (int k = 0; k < 4; k++) {
            int nx = i + DX[k], ny = j + DY[k];
            if (!inside(nx, ny)) continue;
            ll next = d + abs(a[nx][ny] - a[i][j]) + 1;
            if (next < distance[nx][ny]) {
                distance[nx][ny] = next;
                queue.push({next, nx, ny});
            }
        }
    }
    return best;
}

int rising(int x, int y) {
    if (longest[x][y] > 0) return longest[x][y];
    int best = 1;
    for (int k = 0; k < 4; k++) {
        int nx = x + DX[k], ny = y + DY[k];
        if (inside(nx, ny) && a[nx][ny] > a[x][y]) {
            best = max(best, rising(nx, ny) + 1);
        }
    }
    longest[x][y] = best;
    return best;
}

int main() {
    cin >> h >> w >> q;
    for (int i = 1; i <= h; i++) {
        for (int j = 1; j <= w; j++) cin >> a[i][j];
    }
    build_prefix();
    ll total = 0;
    for (int i = 0; i < q; i++) {
        int kind, x, y;
        cin >> kind >> x >> y;
        ll answer = 0;
        if (kind == 1) answer = corner_sum(x, y);
        if (kind == 2) answer = weighted_paths(x, y);
        if (kind == 3) answer = farthest(x, y);
        if (kind == 4) answer = rising(x, y);
        total = (total + answer % MOD * (i + 1)) % MOD;
        cout << answer << "\n";
    }
    cout << total << "\n";
}
