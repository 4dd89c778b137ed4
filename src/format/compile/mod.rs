//! Turns statements into a [`Spec`], refusing whatever could never give a case.

mod graph;
mod names;
mod rules;

use super::expr::{Expr, Interval, Op};
use super::spec::{Field, FieldId, FieldSet, Kind, Need, Node, Repeat, RepeatId, Shape, Spec};
use super::syntax::{Form, Formula, Item, Name, Parsed, Statement, Times, too_deep};
use super::{Flaw, MAX_COUNT, MAX_NESTING};
use crate::text::{byte_size, count};

/// `caps` lower the upper bounds of the variables that they name.
pub(super) fn compile(statements: &[Statement<'_>], caps: &[(String, i64)], byte_limit: usize) -> Parsed<Spec> {
    let mut compiler = Compiler { caps, spec: Spec { byte_limit, ..Spec::default() }, ..Compiler::default() };
    let body = compiler.block(statements)?;
    compiler.spec.cost = Some(compiler.cost(&body, &Expr::Number(1), 0)?);
    compiler.spec.body = body;
    compiler.mark_sizes();
    compiler.settle_rules();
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
    /// The offset of the line of `one of` that is being compiled.
    branch: Option<usize>,
    /// The graphs whose blocks are open.
    graphs: Vec<graph::OpenGraph>,
}

impl Compiler<'_> {
    fn block(&mut self, statements: &[Statement<'_>]) -> Parsed<Vec<Node>> {
        let (first_field, mut nodes) = (self.spec.fields.len(), Vec::new());
        for Statement { at, form } in statements {
            match form {
                Form::Line(items) => nodes.append(&mut self.line(items)?),
                Form::Repeat(times, body) => nodes.push(self.repeat(*at, times, |this| this.block(body))?),
                Form::OneOf(lines) => nodes.push(self.one_of(*at, lines)?),
                Form::Rule(_) => {}
            }
        }
        // Rules come last, as they may stand before the variables that they name.
        for Statement { at, form } in statements {
            if let Form::Rule(form) = form {
                let rule = self.rule(*at, form, first_field)?;
                nodes.insert(0, Node::Begin(rule));
                nodes.push(Node::End(rule));
            }
        }
        Ok(nodes)
    }

    fn line(&mut self, items: &[Item<'_>]) -> Parsed<Vec<Node>> {
        let mut nodes = self.items(items)?;
        nodes.push(Node::EndLine);
        Ok(nodes)
    }

    fn items(&mut self, items: &[Item<'_>]) -> Parsed<Vec<Node>> {
        let mut nodes = Vec::new();
        for item in items {
            let node = match item {
                Item::Number(name, bounds, digits) => {
                    let kind = if *digits == 0 { Kind::Integer } else { Kind::Decimal(*digits) };
                    let [low, high] = self.bounds(bounds)?;
                    let high = self.capped(*name, &low, high, *digits)?;
                    Node::Field(self.declare(*name, kind, low, high)?)
                }
                Item::Word(name, words) => {
                    self.spec.has_commas |= words.iter().any(|word| word.contains(','));
                    Node::Field(self.declare(*name, Kind::Word(words.clone()), 0.into(), last_of(words))?)
                }
                Item::Literal(word) => {
                    self.spec.has_commas |= word.contains(',');
                    Node::Literal((*word).to_owned())
                }
                Item::Text(name, letters, length) => {
                    let (length, count) = self.length(*name, length)?;
                    nodes.push(Node::Field(length));
                    self.spec.has_commas |= letters.contains(&',');
                    self.rows(name.at, count, |this| {
                        let letter =
                            this.add_field(*name, Kind::Letter(letters.clone()), 0.into(), last_of(letters))?;
                        Ok((Shape::Letters(length), vec![Node::Field(letter)]))
                    })?
                }
                Item::Bare(name) => Node::Field(self.vertex(*name)?),
                Item::Repeat(at, times, inner) => self.repeat(*at, times, |this| this.items(inner))?,
            };
            nodes.push(node);
        }
        Ok(nodes)
    }

    /// A string's length as a field, and as the count of its letters.
    fn length(&mut self, name: Name<'_>, bounds: &[Formula<'_>; 2]) -> Parsed<(FieldId, Expr)> {
        let [low, high] = self.bounds(bounds)?;
        let high = self.capped(name, &low, high, 0)?;
        if low == high {
            let count = low.then(Op::Max, 0);
            return Ok((self.declare(name, Kind::Length, count.clone(), count)?, high));
        }
        if matches!(low, Expr::Number(..=0)) {
            return Err(Flaw::new(bounds[0].at, "an empty string cannot be told from a missing one; start at 1"));
        }
        let length = self.declare(name, Kind::Length, low.then(Op::Max, 1), high)?;
        Ok((length, Expr::Variable(length)))
    }

    fn one_of(&mut self, at: usize, lines: &[Statement<'_>]) -> Parsed<Node> {
        let (mut words, mut kinds) = (Vec::new(), Vec::new());
        for line in lines {
            let items = if let Form::Line(items) = &line.form { items.as_slice() } else { &[] };
            match items.first() {
                Some(Item::Literal(word)) if !words.iter().any(|known| known == word) => words.push((*word).to_owned()),
                _ => {
                    let advice =
                        "begin each line of \"one of\" with a number or quoted word of its own, as in 1 x:1..9";
                    return Err(Flaw::new(line.at, advice));
                }
            }
            kinds.push((line.at, items));
        }
        let name = Name { text: "the kind of line", at };
        let field = self.add_field(name, Kind::Branch(words), 0.into(), last_of(&kinds))?;
        let mut branches = Vec::new();
        for (at, items) in kinds {
            self.branch = Some(at);
            branches.push(self.scoped(FieldSet::of(field), |this| this.line(items))?);
        }
        self.branch = None;
        Ok(Node::Branch(field, branches))
    }

    fn repeat(
        &mut self,
        at: usize,
        times: &Times<'_>,
        body: impl FnOnce(&mut Self) -> Parsed<Vec<Node>>,
    ) -> Parsed<Node> {
        match times {
            Times::Count(formula) => {
                let count = self.bound(formula)?;
                self.rows(formula.at, count, |this| Ok((Shape::Plain, body(this)?)))
            }
            Times::For(name, bounds) => {
                let [low, high] = self.bounds(bounds)?;
                self.rows(bounds[1].at, Expr::span(&low, &high), |this| {
                    // Unlike a value, a counter may have an empty range: then there are no rows.
                    let high = high.then(Op::Max, low.clone());
                    Ok((Shape::Counted(this.declare(*name, Kind::Counter, low, high)?), body(this)?))
                })
            }
            Times::Edges(form) => self.graph(at, form, body),
        }
    }

    fn rows(
        &mut self,
        at: usize,
        count: Expr,
        row: impl FnOnce(&mut Self) -> Parsed<(Shape, Vec<Node>)>,
    ) -> Parsed<Node> {
        if self.path.len() >= MAX_NESTING {
            return Err(too_deep(at));
        }
        if self.spec.repeats.len() >= FieldSet::CAPACITY {
            return Err(too_many(at, "repeats"));
        }
        self.check_count(at, &count)?;
        let (id, first_field) = (self.spec.repeats.len(), self.spec.fields.len());
        let (inner, cost) = (FieldSet::default(), 0.into());
        self.spec.repeats.push(Repeat { at, count: count.clone(), body: Vec::new(), shape: Shape::Plain, inner, cost });
        self.path.push(id);
        let (shape, body) = self.scoped(count.fields(), row)?;
        self.path.pop();
        let fields = &self.spec.fields;
        let inner = (first_field..fields.len()).filter(|&field| fields[field].kind != Kind::Counter).collect();
        self.spec.repeats[id] = Repeat { at, cost: self.cost(&body, &count, at)?, count, body, shape, inner };
        Ok(Node::Repeat(id))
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
            return Err(Flaw::new(
                at,
                format!("this count can reach {most}, past the limit of {limit}; lower its bound"),
            ));
        }
        if most < 0 && self.caps.is_empty() {
            return Err(Flaw::new(at, "this count is always negative; raise it"));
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
            return Err(Flaw::new(at, message()));
        }
        if possible.low < 0 && self.branch.is_none() {
            self.spec.needs.push(Need { causes: self.spec.with_causes(slack.fields()), slack });
        }
        Ok(())
    }

    /// At most how many bytes these nodes take. Fails if `count` times that never fits in a case.
    fn cost(&self, nodes: &[Node], count: &Expr, at: usize) -> Parsed<Expr> {
        let cost = self.bytes(nodes).then(Op::Max, 1);
        let least = count.clone().then(Op::Multiply, cost.clone()).interval(&self.spec.ranges).low;
        if least > self.spec.byte_limit as i128 {
            let limit = byte_size(self.spec.byte_limit as u64);
            return Err(Flaw::new(
                at,
                format!("even the smallest case can pass the limit of {limit}; lower the counts"),
            ));
        }
        Ok(cost)
    }

    fn bytes(&self, nodes: &[Node]) -> Expr {
        let (mut fixed, mut varying) = (0, Expr::Number(0));
        for node in nodes {
            match node {
                Node::Field(field) => fixed += self.width(*field),
                Node::Literal(word) => fixed += word.len() + 1,
                Node::Repeat(id) => {
                    let Repeat { count, cost, shape, .. } = &self.spec.repeats[*id];
                    fixed += usize::from(matches!(shape, Shape::Letters(_)));
                    varying = varying.then(Op::Add, count.clone().then(Op::Max, 0).then(Op::Multiply, cost.clone()));
                }
                Node::Branch(_, branches) => {
                    let (mut plain, mut widest) = (0, Expr::Number(0));
                    for branch in branches {
                        match self.bytes(branch) {
                            Expr::Number(bytes) => plain = plain.max(bytes as usize),
                            bytes => widest = widest.then(Op::Max, bytes),
                        }
                    }
                    fixed += plain;
                    varying = if widest == 0.into() { varying } else { varying.then(Op::Add, widest) };
                }
                Node::EndLine | Node::Begin(_) | Node::End(_) => {}
            }
        }
        varying.then(Op::Add, fixed as i128)
    }

    fn width(&self, field: FieldId) -> usize {
        let Interval { low, high } = self.spec.ranges[field];
        match &self.spec.fields[field].kind {
            Kind::Word(words) => words.iter().map(|word| word.len() + 1).max(),
            Kind::Letter(letters) => letters.iter().map(|letter| letter.len_utf8()).max(),
            _ => [low, high].into_iter().map(|end| self.spec.show(field, end as i64).len() + 1).max(),
        }
        .unwrap_or(0)
    }

    fn mark_sizes(&mut self) {
        let mut sizes = FieldSet::default();
        for repeat in &self.spec.repeats {
            sizes |= repeat.count.fields();
            if let Shape::Edges(graph) = &repeat.shape {
                sizes |= graph.vertices.fields();
            }
        }
        for (id, field) in self.spec.fields.iter_mut().enumerate().rev() {
            field.is_size = sizes.has(id);
            if field.is_size {
                sizes |= field.low.fields() | field.high.fields();
            }
        }
    }
}

fn last_of<T>(choices: &[T]) -> Expr {
    Expr::Number(choices.len() as i128 - 1)
}

fn too_many(at: usize, what: &str) -> Flaw {
    Flaw::new(at, format!("more {what} than the limit of {}; use a generator for such input", FieldSet::CAPACITY))
}
