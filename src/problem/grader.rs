//! A jury's grader: the `main` that is compiled with a solution which has none.

use std::path::{Path, PathBuf};

use crate::exec::{Language, Outline, Toolchain, scan};
use crate::files::SOURCE_LIMIT;
use crate::text::read_text;

const NAMES: [&str; 3] = ["grader.cpp", "grader.cc", "grader.c"];
/// Where the package formats keep one, below their top folder.
const PLACES: [&str; 7] = ["", "grader", "graders", "sol", "files", "include/cpp", "include/c"];

/// At most one for each language.
#[derive(Debug, Clone)]
pub(crate) struct Graders(pub Vec<PathBuf>);

/// Whether a file is named as a grader is, and so is no solution.
pub(super) fn is_grader(path: &Path) -> bool {
    NAMES.iter().any(|name| path.ends_with(name))
}

fn has_main(text: &str) -> bool {
    Outline::of(text, Language::Cpp).is_none_or(|outline| outline.has_main())
}

impl Graders {
    /// Those in or just below these folders, the first for each language.
    pub(super) fn find(folders: &[&Path]) -> Option<Self> {
        let places = folders.iter().flat_map(|folder| PLACES.map(|place| folder.join(place)));
        let mut found: Vec<PathBuf> = Vec::new();
        for path in places.flat_map(|place| NAMES.map(|name| place.join(name))).filter(|path| path.is_file()) {
            let is_new = found.iter().all(|known| Language::of_file(known) != Language::of_file(&path));
            if is_new && read_text(&path, SOURCE_LIMIT).is_ok_and(|text| has_main(&text)) {
                found.push(path);
            }
        }
        (!found.is_empty()).then_some(Self(found))
    }

    /// The one that a solution is compiled with. It needs none if it has a `main`, or includes the grader itself.
    pub fn of(&self, solution: &Path) -> Option<&Path> {
        let grader = self.0.iter().find(|grader| Language::of_file(grader) == Language::of_file(solution))?;
        let text = read_text(solution, SOURCE_LIMIT).ok()?;
        let includes_it = scan::includes(&text).iter().any(|include| is_grader(Path::new(&include.name)));
        (!has_main(&text) && !includes_it).then_some(grader)
    }

    pub(super) fn apply_to(&self, toolchain: &mut Toolchain, solution: &Path) {
        if let Some(grader) = self.of(solution).filter(|grader| !toolchain.units.iter().any(|unit| unit == grader)) {
            toolchain.units.push(grader.to_owned());
            toolchain.include_folders.push(crate::files::parent(grader).to_owned());
        }
    }
}
