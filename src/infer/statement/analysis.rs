//! All that the words of a statement say, before any sample is looked at.

use super::diagram::{self, Row};
use super::facts::{Claim, Fact, Rule};
use super::headings::Section;
use super::outline::{Outline, Part};
use super::page::{Page, Paragraph};
use super::parse::Term;
use super::phrases::Meaning;
use super::sentence::{Sentence, sentences};
use super::tokens::LongNames;
use super::vocabulary::Vocabulary;
use super::{prose, queries, wording};

/// The most text of a section that is read. What follows is reported as unread.
const MAX_SECTION_BYTES: usize = 16 << 10;

pub(super) struct Analysis {
    /// Those of the input section and the constraints. A line of a drawing is a sentence with no terms.
    pub sentences: Vec<Sentence>,
    pub facts: Vec<Fact>,
    pub outline: Outline,
    pub story: Vec<Sentence>,
    pub story_facts: Vec<Fact>,
    pub vocabulary: Vocabulary,
    pub is_cut_short: bool,
}

/// The paragraphs that fit in the limit.
fn within_limit(paragraphs: &[Paragraph]) -> &[Paragraph] {
    let mut bytes = 0;
    let is_within = |paragraph: &&Paragraph| {
        bytes += paragraph.text.len();
        bytes <= MAX_SECTION_BYTES
    };
    &paragraphs[..paragraphs.iter().take_while(is_within).count()]
}

impl Analysis {
    pub fn of(page: &Page) -> Self {
        let (input, constraints) = (within_limit(&page.input), within_limit(&page.constraints));
        let long_names = LongNames::find(input.iter().chain(constraints).map(|paragraph| paragraph.text.as_str()));
        let mut all: Vec<Sentence> = Vec::new();
        let mut drawings: Vec<Vec<Row>> = Vec::new();
        let mut rows: Vec<(usize, Row)> = Vec::new();
        for paragraph in input {
            let Some(row) = Row::parse(&paragraph.text, all.len(), &long_names, paragraph.is_preformatted) else {
                all.extend(sentences(&paragraph.text, Section::Input, &long_names));
                continue;
            };
            let follows_row = rows.last().is_some_and(|(index, _)| index + 1 == all.len());
            match drawings.last_mut() {
                Some(drawing)
                    if follows_row
                        && (!row.is_kind()
                            || drawing.iter().any(|earlier| !earlier.is_kind())
                                && !drawing.iter().any(Row::is_placeholder)) =>
                {
                    drawing.push(row.clone())
                }
                _ => drawings.push(vec![row.clone()]),
            }
            rows.push((all.len(), row));
            all.push(Sentence {
                text: paragraph.text.clone(),
                section: Section::Input,
                terms: Vec::new(),
                roles: Vec::new(),
                begins_paragraph: true,
                is_english: true,
            });
        }
        // After prose that gives lines and their bounds, lines of names are queries or code.
        let before_drawings = &all[..rows.first().map_or(0, |row| row.0)];
        let is_described = before_drawings.iter().any(|sentence| {
            sentence.has(Meaning::Line) && sentence.terms.iter().any(|term| matches!(term, Term::Chain(_)))
        });
        if is_described || drawings.first().is_some_and(|first| first[0].is_kind()) {
            rows.retain(|(_, row)| row.is_kind());
            drawings.clear();
        }
        all.extend(
            constraints.iter().flat_map(|paragraph| sentences(&paragraph.text, Section::Constraints, &long_names)),
        );
        let story = within_limit(&page.story)
            .iter()
            .filter(|paragraph| !page.input.contains(paragraph) && !page.output.contains(paragraph));
        let mut story: Vec<Sentence> =
            story.flat_map(|paragraph| sentences(&paragraph.text, Section::Story, &long_names)).collect();
        // Some judges promise things of the input in the output section, or in a note.
        let output = within_limit(&page.output)
            .iter()
            .flat_map(|paragraph| sentences(&paragraph.text, Section::Output, &long_names));
        story.extend(output.filter(Sentence::has_promise));
        let notes = within_limit(&page.notes).iter().filter(|_| page.constraints.is_empty());
        let notes = notes.flat_map(|paragraph| sentences(&paragraph.text, Section::Story, &long_names));
        story.extend(notes.filter(|sentence| sentence.has(Meaning::Promise)));
        let story_kinds: Vec<Row> = story
            .iter()
            .filter_map(|sentence| queries::kinds_of_query(sentence, usize::MAX, &long_names).into_iter().next())
            .collect();
        let has_placeholder = drawings.len() == 1 && drawings[0].iter().any(Row::is_placeholder);
        let named = if has_placeholder {
            [&drawings[..], std::slice::from_ref(&story_kinds)].concat()
        } else {
            drawings.clone()
        };
        let vocabulary = Vocabulary::of(&all, &named);
        let facts = facts_of(&mut all, &vocabulary);
        let story_facts = facts_of(&mut story, &vocabulary);
        let outline = if drawings.is_empty() {
            let mut outline = prose::outline(&all, &rows, &vocabulary, &long_names);
            let may_have_spaces = facts.iter().any(|fact| matches!(fact.claim, Claim::About(_, Rule::Letters(" "))));
            outline.parts.iter_mut().for_each(|part| part.may_have_spaces = may_have_spaces);
            // Rows of commands that the input section does not describe are drawn in the story.
            let is_bare = |part: &&mut Part| {
                part.rows.is_some() && part.kinds.is_empty() && part.items.iter().all(|item| item.is_doubtful)
            };
            if let Some(part) = outline.parts.iter_mut().rfind(is_bare).filter(|_| story_kinds.len() > 1) {
                part.kinds = story_kinds.iter().map(|kind| kind.items(false)).collect();
            }
            outline
        } else {
            let mut parts = diagram::parts(&drawings, &story_kinds);
            let mentions_tests =
                all.iter().any(|sentence| sentence.has(Meaning::Tests)) || drawings.iter().flatten().any(Row::is_test);
            parts.iter_mut().for_each(|part| part.mentions_tests = mentions_tests);
            Outline { parts, endings: Vec::new(), is_drawn: true }
        };
        let is_cut_short = input.len() < page.input.len() || constraints.len() < page.constraints.len();
        Self { sentences: all, facts, outline, story, story_facts, vocabulary, is_cut_short }
    }
}

fn facts_of(sentences: &mut [Sentence], names: &Vocabulary) -> Vec<Fact> {
    sentences.iter_mut().enumerate().flat_map(|(index, sentence)| wording::facts(sentence, index, names)).collect()
}
