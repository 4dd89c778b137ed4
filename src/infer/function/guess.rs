//! Stands in for what a statement does not say, by what its examples show.

use std::collections::{BTreeMap, BTreeSet};

use super::model::Model;
use super::shape::{Leaf, block_of, shared_key};
use super::value::Value;
use crate::exec::Method;

/// How far a guessed bound reaches past small examples. A brute force can answer a list of this length.
const REACH: i128 = 100;
/// So many values that are all 0 or 1 are no accident.
const ENOUGH_BITS: usize = 6;

/// The values that each quantity has in the examples.
pub(super) struct Seen(BTreeMap<String, Vec<Leaf>>);

impl Seen {
    pub fn of(model: &Model, calls: &[(&Method, &[Value])]) -> Self {
        let mut seen: BTreeMap<String, Vec<Leaf>> = BTreeMap::new();
        for (method, values) in calls {
            let shapes = model
                .arguments
                .callees
                .iter()
                .filter(|callee| callee.name == method.name)
                .flat_map(|callee| &callee.arguments);
            for (shape, value) in shapes.zip(*values) {
                shape.flatten(value, &mut |key, leaf| {
                    seen.entry(model.variable(key).to_owned()).or_default().push(leaf)
                });
            }
        }
        Self(seen)
    }

    fn leaves(&self, key: &str) -> &[Leaf] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    /// A range that holds the values of a number or a length.
    pub fn range(&self, key: &str, is_length: bool) -> [i128; 2] {
        let numbers = self.leaves(key).iter().flat_map(|leaf| match *leaf {
            Leaf::Integer(value) => vec![value.into()],
            Leaf::Real(value) => vec![value.floor() as i128, value.ceil() as i128],
            Leaf::Letters(_) => Vec::new(),
        });
        let numbers: Vec<i128> = numbers.collect();
        let least = numbers.iter().copied().min().unwrap_or(1);
        let most = numbers.iter().copied().max().unwrap_or(1);
        match least {
            ..0 => [least.min(-REACH), most.max(REACH)],
            0 if most == 1 && numbers.len() >= ENOUGH_BITS && !is_length => [0, 1],
            _ => [least.min(1), most.max(REACH)],
        }
    }

    pub fn letters(&self, key: &str) -> BTreeSet<char> {
        let texts =
            self.leaves(key).iter().filter_map(|leaf| if let Leaf::Letters(text) = leaf { Some(text) } else { None });
        let mut letters = BTreeSet::from_iter(texts.flat_map(|text| text.chars()));
        if letters.is_empty() || letters.iter().any(char::is_ascii_lowercase) {
            letters.extend('a'..='z');
        }
        if letters.iter().any(|letter| ('2'..='9').contains(letter)) {
            letters.extend('0'..='9');
        }
        letters
    }
}

/// Where nothing bounds them, lengths that are equal in every example are taken to be so always: those of a grid's
/// rows, and those of two lists or of a list and a number. Gives the keys of those lengths.
pub(super) fn merge_equal_lengths(model: &mut Model, examples: &[Vec<(&Method, &[Value])>]) -> Vec<String> {
    let each = Vec::from_iter(examples.iter().map(|calls| Seen::of(model, calls)));
    let quantities = model.arguments.quantities();
    let mut merged = Vec::new();
    for key in quantities.iter().filter(|key| key.ends_with('#') && !key.contains('/')) {
        let is_bounded =
            model.comparisons.iter().any(|it| it.keys().contains(&key.as_str())) || model.variable(key) != key;
        let is_even =
            |seen: &Seen| !seen.leaves(key).is_empty() && seen.leaves(key).windows(2).all(|pair| pair[0] == pair[1]);
        if is_bounded || each.is_empty() || !each.iter().all(is_even) {
            continue;
        }
        let is_twin = |other: &&String| {
            let agrees = |seen: &Seen| seen.leaves(key).first() == seen.leaves(other).first();
            *other != key && block_of(other).is_empty() && each.len() > 1 && each.iter().all(agrees)
        };
        let is_grid = each.iter().any(|seen| seen.leaves(key).len() > 1);
        if let Some(into) = quantities.iter().find(is_twin).cloned().or(is_grid.then(|| shared_key(key))) {
            model.merge(key, &into);
            merged.push(key.clone());
        }
    }
    merged
}
