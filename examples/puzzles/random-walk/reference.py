"""Adds each edge's weight times the chance of walking it."""

n = int(input())
edges = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    u, v, weight = map(int, input().split())
    edges[u].append((v, weight))
    edges[v].append((u, weight))

expected = 0.0
stack = [(1, 0, 1.0)]
while stack:
    vertex, parent, chance = stack.pop()
    onward = [edge for edge in edges[vertex] if edge[0] != parent]
    for child, weight in onward:
        expected += weight * chance / len(onward)
        stack.append((child, vertex, chance / len(onward)))
print(f"{expected:.9f}")
