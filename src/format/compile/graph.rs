//! Compiles `tree` and `graph` blocks.

use super::{Block, Compiler};
use crate::format::expr::{Expr, Op};
use crate::format::graph::Properties;
use crate::format::spec::{FieldId, Graph, Kind, Shape};
use crate::format::syntax::{GraphSyntax, KEYWORDS, Name, Parsed};
use crate::text::suggestion;

/// A graph whose block is being compiled.
pub(super) struct OpenGraph {
    names: [String; 2],
    ends: [Option<FieldId>; 2],
    labels: [Expr; 2],
    /// The depth and branch of its block, which its ends must share.
    place: (usize, Option<usize>),
}

impl Compiler<'_> {
    pub(super) fn graph(&mut self, at: usize, form: &GraphSyntax<'_>, body: Block<'_, Self>) -> Parsed<()> {
        let first = form.first_vertex.as_ref().map_or(Ok(Expr::Number(1)), |first| self.bound(first))?;
        let Expr::Number(first_vertex) = first else {
            reject!(at, "the first vertex must be a fixed number, as in: on 0..n-1");
        };
        let last = self.bound(&form.last_vertex)?;
        let vertices = Expr::span(&first, &last);
        self.check_count(form.last_vertex.at, &vertices)?;
        let (edges, edges_at) = match &form.edges {
            Some(edges) => self.count_of(edges)?,
            None => (vertices.clone().then(Op::Subtract, 1), form.last_vertex.at),
        };
        if !form.is.tree {
            self.require_edges(edges_at, &vertices, &edges, form.is)?;
        }
        self.rows(edges_at, edges, "", |this| {
            let names = form.ends.map(|name| name.text.to_owned());
            let place = (this.path.len(), this.branch);
            this.graphs.push(OpenGraph { names, ends: [None; 2], labels: [first, last], place });
            body(this)?;
            let Some(OpenGraph { ends: [Some(from), Some(to)], .. }) = this.graphs.pop() else {
                let [from, to] = form.ends.map(|name| name.text);
                reject!(at, "this block must give both ends, with no range, as in: {from} {to}");
            };
            let graph = Graph { ends: [from, to], first_vertex: first_vertex as i64, vertices, is: form.is };
            Ok(Shape::Edges(graph))
        })
    }

    /// Requires enough edges for a connected graph, and no more than the vertices have room for.
    fn require_edges(&mut self, at: usize, vertices: &Expr, edges: &Expr, is: Properties) -> Parsed<()> {
        let others = vertices.clone().then(Op::Subtract, 1);
        if is.connected {
            let spare = edges.clone().then(Op::Subtract, others.clone());
            self.require(at, spare, "too few edges to connect the vertices; allow at least n-1")?;
        }
        let ordered_pairs = vertices.clone().then(Op::Multiply, others.clone());
        let most = match (is.simple, is.allows_loops()) {
            (true, _) => ordered_pairs.then(Op::Divide, if is.is_two_way() { 1 } else { 2 }),
            // Any number of edges, as long as there are two vertices.
            (false, false) => others.then(Op::Multiply, i128::from(i64::MAX)),
            (false, true) => return Ok(()),
        };
        let spare = most.then(Op::Max, 0).then(Op::Subtract, edges.clone());
        self.require(at, spare, "more edges than such a graph can have; allow at most n*(n-1)/2")
    }

    /// The field for a name that stands with no range.
    pub(super) fn vertex(&mut self, name @ Name { text, at }: Name<'_>) -> Parsed<FieldId> {
        let here = (self.path.len(), self.branch);
        if let Some(graph) = self.graphs.last_mut().filter(|graph| graph.place == here)
            && let Some(end) = graph.names.iter().position(|end| end == text)
        {
            graph.ends[end] = Some(self.spec.fields.len());
            let [first, last] = graph.labels.clone();
            return self.declare(name, Kind::Vertex(end), first, last);
        }
        if KEYWORDS.contains(&text) {
            reject!(at, "{text} begins a line of its own, above the values that it is about");
        }
        let hint = if text.len() > 3 { suggestion(text, KEYWORDS) } else { String::new() };
        reject!(at, "{text} has no range; write {text}:1..100, or \"{text}\" for a fixed word{hint}")
    }
}
