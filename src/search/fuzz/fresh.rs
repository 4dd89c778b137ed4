//! Cases that owe nothing to earlier ones: from the format, and from the problem's own way to generate them.

use crate::format::mutate::{Spread, Structure, log_uniform};
use crate::format::{Format, Recipe};
use crate::problem::mistakes::STRONG;
use crate::puzzle::Case;
use crate::search::context::Context;
use crate::{Draw, Result, Rng, pipeline};

/// The first cases, which differ as much as they can in the scale of their counts and values. Each is there for the
/// real bugs that those before it miss.
pub(super) const OPENING: [(u64, Spread); 24] = [
    (0, Spread::Near(0)),
    (8, Spread::Near(8)),
    (40, Spread::Uniform),
    (2, Spread::Top(3)),
    (3, Spread::Near(2)),
    (30, Spread::Echo { is_shuffled: false }),
    (2, Spread::AnyMagnitude),
    (150, Spread::Notable),
    (8, Spread::Near(300)),
    (1, Spread::Top(3)),
    (40, Spread::Few(2)),
    (1, Spread::Near(2)),
    (2, Spread::Ends),
    (200, Spread::Near(30)),
    (3, Spread::Near(300)),
    (100, Spread::Runs),
    (1, Spread::Notable),
    (8, Spread::Mostly { one_in: 5, is_wild: false }),
    (10, Spread::Echo { is_shuffled: true }),
    (5, Spread::Top(3)),
    (1, Spread::Uniform),
    (15, Spread::Near(3)),
    (40, Spread::Ends),
    (4, Spread::Repdigits),
];

/// What any brute force answers at once: few values, and mostly small ones.
const QUICK_SIZE: u64 = 7;
const QUICK_SPREADS: [Spread; 4] = [Spread::Near(3), Spread::Near(8), Spread::Near(30), Spread::Mixed];
/// Among this many fresh cases of a statement's format, some come from the guess. They share the samples' unstated
/// properties, and so often have answers that are less trivial.
const GUESSED_CASES: u64 = 600;

/// A problem's own cases are costly to make if they are this long on average.
const HEAVY_BYTES: u64 = 100_000;

#[derive(Default)]
pub(super) struct Fresh {
    sampled: u64,
    drawn: u64,
    drawn_bytes: u64,
}

/// Mostly small sizes, which are cheap and expose most bugs.
fn any_size(largest: u64, may_be_costly: bool, rng: &mut Rng) -> u64 {
    match rng.below(32) {
        0 if may_be_costly => largest.min(200_000) >> rng.below(4),
        1..=4 if may_be_costly => 60 + log_uniform(3000, rng),
        0..=12 => 8 + log_uniform(100, rng),
        _ => 1 + rng.below(10),
    }
    .max(1)
}

/// Now and then, a size at which a program may take a shortcut, as in `if n > 32`, that only a rare shape defeats.
fn size_past_a_constant(context: &Context<'_>, format: &Format, rng: &mut Rng) -> Option<u64> {
    let constants = context.dictionary.numbers().iter().filter_map(|&number| u64::try_from(number).ok());
    let sizes = Vec::from_iter(constants.filter(|size| (QUICK_SIZE..format.largest_size().min(1000)).contains(size)));
    (!sizes.is_empty() && rng.one_in(2)).then(|| rng.pick(&sizes) + 1 + rng.below(3))
}

pub(in crate::search) fn quick_case<'f>(
    context: &Context<'_>,
    format: &'f Format,
    rng: &mut Rng,
) -> Option<Structure<'f>> {
    format.sample(1 + rng.below(QUICK_SIZE), rng.pick(&QUICK_SPREADS), &context.dictionary, rng)
}

impl Fresh {
    pub fn count(&self) -> u64 {
        self.sampled + self.drawn
    }

    /// How many of `wanted` cases to ask of the problem's generator: few, until its cases are known to be short.
    pub fn affordable(&self, wanted: usize, may_be_costly: bool) -> usize {
        match self.drawn {
            0 => wanted.min(2),
            _ if self.is_heavy() => wanted.min(usize::from(may_be_costly)),
            _ => wanted,
        }
    }

    fn is_heavy(&self) -> bool {
        self.drawn_bytes > self.drawn * HEAVY_BYTES
    }

    pub fn next<'f>(
        &mut self,
        context: &Context<'_>,
        format: &'f Format,
        may_be_costly: bool,
        rng: &mut Rng,
    ) -> Option<Structure<'f>> {
        if context.wants_quick_cases {
            return quick_case(context, format, rng);
        }
        self.sampled += 1;
        if let Some(&(size, spread)) = OPENING.get(self.sampled as usize - 1) {
            return format.sample(size, spread, &context.dictionary, rng);
        }
        let size = any_size(format.largest_size(), may_be_costly, rng);
        let guess = context.problem.inputs.statement.as_ref().and_then(|statement| statement.first_stage.as_ref());
        if let Some(guess) = guess.filter(|_| self.sampled < GUESSED_CASES && rng.one_in(3)) {
            let input = guess.sample(size, Spread::Mixed, &context.dictionary, rng)?.into_input();
            return format.structure(input.as_str());
        }
        let input = match rng.below(8) {
            0..=1 => {
                let size = size_past_a_constant(context, format, rng).unwrap_or(size);
                Recipe::random(format, context.dictionary.numbers(), rng).expand(size.min(3000))?
            }
            2 => format
                .generate(&Draw { size: Some(size), ..Draw::new("mixed", context.options.seed, self.sampled) })
                .ok()?,
            _ => return format.sample(size, Spread::Mixed, &context.dictionary, rng),
        };
        format.structure(input.as_str())
    }

    /// Valid cases of the problem's own profiles.
    pub fn draw(
        &mut self,
        context: &Context<'_>,
        count: usize,
        may_be_costly: bool,
        rng: &mut Rng,
    ) -> Result<Vec<Case>> {
        let problem = context.problem;
        let names: Vec<&str> = problem.profiles().iter().map(|profile| profile.name).collect();
        let best = names.iter().find(|&&name| name == STRONG.name).or(names.first()).copied().unwrap_or_default();
        let suite = problem.mistakes().map_or(0, |catalogue| catalogue.suite().len() as u64);
        let is_heavy = self.is_heavy();
        let mut draw = |number: u64| {
            // A generator's other profiles cost several of its runs each.
            let is_other =
                if problem.inputs.generator.is_some() { number % 8 == 7 && !is_heavy } else { number % 2 == 1 };
            let profile = if is_other { rng.pick(&names) } else { best };
            let size = if number < 48 { 1 + number / 6 } else { any_size(u64::MAX, may_be_costly, rng) };
            Draw { size: Some(size), ..Draw::new(profile, context.options.seed, suite + number + 1) }
        };
        let draws: Vec<_> = (self.drawn..self.drawn + count as u64).map(&mut draw).collect();
        self.drawn += count as u64;
        let cases = pipeline::map(draws, |draw| problem.generate(&draw))?;
        self.drawn_bytes += cases.iter().map(|case| case.bytes().len() as u64).sum::<u64>();
        Ok(cases)
    }
}
