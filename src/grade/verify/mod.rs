//! Checks a whole problem: its files, its tests, its answers, its checker, its programs' verdicts and its time limit.

mod checker;
mod programs;
mod test_set;
mod timing;

use std::fmt::Display;
use std::time::Duration;

use self::programs::Bench;
pub(crate) use self::programs::Judged;

use crate::corpus::{Entry, Item};
use crate::error::{Kind, fail};
use crate::exec::ProgramOptions;
use crate::judge::{Evaluator, Outcome};
use crate::problem::{Checker, Problem, Role, Source, Submission, Subtasks, Tool};
use crate::puzzle::{Assumption, Ruling};
use crate::report::verification::{GridRow, Verification};
use crate::text::duration;
use crate::{Result, Verdict, pipeline};

/// The outputs that are kept for the report: the most bytes of one, and of all.
const LONGEST_OUTPUT: usize = 32_000;
const ALL_OUTPUTS: usize = 128 << 20;

/// Which time limit the programs are held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    /// The problem's own, with any allowances for slow languages. Where it states none, the derived one.
    AsStated,
    /// One for all languages, as in a package: the problem's own, or more if an accepted program needs it.
    OneForAll,
}

pub(crate) enum Tests {
    Own,
    Given(Vec<Entry>),
}

#[derive(Default)]
pub(crate) struct Findings {
    /// What is wrong with the tests and the problem's own programs. [`Verified::summary`] adds the wrong verdicts.
    pub faults: Vec<String>,
    pub remarks: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Verified {
    /// The tests that no validator rejected, with their answers.
    pub items: Vec<Item>,
    names: Vec<String>,
    /// Whether a format or a validator has seen them.
    pub are_validated: bool,
    pub programs: Vec<Judged>,
    pub findings: Findings,
    /// What the programs were held to, before any allowance.
    pub limit: Duration,
    proposal: Option<Duration>,
    is_limit_a_stand_in: bool,
    /// Whether the judge would check more than we could.
    is_incomplete: bool,
}

impl Findings {
    fn warn(&mut self, warning: impl Display) {
        self.remarks.push(format!("warning: {warning}"));
    }
}

fn first_line(error: &impl Display) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

fn time(time: Duration) -> String {
    duration(time.as_nanos() as u64)
}

/// An error as a fault of the problem, unless the user has interrupted.
fn as_fault<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.kind() == Kind::Interrupted => Err(error),
        result => Ok(result.map_err(|error| error.to_string())),
    }
}

/// Calls `tick` with the number of all runs after each.
pub(crate) fn verify(
    problem: &Problem<'_>,
    tests: Tests,
    options: &ProgramOptions,
    rule: Limit,
    tick: &(dyn Fn(u64) + Sync),
) -> Result<Verified> {
    if problem.objective().is_some() {
        fail!("{} has no right answers to check; `run` scores its solutions", problem.name);
    }
    let evaluator = Evaluator::new(problem, None)?;
    let audit = &problem.material.audit;
    let mut verified = Verified {
        are_validated: problem.inputs.rules_source() == Source::Stated,
        is_incomplete: audit.is_incomplete,
        ..Verified::default()
    };
    let findings = &mut verified.findings;
    findings.faults.clone_from(&audit.faults);
    audit.warnings.iter().for_each(|warning| findings.warn(warning));
    if !verified.are_validated {
        findings.warn("no validator has seen the tests");
    }
    let Some(mut programs) = build(&evaluator, options, findings)? else { return Ok(verified) };
    let items = test_set::load(&evaluator, tests, findings)?;
    let groups = problem.subtasks().map(Subtasks::leaves).unwrap_or_default();
    let empty = groups.iter().filter(|group| group.members.is_empty());
    findings.faults.extend(empty.map(|group| format!("the group {} has no test", group.name)));
    let names = Vec::from_iter(items.iter().map(|item| item.label.to_string()));
    // A flag may have replaced the checker that could not be run.
    let lacks_checker = audit.lacks_checker && matches!(problem.judging.checker, Checker::Function(_));
    if lacks_checker || problem.judging.obstacle.is_some() || items.is_empty() {
        return Ok(Verified { items, names, ..verified });
    }
    checker::check(&evaluator, &items, findings)?;

    let runs = items.len() * programs.len();
    let kept_output_bytes = LONGEST_OUTPUT.min(ALL_OUTPUTS / runs.max(1));
    let bench =
        Bench { evaluator: &evaluator, items: &items, names: &names, kept_output_bytes, tick: &|| tick(runs as u64) };
    let limit = timing::judge_programs(&bench, &mut programs, options, rule, findings)?;
    programs.iter_mut().try_for_each(|program| program.add_up_points(&bench))?;
    for program in programs.iter().filter(|program| program.complaint(&names).is_none()) {
        program.hidden_failure(&names).iter().for_each(|warning| findings.warn(warning));
    }
    if !limit.is_stand_in {
        test_set::check_answers(&evaluator, &items, &programs, findings)?;
    }
    Ok(Verified {
        items,
        names,
        programs,
        limit: limit.used,
        proposal: limit.proposed,
        is_limit_a_stand_in: limit.is_stand_in,
        ..verified
    })
}

/// Builds the solutions, and the programs that judge them. `None` if one of the latter cannot be built.
fn build(evaluator: &Evaluator<'_>, options: &ProgramOptions, findings: &mut Findings) -> Result<Option<Vec<Judged>>> {
    enum Job<'a> {
        Tool(&'a Tool),
        Solution(Box<Submission>),
    }
    let problem = evaluator.problem;
    let tools = problem.tools().filter(|tool| !matches!(tool.role, Role::Generator | Role::Reference)).map(Job::Tool);
    let solutions = super::programs::with_reference(problem).into_iter().map(Box::new).map(Job::Solution);
    let build = |job| match job {
        Job::Tool(tool) => Ok((false, as_fault(tool.prepare().map(|()| None))?)),
        Job::Solution(submission) => Ok((true, as_fault(Judged::build(evaluator, *submission, options).map(Some))?)),
    };
    let mut programs = Vec::new();
    let mut can_judge = true;
    for (is_solution, built) in pipeline::map(Vec::from_iter(tools.chain(solutions)), build)? {
        can_judge &= is_solution || built.is_ok();
        match built {
            Ok(program) => programs.extend(program),
            Err(fault) => findings.faults.push(fault),
        }
    }
    Ok(can_judge.then_some(programs))
}

impl Verified {
    pub fn verdict(&self, program: &Judged) -> Verdict {
        program.verdict(&self.names)
    }

    /// What is wrong with a program's verdicts, if anything.
    pub fn complaint(&self, program: &Judged) -> Option<String> {
        program.complaint(&self.names)
    }

    /// What a complaint about this program rests on, if it is not certain.
    fn assumption(&self, program: &Judged) -> Option<Assumption> {
        let verdict = self.verdict(program);
        let could_be_slow = program.submission.expected.verdicts.contains(&Verdict::Tle) && verdict == Verdict::Ac;
        if self.is_limit_a_stand_in && program.trouble.is_none() && (verdict == Verdict::Tle || could_be_slow) {
            return Some(Assumption::TimeLimit);
        }
        // A limit that is derived by the package's own rule is no stand-in.
        let assumption = program.decisive(&self.names)?.1.assumption;
        assumption.filter(|&assumption| assumption != Assumption::TimeLimit)
    }

    pub fn summary(&self) -> (Verification, Ruling) {
        let mut summary = Verification {
            faults: self.findings.faults.clone(),
            remarks: self.findings.remarks.clone(),
            proposed_time_limit_ns: self.proposal.map(|limit| limit.as_nanos() as u64),
            ..Verification::default()
        };
        let mut assumptions = Vec::from_iter(self.is_incomplete.then_some(Assumption::LeftOut));
        if self.is_limit_a_stand_in && !self.is_incomplete {
            assumptions.push(Assumption::TimeLimit);
        }
        let mut rows = Vec::new();
        for program in &self.programs {
            let complaint = self.complaint(program);
            let cell = |outcome: &Option<Outcome>| {
                outcome.as_ref().map(|outcome| (outcome.verdict, outcome.cpu_ns.unwrap_or(0)))
            };
            rows.push(GridRow {
                name: program.submission.name.clone(),
                expected: program.expectation(),
                verdict: program.overall.unwrap_or(self.verdict(program)),
                is_as_expected: complaint.is_none(),
                cells: program.outcomes.iter().map(cell).collect(),
                time_limit_ns: Some(program.limit.as_nanos() as u64),
                points: program.total.as_ref().map(|total| total.points),
            });
            match (complaint, self.assumption(program)) {
                (Some(complaint), Some(assumption)) => {
                    summary.remarks.push(format!("undecided: {complaint}"));
                    assumptions.push(assumption);
                }
                (complaint, _) => summary.faults.extend(complaint),
            }
        }
        summary.set_grid(self.names.clone(), rows);
        let ruling = Ruling::new(!summary.faults.is_empty(), assumptions);
        (summary, ruling)
    }
}
