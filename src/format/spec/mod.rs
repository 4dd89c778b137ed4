//! A compiled format: what the reader, the generator and the shrinker all follow.
//!
//! A case is a sequence of whole numbers, one for each time that a [`Field`] is reached. [`Node`]s give their order.

mod condition;

use std::borrow::Cow;
use std::sync::Arc;

pub(super) use condition::{
    Access, Aggregate, CacheId, Condition, ConditionId, GridPath, Leaf, LinearIndex, Loop, MAX_ARRAYS, MAX_LOOPS, Part,
    Series, SeriesId, Term, Total, Trend, text_key,
};

use super::expr::{Expr, Interval};
pub(super) use super::expr::{FieldId, FieldSet};
use super::graph::Properties;
use super::notation::Notation;

pub(super) type RepeatId = usize;
pub(super) type RuleId = usize;

#[derive(Debug, Clone, Default)]
pub(super) struct Spec {
    pub body: Vec<Node>,
    pub fields: Vec<Field>,
    /// The values that each field can ever take.
    pub ranges: Vec<Interval>,
    pub repeats: Vec<Repeat>,
    pub rules: Vec<Rule>,
    pub requirements: Vec<Requirement>,
    /// An upper bound on the bytes of a case, as a formula of its counts.
    pub cost: Expr,
    /// The most bytes that a case may take.
    pub byte_limit: usize,
    /// Whether a comma can be part of a token.
    pub has_commas: bool,
    pub conditions: Vec<Condition>,
    /// The variables whose earlier values conditions look at.
    pub series: Vec<Series>,
    /// How many parts of conditions keep a running result.
    pub caches: usize,
    /// Whether a case leaves values unstated, such as counts, so that the reader has to backtrack to find them.
    pub has_choices: bool,
    /// How cases are written, if not as the tokens themselves.
    pub notation: Option<Arc<dyn Notation>>,
}

impl Spec {
    /// The tokens of a case.
    pub fn tokens_of<'t>(&self, case: &'t str) -> crate::Result<Cow<'t, str>> {
        self.notation.as_ref().map_or(Ok(case.into()), |notation| notation.to_tokens(case).map(Cow::Owned))
    }

    /// The case that these tokens stand for.
    pub fn case_of(&self, tokens: String) -> String {
        match &self.notation {
            Some(notation) => notation.to_case(&tokens),
            None => tokens,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) enum Node {
    Field(FieldId),
    Literal(String),
    EndLine,
    Repeat(RepeatId),
    /// The field's value picks the nodes that follow.
    Branch(FieldId, Vec<Vec<Node>>),
    /// The block to which a rule applies begins or ends.
    Begin(RuleId),
    End(RuleId),
    Check(ConditionId),
    /// A token made of several parts begins. The text is its description in the format, for errors.
    BeginToken(String),
    /// Fixed text within such a token.
    Piece(String),
    /// The text of a regular expression begins. A `Kind::Pattern` field ends it.
    BeginPattern,
    EndToken,
}

/// One value of a case. Whatever its kind, it is a whole number from `low` to `high`.
#[derive(Debug, Clone, Default)]
pub(super) struct Field {
    pub name: String,
    /// Its byte offset in the format.
    pub at: usize,
    pub kind: Kind,
    pub low: Expr,
    pub high: Expr,
    /// The repeats around it, outermost first.
    pub path: Vec<RepeatId>,
    /// The offset of the innermost branch in which it stands.
    pub branch: Option<usize>,
    /// The fields that decide its bounds, or whether it occurs at all.
    pub dependencies: FieldSet,
    pub rules: Vec<RuleId>,
    /// Whether the size of a case depends on it.
    pub is_size: bool,
    /// Its one value, where earlier values decide it. `low` and `high` then hold all that it can ever be.
    pub computed: Option<Term>,
    pub spelling: Spelling,
    /// The conditions that restrict the choice of its value.
    pub conditions: Vec<ConditionId>,
    /// The series that record its values.
    pub series: Vec<SeriesId>,
}

/// How a value's text differs from the usual.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Spelling {
    /// Whether it is a part of a token, with no space after it.
    pub is_joined: bool,
    /// Zeros pad it to this many digits.
    pub width: usize,
    /// The field that says how many digits follow the point.
    pub digits: Option<FieldId>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Integer,
    /// Counted in units of its last digit.
    Decimal(u32),
    /// A position in the list.
    Word(Vec<String>),
    /// A string's length, which is not written. The next field gives its letters.
    Length,
    Letter(Vec<char>),
    /// Which line of `one of` follows, known by that line's first word.
    Branch(Vec<String>),
    /// The variable of a `for`.
    Counter,
    /// The first (0) or second (1) end of an edge.
    Vertex(usize),
    /// The count of the next repeat, which is not written.
    Count,
    /// Any other value that is not written: which branch follows, a decimal's digits, a computed bound.
    Hidden,
    /// The length of the text that the fields before it made for a regular expression.
    Pattern,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Repeat {
    pub at: usize,
    pub count: Expr,
    pub body: Vec<Node>,
    pub shape: Shape,
    /// The fields inside a row, except for counters.
    pub inner: FieldSet,
    /// At most how many bytes a row takes.
    pub cost: Expr,
    /// Within a token, the text between rows.
    pub separator: String,
    /// The logs of a walk's history that record where its rows begin.
    pub logs: Vec<usize>,
}

#[derive(Debug, Clone, Default)]
pub(super) enum Shape {
    #[default]
    Plain,
    /// A `for`, with its counter.
    Counted(FieldId),
    /// The letters of the string with this length.
    Letters(FieldId),
    Edges(Graph),
}

#[derive(Debug, Clone)]
pub(super) struct Graph {
    pub ends: [FieldId; 2],
    pub first_vertex: i64,
    pub vertices: Expr,
    pub is: Properties,
}

/// A `distinct`, `sorted`, `sum` or `once`: a constraint on all the values of some fields within a block.
#[derive(Debug, Clone)]
pub(super) struct Rule {
    pub at: usize,
    pub kind: RuleKind,
    /// How many repeats are around it.
    pub depth: usize,
    /// In ascending order.
    pub fields: Vec<FieldId>,
    /// How many values, or tuples, the block has.
    pub total: Expr,
    /// Whether `total` is known before the first of them.
    pub total_is_known: bool,
    /// Whether they all come from one fixed range, so that the generator can draw them without remembering any.
    pub has_sampler: bool,
}

#[derive(Debug, Clone)]
pub(super) enum RuleKind {
    Distinct,
    DistinctTuples,
    Sorted { descending: bool, strictly: bool },
    Sum { term: Expr, limit: Expr },
    Once(Vec<i64>),
}

/// A constraint that the format implies, such as that a later range is not empty: `slack` must not be negative.
#[derive(Debug, Clone)]
pub(super) struct Requirement {
    pub slack: Expr,
    pub dependencies: FieldSet,
    /// It binds only the fields inside this many repeats. A field further out may be followed by no rows.
    pub depth: usize,
}

impl Spec {
    /// These fields, and all that they depend on.
    pub fn with_dependencies(&self, fields: FieldSet) -> FieldSet {
        fields.iter().fold(fields, |set, field| set | self.fields[field].dependencies)
    }

    /// The series that record the field's values.
    #[inline]
    pub fn series_of(&self, field: FieldId) -> impl Iterator<Item = &Series> {
        self.fields[field].series.iter().map(|&id| &self.series[id])
    }

    /// How many logs the history of a walk has.
    pub fn log_count(&self) -> usize {
        self.series.last().map_or(0, |series| series.values_log() + 1)
    }

    /// The highest value that any count can have, if the format has counts.
    pub fn highest_count(&self) -> Option<i128> {
        self.fields.iter().zip(&self.ranges).filter(|(field, _)| field.is_size).map(|(_, range)| range.high).max()
    }

    /// The field's value as a case writes it.
    pub fn show(&self, field: FieldId, value: i64) -> String {
        let mut text = String::new();
        match &self.fields[field] {
            field if field.spelling.digits.is_some() => field.kind.write(value, &mut text),
            field => field.write(value, &[], &mut text),
        }
        text.trim_end().to_owned()
    }
}

impl Field {
    /// Whether it decides a size by its magnitude, and not by which branch it picks.
    pub fn is_count(&self) -> bool {
        self.is_size && !matches!(self.kind, Kind::Branch(_))
    }

    /// Whether it is a variable that the user named.
    pub fn is_variable(&self) -> bool {
        !matches!(self.kind, Kind::Letter(_) | Kind::Branch(_) | Kind::Count | Kind::Hidden)
    }

    /// Appends the value as a case writes it. `values` are the latest of all fields.
    #[inline(always)]
    pub fn write(&self, value: i64, values: &[i64], text: &mut String) {
        let start = text.len();
        self.kind.write(value, text);
        if self.spelling != Spelling::default() && text.ends_with(' ') && text.len() > start {
            self.respell(start + usize::from(value < 0), values, text);
        }
    }

    /// Changes the number at the end of `text` to this field's spelling.
    fn respell(&self, first_digit: usize, values: &[i64], text: &mut String) {
        if matches!(self.kind, Kind::Letter(_)) {
            return;
        }
        text.pop();
        if let (Kind::Decimal(most), Some(digits)) = (&self.kind, self.spelling.digits) {
            text.truncate(text.len() - *most as usize + values[digits] as usize - usize::from(values[digits] == 0));
        }
        for _ in text.len() - first_digit..self.spelling.width {
            text.insert(first_digit, '0');
        }
        text.push_str(if self.spelling.is_joined { "" } else { " " });
    }
}

/// A number with commas between its thousands, for people to read.
pub(super) fn grouped_signed(value: i128) -> String {
    format!("{}{}", if value < 0 { "-" } else { "" }, crate::text::grouped(value.unsigned_abs() as u64))
}

impl Kind {
    /// Appends the value, with a space after it if it is a whole token.
    #[inline(always)]
    pub fn write(&self, value: i64, text: &mut String) {
        match self {
            Self::Integer | Self::Vertex(_) => text.push_str(itoa::Buffer::new().format(value)),
            Self::Decimal(digits) => write_decimal(value, *digits, text),
            Self::Word(words) => text.push_str(&words[value as usize]),
            Self::Letter(letters) => return text.push(letters[value as usize]),
            Self::Length | Self::Branch(_) | Self::Counter | Self::Count | Self::Hidden | Self::Pattern => return,
        }
        text.push(' ');
    }

    /// The value that this text stands for, whatever the field's bounds.
    #[inline]
    pub fn parse(&self, text: &str) -> Option<i64> {
        match self {
            Self::Word(words) | Self::Branch(words) => Some(words.iter().position(|word| word == text)? as i64),
            Self::Letter(letters) => {
                let found: char = text.parse().ok()?;
                Some(letters.iter().position(|&letter| letter == found)? as i64)
            }
            Self::Decimal(digits) => parse_decimal(text, *digits),
            _ => text.parse().ok(),
        }
    }

    /// Whether the field stands for a whole string, with its length as its value.
    pub fn is_string(&self) -> bool {
        matches!(self, Self::Length | Self::Pattern)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer | Self::Decimal(_))
    }
}

/// A decimal in units of digit number `digits` after the point, unless it has more digits than that.
pub(crate) fn parse_decimal(text: &str, digits: u32) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let (fraction, width) = (fraction.trim_end_matches('0'), digits as usize);
    let is_plain = text.bytes().any(|byte| byte.is_ascii_digit()) && fraction.bytes().all(|byte| byte.is_ascii_digit());
    if is_plain && fraction.len() <= width { format!("{whole}{fraction:0<width$}").parse().ok() } else { None }
}

fn write_decimal(units: i64, digits: u32, text: &mut String) {
    let one = 10_u64.pow(digits);
    let magnitude = units.unsigned_abs();
    text.push_str(if units < 0 { "-" } else { "" });
    text.push_str(itoa::Buffer::new().format(magnitude / one));
    text.push('.');
    // Adding one keeps the fraction's leading zeros.
    text.push_str(&itoa::Buffer::new().format(one + magnitude % one)[1..]);
}
