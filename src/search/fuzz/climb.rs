//! Solves for one more comparison while keeping those that already tie.
//!
//! It measures what a unit step in each of a few numbers does to the gaps between operands, and takes the gaps to be
//! linear. Steps that break a tie are combined so that they cancel there, as in Gaussian elimination, and measured
//! again, since a broken condition hides those behind it. Along the directions that keep every tie, the secant then
//! says where another comparison ties too.

use num_integer::Integer;

use super::corpus::{Entry, Site};
use super::feedback::Feedback;
use crate::Rng;
use crate::format::mutate::Structure;
use crate::format::{Format, Input};

/// Each tie that is kept uses up one number, and each number costs a run in every round.
const MOST_NUMBERS: usize = 6;
const MOST_TIES: usize = 4;
/// How many comparisons are solved for along each direction.
const TARGETS: usize = 2;

struct Direction {
    /// How far it moves each of the numbers.
    steps: Vec<i64>,
    state: State,
}

enum State {
    Waiting,
    Running,
    Measured(Box<Entry>),
}

pub(super) struct Climb {
    origin: Entry,
    /// The positions of the numbers that may move.
    numbers: Vec<usize>,
    /// The ties to keep, which fresh cases seldom have.
    ties: Vec<Site>,
    directions: Vec<Direction>,
}

pub(super) enum Progress {
    Continues(Box<Climb>),
    /// With the cases to try.
    Ends(Vec<Input>),
}

impl Climb {
    /// `None` unless the case has a rare tie, and two numbers to move.
    pub fn start(origin: &Entry, structure: &Structure<'_>, feedback: &Feedback, rng: &mut Rng) -> Option<Self> {
        let is_kept = |&site: &Site| origin.gap_at(site) == Some(0) && feedback.seldom_ties_at(site.0, site.1);
        let ties = Vec::from_iter(origin.sites().into_iter().filter(is_kept).take(MOST_TIES));
        let numbers = structure.free_numbers(MOST_NUMBERS, rng);
        if ties.is_empty() || numbers.len() < 2 {
            return None;
        }
        let unit = |moved| {
            let sign = rng.pick(&[1, -1]);
            let steps = (0..numbers.len()).map(|at| if at == moved { sign } else { 0 });
            Direction { steps: steps.collect(), state: State::Waiting }
        };
        let directions = (0..numbers.len()).map(unit).collect();
        Some(Self { origin: origin.clone(), numbers, ties, directions })
    }

    /// The next case to measure, with the number by which to [`Self::record`] it.
    pub fn next<'f>(&mut self, format: &'f Format) -> Option<(Structure<'f>, usize)> {
        let origin = format.structure(&self.origin.case.text())?;
        let waiting = self.directions.iter_mut().enumerate().filter(|(_, each)| matches!(each.state, State::Waiting));
        for (at, direction) in waiting {
            direction.state = State::Running;
            // A number at its bound can only go the other way.
            for _ in 0..2 {
                if let Some(moved) = origin.shifted(&self.numbers, &direction.steps) {
                    return Some((moved, at));
                }
                direction.steps.iter_mut().for_each(|step| *step = -*step);
            }
        }
        None
    }

    pub fn record(&mut self, direction: usize, entry: Entry) {
        self.directions[direction].state = State::Measured(Box::new(entry));
    }

    /// Call it between generations. A direction whose case gave no result is given up.
    pub fn advance(mut self: Box<Self>, format: &Format) -> Progress {
        self.directions.retain(|direction| !matches!(direction.state, State::Running));
        if self.directions.iter().any(|direction| matches!(direction.state, State::Waiting)) {
            return Progress::Continues(self);
        }
        let gaps_at = |site| Vec::from_iter(self.directions.iter().map(|direction| direction.gap_at(site)));
        let is_broken = |gaps: &Vec<Option<i128>>| gaps.iter().flatten().any(|&gap| gap != 0);
        // The first condition on the path is the one that the most directions still reach.
        let broken = self.ties.iter().map(|&site| gaps_at(site)).filter(is_broken);
        match broken.max_by_key(|gaps| gaps.iter().flatten().count()) {
            Some(gaps) => {
                self.eliminate(&gaps);
                Progress::Continues(self)
            }
            None => Progress::Ends(self.solve(format)),
        }
    }

    /// Combines each direction that opens a gap with the one that opens the least, so that they cancel.
    fn eliminate(&mut self, gaps: &[Option<i128>]) {
        let mut directions =
            Vec::from_iter(self.directions.drain(..).zip(gaps).filter_map(|(each, &gap)| Some((each, gap?))));
        let breaking = (0..directions.len()).filter(|&at| directions[at].1 != 0);
        let Some(least) = breaking.min_by_key(|&at| directions[at].1.unsigned_abs()) else { return };
        let (pivot, pivot_gap) = directions.remove(least);
        let cancelled = |(direction, gap): (Direction, i128)| {
            if gap == 0 {
                return Some(direction);
            }
            let divisor = gap.gcd(&pivot_gap);
            let step = |(&own, &other): (&i64, &i64)| {
                let own = i128::from(own).checked_mul(pivot_gap / divisor)?;
                i64::try_from(own.checked_sub(i128::from(other).checked_mul(gap / divisor)?)?).ok()
            };
            let steps = direction.steps.iter().zip(&pivot.steps).map(step).collect::<Option<_>>()?;
            Some(Direction { steps, state: State::Waiting })
        };
        self.directions = directions.into_iter().filter_map(cancelled).collect();
    }

    fn solve(&self, format: &Format) -> Vec<Input> {
        let Some(origin) = format.structure(&self.origin.case.text()) else { return Vec::new() };
        let mut solved = Vec::new();
        for direction in &self.directions {
            let multiple_to_tie = |site: Site| {
                let (before, after) = (self.origin.gap_at(site)?, direction.gap_at(site)?);
                i64::try_from(before.checked_div(before.checked_sub(after)?)?).ok().filter(|_| before != 0)
            };
            for multiple in self.origin.sites().into_iter().filter_map(multiple_to_tie).take(TARGETS) {
                // Its neighbours lie on both sides of the comparison.
                for multiple in [multiple, multiple.saturating_add(1), multiple.saturating_sub(1)] {
                    let steps = Vec::from_iter(direction.steps.iter().map(|step| step.saturating_mul(multiple)));
                    solved.extend(origin.shifted(&self.numbers, &steps).map(Structure::into_input));
                }
            }
        }
        solved
    }
}

impl Direction {
    fn gap_at(&self, site: Site) -> Option<i128> {
        if let State::Measured(entry) = &self.state { entry.gap_at(site) } else { None }
    }
}
