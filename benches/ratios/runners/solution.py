"""A right solution to tag-chess, by the textbook method."""

from __future__ import annotations

STEPS = [(-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1)]


def step(cell: int, direction: int) -> int:
    """The next cell, or -1 off the board."""
    row, column = cell // 4 + STEPS[direction][0], cell % 4 + STEPS[direction][1]
    return row * 4 + column if 0 <= row < 4 and 0 <= column < 4 else -1


def best_score(ids: list[int], directions: list[int], tagger: int) -> int:
    ids, directions = ids[:], directions[:]
    caught, heading, best = ids[tagger], directions[tagger], 0
    ids[tagger] = 0
    for thief in sorted(filter(None, ids)):
        start = ids.index(thief)
        while (end := step(start, directions[start])) in (-1, tagger):
            directions[start] = (directions[start] + 1) % 8
        ids[start], ids[end] = ids[end], ids[start]
        directions[start], directions[end] = directions[end], directions[start]
    cell = tagger
    while (cell := step(cell, heading)) >= 0:
        if ids[cell]:
            best = max(best, best_score(ids, directions, cell))
    return caught + best


numbers = [int(word) for _ in range(4) for word in input().split()]
print(best_score(numbers[::2], [direction - 1 for direction in numbers[1::2]], 0))
