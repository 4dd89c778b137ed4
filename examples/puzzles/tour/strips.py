"""Sweeps up and down strips of the map. The variable WIDTH sets how wide they are."""

from __future__ import annotations

import os

width = int(os.environ.get("WIDTH", "100"))
towns = [[int(word) for word in input().split()] for _ in range(int(input()))]


def place(town: int) -> tuple[int, int]:
    x, y = towns[town]
    strip = x // width
    return strip, -y if strip % 2 else y


print(*sorted(range(len(towns)), key=place))
