"""Reads the hidden case from the file that its first argument names, and answers guesses."""

import sys
from pathlib import Path

n, x = map(int, Path(sys.argv[1]).read_text().split())
print(n, flush=True)
for _ in range(n.bit_length()):
    line = sys.stdin.readline().strip()
    if not line.isdecimal():
        sys.exit(f"expected a guess but got {line!r}")
    guess = int(line)
    print("<" if x < guess else ">" if x > guess else "=", flush=True)
    if guess == x:
        sys.exit(0)
sys.exit("out of guesses")
