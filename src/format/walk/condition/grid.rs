//! `connected` and `reachable`: a flood fill, once the whole grid is known.

use super::eval::{Eval, Stage};
use crate::format::expr::Interval;
use crate::format::spec::{Access, GridPath};

impl Eval<'_> {
    pub(super) fn reachable(&mut self, GridPath { grid, walls, ends }: &GridPath) -> Option<Interval> {
        let ends: Option<Vec<Interval>> = ends.iter().map(|end| self.term(end)).collect();
        let slice = self.slice(grid)?;
        let ends = ends?.into_iter().map(Interval::single).collect::<Option<Vec<_>>>();
        let is_complete = self.stage == Stage::After || (!slice.has_candidate && self.to_come(&slice).high == 0);
        let (true, Some(ends)) = (is_complete, ends) else { return Some(Interval::MAYBE) };
        let log = &self.state.history.logs[slice.span.log];
        let mut rows = Vec::new();
        let indices = |row: usize| [&grid.indices[..], &[(row as i128).into()]].concat();
        let row = |number: usize| Access { indices: indices(number), ..grid.clone() };
        while let Some(row) = self.slice(&row(rows.len() + 1)).filter(|row| row.span.end > row.span.start) {
            rows.push(&log[row.span.start..row.span.end]);
        }
        self.spend(slice.len() + 1)?;

        let open = (0..rows.len()).flat_map(|y| (0..rows[y].len()).map(move |x| (y, x)));
        let open = open.filter(|&(y, x)| !walls.contains(&rows[y][x]));
        let holding = |value: i128| open.clone().filter(|&(y, x)| value == rows[y][x].into()).collect::<Vec<_>>();
        let cell = |y: i128, x: i128| Some(vec![(usize::try_from(y - 1).ok()?, usize::try_from(x - 1).ok()?)]);
        let (mut frontier, goals) = match ends[..] {
            [start, goal] => (holding(start), holding(goal)),
            [y, x, goal_y, goal_x] => (cell(y, x)?, cell(goal_y, goal_x)?),
            _ => (open.clone().take(1).collect(), open.clone().collect()),
        };
        let mut seen: Vec<Vec<bool>> = rows.iter().map(|row| vec![false; row.len()]).collect();
        while let Some((y, x)) = frontier.pop() {
            if rows.get(y).and_then(|row| row.get(x)).is_some_and(|cell| !walls.contains(cell) && !seen[y][x]) {
                seen[y][x] = true;
                frontier.extend([(y.wrapping_sub(1), x), (y + 1, x), (y, x.wrapping_sub(1)), (y, x + 1)]);
            }
        }
        Some(Interval::point(goals.iter().all(|&(y, x)| seen.get(y).and_then(|row| row.get(x)) == Some(&true))))
    }
}
