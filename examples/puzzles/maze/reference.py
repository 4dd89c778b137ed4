"""Breadth-first search."""

h, w = map(int, input().split())
free = {(y, x) for y in range(h) for x, cell in enumerate(input()) if cell == "."}
queue = [(0, 0)] if (0, 0) in free else []
steps = dict.fromkeys(queue, 0)
for y, x in queue:
    for near in (y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1):
        if near in free and near not in steps:
            steps[near] = steps[y, x] + 1
            queue.append(near)
print(steps.get((h - 1, w - 1), -1))
