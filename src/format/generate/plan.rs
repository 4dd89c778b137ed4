//! Turns a profile into the sizes and styles of one case.

use super::style::{Style, Subrange};
use crate::format::ProfileKind;
use crate::format::spec::Spec;
use crate::{Draw, Rng};

/// The bytes that `max`, and the other profiles, aim at if the format's largest case would be too long.
const MAX_ROOM: usize = 64 << 20;
const MIXED_ROOM: usize = 1 << 20;
/// The letters of most strings. Two or three make the repeats and matches that string bugs need.
const ALPHABETS: [Subrange; 6] =
    [Subrange::Low(1), Subrange::Low(1), Subrange::Low(1), Subrange::Low(2), Subrange::High(1), Subrange::Whole];

#[derive(Debug, Clone, Copy)]
pub(super) struct Plan {
    /// Counts stay near or under this.
    pub size: u64,
    /// Whether counts take their highest value.
    pub largest: bool,
    /// Numbers stay within this of the value nearest to zero.
    pub reach: u64,
    /// The bytes that the case should keep within, if it could pass them.
    pub room: Option<usize>,
    /// False for plain uniform values.
    pub varied: bool,
    /// Whether graphs get few vertices for their edges.
    pub dense: bool,
    /// One style for most variables, so that they peak together, or a query meets a stored value.
    pub shared: Option<Style>,
    /// One of `ALPHABETS`.
    pub letters: Subrange,
}

impl Plan {
    /// `setbacks` counts the attempts that could not be completed, or that a validator rejected.
    pub fn new(spec: &Spec, draw: &Draw<'_>, setbacks: u64, rng: &mut Rng) -> Self {
        let profile = ProfileKind::of(draw);
        let (mut size, mut reach, room) = match (profile, draw.size) {
            (Some(ProfileKind::Small), size) => (size.unwrap_or(5).min(5), 20, MIXED_ROOM),
            // Values grow with the size too, since a slow reference may count up to them.
            (_, Some(size)) => (size, 16_u64.saturating_pow(size.min(16) as u32), spec.byte_limit),
            (Some(ProfileKind::Max), None) => (u64::MAX, u64::MAX, spec.byte_limit),
            (_, None) => (rng.pick(&[3, 5, 8, 8, 12, 20, 50, 50, 100, 300, 1000, 2000]), u64::MAX, MIXED_ROOM),
        };
        // The size asked for may allow no valid case, so move away from it, slowly at first.
        let doublings = (setbacks / 8) as u32;
        if doublings > 0 && size > 1000 {
            let highest = spec.highest_count().unwrap_or(0).clamp(0, size.into()) as u64;
            size = (highest >> doublings.min(63)).max(rng.pick(&[2, 5, 20]));
        } else if doublings > 0 {
            let step = rng.below(u64::from(doublings.min(12)) + 1);
            size = size.max(step + (1 << step) / 8);
            reach = reach.saturating_mul(64_u64.saturating_pow(step as u32));
        }
        let worst = spec.cost.interval(&spec.ranges).high;
        let is_max = profile == Some(ProfileKind::Max);
        Self {
            size: size.max(1),
            largest: is_max && setbacks < 32,
            reach,
            room: (worst > room.min(spec.byte_limit) as i128).then(|| room.min(MAX_ROOM).min(spec.byte_limit / 2)),
            varied: !(is_max && draw.index == 1 && setbacks == 0),
            dense: rng.one_in(3) && !is_max,
            shared: rng.one_in(3).then(|| Style::random(Subrange::random(rng), rng)),
            letters: rng.pick(&ALPHABETS),
        }
    }
}
