//! Makes a function's format from its signature and as much of its statement as can be understood.

use std::sync::Arc;

use super::case::calls;
use super::fact::Fact;
use super::guess::{Seen, merge_equal_lengths};
use super::model::Model;
use super::names::Arguments;
use super::notation::Json;
use super::page::Page;
use super::pattern::pattern;
use super::sentence::{Reader, columns, normalised};
use super::shape::shown;
use super::value::{Value, lines_of};
use super::{story, write};
use crate::Draw;
use crate::exec::{Method, Signature};
use crate::format::Format;
use crate::infer::statement::Reading;

/// No statement has more constraints, and each may cost a compilation of the format.
const MOST_SENTENCES: usize = 60;
const LONGEST_SENTENCE: usize = 400;

struct Sentence {
    text: String,
    /// `None` unless it is understood.
    facts: Option<Vec<Fact>>,
    is_of_story: bool,
}

struct Attempt<'a> {
    signature: &'a Signature,
    examples: &'a [Vec<Value>],
    /// The names that the statement gives to columns. They are no rules, so one that fits no argument is dropped.
    columns: &'a [Fact],
}

/// Its format is `None` if the type of an argument is not known. `examples` are valid cases. `stated` constraints take
/// the place of the statement's, and settle whatever is not understood in its story.
pub(crate) fn read_format(
    signature: &Signature,
    page: &Page,
    stated: Option<&str>,
    examples: &[Vec<Value>],
) -> Reading {
    let signature = &as_in_statement(signature, page, examples);
    let (columns, mut sentences) = sentences(signature, page, stated);
    let attempt = Attempt { signature, examples, columns: &columns };
    // Most readings hold as a whole. Of the others, each sentence is kept if it holds with those before it.
    let mut built = attempt.build(&sentences);
    if built.is_none() {
        let facts = Vec::from_iter(sentences.iter_mut().map(|sentence| sentence.facts.take()));
        built = attempt.build(&sentences);
        // A sentence may need a name that a later one defines.
        for (at, facts) in facts.iter().enumerate().chain(facts.iter().enumerate()) {
            if facts.is_some() && sentences[at].facts.is_none() {
                sentences[at].facts.clone_from(facts);
                match attempt.build(&sentences) {
                    Some(better) => built = Some(better),
                    None => sentences[at].facts = None,
                }
            }
        }
    }
    sentences.retain(|sentence| sentence.facts.is_none() && !(sentence.is_of_story && stated.is_some()));
    let unread = sentences.into_iter().map(|sentence| sentence.text).collect();
    let (format, gaps) = built.unzip();
    let gaps: Vec<String> = gaps.unwrap_or_default();
    Reading { format, unread, has_upper_bounds: gaps.is_empty(), gaps }
}

/// The constraints that a reading of this page has understood, a line for each, as a user may state them.
pub(crate) fn understood(page: &Page, reading: &Reading) -> String {
    let read = page.constraints.iter().filter(|text| !reading.unread.contains(&quoted(text)));
    read.map(|text| normalised(text, page.is_flat) + "\n").collect()
}

/// A sentence as messages show it.
fn quoted(text: &str) -> String {
    text.replace(['`', '{', '}', '\u{200b}'], "")
}

/// Each ends with its line, or with a semicolon that is not quoted. A line that starts with `#` is a comment.
fn stated_sentences(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let parts = lines.flat_map(|line| pattern!(r#"(?:'[^']'|"[^"]*"|[^;])+"#).find_iter(line));
    parts.map(|part| part.as_str().trim()).filter(|part| !part.is_empty()).collect()
}

/// A solution may rename its parameters, and a class may have public helpers that no case calls.
fn as_in_statement(signature: &Signature, page: &Page, examples: &[Vec<Value>]) -> Signature {
    let called = Vec::from_iter(examples.iter().flat_map(|values| calls(signature, values).unwrap_or_default()));
    let mut signature = signature.clone();
    match (&mut signature, page.examples.first()) {
        (Signature::Function { method, .. }, Some(example))
            if example.names.len() == method.parameters.len() && !example.names.contains(&String::new()) =>
        {
            let words = page.constraints.iter().flat_map(|text| text.split(|mark: char| !mark.is_alphanumeric()));
            let constrained = Vec::from_iter(words);
            for (parameter, name) in method.parameters.iter_mut().zip(&example.names) {
                // The examples may still have a name that the rest of the statement has given up.
                let is_outdated = !constrained.contains(&name.as_str())
                    && constrained.contains(&parameter.name.as_str())
                    && !example.names.contains(&parameter.name);
                if !is_outdated {
                    parameter.name.clone_from(name);
                }
            }
        }
        (Signature::Class { constructor, methods }, _) if !called.is_empty() => {
            let is_described = |name: &str| page.story.iter().any(|line| line.contains(&format!(" {name}(")));
            methods.retain(|method| is_described(&method.name) || called.iter().any(|(it, _)| it.name == method.name));
            methods.iter_mut().chain([constructor]).for_each(|method| rename_as_described(method, page));
        }
        _ => {}
    }
    signature
}

/// Takes the names of a story's `void put(int key, int value)`.
fn rename_as_described(method: &mut Method, page: &Page) {
    let opening = format!("{}(", method.name);
    let lists = page.story.iter().filter_map(|line| Some(line.split_once(&opening)?.1.split_once(')')?.0));
    let names_in = |list: &'_ str| {
        let names =
            list.split(',').map(|declaration| declaration.trim().rsplit_once(' ').map(|(_, name)| name.to_owned()));
        names
            .collect::<Option<Vec<_>>>()
            .filter(|names| names.iter().all(|name| name.chars().all(char::is_alphanumeric)))
    };
    if let Some(names) = lists.filter_map(names_in).find(|names| names.len() == method.parameters.len()) {
        method.parameters.iter_mut().zip(names).for_each(|(parameter, name)| parameter.name = name);
    }
}

/// The names of columns, and the sentences that may hold rules.
fn sentences(signature: &Signature, page: &Page, stated: Option<&str>) -> (Vec<Fact>, Vec<Sentence>) {
    let constraints = match stated {
        Some(text) => stated_sentences(text),
        None => Vec::from_iter(page.constraints.iter().map(String::as_str)),
    };
    let is_flat = stated.is_none() && page.is_flat;
    let story = Vec::from_iter(page.story.iter().flat_map(|paragraph| story::sentences(paragraph)));
    let spelled = |text: &&str| normalised(text, is_flat);

    let named_columns = Vec::from_iter(story.iter().chain(&constraints).flat_map(|text| columns(&spelled(text))));
    let is_name = |key: &str| {
        let name = key.split(['[', '#']).next().unwrap_or(key);
        let is_column =
            |fact: &Fact| matches!(fact, Fact::Columns(_, names) if names.iter().any(|column| column == name));
        name.starts_with("Node.")
            || signature.methods().flat_map(|method| &method.parameters).any(|parameter| parameter.name == name)
            || named_columns.iter().any(is_column)
    };
    let reader = Reader { is_name: &is_name, counts_from_one: page.words.contains("1-indexed") };
    let mut sentences = Vec::new();
    for text in &constraints {
        let is_affordable = sentences.len() < MOST_SENTENCES && text.len() <= LONGEST_SENTENCE;
        sentences.push(Sentence {
            text: quoted(text),
            facts: is_affordable.then(|| reader.facts(&spelled(text))).flatten(),
            is_of_story: false,
        });
    }
    let known = Vec::from_iter(sentences.iter().filter_map(|sentence| sentence.facts.clone()).flatten());
    for text in &story {
        let is_affordable = sentences.len() < MOST_SENTENCES && text.len() <= 2 * LONGEST_SENTENCE;
        let facts = is_affordable.then(|| story::facts(text, &spelled(text), &reader, &known)).flatten();
        if facts.as_ref().is_none_or(|facts| !facts.is_empty()) {
            sentences.push(Sentence { text: quoted(text), facts, is_of_story: true });
        }
    }
    (named_columns, sentences)
}

impl Attempt<'_> {
    /// The format of the sentences that have facts, and its gaps. `None` unless all of them apply, the examples keep
    /// to it, and it gives cases.
    fn build(&self, sentences: &[Sentence]) -> Option<(Format, Vec<String>)> {
        let stated = sentences.iter().filter_map(|sentence| sentence.facts.as_ref()).flatten();
        let facts = Vec::from_iter(self.columns.iter().chain(stated).cloned());
        let examples =
            self.examples.iter().map(|values| calls(self.signature, values).ok()).collect::<Option<Vec<_>>>()?;
        let all_calls = examples.concat();
        let (mut model, applied) = Model::new(Arguments::new(self.signature, &facts, &all_calls)?, &facts);
        if applied[self.columns.len()..].contains(&false) {
            return None;
        }
        let merged = merge_equal_lengths(&mut model, &examples);
        let mut written = write::write(&model, &Seen::of(&model, &all_calls))?;
        for gap in merged.iter().map(|key| format!("nothing bounds {}", shown(key))) {
            if !written.gaps.contains(&gap) {
                written.gaps.push(gap);
            }
        }
        let notation = Json { signature: self.signature.clone(), model, header: written.header };
        let format = Format::new(&written.text).ok()?.with_notation(Arc::new(notation));
        let holds = self.examples.iter().all(|values| format.parse(&lines_of(values)).is_ok());
        (holds && format.generate(&Draw::new("small", 0, 1)).is_ok()).then_some((format, written.gaps))
    }
}
