//! Solutions that are a function or a class.

use serde_json::Value;

use crate::common::{Workdir, has_tools, repository};

fn folder(tools: &[&str], files: &[(&str, &str)]) -> Option<Workdir> {
    let workdir = has_tools(tools).then(Workdir::new)?;
    files.iter().for_each(|(name, text)| workdir.write(name, text));
    Some(workdir)
}

fn example(name: &str) -> String {
    std::fs::read_to_string(repository("examples/function").join(name)).unwrap()
}

/// The values of each of some generated cases.
fn generated(workdir: &Workdir) -> Vec<Vec<Value>> {
    let rows = workdir.run("gen sol.py -n 25 --profile small").exits(0).rows();
    rows.iter().map(|row| row["input"].split("\\n").map(|line| serde_json::from_str(line).unwrap()).collect()).collect()
}

fn numbers(list: &Value) -> Vec<i64> {
    list.as_array().unwrap().iter().filter_map(Value::as_i64).collect()
}

#[test]
fn test_learns_from_the_reference_that_a_function_works_in_place() {
    let brute = "class Solution:\n    def extend(self, nums: List[int]) -> None:\n        nums.append(7)\n";
    let Some(workdir) = folder(&["python3"], &[("brute.py", brute), ("1.in", "[2,1]\n"), ("1.ans", "[2,1,7]\n")])
    else {
        return;
    };
    for (body, status) in [("return nums + [7]", 1), ("nums.append(7); return 0", 0)] {
        workdir.write("sol.py", format!("class Solution:\n    def extend(self, nums):\n        {body}\n"));
        workdir.run("test sol.py").exits(status);
    }
}

#[test]
fn the_example_passes_its_samples_and_fails_on_a_shrunk_valid_case() {
    let [source, brute, statement] = ["sol.cpp", "brute.py", "statement.md"].map(example);
    let files = [("sol.cpp", &*source), ("brute.py", &brute), ("statement.md", &statement)];
    let Some(workdir) = folder(&["g++", "python3"], &files) else { return };
    workdir.run("test").exits(0).says("AC   example-2");
    let ran = workdir.run("stress sol.cpp -n 200").exits(1).says("Input:\n[-1]\n1\n\nExpected: -1\nGot:      0\n");
    ran.says("puzzlefuzz test sol.cpp counterexample.in");
    let ran = workdir.run("test sol.cpp").exits(1).says("WA   counterexample.in").says("fails 1 of 3 cases");
    assert!(!ran.messages().contains("left out"), "{}", ran.messages());
    workdir.write("sol.rs", "impl Solution {}");
    workdir.run("test sol.rs --statement statement.md").says("the examples of statement.md are for a function");
}

#[test]
fn every_language_takes_nodes_and_leaves_its_result_in_an_argument() {
    let case = "[\"a b\"]\n[1,null,2,3]\n[4,5]\n1.5\ntrue\n";
    let sources = [
        (
            "python3",
            "a.py",
            "class Solution:\n  def f(self, out: List[str], root: TreeNode, head: ListNode, x: float, b: bool) -> None:\n    \
            print('noise')\n    out.append(str(root.right.left.val * head.next.val + int(2 * x) + b))",
        ),
        (
            "g++",
            "b.cpp",
            "class Solution { public: void f(vector<string>& out, TreeNode* root, ListNode* head, double x, bool b) {\n\
            cout << \"noise\"; out.push_back(to_string(root->right->left->val * head->next->val + int(2 * x) + b)); } };",
        ),
        (
            "javac",
            "c.java",
            "class Solution { public void f(List<String> out, TreeNode root, ListNode head, double x, boolean b) {\n\
            System.out.println(\"noise\"); out.add(\"\" + (root.right.left.val * head.next.val + (int) (2 * x) + (b ? 1 : 0))); } }",
        ),
        (
            "node",
            "d.js",
            "var f = function (out, root, head, x, b) {\n\
            console.log('noise'); out.push(String(root.right.left.val * head.next.val + 2 * x + b)); };",
        ),
    ];
    for (tool, name, source) in sources {
        let Some(workdir) = folder(&[tool], &[(name, source), ("1.in", case), ("1.out", "[\"a b\", \"19\"]")]) else {
            continue;
        };
        workdir.run("test").exits(0);
        workdir.write("1.out", "[\"a b\", \"20\"]");
        workdir.run("test").exits(1).says("+ 1  [\"a b\",\"19\"]").says("Standard error:\nnoise");
    }
}

#[test]
fn a_class_is_searched_with_lists_of_calls() {
    let class = |kept: &str| {
        format!(
            "class Peak:\n  def __init__(self, start): self.best = start\n  def add(self, x): self.best = {kept}\n  def get(self): return self.best"
        )
    };
    let statement = "Example 1:\nInput\n[\"Peak\", \"add\", \"get\"]\n[[1], [2], []]\nOutput\n[null, null, 2]\n\
        Constraints:\n0 <= start, x <= 104\nAt most 50 calls will be made to add and get.";
    let files = [("sol.py", &*class("x")), ("brute.py", &class("max(x, self.best)")), ("statement.txt", statement)];
    let Some(workdir) = folder(&["python3"], &files) else { return };
    workdir.run("stress sol.py -n 300").exits(1).says("[\"Peak\",\"add\",\"get\"]\n[[1],[0],[]]\n");
}

#[test]
fn generated_cases_keep_to_the_constraints() {
    let source = "class Solution:\n  def f(self, grid, edges, n, s, root: TreeNode): return 0";
    let statement = "You are given an m x k grid grid, and the root of a binary search tree.\n\
        Input: grid = [[0,1]], edges = [[0,1]], n = 2, s = \"a b\", root = [2,1]\nOutput: 0\nConstraints:\n\
        m == grid.length\nk == grid[i].length\n1 <= m, k <= 4\ngrid[i][j] is either 0 or 1.\n2 <= n <= 105\n\
        edges.length == n - 1\nedges[i] = [ui, vi]\n0 <= ui, vi < n\nedges represents a valid tree.\n\
        0 <= s.length <= 9\ns consists of 'a', 'b' and ' '.\n\
        The number of nodes in the tree is in the range [1, 9].\n-50 <= Node.val <= 50";
    let Some(workdir) = folder(&["python3"], &[("sol.py", source), ("brute.py", source), ("statement.txt", statement)])
    else {
        return;
    };
    let listed = workdir.run("list sol.py").exits(0).says("n:2..100000").messages();
    assert!(!listed.contains("Not understood"), "{listed}");
    let cases = generated(&workdir);
    assert!(cases.iter().any(|case| case[3].as_str().unwrap().contains(' ')));
    for case in cases {
        let rows = Vec::from_iter(case[0].as_array().unwrap().iter().map(numbers));
        assert!(
            rows.iter().all(|row| row.len() == rows[0].len() && row.iter().all(|cell| (0..=1).contains(cell))),
            "{case:?}"
        );
        let mut ends = Vec::from_iter(case[1].as_array().unwrap().iter().flat_map(numbers));
        assert_eq!(ends.len() as i64, 2 * (case[2].as_i64().unwrap() - 1));
        ends.sort_unstable();
        ends.dedup();
        assert_eq!(ends, Vec::from_iter(0..case[2].as_i64().unwrap()));
        let [root, left, right] = [0, 1, 2].map(|place| case[4][place].as_i64());
        assert!(left < root && right.is_none_or(|right| Some(right) > root), "{case:?}");
    }
}

#[test]
fn a_sentence_that_is_not_understood_leaves_a_failure_undecided() {
    let wrong = example("brute.py").replace("return max(", "return max(0, *(").replace("+ 1))", "+ 1)))");
    let statement = example("statement.md") + "- Some window has a positive sum.\n";
    let files = [("sol.py", &*wrong), ("brute.py", &example("brute.py")), ("statement.md", &statement)];
    let Some(workdir) = folder(&["python3"], &files) else { return };
    workdir.run("stress sol.py -n 200").exits(3).says("\"Some window has a positive sum.\"");
    workdir.run("test sol.py").exits(3).says("WA?  counterexample.in");
    let stated = "--format '1 <= k <= nums.length <= 5; -9 <= nums[i] <= 9'";
    workdir.run(&format!("stress sol.py -n 200 -o stated {stated}")).exits(1);
    workdir.run("stress sol.py --format 'nums is nice'").exits(2).says("\"nums is nice\" is not understood");
}

#[test]
fn errors_and_unreached_lines_have_the_users_numbers() {
    let source =
        "def solution(n):\n    if n > 999:\n        return 0\n    return 6 // (n - 3)\n\ndef unused():\n    return 1\n";
    let statement =
        "### 제한 사항\n- n은 4 이상 50 이하인 자연수입니다.\n### 입출력 예\n| n | result |\n|---|---|\n| 4 | 6 |\n";
    let Some(workdir) = folder(&["python3"], &[("sol.py", source), ("brute.py", source), ("statement.md", statement)])
    else {
        return;
    };
    workdir.run("stress sol.py").exits(0).says("\nLine 3 never ran.\n").says("exhaustive");
    workdir.write("three.in", "n = 3");
    workdir
        .run("test sol.py three.in")
        .exits(1)
        .says("Traceback (most recent call last):\n  File \"sol.py\", line 4, in solution");
}

#[test]
fn what_cannot_be_called_is_refused_by_name() {
    let files = [
        ("a/sol.py", "class Solution:\n  def f(self, node: 'Node') -> int: pass"),
        ("b/sol.py", &example("brute.py")),
        ("b/1.in", "[1]\n\"2\""),
    ];
    let Some(workdir) = folder(&[], &files) else { return };
    workdir.run("test a/sol.py").exits(2).says("the parameter node of f has the type Node, which is not supported");
    workdir.run("test b/sol.py").exits(2).says("1.in").says("k has the type integer, and the case gives \"2\"");
}

#[test]
fn the_fuzzers_seeds_hold() {
    for seed in std::fs::read_dir(repository("fuzz/corpus/function")).unwrap() {
        assert_eq!(puzzlefuzz::selftest::function(&std::fs::read(seed.unwrap().path()).unwrap()), Ok(()));
    }
}

#[test]
fn an_order_that_the_task_does_not_name_is_no_certain_failure() {
    let statement = |task: &str| format!("{task}\nInput: a = [1,2]\nOutput: [1,2]\nConstraints:\n1 <= a.length <= 9");
    let Some(workdir) = folder(&["python3"], &[("sol.py", "def solution(a): return a[::-1]")]) else { return };
    for (task, status) in [("Find all the values.", 3), ("Return them sorted.", 1), ("Return them in any order.", 0)] {
        workdir.write("statement.txt", statement(task));
        workdir.run("test").exits(status);
    }
}

#[test]
fn conditions_on_places_and_strings_are_kept() {
    let source = "def solution(to, x, s, digits): return 0";
    let statement = "Input: to = [1,0], x = 1, s = \"a b\", digits = \"10\"\nOutput: 0\nConstraints:\n\
        2 <= to.length <= 9\n0 <= to[i] < to.length\nto[i] != i\nx is in to.\n\
        1 <= s.length, digits.length <= 9\ns consists of 'a', 'b' and ' '.\ns has no leading or trailing spaces.\n\
        The words in s are separated by a single space.\ndigits consists of digits.\ndigits has no leading zeros.";
    let Some(workdir) = folder(&["python3"], &[("sol.py", source), ("brute.py", source), ("statement.txt", statement)])
    else {
        return;
    };
    for case in generated(&workdir) {
        let to = numbers(&case[0]);
        let digits = case[3].as_str().unwrap();
        assert!((0..).zip(&to).all(|(from, to)| from != *to) && to.contains(&case[1].as_i64().unwrap()), "{case:?}");
        assert!(case[2].as_str().unwrap().split(' ').all(|word| !word.is_empty()), "{case:?}");
        assert!(digits == "0" || !digits.starts_with('0'), "{case:?}");
    }
}

#[test]
fn a_function_is_described_graded_and_exported() {
    let statement = example("statement.md") + "- Some window is nice.\n";
    let Some(workdir) =
        folder(&["python3", "g++"], &[("brute.py", &example("brute.py")), ("statement.md", &statement)])
    else {
        return;
    };
    workdir.run("init").exits(0).says("Check the lines that say EDIT");
    let rules = "constraints = '''\n# EDIT: \"Some window is nice.\"\n1 <= k <= nums.length <= 10^4\n";
    assert!(workdir.read("puzzle.toml").contains(rules), "{}", workdir.read("puzzle.toml"));
    workdir.run("stress brute.py --only TLE -n 1").exits(3).says("still the guess that init wrote");
    workdir.write("puzzle.toml", workdir.read("puzzle.toml").replace("# EDIT", "# Checked"));
    workdir.run("grade . --corpus samples --max nums_length=3 --time 2s").exits(1).says("brute.py:3");

    workdir.run("export . -o package").exits(0);
    workdir.run("test package package/submissions/accepted/brute.py").exits(0);
    workdir.write("cases/valid.in", "[5,-1000]\n2\n");
    workdir.write("cases/long.in", "[5,-1000]\n3\n");
    workdir.run("validate package cases").exits(1).says("long.in").says("out of range: k").says("1 invalid");
}

#[test]
fn the_empty_list_is_among_the_first_cases_where_it_is_allowed() {
    let files = [("sol.py", "def solution(a): return max(a)"), ("brute.py", "def solution(a): return max(a + [0])")];
    let Some(workdir) = folder(&["python3"], &files) else { return };
    workdir.write("1.in", "[1,2]\n");
    let ran = workdir.run("stress sol.py -n 3 --time-limit 3s --format '0 <= a.length <= 300; 0 <= a[i] <= 9'");
    ran.exits(1).says("Input:\n[]\n").says("limits     3 s");
}
