//! Probes and sanitized builds of small programs.

use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use super::*;
use crate::exec::Ending;

const BOUNDS: Bounds = Bounds { cpu: Duration::from_secs(10), memory_bytes: 256 << 20, output_bytes: 1 << 20 };

/// Each reads a word and a number. "deep" recurses, "shift" moves a long list, and so on.
const CPP: &str = r#"#include <algorithm>
#include <iostream>
#include <string>
#include <unistd.h>
#include <vector>
int deep(long n) { volatile int here = 1; return n ? deep(n - 1) + here : 0; }
int main() {
    std::string word; long n; std::cin >> word >> n;
    if (n == 123456789012)
        std::cout << "rare ";
    switch (n) { case 5: case 8: break; case -777: std::cout << "case "; break; case 1000: return 3; }
    if (word == "crash") *(volatile int *)n = 1;
    if (word == "quit") _exit(0);
    if (word == "deep") deep(n);
    if (word == "shift") { std::vector<long> v(n); for (int i = 0; i < 100; i++) v.erase(v.begin()); }
    if (word == "spin") for (volatile int i = 0;; i = 0) {}
    std::cout << word << std::max(n, 4L) << "\n";
}"#;
const RUST: &str = r#"fn deep(n: i64) -> i64 { if n == 0 { 0 } else { std::hint::black_box(deep(n - 1)) + 1 } }
fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let (word, n) = text.split_once(' ').unwrap();
    let n: i64 = n.parse().unwrap();
    match n { 5 | 8 => {} -777 => print!("case "), 1000 => return, _ => {} }
    if word == "crash" { std::process::abort() }
    if word == "quit" { std::process::exit(0) }
    if n == 123456789012 {
        print!("rare ");
    }
    if word == "deep" { deep(n); }
    if word == "shift" { let mut v = vec![n; n as usize]; for _ in 0..100 { v.remove(0); } std::hint::black_box(v); }
    if word == "spin" { loop { std::hint::black_box(0); } }
    println!("{word}{}", n.max(4));
}"#;
const PYTHON_SOURCE: &str = r#"import os, sys
sys.setrecursionlimit(9999)
def deep(n): return deep(n - 1) + 1 if n else 0
word, n = input().split()
n = int(n)
if n in (5, 8, -777, 1000): print("case ", end="")
if word == "crash": raise ValueError
if word == "quit": os._exit(0)
if 0 < n == 123456789012:
    print("rare ", end="")
if word == "deep": deep(n)
if word == "shift":
    v = [0] * n
    for _ in range(100): v.pop(0)
while word == "spin": pass
print(word + str(max(n, 4)))"#;

fn has_tool(name: &str) -> bool {
    let is_there = which::which(name).is_ok();
    assert!(is_there || std::env::var_os("PUZZLEFUZZ_REQUIRE_TOOLS").is_none(), "{name} is missing");
    is_there
}

fn saved(name: &str, source: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, source).unwrap();
    (folder, path)
}

fn job(input: &str) -> Job<'_> {
    Job { stdin: input.as_bytes(), ..Job::default() }
}

fn has(seen: &Observation, operands: &Operands) -> bool {
    seen.comparisons.iter().any(|comparison| comparison.operands == *operands)
}

fn texts(one: &str, other: &str) -> Operands {
    Operands::Texts(one.into(), other.into())
}

fn check_probe(name: &str, source: &str, toolchain: &Toolchain) {
    let (_folder, path) = saved(name, source);
    let probe = Probe::build(&path, toolchain, BOUNDS).unwrap().unwrap();
    let observe = |input, detail| probe.observe(job(input), detail, 5_000_000).unwrap();
    let lines_run = |seen: &Observation| probe.lines_of(&seen.blocks.iter().map(|block| block.0).collect::<Vec<_>>());

    let (usual, rare) = (observe("quiz 7", Detail::Full), observe("quiz 123456789012", Detail::Full));
    assert_eq!((usual.run.ending, &usual.run.stdout[..]), (Ending::Exited(0), &b"quiz7\n"[..]));
    for operands in [Operands::Numbers(7, 123456789012), Operands::Numbers(7, -777), texts("quiz", "quit")] {
        assert!(has(&usual, &operands), "{operands:?} in {:?}", usual.comparisons);
    }
    assert!(usual.blocks.is_sorted() && usual.comparisons.is_sorted_by_key(|comparison| comparison.site));
    let never_ran =
        |seen| probe.lines().into_iter().filter(|&line| !lines_run(seen).contains(&Some(line))).collect::<Vec<_>>();
    assert!(never_ran(&usual).contains(&10) && !never_ran(&rare).contains(&10), "{:?}", never_ran(&usual));
    assert!(!never_ran(&usual).iter().any(|&line| line > 14 || line == 8 || line == 9), "{:?}", never_ran(&usual));
    let again = observe("quiz 7", Detail::Full);
    assert_eq!((again.blocks, again.comparisons, again.steps), (usual.blocks, usual.comparisons, usual.steps));
    for input in ["crash 7", "quit 7"] {
        assert!(has(&observe(input, Detail::Full), &Operands::Numbers(7, -777)), "{input}");
    }

    for detail in [Detail::Full, Detail::Steps] {
        assert!(observe("spin 1", detail).hit_step_limit && !observe("quiz 7", detail).hit_step_limit);
        assert!(observe("deep 4000", detail).depth > 3 * observe("deep 400", detail).depth);
    }
    let shifted = observe("shift 100000", Detail::Steps);
    assert!(shifted.steps > 300_000 && shifted.blocks.is_empty() && shifted.comparisons.is_empty(), "{shifted:?}");
    assert_eq!(observe("shift 100000", Detail::Steps).steps, shifted.steps);
}

#[test]
fn cpp_is_probed() {
    if has_tool("g++") {
        check_probe("풀이 1.cpp", CPP, &Toolchain::default());
    }
}

#[test]
fn rust_is_probed() {
    check_probe("map.rs", RUST, &Toolchain::default());
}

#[test]
fn python_is_probed() {
    if has_tool("python3") {
        check_probe("queue.py", PYTHON_SOURCE, &Toolchain::default());
    }
}

#[test]
fn java_keeps_its_meaning_and_shows_its_branches_and_operands() {
    let source = r#"import java.util.*;
public class Main {
    static final boolean IS_ON = 1 < 2;
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        String word = in.next(); long n = in.nextLong();
        Integer boxed = 7; char first = word.charAt(0);
        if (n == 123456789012L)
            System.out.print("rare ");
        else if (boxed == n && first >= 'q' && IS_ON) System.out.print("same ");
        if (word.equals("quit")) System.exit(0);
        while ("spin".equals(word)) n++;
        System.out.println(word + 100 / n);
    }
}"#;
    if !has_tool("javac") {
        return;
    }
    let (_folder, path) = saved("a.java", source);
    let probe = Probe::build(&path, &Toolchain::default(), BOUNDS).unwrap().unwrap();
    let observe = |input| probe.observe(job(input), Detail::Full, 5_000_000).unwrap();
    let has_run = |input, line| {
        probe.lines_of(&Vec::from_iter(observe(input).blocks.iter().map(|block| block.0))).contains(&Some(line))
    };
    let usual = observe("quiz 7");
    assert_eq!((usual.run.ending, &usual.run.stdout[..]), (Ending::Exited(0), &b"same quiz14\n"[..]));
    assert!(has(&usual, &Operands::Numbers(7, 123456789012)) && has(&usual, &texts("quiz", "quit")), "{usual:?}");
    assert!(has_run("quiz 123456789012", 9) && !has_run("quiz 7", 9));
    assert!(has(&observe("quit 7"), &texts("quit", "quit")), "after System.exit");
    assert!(has(&observe("quiz 0"), &Operands::Numbers(0, 123456789012)), "after an exception");
    assert!(observe("spin 1").hit_step_limit && !usual.hit_step_limit);
}

#[test]
fn clang_with_its_own_library_is_probed() {
    if has_tool("clang++") {
        let toolchain = Toolchain { cxx: Some("clang++ -stdlib=libc++".into()), ..Toolchain::default() };
        check_probe("a.cpp", &CPP.replace("<algorithm>", "<bits/stdc++.h>"), &toolchain);
    }
}

#[test]
fn python_keeps_its_meaning_and_shows_its_operands() {
    let source = r#""""A docstring."""
from __future__ import annotations
calls = []
def value(x: list[int] | Missing):
    calls.append(x)
    return x
class Sets:
    def find(self, x): return x if x < 1 else self.find(x - 1)
word = input()
total = 41
total %= 17
prices = {"coffee": 3}
print(value(1) < value(2) < value(0) < value(9), calls, Sets().find(900), __doc__, f"{total % 5:>{2}}")
print([y for x in range(4) if (y := x * 2) > 2], "puzzle" in word, word.startswith("ab"), end=" ")
print(prices.get(word), [1, 2] == [1, 5])
"#;
    if has_tool("python3") {
        let (_folder, path) = saved("a.py", source);
        let probe = Probe::build(&path, &Toolchain::default(), BOUNDS).unwrap().unwrap();
        let seen = probe.observe(job("xxpuzzy"), Detail::Full, u64::MAX).unwrap();
        let printed = "False [1, 2, 0] 0 A docstring.  2\n[4, 6] False False None False\n";
        assert_eq!(
            String::from_utf8_lossy(&seen.run.stdout),
            printed,
            "{:?}",
            String::from_utf8_lossy(&seen.run.stderr)
        );
        let pairs = [(41, 17), (7, 5), (2, 0), (2, 5)].map(|(one, other)| Operands::Numbers(one, other));
        for operands in
            pairs.into_iter().chain([texts("puzzy", "puzzle"), texts("xx", "ab"), texts("xxpuzzy", "coffee")])
        {
            assert!(has(&seen, &operands), "{operands:?} in {:?}", seen.comparisons);
        }
    }
}

#[test]
fn what_cannot_be_instrumented_has_no_probe() {
    for (name, source) in [("a.js", "1"), ("a.rs", "fn main() { nonsense }")] {
        let (_folder, path) = saved(name, source);
        assert!(Probe::build(&path, &Toolchain::default(), BOUNDS).unwrap().is_none());
    }
}

#[test]
fn undefined_behaviour_is_reported_with_its_line() {
    let source = "#include <cstdio>\n#include <vector>\nint main() { int n; scanf(\"%d\", &n);
        std::vector<int> v(3); int *cells = new int[2];
        if (n == 1) printf(\"%d\", n + 2147483647);
        if (n == 2) cells[n] = 1;
        if (n == 3) v[n] = 1;
        if (n == 4) __builtin_abort();
        puts(\"end\"); }";
    if !has_tool("g++") {
        return;
    }
    let (_folder, path) = saved("a.cpp", source);
    let sanitized = Sanitized::build(&path, &Toolchain::default(), BOUNDS).unwrap().unwrap();
    let overflow = "signed integer overflow: 1 + 2147483647 cannot be represented in type 'int'";
    let expected = [
        ("1", 5, overflow),
        ("2", 6, "heap buffer overflow on a write"),
        ("3", 7, "operator[] needs __n < this->size()"),
    ];
    let kinds = expected.map(|(_, _, message)| Warning { line: None, message: message.to_owned() }.kind());
    assert_eq!(kinds, [WarningKind::Overflow, WarningKind::OutOfBounds, WarningKind::OutOfBounds]);
    for (input, line, message) in [expected, expected].concat() {
        let (run, warnings) = sanitized.run(job(input)).unwrap();
        assert!(warnings.contains(&Warning { line: Some(line), message: message.to_owned() }), "{warnings:?}");
        assert_eq!(run.stdout.ends_with(b"end\n"), input != "3");
    }
    assert_eq!([sanitized.run(job("0")).unwrap().1, sanitized.run(job("4")).unwrap().1], [[], []]);
}

#[test]
fn a_program_that_seeds_itself_takes_one_path() {
    let c = "#include <stdio.h>\n#include <time.h>\nint main() { struct timespec now;
        do clock_gettime(CLOCK_MONOTONIC, &now); while (now.tv_nsec < 1000);
        printf(\"%ld %ld\", now.tv_nsec, (long)time(0)); }";
    for (tool, name, source) in [("gcc", "a.c", c), ("python3", "a.py", "import random\nprint(random.random())")] {
        if has_tool(tool) {
            let (_folder, path) = saved(name, source);
            let probe = Probe::build(&path, &Toolchain::default(), BOUNDS).unwrap().unwrap();
            let [one, other] = [(); 2].map(|()| probe.observe(job(""), Detail::Full, u64::MAX).unwrap().run.stdout);
            assert!(!one.is_empty() && one == other, "{name}");
        }
    }
}
