"""Compiles a Python program twice, with calls to runtime.py: in full detail, and to count steps.

A step is about one node of the syntax tree. Run with the path of the source; writes beside it.
"""

from __future__ import annotations

import ast
import copy
import json
import marshal
import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterator

STEPS_IN_A_CALL = 5
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Functions and methods whose cost depends on a length, and those that only compare.
COSTLY = {
    "Counter", "copy", "count", "deepcopy", "deque", "dict", "extend", "find", "heapify", "index", "insert", "join",
    "list", "max", "min", "pop", "remove", "replace", "reverse", "rfind", "set", "sort", "sorted", "split", "sum",
    "tuple",
}  # fmt: skip
COMPARING = {"endswith", "get", "max", "min", "startswith"}


def fill(template: str, place: ast.AST, **parts: Any) -> Any:
    """The statements of `template`, at the line of `place`, with `parts` for the names of those parts."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return parts.get(node.id, node)

    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return Filler().visit(tree).body


def expression(template: str, place: ast.AST, **parts: ast.expr) -> ast.expr:
    made: ast.expr = fill(template, place, **parts)[0].value
    return made


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and its expressions, without the statements inside it."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield from own_nodes(child)


def cost(*nodes: ast.AST) -> int:
    parts = [part for node in nodes for part in own_nodes(node) if isinstance(part, (ast.expr, ast.stmt))]
    return sum(STEPS_IN_A_CALL if isinstance(part, ast.Call) else 1 for part in parts)


def holds(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(part, kinds) for part in ast.walk(node))


def is_number(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, (ast.Sub, ast.Div, ast.FloorDiv, ast.Pow, ast.RShift))
    return isinstance(node, ast.UnaryOp) or (isinstance(node, ast.Constant) and not isinstance(node.value, str))


def may_build_a_sequence(node: ast.BinOp) -> bool:
    sides = node.left, node.right
    if isinstance(node.op, ast.Mult):
        return any(isinstance(side, ast.List) or isinstance(getattr(side, "value", 0), str) for side in sides)
    are_items = all(isinstance(side, ast.Subscript) and not holds(side, ast.Slice) for side in sides)
    return isinstance(node.op, ast.Add) and not are_items and not any(map(is_number, sides))


class Instrumenter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module, source: list[bytes], is_full: bool) -> None:
        self.source, self.is_full = source, is_full
        self.site_lines = [0]
        self.own_block: set[int] = set()
        assignments = [node for node in ast.walk(tree) if isinstance(node, ast.Assign)]
        tables = [node.targets[0] for node in assignments if isinstance(node.value, (ast.Dict, ast.DictComp))]
        self.tables = {target.id for target in tables if isinstance(target, ast.Name)}

    def site(self, line: int) -> int:
        self.site_lines.append(line)
        return len(self.site_lines) - 1

    def counter(self, place: ast.AST, line: int, steps: int, checks_limit: bool) -> Any:
        template = f"_pf_counts[{self.site(line)}] += 1\n" if self.is_full else ""
        template += f"_pf[0] += {steps}\n" if steps else ""
        return fill(template + ("if _pf[0] > _pf[1]: _pf_stop()" if checks_limit else ""), place)

    def blocks(self, body: list[ast.stmt], repeated_steps: int | None = None) -> list[ast.stmt]:
        """Counts each run of statements. `repeated_steps` is given for the body of a loop or function."""
        made: list[ast.stmt] = []
        run: list[ast.stmt] = []
        for statement in body:
            is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if not run and (is_text or getattr(statement, "module", "") == "__future__"):
                made.append(statement)
                continue
            run.append(statement)
            branches = hasattr(statement, "orelse") or hasattr(statement, "cases") or isinstance(statement, ast.With)
            if branches or statement is body[-1]:
                first = run[0]
                if not self.source[first.lineno - 1][: first.col_offset].strip():
                    self.own_block.add(first.lineno)
                made += self.counter(first, first.lineno, cost(*run) + (repeated_steps or 0), bool(repeated_steps))
                made += [new for old in run for new in self.statements(old)]
                run, repeated_steps = [], None
        return made

    def statements(self, node: ast.stmt) -> list[ast.stmt]:
        made = self.visit(node)
        return made if isinstance(made, list) else [made]

    def generic_visit(self, node: ast.AST) -> Any:
        is_repeated = isinstance(node, (ast.For, ast.AsyncFor, ast.While, *FUNCTIONS))
        repeated_steps = cost(getattr(node, "test", ast.Pass())) if is_repeated else None
        for name, value in ast.iter_fields(node):
            if name in ("annotation", "returns", "pattern"):
                continue
            if isinstance(value, ast.AST):
                setattr(node, name, self.visit(value))
            elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, name, self.blocks(value, repeated_steps if name == "body" else None))
            elif isinstance(value, list):
                setattr(node, name, [self.visit(item) if isinstance(item, ast.AST) else item for item in value])
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return node

    def visit_If(self, node: ast.If) -> ast.stmt:
        self.generic_visit(node)
        node.orelse = node.orelse or self.counter(node, 0, 0, False)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        may_recurse = holds(node, ast.Call) and not holds(node, ast.Yield, ast.YieldFrom)
        self.generic_visit(node)
        if may_recurse:
            template = "_pf[2] += 1\nif _pf[2] > _pf[3]: _pf[3] = _pf[2]\ntry: pass\nfinally: _pf[2] -= 1"
            guarded = fill(template, node)
            guarded[-1].body, node.body = node.body, guarded
        return node

    def counted(self, node: ast.expr, steps: int) -> ast.expr:
        site = self.site(node.lineno) if self.is_full else 0
        return expression(f"_pf_block({site}, {steps}) or value", node, value=node)

    def branch(self, node: ast.expr) -> ast.expr:
        return self.counted(node, 0) if self.is_full else node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        node.values[1:] = map(self.branch, node.values[1:])
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        self.generic_visit(node)
        node.body, node.orelse = self.branch(node.body), self.branch(node.orelse)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        steps = cost(node.body) + STEPS_IN_A_CALL
        node.body = self.counted(self.visit(node.body), steps)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.iter = self.visit(node.iter)
        node.ifs = [self.counted(self.visit(test), steps) for test, steps in zip(node.ifs, map(cost, node.ifs))]
        return node

    def visit_ListComp(self, node: ast.expr) -> ast.expr:
        name = "key" if isinstance(node, ast.DictComp) else "elt"
        steps = cost(getattr(node, name)) + 2
        self.generic_visit(node)
        setattr(node, name, self.counted(getattr(node, name), steps))
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def watched(self, site: int, recording: ast.expr, plain: ast.expr) -> ast.expr:
        """Once a site has been recorded often enough, it runs at full speed."""
        return expression(f"recording if _pf_left[{site}] else plain", plain, recording=recording, plain=plain)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        searches = any(isinstance(operator, (ast.In, ast.NotIn)) for operator in node.ops)
        if not (self.is_full or searches) or isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            return node
        links, left, first_site = [], node.left, len(self.site_lines)
        for operator, right in zip(node.ops, node.comparators):
            call = f"_pf_compare({self.site(node.lineno)}, '{type(operator).__name__}', left, right)"
            links.append(expression(call, node, left=left, right=right))
            left = expression("_pf[4]", node)
        chain = links[0] if len(links) == 1 else ast.copy_location(ast.BoolOp(ast.And(), links), node)
        return chain if searches else self.watched(first_site, chain, node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        builds = may_build_a_sequence(node)
        self.generic_visit(node)
        if self.is_full and isinstance(node.op, ast.Mod):
            site = self.site(node.lineno)
            call = expression(f"_pf_compare({site}, 'Mod', left, right)", node, left=node.left, right=node.right)
            return self.watched(site, call, node)
        return expression("_pf_built(value)", node, value=node) if builds else node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        target, value = node.targets[0], node.value
        appends = isinstance(value, ast.BinOp) and getattr(value.left, "id", 0) == getattr(target, "id", 1)
        if appends and not holds(value, ast.List, ast.Mod):
            # CPython extends a string in place here, unless a call holds on to it.
            self.generic_visit(value)
        else:
            self.generic_visit(node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        noted = []
        if self.is_full and isinstance(node.op, ast.Mod) and not holds(node, ast.Call, ast.NamedExpr, ast.Yield):
            site, left, right = self.site(node.lineno), copy.deepcopy(node.target), copy.deepcopy(node.value)
            left.ctx = ast.Load()
            noted = fill(f"if _pf_left[{site}]: _pf_compare({site}, 'Is', left, right)", node, left=left, right=right)
        return [*noted, self.generic_visit(node)]

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        is_table = isinstance(node.value, ast.Dict) or getattr(node.value, "id", "") in self.tables
        has_slice = holds(node.slice, ast.Slice)
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        if has_slice:
            return expression("_pf_built(value)", node, value=node)
        if self.is_full and is_table and isinstance(node.slice, ast.expr):
            site = self.site(node.lineno)
            call = expression(f"_pf_compare({site}, 'Item', key, table)", node, key=node.slice, table=node.value)
            return self.watched(site, call, node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        is_cheap = (name == "pop" and not node.args) or (name in ("max", "min") and len(node.args) > 1)
        is_counted = any(isinstance(argument, COMPREHENSIONS) for argument in node.args) and name != "sorted"
        self.generic_visit(node)
        is_costly = name in COSTLY and not is_cheap and not is_counted
        if is_costly or (self.is_full and name in COMPARING and not is_counted):
            site = self.site(node.lineno)
            call = expression(f"_pf_call({site}, '{name}', function)", node, function=node.func)
            node.func = call if is_costly else self.watched(site, call, node.func)
        return node


def main() -> None:
    path = sys.argv[1]
    folder, name = os.path.split(path)
    with open(path, "rb") as file:
        source = file.read()
    sys.setrecursionlimit(20_000)
    builds = []
    for is_full in (False, True):
        tree = ast.parse(source)
        instrumenter = Instrumenter(tree, source.splitlines(), is_full)
        code = compile(instrumenter.visit(tree), name, "exec", dont_inherit=True)
        builds.append((code, len(instrumenter.site_lines)))
    if len(instrumenter.site_lines) > 0xFFFF:
        sys.exit("too many sites")
    with open(os.path.join(folder, "puzzlefuzz-probe.code"), "wb") as code_file:
        marshal.dump(builds, code_file)
    with open(os.path.join(folder, "puzzlefuzz-lines.json"), "w") as lines:
        json.dump({"of_sites": instrumenter.site_lines, "own_block": sorted(instrumenter.own_block)}, lines)


main()
