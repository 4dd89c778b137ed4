//! Says which lines never ran, leaving out a template's functions that nothing called.

use std::ops::RangeInclusive;
use std::path::Path;

use tree_sitter::{Node, Parser};

use crate::exec::Language;
use crate::text::read_text;

const MAX_SOURCE_BYTES: usize = 1 << 20;
/// More would say no more than "most of it".
const MOST_RANGES: usize = 20;

/// `None` if there is nothing to say. Where a function was never entered, the line that would have called it tells that.
pub(super) fn sentence(source: &Path, unreached: &[u32]) -> Option<String> {
    let text = read_text(source, MAX_SOURCE_BYTES).ok()?;
    let mut skipped = skipped_parts(&text, Language::of_file(source)?, unreached).unwrap_or_default();
    // Java's driver follows the user's text.
    skipped.push(text.lines().count() as u32 + 1..=u32::MAX);
    let lines =
        Vec::from_iter(unreached.iter().copied().filter(|line| !skipped.iter().any(|part| part.contains(line))));
    let ranges = Vec::from_iter(lines.chunk_by(|one, next| one + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    }));
    let more = if ranges.len() > MOST_RANGES { " and more" } else { "" };
    let noun = if lines.len() == 1 { "Line" } else { "Lines" };
    (!lines.is_empty())
        .then(|| format!("{noun} {}{more} never ran.", ranges[..ranges.len().min(MOST_RANGES)].join(", ")))
}

/// The lines of each function that was never entered, and of a Python function's own test.
fn skipped_parts(source: &str, language: Language, unreached: &[u32]) -> Option<Vec<RangeInclusive<u32>>> {
    let grammar = match language {
        Language::C => tree_sitter_c::LANGUAGE,
        Language::Cpp => tree_sitter_cpp::LANGUAGE,
        Language::Java => tree_sitter_java::LANGUAGE,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::Rust => tree_sitter_rust::LANGUAGE,
        _ => return None,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    let tree = parser.parse(source, None)?;
    let first_line = |node: Node<'_>| node.start_position().row as u32 + 1;
    let mut parts = Vec::new();
    let mut unvisited = vec![tree.root_node()];
    while let Some(node) = unvisited.pop() {
        unvisited.extend(node.named_children(&mut node.walk()));
        let body = match node.kind() {
            "function_definition" | "function_item" | "method_declaration" => node.child_by_field_name("body"),
            "if_statement" if source[node.byte_range()].starts_with("if __name__") => {
                node.child_by_field_name("consequence")
            }
            _ => None,
        };
        let is_code = |statement: &Node<'_>| {
            !statement.kind().ends_with("comment") && !source[statement.byte_range()].starts_with(['"', '\''])
        };
        let first = body.and_then(|body| body.named_children(&mut body.walk()).find(is_code));
        if first.is_some_and(|first| unreached.iter().any(|line| (first_line(node)..=first_line(first)).contains(line)))
        {
            parts.push(first_line(node)..=node.end_position().row as u32 + 1);
        }
    }
    Some(parts)
}
