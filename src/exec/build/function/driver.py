"""Calls a solution that is a function or a class: reads its arguments as JSON, and prints its result as JSON.

PUZZLEFUZZ_CALL describes the call. Run with the solution's path, or imported by the fork server.
"""

from __future__ import annotations

import builtins
import importlib
import json
import os
import re
import sys
from typing import Any

CALL = json.loads(os.environ["PUZZLEFUZZ_CALL"])
# The site imports these, and all that is in them. A later module's name hides an earlier one's.
USUAL_MODULES = [
    "typing", "string", "re", "collections", "heapq", "bisect", "copy", "math", "itertools", "functools", "operator",
    "sys",
]  # fmt: skip
# These are slow to load, so they are imported only where one of their names is in the source.
RARE_MODULES = {
    "datetime": "date timedelta",
    "random": "choice choices randint randrange sample shuffle uniform getrandbits",
    "statistics": "mean fmean median median_low median_high mode multimode",
    "sortedcontainers": "SortedList SortedDict SortedSet SortedKeyList",
}
# As on the site, recursion is limited by memory alone.
RECURSION_LIMIT = 550_000
# More nodes than any result has, so that a cycle ends in an error and not at the memory limit.
MOST_NODES = 3_000_000
LIST_OF = "list of "


class ListNode:
    def __init__(self, val: Any = 0, next: ListNode | None = None) -> None:
        self.val = val
        self.next = next


class TreeNode:
    def __init__(self, val: Any = 0, left: TreeNode | None = None, right: TreeNode | None = None) -> None:
        self.val = val
        self.left = left
        self.right = right


def prepare(names: dict[str, Any], source: bytes) -> None:
    """Gives the solution's module the names that the site supplies."""
    words = set(re.findall(r"\w+", source.decode(errors="replace")))
    rare = [name for name, signs in RARE_MODULES.items() if not words.isdisjoint([name, *signs.split()])]
    modules = {}
    for name in rare + USUAL_MODULES:
        try:
            modules[name] = importlib.import_module(name)
        except ImportError:
            continue
    for module in modules.values():
        wanted = words.intersection(getattr(module, "__all__", dir(module))).difference(dir(builtins))
        names.update((name, getattr(module, name)) for name in wanted)
    names.update(modules, json=json, ListNode=ListNode, TreeNode=TreeNode)
    sys.setrecursionlimit(RECURSION_LIMIT)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)


class Case:
    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.tree_nodes: list[Any] = []
        # Whether the case names nodes by their values, as the result then does.
        self.names_nodes = False

    def read(self, value: Any, kind: str) -> Any:
        if kind == "linked list":
            head = None
            for item in reversed(value):
                node = self.names["ListNode"](item)
                node.next, head = head, node
            return head
        if kind == "binary tree":
            return self.read_tree(value)
        if kind.startswith(LIST_OF) and kind.endswith(("linked list", "binary tree", "number")):
            return [self.read(item, kind[len(LIST_OF) :]) for item in value]
        return float(value) if kind == "number" else value

    def read_tree(self, value: Any) -> Any:
        if not isinstance(value, list):
            self.names_nodes = True
            return next((node for node in self.tree_nodes if node.val == value), self.names["TreeNode"](value))
        nodes = [None if item is None else self.names["TreeNode"](item) for item in value]
        parents = [node for node in nodes if node is not None]
        children = iter(nodes[1:])
        for parent in parents:
            parent.left, parent.right = next(children, None), next(children, None)
        self.tree_nodes += parents
        return nodes[0] if nodes else None

    def plain(self, value: Any) -> Any:
        """What stands in JSON for a value that has no form there."""
        if hasattr(value, "val") and self.names_nodes:
            return value.val
        if hasattr(value, "val"):
            nodes = [value]
            for node in nodes:
                if len(nodes) > MOST_NODES:
                    raise ValueError("the result has a cycle")
                if node is not None:
                    nodes += (node.left, node.right) if hasattr(value, "left") else (node.next,)
            while nodes[-1] is None:
                nodes.pop()
            return [None if node is None else node.val for node in nodes]
        if isinstance(value, (set, frozenset)):
            return sorted(value, key=lambda item: (0, item) if isinstance(item, (int, float)) else (1, repr(item)))
        if hasattr(value, "tolist"):
            return value.tolist()
        if hasattr(value, "__iter__"):
            return list(value)
        if hasattr(value, "__float__"):
            return float(value)
        raise TypeError(f"the result has the type {type(value).__name__}, which is not supported")

    def write(self, value: Any, kind: str) -> str:
        if value is None and kind in ("linked list", "binary tree") and not self.names_nodes:
            value = []
        elif kind in (LIST_OF + "linked list", LIST_OF + "binary tree") and value is not None:
            value = [[] if item is None else item for item in value]
        elif kind == "nothing":
            value = None
        elif kind == "boolean" and isinstance(value, int) and value in (0, 1):
            value = bool(value)
        elif kind == "integer" and isinstance(value, bool):
            value = int(value)
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=self.plain)

    def arguments(self, values: list[Any], method: dict[str, Any]) -> list[Any]:
        kinds = method["parameters"] + [""] * len(values)
        return [self.read(value, kind) for value, kind in zip(values, kinds)]

    def call_function(self, values: list[Any]) -> list[str]:
        method = CALL["methods"][0]
        name = method["name"]
        owner = CALL["owner"] or (None if name in self.names else "Solution")
        if owner and not hasattr(self.names.get(owner), name):
            raise NameError(f"the source defines no function {name}")
        function = getattr(self.names[owner](), name) if owner else self.names[name]
        arguments = self.arguments(values, method)
        result = function(*arguments)
        kind = method["result"]
        if result is None and kind == "any value" and method["parameters"][:1] in (["linked list"], ["binary tree"]):
            result = []
        position = CALL["argument"]
        if position is None:
            return [self.write(result, kind)]
        left = self.write(arguments[position], method["parameters"][position])
        return [left] if kind == "nothing" else [self.write(result, kind), left]

    def call_class(self, calls: list[str], values: list[list[Any]]) -> list[str]:
        constructor = CALL["methods"][0]
        methods = {method["name"]: method for method in CALL["methods"]}
        instance = self.names[constructor["name"]](*self.arguments(values[0], constructor))
        results = ["null"]
        for name, given in zip(calls[1:], values[1:]):
            function = getattr(instance, name)
            results.append(self.write(function(*self.arguments(given, methods[name])), methods[name]["result"]))
        return ["[" + ",".join(results) + "]"]


def run(code: Any, names: dict[str, Any]) -> None:
    """Runs the solution's module and calls it. What it prints goes to standard error."""
    values = [json.loads(line) for line in sys.stdin.buffer.read().splitlines() if line.strip()]
    answer = os.dup(1)
    os.dup2(2, 1)
    # A block under `if __name__ == "__main__"` is the author's own test.
    names["__name__"] = "solution"
    sys.modules["solution"] = sys.modules["__main__"]
    try:
        exec(code, names)  # noqa: S102
        case = Case(names)
        lines = case.call_class(*values) if CALL["is_class"] else case.call_function(values)
    except Exception as error:  # noqa: BLE001
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename == __file__:
            trace = trace.tb_next
        sys.stdout.flush()
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
    with open(answer, "wb") as output:
        output.write("".join(line + "\n" for line in lines).encode(errors="backslashreplace"))


def start(path: str, source: bytes) -> None:
    module = type(sys)("__main__")
    # This module must outlive its place in `sys.modules`.
    sys.modules["puzzlefuzz-driver"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    prepare(vars(module), source)
    run(compile(source, path, "exec", dont_inherit=True), vars(module))


if __name__ == "__main__":
    with open(sys.argv.pop(), "rb") as solution:
        start(solution.name, solution.read())
