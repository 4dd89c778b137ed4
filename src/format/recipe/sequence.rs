//! The order of one variable's values: each place gets a rank, which a palette then turns into a value.

use super::palette::Palette;
use super::{Position, RANDOM_RANKS};
use crate::Rng;
use crate::format::shapes::Amount;
use crate::format::shuffle::{Shuffle, mix, scale, within};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sequence {
    pub order: Order,
    /// Whether high and low ranks are swapped, which makes ascending descending and a hill a valley.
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

/// The latest permutation that a variable used, with its length and key.
#[derive(Default)]
pub(super) struct Permutation(Option<(u64, u64, Shuffle)>);

impl Permutation {
    fn at(&mut self, Position { index, count }: Position, key: u64) -> u64 {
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

    pub const fn with_layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// With a key of the field's own. It is even, as the lowest bit chooses the kind of defect.
    pub const fn keyed_for(self, field: usize) -> Self {
        Self { key: 2 * field as u64, ..self }
    }

    /// The key for the list at `row`.
    #[inline]
    pub fn key_of(&self, row: Position) -> u64 {
        mix(self.key, if self.layout == Layout::Rows { row.index + 1 } else { 1 })
    }

    /// The rank of the value at `column` of the list at `row`.
    #[inline]
    pub fn rank(&self, row: Position, column: Position, permutation: &mut Permutation) -> Position {
        let position = self.layout.position(row, column);
        let is_final = self.layout == Layout::Corridor;
        let mut rank = if is_final { position } else { self.order.rank(position, self.key_of(row), permutation) };
        let kinds = self.kinds.map_or(u64::MAX, |kinds| kinds.of(position.count.max(2)));
        if kinds < rank.count {
            rank = Position { index: rank.among(kinds), count: kinds };
        }
        if self.flipped { Position { index: rank.mirrored(), ..rank } } else { rank }
    }

    /// The value, changed if this place has the defect.
    #[inline]
    pub fn apply_defect(&self, value: i64, row: Position, column: Position, (low, high): (i64, i64)) -> i64 {
        let chance = || mix(mix(!self.key, row.index), column.index);
        let is_here = match self.defect {
            Defect::None => false,
            Defect::First => column.index == 0,
            Defect::Middle => column.index == column.count / 2,
            Defect::Last => column.mirrored() == 0,
            Defect::Somewhere => column.index == scale(mix(!self.key, row.index), column.count),
            Defect::Sparse(rarity) => scale(chance(), rarity) == 0,
            Defect::Tail if column.mirrored() < 6 => return within(chance(), low, high),
            Defect::Tail => false,
        };
        let is_low = value.abs_diff(low) <= value.abs_diff(high);
        // The key's lowest bit chooses between the far end of the range and a neighbour.
        match (is_here, self.key & 1 == 0) {
            (false, _) => value,
            (true, true) if is_low => high,
            (true, true) => low,
            (true, false) => value.saturating_add(if is_low { 1 } else { -1 }),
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
    fn rank(self, position @ Position { index, count }: Position, key: u64, permutation: &mut Permutation) -> Position {
        let random = |index| Position { index: mix(mix(key, index), key) >> 1, count: RANDOM_RANKS };
        let one_of_two = |is_high: bool| Position { index: is_high.into(), count: 2 };
        let organ_pipe = if index <= position.mirrored() { 2 * index } else { 2 * position.mirrored() + 1 };
        let index = match self {
            Self::Equal => return Position::ALONE,
            Self::Random => return random(index),
            Self::Shuffled => permutation.at(position, key),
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
            Self::Sawtooth(period) => return Position { index: index % period.of(count), count: period.of(count) },
            Self::Periodic(period) => return random(index % period.of(count)),
            Self::Palindrome => return random(index.min(position.mirrored())),
            Self::Ruler => return Position::new((index + 1).trailing_zeros().into(), u64::from(count.ilog2()) + 1),
            Self::Stairs => return one_of_two((8 * index + 17).isqrt().pow(2) == 8 * index + 17),
            Self::ThueMorse => return one_of_two(index.count_ones() % 2 == 1),
            // The multiples of the golden ratio, as fractions of 2^64, spell this word.
            Self::FibonacciWord => {
                const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
                return one_of_two((index + 2).wrapping_mul(GOLDEN) >= GOLDEN);
            }
        };
        Position { index, count }
    }
}

impl Layout {
    #[inline]
    fn position(self, row: Position, column: Position) -> Position {
        let (height, width) = (row.count, column.count);
        let index = match self {
            Self::Rows | Self::Copies => return column,
            Self::Columns => return row,
            Self::Diagonals => return Position { index: row.index + column.index, count: height + width - 1 },
            Self::Corridor => {
                let gap = if row.index % 4 == 1 { width - 1 } else { 0 };
                return Position { index: (row.index % 2 == 1 && column.index != gap).into(), count: 2 };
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
        Position { index, count: height * width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranks(order: Order, count: u64) -> Vec<u64> {
        (0..count).map(|index| order.rank(Position { index, count }, 0, &mut Permutation::default()).index).collect()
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
        let at = |cell: u64| Layout::Spiral.position(Position::new(cell / 4, 3), Position::new(cell % 4, 4)).index;
        assert_eq!((0..12).map(at).collect::<Vec<_>>(), [0, 1, 2, 3, 9, 10, 11, 4, 8, 7, 6, 5]);
    }
}
