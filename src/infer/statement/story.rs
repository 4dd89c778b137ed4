//! What the story adds to the input section: rules that are stated only there.

use super::bind::{Binder, graphs};
use super::constraint::{Constraint, End, Finding, Type};
use super::facts::{Claim, Fact, Rule, Subject};
use super::formula::{Expr, Function, Relation, Var};
use super::parse::Term;
use super::phrases::{Meaning, Property};
use super::sentence::{Role, Sentence};

/// A grid has at least this many cells in the samples before a letter that stands once in each means something.
const MIN_CELLS: usize = 9;
/// More quoted values than this are examples, and no list of all that there are.
const MAX_EXPLAINED: usize = 10;

pub(super) struct Story<'a> {
    pub sentences: &'a [Sentence],
    pub facts: &'a [Fact],
    /// Whether the statement lists its constraints in a section of their own, which then has all of them.
    pub has_constraints: bool,
}

impl Story<'_> {
    fn mentions(&self, meaning: Meaning) -> bool {
        self.sentences.iter().any(|sentence| sentence.has(meaning))
    }

    /// Constraints that the story or the samples suggest. Each only narrows the inputs, and the samples check it.
    pub fn suggest(&self, binder: &mut Binder<'_>, facts: &[Fact]) {
        let mut suggest = |find: &dyn Fn(&Binder<'_>) -> Option<Vec<Constraint>>| {
            let found = find(binder);
            binder.findings.extend(found.map(|constraints| Finding { sentence: None, constraints }));
        };
        suggest(&|binder| Some(widest_of_cases(binder, facts)));
        self.facts.iter().for_each(|fact| suggest(&|binder| self.missing_bounds(binder, fact)));
        let is_likely = |property: &Property| match property {
            // Stories have many words for it, and n - 1 edges that are a tree in every sample need none.
            Property::Tree if !self.has_constraints => true,
            Property::Simple | Property::Connected if self.has_constraints => false,
            _ => self.mentions(Meaning::Property(*property)),
        };
        for property in
            [Property::Directed, Property::Tree, Property::Simple, Property::Connected].into_iter().filter(is_likely)
        {
            suggest(&|binder| graphs::constraints(binder, property));
        }
        for fact in self.facts.iter().filter(|_| !self.has_constraints) {
            if let Claim::About(_, Rule::Has(property @ (Property::Loopless | Property::NoMultipleEdges))) = fact.claim
            {
                suggest(&|binder| graphs::constraints(binder, property));
            }
        }
        suggest(&|binder| self.permutations(binder));
        suggest(&|binder| Some(graphs::vertex_bounds(binder)));
        suggest(&|binder| Some(counted_lengths(binder)));
        suggest(&|binder| Some(self.explained_values(binder)));
    }

    /// The bounds and letters that the story gives to a variable which has none.
    fn missing_bounds(&self, binder: &Binder<'_>, fact: &Fact) -> Option<Vec<Constraint>> {
        let scope = binder.scope(usize::MAX);
        let mut constraints = match &fact.claim {
            Claim::Chain(chain) if chain.relations.iter().all(|relation| relation.is_order()) => scope.chain(chain)?,
            Claim::About(_, Rule::Compare(quantity, Relation::Equal, _)) if !quantity.is_length => return None,
            Claim::About(
                Subject::Named(subjects),
                rule @ (Rule::Letters(_) | Rule::Compare(_, Relation::AtLeast | Relation::AtMost | Relation::Equal, _)),
            ) => {
                let subjects = subjects.iter().map(|subject| Some(scope.resolve(&[subject])?.concat()));
                binder.rule(usize::MAX, &subjects.collect::<Option<Vec<_>>>()?.concat(), rule)?
            }
            _ => return None,
        };
        let has_letters = |var: Var| {
            binder.constraints().any(|constraint| matches!(constraint, Constraint::Letters(of, _) | Constraint::Choices(of, _) if *of == var))
        };
        constraints.retain(|constraint| match constraint {
            Constraint::Bound(var, end, _) => !binder.has_bound(*var, *end),
            Constraint::Letters(var, _) => !has_letters(*var),
            _ => false,
        });
        Some(constraints)
    }

    /// "1 is land and 0 is water" lists what a cell may be, if the samples have nothing else.
    fn explained_values(&self, binder: &Binder<'_>) -> Vec<Constraint> {
        let is_open = |var: &Var| {
            let has_letters = binder.constraints().any(|constraint| matches!(constraint, Constraint::Letters(of, _) | Constraint::Choices(of, _) | Constraint::Digit(of, ..) if of == var));
            let is_text = binder.types[*var] == Type::Text;
            !has_letters
                && (is_text
                    || !binder.has_bound(*var, End::Upper)
                        && !binder.layout.variables[*var].repeats.is_empty()
                        && !binder.layout.is_count(*var))
        };
        let explained = (0..binder.columns.len()).filter(is_open).filter_map(|var| {
            let is_text = binder.types[var] == Type::Text;
            let is_covered = |values: &Vec<String>| {
                let has = |token: &str| values.iter().any(|value| value == token);
                (2..=MAX_EXPLAINED).contains(&values.len())
                    && binder.columns[var]
                        .iter()
                        .all(|token| has(token) || is_text && token.chars().all(|letter| has(&letter.to_string())))
            };
            let later = binder.sentences.get(binder.layout.variables[var].sentence..).unwrap_or_default();
            [later, self.sentences]
                .into_iter()
                .map(|sentences| explained(sentences, is_text))
                .find(is_covered)
                .map(|values| Constraint::Choices(var, values))
        });
        explained.collect()
    }

    /// Bounds that the story gives with no name, for the numbers that have none. They may be about something else.
    pub fn unnamed_bounds(&self, binder: &Binder<'_>) -> Vec<Constraint> {
        let is_open = |var: &Var| {
            binder.types[*var] == Type::Integer && !binder.layout.is_count(*var) && !binder.has_bound(*var, End::Upper)
        };
        let open: Vec<Expr> = (0..binder.columns.len()).filter(is_open).map(Expr::Var).collect();
        let mut ranges = self.facts.chunk_by(|first, second| first.sentence == second.sentence).filter_map(|facts| {
            let bounds = facts.iter().filter_map(|fact| match &fact.claim {
                Claim::About(_, rule @ Rule::Compare(quantity, _, Expr::Int(_)))
                    if !quantity.is_sum && !quantity.is_length =>
                {
                    binder.rule(usize::MAX, &open, rule)
                }
                _ => None,
            });
            let bounds: Vec<Constraint> = bounds.flatten().collect();
            (bounds.iter().any(|bound| matches!(bound, Constraint::Bound(_, End::Upper, _)))
                && binder.samples_allow(&bounds))
            .then_some(bounds)
        });
        ranges.next_back().unwrap_or_default()
    }

    fn permutations(&self, binder: &Binder<'_>) -> Option<Vec<Constraint>> {
        let layout = binder.layout;
        let is_candidate = |var: &Var| {
            let count = layout.variables[*var]
                .repeats
                .last()
                .filter(|repeat| layout.repeats[**repeat].is_inline)
                .and_then(|repeat| layout.repeats[*repeat].count.as_ref());
            count.is_some_and(|count| {
                !binder.has_bound(*var, End::Upper)
                    || binder
                        .constraints()
                        .any(|constraint| *constraint == Constraint::Bound(*var, End::Upper, count.clone()))
            })
        };
        if self.has_constraints || !self.mentions(Meaning::Property(Property::Permutation)) {
            return None;
        }
        let arrays = (0..layout.variables.len()).filter(is_candidate);
        Some(arrays.filter_map(|var| binder.property(&Expr::Var(var), Property::Permutation)).flatten().collect())
    }
}

/// A variable whose bounds all depend on a condition lies within the widest of them.
fn widest_of_cases(binder: &Binder<'_>, facts: &[Fact]) -> Vec<Constraint> {
    let consequences = facts.iter().filter_map(|fact| match &fact.claim {
        Claim::Implies(_, consequence) => binder.scope(fact.sentence).chain(consequence),
        _ => None,
    });
    let mut widest: Vec<Constraint> = Vec::new();
    for constraint in consequences.flatten() {
        let Constraint::Bound(var, end, limit) = constraint else { continue };
        if binder.has_bound(var, end) || limit.variables().iter().any(|other| *other > var) {
            continue;
        }
        match widest
            .iter_mut()
            .find(|known| matches!(known, Constraint::Bound(of, side, _) if (*of, *side) == (var, end)))
        {
            Some(Constraint::Bound(_, _, known)) if *known != limit => {
                *known = Expr::Call(
                    if end == End::Lower { Function::Min } else { Function::Max },
                    vec![known.clone(), limit],
                );
            }
            Some(_) => {}
            None => widest.push(Constraint::Bound(var, end, limit)),
        }
    }
    widest
}

/// The values that these sentences quote, or speak of as subjects. Strings have single letters.
fn explained(sentences: &[Sentence], is_text: bool) -> Vec<String> {
    let mut values = Vec::new();
    for sentence in sentences {
        for (at, term) in
            sentence.terms.iter().enumerate().filter(|(at, _)| !matches!(sentence.roles[*at], Role::Count(_)))
        {
            let is_stated = matches!(sentence.meaning_before(at), Some(Meaning::Before(Relation::Equal)));
            let list = match term {
                Term::List(list) => list,
                Term::Phrase(Meaning::Cardinal(digit @ 0..=1)) if is_stated => &vec![Expr::Text(digit.to_string())],
                Term::Chain(chain)
                    if chain.relations == [Relation::Equal]
                        && chain.lists[0][0].names().iter().any(|name| !name.subscripts.is_empty()) =>
                {
                    &chain.lists[1]
                }
                _ => continue,
            };
            let is_explained = matches!(
                sentence.meaning(at + 1),
                Some(Meaning::Is | Meaning::Means | Meaning::If | Meaning::Or | Meaning::And)
            ) || matches!(sentence.meaning_before(at), Some(Meaning::Or | Meaning::And))
                || is_stated
                || matches!(term, Term::Chain(_));
            let value = |expr: &Expr| match expr {
                Expr::Text(text) if is_text && text.chars().count() == 1 || !is_text && text.parse::<i8>().is_ok() => {
                    Some(text.clone())
                }
                Expr::Int(digit @ -1..=9) if is_explained => Some(digit.to_string()),
                _ => None,
            };
            values.extend(list.iter().filter_map(value));
        }
    }
    values.sort();
    values.dedup();
    values
}

/// A string with no stated length, whose length is an earlier number in every sample, has that length.
fn counted_lengths(binder: &Binder<'_>) -> Vec<Constraint> {
    let variables = &binder.layout.variables;
    let has_none = |var: &Var| {
        binder.types[*var] == Type::Text && variables[*var].length.is_none() && !binder.has_bound(*var, End::Upper)
    };
    let lengths = (0..variables.len()).filter(has_none).filter_map(|var| {
        let is_number = |other: &Var| {
            binder.types[*other] == Type::Integer && variables[var].repeats.starts_with(&variables[*other].repeats)
        };
        let mut lengths = (0..var)
            .rev()
            .filter(is_number)
            .map(|other| End::BOTH.map(|end| Constraint::Bound(var, end, Expr::Var(other))));
        let is_telling = binder.columns[var].iter().any(|token| token.len() > 2);
        lengths.find(|bounds| is_telling && binder.samples_allow(bounds))
    });
    lengths.flatten().collect()
}

/// The letters that stand exactly once in the grid of every sample, as a start or a goal does.
pub(super) fn sole_marks(binder: &Binder<'_>) -> Vec<(Var, String)> {
    let is_grid = |var: &Var| {
        binder.types[*var] == Type::Text
            && !binder.layout.variables[*var].repeats.is_empty()
            && binder.columns[*var].iter().any(|row| row.len() > 1)
    };
    let mut marks = Vec::new();
    for var in (0..binder.columns.len()).filter(is_grid) {
        let cells: String = binder.columns[var].concat();
        let letters: std::collections::BTreeSet<char> = cells.chars().collect();
        let has_rule = binder
            .constraints()
            .any(|constraint| matches!(constraint, Constraint::Once(of, _) | Constraint::Letters(of, _) if *of == var));
        if cells.len() >= MIN_CELLS && !has_rule && (3..=8).contains(&letters.len()) {
            let sole = letters
                .iter()
                .filter(|letter| !letter.is_ascii_digit())
                .map(char::to_string)
                .filter(|letter| binder.samples_allow(&[Constraint::Once(var, vec![letter.clone()])]));
            marks.extend(sole.map(|letter| (var, letter)));
        }
    }
    marks
}
