"""Compiles a Python program once, and forks to run it for each case.

../os/unix/server.rs describes the protocol. This imports only modules that are built in or
already loaded, so that a program cannot use one that a cold start would not have given it.
"""

import _thread
import atexit
import builtins
import gc
import os
import sys

REQUESTS, REPORTS = 3, 4
DONE, FAILED = 0, 2
CAN_FREEZE = hasattr(gc, "freeze")
STREAMS = sys.stdout, sys.stderr

# Standard modules that touch neither input nor output while they load.
PRELOADABLE = {
    "array", "bisect", "collections", "copy", "dataclasses", "datetime", "decimal", "enum",
    "fractions", "functools", "heapq", "io", "itertools", "json", "math", "operator", "pprint",
    "queue", "random", "re", "statistics", "string", "threading", "time", "typing",
}  # fmt: skip


def report(*fields: int) -> None:
    os.write(REPORTS, b"".join(field.to_bytes(8, sys.byteorder) for field in fields))


def preload(source: bytes) -> None:
    """Imports the standard modules that the program imports at its top level."""
    local = {name.split(".")[0] for name in os.listdir(sys.path[0])}
    if not local.isdisjoint(getattr(sys, "stdlib_module_names", PRELOADABLE)):
        return
    for line in source.decode(errors="replace").splitlines():
        if line.startswith(("from ", "import ")):
            keyword, *words = line.split("#")[0].split(";")[0].replace(",", " ").split()
            for name in PRELOADABLE.intersection(words[:1] if keyword == "from" else words):
                __import__(name)


def has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def serve() -> bytes:
    """Returns a request's arguments, in a new child each time."""
    report(DONE, os.getpid(), 0, 0)
    while True:
        request = os.read(REQUESTS, 4096)
        if not request:
            os._exit(0)
        child = os.fork()
        if child == 0:
            os.close(REQUESTS)
            os.close(REPORTS)
            return request[4:]
        _, status, usage = os.wait4(child, 0)
        microseconds = round((usage.ru_utime + usage.ru_stime) * 1e6)
        report(FAILED if has_children() else DONE, status, microseconds, usage.ru_maxrss)


def needs_finalizing(thing: object) -> bool:
    """Whether the interpreter's own shutdown could make this object print."""
    if type(thing).__module__ == "_io":
        try:
            return bool(thing.writable())  # type: ignore[attr-defined]
        except (AttributeError, ValueError):
            return False
    return getattr(thing, "gi_frame", True) is not None


def exit_quickly_if_safe() -> None:
    """Skips the shutdown, which costs more than a short case, where nobody could tell."""
    if not CAN_FREEZE or _thread._count() or "ctypes" in sys.modules:
        return
    if "concurrent.futures" in sys.modules or sys.getprofile() or sys.gettrace():
        return
    atexit._run_exitfuncs()
    if (sys.stdout, sys.stderr) != STREAMS:
        return
    made = gc.get_objects()
    kinds = {kind for kind in set(map(type, made)) if hasattr(kind, "__del__")}
    if kinds and any(needs_finalizing(thing) for thing in made if type(thing) in kinds):
        return
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, ValueError):
        return
    os._exit(0)


def main() -> None:
    name = sys.argv[1]
    path = os.path.abspath(name) if sys.version_info >= (3, 9) else name
    with open(path, "rb") as file:
        source = file.read()
    # A probe comes compiled, and starts here even where it cannot start warm.
    probe = __import__("puzzlefuzz-probe") if "PUZZLEFUZZ_PROBE" in os.environ else None
    code = None if probe else compile(source, path, "exec", dont_inherit=True)
    preload(source)
    module = type(sys)("__main__")
    vars(module).update(__file__=path, __builtins__=builtins, __cached__=None, __annotations__={})
    module.__loader__ = type(__loader__)("__main__", path)  # type: ignore[name-defined]
    # The server's own module must outlive its place in `sys.modules`.
    sys.modules["puzzlefuzz-server"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    if CAN_FREEZE:
        gc.collect()
        # Children neither copy these objects' pages nor list them.
        gc.freeze()

    if os.environ.get("PUZZLEFUZZ_PROBE") == "cold":
        del sys.argv[0]
    else:
        sys.argv[:] = [name, *map(os.fsdecode, serve().split(b"\0")[:-1])]
    try:
        exec(code or probe.begin_case(), vars(module))  # type: ignore[union-attr]  # noqa: S102
        exit_quickly_if_safe()
    except SystemExit as request:
        if request.code is None or (type(request.code) is int and request.code == 0):
            exit_quickly_if_safe()
        raise
    finally:
        # The shutdown would never finalize the globals of a frozen module.
        if CAN_FREEZE:
            gc.unfreeze()


main()
