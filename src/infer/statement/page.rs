//! Sorts a statement's blocks into its sections and samples, and leaves out the site's own text.

use std::collections::VecDeque;

use super::headings::{Section, Sections};
use super::markup::{self, Block, UNCLEAR, spell};

/// BOJ's label beside the title of a problem that has a checker.
pub(super) const SPECIAL_JUDGE: &str = "스페셜 저지";

/// A case that the statement shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sample {
    pub input: String,
    /// `None` where it is unclear where the answer ends.
    pub answer: Option<String>,
}

/// A paragraph, or one line of preformatted text, in the one spelling.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Paragraph {
    pub text: String,
    pub is_preformatted: bool,
}

#[derive(Debug, Default)]
pub(super) struct Page {
    /// All that stands before the input section, with the limits of time and memory.
    pub header: Vec<String>,
    pub story: Vec<Paragraph>,
    pub input: Vec<Paragraph>,
    pub constraints: Vec<Paragraph>,
    pub output: Vec<Paragraph>,
    /// The notes, and what explains the samples.
    pub notes: Vec<Paragraph>,
    pub has_interaction: bool,
    pub samples: Vec<Sample>,
}

impl Page {
    pub fn read(text: &str) -> Self {
        let mut sorter = Sorter {
            page: Self::default(),
            sections: Sections::default(),
            section: Section::Story,
            unanswered: VecDeque::new(),
            has_begun_again: false,
        };
        let mut blocks = VecDeque::from(markup::blocks(text));
        while let Some(block) = blocks.pop_front() {
            if !sorter.take_added_sample(&block, &mut blocks) {
                sorter.take(block);
            }
        }
        let mut page = sorter.page;
        let mut seen = rustc_hash::FxHashSet::default();
        page.samples.retain(|sample| !sample.input.trim().is_empty() && seen.insert(sample.input.clone()));
        page
    }
}

struct Sorter {
    page: Page,
    sections: Sections,
    section: Section,
    /// The samples that wait for their answers, which may follow all the inputs.
    unanswered: VecDeque<usize>,
    has_begun_again: bool,
}

impl Sorter {
    fn take(&mut self, block: Block) {
        match block {
            Block::Heading(title) => {
                if title.contains(SPECIAL_JUDGE) {
                    self.page.header.push(title.clone());
                }
                if !self.enter(&title) && self.section != Section::Story && !self.is_subheading(&title) {
                    self.section = Section::Other;
                }
            }
            Block::Text(text) if self.enter(&text) => {}
            // Codeforces names the streams under the headings `input` and `output`, above the story.
            Block::Text(text) if self.page.input.is_empty() && names_stream(&text) => self.section = Section::Story,
            Block::Text(text) => self.push(Paragraph { text, is_preformatted: false }),
            Block::Code { label, text } => self.code(&label, &text),
        }
    }

    /// Takes `Input`, a block, `Output` and a block that follow the samples, whatever heading stands above them.
    fn take_added_sample(&mut self, first: &Block, rest: &mut VecDeque<Block>) -> bool {
        let begins = |block: &Block, section| match block {
            Block::Heading(title) | Block::Text(title) => Sections::default().enter(title) == Some(section),
            Block::Code { .. } => false,
        };
        let (Some(Block::Code { text: input, .. }), Some(title), Some(Block::Code { label, text: answer })) =
            (rest.front(), rest.get(1), rest.get(2))
        else {
            return false;
        };
        let follows_samples = !self.page.samples.is_empty() && !self.page.input.is_empty() && !self.has_begun_again;
        if !(follows_samples && begins(first, Section::Input) && begins(title, Section::Output)) {
            return false;
        }
        self.page.samples.push(Sample { input: tidy(input), answer: (label != UNCLEAR).then(|| tidy(answer)) });
        rest.drain(..3);
        true
    }

    /// Whether a heading divides the input section, which must then be read on.
    fn is_subheading(&self, title: &str) -> bool {
        let title = title.to_lowercase();
        self.section == Section::Input
            && ["input", "format", "query", "입력", "入力"].iter().any(|word| title.contains(word))
    }

    fn enter(&mut self, title: &str) -> bool {
        let Some(section) = self.sections.enter(title) else { return false };
        let page = &mut self.page;
        page.has_interaction |= section == Section::Interaction;
        // A statement that is repeated in another language is read once.
        let is_repeated = !page.samples.is_empty() && !page.input.is_empty();
        self.has_begun_again |= is_repeated && matches!(section, Section::Story | Section::Input);
        self.section = match section {
            Section::Story if page.input.is_empty() && page.constraints.is_empty() => {
                page.story.clear();
                section
            }
            Section::Story => Section::Other,
            // An example within the story has no answer, and is no sample.
            Section::Input if page.input.is_empty() && page.samples.iter().all(|sample| sample.answer.is_none()) => {
                page.samples.clear();
                self.unanswered.clear();
                section
            }
            Section::Input | Section::Output if is_repeated => Section::Other,
            Section::Constraints if is_repeated && !page.constraints.is_empty() => Section::Other,
            section => section,
        };
        true
    }

    fn push(&mut self, paragraph: Paragraph) {
        let page = &mut self.page;
        if page.input.is_empty() {
            page.header.push(paragraph.text.clone());
        }
        match self.section {
            Section::Story => page.story.push(paragraph),
            Section::Input => page.input.push(paragraph),
            Section::Constraints => page.constraints.push(paragraph),
            Section::Output | Section::Interaction => page.output.push(paragraph),
            // What follows in another language would only repeat the statement.
            _ if !self.has_begun_again => page.notes.push(paragraph),
            _ => {}
        }
    }

    fn code(&mut self, label: &str, text: &str) {
        let section = match label.trim_end_matches(|letter: char| !letter.is_alphabetic()) {
            "input" => Section::SampleInput,
            "output" => Section::SampleOutput,
            _ if self.section == Section::Samples && text.trim_start().starts_with("Input") => return,
            _ if self.section == Section::Samples && self.unanswered.is_empty() => Section::SampleInput,
            _ if self.section == Section::Samples => Section::SampleOutput,
            _ => self.section,
        };
        match section {
            Section::SampleInput => {
                self.unanswered.push_back(self.page.samples.len());
                self.page.samples.push(Sample { input: tidy(text), answer: None });
            }
            Section::SampleOutput => {
                if let Some(sample) = self.unanswered.pop_front() {
                    self.page.samples[sample].answer = (label != UNCLEAR).then(|| tidy(text));
                }
            }
            _ => {
                let lines = text.lines().map(spell).filter(|line| !line.is_empty());
                lines.for_each(|text| self.push(Paragraph { text, is_preformatted: true }));
                return;
            }
        }
        if self.section != Section::Samples {
            self.section = Section::Other;
        }
    }
}

fn names_stream(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_file = !text.contains(' ') && [".txt", ".in", ".out"].iter().any(|ending| text.ends_with(ending));
    is_file || matches!(text.as_str(), "standard input" | "standard output" | "stdin" | "stdout")
}

/// A sample as the judge holds it: no blank lines around it, no spaces at the ends of lines, and a final line break.
fn tidy(text: &str) -> String {
    let lines: Vec<String> = text.lines().map(|line| line.trim_end().replace('\u{a0}', " ")).collect();
    lines.join("\n").trim_matches('\n').to_owned() + "\n"
}
