//! Writes formulas and conditions as C++.

use crate::format::expr::{Expr, Op};
use crate::format::spec::{Access, Aggregate, Condition, Leaf, Loop, Spec, Term};

/// C++ has no literals of 128 bits.
pub(super) fn number(value: i128) -> String {
    match i64::try_from(value) {
        Ok(value) if value > i64::MIN => format!("Int({value}LL)"),
        _ => format!("(Int({}LL + 1) * (Int(1) << 64) - (Int(1) << 64) + {}ULL)", value >> 64, value as u64),
    }
}

pub(super) fn list<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    format!("{{{}}}", Vec::from_iter(items.into_iter().map(write)).join(", "))
}

fn lambda(body: &str) -> String {
    format!("[&]() -> Int {{ return {body}; }}")
}

fn expression<V>(expr: &Expr<V>, variable: &impl Fn(&V) -> String) -> String {
    let (op, [a, b]) = match expr {
        Expr::Number(value) => return number(*value),
        Expr::Variable(name) => return variable(name),
        Expr::Apply(op, sides) => (op, sides.each_ref().map(|side| expression(side, variable))),
    };
    let function = match op {
        Op::Add => "add",
        Op::Subtract => "subtract",
        Op::Multiply => "multiply",
        Op::Divide => "divide",
        Op::Power => "raise_to",
        Op::Min => "least",
        Op::Max => "most",
        Op::Remainder => "rest",
        Op::Gcd => "common_divisor",
        Op::Distance => return format!("size_of(subtract({a}, {b}))"),
        Op::Less => return format!("Int({a} < {b})"),
        Op::AtMost => return format!("Int({a} <= {b})"),
        Op::Equal => return format!("Int({a} == {b})"),
        Op::Unequal => return format!("Int({a} != {b})"),
        Op::And | Op::Or => return format!("join({}, {}, {})", u8::from(*op == Op::Or), lambda(&a), lambda(&b)),
        Op::Not => return format!("Int({a} == 0)"),
        Op::Prime => return format!("is_prime({a})"),
    };
    format!("{function}({a}, {b})")
}

pub(super) fn formula(expr: &Expr) -> String {
    expression(expr, &|field| format!("fields[{field}].value"))
}

pub(super) fn term(spec: &Spec, term: &Term) -> String {
    expression(term, &|leaf| self::leaf(spec, leaf))
}

pub(super) fn condition(spec: &Spec, condition: &Condition) -> String {
    fold(spec, Aggregate::All, &condition.loops, &condition.term)
}

fn name_of(aggregate: Aggregate) -> &'static str {
    match aggregate {
        Aggregate::Sum | Aggregate::Count => "SUM",
        Aggregate::Min => "MIN",
        Aggregate::Max => "MAX",
        Aggregate::All => "ALL",
        Aggregate::Any => "ANY",
    }
}

fn fold(spec: &Spec, aggregate: Aggregate, loops: &[Loop], body: &Term) -> String {
    loops.iter().rfold(term(spec, body), |inner, Loop { local, bounds: [low, high], .. }| {
        format!("fold({}, {local}, {}, {}, {})", name_of(aggregate), term(spec, low), term(spec, high), lambda(&inner))
    })
}

fn leaf(spec: &Spec, leaf: &Leaf) -> String {
    let terms = |terms: &[Term]| list(terms, |each| term(spec, each));
    let access = |access: &Access, indices: &[Term]| {
        let series = &spec.series[access.series];
        format!("Access{{{}, {}, {}, {}}}", series.first_log, series.levels, access.base, terms(indices))
    };
    let slice = |whole: &Access| format!("locate({})", access(whole, &whole.indices));
    let values = |values: &[i64]| list(values, i64::to_string);
    match leaf {
        Leaf::Value(field) => formula(&Expr::Variable(*field)),
        Leaf::Local(local) => format!("Int(locals[{local}])"),
        Leaf::Element(array) => format!("Int(elements[{array}])"),
        Leaf::At(whole) => match whole.indices.split_last() {
            Some((last, rows)) => format!("locate({}).at({})", access(whole, rows), term(spec, last)),
            None => format!("{}.at(1)", slice(whole)),
        },
        Leaf::Length(whole) => format!("Int({}.size())", slice(whole)),
        Leaf::Total(total) => {
            let inputs = list(&total.inputs, |input| format!("or_else({}, HIGHEST)", lambda(&term(spec, input))));
            let aggregate = name_of(total.aggregate);
            let body = lambda(&term(spec, &total.body));
            format!("total({}, {aggregate}, {}, {inputs}, {body})", total.cache, list(&total.arrays, slice))
        }
        Leaf::Fold(aggregate, loops, body) => format!("finished({})", fold(spec, *aggregate, loops, body)),
        Leaf::Occurrences(whole, value, cache) => {
            format!("occurrences({cache}, {}, {})", slice(whole), term(spec, value))
        }
        Leaf::Permutation([one, other], _) => format!("is_permutation({}, {})", slice(one), slice(other)),
        Leaf::Balanced(whole, pairs, _) => format!("is_balanced({}, {})", slice(whole), values(pairs.as_flattened())),
        Leaf::Reachable(route) => {
            let grid = access(&route.grid, &route.grid.indices);
            format!("is_reachable({grid}, {}, {})", values(&route.walls), terms(&route.ends))
        }
    }
}
