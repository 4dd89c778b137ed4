//! The one scheduler: it works on items in parallel and delivers the results in order, in bounded memory.
//!
//! There is no writer thread: the worker that completes the next results in order delivers them, and
//! any that wait behind them. Work that a worker starts stays on its thread, so `-j` bounds it all.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, mpsc};
use std::time::{Duration, Instant};

use crate::threads::{STACK_BYTES, cores, lock};
use crate::{Error, Result, interrupt};

/// A buffer is handed in at this size, and at each tick, so that slow results are never held back.
const BUFFER_BYTES: usize = 128 << 10;
/// For each thread, how many full buffers may wait while an earlier one is held up.
const BUFFERS_AHEAD: usize = 8;
const TICK: Duration = Duration::from_millis(100);
/// A worker takes as many items at once as need about this time and space.
const CHUNK_TIME: Duration = Duration::from_millis(5);
const CHUNK_BYTES: usize = 1 << 20;
/// Items as slow as a process go one at a time, so that no finished result waits behind one that hangs.
const SLOW_ITEM: Duration = Duration::from_micros(200);

thread_local! {
    /// How many workers this thread may start; 0 on a worker, and `None` for one a core.
    static JOBS: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(crate) fn jobs() -> usize {
    JOBS.get().unwrap_or_else(cores).max(1)
}

/// Does `work`, with at most `jobs` threads busy in the pipelines that it starts.
pub(crate) fn with_jobs<T: Send>(jobs: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let jobs = if JOBS.get() == Some(0) { 0 } else { jobs.max(1) };
    // A thread of its own, because the caller's stack may be too small for a library user's solver.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
            JOBS.set(Some(jobs));
            work()
        });
        let thread = thread.map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?;
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// The results of consecutive items. Buffers are used again and again.
pub(crate) trait Buffer: Default + Send {
    fn bytes(&self) -> usize;
    fn clear(&mut self);
}

pub(crate) trait Task<T>: Sync {
    type Buffer: Buffer;

    /// The memory that an item holds, where that can be much.
    fn weight(_item: &T) -> usize {
        0
    }

    /// Adds one item's results to the buffer, or fails and adds nothing.
    fn work(&self, item: T, buffer: &mut Self::Buffer) -> Result<()>;

    /// Takes the results of the next `count` items; called in order, by one thread at a time.
    fn deliver(&self, buffer: &mut Self::Buffer, count: u64) -> Result<ControlFlow<()>>;
}

/// Does the task on each item, calling `tick` on this thread now and then. After an error, all the
/// items before the failing one have been delivered.
pub(crate) fn stream<T, K: Task<T>>(
    items: impl Iterator<Item = T> + Send,
    task: &K,
    mut tick: impl FnMut() -> Result<()>,
) -> Result<()> {
    let threads = jobs().min(items.size_hint().1.unwrap_or(usize::MAX));
    let spare = (0..(BUFFERS_AHEAD + 1) * threads).map(|_| K::Buffer::default()).collect();
    let pipeline = Pipeline {
        task,
        feed: Mutex::new((items.fuse(), 0)),
        order: Mutex::new(Order { next: 0, waiting: BTreeMap::new(), bytes: 0, spare, failure: None }),
        room: Condvar::new(),
        window: BUFFERS_AHEAD * threads * BUFFER_BYTES,
        stop_at: AtomicU64::new(u64::MAX),
        ticks: AtomicU64::new(0),
    };
    std::thread::scope(|scope| {
        let (pipeline, (alive, all_ended)) = (&pipeline, mpsc::channel::<()>());
        let spawn = |alive| {
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                JOBS.set(Some(0));
                pipeline.work();
                drop(alive);
            })
        };
        // If the system has no more threads to give, those that started do the work, or else this one.
        let wanted = if JOBS.get() == Some(0) { 0 } else { threads };
        if vec![alive; wanted].into_iter().map_while(|alive| spawn(alive).ok()).count() == 0 {
            pipeline.work();
        }
        while all_ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
            pipeline.ticks.fetch_add(1, Relaxed);
            tick().unwrap_or_else(|error| pipeline.stop(0, Some(error)));
        }
    });
    lock(&pipeline.order).failure.take().map_or(Ok(()), Err)
}

/// Gives each item's result to `take`, in order, until that breaks. No timing changes what it sees.
pub(crate) fn in_order<T, R: Send, B: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> Result<R> + Sync,
    mut take: impl FnMut(R) -> Result<ControlFlow<B>> + Send,
) -> Result<Option<B>> {
    let mut ending = None;
    let take = Mutex::new(|result| Ok(take(result)?.map_break(|value| ending = Some(value))));
    stream(items.into_iter(), &Closures { work, take, result: PhantomData }, || Ok(()))?;
    Ok(ending)
}

/// Every item's result, in order.
pub(crate) fn map<T, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results = Vec::new();
    in_order(items, work, |result| {
        results.push(result);
        Ok(ControlFlow::<()>::Continue(()))
    })?;
    Ok(results)
}

/// What the first item that has a result gives.
pub(crate) fn find_first<T, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> Result<Option<R>> + Sync,
) -> Result<Option<R>> {
    in_order(items, work, |result| Ok(result.map_or(ControlFlow::Continue(()), ControlFlow::Break)))
}

/// The value, or the message of a panic. A library user's solver may panic.
#[inline]
pub(crate) fn catch_panic<T>(action: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(action)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        format!("panicked: {}", text.unwrap_or("no message"))
    })
}

/// Makes a panic an error, so that the other workers do not wait for this one for ever.
#[inline]
pub(crate) fn without_panic<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_panic(action).map_err(Error::new)?
}

struct Closures<W, D, R> {
    work: W,
    take: Mutex<D>,
    result: PhantomData<fn(R)>,
}

impl<R: Send> Buffer for Vec<R> {
    /// A guess, which lets a few hundred results wait for each thread.
    fn bytes(&self) -> usize {
        self.len() * 4096
    }

    fn clear(&mut self) {
        self.clear();
    }
}

impl<T, R: Send, W, D> Task<T> for Closures<W, D, R>
where
    W: Fn(T) -> Result<R> + Sync,
    D: FnMut(R) -> Result<ControlFlow<()>> + Send,
{
    type Buffer = Vec<R>;

    fn work(&self, item: T, buffer: &mut Vec<R>) -> Result<()> {
        (self.work)(item).map(|result| buffer.push(result))
    }

    fn deliver(&self, buffer: &mut Vec<R>, _: u64) -> Result<ControlFlow<()>> {
        let mut take = lock(&self.take);
        for result in buffer.drain(..) {
            if take(result)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// How many items to take after `count` took this time and space.
fn next_size(count: usize, time: Duration, bytes: usize) -> usize {
    if time > SLOW_ITEM.mul_f64(count as f64) {
        return 1;
    }
    let (by_time, by_bytes) = (CHUNK_TIME.div_duration_f64(time), 0.9 * BUFFER_BYTES as f64 / bytes as f64);
    ((count as f64 * by_time.min(by_bytes).min(2.0)) as usize).max(1)
}

struct Order<B> {
    /// The position that is to be delivered next.
    next: u64,
    /// By first position: the position after the buffer, and the buffer.
    waiting: BTreeMap<u64, (u64, B)>,
    bytes: usize,
    /// Used in rotation, so that a short run takes as much memory as a long one ever will.
    spare: VecDeque<B>,
    failure: Option<Error>,
}

impl<B> Order<B> {
    fn take_due(&mut self) -> Option<(u64, (u64, B))> {
        self.waiting.remove_entry(&self.next)
    }
}

struct Pipeline<'a, I: Iterator, K: Task<I::Item>> {
    task: &'a K,
    /// The items left, and the position of the next.
    feed: Mutex<(I, u64)>,
    order: Mutex<Order<K::Buffer>>,
    room: Condvar,
    /// The most bytes that may wait for their turn.
    window: usize,
    /// No item from this position on is begun.
    stop_at: AtomicU64,
    ticks: AtomicU64,
}

impl<I: Iterator, K: Task<I::Item>> Pipeline<'_, I, K> {
    /// The earliest position decides how the whole ends.
    fn stop(&self, position: u64, failure: Option<Error>) {
        let mut order = lock(&self.order);
        if position < self.stop_at.fetch_min(position, Relaxed) {
            order.failure = failure;
        }
        self.room.notify_all();
    }

    fn is_stopping(&self) -> bool {
        self.stop_at.load(Relaxed) < u64::MAX
    }

    fn work(&self) {
        let (mut size, mut chunk, mut buffer) = (1, Vec::new(), K::Buffer::default());
        while !self.is_stopping() {
            let first = self.take(size, &mut chunk);
            let (count @ 1.., started) = (chunk.len(), Instant::now()) else { return };
            let bytes = self.work_on(first, chunk.drain(..), &mut buffer);
            size = next_size(count, started.elapsed(), bytes);
        }
    }

    /// Takes up to `size` items, and returns the position of the first.
    fn take(&self, size: usize, chunk: &mut Vec<I::Item>) -> u64 {
        let (items, next) = &mut *lock(&self.feed);
        let mut bytes = 0;
        while chunk.len() < size && bytes < CHUNK_BYTES {
            let Some(item) = items.next() else { break };
            bytes += K::weight(&item);
            chunk.push(item);
        }
        std::mem::replace(next, *next + chunk.len() as u64)
    }

    /// Returns the bytes that the chunk's results took.
    fn work_on(&self, mut first: u64, mut chunk: std::vec::Drain<'_, I::Item>, buffer: &mut K::Buffer) -> usize {
        let (end, mut position, mut bytes) = (first + chunk.len() as u64, first, 0);
        loop {
            let tick = self.ticks.load(Relaxed);
            let goes_on = |position| position < end && position < self.stop_at.load(Relaxed);
            while goes_on(position) && buffer.bytes() < BUFFER_BYTES && self.ticks.load(Relaxed) == tick {
                let Some(item) = chunk.next() else { break };
                match interrupt::check().and_then(|()| without_panic(|| self.task.work(item, buffer))) {
                    Ok(()) => position += 1,
                    Err(error) => self.stop(position, Some(error)),
                }
            }
            bytes += buffer.bytes();
            if first < position {
                self.hand_in(first, position, buffer, goes_on(position));
            }
            if !goes_on(position) {
                return bytes;
            }
            first = position;
        }
    }

    /// Swaps the buffer for an empty one, delivers whatever is due, and waits if too much is not.
    fn hand_in(&self, first: u64, end: u64, buffer: &mut K::Buffer, holds_end: bool) {
        let mut order = lock(&self.order);
        let full = std::mem::replace(buffer, order.spare.pop_front().unwrap_or_default());
        order.bytes += full.bytes();
        order.waiting.insert(first, (end, full));
        // `next` moves only after a delivery, so no other thread finds a due buffer in the meantime.
        while let Some((start, (end, mut due))) = order.take_due() {
            drop(order);
            let bytes = due.bytes();
            match without_panic(|| self.task.deliver(&mut due, end - start)) {
                Ok(ControlFlow::Continue(())) => due.clear(),
                ended => return self.stop(0, ended.err()),
            }
            order = lock(&self.order);
            order.next = end;
            order.bytes -= bytes;
            order.spare.push_back(due);
            self.room.notify_all();
        }
        // The worker that holds the next item never waits, so somebody always moves.
        let must_wait = |order: &mut Order<K::Buffer>| {
            order.bytes > self.window && !(holds_end && order.next == end) && !self.is_stopping()
        };
        drop(self.room.wait_while(order, must_wait));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;

    #[test]
    fn a_slow_early_result_beats_a_quick_later_one_and_a_later_error() {
        let try_one = |position: u64| {
            if position == 3 {
                std::thread::sleep(Duration::from_millis(50));
            }
            if position == 12 {
                Err(Error::new("late"))
            } else {
                Ok((position == 3 || position >= 9).then_some(position * 10))
            }
        };
        for jobs in [1, 2, 7] {
            assert_eq!(with_jobs(jobs, || find_first(0.., try_one)), Ok(Some(30)));
        }
    }

    #[test]
    fn nested_work_keeps_its_order_and_stays_within_the_jobs() {
        let (busy, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let inner = |value: u32| {
            most.fetch_max(busy.fetch_add(1, Relaxed) + 1, Relaxed);
            std::thread::sleep(Duration::from_millis(1));
            busy.fetch_sub(1, Relaxed);
            Ok(value)
        };
        let rows = with_jobs(3, || map(0..8, |row| map(row * 8..row * 8 + 8, inner))).unwrap();
        assert_eq!(rows.concat(), Vec::from_iter(0..64));
        assert!(most.load(Relaxed) <= 3);
    }
}
