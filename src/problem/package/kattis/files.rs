//! Lists a Kattis package's folders as a judge sees them.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::problem::package::loader::Package;
use crate::problem::package::{file_name, is_allowed_name, list};

pub(super) fn has_entries(folder: &Path) -> bool {
    list(folder).unwrap_or_default().iter().any(|path| is_allowed_name(&file_name(path)))
}

/// The entries of a folder that the format does not tell a judge to ignore, in the order of their bytes.
pub(super) fn entries(package: &mut Package<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let all = list(folder)?;
    package.budget.spend_on_entries(all.len())?;
    let (mut kept, ignored): (Vec<_>, Vec<_>) = all.into_iter().partition(|path| is_allowed_name(&file_name(path)));
    for path in ignored {
        let name = file_name(&path);
        // Hidden files and editors' backups are ignored on purpose, and an answer is named through its input.
        if !name.starts_with('.') && !name.ends_with('~') && !name.ends_with(".ans") {
            let rule = "a name may hold only A-Z, a-z, 0-9, _, . and -, and may not begin with -";
            package.warn(format!("{} is ignored, as on a judge: {rule}", shown(package, &path)));
        }
    }
    kept.sort();
    Ok(kept)
}

/// Those that may be programs, and not headers, notes or what a compiler left.
pub(super) fn programs_in(package: &mut Package<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
    let litter = ["h", "hpp", "txt", "md", "yaml", "bin", "exe", "out", "o", "class", "pyc"];
    let is_litter = |path: &Path| {
        path.extension().is_some_and(|extension| litter.iter().any(|litter| extension == *litter))
            || matches!(&*file_name(path), "README" | "Makefile" | "__pycache__")
    };
    let mut paths = entries(package, folder)?;
    paths.retain(|path| !is_litter(path));
    Ok(paths)
}

/// A path from the package's top, as messages give it.
pub(super) fn shown(package: &Package<'_>, path: &Path) -> String {
    crate::text::printable(path.strip_prefix(&package.root).unwrap_or(path).to_string_lossy().replace('\\', "/"))
}
