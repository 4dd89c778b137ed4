//! What `stress` says of the costliest case that it found: in words, as JSON, and as a page.

use serde::Serialize;

use super::Args;
use super::case_files::save_case;
use crate::Result;
use crate::problem::Problem;
use crate::puzzle::Case;
use crate::report::html::{Card, worst_case_page};
use crate::search::{Recursion, Searched, WorstCase};
use crate::text::{abridged, byte_size, count, duration};

/// A longer case is described in place of being shown.
const HUGE_BYTES: usize = 2000;
/// Under these shares of the limits, the time and the memory are mostly those of starting the program.
const NOTABLE_TIME: f64 = 0.05;
const NOTABLE_MEMORY: f64 = 0.25;
/// Python's usual limit is 1,000 calls, and the smallest usual stack is 1 MiB.
const NOTABLE_CALLS: u64 = 500;
const NOTABLE_STACK_BYTES: u64 = 512 << 10;
/// A shorter time is too near the timer's noise to show how it grows.
const SHORTEST_TIMED: std::time::Duration = std::time::Duration::from_millis(20);

pub(super) struct Worst<'a> {
    found: &'a WorstCase,
    /// Whether the user asked about cost, and so is told all of it.
    is_wanted: bool,
    /// Where it was saved. A case that passed a limit is saved as the counterexample instead.
    file: Option<Result<String>>,
}

#[derive(Serialize)]
pub(super) struct Json {
    description: String,
    file: Option<String>,
    cpu_ns: u64,
    time_share: f64,
    peak_kib: u64,
    memory_share: f64,
    recursion_calls: Option<u64>,
    stack_bytes: Option<u64>,
    growth: Option<String>,
    curve: Option<CurveJson>,
}

#[derive(Serialize)]
struct CurveJson {
    variable: String,
    unit: &'static str,
    points: Vec<(u64, u64)>,
}

impl<'a> Worst<'a> {
    /// `None` if it is far within every limit, and nobody asked for it. A full disk does not lose the result, which then says why there is no file.
    pub fn saved(searched: &'a Searched, args: &Args) -> Option<Self> {
        let found = searched.worst.as_ref()?;
        let save = || save_case("worst-case", &found.case, None, args).map(|path| path.display().to_string());
        let worst = Self { found, is_wanted: args.json || args.html.is_some() || args.only.is_some(), file: None };
        let [time, memory] = worst.shares();
        let is_notable = time >= NOTABLE_TIME || memory >= NOTABLE_MEMORY || worst.deep_recursion().is_some();
        (worst.is_wanted || is_notable).then(|| Self { file: searched.finding.is_none().then(save), ..worst })
    }

    fn deep_recursion(&self) -> Option<&Recursion> {
        let is_deep = |deepest: &&Recursion| {
            deepest.depth >= if deepest.is_in_calls { NOTABLE_CALLS } else { NOTABLE_STACK_BYTES }
        };
        self.found.deepest.as_ref().filter(|deepest| self.is_wanted || is_deep(deepest))
    }

    fn shares(&self) -> [f64; 2] {
        let WorstCase { cpu, peak_kib, bounds, .. } = self.found;
        [cpu.div_duration_f64(bounds.cpu), (peak_kib * 1024) as f64 / bounds.memory_bytes as f64]
    }

    pub fn growth(&self) -> Option<String> {
        let cost = match self.found.curve.as_ref()?.is_in_steps {
            true => "steps grow",
            false if self.found.cpu >= SHORTEST_TIMED => "time grows",
            false => return None,
        };
        Some(format!("On cases like this, its {cost} as about {}.", self.found.growth.as_ref()?))
    }

    pub fn sentences(&self) -> Vec<String> {
        let (found, [time, memory]) = (self.found, self.shares().map(percent));
        let Some(file) = &self.file else {
            return [format!("The case: {}.", found.description)].into_iter().chain(self.growth()).collect();
        };
        let [took, allowed] = [found.cpu, found.bounds.cpu].map(|time| duration(time.as_nanos() as u64));
        let mut lines = vec![
            format!("The slowest case found: {}.", found.description),
            format!("It takes {took}, {time} of the time limit of {allowed}."),
        ];
        lines.extend(self.growth());
        lines.push(match file {
            Ok(file) => format!("It is saved as {file}."),
            Err(error) => format!("It could not be saved: {error}."),
        });
        let (used, allowed) = (byte_size(found.peak_kib * 1024), byte_size(found.bounds.memory_bytes));
        let biggest = found.biggest.as_ref().map_or_else(String::new, |case| format!(", on {case}"));
        if self.is_wanted || self.shares()[1] >= NOTABLE_MEMORY {
            lines.push(format!("The most memory is {used}, {memory} of the limit of {allowed}{biggest}."));
        }
        lines.extend(self.deep_recursion().map(|Recursion { depth, is_in_calls, description }| {
            let depth =
                if *is_in_calls { count(*depth, "call") } else { format!("about {} of stack", byte_size(*depth)) };
            let case = if *description == found.description { "the slowest case" } else { description };
            format!("The deepest recursion is {depth}, on {case}.")
        }));
        lines
    }

    pub fn json(&self) -> Json {
        let (found, [time_share, memory_share]) = (self.found, self.shares());
        let depth = |in_calls| found.deepest.as_ref().filter(|deepest| deepest.is_in_calls == in_calls);
        Json {
            description: found.description.clone(),
            file: self.file.clone().and_then(Result::ok),
            cpu_ns: found.cpu.as_nanos() as u64,
            time_share,
            peak_kib: found.peak_kib,
            memory_share,
            recursion_calls: depth(true).map(|deepest| deepest.depth),
            stack_bytes: depth(false).map(|deepest| deepest.depth),
            growth: found.growth.clone(),
            curve: found.curve.clone().map(|curve| CurveJson {
                variable: curve.variable,
                unit: if curve.is_in_steps { "steps" } else { "ns" },
                points: curve.points,
            }),
        }
    }

    /// `opening` are the sentences that come before its own.
    pub fn page(&self, puzzle: &str, mut opening: Vec<String>, card: Option<&Card>) -> String {
        opening.extend(self.sentences());
        worst_case_page(puzzle, &opening, self.found.curve.as_ref(), card)
    }

    /// Writes the page of a search that found no failure, if one was asked for, and says so.
    pub fn write_page(&self, puzzle: &str, args: &Args) -> Result<Option<String>> {
        let Some(path) = &args.html else { return Ok(None) };
        let opening = vec![format!("No failure of {} was found.", args.tested())];
        args.overwrite().write(path, self.page(puzzle, opening, None).as_bytes())?;
        Ok(Some(format!("Saved the page {}.", path.display())))
    }
}

fn percent(share: f64) -> String {
    if share < 0.01 { "under 1%".to_owned() } else { format!("{:.0}%", 100.0 * share) }
}

/// A failing case under its label: in a line, if it is huge.
pub(super) fn shown_input(problem: &Problem<'_>, case: &Case, worst: Option<&Worst<'_>>) -> String {
    let described = || {
        let known = worst.filter(|worst| worst.found.case == *case).map(|worst| worst.found.description.clone());
        known.or_else(|| {
            problem.inputs.stated_format().and_then(|format| Some(format.describe(&format.parse(&case.text()).ok()?)))
        })
    };
    let line = (case.bytes().len() > HUGE_BYTES).then(described).flatten();
    match line {
        Some(line) => format!("Input ({}): {line}\n", byte_size(case.bytes().len() as u64)),
        None => format!("Input:\n{}", abridged(case.bytes())),
    }
}
