//! What must hold for any text that is read as a statement.

use super::Statement;
use crate::text::decode;

/// A format that is read from a statement accepts the samples that checked it.
pub(crate) fn reads_its_samples(bytes: &[u8]) -> Result<(), String> {
    let statement = Statement::parse(&decode(bytes));
    statement.judging();
    let Some(format) = statement.read_input(&[]).format else { return Ok(()) };
    match statement
        .samples()
        .first()
        .filter(|sample| sample.input.len() < 1000)
        .map(|sample| format.parse(&sample.input))
    {
        Some(Err(error)) => Err(format!("{format:?} rejects the first sample: {error}")),
        _ => Ok(()),
    }
}
