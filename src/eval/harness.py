"""Runs a submission as its data set's harness does: with added imports, a call, or test code.

PUZZLEFUZZ_CALL says which. Run with the submission's path, or imported by the fork server.
"""

from __future__ import annotations

import io
import json
import os
import re
import signal
import sys
from types import CodeType
from typing import Any

CALL = json.loads(os.environ["PUZZLEFUZZ_CALL"])
# harness.rs turns this exit status into a verdict.
TOO_SLOW = 66
# Python refuses to write an integer of more bits in decimal.
LONGEST_DECIMAL = 14_000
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


def prepare(names: dict[str, Any], source: bytes) -> None:
    """Gives the submission's module the names that the harness supplies."""
    exec(CALL.get("imports", ""), names)  # noqa: S102
    # NumPy takes longer to load than most tests take to run.
    if CALL.get("supplies_numpy") and re.search(rb"\bnp\.", source):
        exec("try: import numpy as np\nexcept ImportError: pass", names)  # noqa: S102


def stop(status: int, words: str) -> None:
    os.write(2, words.encode(errors="replace"))
    os._exit(status)


def run_script(code: CodeType, names: dict[str, Any]) -> None:
    """As in the harnesses, a whole program's output counts however it calls exit."""
    try:
        exec(code, names)  # noqa: S102
    except SystemExit:
        return


def run_checker(code: CodeType, names: dict[str, Any]) -> None:
    """Lets a checker that gets `input answer output`, and prints 1 or 100 to accept, be called as testlib's are."""
    sys.argv[2], sys.argv[3] = sys.argv[3], sys.argv[2]
    printed = sys.stdout = io.StringIO()
    run_script(code, names)
    sys.stdout = sys.__stdout__
    score = printed.getvalue().strip()
    if score not in ("1", "100", "1.0", "100.0"):
        sys.exit(f"it printed {score[:100] or 'nothing'}")


def load_module(code: CodeType, names: dict[str, Any]) -> int:
    """Gives a descriptor for results. What the submission prints goes to standard error."""
    results = os.dup(1)
    os.dup2(2, 1)
    names["__name__"] = "solution"
    names.pop("__file__", None)
    sys.modules["solution"] = sys.modules["__main__"]
    exec(code, names)  # noqa: S102
    return results


def find_function(names: dict[str, Any]) -> Any:
    name = CALL["function"]
    if hasattr(names.get("Solution"), name):
        return getattr(names["Solution"](), name)
    if name not in names:
        stop(1, f"it defines no function {name}")
    return names[name]


def plain(value: Any, list_depth: int, depth: int) -> Any:
    """A result for JSON, such that values which Python tells apart stay apart.

    A tuple counts as a list in the first `list_depth` levels. With none, a dictionary keeps its keys' types.
    """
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


def write_line(descriptor: int, line: str) -> None:
    rest = memoryview(line.encode() + b"\n")
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def run_call(code: CodeType, names: dict[str, Any]) -> None:
    """Calls the function once. The input has one JSON value a line."""
    arguments = [json.loads(line) for line in sys.stdin.read().split("\n") if line.strip()]
    first = arguments[0] if arguments else None
    if (
        CALL["has_number_keys"]
        and isinstance(first, dict)
        and first
        and all(key.lstrip("-").isdigit() for key in first)
    ):
        arguments[0] = {int(key): value for key, value in first.items()}
    results = load_module(code, names)
    write_line(results, json.dumps(plain(find_function(names)(*arguments), CALL["list_depth"], 0)))


def run_check(code: CodeType, names: dict[str, Any]) -> None:
    """The input is a word to print if the test code passes, and then that code."""
    word, test = sys.stdin.read().split("\n", 1)
    results = load_module(code, names)
    try:
        exec(compile(f"{test}\ncheck({CALL['function']})", "test.py", "exec", dont_inherit=True), names)  # noqa: S102
    except AssertionError as error:
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        if not trace or trace.tb_frame.f_code.co_filename != "test.py":
            raise
        word = "failed: " + test.split("\n")[trace.tb_lineno - 1].strip()[:300]
    write_line(results, word)
    os._exit(0)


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


def run_evalplus(code: CodeType, names: dict[str, Any]) -> None:
    """Calls the function on each line of the input, a list of arguments. The canonical solution's `seconds` are 0."""
    name, mbpp_task, seconds = CALL["function"], CALL["mbpp_task"], CALL["seconds"]
    lines = sys.stdin.read().split("\n")[:-1]
    results = load_module(code, names)
    function = find_function(names)
    for number, line in enumerate(lines, 1):
        if hasattr(signal, "setitimer"):
            words = f"input {number} took more than {seconds:g} s of CPU time"
            signal.signal(signal.SIGPROF, lambda *_, words=words: stop(TOO_SLOW, words))
            signal.setitimer(signal.ITIMER_PROF, seconds)
        result = function(*restored(mbpp_task, json.loads(line)))
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, 0)
        if mbpp_task and name in COMPARED_AS_SETS:
            result = set(result)
        elif mbpp_task and name in ONLY_NOT_NONE and not isinstance(result, bool):
            result = result is not None
        text = json.dumps(plain(result, 0, 0))
        if len(text) > LONGEST_RESULT:
            text = json.dumps({"sha256": __import__("hashlib").sha256(text.encode()).hexdigest()})
        if seconds and is_other_right_result(name, json.loads(line), result, CALL["tolerance"]):
            text = '{"accepted": true}'
        write_line(results, text)
    os._exit(0)


KINDS = {"script": run_script, "checker": run_checker, "call": run_call, "check": run_check, "evalplus": run_evalplus}


def run(code: CodeType, names: dict[str, Any]) -> None:
    try:
        KINDS[CALL["kind"]](code, names)
    except Exception as error:  # noqa: BLE001
        # It names the submission's last line, and none of ours.
        place = ""
        trace = error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename == code.co_filename:
                place = f"line {trace.tb_lineno}: "
            trace = trace.tb_next
        stop(1, f"{place}{type(error).__name__}: {str(error)[:200]}")


def main() -> None:
    del sys.argv[0]
    with open(sys.argv[0], "rb") as file:
        source = file.read()
    # This module must outlive its place in `sys.modules`.
    sys.modules["puzzlefuzz-driver"] = sys.modules["__main__"]
    module = sys.modules["__main__"] = type(sys)("__main__")
    module.__file__ = os.path.abspath(sys.argv[0])
    prepare(vars(module), source)
    run(compile(source, sys.argv[0], "exec", dont_inherit=True), vars(module))


if __name__ == "__main__":
    main()
