//! What a program has written to one stream.

/// How much of each end of standard error is kept: compilers give the cause first, programs last.
const STDERR_ENDS: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Capture {
    kept: Vec<u8>,
    /// If set, only this much of the start and of the end is kept.
    ends: Option<usize>,
    pub total: u64,
}

impl Capture {
    pub fn for_stderr() -> Self {
        Self { ends: Some(STDERR_ENDS), ..Self::default() }
    }

    /// Lets `read` append to the buffer.
    pub fn append<T>(&mut self, read: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let before = self.kept.len();
        let result = read(&mut self.kept);
        self.total += (self.kept.len() - before) as u64;
        if let Some(ends) = self.ends.filter(|ends| self.kept.len() > 2 * ends) {
            self.kept.drain(ends..self.kept.len() - ends);
        }
        result
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.kept)
    }
}
