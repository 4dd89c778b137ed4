//! Holds a case's values to a signature, so that a driver gets only what it can read.

use super::value::{Value, read_values};
use crate::error::Kind;
use crate::exec::{Method, Signature, Type};
use crate::text::{count, excerpt};
use crate::{Error, Result};

/// The values of a case. One that does not fit the signature is an error of kind `InvalidCase`.
pub(crate) fn read_case(signature: &Signature, text: &str) -> Result<Vec<Value>> {
    let values = read_values(text)?;
    for (method, arguments) in calls(signature, &values)? {
        if arguments.len() != method.parameters.len() {
            let takes = count(method.parameters.len() as u64, "argument");
            return Err(invalid(format!("{} takes {takes}, and the case gives {}", method.name, arguments.len())));
        }
        let mut has_tree = false;
        for (parameter, value) in method.parameters.iter().zip(arguments) {
            // A number names a node of an earlier tree.
            let names_node = has_tree && parameter.kind == Type::Tree && matches!(value, Value::Integer(_));
            if !names_node && !fits(value, &parameter.kind) {
                let shown = excerpt(value.to_string());
                return Err(invalid(format!(
                    "{} has the type {}, and the case gives {shown}",
                    parameter.name, parameter.kind
                )));
            }
            has_tree |= parameter.kind == Type::Tree;
        }
    }
    Ok(values)
}

fn invalid(cause: String) -> Error {
    Error::of_kind(Kind::InvalidCase, cause)
}

/// Each call that a case makes, with its arguments.
pub(super) fn calls<'s, 'v>(signature: &'s Signature, values: &'v [Value]) -> Result<Vec<(&'s Method, &'v [Value])>> {
    let Signature::Class { constructor, methods } = signature else { return Ok(vec![(signature.entry(), values)]) };
    let class = &constructor.name;
    let malformed = || {
        invalid(format!(
            "a case of {class} is a list of calls that starts with \"{class}\", and a list with a list of arguments for each"
        ))
    };
    let [Value::List(names), Value::List(arguments)] = values else { return Err(malformed()) };
    if names.len() != arguments.len() || names.first().and_then(Value::text) != Some(class) {
        return Err(malformed());
    }
    let call = |(position, (name, arguments)): (usize, (&Value, &'v Value))| {
        let method =
            if position == 0 { Some(constructor) } else { methods.iter().find(|it| name.text() == Some(&it.name)) };
        let unknown =
            || invalid(format!("{class} has no public method {} whose types are supported", excerpt(name.to_string())));
        Ok((method.ok_or_else(unknown)?, arguments.items().ok_or_else(malformed)?))
    };
    names.iter().zip(arguments).enumerate().map(call).collect()
}

fn fits(value: &Value, kind: &Type) -> bool {
    let is_integer = |value: &Value| matches!(value, Value::Integer(_));
    match (kind, value) {
        (Type::Unknown, _) | (Type::Boolean, Value::Boolean(_)) | (Type::Text, Value::Text(_)) => true,
        (Type::Integer, _) => value.is_whole(),
        (Type::Real, _) => value.real().is_some_and(f64::is_finite),
        (Type::Character, Value::Text(text)) => text.chars().count() == 1,
        (Type::List(item), Value::List(items)) => items.iter().all(|value| fits(value, item)),
        (Type::LinkedList, Value::List(items)) => items.iter().all(is_integer),
        (Type::Tree, Value::List(items)) => {
            // Each node takes a place, and gives two to those after it.
            let mut places = 1;
            items.iter().all(|item| {
                let has_place = places > 0;
                places += if is_integer(item) && has_place { 1 } else { -1 };
                *item == Value::Null || (is_integer(item) && has_place)
            })
        }
        _ => false,
    }
}

/// Fills in the types that a source does not state from the values of a case, and of its answer.
pub(crate) fn complete_types(signature: &mut Signature, case: &[Value], answer: Option<&Value>) {
    let known = signature.clone();
    let results = match answer {
        Some(Value::List(results)) if known.is_class() => Vec::from_iter(results),
        answer => Vec::from_iter(answer),
    };
    let mut methods = signature.methods_mut();
    for (position, (called, arguments)) in calls(&known, case).unwrap_or_default().into_iter().enumerate() {
        let Some(method) = methods.iter_mut().find(|method| method.name == called.name) else { continue };
        for (parameter, value) in method.parameters.iter_mut().zip(arguments) {
            parameter.kind.complete(&type_of(value));
        }
        let takes_nodes =
            method.parameters.iter().any(|it| matches!(it.kind.innermost(), Type::LinkedList | Type::Tree));
        // A list in the answer may then stand for nodes.
        if let Some(result) = results.get(position).filter(|result| !takes_nodes || result.items().is_none()) {
            method.result.complete(&type_of(result));
        }
    }
}

fn type_of(value: &Value) -> Type {
    match value {
        Value::Boolean(_) => Type::Boolean,
        Value::Integer(_) | Value::Number(_) if value.is_whole() => Type::Integer,
        Value::Number(_) => Type::Real,
        Value::Text(_) => Type::Text,
        Value::List(items) => {
            let mut item = Type::Unknown;
            items.iter().for_each(|value| item.complete(&type_of(value)));
            let fitting = [item, Type::Real].into_iter().find(|kind| items.iter().all(|value| fits(value, kind)));
            Type::List(Box::new(fitting.unwrap_or(Type::Unknown)))
        }
        _ => Type::Unknown,
    }
}
