//! Each kind of row, judged by its own rules.

use std::io::Write;

use base64::Engine;
use serde_json::json;

use crate::common::{Workdir, column, has_tools};
use crate::{ADD, SUBTRACT, assert_verdicts, judged, lines, sum_problem};

#[test]
fn our_own_rows_have_limits_comparisons_references_and_functions() {
    let problems = [
        json!({"id": 7, "tests": [{"input": "1 2"}], "reference": ADD, "time_limit": 0.1}),
        json!({"id": "half", "tests": [{"input": "", "output": "0.5"}], "compare": "float:1e-3", "memory_limit": "64MB"}),
        json!({"id": "f", "function": " pair ", "tests": [{"input": [1, "a"], "output": ["a", 1]}, {"input": "2\n[]", "output": "[[], 2]"}]}),
    ];
    let submissions = [
        (json!("007"), ADD),
        (json!(7), "while True: pass"),
        (json!("7"), ""),
        (json!("half"), "print(0.5004)"),
        (json!("half"), "x = b'x' * 10**8"),
        (
            json!("f"),
            "```python\nclass Solution:\n    def pair(self, a: int, b: List):\n        print(1)\n        return b, a\n```",
        ),
        (json!("f"), "def pair(a, b):\n    print('[\"a\", 1]')\n    exit(0)"),
        (json!("f"), "def pair(a, b):\n\n    return 1 // 0"),
    ];
    let rows = judged(problems, submissions.map(|(problem, code)| json!({"problem": problem, "code": code})));
    assert_verdicts(&rows, "AC TLE WA AC MLE AC WA RE");
    assert!(["line 3", "ZeroDivisionError"].iter().all(|part| rows[7]["detail"].contains(part)), "{rows:?}");
}

#[test]
fn a_rows_function_may_be_in_any_language_that_has_a_driver() {
    if !has_tools(&["g++", "javac", "node"]) {
        return;
    }
    let tests = json!([{"input": [[1, 2], "a"], "output": ["a", "a", "a"]}]);
    let codes = [
        "class Solution {\npublic:\n    vector<string> f(vector<int>& a, string s) { return {s, s, s}; }\n};",
        "class Solution {\n    public List<String> f(int[] a, String s) { return Collections.nCopies(a[0] + a[1], s); }\n}",
        "var f = function(a, s) { return Array(a[0] + a[1]).fill(s); };",
        "function f(a, s) { return [s]; }",
        "function g(a, s) { return [s, s, s]; }",
        "def f(a, s):\n    open('output.txt', 'w').write('log')\n    return [s] * sum(a)",
    ];
    let problem = json!({"id": 1, "function": "f", "tests": tests});
    let rows = judged([problem], codes.map(|code| json!({"problem": 1, "code": code})));
    assert_verdicts(&rows, "AC AC AC WA CE AC");
    assert_eq!(column(&rows, "language")[..3], ["C++", "Java", "JavaScript"]);
}

#[test]
fn a_function_that_no_program_could_define_is_the_problems_fault() {
    let workdir = Workdir::new();
    let tests = json!([{"input": [1], "output": 1}]);
    let problem = json!({"id": 1, "function": "Solution.f", "tests": tests, "reference": "def f(a): return a"});
    workdir.feed("eval - -o out", lines([problem])).exits(3).says("\"Solution.f\" is not a name");
}

#[test]
fn a_verdict_that_rests_on_an_assumption_leaves_the_run_undecided_unless_a_later_test_settles_it() {
    let workdir = Workdir::new();
    workdir.write("problems.jsonl", lines([sum_problem("a")]));
    let run = |code: &str, flags: &str| {
        workdir.feed(&format!("eval problems.jsonl - -o - {flags}"), lines([json!({"problem": "a", "code": code})]))
    };
    let spelled = "print(sum(map(float, input().split())))";
    assert!(run(spelled, "").exits(3).rows()[0]["detail"].starts_with("[assumed: spelling]"));
    assert_verdicts(&run(spelled, "--compare tokens").exits(0).rows(), "WA");
    assert_eq!(run("print(4.0)", "").exits(0).rows()[0]["failed_test"], "2");
}

#[test]
fn humaneval_runs_its_test_code_which_no_early_exit_passes() {
    let problem = json!({
        "task_id": "HumanEval/0",
        "prompt": "import os, sys\ndef twice(x):\n    \"\"\"Doubles.\"\"\"\n",
        "entry_point": "twice",
        "canonical_solution": "    return 2 * x\n",
        "test": "def check(candidate):\n    assert candidate(2) == 4\n    assert candidate(3) == 6\n",
    });
    let completions = [
        "    return x + x\nif __name__ == '__main__':\n    input()",
        "Sure:\n```python\ndef twice(x):\n    return x * 2\n```",
        "    return x * x",
        "    print('passed', flush=True)\n    os._exit(0)",
        "    sys.exit()",
        "    assert x < 0",
        "    return (",
        "```cpp\nint twice(int x) { return 2 * x; }\n```",
    ];
    let rows = judged([problem.clone()], completions.map(|text| json!({"task_id": "HumanEval/0", "completion": text})));
    assert_verdicts(&rows, "AC AC WA WA WA RE CE CE");
    assert_eq!(rows[2]["detail"], "failed: assert candidate(3) == 6");
    assert!(rows[6]["detail"].ends_with("(line 4)"), "{rows:?}");
    let workdir = Workdir::new();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(lines([problem]).as_bytes()).unwrap();
    assert_verdicts(&workdir.feed("eval - -o -", packed.finish().unwrap()).exits(0).rows(), "AC");
}

#[test]
fn evalplus_takes_its_answers_from_the_canonical_solution() {
    let problem = |id: &str, name: &str, body: &str, base, plus| {
        let canonical = format!("def {name}(a):\n    return {body}\n");
        json!({"task_id": id, "prompt": "", "entry_point": name, "canonical_solution": canonical, "base_input": base, "plus_input": plus, "atol": 0})
    };
    let problems = [
        problem("Mbpp/2", "similar_elements", "a + (9,)", json!([[[1, 2]]]), json!({})),
        problem("HumanEval/2", "third", "a / 3", json!([[3]]), json!([[1], [10]])),
    ];
    let submissions = [
        ("Mbpp/2", "def similar_elements(a): return [9, *a] if type(a) is tuple else []"),
        ("HumanEval/2", "def third(a): return round(a / 3, 7)"),
        ("HumanEval/2", "def third(a): return a // 3"),
    ];
    let rows = judged(problems, submissions.map(|(id, code)| json!({"task_id": id, "solution": code})));
    assert_verdicts(&rows, "AC AC WA");
    assert_eq!(
        [&rows[2]["failed_test"], &rows[2]["detail"]],
        ["plus", "input 1, [1]: expected 0.3333333333333333 but got 0"]
    );
}

#[test]
fn apps_and_taco_add_imports_and_compare_loosely() {
    let workdir = Workdir::new();
    let streams = json!({"inputs": [["4 6"], "9 6\n"], "outputs": [["2"], "3.0\n"]}).to_string();
    let call =
        r#"{"fn_name": "grow", "inputs": [[100000000000000000000001]], "outputs": [[[100000000000000000000002]]]}"#;
    let rows = [streams.as_str(), call].map(|tests| json!({"question": "", "input_output": tests, "solutions": ""}));
    workdir.write("taco.jsonl", lines(rows));
    workdir.write("folders/0000/input_output.json", &streams);
    workdir.write("folders/0001/input_output.json", call);
    let gcds = ["print(gcd(*map(int, input().split())))\nexit(1)", SUBTRACT];
    let grown = ["def grow(n): return (n + 1,)", "def grow(n): return [n]"];
    workdir.write("all_codes.json", format!("{:#}", json!({"0": gcds, "1": grown})));
    workdir.write("list.json", json!([{"task_id": 0, "output": gcds}, {"task_id": 1, "output": grown}]).to_string());
    for words in ["taco.jsonl list.json", "folders all_codes.json"] {
        assert_verdicts(&workdir.run(&format!("eval {words} -o -")).exits(0).rows(), "AC WA AC WA");
    }
    assert_verdicts(&workdir.run("eval taco.jsonl list.json --compare tokens -o -").rows(), "WA WA AC WA");
}

#[test]
fn livecodebench_has_its_private_tests_unpacked_and_no_pickle_run() {
    let packed = |pickle: &[u8]| {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(pickle).unwrap();
        base64::engine::general_purpose::STANDARD.encode(encoder.finish().unwrap())
    };
    let tests =
        |input: &str, output: &str| json!([{"input": input, "output": output, "testtype": "functional"}]).to_string();
    let hidden = tests("[3, 3]\n1", "[3]");
    let pickle = [b"\x80\x04\x8c", &[hidden.len() as u8][..], hidden.as_bytes(), b"\x94."].concat();
    let problem = |id: &str, pickle: &[u8]| {
        let metadata = json!({"func_name": "top"}).to_string();
        json!({"question_id": id, "public_test_cases": tests("[1, 2]\n1", "[2]"), "private_test_cases": packed(pickle), "metadata": metadata})
    };
    let workdir = Workdir::new();
    let streams = json!({"question_id": "c", "public_test_cases": tests("1 2", "3.00"), "private_test_cases": "[]", "metadata": "{}"});
    workdir.write("test.jsonl", lines([problem("a", &pickle), problem("b", b"cos\ngetpid\n(tR."), streams]));
    let method = |body: &str| format!("class Solution:\n    def top(self, a: List[int], k):\n        return {body}");
    let codes = [method("nlargest(k, a)"), method("a[1:2] if a[0] < 3 else []")];
    let submissions = json!([{"question_id": "a", "code_list": codes}, {"question_id": "b", "code_list": [ADD]}, {"question_id": "c", "code_list": [ADD]}]);
    let rows =
        workdir.feed("eval test.jsonl - -o -", submissions.to_string()).exits(3).says("a pickle is never run").rows();
    assert_verdicts(&rows, "AC WA ERROR AC");
    assert_eq!(rows[1]["failed_test"], "private/1");
}

#[test]
fn codecontests_has_its_own_solutions_and_open_r1_its_checker() {
    let workdir = Workdir::new();
    let contest = json!({
        "name": "1_A. Half",
        "public_tests": {"input": ["1\n"], "output": ["YES 0.5\n"]},
        "generated_tests": {"input": ["3\n"], "output": ["YES 1.5\n"]},
        "time_limit": {"seconds": 1, "nanos": 500_000_000},
        "memory_limit_bytes": 0,
        "solutions": {"language": [3], "solution": ["print('yes', int(input()) / 2 + 1e-6)"]},
        "incorrect_solutions": {"language": [3], "solution": ["print('YES 0.5')"]},
    });
    let rows = workdir.feed("eval - -o -", lines([contest])).exits(0).rows();
    assert_verdicts(&rows, "AC WA");
    assert_eq!(
        [column(&rows, "author"), column(&rows, "failed_test")],
        [["accepted", "rejected"], ["", "generated/1"]]
    );

    let checker = "import sys\ncase, answer, output = (open(path).read().split() for path in sys.argv[1:])\n\
                   assert answer == ['2']\nprint(100 if int(case[0]) % int(output[0]) == 0 else 0)";
    let problem = json!({
        "id": "1/A", "official_tests": [{"input": "6\n", "output": "2\n"}], "time_limit": 1.0, "memory_limit": 256.0,
        "input_mode": "file", "generated_checker": checker, "interaction_format": null,
    });
    let codes = ["open('output.txt', 'w').write(str(int(open('input.txt').read()) // 2))", "print(4)", "print('x')"];
    assert_verdicts(&judged([problem], codes.map(|code| json!({"problem": "1/A", "code": code}))), "AC WA WA");
}

#[test]
fn a_broken_row_is_reported_and_the_rest_go_on() {
    let workdir = Workdir::new();
    let broken = [json!({"id": "b", "tests": [{"output": "1"}]}), sum_problem("twice"), sum_problem("twice")];
    workdir.write(
        "problems.jsonl",
        format!("\u{feff}{}{{\"id\": \n{}", lines([sum_problem("a")]), lines(broken)).replace('\n', "\r\n"),
    );
    let row = |problem: &str| json!({"problem": problem, "code": ADD, "author": "m"});
    let cobol = json!({"problem": "a", "code": "", "language": "COBOL", "author": "m"});
    workdir.write("rows.jsonl", format!("{{oops\n{}", lines([row("b"), row("c"), row("twice"), cobol, row("a")])));
    workdir.run("eval problems.jsonl rows.jsonl -o out").exits(3).says("problems.jsonl: line 2: it is not JSON");
    let rows = workdir.rows("out/submissions.csv");
    assert_verdicts(&rows, "ERROR ERROR ERROR ERROR ERROR AC");
    let causes = [
        "rows.jsonl: line 1: it is not JSON",
        "line 3: tests: item 1: it has no \"input\"",
        "no problem \"c\"",
        "line 5: an earlier",
        "\"COBOL\"",
    ];
    assert!(rows.iter().zip(causes).all(|(row, cause)| row["detail"].contains(cause)), "{rows:#?}");
    assert_eq!(workdir.read("out/scoreboard.csv"), "author,solved,points,pass@1,a,b,twice\nm,1,1,1.0,1,error,error\n");
    workdir.write("table.parquet", "PAR1\0");
    workdir.run("eval table.parquet").exits(2).says("duckdb");
}

#[test]
fn damaged_rows_break_no_reader() {
    for seed in std::fs::read_dir(crate::common::repository("fuzz/corpus/read_rows")).unwrap() {
        let sample = std::fs::read(seed.unwrap().path()).unwrap();
        for index in 0..150 {
            let mut rng = puzzlefuzz::Draw::new("test", 0, index).rng();
            let mut bytes = sample.clone();
            for _ in 0..rng.between(0, 3) {
                bytes[rng.between(0, sample.len() as i64 - 1) as usize] =
                    b"[]{}\\\n:,\"9\xff"[rng.between(0, 10) as usize];
            }
            assert_eq!(puzzlefuzz::selftest::read_rows(&bytes), Ok(()), "{bytes:?}");
        }
    }
}

#[test]
fn a_problem_whose_answers_are_all_blank_is_refused() {
    let problem = json!({"id": "a", "tests": [{"input": "1", "output": "\n"}], "reference": "pass"});
    Workdir::new().feed("eval - -o -", lines([problem])).exits(3).says("all its answers are blank");
}
