//! Finds the sentences of the story that may hold a rule which the format lacks.

use super::bind::{Binder, graphs};
use super::constraint::Constraint;
use super::facts::{Claim, Fact, Rule, Subject};
use super::formula::{Expr, Var};
use super::headings::Section;
use super::phrases::{Meaning, Property};
use super::sentence::Sentence;
use super::story::Story;
use super::unread::{Use, is_understood};

impl Story<'_> {
    /// The sentences that may hold a rule which the input section does not repeat.
    pub fn doubts(&self, binder: &Binder<'_>, kept: &[&Constraint]) -> Vec<&str> {
        let has_edges = !graphs::candidates(binder).is_empty();
        let has_rule = |wanted: fn(&Constraint) -> bool| kept.iter().any(|constraint| wanted(constraint));
        let has_graph_rule = has_rule(
            |constraint| matches!(constraint, Constraint::Graph(_, property) if *property != Property::Directed),
        );
        let keeps = |wanted: &[Property]| {
            kept.iter().any(|constraint| matches!(constraint, Constraint::Graph(_, it) if *it == Property::Tree || wanted.contains(it)))
        };
        let has_distinct =
            has_rule(|constraint| matches!(constraint, Constraint::Distinct(_) | Constraint::DistinctRows(_)));
        let has_sorted = has_rule(|constraint| matches!(constraint, Constraint::Sorted { .. }));
        let arrays = || {
            (0..binder.columns.len())
                .filter(|var| !binder.layout.variables[*var].repeats.is_empty() && !binder.layout.is_count(*var))
        };
        let could_be = |property: Property| arrays().any(|var| self.could_have(binder, var, property));
        let could_rise = || !has_sorted && could_be(Property::Sorted { is_descending: false, is_strict: false });
        let is_doubtful = |&(index, sentence): &(usize, &Sentence)| {
            let says = |phrases: &[&str]| phrases.iter().any(|phrase| sentence.text.contains(phrase));
            let is_given = says(&["are given", "is given", "Given"]);
            let is_suspect = |meaning: Meaning| match meaning {
                Meaning::Promise => !sentence.text.ends_with('?') && !self.is_restated(index, binder, kept),
                Meaning::Supposes if sentence.section == Section::Output || says(&["may assume", "can assume"]) => {
                    !self.is_restated(index, binder, kept)
                }
                Meaning::Property(Property::Connected) if is_given && says(&["connected"]) => {
                    has_edges
                        && !keeps(&[Property::Connected])
                        && !sentence.has(Meaning::May)
                        && !sentence.has(Meaning::Not)
                }
                Meaning::Property(Property::Permutation) if is_given => {
                    !has_distinct && could_be(Property::Permutation)
                }
                _ if self.has_constraints => false,
                Meaning::Supposes => sentence.has_any(|meaning| {
                    matches!(
                        meaning,
                        Meaning::Cue
                            | Meaning::Property(_)
                            | Meaning::Forbidden(_)
                            | Meaning::Before(_)
                            | Meaning::After(_)
                    )
                }),
                Meaning::Property(Property::Distinct) => {
                    !has_distinct && asserts_distinct(sentence) && could_be(Property::Distinct)
                }
                Meaning::Same => !has_distinct && denies_twins(sentence) && could_be(Property::Distinct),
                Meaning::Property(property @ Property::Sorted { .. }) => !has_sorted && could_be(property),
                Meaning::Property(Property::Tree) => {
                    !has_graph_rule
                        && !graphs::has_ordered_parents(binder)
                        && (has_edges || sentence.has(Meaning::Edge))
                        && arrays().next().is_some()
                }
                Meaning::Property(Property::Balanced) => sentence.has(Meaning::Gives),
                Meaning::Forbidden(property)
                | Meaning::Property(property @ (Property::Acyclic | Property::NoMultipleEdges)) => {
                    let is_denied = sentence.has(Meaning::Not) || meaning == Meaning::Property(property);
                    let is_kept = keeps(&[property]) || (property != Property::Acyclic && keeps(&[Property::Simple]));
                    has_edges && (!has_graph_rule || (is_denied && property.is_of_graph() && !is_kept))
                }
                Meaning::Cue if says(&[" sorted "]) && could_rise() => true,
                Meaning::Cue if has_edges && is_given && says(&["bipartite", "forest", "cactus"]) => true,
                Meaning::Cue => {
                    has_edges && !has_graph_rule && sentence.has(Meaning::Each) && sentence.has(Meaning::Edge)
                }
                _ => false,
            };
            let is_unkept = |fact: &Fact| match &fact.claim {
                Claim::Chain(chain) => chain.lists.contains(&vec![Expr::Dots]) && could_rise(),
                Claim::About(Subject::Named(subjects), rule @ Rule::Has(Property::Even | Property::Odd)) => {
                    let resolved =
                        subjects.iter().map(|subject| Some(binder.scope(usize::MAX).resolve(&[subject])?.concat()));
                    let rules = resolved
                        .collect::<Option<Vec<_>>>()
                        .and_then(|all| binder.rule(usize::MAX, &all.concat(), rule));
                    rules.is_some_and(|rules| {
                        rules.iter().any(|rule| !kept.contains(&rule)) && binder.samples_allow(&rules)
                    })
                }
                _ => false,
            };
            let mut facts = self.facts.iter().filter(|fact| fact.sentence == index && !self.has_constraints);
            sentence.has_any(is_suspect)
                || facts.any(is_unkept)
                || (has_edges && is_given && says(&["strongly connected"]))
        };
        self.sentences.iter().enumerate().filter(is_doubtful).map(|(_, sentence)| sentence.text.as_str()).collect()
    }

    /// Whether a sentence was understood, and says only what the format has already.
    fn is_restated(&self, index: usize, binder: &Binder<'_>, kept: &[&Constraint]) -> bool {
        let is_kept = |fact: &Fact| {
            let constraints = match &fact.claim {
                Claim::Chain(chain) => binder.scope(usize::MAX).chain(chain),
                Claim::About(_, Rule::Has(Property::Loopless | Property::NoMultipleEdges)) => {
                    graphs::constraints(binder, Property::Simple)
                }
                Claim::About(_, Rule::Has(property)) if property.is_of_graph() => {
                    graphs::constraints(binder, *property)
                }
                _ => None,
            };
            constraints.is_some_and(|constraints| constraints.iter().all(|constraint| kept.contains(&constraint)))
        };
        let facts: Vec<&Fact> = self.facts.iter().filter(|fact| fact.sentence == index).collect();
        let used = Use { has_facts: !facts.is_empty(), ..Use::default() };
        used.has_facts && is_understood(&self.sentences[index], used) && facts.into_iter().all(is_kept)
    }

    /// Whether the samples allow that an array has this property.
    fn could_have(&self, binder: &Binder<'_>, var: Var, property: Property) -> bool {
        if property != Property::Distinct {
            return binder.property(&Expr::Var(var), property).is_some_and(|rules| binder.samples_allow(&rules));
        }
        let variables = &binder.layout.variables;
        let row: Vec<Var> =
            (0..variables.len()).filter(|other| variables[*other].repeats == variables[var].repeats).collect();
        binder.samples_allow(&[Constraint::Distinct(vec![var])])
            || (row.len() == 2 && !binder.has_tests && binder.samples_allow(&[Constraint::DistinctRows(row)]))
    }
}

/// Tells "all are distinct" and "n distinct numbers" from "count the distinct ways".
fn asserts_distinct(sentence: &Sentence) -> bool {
    let is_asserted = |at: usize| {
        let before = (0..at).rev().find(|earlier| {
            !matches!(sentence.meaning(*earlier), Some(Meaning::Filler | Meaning::Of | Meaning::Counter))
        });
        before.is_some_and(|before| {
            matches!(sentence.meaning(before), Some(Meaning::Is | Meaning::Each | Meaning::Gives))
                || sentence.value(before).is_some_and(|count| !count.is_constant())
        })
    };
    // Korean has its verb last.
    let is_given = !sentence.is_english && sentence.has(Meaning::Gives);
    // As in "you have n cards with distinct numbers".
    let is_attribute = sentence.text.contains(" at distinct ")
        || sentence.has(Meaning::Gives)
            && ["with distinct", "with pairwise", "with unique"].iter().any(|words| sentence.text.contains(words));
    !sentence.has(Meaning::If)
        && (0..sentence.terms.len()).any(|at| {
            sentence.meaning(at) == Some(Meaning::Property(Property::Distinct))
                && (is_given || is_attribute || is_asserted(at))
        })
}

/// "No two towers have the same height".
fn denies_twins(sentence: &Sentence) -> bool {
    let has_run = |run: &[Meaning]| {
        (0..sentence.terms.len()).any(|at| (at..).zip(run).all(|(at, meaning)| sentence.meaning(at) == Some(*meaning)))
    };
    let is_of_those_given = ["no two of which", "no two of them"].iter().any(|words| sentence.text.contains(words));
    is_of_those_given
        || (has_run(&[Meaning::Not, Meaning::Cardinal(2)])
            && has_run(&[Meaning::Gives, Meaning::Filler, Meaning::Same]))
}
