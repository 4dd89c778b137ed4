//! Which case comes at each position of a hunt, and how large it may be.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::Referee;
use crate::error::Kind;
use crate::mistakes::suite;
use crate::text::digest;
use crate::threads::lock;
use crate::{Answer, Draw, Error, Puzzle, Result, Rng};

/// Sizes rise by one every few cases up to here, and then double every [`CASES_A_DOUBLING`].
const SMALL: u64 = 8;
const CASES_A_SMALL_SIZE: u64 = 6;
const CASES_A_DOUBLING: u64 = 8;
const LARGEST: u64 = 1 << 24;
/// Not even brute force passes its limits at this size, so a reference that does is broken.
const TINY: u64 = 4;
/// A case that takes the reference this long is not worth the many that it displaces.
const SLOW: Duration = Duration::from_secs(1);

/// Bounds the memory for passed inputs, and for repeats.
const REMEMBERED: usize = 1 << 20;
/// After this many repeats in a row, the generator is taken to have nothing new.
const DROUGHT: u64 = 20_000;

/// Why sizes were held down.
#[derive(Debug, Clone)]
pub(crate) struct Retreat {
    pub largest: u64,
    /// The limit that one of the puzzle's programs passed; `None` if the reference was only slow.
    pub over_limit: Option<Error>,
}

#[derive(Default)]
struct Pace {
    fastest: Option<Duration>,
    retreat: Option<Retreat>,
}

/// The generated inputs that have passed, so that a repeat costs no run.
#[derive(Default)]
struct Memory {
    passed: FxHashSet<u128>,
    /// The positions of the repeats.
    repeats: Vec<u64>,
    repeats_in_a_row: u64,
}

/// The user's cases, the samples, the strong suite, and then generated cases without end.
pub(crate) struct Plan<'a, P: Puzzle> {
    pub(super) referee: &'a Referee<'a, P>,
    seed: u64,
    /// The cases that are not generated, each with any answer that came with it.
    fixed: Vec<(P::Case, Option<Answer>)>,
    /// How many of `fixed` are the user's, samples, and the suite's.
    parts: [u64; 3],
    pace: Mutex<Pace>,
    memory: Mutex<Memory>,
    /// The first of the user's cases, from 1, whose stored answer the reference disputes.
    disputed: AtomicU64,
}

impl<'a, P: Puzzle> Plan<'a, P> {
    pub fn new(referee: &'a Referee<'a, P>, seed: u64, mut fixed: Vec<(P::Case, Option<Answer>)>) -> Self {
        let extras = referee.puzzle.extras();
        let (samples, suite) = (extras.samples(), extras.mistakes().map_or(&[][..], |catalogue| catalogue.suite()));
        let parts = [fixed.len(), samples.len(), suite.len()].map(|count| count as u64);
        fixed.extend(samples.iter().chain(suite).map(|case| (case.clone(), None)));
        Self {
            referee,
            seed,
            fixed,
            parts,
            pace: Mutex::default(),
            memory: Mutex::default(),
            disputed: u64::MAX.into(),
        }
    }

    /// How many of the first `cases` are the user's, samples, the suite's, and generated.
    pub fn breakdown(&self, mut cases: u64) -> [u64; 4] {
        let [own, samples, suite] = self.parts;
        [own, samples, suite, u64::MAX].map(|part| {
            let taken = part.min(cases);
            cases -= taken;
            taken
        })
    }

    pub fn retreat(&self) -> Option<Retreat> {
        lock(&self.pace).retreat.clone()
    }

    /// How many of the first `cases` repeated an earlier one.
    pub fn repeats(&self, cases: u64) -> u64 {
        lock(&self.memory).repeats.iter().filter(|&&position| position < cases).count() as u64
    }

    /// Whether only repeats come any more.
    pub fn has_run_dry(&self) -> bool {
        let memory = lock(&self.memory);
        memory.repeats_in_a_row >= DROUGHT || memory.repeats.len() >= REMEMBERED
    }

    pub fn disputed(&self) -> Option<u64> {
        Some(self.disputed.load(Relaxed)).filter(|&number| number < u64::MAX)
    }

    pub(super) fn note_pass(&self, case: &P::Case) {
        // The built-in puzzles have too many inputs for repeats to matter.
        if self.referee.puzzle.extras().mistakes().is_none() {
            let (key, mut memory) = (digest(&self.referee.input(case)), lock(&self.memory));
            if memory.passed.len() < REMEMBERED {
                memory.passed.insert(key);
            }
        }
    }

    fn is_repeat(&self, position: u64, case: &P::Case) -> bool {
        let (key, mut memory) = (digest(&self.referee.input(case)), lock(&self.memory));
        let is_repeat = memory.passed.contains(&key);
        memory.repeats_in_a_row = if is_repeat { memory.repeats_in_a_row + 1 } else { 0 };
        memory.repeats.extend(is_repeat.then_some(position));
        is_repeat
    }

    /// The cases before this position that were not generated.
    pub(super) fn fixed_before(&self, position: u64) -> impl Iterator<Item = &P::Case> {
        self.fixed.iter().take(position.try_into().unwrap_or(usize::MAX)).map(|(case, _)| case)
    }

    /// The case at this position, from 0, and its answer; `None` if that input has passed already.
    pub(super) fn case(&self, position: u64) -> Result<Option<(P::Case, Answer)>> {
        let Some((case, stored)) = usize::try_from(position).ok().and_then(|position| self.fixed.get(position)) else {
            return self.generate(position - self.fixed.len() as u64);
        };
        match (self.referee.expected(case), stored) {
            (Ok(expected), stored) => {
                if let Some(stored) = stored
                    && self.referee.puzzle.find_fault(case, &expected, stored)?.is_some()
                {
                    self.disputed.fetch_min(position + 1, Relaxed);
                }
                Ok(Some((case.clone(), expected)))
            }
            (Err(error), Some(stored)) if error.kind() == Kind::OverLimit => Ok(Some((case.clone(), stored.clone()))),
            (Err(error), _) => Err(error),
        }
    }

    fn generate(&self, number: u64) -> Result<Option<(P::Case, Answer)>> {
        let puzzle = self.referee.puzzle;
        let draw = Draw::new(self.profile(number), self.seed, self.parts[2] + number + 1);
        if puzzle.extras().mistakes().is_some() {
            let case = puzzle.generate(&draw)?;
            return self.referee.expected(&case).map(|expected| Some((case, expected)));
        }
        let answered = |draw: &Draw<'_>| -> Result<_> {
            let case = puzzle.generate(draw)?;
            if self.is_repeat(self.fixed.len() as u64 + number, &case) {
                return Ok(None);
            }
            let started = Instant::now();
            self.referee.expected(&case).map(|expected| Some((case, expected, started.elapsed())))
        };
        loop {
            let largest = lock(&self.pace).retreat.as_ref().map_or(LARGEST, |retreat| retreat.largest);
            let size = size(number, largest, &mut Rng::new("size", self.seed, number));
            match answered(&Draw { size: Some(size), ..draw }) {
                Ok(None) => return Ok(None),
                Ok(Some((case, expected, took))) => {
                    self.note_time(size, took);
                    return Ok(Some((case, expected)));
                }
                Err(error) if error.kind() == Kind::OverLimit && size > TINY => {
                    lock(&self.pace).fall_back((size / 2).max(TINY), Some(error));
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Every other case is of the best profile; the rest go round the others.
    fn profile(&self, number: u64) -> &'a str {
        let names = || self.referee.puzzle.profiles().iter().map(|profile| profile.name);
        let best = names().find(|&name| name == suite::PROFILE.name).or(names().next()).unwrap_or_default();
        let others = || names().filter(|&name| name != best);
        let turn = (number / 2).checked_rem(others().count() as u64).filter(|_| number % 2 == 1);
        turn.and_then(|turn| others().nth(turn as usize)).unwrap_or(best)
    }

    fn note_time(&self, size: u64, took: Duration) {
        let mut pace = lock(&self.pace);
        let fastest = pace.fastest.map_or(took, |fastest| fastest.min(took));
        pace.fastest = Some(fastest);
        // Smaller cases do not help a reference that is slow on all of them.
        if took > SLOW && took > 4 * fastest && size > TINY {
            pace.fall_back(size * 4 / 5, None);
        }
    }
}

impl Pace {
    fn fall_back(&mut self, largest: u64, over_limit: Option<Error>) {
        let retreat = self.retreat.get_or_insert(Retreat { largest, over_limit: None });
        retreat.largest = retreat.largest.min(largest);
        retreat.over_limit = over_limit.or(retreat.over_limit.take());
    }
}

/// The size of generated case `number`: a ramp up to the largest, and then mostly small cases,
/// which are cheap and expose most bugs.
fn size(number: u64, largest: u64, rng: &mut Rng) -> u64 {
    let Some(later) = number.checked_sub(SMALL * CASES_A_SMALL_SIZE) else {
        return (1 + number / CASES_A_SMALL_SIZE).min(largest);
    };
    let (doublings, step) = ((later / CASES_A_DOUBLING).min(32), later % CASES_A_DOUBLING);
    let ramp = (SMALL << doublings) * (CASES_A_DOUBLING + step) / CASES_A_DOUBLING;
    // Each power of two is equally likely.
    let mut up_to = |most: u64| {
        let power = 1 << rng.below(u64::from(most.ilog2()) + 1);
        (power + 1 + rng.below(power)).min(most)
    };
    match number % 16 {
        turn if ramp <= largest && turn % 3 == 0 => ramp,
        0 | 7 => up_to(ramp.min(largest)),
        _ => up_to(ramp.min(largest).min(4 * SMALL)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sizes(largest: u64) -> Vec<u64> {
        (0..2000).map(|number| size(number, largest, &mut Rng::new("size", 0, number))).collect()
    }

    #[test]
    fn sizes_start_at_one_reach_a_million_and_stay_mostly_small() {
        let sizes = sizes(LARGEST);
        assert_eq!(sizes[0], 1);
        assert!(sizes[..48].iter().all(|&size| size <= 8));
        assert!(sizes[..200].iter().any(|&size| size >= 1_000_000));
        assert!(sizes[1000..].iter().filter(|&&size| size <= 32).count() > 850);
        assert!(sizes[1000..].iter().any(|&size| size >= 100_000));
    }

    #[test]
    fn sizes_reach_the_cap_and_never_pass_it() {
        for largest in [4, 11, 1000] {
            assert_eq!(sizes(largest).into_iter().max(), Some(largest));
        }
    }
}
