//! Parses a regular expression into the few constructs that the compiler turns into fields.

use regex_syntax::ast::{
    AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem, GroupKind, RepetitionKind, RepetitionRange,
    Span, parse::ParserBuilder,
};

use super::Parsed;
use super::scanner::{Scanner, is_space};
use crate::format::{FormatError, MAX_LETTERS};

/// `*`, `+` and `{n,}` repeat at most this many times more than their least, since every count needs a bound.
const OPEN_REPEATS: u32 = 1000;
/// Bounds the recursion over an expression.
const MAX_DEPTH: u32 = 48;

#[derive(Debug)]
pub(in crate::format) enum Pattern {
    Text(String),
    Letter(Vec<char>),
    Sequence(Vec<Pattern>),
    Either(Vec<Pattern>),
    Repeat(u32, u32, Box<Pattern>),
}

impl Pattern {
    /// The fewest and the most letters that it matches.
    pub fn lengths(&self) -> [i128; 2] {
        let of_each = |parts: &[Self]| Vec::from_iter(parts.iter().map(Self::lengths)).into_iter();
        match self {
            Self::Text(text) => [text.chars().count() as i128; 2],
            Self::Letter(_) => [1, 1],
            Self::Sequence(parts) => of_each(parts)
                .fold([0, 0], |sum, [low, high]| [low.saturating_add(sum[0]), high.saturating_add(sum[1])]),
            Self::Either(parts) => {
                of_each(parts).fold([i128::MAX, 0], |all, [low, high]| [low.min(all[0]), high.max(all[1])])
            }
            Self::Repeat(least, most, inner) => {
                let [low, high] = inner.lengths();
                [low.saturating_mul((*least).into()), high.saturating_mul((*most).into())]
            }
        }
    }
}

impl Scanner<'_> {
    /// The `/.../` here, unless this is a list of words that happens to begin with a slash, such as `/|*|+`.
    pub fn pattern(&mut self) -> Parsed<Option<Pattern>> {
        let at = self.position() + 1;
        let mut ahead = self.clone();
        if !ahead.eat("/") {
            return Ok(None);
        }
        let may_be_words = self.clone().words().is_some_and(|words| words.is_ok());
        let (mut is_escaped, mut in_class) = (false, false);
        let source = ahead.take_while(|next| {
            let is_plain = !std::mem::take(&mut is_escaped);
            match next {
                '\\' if is_plain => is_escaped = true,
                '[' | ']' if is_plain => in_class = next == '[',
                _ => {}
            }
            !is_plain || in_class || next != '/'
        });
        let is_closed = ahead.eat("/") && ahead.ends_item();
        let has_operators = source.contains(['[', '(', '{', '\\', '*', '+', '?']);
        let parsed = match ParserBuilder::new().nest_limit(MAX_DEPTH).build().parse(source) {
            _ if !is_closed => Err(self.error("end this regular expression with / and a space; write \\/ for a slash")),
            Ok(ast) => Translator { at }.pattern(&ast),
            Err(error) => Err(Translator { at }.error(error.span(), &error.kind().to_string())),
        };
        if may_be_words && (parsed.is_err() || !has_operators || source.starts_with('|') || source.ends_with('|')) {
            return Ok(None);
        }
        *self = ahead;
        parsed.map(Some)
    }
}

struct Translator {
    /// The offset of the expression in the format.
    at: usize,
}

/// What `.` and a negated class choose from, with the plainest letters first.
fn printable_but(excluded: &[char]) -> Vec<char> {
    let mut letters: Vec<char> = (' '..='~').filter(|letter| !excluded.contains(letter)).collect();
    letters.sort_by_key(|letter| (!letter.is_ascii_lowercase(), !letter.is_ascii_alphanumeric()));
    letters
}

fn named_class(class: &ClassPerl) -> Vec<char> {
    let letters: Vec<char> = match class.kind {
        ClassPerlKind::Digit => ('0'..='9').collect(),
        ClassPerlKind::Space => vec![' '],
        ClassPerlKind::Word => ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(['_']).collect(),
    };
    if class.negated { printable_but(&letters) } else { letters }
}

impl Translator {
    fn error(&self, span: &Span, message: &str) -> FormatError {
        FormatError::new(self.at + span.start.offset, format!("in this regular expression: {message}"))
    }

    fn unsupported(&self, span: &Span) -> FormatError {
        self.error(span, "this is not supported; use letters, [classes], (groups), | ? * + and {counts}")
    }

    fn pattern(&self, ast: &Ast) -> Parsed<Pattern> {
        let all = |asts: &[Ast]| asts.iter().map(|ast| self.pattern(ast)).collect::<Parsed<Vec<_>>>();
        match ast {
            Ast::Empty(_) => Ok(Pattern::Text(String::new())),
            Ast::Assertion(anchor) if matches!(anchor.kind, AssertionKind::StartLine | AssertionKind::EndLine) => {
                Err(self.error(ast.span(), "it always matches the whole token, so leave out ^ and $, or escape them"))
            }
            Ast::Literal(literal) => self.letters(vec![literal.c], false, ast.span()),
            Ast::Dot(_) => self.letters(Vec::new(), true, ast.span()),
            Ast::ClassPerl(class) => self.letters(named_class(class), false, ast.span()),
            Ast::ClassBracketed(class) => {
                let ClassSet::Item(item) = &class.kind else { return Err(self.unsupported(ast.span())) };
                let mut letters = Vec::new();
                self.class(item, &mut letters)?;
                self.letters(letters, class.negated, ast.span())
            }
            Ast::Group(group) if !matches!(&group.kind, GroupKind::NonCapturing(flags) if !flags.items.is_empty()) => {
                self.pattern(&group.ast)
            }
            Ast::Alternation(choices) => all(&choices.asts).map(Pattern::Either),
            Ast::Concat(parts) => all(&parts.asts).map(Pattern::Sequence),
            Ast::Repetition(repetition) => {
                let (least, most) = match repetition.op.kind {
                    RepetitionKind::ZeroOrOne => (0, 1),
                    RepetitionKind::ZeroOrMore => (0, OPEN_REPEATS),
                    RepetitionKind::OneOrMore => (1, OPEN_REPEATS),
                    RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, count),
                    RepetitionKind::Range(RepetitionRange::AtLeast(low)) => (low, low.saturating_add(OPEN_REPEATS)),
                    RepetitionKind::Range(RepetitionRange::Bounded(least, most)) => (least, most),
                };
                Ok(Pattern::Repeat(least, most, Box::new(self.pattern(&repetition.ast)?)))
            }
            _ => Err(self.unsupported(ast.span())),
        }
    }

    fn class(&self, item: &ClassSetItem, letters: &mut Vec<char>) -> Parsed<()> {
        match item {
            ClassSetItem::Literal(literal) => letters.push(literal.c),
            ClassSetItem::Range(range) => letters.extend((range.start.c..=range.end.c).take(MAX_LETTERS + 1)),
            ClassSetItem::Perl(class) => letters.append(&mut named_class(class)),
            ClassSetItem::Union(union) => union.items.iter().try_for_each(|item| self.class(item, letters))?,
            _ => return Err(self.unsupported(item.span())),
        }
        if letters.len() > MAX_LETTERS {
            return Err(self.error(item.span(), &format!("more letters than the limit of {MAX_LETTERS}; list fewer")));
        }
        Ok(())
    }

    fn letters(&self, letters: Vec<char>, negated: bool, span: &Span) -> Parsed<Pattern> {
        let (mut letters, mut seen) =
            (if negated { printable_but(&letters) } else { letters }, rustc_hash::FxHashSet::default());
        letters.retain(|&letter| seen.insert(letter));
        if letters.iter().any(|&letter| letter.is_control() || (is_space(letter) && letter != ' ')) {
            return Err(self.error(span, "a token holds no line break, tab or control character"));
        }
        match letters[..] {
            [] => Err(self.error(span, "this class has no printable letter")),
            [letter] => Ok(Pattern::Text(letter.into())),
            _ => Ok(Pattern::Letter(letters)),
        }
    }
}
