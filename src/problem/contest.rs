//! Completes an optimisation problem from what lies in its folder, such as the `tools/` of an AtCoder contest.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::discover::{folder_name, is_program, list};
use super::samples::adopt;
use super::{
    Calling, Checker, Content, Convention, Description, Generator, Problem, Role, Scorer, Settings, Source, Test,
    Tester, Tool,
};
use crate::error::fail;
use crate::format::{Format, MAX_CASE_BYTES, Origin};
use crate::text::read_text;
use crate::{Limits, Result};

/// A contest's tools do not state its limits. These are as generous as nearly any contest's.
const STAND_IN_LIMITS: Limits = Limits::new(Duration::from_secs(10), 1 << 30);
/// A Rust solution lies in `src/bin/`, two folders below the contest's.
const FOLDERS_ABOVE: usize = 2;
/// The case of a tester that makes its input itself.
const SEED_FORMAT: &str = "seed:0..2147483647";

/// The Cargo project of AtCoder's tools, for a solution in this folder.
pub(super) fn find_tools(folder: &Path) -> Option<PathBuf> {
    let above = std::iter::successors(Some(folder.to_owned()), |below| match below.file_name() {
        Some(_) => below.parent().map(Path::to_owned),
        None => Some(below.join("..")),
    });
    let mut places = [folder.to_owned()].into_iter().chain(above.take(FOLDERS_ABOVE + 1).map(|it| it.join("tools")));
    let has_tool = |place: &Path| ["vis", "score", "tester"].iter().any(|name| binary(place, name).is_some());
    places.find(|place| place.join("Cargo.toml").is_file() && has_tool(place))
}

fn binary(tools: &Path, name: &str) -> Option<PathBuf> {
    Some(tools.join("src").join("bin").join(name).with_extension("rs")).filter(|path| path.is_file())
}

/// A problem that has nothing but its contest's name, as [`complete`] finds the rest.
pub(super) fn load(tools: &Path) -> Problem<'static> {
    let mut problem = Problem::new(folder_name(&tools.join("..")), "an optimisation contest");
    problem.provenance.found = Some(format!("Found in {}", tools.display()));
    problem.limits.base = STAND_IN_LIMITS;
    problem.limits.time_source = Source::Assumed;
    problem.limits.are_exact = true;
    problem
}

/// Finds the parts that an optimisation problem still lacks, and refuses one that cannot be scored.
pub(super) fn complete(problem: &mut Problem<'_>, folder: &Path, settings: &Settings) -> Result<()> {
    let tools = find_tools(folder);
    let Some(objective) = problem.objective() else {
        if problem.is_scored_by_program() {
            fail!("say whether a high score or a low one is better, with --objective max or --objective min");
        } else if let Some(tools) = tools {
            let note = format!("{} holds a contest's tools; --objective max or min uses them", tools.display());
            problem.provenance.notes.push(note);
        }
        return Ok(());
    };
    let limits = problem.limits.base;
    let tool = |role, path, convention| {
        let mut tool = Tool::new(role, path, limits, &settings.toolchain);
        tool.convention = convention;
        tool
    };
    let atcoders = |role, name| Some(tool(role, binary(tools.as_deref()?, name)?, Convention::AtCoder));
    if !problem.is_scored_by_program() {
        let files = list(folder)?;
        let beside = |role, names: &[&str]| {
            let is_named = |file: &&PathBuf| names.iter().any(|name| file.file_stem() == Some(name.as_ref()));
            let can_run = |file: &&PathBuf| is_program(file) || file.extension() == Some("jar".as_ref());
            Some(tool(role, files.iter().filter(is_named).find(can_run)?.clone(), Convention::Testlib))
        };
        let scorer = atcoders(Role::Scorer, "vis").or_else(|| atcoders(Role::Scorer, "score"));
        if let Some(tool) = scorer.or_else(|| beside(Role::Scorer, &["scorer", "score"])) {
            problem.judging.checker = Checker::Scorer(Box::new(Scorer::new(tool, objective)));
        }
        let tester = atcoders(Role::Tester, "tester").filter(|tool| starts_a_process(&tool.path));
        if let Some(tool) = tester.or_else(|| beside(Role::Tester, &["tester"])) {
            let name = crate::text::shell_word(&tool.path.to_string_lossy());
            problem.calling = Calling::Wrapped(Arc::new(Tester::parse(&name, |_| tool)?));
        }
    }
    if !problem.is_scored_by_program() {
        fail!("an optimisation problem needs a scorer or a tester, and there is no tools/ here; give --scorer FILE");
    } else if problem.interactor().is_some() {
        fail!("an optimisation problem takes no interactor; give a program that starts the solution with --tester");
    }
    if let Checker::Scorer(scorer) = &mut problem.judging.checker {
        scorer.objective = objective;
    }
    if let Some(reference) = problem.judging.reference.take() {
        problem.judging.solvers.clear();
        problem.provenance.notes.push(format!("there is no right answer, so {} is not used", reference.tool.name()));
    }
    if problem.tester().is_some_and(Tester::takes_seed) {
        let format = Format::compile(SEED_FORMAT, Origin::of("the tester", SEED_FORMAT), &[], MAX_CASE_BYTES)?;
        problem.inputs.description = Description::stated(format);
        problem.inputs.generator = None;
        problem.material.samples.clear();
        problem.material.tests.clear();
        return Ok(());
    }
    if problem.inputs.generator.is_none() && problem.inputs.stated_format().is_none() {
        problem.inputs.generator = atcoders(Role::Generator, "gen").map(Generator::plain);
    }
    let inputs =
        tools.iter().map(PathBuf::as_path).chain([folder]).map(|place| place.join("in")).find(|it| it.is_dir());
    match inputs {
        Some(inputs) if problem.material.tests.is_empty() => adopt_inputs(problem, &inputs),
        _ => Ok(()),
    }
}

/// In some early contests, `tester` is only another scorer.
fn starts_a_process(source: &Path) -> bool {
    let library = source.with_file_name("../lib.rs");
    [source, &library].iter().any(|path| read_text(path, 16 << 20).is_ok_and(|text| text.contains("Command::new")))
}

fn adopt_inputs(problem: &mut Problem<'_>, folder: &Path) -> Result<()> {
    let test = |path: PathBuf| {
        let name = path.file_name()?.to_string_lossy().strip_suffix(".txt")?.to_owned();
        (!name.starts_with('.')).then(|| Test::new(name, Content::File(path), None))
    };
    adopt(problem, list(folder)?.into_iter().filter_map(test).collect())
}
