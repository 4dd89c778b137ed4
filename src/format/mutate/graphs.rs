//! Mutations of trees and graphs: relabel, reverse or add an edge, add a leaf, subdivide an edge, or chain copies.

use super::rows::latest;
use super::{Mutator, cells_of};
use crate::format::spec::Shape;

impl Mutator<'_> {
    pub(super) fn change_graph(&mut self) -> Option<()> {
        let list = self.choose_list(|repeat| matches!(repeat.shape, Shape::Edges(_)))?;
        let Shape::Edges(graph) = &self.spec.repeats[self.tape.lists[list].repeat].shape else { return None };
        let [from, to] = graph.ends.map(|end| cells_of(&self.tape, end, Some(list)));
        let mut edges: Vec<[i64; 2]> =
            from.iter().zip(&to).map(|(&from, &to)| [from, to].map(|cell| self.tape.cells[cell].value)).collect();
        let first = graph.first_vertex;
        let old_last = self.tape.cells[*from.first()?].high;
        let mut last = old_last;
        let mut order = Vec::from_iter(0..edges.len());
        let [one, other] = [(); 2].map(|()| self.rng.between(first, last));
        let edge = self.rng.index(edges.len());
        match self.rng.below(6) {
            0 => {
                let ends = edges.as_flattened_mut().iter_mut();
                ends.filter(|end| [one, other].contains(end)).for_each(|end| *end = one + other - *end);
            }
            1 => edges[edge].reverse(),
            2 => edges.push([one.min(other), one.max(other)]),
            3 => {
                last += 1;
                edges.push([one, last]);
            }
            4 => {
                last += 1;
                let end = std::mem::replace(&mut edges[edge][1], last);
                edges.push([last, end]);
            }
            // Copies in a chain. With 64 or 128 of them, a count of paths that doubles in each one overflows.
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
        // One new edge starts as a copy of the row `edge`.
        order.resize(edges.len(), edge);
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
        // The new rows were copies, which repair has changed; now they get their own ends.
        self.tape.lists.get(list).filter(|list| list.repeat == repeat)?;
        for (side, end) in graph.ends.into_iter().enumerate() {
            for (cell, edge) in cells_of(&self.tape, end, Some(list)).into_iter().zip(&edges) {
                self.edit.values[cell] = edge[side];
            }
        }
        Some(())
    }
}
