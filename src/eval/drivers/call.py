"""Calls a function, or a method of `Solution`, once. The input has one JSON value a line."""

from __future__ import annotations

import json
import os
import sys

from encode import encode, write_line
from load import load, stop, take_output


def main(source: str, imports: str, function: str, list_depth: int, has_number_keys: bool) -> None:
    arguments = [json.loads(line) for line in sys.stdin.read().split("\n") if line.strip()]
    first = arguments[0] if arguments else None
    if has_number_keys and isinstance(first, dict) and first and all(key.lstrip("-").isdigit() for key in first):
        arguments[0] = {int(key): value for key, value in first.items()}
    results = take_output()
    names = load(source, imports, "solution")
    if hasattr(names.get("Solution"), function):
        names[function] = getattr(names["Solution"](), function)
    if function not in names:
        stop(1, f"it defines no function {function}")
    write_line(results, encode(names[function](*arguments), list_depth))
    os._exit(0)
