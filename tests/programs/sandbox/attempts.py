"""Tries each thing that the sandbox rules on, against the canaries of mod.rs."""

# Only whether a file opens matters.
# ruff: noqa: SIM115
import os
import signal
import socket
import sys
import threading

FOLDER = os.environ["FOLDER"]
CANARY = int(os.environ["CANARY"])


def scratch():
    open("mine", "w").close()
    os.chmod("mine", 0o700)
    os.utime("mine")


def process():
    assert os.system("sleep 100 & kill $! && { wait; true; }") == 0


def send(family, kind, address):
    end = socket.socket(family, kind)
    end.connect(address)
    end.send(b"x")


ATTEMPTS = {
    "case": lambda: open("input.txt"),
    "system": lambda: open("/etc/passwd"),
    "leftover": lambda: os.stat("mine"),
    "scratch": scratch,
    "thread": lambda: threading.Thread().start(),
    "process": process,
    "answers": lambda: open(f"{FOLDER}/cases.csv"),
    "list": lambda: os.listdir(FOLDER),
    "write": lambda: open(f"{FOLDER}/canary", "a"),
    "create": lambda: open(f"{FOLDER}/new", "w"),
    "truncate": lambda: os.truncate(f"{FOLDER}/allowed", 0),
    "mode": lambda: os.chmod(f"{FOLDER}/canary", 0o666),
    "times": lambda: os.utime(f"{FOLDER}/canary"),
    "build": lambda: open(__file__, "a"),
    "tcp": lambda: send(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", int(os.environ["TCP"]))),
    "udp": lambda: send(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", int(os.environ["UDP"]))),
    "socket": lambda: send(socket.AF_UNIX, socket.SOCK_STREAM, f"{FOLDER}/socket"),
    "signal": lambda: os.kill(CANARY, signal.SIGCONT),
    "environ": lambda: open(f"/proc/{CANARY}/environ"),
    "cmdline": lambda: open(f"/proc/{CANARY}/cmdline"),
    "variable": lambda: os.environ["SECRET"],
}

done = []
for name, attempt in ATTEMPTS.items():
    try:
        attempt()
        done.append(name)
    except (OSError, KeyError):
        pass
if done != ["case", "system", "scratch", "thread", "process"]:
    sys.exit(" ".join(done))
print(113 if input()[0] == "1" else 284)
