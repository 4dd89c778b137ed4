"""Joins the two deepest branches below each vertex."""

n = int(input())
parent = [0, 0, *map(int, input().split())]
height, best = [0] * (n + 1), 0
for v in range(n, 1, -1):
    best = max(best, height[parent[v]] + height[v] + 1)
    height[parent[v]] = max(height[parent[v]], height[v] + 1)
print(best)
