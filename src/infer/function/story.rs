//! Finds the rules of the input that a statement gives only in its story.

use super::fact::{Comparison, Fact};
use super::pattern::pattern;
use super::sentence::Reader;
use super::term::term;
use crate::infer::statement::{Expr, Relation};

/// The sentences of a paragraph.
pub(super) fn sentences(paragraph: &str) -> impl Iterator<Item = &str> {
    paragraph.split_inclusive(". ").map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// What "an m x n matrix grid" and "an array nums of length n" say.
fn sizes(given: &str, reader: &Reader<'_>) -> Vec<Fact> {
    let equal = |size: &str, key: String| {
        Some(Fact::Compare(Comparison::new(term(size)?, Relation::Equal, Expr::of_key(&key))))
    };
    let mut facts = Vec::new();
    let grids = [
        pattern!(
            r"\b(?<rows>[mn]) [x*] (?<columns>[mn]) (?:[\w-]+ ){0,3}?(?:matrix|grid|array|board) (?:called |named )?(?<name>\w+)"
        ),
        pattern!(r"\b(?<name>\w+) of (?:size|dimensions?) (?<rows>[mn]) [x*] (?<columns>[mn])\b"),
    ];
    for found in
        grids.iter().flat_map(|grid| grid.captures_iter(given)).filter(|found| (reader.is_name)(&found["name"]))
    {
        facts.extend(equal(&found["rows"], format!("{}#", &found["name"])));
        facts.extend(equal(&found["columns"], format!("{}[]#", &found["name"])));
    }
    let pair = pattern!(r"\b(\w+) and (\w+),? of (?:length|size)s? ([mn]) and ([mn])\b");
    if let Some(found) = pair.captures(given).filter(|found| (reader.is_name)(&found[1]) && (reader.is_name)(&found[2]))
    {
        facts.extend(equal(&found[3], format!("{}#", &found[1])));
        facts.extend(equal(&found[4], format!("{}#", &found[2])));
        return facts;
    }
    for found in pattern!(r"\b(\w+),? of (?:length|size) ([mn](?: [-+] 1)?)(?:$|[,.]| [a-w])").captures_iter(given) {
        if (reader.is_name)(&found[1]) {
            facts.extend(equal(&found[2], format!("{}#", &found[1])));
        }
    }
    facts
}

/// What a sentence of the story says of the input, beyond the `known` facts. `None` if it may hold a rule that is not
/// understood. `original` is the sentence before it was normalised.
pub(super) fn facts(original: &str, text: &str, reader: &Reader<'_>, known: &[Fact]) -> Option<Vec<Fact>> {
    if pattern!(r"(?i)guarantee|assume|generated (?:such|so)|always valid|always exists?|will (?:always )?fit in|exactly one (?:valid )?(?:solution|answer)|보장|만 주어").is_match(original) {
        // These grant the solution something, and ask nothing of the input.
        let is_grant = pattern!(r"infinite|unlimited|any order|optimally|surrounded by").is_match(text);
        return reader.facts(text).or(is_grant.then(Vec::new));
    }
    let knows = |is_like: fn(&Fact) -> bool| known.iter().any(is_like);
    let knows_order = knows(|fact| matches!(fact, Fact::Sorted { .. }));
    let knows_distinct = knows(|fact| matches!(fact, Fact::Distinct(_) | Fact::Permutation(..)));
    let knows_equation = knows(|fact| matches!(fact, Fact::Compare(it) if it.relation == Relation::Equal));
    let gives = pattern!(r"(?i)\bgiven\b|^There (?:is|are|exists?)\b|^You have\b").is_match(text);
    let describes =
        pattern!(r"^(?:Each|All|Every|The (?:input|array|list|matrix|values|elements|first integer))\b|주어")
            .is_match(text);
    if !gives && !describes {
        return Some(Vec::new());
    }
    // What follows is about the answer.
    let task = pattern!(
        r"(?i)\b(?:return|find|determine|write|check|count|compute|construct|convert|remove|merge|sort|select)\b"
    );
    let given = task.splitn(text, 2).next().unwrap_or_default();
    let in_task = pattern!(r"\bgiven (?:[\w-]+ ){1,3}").find(&text[given.len()..]).map_or("", |words| words.as_str());
    // These rules are only noticed, unless the constraints have them too.
    let unread = [
        (pattern!(r"(?:as|des)cending|strictly (?:in|de)creasing|정렬된"), knows_order),
        (pattern!(r"(?:without|no) duplicate|서로 다른|중복[^ ]* (?:원소가 )?없"), knows_distinct),
        (pattern!(r"(?:same|equal) (?:length|size)|square matrix"), knows_equation),
        (pattern!(r"(?:even|odd) length|appears? (?:exactly )?(?:twice|three times)|is greater than the last"), false),
    ];
    let is_lost = |words: &str| unread.iter().any(|(cue, is_known)| !is_known && cue.is_match(words));
    let aside = if gives { in_task } else { given };
    let is_sorted = given.contains("sorted") && !given.contains("descending") && !given.contains("strictly");
    if is_lost(&if gives && is_sorted { given.replace("ascending", "") } else { given.to_owned() })
        || is_lost(in_task)
        || (pattern!(r"\bsorted\b").is_match(aside) && !knows_order)
        || (pattern!(r"\b(?:are|is) (?:distinct|unique)\b").is_match(aside) && !knows_distinct)
    {
        return None;
    } else if !gives {
        return Some(Vec::new());
    }
    let words = given.split([' ', ',']).filter_map(term);
    // A parameter may be called `a`, and so may the article.
    let names = Vec::from_iter(
        words.filter_map(|term| term.key().filter(|key| *key != "a" && (reader.is_name)(key)).map(str::to_owned)),
    );
    let cues = pattern!(
        r"(?i)\b(?:binary search trees?|BSTs?|(?:complete|perfect|full) binary|binary trees?|sorted|non-?(?:de|in)creasing|distinct|unique|tree|connected|acyclic|permutation|valid|rotated|non-overlapping|disjoint|palindromic|balanced)\b"
    );
    let mut facts = sizes(given, reader);
    for cue in cues.find_iter(given).map(|cue| cue.as_str().to_lowercase()) {
        match cue.trim_end_matches('s') {
            "binary tree" => {}
            "binary search tree" | "bst" => facts.push(Fact::SearchTree),
            "distinct" | "unique" | "permutation" if knows_distinct => {}
            "distinct" | "unique" if names.len() <= 1 => facts.push(Fact::Distinct(names.clone())),
            "sorted" | "non-decreasing" if knows_order => {}
            "sorted" | "non-decreasing"
                if !pattern!(r"descending|non-?increasing| decreasing|strictly| by ").is_match(given) =>
            {
                let are_several = given.contains("arrays") && names.len() > 1;
                let subjects = if are_several { names.clone() } else { Vec::new() };
                facts.push(Fact::Sorted { subjects, is_descending: false });
            }
            "tree" if given.contains("root of") => {}
            "tree" => facts.push(Fact::Graph("tree")),
            "connected" if knows(|fact| matches!(fact, Fact::Graph("tree" | "connected"))) => {}
            "acyclic" if knows(|fact| matches!(fact, Fact::Graph("tree" | "acyclic"))) => {}
            _ => return None,
        }
    }
    Some(facts)
}
