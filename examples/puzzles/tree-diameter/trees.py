"""Prints a tree in which each parent is at most --reach before its child. A short reach makes a deep tree."""

import argparse
import random

parser = argparse.ArgumentParser()
for name in "--size", "--reach", "seed":
    parser.add_argument(name, type=int)
arguments = parser.parse_args()
random.seed(arguments.seed)
print(arguments.size)
print(*(random.randint(max(1, v - arguments.reach), v - 1) for v in range(2, arguments.size + 1)))
