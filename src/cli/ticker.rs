//! Progress for work that many threads do at once: `stress`, `grade` and `suite`.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{Error, Result};

/// A line on standard error, drawn only if that is a terminal, and cleared when dropped.
pub(super) fn ticker(doing: &'static str, total: Option<u64>) -> ProgressBar {
    let template = if total.is_some() {
        "{msg} [{wide_bar}] {human_pos}/{human_len}, {elapsed}"
    } else {
        "{spinner} {msg}, {elapsed}"
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// A [`ticker`] that counts cases toward no known total.
pub(super) fn case_counter() -> ProgressBar {
    let template = "{spinner} {human_pos} cases tried, {elapsed}";
    ticker("", None).with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}

/// Does `work` with its parallel parts on this many threads.
pub(super) fn on_threads<T: Send>(jobs: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(crate::threads::STACK_BYTES).build();
    pool.map_err(|cause| Error::new(format!("cannot start {jobs} threads: {cause}; lower -j")))?.install(work)
}
