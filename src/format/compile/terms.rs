//! Turns a written condition into a term, finding what its names mean and checking that its parts fit together.

use super::Compiler;
use crate::format::FormatError;
use crate::format::condition::{Access, Leaf, MAX_ARRAYS, Part, Series, Term, text_key};
use crate::format::expr::{Expr, Interval, Op};
use crate::format::spec::{FieldId, Kind};
use crate::format::syntax::{Mention, Name, Parsed, Written};
use crate::text::excerpt;

/// What a term gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    /// Counted in units of its last digit, with this many after the point.
    Number(u32),
    Truth,
    Letter,
    Text,
}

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
    /// Whether a variable of the current row stands for its values in all rows so far, if it has none in this one.
    pub spans_rows: bool,
    /// The depth of the variables that do so even though they have one.
    pub so_far: Option<usize>,
    /// The most repeats around a variable that was named.
    pub deepest: usize,
}

/// Which side of a variable is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Aspect {
    Whole,
    Letters,
    Length,
}

impl Compiler<'_> {
    pub(super) fn term(&mut self, written: &Written<'_>, scope: &mut Scope) -> Parsed<(Term, Sort)> {
        match written {
            Expr::Number(number) => Ok((Expr::Number(*number), Sort::Number(0))),
            Expr::Variable(Mention::Decimal(units, digits)) => Ok((Expr::Number(*units), Sort::Number(*digits))),
            Expr::Variable(Mention::Text(Name { text, .. })) => Ok((
                Expr::Number(text_key(text).into()),
                if text.chars().count() == 1 { Sort::Letter } else { Sort::Text },
            )),
            Expr::Variable(Mention::Variable(name, indices)) => self.variable(*name, indices, Aspect::Whole, scope),
            Expr::Variable(Mention::Call(name, arguments, loops)) => self.call(*name, arguments, loops, scope),
            Expr::Apply(op, sides) => {
                let terms = [self.term(&sides[0], scope)?, self.term(&sides[1], scope)?];
                self.check_word(&sides[0], &sides[1])?;
                self.check_word(&sides[1], &sides[0])?;
                combine(*op, terms, scope.at)
            }
        }
    }

    pub(super) fn whole_number(&mut self, written: &Written<'_>, scope: &mut Scope) -> Parsed<Term> {
        match self.term(written, scope)? {
            (term, Sort::Number(0) | Sort::Truth) => Ok(term),
            _ => Err(FormatError::new(scope.at, "a bound, a count or an index must be a whole number")),
        }
    }

    /// Catches a misspelt word, or a letter that the variable never has.
    pub(super) fn check_word(&self, variable: &Written<'_>, value: &Written<'_>) -> Parsed<()> {
        let (Expr::Variable(Mention::Variable(name, _)), Expr::Variable(Mention::Text(word))) = (variable, value)
        else {
            return Ok(());
        };
        let Ok(field) = self.find(*name) else { return Ok(()) };
        let is_known = match &self.spec.fields[field + usize::from(self.spec.fields[field].kind == Kind::Length)].kind {
            Kind::Word(words) => words.iter().any(|known| known == word.text),
            Kind::Letter(letters) => word.text.chars().all(|letter| letters.contains(&letter)),
            _ => true,
        };
        if is_known {
            Ok(())
        } else {
            Err(FormatError::new(word.at, format!("{} never has \"{}\"", name.text, excerpt(word.text))))
        }
    }

    /// How many of the open repeats are around the field.
    fn shared_depth(&self, path: &[usize]) -> usize {
        self.path.iter().zip(path).take_while(|(here, there)| here == there).count()
    }

    /// The variable of this name that is visible, or else the nearest one that is repeated or in a branch.
    pub(super) fn find(&self, name: Name<'_>) -> Parsed<FieldId> {
        self.look_up(name).or_else(|unknown| {
            let fields = &self.spec.fields;
            let mut found: Vec<FieldId> =
                (0..fields.len()).filter(|&id| fields[id].is_variable() && fields[id].name == name.text).collect();
            found.retain(|&id| fields[id].kind != Kind::Counter);
            let nearest = found.iter().map(|&id| self.shared_depth(&fields[id].path)).max().ok_or(unknown)?;
            found.retain(|&id| self.shared_depth(&fields[id].path) == nearest);
            match found[..] {
                [field] => Ok(field),
                _ => Err(FormatError::new(
                    name.at,
                    format!("several variables are named {}; rename one, or move this into its block", name.text),
                )),
            }
        })
    }

    /// One value: a variable's latest, one with these indices, or each in turn within a total.
    pub(super) fn variable(
        &mut self,
        name: Name<'_>,
        indices: &[Written<'_>],
        mut aspect: Aspect,
        scope: &mut Scope,
    ) -> Parsed<(Term, Sort)> {
        if let Some(local) = scope.locals.iter().position(|local| local == name.text).filter(|_| indices.is_empty()) {
            return Ok((Expr::Variable(Leaf::Local(local)), Sort::Number(0)));
        }
        let field = self.find(name)?;
        let details = &self.spec.fields[field];
        let (shared, depth) = (self.shared_depth(&details.path), details.path.len());
        // A single letter has no letters worth indexing, so its indices reach its earlier rows.
        let is_letter = details.kind == Kind::Length && self.spec.ranges[field] == Interval::point(1);
        let rows = if is_letter { depth } else { depth - shared };
        if aspect == Aspect::Whole && details.kind.is_string() && indices.len() > rows {
            aspect = Aspect::Letters;
        }
        scope.deepest = scope.deepest.max(if details.kind == Kind::Counter { 0 } else { depth });
        let is_single = self.visible.contains(&field) && (scope.so_far != Some(depth) || details.kind == Kind::Counter);
        let (series, sort) = self.series_of(field, aspect);
        let dimensions = series.dimensions();
        if indices.is_empty() && is_single && series.part == Part::Value && series.meanings.is_empty() {
            return Ok((Expr::Variable(Leaf::Value(field)), sort));
        }
        if shared + indices.len() >= dimensions && (is_single || !indices.is_empty()) {
            let access = self.access(name, series, indices, 0, scope)?;
            return Ok((Expr::Variable(Leaf::At(access)), sort));
        }
        let free = usize::from(scope.spans_rows && dimensions > 0);
        let access = self.access(name, series, indices, free, &mut Scope { arrays: None, ..scope.clone() })?;
        let Some(arrays) = &mut scope.arrays else {
            let text = name.text;
            return Err(FormatError::new(
                name.at,
                format!(
                    "{text} has no single value here; index it as in {text}[1], or use sum, min, max, count, all or any"
                ),
            ));
        };
        if !arrays.contains(&access) {
            arrays.push(access.clone());
        }
        match arrays.iter().position(|known| *known == access).filter(|&array| array < MAX_ARRAYS) {
            Some(array) => Ok((Expr::Variable(Leaf::Element(array)), sort)),
            None => Err(FormatError::new(
                name.at,
                format!("more arrays in step than the limit of {MAX_ARRAYS}; index them"),
            )),
        }
    }

    /// All the values that a written name such as `a` or `row[i]` stands for. They have at least `free` more indices.
    pub(super) fn collection(
        &mut self,
        written: &Written<'_>,
        aspect: Aspect,
        free: usize,
        scope: &mut Scope,
    ) -> Parsed<(Access, Sort)> {
        let Expr::Variable(Mention::Variable(name, indices)) = written else {
            return Err(FormatError::new(scope.at, "name an array or a string here, as in count(a, 0) or x in a"));
        };
        let (series, sort) = self.series_of(self.find(*name)?, aspect);
        Ok((self.access(*name, series, indices, free, scope)?, sort))
    }

    fn access(
        &mut self,
        name: Name<'_>,
        mut series: Series,
        indices: &[Written<'_>],
        free: usize,
        scope: &mut Scope,
    ) -> Parsed<Access> {
        let is_counter = self.spec.fields[series.field].kind == Kind::Counter;
        let Some(outer) = series.dimensions().checked_sub(indices.len() + free).filter(|_| !is_counter) else {
            return Err(FormatError::new(
                name.at,
                format!("{} is not repeated often enough to be used in this way", name.text),
            ));
        };
        let base = self.shared_depth(&series.path).min(outer);
        let indices = indices.iter().map(|index| self.whole_number(index, scope)).collect::<Parsed<_>>()?;
        series.levels = series.dimensions().saturating_sub(1).max(base);
        let is_same = |known: &Series| {
            (known.field, known.part, known.levels, &known.path)
                == (series.field, series.part, series.levels, &series.path)
        };
        let id = self.spec.series.iter().position(is_same).unwrap_or(self.spec.series.len());
        if id == self.spec.series.len() {
            series.first_log = self.spec.series.last().map_or(0, |last| last.values_log() + 1);
            self.spec.fields[series.field].series.push(id);
            self.spec.series.push(series);
        }
        Ok(Access { series: id, base, indices })
    }

    /// The series that would hold this side of the field; its levels and logs are not settled.
    fn series_of(&self, id: FieldId, aspect: Aspect) -> (Series, Sort) {
        let (fields, field) = (&self.spec.fields, &self.spec.fields[id]);
        let keys = |words: &mut dyn Iterator<Item = String>| words.map(|word| text_key(&word)).collect::<Vec<_>>();
        let (source, part, meanings, sort) = match (&field.kind, fields.get(id + 1).map(|next| &next.kind)) {
            (Kind::Length | Kind::Pattern, _) if aspect == Aspect::Length => {
                (id, Part::Value, Vec::new(), Sort::Number(0))
            }
            (Kind::Length, Some(Kind::Letter(letters)))
                if aspect == Aspect::Letters || self.spec.ranges[id] == Interval::point(1) =>
            {
                (id + 1, Part::Value, keys(&mut letters.iter().map(char::to_string)), Sort::Letter)
            }
            (Kind::Pattern, _) if aspect == Aspect::Letters => (id, Part::Letters, Vec::new(), Sort::Letter),
            (Kind::Length | Kind::Pattern, _) => (id, Part::Text, Vec::new(), Sort::Text),
            (Kind::Word(words), _) => match words
                .iter()
                .map(|word| word.parse().ok().filter(|number: &i64| number.to_string() == *word))
                .collect()
            {
                Some(numbers) => (id, Part::Value, numbers, Sort::Number(0)),
                None => (id, Part::Value, keys(&mut words.iter().cloned()), Sort::Text),
            },
            (Kind::Decimal(digits), _) => (id, Part::Value, Vec::new(), Sort::Number(*digits)),
            _ => (id, Part::Value, Vec::new(), Sort::Number(0)),
        };
        let plain = if part == Part::Value { self.spec.ranges[source] } else { Interval::new(0, i64::MAX) };
        let range = meanings.iter().map(|&meaning| Interval::point(meaning)).reduce(Interval::hull).unwrap_or(plain);
        let path = if aspect == Aspect::Letters { &fields[source].path } else { &field.path }.clone();
        (Series { field: source, part, path, levels: 0, first_log: 0, meanings, range, is_pool: false }, sort)
    }
}

/// The operation on two terms, with decimals brought to the same digits.
pub(super) fn combine(op: Op, [left, right]: [(Term, Sort); 2], at: usize) -> Parsed<(Term, Sort)> {
    let digits = |sort| match sort {
        Sort::Number(digits) => Some(digits),
        Sort::Truth => Some(0),
        Sort::Letter | Sort::Text => None,
    };
    let is_comparison = matches!(op, Op::Less | Op::AtMost | Op::Equal | Op::Unequal);
    let flaw = |message: &str| Err(FormatError::new(at, message));
    let (scales, sort) = match (op, digits(left.1), digits(right.1)) {
        (Op::And | Op::Or | Op::Not, ..) if left.1 == Sort::Truth && (right.1 == Sort::Truth || op == Op::Not) => {
            ([0, 0], Sort::Truth)
        }
        (Op::And | Op::Or | Op::Not, ..) => return flaw("and, or and not take comparisons, as in a > 0 or b > 0"),
        (Op::Equal | Op::Unequal, None, None) => ([0, 0], Sort::Truth),
        (_, None, None) if is_comparison && [left.1, right.1] == [Sort::Letter; 2] => ([0, 0], Sort::Truth),
        (_, None, _) | (_, _, None) => {
            return flaw(
                "a word can only be compared with another by == or !=, and a letter by < too; for a length write len(s)",
            );
        }
        (Op::Multiply, Some(one), Some(other)) if one + other <= 36 => ([0, 0], Sort::Number(one + other)),
        (Op::Power, Some(one @ 1..), Some(0)) if right.0 == Expr::Number(2) && one <= 18 => {
            ([0, 0], Sort::Number(2 * one))
        }
        (Op::Prime, Some(0), _) => ([0, 0], Sort::Truth),
        (Op::Multiply | Op::Divide | Op::Power | Op::Gcd | Op::Prime, Some(one), Some(other)) if one + other > 0 => {
            return flaw("this needs whole numbers; decimals can be added, multiplied, squared and compared");
        }
        (_, Some(one), Some(other)) => {
            let most = one.max(other);
            ([most - one, most - other], if is_comparison { Sort::Truth } else { Sort::Number(most) })
        }
    };
    let [left, right] = [(left.0, scales[0]), (right.0, scales[1])]
        .map(|(term, scale)| Term::Number(10_i128.pow(scale)).then(Op::Multiply, term));
    match (op, &left, &right) {
        (Op::Divide | Op::Remainder, _, Expr::Number(0)) => flaw("this divides by zero"),
        (Op::Power, _, Expr::Number(..0)) => flaw("this exponent is negative; write a decimal such as 0.001"),
        _ => match left.then(op, right) {
            Expr::Number(number) if number.saturating_abs() == i128::MAX => {
                flaw("this overflows; steps must fit in 127 bits")
            }
            term => Ok((term, sort)),
        },
    }
}
