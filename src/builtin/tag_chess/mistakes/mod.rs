//! The modelled mistakes of tag-chess. They share no code with its solvers.

mod explore;
mod facts;
mod rules;
mod search;
mod tagger_mistakes;
mod thief_mistakes;
mod thieves;
mod words;

use std::sync::LazyLock;

use self::rules::Rules;
use super::{Board, TagChess};
use crate::Rng;
use crate::builtin::models::{self, Models};
use crate::problem::mistakes::{Candidate, Catalogue, Likelihood, Mistake, PlayEvent, Score};

pub(super) use explore::{neighbour, open_board};

static MODELS: LazyLock<(Vec<Mistake>, Vec<Rules>)> = LazyLock::new(|| {
    let mut models = Models::new();
    thief_mistakes::add(&mut models);
    tagger_mistakes::add(&mut models);
    models.finish(|other| other.likelihood == Likelihood::Listed)
});

static RIGHT: LazyLock<Rules> = LazyLock::new(Rules::default);

static SUITE: LazyLock<Vec<Board>> =
    LazyLock::new(|| models::read_suite(&TagChess, include_str!("../../../../data/strong/tag-chess.csv")));

/// The catches of a best line, and of the whole search: what it takes to check a board by hand.
pub(super) fn effort(board: &Board) -> (u8, u32) {
    let searched = search::search(&RIGHT, board);
    (searched.end.catches, searched.nodes)
}

pub(crate) struct Mistakes;

impl Catalogue<Board> for Mistakes {
    fn mistakes(&self) -> &[Mistake] {
        &MODELS.0
    }

    fn right_answer(&self, case: &Board) -> Score {
        super::search::best_score(case) as Score
    }

    fn answer(&self, mistake: usize, case: &Board) -> Score {
        search::search(&MODELS.1[mistake], case).best
    }

    fn facts(&self, case: &Board) -> Vec<PlayEvent> {
        facts::facts(case)
    }

    fn suite(&self) -> &[Board] {
        &SUITE
    }

    fn neighbour(&self, case: &Board, rng: &mut Rng) -> Board {
        neighbour(case, rng)
    }

    fn candidates(&self, tick: &(dyn Fn() + Sync)) -> crate::Result<Vec<Candidate<Board>>> {
        explore::candidates(tick)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::model_tests::listed_rows;
    use crate::{Draw, Puzzle};

    fn uniform_boards(count: u64) -> Vec<Board> {
        (1..=count).map(|index| TagChess.generate(&Draw::new("uniform", 5, index)).unwrap()).collect()
    }

    #[test]
    fn the_unedited_rules_give_right_answers() {
        for board in uniform_boards(20_000).iter().chain(&*SUITE) {
            assert_eq!(search::search(&RIGHT, board).best, Mistakes.right_answer(board));
        }
    }

    #[test]
    fn listed_mistakes_show_about_as_often_as_listed() {
        let boards = uniform_boards(500_000);
        for row in listed_rows(&TagChess) {
            let share = if row.exposing_inputs < 1000 { 1 } else { 20 };
            let exposes = |board: &&Board| Mistakes.answer(row.mistake, board) != Mistakes.right_answer(board);
            let found = boards.iter().step_by(share).filter(exposes).count() as f64;
            let expected = (row.exposing_inputs / share) as f64;
            let name = &MODELS.0[row.mistake].name;
            assert!((found - expected).abs() < 4.0 * expected.sqrt(), "{name}: {found} against {expected}");
        }
    }
}
