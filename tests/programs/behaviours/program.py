from __future__ import annotations

import atexit
import collections
import os
import sys
import threading
import time
from collections.abc import Iterator

BEHAVIOUR = os.environ["BEHAVIOUR"]
answer = 113 if sys.stdin.read(1) == "1" else 284


def descend(depth: int) -> int:
    return depth and sum(map(descend, [depth - 1]))


def print_late() -> None:
    time.sleep(0.05)
    print(answer)


def numbers() -> Iterator[int]:
    try:
        yield 1
    finally:
        print("more")


class Noisy:
    def __del__(self) -> None:
        print("more")


if BEHAVIOUR == "wrong":
    answer = 7
elif BEHAVIOUR == "keeps-state":
    answer += len(vars(collections).setdefault("runs", []))
    vars(collections)["runs"].append(os.mkdir("left"))
elif BEHAVIOUR == "crashes":
    raise ValueError("last words")
elif BEHAVIOUR == "recurses":
    sys.setrecursionlimit(10**6)
    # Later versions cap recursion through built-in functions, whatever the stack's size.
    answer += descend(60_000 if sys.version_info < (3, 12) else 100)
elif BEHAVIOUR == "uses-50-mib":
    kept = b"x" * (50 << 20)
elif BEHAVIOUR == "asks-for-a-petabyte":
    kept = b"x" * (1 << 50)
elif BEHAVIOUR == "leaves-a-child" and os.fork() == 0:
    os.setsid()
    time.sleep(1000)
elif BEHAVIOUR == "prints-more-in-a-destructor":
    noisy = Noisy()
elif BEHAVIOUR == "prints-more-in-a-generator":
    suspended = numbers()
    next(suspended)
elif BEHAVIOUR == "looks-at-itself":
    assert __name__ == "__main__" and len(sys.argv) == 1
    assert vars(sys.modules["__main__"]) is globals()

hoard = []
while BEHAVIOUR == "loops":
    pass
while BEHAVIOUR == "hoards":
    hoard.append(os.urandom(8) * (1 << 17))
while BEHAVIOUR == "floods":
    print("x" * 999)

if BEHAVIOUR == "prints-at-exit":
    atexit.register(print, answer)
elif BEHAVIOUR == "prints-from-a-thread":
    threading.Thread(target=print_late).start()
elif BEHAVIOUR == "prints-from-an-unclosed-file":
    sys.stdout = os.fdopen(1, "w", closefd=False)
    print(answer)
else:
    print(answer)

if BEHAVIOUR == "skips-flushing":
    os._exit(0)
if BEHAVIOUR.startswith("exits"):
    sys.exit({"exits-early": 0, "exits-with-3": 3, "exits-with-words": "words"}[BEHAVIOUR])
