"""Accepts any swaps that sort the permutation and are as few as the answer's."""

import sys
from pathlib import Path

case, output, answer = (Path(name).read_bytes().split() for name in sys.argv[1:4])
if not output or not all(token.isdigit() and len(token) < 10 for token in output):
    sys.exit("the output must be whole numbers")

n, *p = map(int, case)
count, *positions = map(int, output)
if len(positions) != 2 * count or not all(1 <= i <= n for i in positions):
    sys.exit(f"expected {count} pairs of positions from 1 to {n}")
for i, j in zip(positions[::2], positions[1::2]):
    p[i - 1], p[j - 1] = p[j - 1], p[i - 1]
if p != sorted(p):
    sys.exit("the swaps do not sort the permutation")
if count > int(answer[0]):
    sys.exit(f"{count} swaps, but {int(answer[0])} are enough")
