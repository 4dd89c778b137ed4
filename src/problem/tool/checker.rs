//! A program that judges outputs. It is tried on wrong ones before its word is taken.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use super::ending::{Objection, has_crashed, last_words, prints_rejection};
use super::near_misses::{near_misses, own_words};
use super::{ANSWER_FILE, Convention, GARBLED, OUTPUT_FILE, Tool, on_case};
use crate::error::fail;
use crate::exec::{Ending, INPUT_FILE, Job, Run};
use crate::puzzle::{Assumption, Case, Credit, Judgement};
use crate::text::{excerpt, printable, words};
use crate::{Answer, Error, Result};

/// A checker that reads the answer file objects beside one of these: it cannot parse the first, the second says that there
/// is a solution, and the third is a better optimum than a failed read leaves.
const DECOY_ANSWERS: [&[u8]; 3] = [GARBLED, b"YES\n", b"999999999\n"];
const HOW_TO_SIGNAL: &str = "It must exit with 0 to accept and 1 to reject, or print 1 and 0 as a CMS checker does.";
/// A checker that has only crashed on wrong outputs is tried on well-formed ones for so many cases.
const NEAR_MISS_TRIALS: u32 = 8;
/// With this status, testlib says that the answer file or the checker itself is at fault.
const TESTLIB_FAIL: Ending = Ending::Exited(3);

pub(crate) struct CheckerProgram {
    pub tool: Tool,
    /// Whether an answer file is only for it to read, and need not be a right output, as in Kattis packages.
    pub takes_hints: bool,
    /// Known once it has been seen to tell an output from wrong ones.
    signal: OnceLock<Signal>,
    /// Whether it has been seen to take the output before the answer.
    has_known_order: AtomicBool,
    /// Zero once it has been seen to reject a well-formed output, or any output without crashing.
    trials_left: AtomicU32,
    gives_partial_credit: OnceLock<bool>,
}

/// How a checker gives its verdict.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Signal {
    ExitStatus,
    /// It exits with 0 and prints a score, of which `full` accepts. CMS gives its checkers the answer before the output.
    Score {
        full: f64,
        answer_comes_first: bool,
    },
}

/// What one run of a checker said.
enum Reply {
    Accepts(Option<Credit>),
    Objects(Objection),
    /// With its last words.
    Crashes(String),
    /// It neither accepted nor rejected.
    Fails(Error, Ending),
}

/// The number with which its standard output begins, if it ended normally.
fn printed_score(run: &Run) -> Option<f64> {
    let first = words(&run.stdout).next().filter(|_| run.ending == Ending::Exited(0))?;
    str::from_utf8(first).ok()?.parse().ok().filter(|score: &f64| score.is_finite())
}

impl CheckerProgram {
    pub fn new(tool: Tool) -> Self {
        Self {
            tool,
            takes_hints: false,
            signal: OnceLock::new(),
            has_known_order: false.into(),
            trials_left: NEAR_MISS_TRIALS.into(),
            gives_partial_credit: OnceLock::new(),
        }
    }

    /// With no `expected`, the output is left unchecked if the checker turns out to need an answer for this case.
    pub fn judge(&self, case: &Case, expected: Option<&Answer>, output: &Answer) -> Result<Judgement> {
        let output = output.to_bytes();
        let judged = match expected {
            Some(expected) => self.judge_against(case, &expected.to_bytes(), &output),
            None => self.judge_alone(case, &output),
        };
        judged.map_err(|error| on_case(error, case))
    }

    /// Whether it rejects this output. For a Kattis package's own checker a crash is an error, as on that judge.
    pub fn rejects_cleanly(&self, case: &Case, expected: Option<&Answer>, output: &Answer) -> Result<bool> {
        if let Some(expected) = expected
            && self.find_signal(case, &expected.to_bytes())?.is_none()
        {
            // The caller names each wrong output that it accepts, and goes on to look for other faults.
            let _ = self.signal.set(Signal::ExitStatus);
        }
        let (Some(expected), true) = (expected, self.takes_hints) else {
            return Ok(self.judge(case, expected, output)?.is_rejected());
        };
        match self.ask(Signal::ExitStatus, case, &expected.to_bytes(), &output.to_bytes())? {
            Reply::Accepts(_) => Ok(false),
            Reply::Objects(objection) if objection.is_deliberate => Ok(true),
            Reply::Objects(Objection { why, .. }) | Reply::Crashes(why) => Err(self.tool.failure(why)),
            Reply::Fails(error, _) => Err(error),
        }
    }

    /// Whether a package's checker objects to an answer beside itself, by a verdict or by an assertion.
    pub fn refuses_answer(&self, case: &Case, answer: &Answer) -> Result<bool> {
        let answer = answer.to_bytes();
        let reply = self.ask(Signal::ExitStatus, case, &answer, &answer).map_err(|error| on_case(error, case))?;
        Ok(matches!(reply, Reply::Objects(Objection { credit: None, .. })))
    }

    /// If it has been seen to print a score: the full one, and whether it takes the answer before the output.
    pub fn printed_score(&self) -> Option<(f64, bool)> {
        match self.signal.get()? {
            Signal::ExitStatus => None,
            &Signal::Score { full, answer_comes_first } => Some((full, answer_comes_first)),
        }
    }

    fn judge_against(&self, case: &Case, answer: &[u8], output: &[u8]) -> Result<Judgement> {
        let signal = self.signal(case, answer)?;
        if signal == Signal::ExitStatus {
            self.check_order(case, answer)?;
        }
        let objection = match self.ask(signal, case, answer, output)? {
            Reply::Accepts(credit) => return Ok(Judgement { credit, ..Judgement::ACCEPTED }),
            Reply::Objects(objection) if self.takes_hints && objection.is_deliberate => {
                return Ok(rejection(objection));
            }
            Reply::Objects(objection) => objection,
            Reply::Crashes(why) => Objection { why, credit: None, is_deliberate: false },
            Reply::Fails(error, _) => return Err(error),
        };
        // A broken checker ends just as one that rejects, but it does so for the right answer too.
        match self.ask(signal, case, answer, answer)? {
            Reply::Accepts(_) => Ok(rejection(objection)),
            // A checker that scores every output gives the answer its full score.
            Reply::Objects(Objection { credit: Some(Credit::Points(full @ 1.0..)), .. }) => {
                Ok(match objection.credit {
                    Some(Credit::Points(points)) => {
                        let judgement = if points >= full { Judgement::ACCEPTED } else { rejection(objection) };
                        Judgement { credit: Some(Credit::OutOf { points, full }), ..judgement }
                    }
                    _ => rejection(objection),
                })
            }
            Reply::Objects(best) if best.is_full_score() && objection.is_full_score() => {
                Ok(Judgement { credit: best.credit, ..Judgement::ACCEPTED })
            }
            Reply::Objects(best) if best.is_full_score() => Ok(rejection(objection)),
            Reply::Objects(own) => fail!("{} rejects the expected answer itself ({})", self.tool.name(), own.why),
            Reply::Crashes(why) => Err(self.tool.failure(why).noting("It was checking the expected answer itself.")),
            Reply::Fails(error, _) => Err(error),
        }
    }

    /// An output that passes beside every decoy owes nothing to the answer file, and one that fails even as its own
    /// answer is wrong whatever the answer. Any other needs a real answer.
    fn judge_alone(&self, case: &Case, output: &[u8]) -> Result<Judgement> {
        let signal = self.signal(case, output)?;
        let accepts = |reply: &Reply| match reply {
            Reply::Objects(objection) => objection.is_full_score(),
            reply => matches!(reply, Reply::Accepts(_)),
        };
        let mut decoys = DECOY_ANSWERS.iter().map(|decoy| self.ask(signal, case, decoy, output));
        let Some(first_doubt) = decoys.find(|reply| !reply.as_ref().is_ok_and(accepts)) else {
            return Ok(Judgement::ACCEPTED);
        };
        first_doubt?;
        if self.takes_hints {
            // No output can stand in for a hint.
            return Ok(Judgement::UNCHECKED);
        }
        match self.ask(signal, case, output, output)? {
            reply if accepts(&reply) => Ok(Judgement::UNCHECKED),
            Reply::Objects(objection) => Ok(rejection(objection)),
            Reply::Crashes(why) => Ok(Judgement { assumption: Some(Assumption::CheckerCrashed), ..rejected_for(&why) }),
            Reply::Fails(error, TESTLIB_FAIL) if self.tool.convention == Convention::Testlib => {
                Ok(Judgement { assumption: Some(Assumption::CheckerCrashed), ..rejected_for(error.cause()) })
            }
            Reply::Fails(error, _) => Err(error.noting("With no reference, that output was its answer file too.")),
            Reply::Accepts(_) => Ok(Judgement::UNCHECKED),
        }
    }

    fn signal(&self, case: &Case, right: &[u8]) -> Result<Signal> {
        let Some(signal) = self.find_signal(case, right)? else {
            let name = self.tool.name();
            fail!("{name} accepts even an empty output and garbled text, so it checks nothing\n{HOW_TO_SIGNAL}")
        };
        if signal == Signal::ExitStatus && !self.takes_hints {
            self.try_near_misses(case, right)?;
        }
        Ok(signal)
    }

    /// Refuses one that tells a wrong output from the right one only in words. A crash on garbled text can hide that.
    fn try_near_misses(&self, case: &Case, right: &[u8]) -> Result<()> {
        if self.trials_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err() {
            return Ok(());
        }
        let is_accepted = |run: &Run| matches!(self.tool.objection(run), Ok(None));
        let own = self.run(case, right, right)?;
        let mut complaint = None;
        for wrong in near_misses(right).iter().filter(|_| is_accepted(&own)) {
            let run = self.run(case, right, wrong)?;
            if !is_accepted(&run) {
                self.trials_left.store(0, Relaxed);
                return Ok(());
            }
            let shown = [case.bytes(), right, wrong];
            if own_words(&run, &shown) != own_words(&own, &shown) {
                complaint.get_or_insert_with(|| while_checking(self.tool.printed_refusal(&run), wrong));
            }
        }
        complaint.map_or(Ok(()), |error| Err(error.noting(HOW_TO_SIGNAL)))
    }

    /// Refuses one that checks the witness in the answer file and not that in the output. It takes an answer of several
    /// tokens to tell.
    fn check_order(&self, case: &Case, right: &[u8]) -> Result<()> {
        if self.takes_hints || self.tool.convention != Convention::Testlib || self.has_known_order.load(Relaxed) {
            return Ok(());
        }
        let Some(last_blank) = right.trim_ascii_end().iter().rposition(u8::is_ascii_whitespace) else { return Ok(()) };
        let spoilt = [&right[..=last_blank], GARBLED].concat();
        let accepts = |answer, output| {
            Result::Ok(matches!(self.ask(Signal::ExitStatus, case, answer, output)?, Reply::Accepts(_)))
        };
        if accepts(right, &spoilt)? && !accepts(&spoilt, right)? {
            fail!(
                "{} reads more of its third file than of its second; it gets INPUT OUTPUT ANSWER, in that order",
                self.tool.name()
            );
        }
        self.has_known_order.store(true, Relaxed);
        Ok(())
    }

    /// Finds out how it gives its verdict, by trying wrong outputs beside one that is taken to be right.
    /// `None` if it accepts them all.
    fn find_signal(&self, case: &Case, right: &[u8]) -> Result<Option<Signal>> {
        if let Some(&known) = self.signal.get() {
            return Ok(Some(known));
        } else if self.takes_hints {
            // It is the judge's own, whatever it accepts; `verify` says if that is too much.
            return Ok(Some(Signal::ExitStatus));
        }
        let (garbled, empty) = (self.run(case, right, GARBLED)?, self.run(case, right, b"")?);
        let own = self.run(case, right, right)?;
        let is_accepted = |run: &Run| matches!(self.tool.objection(run), Ok(None));
        let signal = match printed_score(&own) {
            Some(full) if full > 0.0 && (is_accepted(&garbled) || has_crashed(&garbled)) => {
                self.scoring_signal(case, right, full, [&garbled, &empty])?
            }
            // With no answer known, `right` may be a wrong output, which shows nothing yet.
            Some(0.0) if printed_score(&garbled) == Some(0.0) || has_crashed(&garbled) => {
                return Ok(Some(Signal::Score { full: 1.0, answer_comes_first: false }));
            }
            _ => None,
        };
        if [&garbled, &empty].into_iter().any(|run| matches!(self.tool.objection(run), Ok(Some(_)))) {
            self.trials_left.store(0, Relaxed);
        }
        let rejects_one = !is_accepted(&garbled) || !is_accepted(&empty);
        let signal = signal.or(rejects_one.then_some(Signal::ExitStatus));
        Ok(signal.map(|signal| *self.signal.get_or_init(|| signal)))
    }

    /// `None` unless wrong outputs get a lower score than `full`, in one place among its arguments or the other.
    fn scoring_signal(&self, case: &Case, right: &[u8], full: f64, wrong_outputs: [&Run; 2]) -> Result<Option<Signal>> {
        let wrong_answers = [self.run(case, GARBLED, right)?, self.run(case, b"", right)?];
        let is_lower = |run: &Run| printed_score(run).is_some_and(|score| score < full);
        let judges_third = wrong_answers.iter().any(is_lower);
        let judges_second = wrong_outputs.into_iter().any(is_lower);
        // One that crashes on whatever is malformed shows a lower score only later.
        let only_crashes =
            wrong_outputs.into_iter().chain(&wrong_answers).any(has_crashed) && matches!(full, 1.0 | 100.0);
        let answer_comes_first = judges_third || (!judges_second && wrong_answers.iter().any(has_crashed));
        Ok((judges_second || judges_third || only_crashes).then_some(Signal::Score { full, answer_comes_first }))
    }

    fn run(&self, case: &Case, answer: &[u8], output: &[u8]) -> Result<Run> {
        let (arguments, collect) = self.tool.judge_arguments(case);
        let files = [(INPUT_FILE, case.bytes()), (OUTPUT_FILE, output), (ANSWER_FILE, answer)];
        let stdin = if self.tool.convention == Convention::Kattis { output } else { &[] };
        let run = self.tool.run(Job { arguments: &arguments, files: &files, stdin, collect, ..Job::default() });
        run.map_err(|error| while_checking(error, output))
    }

    fn ask(&self, signal: Signal, case: &Case, answer: &[u8], output: &[u8]) -> Result<Reply> {
        let run = match signal {
            Signal::Score { answer_comes_first: true, .. } => self.run(case, output, answer)?,
            _ => self.run(case, answer, output)?,
        };
        Ok(match (self.tool.objection(&run), signal) {
            (Ok(Some(objection)), _) => Reply::Objects(objection),
            (Ok(None), Signal::ExitStatus) if prints_rejection(&run, output) => {
                let error = self.tool.printed_refusal(&run);
                Reply::Fails(error.noting(HOW_TO_SIGNAL), run.ending)
            }
            (Ok(None), Signal::ExitStatus) => {
                let gives_credit = *self.gives_partial_credit.get_or_init(|| self.tool.gives_partial_credit());
                Reply::Accepts(self.tool.written_credit(&run)?.or(gives_credit.then_some(Credit::Share(1.0))))
            }
            (Ok(None), Signal::Score { full, .. }) => match printed_score(&run) {
                Some(score) if score >= full => Reply::Accepts(Some(Credit::Share(1.0))),
                Some(score) => {
                    let said = printable(run.stderr.trim_ascii());
                    let why = format!("score {score} of {full} {}", excerpt(&said)).trim_end().to_owned();
                    Reply::Objects(Objection { why, credit: Some(Credit::Share(score / full)), is_deliberate: true })
                }
                None => Reply::Fails(while_checking(self.tool.failure("it printed no score"), output), run.ending),
            },
            (Err(_), _) if matches!(run.ending, Ending::Signaled(_)) => Reply::Crashes("it crashed".to_owned()),
            (Err(_), _) if has_crashed(&run) => Reply::Crashes(last_words(&run)),
            (Err(error), _) => Reply::Fails(while_checking(error, output), run.ending),
        })
    }
}

fn while_checking(error: Error, output: &[u8]) -> Error {
    error.noting(format_args!("The output that it was checking: {}", excerpt(output)))
}

fn rejected_for(why: &str) -> Judgement {
    Judgement::rejected(format!("the checker rejects it ({})", why.lines().next().unwrap_or_default()))
}

fn rejection(objection: Objection) -> Judgement {
    Judgement { credit: objection.credit, ..rejected_for(&objection.why) }
}
