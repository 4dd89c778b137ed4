//! A problem that is ready to judge submissions: its tests are read, and its checker is built.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::datasets::Definition;
use super::harness::{Harness, checker_driver};
use super::source::{Code, Source};
use crate::corpus::{Entry, Item, Label, Stored};
use crate::error::fail;
use crate::exec::{BuildMode, Cache, Call, Digest, Language, ProgramOptions, Target, Toolchain};
use crate::files::SOURCE_LIMIT;
use crate::judge::{Answerer, Evaluator, Solution};
use crate::problem::{
    Author, Calling, Checker, CheckerProgram, Fact, Problem, Role, Settings, Source as Origin, Tool, Validity, function,
};
use crate::puzzle::{Assumption, Case};
use crate::text::read_text;
use crate::{Draw, Error, Result, files, interrupt};

/// A problem with no stored tests gets this many generated ones, as it does in `run`.
const GENERATED_TESTS: u64 = 100;
/// One problem holds this much of the tests that lie in files. The rest are read again for each submission.
const HELD_BYTES: usize = 128 << 20;
/// How long a reference, which may be a brute force, gets to confirm one problem's stored answers.
const TIME_FOR_DISPUTES: Duration = Duration::from_secs(3);

/// A program to judge.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Program {
    Text(Code),
    Target(Target),
}

/// A problem's own solutions, each with its name.
pub(super) type OwnSolutions = Vec<(String, Program)>;

/// A problem as it was read. Nothing of it has been built or run.
pub(super) struct Loaded {
    pub problem: Problem<'static>,
    /// The tests that came in its row.
    items: Vec<(Item, Option<Assumption>)>,
    /// A row's, which is the same for every language even where its time limit is not.
    memory_limit: Option<u64>,
    pub harness: Option<Harness>,
    pub prompt: String,
    pub statement: String,
    pub accepted: OwnSolutions,
    pub rejected: OwnSolutions,
}

/// A case with its answer.
pub(super) struct Test {
    pub item: Item,
    pub validity: Validity,
    /// Why a failure on it is not certain.
    pub assumed: Option<Assumption>,
}

pub(super) struct OpenProblem {
    pub loaded: Loaded,
    /// `None` for one that did not fit in memory.
    tests: Vec<Option<Arc<Test>>>,
    /// Whether its checker gives partial credit, so that every test counts.
    pub gives_credit: bool,
    /// The memory that it holds.
    pub bytes: usize,
}

pub(super) fn named_item(name: String, case: Case, answer: Option<crate::Answer>) -> Item {
    Item { label: Label::Stored(Box::new(Stored { name, origin: None })), case, answer }
}

/// A file in the cache, for a problem's own program that came as text.
fn cached_file(name: &std::path::Path, text: &str) -> Result<PathBuf> {
    let fill = |folder: &std::path::Path| files::write_whole(&folder.join(name), text.as_bytes()).map(Ok);
    let mut key = Digest::default();
    key.add("program of a row").add(name.as_os_str().as_encoded_bytes()).add(text);
    Ok(Cache::open()?.entry(&key, fill)?.map_err(Error::new)?.join(name))
}

impl Loaded {
    /// The memory that it holds beside its tests.
    pub fn bytes(&self) -> usize {
        let code_size = |(_, own): &(String, Program)| if let Program::Text(code) = own { code.text.len() } else { 0 };
        let sample_size = |sample: &Entry| sample.input.len() + sample.answer.as_ref().map_or(0, Vec::len);
        let samples: usize = self.problem.material.samples.iter().map(sample_size).sum();
        self.statement.len() + samples + self.accepted.iter().chain(&self.rejected).map(code_size).sum::<usize>()
    }

    pub fn of_files(problem: Problem<'static>) -> Self {
        let mut accepted = Vec::new();
        let mut rejected = Vec::new();
        for own in &problem.material.submissions {
            let list = if own.expected.verdicts == [crate::Verdict::Ac] { &mut accepted } else { &mut rejected };
            list.push((own.name.clone(), Program::Target(own.target.clone())));
        }
        if let Some(reference) = problem.reference_tool().filter(|tool| accepted.is_empty() && tool.path.is_file()) {
            let name = reference.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            accepted.push((name, Program::Target(Target::File(reference.path.clone()))));
        }
        let (prompt, statement) = Default::default();
        Self { problem, items: Vec::new(), memory_limit: None, harness: None, prompt, statement, accepted, rejected }
    }

    pub fn of_row(id: &str, definition: Definition, toolchain: &Toolchain) -> Result<Self> {
        let mut problem = Problem::new(id, "");
        problem.limits.base = definition.limits(problem.limits.base);
        problem.limits.are_exact = definition.time_limit.is_some();
        if definition.lacks_time_limit {
            problem.limits.time_source = Origin::Assumed;
        }
        problem.calling = definition.calling;
        problem.inputs.keeps_blanks = true;
        problem.judging.checker = match &definition.checker {
            Some(source) => {
                let path = cached_file("checker.py".as_ref(), source)?;
                let toolchain = Toolchain { python_driver: Some(checker_driver()), ..toolchain.clone() };
                let tool = Tool::new(Role::Checker, path, problem.limits.base, &toolchain);
                Checker::Program(Box::new(CheckerProgram::new(tool)))
            }
            None => definition.rule.checker(),
        };
        problem.compare_as_in(&definition.statement);
        if definition.tests.is_empty() {
            fail!("it has no tests");
        }
        let tests = definition.tests.into_iter();
        let named = |label: &str, codes: Vec<Code>| {
            let codes = codes.into_iter().zip(1..);
            codes.map(|(code, number): (_, u64)| (format!("{label}/{number}"), Program::Text(code))).collect()
        };
        Ok(Self {
            problem,
            items: tests
                .map(|test| {
                    (named_item(test.name, Case::from_text(test.input), test.output.map(Into::into)), test.assumed)
                })
                .collect(),
            memory_limit: definition.memory_limit,
            harness: definition.harness,
            prompt: definition.prompt,
            statement: definition.statement,
            accepted: named("accepted", definition.accepted),
            rejected: named("rejected", definition.rejected),
        })
    }

    /// The keys of one of our own rows that give it the same limits and comparison.
    pub fn rules(&self) -> serde_json::Map<String, serde_json::Value> {
        let Problem { limits, judging, .. } = &self.problem;
        let time = limits.are_exact.then(|| format!("{}ms", limits.base.time.as_millis()));
        let (compare, has_own_rule) = match &judging.checker {
            Checker::Compare(Fact { value, source }) => {
                ((*source != Origin::Assumed).then(|| value.to_string()), false)
            }
            Checker::Values(answers) => (answers.comparison().map(|it| it.to_string()), false),
            _ => (None, true),
        };
        let assumed = (has_own_rule || self.harness.is_some()).then(|| serde_json::json!(Assumption::OtherRules));
        let keys = [
            ("function", self.function().map(Into::into)),
            ("time_limit", time.map(Into::into)),
            ("memory_limit", self.memory_limit.map(|bytes| format!("{bytes}B").into())),
            ("compare", compare.map(Into::into)),
            ("assumed", assumed),
        ];
        keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }

    /// The function that a submission must define.
    pub fn function(&self) -> Option<&str> {
        match &self.problem.calling {
            Calling::Function(call) => Some(&call.name),
            _ => self.harness.as_ref()?.function(),
        }
    }

    /// The source that runs, out of its reply and after its prompt, and what builds it.
    fn source(&self, code: &Code, usual: &Toolchain, is_reference: bool) -> Result<(Source, Toolchain)> {
        let mut source = code.source(&self.prompt, self.function())?;
        if self.harness.as_ref().and_then(Harness::function).is_some() {
            // Its harness takes any reply for Python, so one in another language is the submission's own failure.
            source =
                Source { language: Language::Python, file_name: "solution.py".into(), is_python_2: false, ..source };
        }
        let mut toolchain = usual.clone();
        if source.is_python_2 {
            toolchain.python = Some("python2".to_owned());
        } else {
            toolchain.python_driver = self.harness.as_ref().map(|harness| harness.driver(is_reference));
        }
        Ok((source, toolchain))
    }

    /// Our own build of C and C++ starts faster and links slower, which few tests never repay. It is still the quicker
    /// one where it has a precompiled header, as a function's driver has.
    fn quickest(&self, toolchain: Toolchain, language: Language, text: impl FnOnce() -> String) -> Toolchain {
        let is_plain = toolchain.mode == BuildMode::default() && self.function().is_none();
        if is_plain && matches!(language, Language::C | Language::Cpp) && !text().contains("bits/stdc++.h") {
            return Toolchain { mode: BuildMode::LikeJudge, ..toolchain };
        }
        toolchain
    }

    /// Gives the name of its language too.
    pub fn build(&self, program: &Program, options: &ProgramOptions) -> Result<(Solution<'static>, &'static str)> {
        let options = &ProgramOptions { memory_limit: options.memory_limit.or(self.memory_limit), ..options.clone() };
        let from_text = |code: &Code| {
            let (source, toolchain) = self.source(code, &options.toolchain, false)?;
            let toolchain = self.quickest(toolchain, source.language, || source.text.clone());
            let options = ProgramOptions { toolchain, ..options.clone() };
            Ok((Solution::of_text(&self.problem, &source.file_name, &source.text, &options)?, source.language.name()))
        };
        match program {
            Program::Text(code) => from_text(code),
            Program::Target(Target::File(path)) if self.harness.is_some() => {
                if path.is_symlink() && path.canonicalize().is_ok_and(|real| Language::of_file(&real).is_none()) {
                    fail!("it is a link to a file that is not source");
                }
                from_text(&Code::of_file(path, read_text(path, SOURCE_LIMIT)?))
            }
            Program::Target(target) => {
                let mut options = options.clone();
                if let Some((path, language)) = target.path().zip(target.language()) {
                    options.toolchain = self
                        .quickest(options.toolchain, language, || read_text(path, SOURCE_LIMIT).unwrap_or_default());
                }
                Ok((Solution::build(&self.problem, target, &options)?, target.language().map_or("", Language::name)))
            }
        }
    }

    /// From a file, so that the search can probe it.
    pub fn build_for_search(&self, program: &Program, options: &ProgramOptions) -> Result<Solution<'static>> {
        let mut options = options.clone();
        options.toolchain.is_one_of_many = false;
        let target = match program {
            Program::Target(target) => target.clone(),
            Program::Text(code) => {
                let (source, toolchain) = self.source(code, &options.toolchain, false)?;
                options.toolchain = toolchain;
                Target::File(cached_file(&source.file_name, &source.text)?)
            }
        };
        Solution::build(&self.problem, &target, &options)
    }

    /// Gives the problem the format of its function's cases, from the statement and an accepted solution's signature.
    pub fn read_function_statement(&mut self, accepted: &Solution<'_>) -> Result<()> {
        let name = self.function().unwrap_or_default().to_owned();
        if self.problem.calling.signature().is_some() {
            // It came in files, and has been read so.
            return Ok(());
        }
        let has_statement = !self.statement.is_empty();
        let statement = has_statement.then(|| cached_file("statement.md".as_ref(), &self.statement)).transpose()?;
        let sources = Vec::from_iter(accepted.source().map(PathBuf::from));
        let settings = Settings::new(&[], &accepted.options.toolchain);
        let call = Call { name: name.clone(), signature: None, result_argument: None };
        self.problem.calling = Calling::Function(Arc::new(call));
        function::adopt(&mut self.problem, &sources, statement.as_deref(), &settings)?;
        if self.function() != Some(&name) || self.problem.calling.signature().is_none() {
            fail!("the parameters of {name} cannot be read from its accepted solution");
        }
        Ok(())
    }

    /// Makes this program, which came in the problem's row, the one that answers new cases.
    pub fn set_reference(&mut self, code: &Code, toolchain: &Toolchain) -> Result<()> {
        let (source, toolchain) = self.source(code, toolchain, true)?;
        let path = cached_file(&source.file_name, &source.text)?;
        self.problem.set_reference(Tool::new(Role::Reference, path, self.problem.limits.base, &toolchain));
        Ok(())
    }

    fn test_count(&self) -> u64 {
        let Problem { material, inputs, .. } = &self.problem;
        let can_generate = self.problem.has_reference() && !self.problem.generates_by_inference();
        match material.tests.len() {
            0 if can_generate || (material.samples.is_empty() && inputs.generator.is_some()) => {
                material.samples.len() as u64 + GENERATED_TESTS
            }
            0 => material.samples.len() as u64,
            stored => stored as u64,
        }
    }

    /// Reads or generates a test of a problem that lies in files.
    fn make_test(&self, index: usize) -> Result<Test> {
        let Self { problem, .. } = self;
        let item = match (problem.material.tests.get(index), problem.material.samples.get(index)) {
            (Some(test), _) => problem.load(&test.entry()?)?,
            (None, Some(sample)) => problem.load(sample)?,
            (None, None) => {
                let number = (index - problem.material.samples.len()) as u64 + 1;
                let case = problem.generate(&Draw::new(problem.profile(None)?, 0, number))?;
                named_item(format!("generated/{number}"), case, None)
            }
        };
        self.answered(item)
    }

    fn answered(&self, mut item: Item) -> Result<Test> {
        let evaluator = Evaluator::new(&self.problem, None)?;
        if item.answer.is_none() {
            item.answer = Answerer::new(evaluator)
                .answer(&item.case)
                .map_err(|error| error.within(format_args!("test {}", item.label)))?;
        }
        if item.answer.is_none() && !evaluator.checks_without_answer() {
            fail!("test {} has no answer, and there is no reference to give one", item.label);
        }
        Ok(Test { item, validity: self.problem.inputs.validity(Author::User), assumed: None })
    }

    /// Finds the stored answers that the reference contradicts, as after it was mended. A package's are its judge's word.
    fn mark_disputed(&self, tests: &mut [Option<Arc<Test>>]) -> Result<()> {
        let Problem { provenance, material, .. } = &self.problem;
        if provenance.is_package || provenance.path.is_none() || !self.problem.has_reference() {
            return Ok(());
        }
        let stored = if material.tests.is_empty() { material.samples.len() } else { material.tests.len() };
        let mut held = Vec::from_iter(tests.iter_mut().take(stored).flatten().filter_map(Arc::get_mut));
        held.sort_by_key(|test| test.item.case.bytes().len());
        let evaluator = Evaluator::new(&self.problem, None)?;
        // Tests that have their answers need no working reference.
        if evaluator.prepare().is_err() {
            return interrupt::check();
        }
        let deadline = Instant::now() + TIME_FOR_DISPUTES;
        for Test { item, assumed, .. } in held {
            let (Some(answer), Some(time)) = (&item.answer, deadline.checked_duration_since(Instant::now())) else {
                continue;
            };
            if let Ok(Some(_)) = evaluator.dispute(&item.case, answer, Some(time)) {
                *assumed = Some(Assumption::DisputedAnswer);
            }
        }
        interrupt::check()
    }

    /// Every test is tried now, so that a broken one fails the problem for all submissions alike.
    pub fn open(mut self, toolchain: &Toolchain) -> Result<OpenProblem> {
        self.problem.check_judgeable()?;
        let judges = self.problem.tools().filter(|tool| matches!(tool.role, Role::Checker | Role::Interactor));
        Vec::from_iter(judges).into_iter().try_for_each(Tool::prepare)?;
        let items = std::mem::take(&mut self.items);
        if let Some((_, Program::Text(code))) = self.accepted.first().cloned()
            && items.iter().any(|(item, _)| item.answer.is_none())
        {
            self.set_reference(&code, toolchain)?;
        }
        let size =
            |test: &Test| test.item.case.bytes().len() + test.item.answer.as_ref().map_or(0, |it| it.to_bytes().len());
        let mut bytes = self.bytes();
        let mut tests = Vec::new();
        for (item, assumed) in items {
            let test = Test { assumed, ..self.answered(item)? };
            bytes += size(&test);
            tests.push(Some(Arc::new(test)));
        }
        for index in 0..self.test_count() as usize {
            let test = self.make_test(index)?;
            let fits = bytes + size(&test) <= HELD_BYTES;
            bytes += if fits { size(&test) } else { 0 };
            tests.push(fits.then(|| Arc::new(test)));
        }
        self.mark_disputed(&mut tests)?;
        let is_blank = |test: &Option<Arc<Test>>| {
            test.as_ref().is_some_and(|test| test.item.answer.as_ref().is_some_and(crate::Answer::is_blank))
        };
        if tests.is_empty() {
            fail!("it has no tests");
        } else if tests.iter().all(is_blank) && !Evaluator::new(&self.problem, None)?.checks_without_answer() {
            fail!("all its answers are blank, so a program that prints nothing would pass");
        } else if let Some(silence) = Evaluator::new(&self.problem, None)?.silence() {
            fail!("{silence}");
        }
        let credit_of_answer = |test: &Arc<Test>| {
            let (Item { case, answer, .. }, checker) = (&test.item, self.problem.checker_program()?);
            checker.judge(case, answer.as_ref(), answer.as_ref().filter(|_| !checker.takes_hints)?).ok()?.credit
        };
        let gives_credit =
            self.problem.interactor().is_none() && tests[0].as_ref().and_then(credit_of_answer).is_some();
        Ok(OpenProblem { loaded: self, tests, gives_credit, bytes })
    }
}

impl OpenProblem {
    pub fn tests(&self) -> impl ExactSizeIterator<Item = Result<Arc<Test>>> {
        let tests = self.tests.iter().enumerate();
        tests.map(|(index, held)| held.clone().map_or_else(|| self.loaded.make_test(index).map(Arc::new), Ok))
    }
}
