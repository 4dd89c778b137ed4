//! Compiles `tree` and `graph` blocks.

use super::Compiler;
use crate::format::FormatError;
use crate::format::expr::{Expr, Op};
use crate::format::spec::{FieldId, Graph, Kind, Properties, Shape};
use crate::format::syntax::{GraphForm, KEYWORDS, Name, Parsed};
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
    pub(super) fn graph(
        &mut self,
        at: usize,
        form: &GraphForm<'_>,
        body: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let first = form.first_vertex.as_ref().map_or(Ok(Expr::Number(1)), |first| self.bound(first))?;
        let Expr::Number(first_vertex) = first else {
            return Err(FormatError::new(at, "the first vertex must be a fixed number, as in: on 0..n-1"));
        };
        let last = self.bound(&form.last_vertex)?;
        let vertices = Expr::span(&first, &last);
        self.check_count(form.last_vertex.at, &vertices)?;
        let (edges, edges_at) = match &form.edges {
            Some(edges) => self.count_of(edges)?,
            None => (vertices.clone().then(Op::Subtract, 1), form.last_vertex.at),
        };
        if !form.is.tree {
            self.edge_needs(edges_at, &vertices, &edges, form.is)?;
        }
        self.rows(edges_at, edges, "", |this| {
            let (names, place) = (form.ends.map(|name| name.text.to_owned()), (this.path.len(), this.branch));
            this.graphs.push(OpenGraph { names, ends: [None; 2], labels: [first, last], place });
            body(this)?;
            let Some(OpenGraph { ends: [Some(from), Some(to)], .. }) = this.graphs.pop() else {
                let [from, to] = form.ends.map(|name| name.text);
                return Err(FormatError::new(
                    at,
                    format!("this block must give both ends, with no range, as in: {from} {to}"),
                ));
            };
            let graph = Graph { ends: [from, to], first_vertex: first_vertex as i64, vertices, is: form.is };
            Ok(Shape::Edges(graph))
        })
    }

    fn edge_needs(&mut self, at: usize, vertices: &Expr, edges: &Expr, is: Properties) -> Parsed<()> {
        let others = vertices.clone().then(Op::Subtract, 1);
        if is.connected {
            let spare = edges.clone().then(Op::Subtract, others.clone());
            self.need(at, spare, || "too few edges to connect the vertices; allow at least n-1".to_owned())?;
        }
        let most = match (is.simple, is.allows_loops()) {
            (true, _) => vertices.clone().then(Op::Multiply, others).then(Op::Divide, if is.two_way() { 1 } else { 2 }),
            (false, false) => others.then(Op::Multiply, i128::from(i64::MAX)),
            (false, true) => return Ok(()),
        };
        let spare = most.then(Op::Max, 0).then(Op::Subtract, edges.clone());
        self.need(at, spare, || "more edges than such a graph can have; allow at most n*(n-1)/2".to_owned())
    }

    /// The field for a name that stands with no range.
    pub(super) fn vertex(&mut self, name: Name<'_>) -> Parsed<FieldId> {
        let (text, here) = (name.text, (self.path.len(), self.branch));
        let open = self.graphs.last().filter(|graph| graph.place == here);
        let Some((end, [first, last])) =
            open.and_then(|graph| Some((graph.names.iter().position(|end| end == text)?, graph.labels.clone())))
        else {
            if KEYWORDS.contains(&text) {
                return Err(FormatError::new(
                    name.at,
                    format!("{text} begins a line of its own, above the values that it is about"),
                ));
            }
            let hint = if text.len() > 3 { suggestion(text, KEYWORDS) } else { String::new() };
            let message = format!("{text} has no range; write {text}:1..100, or \"{text}\" for a fixed word{hint}");
            return Err(FormatError::new(name.at, message));
        };
        let field = self.declare(name, Kind::Vertex(end), first, last)?;
        if let Some(graph) = self.graphs.last_mut() {
            graph.ends[end] = Some(field);
        }
        Ok(field)
    }
}
