"""Accepts the answer's lines in any order. Call it with the answer's file and the output on standard input."""

from __future__ import annotations

import sys


def lines(text: bytes) -> list[list[bytes]]:
    if "nocase" in sys.argv[2:]:
        text = text.lower()
    return sorted(words for words in map(bytes.split, text.split(b"\n")) if words)


with open(sys.argv[1], "rb") as answer:
    sys.exit(42 if lines(answer.read()) == lines(sys.stdin.buffer.read()) else 43)
