"""Compares a function's results on standard input with the answer. Both are JSON, with a value on each line.

Arguments: the answer's file, how many levels of a result's lists may be in any order, the absolute and the relative
tolerance, and "calls" for the results of a class or "counted" for a count and the list whose first items go with it.
"""

from __future__ import annotations

import json
import sys
from typing import Any

ANSWER_FILE, FREE_DEPTH, ABSOLUTE, RELATIVE, *FLAGS = sys.argv[1:]


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def in_order(value: Any, depth: int) -> Any:
    if depth == 0 or not isinstance(value, list):
        return value
    items = [in_order(item, depth - 1) for item in value]
    return sorted(items) if all(map(is_number, items)) else sorted(items, key=repr)


def results(text: bytes) -> list[Any]:
    values = [json.loads(line) for line in text.splitlines() if line.strip()]
    if "calls" in FLAGS:
        (values,) = values
    if "counted" in FLAGS:
        count, items = values
        values = [count, items[: max(count, 0)]]
    return [in_order(value, int(FREE_DEPTH)) for value in values]


def are_alike(wanted: Any, given: Any) -> bool:
    if isinstance(wanted, list) and isinstance(given, list):
        return len(wanted) == len(given) and all(map(are_alike, wanted, given))
    if isinstance(wanted, dict) and isinstance(given, dict):
        return wanted.keys() == given.keys() and all(are_alike(wanted[key], given[key]) for key in wanted)
    if is_number(wanted) and is_number(given) and float in (type(wanted), type(given)):
        if isinstance(wanted, int) and given.is_integer():
            return bool(wanted == given)
        return bool(abs(wanted - given) <= max(float(ABSOLUTE), float(RELATIVE) * abs(wanted)))
    return type(wanted) is type(given) and bool(wanted == given)


with open(ANSWER_FILE, "rb") as answer_file:
    ANSWER = results(answer_file.read())
try:
    sys.exit(42 if are_alike(ANSWER, results(sys.stdin.buffer.read())) else 43)
except (ValueError, TypeError, OverflowError, RecursionError):
    sys.exit(43)
