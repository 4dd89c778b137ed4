//! Feeds each invariant a breach.

use std::sync::atomic::{AtomicU8, Ordering};

use super::*;
use crate::builtin::dice_yut::{DiceYut, Rolls, replay::Game, search};
use crate::{Result, Solver};

const SAMPLE: Rolls = Rolls([1, 2, 3, 4, 1, 2, 3, 4, 1, 2]);

fn checked(tamper: impl FnOnce(&mut Claims<'_>), tamper_trace: fn(&mut Vec<Placement>), choices: &[u8]) -> Invariant {
    let (answer, line) = search::best_line(&SAMPLE);
    let trace = |line: &[u8]| {
        let mut trace = search::trace(&SAMPLE, line);
        tamper_trace(&mut trace);
        trace
    };
    let mut claims = Claims { answer, line: &line, others: &[], bounds: 0..=284, trace: &trace };
    tamper(&mut claims);
    check(&Game::new(&SAMPLE), &claims, choices)
}

#[track_caller]
fn assert_breach(held: Invariant, words: &str) {
    let breach = held.unwrap_err();
    assert!(breach.contains(words), "{breach}");
}

#[test]
fn true_claims_hold() {
    assert_eq!(checked(|_| (), |_| (), &[3, 1, 4, 1, 5]), Ok(()));
}

#[test]
fn false_answers_are_breaches() {
    assert_breach(checked(|claims| claims.others = &[("plain", 191)], |_| (), &[]), "plain gives 191");
    assert_breach(checked(|claims| claims.bounds = 0..=189, |_| (), &[]), "outside its bounds");
    assert_breach(checked(|claims| claims.answer += 1, |_| (), &[]), "worth 190, not 191");
}

#[test]
fn illegal_and_unfinished_lines_are_breaches() {
    assert_breach(checked(|claims| claims.line = &[0, 0, 1], |_| (), &[]), "move 3: the cell ahead");
    assert_breach(checked(|claims| claims.line = &[0, 0], |_| (), &[]), "the game is not over");
}

#[test]
fn a_better_line_is_a_breach() {
    let poor = Game::new(&SAMPLE).steered_line(&[0, 1, 2, 3, 0, 1, 2, 3, 0, 1]);
    let answer = Game::new(&SAMPLE).replay(&poor).unwrap();
    let trace = |line: &[u8]| search::trace(&SAMPLE, line);
    let claims = Claims { answer, line: &poor, others: &[], bounds: 0..=284, trace: &trace };
    assert_breach(check(&Game::new(&SAMPLE), &claims, &[]), "beats the answer");
}

#[test]
fn unsound_positions_are_breaches() {
    assert_breach(checked(|_| (), |trace| trace[4].truncate(3), &[]), "lost or doubled");
    assert_breach(checked(|_| (), |trace| trace[0][3].1 = trace[0][0].1, &[]), "pieces 0 and 3 share a cell");
    assert_breach(checked(|_| (), |trace| trace[0][0].1 = Some(9), &[]), "on different cells");
    assert_breach(checked(|_| (), |trace| trace.truncate(5), &[]), "refused a legal move");
}

/// Generates `first` as the first roll, adding `drift` each time, and always writes the tenth as 1.
struct Faulty {
    first: AtomicU8,
    drift: u8,
    tenth: u8,
}

impl Puzzle for Faulty {
    type Case = Rolls;

    fn name(&self) -> &str {
        "faulty"
    }

    fn generate(&self, _: &Draw<'_>) -> Result<Rolls> {
        Ok(Rolls([self.first.fetch_add(self.drift, Ordering::Relaxed), 1, 1, 1, 1, 1, 1, 1, 1, self.tenth]))
    }

    fn parse(&self, text: &str) -> Result<Rolls> {
        DiceYut.parse(text)
    }

    fn write(&self, case: &Rolls, out: &mut Vec<u8>) {
        let mut written = *case;
        written.0[9] = 1;
        DiceYut.write(&written, out);
    }

    fn solvers(&self) -> Vec<Box<dyn Solver<Rolls>>> {
        Vec::new()
    }
}

#[test]
fn faulty_generators_and_writers_are_breaches() {
    let generated = |first: u8, drift, tenth| {
        generates_soundly(&Faulty { first: first.into(), drift, tenth }, &Draw::new("default", 0, 1))
    };
    assert_eq!(generated(1, 0, 1), Ok(()));
    assert_breach(generated(6, 0, 1), "is not valid");
    assert_breach(generated(1, 1, 1), "two different cases");
    assert_breach(generated(1, 0, 2), "reads back as another case");
}
