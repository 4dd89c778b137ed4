//! Many programs with a few tests each, against a shell loop; and how `eval` grows with its submissions.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::support::{Target, command, measure, medians, puzzlefuzz, report, scratch};

const PYTHON: &str = "/usr/bin/python3";
const RIGHT_PYTHON: &str = "x = NUMBER\nprint(sum(map(int, input().split())))\n";
const WRONG_PYTHON: &str = "x = NUMBER\nprint(max(map(int, input().split())))\n";
const CPP: &str = "#include <cstdio>\nint x = NUMBER;\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }\n";
const JAVA: &str = "class Main { static int x = NUMBER; public static void main(String[] words) {\n\
    java.util.Scanner in = new java.util.Scanner(System.in); System.out.println(in.nextInt() + in.nextInt()); } }\n";
const JAVASCRIPT: &str = "const x = NUMBER, [a, b] = require('fs').readFileSync(0, 'utf8').split(' ').map(Number);\n\
    console.log(a + b);\n";

fn write_problem(folder: &Path) {
    fs::create_dir_all(folder.join("sum/tests")).unwrap();
    for test in 1..=3 {
        fs::write(folder.join(format!("sum/tests/{test}.in")), format!("{test} 2\n")).unwrap();
        fs::write(folder.join(format!("sum/tests/{test}.ans")), format!("{}\n", test + 2)).unwrap();
    }
}

/// Each side has one core, and an empty cache. The loop stops at a program's first failure.
pub fn against_a_loop() {
    let python = format!("{PYTHON} $program");
    for (what, extension, source, programs, compile, start, target) in [
        ("right Python", "py", RIGHT_PYTHON, 200, "true", python.as_str(), 5.0),
        ("wrong Python", "py", WRONG_PYTHON, 200, "true", &python, 1.0),
        ("C++", "cpp", CPP, 20, "g++ -O2 -o a.out $program", "./a.out", 1.0),
        ("Java", "java", JAVA, 10, "javac -d classes $program", "java -cp classes Main", 1.0),
        ("JavaScript", "js", JAVASCRIPT, 20, "true", "node $program", 1.0),
    ] {
        let scratch = scratch();
        let folder = scratch.path();
        write_problem(folder);
        fs::create_dir(folder.join("programs")).unwrap();
        for number in 0..programs {
            fs::write(
                folder.join(format!("programs/p{number}.{extension}")),
                source.replace("NUMBER", &number.to_string()),
            )
            .unwrap();
        }
        let script = format!(
            "for program in programs/*; do {compile} || continue; for test in sum/tests/*.in; do \
             {start} < $test | cmp -s - ${{test%.in}}.ans || break; done; done"
        );
        let ours = |arguments: &str| {
            let cache = crate::support::scratch();
            let arguments = format!("{arguments} --python {PYTHON} -j 1 -o -");
            measure(
                puzzlefuzz(folder, &arguments)
                    .env("PUZZLEFUZZ_CACHE", cache.path())
                    .stderr(std::process::Stdio::null()),
            )
            .cpu_seconds
        };
        let is_run_too = source == RIGHT_PYTHON;
        let [shell, eval, run] = medians(3, || {
            let shell = measure(command("bash", folder, "-c").arg(&script)).cpu_seconds;
            [shell, ours("eval sum programs"), if is_run_too { ours("run sum --program programs") } else { 0.0 }]
        });
        for (name, seconds) in [("eval", eval), ("run", run)].into_iter().take(if is_run_too { 2 } else { 1 }) {
            let figures = format!("{shell:.2} s and {seconds:.2} s of CPU for {programs} programs");
            report(
                &format!("{what}, three tests: a shell loop over {name}"),
                shell / seconds,
                Target::AtLeast(target),
                &figures,
            );
        }
    }
}

pub fn growth() {
    let scratch = scratch();
    let folder = scratch.path();
    write_problem(folder);
    let [few, many] = [10_000, 100_000].map(|count| {
        let mut rows = String::new();
        for number in 0..count {
            let code = WRONG_PYTHON.replace("NUMBER", &number.to_string());
            writeln!(rows, "{}", serde_json::json!({"problem": "sum", "code": code})).unwrap();
        }
        fs::write(folder.join("rows.jsonl"), rows).unwrap();
        measure(&mut puzzlefuzz(folder, &format!("eval sum rows.jsonl --python {PYTHON} -o report-{count}")))
    });
    let times = format!("{:.1} s and {:.1} s", many.seconds, few.seconds);
    report("time of 100,000 submissions over 10,000", many.seconds / few.seconds, Target::AtMost(10.5), &times);
    let peaks = format!("{} KiB and {} KiB", many.peak_kib, few.peak_kib);
    report("peak memory of the same", many.peak_kib / few.peak_kib, Target::AtMost(1.2), &peaks);
}
