//! Collects mistakes as edits to a puzzle's right rules.

use std::rc::Rc;

use crate::problem::mistakes::{Catalogue, Likelihood, Mistake, PlayEvent};
use crate::{Puzzle, Rng};

type Edit<R> = Rc<dyn Fn(&mut R)>;

/// A table of similar mistakes: for each its name, some words for its meaning, and what it changes.
pub(crate) type Table<'a, T> = &'a [(&'a str, &'a str, T)];

/// Mistakes, each with the edit that turns the right rules `R` into its own.
pub(crate) struct Models<R> {
    family: &'static str,
    entries: Vec<(Mistake, Edit<R>)>,
}

impl<R: Default + 'static> Models<R> {
    pub fn new() -> Self {
        Self { family: "", entries: Vec::new() }
    }

    /// Sets the family of the mistakes that follow.
    pub fn family(&mut self, family: &'static str) {
        self.family = family;
    }

    pub fn listed(&mut self, name: &str, meaning: &str, edit: impl Fn(&mut R) + 'static) {
        self.add(Likelihood::Listed, name.into(), meaning.into(), edit);
    }

    /// Adds the last listed mistake again, with one more edit.
    pub fn variant(&mut self, edit: impl Fn(&mut R) + 'static) {
        let listed = self.entries.iter().rfind(|(mistake, _)| mistake.likelihood == Likelihood::Listed);
        let (mistake, first) = listed.expect("a variant follows its listed mistake").clone();
        self.add(Likelihood::Variant, mistake.name, mistake.meaning, move |rules| {
            first(rules);
            edit(rules);
        });
    }

    pub fn plausible(&mut self, name: impl Into<String>, meaning: impl Into<String>, edit: impl Fn(&mut R) + 'static) {
        self.add(Likelihood::Plausible, name.into(), meaning.into(), edit);
    }

    pub fn derived(&mut self, name: impl Into<String>, meaning: impl Into<String>, edit: impl Fn(&mut R) + 'static) {
        self.add(Likelihood::Derived, name.into(), meaning.into(), edit);
    }

    fn add(&mut self, likelihood: Likelihood, name: String, mut meaning: String, edit: impl Fn(&mut R) + 'static) {
        meaning[..1].make_ascii_uppercase();
        self.entries.push((Mistake { name, meaning, family: self.family, partner: None, likelihood }, Rc::new(edit)));
    }

    /// The mistakes and their rules, with each listed mistake also paired with every later one
    /// that `pairs_with` accepts.
    pub fn finish(mut self, pairs_with: impl Fn(&Mistake) -> bool) -> (Vec<Mistake>, Vec<R>) {
        self.entries.sort_by_key(|(mistake, _)| mistake.likelihood);
        let edited = |edits: &[&Edit<R>]| {
            let mut rules = R::default();
            edits.iter().for_each(|edit| edit(&mut rules));
            rules
        };
        let mut all: Vec<_> = self.entries.iter().map(|(mistake, edit)| (mistake.clone(), edited(&[edit]))).collect();
        let listed = self.entries.iter().take_while(|(mistake, _)| mistake.likelihood == Likelihood::Listed);
        for (position, (first, first_edit)) in listed.enumerate() {
            for (second, second_edit) in self.entries[position + 1..].iter().filter(|(second, _)| pairs_with(second)) {
                let pair = Mistake {
                    name: format!("{}+{}", first.name, second.name),
                    meaning: format!("{}. {}", first.meaning, second.meaning),
                    family: first.family,
                    partner: Some(second.family),
                    likelihood: Likelihood::Pair,
                };
                all.push((pair, edited(&[first_edit, second_edit])));
            }
        }
        all.into_iter().unzip()
    }
}

/// The facts that all these lines have.
pub(crate) fn shared_facts(lines: impl Iterator<Item = Vec<PlayEvent>>) -> Vec<PlayEvent> {
    lines.reduce(|shared, line| shared.into_iter().filter(|fact| line.contains(fact)).collect()).unwrap_or_default()
}

/// Reads a suite that the `suite` command wrote.
pub(crate) fn read_suite<P: Puzzle>(puzzle: &P, csv: &str) -> Vec<P::Case> {
    let case = |row: &str| puzzle.parse(row.split(',').nth(1)?).ok();
    csv.lines().skip(1).map(|row| case(row).expect("the built-in suite is valid")).collect()
}

/// Case `index` (from 1) of the `strong` profile: the suite, and then cases close to the suite's.
pub(crate) fn strong_case<C: Clone>(catalogue: &dyn Catalogue<C>, index: u64, rng: &mut Rng) -> C {
    let suite = catalogue.suite();
    if let Some(case) = usize::try_from(index.wrapping_sub(1)).ok().and_then(|position| suite.get(position)) {
        return case.clone();
    }
    let parent = suite[rng.index(suite.len())].clone();
    (0..=rng.index(2)).fold(parent, |case, _| catalogue.neighbour(&case, rng))
}
