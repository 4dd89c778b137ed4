//! Reads an input that is described in sentences: "The first line contains n. Each of the next n lines …".

mod cues;
mod mentions;

use self::cues::{Strength, is_marked, noun_of};
use self::mentions::Mentions;
use super::diagram::Row;
use super::formula::{Chain, Expr, Relation};
use super::headings::Section;
use super::outline::{Extent, Item, Outline, Part};
use super::parse::Term;
use super::phrases::{Meaning, Noun};
use super::queries::{described_kind, kinds_of_query};
use super::sentence::{Role, Sentence};
use super::tokens::LongNames;
use super::wording::Names;

/// `drawn` has the kinds of query that stand on lines of their own, by their sentences.
pub(super) fn outline(
    sentences: &[Sentence],
    drawn: &[(usize, Row)],
    names: &dyn Names,
    long_names: &LongNames,
) -> Outline {
    let mut outline = Outline::default();
    let mut mentions = Mentions::new(names);
    for (index, sentence) in sentences.iter().enumerate().filter(|(_, sentence)| sentence.section == Section::Input) {
        let mut kinds: Vec<Row> = drawn.iter().filter(|(of, _)| *of == index).map(|(_, row)| row.clone()).collect();
        if kinds.is_empty() {
            kinds = kinds_of_query(sentence, index, long_names);
        }
        if kinds.is_empty() && outline.parts.iter().rev().take(2).any(|part| part.rows.is_some()) {
            kinds.extend(described_kind(sentence, index, |name| mentions.is_new(name)));
        }
        match outline.parts.last_mut() {
            Some(part) if !kinds.is_empty() => kinds.iter().for_each(|kind| add_kind(part, kind)),
            _ => Reader { sentence, index, names, outline: &mut outline, mentions: &mut mentions, noun: None }.read(),
        }
    }
    mentions.fill(&mut outline);
    outline
}

fn add_kind(part: &mut Part, row: &Row) {
    let items = row.items(false);
    if part.kinds.iter().all(|kind| kind[0].literal != items[0].literal) {
        part.kinds.push(items);
    }
}

/// Adds one sentence to an outline.
struct Reader<'a, 'n> {
    sentence: &'a Sentence,
    index: usize,
    names: &'a dyn Names,
    outline: &'a mut Outline,
    mentions: &'a mut Mentions<'n>,
    /// The latest noun of the sentence.
    noun: Option<Noun>,
}

impl Reader<'_, '_> {
    /// Whether the latest part has values.
    fn is_filled(&self) -> bool {
        self.mentions.sure_items(&self.outline.parts).any(|item| item.name.is_some() || item.extent.is_some())
    }

    /// Whether the latest part still waits for its values, as after "Then n lines follow".
    fn is_open(&self) -> bool {
        self.outline.parts.last().is_some_and(|part| part.rows.is_some() || !part.is_marked) && !self.is_filled()
    }

    fn has_new_name_at(&self, at: usize) -> bool {
        self.sentence.roles[at] == Role::Free
            && matches!(&self.sentence.terms[at], Term::List(list) if self.mentions.has_new_name(list))
    }

    /// "Then k integers follow", where the latest part has a k that counts nothing yet.
    fn is_awaited_count(&self, at: usize) -> bool {
        let (Role::Count(_), Some(Expr::Name(count))) = (self.sentence.roles[at], self.sentence.value(at)) else {
            return false;
        };
        let parts = &self.outline.parts;
        self.mentions.sure_items(parts).any(|item| item.name.as_ref() == Some(&count))
            && !self.mentions.is_used_as_count(&count, parts)
    }

    /// Whether the sentence says what a line holds, and does not only remark on it.
    fn declares(&self, has_new_names: bool) -> bool {
        let sentence = self.sentence;
        let is_first = self.outline.parts.is_empty();
        let has_count = sentence.roles.iter().any(|role| matches!(role, Role::Count(_)));
        let gives = sentence.has(Meaning::Gives) || sentence.has(Meaning::Consists);
        let has_bounded_value =
            sentence.terms.windows(2).any(|pair| matches!(pair, [Term::Phrase(Meaning::Noun(_)), Term::Chain(_)]));
        let adds_values = has_new_names
            || is_first
            || sentence.has(Meaning::Ordinal)
            || (has_count && (self.is_open() || sentence.has(Meaning::Tests)))
            || (0..sentence.terms.len()).any(|at| self.is_awaited_count(at));
        (!sentence.has_promise() && (sentence.has(Meaning::Line) || (gives && adds_values)))
            || (is_first && (has_new_names || has_bounded_value))
    }

    fn read(mut self) {
        let sentence = self.sentence;
        let has_new_names = (0..sentence.terms.len()).any(|at| self.has_new_name_at(at));
        if sentence.has(Meaning::End) || (!has_new_names && cues::tells_of_last_line(sentence)) {
            self.outline.endings.push(self.index);
            if !self.outline.parts.is_empty() || !has_new_names {
                return;
            }
        }
        let declares = self.declares(has_new_names);
        // "Two integers n and m are on the first line" has its values before its line.
        let first_line = (0..sentence.terms.len()).find(|at| sentence.meaning(*at) == Some(Meaning::Line));
        let is_value = |at: usize| {
            self.has_new_name_at(at)
                && matches!(sentence.meaning_before(at), Some(Meaning::Noun(_) | Meaning::Limit(..)))
        };
        let mut is_line_begun = first_line.is_none_or(|line| (0..line).any(is_value));
        if declares && is_line_begun && !self.is_open() {
            self.begin_part();
        }
        let known = self.mentions.len();
        let mut is_description = false;
        for at in 0..sentence.terms.len() {
            if sentence.meaning(at) == Some(Meaning::Line) && declares && (!is_description || is_marked(sentence, at)) {
                self.line(at, std::mem::take(&mut is_line_begun));
                is_description = false;
            }
            // "첫째 줄에 테스트 케이스의 수가 주어지고, 각 테스트 케이스마다 …" goes on to the next line.
            let begins_tests = sentence.meaning(at) == Some(Meaning::Each)
                && sentence.meaning(at + 1) == Some(Meaning::Tests)
                && sentence.terms[..at].contains(&Term::Phrase(Meaning::Tests));
            if declares && begins_tests && first_line.is_some_and(|line| line < at) && self.outline.parts.len() == 1 {
                self.outline.parts[0].mentions_tests = true;
                self.begin_part();
            }
            is_description |= matches!(sentence.terms[at], Term::Sign('—' | '-') | Term::Phrase(Meaning::Means))
                && self.mentions.len() > known
                && sentence.is_english;
            is_description &= !matches!(sentence.roles[at], Role::Count(_))
                || !matches!(sentence.meaning_before(at), Some(Meaning::Gives | Meaning::And));
            self.term(at, declares && !is_description);
        }
        self.mentions.flush(&mut self.outline.parts);
        if declares && let Some(part) = self.outline.parts.last_mut() {
            part.mentions_tests |= sentence.has(Meaning::Tests);
            part.noun = part.noun.or(self.noun);
        }
    }

    fn begin_part(&mut self) {
        self.outline.parts.push(Part { sentence: self.index, ..Part::default() });
    }

    /// How many lines the word "line" at this position stands for, if several.
    fn rows(&self, at: usize) -> Option<Expr> {
        let sentence = self.sentence;
        let count = (0..at).find(|&earlier| sentence.roles[earlier] == Role::Count(at));
        let counted = count.and_then(|count| sentence.value(count)).filter(|rows| *rows != Expr::Int(1));
        // "둘째 줄부터 N+1번째 줄까지" has N rows.
        let is_last_row = sentence.meaning_before(at) == Some(Meaning::Nth)
            && sentence.terms[..at].contains(&Term::Phrase(Meaning::To));
        if counted.is_some() || !is_last_row {
            return counted;
        }
        let rows = sentence.value(at.checked_sub(2)?)?.split_constant().0?.clone();
        rows.names().iter().all(|name| self.names.is_value(name)).then_some(rows)
    }

    /// Reads the word "line", which may begin a part or go on with the latest.
    fn line(&mut self, at: usize, is_begun: bool) {
        let sentence = self.sentence;
        let rows = self.rows(at);
        let is_ordinal = rows.is_none() && is_marked(sentence, at);
        let goes_on = self.outline.parts.last().is_some_and(|part| {
            let is_this_sentence = part.sentence == self.index;
            if rows.is_some() {
                is_this_sentence && !self.is_filled() && part.rows.is_none()
            } else if is_ordinal {
                // "첫째 줄에 너비, 둘째 줄에 높이" has no names, and two lines all the same.
                let is_range = sentence.terms[..at].contains(&Term::Phrase(Meaning::To))
                    && !sentence.terms[..at].contains(&Term::Phrase(Meaning::Gives));
                is_this_sentence && !self.is_filled() && is_range
            } else {
                let has_names = self.mentions.sure_items(&self.outline.parts).any(|item| item.name.is_some());
                is_this_sentence || self.is_open() || (part.rows.is_some() && !has_names)
            }
        });
        if !goes_on && !is_begun {
            self.mentions.flush(&mut self.outline.parts);
            self.begin_part();
        }
        if let Some(part) = self.outline.parts.last_mut() {
            part.is_repeated |= sentence.meaning_before(at) == Some(Meaning::Each)
                || at >= 2 && sentence.meaning(at - 2) == Some(Meaning::Before(Relation::AtMost));
            part.is_marked |= is_ordinal || rows.is_some();
            part.rows = rows.map(Extent::of).or(part.rows.take());
        }
    }

    fn term(&mut self, at: usize, declares: bool) {
        let sentence = self.sentence;
        match (&sentence.terms[at], sentence.roles[at]) {
            (_, Role::Count(noun_at))
                if declares && !matches!(sentence.meaning(noun_at), Some(Meaning::Line | Meaning::Tests)) =>
            {
                self.count(sentence.value(at), noun_of(sentence, noun_at));
            }
            (Term::Phrase(Meaning::Noun(_) | Meaning::Class(_)), _) if declares => {
                let noun = noun_of(sentence, at);
                if self.noun != Some(Noun::Text) || noun == Some(Noun::Number) {
                    self.noun = noun;
                }
            }
            (Term::List(list), Role::Free) if sentence.meaning(at + 1) != Some(Meaning::Nth) => {
                let strength = if declares { cues::strength(sentence, at) } else { Strength::Passing };
                list.iter().for_each(|expr| self.mention(expr, strength));
            }
            (Term::Chain(chain), _) => self.chain(at, chain, declares),
            _ => {}
        }
    }

    fn count(&mut self, count: Option<Expr>, noun: Option<Noun>) {
        // "A string of n letters" is one value.
        let is_length = self.noun == Some(Noun::Text) && matches!(noun, Some(Noun::Letter | Noun::Digit));
        let item = Item { sentence: self.index, extent: count.clone().map(Extent::of), ..Item::default() };
        match count {
            // "N개의 이름이 주어진다 (2 ≤ N ≤ 20)" gives N itself.
            Some(name @ Expr::Name(_)) if self.mentions.is_empty() => self.mention(&name, Strength::Plain),
            _ if !is_length => {
                self.mentions.flush(&mut self.outline.parts);
                self.mentions.pending = Some(Item { noun: noun.or(self.noun), ..item });
            }
            _ if !self.mentions.has_any_in(self.index) => {
                self.mentions.pending = Some(Item { noun: Some(Noun::Letter), is_joined: true, ..item });
            }
            _ => {}
        }
    }

    fn chain(&mut self, at: usize, chain: &Chain, declares: bool) {
        let is_counted = self.mentions.pending.as_ref().is_some_and(|pending| pending.name.is_none());
        let follows_noun = match self.sentence.meaning_before(at) {
            Some(Meaning::Noun(_) | Meaning::Gives) => true,
            Some(Meaning::Filler | Meaning::Tests) => !self.is_filled(),
            _ => false,
        };
        let is_declared = declares && chain.relations[0].is_order() && (is_counted || follows_noun);
        let strength = if is_declared { Strength::Declared } else { Strength::Passing };
        let after_dots = chain.lists.iter().skip_while(|list| list[..] != [Expr::Dots]).nth(1);
        match (&chain.lists[0][..], after_dots) {
            // "n integers p_1 < p_2 < … < p_n".
            ([first @ Expr::Name(_)], Some(last)) => {
                self.mention(&Expr::Run(Box::new(first.clone()), Box::new(last[0].clone())), strength);
            }
            _ => chain.lists.iter().flatten().for_each(|expr| self.mention(expr, strength)),
        }
    }

    fn mention(&mut self, expr: &Expr, strength: Strength) {
        let blank = Item { sentence: self.index, noun: self.noun, ..Item::default() };
        self.mentions.add(expr, &blank, strength, &self.outline.parts);
    }
}
