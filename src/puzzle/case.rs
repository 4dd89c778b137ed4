//! A case of any puzzle, as the engine passes it around.

use std::any::Any;
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use super::{Flags, Puzzle};
use crate::format::Input;

/// One valid input. Two cases are the same if their bytes are.
#[derive(Clone)]
pub(crate) struct Case {
    /// Exactly as a judge sends it.
    bytes: Vec<u8>,
    /// The [`Puzzle::Case`] that it was written from, for solvers in this process.
    value: Option<Value>,
    /// Those of the package's test that it is.
    flags: Option<Arc<Flags>>,
    /// Whether it was read back from where we had stored it, and only keeps to a guessed format.
    pub is_stored_guess: bool,
    /// Its stored answer is then only what the reference gave at the time.
    pub was_saved_by_stress: bool,
}

type Value = Arc<dyn Any + Send + Sync>;

/// Only a case this short is recycled, so that a thread never holds on to much.
const RECYCLED_BYTES: usize = 256;

thread_local! {
    /// The memory of the last case that was dropped. For a game, two allocations cost a quarter as much as solving.
    static RECYCLED: Cell<Option<(Vec<u8>, Value)>> = const { Cell::new(None) };
}

impl Drop for Case {
    #[inline]
    fn drop(&mut self) {
        if let Some(value) = self.value.take().filter(|_| self.bytes.capacity() <= RECYCLED_BYTES) {
            let bytes = std::mem::take(&mut self.bytes);
            // A thread that is ending has no use for it.
            _ = RECYCLED.try_with(|recycled| recycled.set(Some((bytes, value))));
        }
    }
}

impl Case {
    #[inline]
    pub fn of<P: Puzzle>(puzzle: &P, value: P::Case) -> Self {
        let (mut bytes, mut shared) = RECYCLED.take().map_or((Vec::new(), None), |(bytes, old)| (bytes, Some(old)));
        bytes.clear();
        puzzle.write(&value, &mut bytes);
        match shared.as_mut().and_then(Arc::get_mut).and_then(|old| old.downcast_mut()) {
            Some(old) => *old = value,
            None => shared = Some(Arc::new(value)),
        }
        Self { bytes, value: shared, flags: None, is_stored_guess: false, was_saved_by_stress: false }
    }

    pub fn from_text(text: impl Into<String>) -> Self {
        Self {
            bytes: text.into().into_bytes(),
            value: None,
            flags: None,
            is_stored_guess: false,
            was_saved_by_stress: false,
        }
    }

    pub fn of_test(bytes: Vec<u8>, flags: Arc<Flags>) -> Self {
        Self { bytes, value: None, flags: Some(flags), is_stored_guess: false, was_saved_by_stress: false }
    }

    pub fn flags(&self) -> Option<&Flags> {
        self.flags.as_deref()
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// # Panics
    /// Unless the case was made by [`Case::of`], from a puzzle with this type of case.
    #[inline]
    pub fn value<C: 'static>(&self) -> &C {
        self.value.as_ref().and_then(|value| value.downcast_ref()).expect("a puzzle is given only its own cases")
    }
}

impl From<Input> for Case {
    fn from(input: Input) -> Self {
        Self::from_text(input.into_string())
    }
}

impl PartialEq for Case {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(formatter)
    }
}
