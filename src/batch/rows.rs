//! Formats the rows of `cases.csv`. This is the hot path of a fast run, so it allocates nothing.

use crate::Answer;
use crate::corpus::{CellStyle, Item, Label, Origin, omitted, push_answer, push_input};
use crate::judge::Outcome;
use crate::problem::Problem;
use crate::report::row::{CELL_LIMIT, cut};
use crate::report::score::Score;
use crate::text::cell;

pub(crate) struct RowFormat {
    puzzle: String,
    /// The first three cells, unless a case brings its own.
    opening: Vec<u8>,
    solvers: Vec<Vec<u8>>,
    style: CellStyle,
    /// False only where a run from before there were points is resumed.
    pub has_points: bool,
}

fn push_opening(out: &mut Vec<u8>, puzzle: &str, origin: Option<&Origin>) {
    let (profile, seed) = origin.map_or(("", None), |origin| (&origin.profile, Some(origin.seed)));
    for text in [puzzle, profile] {
        cell::push(out, &cell::encode(text.as_bytes()));
        out.push(b',');
    }
    push_number(out, seed);
}

#[inline]
fn push_number(out: &mut Vec<u8>, number: Option<u64>) {
    if let Some(number) = number {
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    out.push(b',');
}

/// What the `score` column shows. A wrong output of another type than the answer is left to
/// `detail`, so that a column of numbers stays one.
#[inline]
pub(super) fn score<'a>(outcome: &'a Outcome, expected: Option<&Answer>) -> Option<&'a Answer> {
    let kind = |answer: &Answer| u8::from(answer.as_integer().is_some()) + u8::from(Score::of(answer).is_some());
    outcome.output.as_ref().filter(|output| !outcome.verdict.is_failure() || kind(output) >= expected.map_or(0, kind))
}

impl RowFormat {
    pub fn new<'a>(problem: &Problem<'_>, origin: Option<&Origin>, solvers: impl Iterator<Item = &'a str>) -> Self {
        let mut opening = Vec::new();
        push_opening(&mut opening, &problem.name, origin);
        let solver_cell = |name: &str| {
            let mut text = vec![b','];
            cell::push(&mut text, &cell::encode(name.as_bytes()));
            text.push(b',');
            text
        };
        Self {
            puzzle: problem.name.clone(),
            opening,
            solvers: solvers.map(solver_cell).collect(),
            style: problem.cell_style(),
            has_points: true,
        }
    }

    /// The cells up to and including `input`, which all of a case's rows share.
    #[inline]
    pub fn push_case(&self, out: &mut Vec<u8>, item: &Item, keep_layout: bool) {
        match &item.label {
            Label::Stored(stored) if stored.origin.is_some() => push_opening(out, &self.puzzle, stored.origin.as_ref()),
            _ => out.extend_from_slice(&self.opening),
        }
        item.label.push(out);
        out.push(b',');
        let (start, input) = (out.len(), item.case.bytes());
        if input.len() <= CELL_LIMIT {
            push_input(out, input, self.style.flat_inputs && !keep_layout);
        }
        if input.len().max(out.len() - start) > CELL_LIMIT {
            out.truncate(start);
            out.extend_from_slice(omitted(input).as_bytes());
        }
    }

    /// The rest of one solver's row.
    #[inline]
    pub fn push_outcome(&self, out: &mut Vec<u8>, solver: usize, outcome: &Outcome, expected: Option<&Answer>) {
        out.extend_from_slice(&self.solvers[solver]);
        out.extend_from_slice(outcome.verdict.as_str().as_bytes());
        out.push(b',');
        let (score, start) = (score(outcome, expected), out.len());
        score.inspect(|score| self.push_answer(out, score));
        out.push(b',');
        if expected == score {
            out.extend_from_within(start..);
        } else {
            expected.inspect(|expected| self.push_answer(out, expected));
            out.push(b',');
        }
        for figure in [outcome.wall_ns, outcome.cpu_ns, outcome.peak_kib] {
            push_number(out, figure);
        }
        if let Some(start) = outcome.start {
            out.extend_from_slice(start.as_str().as_bytes());
        }
        out.push(b',');
        if outcome.cause.is_some() || outcome.assumption.is_some() {
            // What it quotes has its escapes spelled out already, and must not get them twice.
            cell::push_quoted(out, &cut(&cell::encode(&cell::decode(outcome.detail().trim_end())), CELL_LIMIT));
        }
        match (self.has_points, outcome.points) {
            (true, None) => out.extend_from_slice(b",\n"),
            (true, Some(points)) => out.extend_from_slice(format!(",{points}\n").as_bytes()),
            (false, _) => out.push(b'\n'),
        }
    }

    #[inline]
    fn push_answer(&self, out: &mut Vec<u8>, answer: &Answer) {
        let start = out.len();
        push_answer(out, answer, self.style.flat_answers);
        if out.len() - start > CELL_LIMIT {
            out.truncate(start);
            cell::push(out, &cut(&cell::encode_lines(&answer.to_bytes(), self.style.flat_answers), CELL_LIMIT));
        }
    }
}
