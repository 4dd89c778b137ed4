//! Writes a corpus as CSV or as a folder. Nothing takes its final name until all of it is written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::cells::{CellStyle, GUESSED, VALIDITY, push_answer, push_input};
use super::entry::{Item, Label};
use super::folder::UNFINISHED;
use crate::files::has_extension;
use crate::files::{self, Overwrite, Ownership, PARTIAL};
use crate::puzzle::Case;
use crate::{Answer, Error, Result};

pub(crate) const HEADER: &[u8] = b"case,input,answer\n";

/// Where a corpus goes, as `-o` and its companions say.
#[derive(Debug, Clone)]
pub(crate) struct Output {
    /// Standard output if `None` or `-`.
    pub path: Option<PathBuf>,
    pub answer_extension: String,
    pub overwrite: Overwrite,
    /// Whether the same command always writes the same cases, which can then show that existing files are ours.
    pub is_repeatable: bool,
    /// Whether these are some of a corpus's cases, so that a folder may hold its others.
    pub is_share: bool,
}

impl Output {
    /// A whole corpus, with its answers in `.ans` files.
    pub fn whole(path: Option<PathBuf>, overwrite: Overwrite) -> Self {
        Self { path, answer_extension: "ans".into(), overwrite, is_repeatable: false, is_share: false }
    }

    /// Refuses an existing file before the work starts, unless the new cases may yet show that it is ours.
    fn check_early(&self, path: &Path) -> Result<()> {
        let overwrite = &self.overwrite;
        let may_be_ours = || overwrite.ownership(path) == Ownership::Unknown;
        overwrite.check_or_prove(path, || self.is_repeatable && overwrite.is_forced() && may_be_ours())
    }

    /// As [`Self::check_early`], for each case that a corpus in `folder` would replace.
    pub fn check_folder(&self, folder: &Path) -> Result<()> {
        self.earlier_cases(folder)?.iter().try_for_each(|earlier| self.check_early(earlier))
    }

    /// The files in `folder` that a whole corpus takes the place of, inputs first.
    fn earlier_cases(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let is_case = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let is_numbered = stem.parse::<u64>().is_ok_and(|number| number.to_string() == stem);
            let is_ours = || self.overwrite.ownership(path) == Ownership::Ours;
            // Beside an `.ans`, an `.out` is what the user's program printed.
            let is_printed = has_extension(path, &["out"]) && path.with_extension("ans").exists();
            let has_case_name = is_numbered && has_extension(path, &["in", "ans", "out", &self.answer_extension]);
            (has_case_name && !is_printed) || (has_extension(path, &["in", "ans", "out"]) && is_ours())
        };
        let mut found = if folder.exists() && !self.is_share { list(folder)? } else { Vec::new() };
        found.retain(is_case);
        found.sort_by_cached_key(|path| (!has_extension(path, &["in"]), path.clone()));
        Ok(found)
    }
}

/// Cases ready to be written: CSV rows, or each case's name, input and answer.
#[derive(Default)]
pub(crate) struct Encoded {
    pub rows: Vec<u8>,
    pub files: Vec<(String, Vec<u8>, Option<Vec<u8>>)>,
    /// The size of both.
    pub bytes: usize,
}

/// Fills an [`Encoded`]; many threads can share one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Encoder {
    as_files: bool,
    are_guessed: bool,
    style: CellStyle,
}

impl Encoder {
    pub fn rows(style: CellStyle) -> Self {
        Self { as_files: false, are_guessed: false, style }
    }

    #[inline]
    pub fn encode(self, label: &Label, case: &Case, answer: Option<&Answer>, into: &mut Encoded) {
        if self.as_files {
            let input = case.bytes().to_vec();
            // A stored name is the user's text, and must not lead out of the folder.
            let name = label.to_string().replace(['/', '\0'], "-");
            let answer = answer.map(|answer| answer.to_bytes().into_owned());
            // Counting a disk block for each pair keeps the buffers of small cases short too.
            into.bytes += 4096 + input.len() + answer.as_ref().map_or(0, Vec::len);
            into.files.push((name, input, answer));
        } else {
            label.push(&mut into.rows);
            into.rows.push(b',');
            push_input(&mut into.rows, case.bytes(), self.style.flat_inputs);
            into.rows.push(b',');
            answer.inspect(|answer| push_answer(&mut into.rows, answer, self.style.flat_answers));
            if self.are_guessed {
                into.rows.extend(format!(",{GUESSED}").bytes());
            }
            into.rows.push(b'\n');
            into.bytes = into.rows.len();
        }
    }
}

enum Sink {
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write + Send>),
    File(NamedTempFile),
    Folder(TempDir),
}

pub(crate) struct Writer {
    path: PathBuf,
    output: Output,
    sink: Sink,
}

impl Writer {
    /// A path is a folder if it ends in `/`, is one already, or has no extension.
    pub fn create(output: &Output) -> Result<Self> {
        let (path, sink) = match output.path.as_deref().filter(|&path| path != Path::new("-")) {
            None => ("standard output".into(), Sink::Stream(Box::new(io::stdout()))),
            Some(path) => (path.to_owned(), Self::open(path, output)?),
        };
        let mut writer = Self { path, output: output.clone(), sink };
        let mut header = HEADER.to_vec();
        if output.overwrite.writes_guesses() {
            header.splice(HEADER.len() - 1.., format!(",{VALIDITY}\n").bytes());
        }
        writer.write(&Encoded { rows: header, ..Encoded::default() })?;
        Ok(writer)
    }

    fn open(path: &Path, output: &Output) -> Result<Sink> {
        if files::is_stream(path) {
            return Ok(Sink::Stream(Box::new(files::open_stream(path)?)));
        }
        let ends_in_slash = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        if !(ends_in_slash || path.is_dir() || (path.extension().is_none() && !path.exists())) {
            output.check_early(path)?;
            return Ok(Sink::File(files::stage(path)?));
        }
        output.check_folder(path)?;
        let home = if path.exists() { path } else { files::parent(path) };
        files::create_folder(home)?;
        let staged = tempfile::Builder::new().suffix(PARTIAL).tempdir_in(home);
        Ok(Sink::Folder(staged.map_err(|cause| Error::io("write", path, cause))?))
    }

    pub fn is_stream(&self) -> bool {
        matches!(self.sink, Sink::Stream(_))
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.sink, Sink::Folder(_))
    }

    pub fn encoder(&self, style: CellStyle) -> Encoder {
        Encoder { as_files: self.is_folder(), are_guessed: self.output.overwrite.writes_guesses(), style }
    }

    /// Writes a whole corpus that is in memory.
    pub fn write_all<'a>(mut self, style: CellStyle, items: impl IntoIterator<Item = &'a Item>) -> Result<()> {
        for Item { label, case, answer } in items {
            let mut encoded = Encoded::default();
            self.encoder(style).encode(label, case, answer.as_ref(), &mut encoded);
            self.write(&encoded)?;
        }
        self.finish()
    }

    pub fn write(&mut self, cases: &Encoded) -> Result<()> {
        let written = match &mut self.sink {
            Sink::Stream(stream) => stream.write_all(&cases.rows).and_then(|()| stream.flush()),
            Sink::File(file) => file.as_file().write_all(&cases.rows),
            Sink::Folder(staged) => cases.files.iter().try_for_each(|(name, input, answer)| {
                // Stored cases may share a name.
                let mut path = staged.path().join(format!("{name}.in"));
                let mut copy = 1;
                while path.exists() {
                    copy += 1;
                    path = staged.path().join(format!("{name}-{copy}.in"));
                }
                fs::write(&path, input)?;
                answer
                    .iter()
                    .try_for_each(|answer| fs::write(path.with_extension(&self.output.answer_extension), answer))
            }),
        };
        written.map_err(|cause| Error::io("write", &self.path, cause))
    }

    /// Fails if a file in the folder would stop [`Self::finish`].
    pub fn check(&self) -> Result<()> {
        match &self.sink {
            Sink::Folder(staged) => check_room(staged.path(), &self.path, &self.output).map(drop),
            Sink::Stream(_) | Sink::File(_) => Ok(()),
        }
    }

    /// Gives the corpus its final name. Without this, nothing is left.
    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Stream(_) => Ok(()),
            Sink::File(file) => self.output.overwrite.publish(file, &self.path),
            Sink::Folder(staged) if !self.path.exists() && fs::rename(staged.path(), &self.path).is_ok() => {
                self.output.overwrite.remember(list(&self.path)?);
                Ok(())
            }
            Sink::Folder(staged) => move_in(staged.path(), &self.path, &self.output),
        }
    }
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    paths.map_err(|cause| Error::io("read", folder, cause))
}

fn namesake(path: &Path, folder: &Path) -> PathBuf {
    folder.join(path.file_name().unwrap_or_default())
}

/// Returns the earlier cases in `folder`, if the `staged` ones may take their place.
fn check_room(staged: &Path, folder: &Path, output: &Output) -> Result<Vec<PathBuf>> {
    let mut new = list(staged)?;
    new.sort();
    for from in new.iter().filter(|from| namesake(from, folder).symlink_metadata().is_ok()) {
        let content = File::open(from).map_err(|cause| Error::io("read", from, cause))?;
        output.overwrite.check_against(&namesake(from, folder), content)?;
    }
    let earlier = output.earlier_cases(folder)?;
    let mut stale = earlier.iter().filter(|path| !namesake(path, staged).exists());
    stale.try_for_each(|path| output.overwrite.check(path))?;
    Ok(earlier)
}

fn move_in(staged: &Path, folder: &Path, output: &Output) -> Result<()> {
    let earlier = check_room(staged, folder, output)?;
    let target = |from: &PathBuf| namesake(from, folder);
    let mut new = list(staged)?;
    // Inputs come last and go first, so that none is ever there without its answer.
    new.sort_by_key(|path| has_extension(path, &["in"]));
    let marker = folder.join(UNFINISHED);
    let replace = || {
        File::create(&marker)?;
        earlier.iter().try_for_each(fs::remove_file)?;
        new.iter().try_for_each(|from| fs::rename(from, target(from)))?;
        // Another shard that shares the folder may have removed it.
        fs::remove_file(&marker).or_else(|cause| if marker.exists() { Err(cause) } else { Ok(()) })
    };
    replace().map_err(|cause| Error::io("write", folder, cause))?;
    output.overwrite.remember(new.iter().map(target));
    Ok(())
}
