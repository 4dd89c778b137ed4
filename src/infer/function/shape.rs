//! How the values of a case are laid out as variables, each of which has a key.

use super::value::Value;

/// The digits of a real number after its point, as many as the site's examples may have.
pub(super) const DECIMALS: usize = 6;

#[derive(Debug, Clone)]
pub(super) struct Shape {
    pub key: String,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Integer,
    Real,
    Boolean,
    Character,
    /// One of a few strings.
    Word,
    /// A string, or a list of characters. Its length has a key too.
    Text {
        is_list: bool,
    },
    List(Box<Shape>),
    /// A list of a fixed length, whose columns have their own bounds.
    Row(Vec<Shape>),
    /// Its nodes in order from left to right, each with its value and its depth.
    Tree {
        value: Box<Shape>,
    },
}

/// The function, the constructor, or a method that a case may call.
#[derive(Debug, Clone)]
pub(super) struct Callee {
    pub name: String,
    pub arguments: Vec<Shape>,
}

/// One variable's value in a case.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Leaf {
    Integer(i64),
    Real(f64),
    Letters(String),
}

pub(super) fn length_key(key: &str) -> String {
    format!("{key}#")
}

pub(super) fn depth_key(key: &str) -> String {
    format!("{key}[]depth")
}

/// The key of the one variable that all the values of a repeated one are equal to.
pub(super) fn shared_key(key: &str) -> String {
    key.replace("[]", "_item")
}

/// A key without the method that it belongs to.
pub(super) fn unscoped(key: &str) -> &str {
    key.rsplit('/').next().unwrap_or(key)
}

/// A key as a statement writes it.
pub(super) fn shown(key: &str) -> String {
    let key = unscoped(key).replace("_item", "[]");
    key.replacen("[]", "[i]", 1).replacen("[]", "[j]", 1).replace("[]", "[k]").replace('#', ".length")
}

/// The key of the list item or the method within which a variable is repeated. It is empty for one that stands once.
pub(super) fn block_of(key: &str) -> &str {
    &key[..key.rfind("[]").map(|at| at + 2).or(key.find('/').map(|at| at + 1)).unwrap_or(0)]
}

impl Shape {
    /// Itself and all that is within it.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match &self.kind {
            Kind::List(item) | Kind::Tree { value: item } => item.parts(),
            Kind::Row(columns) => columns.iter().flat_map(Self::parts).collect(),
            _ => Vec::new(),
        };
        [vec![self], inner].concat()
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Real)
    }

    pub fn has_letters(&self) -> bool {
        matches!(self.kind, Kind::Character | Kind::Text { .. } | Kind::Word)
    }

    pub fn has_length(&self) -> bool {
        matches!(self.kind, Kind::Text { .. } | Kind::List(_) | Kind::Tree { .. })
    }

    /// Gives each variable's value, in the order of the format. `None` if the value has another shape.
    pub fn flatten(&self, value: &Value, take: &mut impl FnMut(&str, Leaf)) -> Option<()> {
        let key = &self.key;
        match (&self.kind, value) {
            (Kind::Integer, Value::Integer(value)) => take(key, Leaf::Integer(*value)),
            (Kind::Real, _) => take(key, Leaf::Real(value.real()?)),
            (Kind::Boolean, Value::Boolean(value)) => take(key, Leaf::Integer((*value).into())),
            (Kind::Character | Kind::Word, Value::Text(text)) if !text.is_empty() => {
                take(key, Leaf::Letters(text.clone()))
            }
            (Kind::Text { .. }, _) => {
                let letters = value
                    .items()
                    .map_or(value.text().map(str::to_owned), |items| items.iter().map(Value::text).collect())?;
                take(&length_key(key), Leaf::Integer(letters.chars().count() as i64));
                take(key, Leaf::Letters(letters));
            }
            (Kind::List(item), Value::List(items)) => {
                take(&length_key(key), Leaf::Integer(items.len() as i64));
                items.iter().try_for_each(|value| item.flatten(value, take))?;
            }
            (Kind::Row(columns), Value::List(items)) if columns.len() == items.len() => {
                columns.iter().zip(items).try_for_each(|(column, value)| column.flatten(value, take))?;
            }
            (Kind::Tree { value: node }, Value::List(levels)) => {
                let nodes = in_order(levels);
                let depths = depth_key(key);
                take(&length_key(key), Leaf::Integer(nodes.len() as i64));
                for (value, depth) in nodes {
                    node.flatten(value, take)?;
                    take(&depths, Leaf::Integer(depth));
                }
            }
            _ => return None,
        }
        Some(())
    }
}

/// The value and depth of each node from left to right, of a tree that is given a level at a time.
fn in_order(levels: &[Value]) -> Vec<(&Value, i64)> {
    let nodes = Vec::from_iter((0..levels.len()).filter(|&at| levels[at] != Value::Null));
    let node_at = |at: usize| nodes.binary_search(&at).ok();
    let mut ordered = Vec::new();
    let mut above = Vec::new();
    let mut next = node_at(0).map(|root| (root, 0));
    loop {
        while let Some((node, depth)) = next {
            above.push((node, depth));
            next = node_at(2 * node + 1).map(|left| (left, depth + 1));
        }
        let Some((node, depth)) = above.pop() else { return ordered };
        ordered.push((&levels[nodes[node]], depth));
        next = node_at(2 * node + 2).map(|right| (right, depth + 1));
    }
}

/// The tree of these nodes from left to right, a level at a time. In each subtree the first node of the least depth is
/// the root, so that any depths give a tree, and removing a node keeps the others in their places.
pub(super) fn by_levels(nodes: &[(Value, i64)]) -> Vec<Value> {
    let mut children = vec![[None; 2]; nodes.len()];
    let mut right_edge: Vec<usize> = Vec::new();
    for (node, (_, depth)) in nodes.iter().enumerate() {
        while let Some(deeper) = right_edge.pop_if(|last| nodes[*last].1 > *depth) {
            children[node][0] = Some(deeper);
        }
        if let Some(&parent) = right_edge.last() {
            children[parent][1] = Some(node);
        }
        right_edge.push(node);
    }
    let mut places = vec![right_edge.first().copied()];
    let mut at = 0;
    while let Some(&place) = places.get(at) {
        places.extend(place.into_iter().flat_map(|node| children[node]));
        at += 1;
    }
    while places.pop_if(|place| place.is_none()).is_some() {}
    places.into_iter().map(|place| place.map_or(Value::Null, |node| nodes[node].0.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::function::value::read_values;

    #[test]
    fn a_tree_survives_being_listed_from_left_to_right() {
        for text in ["[]", "[1]", "[1,null,2,3]", "[5,4,8,11,null,13,4,7,2,null,null,null,1]"] {
            let tree = read_values(text).unwrap().remove(0);
            let nodes = Vec::from_iter(
                in_order(tree.items().unwrap()).into_iter().map(|(value, depth)| (value.clone(), depth)),
            );
            assert_eq!(Value::List(by_levels(&nodes)), tree);
        }
    }
}
