//! The files through which a solution may get its case and give its output, beside the standard streams.

use std::sync::LazyLock;

use regex::Regex;

use crate::exec::{Built, Ending, INPUT_FILE, Job, Run, check_file_name};
use crate::puzzle::Case;

/// How Java, Python, Node, Go and C# name a file that is not there.
static MISSING: LazyLock<Regex> = LazyLock::new(|| {
    let names = [
        r"FileNotFoundException: (.+) \((?:No such file|The system cannot find)",
        r"NoSuchFileException: (.+)",
        r"No such file or directory: '(.+)'",
        r"ENOENT: no such file or directory, open '(.+)'",
        r"open (\S+): no such file",
    ];
    Regex::new(&names.join("|")).expect("a valid pattern")
});
const UNNAMED_SIGNS: [&str; 3] = ["No such file or directory", "FileNotFoundException", "kind: NotFound"];

/// A program ended because it could not open a file.
pub(crate) struct MissingFile {
    /// If its error gives one that lies within the scratch folder.
    pub name: Option<String>,
}

impl MissingFile {
    pub fn of(run: &Run) -> Option<Self> {
        // A shell says the same of a missing command, and exits with 127.
        if matches!(run.ending, Ending::Exited(0 | 127)) {
            return None;
        }
        let said = String::from_utf8_lossy(&run.stderr);
        let name = MISSING.captures(&said).and_then(|found| Some(found.iter().skip(1).flatten().next()?.as_str()));
        let is_missing = name.is_some() || UNNAMED_SIGNS.iter().any(|sign| said.contains(sign));
        let name = name.map(str::trim).filter(|name| name.len() < 200 && check_file_name(name).is_ok());
        is_missing.then(|| Self { name: name.map(str::to_owned) })
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct NamedFiles {
    /// Each holds the case.
    inputs: Vec<String>,
    /// `input.txt` holds it too, unless the program would take that file as a sign to debug.
    withholds_default: bool,
    /// The first that the program writes is its output.
    outputs: Vec<String>,
    /// Files named as answers are. They count as `outputs` if the program reads its case from a file, and else as unsure.
    likely_outputs: Vec<String>,
    /// Files that may as well be logs. One is the output only if nothing was printed.
    unsure_outputs: Vec<String>,
    /// Whether the program gets no file, whichever it asks for.
    is_closed: bool,
}

impl NamedFiles {
    /// The files that a problem names.
    pub fn new(input: Option<&str>, output: Option<&str>) -> Self {
        let mut files = Self { outputs: Vec::from_iter(output.map(str::to_owned)), ..Self::default() };
        input.into_iter().for_each(|name| _ = files.add_input(name));
        files
    }

    /// For a judge that has only the standard streams.
    pub fn none() -> Self {
        Self { withholds_default: true, is_closed: true, ..Self::default() }
    }

    /// Says whether the name is new.
    pub fn add_input(&mut self, name: &str) -> bool {
        if self.is_closed {
            return false;
        }
        let is_new = !is_among(name, self.supplied());
        if !is_among(name, &self.inputs) {
            self.inputs.push(name.to_owned());
        }
        is_new
    }

    fn supplied(&self) -> impl Iterator<Item = &str> {
        let adds_default = !self.withholds_default && !is_among(INPUT_FILE, &self.inputs);
        self.inputs.iter().map(String::as_str).chain(adds_default.then_some(INPUT_FILE))
    }

    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// With the files that a program's source plainly opens.
    pub fn with_those_of(mut self, built: &Built) -> Self {
        built.files.inputs.iter().for_each(|name| _ = self.add_input(name));
        self.withholds_default = is_among(INPUT_FILE, &built.files.optional);
        for name in &built.files.outputs {
            let lower = name.to_lowercase();
            let has = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
            if !is_among(name, &self.outputs) {
                let is_for_answers = has(&["out", "ans"]) && !has(&["debug", "dbg", "log.", "err."]);
                if is_for_answers { &mut self.likely_outputs } else { &mut self.unsure_outputs }.push(name.clone());
            }
        }
        self
    }

    /// Calls `run` with the job that gives a program this case. Pass what it ran to [`Self::take_output`].
    pub fn with_job<T>(&self, case: &Case, run: impl FnOnce(Job) -> T) -> T {
        let files = Vec::from_iter(self.supplied().map(|name| (name, case.bytes())));
        let outputs = [&self.outputs, &self.likely_outputs, &self.unsure_outputs];
        let collect = Vec::from_iter(outputs.into_iter().flatten().map(String::as_str));
        run(Job { files: &files, stdin: case.bytes(), collect: &collect, ..Job::default() })
    }

    /// Which of the collected files is the output, if standard output is not.
    fn output_file(&self, run: &Run) -> Option<usize> {
        let is_blank = |bytes: &[u8]| bytes.trim_ascii().is_empty();
        let likely = if self.inputs.is_empty() { 0 } else { self.likely_outputs.len() };
        let usable = if is_blank(&run.stdout) { usize::MAX } else { self.outputs.len() + likely };
        run.collected.iter().take(usable).position(|file| file.as_deref().is_some_and(|file| !is_blank(file)))
    }

    pub fn output<'r>(&self, run: &'r Run) -> &'r [u8] {
        self.output_file(run).and_then(|at| run.collected[at].as_deref()).unwrap_or(&run.stdout)
    }

    /// Puts the output in `run.stdout`, wherever the program wrote it.
    pub fn take_output(&self, run: &mut Run) {
        if let Some(file) = self.output_file(run).and_then(|at| run.collected[at].take()) {
            run.stdout = file;
        }
    }
}

fn is_among(name: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    names.into_iter().any(|known| known.as_ref().trim_start_matches("./") == name.trim_start_matches("./"))
}
