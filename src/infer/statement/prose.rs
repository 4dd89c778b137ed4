//! Reads an input that is described in sentences: "The first line contains n. Each of the next n lines …".

use super::diagram::Row;
use super::formula::{Expr, Name, Relation};
use super::headings::Section;
use super::outline::{Extent, Item, Outline, Part};
use super::parse::Term;
use super::phrases::{Meaning, Measure, Noun};
use super::queries::{described_kind, kind_of_query};
use super::sentence::{Role, Sentence};
use super::tokens::LongNames;
use super::wording::Names;

/// How surely a mention of a name says that its value stands in the line at hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// Within a formula, or in the description of another value.
    Passing,
    Plain,
    /// After its noun, or before its bounds.
    Declared,
}

struct Mention {
    part: usize,
    strength: Strength,
    item: Item,
}

pub(super) fn outline(
    sentences: &[Sentence],
    kinds: &[(usize, Row)],
    names: &dyn Names,
    long_names: &LongNames,
) -> Outline {
    let mut reader = Reader { names, outline: Outline::default(), mentions: Vec::new(), pending: None, noun: None };
    for (index, sentence) in sentences.iter().enumerate().filter(|(_, sentence)| sentence.section == Section::Input) {
        let follows_rows = reader.outline.parts.iter().rev().take(2).any(|part| part.rows.is_some());
        let described =
            || if follows_rows { described_kind(sentence, index, |name| reader.is_new(name)) } else { None };
        let drawn = kinds.iter().find(|(of, _)| *of == index).map(|(_, row)| row.clone());
        match drawn.or_else(|| kind_of_query(sentence, index, long_names)).or_else(described) {
            Some(row) if !reader.outline.parts.is_empty() => reader.kind(&row),
            _ => reader.sentence(sentence, index),
        }
    }
    reader.finish()
}

struct Reader<'a> {
    names: &'a dyn Names,
    outline: Outline,
    mentions: Vec<Mention>,
    /// A count that waits for the names that it counts, as after "n integers".
    pending: Option<Item>,
    noun: Option<Noun>,
}

impl Reader<'_> {
    fn kind(&mut self, row: &Row) {
        let Some(part) = self.outline.parts.last_mut() else { return };
        let items = row.items(false);
        if part.kinds.iter().all(|kind| kind[0].literal != items[0].literal) {
            part.kinds.push(items);
        }
    }

    fn is_new(&self, name: &Name) -> bool {
        !self.names.is_index(name)
            && !self.mentions.iter().any(|mention| {
                mention.strength == Strength::Declared
                    && mention.item.name.as_ref().is_some_and(|known| is_same(known, name))
            })
    }

    /// Whether the latest part has values that a sentence before this one gave it.
    fn is_filled(&self, index: usize) -> bool {
        let last = self.outline.parts.len().wrapping_sub(1);
        self.mentions.iter().any(|mention| {
            mention.part == last
                && mention.strength > Strength::Passing
                && mention.item.sentence <= index
                && (mention.item.name.is_some() || mention.item.extent.is_some())
        })
    }

    /// Whether the latest part still waits for its values, as after "Then n lines follow".
    fn is_open(&self, index: usize) -> bool {
        self.outline.parts.last().is_some_and(|part| part.rows.is_some() || !part.is_marked) && !self.is_filled(index)
    }

    fn sentence(&mut self, sentence: &Sentence, index: usize) {
        let has_new_names = sentence.terms.iter().enumerate().any(|(at, term)| {
            sentence.roles[at] == Role::Free
                && matches!(term, Term::List(list) if list.iter().flat_map(Expr::names).any(|name| self.is_new(name)))
        });
        let has_constant = sentence.terms.iter().any(|term| matches!(term, Term::List(list) if list.iter().all(|expr| matches!(expr, Expr::Int(-1 | 0) | Expr::Text(_)))));
        if sentence.has(Meaning::End)
            || (sentence.has(Meaning::Last)
                && !has_new_names
                && (has_constant && (sentence.has(Meaning::Line) || sentence.has(Meaning::Gives))
                    || sentence.has(Meaning::Tests) && !sentence.has(Meaning::Line)))
        {
            self.outline.endings.push(index);
            if !self.outline.parts.is_empty() || !has_new_names {
                return;
            }
        }
        let has_count = sentence.roles.iter().any(|role| matches!(role, Role::Count(_)));
        let gives = sentence.has_any(|meaning| matches!(meaning, Meaning::Gives | Meaning::Consists))
            && !sentence.has_promise();
        let is_open = self.is_open(index);
        let declares = sentence.has(Meaning::Line) && !sentence.has_promise()
            || (gives
                && (has_new_names
                    || (has_count && is_open)
                    || self.outline.parts.is_empty()
                    || sentence.has(Meaning::Ordinal)
                    || sentence.has(Meaning::Tests) && has_count))
            || (has_new_names && self.outline.parts.is_empty());
        // "Two integers n and m are on the first line" has its values before its line.
        let first_line = (0..sentence.terms.len()).find(|at| sentence.meaning(*at) == Some(Meaning::Line));
        let is_value = |at: usize| matches!(&sentence.terms[at], Term::List(list) if sentence.roles[at] == Role::Free && matches!(sentence.meaning_before(at), Some(Meaning::Noun(_) | Meaning::Limit(..))) && list.iter().flat_map(Expr::names).any(|name| self.is_new(name)));
        let mut is_line_begun = first_line.is_none_or(|line| (0..line).any(is_value));
        if declares && is_line_begun && !is_open {
            self.begin_part(index);
        }
        let known = self.mentions.len();
        self.noun = None;
        let mut is_description = false;
        for at in 0..sentence.terms.len() {
            if sentence.meaning(at) == Some(Meaning::Line) && declares && (!is_description || is_marked(sentence, at)) {
                self.line(sentence, index, at, std::mem::take(&mut is_line_begun));
                is_description = false;
            }
            // "첫째 줄에 테스트 케이스의 수가 주어지고, 각 테스트 케이스마다 …" goes on to the next line.
            let begins_tests = sentence.meaning(at) == Some(Meaning::Each)
                && sentence.meaning(at + 1) == Some(Meaning::Tests)
                && sentence.terms[..at].contains(&Term::Phrase(Meaning::Tests));
            if declares && begins_tests && first_line.is_some_and(|line| line < at) && self.outline.parts.len() == 1 {
                self.outline.parts[0].mentions_tests = true;
                self.begin_part(index);
            }
            is_description |= matches!(sentence.terms[at], Term::Sign('—' | '-') | Term::Phrase(Meaning::Means))
                && self.mentions.len() > known
                && sentence.is_english;
            is_description &= !matches!(sentence.roles[at], Role::Count(_))
                || !matches!(sentence.meaning_before(at), Some(Meaning::Gives | Meaning::And));
            self.term(sentence, index, at, declares && !is_description);
        }
        self.flush(index);
        if let Some(part) = self.outline.parts.last_mut().filter(|_| declares) {
            part.mentions_tests |= sentence.has(Meaning::Tests);
            part.noun = part.noun.or(self.noun);
        }
    }

    fn begin_part(&mut self, index: usize) {
        self.outline.parts.push(Part { sentence: index, ..Part::default() });
    }

    fn line(&mut self, sentence: &Sentence, index: usize, at: usize, is_begun: bool) {
        let count_at = (0..at).find(|&earlier| sentence.roles[earlier] == Role::Count(at));
        let rows = count_at.and_then(|count| sentence.value(count)).filter(|rows| *rows != Expr::Int(1));
        // "둘째 줄부터 N+1번째 줄까지" has N rows.
        let is_last_row = at >= 2
            && sentence.meaning(at - 1) == Some(Meaning::Nth)
            && sentence.terms[..at].contains(&Term::Phrase(Meaning::To));
        let last_row =
            if is_last_row { sentence.value(at - 2).and_then(|last| last.split_constant().0.cloned()) } else { None };
        let rows = rows.or(last_row.filter(|rows| rows.names().iter().all(|name| self.names.is_value(name))));
        let is_ordinal = rows.is_none() && is_marked(sentence, at);
        let is_filled = self.is_filled(index);
        let has_names = self.mentions.iter().any(|mention| {
            mention.part + 1 == self.outline.parts.len()
                && mention.item.name.is_some()
                && mention.strength > Strength::Passing
        });
        let goes_on = self.outline.parts.last().is_some_and(|part| {
            let is_this_sentence = part.sentence == index;
            // "첫째 줄에 너비, 둘째 줄에 높이" has no names, and two lines all the same.
            let is_range = sentence.terms[..at].contains(&Term::Phrase(Meaning::To))
                && !sentence.terms[..at].contains(&Term::Phrase(Meaning::Gives));
            match (rows.is_some(), is_ordinal) {
                (true, _) => is_this_sentence && !is_filled && part.rows.is_none(),
                (_, true) => is_this_sentence && !is_filled && is_range,
                _ => is_this_sentence || self.is_open(index) || (part.rows.is_some() && !has_names),
            }
        });
        if !goes_on && !is_begun {
            self.flush(index);
            self.begin_part(index);
        }
        if let Some(part) = self.outline.parts.last_mut() {
            part.is_repeated |= sentence.meaning_before(at) == Some(Meaning::Each)
                || at >= 2 && sentence.meaning(at - 2) == Some(Meaning::Before(Relation::AtMost));
            part.is_marked |= is_ordinal || rows.is_some();
            part.rows = rows.map(Extent::of).or(part.rows.take());
        }
    }

    fn term(&mut self, sentence: &Sentence, index: usize, at: usize, declares: bool) {
        match (&sentence.terms[at], sentence.roles[at]) {
            (_, Role::Count(noun_at))
                if declares && !matches!(sentence.meaning(noun_at), Some(Meaning::Line | Meaning::Tests)) =>
            {
                // "A string of n letters" is one value.
                let is_length = self.noun == Some(Noun::Text)
                    && matches!(noun_of(sentence, noun_at), Some(Noun::Letter | Noun::Digit));
                // "N개의 이름이 주어진다 (2 ≤ N ≤ 20)" gives N itself.
                if let Some(Expr::Name(name)) = sentence.value(at).filter(|_| self.mentions.is_empty()) {
                    self.mention(&Expr::Name(name), index, Strength::Plain);
                } else if is_length && !self.mentions.iter().any(|mention| mention.item.sentence == index) {
                    let extent = sentence.value(at).map(Extent::of);
                    self.pending = Some(Item {
                        sentence: index,
                        noun: Some(Noun::Letter),
                        extent,
                        is_joined: true,
                        ..Item::default()
                    });
                } else if !is_length {
                    self.flush(index);
                    let noun = noun_of(sentence, noun_at).or(self.noun);
                    self.pending = Some(Item {
                        sentence: index,
                        noun,
                        extent: sentence.value(at).map(Extent::of),
                        ..Item::default()
                    });
                }
            }
            (Term::Phrase(Meaning::Noun(_) | Meaning::Class(_)), _) if declares => {
                let noun = noun_of(sentence, at);
                self.noun = if self.noun == Some(Noun::Text) && noun != Some(Noun::Number) { self.noun } else { noun };
            }
            (Term::List(list), Role::Free) if sentence.meaning(at + 1) != Some(Meaning::Nth) => {
                let strength = if declares { strength(sentence, at) } else { Strength::Passing };
                list.iter().for_each(|expr| self.mention(expr, index, strength));
            }
            (Term::Chain(chain), _) => {
                let is_counted = self.pending.as_ref().is_some_and(|pending| pending.name.is_none());
                let follows_noun = declares
                    && chain.relations[0].is_order()
                    && (is_counted
                        || matches!(sentence.meaning_before(at), Some(Meaning::Noun(_) | Meaning::Gives))
                        || !self.is_filled(index)
                            && matches!(sentence.meaning_before(at), Some(Meaning::Filler | Meaning::Tests)));
                let strength = if follows_noun { Strength::Declared } else { Strength::Passing };
                match (&chain.lists[0][..], chain.lists.iter().position(|list| list[..] == [Expr::Dots])) {
                    // "n integers p_1 < p_2 < … < p_n".
                    ([first @ Expr::Name(_)], Some(dots)) if dots + 1 < chain.lists.len() => {
                        self.mention(
                            &Expr::Run(Box::new(first.clone()), Box::new(chain.lists[dots + 1][0].clone())),
                            index,
                            strength,
                        );
                    }
                    _ => chain.lists.iter().flatten().for_each(|expr| self.mention(expr, index, strength)),
                }
            }
            _ => {}
        }
    }

    fn mention(&mut self, expr: &Expr, index: usize, strength: Strength) {
        let (name, run) = match expr {
            Expr::Name(name) => (name.column(), None),
            Expr::Run(first, last) => match (&**first, &**last, expr.generic()) {
                (Expr::Name(first), Expr::Name(last), Expr::Name(generic)) => {
                    (generic, Some(Extent::between(first, last, false)))
                }
                _ => return,
            },
            Expr::Tuple(terms) => return terms.iter().for_each(|term| self.mention(term, index, strength)),
            _ => return,
        };
        let is_beside_scalar = run.is_some()
            && self.mentions.iter().all(|mention| {
                mention.item.extent.is_none() || mention.item.name.as_ref().is_none_or(|known| known.base != name.base)
            })
            && self.mentions.iter().any(|mention| {
                mention.item.name.as_ref().is_some_and(|known| known.base == name.base && known.has_fixed_subscripts())
            });
        // "Each of the next m lines contains two integers u and x" may use a name again.
        let is_in_this_part = |mention: &Mention| {
            mention.part + 1 == self.outline.parts.len()
                && mention.item.name.as_ref().is_some_and(|known| is_same(known, &name))
        };
        let is_declared_again = strength == Strength::Declared
            && self.pending.is_some()
            && !self.names.is_index(&name)
            && !self.mentions.iter().any(is_in_this_part)
            && !self.is_used_as_count(&name);
        // The count of tests t, and later the strings t_i.
        let is_after_count = strength == Strength::Declared
            && !name.subscripts.is_empty()
            && self.outline.parts.len() > 1
            && self
                .mentions
                .iter()
                .filter(|mention| mention.item.name.as_ref().is_some_and(|known| is_same(known, &name)))
                .all(|mention| {
                    mention.part <= 1
                        && mention.part + 1 < self.outline.parts.len()
                        && mention.item.noun != Some(Noun::Letter)
                        && !mention.item.is_indexed()
                        && mention.item.extent.is_none()
                        && mention.item.noun != Some(Noun::Text)
                });
        if !(self.is_new(&name) || is_beside_scalar || is_declared_again || is_after_count)
            || self.outline.parts.is_empty()
        {
            return;
        }
        let strength = if run.is_some() && strength == Strength::Plain { Strength::Declared } else { strength };
        let mut item = Item { sentence: index, name: Some(name), noun: self.noun, ..Item::default() };
        let counted = if strength > Strength::Passing { self.pending.as_mut() } else { None };
        let mut count = None;
        if let Some(pending) = counted {
            item.noun = pending.noun.or(item.noun);
            count = pending.extent.clone().filter(|extent| {
                !extent.count.is_constant() || (item.is_indexed() && extent.count.integer() > Some(4))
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
        self.mentions.push(Mention { part: self.outline.parts.len() - 1, strength, item });
    }

    fn is_used_as_count(&self, name: &Name) -> bool {
        let extents = self
            .pending
            .iter()
            .chain(self.mentions.iter().map(|mention| &mention.item))
            .filter_map(|item| item.extent.as_ref());
        let rows = self.outline.parts.iter().filter_map(|part| part.rows.as_ref());
        extents.chain(rows).any(|extent| extent.count.names().contains(&name))
    }

    /// A count that found no names is of values that have none.
    fn flush(&mut self, index: usize) {
        let Some(item) = self.pending.take().filter(|item| item.name.is_none()) else { return };
        if self.outline.parts.is_empty() {
            self.begin_part(index);
        }
        self.mentions.push(Mention { part: self.outline.parts.len() - 1, strength: Strength::Plain, item });
    }

    /// Gives each name to the line that mentions it most surely.
    fn finish(mut self) -> Outline {
        let in_kinds: Vec<Name> = self.outline.items().filter_map(|item| item.name.clone()).collect();
        for (at, mention) in self.mentions.iter().enumerate() {
            let mut item = mention.item.clone();
            let has_names = self.mentions.iter().any(|other| {
                other.part == mention.part && other.item.name.is_some() && other.strength > Strength::Passing
            });
            if let Some(name) = &item.name {
                let is_better = |(place, other): (usize, &Mention)| {
                    other.item.name.as_ref().is_some_and(|known| {
                        is_same(known, name)
                            && !(known.has_fixed_subscripts() && item.extent.is_some() && item.is_indexed())
                    }) && (other.strength, at) > (mention.strength, place)
                        && (mention.strength < Strength::Declared || other.part == mention.part)
                };
                let is_passing = mention.strength == Strength::Passing;
                let is_elsewhere =
                    is_passing && (in_kinds.iter().any(|known| known.base == name.base) || !self.names.is_value(name));
                if is_elsewhere || self.mentions.iter().enumerate().any(is_better) {
                    continue;
                }
                item.is_doubtful = is_passing || (mention.strength == Strength::Plain && !self.names.is_value(name));
            } else {
                item.is_doubtful = has_names;
            }
            self.outline.parts[mention.part].items.push(item);
        }
        // "n integers each. The j-th of them is v_{i,j}" names them afterwards.
        for part in &mut self.outline.parts {
            if let [unnamed, named] = &mut part.items[..]
                && unnamed.name.is_none()
                && named.is_indexed()
                && named.extent.is_none()
            {
                part.items = vec![Item { name: named.name.take(), is_doubtful: false, ..unnamed.clone() }];
            }
        }
        self.outline
    }
}

/// Whether two mentions are of one variable. `x_1` and `x_2` are two, unless one is of an array.
fn is_same(known: &Name, name: &Name) -> bool {
    let are_both_fixed = known.has_fixed_subscripts() && name.has_fixed_subscripts();
    let is_plain_and_fixed = known.subscripts.is_empty() && name.has_fixed_subscripts()
        || name.subscripts.is_empty() && known.has_fixed_subscripts();
    known.base == name.base && (!are_both_fixed || known == name) && !is_plain_and_fixed
}

/// Whether the word "line" at this position has an ordinal or a count.
fn is_marked(sentence: &Sentence, at: usize) -> bool {
    let is_ordinal = |earlier: usize| match sentence.meaning(earlier) {
        Some(Meaning::Ordinal | Meaning::Last) => true,
        Some(Meaning::Nth) => {
            earlier > 0 && sentence.value(earlier - 1).is_some_and(|value| !matches!(value, Expr::Name(_)))
        }
        _ => false,
    };
    sentence.roles[..at].contains(&Role::Count(at)) && sentence.meaning_before(at) != Some(Meaning::Cardinal(1))
        || (at.saturating_sub(3)..at).any(is_ordinal)
}

fn noun_of(sentence: &Sentence, at: usize) -> Option<Noun> {
    match sentence.meaning(at)? {
        Meaning::Noun(noun) => Some(noun),
        Meaning::Class(" ") => None,
        Meaning::Class(_) => Some(Noun::Letter),
        _ => None,
    }
}

fn strength(sentence: &Sentence, at: usize) -> Strength {
    let is_link = |term: &Term| {
        matches!(
            term,
            Term::List(_) | Term::Sign(',' | ':' | '—' | '-' | '(' | ')') | Term::Chain(_) | Term::Phrase(Meaning::And)
        )
    };
    let start = at - sentence.terms[..at].iter().rev().take_while(|term| is_link(term)).count();
    let is_bounded = matches!(sentence.terms[at + 1..], [Term::Sign('(' | ','), Term::Chain(_), ..]);
    let is_owner = |place: usize| {
        sentence.meaning(place) == Some(Meaning::Of)
            && (place.saturating_sub(2)..place)
                .any(|word| matches!(sentence.meaning(word), Some(Meaning::Measure(Measure::Length))))
    };
    let is_korean_owner = sentence.meaning(at + 1) == Some(Meaning::Of) && !sentence.is_english;
    if is_korean_owner || (!is_bounded && (start.saturating_sub(3)..start).any(is_owner)) {
        Strength::Passing
    } else if is_bounded
        || matches!(sentence.meaning_before(start), Some(Meaning::Noun(_) | Meaning::Limit(..)))
        || sentence.meaning(at + 2) == Some(Meaning::Gives)
    {
        Strength::Declared
    } else {
        Strength::Plain
    }
}
