//! Rules about a whole list or string that statements often have, and that a guess writes as `where` conditions.

use rustc_hash::FxHashSet;

use super::layout::{Cell, Var, latest, runs};
use super::property::{Evidence, Pattern, Property};
use super::values::Kind;

/// The whole alphabet in both cases, and the digits.
const MAX_ANAGRAM: usize = 62;

pub(super) fn find(evidence: &mut Evidence<'_>, var: Var) {
    let (variables, columns, words) = (evidence.variables, evidence.columns, &evidence.examples.words);
    let (variable, cells) = (&variables[var], &columns[var]);
    if variable.position.is_in_branch || variable.is_count {
        return;
    }
    let lists = variable.position.loops.last().map_or_else(Vec::new, |repeat| runs(cells, &columns[repeat.counter]));
    let mut claim = |pattern, bits| evidence.claim(Property::Pattern(var, pattern), bits);
    match &variable.kind {
        Kind::Integer if lists.iter().any(|list| list.len() > 2) => {
            let first = lists[0][0].value;
            // People write 1 2 3 where any values would do, so this holds only at the narrowest reach.
            if lists.len() >= 3 && variable.ranges[0][1] > first && lists.iter().all(|list| list[0].value == first) {
                claim(Pattern::FirstValue(first), 1.0);
            }
            let depth = variable.position.loops.len();
            let is_outer = |&other: &Var| {
                variables[other].kind == Kind::Integer && variables[other].position.loops.len() + 1 == depth
            };
            for other in variable.position.visible.iter().copied().filter(is_outer) {
                let bound = |list: &[Cell]| latest(&list[..1], &columns[other]).next().map(|(_, of)| of.value);
                let count = |is_telling: fn(usize, i64) -> bool| {
                    lists.iter().filter(|list| bound(list).is_some_and(|bound| is_telling(list.len(), bound))).count()
                };
                let total = |list: &[Cell]| list.iter().try_fold(0_i64, |sum, cell| sum.checked_add(cell.value));
                let covers = |list: &[Cell]| {
                    let values: FxHashSet<i64> = list.iter().map(|cell| cell.value).collect();
                    bound(list) == Some(values.len() as i64) && (1..=values.len() as i64).all(|at| values.contains(&at))
                };
                if lists.iter().all(|list| total(list).is_some() && total(list) == bound(list)) {
                    claim(Pattern::Total(other), 3.0 * count(|length, total| length > 1 && total > 2) as f64);
                } else if lists.iter().all(|list| covers(list)) {
                    claim(Pattern::Covers(other), count(|length, most| length as i64 > most && most > 2) as f64);
                }
            }
        }
        Kind::Text(letters, _) if !variable.position.is_in_array => {
            let first = |rows: &&[Cell]| words[rows[0].at].chars().next();
            let is_grid = variable.position.loops.len() == 1 && (2..=4).contains(&letters.len()) && lists.len() >= 3;
            if let Some(letter) = lists.first().and_then(first).filter(|letter| is_grid && !"\"\\".contains(*letter))
                && lists.iter().all(|rows| first(rows) == Some(letter))
            {
                claim(Pattern::FirstLetter(letter), 1.0);
            }
            let sorted = |cell: &Cell| {
                let mut letters: Vec<char> = words[cell.at].chars().collect();
                letters.sort_unstable();
                String::from_iter(letters)
            };
            let anagram = sorted(&cells[0]);
            let is_plain = anagram.len() <= MAX_ANAGRAM && anagram.bytes().all(|letter| letter.is_ascii_alphanumeric());
            let orders = cells.iter().map(|cell| words[cell.at]).collect::<FxHashSet<_>>().len();
            if is_plain && orders > 1 && cells.iter().all(|cell| sorted(cell) == anagram) {
                // Each further order had to hit the count of every letter but one.
                return claim(Pattern::Anagram(anagram), ((orders - 1) * (letters.len() - 1)) as f64);
            }
            let is_distinct = |cell: &Cell| words[cell.at].chars().collect::<FxHashSet<_>>().len() as i64 == cell.value;
            let pairs: f64 = cells.iter().map(|cell| (cell.value * (cell.value - 1) / 2) as f64).sum();
            let bits = pairs / letters.len() as f64;
            if bits >= 3.0 && cells.len() > 1 && cells.iter().all(is_distinct) {
                claim(Pattern::DistinctLetters, bits.min(3.0));
            }
        }
        _ => {}
    }
}
