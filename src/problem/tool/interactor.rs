//! Lets a program talk to the interactor, and decides which of them failed.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::ending::{has_crashed, is_refusal, last_words, prints_rejection, shows};
use super::{ANSWER_FILE, Convention, OUTPUT_FILE, Tool, on_case};
use crate::exec::{
    Bounds, Ending, Exchange, Executor, Failure, INPUT_FILE, Interaction, Job, Message, Recording, Rigor, Run, Sharing,
    Side,
};
use crate::problem::Transcript;
use crate::puzzle::{Case, Credit};
use crate::text::excerpt;
use crate::{Answer, Error, Result};

/// A program that has timed out runs again for this long, to show how its exchange begins.
const GLIMPSE: Duration = Duration::from_millis(200);
/// What runtimes say when a line that they were told to read never comes.
const END_OF_INPUT_SIGNS: [&str; 3] = ["\nEOFError", "NoSuchElementException", "UnexpectedEof"];
/// What they say of a line that is not what they were told to read.
const MALFORMED_SIGNS: [&str; 5] =
    ["\nValueError", "\nIndexError", "InputMismatchException", "NumberFormatException", "ParseIntError"];
/// What an interactor may well have answered last, and logged, with no fault of the program.
const REPLIES: &[u8] = b"no No NO false False FALSE";
pub(super) const DEADLOCK: &str = "deadlock: the program and the interactor each waited for the other; flush the output after \
                        every line, and read no further than the reply";

/// What a program did wrong.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Fault {
    Failed(Failure),
    Rejected(String),
    /// The interactor crashed as on a malformed line, which may also be a fault of its own.
    Unreadable(String),
}

/// How a program did with the interactor.
pub(crate) struct Dialogue {
    /// The program's, with the interactor's output file as its `stdout`.
    pub run: Run,
    pub fault: Option<Fault>,
    /// What the interactor gave it.
    pub credit: Option<Credit>,
    /// Whether it failed, though another run of the same case passed.
    pub is_flaky: bool,
    /// Of a failure, unless it was only screened.
    pub transcript: Option<Transcript>,
}

pub(crate) struct Interactor {
    pub tool: Tool,
    /// Whether an exchange has been long.
    is_talkative: AtomicBool,
}

impl Interactor {
    pub fn new(tool: Tool) -> Self {
        Self { tool, is_talkative: false.into() }
    }

    /// Lets it talk to `program`, whose `job` must not hold the case. Its own failure is an error.
    pub fn interact(
        &self,
        (program, job): (&dyn Executor, Job),
        case: &Case,
        answer: Option<&Answer>,
        rigor: Rigor,
    ) -> Result<Dialogue> {
        let (peer, answer) = (self.tool.executor()?, answer.map(Answer::to_bytes).unwrap_or_default());
        let (arguments, message_files) = self.tool.judge_arguments(case);
        let peer_job = Job {
            arguments: &arguments,
            files: &[(INPUT_FILE, case.bytes()), (ANSWER_FILE, &answer)],
            collect: if self.tool.convention == Convention::Testlib { &[OUTPUT_FILE] } else { message_files },
            ..Job::default()
        };
        let once = |job: Job, sharing, recording| -> Result<_> {
            let mut seen = program.interact(job, peer, peer_job, sharing, recording)?;
            let exchange = std::mem::take(&mut seen.exchange);
            self.is_talkative.fetch_or(exchange.is_long(), Relaxed);
            Ok((
                self.blame(&seen, program.bounds()).map(|fault| fault.or_else(|| self.parting_refusal(&exchange))),
                seen,
                (recording != Recording::Off).then_some(Transcript(exchange)),
            ))
        };
        let timed_out = |blame: &Result<Option<Fault>>, seen: &Interaction| match blame {
            Ok(fault) => matches!(fault, Some(Fault::Failed(Failure::Time(_)))) && !seen.deadlock,
            Err(_) => seen.peer.ending.is_timeout(),
        };

        // Once an exchange has been long, only failures are recorded.
        let records = rigor == Rigor::Verdict && !self.is_talkative.load(Relaxed);
        let (mut blame, mut seen, mut transcript) =
            once(job, Sharing::Shared, if records { Recording::IfShort } else { Recording::Off })?;
        let is_long = transcript.as_ref().is_some_and(|transcript| transcript.0.is_long());
        // On a busy machine, both sides of a deadlock may only be waiting for the recorder.
        if (seen.deadlock && records) || (is_long && seen.first == Side::Program && seen.run.ending == Ending::OverWall)
        {
            let was_deadlock = seen.deadlock;
            (blame, seen, _) = once(job, Sharing::Shared, Recording::Off)?;
            transcript = transcript.filter(|_| was_deadlock && seen.deadlock);
        }
        if timed_out(&blame, &seen) && rigor != Rigor::Screen && job.cpu_limit.is_none() {
            // Only a run with the machine to itself, and no recorder in its way, can time out.
            (blame, seen, _) = once(job, Sharing::Alone, Recording::Off)?;
        }
        let mut is_flaky = false;
        if blame.is_err() || (blame != Ok(None) && rigor != Rigor::Screen) {
            let is_slow = seen.deadlock || timed_out(&blame, &seen);
            if !is_slow || (transcript.is_none() && seen.run.ending.is_timeout()) {
                let cpu_limit = if is_slow { Some(GLIMPSE) } else { job.cpu_limit };
                let (again, _, recorded) = once(Job { cpu_limit, ..job }, Sharing::Shared, Recording::Whole)?;
                is_flaky = again == Ok(None);
                transcript = transcript.or(recorded.filter(|_| !is_flaky));
            }
        }
        let fault = blame.map_err(|error| explained(error, transcript.as_ref(), case))?;
        let credit = match (self.tool.objection(&seen.peer), &fault) {
            (_, Some(Fault::Failed(_))) | (Err(_), _) => None,
            (Ok(Some(objection)), _) => objection.credit,
            (Ok(None), _) => self.tool.written_credit(&seen.peer).map_err(|error| explained(error, None, case))?,
        };
        let output = seen.peer.collected.pop().flatten().filter(|_| self.tool.convention == Convention::Testlib);
        let run = Run { stdout: output.unwrap_or_default(), ..seen.run };
        Ok(Dialogue { run, transcript: transcript.filter(|_| fault.is_some()), fault, credit, is_flaky })
    }

    /// Some interactors tell only the program that it was wrong, and exit with 0. A Kattis package's is taken at its status.
    fn parting_refusal(&self, exchange: &Exchange) -> Option<Fault> {
        let messages = if exchange.end.is_empty() { &exchange.start } else { &exchange.end };
        let [.., asked, Message { from: Side::Peer, bytes }] = &messages[..] else { return None };
        let reply = last_line(bytes);
        // As on Codeforces, where -1 after a final answer means that it was wrong.
        let refuses_answer = reply == b"-1" && last_line(&asked.bytes).starts_with(b"!");
        let is_refusal = self.tool.convention == Convention::Testlib && (refuses_answer || is_refusal(reply, REPLIES));
        is_refusal
            .then(|| Fault::Rejected(format!("the interactor rejects it (its last reply is \"{}\")", excerpt(reply))))
    }

    /// Blames the side that failed first, as the other's failure may only follow from that.
    fn blame(&self, seen: &Interaction, bounds: &Bounds) -> Result<Option<Fault>> {
        let Interaction { run, peer, first, deadlock, .. } = seen;
        let timeout = |words: String| Ok(Some(Fault::Failed(Failure::Time(words))));
        let failure = Failure::of(run, bounds).map(Fault::Failed);
        if *deadlock {
            return timeout(DEADLOCK.to_owned());
        } else if *first == Side::Program && failure.is_some() {
            return Ok(failure);
        } else if *first == Side::Program && shows(peer, &END_OF_INPUT_SIGNS) && peer.ending == Ending::Exited(1) {
            return Ok(Some(Fault::Rejected("it ended while the interactor was waiting for more".to_owned())));
        } else if *first == Side::Peer && peer.ending == Ending::OverCpu && run.usage.cpu > peer.usage.cpu / 8 {
            // Both were busy, and the interactor is the slower of the two.
            return timeout("it was still asking when the interactor's time ran out".to_owned());
        }
        self.tool.check_limits(peer)?;
        if prints_rejection(peer, REPLIES) {
            return Ok(Some(Fault::Rejected(format!("the interactor rejects it ({})", last_words(peer)))));
        } else if has_crashed(peer) && shows(peer, &MALFORMED_SIGNS) {
            return Ok(Some(Fault::Unreadable(format!(
                "the interactor cannot read its output ({})",
                last_words(peer)
            ))));
        }
        let note =
            (*first == Side::Program).then_some("The program had ended by then, which an interactor must allow for.");
        let objection = self.tool.objection(peer).map_err(|error| note.into_iter().fold(error, Error::noting))?;
        Ok(match objection.filter(|objection| !objection.is_full_score()) {
            Some(objection) => Some(Fault::Rejected(format!("the interactor rejects it ({})", objection.why))),
            None => failure,
        })
    }
}

fn last_line(text: &[u8]) -> &[u8] {
    text.trim_ascii().rsplit(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii()
}

/// The interactor's own failure. It has no kind, so that nobody takes it for the reference's.
fn explained(error: Error, transcript: Option<&Transcript>, case: &Case) -> Error {
    on_case(transcript.iter().fold(Error::new(error), |error, said| error.noting(said.text().trim_end())), case)
}
