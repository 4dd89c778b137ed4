//! Writes what was found in a folder as a puzzle file, with the format guessed from its samples.

use std::path::{Path, PathBuf};

use super::{Folder, TOLERANCE, file_name, has_real_answers, list, load};
use crate::Result;
use crate::corpus::{files_below, pair_up};
use crate::error::fail;
use crate::infer::guess::Guess;
use crate::problem::{Calling, Content, Convention, FILE_NAME, Problem, Role, Settings, Test, USUAL_LIMITS, function};
use crate::text::read_bytes;

/// Each file's path within the folder, and its bytes.
type Files = Vec<(PathBuf, Vec<u8>)>;

/// The puzzle file, and copies of the samples unless they lie where it finds them. `None` if there are no samples.
pub(in crate::problem) fn puzzle_files_for(folder: &Path, solution: Option<&Path>) -> Result<Option<Files>> {
    if !folder.join(".").is_dir() {
        return Ok(None);
    }
    let mut programs = Folder::read(folder, None)?.programs;
    programs.retain(|(_, name)| name.role.is_none());
    let only = if let [(only, _)] = &programs[..] { Some(only.as_path()) } else { None };
    let mut problem = load(folder, solution.or(only), &Settings::default())?;
    let named = solution.into_iter().chain(problem.reference_tool().map(|tool| &*tool.path));
    let sources = Vec::from_iter(named.chain(only).map(Path::to_owned));
    let statement = problem.material.statement.clone();
    if !function::adopt(&mut problem, &sources, statement.as_deref(), &Settings::default())?
        && let Some(path) = statement
    {
        problem.use_statement_at(&path)?;
    }
    if problem.material.samples.is_empty() {
        return Ok(None);
    }
    let read = puzzle_input(&problem);
    let Some(input) = read.or(problem.guess()?.map(Guess::puzzle_input)) else {
        fail!(
            "no one format fits the samples, from {} on; write {FILE_NAME} by hand",
            problem.material.samples[0].location()
        )
    };
    let place = samples_folder(&problem, folder);
    let text = format!("{}{}\n", keys(&problem, folder, place.as_deref().unwrap_or("samples")), input.trim_end());
    let mut written = vec![(FILE_NAME.into(), text.into_bytes())];
    if place.is_none() {
        written.extend(copies(&problem, &folder.join("samples")));
    }
    Ok(Some(written))
}

/// The key for what a statement says of the input, with a comment for each thing that was not understood.
fn puzzle_input(problem: &Problem<'_>) -> Option<String> {
    let statement = problem.inputs.statement.as_ref()?;
    let (key, rules) = match &problem.inputs.constraints {
        Some(constraints) => ("constraints", constraints.as_str()),
        None => ("input", statement.format()?.description()),
    };
    let doubts = statement.doubts().into_iter().map(|doubt| format!("# EDIT: {}\n", doubt.replace("'''", "'")));
    let text = format!("\n{}{rules}", doubts.collect::<String>());
    Some(if text.contains("'''") {
        format!("{key} = {}", toml::Value::from(text))
    } else {
        format!("{key} = '''{text}'''")
    })
}

/// The samples that are not yet in `target`, under numbers that are free there.
fn copies(problem: &Problem<'_>, target: &Path) -> Files {
    let taken: Vec<String> = list(target).unwrap_or_default().iter().map(|path| file_name(path).into_owned()).collect();
    let free = (1..).filter(|number| !taken.iter().any(|name| name.starts_with(&format!("{number}."))));
    let samples = problem.material.samples.iter();
    let is_there = |input: &[u8]| {
        taken.iter().any(|name| {
            name.ends_with(".in") && read_bytes(&target.join(name), input.len()).is_ok_and(|held| held == input)
        })
    };
    let mut copies = Vec::new();
    for (sample, number) in
        samples.filter(|sample| !Path::new(sample.file()).starts_with(target) && !is_there(&sample.input)).zip(free)
    {
        copies.push((format!("samples/{number}.in").into(), sample.input.clone()));
        copies.extend(sample.answer.clone().map(|answer| (format!("samples/{number}.ans").into(), answer)));
    }
    copies
}

/// The one folder in `top` that holds all the tests, and no other problem's.
fn samples_folder(problem: &Problem<'_>, top: &Path) -> Option<String> {
    let inputs = problem.material.tests.iter().map(|test| match &test.input {
        Content::File(path) => Some(path.as_path()),
        Content::Made(_) => None,
    });
    let inputs: Vec<&Path> = inputs.collect::<Option<_>>()?;
    let mut folders = inputs.first()?.ancestors().skip(1).take_while(|&folder| folder != top);
    let folder = folders.find(|folder| inputs.iter().all(|input| input.starts_with(folder)))?;
    let found = pair_up(folder, files_below(folder).ok()?).pairs;
    let answered = |test: &&Test| test.answer.is_some();
    let is_same = found.len() == inputs.len()
        && found.iter().filter(|pair| !pair.answers.is_empty()).count()
            == problem.material.tests.iter().filter(answered).count();
    is_same.then(|| Some(folder.strip_prefix(top).ok()?.to_string_lossy().replace('\\', "/")))?
}

fn keys(problem: &Problem<'_>, folder: &Path, samples: &str) -> String {
    let key = |name: &str, value: &str| format!("{name} = {}\n", toml::Value::from(value));
    let mut text = key("name", &problem.name) + &key("samples", samples);
    for tool in problem.tools() {
        let line = key(tool.role.as_str(), &tool.path.strip_prefix(folder).unwrap_or(&tool.path).to_string_lossy());
        // A generator would take the place of the format that is about to be edited.
        text +=
            &if tool.role == Role::Generator { line.lines().map(|line| format!("# {line}\n")).collect() } else { line };
    }
    if problem.judging.reference.is_none() && problem.interactor().is_none() {
        text += "# EDIT: name a right solution, however slow\n# reference = \"brute.py\"\n";
    }
    let time = problem.limits.base.time;
    let memory = problem.limits.base.memory_bytes;
    let (input_file, output_file) = match problem.calling.clone() {
        Calling::Files { input, output } => (input, output),
        _ => (None, None),
    };
    // The statement still says how answers are judged.
    let statement = problem.material.statement.as_ref().map(|path| file_name(path).into_owned());
    let is_assumed = problem.judging.checker.is_assumed();
    let others = [
        ("statement", statement),
        ("convention", problem.tools().any(|tool| tool.convention == Convention::Kattis).then(|| "kattis".to_owned())),
        ("compare", (is_assumed && has_real_answers(problem)).then(|| TOLERANCE.to_owned())),
        ("time_limit", (time != USUAL_LIMITS.time).then(|| format!("{}ms", time.as_millis()))),
        ("memory_limit", (memory != USUAL_LIMITS.memory_bytes).then(|| format!("{}MB", memory >> 20))),
        ("input_file", input_file),
        ("output_file", output_file),
    ];
    others.into_iter().filter_map(|(name, value)| Some(key(name, &value?))).fold(text, |text, line| text + &line)
}
