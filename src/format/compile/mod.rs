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
use super::syntax::{Count, Item, Name, Parsed, Repetition, Statement, StatementKind, too_deep};
use super::{FormatError, MAX_COUNT, MAX_NESTING};
use crate::text::count;

/// `caps` lower the upper bounds of the variables that they name.
pub(super) fn compile(statements: &[Statement<'_>], caps: &[(String, i64)], byte_limit: usize) -> Parsed<Spec> {
    let mut compiler = Compiler { caps, spec: Spec { byte_limit, ..Spec::default() }, ..Compiler::default() };
    compiler.block(statements)?;
    compiler.spec.cost = compiler.cost(&compiler.nodes, &Expr::Number(1), 0)?;
    compiler.spec.body = std::mem::take(&mut compiler.nodes);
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
    /// What the names in the current condition can mean.
    scope: terms::Scope,
}

/// Compiles what stands inside a repeat or a branch.
type Block<'a, C> = &'a dyn Fn(&mut C) -> Parsed<()>;

impl Compiler<'_> {
    fn block(&mut self, statements: &[Statement<'_>]) -> Parsed<()> {
        let first_field = self.spec.fields.len();
        for Statement { at, form } in statements {
            match form {
                StatementKind::Line(items) => self.line(items)?,
                StatementKind::Repeat(times, body) => self.repeat(*at, times, "", &|this| this.block(body))?,
                StatementKind::OneOf(lines) => self.one_of(*at, lines)?,
                StatementKind::Where(clause) => self.condition(clause, first_field)?,
                StatementKind::If(arms, rest) => self.branches(arms, rest)?,
                StatementKind::Rule(_) => {}
            }
        }
        // Rules come last, as they may stand before the variables that they name.
        for Statement { at, form } in statements {
            if let StatementKind::Rule(form) = form {
                let rule = self.rule(*at, form, first_field)?;
                self.nodes.insert(0, Node::Begin(rule));
                self.nodes.push(Node::End(rule));
            }
        }
        Ok(())
    }

    /// The nodes of a block that `guards` decide on. Its variables are not visible after it.
    fn nested<T>(&mut self, guards: FieldSet, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, Vec<Node>)> {
        let outer_nodes = std::mem::take(&mut self.nodes);
        let outer_guards = self.guards;
        let visible = self.visible.len();
        self.guards |= self.spec.with_dependencies(guards);
        let result = inside(self)?;
        self.visible.truncate(visible);
        self.guards = outer_guards;
        Ok((result, std::mem::replace(&mut self.nodes, outer_nodes)))
    }

    /// The nodes of one of the branches that `field` chooses from.
    fn branch(&mut self, at: usize, field: FieldId, inside: Block<'_, Self>) -> Parsed<Vec<Node>> {
        let outer = self.branch.replace(at);
        let ((), nodes) = self.nested(FieldSet::of(field), inside)?;
        self.branch = outer;
        Ok(nodes)
    }

    fn one_of(&mut self, at: usize, lines: &[Statement<'_>]) -> Parsed<()> {
        let (mut words, mut kinds) = (Vec::new(), Vec::new());
        for line in lines {
            let StatementKind::Line(items) = &line.form else {
                reject!(line.at, "\"one of\" holds single lines; to choose between blocks, use if");
            };
            match items.first() {
                Some(Item::Literal(word)) if word.is_empty() || word.contains(' ') => {}
                Some(Item::Literal(word)) if words.iter().any(|known| known == word) => {
                    let advice = "with a number or quoted word of its own, as in 1 x:1..9";
                    reject!(line.at, "begin each line of \"one of\" {advice}");
                }
                Some(Item::Literal(word)) => words.push((*word).to_owned()),
                _ => {}
            }
            kinds.push((line.at, items));
        }
        let name = Name { text: "the kind of line", at };
        let last = last_of(&kinds);
        let field = match words.len() == kinds.len() {
            true => self.add_field(name, Kind::Branch(words), 0.into(), last)?,
            false => self.choice(name, Kind::Hidden, 0.into(), last)?,
        };
        let branches = kinds.into_iter().map(|(at, items)| self.branch(at, field, &|this| this.line(items)));
        let branches = branches.collect::<Parsed<_>>()?;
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

    fn repeat(&mut self, at: usize, times: &Repetition<'_>, separator: &str, body: Block<'_, Self>) -> Parsed<()> {
        match times {
            Repetition::For(name, bounds) => {
                let [low, high] = self.bounds(bounds)?;
                self.rows(bounds[1].at, Expr::span(&low, &high), separator, |this| {
                    // Unlike a value, a counter may have an empty range: then there are no rows.
                    let high = high.then(Op::Max, low.clone());
                    let counter = this.declare(*name, Kind::Counter, low, high)?;
                    body(this).map(|()| Shape::Counted(counter))
                })
            }
            Repetition::Edges(form) => self.graph(at, form, body),
            Repetition::Count(count) => {
                let (count, at) = self.count_of(count)?;
                self.rows(at, count, separator, |this| body(this).map(|()| Shape::Plain))
            }
        }
    }

    /// Adds a repeat. `row` compiles what is inside it, and gives its shape.
    fn rows<F>(&mut self, at: usize, count: Expr, separator: &str, row: F) -> Parsed<()>
    where
        F: FnOnce(&mut Self) -> Parsed<Shape>,
    {
        if self.path.len() >= MAX_NESTING {
            return Err(too_deep(at));
        }
        if self.spec.repeats.len() >= FieldSet::CAPACITY {
            return Err(too_many(at, "repeats"));
        }
        self.check_count(at, &count)?;
        let id = self.spec.repeats.len();
        let first_field = self.spec.fields.len();
        self.spec.repeats.push(Repeat { at, count: count.clone(), ..Repeat::default() });
        self.path.push(id);
        let (shape, body) = self.nested(count.fields(), row)?;
        self.path.pop();
        let cost = Expr::Number(separator.len() as i128).then(Op::Add, self.cost(&body, &count, at)?);
        let fields = &self.spec.fields;
        let inner = (first_field..fields.len()).filter(|&field| fields[field].kind != Kind::Counter).collect();
        let separator = separator.to_owned();
        self.spec.repeats[id] = Repeat { at, count, body, shape, inner, cost, separator, logs: Vec::new() };
        self.nodes.push(Node::Repeat(id));
        Ok(())
    }

    fn check_count(&self, at: usize, expr: &Expr) -> Parsed<()> {
        let most = expr.interval(&self.spec.ranges).high;
        if most > MAX_COUNT.into() {
            let limit = count(MAX_COUNT as u64, "item");
            reject!(at, "this count can reach {most}, past the limit of {limit}; lower its bound");
        }
        if most < 0 && self.caps.is_empty() {
            reject!(at, "this count is always negative; raise it");
        }
        Ok(())
    }

    fn add_field(&mut self, Name { text, at }: Name<'_>, kind: Kind, low: Expr, high: Expr) -> Parsed<FieldId> {
        if self.spec.fields.len() >= FieldSet::CAPACITY {
            return Err(too_many(at, "variables"));
        }
        let range = Interval::new(low.interval(&self.spec.ranges).low, high.interval(&self.spec.ranges).high);
        let message = format!("the range of {text} is empty: its lower bound is above its upper one; write low..high");
        self.require(at, high.clone().then(Op::Subtract, low.clone()), &message)?;
        let dependencies = self.guards | self.spec.with_dependencies(low.fields() | high.fields());
        let spelling = Spelling { is_joined: self.is_joined, ..Spelling::default() };
        let field = Field { name: text.to_owned(), at, kind, low, high, dependencies, spelling, ..Field::default() };
        self.spec.fields.push(Field { path: self.path.clone(), branch: self.branch, ..field });
        self.spec.ranges.push(Interval::new(range.low, range.high.max(range.low)));
        Ok(self.spec.fields.len() - 1)
    }

    /// Whether `--max` may rightly make this part of the format unreachable, so that it need not be satisfiable.
    fn may_be_capped_away(&self) -> bool {
        !self.caps.is_empty() && !self.guards.is_empty()
    }

    /// Records that `slack` must not be negative, and fails if it always is.
    fn require(&mut self, at: usize, slack: Expr, message: &str) -> Parsed<()> {
        let slack = slack.collected(&self.spec.ranges);
        let possible = slack.interval(&self.spec.ranges);
        if possible.high < 0 && !self.may_be_capped_away() {
            reject!(at, "{message}");
        }
        if possible.low < 0 && self.branch.is_none() {
            let may_be_empty = |&repeat: &RepeatId| self.spec.repeats[repeat].count.interval(&self.spec.ranges).low < 1;
            let depth = self.path.iter().rposition(may_be_empty).map_or(0, |level| level + 1);
            let dependencies = self.spec.with_dependencies(slack.fields());
            self.spec.requirements.push(Requirement { slack, dependencies, depth });
        }
        Ok(())
    }

    /// Marks the fields that counts depend on, directly or through the bounds of other such fields.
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
                let is_quantity = |&id: &FieldId| matches!(self.spec.fields[id].kind, Kind::Integer | Kind::Length);
                sizes |= named.filter(is_quantity).collect();
                self.spec.fields[id].is_size = true;
            }
        }
    }
}

fn last_of<T>(choices: &[T]) -> Expr {
    Expr::Number(choices.len() as i128 - 1)
}

fn too_many(at: usize, what: &str) -> FormatError {
    let limit = FieldSet::CAPACITY;
    FormatError::new(at, format!("more {what} than the limit of {limit}; use a generator for such input"))
}
