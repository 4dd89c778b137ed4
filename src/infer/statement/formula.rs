//! The formulas of a statement: first with the names that it uses, then with the variables of a layout.

/// An index into a layout's variables.
pub(in crate::infer) type Var = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::infer) enum Relation {
    Less,
    AtMost,
    Equal,
    Differs,
    AtLeast,
    Greater,
    In,
}

impl Relation {
    pub fn of(sign: char) -> Option<Self> {
        Some(match sign {
            '<' => Self::Less,
            '≤' => Self::AtMost,
            '=' => Self::Equal,
            '≠' => Self::Differs,
            '≥' => Self::AtLeast,
            '>' => Self::Greater,
            '∈' => Self::In,
            _ => return None,
        })
    }

    /// The same relation with its sides exchanged.
    pub fn reversed(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            other => other,
        }
    }

    pub fn is_order(self) -> bool {
        self.reversed() != self
    }

    /// As the input language writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "==",
            Self::Differs => "!=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
            Self::In => "in",
        }
    }
}

/// `a`, `a_i` or `a[i][j]`.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::infer) struct Name {
    pub base: String,
    pub subscripts: Vec<Expr>,
}

impl Name {
    pub fn plain(base: &str) -> Self {
        Self { base: base.to_owned(), subscripts: Vec::new() }
    }

    /// `x_{i,1}` is the column `x_1` of some rows.
    pub fn column(&self) -> Self {
        let fixed: Vec<Expr> =
            self.subscripts.iter().filter(|subscript| matches!(subscript, Expr::Int(_))).cloned().collect();
        Self { base: self.base.clone(), subscripts: if fixed.is_empty() { self.subscripts.clone() } else { fixed } }
    }

    /// `x_1` and `x_2` may be two variables, while `x_i` and `x_j` are one.
    pub fn has_fixed_subscripts(&self) -> bool {
        let is_fixed = |subscript: &Expr| match subscript {
            Expr::Name(letter) => {
                letter.base.len() == 1 && letter.subscripts.is_empty() && !"ijk".contains(&letter.base)
            }
            other => matches!(other, Expr::Int(_)),
        };
        !self.subscripts.is_empty() && self.subscripts.iter().all(is_fixed)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::infer) enum Function {
    Min,
    Max,
    Gcd,
    /// Two bars: the absolute value of a number, or the length of a string.
    Bars,
    Length,
    /// The total over all the values of a term.
    Sum,
    Floor,
    Ceiling,
    /// Two values in braces, whose order does not count.
    Pair,
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::infer) enum Expr {
    Int(i128),
    Real(f64),
    Name(Name),
    /// Quoted text.
    Text(String),
    Dots,
    /// One of `+ - * / % ^`.
    Binary(char, Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
    /// Values in round brackets or braces.
    Tuple(Vec<Expr>),
    /// A closed interval.
    Interval(Box<Expr>, Box<Expr>),
    /// The first and the last of `a_1, a_2, …, a_n`.
    Run(Box<Expr>, Box<Expr>),
    Var(Var),
    /// One value of a variable, counted from 1.
    Element(Var, Box<Expr>),
    /// The index of the repeat with this number.
    Counter(usize),
}

impl Expr {
    /// Joins two terms, and computes what can be computed.
    pub fn binary(operator: char, left: Self, right: Self) -> Self {
        let joined = Self::Binary(operator, Box::new(left), Box::new(right));
        let Self::Binary(_, left, right) = &joined else { return joined };
        match (&**left, &**right) {
            (Self::Int(_), Self::Int(_)) if operator != '/' => joined.integer().map_or(joined, Self::Int),
            (Self::Real(_), Self::Int(_)) | (Self::Int(_), Self::Real(_)) => match joined.real() {
                // As in `2.5 × 10^5`.
                Some(value) if value.abs() < 1e30 && (value - value.round()).abs() < 1e-9 && value.abs() >= 10.0 => {
                    Self::Int(value.round() as i128)
                }
                value => value.map_or(joined, Self::Real),
            },
            (_, Self::Int(addend)) if operator == '+' => left.plus(*addend),
            (_, Self::Int(subtrahend)) if operator == '-' => left.plus(subtrahend.saturating_neg()),
            _ => joined,
        }
    }

    pub fn plus(&self, addend: i128) -> Self {
        let (term, constant) = self.split_constant();
        let Some(term) = term else { return Self::Int(constant.saturating_add(addend)) };
        match constant.saturating_add(addend) {
            0 => term.clone(),
            sum => Self::Binary(
                if sum < 0 { '-' } else { '+' },
                Box::new(term.clone()),
                Box::new(Self::Int(sum.saturating_abs())),
            ),
        }
    }

    /// The term without the constant that is added to it, and that constant.
    pub fn split_constant(&self) -> (Option<&Self>, i128) {
        match self {
            Self::Int(value) => (None, *value),
            Self::Binary(operator @ ('+' | '-'), term, constant) => match **constant {
                Self::Int(value) => (Some(term), if *operator == '+' { value } else { value.saturating_neg() }),
                _ => (Some(self), 0),
            },
            _ => (Some(self), 0),
        }
    }

    pub fn call(function: Function, argument: Self) -> Self {
        Self::Call(function, vec![argument])
    }

    pub fn integer(&self) -> Option<i128> {
        self.evaluate(&|_| None)
    }

    /// The whole value, where `leaf` gives those of variables and counters.
    pub fn evaluate(&self, leaf: &dyn Fn(&Self) -> Option<i128>) -> Option<i128> {
        match self {
            Self::Int(value) => Some(*value),
            Self::Binary(operator, left, right) => apply(*operator, left.evaluate(leaf)?, right.evaluate(leaf)?),
            Self::Call(function @ (Function::Min | Function::Max | Function::Floor), arguments) => {
                let values: Vec<i128> =
                    arguments.iter().map(|argument| argument.evaluate(leaf)).collect::<Option<_>>()?;
                if *function == Function::Max { values.into_iter().max() } else { values.into_iter().min() }
            }
            _ => leaf(self),
        }
    }

    /// The value of a constant, however large or fine.
    pub fn real(&self) -> Option<f64> {
        match self {
            Self::Real(value) => Some(*value),
            Self::Binary(operator, left, right) => {
                let (left, right) = (left.real()?, right.real()?);
                match operator {
                    '+' => Some(left + right),
                    '-' => Some(left - right),
                    '*' => Some(left * right),
                    '/' => Some(left / right),
                    '^' => Some(left.powf(right)),
                    _ => None,
                }
            }
            _ => self.integer().map(|value| value as f64),
        }
    }

    pub fn is_constant(&self) -> bool {
        self.real().is_some()
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::Binary(_, left, right) | Self::Interval(left, right) | Self::Run(left, right) => vec![left, right],
            Self::Call(_, terms) | Self::Tuple(terms) => terms.iter().collect(),
            Self::Element(_, index) => vec![index],
            _ => Vec::new(),
        }
    }

    /// The same formula with each of its direct parts replaced.
    pub fn map_children(&self, change: &mut dyn FnMut(&Self) -> Option<Self>) -> Option<Self> {
        Some(match self {
            Self::Binary(operator, left, right) => Self::binary(*operator, change(left)?, change(right)?),
            Self::Call(function, terms) => Self::Call(*function, terms.iter().map(change).collect::<Option<_>>()?),
            Self::Tuple(terms) => Self::Tuple(terms.iter().map(change).collect::<Option<_>>()?),
            other => other.clone(),
        })
    }

    pub fn has(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self) || self.children().into_iter().any(|child| child.has(wanted))
    }

    /// The names in it, apart from those in subscripts.
    pub fn names(&self) -> Vec<&Name> {
        match self {
            Self::Name(name) => vec![name],
            _ => self.children().into_iter().flat_map(Self::names).collect(),
        }
    }

    pub fn variables(&self) -> Vec<Var> {
        let inner = self.children().into_iter().flat_map(Self::variables);
        match self {
            Self::Var(var) | Self::Element(var, _) => inner.chain([*var]).collect(),
            _ => inner.collect(),
        }
    }

    /// The same formula about any element: `a_1` becomes `a_i`.
    pub fn generic(&self) -> Self {
        match self {
            Self::Name(name) if !name.subscripts.is_empty() => {
                Self::Name(Name { base: name.base.clone(), subscripts: vec![Self::Name(Name::plain("i"))] })
            }
            Self::Run(first, _) if !first.is_constant() => first.generic(),
            _ => self.map_children(&mut |child| Some(child.generic())).unwrap_or_else(|| self.clone()),
        }
    }

    /// Whether two formulas differ only in their subscripts.
    pub fn is_like(&self, other: &Self) -> bool {
        self.generic() == other.generic()
    }
}

pub(super) fn apply(operator: char, left: i128, right: i128) -> Option<i128> {
    match operator {
        '+' => left.checked_add(right),
        '-' => left.checked_sub(right),
        '*' => left.checked_mul(right),
        '/' => left.checked_div_euclid(right),
        '%' => left.checked_rem_euclid(right),
        _ => left.checked_pow(right.try_into().ok()?),
    }
}

/// Lists with relations between them, as in `1 ≤ u, v ≤ n`.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::infer) struct Chain {
    pub lists: Vec<Vec<Expr>>,
    pub relations: Vec<Relation>,
}

impl Chain {
    pub fn of(left: Vec<Expr>, relation: Relation, right: Vec<Expr>) -> Self {
        Self { lists: vec![left, right], relations: vec![relation] }
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.lists.iter().flatten().flat_map(Expr::names)
    }
}
