//! Works out an upper bound on the bytes of a case.

use super::Compiler;
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::{FieldId, Kind, Node, Repeat, Shape};
use crate::format::syntax::Parsed;
use crate::text::byte_size;

impl Compiler<'_> {
    /// At most how many bytes these nodes take. Fails if `count` times that never fits in a case.
    pub(super) fn cost(&self, nodes: &[Node], count: &Expr, at: usize) -> Parsed<Expr> {
        let cost = self.bytes(nodes).then(Op::Max, 1);
        let least = count.clone().then(Op::Multiply, cost.clone()).interval(&self.spec.ranges).low;
        if least > self.spec.byte_limit as i128 {
            let limit = byte_size(self.spec.byte_limit as u64);
            reject!(at, "even the smallest case can pass the limit of {limit}; lower the counts");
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
                Node::Piece(text) => fixed += text.len(),
                Node::EndToken => fixed += 1,
                _ => {}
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
}
