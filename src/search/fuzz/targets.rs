//! Targeted cases: on the boundary between two answers, or where a comparison's operands meet.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::corpus::{Entry, Site};
use super::feedback::{Feedback, kind_of};
use crate::Rng;
use crate::exec::Operands;
use crate::format::mutate::{Hint, Structure};
use crate::format::{Format, Input};

/// Solved cases get one slot in eight, so any more would be stale by their turn.
const MOST_WAITING: usize = 64;
/// Each takes a step a generation at best, so more at once would only delay them all.
const MOST_BISECTIONS: usize = 3;

/// Two cases whose answers differ, and which close in on the boundary between them.
pub(super) struct Bisection {
    ends: [Entry; 2],
    /// Whether the answers differ in kind, and not merely in value.
    by_kind: bool,
}

/// What a solved case was to make tie, and the nearer of the two cases that it was solved from.
pub(super) struct Aim {
    site: Site,
    nearest: Entry,
}

/// A case that should make a comparison tie, with its aim if it is to be refined.
type Solved = (Input, Option<Box<Aim>>);

#[derive(Default)]
pub(super) struct Targets {
    /// Those that wait for their next step.
    bisections: VecDeque<Bisection>,
    solved: VecDeque<Solved>,
    /// How often each comparison has been solved for.
    tries: FxHashMap<Site, u32>,
}

fn structures<'f>(format: &'f Format, ends: [&Entry; 2]) -> Option<[Structure<'f>; 2]> {
    Some([format.structure(&ends[0].case.text())?, format.structure(&ends[1].case.text())?])
}

/// The cases at these offsets from where the line through two cases says that a comparison ties.
fn secant(
    [(from, one), (to, other)]: [(&Structure<'_>, &Entry); 2],
    site: Site,
    offsets: &[i64],
) -> Option<Vec<Solved>> {
    let (before, after) = (one.gap_at(site)?, other.gap_at(site)?);
    let nearest = if before.abs() < after.abs() { one } else { other };
    let solve = |&offset: &i64| {
        let aim = (offset == 0).then(|| Box::new(Aim { site, nearest: nearest.clone() }));
        Some((from.along(to, before, before - after, offset)?.into_input(), aim))
    };
    Some(offsets.iter().filter_map(solve).collect())
}

impl Targets {
    /// Looks at a mutant beside its parent.
    pub fn consider(&mut self, format: &Format, parent: &Entry, child: &Entry, feedback: &Feedback, rng: &mut Rng) {
        let Some((old, new)) = parent.answer.as_ref().zip(child.answer.as_ref()) else { return };
        let by_kind = kind_of(old) != kind_of(new);
        let bisects =
            old != new && self.bisections.len() < if by_kind { MOST_BISECTIONS } else { usize::from(rng.one_in(8)) };
        if !bisects && (parent.comparisons.is_empty() || self.solved.len() >= MOST_WAITING) {
            return;
        }
        let Some([from, to]) = structures(format, [parent, child]) else { return };
        let gap = from.gap(&to);
        if bisects && (gap.is_some_and(|gap| gap > 3) || (gap.is_none() && by_kind && rng.one_in(4))) {
            self.bisections.push_back(Bisection { ends: [parent.clone(), child.clone()], by_kind });
        }
        if gap.is_some() {
            self.solve([(&from, parent), (&to, child)], feedback);
        }
    }

    /// One number has moved two operands. If they move in proportion, the secant says where they meet.
    fn solve(&mut self, [(from, parent), (to, child)]: [(&Structure<'_>, &Entry); 2], feedback: &Feedback) {
        let moved =
            child.sites().into_iter().filter_map(|site| Some((site, parent.gap_at(site)?, child.gap_at(site)?)));
        let tries = |site| self.tries.get(&site).copied().unwrap_or(0) + feedback.ties_at(site.0, site.1);
        let aim = moved
            .filter(|&(_, before, after)| before != after && before != 0 && after != 0)
            .min_by_key(|&(site, ..)| tries(site));
        if let Some((site, ..)) = aim {
            *self.tries.entry(site).or_default() += 1;
            self.solved.extend(secant([(from, parent), (to, child)], site, &[0, 1, -1]).into_iter().flatten());
        }
    }

    /// Where the operands do not move in proportion, a solved case only comes nearer, and the secant is taken again.
    pub fn refine(&mut self, format: &Format, Aim { site, nearest }: &Aim, solved: &Entry) {
        let distance = |entry: &Entry| entry.gap_at(*site).map(i128::unsigned_abs);
        let is_nearer = distance(solved).zip(distance(nearest)).is_some_and(|(new, old)| 0 < new && new <= old / 2);
        if is_nearer && let Some([from, to]) = structures(format, [solved, nearest]) {
            for next in secant([(&from, solved), (&to, nearest)], *site, &[0]).into_iter().flatten() {
                self.solved.push_front(next);
            }
        }
    }

    /// Whether a bisection between two kinds of answer is under way.
    pub fn is_closing_in(&self) -> bool {
        self.bisections.iter().any(|bisection| bisection.by_kind)
    }

    pub fn add_solved(&mut self, inputs: Vec<Input>) {
        let room = MOST_WAITING.saturating_sub(self.solved.len());
        // They come of several runs, so they go before those that come of one.
        for input in inputs.into_iter().take(room.max(MOST_WAITING / 8)).rev() {
            self.solved.push_front((input, None));
        }
    }

    pub fn next_solved(&mut self) -> Option<Solved> {
        self.solved.pop_front()
    }

    /// The next case of a bisection, which is to be given back to [`Self::narrow`].
    pub fn next_step<'f>(&mut self, format: &'f Format) -> Option<(Structure<'f>, Bisection)> {
        std::iter::from_fn(|| self.bisections.pop_front()).find_map(|bisection| {
            let [from, to] = structures(format, bisection.ends.each_ref())?;
            Some((from.halfway(&to)?, bisection))
        })
    }

    pub fn narrow(&mut self, format: &Format, mut bisection: Bisection, middle: Entry, feedback: &Feedback) {
        let Some((first, answer)) = bisection.ends[0].answer.as_ref().zip(middle.answer.as_ref()) else { return };
        let is_like_first = if bisection.by_kind { kind_of(first) == kind_of(answer) } else { first == answer };
        let replaced = std::mem::replace(&mut bisection.ends[usize::from(!is_like_first)], middle);
        // Ends that have no operands to go by are early cases, which a step with probes may now replace.
        if replaced.comparisons.is_empty()
            && let Some([from, to]) =
                structures(format, bisection.ends.each_ref()).filter(|[from, to]| from.gap(to).is_some())
        {
            self.solve([(&from, &bisection.ends[0]), (&to, &bisection.ends[1])], feedback);
        }
        self.bisections.push_back(bisection);
    }
}

/// One of a case's comparisons, with the rarely equal ones likelier, as something to make equal.
pub(super) fn hint(entry: &Entry, rng: &mut Rng) -> Option<Hint> {
    let among = rng.index(entry.comparisons.len().max(1)) + 1;
    let (_, pair) = entry.comparisons.get(rng.index(among))?;
    let is_swapped = rng.one_in(2);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(match &pair.operands {
        &Operands::Numbers(left, right) if is_swapped => Hint::Numbers(right, left),
        &Operands::Numbers(left, right) => Hint::Numbers(left, right),
        &Operands::Reals(left, right) if is_swapped => Hint::Numbers(right as i64, left as i64),
        &Operands::Reals(left, right) => Hint::Numbers(left as i64, right as i64),
        Operands::Texts(left, right) if is_swapped => Hint::Texts(text(right), text(left)),
        Operands::Texts(left, right) => Hint::Texts(text(left), text(right)),
    })
}
