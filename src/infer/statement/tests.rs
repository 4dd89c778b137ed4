//! Statements written for these tests, in the manner of each judge.

use std::time::Duration;

use super::{Reading, Statement};

/// A format on one line: ` | ` between its lines, and `>` for each level of indentation.
fn flat(reading: &Reading) -> String {
    let text = reading.format.as_ref().map_or("no format", |format| format.description());
    text.trim_end().replace("    ", ">").replace('\n', " | ")
}

/// In a sample, `/` ends a line.
fn read(input: &str, samples: &[&str]) -> Reading {
    let samples: String =
        samples.iter().map(|sample| format!("```input\n{}\n```\n", sample.replace('/', "\n"))).collect();
    Statement::parse(&format!("## Input\n\n{input}\n\n## Output\n\nPrint it.\n\n{samples}")).read_input(&[])
}

#[track_caller]
fn understands(input: &str, samples: &[&str], format: &str) {
    let reading = read(input, samples);
    assert_eq!((flat(&reading).as_str(), &reading.unread[..], &reading.gaps[..]), (format, &[][..], &[][..]));
}

fn drawn(drawing: &str, constraints: &[&str]) -> String {
    let constraints: String = constraints.iter().map(|constraint| format!("- {constraint}\n")).collect();
    format!("```\n{}\n```\n\n## Constraints\n\n{constraints}", drawing.replace(" / ", "\n"))
}

#[test]
fn a_rule_reaches_all_of_its_subjects_and_no_other_value() {
    let edges = [r"$2 \le N \le 9$", r"$1 \le M \le 5$", r"$1 \le u_i, v_i \le N$", r"$u_i \ne v_i$"];
    let unordered =
        [&edges[..], &[r"$i \ne j \implies \lbrace u_i, v_i \rbrace \ne \lbrace u_j, v_j \rbrace$"]].concat();
    let reading = read(&drawn(r"N M / u_1 v_1 / \vdots / u_M v_M", &unordered), &["3 2/1 2/3 2"]);
    assert!(reading.is_complete() && reading.format.unwrap().parse("3 2\n1 2\n2 1\n").is_err());
    understands(
        &drawn(
            r"N / a_1 \ldots a_N / b_1 \ldots b_N",
            &[r"$1 \le N \le 9$", r"$0 \le a_i, b_i \le 9$", "The sequences $A$ and $B$ are non-decreasing."],
        ),
        &["2/1 2/3 4"],
        "N:1..9 | a:0..9 * N | sorted a | b:0..9 * N | sorted b",
    );
    let area = [r"$-9 \le x, y \le 9$", "The rectangle with the corner $(x, y)$ has a non-zero area."];
    assert_eq!(flat(&read(&drawn("x y", &area), &["1 2"])), "x:-9..9 y:-9..9");
}

#[test]
fn drawings_give_the_layout_and_constraints_the_rules() {
    understands(
        &drawn(
            r"N K / A_1 A_2 \ldots A_N",
            &[r"$1 \le K \le N \le 2 \times 10^5$", r"$|A_i| \le 10^9$", r"$A_i \neq A_j$ ($i \neq j$)"],
        ),
        &["3 2/5 -1 4"],
        "N:1..2*10^5 K:1..N | A:-10^9..10^9 * N | distinct A",
    );
    understands(
        &drawn(
            r"N M / u_1 v_1 / \vdots / u_M v_M",
            &[r"$2 \le N, M \le 90$", r"$1 \le u_i < v_i \le N$", "The graph is simple and connected."],
        ),
        &["3 2/1 2/2 3"],
        "N:2..90 M:max(N-1,2)..min(N*(N-1)/2,90) | graph u v on N edges M simple connected ordered: | >u v",
    );
    understands(
        &drawn(
            r"H W / c_{11}c_{12}...c_{1W} / : / c_{H1}c_{H2}...c_{HW}",
            &[r"$1 \le H, W \le 50$", "$c_{ij}$ is `#` or `.`."],
        ),
        &["2 3/#../.#."],
        "H:1..50 W:1..50 | repeat H: | >c:[#.]{W}",
    );
    understands(
        &drawn(r"N / P_2 \ldots P_N", &[r"$2 \le N \le 500$", r"$1 \le P_i < i$"]),
        &["4/1 1 3"],
        "N:2..500 | P:1..i-1 for i in 2..N",
    );
    understands(
        &drawn(r"N / x_1 \ldots x_N", &[r"$1 \le N \le 9$", r"$0 < x_1 < x_2 < \dots < x_N \le 99$"]),
        &["3/2 5 70"],
        "N:1..9 | x:1..99 * N | sorted x | distinct x",
    );
}

#[test]
fn later_drawings_show_a_test_or_the_kinds_of_query() {
    let input = "```\nT\ncase_1\n:\ncase_T\n```\n\nEach case is given as follows:\n\n```\nN\nS\n```\n\n## Constraints\n\n\
        - $1 \\le T, N \\le 1000$\n- $S$ is a string of length $N$ consisting of `(` and `)`.\n\
        - The sum of $N$ over all test cases is at most $5000$.";
    understands(input, &["2/1/(/3/())"], "T:1..1000 | repeat T: | >N:1..1000 | >S:[()]{N} | sum N <= 5000");
    let input = "```\nQ\nquery_1\n:\nquery_Q\n```\n\nEach query has one of these forms:\n\n```\n1 x\n```\n\n```\n2\n```\n\n\
        ## Constraints\n\n- $1 \\le Q \\le 50$\n- $0 \\le x < 8$";
    understands(input, &["3/1 7/2/1 0"], "Q:1..50 | repeat Q: | >one of: | >>1 x:0..7 | >>2");
}

#[test]
fn english_prose_gives_tests_rows_and_totals() {
    understands(
        "The first line contains one integer $t$ ($1 \\le t \\le 100$) — the number of test cases.\n\n\
         The first line of each test case contains two integers $n$ and $q$ ($1 \\le n, q \\le 10^5$) — the length of the array $a$ \
         and the number of queries. The second line contains $n$ distinct integers $a_1, a_2, \\ldots, a_n$ ($0 \\le a_i < 2^{30}$).\n\n\
         Each of the next $q$ lines contains two integers $l$ and $r$ ($1 \\le l \\le r \\le n$).\n\n\
         It is guaranteed that the sum of $n$ over all test cases does not exceed $2 \\cdot 10^5$.",
        &["2/3 1/4 0 9/1 3/1 2/5/1 1/1 1"],
        "t:1..100 | repeat t: | >n:1..10^5 q:1..10^5 | >a:0..1073741823 * n | >distinct a | >repeat q: | >>l:1..n r:l..n | sum n <= 2*10^5",
    );
    understands(
        "The first line holds an even integer n (2 ≤ n ≤ 300). Then n - 1 lines follow, each with two integers u and v \
         (1 ≤ u, v ≤ n, u ≠ v). The edges form a tree.",
        &["4/1 2/3 2/2 4"],
        "n:2..300 | where n%2 == 0 | tree u v on n: | >u v",
    );
    understands(
        "The only line contains a non-empty word of lowercase Latin letters. Its length does not exceed 200 000.",
        &["abba"],
        "s:[a-z]{1..2*10^5}",
    );
    understands("A single integer $1 \\le h \\le 70$, the height.", &["12"], "h:1..70");
    understands("The only line has a word of letters `a-f`. Its length is at most 9.", &["cafe"], "s:[a-f]{1..9}");
    understands("The only line contains an integer $n$ ($0 \\le n < 10^{50}$).", &["12"], "n:/0|[1-9][0-9]{0,49}/");
}

#[test]
fn korean_and_japanese_are_read() {
    understands(
        "첫째 줄에 상자의 수 N과 K가 주어진다. N과 K는 1,000보다 작거나 같은 자연수이다. 둘째 줄부터 N개의 줄에 상자의 무게가 하나씩 \
         주어진다. 무게는 0 이상 백만 이하의 정수이다.",
        &["3 2/10/0/7"],
        "N:1..1000 K:1..1000 | repeat N: | >x:0..10^6",
    );
    understands(
        "입력은 여러 개의 테스트 케이스로 이루어져 있다. 각 테스트 케이스는 한 줄이고, 두 정수 a와 b가 주어진다. (1 ≤ a < b ≤ 50)\n\n\
         입력의 마지막 줄에는 0이 두 개 주어진다.",
        &["1 2/7 30/0 0"],
        "repeat 1..20: | >a:1..49 b:a+1..50 | 0 0",
    );
    understands(
        &drawn(
            r"N / S / P_1 \ldots P_N",
            &[
                "$N$ は $1$ 以上 $100$ 以下の整数",
                "$S$ は英小文字からなる長さ $N$ の文字列",
                r"$P$ は $(1,2,\ldots,N)$ の順列",
            ],
        ),
        &["3/abc/2 3 1"],
        "N:1..100 | S:[a-z]{N} | P:1..N * N | distinct P",
    );
}

#[test]
fn what_is_not_understood_is_quoted() {
    let array = "The first line contains $n$ ($1 \\le n \\le 9$). The second line contains $n$ integers $a_i$ ($1 \\le a_i \\le 9$).";
    for rule in [
        "It is guaranteed that an answer exists.",
        "The array is a mountain.",
        "No value is twice as large as its neighbour.",
        "At least two of the values are prime.",
        "If n is odd, the middle value is 1.",
        "Either a_1 or n is odd.",
        "수열은 항상 산 모양이다.",
        // The sample breaks this one.
        "All $a_i$ are distinct.",
    ] {
        let reading = read(&format!("{array} {rule}"), &["3/2 1 2"]);
        assert_eq!(reading.unread, [rule.replace('$', "")]);
        assert!(reading.format.is_some() && !reading.is_complete());
    }
}

#[test]
fn the_samples_fill_gaps_and_the_reading_says_so() {
    let reading = read("The first line contains n (1 ≤ n ≤ 9). The second line contains n integers.", &["3/20 1 35"]);
    assert_eq!(flat(&reading), "n:1..9 | x:1..100 * n");
    assert_eq!(reading.gaps, ["No lower bound of x was found.", "No upper bound of x was found."]);
    assert!(!reading.has_upper_bounds && !reading.is_complete());
    assert_eq!(read("The only line contains n (1 ≤ n ≤ 9).", &[]).gaps, ["There is no sample to check the reading."]);
}

#[test]
fn a_promise_in_the_story_or_the_output_section_is_a_doubt() {
    let text = "## Problem\n\nA maze is given. It is guaranteed that it has an exit.\n\n## Input\n\nThe only line contains n (1 ≤ n ≤ 9).\n\n\
        ## Output\n\n답이 있는 경우만 입력으로 주어진다.\n\n```input\n3\n```";
    assert_eq!(
        Statement::parse(text).read_input(&[]).unread,
        ["It is guaranteed that it has an exit.", "답이 있는 경우만 입력으로 주어진다."]
    );
}

#[test]
fn every_markup_and_every_kind_of_paste_gives_the_same_reading() {
    let sentences = |[n, bound, list, each]: [&str; 4]| {
        format!(
            "The first line contains an integer {n} ({bound}). The second line contains {n} integers {list} ({each})."
        )
    };
    let tex = ["n", r"1 \le n \le 10^5", r"a_1, a_2, \ldots, a_n", r"0 \le a_i \le 10^9"];
    let flattened = ["n", "1≤n≤105", "a1,a2,…,an", "0≤ai≤109"];
    let wrapped = |wrap: &dyn Fn(&str, &str) -> String| {
        let formulas: Vec<String> = tex.iter().zip(flattened).map(|(tex, flat)| wrap(tex, flat)).collect();
        sentences([&formulas[0], &formulas[1], &formulas[2], &formulas[3]])
    };
    let page = |input: String| {
        format!(
            "<html><nav>Input</nav><script>var Input;</script><div>input</div><div>standard input</div><p>A story.</p>\
             <div class=section-title>Input</div><p>{input}</p><div class=section-title>Output</div><p>Print it.</p>\
             <div class=section-title>Example</div><div>Input<div class=input-output-copier>Copy</div></div>\
             <pre><div>2</div><div>0 7</div></pre><div>Output</div><pre>7<br></pre></html>"
        )
    };
    let pasted = |input: String| {
        format!(
            "Input\n{input}\n\nOutput\nPrint it.\n\nExample\nInput\nCopy\n2\n0 7\nOutput\nCopy\n7\nNote\nThe larger is 7."
        )
    };
    let katex = [
        "\n𝑛\nn",
        "\n1\n≤\n𝑛\n≤\n10\n5\n1≤n≤10 \n5\n ",
        "\n𝑎\n1\n,\n…\n,\n𝑎\n𝑛\na \n1\n\u{200b}\n ,…,a \nn\n\u{200b}\n ",
        "\n0\n≤\n𝑎\n𝑖\n≤\n10\n9\n0≤a \ni\n\u{200b}\n ≤10 \n9\n ",
    ];
    let texts = [
        page(wrapped(&|tex, _| format!("$$${tex}$$$"))),
        page(wrapped(&|tex, flat| format!("<span class=MathJax>{flat}</span><script type=math/tex>{tex}</script>"))),
        page(wrapped(&|tex, flat| {
            format!("<math><mi>{flat}</mi><annotation>{tex}</annotation></math><span class=katex-html>{flat}</span>")
        })),
        page(sentences([
            "<i>n</i>",
            "1 &le; n &le; 10<sup>5</sup>",
            "a<sub>1</sub>, ..., a<sub>n</sub>",
            "0 ≤ a<sub>i</sub> ≤ 10<sup>9</sup>",
        ])),
        format!(
            "\\InputFile\n{} % a comment\n\\OutputFile\nPrint it.\n\\exmp{{2\n0 7\n}}{{7\n}}",
            wrapped(&|tex, _| format!("${tex}$"))
        ),
        pasted(sentences(flattened)),
        pasted(sentences(["n", "1 <= n <= 100,000", "a[1], ..., a[n]", "0 ≤ aᵢ ≤ 10⁹"])).replace('\n', "\r\n"),
        pasted(wrapped(&|_, flat| format!("{flat}{flat}"))),
        pasted(wrapped(&|tex, flat| format!("{flat}{tex}{flat}"))),
        pasted(wrapped(&|_, flat| format!("{flat}\n"))),
        pasted(sentences(katex)),
        pasted(
            sentences(["n", "1 ≤ n ≤ 100 000", "a1, a2, . . . , an", "0 ≤ ai ≤ 109"]).replace("second ", "second\n"),
        ),
    ];
    for text in texts {
        let statement = Statement::parse(&text);
        let reading = statement.read_input(&[]);
        assert_eq!(
            (flat(&reading).as_str(), reading.is_complete()),
            ("n:1..10^5 | a:0..10^9 * n", true),
            "{text}\n{reading:?}"
        );
        let [sample] = statement.samples() else { panic!("{text}") };
        assert_eq!((sample.input.as_str(), sample.answer.as_deref()), ("2\n0 7\n", Some("7\n")), "{text}");
    }
}

#[test]
fn limits_and_the_way_of_judging_are_read() {
    let judging = |header: &str, output: &str| {
        Statement::parse(&format!("{header}\nInput\nNothing.\nOutput\n{output}")).judging()
    };
    for header in [
        "time limit per test1.5 seconds\nmemory limit per test256 megabytes",
        "実行時間制限: 1.5 sec / メモリ制限: 256 MiB",
        "출처\n시간 제한\t메모리 제한\n1.5 초\t256 MB",
    ] {
        let limits = judging(header, "Print it.");
        assert_eq!(
            (limits.time_limit, limits.memory_limit),
            (Some(Duration::from_millis(1500)), Some(256 << 20)),
            "{header}"
        );
    }
    let both = judging("", "An absolute or relative error of 10^{-6} is allowed.");
    assert_eq!((both.absolute_error, both.relative_error), (Some(1e-6), Some(1e-6)));
    let absolute = judging("", "절대 오차는 0.001까지 허용한다.");
    assert_eq!((absolute.absolute_error, absolute.relative_error), (Some(0.001), None));
    for within in ["It must be within 0.01 of the correct answer.", "Any value within 10^{-2} of it is accepted."] {
        let read = judging("", within);
        assert_eq!((read.absolute_error, read.relative_error, read.many_answers), (Some(0.01), None, None));
    }
    let any_case = judging("", "You may print each letter in any case.");
    assert!(any_case.ignores_case && any_case.many_answers.is_none());
    assert_eq!(
        judging("", "Print a path. If there are several, print any.").many_answers.as_deref(),
        Some("If there are several, print any.")
    );
    for free in [
        "The answer is not necessarily unique.",
        "You do not have to minimize k.",
        "Print it.\nNote\n1 6 is also correct.",
    ] {
        assert!(judging("", free).many_answers.is_some(), "{free}");
    }
    assert!(judging("합 스페셜 저지", "출력한다.").many_answers.is_some());
    let sample = |answer: &str| format!("Sample Input 1\n1\nSample Output 1\n{answer}\n");
    let frees_case = |answer| judging("", &format!("Print YES or NO in any case.\n{}", sample(answer))).ignores_case;
    assert!(frees_case("YES\n1 2") && !frees_case("YES\naB"));
    assert_eq!(
        Statement::parse(&format!("Input\nn\nOutput\nm\n{}", sample("3\n\n1+2=3."))).samples()[0].answer.as_deref(),
        Some("3\n")
    );
    assert!(judging("", "If it is not unique, print the smallest.").many_answers.is_none());
    assert!(judging("Construct a tour and print it.", "Print its cells.").many_answers.is_some());
    assert!(judging("", "If there is none, don't output anything.").many_answers.is_none());
    assert!(Statement::parse("This is an interactive problem.\nConstraints\n1 ≤ n ≤ 9").has_sections());
    assert!(judging("This is an interactive problem.", "").is_interactive && !any_case.is_interactive);
}

#[test]
fn neighbouring_rules_are_kept_apart() {
    understands(
        "The line has integers n, m, L and R (1 ≤ n, m, L, R ≤ 90, L ≤ R, n × m ≥ 2).",
        &["1 2 3 4"],
        "n:1..90 m:1..90 L:1..90 R:L..90 | where 2 <= n*m",
    );
    understands(
        "The first line contains t (1 ≤ t ≤ 9), the number of test cases. Each test case has one line with n and m (1 ≤ n, m ≤ 50). \
         The sum of n and the sum of m do not exceed 60.",
        &["2/1 2/3 4"],
        "t:1..9 | repeat t: | >n:1..50 m:1..50 | sum n <= 60 | sum m <= 60",
    );
    understands(
        "첫째 줄에 R, ZR이 주어진다. R은 1과 50 사이의 정수이고, ZR은 1과 5 사이의 정수이다.",
        &["3 2"],
        "R:1..50 ZR:1..5",
    );
    let name = ["$1 \\le |S| \\le 9$", "The first character of $S$ is an uppercase English letter."];
    assert_eq!(read(&drawn("S", &name), &["A"]).unread.len(), 1);
}

#[test]
fn rows_may_have_their_own_count_or_kind() {
    understands(
        "The first line contains n (1 ≤ n ≤ 9). Each of the next n lines describes a shelf. It starts with an integer k_i (1 ≤ k_i ≤ 7). \
         Then k_i integers follow. All values are positive and do not exceed 90.",
        &["3/2 40 3/1 8/3 5 5 1"],
        "n:1..9 | repeat n: | >k:1..7 x:1..90 * k",
    );
    understands(
        "The first line contains q (1 ≤ q ≤ 9). Then q lines follow. If the type is 1, then two integers a and b (1 ≤ a ≤ b ≤ 70) follow. \
         If the type is 2, then one integer c (0 ≤ c ≤ 5) follows.",
        &["3/1 4 9/2 0/1 2 2"],
        "q:1..9 | repeat q: | >one of: | >>1 a:1..70 b:a..70 | >>2 c:0..5",
    );
}

#[test]
fn a_letter_is_an_index_unless_a_line_gives_it() {
    understands(
        "The first line contains n (2 ≤ n ≤ 9). The second line contains integers p_2, …, p_n (1 ≤ p_i < i), the boss of worker number i.",
        &["4/1 1 3"],
        "n:2..9 | p:1..i-1 for i in 2..n",
    );
    understands(
        "첫째 줄에 N이 주어진다. (1 ≤ N ≤ 9) 둘째 줄에 i와 j가 주어진다. (1 ≤ i ≤ j ≤ N)",
        &["5/2 4"],
        "N:1..9 | i:1..N j:i..N",
    );
}

#[test]
fn bounds_pass_through_defined_names_and_totals() {
    understands(
        &drawn("S", &[r"$2 \le N \le 70$", "$S$ is a string of length $N-1$ consisting of `L` and `R`."]),
        &["LRR"],
        "S:[LR]{1..69}",
    );
    let totals = [r"$2 \le N$", r"$5 \le A_i$", "The sum of $A_i$ is at most $400$."];
    understands(&drawn(r"N / A_1 \ldots A_N", &totals), &["2/5 9"], "N:2..80 | A:5..400 * N | sum A <= 400");
    let over_tests = [r"$1 \le T, N, K \le 50$", "The sum of $N$ across the test cases is at most $60$."];
    understands(
        &drawn("T / case_1 / : / case_T\n```\n\nEach case is as follows:\n\n```\nN K", &over_tests),
        &["2/1 2/3 4"],
        "T:1..50 | repeat T: | >N:1..50 K:1..50 | sum N <= 60",
    );
}

#[test]
fn rows_that_may_be_absent_put_no_bound_on_earlier_values() {
    understands(
        &drawn(
            r"N M / u_1 v_1 / \vdots / u_M v_M",
            &[r"$1 \le N \le 8$", r"$0 \le M \le 5$", r"$1 \le u_i < v_i \le N$"],
        ),
        &["3 1/1 2"],
        "N:1..8 M:0..5 | repeat M: | >u:1..N-1 v:u+1..N",
    );
}

#[test]
fn edges_that_are_a_tree_in_the_samples_are_kept_one() {
    understands(
        "The first line contains n (2 ≤ n ≤ 9). Each of the next n - 1 lines contains two integers a and b (1 ≤ a, b ≤ n).",
        &["4/1 2/3 2/2 4"],
        "n:2..9 | tree a b on n: | >a b",
    );
}

#[test]
fn one_of_each_letter_is_a_rule() {
    let format = read(&drawn("S", &["$|S| = 2$", "$S$ contains one `R` and one `M`."]), &["MR"]).format.unwrap();
    assert!(format.parse("RM\n").is_ok() && format.parse("MM\n").is_err(), "{}", format.description());
}

#[test]
fn a_rule_is_not_bent_to_fit_its_subject() {
    for rule in ["S is an even string.", "All N+M roads are distinct."] {
        let bounds = [r"$1 \le N, M \le 9$", r"$1 \le |S| \le 9$", "$S$ consists of lowercase letters.", rule];
        assert_eq!(read(&drawn("N M / S", &bounds), &["2 3/abab"]).unread, [rule]);
    }
}

#[test]
fn the_story_raises_a_doubt_only_where_it_says_more_than_the_format() {
    let unread = |story: &str| {
        let input =
            "The first line contains n and k (1 ≤ k ≤ n ≤ 9). The second line contains n integers a_i (1 ≤ a_i ≤ 9).";
        let text = format!(
            "## Problem\n\n{story}\n\n## Input\n\n{input}\n\n## Output\n\nPrint it.\n\n```input\n3 2\n4 1 7\n```"
        );
        Statement::parse(&text).read_input(&[]).unread
    };
    for rule in [
        "It is guaranteed that k < n.",
        "No two towers have the same height.",
        "You have n cards with distinct numbers.",
        "You have n cards, no two of which show the same number.",
        "서로 다른 자연수가 주어질 때, 합을 구하시오.",
    ] {
        assert_eq!(unread(rule), [rule]);
    }
    for remark in [
        "It is guaranteed that k ≤ n.",
        "How many are guaranteed to win?",
        "Decide whether it is guaranteed that he wins.",
    ] {
        assert!(unread(remark).is_empty(), "{remark}");
    }
}

#[test]
fn odd_text_is_read_without_harm() {
    let deep = ["(", "{", "\\frac", "|", "<b>", "-", "Σ", "a_", "1≤", "x,"].map(|piece| piece.repeat(3000));
    let odd = [
        "",
        "1 ≤ n ≤ 10^10^10^10",
        "n ≤ 1e999999999999999999999999999999999999999999",
        "1 ≤ n/0 ≤ -170141183460469231731687303715884105727",
        "\\verb",
        "`",
    ];
    for text in deep.iter().map(String::as_str).chain(odd) {
        for markup in
            ["Input\nThe line has n, {}\nExample\nInput\n1\n", "<html><h2>Input</h2>{}", "\\section{Input} {}"]
        {
            super::invariants::reads_its_samples(markup.replace("{}", text).as_bytes()).unwrap();
        }
    }
}

#[test]
fn no_rule_is_lost_behind_a_may_or_in_the_story() {
    let graph = "The first line contains integers n and m (2 ≤ n ≤ 9, 1 ≤ m ≤ 20). Each of the next m lines contains \
        integers u and v (1 ≤ u, v ≤ n).";
    let array =
        "The first line contains an integer n (1 ≤ n ≤ 9). The second line contains n integers a_i (1 ≤ a_i ≤ 9).";
    let text = "The first line contains an integer n (1 ≤ n ≤ 20). The second line contains a string s of length n";
    for (story, input, sample, invalid) in [
        ("You are given a connected graph without self-loops and multiple edges.", graph, "3 2/1 2/2 3", "2 2/1 2/1 2"),
        ("", &format!("{graph} The graph is connected and may contain self-loops."), "3 2/1 2/2 3", "3 1/1 2"),
        ("", &format!("{graph} It may contain multiple edges but no self-loops."), "3 2/1 2/2 3", "3 1/1 1"),
        ("", &format!("{graph} Any city can be reached from any other."), "3 2/1 2/2 3", "3 1/1 2"),
        ("", &format!("{graph} Each road connects two distinct cities."), "3 2/1 2/2 3", "3 1/1 1"),
        ("You are given a sorted array.", array, "3/1 4 8", "2/2 1"),
        ("There are n people, where n is even.", array, "4/1 4 3 2", "1/1"),
        ("You may assume that there is a winner.", array, "2/1 2", "2/1 1"),
        ("", &format!("{text} consisting of digits from 1 to 9."), "3/915", "1/0"),
        ("", &format!("{text} consisting of lowercase letters. s begins with `a`."), "3/abc", "1/b"),
    ] {
        let sample = format!("```input\n{}\n```\n", sample.replace('/', "\n"));
        let page = format!("{story}\n\n## Input\n\n{input}\n\n## Output\n\nPrint it.\n\n{sample}");
        let reading = Statement::parse(&page).read_input(&[]);
        let allows_it = reading.format.as_ref().unwrap().parse(&invalid.replace('/', "\n")).is_ok();
        assert!(!reading.is_complete() || !allows_it, "{story} {input}");
    }
}

#[test]
fn several_answers_are_open_unless_a_tie_is_broken() {
    for (output, is_open) in [
        ("If there are several solutions, print one of them.", true),
        ("The order of the numbers does not matter.", true),
        ("답이 여러 가지면 하나만 출력한다.", true),
        ("Print it.\n\n## Note\n\n2 1 will also be accepted.", true),
        ("Print the index of any maximum element.", true),
        ("Print the winner. Ties may be broken arbitrarily.", true),
        ("In case of a tie, either index is accepted.", true),
        ("Print a shortest path from 1 to n.", true),
        ("Any string with that property will be accepted.", true),
        ("If there are several solutions, print the smallest.", false),
        ("Print the index of the maximum. In case of a tie, print the first.", false),
        ("Print a shortest path. If there are several, print the lexicographically smallest.", false),
        ("Print the largest total of any streak.", false),
        ("Any value with an error below 0.01 is accepted.", false),
    ] {
        let page = format!("## Input\n\nAn integer n.\n\n## Output\n\n{output}\n");
        assert_eq!(Statement::parse(&page).judging().many_answers.is_some(), is_open, "{output}");
    }
}

#[test]
fn a_case_under_a_heading_of_the_users_own_is_a_sample() {
    let page = "## Input\n\nAn integer n.\n\n## Output\n\nTwice n.\n\n\
        ## Sample Input 1\n\n```\n1\n```\n\n## Sample Output 1\n\n```\n2\n```\n\n\
        ## My edge case\n\nInput:\n\n```\n0\n```\n\nOutput:\n\n```\n-0\n```\n";
    let statement = Statement::parse(page);
    let samples = Vec::from_iter(statement.samples().iter().map(|it| (&*it.input, it.answer.as_deref())));
    assert_eq!(samples, [("1\n", Some("2\n")), ("0\n", Some("-0\n"))]);
}
