"""Runs a submission's source as a data set's harness does. Each other driver is appended to this one."""

from __future__ import annotations

import os
import sys
from typing import Any

# mod.rs turns these exit statuses into verdicts.
NOT_PYTHON, TOO_SLOW = 65, 66


def stop(status: int, words: str) -> None:
    os.write(2, words.encode(errors="replace"))
    os._exit(status)


def report(kind: type, error: BaseException, trace: Any) -> None:
    """Names the submission's last line, and none of the driver's."""
    place = ""
    while trace:
        if trace.tb_frame.f_code.co_filename == "solution.py":
            place = f"line {trace.tb_lineno}: "
        trace = trace.tb_next
    stop(1, f"{place}{kind.__name__}: {str(error)[:200]}")


def load(source: str, imports: str, name: str) -> dict[str, Any]:
    sys.excepthook = report
    try:
        code = compile(source, "solution.py", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        stop(NOT_PYTHON, f"{type(error).__name__}: {error}")
    module = sys.modules[name] = type(sys)(name)
    exec(imports, vars(module))  # noqa: S102
    exec(code, vars(module))  # noqa: S102
    return vars(module)


def take_output() -> int:
    """Gives a descriptor for results. What the submission prints goes to standard error from now on."""
    results = os.dup(1)
    os.dup2(2, 1)
    return results
