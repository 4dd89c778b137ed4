"""Calls a function on each line of the input, a list of arguments, by the rules of EvalPlus."""

from __future__ import annotations

import json
import os
import signal
import sys
from typing import Any

from encode import encode, write_line
from load import TOO_SLOW, load, stop, take_output

# A longer result is compared by its hash, as some take a gigabyte.
LONGEST_RESULT = 100_000
COMPARED_AS_SETS = {
    "similar_elements", "find_char_long", "common_in_nested_lists", "extract_singly", "larg_nnum",
    "intersection_array", "find_dissimilar", "Diff",
}  # fmt: skip
ONLY_NOT_NONE = {"check_str", "text_match_three", "text_starta_endb"}

# JSON has no tuples. For these tasks of MBPP: which argument has some (None for all), and at which depths.
TUPLES: list[tuple[set[int], Any, Any]] = [
    ({2, 116, 132, 143, 222, 261, 273, 394, 399, 421, 424, 429, 470, 560, 579, 596, 616, 630}, None, {0}),
    ({726, 740, 744, 809}, None, {0}),
    ({63, 64, 70, 94, 120, 237, 272, 299, 400, 409, 417, 438, 473, 614, 780}, None, {1}),
    ({259, 278, 401, 445}, None, {0, 1}),
    ({580, 615, 791}, None, range(1000)),
    ({250, 307, 405, 446, 617, 720, 763, 808}, 0, {0}),
    ({75, 413, 444, 722, 753}, 0, {1}),
    ({106, 750}, 1, {0}),
]


def with_tuples(value: Any, depths: Any, depth: int) -> Any:
    if isinstance(value, dict):
        return {key: with_tuples(item, depths, depth + 1) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    items = [with_tuples(item, depths, depth + 1) for item in value]
    return tuple(items) if depth in depths else items


def restored(task: int, arguments: list[Any]) -> list[Any]:
    if task == 115:
        return [[set(item) if item and isinstance(item, list) else {} for item in arguments[0]]]
    if task == 124:
        return [float(arguments[0]), complex(arguments[1])]
    if task == 252:
        return [complex(arguments[0])]
    for tasks, which, depths in TUPLES:
        if task in tasks:
            return [with_tuples(one, depths, 0) if which in (None, at) else one for at, one in enumerate(arguments)]
    return arguments


def is_other_right_result(function: str, arguments: list[Any], result: Any, tolerance: float) -> bool:
    """These tasks have several right answers, or a wording that can be read in two ways."""
    if function == "are_equivalent":
        return True
    if not isinstance(result, (int, float)):
        return False
    if function == "find_zero":
        return bool(abs(sum(factor * result**power for power, factor in enumerate(arguments[0]))) <= tolerance)
    if function == "surface_Area":
        edge, height = arguments
        return bool(abs(result - round(edge**2 + 2 * edge * (edge**2 / 4 + height**2) ** 0.5)) <= tolerance)
    if function == "digit_distance_nums":
        width = max(len(str(number)) for number in arguments)
        one, other = (str(number).zfill(width) for number in arguments)
        return (one + other).isdigit() and result == sum(abs(int(one[at]) - int(other[at])) for at in range(width))
    return function == "sum_div" and result == 0


def main(source: str, function: str, mbpp_task: int, tolerance: float, seconds: float) -> None:
    """`seconds` limits each call of a submission. It is 0 for the canonical solution."""
    lines = sys.stdin.read().split("\n")[:-1]
    results = take_output()
    names = load(source, "", "solution")
    if function not in names:
        stop(1, f"it defines no function {function}")
    for number, line in enumerate(lines, 1):
        if hasattr(signal, "setitimer"):
            words = f"input {number} took more than {seconds:g} s of CPU time"
            signal.signal(signal.SIGPROF, lambda *_, words=words: stop(TOO_SLOW, words))
            signal.setitimer(signal.ITIMER_PROF, seconds)
        result = names[function](*restored(mbpp_task, json.loads(line)))
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, 0)
        if mbpp_task and function in COMPARED_AS_SETS:
            result = set(result)
        elif mbpp_task and function in ONLY_NOT_NONE and not isinstance(result, bool):
            result = result is not None
        text = encode(result, 0)
        if len(text) > LONGEST_RESULT:
            text = json.dumps({"sha256": __import__("hashlib").sha256(text.encode()).hexdigest()})
        if seconds and is_other_right_result(function, json.loads(line), result, tolerance):
            text = '{"accepted": true}'
        write_line(results, text)
    os._exit(0)
