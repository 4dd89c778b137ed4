"""Measures every run."""

from itertools import groupby
from pathlib import Path

word = Path("run.in").read_text().strip()
Path("run.out").write_text(f"{max(len(list(run)) for _, run in groupby(word))}\n")
