//! What a run has shown, from its tallies.

use super::saved::{SavedRun, SavedSolution};
use super::tally::Tally;
use crate::Verdict;
use crate::puzzle::{Assumption, Ruling};
use crate::text::{count, grouped};

impl SavedRun {
    /// Of the cases that are done.
    pub fn ruling(&self) -> Ruling {
        let open = self.tallies().flat_map(|(_, solution, tally)| self.open_assumptions(solution, tally));
        Ruling::new(self.failures() > self.disagreements(), open)
    }

    /// How many failures rest on an assumption.
    fn disagreements(&self) -> u64 {
        self.tallies().map(|(_, _, tally)| tally.assumed_failures).sum()
    }

    fn open_assumptions(&self, solution: &SavedSolution, tally: &Tally) -> Vec<Assumption> {
        let wants_answers = !self.manifest.plan.no_reference;
        let is_open = |(assumption, rows): (&Assumption, &u64)| match assumption {
            // Nothing may be the right answer to some cases, but hardly to all.
            Assumption::NothingPrinted => *rows == tally.verdicts[Verdict::Ac as usize],
            Assumption::Majority => wants_answers || tally.assumed_failures > 0,
            _ => true,
        };
        let mut open = Vec::from_iter(tally.assumptions.iter().filter(|&entry| is_open(entry)).map(|(&kind, _)| kind));
        // A problem's own solver has no hash, and its unchecked rows are the reference's.
        let is_program = !solution.hash.is_empty();
        if is_program && wants_answers && tally.verdicts[Verdict::Ref as usize] > 0 {
            open.push(Assumption::Unchecked);
        }
        open
    }

    /// Such as "2 failures in 100 cases".
    pub fn finding(&self) -> String {
        let disagreements = self.disagreements();
        let found = match (self.failures().saturating_sub(disagreements), disagreements) {
            (0, 0) => "no failures".to_owned(),
            (failures, 0) => count(failures, "failure"),
            (0, _) => count(disagreements, "disagreement"),
            (failures, _) => format!("{} and {}", count(failures, "failure"), count(disagreements, "disagreement")),
        };
        let share =
            if self.cases_done() < self.cases() { format!(" of {}", grouped(self.cases())) } else { String::new() };
        format!("{found} in {}{share}", count(self.cases_done(), "case"))
    }
}
