//! Gives each argument its shape, and finds the variables that a statement's names mean.

use std::collections::{BTreeMap, BTreeSet};

use super::fact::{Comparison, Fact};
use super::shape::{Callee, Kind, Shape, length_key, unscoped};
use super::term::{CALLS, NODE_COUNT, NODE_VALUE};
use super::value::Value;
use crate::exec::{Method, Signature, Type};
use crate::infer::statement::Relation;

/// A longer row of a fixed length is a list like any other.
const WIDEST_ROW: i128 = 5;

/// The arguments of a function or a class.
pub(super) struct Arguments {
    /// The first is the function or the constructor.
    pub callees: Vec<Callee>,
    pub is_class: bool,
    /// The keys of the linked lists and trees.
    pub nodes: Vec<String>,
    /// The names of columns, each with a key that it stands for.
    pub aliases: Vec<(String, String)>,
}

struct Builder<'a> {
    facts: &'a [Fact],
    nodes: Vec<String>,
    aliases: Vec<(String, String)>,
}

impl Arguments {
    /// `calls` are those of the examples. `None` if a type is not known, or one name has two.
    pub fn new(signature: &Signature, facts: &[Fact], calls: &[(&Method, &[Value])]) -> Option<Self> {
        let mut builder = Builder { facts, nodes: Vec::new(), aliases: Vec::new() };
        let mut callees = Vec::new();
        let mut kinds = BTreeMap::new();
        for (position, method) in signature.methods().enumerate() {
            let scope = if position == 0 { String::new() } else { format!("{}/", method.name) };
            let mut arguments = Vec::new();
            for (column, parameter) in method.parameters.iter().enumerate() {
                let seen = calls
                    .iter()
                    .filter(|(called, _)| called.name == method.name)
                    .filter_map(|(_, values)| values.get(column));
                let key = format!("{scope}{}", parameter.name);
                if kinds.insert(key.clone(), &parameter.kind).is_some_and(|other| *other != parameter.kind) {
                    return None;
                }
                arguments.push(builder.shape(key, &parameter.kind, &Vec::from_iter(seen))?);
            }
            callees.push(Callee { name: method.name.clone(), arguments });
        }
        Some(Self { callees, is_class: signature.is_class(), nodes: builder.nodes, aliases: builder.aliases })
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.callees.iter().flat_map(|callee| &callee.arguments).flat_map(Shape::parts)
    }

    pub fn shape(&self, key: &str) -> Option<&Shape> {
        self.shapes().find(|shape| shape.key == key)
    }

    /// The keys of all the numbers and lengths.
    pub fn quantities(&self) -> Vec<String> {
        let lengths = self.shapes().filter(|shape| shape.has_length()).map(|shape| length_key(&shape.key));
        let numbers = self.shapes().filter(|shape| shape.is_number()).map(|shape| shape.key.clone());
        lengths.chain(self.is_class.then(|| CALLS.to_owned())).chain(numbers).collect()
    }

    /// The keys that a name may mean: a parameter of several methods, or each column of a row.
    pub fn meanings(&self, name: &str) -> Vec<String> {
        match name {
            NODE_VALUE => return self.nodes.iter().map(|key| format!("{key}[]")).collect(),
            NODE_COUNT => return self.nodes.iter().map(|key| length_key(key)).collect(),
            CALLS if self.is_class => return vec![CALLS.to_owned()],
            _ => {}
        }
        let (stem, suffix) = name.strip_suffix('#').map_or((name, ""), |stem| (stem, "#"));
        let mut keys = BTreeSet::from_iter(
            self.shapes().filter(|shape| unscoped(&shape.key) == stem).map(|shape| shape.key.clone()),
        );
        if keys.is_empty() {
            keys.extend(self.aliases.iter().filter(|(alias, _)| alias == stem).map(|(_, key)| key.clone()));
        }
        // A subscript has sunk into the line, as in `numsi`.
        if let Some(list) = stem.strip_suffix('i').filter(|list| keys.is_empty() && self.shape(list).is_some()) {
            return self.meanings(&format!("{list}[]{suffix}"));
        }
        for shape in self.shapes().filter(|shape| stem.strip_suffix("[]") == Some(unscoped(&shape.key))) {
            match &shape.kind {
                Kind::Row(columns) => keys.extend(columns.iter().map(|column| column.key.clone())),
                // A letter stands for its string.
                Kind::Text { .. } if suffix.is_empty() => _ = keys.insert(shape.key.clone()),
                _ => {}
            }
        }
        keys.into_iter().map(|key| key + suffix).collect()
    }
}

impl Builder<'_> {
    fn comparisons(&self) -> impl Iterator<Item = &Comparison> {
        self.facts.iter().filter_map(|fact| if let Fact::Compare(comparison) = fact { Some(comparison) } else { None })
    }

    fn mentions(&self, key: &str) -> bool {
        let aliases = self.aliases.iter().filter(|(_, meant)| key.strip_suffix('#') == Some(meant));
        let names = Vec::from_iter(aliases.map(|(alias, _)| length_key(alias)).chain([unscoped(key).to_owned()]));
        self.comparisons().any(|comparison| names.iter().any(|name| comparison.keys().contains(&name.as_str())))
    }

    /// `seen` are the examples' values.
    fn shape(&mut self, key: String, kind: &Type, seen: &[&Value]) -> Option<Shape> {
        let items = Vec::from_iter(seen.iter().filter_map(|value| value.items()).flatten());
        let node = || Box::new(Shape { key: format!("{key}[]"), kind: Kind::Integer });
        let kind = match kind {
            Type::Integer => Kind::Integer,
            Type::Real => Kind::Real,
            Type::Boolean => Kind::Boolean,
            Type::Character => Kind::Character,
            Type::Text => self.text_kind(&key, seen),
            Type::LinkedList | Type::Tree => {
                self.nodes.push(key.clone());
                if *kind == Type::Tree { Kind::Tree { value: node() } } else { Kind::List(node()) }
            }
            Type::List(item) => match self.width(&key, item, seen) {
                Some(width) => {
                    let column = |column: usize| {
                        let seen = Vec::from_iter(seen.iter().filter_map(|row| row.items()?.get(column)));
                        self.shape(format!("{key}[{column}]"), item, &seen)
                    };
                    Kind::Row((0..width).map(column).collect::<Option<_>>()?)
                }
                None => match self.shape(format!("{key}[]"), item, &items)? {
                    Shape { kind: Kind::Character, .. } => Kind::Text { is_list: true },
                    item => Kind::List(Box::new(item)),
                },
            },
            Type::Void | Type::Unknown | Type::Unsupported(_) => return None,
        };
        Some(Shape { key, kind })
    }

    /// Python and JavaScript have no type for a character.
    fn text_kind(&self, key: &str, seen: &[&Value]) -> Kind {
        let is_meant = |name: &String| {
            name == unscoped(key) || self.aliases.iter().any(|(alias, meant)| alias == name && meant == key)
        };
        let is_word =
            self.facts.iter().any(|fact| matches!(fact, Fact::Words(subjects, _) if subjects.iter().any(is_meant)));
        let are_single =
            !seen.is_empty() && seen.iter().all(|value| value.text().is_some_and(|text| text.chars().count() == 1));
        if is_word {
            Kind::Word
        } else if are_single && !self.mentions(&length_key(key)) {
            Kind::Character
        } else {
            Kind::Text { is_list: false }
        }
    }

    /// The number of columns, if this list is a row whose columns mean different things.
    fn width(&mut self, key: &str, item: &Type, seen: &[&Value]) -> Option<usize> {
        let own = unscoped(key);
        let has_width = |width: usize| seen.iter().all(|row| row.items().is_some_and(|items| items.len() == width));
        for fact in self.facts {
            if let Fact::Columns(row, names) = fact
                && row == own
                && has_width(names.len())
            {
                let aliases = names.iter().enumerate().map(|(column, name)| (name.clone(), format!("{key}[{column}]")));
                self.aliases.extend(aliases);
                return Some(names.len());
            }
        }
        let length = length_key(own);
        let stated = self.comparisons().filter(|it| it.relation == Relation::Equal).find_map(|it| {
            [(&it.left, &it.right), (&it.right, &it.left)]
                .into_iter()
                .find(|(one, _)| one.key() == Some(&length))?
                .1
                .integer()
        });
        // With nothing said of it, a list of pairs or triples is taken for rows.
        let guessed = (2..=3).find(|&width| seen.len() > 2 && has_width(width) && !self.mentions(&length_key(key)));
        let has_columns = (*item == Type::Integer && key.contains("[]")) || self.mentions(&format!("{key}[0]"));
        let width = stated.filter(|width| (1..=WIDEST_ROW).contains(width)).map(|width| width as usize);
        if has_columns { width.or(guessed) } else { None }
    }
}
