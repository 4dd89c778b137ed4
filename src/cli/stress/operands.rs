//! Tells `stress PUZZLE SOLUTION` from `stress SOLUTION [REFERENCE [GENERATOR]]`.

use std::path::Path;

use super::Args;
use crate::cli::puzzles::Registry;
use crate::error::fail;
use crate::problem::{Problem, defines_problem, is_program};
use crate::text::shell_word;
use crate::{Result, files};

/// Lets PUZZLE be a solution. It is given every argument, as clap's `mut_arg` would move this one to the end.
pub(super) fn describe_first(argument: clap::Arg) -> clap::Arg {
    if argument.get_id() != "name" {
        return argument;
    }
    let help = "The solution to test, whose other files are found beside it; or a puzzle file, a package, dice-yut or tag-chess";
    argument.value_name("SOLUTION|PUZZLE").required_unless_present("tested").help(help)
}

impl Args {
    /// The same with the solution in `file`, and all else that the operands say in `puzzle`.
    pub(in crate::cli) fn resolved(mut self, registry: Registry<'_>) -> Result<Self> {
        let name = self.puzzle.name.clone();
        let (path, is_known) = (Path::new(&name), registry.knows(&name));
        let is_named_by_flag = self.program.is_some() || self.cmd.is_some() || self.solver.is_some();
        if !is_known && !is_named_by_flag && is_program(path) {
            let (parts, reference) = (&mut self.puzzle.parts, self.file.replace(path.to_owned()));
            if reference.is_some() && parts.reference.is_some() {
                fail!("the reference is given twice: after the solution, and with --reference");
            }
            parts.reference = reference.or(parts.reference.take());
            parts.generator.extend(self.third.take());
        } else if let Some(extra) = &self.third {
            fail!("{name} is a puzzle, so only the solution follows it, and not {extra}; see `stress --help`");
        } else if let Some(file) = self.file.as_ref().or(self.program.as_ref()) {
            // The solution's name tells which of a folder's files are its own.
            let holds_it = path.canonicalize().is_ok_and(|path| files::parent(file).canonicalize().ok() == Some(path));
            if !is_known && holds_it && !defines_problem(path) && is_program(file) {
                self.puzzle.name = file.display().to_string();
            }
        } else if !is_named_by_flag {
            let name = shell_word(&name);
            fail!(
                "{name} is no source file or executable; if it is the puzzle, name the solution too: \
                 `stress {name} <FILE>`, or --cmd COMMAND or --solver NAME in place of the file"
            );
        }
        Ok(self)
    }
}

/// Refuses a problem of whose inputs nothing is known.
pub(super) fn require_inputs(problem: &Problem<'_>, args: &Args) -> Result<()> {
    let is_described = problem.inputs.code().is_some()
        || problem.inputs.stated_format().is_some()
        || problem.inputs.read_format().is_some()
        || !problem.inputs.validators.is_empty()
        || problem.calling.signature().is_some();
    if is_described
        || problem.inputs.generator.is_some()
        || !problem.material.samples.is_empty()
        || args.corpus.is_some()
    {
        return Ok(());
    }
    problem.check_judgeable()?;
    fail!(
        "found nothing that says what the input of {} looks like. Any one of these is enough:\n  \
         its statement beside it, as statement.html, .md, .tex or .txt, or --statement FILE\n  \
         a sample beside it, as 1.in and 1.out or in a folder test/\n  \
         a generator beside it, such as gen.py, or --generator FILE\n  \
         --format 'n:1..9; a:-9..9 * n'",
        args.tested()
    )
}
