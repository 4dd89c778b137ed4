//! A package while it is read: what the loaders of all kinds add to it, and how it becomes a problem.

use std::path::{Path, PathBuf};

use super::budget::Budget;
use super::programs::{self, Found, Runnable, Unusable};
use super::python::Python;
use super::{TOOL_LIMITS, limit_of_reference};
use crate::error::fail;
use crate::exec::{Language, Target, Toolchain};
use crate::problem::{
    Build, Checker, Content, Convention, Expectation, Problem, Role, Settings, Submission, Test, Tool,
};
use crate::puzzle::{Case, Judgement};
use crate::text::{count, words};
use crate::{Answer, Error, Limits, Result, Verdict};

/// Samples are held in memory. Any past this many bytes are only tests.
const SAMPLE_BYTES: usize = 64 << 20;
const SHARED_EXTENSIONS: [&str; 7] = ["h", "hpp", "ctd", "viva", "in", "ans", "out"];

pub(super) struct Package<'s> {
    pub root: PathBuf,
    pub settings: &'s Settings,
    pub problem: Problem<'static>,
    pub budget: Budget,
    sample_bytes: usize,
    /// The accepted solutions, and whether each is marked as the model.
    right: Vec<(Runnable, bool)>,
    /// The programs that cannot be run, each with the reason.
    left_out: Vec<(String, Unusable)>,
}

impl<'s> Package<'s> {
    pub fn new(root: PathBuf, settings: &'s Settings, problem: Problem<'static>) -> Self {
        let budget = Budget::default();
        Self { root, settings, problem, budget, sample_bytes: 0, right: Vec::new(), left_out: Vec::new() }
    }

    /// Every command says this.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.problem.provenance.notes.contains(&note) {
            self.problem.provenance.notes.push(note);
        }
    }

    /// Something for which the judge's own tools refuse the package.
    pub fn fault(&mut self, fault: impl Into<String>) {
        self.problem.material.audit.faults.push(fault.into());
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.problem.material.audit.warnings.push(warning.into());
    }

    /// Something that the judge would check, and we cannot.
    pub fn skip(&mut self, note: impl Into<String>) {
        self.problem.material.audit.is_incomplete = true;
        self.note(note);
    }

    pub fn leave_out(&mut self, name: String, why: Unusable) {
        self.left_out.push((name, why));
    }

    /// The nearest folder of this name, in or above the package, that holds the header.
    pub fn library(&self, name: &str, header: &str) -> Option<PathBuf> {
        let real = Path::new(".").join(&self.root).canonicalize().ok()?;
        real.ancestors().map(|folder| folder.join(name)).find(|folder| folder.join(header).is_file())
    }

    pub fn tool(&self, role: Role, program: &Runnable, convention: Convention) -> Tool {
        let mut toolchain = Toolchain {
            include_folders: self.problem.material.include_folders.clone(),
            ..self.settings.toolchain.clone()
        };
        program.build().apply_to(&mut toolchain);
        let rules = self.problem.limits;
        let time = if role == Role::Reference { limit_of_reference(&rules) } else { TOOL_LIMITS.time };
        let limits = Limits::new(time, rules.base.memory_bytes.max(TOOL_LIMITS.memory_bytes));
        let mut tool = Tool::new(role, program.path.clone(), limits, &toolchain);
        tool.convention = convention;
        tool.origin = Some(program.origin.clone());
        tool
    }

    /// A program in one file, which keeps to testlib's convention.
    pub fn testlib_tool(&self, role: Role, path: &Path) -> Result<Tool> {
        let program = programs::of_file(path).map_err(|why| Error::new(why.reason()).within(path.display()))?;
        Ok(self.tool(role, &program, Convention::Testlib))
    }

    /// Packages of one contest share headers and tests by links. Any other link out could hand a program the user's files.
    pub fn check_link(&self, path: &Path) -> Result<()> {
        let (Ok(real), Ok(root)) = (path.canonicalize(), Path::new(".").join(&self.root).canonicalize()) else {
            return Ok(());
        };
        let is_shared = Language::of_file(&real).is_some()
            || SHARED_EXTENSIONS.iter().any(|shared| real.extension().is_some_and(|extension| extension == *shared))
            || ["build", "run"].iter().any(|script| real.ends_with(script));
        if !real.starts_with(root) && !is_shared {
            fail!("{} is a link out of the package, to what is no source or test; copy the file in", path.display());
        }
        Ok(())
    }

    pub fn check_links_of(&self, test: &Test) -> Result<()> {
        std::iter::once(&test.input).chain(&test.answer).try_for_each(|content| match content {
            Content::File(path) => self.check_link(path),
            Content::Made(_) => Ok(()),
        })
    }

    /// The files of a program, by their paths within it.
    pub fn files_of(&self, program: &Path) -> Result<Vec<PathBuf>> {
        let names = programs::list_files(program, &self.budget)?;
        names.iter().try_for_each(|name| self.check_link(&programs::top(program).join(name)))?;
        Ok(names)
    }

    pub fn add_test(&mut self, test: Test, is_sample: bool) -> Result<()> {
        self.check_links_of(&test)?;
        if is_sample && self.sample_bytes < SAMPLE_BYTES {
            let entry = test.entry()?;
            self.sample_bytes += entry.size();
            self.problem.material.samples.push(entry);
        }
        self.problem.material.add_test(test);
        Ok(())
    }

    pub fn add_solution(&mut self, name: String, program: Found, expected: Expectation, is_model: bool) {
        match program {
            Ok(program) => self.add_built_solution(name, program.build(), program, expected, is_model),
            Err(why) => self.leave_out(name, why),
        }
    }

    pub fn add_built_solution(
        &mut self,
        name: String,
        build: Build,
        program: Runnable,
        expected: Expectation,
        is_model: bool,
    ) {
        let submission = Submission { build, ..Submission::new(name, Target::File(program.path.clone()), expected) };
        if submission.expected.verdicts == [Verdict::Ac] {
            self.right.push((program, is_model));
        }
        self.problem.material.submissions.push(submission);
    }

    /// Makes it an error to judge an output that is not the answer itself, since only a guess could be given.
    pub fn cannot_judge(&mut self, why: &str) {
        self.skip(format!("{why}, so outputs cannot be judged"));
        self.problem.material.audit.lacks_checker = true;
        let message = format!("this output cannot be judged, as {why}; --checker or --compare says how to");
        let judge = move |_: &Case, expected: &Answer, output: &Answer| {
            let is_same = words(&expected.to_bytes()).eq(words(&output.to_bytes()));
            if is_same { Ok(Judgement::ACCEPTED) } else { Err(Error::new(&message)) }
        };
        self.problem.judging.checker = Checker::Function(Box::new(judge));
    }

    pub fn finish(mut self) -> Problem<'static> {
        self.choose_reference();
        if let Some(obstacle) = self.problem.judging.obstacle {
            self.skip(format!("{obstacle}, so no solution is judged"));
        }
        let mut left_out = std::mem::take(&mut self.left_out);
        left_out.sort_by(|a, b| a.1.cmp(&b.1));
        for alike in left_out.chunk_by(|a, b| a.1 == b.1) {
            let names = Vec::from_iter(alike.iter().map(|(name, _)| name.as_str())).join(", ");
            let why = &alike[0].1;
            let note = format!("left out {names}: {}", why.reason());
            match why {
                Unusable::NoProgram(_) => {}
                Unusable::Unsupported(_) => self.problem.material.audit.is_incomplete = true,
                Unusable::Broken(reason) => self.fault(format!("{names} cannot be run: {reason}")),
            }
            self.problem.provenance.notes.push(note);
        }
        let audit = &self.problem.material.audit;
        let findings = audit.faults.len() + audit.warnings.len();
        let note = audit.faults.iter().chain(&audit.warnings).next().map(|first| match findings {
            1 => first.clone(),
            _ => format!("{first}; `verify` lists this and {}", count(findings as u64 - 1, "other finding")),
        });
        self.problem.provenance.notes.extend(note);
        self.problem
    }

    /// The model solution, or else one in the language that is likeliest to be fast.
    fn choose_reference(&mut self) {
        let fastest_first = [Language::Cpp, Language::C, Language::Rust, Language::Java, Language::Python];
        let rank = |(program, is_model): &&(Runnable, bool)| {
            let language = Language::of_file(&program.path);
            let slowness = fastest_first.iter().take_while(|&&faster| language != Some(faster)).count();
            (!is_model, slowness, program.python != Python::Three)
        };
        if let Some((program, _)) = self.right.iter().min_by_key(rank) {
            let reference = self.tool(Role::Reference, program, Convention::Testlib);
            self.problem.set_reference(reference);
        }
    }
}
