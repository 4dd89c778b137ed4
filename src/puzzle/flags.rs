//! The arguments that a package gives its validators for one test.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// Shared by all the tests that inherit them.
pub(crate) type Arguments = Arc<[String]>;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Flags {
    /// For each input validator that has none of its own.
    pub input: Arguments,
    /// By a validator's name, with or without its extension.
    pub input_by_validator: Arc<BTreeMap<String, Arguments>>,
    /// For the checker, the interactor or the default comparison.
    pub output: Arguments,
}

impl Flags {
    pub fn for_validator(&self, file_name: &str) -> &[String] {
        let stem = Path::new(file_name).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file_name);
        [file_name, stem].iter().find_map(|name| self.input_by_validator.get(*name)).unwrap_or(&self.input)
    }
}
