//! A user's solution, judged one case at a time.

use super::confirm::Confirmer;
use super::{INPUT_FILE, Outcome, ProgramOptions, Target, Verdict, cause};
use crate::exec::{Built, Ending, Job, Language, Runner, build_command, build_file, check_file_name};
use crate::{Answer, Limits, Result};

/// A user's program, built and ready for many threads to run at once.
pub(crate) struct Contestant {
    /// Or the compiler's words.
    program: std::result::Result<Confirmer, String>,
    fingerprint: String,
    input_files: Vec<String>,
}

impl Contestant {
    /// Builds the program. A compile error is no `Err`: every case then gets `CE`.
    pub fn prepare(target: &Target, options: &ProgramOptions, puzzle_limits: Limits) -> Result<Self> {
        // Options also come from a saved run, which the command line's checks never saw.
        options.input_file.iter().try_for_each(|name| check_file_name(name))?;
        let language = match target {
            Target::File(path) => Language::of_file(path),
            Target::Command(text) => Language::of_command(text),
        };
        let bounds = options.bounds(language, puzzle_limits);
        let Built { program, fingerprint } = match target {
            Target::File(path) => build_file(path, &options.toolchain, bounds.memory_bytes)?,
            Target::Command(text) => build_command(text)?,
        };
        let program = program.map(|program| Confirmer::new(Runner::new(target.name(), program, bounds), options.cold));
        let input_files = options.input_file.iter().cloned().chain([INPUT_FILE.to_owned()]).collect();
        Ok(Self { program, fingerprint, input_files })
    }

    /// The compiler's words, if it refused the source.
    pub fn compile_error(&self) -> Option<&str> {
        self.program.as_ref().err().map(String::as_str)
    }

    /// A hash of the program's source, headers and flags, the same on any machine and path.
    pub fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    /// Runs one case. `find_fault` says what is wrong with an output. Every failure is confirmed.
    pub fn judge(&self, input: &[u8], find_fault: &dyn Fn(&Answer) -> Result<Option<String>>) -> Result<Outcome> {
        let program = match &self.program {
            Ok(program) => program,
            Err(words) => {
                let (verdict, detail) = (Verdict::Ce, cause::first_error(words));
                return Ok(Outcome {
                    verdict,
                    detail,
                    output: None,
                    wall_ns: None,
                    cpu_ns: None,
                    peak_kib: None,
                    start: None,
                });
            }
        };
        let files: Vec<_> = self.input_files.iter().map(|name| (name.as_str(), input)).collect();
        let mut checked = None;
        let (run, start) = program.run(Job { files: &files, stdin: input, ..Job::default() }, |warm| {
            if warm.ending != Ending::Exited(0) {
                return Ok(false);
            }
            let output = Answer::from(warm.stdout.clone());
            let fault = find_fault(&output)?;
            Ok(checked.insert((output, fault)).1.is_none())
        })?;

        let (verdict, detail, output) = match cause::failure(&run, program.runner.bounds()) {
            Some((verdict, detail)) => (verdict, detail, None),
            None => {
                let output = Answer::from(run.stdout);
                // A checker may be a program too, so the same output is not checked twice.
                let fault = match checked {
                    Some((same, fault)) if same == output => fault,
                    _ => find_fault(&output)?,
                };
                let wrong = fault.map(|fault| cause::wrong_output(fault, &run.stderr, program.runner.bounds()));
                let (verdict, detail) = wrong.unwrap_or((Verdict::Ac, String::new()));
                (verdict, detail, Some(output))
            }
        };
        Ok(Outcome {
            verdict,
            output,
            wall_ns: Some(run.wall.as_nanos() as u64),
            cpu_ns: Some(run.usage.cpu.as_nanos() as u64),
            peak_kib: Some(run.usage.peak_kib),
            start: Some(start),
            detail,
        })
    }
}
