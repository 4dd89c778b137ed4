//! One case on the page: its input, the outputs, a replay command and the winning line.

use maud::{Markup, html};

use crate::Verdict;
use crate::corpus::OMITTED;
use crate::puzzle::Scene;
use crate::report::plan::Plan;
use crate::report::replay;
use crate::report::row::{Row, is_failure};
use crate::text::{cell, duration, printable};

/// All text is raw; it is made safe here.
pub(crate) struct Card {
    pub verdict: String,
    pub solver: String,
    /// Which case this is, such as "case 17".
    pub case: String,
    /// A few words beside the title: the cause of a failure, or the time taken.
    pub remark: String,
    /// In judge layout.
    pub input: String,
    pub expected: String,
    pub got: String,
    pub replay: String,
    pub scene: Option<Scene>,
}

/// A verdict that this release does not know is drawn as a wrong answer.
pub(super) fn class(verdict: &str) -> &'static str {
    Verdict::named(verdict).unwrap_or(Verdict::Wa).as_str()
}

impl Card {
    pub(super) fn of(plan: &Plan, row: &Row, illustrate: super::Illustrate) -> Self {
        let text = |cell: &str| printable(cell::decode(cell));
        let (input, scene) = match illustrate(&row.puzzle, &text(&row.input)) {
            Some((layout, scene)) => (layout, is_failure(&row.verdict).then_some(scene)),
            None => (text(&row.input) + "\n", None),
        };
        let time = row.wall_ns.map(duration).unwrap_or_default();
        Self {
            verdict: row.verdict.clone(),
            solver: text(&row.solver),
            case: format!("case {}", text(&row.case)),
            remark: [time, text(&row.detail)]
                .into_iter()
                .chain(row.others.iter().map(|(name, cell)| format!("{}: {}", text(name), text(cell))))
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(" · "),
            input,
            expected: text(&row.expected),
            got: text(&row.score),
            replay: replay::command(plan, row),
            scene,
        }
    }

    pub(super) fn render(&self, open: bool) -> Markup {
        let block = |title: &str, text: &str, can_copy: bool| {
            html! {
                div.block {
                    h4 { (title) @if can_copy { button.copy type="button" { "Copy" } } }
                    // The page drops a line break that opens a <pre>, but not one that opens a <code>.
                    pre { code { (printable(text)) } }
                }
            }
        };
        let (remark, more) = self.remark.split_once('\n').unwrap_or((&self.remark, ""));
        html! {
            details.card open[open] {
                summary {
                    span class={ "tag " (class(&self.verdict)) } { (self.verdict) }
                    b { (printable(&self.solver)) } span { (printable(&self.case)) } span.quiet { (printable(remark)) }
                }
                div.body {
                    div.facts {
                        (block("Input", &self.input, !self.input.starts_with(OMITTED)))
                        div.pair {
                            @if !self.expected.is_empty() { (block("Expected", &self.expected, false)) }
                            @if !self.got.is_empty() { (block("Got", &self.got, false)) }
                        }
                        @if !more.is_empty() { (block("Detail", &self.remark, false)) }
                        div.command { (block("Replay", &self.replay, true)) }
                    }
                    @if let Some(scene) = self.scene.as_ref().and_then(|scene| serde_json::to_string(scene).ok()) {
                        div.scene data-scene=(scene) {
                            h4 { "The winning line" }
                            div.board {}
                            div.controls {
                                button.back type="button" { "Back" }
                                input type="range" min="0" value="0" aria-label="Step";
                                button.next type="button" { "Next" }
                            }
                            p.caption aria-live="polite" {}
                        }
                    }
                }
            }
        }
    }
}
