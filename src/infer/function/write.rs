//! Writes a model in the input language: its lengths and single numbers first, then each argument.

use std::collections::BTreeMap;

use super::fact::Comparison;
use super::guess::Seen;
use super::model::Model;
use super::notation::stand_in;
use super::shape::{DECIMALS, Kind, Shape, block_of, depth_key, length_key, shown, unscoped};
use super::term::CALLS;
use crate::format::KEYWORDS;
use crate::infer::statement::{Expr, Function, Relation};

/// The ends of a range.
const LOW: usize = 0;
const HIGH: usize = 1;

pub(super) struct Written {
    pub text: String,
    /// The variables that come first, in their order.
    pub header: Vec<String>,
    /// What had to be guessed from the examples, each as a sentence.
    pub gaps: Vec<String>,
}

/// A variable that has been written.
struct Variable {
    name: String,
    /// The least and the most that it can be, where that is plain to see.
    range: [Option<i128>; 2],
}

struct Writer<'a> {
    model: &'a Model,
    seen: &'a Seen,
    /// Those that no bound or condition states yet.
    pending: Vec<Comparison>,
    variables: BTreeMap<String, Variable>,
    written: Written,
}

/// `None` if a comparison cannot be stated.
pub(super) fn write(model: &Model, seen: &Seen) -> Option<Written> {
    let written = Written { text: String::new(), header: Vec::new(), gaps: Vec::new() };
    let mut writer = Writer { model, seen, pending: with_consequences(model), variables: BTreeMap::new(), written };
    let mut waiting = model.header();
    while !waiting.is_empty() {
        let is_bounded = |key: &String| {
            !writer.bounds(key, HIGH).is_empty() && (model.is_length(key) || !writer.bounds(key, LOW).is_empty())
        };
        let key = waiting.remove(waiting.iter().position(is_bounded).unwrap_or(0));
        let item = writer.number(&key);
        writer.line(0, &item);
        writer.written.header.push(key);
    }
    writer.conditions("", 0);
    let (first, methods) = model.arguments.callees.split_first()?;
    first.arguments.iter().try_for_each(|shape| writer.shape(shape, 0))?;
    if model.arguments.is_class {
        let call = writer.declare("call/call", [None; 2]);
        writer.line(0, &format!("repeat {}:", writer.name(CALLS)?));
        let names = Vec::from_iter(methods.iter().map(|method| method.name.as_str()));
        writer.line(
            1,
            &if names.len() == 1 { format!("\"{}\"", names[0]) } else { format!("{call}:{}", names.join("|")) },
        );
        for method in methods.iter().filter(|method| !method.arguments.is_empty()) {
            let depth = if names.len() == 1 { 1 } else { 2 };
            if names.len() > 1 {
                writer.line(1, &format!("if {call} == \"{}\":", method.name));
            }
            method.arguments.iter().try_for_each(|shape| writer.shape(shape, depth))?;
            writer.conditions(&format!("{}/", method.name), depth);
        }
    }
    // What is left are totals, and comparisons of the items of two lists.
    for comparison in std::mem::take(&mut writer.pending).iter().filter(|it| !it.is_implied) {
        let line = writer.condition(comparison)?;
        writer.line(0, &line);
    }
    Some(writer.written)
}

/// The comparisons, with the bounds that a limit on a product or a sum of lengths puts on each of them.
fn with_consequences(model: &Model) -> Vec<Comparison> {
    let mut comparisons = model.comparisons.clone();
    for Comparison { left, right, .. } in model.comparisons.iter().filter(|it| it.relation == Relation::AtMost) {
        let mut imply = |left: &Expr, right: Expr| {
            comparisons.push(Comparison { left: left.clone(), relation: Relation::AtMost, right, is_implied: true });
        };
        let is_length = |term: &Expr| term.key().is_some_and(|key| model.is_length(key));
        match (left, right) {
            (Expr::Binary(operator @ ('*' | '+'), one, other), Expr::Int(_)) if is_length(one) && is_length(other) => {
                for (one, other) in [(one, other), (other, one)] {
                    let share = match operator {
                        '*' => Expr::binary(
                            '/',
                            right.clone(),
                            Expr::Call(Function::Max, vec![Expr::Int(1), (**other).clone()]),
                        ),
                        _ => Expr::binary('-', right.clone(), (**other).clone()),
                    };
                    imply(one, right.clone());
                    imply(one, share);
                }
            }
            (Expr::Int(1..), Expr::Binary('*', one, other)) if is_length(one) && is_length(other) => {
                imply(&Expr::Int(1), (**one).clone());
                imply(&Expr::Int(1), (**other).clone());
            }
            (Expr::Call(Function::Sum, terms), Expr::Int(_)) if is_length(&terms[0]) => imply(&terms[0], right.clone()),
            _ => {}
        }
    }
    comparisons
}

impl Writer<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.written.text += &format!("{}{text}\n", "    ".repeat(depth));
    }

    fn name(&self, key: &str) -> Option<String> {
        self.variables.get(self.model.variable(key)).map(|variable| variable.name.clone())
    }

    fn spelled(&self, term: &Expr) -> Option<String> {
        term.rename(&|key| self.name(key))?.spelled()
    }

    fn is_real(&self, key: &str) -> bool {
        self.model.arguments.shape(key).is_some_and(|shape| matches!(shape.kind, Kind::Real))
    }

    /// Gives a variable a name that is like the statement's.
    fn declare(&mut self, key: &str, range: [Option<i128>; 2]) -> String {
        let alias =
            self.model.arguments.aliases.iter().find(|(_, meant)| meant == key).map(|(alias, _)| alias.as_str());
        let own = unscoped(key).replace("[]#", "_item#").replace("[]depth", "_depth");
        let own = own.replace("[]", "").replace('#', "_length").replace('[', "_").replace(']', "");
        let mut name = if key == CALLS { "calls".to_owned() } else { alias.map_or(own, str::to_owned) };
        while KEYWORDS.contains(&name.as_str()) || self.variables.values().any(|variable| variable.name == name) {
            name.push('_');
        }
        self.variables.insert(key.to_owned(), Variable { name: name.clone(), range });
        name
    }

    /// The bound that a comparison puts on one end of a variable, if it uses only what can be seen from there.
    fn bound(&self, comparison: &Comparison, key: &str, end: usize) -> Option<Expr> {
        let Comparison { left, relation, right, .. } = comparison;
        let (own, other) = match (relation, end) {
            (Relation::Differs, _) => return None,
            (Relation::Equal, _) if left.split_constant().0.and_then(Expr::key) == Some(key) => (left, right),
            (Relation::Equal, _) | (_, LOW) => (right, left),
            _ => (left, right),
        };
        let (own, offset) = own.split_constant();
        let is_visible =
            |other: &&str| self.variables.contains_key(*other) && block_of(key).starts_with(block_of(other));
        let is_usable = own?.key() == Some(key) && !other.has_total() && other.keys().iter().all(is_visible);
        let step: i128 = if *relation == Relation::Less { [1, -1][end] } else { 0 };
        is_usable.then(|| match other.real() {
            Some(limit) if self.is_real(key) && step != 0 => {
                Expr::Real(limit + step as f64 / 10_f64.powi(DECIMALS as i32))
            }
            _ if matches!(other, Expr::Real(_)) => other.clone(),
            _ => other.plus(step.saturating_sub(offset)),
        })
    }

    fn bounds(&self, key: &str, end: usize) -> Vec<Expr> {
        self.pending.iter().filter_map(|comparison| self.bound(comparison, key, end)).collect()
    }

    /// The least or the most that a bound can be.
    fn extreme(&self, bound: &Expr, end: usize) -> Option<i128> {
        let Some((key, factor, offset)) = bound.linear() else { return bound.integer() };
        self.variables.get(key)?.range[end]?.checked_mul(factor)?.checked_add(offset)
    }

    /// The tightest of a variable's bounds at one end, or else a guess; and the furthest that it can be.
    fn limit(&mut self, key: &str, end: usize) -> (Expr, Option<i128>) {
        let mut bounds = self.bounds(key, end);
        let is_length = self.model.is_length(key) || key == CALLS;
        if bounds.is_empty() {
            bounds.push(Expr::Int(self.seen.range(key, is_length)[end]));
            let gap =
                format!("nothing bounds {}", if key == CALLS { "the number of calls".to_owned() } else { shown(key) });
            if (end == HIGH || !is_length) && !self.written.gaps.contains(&gap) {
                self.written.gaps.push(gap);
            }
        }
        let tighter = if end == LOW { i128::max } else { i128::min };
        let extreme = bounds.iter().filter_map(|bound| self.extreme(bound, end)).reduce(tighter);
        let mut kept: Vec<Expr> = Vec::new();
        for bound in bounds.iter().filter(|bound| bound.integer().is_none()) {
            if !kept.contains(bound) {
                kept.push(bound.clone());
            }
        }
        // A constant that another bound always keeps to would only hide what the variable is for.
        let constant = bounds.iter().filter_map(Expr::integer).reduce(tighter);
        let is_needless = |constant| {
            kept.iter().filter_map(|bound| self.extreme(bound, end)).any(|other| tighter(other, constant) == other)
        };
        let constant = constant.filter(|&constant| !is_needless(constant)).map(Expr::Int);
        let both = |one, other| Expr::Call([Function::Max, Function::Min][end], vec![one, other]);
        (constant.into_iter().chain(kept).reduce(both).unwrap_or(Expr::Int(0)), extreme)
    }

    /// The item that declares a number, such as `k:1..n`.
    fn number(&mut self, key: &str) -> String {
        let [(low, least), (high, most)] = [LOW, HIGH].map(|end| self.limit(key, end));
        let is_stated = |it: &Comparison| self.bound(it, key, LOW).or(self.bound(it, key, HIGH)).is_some();
        self.pending = self.pending.iter().filter(|it| !is_stated(it)).cloned().collect();
        let is_real = self.is_real(key);
        let spelled = |bound: &Expr| match *bound {
            Expr::Int(value) if is_real => format!("{:.DECIMALS$}", value as f64),
            Expr::Real(value) if is_real => format!("{value:.DECIMALS$}"),
            _ => self.spelled(bound).unwrap_or_default(),
        };
        let range = format!("{}..{}", spelled(&low), spelled(&high));
        format!("{}:{range}", self.declare(key, [least, most]))
    }

    /// The item that declares a value which takes one token.
    fn item(&mut self, shape: &Shape) -> Option<String> {
        let key = &shape.key;
        let values = match &shape.kind {
            Kind::Integer | Kind::Real => return Some(self.number(key)),
            Kind::Boolean => "0..1".to_owned(),
            Kind::Word => self.model.words.get(key)?.join("|"),
            Kind::Character => self.letters(key),
            Kind::Text { .. } => format!("{}{{{}}}", self.letters(key), self.name(&length_key(key))?),
            _ => return None,
        };
        Some(format!("{}:{values}", self.declare(key, [None; 2])))
    }

    fn letters(&mut self, key: &str) -> String {
        let letters = self.model.letters.get(key).cloned().unwrap_or_else(|| {
            self.written.gaps.push(format!("nothing says which characters {} has", shown(key)));
            self.seen.letters(key)
        });
        // Shrinking moves towards the first letter.
        let mut letters = Vec::from_iter(letters);
        letters.sort_by_key(|letter| (!letter.is_ascii_lowercase(), !letter.is_ascii_alphanumeric()));
        let runs = letters
            .chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && *a as u32 + 1 == *b as u32);
        let spelled = runs.map(|run| match run {
            [first, _, .., last] => format!("{first}-{last}"),
            _ => run.iter().copied().map(stand_in).collect(),
        });
        format!("[{}]", String::from_iter(spelled))
    }

    fn shape(&mut self, shape: &Shape, depth: usize) -> Option<()> {
        let length = length_key(&shape.key);
        if shape.has_length() && self.name(&length).is_none() {
            let item = self.number(&length);
            self.line(depth, &item);
        }
        let is_single = |shape: &Shape| !shape.has_length() && !matches!(shape.kind, Kind::Row(_));
        let count = self.name(&length).unwrap_or_default();
        let is_graph = self.model.graph.as_ref().is_some_and(|(edges, _)| *edges == shape.key);
        let mut declared = vec![shape];
        match &shape.kind {
            Kind::Integer if self.name(&shape.key).is_some() => {}
            Kind::List(row) if is_graph => {
                self.graph(row, &count)?;
                declared = shape.parts();
            }
            Kind::List(item) if is_single(item) => {
                let line = format!("{} * {count}", self.item(item)?);
                self.line(depth, &line);
                declared = shape.parts();
            }
            Kind::List(item) => {
                self.line(depth, &format!("repeat {count}:"));
                self.shape(item, depth + 1)?;
                self.conditions(&item.key, depth + 1);
            }
            Kind::Row(columns)
                if columns.iter().all(|column| is_single(column) && self.name(&column.key).is_none()) =>
            {
                let items = columns.iter().map(|column| self.item(column)).collect::<Option<Vec<_>>>()?;
                self.line(depth, &items.join(" "));
                declared = shape.parts();
            }
            Kind::Row(columns) => columns.iter().try_for_each(|column| self.shape(column, depth))?,
            Kind::Tree { value } => {
                self.line(depth, &format!("repeat {count}:"));
                let line = format!(
                    "{} {}:0..{count}",
                    self.number(&value.key),
                    self.declare(&depth_key(&shape.key), [None; 2])
                );
                self.line(depth + 1, &line);
                declared = shape.parts();
            }
            _ => {
                let item = self.item(shape)?;
                self.line(depth, &item);
            }
        }
        for (key, numbers) in declared.iter().filter_map(|shape| self.model.numbers.get_key_value(&shape.key)) {
            let numbers = Vec::from_iter(numbers.iter().map(i128::to_string));
            self.line(depth, &format!("where {} in ({})", self.name(key)?, numbers.join(", ")));
        }
        for rule in self.model.rules.iter().filter(|rule| rule.list == shape.key) {
            let text = rule
                .keys
                .iter()
                .try_fold(rule.text.clone(), |text, key| Some(text.replacen("{}", &self.name(key)?, 1)))?;
            self.line(depth, &text);
        }
        Some(())
    }

    /// A list of edges, whose first two columns are their ends.
    fn graph(&mut self, row: &Shape, count: &str) -> Option<()> {
        let (Kind::Row(columns), Some((_, properties))) = (&row.kind, &self.model.graph) else { return None };
        let ends = [columns[0].key.as_str(), columns[1].key.as_str()];
        let first = self.limit(ends[0], LOW).0;
        let last = self.limit(ends[1], HIGH).0;
        let mut properties = properties.clone();
        for comparison in self.pending.iter().filter(|it| ends.iter().all(|end| it.keys().contains(end))) {
            properties.insert(match comparison.relation {
                Relation::Differs => "loopless",
                _ if [comparison.left.key(), comparison.right.key()] == ends.map(Some) => "ordered",
                _ => return None,
            });
        }
        self.pending.retain(|it| !ends.iter().any(|end| it.keys().contains(end)));
        let vertices = format!("{}..{}", self.spelled(&first)?, self.spelled(&last)?);
        let [from, to] = ends.map(|key| self.declare(key, [None; 2]));
        if properties.contains("tree") {
            let edges = self.spelled(&last.plus(first.integer()?.saturating_neg()))?;
            if !self.written.text.contains(&format!("{count}:{edges}..{edges}\n")) {
                self.line(0, &format!("where {count} == {edges}"));
            }
            let order = if properties.contains("ordered") { " ordered" } else { "" };
            self.line(0, &format!("tree {from} {to} on {vertices}{order}:"));
        } else {
            let properties = Vec::from_iter(properties).join(" ");
            self.line(0, &format!("graph {from} {to} on {vertices} edges {count} {properties}:"));
        }
        let others = columns[2..].iter().map(|column| self.item(column)).collect::<Option<Vec<_>>>()?;
        self.line(1, &[vec![from, to], others].concat().join(" "));
        Some(())
    }

    /// States the comparisons whose variables can all be seen in this block.
    fn conditions(&mut self, block: &str, depth: usize) {
        let is_visible = |key: &&str| self.variables.contains_key(*key) && block.starts_with(block_of(key));
        let is_due = |it: &mut Comparison| !it.is_implied && !it.has_total() && it.keys().iter().all(is_visible);
        let due = Vec::from_iter(self.pending.extract_if(.., is_due));
        for line in Vec::from_iter(due.iter().filter_map(|comparison| self.condition(comparison))) {
            self.line(depth, &line);
        }
    }

    fn condition(&self, Comparison { left, relation, right, .. }: &Comparison) -> Option<String> {
        if let (Expr::Call(Function::Sum, terms), Relation::AtMost, Expr::Int(limit)) = (left, relation, right)
            && self.extreme(&terms[0], LOW).is_some_and(|least| least >= 0)
        {
            return Some(format!("sum {} <= {limit}", self.spelled(&terms[0])?));
        }
        Some(format!("where {} {} {}", self.spelled(left)?, relation.symbol(), self.spelled(right)?))
    }
}
