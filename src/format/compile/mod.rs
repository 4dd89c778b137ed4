//! Turns statements into a [`Spec`], refusing whatever could never give a case.

mod calls;
mod conditions;
mod cost;
mod graph;
mod items;
mod names;
mod rules;
mod terms;

use super::expr::{Expr, Interval, Op};
use super::spec::{Field, FieldId, FieldSet, Kind, Node, Repeat, RepeatId, Requirement, Shape, Spec, Spelling};
use super::syntax::{Count, Form, Item, Name, Parsed, Statement, Times, too_deep};
use super::{FormatError, MAX_COUNT, MAX_NESTING};
use crate::text::count;

/// `caps` lower the upper bounds of the variables that they name.
pub(super) fn compile(statements: &[Statement<'_>], caps: &[(String, i64)], byte_limit: usize) -> Parsed<Spec> {
    let mut compiler = Compiler { caps, spec: Spec { byte_limit, ..Spec::default() }, ..Compiler::default() };
    let body = compiler.nested(|this| this.block(statements))?.1;
    compiler.spec.cost = Some(compiler.cost(&body, &Expr::Number(1), 0)?);
    compiler.spec.body = body;
    compiler.mark_sizes();
    compiler.settle_rules();
    for series in &compiler.spec.series {
        for (log, &repeat) in (series.first_log..).zip(&series.path[..series.levels]) {
            compiler.spec.repeats[repeat].logs.push(log);
        }
    }
    Ok(compiler.spec)
}

#[derive(Default)]
struct Compiler<'a> {
    caps: &'a [(String, i64)],
    spec: Spec,
    /// The fields that a formula here may use.
    visible: Vec<FieldId>,
    path: Vec<RepeatId>,
    /// The fields that decide whether this place is reached.
    guards: FieldSet,
    /// The nodes of the current block, row or branch.
    nodes: Vec<Node>,
    /// Whether they are parts of one token.
    is_joined: bool,
    /// The offset of the branch that is being compiled.
    branch: Option<usize>,
    /// The graphs whose blocks are open.
    graphs: Vec<graph::OpenGraph>,
}

impl Compiler<'_> {
    fn block(&mut self, statements: &[Statement<'_>]) -> Parsed<()> {
        let first_field = self.spec.fields.len();
        for Statement { at, form } in statements {
            match form {
                Form::Line(items) => self.line(items)?,
                Form::Repeat(times, body) => self.repeat(*at, times, "", |this| this.block(body))?,
                Form::OneOf(lines) => self.one_of(*at, lines)?,
                Form::Where(line, formula, loops) => self.condition(*line, formula, loops, first_field)?,
                Form::If(arms, rest) => self.branches(arms, rest)?,
                Form::Rule(_) => {}
            }
        }
        // Rules come last, as they may stand before the variables that they name.
        for Statement { at, form } in statements {
            if let Form::Rule(form) = form {
                let rule = self.rule(*at, form, first_field)?;
                self.nodes.insert(0, Node::Begin(rule));
                self.nodes.push(Node::End(rule));
            }
        }
        Ok(())
    }

    /// What `inside` gives, and the nodes that it adds.
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, Vec<Node>)> {
        let outer = std::mem::take(&mut self.nodes);
        Ok((inside(self)?, std::mem::replace(&mut self.nodes, outer)))
    }

    fn branch(
        &mut self,
        at: usize,
        guards: FieldSet,
        inside: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<Vec<Node>> {
        let outer = self.branch.replace(at);
        let nodes = self.scoped(guards, |this| this.nested(inside))?.1;
        self.branch = outer;
        Ok(nodes)
    }

    fn one_of(&mut self, at: usize, lines: &[Statement<'_>]) -> Parsed<()> {
        let (mut words, mut kinds) = (Vec::new(), Vec::new());
        for line in lines {
            let Form::Line(items) = &line.form else {
                return Err(FormatError::new(
                    line.at,
                    "\"one of\" holds single lines; to choose between blocks, use if",
                ));
            };
            match items.first() {
                Some(Item::Literal(word)) if word.is_empty() || word.contains(' ') => {}
                Some(Item::Literal(word)) if words.iter().any(|known| known == word) => {
                    let advice =
                        "begin each line of \"one of\" with a number or quoted word of its own, as in 1 x:1..9";
                    return Err(FormatError::new(line.at, advice));
                }
                Some(Item::Literal(word)) => words.push((*word).to_owned()),
                _ => {}
            }
            kinds.push((line.at, items));
        }
        let (name, last) = (Name { text: "the kind of line", at }, last_of(&kinds));
        let field = match words.len() == kinds.len() {
            true => self.add_field(name, Kind::Branch(words), 0.into(), last)?,
            false => self.choice(name, Kind::Hidden, 0.into(), last)?,
        };
        let branch =
            |(at, items): (usize, &Vec<Item<'_>>)| self.branch(at, FieldSet::of(field), |this| this.line(items));
        let branches = kinds.into_iter().map(branch).collect::<Parsed<_>>()?;
        self.nodes.push(Node::Branch(field, branches));
        Ok(())
    }

    /// A count and its offset.
    fn count_of(&mut self, count: &Count<'_>) -> Parsed<(Expr, usize)> {
        match count {
            Count::Stated(formula) => Ok((self.bound(formula)?, formula.at)),
            Count::Unstated(bounds) => {
                let [low, high] = self.bounds(bounds)?;
                Ok((self.unstated(Name { text: "count", at: bounds[0].at }, low, high)?, bounds[1].at))
            }
        }
    }

    fn repeat(
        &mut self,
        at: usize,
        times: &Times<'_>,
        separator: &str,
        body: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        match times {
            Times::For(name, bounds) => {
                let [low, high] = self.bounds(bounds)?;
                self.rows(bounds[1].at, Expr::span(&low, &high), separator, |this| {
                    // Unlike a value, a counter may have an empty range: then there are no rows.
                    let high = high.then(Op::Max, low.clone());
                    let counter = this.declare(*name, Kind::Counter, low, high)?;
                    body(this).map(|()| Shape::Counted(counter))
                })
            }
            Times::Edges(form) => self.graph(at, form, body),
            Times::Count(count) => {
                let (count, at) = self.count_of(count)?;
                self.rows(at, count, separator, |this| body(this).map(|()| Shape::Plain))
            }
        }
    }

    fn rows(
        &mut self,
        at: usize,
        count: Expr,
        separator: &str,
        row: impl FnOnce(&mut Self) -> Parsed<Shape>,
    ) -> Parsed<()> {
        if self.path.len() >= MAX_NESTING {
            return Err(too_deep(at));
        }
        if self.spec.repeats.len() >= FieldSet::CAPACITY {
            return Err(too_many(at, "repeats"));
        }
        self.check_count(at, &count)?;
        let (id, first_field, separator) = (self.spec.repeats.len(), self.spec.fields.len(), separator.to_owned());
        let (inner, body, logs) = Default::default();
        let (shape, cost) = (Shape::Plain, (separator.len() as i128).into());
        self.spec.repeats.push(Repeat { at, count: count.clone(), body, shape, inner, cost, separator, logs });
        self.path.push(id);
        let (shape, body) = self.scoped(count.fields(), |this| this.nested(row))?;
        self.path.pop();
        let (fields, cost) = (&self.spec.fields, self.cost(&body, &count, at)?);
        let inner = (first_field..fields.len()).filter(|&field| fields[field].kind != Kind::Counter).collect();
        let repeat = &mut self.spec.repeats[id];
        (repeat.cost, repeat.body, repeat.shape, repeat.inner) =
            (repeat.cost.clone().then(Op::Add, cost), body, shape, inner);
        self.nodes.push(Node::Repeat(id));
        Ok(())
    }

    fn scoped<T>(&mut self, guards: FieldSet, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (visible, outer_guards) = (self.visible.len(), self.guards);
        self.guards |= self.spec.with_causes(guards);
        let result = inside(self);
        self.visible.truncate(visible);
        self.guards = outer_guards;
        result
    }

    fn check_count(&self, at: usize, expr: &Expr) -> Parsed<()> {
        let most = expr.interval(&self.spec.ranges).high;
        if most > MAX_COUNT.into() {
            let limit = count(MAX_COUNT as u64, "item");
            return Err(FormatError::new(
                at,
                format!("this count can reach {most}, past the limit of {limit}; lower its bound"),
            ));
        }
        if most < 0 && self.caps.is_empty() {
            return Err(FormatError::new(at, "this count is always negative; raise it"));
        }
        Ok(())
    }

    fn add_field(&mut self, name: Name<'_>, kind: Kind, low: Expr, high: Expr) -> Parsed<FieldId> {
        let Name { text, at } = name;
        if self.spec.fields.len() >= FieldSet::CAPACITY {
            return Err(too_many(at, "variables"));
        }
        let range = Interval::new(low.interval(&self.spec.ranges).low, high.interval(&self.spec.ranges).high);
        self.need(at, high.clone().then(Op::Subtract, low.clone()), || {
            format!("the range of {text} is empty: its lower bound is above its upper one; write low..high")
        })?;
        let causes = self.guards | self.spec.with_causes(low.fields() | high.fields());
        let (name, path, branch) = (text.to_owned(), self.path.clone(), self.branch);
        self.spec.fields.push(Field {
            name,
            at,
            kind,
            low,
            high,
            path,
            branch,
            causes,
            rules: Vec::new(),
            is_size: false,
            computed: None,
            spelling: Spelling { is_joined: self.is_joined, ..Spelling::default() },
            conditions: Vec::new(),
            series: Vec::new(),
        });
        self.spec.ranges.push(Interval::new(range.low, range.high.max(range.low)));
        Ok(self.spec.fields.len() - 1)
    }

    /// Records that `slack` must not be negative, and fails if it always is.
    fn need(&mut self, at: usize, slack: Expr, message: impl FnOnce() -> String) -> Parsed<()> {
        let slack = slack.collected(&self.spec.ranges);
        let possible = slack.interval(&self.spec.ranges);
        // Under a cap, a part of the format may rightly go unused.
        if possible.high < 0 && (self.caps.is_empty() || self.guards == FieldSet::default()) {
            return Err(FormatError::new(at, message()));
        }
        if possible.low < 0 && self.branch.is_none() {
            let may_be_empty = |&repeat: &RepeatId| self.spec.repeats[repeat].count.interval(&self.spec.ranges).low < 1;
            let depth = self.path.iter().rposition(may_be_empty).map_or(0, |level| level + 1);
            self.spec.needs.push(Requirement { causes: self.spec.with_causes(slack.fields()), slack, depth });
        }
        Ok(())
    }

    fn mark_sizes(&mut self) {
        let mut sizes = FieldSet::default();
        for repeat in &self.spec.repeats {
            sizes |= repeat.count.fields();
            if let Shape::Edges(graph) = &repeat.shape {
                sizes |= graph.vertices.fields();
            }
        }
        for id in (0..self.spec.fields.len()).rev() {
            if sizes.has(id) {
                let field = &self.spec.fields[id];
                sizes |= field.low.fields() | field.high.fields();
                let named = field.computed.iter().flat_map(|term| self.named_fields(term).iter());
                sizes |= named
                    .filter(|&named| matches!(self.spec.fields[named].kind, Kind::Integer | Kind::Length))
                    .collect();
                self.spec.fields[id].is_size = true;
            }
        }
    }
}

fn last_of<T>(choices: &[T]) -> Expr {
    Expr::Number(choices.len() as i128 - 1)
}

fn too_many(at: usize, what: &str) -> FormatError {
    FormatError::new(
        at,
        format!("more {what} than the limit of {}; use a generator for such input", FieldSet::CAPACITY),
    )
}
