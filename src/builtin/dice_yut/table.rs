//! Every answer at once, by meeting in the middle.
//!
//! Only 18,514 positions occur. Each six-roll prefix reaches a hundred or so, and each position
//! has a row of best continuations, one for each four-roll suffix. A prefix's 625 answers are the
//! maximum of those rows, each raised by its position's score, which vectorises well.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::board::{PIECES, Position, SCORE, START, landing};
use super::case::{DOMAIN, FACES, ROLLS, Rolls};

const SUFFIX: usize = 4;
const PREFIX: usize = ROLLS - SUFFIX;
const SUFFIXES: usize = FACES.pow(SUFFIX as u32);

/// A position's number and a score. Scores are signed because SSE2 has no unsigned 16-bit maximum.
type Scored = (u16, i16);

#[inline]
pub(crate) fn best_score(rolls: &Rolls) -> u32 {
    answers()[rolls.rank()].into()
}

/// The answer to every input, in lexicographic order; computed on first use.
#[inline]
pub(crate) fn answers() -> &'static [u16] {
    static ANSWERS: OnceLock<Vec<u16>> = OnceLock::new();
    ANSWERS.get_or_init(build)
}

fn build() -> Vec<u16> {
    let graph = Graph::explore();
    let mut filler = Filler {
        continuations: graph.continuations(),
        best: vec![-1; graph.within[PREFIX]],
        answers: Vec::with_capacity(DOMAIN),
        graph: &graph,
    };
    filler.extend(0, &[(0, 0)]);
    filler.answers
}

/// The positions, with pieces interchangeable, numbered in order of the fewest rolls that reach them.
struct Graph {
    /// By position and roll, the moves and what each scores.
    moves: Vec<[Vec<Scored>; FACES]>,
    /// By number of rolls, how many positions need no more.
    within: Vec<usize>,
}

impl Graph {
    fn explore() -> Self {
        let mut positions: Vec<Position> = vec![[START; PIECES]];
        let mut numbers = FxHashMap::from_iter([(positions[0], 0)]);
        let mut graph = Self { moves: Vec::new(), within: vec![1] };
        for _ in 0..ROLLS {
            for number in graph.moves.len()..positions.len() {
                let position = positions[number];
                graph.moves.push(std::array::from_fn(|face| {
                    let distinct = (0..PIECES).filter(|&piece| piece == 0 || position[piece] != position[piece - 1]);
                    let step = |piece| {
                        let to = landing(position, piece, face as u8 + 1)?;
                        let mut next = position;
                        next[piece] = to;
                        next.sort_unstable();
                        let number = *numbers.entry(next).or_insert_with(|| {
                            positions.push(next);
                            (positions.len() - 1) as u16
                        });
                        Some((number, SCORE[usize::from(to)].into()))
                    };
                    distinct.filter_map(step).collect()
                }));
            }
            graph.within.push(positions.len());
        }
        graph
    }

    /// For each position that a prefix reaches, a row of the best scores for every suffix.
    fn continuations(&self) -> Vec<i16> {
        let mut shorter = vec![0; self.within[ROLLS]];
        for length in 1..=SUFFIX {
            let width = FACES.pow(length as u32 - 1);
            // No game gets stuck, since the piece nearest the finish can always move; so 0 is a safe floor.
            let mut rows = vec![0; self.within[ROLLS - length] * FACES * width];
            for (row, moves) in rows.chunks_exact_mut(width).zip(self.moves.iter().flatten()) {
                raise(row, moves, &shorter);
            }
            shorter = rows;
        }
        shorter
    }
}

/// Raises `row` to each option's score plus that position's row of `rows`.
fn raise(row: &mut [i16], options: &[Scored], rows: &[i16]) {
    for &(position, score) in options {
        let later = &rows[usize::from(position) * row.len()..][..row.len()];
        for (best, later) in row.iter_mut().zip(later) {
            *best = (*best).max(later.wrapping_add(score));
        }
    }
}

struct Filler<'a> {
    graph: &'a Graph,
    continuations: Vec<i16>,
    /// Scratch space: the best score to each position, or -1.
    best: Vec<i16>,
    answers: Vec<u16>,
}

impl Filler<'_> {
    /// Appends the answers of all inputs that begin with the `depth` rolls that led to `reached`.
    fn extend(&mut self, depth: usize, reached: &[Scored]) {
        if depth == PREFIX {
            let mut row = [0; SUFFIXES];
            raise(&mut row, reached, &self.continuations);
            self.answers.extend(row.map(i16::cast_unsigned));
            return;
        }
        for face in 0..FACES {
            let mut next: Vec<Scored> = Vec::new();
            for &(position, score) in reached {
                for &(to, gain) in &self.graph.moves[usize::from(position)][face] {
                    let best = &mut self.best[usize::from(to)];
                    if *best < 0 {
                        next.push((to, 0));
                    }
                    *best = (*best).max(score + gain);
                }
            }
            for (position, score) in &mut next {
                *score = std::mem::replace(&mut self.best[usize::from(*position)], -1);
            }
            self.extend(depth + 1, &next);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use sha2::{Digest, Sha256};

    use super::*;

    fn inputs_with(answer: u16) -> Vec<[u8; ROLLS]> {
        (0..DOMAIN).filter(|&rank| answers()[rank] == answer).map(|rank| Rolls::from_rank(rank).0).collect()
    }

    #[test]
    fn the_known_facts_hold() {
        let distinct = answers().iter().fold(BTreeSet::new(), |mut seen, &answer| {
            seen.insert(answer);
            seen
        });
        assert_eq!((distinct.first(), distinct.last(), distinct.len()), (Some(&113), Some(&284), 168));
        assert_eq!(inputs_with(113), [[1, 1, 1, 1, 1, 1, 1, 1, 1, 5]]);
        assert_eq!(inputs_with(284), [[4, 5, 3, 1, 1, 2, 1, 1, 1, 1]]);
        assert_eq!(answers().iter().map(|&answer| u64::from(answer)).sum::<u64>(), 2_097_858_958);
        assert_eq!(Graph::explore().within[ROLLS], 18_514);
    }

    #[test]
    fn the_answers_have_the_known_hash() {
        let mut hash = Sha256::new();
        for &answer in answers() {
            hash.update(itoa::Buffer::new().format(answer));
            hash.update("\n");
        }
        let known = "ea70a16fea87c696100433ef6381e6a9eec51f06025664bafa978e06acb23095";
        assert_eq!(format!("{:x}", hash.finalize()), known);
    }
}
