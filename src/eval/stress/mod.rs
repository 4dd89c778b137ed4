//! `eval --stress`: tries the submissions that pass a problem's stored tests on new ones, which they all share.
//!
//! A problem is searched when its first submission passes. Its new tests are one line of JSON, which waits in a
//! temporary file and goes into the report with the first row that rests on it, so a resumed run uses the same tests.

mod search;

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::judge::{detail, run_test};
use super::open::{OpenProblem, Test, named_item};
use super::problems::Problems;
use super::row_file::RowFile;
use crate::error::fail;
use crate::exec::ProgramOptions;
use crate::judge::Solution;
use crate::problem::Validity;
use crate::puzzle::{Assumption, Case};
use crate::report::row::{CELL_LIMIT, cut};
use crate::report::submissions::SubmissionRow;
use crate::text::count;
use crate::threads::lock;
use crate::{Conclusion, Error, Result, files, interrupt, pipeline};

/// A line of `new-tests.jsonl`, which is a row of our own kind.
#[derive(Serialize, Deserialize)]
struct NewTests {
    id: String,
    #[serde(flatten)]
    rules: serde_json::Map<String, serde_json::Value>,
    tests: Vec<NewTest>,
}

#[derive(Serialize, Deserialize)]
struct NewTest {
    input: String,
    output: String,
    /// Why a failure on it is not certain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    assumed: Option<Assumption>,
}

#[derive(Default)]
struct Searched {
    /// Where its line lies in the temporary file, or why it has none.
    line: OnceLock<Result<Range<u64>>>,
    is_in_report: AtomicBool,
}

pub(super) struct Stress {
    time: Duration,
    /// For each problem.
    searched: Vec<Searched>,
    lines: Mutex<File>,
    /// One search runs at a time, on this many threads: the other workers are likely to be waiting for it.
    jobs: Mutex<usize>,
}

fn unwritable(cause: std::io::Error) -> Error {
    Error::io("write to", std::env::temp_dir(), cause)
}

impl Stress {
    pub fn new(time: Duration, problems: &Problems) -> Result<Self> {
        let searched = problems.ids.all().iter().map(|_| Searched::default()).collect();
        Ok(Self {
            time,
            searched,
            lines: Mutex::new(tempfile::tempfile().map_err(unwritable)?),
            jobs: Mutex::new(pipeline::jobs()),
        })
    }

    /// Takes up the tests that an interrupted run has written.
    pub fn restore(&self, path: &Path, problems: &Problems) -> Result<()> {
        if path.metadata().map_or(0, |file| file.len()) == 0 {
            return Ok(());
        }
        let file = RowFile::open(path)?;
        for row in file.rows() {
            let row = row?;
            let saved = serde_json::from_str::<NewTests>(&row.text).ok();
            let Some(problem) = saved.and_then(|saved| problems.ids.find(&saved.id)) else {
                fail!("{}: it was edited, so the run cannot be resumed", file.place(row.number));
            };
            let span = self.keep(&row.text)?;
            self.searched[problem].line.get_or_init(|| Ok(span));
            self.searched[problem].is_in_report.store(true, Relaxed);
        }
        Ok(())
    }

    fn keep(&self, line: &str) -> Result<Range<u64>> {
        let mut file = lock(&self.lines);
        let start = file.seek(SeekFrom::End(0)).map_err(unwritable)?;
        file.write_all(format!("{line}\n").as_bytes()).map_err(unwritable)?;
        Ok(start..start + line.len() as u64 + 1)
    }

    fn read(&self, span: &Range<u64>) -> Result<Vec<u8>> {
        let mut line = vec![0; (span.end - span.start) as usize];
        files::read_exact_at(&lock(&self.lines), &mut line, span.start).map_err(unwritable)?;
        Ok(line)
    }

    /// The problem's line, unless it has none or the report has it already.
    pub fn take_line(&self, problem: usize) -> Result<Vec<u8>> {
        let Searched { line, is_in_report } = &self.searched[problem];
        match line.get() {
            Some(Ok(span)) if !is_in_report.swap(true, Relaxed) => self.read(span),
            _ => Ok(Vec::new()),
        }
    }

    fn search(
        &self,
        problems: &Problems,
        problem: usize,
        open: &OpenProblem,
        options: &ProgramOptions,
    ) -> Result<Range<u64>> {
        let jobs = lock(&self.jobs);
        let work = || search::new_tests(open, problems.load(problem)?, options, self.time);
        // A worker may start no workers, but a thread of its own may.
        let searched = std::thread::scope(|scope| scope.spawn(|| pipeline::with_jobs(*jobs, work)).join());
        let tests = searched.unwrap_or_else(|_| Err(Error::new("the search panicked")))?;
        let id = problems.ids.all()[problem].clone();
        self.keep(&serde_json::to_string(&NewTests { id, rules: open.loaded.rules(), tests }).map_err(Error::new)?)
    }

    /// Fills in the last columns of a submission that has passed the stored tests.
    pub fn judge(
        &self,
        (problems, problem): (&Problems, usize),
        open: &OpenProblem,
        solution: &Solution<'_>,
        options: &ProgramOptions,
        row: &mut SubmissionRow,
    ) -> Result<()> {
        let line = self.searched[problem].line.get_or_init(|| self.search(problems, problem, open, options));
        let judged = line.clone().and_then(|span| {
            let saved: NewTests = serde_json::from_slice(&self.read(&span)?).map_err(Error::new)?;
            try_tests(open, solution, saved.tests, row)
        });
        if let Err(error) = judged {
            interrupt::check()?;
            row.conclusion = Some(Conclusion::Undecided);
            row.stress_detail = error.to_string().lines().next().unwrap_or_default().to_owned();
        }
        Ok(())
    }
}

fn try_tests(open: &OpenProblem, solution: &Solution<'_>, tests: Vec<NewTest>, row: &mut SubmissionRow) -> Result<()> {
    row.conclusion = Some(Conclusion::Pass);
    row.stress_detail = format!("it passes {}", count(tests.len() as u64, "new test"));
    for (NewTest { input, output, assumed }, number) in tests.into_iter().zip(1_u64..) {
        let item = named_item(number.to_string(), Case::from_text(input), Some(output.into()));
        let test = Test { item, validity: Validity::Checked, assumed };
        let outcome = run_test(&open.loaded, solution, &test)?;
        if !outcome.verdict.is_failure() {
            continue;
        }
        // An output that is only spelled otherwise may still be plainly wrong on a later test.
        let may_be_settled =
            assumed.is_none() && matches!(outcome.assumption, Some(Assumption::Spelling | Assumption::ManyAnswers));
        if outcome.assumption.is_none() || row.counterexample.is_empty() {
            row.conclusion = Some(if outcome.assumption.is_none() { Conclusion::Fail } else { Conclusion::Undecided });
            row.counterexample = cut(&test.item.case.text(), CELL_LIMIT);
            row.stress_detail = format!("{} on new test {number}: {}", outcome.verdict, detail(&outcome));
        }
        if !may_be_settled {
            break;
        }
    }
    Ok(())
}
