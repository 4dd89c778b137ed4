//! What every best line of a board has in common: its catches and its end.

use std::iter;

use super::RIGHT;
use super::rules::{Cell, OFF, Stand};
use super::thieves::{Thieves, at};
use crate::builtin::models::shared_facts;
use crate::builtin::tag_chess::Board;
use crate::problem::mistakes::{PlayEvent, Score};

pub fn facts(board: &Board) -> Vec<PlayEvent> {
    best_lines(Thieves::read(&RIGHT, board), 0, 1).1
}

/// The best total from a catch on this cell onward, and what all lines that reach it share.
fn best_lines(mut thieves: Thieves, cell: Cell, catches: u8) -> (Score, Vec<PlayEvent>) {
    let victim = thieves.grid[at(cell)];
    let direction = thieves.directions[at(victim)];
    thieves.caught |= 1 << victim;
    thieves.play_round(&RIGHT, &Stand { cell, catches, ..Stand::default() }, 0);
    let ahead = |&from: &Cell| Some(RIGHT.tagger_steps[at(from)][usize::from(direction)]).filter(|&to| to != OFF);
    let line: Vec<_> = iter::successors(ahead(&cell), ahead).collect();
    let is_held = |cell: Cell| !thieves.is_caught(thieves.grid[at(cell)]);
    let pattern = line.iter().fold(1, |pattern, &cell| pattern << 1 | u8::from(is_held(cell)));
    let branches: Vec<_> = (1..)
        .zip(line.iter().copied())
        .filter(|&(_, to)| is_held(to))
        .map(|(distance, to)| {
            let (total, mut facts) = best_lines(thieves, to, catches + 1);
            facts.extend([
                ("from, to", cell, to),
                ("line, distance", pattern, distance),
                ("turn, distance", catches, distance),
            ]);
            (total, facts)
        })
        .collect();
    let Some(best) = branches.iter().map(|branch| branch.0).max() else {
        let room = line.len() as u8;
        return (
            victim.into(),
            vec![("end: facing", direction, room), ("end: cell", cell, 0), ("end: catches", catches, 0)],
        );
    };
    (
        Score::from(victim) + best,
        shared_facts(branches.into_iter().filter(|branch| branch.0 == best).map(|branch| branch.1)),
    )
}
