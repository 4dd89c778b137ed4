//! What must hold of every case of a built-in puzzle, whichever puzzle it is.
//!
//! The fuzz targets, the property tests and `run --check` all come here.

use std::ops::RangeInclusive;

use crate::{Draw, Puzzle};

/// Whether an invariant holds; `Err` describes the breach.
pub(crate) type Invariant = Result<(), String>;

/// Every piece of a position by its number, with its cell, or `None` where it is off the board.
pub(crate) type Placement = Vec<(u8, Option<u8>)>;

/// A game under a replay checker's rules. A move is a piece or a cell, by number.
pub(crate) trait Replay: Clone {
    /// Makes the move, or says why it is illegal and changes nothing.
    fn play(&mut self, choice: u8) -> Invariant;
    fn legal_moves(&self) -> Vec<u8>;
    fn score(&self) -> u32;
    fn placement(&self) -> Placement;

    /// The score of `line`, if it is legal and plays the game to its end.
    fn replay(mut self, line: &[u8]) -> Result<u32, String> {
        for (number, &choice) in line.iter().enumerate() {
            self.play(choice).map_err(|cause| format!("move {}: {cause}", number + 1))?;
        }
        if self.legal_moves().is_empty() { Ok(self.score()) } else { Err("the game is not over".to_owned()) }
    }

    /// A legal, complete line in which `choices` picks each move; the first move once they run out.
    fn steered_line(mut self, choices: &[u8]) -> Vec<u8> {
        let mut line = Vec::new();
        loop {
            let moves = self.legal_moves();
            let choice = usize::from(choices.get(line.len()).copied().unwrap_or(0));
            match moves.get(choice % moves.len().max(1)) {
                Some(&chosen) if self.play(chosen).is_ok() => line.push(chosen),
                _ => return line,
            }
        }
    }
}

/// What the solvers say about one case.
pub(crate) struct Claims<'a> {
    /// The answer of `search`, and the line that it gives for it.
    pub answer: u32,
    pub line: &'a [u8],
    /// The other solvers' answers.
    pub others: &'a [(&'a str, u32)],
    pub bounds: RangeInclusive<u32>,
    /// The position after each move of a line, as the move code of `search` has it.
    pub trace: &'a dyn Fn(&[u8]) -> Vec<Placement>,
}

/// Holds `claims` against the replay checker, also along the rival line that `choices` steers.
pub(crate) fn check(start: &impl Replay, claims: &Claims<'_>, choices: &[u8]) -> Invariant {
    let answer = claims.answer;
    if let Some((solver, other)) = claims.others.iter().find(|(_, other)| *other != answer) {
        return Err(format!("the solvers disagree: search gives {answer}, {solver} gives {other}"));
    }
    if !claims.bounds.contains(&answer) {
        return Err(format!("the answer {answer} is outside its bounds {:?}", claims.bounds));
    }
    let worth = start.clone().replay(claims.line);
    let worth = worth.map_err(|cause| format!("the winning line {:?} does not replay: {cause}", claims.line))?;
    if worth != answer {
        return Err(format!("the winning line {:?} is worth {worth}, not {answer}", claims.line));
    }
    let rival = start.clone().steered_line(choices);
    let rival_score = start.clone().replay(&rival)?;
    if rival_score > answer {
        return Err(format!("the line {rival:?} scores {rival_score} and beats the answer {answer}"));
    }
    [claims.line, &rival].into_iter().try_for_each(|line| positions_are_sound(start, line, &(claims.trace)(line)))
}

fn positions_are_sound(start: &impl Replay, line: &[u8], trace: &[Placement]) -> Invariant {
    let (mut game, pieces) = (start.clone(), start.placement());
    for (index, &choice) in line.iter().enumerate() {
        let breach = |cause: String| format!("after move {} of {line:?}, {cause}", index + 1);
        game.play(choice)?;
        let traced = trace.get(index).ok_or_else(|| breach("search has refused a legal move".to_owned()))?;
        let replayed = game.placement();
        for placement in [traced, &replayed] {
            position_is_sound(placement, &pieces).map_err(breach)?;
        }
        if *traced != replayed {
            return Err(breach("search and replay have the pieces on different cells".to_owned()));
        }
    }
    Ok(())
}

fn position_is_sound(placement: &Placement, at_start: &Placement) -> Invariant {
    if !placement.iter().map(|&(piece, _)| piece).eq(at_start.iter().map(|&(piece, _)| piece)) {
        return Err("a piece is lost or doubled".to_owned());
    }
    for (index, &(piece, cell)) in placement.iter().enumerate() {
        if let Some((other, _)) = placement[..index].iter().find(|&&(_, held)| cell.is_some() && held == cell) {
            return Err(format!("pieces {other} and {piece} share a cell"));
        }
    }
    Ok(())
}

/// The case in judge layout, as text.
pub(crate) fn layout<P: Puzzle>(puzzle: &P, case: &P::Case) -> String {
    crate::puzzle::Case::of(puzzle, case.clone()).text().into_owned()
}

/// A case, once written, is valid and reads back as itself.
pub(crate) fn survives_writing<P: Puzzle<Case: PartialEq>>(puzzle: &P, case: &P::Case) -> Invariant {
    let text = layout(puzzle, case);
    match puzzle.parse(&text) {
        Ok(read) if read == *case => Ok(()),
        Ok(_) => Err(format!("{text:?} reads back as another case")),
        Err(error) => Err(format!("{text:?} is not valid: {error}")),
    }
}

/// A draw gives a valid case, and the same one twice.
pub(crate) fn generates_soundly<P: Puzzle<Case: PartialEq>>(puzzle: &P, draw: &Draw<'_>) -> Invariant {
    let generate = || puzzle.generate(draw).map_err(|error| format!("{draw:?} gives no case: {error}"));
    let case = generate()?;
    if case != generate()? {
        return Err(format!("{draw:?} gives two different cases"));
    }
    survives_writing(puzzle, &case)
}

#[cfg(test)]
mod tests;
