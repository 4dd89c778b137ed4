//! Writes what was found in a folder as a puzzle file, with the format guessed from its samples.

use std::path::{Path, PathBuf};

use super::{Folder, TOLERANCE, file_name, has_real_answers, load};
use crate::error::fail;
use crate::problem::{Calling, Content, Convention, FILE_NAME, Problem, Role, Settings, USUAL_LIMITS, package};
use crate::{Result, files};

/// Each file's path within the folder, and its bytes.
type Files = Vec<(PathBuf, Vec<u8>)>;

/// The puzzle file, and copies of the samples unless they lie where it finds them. `None` if there are no samples.
pub(crate) fn puzzle_files_for(folder: &Path, solution: Option<&Path>) -> Result<Option<Files>> {
    if package::is_at(folder) {
        fail!("{} is a package, which every command takes as it is", folder.join(".").display());
    }
    if !folder.join(".").is_dir() {
        return Ok(None);
    }
    let mut programs = Folder::read(folder, None)?.programs;
    programs.retain(|(_, name)| name.role.is_none());
    let only = programs.pop().filter(|_| programs.is_empty()).map(|(path, _)| path);
    let problem = load(folder, solution.or(only.as_deref()), &Settings::default())?;
    if problem.material.samples.is_empty() {
        return Ok(None);
    }
    let Some(guess) = problem.guess()? else {
        fail!(
            "no one format fits the samples, from {} on; write {FILE_NAME} by hand",
            problem.material.samples[0].location()
        )
    };
    let place = samples_folder(&problem, folder);
    let text =
        format!("{}{}\n", keys(&problem, place.as_deref().unwrap_or("samples")), guess.puzzle_input().trim_end());
    let mut written = vec![(FILE_NAME.into(), text.into_bytes())];
    for (sample, number) in problem.material.samples.iter().zip(1..).filter(|_| place.is_none()) {
        written.push((format!("samples/{number}.in").into(), sample.input.clone()));
        written.extend(sample.answer.clone().map(|answer| (format!("samples/{number}.ans").into(), answer)));
    }
    Ok(Some(written))
}

/// The one folder below `top` that holds all the tests as `.in` files.
fn samples_folder(problem: &Problem<'_>, top: &Path) -> Option<String> {
    let mut folders = problem.material.tests.iter().map(|test| match &test.input {
        Content::File(path) if path.extension()? == "in" => files::parent(path).strip_prefix(top).ok(),
        _ => None,
    });
    let first = folders.next()?.filter(|first| first.file_name().is_some())?;
    folders.all(|folder| folder == Some(first)).then(|| first.to_string_lossy().replace('\\', "/"))
}

fn keys(problem: &Problem<'_>, samples: &str) -> String {
    let key = |name: &str, value: &str| format!("{name} = {}\n", serde_json::Value::from(value));
    let mut text = key("name", &problem.name) + &key("samples", samples);
    for tool in problem.tools() {
        let line = key(tool.role.as_str(), &file_name(&tool.path));
        // A generator would take the place of the format that is about to be edited.
        text += &if tool.role == Role::Generator { format!("# {line}") } else { line };
    }
    if problem.judging.reference.is_none() && problem.interactor().is_none() {
        text += "# EDIT: name a right solution, however slow\n# reference = \"brute.py\"\n";
    }
    let (time, memory) = (problem.limits.base.time, problem.limits.base.memory_bytes);
    let (input_file, output_file) = match problem.calling.clone() {
        Calling::Files { input, output } => (input, output),
        _ => (None, None),
    };
    let others = [
        ("convention", problem.tools().any(|tool| tool.convention == Convention::Kattis).then(|| "kattis".to_owned())),
        ("compare", (problem.checker_program().is_none() && has_real_answers(problem)).then(|| TOLERANCE.to_owned())),
        ("time_limit", (time != USUAL_LIMITS.time).then(|| format!("{}ms", time.as_millis()))),
        ("memory_limit", (memory != USUAL_LIMITS.memory_bytes).then(|| format!("{}MB", memory >> 20))),
        ("input_file", input_file),
        ("output_file", output_file),
    ];
    others.into_iter().filter_map(|(name, value)| Some(key(name, &value?))).fold(text, |text, line| text + &line)
}
