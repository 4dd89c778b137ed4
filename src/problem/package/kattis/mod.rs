//! A Kattis package, in the legacy, 2023-07 or 2025-09 format.

mod data;
mod expectations;
mod files;
mod keys;
mod metadata;
mod scoring;
mod submissions;
mod validators;

use std::path::Path;

use serde_json::Value;

use self::metadata::{METADATA, Metadata};

use super::budget::Budget;
use super::loader::Package;
use crate::Result;
use crate::problem::{Aggregation, LimitRules, Scoring, USUAL_LIMITS};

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
    if metadata.is("scoring") {
        add_scoring(package, &metadata, &data)?;
    }
    if package.problem.judging.obstacle.is_some() {
        return Ok(());
    }
    submissions::add(package, &metadata, data.stops_at_first_failure)
}

fn add_scoring(package: &mut Package<'_>, metadata: &Metadata, data: &data::Data) -> Result<()> {
    let tests = Vec::from_iter(package.problem.material.tests.iter().map(|test| test.name.as_str()));
    let read = scoring::read(metadata, &data.group_settings, &tests);
    let (subtasks, faults) = read.map_err(|error| error.within(package.root.display()))?;
    faults.into_iter().for_each(|fault| package.fault(fault));
    let needs_grader = subtasks.root.tree().iter().any(|group| matches!(group.aggregation, Aggregation::Grader(_)));
    if !needs_grader || validators::add_grader(package, metadata)? {
        package.problem.judging.scoring = Some(Scoring::Subtasks(subtasks));
    }
    Ok(())
}

fn note_unsupported(package: &mut Package<'_>, metadata: &Metadata) {
    let holds = |name: &str| files::has_entries(&package.root.join(name));
    let mut included =
        package.root.join("include").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let has_only_graders = included.all(|folder| {
        ["cpp", "c"]
            .iter()
            .any(|language| folder.ends_with(language) && folder.join(format!("grader.{language}")).is_file())
    });
    let obstacles = [
        (metadata.is("multi-pass"), "multi-pass problems are not supported"),
        (metadata.is("submit-answer"), "submit-answer problems are not supported"),
        (
            holds("include") && !has_only_graders,
            "code that is added to every solution (include/) is not supported, but for a grader.cpp",
        ),
    ];
    let has_idle_grader = !metadata.is("scoring") && holds("graders");
    let has_static_validator = holds("static_validator");
    package.problem.judging.obstacle = obstacles.into_iter().find_map(|(applies, why)| applies.then_some(why));
    if has_idle_grader {
        package.note("the problem gives no points, so its grader is not run");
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
    let groups = ["", "secret", "secret/a"].map(|group| (group.to_owned(), document.clone())).into();
    let _ = scoring::read(&metadata, &groups, &["sample/1", "secret/a/1", "secret/b/1"]);
    if let Ok(listed) = expectations::Listed::new(document, &budget) {
        let _ = listed.expectation("accepted/a.py", metadata.version, &budget);
    }
}
