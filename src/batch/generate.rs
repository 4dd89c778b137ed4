//! Writes a corpus: the selected cases, each with the reference's answer.

use std::sync::Mutex;

use super::cases::Cases;
use super::pipeline::{self, Job, Piece};
use super::{Event, Observer, find_solver};
use crate::corpus::{Encoded, Encoder, Item, Writer};
use crate::threads::lock;
use crate::{Puzzle, Result, Solver};

impl Piece for Encoded {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.files.clear();
        self.bytes = 0;
    }
}

struct Generation<'a, P: Puzzle> {
    puzzle: &'a P,
    reference: Box<dyn Solver<P::Case> + 'a>,
    encoder: Encoder,
    /// With the number of cases written.
    writer: Mutex<(Writer, u64)>,
}

impl<P: Puzzle> Job<P::Case> for Generation<'_, P> {
    type Piece = Encoded;

    fn work(&self, item: &Item<P::Case>, piece: &mut Encoded) -> Result<()> {
        self.encoder.encode(self.puzzle, &item.label, &item.case, &self.reference.solve(&item.case)?, piece);
        Ok(())
    }

    fn deliver(&self, piece: &Encoded, cases: u64) -> Result<()> {
        let (writer, written) = &mut *lock(&self.writer);
        *written += cases;
        writer.write(piece)
    }
}

pub(crate) fn generate<P: Puzzle>(
    cases: &Cases<'_, P>,
    writer: Writer,
    threads: usize,
    observer: Observer<'_>,
) -> Result<()> {
    let (puzzle, total) = (cases.puzzle, cases.share.end - cases.share.start);
    observer(Event::Started { puzzle: puzzle.name(), done: 0, total });
    let reference = find_solver(puzzle, puzzle.extras().batch_reference(total, &[]))?;
    reference.prepare()?;
    let job = Generation { puzzle, reference, encoder: writer.encoder(puzzle), writer: Mutex::new((writer, 0)) };
    pipeline::stream(cases, 0, threads, &job, || {
        let done = lock(&job.writer).1;
        observer(Event::Advanced { done, failures: 0 });
        Ok(())
    })?;
    job.writer.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner).0.finish()
}
