//! Gives a package its input validators and its output validator, and says which flags the judge must pass them.

use std::path::PathBuf;

use super::data::TestFlags;
use super::settings::Validation;
use super::wrapper::{Acceptance, Arguments, Crediting, Wrapper};
use super::{FORMAT_VALIDATOR, File, MOST_FILE_BYTES, Version};
use crate::Result;
use crate::corpus::Item;
use crate::error::fail;
use crate::grade::verify::Verified;
use crate::infer::reverse::Script;
use crate::problem::{Checker, CheckerProgram, Comparison, Problem, Tool, Worth};
use crate::puzzle::Credit;
use crate::text::read_text;

pub(super) struct Validators<'a> {
    pub files: Vec<File<'static>>,
    pub origins: Vec<PathBuf>,
    pub validation: Validation,
    /// Whether any is behind scripts of ours.
    pub has_wrappers: bool,
    /// Whether the output validator gives scores, and so must be told what each test is worth.
    pub gives_credit: bool,
    /// The input validators whose arguments vary between tests, each with its name in the package.
    varying_inputs: Vec<(String, &'a Tool)>,
    output: OutputFlags<'a>,
}

/// What the flags of the output validator come from, where the tests' settings must give them.
enum OutputFlags<'a> {
    None,
    Tool(&'a Tool),
    Comparison(Comparison),
}

fn arguments(tool: &Tool, items: &[Item]) -> Arguments {
    let first = items.first().map_or(&tool.arguments[..], |item| tool.own_arguments(&item.case));
    if items.iter().all(|item| tool.own_arguments(&item.case) == first) {
        Arguments::Fixed(first.to_vec())
    } else {
        Arguments::FromJudge
    }
}

/// What a checker gives a right answer.
fn credit_of_answer(checker: &CheckerProgram, items: &[Item]) -> Result<Option<Credit>> {
    match items.iter().find_map(|item| Some((&item.case, item.answer.as_ref()?))) {
        Some((case, answer)) if !checker.takes_hints => Ok(checker.judge(case, Some(answer), answer)?.credit),
        _ => Ok(None),
    }
}

/// How a checker said that an answer is right.
fn acceptance(checker: &CheckerProgram, credit: Option<Credit>, gives_credit: bool) -> Result<Acceptance> {
    Ok(match (checker.printed_score(), credit) {
        (Some((full, answer_comes_first)), _) => Acceptance::PrintedScore { full, answer_comes_first },
        (None, Some(Credit::OutOf { full: 1.0, .. })) => Acceptance::Status { full_points: &[1] },
        (None, Some(Credit::OutOf { full, .. })) if full != 100.0 && !gives_credit => {
            fail!(
                "{} gives a right answer {full} points; with no groups, a package needs 1 or 100",
                checker.tool.name()
            )
        }
        (None, Some(_)) => Acceptance::Status { full_points: &[100] },
        (None, None) => Acceptance::Status { full_points: &[] },
    })
}

impl<'a> Validators<'a> {
    pub fn new(problem: &'a Problem<'_>, verified: &Verified, version: Version) -> Result<Self> {
        let items = &verified.items;
        let mut validators = Self {
            files: Vec::new(),
            origins: Vec::new(),
            validation: Validation::Custom,
            has_wrappers: false,
            gives_credit: false,
            varying_inputs: Vec::new(),
            output: OutputFlags::None,
        };
        if let Some(format) = problem.inputs.stated_format() {
            validators.files.push(File::new(FORMAT_VALIDATOR, format.standalone_validator().into_bytes()));
        }
        for (number, tool) in (1..).zip(&problem.inputs.validators) {
            validators.add_input_validator(format!("validator{number}"), tool, items)?;
        }
        let has_credit =
            verified.programs.iter().any(|program| program.runs().any(|(_, outcome)| outcome.credit.is_some()));
        let may_give_credit = problem.interactor().is_some_and(|interactor| interactor.tool.gives_partial_credit());
        validators.gives_credit = problem.subtasks().is_some() && (has_credit || may_give_credit);
        validators.add_output_validator(problem, items, version)?;
        if let Some(grader) = &problem.judging.grader {
            let mut wrapper = Wrapper::new("graders/grader".to_owned());
            wrapper.add_grader(grader)?;
            validators.add_wrapper(wrapper);
        }
        Ok(validators)
    }

    fn add_wrapper(&mut self, mut wrapper: Wrapper) {
        self.has_wrappers = true;
        self.origins.append(&mut wrapper.origins);
        self.files.extend(wrapper.finish());
    }

    fn add_input_validator(&mut self, name: String, tool: &'a Tool, items: &[Item]) -> Result<()> {
        if Script::is_one(&tool.path) {
            let script = read_text(&tool.path, MOST_FILE_BYTES)?.replace('\u{a0}', " ");
            self.files.push(File::new(format!("input_validators/{name}.ctd"), script.into_bytes()));
            return Ok(());
        }
        let mut wrapper = Wrapper::new(format!("input_validators/{name}"));
        let arguments = arguments(tool, items);
        wrapper.add_validator(tool, &arguments)?;
        if matches!(arguments, Arguments::FromJudge) {
            self.varying_inputs.push((name, tool));
        }
        self.add_wrapper(wrapper);
        Ok(())
    }

    fn add_output_validator(&mut self, problem: &'a Problem<'_>, items: &[Item], version: Version) -> Result<()> {
        let place = if version == Version::Legacy { "output_validators/checker" } else { "output_validator" };
        let mut wrapper = Wrapper::new(place.to_owned());
        let interactor = problem.interactor().map(|interactor| &interactor.tool);
        match (interactor, &problem.judging.checker) {
            (None, Checker::Compare(comparison)) if comparison.value.is_kattis => {
                let flags =
                    Vec::from_iter(items.iter().map(|item| comparison.value.for_case(&item.case).kattis_flags()));
                let is_shared = version == Version::Legacy && flags.iter().all(|other| *other == flags[0]);
                let shared = if is_shared { flags.into_iter().next() } else { None };
                if shared.is_none() {
                    self.output = OutputFlags::Comparison(comparison.value);
                }
                self.validation = Validation::Default(shared.unwrap_or_default());
                return Ok(());
            }
            (None, Checker::Compare(comparison)) => {
                let layout = if comparison.value.ignores_order() { "unordered" } else { "exact" };
                wrapper.add_comparison(&[vec![layout.to_owned()], comparison.value.kattis_flags()].concat())?;
            }
            (None, Checker::Values(answers)) => wrapper.add_comparison_of_values(answers)?,
            _ => {
                let credit =
                    problem.checker_program().map(|checker| credit_of_answer(checker, items)).transpose()?.flatten();
                if let Some(subtasks) = problem.subtasks()
                    && self.gives_credit
                {
                    let full = if let Some(Credit::OutOf { full, .. }) = credit { Some(full) } else { None };
                    wrapper.crediting = Some(Crediting { version, scale: subtasks.scale, full });
                }
                let checker = match problem.checker_program() {
                    Some(checker) => Some((&checker.tool, acceptance(checker, credit, self.gives_credit)?)),
                    None => None,
                };
                let mut tools = interactor.into_iter().chain(checker.map(|(tool, _)| tool));
                if let Some(tool) = tools.find(|tool| matches!(arguments(tool, items), Arguments::FromJudge)) {
                    self.output = OutputFlags::Tool(tool);
                }
                wrapper.add_judges(interactor, checker, |tool| arguments(tool, items))?;
            }
        }
        self.validation = if interactor.is_some() { Validation::Interactive } else { Validation::Custom };
        self.add_wrapper(wrapper);
        Ok(())
    }

    pub fn flags_of(&self, item: &Item, worth: Option<Worth>) -> TestFlags {
        let input =
            self.varying_inputs.iter().map(|(name, tool)| (name.clone(), tool.own_arguments(&item.case).to_vec()));
        let mut output = match self.output {
            OutputFlags::None => Vec::new(),
            OutputFlags::Tool(tool) => tool.own_arguments(&item.case).to_vec(),
            OutputFlags::Comparison(comparison) => comparison.for_case(&item.case).kattis_flags(),
        };
        if let Some(worth) = worth
            && self.gives_credit
        {
            output.insert(0, Crediting::flag(worth));
        }
        TestFlags { input: input.collect(), output }
    }
}
