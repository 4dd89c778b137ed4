//! Finds the variables that each fact is about, and states the fact as constraints on them.

pub(super) mod graphs;
mod implied;
mod relations;
mod rules;
mod scope;
mod types;

use self::scope::Scope;
use super::analysis::Analysis;
use super::constraint::{Constraint, Edges, End, Finding, Type};
use super::facts::{Claim, Fact, Rule, Subject};
use super::formula::{Chain, Expr, Function, Name, Relation, Var};
use super::headings::Section;
use super::layout::Layout;
use super::parse::Term;
use super::phrases::{Meaning, Property};
use super::sentence::Sentence;
use super::wording::Names;
use super::write::{Writer, Written};
use crate::Format;

pub(super) struct Binder<'a> {
    pub layout: &'a Layout,
    /// Every token that the samples have for each variable.
    pub columns: &'a [Vec<&'a str>],
    pub types: Vec<Type>,
    pub findings: Vec<Finding>,
    /// The sentences with a fact that could not be stated, or whose subject is unsure.
    pub failed: Vec<usize>,
    samples: &'a [&'a str],
    pub has_tests: bool,
    is_drawn: bool,
    pub sentences: &'a [Sentence],
    names: &'a dyn Names,
    definitions: Vec<(Name, Expr)>,
}

impl<'a> Binder<'a> {
    pub fn new(
        layout: &'a Layout,
        columns: &'a [Vec<&'a str>],
        samples: &'a [&'a str],
        analysis: &'a Analysis,
        has_tests: bool,
    ) -> Self {
        let Analysis { sentences, facts, vocabulary: names, .. } = analysis;
        let mut binder = Self {
            layout,
            columns,
            types: Vec::new(),
            findings: Vec::new(),
            failed: Vec::new(),
            samples,
            has_tests,
            is_drawn: analysis.outline.is_drawn,
            sentences,
            names,
            definitions: Vec::new(),
        };
        binder.types = (0..layout.variables.len()).map(|var| binder.type_of(var, facts)).collect();
        let mut ordered = Vec::new();
        for fact in facts {
            match binder.definition(fact) {
                Some(definition) => binder.definitions.push(definition),
                None => ordered.push(fact),
            }
        }
        // A fact with no name goes to the variables that the others leave without one, and a graph needs its bounds.
        let turn = |fact: &&Fact| match &fact.claim {
            Claim::About(_, Rule::Has(property)) if property.is_of_graph() => 4,
            Claim::Chain(chain) if are_different_pairs(chain) => 5,
            Claim::About(_, Rule::Has(_) | Rule::Once(_)) => 3,
            Claim::About(Subject::Implied, Rule::Compare(_, _, Expr::Int(0 | 1))) => 2,
            Claim::About(Subject::Implied, _) => 1,
            _ => 0,
        };
        ordered.sort_by_key(turn);
        for fact in ordered {
            match binder.fact(fact) {
                Some(constraints) => {
                    binder.findings.push(Finding { sentence: (!fact.is_aside).then_some(fact.sentence), constraints })
                }
                None if fact.is_aside => {}
                None => {
                    binder.failed.push(fact.sentence);
                    binder.keep_what_binds(fact);
                }
            }
        }
        binder
    }

    /// The name that a fact defines, and its formula: the n of "n = 2k" or of "s has length n", if the input has no n.
    fn definition(&self, fact: &Fact) -> Option<(Name, Expr)> {
        let scope = self.scope(fact.sentence);
        let (defined, term) = match &fact.claim {
            Claim::Chain(Chain { lists, relations }) if relations[..] == [Relation::Equal] && lists[1].len() == 1 => {
                (&lists[0][..], scope.resolve(&[&lists[1][0]])?.concat())
            }
            Claim::About(subject, Rule::Compare(quantity, Relation::Equal, length)) if quantity.is_length => {
                let texts = match subject {
                    Subject::Named(named) => scope.resolve(&[named.first()?])?.concat(),
                    Subject::Implied => (0..self.types.len()).map(Expr::Var).collect(),
                };
                // The lengths of several strings may differ, and one name for them all would say that they do not.
                let is_sole_text = |text: &Expr| matches!(text, Expr::Var(var) if self.types[*var] == Type::Text && self.layout.variables[*var].repeats.is_empty());
                let is_one = !matches!(subject, Subject::Named(named) if named.len() > 1);
                (is_one && texts.iter().all(is_sole_text)).then_some(())?;
                (
                    std::slice::from_ref(length),
                    texts.into_iter().map(|text| Expr::call(Function::Length, text)).collect(),
                )
            }
            _ => return None,
        };
        let ([defined], [term]) = (defined, &term[..]) else { return None };
        let (Some(Expr::Name(name)), addend) = defined.split_constant() else { return None };
        let is_new = name.subscripts.is_empty() && scope.resolve(&[&Expr::Name(name.clone())]).is_none();
        (is_new && !term.variables().is_empty()).then(|| (name.clone(), term.plus(addend.saturating_neg())))
    }

    /// Keeps the links of a chain that can be stated, as `n ≤ x` of `n ≤ x ≤ s` where s is unknown.
    fn keep_what_binds(&mut self, fact: &Fact) {
        let Claim::Chain(chain) = &fact.claim else { return };
        let links = chain.lists.windows(2).zip(&chain.relations).filter(|link| link.1.is_order());
        let links = links.map(|(lists, relation)| Chain::of(lists[0].clone(), *relation, lists[1].clone()));
        let constraints = links.filter_map(|link| self.scope(fact.sentence).chain(&link)).flatten().collect();
        self.findings.push(Finding { sentence: None, constraints });
    }

    pub fn scope(&self, sentence: usize) -> Scope<'_> {
        let is_over_tests = self.sentences.get(sentence).is_some_and(|sentence| sentence.has(Meaning::Tests));
        let is_in_input_section =
            self.sentences.get(sentence).is_some_and(|sentence| sentence.section == Section::Input);
        let terms = self.sentences.get(sentence).map_or(&[][..], |sentence| &sentence.terms);
        let kinds: Vec<usize> = terms
            .iter()
            .filter_map(|term| {
                if let Term::Phrase(Meaning::Kind(number)) = term { Some(usize::from(*number) - 1) } else { None }
            })
            .collect();
        let branch = if let [only] = kinds[..] { Some(only) } else { None };
        Scope {
            layout: self.layout,
            types: &self.types,
            names: self.names,
            definitions: &self.definitions,
            sentence,
            branch,
            is_over_tests,
            is_in_input_section,
        }
    }

    /// The sentence that gives a variable.
    pub fn sentence_of(&self, var: Var) -> Option<&Sentence> {
        self.sentences.get(self.layout.variables[var].sentence)
    }

    pub fn constraints(&self) -> impl Iterator<Item = &Constraint> {
        self.findings.iter().flat_map(|finding| &finding.constraints)
    }

    /// The format with these constraints, if the language can state them and every sample keeps to them.
    pub fn format(&self, constraints: Vec<&Constraint>) -> Option<(Format, Written)> {
        let written = Writer::new(self.layout, self.columns, &self.types, constraints, self.has_tests).write()?;
        let format = Format::new(&written.text).ok()?;
        self.samples.iter().all(|sample| format.parse(sample).is_ok()).then_some((format, written))
    }

    pub fn samples_allow(&self, constraints: &[Constraint]) -> bool {
        self.format(constraints.iter().collect()).is_some()
    }

    pub fn has_bound(&self, var: Var, end: End) -> bool {
        self.constraints().any(|constraint| match constraint {
            Constraint::Bound(of, side, _) | Constraint::Digit(of, side, _) => (*of, *side) == (var, end),
            Constraint::Choices(of, _) => *of == var && self.types[var] != Type::Text,
            _ => false,
        })
    }

    fn fact(&mut self, fact: &Fact) -> Option<Vec<Constraint>> {
        let scope = self.scope(fact.sentence);
        match &fact.claim {
            Claim::Chain(chain) if are_different_pairs(chain) => {
                let is_directed = self.edges().any(|(_, property)| property == Property::Directed);
                graphs::constraints(self, Property::NoMultipleEdges).filter(|_| !is_directed)
            }
            Claim::Chain(chain) => scope.chain(chain),
            // "n and m — the numbers of rules and of different monsters" does not say that n ≠ m.
            Claim::About(Subject::Named(subjects), Rule::Has(Property::Distinct))
                if fact.is_aside
                    && subjects
                        .iter()
                        .flat_map(Expr::names)
                        .flat_map(|name| scope.matches(name))
                        .all(|var| self.layout.is_count(var) || self.layout.variables[var].repeats.is_empty()) =>
            {
                None
            }
            Claim::Either(chains) => self.either(&scope, chains),
            Claim::Exists { chain, is_once } => {
                let (text, terms) = condition(&scope, chain)?;
                if let ([subject, Expr::Text(letter)], [Relation::Equal]) = (&terms[..], &chain.relations[..]) {
                    let rule = if *is_once { Rule::Once(vec![letter.clone()]) } else { Rule::Includes(letter.clone()) };
                    return self.rule(fact.sentence, std::slice::from_ref(subject), &rule);
                }
                Some(vec![Constraint::Where(
                    if *is_once { format!("count({text}) == 1") } else { format!("any({text})") },
                    terms,
                )])
            }
            Claim::Implies(premise, consequence) => {
                let ((first, mut terms), (second, more)) =
                    (condition(&scope, premise)?, condition(&scope, consequence)?);
                terms.extend(more);
                Some(vec![Constraint::Where(format!("not ({first}) or ({second})"), terms)])
            }
            Claim::About(_, Rule::Has(property)) if property.is_of_graph() => graphs::constraints(self, *property),
            Claim::About(Subject::Named(subjects), rule) => match self.subjects(&scope, subjects, rule) {
                Some(subjects) => self.rule(fact.sentence, &subjects, rule),
                None => None,
            },
            Claim::About(Subject::Implied, rule) => self.implied(fact.sentence, rule),
        }
    }

    fn subjects(&self, scope: &Scope<'_>, subjects: &[Expr], rule: &Rule) -> Option<Vec<Expr>> {
        // "P_1, P_2, …, P_N" in brackets is the array, and not a tuple.
        let resolved = subjects.iter().map(|subject| Some(scope.resolve(&[subject])?.concat()));
        let resolved: Vec<Expr> = resolved.collect::<Option<Vec<_>>>()?.concat();
        if *rule == Rule::Has(Property::Distinct) {
            return Some(resolved);
        }
        Some(
            resolved
                .into_iter()
                .flat_map(|subject| if let Expr::Tuple(terms) = subject { terms } else { vec![subject] })
                .collect(),
        )
    }

    /// `a_i ≠ a_j or b_i ≠ b_j`, or any other two conditions.
    fn either(&self, scope: &Scope<'_>, chains: &[Chain]) -> Option<Vec<Constraint>> {
        let distinct = |chain: &Chain| {
            if let [Constraint::Distinct(vars)] = &scope.chain(chain)?[..] { Some(vars.clone()) } else { None }
        };
        if let Some(vars) = chains.iter().map(distinct).collect::<Option<Vec<_>>>() {
            return Some(vec![Constraint::DistinctRows(vars.concat())]);
        }
        let choices = |chain: &Chain| {
            Some((chain.lists[0].clone(), chain.lists.get(1)?.clone())).filter(|_| chain.relations == [Relation::Equal])
        };
        if let Some(each) = chains
            .iter()
            .map(choices)
            .collect::<Option<Vec<_>>>()
            .filter(|each| each.iter().all(|choice| choice.0 == each[0].0))
        {
            return scope.chain(&Chain::of(
                each[0].0.clone(),
                Relation::In,
                each.iter().flat_map(|choice| choice.1.clone()).collect(),
            ));
        }
        let (texts, terms): (Vec<String>, Vec<Vec<Expr>>) =
            chains.iter().map(|chain| condition(scope, chain)).collect::<Option<Vec<_>>>()?.into_iter().unzip();
        let mut constraints = vec![Constraint::Where(texts.join(" or "), terms.concat())];
        // "1 ≤ x ≤ n or x = -1" has the range's upper bound, and the constant for its lower one.
        let bounds = chains.iter().filter_map(|chain| scope.chain(chain)).flatten().collect::<Vec<_>>();
        let is_below = |bound: &&Constraint| matches!(bound, Constraint::Bound(_, _, Expr::Int(..=0)));
        if let [Constraint::Bound(var, _, special), Constraint::Bound(..)] =
            bounds.iter().filter(is_below).collect::<Vec<_>>()[..]
        {
            constraints.push(Constraint::Bound(*var, End::Lower, special.clone()));
            constraints.extend(
                bounds
                    .iter()
                    .filter(|bound| {
                        matches!(bound, Constraint::Bound(of, End::Upper, _) if of == var) && !is_below(bound)
                    })
                    .cloned(),
            );
        }
        Some(constraints)
    }

    pub fn edges(&self) -> impl Iterator<Item = (&Edges, Property)> {
        self.constraints().filter_map(|constraint| {
            if let Constraint::Graph(edges, property) = constraint { Some((edges, *property)) } else { None }
        })
    }
}

/// `{u_i, v_i} ≠ {u_j, v_j}`.
fn are_different_pairs(chain: &Chain) -> bool {
    let is_pair = |list: &Vec<Expr>| matches!(list[..], [Expr::Call(Function::Pair, _)]);
    chain.relations == [Relation::Differs]
        && chain.lists.iter().all(is_pair)
        && chain.lists[0][0].is_like(&chain.lists[1][0])
}

/// A chain as a condition of the input language.
fn condition(scope: &Scope<'_>, chain: &Chain) -> Option<(String, Vec<Expr>)> {
    let (mut texts, mut terms) = (Vec::new(), Vec::new());
    for (at, relation) in chain.relations.iter().enumerate() {
        for (left, right) in
            chain.lists[at].iter().flat_map(|left| chain.lists[at + 1].iter().map(move |right| (left, right)))
        {
            let [pair] = &scope.resolve(&[left, right])?[..] else { return None };
            (pair[0] != pair[1] && *relation != Relation::In).then_some(())?;
            texts.push(format!("{{}} {} {{}}", relation.symbol()));
            terms.extend(pair.iter().cloned());
        }
    }
    Some((texts.join(" and "), terms))
}
