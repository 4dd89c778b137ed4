//! Tells a format that the user has stated from a guess that `init` wrote down, and that nobody has corrected.

use std::path::Path;

use super::statement::text_of;
use super::{Inputs, Problem, function};
use crate::Result;
use crate::corpus::Entry;
use crate::files::is_unedited_output;
use crate::infer::guess::guess;
use crate::infer::statement::Statement;

/// What `init` puts on or above each line that it is unsure of.
const MARK: &str = "# EDIT";

impl Problem<'_> {
    /// Rules stay a guess while they have their marks and are what `init` would write. Any edit makes them the user's.
    pub(super) fn doubt_unedited_guess(&mut self) -> Result<()> {
        let inputs = &self.inputs;
        let rules = inputs.constraints.as_deref().or(inputs.stated_format().map(|format| format.description()));
        let Some(rules) = rules.filter(|rules| rules.contains(MARK) && inputs.validators.is_empty()) else {
            return Ok(());
        };
        // Samples that were added since would give another guess, so the file's own history comes first.
        if self.is_as_init_wrote_it() || self.would_write(rules)? {
            self.inputs.is_unedited_guess = true;
            let advice = "correct the lines that say EDIT, or delete those comments";
            self.provenance.notes.push(format!("the input's rules are still the guess that init wrote; {advice}"));
        }
        Ok(())
    }

    /// Forgets the format that `init` wrote if the `statement` has since come to give another.
    pub(super) fn drop_outdated_format(&mut self, statement: &Path) -> Result<()> {
        let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let Some(format) = self.inputs.stated_format() else { return Ok(()) };
        if modified(statement) > self.provenance.puzzle_file.as_deref().and_then(modified)
            && self.is_as_init_wrote_it()
            && !self.would_write(format.description())?
        {
            self.inputs.description = Inputs::default().description;
            let name = statement.display();
            self.provenance.notes.push(format!("{name} is newer than the format that init wrote, and takes its place"));
        }
        Ok(())
    }

    pub(super) fn is_as_init_wrote_it(&self) -> bool {
        self.provenance.puzzle_file.as_deref().is_some_and(|path| is_unedited_output("init", path))
    }

    fn would_write(&self, rules: &str) -> Result<bool> {
        let statement = self.material.statement.as_deref().map(text_of).transpose()?;
        let samples = Vec::from_iter(self.material.samples.iter().map(Entry::text));
        let samples = Vec::from_iter(samples.iter().map(AsRef::as_ref));
        let read = match self.calling.signature() {
            Some(signature) => statement.map(|text| function::constraints_in(&text, signature, self)),
            None => statement
                .and_then(|text| Some(Statement::parse(&text).read_input(&samples).format?.description().to_owned())),
        };
        let Some(written) = read.or_else(|| Some(guess(&samples)?.text_to_edit())) else { return Ok(false) };
        let is_rule = |line: &&str| !line.trim().is_empty() && !line.starts_with(MARK);
        Ok(rules.lines().filter(is_rule).eq(written.lines().filter(is_rule)))
    }
}
