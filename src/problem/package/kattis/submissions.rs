//! The solutions under `submissions/`, each as a judge would run it.

use std::path::{Path, PathBuf};

use super::expectations::{self, GRADES_TAG, Listed, TAG};
use super::files::{entries, programs_in, shown};
use super::metadata::Metadata;
use crate::exec::Language;
use crate::problem::package::loader::Package;
use crate::problem::package::programs::{self, Declared, Runnable, Unusable};
use crate::problem::package::python::{PYTHON_2, Python};
use crate::problem::package::{file_name, source, yaml};
use crate::problem::{Build, Expectation};
use crate::text::{byte_size, excerpt};
use crate::{Error, Result};

const SETTINGS: &str = "submissions/submissions.yaml";

struct Reader<'a> {
    metadata: &'a Metadata,
    listed: Listed<'a>,
    stops_at_first_failure: bool,
}

pub(super) fn add(package: &mut Package<'_>, metadata: &Metadata, stops_at_first_failure: bool) -> Result<()> {
    let file = package.root.join(SETTINGS);
    let document = yaml::read(&file)?;
    let listed = Listed::new(&document.value, &package.budget).map_err(|error| error.within(file.display()))?;
    let reader = Reader { metadata, listed, stops_at_first_failure };
    let mut names = Vec::new();
    for folder in entries(package, &package.root.join("submissions"))? {
        if Language::of_file(&folder).is_some() && folder.is_file() {
            package.warn(format!("{} is not run: it belongs in a folder such as accepted", shown(package, &folder)));
        }
        for path in programs_in(package, &folder)? {
            let name = format!("{}/{}", file_name(&folder), file_name(&path));
            reader.add_solution(package, &name, &path)?;
            names.push(name);
        }
    }
    let tests = Vec::from_iter(package.problem.material.tests.iter().map(|test| test.name.as_str()));
    let unused = reader.listed.unused_patterns(&names, &tests);
    let unused = Vec::from_iter(unused.iter().map(|glob| format!("\"{}\" matches nothing", excerpt(glob))));
    for warning in document.warnings.iter().chain(&unused) {
        package.warn(format!("{SETTINGS}: {warning}"));
    }
    for fault in &reader.listed.faults {
        package.fault(format!("{SETTINGS}: {fault}"));
    }
    if reader.listed.has_unchecked_keys {
        package.skip("what submissions.yaml expects of messages is not checked");
    }
    if !names.iter().any(|name| name.starts_with("accepted/")) {
        package.fault("there is no solution in submissions/accepted");
    }
    Ok(())
}

/// The rest of the line that holds a tag, in the first of the files that has one.
fn tag_in(path: &Path, names: &[PathBuf], tag: &str) -> Option<String> {
    names.iter().find_map(|name| {
        let text = source(&programs::top(path).join(name));
        let start = text.to_ascii_uppercase().find(tag)? + tag.len();
        Some(text[start..].lines().next().unwrap_or_default().to_owned())
    })
}

impl Reader<'_> {
    fn add_solution(&self, package: &mut Package<'_>, name: &str, path: &Path) -> Result<()> {
        let files = package.files_of(path)?;
        let setting = |key| self.listed.setting(name, key);
        let declared = Declared { language: setting("language").as_str(), entry_point: setting("entrypoint").as_str() };
        let found = self.metadata.program(path, &files, declared, &package.budget)?;
        let is_program = !matches!(found, Err(Unusable::NoProgram(_)));
        let expected = if is_program {
            self.expectation(package, name, tag_in(path, &files, TAG))?
        } else {
            Ok(Expectation::default())
        };
        let (program, mut expected) = match (expected, found) {
            (Ok(expected), Ok(program)) => (program, expected),
            (Err(why), _) | (_, Err(why)) => {
                package.leave_out(name.to_owned(), why);
                return Ok(());
            }
        };
        if let Some(subtasks) = package.problem.subtasks() {
            let groups = Vec::from_iter(subtasks.root.tree().into_iter().map(|group| group.name.as_str()));
            let demands = self.listed.demands(name, self.metadata.version, &groups);
            expected.demands = demands.map_err(|error| error.within(package.root.join(SETTINGS).display()))?;
            let subtask_count = subtasks.group("secret").map_or(0, |secret| secret.subgroups().count());
            // The judge's tools do not read this tag, so it may be left from an older set of groups.
            match tag_in(path, &files, GRADES_TAG).map(|line| expectations::of_grades_tag(&line, subtask_count)) {
                Some(None) => package.warn(format!(
                    "the tag {GRADES_TAG} of {name} is ignored, as it is not one verdict for each group"
                )),
                grades => expected.demands.extend(grades.flatten()),
            }
        }
        let size: u64 =
            files.iter().filter_map(|file| programs::top(path).join(file).metadata().ok()).map(|file| file.len()).sum();
        let limit = self.metadata.code_limit()?;
        if size > limit {
            let (size, limit) = (byte_size(size), byte_size(limit));
            package.fault(format!("{name} has {size}, past the limit of {limit} on code; raise limits.code"));
        }
        match as_on_a_judge(package, name, program) {
            Ok((program, build)) => {
                let is_model = yaml::is_true(setting("model_solution"));
                package.add_built_solution(name.to_owned(), build, program, expected, is_model);
            }
            Err(why) => package.leave_out(name.to_owned(), why),
        }
        Ok(())
    }

    fn expectation(
        &self,
        package: &mut Package<'_>,
        name: &str,
        tag: Option<String>,
    ) -> Result<Result<Expectation, Unusable>> {
        let folder = name.split('/').next().unwrap_or_default();
        match tag {
            Some(tag) if expectations::takes_tags(folder) => {
                return Ok(expectations::of_tag(&tag).map_err(Unusable::from));
            }
            Some(_) => package.warn(format!("the tag {TAG} of {name} is ignored, as its folder decides")),
            None => {}
        }
        let expected = self.listed.expectation(name, self.metadata.version, &package.budget);
        let unknown = "no verdict is expected in that folder".to_owned();
        Ok(match expected.map_err(|error: Error| error.within(package.root.join(SETTINGS).display()))? {
            None if self.metadata.is_legacy() => Err(Unusable::Broken(unknown)),
            None => Err(Unusable::NoProgram(unknown)),
            Some(expected) if expected.verdicts.is_empty() => {
                Err(Unusable::Broken("submissions.yaml permits none of the required verdicts".to_owned()))
            }
            Some(expected) => Ok(Expectation { first_failure_decides: self.stops_at_first_failure, ..expected }),
        })
    }
}

/// Kattis's tools give a solution only the standard streams. They run Python under PyPy, and as Python 3 unless it is
/// declared to be Python 2.
fn as_on_a_judge(package: &mut Package<'_>, name: &str, mut program: Runnable) -> Result<(Runnable, Build), Unusable> {
    let is_python_3 = Language::of_file(&program.path) == Some(Language::Python) && program.python != Python::Two;
    if program.python == Python::UndeclaredTwo {
        package.warn(format!(
            "{name} looks like Python 2, but a judge runs it as Python 3 unless its first line names python2"
        ));
        if PYTHON_2.is_none() {
            program.python = Python::Three;
        }
    }
    let program = program.if_installed()?;
    let mut build = Build { uses_only_streams: true, ..program.build() };
    if is_python_3 {
        // PyPy seldom has these installed, and the judges that offer them run CPython for them.
        let needs_cpython = ["numpy", "scipy"].iter().any(|module| source(&program.path).contains(module));
        let usual = if !needs_cpython && which::which("pypy3").is_ok() { Some("pypy3") } else { None };
        let instead_of_python_2 = (program.python == Python::UndeclaredTwo).then_some("python3");
        let chosen = package.settings.toolchain.chosen_python();
        build.python_on_judge = chosen.or(usual.or(instead_of_python_2).map(str::to_owned));
    }
    Ok((program, build))
}
