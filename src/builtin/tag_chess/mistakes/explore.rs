//! Guided search for boards that uniform ones almost never are.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::rules::Rules;
use super::search::{Searched, search};
use super::{MODELS, RIGHT};
use crate::builtin::tag_chess::{Board, profiles, search::best_score};
use crate::problem::mistakes::{Candidate, Likelihood, Score};
use crate::{Result, Rng, interrupt, pipeline};

const ISLANDS: usize = 8;
const BOARDS_AN_ISLAND: usize = 150_000;
/// How many further boards are tried for a mistake that the varied ones hardly expose.
const RARE_TRIES: usize = 200_000;

/// A uniform board, but for a tagger that does not start by facing a wall.
pub fn open_board(rng: &mut Rng) -> Board {
    let mut board = profiles::uniform(rng);
    board.directions[0] = rng.pick(&profiles::INWARD);
    board
}

/// The board with one thief turned, two ids exchanged, or two thieves exchanged.
pub fn neighbour(board: &Board, rng: &mut Rng) -> Board {
    let (mut next, one) = (*board, rng.index(16));
    let other = (one + 1 + rng.index(15)) % 16;
    match rng.index(4) {
        0 | 1 => next.directions[one] = (next.directions[one] + rng.index(7) as u8) % 8 + 1,
        2 => next.ids.swap(one, other),
        _ => {
            // Thieves that move one after the other: the likeliest change to keep the game's shape.
            let id = board.ids[one] % 16 + 1;
            next.ids.swap(one, board.ids.iter().position(|&other| other == id).unwrap_or(other));
        }
    }
    next
}

/// Varied boards, and for each mistake that few of them expose, boards found for it.
pub fn candidates(tick: &(dyn Fn() + Sync)) -> Result<Vec<Candidate<Board>>> {
    let islands = pipeline::map(0..ISLANDS, |island| Ok(varied_boards(island)))?;
    let mut seen = FxHashSet::default();
    let mut varied: Vec<Board> = islands.concat();
    varied.retain(|board| seen.insert(*board));
    let seek = |mistake| {
        tick();
        Ok(seek_exposing(mistake, &varied).into_iter().map(move |case| Candidate { case, sought_for: Some(mistake) }))
    };
    let mut sought: Vec<_> = pipeline::map(0..MODELS.0.len(), seek)?.into_iter().flatten().collect();
    sought.retain(|Candidate { case, .. }| seen.insert(*case));
    Ok(varied.iter().map(|&case| Candidate { case, sought_for: None }).chain(sought).collect())
}

/// The kinds of game that a board's is one of. Nothing here knows of any mistake.
fn kinds(Searched { best, end, line, nodes }: &Searched) -> [(u8, u32, u32); 5] {
    [
        (0, end.cell.into(), end.direction.into()),
        (1, end.catches.into(), line.cells.into()),
        (2, *best as u32, 0),
        (3, (nodes * nodes).ilog2(), 0),
        (4, end.catches.into(), end.cell.into()),
    ]
}

/// Keeps, for each kind of game, the board with the longest and widest one, and breeds from those.
fn varied_boards(island: usize) -> Vec<Board> {
    let mut rng = Rng::new("varied", 0, island as u64);
    let (mut niches, mut kept) = (BTreeMap::new(), Vec::<(Board, u32)>::new());
    for _ in (0..BOARDS_AN_ISLAND).take_while(|_| !interrupt::requested()) {
        let is_fresh = kept.is_empty() || rng.one_in(2);
        let board = if is_fresh { open_board(&mut rng) } else { neighbour(&rng.pick(&kept).0, &mut rng) };
        let searched = search(&RIGHT, &board);
        // Half the islands favour wide searches, and the others long lines.
        let catches = u32::from(searched.end.catches);
        let merit = if island.is_multiple_of(2) { searched.nodes } else { catches << 16 | searched.best as u32 };
        for kind in kinds(&searched) {
            let niche = *niches.entry(kind).or_insert(kept.len());
            match kept.get_mut(niche) {
                None => kept.push((board, merit)),
                Some(holder) if merit > holder.1 => *holder = (board, merit),
                Some(_) => {}
            }
        }
    }
    kept.into_iter().map(|(board, _)| board).collect()
}

fn exposes(rules: &Rules, board: &Board) -> bool {
    search(rules, board).best != best_score(board) as Score
}

/// Boards that expose a mistake, unless enough of the varied ones do.
fn seek_exposing(mistake: usize, varied: &[Board]) -> Vec<Board> {
    let wanted = match MODELS.0[mistake].likelihood {
        Likelihood::Listed | Likelihood::Variant | Likelihood::Plausible => 24,
        Likelihood::Derived => 3,
        Likelihood::Pair => return Vec::new(),
    };
    let (rules, mut rng) = (&MODELS.1[mistake], Rng::new("exposing", 0, mistake as u64));
    let known = varied.iter().filter(|board| exposes(rules, board)).take(wanted).count();
    let mut attempt = |_| {
        let mut board = if rng.one_in(8) { neighbour(&rng.pick(varied), &mut rng) } else { open_board(&mut rng) };
        if rng.one_in(16) {
            board.directions[0] = rng.between(1, 8) as u8;
        }
        exposes(rules, &board).then_some(board)
    };
    (0..RARE_TRIES).filter_map(&mut attempt).take(wanted - known).collect()
}
