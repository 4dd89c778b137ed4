//! Works on cases in parallel, and delivers the results in order, in bounded memory.
//!
//! There is no writer thread: the worker that completes the next piece in order delivers it, and
//! any that wait behind it. So `-j 1` uses one core, and `-j 2` two.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, mpsc};
use std::time::{Duration, Instant};

use super::cases::{Cases, Chunk, Cursor};
use crate::corpus::Item;
use crate::threads::{STACK_BYTES, lock};
use crate::{Error, Puzzle, Result, interrupt};

/// A piece is handed in at this size, and at each tick, so that slow rows are never held back.
const PIECE_BYTES: usize = 128 << 10;
/// For each thread, how many full pieces may wait while an earlier one is held up.
const PIECES_AHEAD: usize = 8;
const TICK: Duration = Duration::from_millis(100);
/// Chunks are sized to take about this long.
const CHUNK_TIME: Duration = Duration::from_millis(5);

/// Cases as slow as a process go one at a time, so that no finished row waits behind one that hangs.
const SLOW_CASE: Duration = Duration::from_micros(200);

/// The results of consecutive cases. Pieces are used again and again.
pub(super) trait Piece: Default + Send {
    fn bytes(&self) -> usize;
    fn clear(&mut self);
}

pub(super) trait Job<C>: Sync {
    type Piece: Piece;

    /// Adds one case's results to the piece, or fails and adds nothing.
    fn work(&self, item: &Item<C>, piece: &mut Self::Piece) -> Result<()>;

    /// Takes the results of the next `cases`; called in order, by one thread at a time.
    fn deliver(&self, piece: &Self::Piece, cases: u64) -> Result<()>;
}

/// Does the job on the share's cases after the first `done`, calling `tick` on this thread now and
/// then. After an error, all the cases before the failing one have been delivered.
pub(super) fn stream<P: Puzzle, J: Job<P::Case>>(
    cases: &Cases<'_, P>,
    done: u64,
    threads: usize,
    job: &J,
    mut tick: impl FnMut() -> Result<()>,
) -> Result<()> {
    let cursor = cases.cursor(done)?;
    let threads = (threads as u64).min(cursor.left.end - cursor.left.start) as usize;
    let spare = (0..(PIECES_AHEAD + 1) * threads).map(|_| J::Piece::default()).collect();
    let order = Order { next: cursor.left.start, waiting: BTreeMap::new(), bytes: 0, spare, failure: None };
    let pipeline = Pipeline {
        cases,
        job,
        cursor: Mutex::new(cursor),
        order: Mutex::new(order),
        room: Condvar::new(),
        window: PIECES_AHEAD * threads * PIECE_BYTES,
        stop_at: AtomicU64::new(u64::MAX),
        ticks: AtomicU64::new(0),
    };
    std::thread::scope(|scope| {
        let (pipeline, (alive, all_ended)) = (&pipeline, mpsc::channel::<()>());
        for alive in vec![alive; threads] {
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                pipeline.work();
                drop(alive);
            });
            if let Err(cause) = worker {
                pipeline.fail(0, Error::new(format!("cannot start {threads} threads: {cause}; lower -j")));
            }
        }
        while all_ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
            pipeline.ticks.fetch_add(1, Relaxed);
            tick().unwrap_or_else(|error| pipeline.fail(0, error));
        }
    });
    lock(&pipeline.order).failure.take().map_or(Ok(()), Err)
}

/// A library user's solver may panic; the other workers must not wait for it for ever.
fn without_panic(action: impl FnOnce() -> Result<()>) -> Result<()> {
    panic::catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Error::new(format!("panicked: {}", text.unwrap_or("no message"))))
    })
}

/// How many cases to take after `cases` took this time and space.
fn next_size(cases: u64, time: Duration, bytes: usize) -> u64 {
    if time > SLOW_CASE.mul_f64(cases as f64) {
        return 1;
    }
    let (by_time, by_bytes) = (CHUNK_TIME.div_duration_f64(time), 0.9 * PIECE_BYTES as f64 / bytes as f64);
    ((cases as f64 * by_time.min(by_bytes).min(2.0)) as u64).max(1)
}

struct Order<T> {
    /// The position that is to be delivered next.
    next: u64,
    /// By first position: the position after the piece, and the piece.
    waiting: BTreeMap<u64, (u64, T)>,
    bytes: usize,
    /// Used in rotation, so that a short run takes as much memory as a long one ever will.
    spare: VecDeque<T>,
    failure: Option<Error>,
}

impl<T> Order<T> {
    fn take_due(&mut self) -> Option<(u64, (u64, T))> {
        self.waiting.remove_entry(&self.next)
    }
}

struct Pipeline<'a, P: Puzzle, J: Job<P::Case>> {
    cases: &'a Cases<'a, P>,
    job: &'a J,
    cursor: Mutex<Cursor<'a>>,
    order: Mutex<Order<J::Piece>>,
    room: Condvar,
    /// The most bytes that may wait for their turn.
    window: usize,
    /// The position of the earliest failure.
    stop_at: AtomicU64,
    ticks: AtomicU64,
}

impl<P: Puzzle, J: Job<P::Case>> Pipeline<'_, P, J> {
    fn fail(&self, position: u64, error: Error) {
        let mut order = lock(&self.order);
        if position < self.stop_at.fetch_min(position, Relaxed) {
            order.failure = Some(error);
        }
        self.room.notify_all();
    }

    fn work(&self) {
        let (mut size, mut piece) = (1, J::Piece::default());
        while self.stop_at.load(Relaxed) == u64::MAX {
            let Some(chunk) = lock(&self.cursor).take(size) else { return };
            let started = Instant::now();
            let bytes = self.work_on(&chunk, &mut piece);
            size = next_size(chunk.positions.end - chunk.positions.start, started.elapsed(), bytes);
        }
    }

    /// Returns the bytes that the chunk's results took.
    fn work_on(&self, chunk: &Chunk, piece: &mut J::Piece) -> usize {
        let (mut first, mut position, mut bytes) = (chunk.positions.start, chunk.positions.start, 0);
        loop {
            let tick = self.ticks.load(Relaxed);
            let goes_on = |position| position < chunk.positions.end && position < self.stop_at.load(Relaxed);
            while goes_on(position) && piece.bytes() < PIECE_BYTES && self.ticks.load(Relaxed) == tick {
                match without_panic(|| self.work_at(chunk, position, piece)) {
                    Ok(()) => position += 1,
                    Err(error) => self.fail(position, error),
                }
            }
            bytes += piece.bytes();
            if first < position {
                self.hand_in(first, position, piece, goes_on(position));
            }
            if !goes_on(position) {
                return bytes;
            }
            first = position;
        }
    }

    #[inline]
    fn work_at(&self, chunk: &Chunk, position: u64, piece: &mut J::Piece) -> Result<()> {
        interrupt::check()?;
        let item = self.cases.item(chunk, position)?;
        without_panic(|| self.job.work(&item, piece)).map_err(|error| error.within(format_args!("case {}", item.label)))
    }

    /// Swaps the piece for an empty one, delivers whatever is due, and waits if too much is not.
    fn hand_in(&self, first: u64, end: u64, piece: &mut J::Piece, holds_end: bool) {
        let mut order = lock(&self.order);
        let full = std::mem::replace(piece, order.spare.pop_front().unwrap_or_default());
        order.bytes += full.bytes();
        order.waiting.insert(first, (end, full));
        // `next` moves only after a delivery, so no other thread finds a due piece in the meantime.
        while let Some((start, (end, mut due))) = order.take_due() {
            drop(order);
            if let Err(error) = without_panic(|| self.job.deliver(&due, end - start)) {
                return self.fail(0, error);
            }
            order = lock(&self.order);
            order.next = end;
            order.bytes -= due.bytes();
            due.clear();
            order.spare.push_back(due);
            self.room.notify_all();
        }
        // The worker that holds the next case never waits, so somebody always moves.
        let must_wait = |order: &mut Order<J::Piece>| {
            order.bytes > self.window && !(holds_end && order.next == end) && order.failure.is_none()
        };
        drop(self.room.wait_while(order, must_wait));
    }
}
