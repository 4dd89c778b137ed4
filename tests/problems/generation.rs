//! What the profiles generate.

use std::collections::HashSet;

use puzzlefuzz::{Draw, Format, Input};
use sha2::{Digest, Sha256};

fn cases(description: &str, profile: &str, count: u64) -> Vec<Input> {
    let format = Format::new(description).unwrap();
    (1..=count).map(|index| format.generate(&Draw::new(profile, 7, index)).unwrap()).collect()
}

fn numbers(description: &str, profile: &str, count: u64) -> Vec<Vec<i64>> {
    cases(description, profile, count).iter().map(|case| case.integers().collect()).collect()
}

/// Between them these use every construct, and the retries of ranges that can be empty.
const GOLDEN: [(&str, &str); 28] = [
    ("n:1..3000 q:1..300\na:-10^18..10^18 * n\nrepeat q:\n l:1..n r:l+1..n", "66e1fe5e507ca90b"),
    ("n:1..600\ndistinct p\np:1..n * n\ndistinct a\na:-10^9..10^9 * n\nsorted b\nb:0.00..9.99 * n", "885676943befd17a"),
    ("distinct id\nrepeat 4:\n (id:1..16 dir:1..8) * 4", "cefa9f4554e2d8de"),
    (
        "t:1..10\nsum h*w <= 900\nrepeat t:\n h:1..50 w:1..50\n once S E in row\n repeat h:\n  row:[.#SE]{w}",
        "8bed27b10ee609a2",
    ),
    (
        "n:2..700\ntree u v on n:\n u v w:1..1000\ntree a b on 0..n-1 rooted:\n a b\np:1..i-1 for i in 2..n",
        "482a29c18598a6e1",
    ),
    (
        "n:2..300 m:1..900\ngraph u v on n edges m simple connected:\n u v\ngraph a b on n edges m acyclic:\n a b",
        "0e9945eee45fa458",
    ),
    (
        "n:1..40 m:0..90\ngraph u v on n edges m simple directed:\n u v\ngraph a b on n edges m ordered:\n a b",
        "bef34f4e47d03643",
    ),
    (
        "n:1..99\ndistinct s\ns:[a-z]{1..4} * n\nrepeat n:\n one of:\n  1 op:add|del\n  'ask' x:1..10^9",
        "f4a0691b0e0a101c",
    ),
    (
        "n:1..50\ndistinct (x y)\n(x:1..n y:1..9) * n\ndistinct a\nsorted a descending\nsum a <= 10^4\na:1..999 * n",
        "6f5e2d1e1668e512",
    ),
    (
        "n:2..400 p:2..10^9\nwhere n % 2 == 0 and prime(p)\na:0..10^9 * n\nwhere sum(a) % n == 0 and count(a, 0) <= 3",
        "13e7c9918d8d477d",
    ),
    (
        "n:2..300\na:1..9 * n\nwhere a[i] != a[i-1] for i in 2..n\nb:1..10^6 * n\nwhere b[i] < b[i+1] for i in 1..n-1",
        "1dfe3be6e578220a",
    ),
    (
        "n:1..200\na:1..10^4 * n\nwhere sum(a) <= 50*n\nb:-9..9 * n\nwhere b != 0\nc:0..9 * n\nwhere count(c > 5) <= n/2",
        "5ea799271f49183d",
    ),
    (
        "n:2..30\na:1..50 * n\nwhere max(a) - min(a) < 20 and any(a > 3)\nx:1..50 y:1..50\nwhere x in a and y not in a",
        "d3878c0818f41840",
    ),
    (
        "x:-99..99 y:1..99 z:1..20\nwhere gcd(x, y) == 1 and abs(x) < y or not x in (1, 5, 10)\nwhere 2 <= z < y+3",
        "072062bfd7854a3a",
    ),
    (
        "n:1..40\na:1..9 * n\nb:1..9 * n\nwhere permutation(a, b)\nc:1..2 * 3\nwhere permutation(c, 1, 1, 2)",
        "f7708ef75fdea56b",
    ),
    ("n:1..9\nrepeat n:\n a:0..9 * n\nwhere a[i][j] == a[j][i] for i in 1..n for j in 1..n", "7c72f7a401d02e6c"),
    (
        "n:1..20 k:1..n\na:0..9 * n\nwhere sum(a[i] for i in 1..k) >= 1 and all(a < 9)\nx:0..a[k] =sum(a)%7",
        "87a03f2f85f387bc",
    ),
    (
        "s:[()]{2..100}\nwhere balanced(s)\nw:[ab]{1..4} * 5\nt:[ab]{1..4} * 3\nwhere t in w\nl:1..len(s)",
        "ac7a63934dd1b7f2",
    ),
    (
        "h:2..4 w:2..4\nonce S E in g\nrepeat h:\n g:[.#SE]{w}\nwhere connected(g, '#') and reachable(g, '#', 'S', 'E')",
        "e1e90a3eaeb2708b",
    ),
    (
        "n:1..50\nrepeat n:\n u:x|y|z\n if u == 'x' and n > 2:\n  d:1..7\n elif u != 'z':\n  d:1..9 * 2\n else:\n  ''",
        "3629a5a95433e019",
    ),
    (
        "n:1..30\ndistinct r\nrepeat n:\n r:/0|-?[1-9]\\d{0,3}(e[+-]\\w)?/\nq:/[^a-y]+( .{2,3})*/ c:[LR]",
        "c88992e7b3a4d1c8",
    ),
    (
        "repeat 1..20:\n h:00..23 ~ ':' ~ m:00..59 ~ s:[ab]{0..2}\n'end'\n'[' ~ (a:-9..9 * 0..30 sep ', ') ~ ']'",
        "1208b805333dee0b",
    ),
    ("repeat 1..30:\n a:1..99 * 1..20\n0\none of:\n 'no more'\n x:1..9 y:1..9", "a7c6a87153243788"),
    ("n:1..2e2\nx:-1.5..20 digits 0..3 * n\nfor i in 1..min(n,9):\n a:1..i^2 * i\n=n*(n-1)/2", "59ddb45c85fa6e09"),
    (
        "n:2..200 m:n..400\ngraph u v on n edges m reachable:\n u v\ngraph a b on n edges 0..50 loopless:\n a b",
        "9525e4d520e24b89",
    ),
    ("n:2..300\ntree u v on n rooted ordered:\n u v\nrepeat n:\n distinct x y\n x:1..n y:1..n", "0180471f7e1d6cc9"),
    (
        "n:1..30\nsum len(s) <= 200\ndistinct (s x)\nsorted l r\nrepeat n:\n s:[a-c]{1..40} x:1..5 l:1..999 r:1..999",
        "ad50aa963b22aaa7",
    ),
    ("n:1..99\nonce 0 in c\nc:0..9 * n\ndistinct a\na:1..500 * n\nwhere a % 3 != 0", "4015ba792aee7d03"),
];

#[test]
fn a_profile_seed_and_index_name_the_same_case_for_ever() {
    let digest = |description| {
        let all = ["mixed", "small", "max"].iter().flat_map(|profile| cases(description, profile, 60));
        format!("{:.16x}", Sha256::digest(all.map(|case| case.to_string()).collect::<String>()))
    };
    assert_eq!(GOLDEN.map(|(description, _)| digest(description)), GOLDEN.map(|(_, digest)| digest));
}

#[test]
fn arrays_reach_their_bounds_and_take_the_shapes_where_bugs_live() {
    let all = numbers("n:1..50\na:-10^9..10^9 * n", "mixed", 500);
    let lengths: HashSet<i64> = all.iter().map(|case| case[0]).collect();
    assert!([1, 2, 49, 50].iter().all(|length| lengths.contains(length)));
    let values: HashSet<i64> = all.iter().flat_map(|case| &case[1..]).copied().collect();
    assert!(
        [-1_000_000_000, -999_999_999, -1, 0, 999_999_999, 1_000_000_000].iter().all(|value| values.contains(value))
    );
    let long = || all.iter().map(|case| &case[1..]).filter(|array| array.len() >= 20);
    let kinds = |array: &[i64]| array.iter().collect::<HashSet<_>>().len();
    assert!(long().any(|array| kinds(array) == 1) && long().any(|array| kinds(array) == 3));
    assert!(long().any(|array| kinds(array) > 10 && array.is_sorted()));
    assert!(long().any(|array| kinds(array) > 10 && array.iter().rev().is_sorted()));
    assert!(long().any(|array| kinds(array) == array.len() && !array.is_sorted() && !array.iter().rev().is_sorted()));
}

#[test]
fn trees_are_paths_stars_and_others_and_graphs_sparse_and_dense() {
    let degrees: HashSet<usize> = numbers("tree u v on 30:\n u v", "mixed", 100)
        .iter()
        .filter_map(|ends| (1..=30).map(|vertex| ends.iter().filter(|&&end| end == vertex).count()).max())
        .collect();
    assert!([2, 3, 5, 29].iter().all(|degree| degrees.contains(degree)), "{degrees:?}");
    let graphs =
        numbers("n:2..1000 m:n-1..min(5000,n*(n-1)/2)\ngraph u v on n edges m simple connected:\n u v", "mixed", 300);
    let large = || graphs.iter().filter(|graph| graph[0] >= 15);
    assert!(
        large().any(|graph| graph[1] == graph[0] - 1) && large().any(|graph| graph[1] == graph[0] * (graph[0] - 1) / 2)
    );
}

#[test]
fn small_and_max_give_the_two_ends() {
    let description = "n:1..5000 q:1..3000\na:1..10^9 * n\nx:1..n * q";
    assert!(numbers(description, "small", 100).iter().all(|case| case[0] <= 5 && case[1] <= 5));
    assert!(numbers(description, "max", 10).iter().all(|case| case[..2] == [5000, 3000]));
    assert!(numbers("n:1..100\ndistinct a\na:1..50 * n", "max", 10).iter().all(|case| case[0] == 50));
    let tests = numbers("t:1..100\nsum n <= 1000\nrepeat t:\n n:1..1000\n a:1..9 * n", "max", 20);
    assert!(tests.iter().all(|case| case.len() as i64 == 1 + case[0] + 1000));
    assert_eq!(tests.iter().map(|case| case[0]).collect::<HashSet<_>>(), HashSet::from([1, 100]));
}

#[test]
fn the_size_of_a_draw_limits_counts_and_at_first_values() {
    let format = Format::new("n:1..10^5 x:1..10^18\na:1..9 * n").unwrap();
    for (profile, size) in [("mixed", 1), ("mixed", 3), ("max", 40), ("mixed", 5000)] {
        let largest = (1..=60).fold([0, 0], |largest, index| {
            let mut draw = Draw::new(profile, 0, index);
            draw.size = Some(size);
            let case: Vec<i64> = format.generate(&draw).unwrap().integers().take(2).collect();
            [largest[0].max(case[0]), largest[1].max(case[1])]
        });
        assert_eq!(largest[0], size as i64);
        assert_eq!(largest[1] < 5000, size <= 3, "{largest:?}");
    }
}

#[test]
fn values_are_found_where_few_choices_lead_to_a_valid_case() {
    for profile in ["mixed", "small", "max"] {
        for case in numbers("x:1..10^9 y:500..x z:x..501", profile, 50) {
            assert!((500..=501).contains(&case[0]), "{case:?}");
        }
    }
}
