"""Writes a function's result as JSON, so that values which Python tells apart stay apart."""

from __future__ import annotations

import json
import os
from typing import Any

# Python refuses to write an integer of more bits in decimal.
LONGEST_DECIMAL = 14_000


def plain(value: Any, list_depth: int, depth: int) -> Any:
    """A tuple counts as a list in the first `list_depth` levels. With none, a dictionary keeps its keys' types."""
    if isinstance(value, int) and value.bit_length() > LONGEST_DECIMAL:
        return {"int": hex(value)}
    if value is None or isinstance(value, (int, float, str)):
        return value
    if isinstance(value, (list, tuple)):
        items = [plain(item, list_depth, depth + 1) for item in value]
        return items if isinstance(value, list) or depth < list_depth else {"tuple": items}
    if isinstance(value, dict):
        if list_depth and all(isinstance(key, (int, str)) for key in value):
            return {key: plain(item, list_depth, depth + 1) for key, item in value.items()}
        return {"dict": sorted(([plain(key, 0, 0), plain(item, 0, 0)] for key, item in value.items()), key=repr)}
    if isinstance(value, (set, frozenset)):
        return {"set": sorted((plain(item, 0, 0) for item in value), key=repr)}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]} if value.imag else value.real
    if type(value).__module__ == "numpy":
        return plain(value.tolist(), list_depth, depth)
    if type(value).__name__ in ("Decimal", "Fraction") and value == float(value):
        return float(value)
    return {"object": type(value).__name__}


def encode(value: Any, list_depth: int) -> str:
    return json.dumps(plain(value, list_depth, 0))


def write_line(descriptor: int, line: str) -> None:
    rest = memoryview(line.encode() + b"\n")
    while rest:
        rest = rest[os.write(descriptor, rest) :]
