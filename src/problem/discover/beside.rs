//! Looks at what lies beside a puzzle file that does not name it, so that adding one loses no test, program or statement.

use std::path::{Path, PathBuf};

use super::samples::{Candidates, candidates, drop_printed_answers, inputs};
use super::{Folder, file_name, statement};
use crate::Result;
use crate::corpus::{is_saved_by_stress, left_out, pair_up};
use crate::problem::samples::without_our_own;
use crate::problem::{Parts, Problem, Purpose, Role, Settings};
use crate::text::words;

pub(in crate::problem) fn look_beside_puzzle_file(
    path: &Path,
    settings: &Settings,
    problem: &mut Problem<'_>,
) -> Result<()> {
    let folder = Folder::read(path, None)?;
    // In a contest's folder, `init` names the puzzle after its solution.
    let is_namesake = |file: &&Path| file.file_stem().is_some_and(|stem| *stem == *problem.name);
    let named = folder.programs.iter().filter(|(_, name)| !name.key.is_empty());
    let own = Folder::read(path, named.map(|(file, _)| file.as_path()).find(is_namesake))?;
    if problem.material.tests.is_empty() {
        find_other_tests(&own, problem)?;
    }
    let describes_problem = problem.tools().next().is_some() || problem.inputs.stated_format().is_some();
    if problem.material.statement.is_none() && settings.parts.statement.is_none() {
        find_statement(&own, describes_problem && !problem.is_as_init_wrote_it(), problem)?;
    }
    if settings.purpose == Purpose::Any && problem.objective().is_none() {
        find_programs(&own, settings, problem)?;
    }
    let Parts { checker, compare, interactor, objective, .. } = &settings.parts;
    let is_judging_open = problem.judging.checker.is_assumed()
        && problem.objective().is_none()
        && problem.interactor().is_none()
        && (checker.is_none() && compare.is_none() && interactor.is_none() && objective.is_none());
    let named = |role: Role| {
        let is_named = |file: &&PathBuf| is_judging_open && file.file_stem().is_some_and(|stem| stem == role.as_str());
        folder.programs.iter().map(|(file, _)| file).find(is_named).cloned()
    };
    let found = Parts { checker: named(Role::Checker), interactor: named(Role::Interactor), ..Parts::default() };
    // A file that only sets limits is an addition to its folder. One that describes the problem has had its say.
    if !describes_problem {
        return found.apply(problem, &settings.toolchain);
    }
    problem.judging.has_unnamed_checker = found.checker.is_some();
    for (key, file) in [("checker", found.checker), ("interactor", found.interactor)] {
        file.into_iter().for_each(|file| note_unnamed(key, file, problem));
    }
    Ok(())
}

fn note_unnamed(key: &str, file: PathBuf, problem: &mut Problem<'_>) {
    let reason = format!("to use it, add {key} = \"{}\" to the puzzle file", file_name(&file));
    problem.note_left_out(&[file], &reason);
}

/// Takes the programs that `init` would name if it ran now. Beside a puzzle file of the user's own, they get a note.
fn find_programs(folder: &Folder<'_>, settings: &Settings, problem: &mut Problem<'_>) -> Result<()> {
    let given = &settings.parts;
    let roles = [
        (Role::Reference, given.reference.is_some()),
        (Role::Validator, given.validator.is_some()),
        (Role::Generator, !given.generator.is_empty() || given.format.is_some()),
    ];
    let mut found = Parts::default();
    for (role, is_given) in roles {
        if is_given || problem.tools().any(|tool| tool.role == role) {
            continue;
        }
        for file in folder.choose(role).unwrap_or_default() {
            match role {
                Role::Reference if problem.is_as_init_wrote_it() => found.reference = Some(file),
                Role::Validator if problem.is_as_init_wrote_it() => found.validator = Some(file),
                _ => note_unnamed(role.as_str(), file, problem),
            }
        }
    }
    found.apply(problem, &settings.toolchain)
}

/// Takes a statement, unless the user's puzzle file `has_had_its_say`. Then it is named if it has other samples.
fn find_statement(folder: &Folder<'_>, has_had_its_say: bool, problem: &mut Problem<'_>) -> Result<()> {
    if !has_had_its_say {
        problem.material.statement = statement::find(folder, problem)?;
        return Ok(());
    }
    let mut unused = Problem::new("", "");
    let Some((path, parsed)) = statement::find(folder, &mut unused)?.zip(unused.material.parsed_statement) else {
        return Ok(());
    };
    let is_known = |input: &str| problem.material.samples.iter().any(|it| words(&it.input).eq(words(input.as_bytes())));
    if !parsed.samples().iter().all(|sample| is_known(&sample.input)) {
        let reason = format!("to use its samples, add statement = \"{}\" to the puzzle file", file_name(&path));
        problem.note_no_tests(&[path], &reason);
    }
    Ok(())
}

fn find_other_tests(folder: &Folder<'_>, problem: &mut Problem<'_>) -> Result<()> {
    let Candidates { mut files, mut other_folders, .. } = candidates(folder)?;
    if folder.rival().is_some() {
        // The problems of a contest may share `tests/`, so only the folder of samples is surely this one's.
        problem.material.test_folders.truncate(1);
    }
    let known = Vec::from_iter(problem.material.test_folders.iter().filter_map(|folder| folder.canonicalize().ok()));
    let is_known = |path: &PathBuf| path.canonicalize().is_ok_and(|real| known.iter().any(|it| real.starts_with(it)));
    files.retain(|path| !is_known(path));
    other_folders.retain(|path| !is_known(path));
    let mut paired = pair_up(folder.path, files);
    paired.pairs.retain(|pair| !is_saved_by_stress(&pair.input, !pair.answers.is_empty()));
    let mut pairs = without_our_own(paired, problem);
    if folder.solution.is_some() {
        folder.leave_out_others(&mut pairs, true, problem);
    }
    drop_printed_answers(&mut pairs, problem);
    let unanswered = Vec::from_iter(pairs.extract_if(.., |pair| pair.answers.is_empty()));
    problem.note_no_tests(
        &inputs(&unanswered),
        "it has no answer, and lies outside the puzzle file's samples; --corpus takes it",
    );
    let reason = "the puzzle file's samples lie elsewhere; `test`, `eval` and --corpus take these too";
    problem.material.unsampled.extend(left_out(&inputs(&pairs), reason));
    problem.material.other_tests = pairs;
    problem.note_no_tests(
        &other_folders,
        "unless --corpus or the key samples names one, only folders such as tests/ count",
    );
    Ok(())
}
