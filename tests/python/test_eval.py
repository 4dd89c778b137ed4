import sys
from pathlib import Path

import duckdb
import pandas as pd


def test_the_teachers_page_works_from_an_empty_folder(shell, blocks):
    shell(blocks("docs/teachers.md", "sh")[0])
    assert Path("grades/scoreboard.csv").read_text() == blocks("docs/teachers.md", "csv")[0]
    Path("problems/sum/puzzle.toml").write_text(blocks("docs/teachers.md", "toml")[0])
    shell("puzzlefuzz eval problems class -o grades --force")
    assert list(pd.read_csv("grades/scoreboard.csv").solved) == [2, 0, 0]


def test_the_researchers_page_works_from_an_empty_folder(shell, blocks):
    first, parquet, shards = blocks("docs/researchers.md", "sh")
    shell(first)
    duckdb.sql("COPY (FROM read_json('problems.jsonl')) TO 'problems.parquet'")
    # The module runs the same statement as DuckDB's own command would.
    shell(f"""duckdb() {{ {sys.executable} -c 'import duckdb, sys; duckdb.sql(sys.argv[1])' "$2"; }}\n{parquet}""")
    shell(shards)
    for folder in ["results", "whole"]:
        assert Path(f"{folder}/scoreboard.csv").read_text() == blocks("docs/researchers.md", "csv")[0]
    for folder in ["results", "from-parquet"]:
        verdicts = duckdb.sql(f"SELECT verdict FROM '{folder}/submissions.csv'").fetchall()
        assert verdicts == [("AC",), ("WA",), ("AC",), ("WA",)]
