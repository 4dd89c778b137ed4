//! Standard output, standard error and the progress bar. Text for people is made safe here.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::batch::Event;
use crate::error::Kind;
use crate::report::summary::figure;
use crate::text::{abridged, count, printable};
use crate::{Error, Result};

/// The bar has room for this many solvers' mean points.
const MEANS_SHOWN: usize = 3;

/// Writes data to standard output as it is. A reader that has left is no error, so the exit
/// status still says what the command found.
pub(super) fn emit(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    let written = out.write_all(bytes).and_then(|()| out.flush());
    match written.map_err(|cause| Error::io("write", "standard output", cause)) {
        Err(error) if error.kind() != Kind::ClosedPipe => Err(error),
        _ => Ok(()),
    }
}

/// The same for text that is safe but for our own styles. They are dropped unless a terminal shows them and `NO_COLOR`
/// is not set.
pub(super) fn emit_styled(text: &str) -> Result<()> {
    // Asking also turns styles on in a Windows console.
    let has_styles = anstream::stdout().current_choice() != anstream::ColorChoice::Never;
    if has_styles { emit(text.as_bytes()) } else { emit(anstream::adapter::strip_str(text).to_string().as_bytes()) }
}

/// One short line goes beside its label, and anything else below it.
pub(super) fn labelled(label: &str, content: &[u8]) -> String {
    match abridged(content) {
        shown if shown.trim().is_empty() => format!("{label:<9} (nothing)\n"),
        shown if shown.lines().count() == 1 => format!("{label:<9} {shown}"),
        shown => format!("{label}\n{shown}"),
    }
}

/// A program's standard error under its label, if it wrote any. The end is kept, where a crash tells its cause.
pub(super) fn standard_error(stderr: &[u8]) -> String {
    const FIRST_LINES: usize = 5;
    const LAST_LINES: usize = 15;
    const WIDTH: usize = 200;
    let text = printable(stderr);
    let cut = |line: &str| {
        line.char_indices().nth(WIDTH).map_or_else(|| line.to_owned(), |(end, _)| format!("{}...", &line[..end]))
    };
    let mut lines = Vec::from_iter(text.trim_end().lines().map(cut));
    if lines.len() > FIRST_LINES + LAST_LINES + 1 {
        let middle = FIRST_LINES..lines.len() - LAST_LINES;
        lines.splice(middle.clone(), [format!("[cut: {}]", count(middle.len() as u64, "line"))]);
    }
    if lines.is_empty() { String::new() } else { format!("Standard error:\n{}\n", lines.join("\n")) }
}

/// Prints a line for people on standard output.
pub(super) fn say(text: impl AsRef<str>) -> Result<()> {
    emit(format!("{}\n", printable(text.as_ref())).as_bytes())
}

/// Prints a line on standard error.
pub(super) fn note(text: impl AsRef<str>) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(io::stderr(), "{}", printable(text.as_ref()));
}

/// A bar on standard error, drawn only if that is a terminal, and cleared when dropped.
pub(super) struct Progress {
    bar: Option<ProgressBar>,
    counts_failures: bool,
    is_wanted: bool,
}

impl Progress {
    /// There is no bar where it would mix with rows that stream to the terminal.
    pub fn new(counts_failures: bool, streams_rows: bool) -> Self {
        Self { bar: None, counts_failures, is_wanted: !(streams_rows && io::stdout().is_terminal()) }
    }

    pub fn observe(&mut self, event: Event<'_>) {
        match (event, &self.bar) {
            (Event::Note(text), Some(bar)) => bar.suspend(|| note(text)),
            (Event::Note(text), None) => note(text),
            (Event::Started { puzzle, done, total }, _) if self.is_wanted => {
                self.bar = None;
                let bar =
                    ProgressBar::new(total).with_style(style()).with_prefix(printable(puzzle)).with_position(done);
                bar.reset_eta();
                bar.enable_steady_tick(Duration::from_millis(200));
                self.bar = Some(bar);
                self.observe(Event::Advanced { done, failures: 0, means: &[] });
            }
            (Event::Advanced { done, failures, means }, Some(bar)) => {
                bar.set_position(done);
                if self.counts_failures {
                    let means = Vec::from_iter(means.iter().take(MEANS_SHOWN).map(|&mean| figure(mean))).join(" / ");
                    let label = if means.is_empty() { "" } else { ", mean " };
                    bar.set_message(format!(", {} failed{label}{means}", HumanCount(failures)));
                }
            }
            _ => {}
        }
    }
}

fn style() -> ProgressStyle {
    let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let rate = state.per_sec();
        let _ = if rate < 10.0 { write!(out, "{rate:.1}") } else { write!(out, "{}", HumanCount(rate as u64)) };
    };
    let template = "{prefix} [{wide_bar}] {human_pos}/{human_len}, {rate}/s, {eta} left{msg}";
    ProgressStyle::with_template(template).expect("the template is valid").with_key("rate", rate).progress_chars("=> ")
}

/// A line on standard error for work that is no batch, drawn only if that is a terminal, and cleared when dropped.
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
