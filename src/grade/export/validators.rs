//! Gives a package its input validators and its output validator, and says which flags the judge must pass them.

use std::path::PathBuf;

use super::data::TestFlags;
use super::settings::Validation;
use super::wrapper::{Acceptance, Arguments, Wrapper};
use super::{FORMAT_VALIDATOR, File, MOST_FILE_BYTES, Version};
use crate::Result;
use crate::corpus::Item;
use crate::infer::reverse::Script;
use crate::problem::{Checker, CheckerProgram, Comparison, Problem, Tool};
use crate::text::read_text;

pub(super) struct Validators<'a> {
    pub files: Vec<File<'static>>,
    pub origins: Vec<PathBuf>,
    pub validation: Validation,
    /// Whether any is behind scripts of ours.
    pub has_wrappers: bool,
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

/// How a checker said that an answer is right.
fn acceptance(checker: &CheckerProgram, items: &[Item]) -> Result<Acceptance> {
    let answered = items.iter().find_map(|item| Some((&item.case, item.answer.as_ref()?)));
    let points = match answered {
        Some((case, answer)) if !checker.takes_hints => checker.judge(case, Some(answer), answer)?.points,
        _ => None,
    };
    Ok(match (checker.printed_score(), points) {
        (Some((full, answer_comes_first)), _) => Acceptance::PrintedScore { full, answer_comes_first },
        (None, Some(1.0)) => Acceptance::Status { full_points: &[1] },
        (None, Some(_)) => Acceptance::Status { full_points: &[100] },
        (None, None) => Acceptance::Status { full_points: &[] },
    })
}

impl<'a> Validators<'a> {
    pub fn new(problem: &'a Problem<'_>, items: &[Item], version: Version) -> Result<Self> {
        let mut validators = Self {
            files: Vec::new(),
            origins: Vec::new(),
            validation: Validation::Custom,
            has_wrappers: false,
            varying_inputs: Vec::new(),
            output: OutputFlags::None,
        };
        if let Some(format) = problem.inputs.stated_format() {
            validators.files.push(File::new(FORMAT_VALIDATOR, format.standalone_validator().into_bytes()));
        }
        for (number, tool) in (1..).zip(&problem.inputs.validators) {
            validators.add_input_validator(format!("validator{number}"), tool, items)?;
        }
        validators.add_output_validator(problem, items, version)?;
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
            _ => {
                let checker = match problem.checker_program() {
                    Some(checker) => Some((&checker.tool, acceptance(checker, items)?)),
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

    pub fn flags_of(&self, item: &Item) -> TestFlags {
        let input =
            self.varying_inputs.iter().map(|(name, tool)| (name.clone(), tool.own_arguments(&item.case).to_vec()));
        let output = match self.output {
            OutputFlags::None => Vec::new(),
            OutputFlags::Tool(tool) => tool.own_arguments(&item.case).to_vec(),
            OutputFlags::Comparison(comparison) => comparison.for_case(&item.case).kattis_flags(),
        };
        TestFlags { input: input.collect(), output }
    }
}
