//! What a statement says of limits and of how answers are judged.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::page::{Page, Paragraph, SPECIAL_JUDGE};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Judging {
    pub time_limit: Option<Duration>,
    /// In bytes.
    pub memory_limit: Option<u64>,
    pub absolute_error: Option<f64>,
    pub relative_error: Option<f64>,
    pub ignores_case: bool,
    /// The sentence that allows several answers.
    pub many_answers: Option<String>,
    /// The answers by which it has a test say that there is no solution.
    pub refusals: Vec<&'static str>,
    pub is_interactive: bool,
}

// In each list of phrases `|` separates them.
const TIME_LABELS: &str = "time limit|시간 제한|시간제한|実行時間制限|時間制限";
const MEMORY_LABELS: &str = "memory limit|메모리 제한|메모리제한|メモリ制限";
const ERROR_WORDS: &str = "error|precision|accura|differ|오차|誤差";
const ANY_CASE: &str = "in any case|any letter case|any register|case-insensitive|case insensitive|either case|upper or lower|\
    lower or upper|uppercase or lowercase|lowercase or uppercase|arbitrary case|대소문자를 구분하지|대소문자는 구분하지|\
    大文字・小文字は区別|大文字と小文字は区別しな|大文字小文字を区別しな";
const MANY_ANSWERS: &str = "print any|output any|return any|find any|any of them|any one of|any of those|any of these|any such|\
    any order|arbitrary order|any will be|any valid|any correct|any solution|any answer|any output|any possible|one such|\
    find one |find a pair|find a permutation|find a sequence|find a set |find a string|find a way|find an example|\
    construct one|construct a|that satisfies the constraints will be accepted|아무거나|아무 것이나|아무것이나|그 중 하나|\
    그중 하나|임의의 순서|스페셜 저지|どれを出力|いずれを出力|どれでも|いずれも正解|どの順|一つ出力|1 つ出力|ひとつ出力|一つ示|1 つ示|一つ求め|\
    1 つ求め|つ構成|つ構築";
const ALSO_FREE: &str = "an arbitrary one|arbitrary valid|arbitrary correct|choose any|either of them|either one|\
    아무 거나|순서는 상관|순서와 상관|しても良い|してもよい|しても構いません";
/// These hold in the story and the notes too.
const ASKS_FOR_ANY: &str = "print any|output any|아무거나 출력";
const ALSO_RIGHT: &str =
    "also be accepted|also accepted|also be considered correct|also considered correct|also a correct|も正解";
/// In a story these would define what is correct or valid.
const ALSO_RIGHT_IN_NOTES: &str = "also correct|also valid|also acceptable|also a valid answer|other correct answer|other correct output|\
    other valid answer|other valid output|other possible answer|도 정답";
/// With one of these, a sentence on several answers says which to give.
const TIE_BREAKS: &str = "smallest|largest|least|greatest|minim|maxim|lexicograph|alphabetic|first|last|earliest|latest|\
    lowest|highest|shortest|longest|all |ambig|identical|-1|`|\"|가장|사전|작은|큰|먼저|모두|最小|最大|辞書|全て|すべて";
/// Beside these, one of those is about something else.
const ONE_ANSWER: &str =
    "not print any|n't print any|not output any|n't output any|how many|lexicographically smallest";
const ON_CHOICE: &str = "several|multiple|more than one|lexicograph|smallest|unique|exactly one|only one| tie";
const INTERACTIVE: &str =
    "interactive problem|interactive task|problem is interactive|인터랙티브|インタラクティブ|対話式|対話型";
const REFUSALS: [&str; 4] = ["no", "-1", "impossible", "none"];
/// How many paragraphs after its label a limit may stand, as in the next row of a table.
const LABEL_REACH: usize = 3;

static SEVERAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let english =
        "if (there (are|is|exists?) )?(multiple|several|many|more than one) ([a-z]+ ){0,2}(answer|solution|way|option)";
    Regex::new(&format!(
        "{english}|not (necessarily |be )?unique[^l]|order .*(not|n't) matter|여러 ?(개|가지)(면|라면|인 경우|일 경우|일 때)|(解|答え)が複数"
    ))
    .ok()
});
static FREE_CHOICE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let wordings = [
        // "The largest total of any streak" is one answer.
        "(print|output|find|return|report|give) (the )?([0-9]-based )?\
            (index|indices|positions?|names?|id|label|coordinates|vertices|edges|elements) of (any|either|some) ",
        "(print|output|find|return|report|give) (either|whichever) (of|one)",
        "(^| )ties?[ ,].*(arbitrar| any[ .]|either|whichever|you (like|want|wish|prefer))",
        // "Any of" begins a list of spellings.
        "(^| )(any|either) ([^o]|o[^f]).* (is|are|be) (accepted|acceptable|(considered|judged) (as )?correct)",
    ];
    Regex::new(&wordings.join("|")).ok()
});
/// "Print a path" leaves the choice open, unless the output section has one of `ON_CHOICE`.
static SOME_WITNESS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let witness = "index|position|triple|subset|subsequence|path|cycle|route|ordering|arrangement|assignment|colou?ring|\
        matching|placement|solution|example";
    let kind = "possible |valid |optimal |shortest |longest ";
    Regex::new(&format!("(print|output|find|report) (an?|one|some) ({kind})?({witness})[ ,.]")).ok()
});
static NO_OPTIMUM: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new("(not|n't|no) (have|need|required|necessary)( to)? (be )?(minimi|maximi)|need not (minimi|maximi)|최소일 필요|最小化する必要").ok()
});
static AMOUNT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"([0-9]+(?:\.[0-9]+)?) ?(milli|ms|sec|s(?-u:\b)|초|秒|mega|mi?b|giga|gi?b|kilo|ki?b)").ok()
});
static SMALL_NUMBER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:10 ?\^ ?[{(]? ?|1e)- ?([0-9]{1,2})|(0\.0+[1-9])").ok());

impl Judging {
    pub(super) fn of(page: &Page) -> Self {
        let lower = |paragraphs: &[Paragraph]| {
            paragraphs.iter().map(|paragraph| paragraph.text.to_lowercase()).collect::<Vec<_>>()
        };
        let (story, output) = (lower(&page.story), lower(&page.output));
        let header: Vec<String> = page.header.iter().map(|text| text.to_lowercase()).collect();
        let has_any = |text: &str, phrases: &str| phrases.split('|').any(|phrase| text.contains(phrase));
        let any_case = output.iter().find(|text| has_any(text, ANY_CASE));
        let mut judging = Self {
            time_limit: amount(&header, TIME_LABELS, seconds)
                .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            memory_limit: amount(&header, MEMORY_LABELS, bytes).map(|bytes| bytes as u64),
            ignores_case: any_case.is_some_and(|text| !leaves_out_a_word(text, page)),
            is_interactive: page.has_interaction || story.iter().any(|text| has_any(text, INTERACTIVE)),
            ..Self::default()
        };
        let on_errors = output.iter().chain(&story).filter(|text| has_any(text, ERROR_WORDS));
        let mut on_tolerance = on_errors.chain(output.iter().filter(|text| is_within(text)));
        if let Some((text, error)) = on_tolerance.find_map(|text| Some((text, small_number(text)?))) {
            let is_relative = has_any(text, "relative|상대|相対");
            judging.absolute_error = (!is_relative || has_any(text, "absolute|절대|絶対")).then_some(error);
            judging.relative_error = is_relative.then_some(error);
        }
        let is_named = |word: &&str| {
            let is_edge = |letter: char| !letter.is_ascii_alphanumeric() && letter != '-';
            output.iter().chain(story.last()).any(|text| text.split(is_edge).any(|token| token == *word))
        };
        judging.refusals = REFUSALS.into_iter().filter(is_named).collect();
        // BOJ marks a problem with a tolerance as specially judged too.
        let sentences = page
            .output
            .iter()
            .chain(page.story.last())
            .flat_map(|paragraph| paragraph.text.split_inclusive(['.', '。']));
        let title = page
            .header
            .iter()
            .filter(|text| judging.absolute_error.or(judging.relative_error).is_none() && text.contains(SPECIAL_JUDGE));
        let mut sentences = sentences.chain(title.map(String::as_str));
        let speaks_of_choice = output.iter().any(|text| has_any(text, ON_CHOICE));
        let allows_many = |sentence: &&str| {
            let sentence = sentence.to_lowercase();
            let matches = |pattern: &Option<Regex>| pattern.as_ref().is_some_and(|it| it.is_match(&sentence));
            let leaves_a_tie = matches(&SEVERAL) && !has_any(&sentence, TIE_BREAKS);
            let leaves_a_choice = (matches(&FREE_CHOICE) || (matches(&SOME_WITNESS) && !speaks_of_choice))
                && !has_any(&sentence, ERROR_WORDS)
                && !is_within(&sentence);
            let has_phrase = has_any(&sentence, MANY_ANSWERS) || has_any(&sentence, ALSO_FREE);
            (has_phrase || leaves_a_tie || leaves_a_choice || matches(&NO_OPTIMUM))
                && !has_any(&sentence, ANY_CASE)
                && !has_any(&sentence, ONE_ANSWER)
        };
        // Elsewhere "any order" may be that of a game's moves, and another spelling may be what is also accepted.
        let is_exact = any_case.is_none() && judging.absolute_error.or(judging.relative_error).is_none();
        let elsewhere =
            page.story.iter().chain(&page.notes).flat_map(|paragraph| paragraph.text.split_inclusive(['.', '。']));
        let mut elsewhere = elsewhere.filter(|sentence| {
            let sentence = sentence.to_lowercase();
            (has_any(&sentence, ASKS_FOR_ANY) || (is_exact && has_any(&sentence, ALSO_RIGHT)))
                && !has_any(&sentence, ONE_ANSWER)
                && !has_any(&sentence, ANY_CASE)
        });
        let mut notes = page.notes.iter().flat_map(|paragraph| paragraph.text.split_inclusive(['.', '。']));
        let names_another = |sentence: &&str| is_exact && has_any(&sentence.to_lowercase(), ALSO_RIGHT_IN_NOTES);
        let found = sentences.find(allows_many).or_else(|| elsewhere.next()).or_else(|| notes.find(names_another));
        judging.many_answers = found.map(|sentence| sentence.trim().to_owned());
        judging
    }
}

/// Whether a paragraph that frees the case of `yes` is silent on another word of the samples' answers.
fn leaves_out_a_word(paragraph: &str, page: &Page) -> bool {
    let words_of = |text: &str| {
        let words = text.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        BTreeSet::from_iter(words.map(str::to_ascii_lowercase))
    };
    let named = BTreeSet::from_iter(page.output.iter().flat_map(|paragraph| words_of(&paragraph.text)));
    let mut answers = page.samples.iter().filter_map(|sample| sample.answer.as_deref());
    words_of(paragraph).contains("yes")
        && answers.any(|answer| words_of(answer).iter().any(|word| word != "no" && !named.contains(word)))
}

/// As in "within 0.01 of the correct answer".
fn is_within(text: &str) -> bool {
    let bound = text.split_once("within ").and_then(|(_, rest)| rest.split_once(" of "));
    bound.is_some_and(|(bound, _)| small_number(bound).is_some())
}

fn seconds(unit: &str) -> Option<f64> {
    match unit {
        "milli" | "ms" => Some(0.001),
        "sec" | "s" | "초" | "秒" => Some(1.0),
        _ => None,
    }
}

fn bytes(unit: &str) -> Option<f64> {
    match unit {
        "kilo" | "kb" | "kib" => Some(1024.0),
        "mega" | "mb" | "mib" => Some(1024.0 * 1024.0),
        "giga" | "gb" | "gib" => Some(1024.0 * 1024.0 * 1024.0),
        _ => None,
    }
}

/// The first amount in one of these units after one of these labels.
fn amount(header: &[String], labels: &str, unit: fn(&str) -> Option<f64>) -> Option<f64> {
    let (at, start) = header
        .iter()
        .enumerate()
        .find_map(|(at, text)| Some((at, labels.split('|').find_map(|label| text.find(label))?)))?;
    let texts = [&header[at][start..]].into_iter().chain(header[at + 1..].iter().take(LABEL_REACH).map(String::as_str));
    let pattern = AMOUNT.as_ref()?;
    let mut amounts = texts.flat_map(|text| pattern.captures_iter(text));
    amounts.find_map(|found| Some(found[1].parse::<f64>().ok()? * unit(&found[2])?)).filter(|amount| *amount > 0.0)
}

fn small_number(text: &str) -> Option<f64> {
    let found = SMALL_NUMBER.as_ref()?.captures(text)?;
    found.get(1).map_or_else(|| found[2].parse().ok(), |exponent| format!("1e-{}", exponent.as_str()).parse().ok())
}
