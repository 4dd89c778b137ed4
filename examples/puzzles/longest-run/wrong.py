"""Counts a run only when another letter ends it."""

from pathlib import Path

word = Path("run.in").read_text().strip()
best, start = 1, 0
for i, letter in enumerate(word):
    if letter != word[start]:
        best, start = max(best, i - start), i
Path("run.out").write_text(f"{best}\n")
