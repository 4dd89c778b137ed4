"""Compares an output on standard input with the answer, in ways that Kattis's default validator cannot.

Arguments: the answer's file, "exact" or "unordered", and the default validator's flags for letter case and tolerance.
"""

from __future__ import annotations

import math
import re
import sys

ANSWER_FILE, LAYOUT, *FLAGS = sys.argv[1:]
NUMBER = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def tolerance(flag: str) -> float | None:
    return float(FLAGS[FLAGS.index(flag) + 1]) if flag in FLAGS else None


ABSOLUTE = tolerance("float_absolute_tolerance")
RELATIVE = tolerance("float_relative_tolerance")


def are_alike(wanted: bytes, given: bytes) -> bool:
    if wanted == given:
        return True
    if (ABSOLUTE is None and RELATIVE is None) or not (NUMBER.fullmatch(wanted) and NUMBER.fullmatch(given)):
        return False
    want, got = float(wanted), float(given)
    allowed = max(ABSOLUTE or 0, (RELATIVE or 0) * abs(want))
    # A difference of exactly the tolerance passes, however it was rounded.
    rounding = 4 * sys.float_info.epsilon * max(abs(want), 0 if ABSOLUTE is None else 1)
    return math.isfinite(want) and abs(want - got) <= allowed + rounding


def is_right(answer: bytes, output: bytes) -> bool:
    if "case_sensitive" not in FLAGS:
        answer, output = answer.lower(), output.lower()
    if LAYOUT == "unordered":
        lines = [sorted(filter(None, map(bytes.split, text.split(b"\n")))) for text in (answer, output)]
        return lines[0] == lines[1]
    wanted, given = (re.split(rb"(\s+)", text.rstrip(b"\n")) for text in (answer, output))
    return len(wanted) == len(given) and all(map(are_alike, wanted, given))


with open(ANSWER_FILE, "rb") as answer_file:
    sys.exit(42 if is_right(answer_file.read(), sys.stdin.buffer.read()) else 43)
