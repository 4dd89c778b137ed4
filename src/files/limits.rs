//! How much is read into memory. Under a cap such as `ulimit -v`, the limits shrink, so that reading ends in a
//! refusal and not in an abort.

/// The limit on a source file. A longer one is refused where it is built.
pub(crate) const SOURCE_LIMIT: usize = 16 << 20;

/// The limit on one file or row, which is copied several times on its way to a program, on each of several threads.
pub(crate) fn item_limit(usual: usize) -> usize {
    usual.min(memory_cap() / 16)
}

/// The limit on the tests that a command holds at once, as read and as parsed.
pub(crate) fn held_limit() -> usize {
    (2 << 30).min(memory_cap() / 8)
}

fn memory_cap() -> usize {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        let caps = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        caps.into_iter().flatten().filter_map(|cap| usize::try_from(cap).ok()).min().unwrap_or(usize::MAX)
    }
    #[cfg(not(unix))]
    usize::MAX
}
