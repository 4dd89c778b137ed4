//! What must hold for the catalogue of every built-in puzzle.

use std::time::Duration;

use rustc_hash::FxHashSet;

use super::{dice_yut, tag_chess};
use crate::Puzzle;
use crate::builtin::dice_yut::DiceYut;
use crate::builtin::tag_chess::TagChess;
use crate::problem::mistakes::{Catalogue, Likelihood, Score};
use crate::search::naming::{Reply, identify};

pub(crate) trait Modelled: Puzzle {
    const CATALOGUE: &'static dyn Catalogue<Self::Case>;
}

impl Modelled for DiceYut {
    const CATALOGUE: &'static dyn Catalogue<Self::Case> = &dice_yut::mistakes::Mistakes;
}

impl Modelled for TagChess {
    const CATALOGUE: &'static dyn Catalogue<Self::Case> = &tag_chess::mistakes::Mistakes;
}

/// A row of `data/mistakes.csv`.
pub(crate) struct ListedRow<C> {
    pub mistake: usize,
    pub exposing_inputs: usize,
    case: C,
    answers: (Score, Score),
    meaning: String,
}

pub(crate) fn listed_rows<P: Modelled>(puzzle: &P) -> Vec<ListedRow<P::Case>> {
    let mut reader = csv::Reader::from_reader(&include_bytes!("../../data/mistakes.csv")[..]);
    let rows = reader.records().map(Result::unwrap).filter(|row| &row[0] == puzzle.name());
    let rows: Vec<_> = rows
        .map(|row| ListedRow {
            mistake: position_of(catalogue(puzzle), &row[1]),
            exposing_inputs: row[2].parse().unwrap(),
            case: puzzle.parse(&row[4]).unwrap(),
            answers: (row[5].parse().unwrap(), row[6].parse().unwrap()),
            meaning: row[7].to_owned(),
        })
        .collect();
    assert!(rows.len() >= 9);
    rows
}

fn catalogue<P: Modelled>(_: &P) -> &dyn Catalogue<P::Case> {
    P::CATALOGUE
}

fn position_of<C>(catalogue: &dyn Catalogue<C>, name: &str) -> usize {
    catalogue.mistakes().iter().position(|mistake| mistake.name == name).unwrap_or_else(|| panic!("no {name}"))
}

/// The name given to a program that answers as `program` does, from its first failure in the suite.
fn name_for<P: Modelled>(puzzle: &P, program: impl Fn(&P::Case) -> Score) -> Option<&str> {
    let catalogue = catalogue(puzzle);
    let reply = |case: &P::Case| Reply::Printed(program(case).into());
    let failing = catalogue.suite().iter().find(|case| program(case) != catalogue.right_answer(case)).unwrap();
    let mut ask = |cases: &[P::Case]| Ok(cases.iter().map(reply).collect());
    let mistake = identify(catalogue, &[(failing.clone(), reply(failing))], Duration::ZERO, &mut ask).unwrap()?;
    Some(&catalogue.mistakes()[mistake].name)
}

macro_rules! for_both_puzzles {
    ($check:ident) => {
        $check(&DiceYut);
        $check(&TagChess);
    };
}

#[test]
fn listed_mistakes_give_their_listed_answers() {
    fn check<P: Modelled>(puzzle: &P) {
        let catalogue = catalogue(puzzle);
        for row in listed_rows(puzzle) {
            let mistake = &catalogue.mistakes()[row.mistake];
            let answers = (catalogue.right_answer(&row.case), catalogue.answer(row.mistake, &row.case));
            assert_eq!((answers, &mistake.meaning), (row.answers, &row.meaning), "{}", mistake.name);
            assert_eq!(mistake.likelihood, Likelihood::Listed);
        }
    }
    for_both_puzzles!(check);
}

#[test]
fn only_variants_share_a_name() {
    fn check<P: Modelled>(puzzle: &P) {
        let mut names = FxHashSet::default();
        for mistake in catalogue(puzzle).mistakes() {
            assert_eq!(names.insert(&mistake.name), mistake.likelihood != Likelihood::Variant, "{}", mistake.name);
        }
    }
    for_both_puzzles!(check);
}

#[test]
fn every_way_to_write_a_listed_mistake_shows_in_16_cases_and_gets_its_name() {
    fn check<P: Modelled>(puzzle: &P) {
        let catalogue = catalogue(puzzle);
        let listed = catalogue.mistakes().iter().take_while(|mistake| mistake.likelihood <= Likelihood::Variant);
        for (position, mistake) in listed.enumerate() {
            // A program that finds no legal game usually prints its initial best.
            let program = |case: &P::Case| catalogue.answer(position, case).max(0);
            let exposes = |case| program(case) != catalogue.right_answer(case);
            assert!(catalogue.suite()[..16].iter().any(exposes), "{}", mistake.name);
            assert_eq!(name_for(puzzle, program), Some(&*mistake.name));
        }
    }
    for_both_puzzles!(check);
}

#[test]
fn a_program_that_only_resembles_a_mistake_gets_no_name() {
    let mistakes = catalogue(&DiceYut);
    let two_40s = position_of(mistakes, "two-40s");
    let first_exposing =
        mistakes.suite().iter().find(|case| mistakes.answer(two_40s, case) != mistakes.right_answer(case));
    let only_once = |case: &_| match first_exposing {
        Some(first) if first == case => mistakes.answer(two_40s, case),
        _ => mistakes.right_answer(case),
    };
    assert_eq!(name_for(&DiceYut, only_once), None);
    assert_eq!(name_for(&DiceYut, |case| mistakes.answer(two_40s, case) + Score::from(case.0[9] == 5)), None);
}

#[test]
fn a_program_that_times_out_on_every_probe_gets_no_name() {
    let row = &listed_rows(&DiceYut)[0];
    let known = [(row.case, Reply::Printed(row.answers.1.into()))];
    let mut ask = |cases: &[_]| Ok(vec![Reply::Unknown; cases.len()]);
    assert_eq!(identify(catalogue(&DiceYut), &known, Duration::ZERO, &mut ask), Ok(None));
}
