//! Reads one constraint. When in doubt it is not understood: a missed rule makes a false counterexample.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::conditions::condition;
use super::fact::{Comparison, Fact, Subjects};
use super::pattern::{compiled, pattern};
use super::term::{CALLS, NODE_COUNT, NODE_VALUE, formulas, term, terms};
use crate::infer::statement::{Chain, Expr, Function, Relation, as_power, spell};

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "0123456789";
/// The words that may stand around the names in a sentence's subject.
const SUBJECT_FILLERS: &str = "all the of in and each every both given input value values element elements integer \
    integers number numbers string strings array arrays list lists pair pairs point points name names tree node nodes \
    linked binary entries matrix";
/// The words that may stand among the letters of a class, and add none.
const LETTER_FILLERS: &str = "and or only the a an of either character characters english latin following from \
    alphabet alphabets alphabetic case possibly just";
/// The words that only name a character which is also quoted.
const MARK_NAMES: &str =
    "parentheses bracket brackets dot dots plus minus hash star stars sign signs slash comma commas";
/// A sentence is split into no more clauses than this.
const MOST_CLAUSES: usize = 3;

/// Each Korean phrase of a constraint, in English.
static KOREAN: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let phrases = [
        (r"^(?:문자열|배열|정수) ", ""),
        (r"의 (?:모든 |각 )?원소", "[i]"),
        (r"의 (?:길이|크기)", ".length"),
        (r"^(.+?)[은는] (-?[0-9^]+) ?이상,? (\S+?) ?이하(?:의|인)? ?(?:자연수|정수)?입니다$", "$2 <= $1 <= $3"),
        (r"^(.+?)[은는] (\S+?) ?이하(?:의|인) 자연수입니다$", "1 <= $1 <= $2"),
        (
            r"^(.+?)[은는] (?:알파벳 |영어 |영)?소문자로만? (?:이루어져|구성되어) 있습니다$",
            "$1 consists of lowercase letters",
        ),
    ];
    phrases.map(|(korean, english)| (compiled(korean), english)).into()
});

/// One spelling for a sentence. In text that `is_flat`, exponents have sunk into the line, as in `105`.
pub(super) fn normalised(sentence: &str, is_flat: bool) -> String {
    let marks = [
        ("`", ""),
        ("\u{a0}", " "),
        ("===", "=="),
        ("‘", "'"),
        ("’", "'"),
        ("“", "\""),
        ("”", "\""),
        ("  ", " "),
        ("^{}", ""),
        ("^{ }", " "),
    ];
    let text = marks.iter().fold(sentence.to_owned(), |text, (from, to)| text.replace(from, to));
    // What is ASCII may be a quoted letter, and so stays as it is.
    let text = pattern!(r"[^ -~]+").replace_all(&text, |signs: &Captures| spell(&signs[0]).replace('×', "*"));
    // Division rounds down already.
    let text = text.replace("floor(", "(");
    let text = pattern!(r"\blen\(([\w\[\]]+)\)").replace_all(&text, "$1.length");
    let text = pattern!(r"_\{ *([^}]*?) *\}|_([ijk])\b").replace_all(&text, "$1$2");
    let text = pattern!(r"\^\{(\w+)\}").replace_all(&text, "^$1");
    let text = pattern!(r"\^\{([^}]*)\}").replace_all(&text, "^($1)");
    let text = pattern!(r"\b\d{1,3}(?:,\d{3})+\b(?: |$|[^\]])")
        .replace_all(&text, |found: &Captures| found[0].replace(',', ""));
    let text = pattern!(r"(\d) x (10\^?\(?\d)").replace_all(&text, "$1 * $2");
    let mut text =
        pattern!(r"^(?:[-*•] +|\d\. +)|(?: if it is non-empty)?[. ]*$").replace_all(text.trim(), "").into_owned();
    if is_flat {
        let raised = |number: &Captures| as_power(&number[0]).unwrap_or_else(|| number[0].to_owned());
        text = pattern!(r"\b\d+\b").replace_all(&text, raised).into_owned();
    }
    if text.contains(|letter| ('가'..='힣').contains(&letter)) {
        text = KOREAN.iter().fold(text, |text, (korean, english)| korean.replace_all(&text, *english).into_owned());
    }
    let promise = pattern!(
        r"^(?:It(?: is|'s) guaranteed|You (?:may|can) assume|The (?:input|test ?cases?|tests) (?:is|are|will be) generated(?: such| so)?)(?: that)? "
    );
    pattern!(r" (?:(?:is|are) guaranteed to be|will be|should be) ")
        .replace_all(&promise.replace(&text, ""), " is ")
        .into_owned()
}

/// Tells the names of the arguments and of their columns from other words.
pub(super) struct Reader<'a> {
    pub is_name: &'a dyn Fn(&str) -> bool,
    /// Whether it calls a list 1-indexed, so that an index cannot be trusted.
    pub counts_from_one: bool,
}

impl Reader<'_> {
    /// `None` unless all of the sentence is understood.
    pub fn facts(&self, text: &str) -> Option<Vec<Fact>> {
        // These rule no input out.
        if pattern!(r"^Note: This (?:question|problem) is (?:the same|similar)|^At least one call is made to \w+$|^All (?:the )?\w+ are integers$")
            .is_match(text)
        {
            return Some(Vec::new());
        }
        self.clauses(text, MOST_CLAUSES)
    }

    fn clauses(&self, text: &str, most: usize) -> Option<Vec<Fact>> {
        if self.counts_from_one && text.contains('[') && condition(text).is_some() {
            return None;
        }
        let whole = condition(text)
            .map(|fact| vec![fact])
            .or_else(|| formula(text))
            .or_else(|| self.count(text))
            .or_else(|| graph(text));
        whole.or_else(|| self.property(text)).or_else(|| self.letters(text)).or_else(|| {
            let rest = most.checked_sub(1).filter(|&rest| rest > 0)?;
            let (first, second) = text.split_once(". ").or_else(|| text.rsplit_once(" and "))?;
            let second = self.clauses(second, rest).or_else(|| self.elided(first, second))?;
            Some([self.clauses(first.trim_end_matches(','), rest)?, second].concat())
        })
    }

    /// The second half of "all values are distinct and sorted".
    fn elided(&self, first: &str, second: &str) -> Option<Vec<Fact>> {
        let (subject, _) = first.split_once(" are ").or_else(|| first.split_once(" is "))?;
        self.property(&format!("{subject} is {}", second.trim_start_matches("are ").trim_start_matches("is ")))
    }

    /// "The number of nodes is in the range [1, 100]", "At most 100 calls will be made", "n is even".
    fn count(&self, text: &str) -> Option<Vec<Fact>> {
        let calls = pattern!(
            r"^(?:At most|There is at most|A total of at most) (.+?) (?:total )?calls(?: in total)?(?: is made| to)\b[^.]*$"
        );
        if let Some(found) = calls.captures(text) {
            return Some(
                Comparison::between(Expr::Int(1), &Expr::of_key(CALLS), term(&found[1])?).map(Fact::Compare).into(),
            );
        }
        let (subject, predicate) = text.split_once(" is ").or_else(|| text.split_once(" are "))?;
        let nodes = pattern!(
            r"^[Tt]he (?:total )?number of (?:the )?nodes?(?: in (?:the |each |both )?(?:given |original |binary |linked[ -])*(?:tree|list|root|head)s?)?$"
        );
        let subjects = if nodes.is_match(subject) {
            vec![Expr::of_key(NODE_COUNT)]
        } else if pattern!(r"^(?:Each node's value|The value of each node(?: in the \w+)?)$").is_match(subject) {
            vec![Expr::of_key(NODE_VALUE)]
        } else if let Some(total) = pattern!(r"^(?:The s|S)um of (?:all )?(\S+)$").captures(subject) {
            vec![Expr::Call(Function::Sum, vec![term(&total[1])?])]
        } else {
            terms(&subject.trim_start_matches("Both ").replace(", and ", ", ").replace(" and ", ", "))?
        };
        let range = pattern!(r"^(?:an integer )?(?:(?:in )?the range(?: of)?|in range|between) \[(.+), *(.+)\]$")
            .captures(predicate);
        let comparisons = |subject: &Expr| match (predicate, &range) {
            (_, Some(range)) => Some(Comparison::between(term(&range[1])?, subject, term(&range[2])?).into()),
            ("even" | "odd" | "an even integer" | "an odd integer" | "even integers" | "odd integers", _) => {
                let remainder = Expr::binary('%', subject.clone(), Expr::Int(2));
                Some(vec![Comparison::new(remainder, Relation::Equal, Expr::Int(predicate.contains("odd").into()))])
            }
            ("an integer" | "integers" | "either true or false" | "true or false", _) => {
                subject.key().is_some_and(self.is_name).then(Vec::new)
            }
            _ if predicate.starts_with("a multiple of ") || predicate.starts_with("divisible by ") => {
                let remainder = Expr::binary('%', subject.clone(), term(predicate.rsplit(' ').next()?)?);
                Some(vec![Comparison::new(remainder, Relation::Equal, Expr::Int(0))])
            }
            _ if subject.key() == Some(NODE_COUNT) => {
                Some(vec![Comparison::new(subject.clone(), Relation::Equal, term(predicate)?)])
            }
            _ => {
                let limit =
                    predicate.strip_prefix("at most ").or_else(|| predicate.strip_prefix("less than or equal to "))?;
                Some(vec![Comparison::new(subject.clone(), Relation::AtMost, term(limit)?)])
            }
        };
        Some(
            subjects
                .iter()
                .map(comparisons)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .map(Fact::Compare)
                .collect(),
        )
    }

    /// Distinct, sorted, or a permutation.
    fn property(&self, text: &str) -> Option<Vec<Fact>> {
        if pattern!(r"^Each node(?: in the tree)? has a (?:unique|distinct) value$").is_match(text) {
            return Some(vec![Fact::Distinct(vec![NODE_VALUE.to_owned()])]);
        }
        let member =
            pattern!(r"^(\w+) (?:is|exists) (?:in|an? (?:integer|element|value) (?:from|of|in)) (?:the array )?(\w+)$");
        if let Some(found) = member.captures(text).filter(|found| (self.is_name)(&found[2])) {
            return Some(vec![Fact::Member(found[1].to_owned(), found[2].to_owned())]);
        }
        let parts =
            pattern!(r"^(.+?) (?:is|are|consists? of|contains?|has) (?:all |pairwise )?(.+)$").captures(text)?;
        let subjects = self.subjects(&parts[1])?;
        let predicate = &parts[2];
        if pattern!(r"^(?:unique|distinct|different|no duplicates?)(?: (?:integers|values|elements|numbers|strings))?$")
            .is_match(predicate)
        {
            return Some(vec![Fact::Distinct(subjects)]);
        }
        if pattern!(r"^a (?:valid )?(?:binary search tree|BST)$").is_match(predicate) {
            return Some(vec![Fact::SearchTree]);
        }
        if let (Some(other), [subject]) = (predicate.strip_prefix("a permutation of "), &subjects[..]) {
            return (self.is_name)(other).then(|| vec![Fact::Permutation(other.to_owned(), subject.clone())]);
        }
        let order = pattern!(
            r"^(?:sorted|sorted in|in)? ?(?:an? )?(strictly )?(non-?)?(ascending|increasing|descending|decreasing)?(?: order| array)?$"
        );
        let order = order.captures(predicate).filter(|order| order.get(3).is_some() || predicate == "sorted")?;
        let falls = order.get(3).is_some_and(|direction| direction.as_str().starts_with("de"));
        let sorted = Fact::Sorted { subjects: subjects.clone(), is_descending: falls != order.get(2).is_some() };
        Some([sorted].into_iter().chain(order.get(1).map(|_| Fact::Distinct(subjects))).collect())
    }

    /// "s consists of lowercase letters", "grid[i][j] is 0 or 1".
    fn letters(&self, text: &str) -> Option<Vec<Fact>> {
        let verbs = pattern!(
            r"^(.+?) (?:only |will )*(?:(consists?|contains?|(?:is|are) (?:composed|made up)|has only)|is|are|can be) (.+)$"
        );
        let parts = verbs.captures(text)?;
        let subjects = self.subjects(&parts[1])?;
        let is_alphabet = parts.get(2).is_some();
        let pieces = pattern!(
            r#"'(.)' *(?:-|to|through) *'(.)'|\b(\d)(?: to | through |-)(\d)\b|'([^']+)'|"([^"]+)"|(-?\d+)|([A-Za-z]+)|[^ ,:(){}\[\]-]"#
        );
        let mut quoted: Vec<String> = Vec::new();
        let mut numbers = Vec::new();
        let mut words = Vec::new();
        for piece in pieces.captures_iter(&parts[3]) {
            let part = |groups: [usize; 2]| groups.into_iter().find_map(|group| Some(piece.get(group)?.as_str()));
            if let Some((first, last)) = part([1, 3]).zip(part([2, 4])) {
                quoted.extend((first.chars().next()?..=last.chars().next().filter(char::is_ascii)?).map(String::from));
            } else if let Some(text) = part([5, 6]) {
                quoted.push(text.to_owned());
            } else if let Some(number) = piece.get(7) {
                numbers.push(number.as_str().parse().ok()?);
            } else {
                words.push(piece.get(8)?.as_str().to_lowercase());
            }
        }
        words.retain(|word| !is_among(word, LETTER_FILLERS) && (quoted.is_empty() || !is_among(word, MARK_NAMES)));
        if !numbers.is_empty() {
            let is_plain_list = words.iter().all(|word| word.starts_with("digit") || word.starts_with("integer"));
            return (is_plain_list && quoted.is_empty()).then(|| vec![Fact::Numbers(subjects, numbers)]);
        }
        if !is_alphabet && quoted.iter().any(|text| text.chars().count() > 1) {
            return words.is_empty().then(|| vec![Fact::Words(subjects, quoted)]);
        }
        // "Contains a digit" is a promise, and no alphabet.
        if is_alphabet && parts[2].starts_with("contain") && parts[3].starts_with("a ") {
            return None;
        }
        let letters = letters_named(&words, &quoted)? + &quoted.concat();
        (!letters.is_empty() && letters.is_ascii()).then(|| vec![Fact::Letters(subjects, letters)])
    }

    /// The names in a phrase such as "All the values of nums", if it has no other word of weight.
    fn subjects(&self, phrase: &str) -> Option<Subjects> {
        let mut subjects = Vec::new();
        for word in phrase.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()) {
            match term(word).or_else(|| term(word.trim_matches(['[', ']']))).as_ref().and_then(Expr::key) {
                Some(key) if (self.is_name)(key) => subjects.push(key.to_owned()),
                _ if is_among(&word.to_lowercase(), SUBJECT_FILLERS) => {}
                _ => return None,
            }
        }
        Some(subjects)
    }
}

fn formula(text: &str) -> Option<Vec<Fact>> {
    if pattern!(r"^\w+(?:\[[ijk]\])? ==? [\[(][\w, ]+[\])]$").is_match(text) {
        return Some(columns(text)).filter(|facts| !facts.is_empty());
    }
    let chains = formulas(text)?;
    let are_comparisons = chains.iter().all(|chain| !chain.relations.is_empty());
    are_comparisons.then(|| chains.iter().flat_map(comparisons).collect())
}

fn graph(text: &str) -> Option<Vec<Fact>> {
    let text = text.to_lowercase();
    let properties: [(&Regex, &[&str]); 6] = [
        (
            pattern!(r"^(?:the )?(?:given )?(?:edges|roads|graph|input) (?:represents?|forms?|is) a (?:valid )?tree$"),
            &["tree"],
        ),
        (pattern!(r"^(?:the )?(?:given |input )?graph is connected$"), &["connected"]),
        (
            pattern!(r"^(?:the )?(?:given |input )?graph is (?:a dag|directed and acyclic|a directed acyclic graph)$"),
            &["acyclic"],
        ),
        (pattern!(r"^there (?:are|is) no self[- ](?:loop|edge)s?$"), &["loopless"]),
        (
            pattern!(
                r"^(?:there (?:are|is) )?no (?:self[- ](?:loop|edge)s (?:or|and) )?(?:repeated|duplicate|multiple|parallel) (?:edge|road|connection)s?(?: (?:or|and) (?:no )?self[- ]loops)?$"
            ),
            &["simple"],
        ),
        (
            pattern!(
                r"^there is at most one (?:edge|road) (?:between|connecting) (?:any|every|each) (?:two|pair of) \w+$"
            ),
            &["simple"],
        ),
    ];
    let (_, found) = properties.into_iter().find(|(pattern, _)| pattern.is_match(&text))?;
    Some(found.iter().map(|property| Fact::Graph(property)).collect())
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The letters that words such as "lowercase" stand for. `None` if a word is unknown.
fn letters_named(words: &[String], quoted: &[String]) -> Option<String> {
    let has_case = words.iter().any(|word| word.starts_with("lower") || word.starts_with("upper"));
    // In "the digits '1' to '9'", the word only describes what is quoted.
    let unless_quoted = |class: &str| {
        if quoted.iter().any(|text| class.contains(text.as_str())) { String::new() } else { class.to_owned() }
    };
    let letters = |word: &String| match word.as_str() {
        "lowercase" | "lower" => Some(unless_quoted(LOWER)),
        "uppercase" | "upper" => Some(unless_quoted(UPPER)),
        "letter" | "letters" if has_case => Some(String::new()),
        "letter" | "letters" => Some(unless_quoted(&[LOWER, UPPER].concat())),
        "digit" | "digits" => Some(unless_quoted(DIGITS)),
        "space" | "spaces" => Some(" ".to_owned()),
        "binary" => Some("01".to_owned()),
        "string" | "array" | "matrix" if words.iter().any(|word| word == "binary") => Some(String::new()),
        "printable" | "ascii" => Some((' '..='~').collect()),
        "symbols" if quoted.is_empty() => Some((' '..='~').filter(char::is_ascii_punctuation).collect()),
        _ => None,
    };
    words.iter().map(letters).collect()
}

/// Each `edges[i] = [u, v]` of a text.
pub(super) fn columns(text: &str) -> Vec<Fact> {
    let rows = pattern!(r"\b(\w+(?:\[[ijk]\])?) ==? [\[(](\w+(?:, *\w+)+)[\])]").captures_iter(text);
    let fact = |found: Captures| {
        let names = Vec::from_iter(found[2].split(',').map(|name| name.trim().to_owned()));
        let row = term(&found[1])?.key()?.to_owned();
        names.iter().all(|name| name.starts_with(char::is_alphabetic)).then_some(Fact::Columns(row, names))
    };
    rows.filter_map(fact).collect()
}

/// The comparisons of neighbours in a chain such as `1 <= a, b < n`, and those that follow from them.
fn comparisons(Chain { lists, relations }: &Chain) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (first, &opening) in relations.iter().enumerate() {
        let mut relation = opening;
        for (last, &next) in relations.iter().enumerate().skip(first) {
            relation = match (relation, next) {
                _ if first == last => next,
                (Relation::Differs, _) | (_, Relation::Differs) => break,
                (Relation::Equal, other) | (other, Relation::Equal) => other,
                (Relation::Less, Relation::AtMost) | (Relation::AtMost, Relation::Less) => Relation::Less,
                (Relation::Greater, Relation::AtLeast) | (Relation::AtLeast, Relation::Greater) => Relation::Greater,
                _ if relation == next => next,
                _ => break,
            };
            let pairs = lists[first].iter().flat_map(|left| lists[last + 1].iter().map(move |right| (left, right)));
            for (left, right) in pairs {
                let comparison = Comparison::new(left.clone(), relation, right.clone());
                if !comparison.keys().is_empty() {
                    facts.push(Fact::Compare(Comparison { is_implied: first < last, ..comparison }));
                }
            }
        }
    }
    facts
}
