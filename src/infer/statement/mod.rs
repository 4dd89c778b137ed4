//! Reads a problem's statement by rules: its samples, its limits, and the format of its input.
//!
//! | Layer | Files |
//! | --- | --- |
//! | Markup to one spelling | `markup` |
//! | Sections, samples and limits | `headings`, `page`, `judging` |
//! | Sentences to facts | `phrases`, `tokens`, `parse`, `formula`, `sentence`, `wording`, `facts`, `vocabulary`, `analysis` |
//! | The lines of the input, checked by the samples | `diagram`, `prose`, `queries`, `outline`, `shapes`, `fit`, `layout` |
//! | Facts to constraints on those lines | `bind`, `constraint`, `story` |
//! | The format's text | `write` |
//! | What was left unread | `unread`, `doubts`, `reading` |

mod analysis;
mod bind;
mod constraint;
mod diagram;
mod doubts;
mod facts;
mod fit;
mod formula;
mod headings;
pub(crate) mod invariants;
mod judging;
mod layout;
mod markup;
mod outline;
mod page;
mod parse;
mod phrases;
mod prose;
mod queries;
mod reading;
mod sentence;
mod shapes;
mod story;
#[cfg(test)]
mod tests;
mod tokens;
mod unread;
mod vocabulary;
mod wording;
mod write;

pub(super) use formula::{Chain, Expr, Function, Name, Relation};
pub(crate) use judging::Judging;
pub(super) use markup::{as_power, spell, verbatim_lines};
pub(crate) use page::Sample;
pub(super) use parse::formulas;
pub(crate) use reading::Reading;
pub(super) use tokens::{Kind as TokenKind, Token};

/// A statement in any markup, sorted into its sections.
#[derive(Debug)]
pub(crate) struct Statement {
    page: page::Page,
}

impl Statement {
    pub fn parse(text: &str) -> Self {
        Self { page: page::Page::read(text) }
    }

    /// Whether it has the sections of a statement, as a page on something else has not.
    pub fn has_sections(&self) -> bool {
        (!self.page.input.is_empty() && !self.page.output.is_empty())
            || ((!self.page.samples.is_empty() || !self.page.constraints.is_empty()) && self.judging().is_interactive)
    }

    pub fn samples(&self) -> &[Sample] {
        &self.page.samples
    }

    pub fn judging(&self) -> Judging {
        Judging::of(&self.page)
    }

    /// Reads the format of the input. The statement's own samples check it, and so do these other valid cases.
    pub fn read_input(&self, cases: &[&str]) -> Reading {
        let own = self.page.samples.iter().map(|sample| sample.input.as_str());
        Reading::of(&self.page, &own.chain(cases.iter().copied()).collect::<Vec<_>>())
    }
}
