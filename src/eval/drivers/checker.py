"""Lets a checker that gets `input answer output`, and prints 1 or 100 to accept, be called as testlib's are."""

import io
import sys

from load import load


def main(source: str) -> None:
    sys.argv[2], sys.argv[3] = sys.argv[3], sys.argv[2]
    printed = sys.stdout = io.StringIO()
    try:
        load(source, "", "__main__")
    except SystemExit:
        printed.write("\n")
    sys.stdout = sys.__stdout__
    score = printed.getvalue().strip()
    if score not in ("1", "100", "1.0", "100.0"):
        sys.exit(f"it printed {score[:100] or 'nothing'}")
