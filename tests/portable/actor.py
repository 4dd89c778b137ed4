"""Doubles its input, unless ACT names something else to do."""

import os
import subprocess
import sys
import time


def linger() -> None:
    """Holds a lock until it is killed."""
    with open(os.environ["LOCK"], "w") as file:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        os.mkdir(os.environ["LOCK"] + ".held")
        time.sleep(1000)


def start(act: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([sys.executable, __file__], env={**os.environ, "ACT": act})


act = os.environ.get("ACT", "")
if act == "linger":
    linger()
if act.startswith("child:"):
    start(act[6:]).wait()
    sys.exit()
if act == "abandon":
    start("linger")
    while not os.path.exists(os.environ["LOCK"] + ".held"):
        time.sleep(0.01)
if act == "hog":
    blocks = [b"x" * (10 << 20) for _ in range(30)]
    time.sleep(1000)
while act == "loop":
    pass
while act == "flood":
    print("x" * 10000)
if act == "exit":
    sys.stderr.write("마지막 말")
    sys.exit(3)
if act == "tidy":
    assert not os.path.exists("litter")
    os.makedirs("litter/deep")
    with open("input.txt") as case:
        print(2 * int(case.read()))
    sys.exit()
number = int(input())
while act == "stall" and number == 3:
    time.sleep(1)
sys.stdout.buffer.write(b"%d\r\n" % (2 * number + (act == "wrong")))
