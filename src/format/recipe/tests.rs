use super::*;
use crate::Rng;
use crate::format::invariants::{assemble, compile};

fn format(description: &str) -> Format {
    Format::new(description).unwrap()
}

/// The classic recipes' cases of this size, as numbers.
fn classics(description: &str, constants: &[i64], size: u64) -> Vec<Vec<i64>> {
    let format = format(description);
    let cases = format.recipes(constants).into_iter().map(|recipe| recipe.expand(size).expect("a case"));
    cases.map(|case| case.integers().collect()).collect()
}

#[test]
fn every_recipe_gives_a_valid_case_or_none_and_most_give_one() {
    let mut asked = 0;
    let mut given = 0;
    for seed in 0..150 {
        let mut rng = Rng::new("test", seed, 0);
        let Ok(format) = compile(&assemble(&mut rng)) else { continue };
        let constants = [i64::MIN, -7, 0, 3, 1000, i64::MAX];
        let classics = format.recipes(&constants);
        for _ in 0..4 {
            let classic = &classics[rng.index(classics.len())];
            let random = Recipe::random(&format, &constants, &mut rng);
            for recipe in [classic, &random, &random.cross(classic, &mut rng).vary(&constants, &mut rng)] {
                let size = rng.pick(&[0, 1, 2, 3, 7, 20, 60, u64::MAX]);
                asked += 1;
                let Some(case) = recipe.expand(size) else { continue };
                given += 1;
                let context = || format!("{}\n{recipe:?} at {size}", format.description());
                assert_eq!(format.parse(case.as_str()).as_ref(), Ok(&case), "{}", context());
                assert_eq!(recipe.expand(size), Some(case), "{}", context());
            }
        }
    }
    assert!(given * 10 > asked * 8, "{given} of {asked}");
}

#[test]
fn the_classics_of_an_array_have_the_known_orders_and_collisions() {
    let cases = classics("n:1..1000\na:1..10^9 * n", &[9973], 1000);
    let has = |test: &dyn Fn(&[i64]) -> bool| cases.iter().any(|case| case[0] == 1000 && test(&case[1..]));
    let strictly = |values: &[i64], way| values.windows(2).all(|pair| pair[0].cmp(&pair[1]) == way);
    assert!(has(&|values| values.iter().all(|&value| value == 1_000_000_000)));
    assert!(has(&|values| strictly(values, std::cmp::Ordering::Less)));
    assert!(has(&|values| values[..500].is_sorted() && strictly(&values[500..], std::cmp::Ordering::Greater)));
    for step in [1109, 9973] {
        assert!(has(&|values| values.iter().all(|value| value % step == 0) && values[0] != values[1]), "{step}");
    }
}

#[test]
fn a_total_is_shared_from_one_huge_test_to_many_tiny_ones() {
    let cases = classics("t:1..1000\nsum n <= 5000\nrepeat t:\n  n:1..5000\n  0 * n", &[], 5000);
    let shares: Vec<Vec<i64>> =
        cases.iter().map(|case| case[1..].iter().copied().filter(|&n| n > 0).collect()).collect();
    assert_eq!(shares[0], [5000]);
    assert!(shares.contains(&vec![5; 1000]));
    assert!(shares.contains(&[vec![4001], vec![1; 999]].concat()));
}

#[test]
fn counts_scale_apart_and_scalars_take_hard_values() {
    let pairs = classics("n:1..100 m:1..100\n0 * n\n0 * m", &[], 100);
    assert!([[100, 100], [100, 1], [1, 100], [10, 100]].iter().all(|pair| pairs.iter().any(|case| case[..2] == *pair)));
    let scalars = classics("n:1..10^12", &[], 1).concat();
    assert!([1_000_000_000_000, 999_999_999_989, 1 << 39, 963_761_198_400].iter().all(|n| scalars.contains(n)));
}

#[test]
fn a_chain_of_triangles_doubles_its_routes_at_each_link() {
    let routes = |case: &Vec<i64>| {
        let (mut edges, mut ways): (Vec<_>, _) = (case[2..].chunks(2).collect(), vec![0_f64; 130]);
        edges.sort_unstable();
        ways[1] = 1.0;
        edges.iter().for_each(|edge| ways[edge[1] as usize] += ways[edge[0] as usize]);
        ways[129]
    };
    let cases = classics("n:2..129 m:1..400\ngraph u v on n edges m simple ordered:\n  u v", &[], 400);
    assert!(cases.iter().any(|case| routes(case) == 2_f64.powi(64)));
}

#[test]
fn a_string_meets_its_near_copy() {
    let format = format("s:[a-z]{1..9}\nt:[a-z]{1..len(s)}");
    let is_near_copy = |recipe: &Recipe<'_>| recipe.expand(9).unwrap().as_str() == "aaaaaaaaa\naaaz\n";
    assert!(format.recipes(&[]).iter().any(is_near_copy));
}

#[test]
fn a_huge_case_is_described_in_a_line() {
    let array = format("n:1..200000\na:1..10^9 * n");
    let described = |values: Vec<i64>| {
        let text = values.iter().fold(values.len().to_string(), |text, value| text + " " + &value.to_string());
        array.describe(&array.parse(&text).unwrap())
    };
    assert_eq!(described(vec![7; 200_000]), "n = 200,000; a: 200,000 equal values (7)");
    assert_eq!(described(vec![1, 3, 5, 4, 2]), "n = 5; a: 5 values from 1 to 5, rising and then falling");
    assert_eq!(described(vec![6, 3, 9, 3, 30]), "n = 5; a: 5 values from 3 to 30, multiples of 3");
    let tree = format("n:2..50\ntree u v on n:\n  u v");
    assert_eq!(tree.describe(&tree.parse("4 1 2 1 3 4 1").unwrap()), "n = 4; a star of 3 edges");
    assert_eq!(tree.recipes(&[])[1].describe(50).unwrap(), "n = 50; a path of 49 edges");
}
