"""What a program that instrument.py compiled calls. Writes the trace that trace.rs reads."""

from __future__ import annotations

import _operator as operator
import atexit
import builtins
import marshal
import os
import sys
from _struct import pack  # type: ignore[import-not-found,unused-ignore]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

STEPS, LIMIT, DEPTH, DEEPEST, LAST_OPERAND = range(5)
NUMBERS, REALS, TEXTS = range(3)
FIRST_PAIRS, RECORDINGS, TEXT_BYTES, MOST_CANDIDATES, MOST_SLOTS = 3, 500, 64, 32, 2048
OPERATORS: dict[str, Any] = {
    "Eq": operator.eq, "NotEq": operator.ne, "Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt,
    "GtE": operator.ge, "Is": operator.is_, "IsNot": operator.is_not, "Mod": operator.mod,
}  # fmt: skip
# Steps for each item, where that is not one.
ITEM_STEPS = {"Counter": 5, "count": 2, "deepcopy": 50, "dict": 3, "heapify": 3, "max": 2, "min": 2, "set": 3}
STANDARD_MODULES = ("builtins", "collections", "copy")
SIZED = (list, tuple, str, bytes, bytearray, range, set, frozenset, dict)

with open(os.path.join(os.path.dirname(__file__), "puzzlefuzz-probe.code"), "rb") as code_file:
    BUILDS = marshal.load(code_file)
state: list[Any] = [0, 0, 0, 0, None]
counts = [0] * BUILDS[True][1]
# How many more times each site is recorded.
left = [RECORDINGS] * len(counts)
# By site: the kind, the orders seen, the least distance, its pair, and the first pairs.
slots: dict[int, list[Any]] = {}
trace_files: list[int] = []
exit_at_once = os._exit


def begin_case() -> CodeType:
    trace_files.append(os.open(".puzzlefuzz-trace", os.O_RDWR | getattr(os, "O_BINARY", 0)))
    request = os.read(trace_files[0], 9)
    state[LIMIT] = int.from_bytes(request[:8], "little")
    if not request[8]:
        left[:] = [0] * len(left)
    if "random" in sys.modules:
        sys.modules["random"].seed(0)
    code: CodeType = BUILDS[request[8]][0]
    return code


def write_trace() -> None:
    if not trace_files:
        return
    blocks = [pack("<II", site, min(count, 0xFFFFFFFF)) for site, count in enumerate(counts) if count and site]
    steps = min(state[STEPS], 1 << 63)
    parts = [pack("<4Q", steps, state[DEEPEST], steps > state[LIMIT], len(blocks)), *blocks]
    for site, (kind, seen, _, closest, pairs) in list(slots.items()):
        for one, other in pairs + [closest] if closest and closest not in pairs else pairs:
            if kind == TEXTS:
                parts.append(pack("<I4B", site, kind, seen, len(one), len(other)) + one + other)
            else:
                parts.append(pack("<I4Bdd" if kind == REALS else "<I4Bqq", site, kind, seen, 8, 8, one, other))
    file = trace_files.pop()
    os.lseek(file, 0, os.SEEK_SET)
    os.write(file, b"".join(parts))


def write_trace_and_exit(status: int) -> None:
    write_trace()
    exit_at_once(status)


def stop() -> None:
    write_trace_and_exit(124)


def block(site: int, steps: int) -> None:
    counts[site] += 1
    state[STEPS] += steps
    if state[STEPS] > state[LIMIT]:
        stop()


def record(site: int, kind: int, one: Any, other: Any, distance: float) -> None:
    slot = slots.get(site)
    if slot is None and len(slots) < MOST_SLOTS:
        slot = slots[site] = [kind, 0, 0, None, []]
    if slot is None or slot[0] != kind:
        return
    slot[1] |= 1 if one < other else 2 if one == other else 4
    if len(slot[4]) < FIRST_PAIRS and (one, other) not in slot[4]:
        slot[4].append((one, other))
    if distance and (not slot[2] or distance < slot[2]):
        slot[2:4] = distance, (one, other)


def note(site: int, one: Any, other: Any) -> None:
    """Records a pair of values, if they are of a kind whose distance we can tell."""
    kind, other_kind = type(one), type(other)
    if kind is int and other_kind is int and abs(one) < 1 << 63 > abs(other):
        record(site, NUMBERS, one, other, abs(one - other))
    elif kind in (int, float) and other_kind in (int, float):
        if abs(one) < 1e300 > abs(other):
            record(site | 1 << 24, REALS, float(one), float(other), abs(one - other))
    elif kind is not other_kind:
        return
    elif kind is str or kind is bytes:
        if kind is str:
            one, other = one[:TEXT_BYTES].encode(errors="replace"), other[:TEXT_BYTES].encode(errors="replace")
        one, other = one[:TEXT_BYTES], other[:TEXT_BYTES]
        record(site | 2 << 24, TEXTS, one, other, sum(map(operator.ne, one, other)) + abs(len(one) - len(other)))
    elif kind is list or kind is tuple:
        # The first items that differ decide, and else the lengths.
        pairs = (pair for pair in zip(one[:256], other[:256]) if type(pair[0]) in (int, float, str, tuple, list))
        note(site, *next((pair for pair in pairs if pair[0] != pair[1]), (len(one), len(other))))
    elif isinstance(one, (set, frozenset, dict)) and len(one) + len(other) < 512:
        values = (one.get(key) != other.get(key) for key in {*one, *other}) if isinstance(one, dict) else None
        note(site, sum(values) if values else len(one ^ other), 0)


def note_search(site: int, wanted: Any, among: Any) -> None:
    """Records a value against its candidates, or a word against the part of a text that starts most like it."""
    if type(among) is str and type(wanted) is str and len(wanted) != 1:
        start = 0
        for length in range(1, min(len(wanted), TEXT_BYTES) + 1):
            found = among.find(wanted[:length], start, 4096)
            if found < 0:
                break
            start = found
        note(site, among[start : start + len(wanted)], wanted)
    elif isinstance(among, SIZED):
        for index, candidate in zip(range(MOST_CANDIDATES), among):
            note(site | index << 16, wanted, candidate)
        # Many candidates use up the site's recordings sooner.
        left[site] = max(0, left[site] - min(size(among), MOST_CANDIDATES))


def size(thing: Any) -> int:
    try:
        return len(thing) if isinstance(thing, SIZED) or type(thing).__name__ == "deque" else 0
    except OverflowError:
        return 1 << 62


def scanned(items: Any, wanted: Any) -> int:
    """The steps that a search from the front takes."""
    if type(items) is str:
        return (items.find(wanted) + 1 or len(items)) // 16 if type(wanted) is str else 0
    if type(items) not in (list, tuple) and type(items).__name__ != "deque":
        return 0
    try:
        return 2 * int(items.index(wanted))
    except ValueError:
        return 2 * len(items)


def compare(site: int, name: str, one: Any, other: Any) -> Any:
    function = OPERATORS.get(name)
    if left[site]:
        left[site] -= 1
        (note if function else note_search)(site, one, other)
    if function:
        result = function(one, other)
    elif name == "Item":
        result = other[one]
    else:
        state[STEPS] += scanned(other, one)
        result = (one in other) == (name == "In")
    # The next link of a chained comparison starts from it.
    state[LAST_OPERAND] = other
    return result


def built(value: Any) -> Any:
    """Charges for a slice or a concatenation."""
    kind = type(value)
    if kind is list or kind is tuple:
        state[STEPS] += len(value) >> 1
    elif kind is str:
        state[STEPS] += len(value) >> 8
    return value


def note_call(site: int, name: str, owner: Any, arguments: tuple[Any, ...]) -> None:
    first = arguments[0]
    if name in ("max", "min") and len(arguments) > 1:
        note(site, first, arguments[1])
    elif name in ("startswith", "endswith") and type(first) is str:
        note(site, owner[: len(first)] if name == "startswith" else owner[-len(first) :], first)
    elif name in ("count", "find", "get", "index", "remove", "replace", "rfind", "split"):
        note_search(site, first, owner)


def steps_of_call(name: str, owner: Any, arguments: tuple[Any, ...]) -> int:
    first = arguments[0] if arguments else None
    if name in ("get", "startswith", "endswith") or (name in ("max", "min") and len(arguments) > 1):
        return 0
    if name in ("find", "index", "remove"):
        return scanned(owner, first) if len(arguments) == 1 else 0
    if name in ("insert", "pop"):
        is_shift = type(owner) is list and type(first) is int
        return max(0, len(owner) - first if first >= 0 else -first) >> 5 if is_shift and first is not None else 0
    subject = first if name in ("extend", "join") or not size(owner) else owner
    length = size(subject)
    if name in ("sort", "sorted"):
        return length * length.bit_length() // 2
    return length >> 3 if type(subject) is str and subject is owner else length * ITEM_STEPS.get(name, 1)


def call(site: int, name: str, function: Any) -> Any:
    """Gives what to call in its place. The user's own functions stay, so that recursion gets no deeper."""
    is_standard = type(function) is type(len) or getattr(function, "__module__", "") in STANDARD_MODULES
    if not is_standard or getattr(function, "__name__", "") != name:
        return function

    def charged(*arguments: Any, **options: Any) -> Any:
        owner = getattr(function, "__self__", None)
        if left[site] and arguments:
            left[site] -= 1
            note_call(site, name, owner, arguments)
        steps = steps_of_call(name, owner, arguments)
        block(0, steps)
        result = function(*arguments, **options)
        # The length of an iterator shows only in what is made of it.
        if not steps and name in ("list", "set", "sorted", "tuple"):
            state[STEPS] += size(result)
        return result

    return charged


vars(builtins).update(_pf=state, _pf_counts=counts, _pf_left=left, _pf_block=block, _pf_stop=stop)
vars(builtins).update(_pf_compare=compare, _pf_built=built, _pf_call=call)
vars(os).update(_exit=write_trace_and_exit)
atexit.register(write_trace)
