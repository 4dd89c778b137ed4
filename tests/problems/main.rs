//! Puzzle files and their input language.

mod bugs;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod conclusions;
mod constructs;
mod conventions;
mod discovery;
mod functions;
mod generation;
mod guessing;
mod interactive;
mod language;
mod optimisation;
mod own_programs;
mod packages;
mod samples;
mod shrinking;
mod statements;
mod stored_tests;
mod subtasks;
mod verdicts;

#[test]
fn large_failing_cases_of_every_shape_shrink_to_the_smallest_in_few_attempts() {
    for bug in bugs::BUGS {
        let result = bug.shrink_large_cases(100);
        assert!(result.reached_smallest >= 95, "{}: {} of 100; {:?}", bug.name, result.reached_smallest, result.missed);
        assert!(result.median_attempts < 250, "{}: {} attempts", bug.name, result.median_attempts);
    }
}
