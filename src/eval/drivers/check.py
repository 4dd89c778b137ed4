"""Runs test code on a function. The input is a word to print if it passes, and then that code."""

import os
import sys

from load import load, take_output


def main(source: str, function: str) -> None:
    word, test = sys.stdin.read().split("\n", 1)
    results = take_output()
    try:
        names = load(source, "", "solution")
        exec(compile(f"{test}\ncheck({function})", "test.py", "exec"), names)  # noqa: S102
    except AssertionError as error:
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        if not trace or trace.tb_frame.f_code.co_filename != "test.py":
            raise
        word = "failed: " + test.split("\n")[trace.tb_lineno - 1].strip()[:300]
    os.write(results, word.encode() + b"\n")
    os._exit(0)
