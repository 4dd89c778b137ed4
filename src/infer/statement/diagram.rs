//! Reads an input that is drawn as lines of names, as AtCoder does: `N M`, `A_1 … A_N`, `⋮`.

use super::formula::{Expr, Name};
use super::outline::{Extent, Item, Part};
use super::parse::Parser;
use super::phrases::Noun;
use super::tokens::{Kind, LongNames, tokens};

/// Names that stand for a whole test or query, which is drawn later.
const PLACEHOLDERS: [&str; 7] = ["case", "test", "testcase", "query", "event", "operation", "op"];
const MAX_LINE_BYTES: usize = 400;

#[derive(Debug, Clone, PartialEq)]
enum Cell {
    Name { name: Name, is_attached: bool },
    Literal(String),
    Dots,
}

/// One line of a drawing.
#[derive(Debug, Clone)]
pub(super) struct Row {
    cells: Vec<Cell>,
    sentence: usize,
}

impl Row {
    /// `None` if the text is prose.
    pub fn parse(text: &str, sentence: usize, long_names: &LongNames, is_preformatted: bool) -> Option<Self> {
        if text.len() > MAX_LINE_BYTES {
            return None;
        }
        let text = text.replace("クエリ", "query").replace("テストケース", "case");
        let mut tokens = tokens(&text, long_names);
        for at in 0..tokens.len() {
            let word = &text[tokens[at].span.clone()];
            let is_indexed = tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Sign('_'));
            let is_short = word.len() <= 2 && (word.len() == 1 || tokens[at].kind == Kind::Word);
            if word.chars().all(|letter| letter.is_ascii_alphabetic()) && (is_preformatted || is_indexed || is_short) {
                tokens[at].kind = Kind::Name(word.to_owned());
            }
        }
        let mut parser = Parser::new(&tokens);
        let mut cells = Vec::new();
        while let Some(token) = tokens.get(parser.at) {
            if let Kind::Sign(sign @ (':' | '⋮' | '.' | '×' | '・' | ',' | '+' | '-' | '?' | '!')) = token.kind {
                parser.at += 1;
                match sign {
                    ',' => {}
                    '+' | '-' | '?' | '!' if cells.is_empty() => cells.push(Cell::Literal(sign.to_string())),
                    _ if cells.iter().all(|cell| *cell == Cell::Dots) => cells.push(Cell::Dots),
                    _ => return None,
                }
                continue;
            }
            cells.push(match parser.primary()? {
                Expr::Name(name) => Cell::Name {
                    name,
                    is_attached: token.is_attached
                        && !matches!(
                            tokens[..parser.at]
                                .iter()
                                .rfind(|earlier| earlier.span.end == token.span.start)
                                .map(|earlier| &earlier.kind),
                            Some(Kind::Sign(','))
                        ),
                },
                Expr::Int(number) => Cell::Literal(number.to_string()),
                Expr::Text(word) if !word.contains(' ') => Cell::Literal(word),
                Expr::Text(inner) if tokens.len() == 1 => return Self::parse(&inner, sentence, long_names, true),
                Expr::Dots => Cell::Dots,
                _ => return None,
            });
        }
        (!cells.is_empty()).then_some(Self { cells, sentence })
    }

    pub fn of_kind(number: i128, names: Vec<Name>, sentence: usize) -> Self {
        let names = names.into_iter().map(|name| Cell::Name { name, is_attached: false });
        Self { cells: [Cell::Literal(number.to_string())].into_iter().chain(names).collect(), sentence }
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        self.cells.iter().filter_map(|cell| if let Cell::Name { name, .. } = cell { Some(name) } else { None })
    }

    /// The different bases of its names, in order.
    fn bases(&self) -> Vec<&str> {
        let mut bases = Vec::new();
        for name in self.names() {
            if !bases.contains(&name.base.as_str()) {
                bases.push(&name.base);
            }
        }
        bases
    }

    fn is_gap(&self) -> bool {
        self.cells.iter().all(|cell| *cell == Cell::Dots)
    }

    pub fn is_test(&self) -> bool {
        self.is_placeholder() && !self.bases()[0].to_lowercase().starts_with(['q', 'e', 'o'])
    }

    pub fn is_placeholder(&self) -> bool {
        matches!(self.bases()[..], [base] if PLACEHOLDERS.contains(&base.to_lowercase().as_str()))
    }

    /// Whether it is one form of a query, such as `1 x y`.
    pub fn is_kind(&self) -> bool {
        matches!(self.cells[0], Cell::Literal(_))
    }

    /// Its values. In a repeat, their subscripts are the repeat's index.
    pub fn items(&self, is_repeated: bool) -> Vec<Item> {
        let dots = self.cells.iter().position(|cell| *cell == Cell::Dots);
        let mut items: Vec<Item> = Vec::new();
        for (at, cell) in self.cells.iter().enumerate() {
            let item = Item { sentence: self.sentence, ..Item::default() };
            let name = match cell {
                Cell::Name { name, .. } => name,
                Cell::Literal(word) => {
                    items.push(Item { literal: Some(word.clone()), ..item });
                    continue;
                }
                Cell::Dots => continue,
            };
            let same: Vec<(usize, &Name, bool)> = (self.cells.iter().enumerate())
                .filter_map(|(place, cell)| match cell {
                    Cell::Name { name: other, is_attached } if other.base == name.base => {
                        Some((place, other, *is_attached))
                    }
                    _ => None,
                })
                .collect();
            let (last_place, last, _) = same[same.len() - 1];
            let is_joined =
                same.len() > 1 && same[1].2 && same[1].0 == at + 1 || same.len() == 2 && same[1].2 && dots.is_some();
            let is_array = same.len() > 1
                && (self.cells[same[0].0..last_place].contains(&Cell::Dots) || same[1..].iter().all(|other| other.2));
            let generic = Some(Name { base: name.base.clone(), subscripts: vec![Expr::Name(Name::plain("i"))] });
            if !is_array {
                let is_element = is_repeated && same.len() == 1 && !name.subscripts.is_empty();
                let column = name.subscripts.last().filter(|_| is_repeated && same.len() > 1);
                let name = match column {
                    Some(column) => Some(Name { base: name.base.clone(), subscripts: vec![column.clone()] }),
                    None if is_element => generic,
                    None => Some(name.clone()),
                };
                items.push(Item { name, ..item });
            } else if same[0].0 == at {
                let is_paired = items.last().is_some_and(|before| before.extent.is_some())
                    && matches!(&self.cells[at - 1], Cell::Name { .. })
                    && dots.is_some_and(|dots| at < dots);
                let extent = Extent::between(name, last, false).or(Some(Extent::of(Expr::Dots)));
                items.push(Item {
                    name: generic,
                    extent,
                    is_paired,
                    is_joined,
                    noun: is_joined.then_some(Noun::Letter),
                    ..item
                });
            }
        }
        items
    }
}

/// The parts of the drawings of an input section. Later drawings show a test, or the forms of a query.
pub(super) fn parts(drawings: &[Vec<Row>], story_kinds: &[Row]) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut later = drawings;
    while let Some((drawing, rest)) = later.split_first() {
        later = rest;
        append(drawing, &mut later, story_kinds, &mut parts);
    }
    parts
}

fn append(rows: &[Row], later: &mut &[Vec<Row>], story_kinds: &[Row], parts: &mut Vec<Part>) {
    let mut at = 0;
    while let Some(row) = rows.get(at) {
        let part = Part { sentence: row.sentence, ..Part::default() };
        let Some((period, end)) = repeat_at(&rows[at..]) else {
            if !row.is_gap() {
                parts.push(Part { items: row.items(false), ..part });
            }
            at += 1;
            continue;
        };
        let repeated = &rows[at..at + end];
        at += end;
        let extent = row
            .names()
            .zip(repeated[end - period].names())
            .find_map(|(first, last)| Extent::between(first, last, true));
        let first_part = parts.len();
        if !row.is_placeholder() {
            // The first rows of a triangle are too short to show their dots.
            let fullest = |offset: usize| {
                let like = repeated.iter().filter(|other| other.bases() == repeated[offset].bases());
                like.clone().find(|other| other.cells.contains(&Cell::Dots)).unwrap_or(&repeated[offset])
            };
            parts.extend((0..period).map(|offset| Part { items: fullest(offset).items(true), ..part.clone() }));
        } else if let Some((test, rest)) = later.split_first().filter(|(drawing, _)| {
            !drawing[0].is_kind()
                && !later.iter().any(|other| other.len() == 1 && other[0].is_kind() && drawing.len() == 1)
        }) {
            *later = rest;
            append(test, later, story_kinds, parts);
        } else {
            let drawn: Vec<&Row> = std::mem::take(later).iter().flatten().filter(|row| row.is_kind()).collect();
            let kinds = if drawn.is_empty() { story_kinds.iter().collect() } else { drawn };
            parts.push(Part { kinds: kinds.iter().map(|kind| kind.items(false)).collect(), ..part });
        }
        match &mut parts[first_part..] {
            [only] if only.rows.is_none() && only.group.is_none() => only.rows = extent,
            group @ [_, ..] => group[0].group = extent.map(|extent| (extent, group.len())),
            [] => {}
        }
    }
}

/// The lines of one round, and all the lines, of a repeat that is drawn at the start of these rows.
fn repeat_at(rows: &[Row]) -> Option<(usize, usize)> {
    let is_indexed = |row: &Row| row.names().any(|name| !name.subscripts.is_empty());
    (1..=4.min(rows.len())).filter(|&period| rows[..period].iter().all(is_indexed)).find_map(|period| {
        let mut shown = 0;
        let is_next = |row: &&Row| {
            let is_like = row.bases() == rows[shown % period].bases();
            shown += usize::from(is_like);
            is_like || row.is_gap()
        };
        let end = rows.iter().take_while(is_next).count();
        let end = rows[..end].iter().rposition(|row| !row.is_gap())? + 1;
        let has_dots = rows[..end].iter().any(|row| row.cells.contains(&Cell::Dots));
        let is_grid = rows[0].cells.iter().any(|cell| matches!(cell, Cell::Name { is_attached: true, .. }));
        let is_long = period == 1 && shown > 4;
        (shown >= 2 * period && shown % period == 0 && (has_dots || is_grid || is_long) && end >= period)
            .then_some((period, end))
    })
}
