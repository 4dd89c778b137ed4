//! Whether cells of a grid are joined.

use super::eval::{Eval, Moment};
use super::{Access, Route};
use crate::format::expr::Interval;

impl Eval<'_> {
    pub(super) fn reachable(&mut self, Route { grid, walls, ends }: &Route) -> Option<Interval> {
        let ends: Option<Vec<Interval>> = ends.iter().map(|end| self.term(end)).collect();
        let (slice, ends) = (self.slice(grid)?, ends?.into_iter().map(Interval::single).collect::<Option<Vec<_>>>());
        let is_complete = self.moment == Moment::After || (!slice.has_candidate && self.to_come(&slice).high == 0);
        let Some(ends) = ends.filter(|_| is_complete) else { return Some(Interval::MAYBE) };
        let (log, mut rows) = (&self.state.history.logs[slice.span.log], Vec::new());
        let row = |number: usize| Access {
            indices: [&grid.indices[..], &[(number as i128).into()]].concat(),
            ..grid.clone()
        };
        while let Some(row) = self.slice(&row(rows.len() + 1)).filter(|row| row.span.end > row.span.start) {
            rows.push(&log[row.span.start..row.span.end]);
        }
        self.state.history.work.set(self.state.history.work.get() + slice.len());
        self.spend()?;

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
