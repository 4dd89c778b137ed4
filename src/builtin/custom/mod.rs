//! A puzzle that a TOML file defines.

mod cases;
mod compare;
mod file;
mod program;
mod unformatted;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use compare::Comparison;
use file::USUAL_LIMITS;
use program::Program;
use sha2::{Digest, Sha256};

use crate::error::{Kind, fail};
use crate::format::{Domain, Format, Input, MAX_CASE_BYTES, invariants};
use crate::puzzle::Extras;
use crate::text::{decode, read_text};
use crate::threads::lock;
use crate::{Answer, Attempt, Draw, Error, Limits, Profile, Puzzle, Result, Solver};

pub(crate) const FILE_NAME: &str = "puzzle.toml";
const MAX_FILE_BYTES: usize = 256 << 10;

pub(crate) struct CustomPuzzle {
    /// As the user named it.
    path: PathBuf,
    name: String,
    /// What is valid.
    format: Option<Format>,
    caps: Vec<(String, i64)>,
    /// What is generated, if there are caps.
    capped: Option<Format>,
    limits: Limits,
    comparison: Comparison,
    reference: Program,
    checker: Option<Program>,
    validator: Option<Program>,
    generator: Option<Program>,
    wrong: Vec<(String, PathBuf)>,
    /// Every case of the format, and the positions of the valid ones.
    domain: OnceLock<Result<(Domain, Vec<usize>)>>,
    shrink_fault: Mutex<Option<Error>>,
}

impl CustomPuzzle {
    /// Reads a puzzle file, or the `puzzle.toml` in a folder. `caps` are the values of `--max`.
    pub fn open(path: &Path, caps: &[(String, i64)]) -> Result<Self> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        // A file that is too long is bad input, not a wrong case.
        let text = read_text(&file, MAX_FILE_BYTES).map_err(Error::new)?;
        let definition = file::parse(&file.display().to_string(), &text, MAX_CASE_BYTES)?;
        let capped = match &definition.format {
            _ if caps.is_empty() => None,
            Some(format) => Some(format.capped(caps)?),
            None => fail!("--max: {} has no input key, and so no variables to cap", file.display()),
        };
        let (folder, limits) = (file.parent().unwrap_or(Path::new("")), definition.limits);
        // A tight limit is meant for solutions, not for a brute force.
        let own = Limits::new(limits.time.max(USUAL_LIMITS.time), limits.memory_bytes.max(USUAL_LIMITS.memory_bytes));
        let reference_limits = Limits::new(definition.reference_time.unwrap_or(own.time), own.memory_bytes);
        let program =
            |role, mentioned: Option<_>| mentioned.map(|mentioned| Program::new(role, folder, mentioned, own));
        Ok(Self {
            path: path.to_owned(),
            name: definition.name,
            format: definition.format,
            caps: caps.to_vec(),
            capped,
            limits,
            comparison: definition.comparison,
            reference: Program::new("reference", folder, definition.reference, reference_limits),
            checker: program("checker", definition.checker),
            validator: program("validator", definition.validator),
            generator: program("generator", definition.generator),
            wrong: definition.wrong.into_iter().map(|wrong| (wrong.path.clone(), folder.join(wrong.path))).collect(),
            domain: OnceLock::new(),
            shrink_fault: Mutex::new(None),
        })
    }

    fn set_shrink_fault(&self, fault: Option<Error>) -> Option<Error> {
        std::mem::replace(&mut lock(&self.shrink_fault), fault)
    }
}

impl Puzzle for CustomPuzzle {
    type Case = Input;

    fn name(&self) -> &str {
        &self.name
    }

    fn profiles(&self) -> &[Profile] {
        if self.generator.is_some() { cases::GENERATOR_PROFILES } else { Format::PROFILES }
    }

    fn generate(&self, draw: &Draw<'_>) -> Result<Input> {
        self.valid_case(draw)
    }

    fn parse(&self, text: &str) -> Result<Input> {
        let case = self.read(text)?;
        match self.objection(&case)? {
            None => Ok(case),
            Some(why) => Err(Error::of_kind(Kind::InvalidCase, format!("the validator rejects it ({why})"))),
        }
    }

    fn write(&self, case: &Input, out: &mut Vec<u8>) {
        out.extend_from_slice(case.as_str().as_bytes());
    }

    fn solvers(&self) -> Vec<Box<dyn Solver<Input> + '_>> {
        vec![Box::new(&self.reference)]
    }

    fn shrink(&self, case: Input, attempt: &mut dyn FnMut(&Input) -> Attempt) -> Input {
        let (shrunk, fault) = self.shrink_validly(case, attempt);
        self.set_shrink_fault(fault);
        shrunk
    }

    fn find_fault(&self, case: &Input, expected: &Answer, output: &Answer) -> Result<Option<String>> {
        match &self.checker {
            Some(checker) => checker.check(case, expected, output),
            None => Ok(self.comparison.find_fault(expected, output)),
        }
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn extras(&self) -> &dyn Extras<Input> {
        self
    }
}

impl Extras<Input> for CustomPuzzle {
    fn about(&self) -> &str {
        "defined by a puzzle file"
    }

    fn file(&self) -> Option<PathBuf> {
        Some(self.path.clone())
    }

    fn caps(&self) -> &[(String, i64)] {
        &self.caps
    }

    fn fingerprint(&self) -> Result<String> {
        let programs = [Some(&self.reference), self.checker.as_ref(), self.validator.as_ref(), self.generator.as_ref()];
        let programs = programs.into_iter().map(|program| program.map(Program::fingerprint).transpose());
        let Limits { time, memory_bytes } = self.limits;
        let tolerance = match self.comparison {
            Comparison::Tokens => None,
            Comparison::Exact => Some(-1.0),
            Comparison::Float(tolerance) => Some(tolerance),
        };
        // Saved runs hold this hash, so its parts are plain values that no renaming can change.
        let parts = (
            (&self.name, self.format.as_ref().map(Format::description), &self.caps),
            (time.as_nanos(), memory_bytes, tolerance),
            programs.collect::<Result<Vec<_>>>()?,
        );
        Ok(format!("{:x}", Sha256::digest(serde_json::to_vec(&parts).map_err(Error::new)?)))
    }

    fn restores_layout(&self) -> bool {
        self.format.is_some()
    }

    fn answers_are_tokens(&self) -> bool {
        self.checker.is_none() && self.comparison != Comparison::Exact
    }

    fn case_limit(&self) -> usize {
        MAX_CASE_BYTES
    }

    fn domain_size(&self) -> Result<u64> {
        Ok(self.domain()?.1.len() as u64)
    }

    fn domain_case(&self, position: u64) -> Result<Input> {
        let (cases, valid) = self.domain()?;
        valid
            .get(position as usize)
            .map(|&index| cases.get(index))
            .ok_or_else(|| Error::new("no input has that number"))
    }

    fn wrong_programs(&self) -> Vec<(String, PathBuf)> {
        self.wrong.clone()
    }

    fn shrink_fault(&self) -> Option<Error> {
        self.set_shrink_fault(None)
    }
}

/// Any bytes give a puzzle, or an error with a line and a column.
pub fn parse_any(bytes: &[u8]) -> Result<(), String> {
    match file::parse(FILE_NAME, &decode(bytes), invariants::FUZZ_CASE_BYTES) {
        Err(error) if !error.cause().starts_with("puzzle.toml: line ") => {
            Err(format!("an error has no place: {error}"))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use crate::Rng;

    #[test]
    fn a_damaged_puzzle_file_gives_a_puzzle_or_a_placed_error() {
        let sample = include_bytes!("../../../examples/puzzles/range-sum/puzzle.toml");
        for seed in 0..3000 {
            let (mut rng, mut bytes) = (Rng::new("test", seed, 0), sample.to_vec());
            for _ in 0..=rng.below(4) {
                bytes[rng.index(sample.len())] = rng.pick(b"\"'\\\n\r\t =[]#.u0\xc3\xff");
            }
            assert_eq!(super::parse_any(&bytes), Ok(()), "seed {seed}");
        }
    }
}
