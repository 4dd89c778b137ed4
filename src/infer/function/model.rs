//! Applies facts to the variables of a function's arguments.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use super::fact::{Comparison, Fact};
use super::names::Arguments;
use super::pattern::pattern;
use super::shape::{Kind, Shape, block_of, length_key, shared_key};
use crate::infer::statement::{Expr, Relation};

/// A rule of the input language that stands after a list.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Rule {
    /// The key of the list.
    pub list: String,
    /// With a `{}` for each key.
    pub text: String,
    pub keys: Vec<String>,
}

pub(super) struct Model {
    pub arguments: Arguments,
    /// Quantities that are equal are one variable. This gives its key, for each of the others.
    merged: BTreeMap<String, String>,
    /// The variables that are no part of a case, as `n` in `edges.length == n - 1`: the key of a quantity that is, and
    /// the factor and offset that give that.
    pub unwritten: BTreeMap<String, (String, i128, i128)>,
    pub comparisons: Vec<Comparison>,
    pub letters: BTreeMap<String, BTreeSet<char>>,
    pub words: BTreeMap<String, Vec<String>>,
    /// The values of a number that has gaps between them.
    pub numbers: BTreeMap<String, Vec<i128>>,
    pub rules: Vec<Rule>,
    /// The key of the list of edges, and the graph's properties.
    pub graph: Option<(String, BTreeSet<&'static str>)>,
}

impl Model {
    /// Also says, for each fact, whether it could be applied.
    pub fn new(arguments: Arguments, facts: &[Fact]) -> (Self, Vec<bool>) {
        let mut model = Self {
            arguments,
            merged: BTreeMap::new(),
            unwritten: BTreeMap::new(),
            comparisons: Vec::new(),
            letters: BTreeMap::new(),
            words: BTreeMap::new(),
            numbers: BTreeMap::new(),
            rules: Vec::new(),
            graph: None,
        };
        // A name that is simply a length is best defined so, and an equation may use a name that a later one defines.
        for is_bare_only in [true, true, false] {
            for fact in facts {
                if let Fact::Compare(Comparison { left, relation: Relation::Equal, right, .. }) = fact
                    && (!is_bare_only || left.key().and(right.key()).is_some())
                {
                    model.identify(left, right);
                    model.identify(right, left);
                }
            }
        }
        let applied = facts.iter().map(|fact| model.apply(fact).is_some()).collect();
        (model, applied)
    }

    /// The key of the variable that holds a quantity.
    pub fn variable<'k>(&'k self, key: &'k str) -> &'k str {
        self.merged.get(key).map_or(key, |other| self.variable(other))
    }

    /// The variables that a name means.
    fn variables(&self, name: &str) -> Vec<String> {
        let quantities = self.arguments.quantities();
        let mut keys = self.arguments.meanings(name);
        keys.retain(|key| quantities.contains(key));
        let is_defined = self.merged.contains_key(name)
            || self.merged.values().any(|key| key == name)
            || self.unwritten.contains_key(name);
        if keys.is_empty() && is_defined {
            keys.push(name.to_owned());
        }
        keys.iter().map(|key| self.variable(key).to_owned()).collect()
    }

    pub fn merge(&mut self, key: &str, into: &str) {
        let key = self.variable(key).to_owned();
        let into = self.variable(into).to_owned();
        if key != into {
            self.merged.insert(key, into);
        }
    }

    /// Makes one variable of two quantities that are equal, and defines the names that only the statement has.
    fn identify(&mut self, one: &Expr, other: &Expr) {
        let (Some((name, 1, own_offset)), Some((other_name, factor, offset))) = (one.linear(), other.linear()) else {
            return;
        };
        let [key] = &self.variables(name)[..] else { return };
        let is_bare = (factor, offset, own_offset) == (1, 0, 0);
        let is_mergeable =
            !key.contains('/') && (key.ends_with('#') || block_of(key).is_empty()) && !self.unwritten.contains_key(key);
        let is_new_name =
            other_name.chars().all(char::is_alphanumeric) && self.arguments.meanings(other_name).is_empty();
        match &self.variables(other_name)[..] {
            _ if !is_mergeable => {}
            [] if is_new_name && is_bare => self.merge(key, other_name),
            [] if is_new_name && block_of(key).is_empty() => {
                self.unwritten.insert(other_name.to_owned(), (key.clone(), factor, offset.saturating_sub(own_offset)));
            }
            // `strs[i].length == strs[j].length`.
            [_] if is_bare && name == other_name => self.merge(key, &shared_key(key)),
            [known] if is_bare && block_of(known).is_empty() && (key.ends_with('#') || !known.ends_with('#')) => {
                self.merge(key, known)
            }
            _ => {}
        }
    }

    fn apply(&mut self, fact: &Fact) -> Option<()> {
        match fact {
            Fact::Compare(comparison) => self.compare(comparison),
            Fact::Columns(row, _) => self
                .arguments
                .meanings(row)
                .iter()
                .any(|key| matches!(self.kind(key), Some(Kind::Row(_))))
                .then_some(()),
            Fact::Letters(subjects, letters) => {
                let digits =
                    letters.chars().map(|letter| letter.to_digit(10).map(i128::from)).collect::<Option<Vec<_>>>();
                self.restrict(subjects, Some(letters), digits.as_deref())
            }
            Fact::Numbers(subjects, numbers) => {
                let digits = numbers
                    .iter()
                    .map(|&number| char::from_digit(number.try_into().ok()?, 10))
                    .collect::<Option<String>>();
                self.restrict(subjects, digits.as_deref(), Some(numbers))
            }
            Fact::Words(subjects, words) => {
                let keys = self.leaves(subjects, |shape| matches!(shape.kind, Kind::Word))?;
                words.iter().all(|word| word.chars().all(char::is_alphanumeric)).then_some(())?;
                self.words.extend(keys.into_iter().map(|key| (key, words.clone())));
                Some(())
            }
            Fact::Distinct(subjects) => self.distinct(subjects),
            Fact::Sorted { subjects, is_descending } => {
                for (list, item) in self.lists(subjects)? {
                    let is_list = matches!(self.kind(&list), Some(Kind::List(own)) if own.is_number());
                    is_list.then_some(())?;
                    self.add_rule(&list, if *is_descending { "sorted {} descending" } else { "sorted {}" }, vec![item]);
                }
                Some(())
            }
            Fact::Permutation(first, second) => self.permutation(first, second),
            Fact::Member(number, list) => {
                let [(list, item)] = self.lists(slice::from_ref(list))?.try_into().ok()?;
                let [key] = self.variables(number).try_into().ok()?;
                self.copy_bounds(&item, &key);
                self.condition(&format!("<{number}> in <{list}>"))
            }
            Fact::Condition(condition) => self.condition(condition),
            Fact::SearchTree => {
                for tree in self.leaves(&[], |shape| matches!(shape.kind, Kind::Tree { .. }))? {
                    self.add_rule(&tree, "sorted {}", vec![format!("{tree}[]")]);
                    self.add_rule(&tree, "distinct {}", vec![format!("{tree}[]")]);
                }
                Some(())
            }
            Fact::Graph(property) => {
                let edges = self.edges()?;
                self.graph.get_or_insert_with(|| (edges, BTreeSet::new())).1.insert(property);
                Some(())
            }
        }
    }

    fn kind(&self, key: &str) -> Option<&Kind> {
        self.arguments.shape(key).map(|shape| &shape.kind)
    }

    fn add_rule(&mut self, list: &str, text: &str, keys: Vec<String>) {
        let rule = Rule { list: list.to_owned(), text: text.to_owned(), keys };
        if !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
    }

    /// Adds a comparison for each meaning of its names.
    fn compare(&mut self, comparison: &Comparison) -> Option<()> {
        let Comparison { left, right, .. } = comparison;
        let names = comparison.keys();
        // The length of a row is in its shape.
        let is_row_length = |name: &&str| {
            let keys = self.arguments.meanings(name.strip_suffix('#').unwrap_or_default());
            !keys.is_empty() && keys.iter().all(|key| matches!(self.kind(key), Some(Kind::Row(_) | Kind::Word)))
        };
        if names.iter().all(is_row_length) {
            return Some(());
        }
        // In `sum(nums)`, a list stands for its items.
        let meanings = |name: &str| match self.variables(name) {
            keys if keys.is_empty() && comparison.has_total() => self.variables(&format!("{name}[]")),
            keys => keys,
        };
        // Each meaning of the name that has the most goes with the meanings of the others that lie in its block.
        let widest = *names.iter().max_by_key(|name| meanings(name).len())?;
        let mut found = Vec::new();
        for chosen in meanings(widest) {
            let key_of = |name: &str| {
                let keys = if name == widest { vec![chosen.clone()] } else { meanings(name) };
                let is_apart =
                    |key: &String| key.contains('/') && chosen.contains('/') && block_of(key) != block_of(&chosen);
                let near = keys.iter().find(|key| block_of(key) == block_of(&chosen));
                near.or(keys.iter().find(|key| !is_apart(key))).cloned()
            };
            if let Some((left, right)) = left.rename(&key_of).zip(right.rename(&key_of)) {
                found.push(Comparison { left, right, ..*comparison });
            }
        }
        // `a[i][j] == a[j][i]` says something that the keys have lost, and `n == a.length` nothing more.
        let is_lost = |it: &Comparison| {
            it.left == it.right
                && (it.relation != Relation::Equal || it.keys().iter().any(|key| !block_of(key).is_empty()))
        };
        if found.is_empty() || found.iter().any(is_lost) {
            return comparison.is_implied.then_some(());
        }
        self.comparisons.extend(found.into_iter().filter(|it| it.left != it.right));
        Some(())
    }

    /// The keys of the wanted shapes in and below each subject. `None` if a subject has none.
    fn leaves(&self, subjects: &[String], is_wanted: impl Fn(&Shape) -> bool) -> Option<Vec<String>> {
        let keys_of = |shapes: Vec<&Shape>| {
            let keys =
                Vec::from_iter(shapes.into_iter().filter(|shape| is_wanted(shape)).map(|shape| shape.key.clone()));
            (!keys.is_empty()).then_some(keys)
        };
        if subjects.is_empty() {
            return keys_of(self.arguments.shapes().collect());
        }
        let below = |name: &String| {
            let keys = self.arguments.meanings(name);
            keys_of(keys.iter().filter_map(|key| self.arguments.shape(key)).flat_map(Shape::parts).collect())
        };
        subjects.iter().map(below).collect::<Option<Vec<_>>>().map(|keys| keys.concat())
    }

    fn restrict(&mut self, subjects: &[String], letters: Option<&str>, numbers: Option<&[i128]>) -> Option<()> {
        if let Some((keys, letters)) = self.leaves(subjects, Shape::has_letters).zip(letters) {
            for key in keys {
                let known = self.letters.entry(key).or_insert_with(|| letters.chars().collect());
                known.retain(|letter| letters.contains(*letter));
            }
            return Some(());
        }
        let numbers = if subjects.is_empty() { None } else { numbers }?;
        let low = *numbers.iter().min()?;
        let high = *numbers.iter().max()?;
        for key in self.leaves(subjects, Shape::is_number)? {
            self.comparisons.extend(Comparison::between(Expr::Int(low), &Expr::of_key(&key), Expr::Int(high)));
            if high.saturating_sub(low) >= numbers.len() as i128 {
                self.numbers.insert(key, numbers.to_vec());
            }
        }
        Some(())
    }

    /// The list that each subject is, or is an item of, with the key of its items. With no subject, there must be
    /// only one list, or only linked lists and trees.
    fn lists(&self, subjects: &[String]) -> Option<Vec<(String, String)>> {
        let list_of = |key: &String| match self.kind(key)? {
            Kind::List(item) | Kind::Tree { value: item } => Some((key.clone(), item.key.clone())),
            _ => Some((block_of(key).strip_suffix("[]")?.to_owned(), key.clone())),
        };
        if subjects.is_empty() {
            let outer = self.arguments.callees[0].arguments.iter().filter(|shape| shape.has_length());
            let lists = outer.map(|shape| list_of(&shape.key)).collect::<Option<Vec<_>>>()?;
            let are_nodes = !lists.is_empty() && lists.iter().all(|(list, _)| self.arguments.nodes.contains(list));
            return (lists.len() == 1 || are_nodes).then_some(lists);
        }
        let keys = subjects.iter().map(|name| Some(self.arguments.meanings(name)).filter(|keys| !keys.is_empty()));
        keys.collect::<Option<Vec<_>>>()?.concat().iter().map(list_of).collect()
    }

    fn distinct(&mut self, subjects: &[String]) -> Option<()> {
        let mut columns: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (list, item) in self.lists(subjects)? {
            let keys: Vec<String> = match self.kind(&item)? {
                Kind::Row(columns) => columns.iter().map(|column| column.key.clone()).collect(),
                Kind::List(inner) if inner.is_number() => vec![inner.key.clone()],
                Kind::List(_) | Kind::Tree { .. } => return None,
                _ => vec![item],
            };
            let known = columns.entry(list).or_default();
            known.extend(Vec::from_iter(keys.into_iter().filter(|key| !known.contains(key))));
        }
        for (list, keys) in columns {
            let text = match keys.len() {
                1 => "distinct {}".to_owned(),
                count => format!("distinct ({})", vec!["{}"; count].join(" ")),
            };
            self.add_rule(&list, &text, keys);
        }
        Some(())
    }

    /// The second list gets the bounds of the first, which statements leave unsaid.
    fn permutation(&mut self, first: &str, second: &str) -> Option<()> {
        let [(one, one_item), (other, other_item)] =
            self.lists(&[first.to_owned(), second.to_owned()])?.try_into().ok()?;
        let last = self.arguments.shapes().filter(|shape| shape.key == one || shape.key == other).last()?.key.clone();
        self.copy_bounds(&one_item, &other_item);
        self.add_rule(&last, "where permutation({}, {})", vec![one_item, other_item]);
        Some(())
    }

    fn copy_bounds(&mut self, from: &str, to: &str) {
        let renamed = |term: &Expr| term.rename(&|key| Some(if key == from { to } else { key }.to_owned()));
        let copy = |it: &Comparison| {
            Some(Comparison { left: renamed(&it.left)?, right: renamed(&it.right)?, is_implied: true, ..*it })
        };
        let copies = Vec::from_iter(self.comparisons.iter().filter(|it| it.keys().contains(&from)).filter_map(copy));
        self.comparisons.extend(copies);
    }

    /// Adds a condition on whole arguments, after the last of them.
    fn condition(&mut self, condition: &str) -> Option<()> {
        let names = pattern!(r"<([\w\[\]#]+)>");
        let arguments = &self.arguments.callees[0].arguments;
        let key_of = |name: &str| match arguments.iter().find(|shape| shape.key == name) {
            Some(shape) if shape.parts().iter().any(|part| matches!(part.kind, Kind::Row(_) | Kind::Tree { .. })) => {
                None
            }
            Some(shape) => Some(shape.parts().last()?.key.clone()),
            None => self.variables(name).pop().filter(|key| name.ends_with('#') && block_of(key).is_empty()),
        };
        let keys = names.captures_iter(condition).map(|name| key_of(&name[1])).collect::<Option<Vec<_>>>()?;
        let last = arguments.iter().rfind(|shape| condition.contains(&format!("<{}>", shape.key)))?;
        let quote = if last.parts().into_iter().any(Shape::has_letters) { "\"" } else { "" };
        let text = format!("where {}", names.replace_all(condition, "{}").replace('\'', quote));
        self.add_rule(&last.key.clone(), &text, keys);
        Some(())
    }

    /// The key of the list whose rows begin with the two ends of an edge.
    fn edges(&self) -> Option<String> {
        let has_ends =
            |row: &Shape| matches!(&row.kind, Kind::Row(columns) if columns.len() >= 2 && columns[0].is_number());
        let outer = self.arguments.callees[0].arguments.iter();
        let lists = Vec::from_iter(outer.filter(|shape| matches!(&shape.kind, Kind::List(row) if has_ends(row))));
        let is_named = |list: &&Shape| ["edge", "road"].iter().any(|word| list.key.to_lowercase().contains(word));
        match (&lists[..], &Vec::from_iter(lists.iter().copied().filter(is_named))[..]) {
            ([only], _) | (_, [only]) => Some(only.key.clone()),
            _ => None,
        }
    }

    /// The variables that stand once, before all else. Lengths come first, so that a small case stays free to choose
    /// the rest.
    pub fn header(&self) -> Vec<String> {
        let quantities = self.arguments.quantities();
        let mut header: Vec<String> = Vec::new();
        for key in self.unwritten.keys().chain(&quantities).map(|key| self.variable(key)) {
            let is_real = matches!(self.kind(key), Some(Kind::Real));
            if block_of(key).is_empty() && !is_real && !header.iter().any(|known| known == key) {
                header.push(key.to_owned());
            }
        }
        header
    }

    pub fn is_length(&self, variable: &str) -> bool {
        self.arguments.shapes().any(|shape| shape.has_length() && self.variable(&length_key(&shape.key)) == variable)
    }
}
