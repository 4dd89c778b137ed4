use super::syntax::{Dialect, mutants};

fn changed_lines(source: &str, dialect: Dialect) -> Vec<String> {
    let line = |mutant: &super::Mutant| format!("{}: {}", mutant.family.as_str(), mutant.change(source).2);
    mutants(source, dialect).iter().map(line).collect()
}

#[track_caller]
fn assert_made(source: &str, dialect: Dialect, wanted: &[&str], unwanted: &[&str]) {
    let lines = changed_lines(source, dialect);
    for line in wanted {
        assert!(lines.iter().any(|made| made == line), "{line} is not in {lines:#?}");
    }
    for part in unwanted {
        assert!(lines.iter().all(|made| !made.contains(part)), "{part} is in {lines:#?}");
    }
}

#[test]
fn cpp_gets_each_kind_of_slip() {
    let source = "#define MAXN 200005
typedef long long ll;
const ll INF = 1e18, MOD = 1e9 + 7;
int main() {
    int n, m;
    cin >> n >> m;
    ll sum = 0;
    for (int i = 0; i < n; i++) {
        seen.clear();
        if (i == 0) continue;
        sum = (sum + 1LL * i * i) % MOD;
    }
    assert(n <= 5000);
}";
    let wanted = [
        "smaller constant: #define MAXN 100002",
        "narrower type: typedef int ll;",
        "smaller constant: const ll INF = 1000000000.0, MOD = 1e9 + 7;",
        "boundary: for (int i = 0; i <= n; i++) {",
        "swapped name: for (int i = 0; i < m; i++) {",
        "dropped reset: ;",
        "dropped case: if (false) continue;",
        "dropped modulus: sum = (sum + 1LL * i * i);",
        "narrower type: sum = (sum + (int)(1LL * i * i)) % MOD;",
    ];
    assert_made(source, Dialect::Cpp, &wanted, &["assert", "cin", "MOD = 1000000"]);
}

#[test]
fn the_other_languages_get_theirs() {
    let python = "best = float('inf')\nfor i in range(n):\n    best = min(best, a[i] // 2)\n    total += a[i]\nprint('%d' % best)\n";
    let wanted = [
        "smaller constant: best = 1000000000",
        "boundary: for i in range(n - 1):",
        "swapped name: best = max(best, a[i] // 2)",
        "narrower type: total = wrap32(total + a[i])",
    ];
    assert_made(python, Dialect::Python, &wanted, &["print"]);
    let java = "class A { long f(long a, int b) { int c; c = 1; return a > 0 && b > c ? a * b : Long.MAX_VALUE; } }";
    let lines = changed_lines(java, Dialect::Java).join("\n");
    assert!(
        lines.contains("(int)(a * b)") && lines.contains("return b > c ?") && !lines.contains("int c; ;"),
        "{lines}"
    );
    let rust = "fn f(n: usize) {\nfor i in 0..n {\nbest = best.max(i);\n}\n}";
    assert_made(rust, Dialect::Rust, &["boundary: for i in 0..(n - 1) {", "swapped name: best = best.min(i);"], &[]);
}

#[test]
fn damaged_source_gives_mutants_that_fit_in_a_schema() {
    let sample = include_str!("../../../examples/puzzles/shortest-path/reference.cpp");
    for seed in 0..40 {
        let (mut rng, mut text) = (crate::Rng::new("damage", seed, 0), Vec::from_iter(sample.chars()));
        for _ in 0..12 {
            let at = rng.index(text.len());
            text[at] = rng.pick(&['(', ')', '{', '"', '\n', '윷', '#', ';', '<', '=']);
        }
        let (source, dialect) = (
            String::from_iter(text),
            rng.pick(&[Dialect::C, Dialect::Cpp, Dialect::Java, Dialect::Python, Dialect::Rust]),
        );
        let all = super::select(mutants(&source, dialect), 200);
        let switched: Vec<_> = all.iter().enumerate().filter(|(_, mutant)| mutant.form != super::Form::Fixed).collect();
        let schema = super::schema::Schema::new(&source, dialect, &switched);
        assert!(switched.iter().all(|(position, _)| schema.text.contains(&format!("{}", position + 1))));
    }
}
