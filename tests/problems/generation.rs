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
const GOLDEN: [(&str, &str); 9] = [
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
