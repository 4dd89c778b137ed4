"""Runs a whole program with added imports. As in the harnesses, its output counts however it calls exit."""

from load import load


def main(source: str, imports: str) -> None:
    try:
        load(source, imports, "__main__")
    except SystemExit:
        return
