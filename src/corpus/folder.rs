//! Reads a corpus that is a folder of inputs, each with any answer beside it.

use std::path::{Path, PathBuf};

use super::entry::{Entry, Location, Stored};
use super::pairs::{NO_ROLE, Pair, Paired, TABLE_AMONG_FILES, files_below, left_out, pair_up};
use crate::Result;
use crate::error::fail;
use crate::files::GuessMarks;
use crate::files::has_extension;
use crate::text::read_bytes;

/// Marks a folder for the moment in which its files are moved in.
pub(super) const UNFINISHED: &str = "UNFINISHED-CORPUS";

/// The folder's cases in natural order, and a note on the files that look like tests and are left out.
pub(super) fn list(root: &Path) -> Result<(Vec<Pair>, Option<String>)> {
    if root.join(UNFINISHED).exists() {
        fail!("{}: gen was cut off while it filled this folder; run it again with --force", root.display());
    }
    let mut files = files_below(root)?;
    // The long inputs of a report belong to its rows.
    let reports: Vec<&Path> =
        files.iter().filter(|path| path.ends_with("run.json")).flat_map(|path| path.parent()).collect();
    let kept_inputs: Vec<PathBuf> = reports.iter().map(|report| report.join(super::cells::INPUTS)).collect();
    files.retain(|path| !kept_inputs.iter().any(|folder| path.starts_with(folder)));
    let Paired { mut pairs, mut unpaired, tables, strays } = pair_up(root, files);

    let is_dot_in = |pair: &Pair| has_extension(&pair.input, &["in"]);
    let is_same_case =
        |two: &&[Pair]| two[0].input.with_extension("") == two[1].input.with_extension("") && two.iter().all(is_dot_in);
    if let Some([a, b]) = pairs.windows(2).find(is_same_case) {
        fail!("{} and {} are the same case; rename one", a.input.display(), b.input.display());
    }
    let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    unpaired
        .retain(|path| !matches!(&*file_name(path), "a.out" | "nohup.out") && !file_name(path).starts_with("slurm-"));
    // Where the answers are `.ans` files, an `.out` is what some program printed.
    let has_ans = pairs.iter().flat_map(|pair| &pair.answers).any(|path| has_extension(path, &["ans"]));
    if let Some(answer) =
        unpaired.iter().find(|path| has_extension(path, if has_ans { &["ans"] } else { &["ans", "out"] }))
    {
        fail!("{}: an answer with no input: there is no {}", answer.display(), answer.with_extension("in").display());
    }
    // Beside real tests, a lone `input.txt` is most likely a scratch file.
    let is_test = |pair: &Pair| is_dot_in(pair) || !pair.answers.is_empty();
    let mut doubtful = Vec::new();
    if pairs.iter().any(is_test) {
        doubtful.extend(pairs.extract_if(.., |pair| !is_test(pair)).map(|pair| pair.input));
    }
    let notes = [
        left_out(&doubtful, "an input with no answer must end in .in"),
        left_out(&tables, TABLE_AMONG_FILES),
        left_out(&strays, NO_ROLE),
        left_out(&unpaired, "no input has a matching name"),
    ];
    Ok((pairs, notes.into_iter().flatten().reduce(|all, note| all + "\n" + &note)))
}

pub(super) fn read(pair: Pair, marks: &mut GuessMarks, limit: usize) -> Result<Entry> {
    pair.check_answers_agree(limit)?;
    let shown = |path: &PathBuf| path.display().to_string();
    Ok(Entry {
        location: Location::Files { input: shown(&pair.input), answer: pair.answers.first().map(shown) },
        input: read_bytes(&pair.input, limit)?,
        is_guessed: marks.has(&pair.input),
        stored: Stored { name: pair.name, origin: None },
        answer: pair.answers.first().map(|path| read_bytes(path, limit)).transpose()?,
    })
}
