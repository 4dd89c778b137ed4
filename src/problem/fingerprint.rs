//! The hash by which a saved run knows whether its problem has changed.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Calling, Checker, Convention, Problem, Tool};
use crate::format::Format;
use crate::{Error, Result, pipeline};

impl Problem<'_> {
    /// A hash of everything that defines its cases and answers, wherever its files lie.
    pub fn fingerprint(&self) -> Result<String> {
        if self.provenance.path.is_none() {
            return Ok(String::new());
        }
        let generator = self.inputs.generator.as_ref().and_then(|generator| generator.tools().next());
        let usual = [
            self.reference_tool(),
            self.checker_program().map(|checker| &checker.tool),
            self.inputs.validators.first(),
            generator,
        ];
        let tools = usual.into_iter().chain(self.inputs.validators.iter().skip(1).map(Some));
        let comparison =
            if let Checker::Compare(comparison) = &self.judging.checker { comparison.value.hash_key() } else { None };
        // Saved runs hold this hash, so its parts are plain values that no renaming can change.
        let parts = (
            (&self.name, self.inputs.stated_format().map(Format::description), self.inputs.caps()),
            (self.limits.base.time.as_nanos(), self.limits.base.memory_bytes, comparison),
            pipeline::map(tools, |tool| tool.map(Tool::fingerprint).transpose())?,
        );
        let mut bytes = serde_json::to_vec(&parts).map_err(Error::new)?;
        bytes.extend(self.conventions_key()?.iter().flat_map(|part| part.to_string().into_bytes()));
        Ok(format!("{:x}", Sha256::digest(bytes)))
    }

    /// The rest of the fingerprint: nothing for a problem that keeps to the usual conventions.
    fn conventions_key(&self) -> Result<Vec<serde_json::Value>> {
        let mut parts = Vec::new();
        if let Some(interactor) = self.interactor() {
            parts.push(json!(["interactor", interactor.tool.fingerprint()?]));
        }
        if let Calling::Files { input, output } = &self.calling {
            parts.push(json!(["files", input, output]));
        }
        for tool in self.tools().filter(|tool| tool.convention != Convention::Testlib || !tool.arguments.is_empty()) {
            parts.push(json!([tool.role.as_str(), tool.convention == Convention::Kattis, tool.arguments]));
        }
        if let Some(generator) = self.inputs.generator.as_ref().filter(|generator| !generator.is_plain()) {
            let hashes = pipeline::map(Vec::from_iter(generator.tools()), Tool::fingerprint)?;
            let commands = generator.commands().iter().map(|command| {
                (generator.tools().position(|tool| std::ptr::eq(tool, &*command.tool)), &command.arguments)
            });
            parts.push(json!(["generators", hashes, Vec::from_iter(commands)]));
        }
        Ok(parts)
    }
}
