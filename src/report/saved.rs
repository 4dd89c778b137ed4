//! What a report folder says about its run: `run.json`, and the checkpoint in `tally.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::migrate::{self, FORMAT_VERSION};
use super::plan::{Plan, Rows};
use super::points::Figures;
use super::row::RowReader;
use super::scoreboard::Scoreboard;
use super::tally::Tally;
use super::verification::Verification;
use crate::error::fail;
use crate::exec::Enforcement;
use crate::problem::{Objective, Scoring};
use crate::puzzle::Assumption;
use crate::text::{self, cell};
use crate::{Conclusion, Error, Result};

pub(crate) const CASES: &str = "cases.csv";
pub(crate) const SUMMARY: &str = "summary.csv";
pub(crate) const MANIFEST: &str = "run.json";
pub(crate) const TALLIES: &str = "tally.json";
pub(crate) const PAGE: &str = "report.html";
pub(crate) const SUBMISSIONS: &str = "submissions.csv";
pub(crate) const SCOREBOARD: &str = "scoreboard.csv";
pub(crate) const NEW_TESTS: &str = "new-tests.jsonl";

/// The bytes of each log that count, by its name.
pub(super) type Lengths = BTreeMap<String, u64>;

/// Many times what the tallies of a thousand solvers take.
const TALLIES_LIMIT: usize = 1 << 30;
/// A manifest takes up to 20 times its size while it is upgraded.
const MANIFEST_LIMIT: usize = 64 << 20;

/// `run.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format_version: u32,
    pub program_version: String,
    pub completed: bool,
    pub started: String,
    pub arguments: Vec<String>,
    /// Where relative paths begin; absent if the run names no file.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "text::any_optional_path")]
    pub working_directory: Option<PathBuf>,
    pub machine: Machine,
    /// Absent from the runs of releases that had no sandbox.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<Enforcement>,
    pub plan: Plan,
    pub puzzles: Vec<Part>,
    /// Null until the run is complete, and in reports from before there were conclusions.
    #[serde(default)]
    pub conclusion: Option<Conclusion>,
    /// What leaves it undecided.
    #[serde(default)]
    pub assumption: Option<Assumption>,
    /// What `verify` found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub os: String,
    pub arch: String,
    pub cpu: Option<String>,
    pub cores: usize,
}

/// One puzzle's part of a run. Two runs with equal parts give the same rows, timings aside.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub puzzle: String,
    pub puzzle_hash: String,
    /// The cases, in words, with a hash if they come from a corpus.
    pub source: String,
    pub source_hash: String,
    /// Of the whole run, however it is sharded.
    pub cases: u64,
    pub reference: String,
    pub solvers: Vec<SavedSolution>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoring: Option<Scoring>,
    /// Of an optimisation problem: a hash of what gives its points, and the names of the numbers that open an input.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub scorer_hash: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<String>,
}

/// A solver or a program.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedSolution {
    pub name: String,
    pub hash: String,
}

/// How far one part has come; `tally.json` lists these.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub cases_done: u64,
    /// What its rows take up in `cases.csv`.
    pub row_bytes: u64,
    pub tallies: Vec<Tally>,
    #[serde(default, skip_serializing_if = "Lengths::is_empty")]
    pub log_bytes: Lengths,
}

/// A run and its results so far.
#[derive(Debug, Clone)]
pub(crate) struct SavedRun {
    pub manifest: Manifest,
    pub progress: Vec<Progress>,
    /// The columns after our own, which `merge` carries over from its shards.
    pub other_columns: Vec<String>,
    /// What a run of `eval` has in place of tallies.
    pub scoreboard: Option<Scoreboard>,
}

impl Machine {
    fn this() -> Self {
        let cpu = crate::exec::os::cpu_name();
        let cores = crate::threads::cores();
        Self { os: std::env::consts::OS.to_owned(), arch: std::env::consts::ARCH.to_owned(), cpu, cores }
    }
}

impl Manifest {
    pub fn new(arguments: Vec<String>, plan: Plan, puzzles: Vec<Part>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            program_version: env!("CARGO_PKG_VERSION").to_owned(),
            completed: false,
            started: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            arguments,
            working_directory: if plan.names_files() { std::env::current_dir().ok() } else { None },
            machine: Machine::this(),
            sandbox: Some(plan.program_options.toolchain.enforcement()),
            plan,
            puzzles,
            conclusion: None,
            assumption: None,
            verification: None,
        }
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            fail!("{} is not the folder of a run: there is no {}", folder.display(), path.display());
        }
        let upgraded = migrate::upgrade(read_json(&path, MANIFEST_LIMIT)?);
        upgraded
            .and_then(|json| serde_json::from_value(json).map_err(Error::new))
            .map_err(|error| error.within(path.display()))
    }

    /// The command that made the report.
    pub fn maker(&self) -> &'static str {
        match self.arguments.first() {
            _ if self.verification.is_some() => "verify",
            _ if self.plan.eval.is_some() => "eval",
            Some(command) if command == "merge" => "merge",
            _ => "run",
        }
    }

    /// Fails if a run that completed wrote another number of rows than were `found`.
    pub fn check_row_count(&self, folder: &Path, found: u64) -> Result<()> {
        let written = match self.plan.rows {
            _ if !self.completed || self.plan.eval.is_some() => return Ok(()),
            Rows::All => self
                .puzzles
                .iter()
                .map(|part| self.share(part).saturating_mul(part.solvers.len() as u64))
                .fold(0, u64::saturating_add),
            Rows::Failures => SavedRun::at_checkpoint(folder, self.clone())?.failures(),
            Rows::None => 0,
        };
        if found != written {
            let (path, found) = (folder.join(CASES), text::count(found, "row"));
            fail!(
                "{} is incomplete or was edited: it has {found}, and its run wrote {}",
                path.display(),
                text::grouped(written)
            );
        }
        Ok(())
    }

    /// How many of a part's cases are this run's to do.
    pub fn share(&self, part: &Part) -> u64 {
        self.plan
            .selection
            .shard
            .map_or(part.cases, |shard| shard.range(part.cases).end - shard.range(part.cases).start)
    }
}

impl Part {
    /// What is not the same in `other`, such as "the corpus".
    pub fn difference(&self, other: &Self) -> Option<String> {
        let names = |part: &Self| part.solvers.iter().map(|solver| solver.name.clone()).collect::<Vec<_>>();
        if (&self.puzzle, &self.puzzle_hash) != (&other.puzzle, &other.puzzle_hash) {
            Some(format!("the {} {}", if self.solvers.is_empty() { "problems in" } else { "puzzle" }, self.puzzle))
        } else if (&self.scoring, &self.scorer_hash) != (&other.scoring, &other.scorer_hash) {
            Some(format!("the scoring of {}", self.puzzle))
        } else if !self.has_same_cases(other) {
            let both = if self.source == other.source { String::new() } else { format!(" against {}", other.source) };
            Some(format!(
                "the {} ({}{both})",
                if self.solvers.is_empty() { "submissions" } else { "cases" },
                self.source
            ))
        } else if names(self) != names(other) || self.reference != other.reference {
            Some("the list of solvers".to_owned())
        } else {
            let changed = self.solvers.iter().zip(&other.solvers).find(|(ours, theirs)| ours != theirs);
            changed.map(|(solver, _)| format!("the program {}", solver.name))
        }
    }

    pub fn objective(&self) -> Option<Objective> {
        self.scoring.as_ref()?.objective()
    }

    /// Of one of its solvers' points.
    pub fn figures(&self, tally: &Tally) -> Figures {
        if tally.points.is_empty() {
            Figures::default()
        } else {
            tally.points.figures(self.scoring.as_ref(), tally.cases())
        }
    }

    /// Whether the puzzle was loaded from files, and so is not built in.
    pub fn is_from_files(&self) -> bool {
        !self.puzzle_hash.is_empty()
    }

    pub fn has_same_cases(&self, other: &Self) -> bool {
        (&self.source_hash, self.cases) == (&other.source_hash, other.cases)
    }
}

impl SavedRun {
    /// A run that has done nothing yet.
    pub fn new(manifest: Manifest) -> Self {
        let nothing = |part: &Part| Progress {
            cases_done: 0,
            row_bytes: 0,
            tallies: vec![Tally::default(); part.solvers.len()],
            log_bytes: Lengths::new(),
        };
        let progress = manifest.puzzles.iter().map(nothing).collect();
        Self {
            progress,
            scoreboard: manifest.plan.eval.as_ref().map(Scoreboard::new),
            manifest,
            other_columns: Vec::new(),
        }
    }

    /// The run as of its last checkpoint.
    pub fn at_checkpoint(folder: &Path, manifest: Manifest) -> Result<Self> {
        let path = folder.join(TALLIES);
        if !manifest.completed && !path.exists() {
            return Ok(Self::new(manifest));
        }
        let run = Self { progress: read_json(&path, TALLIES_LIMIT)?, ..Self::new(manifest) };
        let fits = |(part, progress): (&Part, &Progress)| {
            progress.tallies.len() == part.solvers.len() && progress.cases_done <= run.manifest.share(part)
        };
        if run.progress.is_empty() || run.progress.len() != run.manifest.puzzles.len() || !run.parts().all(fits) {
            fail!("{} does not belong to the run in {MANIFEST}", path.display());
        }
        Ok(run)
    }

    /// Fills the scoreboard of a run of `eval` from its rows: all of them if it is complete, else those that count.
    pub fn with_scoreboard(mut self, folder: &Path) -> Result<Self> {
        let path = folder.join(SUBMISSIONS);
        let done = self.cases_done();
        let counted = self.progress.first().and_then(|progress| progress.log_bytes.get(SUBMISSIONS).copied());
        if let Some((scoreboard, counted)) = self.scoreboard.as_mut().zip(counted) {
            scoreboard.add_file(&path, if self.manifest.completed { u64::MAX } else { counted })?;
            if scoreboard.rows() != done {
                let found = text::count(scoreboard.rows(), "row");
                fail!("{} is incomplete or was edited: it has {found}, and its run wrote {done}", path.display());
            }
        }
        Ok(self)
    }

    /// The run as its rows tell it, up to `cases_wanted` of each part. Every row must have been kept.
    pub fn from_rows(folder: &Path, manifest: Manifest, cases_wanted: &[u64]) -> Result<Self> {
        let (path, mut run) = (folder.join(CASES), Self::new(manifest));
        let encoded = |name: &String| cell::encode(name.as_bytes());
        let mut rows = RowReader::open(&path, !run.manifest.completed)?;
        for ((part, progress), &wanted) in run.manifest.puzzles.iter().zip(&mut run.progress).zip(cases_wanted) {
            let (puzzle, start) = (encoded(&part.puzzle), rows.offset());
            let solvers: Vec<String> = part.solvers.iter().map(|solver| encoded(&solver.name)).collect();
            while progress.cases_done < wanted {
                for (solver, tally) in solvers.iter().zip(&mut progress.tallies) {
                    let Some(row) = rows.read()? else { return Ok(run) };
                    if row.puzzle != puzzle || row.solver != solver {
                        return Err(rows.fault(format!("{MANIFEST} calls for a row of {solver} on {puzzle} here")));
                    }
                    tally.add(&row, part.scoring.as_ref());
                }
                progress.cases_done += 1;
                progress.row_bytes = rows.offset() - start;
            }
        }
        if run.manifest.completed && rows.read()?.is_some() {
            return Err(rows.fault(format!("{MANIFEST} calls for no more rows")));
        }
        Ok(run)
    }

    /// The run from its rows where it kept them all, and else from its checkpoint.
    pub fn load(folder: &Path) -> Result<Self> {
        let manifest = Manifest::load(folder)?;
        if manifest.plan.rows != Rows::All || manifest.plan.eval.is_some() {
            return Self::at_checkpoint(folder, manifest)?.with_scoreboard(folder);
        }
        let shares: Vec<u64> = manifest.puzzles.iter().map(|part| manifest.share(part)).collect();
        let mut run = Self::from_rows(folder, manifest.clone(), &shares)?;
        // The rows have each input on one line; the checkpoint has the listed ones in judge layout.
        if let Ok(saved) = Self::at_checkpoint(folder, manifest) {
            let tallies = run.progress.iter_mut().flat_map(|progress| &mut progress.tallies);
            tallies.zip(saved.tallies()).for_each(|(tally, (_, _, saved))| tally.take_details(saved));
        }
        if run.manifest.completed && run.cases_done() < run.cases() {
            let (path, found, all) = (folder.join(CASES), run.cases_done(), run.cases());
            fail!("{} ends after {found} of its {all} cases; run --resume completes it", path.display());
        }
        Ok(run)
    }

    pub fn parts(&self) -> impl Iterator<Item = (&Part, &Progress)> {
        self.manifest.puzzles.iter().zip(&self.progress)
    }

    /// Each puzzle, solver and tally.
    pub fn tallies(&self) -> impl Iterator<Item = (&Part, &SavedSolution, &Tally)> {
        self.parts().flat_map(|(part, progress)| {
            part.solvers.iter().zip(&progress.tallies).map(move |(solver, tally)| (part, solver, tally))
        })
    }

    pub fn cases(&self) -> u64 {
        self.manifest.puzzles.iter().map(|part| self.manifest.share(part)).fold(0, u64::saturating_add)
    }

    pub fn cases_done(&self) -> u64 {
        self.progress.iter().map(|progress| progress.cases_done).sum()
    }

    pub fn failures(&self) -> u64 {
        let of_tallies: u64 = self.tallies().map(|(_, _, tally)| tally.failure_count()).sum();
        self.scoreboard.as_ref().map_or(of_tallies, Scoreboard::failures)
    }

    /// The first line of `cases.csv`.
    pub fn header(&self) -> Vec<u8> {
        let mut header = migrate::header(self.manifest.format_version).as_bytes().to_vec();
        for column in &self.other_columns {
            header.push(b',');
            cell::push(&mut header, column);
        }
        [header, vec![b'\n']].concat()
    }

    /// The length that `cases.csv` has at this point of the run.
    pub fn csv_length(&self) -> u64 {
        self.progress.iter().map(|progress| progress.row_bytes).fold(self.header().len() as u64, u64::saturating_add)
    }
}

fn read_json<T: DeserializeOwned>(path: &Path, limit: usize) -> Result<T> {
    serde_json::from_str(&text::read_text(path, limit)?).map_err(|cause| Error::new(cause).within(path.display()))
}
