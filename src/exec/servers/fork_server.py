"""Compiles a Python program once, and forks to run it for each case.

../os/unix/server.rs describes the protocol. This imports only modules that are built in or
already loaded, so that a program cannot use one that a cold start would not have given it.

As the shared interpreter of ../shared.rs it compiles nothing: each child reads its own program.
"""

import _thread
import atexit
import builtins
import gc
import os
import sys

REQUESTS, REPORTS = 3, 4
DONE, FAILED = 0, 2
CHECK_SYNTAX = b"?"
CALL_FILE = "puzzlefuzz-call.json"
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


def serve(is_shared: bool) -> bytes:
    """Returns a request's arguments, in a new child each time."""
    loaded = {b"", CHECK_SYNTAX}
    report(DONE, os.getpid(), 0, 0)
    while True:
        request = os.read(REQUESTS, 4096)
        if not request:
            os._exit(0)
        for name in set(request[4:-1].split(b",")) - loaded if is_shared else ():
            loaded.add(name)
            __import__(name.decode())
            gc.freeze()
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


def exit_quickly_if_safe(status: int = 0) -> None:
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
    os._exit(status)


def make_fence() -> "tuple[object, int]":
    """The C library's `syscall`, and a Landlock ruleset that forbids nothing which the sandbox allows.

    A child that takes it is in a domain below this process, whose descriptors and memory it then cannot reach.
    """
    import ctypes

    create, add_rule = 444, 445
    make_device, refer, signals_and_sockets = 1 << 6, 1 << 13, 3
    syscall = ctypes.CDLL(None).syscall
    level = syscall(create, None, ctypes.c_size_t(0), 1)
    rights = make_device | (refer if level >= 2 else 0)
    handled = (ctypes.c_uint64 * 3)(rights, 0, signals_and_sockets if level >= 6 else 0)
    ruleset: int = syscall(create, handled, ctypes.c_size_t(24), 0)
    top = os.open("/", os.O_PATH)
    if ruleset < 0 or syscall(add_rule, ruleset, 1, (ctypes.c_uint64 * 2)(rights, top), 0) != 0:
        os._exit(1)
    os.close(top)
    for name in [name for name in sys.modules if name.startswith("ctypes")]:
        del sys.modules[name]
    return syscall, ruleset


def become_main(path: str) -> "dict[str, object]":
    """Gives the globals of a new `__main__`."""
    module = type(sys)("__main__")
    vars(module).update(__file__=path, __builtins__=builtins, __cached__=None, __annotations__={})
    module.__loader__ = type(__loader__)("__main__", path)  # type: ignore[name-defined]
    # The server's own module must outlive its place in `sys.modules`.
    sys.modules["puzzlefuzz-server"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    return vars(module)


def read_file(path: str) -> bytes:
    """Touches fewer pages than `open`, each of which a new child must copy."""
    descriptor = os.open(path, os.O_RDONLY)
    contents = os.read(descriptor, os.fstat(descriptor).st_size)
    os.close(descriptor)
    return contents


def serve_many(name: str, path: str, is_confined: bool) -> None:
    restrict_self = 446
    syscall, ruleset = make_fence() if is_confined else (None, 0)
    names = become_main(path)
    driver = __import__("puzzlefuzz-driver") if "PUZZLEFUZZ_CALL" in os.environ else None
    if driver:
        # This loads the modules that it gives every program.
        driver.prepare({}, b"")
    sys.argv[:] = [name]
    folder = os.getcwd()
    # The first use of each of these sets up tables, which every child would otherwise do again.
    exec(compile("def warm(a: int) -> str: return f'{a}'", path, "exec"), {})  # noqa: S102
    gc.collect()
    gc.freeze()
    request = serve(True)
    if callable(syscall):
        if syscall(restrict_self, ruleset, 0) != 0:
            os.kill(os.getpid(), 9)
        os.close(ruleset)
    sys.path[0] = folder
    try:
        source = read_file(path)
        code = compile(source, path, "exec", dont_inherit=True)
        if request[:-1] == CHECK_SYNTAX:
            os._exit(0)
        if driver:
            vars(driver)["CALL"] = driver.json.loads(read_file(CALL_FILE))
            driver.prepare(names, source)
        (driver.run if driver else exec)(code, names)
        exit_quickly_if_safe()
    except SystemExit as leaving:
        if leaving.code is None or (type(leaving.code) is int and leaving.code in (0, 1)):
            exit_quickly_if_safe(leaving.code or 0)
        raise
    except BaseException as error:  # noqa: BLE001
        # As a cold start would, without this function's frame.
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        exit_quickly_if_safe(1)
        sys.exit(1)
    finally:
        gc.unfreeze()


def main() -> None:
    name = sys.argv[1]
    path = os.path.abspath(name) if sys.version_info >= (3, 9) else name
    if "PUZZLEFUZZ_SHARED" in os.environ:
        serve_many(name, path, os.environ.pop("PUZZLEFUZZ_SHARED") == "confined")
        return
    with open(path, "rb") as file:
        source = file.read()
    # A probe comes compiled, and starts here even where it cannot start warm.
    probe = __import__("puzzlefuzz-probe") if "PUZZLEFUZZ_PROBE" in os.environ else None
    code = None if probe else compile(source, path, "exec", dont_inherit=True)
    preload(source)
    names = become_main(path)
    driver = __import__("puzzlefuzz-driver") if "PUZZLEFUZZ_CALL" in os.environ else None
    # A source that is written into the scratch folder has that on its path, as it has in a cold start.
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    if driver:
        driver.prepare(names, source)
    if CAN_FREEZE:
        gc.collect()
        # Children neither copy these objects' pages nor list them.
        gc.freeze()

    if os.environ.get("PUZZLEFUZZ_PROBE") == "cold":
        del sys.argv[0]
    else:
        sys.argv[:] = [name, *map(os.fsdecode, serve(False).split(b"\0")[:-1])]
    try:
        (driver.run if driver else exec)(code or probe.begin_case(), names)  # type: ignore[union-attr]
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
