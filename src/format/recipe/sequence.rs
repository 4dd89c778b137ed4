//! The order of one variable's values: each place gets a rank, which a palette then turns into a value.

use super::Amount;
use super::palette::Palette;
use crate::Rng;
use crate::format::generate::{Shuffle, mix, scale};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sequence {
    pub order: Order,
    /// Whether high and low ranks change places, which makes ascending descending and a hill a valley.
    pub flipped: bool,
    /// How many different values there are at most, out of the list's length.
    pub kinds: Option<Amount>,
    pub palette: Palette,
    pub layout: Layout,
    pub defect: Defect,
    /// Variables with the same key make the same random choices.
    pub key: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Order {
    Equal,
    Random,
    Shuffled,
    /// With two kinds of value, this is nested brackets.
    Ascending,
    /// Ascending, from this far in, and then from the start.
    Rotated(Amount),
    OrganPipe,
    /// The lowest, the highest, the next lowest, and so on.
    Zigzag,
    /// The lowest in the middle of whatever is left.
    InsideOut,
    /// Musser's order, which defeats a median-of-three quicksort that swaps in place.
    MedianKiller,
    Sawtooth(Amount),
    /// Random values that repeat with this period.
    Periodic(Amount),
    Palindrome,
    /// `abacabad...`
    Ruler,
    /// `abaabaaab...`
    Stairs,
    ThueMorse,
    FibonacciWord,
}

/// How the lists of a repeat, such as the rows of a grid, relate to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Layout {
    /// Each makes its own random choices.
    Rows,
    Copies,
    /// They are one long list.
    Flat,
    /// The same, with every other row backwards.
    Snake,
    Spiral,
    Diagonals,
    Columns,
    /// A winding corridor of the low value, between walls of the high one.
    Corridor,
}

/// The places whose values break the pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Defect {
    None,
    First,
    Middle,
    Last,
    Somewhere,
    /// One place in this many.
    Sparse(u64),
    /// The last few are random, which gives strings a long common prefix.
    Tail,
}

/// Number `index`, from 0, of `count`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spot {
    pub index: u64,
    pub count: u64,
}

/// The ranks of a random order, more than any range has values to tell apart in practice.
const RANDOM_RANKS: u64 = 1 << 63;

impl Spot {
    pub const ALONE: Self = Self { index: 0, count: 1 };

    pub fn new(index: u64, count: u64) -> Self {
        Self { index, count: count.max(index + 1) }
    }

    /// The number under `count` that lies as far up.
    #[inline]
    pub fn among(self, count: u64) -> u64 {
        match self.count {
            RANDOM_RANKS => scale(self.index << 1, count),
            _ => (u128::from(self.index) * u128::from(count) / u128::from(self.count)) as u64,
        }
    }

    fn mirrored(self) -> u64 {
        self.count - 1 - self.index
    }
}

/// The latest permutation that a variable used, with its length and key.
#[derive(Default)]
pub(super) struct Permutation(Option<(u64, u64, Shuffle)>);

impl Permutation {
    fn at(&mut self, Spot { index, count }: Spot, key: u64) -> u64 {
        self.0.take_if(|known| (known.0, known.1) != (count, key));
        self.0.get_or_insert_with(|| (count, key, Shuffle::new(count, &mut Rng::new("recipe", key, 0)))).2.at(index)
    }
}

impl Sequence {
    pub const RANDOM: Self = Self::of(Order::Random, Palette::Scattered);

    pub const fn of(order: Order, palette: Palette) -> Self {
        Self { order, flipped: false, kinds: None, palette, layout: Layout::Rows, defect: Defect::None, key: 0 }
    }

    pub const fn flip(self) -> Self {
        Self { flipped: !self.flipped, ..self }
    }

    pub const fn with_kinds(self, kinds: Amount) -> Self {
        Self { kinds: Some(kinds), ..self }
    }

    pub const fn with_defect(self, defect: Defect) -> Self {
        Self { defect, ..self }
    }

    pub const fn laid(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// The key for the list at `row`.
    #[inline]
    pub fn key_of(&self, row: Spot) -> u64 {
        mix(self.key, if self.layout == Layout::Rows { row.index + 1 } else { 1 })
    }

    /// The rank of the value at `column` of the list at `row`.
    #[inline]
    pub fn rank(&self, row: Spot, column: Spot, permutation: &mut Permutation) -> Spot {
        let spot = self.layout.spot(row, column);
        let mut rank =
            if self.layout == Layout::Corridor { spot } else { self.order.rank(spot, self.key_of(row), permutation) };
        if let Some(kinds) = self.kinds.map(|kinds| kinds.of(spot.count.max(2))).filter(|&kinds| kinds < rank.count) {
            rank = Spot { index: rank.among(kinds), count: kinds };
        }
        if self.flipped { Spot { index: rank.mirrored(), ..rank } } else { rank }
    }

    /// The value, changed if this is a place of the defect.
    #[inline]
    pub fn marred(&self, value: i64, row: Spot, column: Spot, (low, high): (i64, i64)) -> i64 {
        let chance = || mix(mix(!self.key, row.index), column.index);
        let is_here = match self.defect {
            Defect::None => false,
            Defect::First => column.index == 0,
            Defect::Middle => column.index == column.count / 2,
            Defect::Last => column.mirrored() == 0,
            Defect::Somewhere => column.index == scale(mix(!self.key, row.index), column.count),
            Defect::Sparse(rarity) => scale(chance(), rarity) == 0,
            Defect::Tail if column.mirrored() < 6 => {
                return low.wrapping_add_unsigned(scale(chance(), high.abs_diff(low).saturating_add(1)));
            }
            Defect::Tail => false,
        };
        // The key's lowest bit chooses between the far end of the range and a neighbour.
        match (is_here, self.key & 1 == 0, value.abs_diff(low) <= value.abs_diff(high)) {
            (false, ..) => value,
            (_, true, is_low) => [low, high][usize::from(is_low)],
            (_, false, is_low) => value.saturating_add(if is_low { 1 } else { -1 }),
        }
    }
}

impl Order {
    /// Whether no two places share a rank.
    pub fn is_distinct(self) -> bool {
        use Order::*;
        matches!(self, Shuffled | Ascending | Rotated(_) | OrganPipe | Zigzag | InsideOut | MedianKiller)
    }

    #[inline]
    fn rank(self, spot @ Spot { index, count }: Spot, key: u64, permutation: &mut Permutation) -> Spot {
        let random = |index| Spot { index: mix(mix(key, index), key) >> 1, count: RANDOM_RANKS };
        let one_of_two = |is_high: bool| Spot { index: is_high.into(), count: 2 };
        let organ_pipe = if index <= spot.mirrored() { 2 * index } else { 2 * spot.mirrored() + 1 };
        let index = match self {
            Self::Equal => return Spot::ALONE,
            Self::Random => return random(index),
            Self::Shuffled => permutation.at(spot, key),
            Self::Ascending => index,
            Self::Rotated(by) => (index + by.of(count)) % count,
            Self::OrganPipe => organ_pipe,
            Self::Zigzag if index.is_multiple_of(2) => index / 2,
            Self::Zigzag => count - 1 - index / 2,
            Self::InsideOut => count - 1 - organ_pipe,
            Self::MedianKiller => match count / 4 * 2 {
                half if index >= 2 * half => index,
                half if index >= half => 2 * (index - half) + 1,
                half => index + (half - 1) * (index % 2),
            },
            Self::Sawtooth(period) => return Spot { index: index % period.of(count), count: period.of(count) },
            Self::Periodic(period) => return random(index % period.of(count)),
            Self::Palindrome => return random(index.min(spot.mirrored())),
            Self::Ruler => return Spot::new((index + 1).trailing_zeros().into(), u64::from(count.ilog2()) + 1),
            Self::Stairs => return one_of_two((8 * index + 17).isqrt().pow(2) == 8 * index + 17),
            Self::ThueMorse => return one_of_two(index.count_ones() % 2 == 1),
            // The multiples of the golden ratio, as fractions of 2^64, spell this word.
            Self::FibonacciWord => {
                const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
                return one_of_two((index + 2).wrapping_mul(GOLDEN) >= GOLDEN);
            }
        };
        Spot { index, count }
    }
}

impl Layout {
    #[inline]
    fn spot(self, row: Spot, column: Spot) -> Spot {
        let (height, width) = (row.count, column.count);
        let index = match self {
            Self::Rows | Self::Copies => return column,
            Self::Columns => return row,
            Self::Diagonals => return Spot { index: row.index + column.index, count: height + width - 1 },
            Self::Corridor => {
                let gap = if row.index % 4 == 1 { width - 1 } else { 0 };
                return Spot { index: (row.index % 2 == 1 && column.index != gap).into(), count: 2 };
            }
            Self::Snake if row.index % 2 == 1 => row.index * width + column.mirrored(),
            Self::Flat | Self::Snake => row.index * width + column.index,
            Self::Spiral => {
                let ring = row.index.min(row.mirrored()).min(column.index).min(column.mirrored());
                let (down, across) = (row.index - ring, column.index - ring);
                let (tall, wide) = (height - 2 * ring, width - 2 * ring);
                let is_outward = down == 0 || across == wide - 1;
                let along = if is_outward { down + across } else { 2 * (tall + wide - 2) - down - across };
                height * width - tall * wide + along
            }
        };
        Spot { index, count: height * width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranks(order: Order, count: u64) -> Vec<u64> {
        (0..count).map(|index| order.rank(Spot { index, count }, 0, &mut Permutation::default()).index).collect()
    }

    #[test]
    fn distinct_orders_are_permutations() {
        use Order::*;
        for order in [Shuffled, Ascending, Rotated(Amount::Root), OrganPipe, Zigzag, InsideOut, MedianKiller] {
            for count in 1..40 {
                let mut ranks = ranks(order, count);
                ranks.sort_unstable();
                assert!(order.is_distinct() && ranks.into_iter().eq(0..count), "{order:?} of {count}");
            }
        }
    }

    #[test]
    fn the_famous_words_are_spelled_right() {
        let word = |order| ranks(order, 13).into_iter().map(|rank| (b'a' + rank as u8) as char).collect::<String>();
        assert_eq!(word(Order::FibonacciWord), "abaababaabaab");
        assert_eq!(word(Order::ThueMorse), "abbabaabbaaba");
        assert_eq!(word(Order::Ruler), "abacabadabaca");
        assert_eq!(word(Order::Stairs), "abaabaaabaaaa");
    }

    #[test]
    fn a_spiral_winds_inward() {
        let at = |cell: u64| Layout::Spiral.spot(Spot::new(cell / 4, 3), Spot::new(cell % 4, 4)).index;
        assert_eq!((0..12).map(at).collect::<Vec<_>>(), [0, 1, 2, 3, 9, 10, 11, 4, 8, 7, 6, 5]);
    }
}
