//! A Kattis package, in the legacy, 2023-07 or 2025-09 format.

mod data;
mod expectations;
mod files;
mod keys;
mod metadata;
mod submissions;
mod validators;

use std::path::Path;

use serde_json::Value;

use self::metadata::{METADATA, Metadata};
use super::NO_SCORES;
use super::budget::Budget;
use super::loader::Package;
use crate::Result;
use crate::problem::{LimitRules, USUAL_LIMITS};

/// Early packages have no metadata.
pub(super) fn is_at(folder: &Path) -> bool {
    let has = |name| folder.join(name).exists();
    has(METADATA) || (has("data/secret") && (has("submissions") || has("problem_statement") || has("data/sample")))
}

pub(super) fn load(package: &mut Package<'_>) -> Result<()> {
    let metadata = Metadata::read(package)?;
    note_unsupported(package, &metadata);
    let data = data::read(package, &metadata)?;
    validators::add(package, &metadata, &data.usual_flags)?;
    if package.problem.judging.obstacle.is_some() {
        return Ok(());
    }
    submissions::add(package, &metadata, data.stops_at_first_failure)
}

fn note_unsupported(package: &mut Package<'_>, metadata: &Metadata) {
    let holds = |name: &str| files::has_entries(&package.root.join(name));
    let obstacles = [
        (metadata.is("multi-pass"), "multi-pass problems are not supported"),
        (metadata.is("submit-answer"), "submit-answer problems are not supported"),
        (holds("include"), "code that is added to every solution (include/) is not supported"),
    ];
    let has_scores = metadata.is("scoring") || holds("graders");
    let has_static_validator = holds("static_validator");
    package.problem.judging.obstacle = obstacles.into_iter().find_map(|(applies, why)| applies.then_some(why));
    if has_scores {
        package.note(NO_SCORES);
    }
    if has_static_validator {
        package.skip("the static validator is not run");
    }
}

/// For the fuzzer: reads a document as each of a package's files.
pub(super) fn read_any(document: &Value) {
    let metadata = Metadata::of(document.clone());
    let budget = Budget::default();
    let _ = metadata.with_constants(b"{{a}} {{a.b}}", &budget);
    let _ = metadata.set_limits(&mut LimitRules::of(USUAL_LIMITS));
    let _ = data::updated_flags(&data::Inherited::default(), document, &metadata, &budget);
    keys::of_metadata(document, metadata.version);
    if let Ok(listed) = expectations::Listed::new(document, &budget) {
        let _ = listed.expectation("accepted/a.py", metadata.version, &budget);
    }
}
