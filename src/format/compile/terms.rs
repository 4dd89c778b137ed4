//! Turns a written condition into a term: resolves its names, and checks its types.

use super::Compiler;
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::{Access, Field, FieldId, Kind, Leaf, MAX_ARRAYS, Part, Series, Term, text_key};
use crate::format::syntax::{Atom, Name, Parsed, RawExpr};
use crate::text::excerpt;

/// The type of a term.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    /// Counted in units of its last digit, with this many after the point.
    Number(u32),
    Truth,
    Letter,
    Text,
}

pub(super) type Typed = (Term, Type);

/// What the names in one part of a condition can mean.
#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    /// The offset for errors that have no name to point at.
    pub at: usize,
    pub locals: Vec<String>,
    /// How many totals are around it.
    pub nesting: usize,
    /// Within a total, the arrays that it goes through.
    pub arrays: Option<Vec<Access>>,
    /// Whether a variable must stand for several values, even if that takes those of the earlier rows.
    pub spans_rows: bool,
    /// The variables inside this many repeats stand for all their values so far, and not just for the latest.
    pub so_far: Option<usize>,
    /// The most repeats around a variable that was named.
    pub deepest: usize,
}

impl Scope {
    pub fn at(at: usize) -> Self {
        Self { at, ..Self::default() }
    }
}

/// What is meant by the name of a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    Whole,
    Letters,
    Length,
}

impl Compiler<'_> {
    pub(super) fn term(&mut self, written: &RawExpr<'_>) -> Parsed<Typed> {
        match written {
            Expr::Number(number) => Ok((Expr::Number(*number), Type::Number(0))),
            Expr::Variable(Atom::Decimal(units, digits)) => Ok((Expr::Number(*units), Type::Number(*digits))),
            Expr::Variable(Atom::Text(Name { text, .. })) => {
                let ty = if text.chars().count() == 1 { Type::Letter } else { Type::Text };
                Ok((Expr::Number(text_key(text).into()), ty))
            }
            Expr::Variable(Atom::Variable(name, indices)) => self.variable(*name, indices, View::Whole),
            Expr::Variable(Atom::Call(name, arguments, loops)) => self.call(*name, arguments, loops),
            Expr::Apply(op, sides) => {
                let terms = [self.term(&sides[0])?, self.term(&sides[1])?];
                self.check_word(&sides[0], &sides[1])?;
                self.check_word(&sides[1], &sides[0])?;
                combine(*op, terms, self.scope.at)
            }
        }
    }

    pub(super) fn whole_number(&mut self, written: &RawExpr<'_>) -> Parsed<Term> {
        match self.term(written)? {
            (term, Type::Number(0) | Type::Truth) => Ok(term),
            _ => reject!(self.scope.at, "a bound, a count or an index must be a whole number"),
        }
    }

    /// Catches a misspelt word, or a letter that the variable never has.
    pub(super) fn check_word(&self, variable: &RawExpr<'_>, value: &RawExpr<'_>) -> Parsed<()> {
        let (Expr::Variable(Atom::Variable(name, _)), Expr::Variable(Atom::Text(word))) = (variable, value) else {
            return Ok(());
        };
        let Ok(field) = self.find(*name) else { return Ok(()) };
        let is_known = match &self.spec.fields[field + usize::from(self.spec.fields[field].kind == Kind::Length)].kind {
            Kind::Word(words) => words.iter().any(|known| known == word.text),
            Kind::Letter(letters) => word.text.chars().all(|letter| letters.contains(&letter)),
            _ => true,
        };
        if !is_known {
            reject!(word.at, "{} never has \"{}\"", name.text, excerpt(word.text));
        }
        Ok(())
    }

    /// How many of the open repeats are also on this path.
    fn shared_depth(&self, path: &[usize]) -> usize {
        self.path.iter().zip(path).take_while(|(here, there)| here == there).count()
    }

    /// The variable of this name that is visible, or else the nearest one that is repeated or in a branch.
    pub(super) fn find(&self, name @ Name { text, at }: Name<'_>) -> Parsed<FieldId> {
        let unknown = match self.look_up(name) {
            Ok(field) => return Ok(field),
            Err(unknown) => unknown,
        };
        let fields = &self.spec.fields;
        let is_named = |field: &Field| field.is_variable() && field.name == text && field.kind != Kind::Counter;
        let named = || (0..fields.len()).filter(|&id| is_named(&fields[id]));
        let nearness = |id: FieldId| self.shared_depth(&fields[id].path);
        let nearest = named().map(nearness).max().ok_or(unknown)?;
        match Vec::from_iter(named().filter(|&id| nearness(id) == nearest))[..] {
            [field] => Ok(field),
            _ => reject!(at, "several variables are named {text}; rename one, or move this into its block"),
        }
    }

    /// One value: a variable's latest, one with these indices, or each in turn within a total.
    pub(super) fn variable(&mut self, name: Name<'_>, indices: &[RawExpr<'_>], mut view: View) -> Parsed<Typed> {
        if indices.is_empty()
            && let Some(local) = self.scope.locals.iter().position(|local| local == name.text)
        {
            return Ok((Expr::Variable(Leaf::Local(local)), Type::Number(0)));
        }
        let field = self.find(name)?;
        let details = &self.spec.fields[field];
        let shared = self.shared_depth(&details.path);
        let depth = details.path.len();
        // A single letter has no letters worth indexing, so its indices reach its earlier rows.
        let is_letter = details.kind == Kind::Length && self.spec.ranges[field] == Interval::point(1);
        let rows = if is_letter { depth } else { depth - shared };
        if view == View::Whole && details.kind.is_string() && indices.len() > rows {
            view = View::Letters;
        }
        self.scope.deepest = self.scope.deepest.max(if details.kind == Kind::Counter { 0 } else { depth });
        let is_single =
            self.visible.contains(&field) && (self.scope.so_far != Some(depth) || details.kind == Kind::Counter);
        let (series, ty) = self.series_of(field, view);
        let dimensions = series.dimensions();
        if indices.is_empty() && is_single && series.part == Part::Value && series.meanings.is_empty() {
            return Ok((Expr::Variable(Leaf::Value(field)), ty));
        }
        if shared + indices.len() >= dimensions && (is_single || !indices.is_empty()) {
            let access = self.access(name, series, indices, 0)?;
            return Ok((Expr::Variable(Leaf::At(access)), ty));
        }
        let free = usize::from(self.scope.spans_rows && dimensions > 0);
        // The indices are evaluated once for the whole array, so they cannot name other arrays of the total.
        let outer = self.scope.clone();
        self.scope.arrays = None;
        let access = self.access(name, series, indices, free)?;
        self.scope = outer;
        let Some(arrays) = &mut self.scope.arrays else {
            let advice = "or use sum, min, max, count, all or any";
            reject!(name.at, "{0} has no single value here; index it as in {0}[1], {advice}", name.text);
        };
        if !arrays.contains(&access) {
            arrays.push(access.clone());
        }
        match arrays.iter().position(|known| *known == access).filter(|&array| array < MAX_ARRAYS) {
            Some(array) => Ok((Expr::Variable(Leaf::Element(array)), ty)),
            None => reject!(name.at, "more arrays in step than the limit of {MAX_ARRAYS}; index them"),
        }
    }

    /// All the values that a written name such as `a` or `row[i]` stands for. They have at least `free` more indices.
    pub(super) fn collection(&mut self, written: &RawExpr<'_>, view: View, free: usize) -> Parsed<(Access, Type)> {
        let Expr::Variable(Atom::Variable(name, indices)) = written else {
            reject!(self.scope.at, "name an array or a string here, as in count(a, 0) or x in a");
        };
        let (series, ty) = self.series_of(self.find(*name)?, view);
        Ok((self.access(*name, series, indices, free)?, ty))
    }

    fn access(&mut self, name: Name<'_>, mut series: Series, indices: &[RawExpr<'_>], free: usize) -> Parsed<Access> {
        let is_counter = self.spec.fields[series.field].kind == Kind::Counter;
        if is_counter || series.dimensions() < indices.len() + free {
            reject!(name.at, "{} is not repeated often enough to be used in this way", name.text);
        }
        let base = self.shared_depth(&series.path).min(series.dimensions() - indices.len() - free);
        let indices = indices.iter().map(|index| self.whole_number(index)).collect::<Parsed<_>>()?;
        series.levels = series.dimensions().saturating_sub(1).max(base);
        let key = |series: &Series| (series.field, series.part, series.levels, series.path.clone());
        let id = self.spec.series.iter().position(|known| key(known) == key(&series)).unwrap_or(self.spec.series.len());
        if id == self.spec.series.len() {
            series.first_log = self.spec.log_count();
            self.spec.fields[series.field].series.push(id);
            self.spec.series.push(series);
        }
        Ok(Access { series: id, base, indices })
    }

    /// The series that would record this view of the field. Its levels and logs are filled in later.
    fn series_of(&self, id: FieldId, view: View) -> (Series, Type) {
        let fields = &self.spec.fields;
        let field = &self.spec.fields[id];
        let keys = |words: &mut dyn Iterator<Item = String>| words.map(|word| text_key(&word)).collect::<Vec<_>>();
        let (source, part, meanings, ty) = match (&field.kind, fields.get(id + 1).map(|next| &next.kind)) {
            (Kind::Length | Kind::Pattern, _) if view == View::Length => (id, Part::Value, Vec::new(), Type::Number(0)),
            (Kind::Length, Some(Kind::Letter(letters)))
                if view == View::Letters || self.spec.ranges[id] == Interval::point(1) =>
            {
                (id + 1, Part::Value, keys(&mut letters.iter().map(char::to_string)), Type::Letter)
            }
            (Kind::Pattern, _) if view == View::Letters => (id, Part::Letters, Vec::new(), Type::Letter),
            (Kind::Length | Kind::Pattern, _) => (id, Part::Text, Vec::new(), Type::Text),
            (Kind::Word(words), _) => {
                let as_number = |word: &String| word.parse().ok().filter(|number: &i64| number.to_string() == *word);
                match words.iter().map(as_number).collect() {
                    Some(numbers) => (id, Part::Value, numbers, Type::Number(0)),
                    None => (id, Part::Value, keys(&mut words.iter().cloned()), Type::Text),
                }
            }
            (Kind::Decimal(digits), _) => (id, Part::Value, Vec::new(), Type::Number(*digits)),
            _ => (id, Part::Value, Vec::new(), Type::Number(0)),
        };
        let plain = if part == Part::Value { self.spec.ranges[source] } else { Interval::new(0, i64::MAX) };
        let range = meanings.iter().map(|&meaning| Interval::point(meaning)).reduce(Interval::hull).unwrap_or(plain);
        let path = if view == View::Letters { &fields[source].path } else { &field.path }.clone();
        (Series { field: source, part, path, levels: 0, first_log: 0, meanings, range, is_copied: false }, ty)
    }
}

/// The operation on two terms, with its type. Decimals are first scaled to the same number of digits.
pub(super) fn combine(op: Op, [left, right]: [Typed; 2], at: usize) -> Parsed<Typed> {
    let digits = |ty| match ty {
        Type::Number(digits) => Some(digits),
        Type::Truth => Some(0),
        Type::Letter | Type::Text => None,
    };
    let is_comparison = matches!(op, Op::Less | Op::AtMost | Op::Equal | Op::Unequal);
    let (scales, ty) = match (op, digits(left.1), digits(right.1)) {
        (Op::And | Op::Or | Op::Not, ..) if left.1 == Type::Truth && (right.1 == Type::Truth || op == Op::Not) => {
            ([0, 0], Type::Truth)
        }
        (Op::And | Op::Or | Op::Not, ..) => reject!(at, "and, or and not take comparisons, as in a > 0 or b > 0"),
        (Op::Equal | Op::Unequal, None, None) => ([0, 0], Type::Truth),
        (_, None, None) if is_comparison && [left.1, right.1] == [Type::Letter; 2] => ([0, 0], Type::Truth),
        (_, None, _) | (_, _, None) => {
            let rule = "a word can only be compared with another by == or !=, and a letter by < too";
            reject!(at, "{rule}; for a length write len(s)");
        }
        (Op::Multiply, Some(one), Some(other)) if one + other <= 36 => ([0, 0], Type::Number(one + other)),
        (Op::Power, Some(one @ 1..), Some(0)) if right.0 == Expr::Number(2) && one <= 18 => {
            ([0, 0], Type::Number(2 * one))
        }
        (Op::Prime, Some(0), _) => ([0, 0], Type::Truth),
        (Op::Multiply | Op::Divide | Op::Power | Op::Gcd | Op::Prime, Some(one), Some(other)) if one + other > 0 => {
            reject!(at, "this needs whole numbers; decimals can be added, multiplied, squared and compared");
        }
        (_, Some(one), Some(other)) => {
            let most = one.max(other);
            ([most - one, most - other], if is_comparison { Type::Truth } else { Type::Number(most) })
        }
    };
    let [left, right] = [(left.0, scales[0]), (right.0, scales[1])]
        .map(|(term, scale)| Term::Number(10_i128.pow(scale)).then(Op::Multiply, term));
    let term = match (op, &right) {
        (Op::Divide | Op::Remainder, Expr::Number(0)) => reject!(at, "this divides by zero"),
        (Op::Power, Expr::Number(..0)) => reject!(at, "this exponent is negative; write a decimal such as 0.001"),
        _ => left.then(op, right),
    };
    if matches!(term, Expr::Number(number) if number.saturating_abs() == i128::MAX) {
        reject!(at, "this overflows; steps must fit in 127 bits");
    }
    Ok((term, ty))
}
