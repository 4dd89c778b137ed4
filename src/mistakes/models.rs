//! Collects mistakes as edits to a puzzle's right rules.

use std::rc::Rc;

use super::{Mistake, Standing};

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
        self.add(Standing::Listed, name.into(), meaning.into(), edit);
    }

    /// Adds the last listed mistake again, with one more edit.
    pub fn variant(&mut self, edit: impl Fn(&mut R) + 'static) {
        let listed = self.entries.iter().rfind(|(mistake, _)| mistake.standing == Standing::Listed);
        let (mistake, first) = listed.expect("a variant follows its listed mistake").clone();
        self.add(Standing::Variant, mistake.name, mistake.meaning, move |rules| {
            first(rules);
            edit(rules);
        });
    }

    pub fn plausible(&mut self, name: impl Into<String>, meaning: impl Into<String>, edit: impl Fn(&mut R) + 'static) {
        self.add(Standing::Plausible, name.into(), meaning.into(), edit);
    }

    pub fn derived(&mut self, name: impl Into<String>, meaning: impl Into<String>, edit: impl Fn(&mut R) + 'static) {
        self.add(Standing::Derived, name.into(), meaning.into(), edit);
    }

    fn add(&mut self, standing: Standing, name: String, mut meaning: String, edit: impl Fn(&mut R) + 'static) {
        meaning[..1].make_ascii_uppercase();
        self.entries.push((Mistake { name, meaning, family: self.family, partner: None, standing }, Rc::new(edit)));
    }

    /// The mistakes and their rules, with each listed mistake also paired with every later one
    /// that `pairs_with` accepts.
    pub fn finish(mut self, pairs_with: impl Fn(&Mistake) -> bool) -> (Vec<Mistake>, Vec<R>) {
        self.entries.sort_by_key(|(mistake, _)| mistake.standing);
        let edited = |edits: &[&Edit<R>]| {
            let mut rules = R::default();
            edits.iter().for_each(|edit| edit(&mut rules));
            rules
        };
        let mut all: Vec<_> = self.entries.iter().map(|(mistake, edit)| (mistake.clone(), edited(&[edit]))).collect();
        let listed = self.entries.iter().take_while(|(mistake, _)| mistake.standing == Standing::Listed);
        for (position, (first, first_edit)) in listed.enumerate() {
            for (second, second_edit) in self.entries[position + 1..].iter().filter(|(second, _)| pairs_with(second)) {
                let pair = Mistake {
                    name: format!("{}+{}", first.name, second.name),
                    meaning: format!("{}. {}", first.meaning, second.meaning),
                    family: first.family,
                    partner: Some(second.family),
                    standing: Standing::Pair,
                };
                all.push((pair, edited(&[first_edit, second_edit])));
            }
        }
        all.into_iter().unzip()
    }
}
