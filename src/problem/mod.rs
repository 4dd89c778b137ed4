//! What is known about a problem, and a loader for each kind of source that gives one.

mod answers;
mod audit;
mod calling;
mod cases;
mod compare;
mod contest;
mod discover;
mod fact;
pub(crate) mod function;
mod game;
mod generator;
mod grader;
mod groups;
mod inferred;
mod inputs;
mod judging;
mod limits;
mod lookalike;
pub(crate) mod mistakes;
mod named_files;
mod open;
mod package;
mod parts;
mod puzzle_file;
mod samples;
mod scoring;
mod statement;
mod stored;
mod submission;
mod test_set;
mod toml_file;
mod tool;
mod transcript;
mod typed;
mod unedited;
mod unformatted;
mod yaml;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use answers::Answers;
pub(crate) use audit::{Audit, Trial};
pub(crate) use calling::Calling;
pub(crate) use cases::SEEDS_PROFILE;
pub(crate) use compare::Comparison;
pub(crate) use discover::{is_program, newest_solution};
pub(crate) use fact::{Fact, Source};
pub(crate) use game::{BatchDefaults, Game};
pub(crate) use generator::{Call, Command, Generator};
pub(crate) use inputs::{Author, CaseSource, Description, Domain, GroupBounds, Inputs, Validity};
pub(crate) use judging::{Checker, Judging};
pub(crate) use limits::{KATTIS_CODE_BYTES, KATTIS_OUTPUT_BYTES, LimitRules, Timing, USUAL_LIMITS};
pub(crate) use named_files::{MissingFile, NamedFiles};
pub(crate) use open::{defines_problem, puzzle_files_for, read_any_package};
pub(crate) use package::{is_allowed_name, mended_script, unpack_archive};
pub(crate) use parts::{Parts, Purpose, Settings};
pub(crate) use puzzle_file::{FILE_NAME, parse_any};
pub(crate) use scoring::{
    Aggregation, CheckerScale, Demand, Member, Objective, ScoredGroup, Scoring, Subtasks, TestResult, Total,
    VerdictRule, Worth,
};
pub(crate) use statement::ReadStatement;
pub(crate) use stored::hold;
pub(crate) use submission::{Bound, Build, Expectation, Rule, Submission};
pub(crate) use test_set::{Content, Group, Reading, Test};
pub(crate) use tool::{
    CheckerProgram, Convention, Dialogue, Fault, Interactor, Reference, Role, Scored, Scorer, Tested, Tester, Tool,
    Wrapped, on_case, read_any_score,
};
pub(crate) use transcript::{Transcript, Turn};
pub(crate) use unformatted::tidy;

use self::mistakes::Catalogue;
use crate::corpus::{CellStyle, Entry, Pair};
use crate::error::fail;

use crate::format::{Format, MAX_CASE_BYTES};
use crate::infer::statement::Statement;
use crate::puzzle::{Case, Judgement};
use crate::text::suggestion;
use crate::{Answer, Error, Result, Solver, Verdict};

/// Everything that is known about a problem. No command asks which loader made it.
pub(crate) struct Problem<'a> {
    pub name: String,
    pub provenance: Provenance,
    pub inputs: Inputs<'a>,
    pub judging: Judging<'a>,
    pub calling: Calling,
    pub limits: LimitRules,
    pub material: Material,
    pub game: Option<Game>,
}

/// Where a problem came from, for the user.
#[derive(Default)]
pub(crate) struct Provenance {
    /// One line for `list`.
    pub about: &'static str,
    /// The file or folder that it was opened from.
    pub path: Option<PathBuf>,
    /// The puzzle file that describes it.
    pub puzzle_file: Option<PathBuf>,
    /// Says how its parts were found, where the user did not name them.
    pub found: Option<String>,
    /// Whether its programs are someone else's, and so must not run outside a sandbox unasked.
    pub is_package: bool,
    /// What its loader left out or assumed.
    pub notes: Vec<String>,
    /// Files that look like its tests, and are not taken. They do not matter where the user names the cases.
    pub left_out_tests: Vec<String>,
    /// Says what stands in for a time limit that nobody has stated.
    pub time_limit_note: Option<String>,
}

/// What comes with a problem.
#[derive(Default)]
pub(crate) struct Material {
    /// Cases with trusted answers, such as those of the statement.
    pub samples: Vec<Entry>,
    /// A reference that will not run. It may still declare what a function leaves out, such as that nothing is returned.
    unused_reference: Option<PathBuf>,
    /// Its whole test set, samples included.
    pub tests: Vec<Test>,
    /// A puzzle file's folders of stored cases. Only the first gives samples, and none gives tests unasked.
    test_folders: Vec<PathBuf>,
    /// A note on each part of those folders that gives no samples.
    unsampled: Vec<String>,
    /// The tests that lie near a puzzle file, and in none of those folders.
    other_tests: Vec<Pair>,
    /// The inputs with no answer that were found beside the solution, and taken for want of any other.
    loose_inputs: Vec<PathBuf>,
    places: test_set::Places,
    pub submissions: Vec<Submission>,
    /// The file of its statement, which is read once the flags have been applied.
    pub statement: Option<PathBuf>,
    /// That of a package with a validator, which has stated all else itself.
    overruled_statement: Option<PathBuf>,
    /// Its sections, if it had to be parsed to be found.
    parsed_statement: Option<Statement>,
    /// Where its programs find their headers.
    pub include_folders: Vec<PathBuf>,
    pub audit: Audit,
}

impl Material {
    pub fn add_test(&mut self, test: Test) {
        self.places.add(&test, self.tests.len());
        self.tests.push(test);
    }
}

impl<'a> Problem<'a> {
    /// A problem of which nothing is known yet. `about` is its line for `list`.
    pub fn new(name: impl Into<String>, about: &'static str) -> Self {
        Self {
            name: name.into(),
            provenance: Provenance { about, ..Provenance::default() },
            inputs: Inputs::default(),
            judging: Judging::default(),
            calling: Calling::default(),
            limits: LimitRules::of(USUAL_LIMITS),
            material: Material::default(),
            game: None,
        }
    }

    /// What its loader left out or assumed, for the user.
    pub fn notes(&self, uses_own_tests: bool) -> impl Iterator<Item = String> {
        let assumes_tolerance = matches!(
            self.judging.checker,
            Checker::Compare(Fact { value: Comparison { absolute: Some(_), .. }, source: Source::Assumed })
        );
        let tolerance = assumes_tolerance.then(|| {
            format!(
                "the samples' answers have long decimals, so real numbers are compared as {}; --compare sets another way",
                discover::TOLERANCE
            )
        });
        let Provenance { notes, left_out_tests, time_limit_note, .. } = &self.provenance;
        let on_tests = left_out_tests.iter().chain(&self.material.unsampled).filter(move |_| uses_own_tests);
        time_limit_note.iter().chain(notes).chain(on_tests).cloned().chain(tolerance)
    }

    /// Call it once `calling` is set, as the reference is called as a solution is.
    pub fn set_reference(&mut self, tool: Tool) {
        let reference = Arc::new(self.calling.reference(tool));
        self.judging.solvers = vec![Box::new(Arc::clone(&reference))];
        self.judging.reference = Some(reference);
    }

    /// Changes how solutions are called, and the reference with them.
    pub fn call_by(&mut self, calling: Calling) {
        self.calling = calling;
        if let Some(reference) = self.judging.reference.clone() {
            self.set_reference(reference.tool.unbuilt());
        }
    }

    pub fn has_reference(&self) -> bool {
        !self.judging.solvers.is_empty()
    }

    pub fn reference_tool(&self) -> Option<&Tool> {
        self.judging.reference.as_ref().map(|reference| &reference.tool)
    }

    #[inline]
    pub fn interactor(&self) -> Option<&Interactor> {
        self.calling.interactor()
    }

    #[inline]
    pub fn checker_program(&self) -> Option<&CheckerProgram> {
        if let Checker::Program(checker) = &self.judging.checker { Some(checker) } else { None }
    }

    pub fn scorer(&self) -> Option<&Scorer> {
        if let Checker::Scorer(scorer) = &self.judging.checker { Some(scorer) } else { None }
    }

    #[inline]
    pub fn tester(&self) -> Option<&Tester> {
        if let Calling::Wrapped(tester) = &self.calling { Some(tester) } else { None }
    }

    fn is_scored_by_program(&self) -> bool {
        self.scorer().is_some() || self.tester().is_some()
    }

    /// That of an optimisation problem.
    pub fn objective(&self) -> Option<Objective> {
        self.judging.scoring.as_ref()?.objective()
    }

    pub fn subtasks(&self) -> Option<&Subtasks> {
        self.judging.scoring.as_ref()?.subtasks()
    }

    /// A program's points, from its result on each test by name. `None` if the problem has no subtasks.
    pub fn total_points(&self, results: &dyn Fn(&str) -> Option<TestResult>) -> Result<Option<Total>> {
        let grader = |arguments: &[String], members: &[(Verdict, f64)]| match &self.judging.grader {
            Some(grader) => grader.grade(arguments, members),
            None => fail!("{} asks for its own grader, and has none in graders/", self.name),
        };
        self.subtasks().map(|subtasks| subtasks.total(results, &grader)).transpose()
    }

    /// Its own programs. Each is built when it is first needed, or by [`Tool::prepare`].
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        let checker = self.checker_program().map(|checker| &checker.tool);
        let interactor = self.interactor().map(|interactor| &interactor.tool);
        let generators = self.inputs.generator.iter().flat_map(Generator::tools);
        let scorer = self.scorer().map(|scorer| &scorer.tool);
        let tester = self.tester().map(|tester| &tester.tool);
        [self.reference_tool(), checker, interactor, scorer, tester, self.judging.grader.as_ref()]
            .into_iter()
            .flatten()
            .chain(&self.inputs.validators)
            .chain(generators)
    }

    pub fn aliases(&self) -> &'static [&'static str] {
        self.game.as_ref().map_or(&[], |game| game.aliases)
    }

    /// Models of wrong solutions.
    pub fn mistakes(&self) -> Option<&dyn Catalogue<Case>> {
        self.game.as_ref().map(|game| game.mistakes.as_ref())
    }

    pub fn batch_defaults(&self) -> BatchDefaults {
        self.game.as_ref().map_or_else(BatchDefaults::default, |game| game.batch)
    }

    /// The most bytes of text that one case may take.
    pub fn case_limit(&self) -> usize {
        if self.game.is_some() { Game::CASE_LIMIT } else { MAX_CASE_BYTES }
    }

    /// The solver of this name, or else the reference.
    pub fn solver(&self, name: Option<&str>) -> Result<&(dyn Solver<Case> + 'a)> {
        if self.judging.solvers.is_empty() {
            fail!("{} has no reference, and this needs its answers", self.name);
        }
        let names: Vec<&str> = self.judging.solvers.iter().map(|solver| solver.name()).collect();
        Ok(self.judging.solvers[self.choose("solver", &names, name)?].as_ref())
    }

    /// The reference for a batch of this many cases, in which the `running` solvers take part anyway.
    pub fn batch_reference(&self, cases: u64, running: &[&str]) -> Result<&(dyn Solver<Case> + 'a)> {
        let bulk =
            self.batch_defaults().bulk_reference.filter(|&(name, from)| cases >= from || running.contains(&name));
        self.solver(bulk.map(|(name, _)| name))
    }

    /// The profile of this name, or else the default one.
    pub fn profile(&self, name: Option<&str>) -> Result<&'static str> {
        let names: Vec<&str> = self.profiles().iter().map(|profile| profile.name).collect();
        Ok(names[self.choose("profile", &names, name)?])
    }

    fn choose(&self, noun: &str, names: &[&str], wanted: Option<&str>) -> Result<usize> {
        names.iter().position(|&name| wanted.is_none_or(|wanted| wanted == name)).ok_or_else(|| {
            let wanted = wanted.unwrap_or_default();
            let hint = suggestion(wanted, names.iter().copied());
            Error::new(format!("{} has no {noun} \"{wanted}\" (it has {}){hint}", self.name, names.join(", ")))
        })
    }

    /// Judges an output against the expected answer.
    #[inline]
    pub fn judge_output(&self, case: &Case, expected: &Answer, output: &Answer) -> Result<Judgement> {
        match &self.judging.checker {
            // An interactor or a tester with no checker has had the last word.
            Checker::Compare(_) if self.interactor().is_some() || self.tester().is_some() => Ok(Judgement::ACCEPTED),
            checker => checker.judge(case, Some(expected), output),
        }
    }

    pub fn cell_style(&self) -> CellStyle {
        let flat_answers = match &self.judging.checker {
            Checker::Compare(comparison) => comparison.value.ignores_layout(),
            Checker::Program(_) | Checker::Scorer(_) => false,
            // The spaces in a string of JSON count.
            Checker::Values(_) => false,
            Checker::Function(_) => true,
        };
        CellStyle { flat_inputs: self.inputs.stated_format().is_some_and(Format::ignores_layout), flat_answers }
    }
}
