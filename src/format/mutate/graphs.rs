//! Mutations of trees and graphs.

use super::rows::latest;
use super::{Mutator, column};
use crate::format::spec::Shape;

impl Mutator<'_> {
    pub(super) fn change_graph(&mut self) -> Option<()> {
        let list = self.choose_list(|repeat| matches!(repeat.shape, Shape::Edges(_)))?;
        let Shape::Edges(graph) = &self.spec.repeats[self.tape.lists[list].repeat].shape else { return None };
        let [from, to] = graph.ends.map(|end| column(&self.tape, end, Some(list)));
        let mut edges: Vec<[i64; 2]> =
            from.iter().zip(&to).map(|(&from, &to)| [from, to].map(|cell| self.tape.cells[cell].value)).collect();
        let (first, old_last) = (graph.first_vertex, self.tape.cells[*from.first()?].high);
        let (mut last, mut order) = (old_last, Vec::from_iter(0..edges.len()));
        let ([one, other], edge) = ([(); 2].map(|()| self.rng.between(first, last)), self.rng.index(edges.len()));
        match self.rng.below(6) {
            0 => edges
                .iter_mut()
                .flatten()
                .filter(|end| [one, other].contains(end))
                .for_each(|end| *end = one + other - *end),
            1 => edges[edge].reverse(),
            2 => {
                order.push(edge);
                edges.push([one.min(other), one.max(other)]);
            }
            3 => {
                last += 1;
                order.push(edge);
                edges.push([one, last]);
            }
            4 => {
                last += 1;
                order.push(edge);
                let end = std::mem::replace(&mut edges[edge][1], last);
                edges.push([last, end]);
            }
            // Copies in a chain, each beginning at the last vertex of the one before.
            _ => {
                let count = edges.len();
                for _ in 0..self.rng.pick(&[1, 1, 3, 63, 127]).min(1500 / count) {
                    edges.extend_from_within(..count);
                    edges.iter_mut().rev().take(count).flatten().for_each(|end| *end += last - first);
                    order.extend(0..count);
                    last += old_last - first;
                }
            }
        }
        let vertices = latest(&self.tape, graph.vertices.fields(), self.tape.lists[list].marks[0].cell);
        if last > old_last {
            let vertices = vertices?;
            self.set_count(vertices, self.tape.cells[vertices].value + last - old_last)?;
        }
        if let Some(count) = self.count_cell(list).filter(|&count| Some(count) != vertices) {
            self.edit.values[count] += (order.len() - from.len()) as i64;
        }
        self.edit.orders.insert(list, order);
        let repeat = self.tape.lists[list].repeat;
        self.commit()?;
        // The new rows were copies, which replay has moved apart; now they get their own ends.
        self.tape.lists.get(list).filter(|list| list.repeat == repeat)?;
        for (side, end) in graph.ends.into_iter().enumerate() {
            column(&self.tape, end, Some(list))
                .into_iter()
                .zip(&edges)
                .for_each(|(cell, edge)| self.edit.values[cell] = edge[side]);
        }
        Some(())
    }
}
