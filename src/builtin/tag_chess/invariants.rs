//! Gathers the solvers' claims about one board for the shared invariants.

use super::profiles::INWARD;
use super::replay::Game;
use super::{Board, plain, search};
use crate::builtin::invariants::{self, Claims, Invariant};

pub(crate) fn check(board: &Board, choices: &[u8]) -> Invariant {
    let (answer, line) = search::best_line(board);
    // The board is still full after the first catch, so a tagger that faces into it catches again.
    let first = u32::from(board.ids[0]);
    let bounds = if INWARD.contains(&board.directions[0]) { first + 1..=136 } else { first..=first };
    let trace = |line: &[u8]| search::trace(board, line);
    let claims = Claims { answer, line: &line, others: &[("plain", plain::best_score(board))], bounds, trace: &trace };
    invariants::check(&Game::new(board), &claims, choices)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;
    use crate::builtin::invariants::Replay;
    use crate::builtin::tag_chess::profiles;

    #[test]
    fn the_invariants_hold_on_seeded_cases_of_every_profile() {
        for index in 0..3000 {
            let mut rng = Rng::new("test", 1, index);
            let board = [profiles::uniform, profiles::edge, profiles::deep][index as usize % 3](&mut rng);
            let choices = [0; 15].map(|_| rng.below(6) as u8);
            assert_eq!(check(&board, &choices), Ok(()), "{board:?}");
        }
    }

    #[test]
    fn replay_refuses_illegal_and_unfinished_lines() {
        let board = profiles::deep(&mut Rng::new("test", 1, 1));
        let (answer, line) = search::best_line(&board);
        let replay = |line: &[u8]| Game::new(&board).replay(line);
        assert_eq!(replay(&line), Ok(answer));
        assert_eq!(replay(&line[..line.len() - 1]), Err("the game is not over".to_owned()));
        assert!(replay(&[6]).unwrap_err().starts_with("move 1: no thief"));
    }
}
