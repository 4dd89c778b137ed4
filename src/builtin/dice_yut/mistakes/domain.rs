//! Answers every case at once under edited rules, by meeting in the middle.
//!
//! Few positions follow any five rolls, so an answer is the best of a few dozen sums: the total
//! that the first five rolls bring to a position, and the best that the last five make from it.

use rustc_hash::FxHashMap;

use super::rules::{Game, Position, TURNS};
use super::search::printed;
use crate::problem::mistakes::Score;

/// How many ways five rolls can fall.
pub const HALF: usize = 3125;
/// Low enough that no points lift it to zero.
const DEAD: Score = -10_000;

/// For each position and then each roll, the positions of the next turn and the points on the way.
#[derive(Default)]
struct Layer {
    ends: Vec<u32>,
    moves: Vec<(u32, Score)>,
}

impl Layer {
    fn moves(&self, position: usize, roll: usize) -> &[(u32, Score)] {
        &self.moves[self.ends[position * 5 + roll] as usize..self.ends[position * 5 + roll + 1] as usize]
    }

    fn positions(&self) -> usize {
        self.ends.len() / 5
    }
}

pub struct Domain {
    /// For each first half, the positions that it reaches and the best total at each.
    openings: Vec<Vec<(u32, Score)>>,
    /// For each position and then each second half, the best continuation.
    endings: Vec<Score>,
    print: Option<fn(Score) -> Score>,
}

impl Domain {
    pub fn solve(game: &Game<'_>) -> Self {
        let layers = layers(game);
        let mut openings = vec![vec![(0, 0)]];
        for layer in &layers[..TURNS / 2] {
            openings = openings.iter().flat_map(|reached| (0..5).map(|roll| advance(layer, reached, roll))).collect();
        }
        let (mut endings, mut width) = (vec![0], 1);
        for layer in layers[TURNS / 2..].iter().rev() {
            let mut earlier = vec![DEAD; layer.positions() * 5 * width];
            for (row, best) in earlier.chunks_exact_mut(width).enumerate() {
                for &(after, points) in layer.moves(row / 5, row % 5) {
                    raise(best, &endings[after as usize * width..][..width], points);
                }
            }
            (endings, width) = (earlier, width * 5);
        }
        Self { openings, endings, print: game.rules.print }
    }

    /// The answer to the case at this position of the lexicographic order.
    pub fn answer(&self, index: usize) -> Score {
        let totals = self.openings[index / HALF].iter();
        let best = totals.map(|&(position, total)| total + self.endings[position as usize * HALF + index % HALF]).max();
        printed(self.print, best.unwrap_or(DEAD))
    }

    /// Adds the position of each case with this first half whose answer is not the one in `right`.
    pub fn add_differences(&self, first_half: usize, right: &[u16], differences: &mut Vec<usize>) {
        let mut row = [DEAD; HALF];
        for &(position, total) in &self.openings[first_half] {
            raise(&mut row, &self.endings[position as usize * HALF..][..HALF], total);
        }
        if let Some(print) = self.print {
            row = row.map(print);
        }
        let (start, right) = (first_half * HALF, &right[first_half * HALF..][..HALF]);
        // Most rows of a rare mistake are all right, and this test is vectorised.
        if row.iter().zip(right).fold(0, |bits, (&best, &right)| bits | (best ^ right as Score)) != 0 {
            differences.extend((0..HALF).filter(|&at| row[at] != right[at] as Score).map(|at| start + at));
        }
    }
}

fn layers(game: &Game<'_>) -> Vec<Layer> {
    let mut positions = vec![Position::OPENING];
    let mut numbers = FxHashMap::default();
    let mut layer_of = |turn| {
        let (mut layer, mut reached) = (Layer { ends: vec![0], ..Layer::default() }, Vec::new());
        numbers.clear();
        for position in &positions {
            for roll in 1..=5 {
                game.outcomes(position, turn, roll, |after, points| {
                    // After the last roll all positions are worth the same.
                    let number = if turn + 1 == TURNS {
                        0
                    } else {
                        *numbers.entry(game.sorted(after)).or_insert_with_key(|&after| {
                            reached.push(after);
                            reached.len() as u32 - 1
                        })
                    };
                    layer.moves.push((number, points));
                });
                layer.ends.push(layer.moves.len() as u32);
            }
        }
        positions = reached;
        layer
    };
    (0..TURNS).map(&mut layer_of).collect()
}

fn advance(layer: &Layer, reached: &[(u32, Score)], roll: usize) -> Vec<(u32, Score)> {
    let mut next = Vec::with_capacity(reached.len() * 4);
    for &(position, total) in reached {
        next.extend(layer.moves(position as usize, roll).iter().map(|&(after, points)| (after, total + points)));
    }
    next.sort_unstable_by_key(|&(position, total)| (position, -total));
    next.dedup_by_key(|(position, _)| *position);
    next
}

#[inline]
fn raise(best: &mut [Score], continuations: &[Score], points: Score) {
    for (best, continuation) in best.iter_mut().zip(continuations) {
        *best = (*best).max(continuation.wrapping_add(points));
    }
}
