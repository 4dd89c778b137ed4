//! A compiled format: what the reader, the generator and the shrinker all follow.

use std::ops::{BitOr, BitOrAssign};

use super::condition::{Condition, ConditionId, Series, SeriesId, Term};
use super::expr::{Expr, Interval};

/// Fields are numbered in the order in which a case gives them.
pub(super) type FieldId = usize;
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
    pub needs: Vec<Requirement>,
    /// At most how many bytes a case takes.
    pub cost: Option<Expr>,
    /// The most bytes that a case may take.
    pub byte_limit: usize,
    /// Whether a comma can be part of a token.
    pub has_commas: bool,
    pub conditions: Vec<Condition>,
    /// The variables whose earlier values conditions look at.
    pub series: Vec<Series>,
    /// How many parts of conditions keep a running result.
    pub caches: usize,
    /// Whether the reader has to search for values that a case does not state.
    pub has_choices: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Node {
    Field(FieldId),
    Literal(String),
    EndLine,
    Repeat(RepeatId),
    /// The field's value picks the nodes that follow.
    Branch(FieldId, Vec<Vec<Node>>),
    Begin(RuleId),
    End(RuleId),
    Check(ConditionId),
    /// A token made of several parts begins. This is how the format describes it.
    BeginToken(String),
    /// Fixed text within such a token.
    Piece(String),
    /// The text of a regular expression begins. A `Kind::Pattern` field ends it.
    BeginPattern,
    EndToken,
}

/// One value of a case. Whatever its kind, it is a whole number from `low` to `high`.
#[derive(Debug, Clone)]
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
    pub causes: FieldSet,
    pub rules: Vec<RuleId>,
    /// Whether the size of a case depends on it.
    pub is_size: bool,
    /// Its one value, where earlier values decide it. `low` and `high` then hold all that it can ever be.
    pub computed: Option<Term>,
    pub spelling: Spelling,
    /// The conditions to keep in view when choosing its value.
    pub conditions: Vec<ConditionId>,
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

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Kind {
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

#[derive(Debug, Clone)]
pub(super) struct Repeat {
    pub at: usize,
    pub count: Expr,
    pub body: Vec<Node>,
    pub shape: Shape,
    /// The fields that a row draws.
    pub inner: FieldSet,
    /// At most how many bytes a row takes.
    pub cost: Expr,
    /// Within a token, the text between rows.
    pub separator: String,
    /// The logs of a walk's history that note where its rows begin.
    pub logs: Vec<usize>,
}

#[derive(Debug, Clone)]
pub(super) enum Shape {
    Plain,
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

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Properties {
    pub tree: bool,
    pub rooted: bool,
    pub simple: bool,
    pub loopless: bool,
    pub connected: bool,
    pub acyclic: bool,
    pub directed: bool,
    pub ordered: bool,
    pub reachable: bool,
}

impl Properties {
    pub fn allows_loops(self) -> bool {
        !(self.tree || self.simple || self.loopless || self.acyclic || self.ordered)
    }

    /// Whether `u v` and `v u` can both occur, as different edges.
    pub fn two_way(self) -> bool {
        self.directed && !self.acyclic && !self.ordered
    }

    /// What two edges share if one repeats the other.
    pub fn identity(self, [from, to]: [usize; 2]) -> [usize; 2] {
        if self.directed { [from, to] } else { [from.min(to), from.max(to)] }
    }
}

/// Something that holds among all the values of some fields within a block.
#[derive(Debug, Clone)]
pub(super) struct Rule {
    pub at: usize,
    pub demand: Demand,
    /// How many repeats are around it.
    pub depth: usize,
    /// In ascending order.
    pub fields: Vec<FieldId>,
    /// How many values, or tuples, the block has.
    pub total: Expr,
    /// Whether `total` is settled before the first of them.
    pub total_is_known: bool,
    /// Whether all of them can be dealt from one fixed range, with no need to remember them.
    pub dealt: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Demand {
    Distinct,
    DistinctTuples,
    Sorted { descending: bool, strictly: bool },
    Sum { term: Expr, limit: Expr },
    Once(Vec<i64>),
}

/// A condition without which a case cannot be completed: `slack` is not negative.
#[derive(Debug, Clone)]
pub(super) struct Requirement {
    pub slack: Expr,
    pub causes: FieldSet,
    /// A cause inside this many repeats is sure to be followed by it.
    pub depth: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct FieldSet(u128);

impl FieldSet {
    pub const CAPACITY: usize = 128;

    pub fn of(field: FieldId) -> Self {
        Self(1 << field)
    }

    pub fn has(self, field: FieldId) -> bool {
        self.meets(Self::of(field))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = FieldId> {
        (0..(u128::BITS - self.0.leading_zeros()) as usize).filter(move |&field| self.has(field))
    }
}

impl BitOr for FieldSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for FieldSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<FieldId> for FieldSet {
    fn from_iter<I: IntoIterator<Item = FieldId>>(fields: I) -> Self {
        fields.into_iter().fold(Self::default(), |set, field| set | Self::of(field))
    }
}

impl Spec {
    /// These fields, and all that they depend on.
    pub fn with_causes(&self, fields: FieldSet) -> FieldSet {
        fields.iter().fold(fields, |set, field| set | self.fields[field].causes)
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
    /// Whether the format gave it its name.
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

    /// Whether the field stands for a whole string, with its length as its value.
    pub fn is_string(&self) -> bool {
        matches!(self, Self::Length | Self::Pattern)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer | Self::Decimal(_))
    }
}

fn write_decimal(units: i64, digits: u32, text: &mut String) {
    let (one, magnitude) = (10_u64.pow(digits), units.unsigned_abs());
    text.push_str(if units < 0 { "-" } else { "" });
    text.push_str(itoa::Buffer::new().format(magnitude / one));
    text.push('.');
    // Adding one keeps the fraction's leading zeros.
    text.push_str(&itoa::Buffer::new().format(one + magnitude % one)[1..]);
}
