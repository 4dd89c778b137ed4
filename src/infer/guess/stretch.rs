//! Takes a guess past its widest reach, to the bounds that statements usually have.

use super::layout::Var;
use super::property::{Claim, Property};
use super::values::{Kind, Variable};
use super::{Guess, Reach};
use crate::format::Format;

/// The usual limits of a statement, and the most bytes of a case that is stretched to them.
const USUAL_COUNT: i64 = 200_000;
const USUAL_VALUE: i64 = 1_000_000_000;
const USUAL_LONG_VALUE: i64 = 1_000_000_000_000_000_000;
const STRETCHED_BYTES: usize = 8 << 20;

/// Which bounds of a guess are moved to those that statements usually have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stretch {
    Values,
    /// The values that stand alone go on to 10^18, where floating point loses digits.
    LongValues,
    /// The values that begin at 1 begin at 0, unless they look like sizes or positions.
    Zero,
    Counts,
    Both,
}

impl Guess {
    /// The guess at [`Reach::Wide`] with the usual limits. `None` if that changes nothing.
    pub fn stretched(&self, stretch: Stretch) -> Option<Format> {
        let wide = self.at(Reach::Wide);
        let mut guess = wide.clone();
        if stretch == Stretch::Zero {
            guess.allow_zeros();
        } else {
            guess.raise_bounds(stretch);
        }
        (guess.text() != wide.text()).then(|| guess.compile(STRETCHED_BYTES).ok()).flatten()
    }

    /// A stretched format that reads this case, to shrink it within.
    pub fn stretched_around(&self, case: &str) -> Option<Format> {
        let formats = [Stretch::Both, Stretch::LongValues, Stretch::Zero].into_iter();
        formats.filter_map(|stretch| self.stretched(stretch)).find(|format| format.parse(case).is_ok())
    }

    fn allow_zeros(&mut self) {
        let is_position = |var: Var| {
            let is_likely = |claim: &&Claim| claim.bits >= Reach::Likely.bits();
            self.claims
                .iter()
                .filter(is_likely)
                .any(|claim| matches!(claim.property, Property::Index(of, _) if of == var))
        };
        let has_lists = self.variables.iter().any(|variable| variable.is_count);
        for (var, variable) in self.variables.iter_mut().enumerate() {
            // A number beside the lists is most often a size or a position, which is seldom 0.
            if has_lists && variable.position.loops.is_empty() {
                continue;
            }
            let is_code = variable.range == variable.ranges[Reach::Seen as usize] && variable.range[1] < 100;
            let is_open = variable.kind == Kind::Integer && !variable.is_count && !variable.is_stated[0];
            if is_open && variable.range[0] == 1 && !is_code && !is_position(var) {
                variable.range[0] = 0;
            }
        }
    }

    fn raise_bounds(&mut self, stretch: Stretch) {
        // A range that stays under 100 at that reach is one of codes, or of exponents.
        let is_open = |variable: &&mut Variable| {
            variable.range[1] >= 100 && variable.range[0] < variable.range[1] && !variable.is_stated[1]
        };
        for variable in self.variables.iter_mut().filter(is_open) {
            let is_size = variable.is_count || matches!(variable.kind, Kind::Counter | Kind::Text(..) | Kind::List(_));
            let [low, high] = &mut variable.range;
            if is_size && matches!(stretch, Stretch::Counts | Stretch::Both) {
                *high = USUAL_COUNT.max(*high);
            } else if !is_size && stretch != Stretch::Counts && variable.kind == Kind::Integer {
                // A sample past 32 bits shows that the value is a long one.
                let is_long =
                    *high > i32::MAX.into() || (stretch == Stretch::LongValues && !variable.position.is_in_array);
                let limit = if is_long { USUAL_LONG_VALUE } else { USUAL_VALUE };
                *high = limit.max(*high);
                if *low < -1 && !variable.is_stated[0] {
                    *low = (-limit).min(*low);
                }
            }
        }
    }
}
