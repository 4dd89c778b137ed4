//! A Kattis package's input validators, and its output validator or the default one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{has_entries, programs_in, shown};
use super::metadata::Metadata;
use crate::problem::package::file_name;
use crate::problem::package::loader::Package;
use crate::problem::package::programs::{Declared, Runnable, Unusable};
use crate::problem::package::python::Python;
use crate::problem::{Calling, Checker, CheckerProgram, Comparison, Convention, Fact, Interactor, Role, Tool};
use crate::puzzle::{Case, Flags, Judgement};
use crate::{Answer, Error, Result};

/// `usual` are the flags for a case that is none of the tests.
pub(super) fn add(package: &mut Package<'_>, metadata: &Metadata, usual: &Flags) -> Result<()> {
    for folder in ["input_validators", "input_format_validators"] {
        for path in programs_in(package, &package.root.join(folder))? {
            match tool(package, metadata, Role::Validator, &path)? {
                Ok(mut tool) => {
                    tool.arguments = usual.for_validator(&file_name(&path)).to_vec();
                    package.problem.inputs.validators.push(tool);
                }
                Err(why) => {
                    package.problem.material.audit.lacks_validator |= !matches!(why, Unusable::NoProgram(_));
                    package.leave_out(format!("the validator {}", file_name(&path)), why);
                }
            }
        }
    }
    add_output_validators(package, metadata, usual)
}

fn tool(package: &mut Package<'_>, metadata: &Metadata, role: Role, path: &Path) -> Result<Result<Tool, Unusable>> {
    let names = package.files_of(path)?;
    let found = metadata.program(path, &names, Declared::default(), &package.budget)?;
    let name = shown(package, path);
    if found.as_ref().is_ok_and(|program| program.python == Python::UndeclaredTwo) {
        package
            .fault(format!("{name} is Python 2, but a judge runs it as Python 3 unless its first line names python2"));
    } else if found.as_ref().is_ok_and(|program| program.has_mended_script) {
        package.warn(format!("a script of {name} has Windows line ends or no #! line, so a judge may not start it"));
    }
    Ok(found.and_then(Runnable::if_installed).map(|program| package.tool(role, &program, Convention::Kattis)))
}

/// Says whether the package has a grader that can be run.
pub(super) fn add_grader(package: &mut Package<'_>, metadata: &Metadata) -> Result<bool> {
    let [path] = &programs_in(package, &package.root.join("graders"))?[..] else {
        package.fault("grading is custom, so graders/ must hold one program");
        return Ok(false);
    };
    match tool(package, metadata, Role::Grader, path)? {
        Ok(mut grader) => {
            // It exits with 0, as an ordinary program does.
            grader.convention = Convention::Testlib;
            package.problem.judging.grader = Some(grader);
        }
        Err(why) => package.leave_out("the grader, and with it all points".to_owned(), why),
    }
    Ok(package.problem.judging.grader.is_some())
}

fn output_validators(package: &mut Package<'_>, metadata: &Metadata) -> Result<Vec<PathBuf>> {
    let single = package.root.join("output_validator");
    let several = package.root.join("output_validators");
    if metadata.is_legacy() && !metadata.is("custom") {
        if has_entries(&several) {
            package.fault("output_validators is not used, as problem.yaml lacks \"validation: custom\"");
        } else if has_entries(&single) {
            package.warn("output_validator is not used, as problem.yaml lacks \"problem_format_version: 2025-09\"");
        }
        return Ok(Vec::new());
    }
    Ok(match &programs_in(package, &single)?[..] {
        [] => programs_in(package, &several)?,
        [only] if only.is_dir() => vec![only.clone()],
        _ => vec![single],
    })
}

fn add_output_validators(package: &mut Package<'_>, metadata: &Metadata, usual: &Flags) -> Result<()> {
    let role = if metadata.is("interactive") { Role::Interactor } else { Role::Checker };
    let mut tools = Vec::new();
    for path in output_validators(package, metadata)? {
        match tool(package, metadata, role, &path)? {
            Ok(mut tool) => {
                tool.arguments = usual.output.to_vec();
                tools.push(tool);
            }
            Err(why @ Unusable::NoProgram(_)) => package.leave_out(shown(package, &path), why),
            Err(why) if role == Role::Interactor => return Err(Error::new(why.reason()).within(path.display())),
            Err(why) => {
                let reason = format!("{} cannot be run ({})", path.display(), why.reason());
                if matches!(why, Unusable::Broken(_)) {
                    package.fault(&reason);
                }
                package.cannot_judge(&reason);
                return Ok(());
            }
        }
    }
    match (role, tools.len()) {
        (Role::Interactor, 1) => {
            package.problem.calling = Calling::Interactive(Arc::new(Interactor::new(tools.remove(0))))
        }
        (Role::Interactor, _) => {
            let obstacle = "an interactive problem needs one output validator";
            package.fault(obstacle);
            package.problem.judging.obstacle = Some(obstacle);
        }
        (_, 0) if metadata.has_output_validator(&package.root) => {
            let why = "validation is custom, and there is no output validator";
            package.fault(why);
            package.cannot_judge(why);
        }
        (_, 0) => {
            let comparison =
                Comparison::of_kattis_flags(&usual.output).map_err(|error| error.within(package.root.display()))?;
            package.problem.judging.checker = Checker::Compare(Fact::stated(comparison));
        }
        (_, 1) => package.problem.judging.checker = Checker::Program(Box::new(checker(tools.remove(0)))),
        _ => package.problem.judging.checker = all_of(tools.into_iter().map(checker).collect()),
    }
    Ok(())
}

fn checker(tool: Tool) -> CheckerProgram {
    let mut checker = CheckerProgram::new(tool);
    checker.takes_hints = true;
    checker
}

/// The legacy format allows several output validators, which must all accept.
fn all_of(checkers: Vec<CheckerProgram>) -> Checker<'static> {
    Checker::Function(Box::new(move |case: &Case, expected: &Answer, output: &Answer| {
        let mut credit = None;
        for checker in &checkers {
            let judgement = checker.judge(case, Some(expected), output)?;
            if !judgement.is_accepted() {
                return Ok(judgement);
            }
            credit = judgement.credit.or(credit);
        }
        Ok(Judgement { credit, ..Judgement::ACCEPTED })
    }))
}
