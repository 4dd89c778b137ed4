//! Constraints that are no bounds, and the conditions of the input language that state them.

use std::sync::LazyLock;

use regex::Regex;

use super::fact::Fact;
use super::pattern::compiled;

/// In a condition, `<a>` stands for the innermost values of an argument and `<a#>` for its length, and `'0'` for a
/// number or a letter, as those values are. A statement counts from 0, and the input language from 1.
const CONDITIONS: [(&str, &str); 12] = [
    (r"(\w+)\[(\d)\] (==|!=) (?:(-?\d+)|'(\w)')", "<$1>[$2+1] $3 '$4$5'"),
    (r"(\w+)\[0\]\[0\] (==|!=) (\d+)", "<$1>[1][1] $2 '$3'"),
    (r"(\w+)\[0\]\[0\] == \w+\[[mn] - 1\]\[n - 1\] == (\d+)", "<$1>[1][1] == '$2' and <$1>[<$1#>][<$1[]#>] == '$2'"),
    (r"(\w+)\[i\] (!=|<=?|>=?) i", "<$1>[at+1] $2 at for at in 0..<$1#>-1"),
    (r"(\w+)\[i\] (!=|<=?|>=?) (\w+)\[i \+ 1\](?: for all valid i)?", "<$1>[at] $2 <$3>[at+1] for at in 1..<$1#>-1"),
    (r"(\w+)\[i\]\[i\] == (\d+)", "<$1>[at][at] == '$2' for at in 1..<$1#>"),
    (
        r"(\w+)\[i\]\[j\] == (\w+)\[j\]\[i\]",
        "<$1>[at][other] == <$2>[other][at] for at in 1..<$1#> for other in 1..<$1#>",
    ),
    (
        r"(\w+) (?:does not (?:have|contain)|has no|contains no) (?:any )?leading (?:zeroe?s?|0'?s)(?:,? except (?:for )?(?:the )?(?:number )?(?:zero|0) itself)?",
        "<$1#> == 1 or <$1>[1] != '0'",
    ),
    (
        r"(\w+) (?:does not (?:have|contain)|has no|contains no) (?:any )?leading (?:or|and) trailing spaces",
        r#"<$1>[1] != "␣" and <$1>[<$1#>] != "␣""#,
    ),
    (
        r"(?:All the|The|Every two consecutive) words (?:in|of) (\w+) (?:is|are) separated by (?:a single|exactly one|one) space",
        r#"<$1>[at] != "␣" or <$1>[at+1] != "␣" for at in 1..<$1#>-1"#,
    ),
    (r"(\w+) is a valid parenthes[ei]s (?:string|sequence)", "balanced(<$1>)"),
    (r"There (?:is|exists) at least one (\d+) in (?:the )?(\w+)", "count(<$2>, '$1') >= 1"),
];

static PATTERNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| CONDITIONS.iter().map(|(sentence, _)| compiled(&format!("^{sentence}$"))).collect());

pub(super) fn condition(sentence: &str) -> Option<Fact> {
    // Most constraints are plain bounds, and need no pattern compiled.
    if sentence.matches("<=").count() == 2 {
        return None;
    }
    let mut rows = PATTERNS.iter().zip(CONDITIONS);
    let (found, template) = rows.find_map(|(pattern, (_, template))| Some((pattern.captures(sentence)?, template)))?;
    let mut condition = String::new();
    found.expand(template, &mut condition);
    Some(Fact::Condition(condition))
}
