"""Assumes that a shortest route only ever goes right and down."""

h, w = map(int, input().split())
reached = set()
for y in range(h):
    for x, cell in enumerate(input()):
        if cell == "." and (y == x == 0 or {(y - 1, x), (y, x - 1)} & reached):
            reached.add((y, x))
print(h + w - 2 if (h - 1, w - 1) in reached else -1)
