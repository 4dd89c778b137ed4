//! What it means when a validator, checker or interactor ends as it did.

use std::sync::LazyLock;

use regex::Regex;

use super::{Convention, Role, Tool};
use crate::exec::{Ending, Run};
use crate::puzzle::Credit;
use crate::text::{excerpt, printable, read_text, words};
use crate::{Error, Result};

/// With these, a testlib checker means a wrong answer: wrong, badly formed, extra output, cut short.
const TESTLIB_REJECTIONS: [i32; 4] = [1, 2, 4, 8];
const KATTIS_ACCEPTANCE: i32 = 42;
const KATTIS_REJECTION: i32 = 43;
/// The exit status of `quitp`. That of `_pc(n)` is n, so only its words tell.
const TESTLIB_POINTS: i32 = 7;
/// What runtimes print for an uncaught exception, after which they exit as a refusal does.
const CRASH_SIGNS: [&str; 5] =
    ["Traceback (most recent call last)", "SyntaxError: ", "Exception in thread ", "\nNode.js v", "panicked at "];
/// How a tool that has no exit status for it says that it rejects: by the start of a line, or by all of it.
const REFUSING_WORDS: [&str; 8] = ["wa", "wrong", "incorrect", "rejected", "fail", "failed", "invalid", "mismatch"];
const REFUSING_LINES: [&str; 6] = ["false", "no", "ng", "틀렸습니다", "오답", "不正解"];
/// The same as a log tells it, if the two values differ.
static EXPECTED_AND_GOT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^expected:? (-?\w+),? (?:but )?(?:got|found):? (-?\w+)$").expect("the pattern is valid")
});
/// A failed assertion is a deliberate refusal.
const ASSERTION_SIGNS: [&str; 3] = ["\nAssertionError", "java.lang.AssertionError", "\nassertion "];
/// What C's `assert` prints before it aborts, in glibc and elsewhere.
const C_ASSERTION_SIGNS: [&str; 2] = ["Assertion `", "Assertion failed"];

/// Why something was not accepted.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Objection {
    pub why: String,
    /// What it gave all the same.
    pub credit: Option<Credit>,
    /// Whether it came with Kattis's status for a rejection, which no broken program gives.
    pub is_deliberate: bool,
}

impl Objection {
    /// Whether it is only the score that programs which score everything give for a right output.
    pub(super) fn is_full_score(&self) -> bool {
        matches!(self.credit, Some(Credit::Points(1.0 | 100.0) | Credit::Share(1.0)))
    }
}

impl Convention {
    /// The exit status that accepts.
    pub(super) fn acceptance(self) -> Ending {
        Ending::Exited(if self == Self::Kattis { KATTIS_ACCEPTANCE } else { 0 })
    }
}

impl Tool {
    /// What it has against what it saw. An ending that neither accepts nor rejects is an error.
    pub(super) fn objection(&self, run: &Run) -> Result<Option<Objection>> {
        let said = printable(run.stderr.trim_ascii());
        let is_deliberate = run.ending == Ending::Exited(KATTIS_REJECTION);
        let objection = |why| Ok(Some(Objection { why, credit: None, is_deliberate }));
        let may_score = matches!(self.role, Role::Checker | Role::Interactor) && self.convention == Convention::Testlib;
        let score = said.lines().rev().filter(|_| may_score).find_map(|line| score(line, run.ending));
        match (run.ending, score, C_ASSERTION_SIGNS.iter().find_map(|sign| said.find(sign))) {
            (Ending::Exited(_), Some(score), _) => Ok(Some(score)),
            (ending, ..) if ending == self.convention.acceptance() => Ok(None),
            (_, _, Some(start)) => objection(said[start..].lines().next().unwrap_or_default().to_owned()),
            (Ending::Exited(status), ..)
                if self.has_failed_assertion(run) || (self.rejects_with(status) && !has_crashed(run)) =>
            {
                let is_misread = status == KATTIS_ACCEPTANCE && self.convention == Convention::Testlib;
                objection(last_words(run) + if is_misread { "; is convention = \"kattis\" missing?" } else { "" })
            }
            (Ending::Exited(status), ..) if !has_crashed(run) => Err(self.failed(run).noting(self.advice(status))),
            _ => Err(self.failed(run)),
        }
    }

    /// The error for a tool that [`prints_rejection`].
    pub(super) fn printed_refusal(&self, run: &Run) -> Error {
        let said = [run.stdout.trim_ascii(), run.stderr.trim_ascii()].join(&b' ');
        self.failure(format_args!("it printed \"{}\", yet exited with 0", excerpt(said.trim_ascii())))
    }

    /// What a Kattis validator that accepts has written in `score.txt` or `score_multiplier.txt`.
    pub(super) fn written_credit(&self, run: &Run) -> Result<Option<Credit>> {
        let number = |bytes: &[u8]| {
            let number = str::from_utf8(bytes.trim_ascii()).ok().and_then(|text| text.parse::<f64>().ok());
            let number = number.filter(|number| number.is_finite());
            number
                .ok_or_else(|| self.failure(format_args!("its score \"{}\" is no number", excerpt(bytes.trim_ascii()))))
        };
        match &run.collected[..] {
            [_, _, Some(_), Some(_)] => Err(self.failure("it wrote both score.txt and score_multiplier.txt")),
            [_, _, Some(points), None] => Ok(Some(Credit::Points(number(points)?))),
            [_, _, None, Some(share)] => match number(share)? {
                share @ 0.0..=1.0 => Ok(Some(Credit::Share(share))),
                share => Err(self.failure(format_args!("its score multiplier {share} is not from 0 to 1"))),
            },
            _ => Ok(None),
        }
    }

    /// Whether its source calls testlib's `quitp` or `_pc`, so that a plain acceptance is full credit.
    pub fn gives_partial_credit(&self) -> bool {
        // testlib itself, pasted in, defines both.
        let calls = |source: String| {
            !source.contains("_TESTLIB_H_") && ["quitp(", "_pc("].iter().any(|call| source.contains(call))
        };
        read_text(&self.path, 1 << 20).is_ok_and(calls)
    }

    fn rejects_with(&self, status: i32) -> bool {
        match (self.role, self.convention) {
            (Role::Validator, _) => status != 0,
            (_, Convention::Testlib | Convention::AtCoder) => TESTLIB_REJECTIONS.contains(&status),
            (_, Convention::Kattis) => status == KATTIS_REJECTION,
        }
    }

    fn advice(&self, status: i32) -> &'static str {
        match (self.convention, status) {
            (Convention::Kattis, _) => "By Kattis's convention it must exit with 42 to accept, or 43 to reject.",
            (_, KATTIS_ACCEPTANCE | KATTIS_REJECTION) => "If it was written for Kattis, add convention = \"kattis\".",
            _ => "It must exit with 0 to accept, or 1 to reject.",
        }
    }

    fn has_failed_assertion(&self, run: &Run) -> bool {
        // Rust prints only the message of an `assert!` that has one, so the source must tell.
        let in_source = || {
            let said = printable(&run.stderr);
            let place = Regex::new(r"panicked at .*:(\d+):(\d+)").ok()?.captures(&said)?;
            let [line, column] = [1, 2].map(|group| place[group].parse::<usize>().ok()?.checked_sub(1));
            let source = read_text(&self.path, 16 << 20).ok()?;
            Some(source.lines().nth(line?)?.chars().skip(column?).take(6).eq("assert".chars()))
        };
        shows(run, &ASSERTION_SIGNS) || (shows(run, &["panicked at "]) && in_source() == Some(true))
    }
}

/// The score that a line of testlib's gives, if it gives one.
fn score(line: &str, ending: Ending) -> Option<Objection> {
    let number = |text: &str| text.split([' ', ')']).next()?.parse::<f64>().ok().filter(|number| number.is_finite());
    let credit = match line.strip_prefix("partially correct (") {
        Some(rest) => number(rest).map(|percent| Credit::Share(percent / 100.0)),
        None => number(line.strip_prefix("points ").filter(|_| ending == Ending::Exited(TESTLIB_POINTS))?)
            .map(Credit::Points),
    };
    Some(Objection { why: format!("partial credit: {}", excerpt(line)), credit, is_deliberate: false })
}

/// Whether a line is a refusal, and no echo of the `seen` text.
pub(super) fn is_refusal(line: &[u8], seen: &[u8]) -> bool {
    let line = line.trim_ascii();
    let first = line.split(|byte| !byte.is_ascii_alphanumeric()).next().unwrap_or_default();
    let is_among = |list: &[&str], text: &[u8]| list.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text));
    let tells_of_difference = || {
        let values = str::from_utf8(line).ok().and_then(|line| EXPECTED_AND_GOT.captures(line));
        values.is_some_and(|values| !values[1].eq_ignore_ascii_case(&values[2]))
    };
    // "Failed: 0" is good news.
    let has_refusing_word = is_among(&REFUSING_WORDS, first) && !line.ends_with(b": 0");
    (is_among(&REFUSING_LINES, line) || has_refusing_word || tells_of_difference())
        && words(seen).all(|word| word != first && word != line)
}

/// Whether it exits with 0 though its first or last line is such a refusal.
pub(super) fn prints_rejection(run: &Run, seen: &[u8]) -> bool {
    let refuses = |said: &Vec<u8>| {
        let mut lines = said.trim_ascii().split(|&byte| byte == b'\n');
        [lines.next_back(), lines.next().filter(|_| *said == run.stdout)]
            .into_iter()
            .flatten()
            .any(|line| is_refusal(line, seen))
    };
    run.ending == Ending::Exited(0) && [&run.stdout, &run.stderr].into_iter().any(refuses)
}

pub(super) fn shows(run: &Run, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memchr::memmem::find(&run.stderr, sign.as_bytes()).is_some())
}

pub(super) fn has_crashed(run: &Run) -> bool {
    // A shell passes on a signal as 128 and its number, and a missing command as 126 or 127.
    matches!(run.ending, Ending::Exited(126..=160)) || shows(run, &CRASH_SIGNS)
}

/// The exit status, and the last things said: in Kattis's message files, else on standard error, else on output.
pub(super) fn last_words(run: &Run) -> String {
    let messages = run.collected.iter().take(2).flatten().filter(|_| run.ending == Ending::Exited(KATTIS_REJECTION));
    let said = messages.chain([&run.stderr, &run.stdout]).find(|said| !said.trim_ascii().is_empty());
    let said = said.map(printable).unwrap_or_default();
    let is_telling = |line: &&str| {
        line.contains(char::is_alphanumeric)
            && !["at ", "Node.js v", "note: run with"].iter().any(|start| line.starts_with(start))
    };
    let lines: Vec<&str> = said.lines().map(str::trim).filter(is_telling).collect();
    let last: String = lines[lines.len().saturating_sub(3)..].join(" | ").chars().take(400).collect();
    let status = if let Ending::Exited(status) = run.ending { status } else { -1 };
    format!("exit status {status}{}{last}", if last.is_empty() { "" } else { ": " })
}
