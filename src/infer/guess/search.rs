//! Finds the cheapest layout that fits every example, by a best-first search over partial layouts.
//!
//! All examples are read in step. A repeat of several lines is guessed from its first round, and tested on
//! the others when it is closed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::layout::{Cell, Count, Cursor, Examples, Formula, Item, Loop, NOT_A_NUMBER, Node, Reader, Term, Var};
use super::propose::{self, FIXED_COUNT, LINE, LOOP, Proposal, Scope, UNSTATED_COUNT, VALUE};

/// The search's budget, in tokens read.
const FUEL: usize = 8_000_000;
const FUEL_A_TOKEN: usize = 30;
/// What a proposal, and a state, cost in fuel besides their tokens.
const TRIAL_FUEL: usize = 40;
const STATE_FUEL: usize = 2000;
const MAX_VARIABLES: usize = 60;
const MAX_KINDS: usize = 12;
/// The cost of a variable that is sometimes a number and sometimes a word.
const MIXED: f32 = 9.0;
const CLOSING_LINE: f32 = 4.5;

#[derive(Clone)]
struct State {
    nodes: Vec<Node>,
    scope: Scope,
    cursors: Vec<Cursor>,
    cost: f32,
    /// The repeat whose body this is, and the state before it.
    outer: Option<(Loop, Rc<State>)>,
}

/// Work that waits until nothing cheaper is left.
enum Task {
    Extend(State),
    Repeat(Rc<State>, Count, f32),
}

struct Search<'a> {
    reader: Reader<'a>,
    tasks: Vec<Option<Task>>,
    queue: BinaryHeap<Reverse<(u32, usize)>>,
}

/// The cheapest layout of these examples, unless the budget runs out first.
pub(super) fn layout(examples: &Examples<'_>, cases: &[usize]) -> Option<Vec<Node>> {
    let lines = cases.iter().flat_map(|&case| &examples.lines[examples.cases[case].clone()]);
    let fuel = FUEL + FUEL_A_TOKEN * lines.map(ExactSizeIterator::len).sum::<usize>();
    let reader = Reader { examples, columns: Vec::new(), fuel };
    let mut search = Search { reader, tasks: Vec::new(), queue: BinaryHeap::new() };
    let cursors = cases.iter().map(|&case| Cursor::new(examples.cases[case].clone())).collect();
    search.push(State { nodes: Vec::new(), scope: Scope::default(), cursors, cost: 0.0, outer: None });
    let mut visits = FxHashMap::<_, u32>::default();
    while let Some(Reverse((_, index))) = search.queue.pop() {
        let state = match search.tasks[index].take()? {
            Task::Extend(state) => state,
            Task::Repeat(state, count, cost) => {
                search.repeat(&state, count, cost);
                continue;
            }
        };
        if state.outer.is_none() && state.cursors.iter().all(|cursor| cursor.lines.is_empty()) {
            return Some(state.nodes);
        }
        // Many layouts reach the same lines. Only the cheapest go on, and more where later rounds will choose.
        let lines: Vec<usize> = state.cursors.iter().map(|cursor| cursor.lines.start).collect();
        let visits = visits.entry((lines, state.outer.as_ref().map(|outer| outer.0))).or_default();
        *visits += 1;
        // Once the fuel is spent, a finished layout may still be waiting in the queue.
        if *visits <= if state.outer.is_some() { 24 } else { 3 } && search.burn(STATE_FUEL) {
            search.expand(&Rc::new(state));
        }
    }
    None
}

impl Search<'_> {
    fn burn(&mut self, fuel: usize) -> bool {
        self.reader.fuel = self.reader.fuel.saturating_sub(fuel);
        self.reader.fuel > 0
    }

    fn push(&mut self, state: State) {
        let is_done = state.outer.is_none() && state.cursors.iter().all(|cursor| cursor.lines.is_empty());
        // Any further step costs at least a line.
        self.queue(state.cost + if is_done { 0.0 } else { LINE + VALUE }, Task::Extend(state));
    }

    fn queue(&mut self, cost: f32, task: Task) {
        // Costs are never negative, so their bits are in the same order.
        self.queue.push(Reverse((cost.to_bits(), self.tasks.len())));
        self.tasks.push(Some(task));
    }

    fn expand(&mut self, state: &Rc<State>) {
        if let Some((repeat, outer)) = &state.outer
            && !matches!(state.nodes[..], [] | [Node::Line(_)])
        {
            self.add_repeat(outer, *repeat, state.nodes.clone(), state.scope.next, state.cost - outer.cost);
        }
        if state.scope.next > MAX_VARIABLES || (state.outer.is_some() && state.nodes.len() >= 8) {
            return;
        }
        for Proposal { items, scope, cost } in propose::lines(self.reader.examples, &state.cursors, &state.scope, 0) {
            self.add(state, vec![Node::Line(items)], scope, cost);
        }
        for (count, cost) in self.counts(state) {
            self.queue(state.cost + LOOP + cost + LINE + VALUE, Task::Repeat(Rc::clone(state), count, LOOP + cost));
        }
    }

    /// The counts that a repeat could have here.
    fn counts(&self, state: &State) -> Vec<(Count, f32)> {
        let (examples, is_top) = (self.reader.examples, state.outer.is_none());
        let mut terms = state.scope.terms(is_top);
        terms.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (mut counts, mut seen) = (Vec::new(), Vec::new());
        for (term, cost) in terms {
            let rounds = |cursor: &Cursor| cursor.count(term).filter(|&rounds| rounds <= cursor.lines.len());
            let Some(rounds) = state.cursors.iter().map(rounds).collect::<Option<Vec<_>>>() else { continue };
            // Formulas that agree in the first round of a repeat may differ in a later one.
            if !(is_top && cost > 1.0 && seen.contains(&rounds)) {
                counts.push((Count::Stated(term), cost));
                seen.push(rounds);
            }
        }
        let alike = |cursor: &Cursor| {
            let lines = &examples.lines[cursor.lines.clone()];
            let shape = |line: &std::ops::Range<usize>| (line.len(), examples.values[line.start] == NOT_A_NUMBER);
            lines.iter().take(1000).take_while(|line| shape(line) == shape(&lines[0])).count()
        };
        let run = state.cursors.iter().map(alike).min().unwrap_or(0) as i64;
        // A line that states how many follow it is not one of them.
        let is_header = |cursor: &Cursor| examples.values[self.reader.tokens(cursor)].contains(&(run - 1));
        let cost = FIXED_COUNT + if state.cursors.iter().all(is_header) { 10.0 } else { 0.0 };
        // Words of one length, one to a line, are a grid. As separate lines they would each get their own length.
        let is_grid = |cursor: &Cursor| {
            let rows = &examples.lines[cursor.lines.clone()][..run as usize];
            let width = |row: &std::ops::Range<usize>| examples.words[row.start].len();
            rows.iter().all(|row| {
                row.len() == 1 && examples.values[row.start] == NOT_A_NUMBER && width(row) == width(&rows[0])
            })
        };
        let cost = if state.cursors.iter().all(is_grid) { FIXED_COUNT - LINE } else { cost };
        counts.extend((3.max(run - 1)..=run).map(|rows| (Count::Stated(Term(Formula::Zero, rows)), cost)));
        if is_top && state.cursors.iter().all(|cursor| !cursor.lines.is_empty()) {
            counts.push((Count::Until(0), UNSTATED_COUNT + 4.0 * state.cursors.len().min(4) as f32 - 10.0));
            counts.extend(self.closing_line(state).map(|_| (Count::Until(1), CLOSING_LINE)));
        }
        counts
    }

    /// The line that ends every example, if it looks like a mark such as `0 0` or `END`.
    fn closing_line(&self, state: &State) -> Option<Node> {
        let Examples { words, lines, .. } = self.reader.examples;
        let last = |cursor: &Cursor| Some(&words[lines[cursor.lines.clone().next_back()?].clone()]);
        let line = last(&state.cursors[0])?;
        let is_mark = |word: &&str| {
            ["0", "-1", "0.0", "#", "*", ".", "$", "end", "eof", "endofinput"].contains(&&*word.to_lowercase())
        };
        let only_ends = |cursor: &Cursor| {
            let mut earlier = lines[cursor.lines.clone()].iter().rev().skip(1).take(1000);
            last(cursor) == Some(line) && earlier.all(|other| words[other.clone()] != *line)
        };
        (line.len() <= 8 && line.iter().all(is_mark) && state.cursors.iter().all(only_ends))
            .then(|| Node::Line(line.iter().map(|&word| Item::Literal(word.to_owned())).collect()))
    }

    /// Tries every body of one line, and opens a longer one.
    fn repeat(&mut self, state: &Rc<State>, count: Count, cost: f32) {
        if !self.burn(STATE_FUEL) {
            return;
        }
        let (repeat, scope) = state.scope.enter(count);
        let rounds = |cursor: &Cursor| match count {
            Count::Stated(term) => cursor.count(term).unwrap_or(0),
            Count::Until(left) => cursor.lines.len() - left,
        };
        let mut cursors: Vec<Cursor> = state.cursors.iter().filter(|cursor| rounds(cursor) > 0).cloned().collect();
        cursors.iter_mut().for_each(|cursor| cursor.set(repeat.counter, 1));
        if cursors.is_empty() {
            return;
        }
        for line in propose::lines(self.reader.examples, &cursors, &scope, 0) {
            self.add_repeat(state, repeat, vec![Node::Line(line.items)], line.scope.next, cost + line.cost);
        }
        let rows: Vec<_> = cursors.iter().map(|cursor| (cursor, rounds(cursor))).collect();
        if let Some((node, next, kinds_cost)) = self.one_of(&rows, &scope, !state.nodes.is_empty()) {
            self.add_repeat(state, repeat, vec![node], next, cost + kinds_cost);
        }
        let is_plain = matches!(count, Count::Until(_) | Count::Stated(Term(Formula::Times(1, _), 0)));
        // Most rounds of a longer body take two lines or more, and one round alone shows no repeat.
        let has_room =
            |cursor: &Cursor| matches!(count, Count::Until(_)) || 3 * rounds(cursor) <= 2 * cursor.lines.len();
        let is_worth =
            cursors.iter().all(has_room) && (state.nodes.len() == 1 || cursors.iter().any(|cursor| rounds(cursor) > 1));
        if is_plain && is_worth && state.outer.as_ref().is_none_or(|outer| outer.1.outer.is_none()) {
            let outer = Some((repeat, Rc::clone(state)));
            self.push(State {
                nodes: Vec::new(),
                scope,
                cursors,
                cost: state.cost + cost + if state.outer.is_some() { 5.0 } else { 1.0 },
                outer,
            });
        }
    }

    /// Describes each cursor's next rows as queries, whose first token gives their kind.
    fn one_of(&mut self, rows: &[(&Cursor, usize)], scope: &Scope, follows: bool) -> Option<(Node, Var, f32)> {
        let examples = self.reader.examples;
        let mut kinds: Vec<(&str, Vec<Cursor>)> = Vec::new();
        let (mut widths, mut changes, mut is_ascending) = ([usize::MAX, 0], 0, true);
        for (cursor, rounds) in rows {
            let mut previous = "";
            for line in cursor.lines.clone().take(*rounds) {
                let tokens = &examples.lines[line];
                let (word, value) = (examples.words[tokens.start], examples.values[tokens.start]);
                let is_word = value == NOT_A_NUMBER && !word.contains(['"', '\'', ',']);
                let known = kinds.iter().position(|kind| kind.0 == word).unwrap_or(kinds.len());
                if !(is_word || (0..=MAX_KINDS as i64).contains(&value)) || known == MAX_KINDS || !self.burn(4) {
                    return None;
                }
                if known == kinds.len() {
                    kinds.push((word, Vec::new()));
                }
                if kinds[known].1.len() < 20 {
                    kinds[known].1.push(Cursor { lines: line..line + 1, values: cursor.values.clone() });
                }
                widths = [widths[0].min(tokens.len()), widths[1].max(tokens.len())];
                (changes, is_ascending) = (changes + 1, is_ascending && previous <= word);
                previous = word;
            }
        }
        kinds.sort_by(|a, b| natord::compare(a.0, b.0));
        let (mut lines, mut next, mut cost) = (Vec::new(), scope.next, 5.0);
        for (word, cursors) in &kinds {
            let mut proposals = propose::lines(examples, cursors, &Scope { next, ..scope.clone() }, 1);
            proposals.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            let line = proposals.into_iter().filter(|line| line.cost < UNSTATED_COUNT).find_map(|mut line| {
                line.items.insert(0, Item::Literal((*word).to_owned()));
                self.read(&[Node::Line(line.items.clone())], cursors).map(|_| line)
            })?;
            (next, cost) = (line.scope.next, cost + 1.0 + line.cost / 2.0);
            lines.push(line.items);
        }
        // Queries of one width also fit a plain line, but each kind has bounds of its own.
        let are_codes = kinds.iter().all(|kind| !matches!(kind.0.parse(), Ok(4_i64..)));
        if follows
            && widths[0] == widths[1]
            && widths[0] >= 3
            && are_codes
            && !is_ascending
            && changes >= 3 * kinds.len()
        {
            cost = LINE + VALUE * widths[0] as f32 - 0.5;
        }
        (kinds.len() > 1 && widths[1] > 1).then_some((Node::OneOf(lines), next, cost))
    }

    fn add_repeat(&mut self, state: &State, repeat: Loop, body: Vec<Node>, next: Var, cost: f32) {
        let mut nodes = vec![Node::Repeat(repeat, body)];
        nodes.extend((repeat.count == Count::Until(1)).then(|| self.closing_line(state)).flatten());
        let mut scope = Scope { next, ..state.scope.clone() };
        scope.spend(repeat.count);
        self.add(state, nodes, scope, cost);
    }

    /// Queues the state with these nodes added, if they fit.
    fn add(&mut self, state: &State, nodes: Vec<Node>, mut scope: Scope, cost: f32) {
        let Some(cursors) = self.read(&nodes, &state.cursors) else { return };
        let has_moved = cursors.iter().zip(&state.cursors).any(|(after, before)| after.lines != before.lines);
        if !has_moved || !self.burn(TRIAL_FUEL * (cursors.len() + state.nodes.len())) {
            return;
        }
        scope
            .visible
            .retain(|&(var, _)| cursors.iter().all(|cursor| cursor.values.get(var).is_some_and(|&value| value >= 0)));
        let cost = state.cost + cost + self.oddness(&nodes[0], state, scope.next);
        self.push(State {
            nodes: [&state.nodes[..], &nodes].concat(),
            scope,
            cursors,
            cost,
            outer: state.outer.clone(),
        });
    }

    fn read(&mut self, nodes: &[Node], cursors: &[Cursor]) -> Option<Vec<Cursor>> {
        self.burn(TRIAL_FUEL);
        self.reader.columns.iter_mut().for_each(Vec::clear);
        let read = |cursor: &Cursor| {
            let mut cursor = cursor.clone();
            self.reader.block(nodes, &mut cursor).map(|()| cursor)
        };
        cursors.iter().map(read).collect()
    }

    /// The cost of what the node's variables, just read, turned out to hold.
    fn oddness(&self, node: &Node, state: &State, next: Var) -> f32 {
        let (words, columns) = (&self.reader.examples.words, &self.reader.columns);
        let columns = columns.get(state.scope.next..next.min(columns.len())).unwrap_or_default();
        let is_mixed = |column: &&Vec<Cell>| {
            let is_word = |at: usize| !words[at].contains(|letter: char| letter.is_ascii_digit());
            column.iter().any(|cell| cell.value != NOT_A_NUMBER)
                && column.iter().any(|cell| cell.value == NOT_A_NUMBER && is_word(cell.at))
        };
        // Where `n` and `m` are equal, rows of vertices are counted by the second.
        let counts_vertices = matches!((node, columns), (Node::Repeat(Loop { count: Count::Stated(term), .. }, _), [rounds, from, to, ..])
            if state.scope.visible.first().is_some_and(|first| *term == Term::of(first.0, 0))
                && from.len() == to.len()
                && from.iter().chain(to).all(|cell| (0..=rounds.len() as i64).contains(&cell.value)));
        // Small letters and then capitals, or the other way round, are two lists that follow each other.
        let changes_case = |column: &&Vec<Cell>| {
            // The counter of an empty last round lies past the last word.
            let is_all = |cell: &Cell, is_letter: fn(&u8) -> bool| {
                words.get(cell.at).is_some_and(|word| word.as_bytes().iter().all(is_letter))
            };
            let is_upper = |cell: &Cell| is_all(cell, u8::is_ascii_uppercase);
            let is_lower = |cell: &Cell| is_all(cell, u8::is_ascii_lowercase);
            let blocks = column.chunk_by(|a, b| is_upper(a) == is_upper(b)).count();
            blocks == 2 * state.cursors.len()
                && column.len() >= 3 * blocks
                && column.iter().all(|cell| is_upper(cell) || is_lower(cell))
        };
        let mixed = MIXED * columns.iter().filter(|column| is_mixed(column) || changes_case(column)).count() as f32;
        mixed + self.coincidence(node) + if counts_vertices { 0.3 } else { 0.0 }
    }

    /// A short array whose length never varies may only happen to match its count.
    fn coincidence(&self, node: &Node) -> f32 {
        let (items, is_row) = match node {
            Node::Line(items) => (items, false),
            Node::Repeat(_, body) => match &body[..] {
                [Node::Line(items)] => (items, true),
                _ => return 0.0,
            },
            Node::OneOf(_) => return 0.0,
        };
        let cost = |item: &Item| {
            let Item::Array(Loop { counter, count: Count::Stated(term) }, _) = item else { return None };
            let rounds = self.reader.columns.get(*counter)?;
            let (longest, runs) =
                (rounds.iter().map(|round| round.value).max()?, rounds.iter().filter(|round| round.value == 1));
            (longest <= 6 && runs.count() * longest as usize == rounds.len() && term.0 != Formula::Zero).then_some(
                match term {
                    Term(Formula::Times(1, _), 0) if items.len() == 1 && !is_row => 0.9,
                    Term(Formula::Times(1, _), 0) => 2.7,
                    _ if is_row => 4.0,
                    _ => 1.5,
                },
            )
        };
        items.iter().filter_map(cost).sum()
    }
}
