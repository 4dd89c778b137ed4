//! What a profile asks of one case.

use super::style::{Style, Window};
use crate::format::spec::Spec;
use crate::{Draw, Profile, Rng};

pub(in crate::format) const PROFILES: &[Profile] = &[
    Profile::new("mixed", "counts up to 2,000; bounds, ties, orders and shapes where bugs live"),
    Profile::new("small", "counts up to about 5 and values near zero, to trace by hand"),
    Profile::new("max", "every count as large as the format allows"),
];

/// For a format whose largest case would pass the limit, what `max` aims at.
const MAX_ROOM: usize = 64 << 20;
const MIXED_ROOM: usize = 1 << 20;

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
    /// Few vertices for the edges.
    pub dense: bool,
    /// One style for most variables, so that they peak together, or a query meets a stored value.
    pub shared: Option<Style>,
    /// The letters of most strings. Few make the repeats and matches that string bugs need.
    pub letters: Window,
}

impl Plan {
    /// Every `setback` is a case that could not be completed, or that a validator rejected.
    pub fn new(spec: &Spec, draw: &Draw<'_>, setbacks: u64, rng: &mut Rng) -> Self {
        let (mut size, mut reach, room) = match (draw.profile, draw.size) {
            // Values grow with the size too, since a slow reference may count up to them.
            ("small", size) => (size.unwrap_or(5).min(5), 20, MIXED_ROOM),
            (_, Some(size)) => (size, 16_u64.saturating_pow(size.min(16) as u32), spec.byte_limit),
            ("max", None) => (u64::MAX, u64::MAX, spec.byte_limit),
            (_, None) => (rng.pick(&[3, 5, 8, 8, 12, 20, 50, 50, 100, 300, 1000, 2000]), u64::MAX, MIXED_ROOM),
        };
        // The size asked for may allow no valid case, so move away from it, slowly at first.
        let doublings = (setbacks / 8) as u32;
        if doublings > 0 && size > 1000 {
            let highest =
                spec.fields.iter().zip(&spec.ranges).filter(|(field, _)| field.is_size).map(|(_, range)| range.high);
            let highest = highest.max().unwrap_or(0).clamp(0, size.into()) as u64;
            size = (highest >> doublings.min(63)).max(rng.pick(&[2, 5, 20]));
        } else if doublings > 0 {
            let step = rng.below(u64::from(doublings.min(12)) + 1);
            size = size.max(step + (1 << step) / 8);
            reach = reach.saturating_mul(64_u64.saturating_pow(step as u32));
        }
        let worst = spec.cost.as_ref().map_or(0, |cost| cost.interval(&spec.ranges).high);
        let is_max = draw.profile == "max";
        Self {
            size: size.max(1),
            largest: is_max && setbacks < 32,
            reach,
            room: (worst > room.min(spec.byte_limit) as i128).then(|| room.min(MAX_ROOM).min(spec.byte_limit / 2)),
            varied: !(is_max && draw.index == 1 && setbacks == 0),
            dense: rng.one_in(3) && !is_max,
            shared: rng.one_in(3).then(|| Style::random(Window::random(rng), rng)),
            letters: rng.pick(&[
                Window::Low(1),
                Window::Low(1),
                Window::Low(1),
                Window::Low(2),
                Window::High(1),
                Window::Whole,
            ]),
        }
    }
}
