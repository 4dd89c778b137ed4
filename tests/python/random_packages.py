"""Seeded random Kattis packages, healthy or with one fault.

Each asks for "Yes" and a third of n. The seed chooses the version, the groups and their flags, the validators, the
solutions and how each is built.
"""

import random
import shutil
import uuid
from pathlib import Path

FAULTS = [
    "unknown key",
    "test with CRLF",
    "test past its group's bound",
    "misfiled solution",
    "test with no answer",
    "wrong answer file",
    "answer with no test",
    "test with no final newline",
    "misplaced key",
]
TOLERANCE = "float_tolerance 1e-3"
OUTPUT_FLAGS = ["case_sensitive", "space_change_sensitive", TOLERANCE]
# How a solution may print its line, and whether that passes under the given flags.
STYLES = {
    "exact": (r"Yes %.6f\n", lambda flags: True),
    "lower": (r"yes %.6f\n", lambda flags: "case_sensitive" not in flags),
    "spaced": (r"Yes  %.6f\n", lambda flags: "space_change_sensitive" not in flags),
    "unended": (r"Yes %.6f", lambda flags: "space_change_sensitive" not in flags),
    "rounded": (r"Yes %.4f\n", lambda flags: TOLERANCE in flags),
    "chatty": (r"Yes %.6f ok\n", lambda flags: False),
}
INPUT_VALIDATOR = r"""#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    long most = count > 2 ? atol(words[2]) : 1000, n = 0;
    int c = getchar();
    if (c < '1' || c > '9') return 43;
    for (; c >= '0' && c <= '9' && n <= most; c = getchar()) n = 10 * n + c - '0';
    return n <= most && c == '\n' && getchar() == EOF ? 42 : 43;
}
"""
# It needs its header, and heeds only the flag for letter case.
OUTPUT_VALIDATOR = r"""#include <stdio.h>
#include <string.h>
#include <strings.h>
#include "close.h"
int main(int count, char **words) {
    int n, is_strict = 0;
    char word[9], more;
    double third;
    for (int at = 4; at < count; at++) is_strict |= !strcmp(words[at], "case_sensitive");
    if (fscanf(fopen(words[1], "r"), "%d", &n) != 1) return 1;
    if (scanf("%8s %lf %c", word, &third, &more) != 2) return 43;
    return !(is_strict ? strcmp : strcasecmp)(word, "Yes") && is_close(third, n / 3.0) ? 42 : 43;
}
"""
CLOSE = "static int is_close(double a, double b) { return a - b < 1e-3 && b - a < 1e-3; }\n"


def c_program(body, before=""):
    headers = "#include <stdio.h>\n#include <time.h>\n"
    return f'{headers}{before}int main(void) {{ int n; if (scanf("%d", &n) != 1) return 1; {body} return 0; }}\n'


def printing(line):
    return f'printf("{line}", n / 3.0);'


class Package:
    """Even seeds give the legacy format. Of each four seeds, the last two give a fault."""

    def __init__(self, root, seed):
        self.root = Path(root)
        self.random = random.Random(seed)
        self.is_legacy = seed % 2 == 0
        self.fault = FAULTS[(seed // 4 * 2 + seed % 2) % len(FAULTS)] if seed % 4 >= 2 else None
        self.has_checker = self.random.random() < 0.3
        self.has_script = self.random.random() < 0.3 and self.fault != "test past its group's bound"
        self.flags = []
        self.add_metadata()
        self.add_validators()
        self.add_group("sample", 10, [1])
        self.add_group("secret/small", 10, [2, 7])
        self.add_group("secret/large", 1000, [self.random.choice([11, 500, 998]), 1000])
        if self.random.random() < 0.5:
            self.share("small/7", "large")
        self.add_solutions()
        self.add_fault()

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def add_metadata(self):
        lines = ["name: Thirds", f"uuid: {uuid.UUID(int=self.random.getrandbits(128))}"]
        self.factor = self.random.choice([3, 5])
        if self.is_legacy:
            lines += ["validation: custom"] * self.has_checker + ["limits:", f"  time_multiplier: {self.factor}"]
            self.write("problem_statement/problem.en.tex", "\\problemname{Thirds}\n")
        else:
            lines += ["problem_format_version: 2025-09", "type: pass-fail", "limits:", "  time_multipliers:"]
            lines += [f"    ac_to_time_limit: {self.factor}.0"]
            self.write("statement/problem.en.tex", "\\problemname{Thirds}\n")
        self.metadata = "\n".join(lines) + "\n"
        self.write("problem.yaml", self.metadata)

    def add_validators(self):
        if self.has_script:
            self.write("input_validators/grammar.ctd", "SET(most = 10^3)\nINT(1, most, n) NEWLINE\nEOF\n")
        else:
            self.write("input_validators/bounds/bounds.c", INPUT_VALIDATOR)
        if self.has_checker:
            folder = "output_validators/thirds" if self.is_legacy else "output_validator"
            self.write(f"{folder}/thirds.c", OUTPUT_VALIDATOR)
            self.write(f"{folder}/close.h", CLOSE)

    def add_group(self, name, most, numbers):
        flags = [flag for flag in OUTPUT_FLAGS if self.random.random() < (0.8 if flag == TOLERANCE else 0.2)]
        self.flags.append([TOLERANCE, *set(flags) & {"case_sensitive"}] if self.has_checker else flags)
        settings = {"input": "" if self.has_script else f"--most {most}", "output": " ".join(flags)}
        lines = [
            f"{kind}_validator_flags: {words}\n" if self.is_legacy else f"{kind}_validator_args: {words.split()}\n"
            for kind, words in settings.items()
            if words
        ]
        if lines:
            self.write(f"data/{name}/{'testdata' if self.is_legacy else 'test_group'}.yaml", "".join(lines))
        for n in numbers:
            self.write(f"data/{name}/{n}.in", f"{n}\n")
            self.write(f"data/{name}/{n}.ans", f"Yes {n / 3:.6f}\n")

    def share(self, test, group):
        for extension in ["in", "ans"]:
            (self.root / f"data/secret/{group}/{Path(test).name}.{extension}").symlink_to(f"../{test}.{extension}")

    def add_solution(self, place, line):
        # problemtools runs Python only with PyPy.
        kind = self.random.choice(["file", "units", "python", "python with data"])
        if kind == "units":
            own = "static int kept = 1;\n"
            self.write(f"{place}/main.c", c_program("answer(n * kept);", own + "void answer(int);\n"))
            answer = f"void answer(int n) {{ n *= kept; {printing(line)} }}\n"
            self.write(f"{place}/answer.c", f"#include <stdio.h>\n{own}{answer}")
        elif kind == "file" or not shutil.which("pypy3"):
            self.write(f"{place}.c", c_program(printing(line)))
        elif kind == "python":
            self.write(f"{place}.py", f'print("{line}" % (int(input()) / 3), end="")\n')
        else:
            reading = 'open(os.path.join(os.path.dirname(__file__), "line.txt")).read()'
            source = f'import os\nprint({reading} % (int(input()) / 3), end="")\n'
            self.write(f"{place}/{'main' if self.is_legacy else '__main__'}.py", source)
            self.write(f"{place}/line.txt", line.replace(r"\n", "\n"))

    def add_solutions(self):
        right = printing(STYLES["exact"][0])
        # The derived limit is then 1 s or 2 s, with room for noise on either side.
        seconds = self.random.choice([0, 1.4 / self.factor])
        wait = f"while (n == 1000 && clock() < {seconds} * CLOCKS_PER_SEC);"
        self.write("submissions/accepted/timed.c", c_program(wait + right))
        for name in self.random.sample(sorted(STYLES), 3):
            line, passes = STYLES[name]
            folder = "accepted" if all(passes(flags) for flags in self.flags) else "wrong_answer"
            self.add_solution(f"submissions/{folder}/{name}", line)
        if self.random.random() < 0.4:
            self.write("submissions/run_time_error/exits.c", c_program(f"if (n > 10) return 3; {right}"))
        if self.random.random() < 0.4 and seconds == 0:
            endless = "for (volatile int on = n == 1000; on;);"
            self.write("submissions/time_limit_exceeded/endless.c", c_program(endless + right))
        if self.random.random() < 0.4:
            self.write("submissions/accepted/.draft.c", "not a program\n")

    def add_fault(self):
        small = self.root / "data/secret/small"
        if self.fault == "unknown key":
            self.write("problem.yaml", self.metadata + "lisence: cc0\n")
        elif self.fault == "misplaced key":
            self.write("problem.yaml", self.metadata + "memory: 512\n")
        elif self.fault == "test with CRLF":
            (small / "2.in").write_bytes(b"2\r\n")
        elif self.fault == "test with no final newline":
            (small / "2.in").write_bytes(b"2")
        elif self.fault == "test past its group's bound":
            self.share("large/1000", "small")
        elif self.fault == "misfiled solution":
            self.write("submissions/wrong_answer/right.c", c_program(printing(STYLES["exact"][0])))
        elif self.fault == "test with no answer":
            (small / "2.ans").unlink()
        elif self.fault == "answer with no test":
            (small / "3.ans").write_text("Yes 1.000000\n")
        elif self.fault == "wrong answer file":
            self.write("data/sample/1.ans", "No 0.333333\n")
