//! A right program with its mutants, built and ready to run.

use std::path::Path;
use std::time::{Duration, Instant};

use regex::Regex;

use super::schema::{self, Schema};
use super::syntax::{self, Dialect};
use super::{Family, Form, Mutant, select};
use crate::corpus::Item;
use crate::exec::{Language, ProgramOptions, Target};
use crate::judge::{Effort, Evaluator, Outcome, Solution};
use crate::problem::Problem;
use crate::text::read_text;
use crate::{Result, Verdict, pipeline};

/// How often a schema is compiled again without the mutants that the compiler refused.
const MOST_COMPILES: usize = 5;
/// A mutant counts as too slow once it has taken this many times as long as the unchanged program, and a little more.
const SLOWDOWN: u32 = 10;
const SLACK: Duration = Duration::from_millis(40);

pub(crate) struct Original {
    pub name: String,
    pub source: String,
    /// Those that compile, each with its own build if the schema cannot switch it on.
    pub mutants: Vec<Mutant>,
    builds: Vec<Build>,
    schema: Solution<'static>,
}

enum Build {
    /// With its position among the schema's switches.
    Switched(usize),
    Own(Box<Solution<'static>>),
}

/// What [`Original::build`] needs.
struct Builder<'a> {
    problem: &'a Problem<'a>,
    path: &'a Path,
    options: &'a ProgramOptions,
    dialect: Dialect,
}

impl Builder<'_> {
    fn compile(&self, schema: &Schema<'_>) -> Result<Solution<'static>> {
        Solution::build_edited(self.problem, &Target::File(self.path.to_owned()), Some(&schema.text), self.options)
    }

    /// The schema of as many of the mutants as compile, and their positions.
    fn schema(&self, source: &str, mutants: &[Mutant]) -> Result<Option<(Solution<'static>, Vec<usize>)>> {
        let name = regex::escape(&self.path.file_name().unwrap_or_default().to_string_lossy());
        let place = Regex::new(&format!(r#"{name}(?::|", line )(\d+)"#)).ok();
        let mut kept: Vec<_> = mutants.iter().enumerate().filter(|(_, mutant)| mutant.form != Form::Fixed).collect();
        for round in 1..=MOST_COMPILES {
            let schema = Schema::new(source, self.dialect, &kept);
            let solution = self.compile(&schema)?;
            let Some(words) = solution.compile_error() else {
                return Ok(Some((solution, kept.into_iter().map(|(position, _)| position).collect())));
            };
            let lines =
                place.iter().flat_map(|place| place.captures_iter(words)).filter_map(|found| found[1].parse().ok());
            let blamed: Vec<usize> = lines.flat_map(|line| schema.blame(line)).collect();
            kept.retain(|(position, mutant)| {
                // Where errors lie elsewhere or keep coming, only the kinds that change no type are left.
                let is_safe =
                    mutant.form == Form::Expression && matches!(mutant.family, Family::Boundary | Family::Case);
                !blamed.contains(position) && (is_safe || !(blamed.is_empty() || round + 2 >= MOST_COMPILES))
            });
        }
        Ok(None)
    }
}

impl Original {
    /// Longer source is taken for generated.
    pub const MOST_BYTES: usize = 256 << 10;

    pub fn is_too_long(path: &Path) -> bool {
        Self::can_mutate(path) && path.metadata().is_ok_and(|file| file.len() > Self::MOST_BYTES as u64)
    }

    pub fn can_mutate(path: &Path) -> bool {
        Language::of_file(path).and_then(Dialect::of).is_some()
    }

    /// With at most `most` mutants, of which those that need their own build end at the deadline. `None` if
    /// none can be made of this program.
    pub fn build(
        problem: &Problem<'_>,
        name: &str,
        path: &Path,
        options: &ProgramOptions,
        most: usize,
        deadline: Option<Instant>,
    ) -> Result<Option<Self>> {
        let Some(dialect) = Language::of_file(path).and_then(Dialect::of) else { return Ok(None) };
        if Self::is_too_long(path) {
            return Ok(None);
        }
        let source = read_text(path, Self::MOST_BYTES)?.replace("\r\n", "\n");
        let all = select(syntax::mutants(&source, dialect), most.min(schema::BASE - 1));
        let builder = Builder { problem, path, options, dialect };
        let fixed = all.iter().enumerate().filter(|(_, mutant)| mutant.form == Form::Fixed).map(Some);
        let compiled = pipeline::map(std::iter::once(None).chain(fixed), |job| match job {
            None => builder.schema(&source, &all),
            Some(_) if deadline.is_some_and(|deadline| Instant::now() >= deadline) => Ok(None),
            Some((position, mutant)) => {
                let solution = builder.compile(&Schema::new(&mutant.apply(&source), dialect, &[]))?;
                Ok(solution.compile_error().is_none().then(|| (solution, vec![position])))
            }
        })?;
        let mut compiled = compiled.into_iter();
        let Some(Some((schema, switched))) = compiled.next() else { return Ok(None) };
        let own = compiled.flatten().map(|(solution, positions)| (positions[0], Build::Own(Box::new(solution))));
        let mut builds: Vec<_> =
            switched.into_iter().map(|position| (position, Build::Switched(position))).chain(own).collect();
        builds.sort_by_key(|&(position, _)| position);
        let (mutants, builds): (Vec<_>, _) =
            builds.into_iter().map(|(position, build)| (all[position].clone(), build)).unzip();
        Ok((!mutants.is_empty()).then(|| Self { name: name.to_owned(), source, mutants, builds, schema }))
    }

    /// Whether this mutant can run at once with others.
    pub fn is_switched(&self, mutant: usize) -> bool {
        matches!(self.builds[mutant], Build::Switched(_))
    }

    /// How long a mutant may take over this case; `None` if the unchanged program fails it, or needs over `patience`.
    pub fn timeout(
        &self,
        evaluator: &Evaluator<'_>,
        item: &Item,
        patience: Option<Duration>,
    ) -> Result<Option<Duration>> {
        let outcome = self.run(evaluator, &[], item, patience)?;
        let took = Duration::from_nanos(outcome.cpu_ns.unwrap_or(0));
        Ok((!outcome.verdict.is_failure()).then(|| SLOWDOWN * took + SLACK))
    }

    /// Runs one mutant, or several switched ones at once.
    pub fn run(
        &self,
        evaluator: &Evaluator<'_>,
        mutants: &[usize],
        item: &Item,
        time: Option<Duration>,
    ) -> Result<Outcome> {
        let (mut solution, mut positions) = (&self.schema, Vec::new());
        for &mutant in mutants {
            match &self.builds[mutant] {
                Build::Switched(position) => positions.push(*position),
                Build::Own(own) => solution = own,
            }
        }
        let effort = Effort { time, mutant: Some(schema::switches(&positions)), ..Effort::SCREEN };
        let judge = || evaluator.judge(solution, &item.case, item.answer.as_ref(), effort);
        let outcome = judge()?;
        // On a busy machine the wall clock can run out long before the program has had its time.
        let was_starved = outcome.verdict == Verdict::Tle
            && time.is_some_and(|time| Duration::from_nanos(outcome.cpu_ns.unwrap_or(0)) < time / 2);
        if was_starved { judge() } else { Ok(outcome) }
    }
}
