//! Says in a line what a huge case is like.

use rustc_hash::FxHashSet;

use super::Parameters;
use super::palette::Palette;
use super::shapes::GraphShape;
use crate::format::read::Reader;
use crate::format::shapes::Tree;
use crate::format::spec::{FieldId, Graph, Kind, RepeatId, Shape, Spec, grouped_signed};
use crate::format::walk::{Source, State, Step};
use crate::format::{Format, Input};
use crate::text::{byte_size, count, excerpt, grouped, printable};

/// The most values of a variable that are kept in memory. A pattern is claimed only for a list that was kept whole.
const MOST_KEPT: usize = 2_000_000;
/// More would not fit on a line or two.
const MOST_PHRASES: usize = 8;

impl Format {
    /// The case in a line, such as `n = 200,000; a: 200,000 equal values (1)`.
    pub(crate) fn describe(&self, input: &Input) -> String {
        describe(&self.spec, &self.spec.tokens_of(input.as_str()).unwrap_or_default(), None)
    }
}

/// A recipe's parameters name the shapes that cannot be told from the values at a glance.
pub(super) fn describe(spec: &Spec, text: &str, parameters: Option<&Parameters>) -> String {
    let Ok(reader) = Reader::new(spec, text) else { return byte_size(text.len() as u64) };
    let mut survey = Survey { reader, columns: vec![Column::default(); spec.fields.len()] };
    if State::new(spec).walk(&mut survey).is_err() {
        return byte_size(text.len() as u64);
    }
    let mut phrases: Vec<_> =
        (0..spec.fields.len()).filter_map(|id| phrase(spec, id, &survey.columns, parameters)).collect();
    if phrases.len() > MOST_PHRASES {
        phrases.splice(MOST_PHRASES - 1.., [format!("{} in all", byte_size(text.len() as u64))]);
    }
    printable(phrases.join("; "))
}

/// The values of one field, how many there are, and the least and the highest.
#[derive(Clone, Default)]
struct Column {
    values: Vec<i64>,
    total: u64,
    bounds: Option<(i64, i64)>,
}

struct Survey<'a> {
    reader: Reader<'a>,
    columns: Vec<Column>,
}

impl Source for Survey<'_> {
    fn value(&mut self, state: &State<'_>, field: FieldId, low: i64, high: i64) -> Step<i64> {
        let value = self.reader.value(state, field, low, high)?;
        let column = &mut self.columns[field];
        column.total += 1;
        column.bounds = Some(column.bounds.map_or((value, value), |(least, most)| (least.min(value), most.max(value))));
        if column.values.len() < MOST_KEPT {
            column.values.push(value);
        }
        Ok(value)
    }

    fn literal(&mut self, word: &str) -> Step {
        self.reader.literal(word)
    }
}

fn phrase(spec: &Spec, id: FieldId, columns: &[Column], parameters: Option<&Parameters>) -> Option<String> {
    let (field, column) = (&spec.fields[id], &columns[id]);
    let name = excerpt(&field.name);
    let (least, most) = column.bounds?;
    let show = |value: i64| match field.kind {
        Kind::Integer if value.unsigned_abs() > 999 => grouped_signed(value.into()),
        _ => excerpt(spec.show(id, value)),
    };
    let noun = match field.kind {
        Kind::Vertex(0) => {
            let repeat = *field.path.last()?;
            let Shape::Edges(graph) = &spec.repeats[repeat].shape else { return None };
            return Some(network(repeat, graph, columns, parameters));
        }
        Kind::Letter(_) => "letter",
        Kind::Word(_) => "word",
        Kind::Integer | Kind::Decimal(_) => "value",
        _ => return None,
    };
    if column.total == 1 {
        return Some(format!("{name} = {}", show(least)));
    }
    if least == most {
        return Some(format!("{name}: {} ({})", count(column.total, &format!("equal {noun}")), show(least)));
    }
    let palette = if field.is_size { None } else { parameters.map(|parameters| parameters.sequences[id].palette) };
    let named = match palette {
        Some(Palette::Flood(table)) => Some(table.name().to_owned()),
        Some(Palette::Special(family)) => Some(family.name()),
        Some(Palette::Parents(tree)) => Some(format!("the parents in {}", tree.name())),
        _ => None,
    };
    let is_whole = column.values.len() as u64 == column.total;
    let pattern = named.or_else(|| if is_whole { pattern(&column.values, field.kind == Kind::Integer) } else { None });
    let pattern = pattern.map_or_else(String::new, |pattern| format!(", {pattern}"));
    let range = if field.kind.is_number() {
        format!("from {} to {}", show(least), show(most))
    } else {
        format!("of {} kinds", column.values.iter().collect::<FxHashSet<_>>().len())
    };
    Some(format!("{name}: {} {range}{pattern}", count(column.total, noun)))
}

/// What the values, which are not all equal, have in common.
fn pattern(values: &[i64], are_numbers: bool) -> Option<String> {
    let rises = |values: &[i64]| values.windows(2).take_while(|pair| pair[0] <= pair[1]).count();
    let falls = |values: &[i64]| values.windows(2).take_while(|pair| pair[0] >= pair[1]).count();
    let last = values.len() - 1;
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    let commonest = sorted.chunk_by(|a, b| a == b).map(<[i64]>::len).max()?;
    let divisor = values.iter().fold(0, |divisor, value| num_integer::gcd(divisor, value.unsigned_abs()));
    let period = (2..=(values.len() / 3).min(1000)).find(|&period| values[period..] == values[..values.len() - period]);
    let (hill, valley) = (rises(values), falls(values));
    let pattern = match () {
        // A few values make a pattern by chance.
        _ if values.len() < 5 => return None,
        _ if commonest == last => "all equal but one",
        _ if hill == last => "ascending",
        _ if valley == last => "descending",
        _ if hill + falls(&values[hill..]) == last => "rising and then falling",
        _ if valley + rises(&values[valley..]) == last => "falling and then rising",
        _ if period.is_some() => return period.map(|period| format!("with period {period}")),
        _ if values.iter().eq(values.iter().rev()) => "a palindrome",
        _ if are_numbers && divisor != 1 => return Some(format!("multiples of {}", grouped(divisor))),
        _ if commonest == 1 => "all different",
        _ => return None,
    };
    Some(pattern.to_owned())
}

fn network(repeat: RepeatId, graph: &Graph, columns: &[Column], parameters: Option<&Parameters>) -> String {
    let [from, to] = graph.ends.map(|end| &columns[end]);
    let mut ends: Vec<i64> = from.values.iter().chain(&to.values).copied().collect();
    ends.sort_unstable();
    let degree = ends.chunk_by(|a, b| a == b).map(<[i64]>::len).max().unwrap_or(0) as u64;
    let edges = count(from.total, "edge");
    let is_whole = from.values.len() as u64 == from.total;
    match parameters.map(|parameters| parameters.networks[repeat].shape_for(graph.is)) {
        Some(GraphShape::Tree(Tree::Random)) if !graph.is.tree => format!("a random graph of {edges}"),
        Some(shape) if graph.is.tree || shape == GraphShape::Random => format!("{} of {edges}", shape.name()),
        Some(shape) => format!("{edges} built on {}", shape.name()),
        None if !is_whole => edges,
        None if graph.is.tree && degree <= 2 => format!("a path of {edges}"),
        None if degree == from.total => format!("a star of {edges}"),
        None => format!("{edges}, at most {} at a vertex", grouped(degree)),
    }
}
