"""Averages the depths of the leaves, as if each were equally likely."""

n = int(input())
edges = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    u, v, weight = map(int, input().split())
    edges[u].append((v, weight))
    edges[v].append((u, weight))

depths = []
stack = [(1, 0, 0)]
while stack:
    vertex, parent, depth = stack.pop()
    onward = [(v, vertex, depth + w) for v, w in edges[vertex] if v != parent]
    stack += onward
    if not onward:
        depths.append(depth)
print(sum(depths) / len(depths))
