//! The ways in which one part of an outline may be laid out. Each costs more as it departs from the statement.

use super::formula::{Expr, Name, Var};
use super::layout::{Field, Layout, Repeat, Step, Variable};
use super::outline::{Extent, Item, Part};
use super::phrases::Noun;

/// What each departure from the statement's words costs. A reading with a smaller total is preferred.
pub(super) mod cost {
    /// The words allow it, though they suggest something else.
    pub const UNUSUAL: u32 = 1;
    /// The words do not say, so the samples must.
    pub const UNSTATED: u32 = 2;
    /// The words seem to say otherwise.
    pub const CONTRARY: u32 = 5;
}

/// Values with no names are separate up to this many on a line, and an array beyond it.
const MAX_SEPARATE: i128 = 6;
/// How many doubtful names of a line are tried in every combination.
const MAX_DOUBTFUL: usize = 3;

/// What the samples show where a part begins.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ahead {
    pub tokens: usize,
    pub lines: usize,
    /// Whether a line that is left has a space and something other than numbers.
    pub has_words: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Shape {
    pub cost: u32,
    pub rows: Option<Extent>,
    pub lines: Vec<Vec<Item>>,
    /// Whether its one value is a whole line.
    pub has_spaces: bool,
}

/// The counts that the values so far could give, each with its cost.
pub(super) fn candidate_counts(layout: &Layout) -> Vec<(u32, Expr)> {
    let mut counts = Vec::new();
    for var in layout.visible().rev().take(6) {
        // A count that is used already is less likely to count something else than one that is not.
        let cost = u32::from(layout.open.iter().any(|open| layout.repeats[*open].count == Some(Expr::Var(var))));
        counts.push((cost, Expr::Var(var)));
        let others = [Expr::Var(var).plus(-1), Expr::Var(var).plus(1), Expr::binary('*', Expr::Int(2), Expr::Var(var))];
        counts.extend(others.into_iter().zip([1, 2, 2]).map(|(count, extra)| (cost + extra, count)));
    }
    counts
}

/// The shapes that cost no more than the allowance, cheapest first.
pub(super) fn shapes(
    part: &Part,
    inherited: Option<&Extent>,
    layout: &Layout,
    ahead: Ahead,
    allowance: u32,
) -> Vec<Shape> {
    let counts = candidate_counts(layout);
    let mut shapes = Vec::new();
    for (doubt, items) in selections(part).into_iter().filter(|(doubt, _)| *doubt <= allowance) {
        let needs_rows = items.iter().any(|item| item.is_indexed() && item.extent.is_none()) || !part.kinds.is_empty();
        let stated = part.rows.as_ref();
        // "The next two lines hold s and t" has one of them on each.
        let is_one_each = items.len() > 1 && stated.is_some_and(|rows| rows.count == Expr::Int(items.len() as i128));
        let mut all_rows = vec![(if stated.is_some() && !is_one_each { cost::CONTRARY } else { 0 }, None)];
        all_rows.extend(stated.into_iter().chain(inherited).map(|rows| (0, Some(rows.clone()))));
        let unstated = match (stated.is_some(), needs_rows) {
            (true, _) => cost::CONTRARY,
            (false, true) => cost::UNUSUAL,
            (false, false) => cost::UNSTATED,
        };
        all_rows.extend(counts.iter().map(|(cost, count)| (unstated + cost, Some(Extent::of(count.clone())))));
        if ahead.lines > 1 {
            all_rows.push((
                unstated + cost::UNSTATED + u32::from(!part.is_marked),
                Some(Extent::of(Expr::Int(ahead.lines as i128))),
            ));
        }
        for (rows_cost, rows) in all_rows.into_iter().filter(|(cost, _)| doubt + cost <= allowance) {
            let mut counts = counts.clone();
            if let Some(rows) = rows.as_ref().filter(|rows| !rows.count.is_constant()) {
                // The rows of a triangle.
                let (row, count) = (Expr::Counter(layout.repeats.len()), &rows.count);
                let remaining = Expr::binary('-', count.clone(), row.clone());
                counts.extend(
                    [row.plus(-1), row.plus(1), remaining.plus(1), remaining, row].map(|count| (cost::UNUSUAL, count)),
                );
            }
            counts.retain(|(cost, _)| doubt + rows_cost + cost < allowance);
            let forms = if part.kinds.is_empty() { forms(part, &items, &counts, ahead) } else { vec![(0, Vec::new())] };
            let shape =
                |(cost, lines)| Shape { cost: doubt + rows_cost + cost, rows: rows.clone(), lines, has_spaces: false };
            shapes.extend(forms.into_iter().map(shape));
            if items.len() <= 1 && part.kinds.is_empty() && ahead.has_words {
                let text = Item { extent: None, ..items.first().cloned().unwrap_or_else(|| unnamed(part)) };
                let cost = if part.may_have_spaces {
                    cost::UNUSUAL
                } else {
                    cost::CONTRARY - 1 - u32::from(text.noun == Some(Noun::Text))
                };
                shapes.push(Shape { has_spaces: true, ..shape((cost, vec![vec![text]])) });
            }
        }
        if part.rows.is_none() {
            shapes.extend(vertical(&items).map(|shape| Shape { cost: shape.cost + doubt, ..shape }));
        }
    }
    shapes.sort_by_key(|shape| shape.cost);
    shapes
}

/// The part's items with each choice of its doubtful ones.
fn selections(part: &Part) -> Vec<(u32, Vec<Item>)> {
    let doubtful: Vec<usize> = (0..part.items.len()).filter(|&at| part.items[at].is_doubtful).collect();
    let has_sure = doubtful.len() < part.items.len();
    let mut choices: Vec<Vec<usize>> = (0..1_usize << doubtful.len().min(MAX_DOUBTFUL))
        .map(|mask| {
            doubtful
                .iter()
                .take(MAX_DOUBTFUL)
                .enumerate()
                .filter(|(bit, _)| mask >> bit & 1 == 1)
                .map(|(_, at)| *at)
                .collect()
        })
        .collect();
    if doubtful.len() > MAX_DOUBTFUL {
        choices.push(doubtful.clone());
    }
    let select = |kept: &[usize]| {
        let items = part.items.iter().enumerate().filter(|(at, item)| !item.is_doubtful || kept.contains(at));
        items.map(|(_, item)| item.clone()).collect::<Vec<_>>()
    };
    let cost = |kept: &Vec<usize>| u32::from(if has_sure { !kept.is_empty() } else { kept.len() < doubtful.len() });
    let mut selections: Vec<(u32, Vec<Item>)> = choices.iter().map(|kept| (cost(kept), select(kept))).collect();
    // A name that was taken for a value of the line may only describe one.
    let sure = select(&[]);
    for left_out in (0..sure.len()).rev().take(4) {
        let mut items = sure.clone();
        let cost = if items.remove(left_out).name.is_some() { cost::CONTRARY - 1 } else { cost::UNSTATED };
        selections.push((cost, items));
    }
    selections
}

fn unnamed(part: &Part) -> Item {
    Item { sentence: part.sentence, noun: part.noun, ..Item::default() }
}

/// The lines that these items may make, within one row.
fn forms(part: &Part, items: &[Item], counts: &[(u32, Expr)], ahead: Ahead) -> Vec<(u32, Vec<Vec<Item>>)> {
    let counted = |item: &Item, count: &Expr| Item { extent: Some(Extent::of(count.clone())), ..item.clone() };
    let mut lines: Vec<(u32, Vec<Item>)> = Vec::new();
    let Some((last, before)) = items.split_last() else {
        if ahead.tokens == 0 {
            return Vec::new();
        }
        let value = unnamed(part);
        let width = Expr::Int(ahead.tokens as i128);
        lines.push((u32::from(ahead.tokens > 1) + u32::from(ahead.tokens > 2), separated(&counted(&value, &width))));
        lines.extend(counts.iter().map(|(cost, count)| (cost::UNUSUAL + cost, vec![counted(&value, count)])));
        lines.push((cost::UNSTATED + 1, vec![value.clone(), counted(&value, &Expr::Name(Name::plain(PREVIOUS)))]));
        lines.push((cost::CONTRARY + 2, vec![counted(&value, &Expr::Name(Name::plain(UNCOUNTED)))]));
        return lines.into_iter().map(|(cost, line)| (cost, vec![line])).collect();
    };
    let with_last = |last: Item| [before, &[last]].concat();
    let is_letters = |item: &Item| item.extent.is_some() && matches!(item.noun, Some(Noun::Letter | Noun::Digit));
    lines.push((u32::from(is_letters(last) && !last.is_joined), items.iter().flat_map(separated).collect()));
    if last.extent.is_some() {
        lines.push((
            if is_letters(last) { 0 } else { cost::UNUSUAL },
            with_last(Item { is_joined: !last.is_joined, ..last.clone() }),
        ));
        lines.push((cost::UNSTATED, with_last(Item { extent: None, is_joined: false, ..last.clone() })));
        if last.noun == Some(Noun::Pair) && last.name.is_none() {
            lines.push((0, [items, &[Item { is_paired: true, ..last.clone() }]].concat()));
        }
    }
    let recount = match &last.extent {
        Some(extent) if extent.count != Expr::Dots => cost::CONTRARY - 1,
        Some(_) => cost::UNUSUAL,
        None => cost::UNSTATED - u32::from(last.is_indexed()),
    };
    let previous = (!before.is_empty()).then(|| (0, Expr::Name(Name::plain(PREVIOUS))));
    for (cost, count) in counts.iter().chain(&previous) {
        lines.push((recount + cost, with_last(counted(last, count))));
        lines.push((cost::CONTRARY - 1 + cost, [items, &[counted(&unnamed(part), count)]].concat()));
    }
    if ahead.tokens > items.len() && items.iter().all(|item| item.extent.is_none()) {
        let missing = Expr::Int((ahead.tokens - items.len()) as i128);
        let others = separated(&counted(&unnamed(part), &missing));
        lines.push((cost::CONTRARY - u32::from(ahead.has_words) * 2, [items, &others].concat()));
        // A letter or a word with no name often leads the numbers.
        lines.push((cost::CONTRARY - u32::from(ahead.has_words), [&others, items].concat()));
        lines.push((cost::CONTRARY - u32::from(last.is_indexed()) * 3, with_last(counted(last, &missing.plus(1)))));
    }
    let mut forms: Vec<_> = lines.into_iter().map(|(cost, line)| (cost, vec![line])).collect();
    let each: Vec<Item> = items.iter().flat_map(separated).collect();
    if each.len() > 1 {
        forms.push((cost::UNUSUAL, each.iter().map(|item| vec![item.clone()]).collect()));
        forms.extend((1..each.len()).map(|cut| (cost::UNSTATED, vec![each[..cut].to_vec(), each[cut..].to_vec()])));
    }
    forms
}

/// "Three integers" with no names are three values, each with its own bounds.
fn separated(item: &Item) -> Vec<Item> {
    match item.extent.as_ref().and_then(|extent| extent.count.integer()) {
        Some(count @ 1..=MAX_SEPARATE) if item.name.is_none() && !item.is_joined => {
            vec![Item { extent: None, ..item.clone() }; count as usize]
        }
        _ => vec![item.clone()],
    }
}

/// An array with each element on a line of its own.
fn vertical(items: &[Item]) -> Option<Shape> {
    let extent = items.first()?.extent.as_ref()?;
    let line: Vec<Item> = items.iter().map(|item| Item { extent: None, ..item.clone() }).collect();
    let is_one_array = items.iter().all(|item| item.extent.as_ref() == Some(extent));
    is_one_array.then(|| Shape {
        cost: cost::UNUSUAL,
        rows: Some(extent.clone()),
        lines: vec![line],
        has_spaces: false,
    })
}

/// Counts that no statement can name: the value just before, and none at all.
const PREVIOUS: &str = "←";
const UNCOUNTED: &str = "*";

/// Builds the steps of one part at the end of a layout.
pub(super) struct Builder<'a> {
    pub layout: &'a mut Layout,
    pub part: usize,
}

impl Builder<'_> {
    /// `None` if a count names what is not there.
    pub fn add(&mut self, part: &Part, shape: &Shape) -> Option<()> {
        if let Some(rows) = &shape.rows {
            self.open(rows)?;
        }
        for line in &shape.lines {
            let fields = self.fields(line, None, shape.has_spaces)?;
            self.layout.steps.push(Step::Line(fields));
        }
        if !part.kinds.is_empty() {
            let kinds = part.kinds.iter().enumerate().map(|(branch, kind)| self.fields(kind, Some(branch), false));
            let kinds = kinds.collect::<Option<_>>()?;
            self.layout.steps.push(Step::OneOf(kinds));
        }
        if shape.rows.is_some() {
            self.layout.close_repeat();
        }
        Some(())
    }

    pub fn open(&mut self, extent: &Extent) -> Option<()> {
        let count = Some(self.resolve(&extent.count, None)?);
        self.layout.open_repeat(Repeat { count, first: extent.first, is_inline: false, closing_lines: 0 });
        Some(())
    }

    fn fields(&mut self, items: &[Item], branch: Option<usize>, has_spaces: bool) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for item in items {
            if let Some(word) = &item.literal {
                fields.push(Field::Literal(word.clone()));
                continue;
            }
            let var = self.layout.variables.len();
            let mut variable = Variable {
                name: item.name.clone(),
                noun: item.noun,
                length: None,
                has_spaces,
                sentence: item.sentence,
                part: self.part,
                step: self.layout.steps.len(),
                repeats: self.layout.open.clone(),
                branch,
            };
            match (&item.extent, fields.last_mut()) {
                (Some(_), Some(Field::Array(repeat, vars))) if item.is_paired => {
                    variable.repeats.push(*repeat);
                    vars.push(var);
                }
                (Some(extent), _) if !item.is_joined => {
                    let is_uncounted = extent.count == Expr::Name(Name::plain(UNCOUNTED));
                    let count = if is_uncounted { None } else { Some(self.resolve(&extent.count, branch)?) };
                    let repeat = self.layout.add_repeat(Repeat {
                        count,
                        first: extent.first,
                        is_inline: true,
                        closing_lines: 0,
                    });
                    variable.repeats.push(repeat);
                    fields.push(Field::Array(repeat, vec![var]));
                }
                (extent, _) => {
                    if let Some(extent) = extent {
                        variable.length = Some(self.resolve(&extent.count, branch)?);
                    }
                    fields.push(Field::Value(var));
                }
            }
            self.layout.variables.push(variable);
        }
        Some(fields)
    }

    /// A count in terms of the variables that can be seen here.
    fn resolve(&self, count: &Expr, branch: Option<usize>) -> Option<Expr> {
        let layout = &*self.layout;
        let name = match count {
            Expr::Name(name) => name,
            Expr::Dots | Expr::Real(_) | Expr::Text(_) | Expr::Run(..) | Expr::Interval(..) => return None,
            _ => return count.map_children(&mut |child| self.resolve(child, branch)),
        };
        let is_in_branch = |var: &Var| {
            branch.is_some()
                && layout.variables[*var].branch == branch
                && layout.variables[*var].step == layout.steps.len()
        };
        let visible: Vec<Var> = layout.visible().chain((0..layout.variables.len()).filter(is_in_branch)).collect();
        let find = |is_match: &dyn Fn(&Name) -> bool| {
            visible
                .iter()
                .rev()
                .find(|var| layout.variables[**var].name.as_ref().is_some_and(is_match))
                .map(|var| Expr::Var(*var))
        };
        let product = || {
            let mut factors = name.base.chars().map(|letter| find(&|known| known.base == letter.to_string()));
            let first = factors.next()??;
            factors.try_fold(first, |product, factor| Some(Expr::binary('*', product, factor?)))
        };
        let counter = || {
            layout
                .open
                .last()
                .filter(|_| matches!(name.base.as_str(), "i" | "j" | "k"))
                .map(|open| Expr::Counter(*open))
        };
        if name.base == PREVIOUS {
            return visible.last().map(|var| Expr::Var(*var));
        }
        (find(&|known| known == name).or_else(|| find(&|known| known.base == name.base)))
            .or_else(|| find(&|known| known.base.eq_ignore_ascii_case(&name.base)))
            .or_else(product)
            .or_else(counter)
    }
}
