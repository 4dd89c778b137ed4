//! Guesses what each variable of a format is for, which decides the shapes worth giving it.

use crate::format::spec::{Field, FieldId, Kind, Shape, Spec};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It has only one possible value, or a graph chooses it.
    Fixed,
    Count,
    /// One number for a case, or for each of its tests.
    Parameter,
    Value,
    Letter,
    /// A word, or a kind of query.
    Choice,
    /// A position or a vertex, in a query.
    Position,
    /// One of the positions before its own.
    Parent,
    Weight,
}

pub(super) fn roles(spec: &Spec) -> Vec<Role> {
    (0..spec.fields.len()).map(|field| role(spec, field)).collect()
}

fn role(spec: &Spec, id: FieldId) -> Role {
    let field = &spec.fields[id];
    let bounds = || (field.low.fields() | field.high.fields()).iter().map(|bound| &spec.fields[bound]);
    let repeat = field.path.last().map(|&repeat| &spec.repeats[repeat]);
    // A position is the left end of a range, as in `l:1..n r:l..n`, or one of several values in a row that a count bounds.
    let is_left_end = spec.fields[id + 1..].iter().any(|end| end.path == field.path && end.low.fields().has(id));
    let is_bounded = bounds().any(|bound| bound.kind == Kind::Length || bound.is_size || bound.path == field.path);
    match field.kind {
        Kind::Counter | Kind::Vertex(_) => Role::Fixed,
        _ if field.low == field.high || field.computed.is_some() || field.kind == Kind::Pattern => Role::Fixed,
        Kind::Letter(_) => Role::Letter,
        Kind::Word(_) | Kind::Branch(_) => Role::Choice,
        _ if field.is_size => Role::Count,
        Kind::Hidden => Role::Choice,
        _ if is_parameter(spec, id) => Role::Parameter,
        _ if repeat.is_some_and(|repeat| matches!(repeat.shape, Shape::Edges(_))) => Role::Weight,
        _ if bounds().any(|bound| bound.kind == Kind::Counter) => Role::Parent,
        _ if is_left_end || (is_bounded && repeat.is_some_and(|repeat| repeat.body.len() > 1)) => Role::Position,
        _ => Role::Value,
    }
}

/// Whether a later parameter has the same range of positions, as a source has with its sink.
pub(super) fn is_start(spec: &Spec, id: FieldId) -> bool {
    let field = &spec.fields[id];
    let is_end = |end: FieldId| {
        let Field { low, high, .. } = &spec.fields[end];
        role(spec, end) == Role::Parameter && *high == field.high && (*low == field.low || low.fields().has(id))
    };
    let is_placed = |end: FieldId| !(field.high.fields() | spec.fields[end].low.fields()).is_empty();
    (id + 1..spec.fields.len()).any(|end| is_end(end) && is_placed(end))
}

/// Whether the field stands outside all repeats, or directly in the one that repeats whole tests.
pub(super) fn is_parameter(spec: &Spec, id: FieldId) -> bool {
    match spec.fields[id].path[..] {
        [] => true,
        [tests] => {
            let (inside, outside): (Vec<_>, Vec<_>) = spec.fields.iter().partition(|field| field.path.contains(&tests));
            outside.len() <= 1 && inside.iter().any(|field| field.is_size && field.kind == Kind::Integer)
        }
        _ => false,
    }
}
