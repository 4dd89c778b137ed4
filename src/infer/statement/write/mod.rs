//! Writes a layout and its constraints in the input language.

mod ranges;
mod rules;
mod terms;
mod values;

use self::ranges::Ranges;
use super::constraint::{Constraint, Edges, End, Type};
use super::formula::{Expr, Var};
use super::layout::{Field, Layout, Step};
use super::phrases::Property;

/// Words of the input language, which cannot be names.
const RESERVED: &str = "repeat for in if elif else where distinct sorted sum once tree graph one of sep digits and or not on \
    edges min max len abs gcd prime count any all at before";
/// The most rounds of a repeat that has neither a count nor a limit.
const ASSUMED_ROUNDS: i128 = 20;

pub(super) struct Written {
    pub text: String,
    /// What had to be assumed.
    pub gaps: Vec<String>,
    pub has_upper_bounds: bool,
}

pub(super) struct Writer<'a> {
    pub layout: &'a Layout,
    pub columns: &'a [Vec<&'a str>],
    pub types: &'a [Type],
    pub constraints: Vec<&'a Constraint>,
    pub has_tests: bool,
    ranges: Ranges<'a>,
    pub names: Vec<String>,
    pub gaps: Vec<String>,
    pub has_upper_bounds: bool,
    /// The rules that follow each step.
    rules: Vec<Vec<String>>,
    /// Whether each repeat's index is used.
    is_indexed: Vec<bool>,
}

impl<'a> Writer<'a> {
    pub fn new(
        layout: &'a Layout,
        columns: &'a [Vec<&'a str>],
        types: &'a [Type],
        constraints: Vec<&'a Constraint>,
        has_tests: bool,
    ) -> Self {
        let mut ranges = Ranges::new(layout, &constraints);
        for (var, variable) in layout.variables.iter().enumerate() {
            for end in End::BOTH {
                ranges.tighten(var, end, variable.length.as_ref().and_then(|length| ranges.extreme(length, end)));
            }
        }
        let (rules, is_indexed) = (vec![Vec::new(); layout.steps.len()], vec![false; layout.repeats.len()]);
        Self {
            layout,
            columns,
            types,
            constraints,
            has_tests,
            ranges,
            names: names(layout, types),
            gaps: Vec::new(),
            has_upper_bounds: true,
            rules,
            is_indexed,
        }
    }

    /// `None` if the language cannot state one of the constraints.
    pub fn write(mut self) -> Option<Written> {
        let lines: Vec<Vec<String>> = self.layout.steps.iter().map(|step| self.lines(step)).collect::<Option<_>>()?;
        for constraint in self.constraints.clone() {
            self.rule(constraint)?;
        }
        let mut text = String::new();
        let mut depth = 0;
        for (at, step) in self.layout.steps.iter().enumerate() {
            depth -= usize::from(*step == Step::Close);
            let header = if let Step::Open(repeat) = step { Some(self.header(*repeat)?) } else { None };
            for line in header.iter().chain(&lines[at]).chain(&self.rules[at]) {
                text.extend([&"    ".repeat(depth), line, "\n"]);
            }
            depth += usize::from(header.is_some());
        }
        Some(Written { text, gaps: self.gaps, has_upper_bounds: self.has_upper_bounds })
    }

    fn lines(&mut self, step: &Step) -> Option<Vec<String>> {
        match step {
            Step::Line(fields) => Some(vec![self.line(fields)?]),
            Step::OneOf(kinds) => {
                let kinds = kinds.iter().map(|kind| Some(format!("    {}", self.line(kind)?)));
                [Some("one of:".to_owned())].into_iter().chain(kinds).collect()
            }
            Step::Open(_) | Step::Close => Some(Vec::new()),
        }
    }

    fn line(&mut self, fields: &[Field]) -> Option<String> {
        let texts = fields.iter().map(|field| match field {
            Field::Literal(word) if word.parse::<u32>().is_ok() => Some(word.clone()),
            Field::Literal(word) => Some(format!("\"{word}\"")),
            Field::Value(var) => self.value(*var),
            Field::Array(repeat, vars) => {
                let values = vars.iter().map(|var| self.value(*var)).collect::<Option<Vec<_>>>()?.join(" ");
                let values = if vars.len() > 1 { format!("({values})") } else { values };
                let keyword = if self.is_indexed[*repeat] { "for" } else { "*" };
                Some(format!("{values} {keyword} {}", self.rounds(*repeat)?))
            }
        });
        texts.collect::<Option<Vec<_>>>().map(|texts| texts.join(" "))
    }

    fn value(&mut self, var: Var) -> Option<String> {
        if self.graph_with(|edges| edges.ends.contains(&var)).is_some() {
            return Some(self.names[var].clone());
        }
        let domain = self.domain(var)?;
        Some(format!("{}:{domain}", self.names[var]))
    }

    fn graph_with(&self, wanted: impl Fn(&Edges) -> bool) -> Option<&'a Edges> {
        self.constraints.iter().find_map(|constraint| match constraint {
            Constraint::Graph(edges, property) if *property != Property::Directed && wanted(edges) => Some(edges),
            _ => None,
        })
    }

    fn header(&mut self, repeat: usize) -> Option<String> {
        let Some(edges) = self.graph_with(|edges| edges.repeat == repeat) else {
            return Some(format!(
                "{} {}:",
                if self.is_indexed[repeat] { "for" } else { "repeat" },
                self.rounds(repeat)?
            ));
        };
        let has = |property| self.constraints.contains(&&Constraint::Graph(edges.clone(), property));
        let [first, second] = edges.ends;
        let is_ordered = self.constraints.contains(&&Constraint::Bound(second, End::Lower, Expr::Var(first).plus(1)));
        // The language gives the ends of an edge no bounds of their own.
        let is_plain = |limit: &Expr| {
            limit.variables().iter().all(|var| *var == edges.vertices || (is_ordered && edges.ends.contains(var)))
        };
        let is_kept = |constraint: &&Constraint| !matches!(constraint, Constraint::Bound(var, _, limit) if edges.ends.contains(var) && (!is_plain(limit) || limit.has(&|term| matches!(term, Expr::Counter(_)))));
        self.constraints.iter().all(is_kept).then_some(())?;
        let is_undirected = (has(Property::Simple) || has(Property::NoMultipleEdges)) && !has(Property::Directed);
        let has_distinct_rows = self.constraints.contains(&&Constraint::DistinctRows(edges.ends.to_vec()));
        let is_simple = has(Property::Simple) || has(Property::NoMultipleEdges) || has_distinct_rows;
        let is_tree = has(Property::Tree);
        let words = [
            (is_simple && !is_tree, " simple"),
            (
                !is_simple
                    && !is_tree
                    && (has(Property::Loopless)
                        || self.constraints.iter().any(|constraint| self.forbids_loops(constraint))),
                " loopless",
            ),
            (is_simple && !is_tree && !is_undirected && !is_ordered, " directed"),
            (has(Property::Connected) && !is_tree, " connected"),
            (has(Property::Acyclic) && !is_tree, " acyclic"),
            (is_ordered, " ordered"),
        ];
        let words: String = words.iter().filter(|word| word.0).map(|word| word.1).collect();
        let count = &self.names[edges.vertices];
        let on = format!(
            "{} {} on {}",
            self.names[first],
            self.names[second],
            if edges.is_from_zero { format!("0..{count}-1") } else { count.clone() }
        );
        Some(if is_tree {
            format!("tree {on}{words}:")
        } else {
            format!("graph {on} edges {}{words}:", self.rounds(repeat)?)
        })
    }

    /// Whether this is `u ≠ v` for the ends of a graph's edges.
    fn forbids_loops(&self, constraint: &Constraint) -> bool {
        let Constraint::Where(text, terms) = constraint else { return false };
        let are_ends = |edges: &Edges| edges.ends.iter().all(|end| terms.contains(&Expr::Var(*end)));
        text == "{} != {}" && self.graph_with(are_ends).is_some()
    }

    /// What follows `repeat`, `*` or `for`.
    fn rounds(&mut self, id: usize) -> Option<String> {
        let repeat = &self.layout.repeats[id];
        let Some(count) = &repeat.count else {
            let stated = |wanted: End| {
                self.constraints.iter().find_map(|constraint| match constraint {
                    Constraint::Rounds(of, end, limit) if (*of, *end) == (id, wanted) => Some(*limit),
                    _ => None,
                })
            };
            let seen = (0..self.columns.len())
                .filter(|var| self.layout.variables[*var].repeats.last() == Some(&id))
                .map(|var| self.columns[var].len())
                .max();
            let most = stated(End::Upper).unwrap_or(ASSUMED_ROUNDS.max(seen.unwrap_or(0) as i128));
            return Some(format!("{}..{most}", stated(End::Lower).unwrap_or(1)));
        };
        if !self.is_indexed[id] {
            return self.formula(count, None);
        }
        Some(format!(
            "{} in {}..{}",
            self.counter(id),
            repeat.first,
            self.formula(&count.plus(repeat.first - 1), None)?
        ))
    }

    fn counter(&self, repeat: usize) -> String {
        let inner =
            self.layout.variables.iter().find_map(|variable| variable.repeats.iter().position(|of| *of == repeat));
        let free =
            ["i", "j", "k", "ii", "jj", "kk"].into_iter().filter(|name| !self.names.iter().any(|taken| taken == name));
        let outer = self
            .layout
            .variables
            .iter()
            .find(|variable| variable.repeats.contains(&repeat))
            .map_or(&[][..], |variable| &variable.repeats[..inner.unwrap_or(0)]);
        free.clone().nth(outer.len()).unwrap_or("index").to_owned()
    }
}

/// The statement's names, made plain and unique.
fn names(layout: &Layout, types: &[Type]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (var, variable) in layout.variables.iter().enumerate() {
        let stem = match &variable.name {
            Some(name) => {
                let subscript = |subscript: &Expr| match subscript {
                    Expr::Name(letter) => Some(letter.base.clone()),
                    number => number.integer().map(|index| index.unsigned_abs().to_string()),
                };
                let subscripts = if name.has_fixed_subscripts() {
                    name.subscripts.iter().filter_map(subscript).collect()
                } else {
                    String::new()
                };
                name.base.replace('\'', "_") + &subscripts
            }
            None if layout.is_count(var) => "n".to_owned(),
            None => if types[var] == Type::Text { "s" } else { "x" }.to_owned(),
        };
        let is_stated_later = |name: &String| {
            variable.name.is_none()
                && layout.variables.iter().any(|other| other.name.as_ref().is_some_and(|own| own.base == *name))
        };
        let candidates = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        let is_free = |name: &String| {
            !names.contains(name) && !RESERVED.split(' ').any(|word| word == name) && !is_stated_later(name)
        };
        names.extend(candidates.into_iter().find(is_free));
    }
    names
}
