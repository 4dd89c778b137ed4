//! Writes a corpus: the selected cases, each with the reference's answer.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::cases::{Cases, Pending};
use super::{Event, Observer, warnings};
use crate::corpus::{Encoded, Encoder, Writer};
use crate::judge::Evaluator;
use crate::pipeline::{self, Buffer, Task};
use crate::threads::lock;
use crate::{Result, Solver};

impl Buffer for Encoded {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.files.clear();
        self.bytes = 0;
    }
}

struct Generation<'a> {
    cases: &'a Cases<'a>,
    evaluator: Evaluator<'a>,
    encoder: Encoder,
    /// With the number of cases written.
    writer: Mutex<(Writer, u64)>,
}

impl Task<Pending> for Generation<'_> {
    type Buffer = Encoded;

    fn work(&self, pending: Pending, encoded: &mut Encoded) -> Result<()> {
        self.cases.with_item(pending, |item| {
            self.encoder.encode(&item.label, &item.case, self.evaluator.answer(&item.case, None)?.as_ref(), encoded);
            Ok(())
        })
    }

    fn deliver(&self, encoded: &mut Encoded, cases: u64) -> Result<ControlFlow<()>> {
        let (writer, written) = &mut *lock(&self.writer);
        *written += cases;
        writer.write(encoded).map(ControlFlow::Continue)
    }
}

/// Returns the writer, for the caller to finish. With no reference, the cases are written with no answers.
pub(crate) fn generate(cases: &Cases<'_>, writer: Writer, observer: Observer<'_>) -> Result<Writer> {
    let (problem, total) = (cases.problem, cases.share.end - cases.share.start);
    observer(Event::Started { puzzle: &problem.name, done: 0, total });
    let reference = (problem.has_reference()).then(|| problem.batch_reference(total, &[])).transpose()?;
    reference.map_or(Ok(()), Solver::prepare)?;
    let (evaluator, encoder) = (Evaluator { problem, reference, deputy: None }, writer.encoder(problem.cell_style()));
    let generation = Generation { cases, evaluator, encoder, writer: Mutex::new((writer, 0)) };
    pipeline::stream(cases.pending(0)?, &generation, || {
        let done = lock(&generation.writer).1;
        observer(Event::Advanced { done, failures: 0, means: &[] });
        Ok(())
    })?;
    warnings(&evaluator, cases).for_each(|warning| observer(Event::Note(&warning)));
    Ok(generation.writer.into_inner().unwrap_or_else(PoisonError::into_inner).0)
}
