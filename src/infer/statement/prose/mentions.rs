//! Collects the values that sentences mention, and gives each to the line that mentions it most surely.

use super::cues::Strength;
use crate::infer::statement::formula::{Expr, Name};
use crate::infer::statement::outline::{Extent, Item, Outline, Part};
use crate::infer::statement::phrases::Noun;
use crate::infer::statement::wording::Names;

/// Up to this count, "three integers a_i, b_i, c_i" counts the names, and not the elements of each.
const MAX_COUNTED_NAMES: i128 = 4;

struct Mention {
    part: usize,
    strength: Strength,
    item: Item,
}

impl Mention {
    fn is_of(&self, name: &Name) -> bool {
        self.item.name.as_ref().is_some_and(|known| is_same(known, name))
    }

    fn is_sure(&self) -> bool {
        self.strength > Strength::Passing
    }
}

/// Whether two mentions are of one variable. `x_1` and `x_2` are two, unless one is of an array.
fn is_same(known: &Name, name: &Name) -> bool {
    let are_both_fixed = known.has_fixed_subscripts() && name.has_fixed_subscripts();
    let is_plain_and_fixed = known.subscripts.is_empty() && name.has_fixed_subscripts()
        || name.subscripts.is_empty() && known.has_fixed_subscripts();
    known.base == name.base && (!are_both_fixed || known == name) && !is_plain_and_fixed
}

/// A method that takes the parts so far is about the last of them.
pub(super) struct Mentions<'a> {
    names: &'a dyn Names,
    all: Vec<Mention>,
    /// A count that waits for the names that it counts, as after "n integers".
    pub pending: Option<Item>,
}

impl<'a> Mentions<'a> {
    pub fn new(names: &'a dyn Names) -> Self {
        Self { names, all: Vec::new(), pending: None }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn has_any_in(&self, sentence: usize) -> bool {
        self.all.iter().any(|mention| mention.item.sentence == sentence)
    }

    pub fn is_new(&self, name: &Name) -> bool {
        let is_declared = |mention: &Mention| mention.strength == Strength::Declared && mention.is_of(name);
        !self.names.is_index(name) && !self.all.iter().any(is_declared)
    }

    pub fn has_new_name(&self, list: &[Expr]) -> bool {
        list.iter().flat_map(Expr::names).any(|name| self.is_new(name))
    }

    /// The items that the last part surely has.
    pub fn sure_items(&self, parts: &[Part]) -> impl Iterator<Item = &Item> {
        let last = parts.len().checked_sub(1);
        let is_of_last = move |mention: &&Mention| Some(mention.part) == last && mention.is_sure();
        self.all.iter().filter(is_of_last).map(|mention| &mention.item)
    }

    pub fn is_used_as_count(&self, name: &Name, parts: &[Part]) -> bool {
        let items = self.pending.iter().chain(self.all.iter().map(|mention| &mention.item));
        let rows = parts.iter().filter_map(|part| part.rows.as_ref());
        items.filter_map(|item| item.extent.as_ref()).chain(rows).any(|extent| extent.count.names().contains(&name))
    }

    /// Whether a name that is known means another value here.
    fn is_reused(&self, name: &Name, is_array: bool, strength: Strength, parts: &[Part]) -> bool {
        let namesakes = || {
            self.all.iter().filter_map(|mention| {
                let known = mention.item.name.as_ref()?;
                (known.base == name.base).then_some((known, &mention.item))
            })
        };
        // `a_0`, and later the array `a_1, …, a_n`.
        let is_beside_scalar = is_array
            && namesakes().all(|(_, item)| item.extent.is_none())
            && namesakes().any(|(known, _)| known.has_fixed_subscripts());
        let earlier = || self.all.iter().filter(|mention| mention.is_of(name));
        let is_in_earlier_part = |mention: &Mention| mention.part + 1 < parts.len();
        // "Each of the next m lines contains two integers u and x".
        let is_declared_again = self.pending.is_some()
            && !self.names.is_index(name)
            && earlier().all(is_in_earlier_part)
            && !self.is_used_as_count(name, parts);
        // The count of tests t, and later the strings t_i.
        let is_early_number = |mention: &Mention| {
            let item = &mention.item;
            let is_number = !matches!(item.noun, Some(Noun::Letter | Noun::Text));
            mention.part <= 1 && is_in_earlier_part(mention) && is_number && !item.is_indexed() && item.extent.is_none()
        };
        let is_after_count = !name.subscripts.is_empty() && parts.len() > 1 && earlier().all(is_early_number);
        is_beside_scalar || (strength == Strength::Declared && (is_declared_again || is_after_count))
    }

    /// Notes the names of a formula. `blank` has their sentence and their noun.
    pub fn add(&mut self, expr: &Expr, blank: &Item, strength: Strength, parts: &[Part]) {
        let (name, run) = match expr {
            Expr::Name(name) => (name.column(), None),
            Expr::Run(first, last) => match (&**first, &**last, expr.generic()) {
                (Expr::Name(first), Expr::Name(last), Expr::Name(generic)) => {
                    (generic, Some(Extent::between(first, last, false)))
                }
                _ => return,
            },
            Expr::Tuple(terms) => return terms.iter().for_each(|term| self.add(term, blank, strength, parts)),
            _ => return,
        };
        if parts.is_empty() || !(self.is_new(&name) || self.is_reused(&name, run.is_some(), strength, parts)) {
            return;
        }
        let strength = if run.is_some() && strength == Strength::Plain { Strength::Declared } else { strength };
        let mut item = Item { name: Some(name), ..blank.clone() };
        let mut count = None;
        if let Some(pending) = &mut self.pending
            && strength > Strength::Passing
        {
            item.noun = pending.noun.or(item.noun);
            count = pending.extent.clone().filter(|extent| {
                !extent.count.is_constant() || (item.is_indexed() && extent.count.integer() > Some(MAX_COUNTED_NAMES))
            });
            item.is_joined = pending.is_joined && count.is_some();
            item.is_paired = pending.name.is_some() && count.is_some() && run.is_none();
            // The count has found its names.
            pending.name.clone_from(&item.name);
        }
        item.extent = match run {
            // "n/2 integers x_2, x_4, …, x_n".
            Some(_) if count.as_ref().is_some_and(|extent| matches!(extent.count, Expr::Binary('/', ..))) => count,
            Some(run) => run.or(count).or(Some(Extent::of(Expr::Dots))),
            None => count,
        };
        self.all.push(Mention { part: parts.len() - 1, strength, item });
    }

    /// A count that found no names is of values that have none.
    pub fn flush(&mut self, parts: &mut Vec<Part>) {
        let Some(item) = self.pending.take().filter(|item| item.name.is_none()) else { return };
        if parts.is_empty() {
            parts.push(Part { sentence: item.sentence, ..Part::default() });
        }
        self.all.push(Mention { part: parts.len() - 1, strength: Strength::Plain, item });
    }

    /// Whether another mention of the same name is surer, or as sure and earlier.
    fn is_outdone(&self, at: usize, name: &Name) -> bool {
        let mention = &self.all[at];
        let is_array = mention.item.extent.is_some() && mention.item.is_indexed();
        self.all.iter().enumerate().any(|(place, other)| {
            other.is_of(name)
                && !(is_array && other.item.name.as_ref().is_some_and(Name::has_fixed_subscripts))
                && (other.strength, at) > (mention.strength, place)
                && (mention.strength < Strength::Declared || other.part == mention.part)
        })
    }

    pub fn fill(self, outline: &mut Outline) {
        let in_kinds: Vec<Name> = outline.items().filter_map(|item| item.name.clone()).collect();
        for (at, mention) in self.all.iter().enumerate() {
            let is_doubtful = match &mention.item.name {
                Some(name) => {
                    let is_value = self.names.is_value(name);
                    let is_elsewhere = !is_value || in_kinds.iter().any(|known| known.base == name.base);
                    if (!mention.is_sure() && is_elsewhere) || self.is_outdone(at, name) {
                        continue;
                    }
                    !mention.is_sure() || (mention.strength == Strength::Plain && !is_value)
                }
                None => self.sure_items(&outline.parts[..=mention.part]).any(|item| item.name.is_some()),
            };
            outline.parts[mention.part].items.push(Item { is_doubtful, ..mention.item.clone() });
        }
        // "n integers each. The j-th of them is v_{i,j}" names them afterwards.
        for part in &mut outline.parts {
            if let [unnamed, named] = &mut part.items[..]
                && unnamed.name.is_none()
                && named.is_indexed()
                && named.extent.is_none()
            {
                part.items = vec![Item { name: named.name.take(), is_doubtful: false, ..unnamed.clone() }];
            }
        }
    }
}
