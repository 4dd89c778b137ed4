"""Assumes that the longest path goes through the root."""

n = int(input())
parent = [0, 0, *map(int, input().split())]
height = [0] * (n + 1)
for v in range(n, 1, -1):
    height[parent[v]] = max(height[parent[v]], height[v] + 1)
print(sum(sorted(height[v] + 1 for v in range(2, n + 1) if parent[v] == 1)[-2:]))
