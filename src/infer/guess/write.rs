//! Writes a guess in the input language.

use std::collections::BTreeSet;

use super::Guess;
use super::layout::{Count, Formula, Item, Loop, Node, Term, Var};
use super::property::Property;
use super::values::{Kind, Part, span};

/// A line of the format, and the variables whose bounds it gives.
pub(super) struct Line {
    pub text: String,
    pub variables: Vec<Var>,
}

struct Writer<'a> {
    guess: &'a Guess,
    kept: Vec<&'a Property>,
    lines: Vec<Line>,
    depth: usize,
}

pub(super) fn lines(guess: &Guess) -> Vec<Line> {
    let kept = guess.claims.iter().filter(|claim| claim.is_kept).map(|claim| &claim.property).collect();
    let mut writer = Writer { guess, kept, lines: Vec::new(), depth: 0 };
    writer.block(&guess.nodes);
    writer.lines
}

/// A number as a statement would write it.
pub(super) fn number(value: i64, kind: &Kind) -> String {
    let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
    if let Kind::Decimal(digits) = *kind {
        let (unit, width) = (10_u64.pow(digits), digits as usize);
        return format!("{sign}{}.{:0width$}", size / unit, size % unit);
    }
    let power = size.checked_ilog10().unwrap_or(0);
    match (size / 10_u64.pow(power), size % 10_u64.pow(power)) {
        (1, 0) if power >= 4 => format!("{sign}10^{power}"),
        (step, 0) if power >= 5 => format!("{sign}{step}e{power}"),
        _ => value.to_string(),
    }
}

fn class(letters: &BTreeSet<char>) -> String {
    let letters: Vec<char> = letters.iter().copied().collect();
    let follows =
        |a: &char, b: &char| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && *a as u32 + 1 == *b as u32;
    let run = |run: &[char]| match run {
        [first, _, _, .., last] => format!("{first}-{last}"),
        ['-'] => String::new(),
        [special @ (']' | '\\')] => format!("\\{special}"),
        _ => run.iter().collect(),
    };
    format!(
        "[{}{}]",
        letters.chunk_by(follows).map(run).collect::<String>(),
        if letters.contains(&'-') { "-" } else { "" }
    )
}

fn literal(word: &str) -> String {
    if word.bytes().all(|byte| byte.is_ascii_digit()) { word.to_owned() } else { format!("\"{word}\"") }
}

impl Writer<'_> {
    fn push(&mut self, text: String, variables: Vec<Var>) {
        self.lines.push(Line { text: "    ".repeat(self.depth) + &text, variables });
    }

    fn name(&self, var: Var) -> &str {
        &self.guess.variables[var].name
    }

    fn block(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Line(items) => self.line(items),
                Node::Repeat(repeat, body) => {
                    self.rules(Some(repeat.counter), &[]);
                    self.push(self.header(*repeat), self.unstated(*repeat).collect());
                    self.depth += 1;
                    self.block(body);
                    self.depth -= 1;
                    self.list_conditions(repeat.counter);
                }
                Node::OneOf(kinds) => {
                    self.push("one of:".to_owned(), Vec::new());
                    self.depth += 1;
                    kinds.iter().for_each(|kind| self.line(kind));
                    self.depth -= 1;
                }
            }
        }
    }

    fn unstated(&self, repeat: Loop) -> impl Iterator<Item = Var> + use<> {
        matches!(repeat.count, Count::Until(_)).then_some(repeat.counter).into_iter()
    }

    /// The vertices and properties of the graph that this loop gives.
    fn graph(&self, counter: Var) -> Option<(String, Vec<&'static str>)> {
        let (mut vertices, mut words) = (None, Vec::<&str>::new());
        for property in &self.kept {
            if let Property::Graph(repeat, first, last, word) = **property
                && repeat == counter
            {
                vertices = Some(format!("{}{}", if first == 1 { "" } else { "0.." }, self.term(last)));
                words.push(word);
            }
        }
        let has = |word| words.contains(&word);
        let is_needed = |&word: &&str| match word {
            "loopless" => !(has("simple") || has("ordered") || has("acyclic")),
            "acyclic" => !has("ordered"),
            "rooted" => has("tree"),
            "directed" => has("simple"),
            _ => true,
        };
        Some((vertices?, words.iter().copied().filter(is_needed).collect()))
    }

    fn header(&self, repeat: Loop) -> String {
        let (counter, count) = (repeat.counter, self.count(repeat));
        match self.graph(counter) {
            Some((vertices, words)) => {
                let ends = format!("{} {} on {vertices}", self.name(counter + 1), self.name(counter + 2));
                let others: String =
                    words.iter().filter(|&&word| word != "tree").flat_map(|word| [" ", word]).collect();
                if words.contains(&"tree") {
                    format!("tree {ends}{others}:")
                } else {
                    format!("graph {ends} edges {count}{others}:")
                }
            }
            None if self.is_used(counter) => format!("for {} in 1..{count}:", self.name(counter)),
            None => format!("repeat {count}:"),
        }
    }

    fn count(&self, repeat: Loop) -> String {
        match repeat.count {
            Count::Stated(term) => self.term(term),
            Count::Until(_) => self.bounds(repeat.counter).join(".."),
        }
    }

    fn is_used(&self, counter: Var) -> bool {
        let bounds = |var| [0, 1].map(|end| self.terms(var, end));
        self.guess.variables[counter].is_count
            || (0..self.guess.variables.len())
                .flat_map(bounds)
                .flatten()
                .flat_map(Term::variables)
                .any(|used| used == counter)
    }

    fn line(&mut self, items: &[Item]) {
        let (mut parts, mut variables) = (Vec::new(), Vec::<Var>::new());
        for item in items {
            parts.push(match item {
                Item::Literal(word) => literal(word),
                Item::Value(var) => {
                    variables.push(*var);
                    self.value(*var)
                }
                Item::Array(repeat, vars) => {
                    self.rules(Some(repeat.counter), &[]);
                    variables.extend(vars.clone().chain(self.unstated(*repeat)));
                    let values = vars.clone().map(|var| self.value(var)).collect::<Vec<_>>().join(" ");
                    let values = if vars.len() > 1 { format!("({values})") } else { values };
                    let times = if self.is_used(repeat.counter) {
                        format!("for {} in 1..", self.name(repeat.counter))
                    } else {
                        "* ".to_owned()
                    };
                    format!("{values} {times}{}", self.count(*repeat))
                }
            });
        }
        variables.retain(|&var| !self.guess.is_vertex(var));
        self.rules(None, &variables);
        self.push(parts.join(" "), variables.clone());
        for property in self.kept.clone() {
            let condition = match *property {
                Property::Remainder(var, remainder) if variables.contains(&var) => {
                    format!("{} % 2 == {remainder}", self.name(var))
                }
                Property::Prime(var) if variables.contains(&var) => format!("prime({})", self.name(var)),
                Property::Pattern(var, ref pattern) if pattern.is_of_each() && variables.contains(&var) => {
                    pattern.condition(self.name(var), |other| self.name(other))
                }
                _ => continue,
            };
            self.push(format!("where {condition}"), Vec::new());
        }
        for item in items {
            if let Item::Array(repeat, _) = item {
                self.list_conditions(repeat.counter);
            }
        }
    }

    /// The conditions on the whole lists that this loop gives.
    fn list_conditions(&mut self, counter: Var) {
        for property in self.kept.clone() {
            if let Property::Pattern(var, pattern) = property
                && !pattern.is_of_each()
                && !self.guess.is_vertex(*var)
                && self.guess.variables[*var].position.loops.last().is_some_and(|repeat| repeat.counter == counter)
            {
                let condition = pattern.condition(self.name(*var), |other| self.name(other));
                self.push(format!("where {condition}"), Vec::new());
            }
        }
    }

    /// The rules among the rounds of a loop, or with none, about these variables of one line.
    fn rules(&mut self, scope: Option<Var>, line: &[Var]) {
        for property in self.kept.clone() {
            let text = match property {
                Property::Distinct(counter, pair)
                    if pair.len() == 2
                        && pair.iter().any(|&var| self.kept.contains(&&Property::Distinct(*counter, vec![var]))) =>
                {
                    continue;
                }
                Property::Distinct(counter, vars) if scope == Some(*counter) && !self.guess.is_vertex(vars[0]) => {
                    match vars[..] {
                        [first, second] => format!("distinct ({} {})", self.name(first), self.name(second)),
                        _ => format!("distinct {}", self.name(vars[0])),
                    }
                }
                Property::Sorted(counter, var, descending)
                    if scope == Some(*counter) && !self.guess.is_vertex(*var) =>
                {
                    format!("sorted {}{}", self.name(*var), if *descending { " descending" } else { "" })
                }
                Property::Sum(counter, var) if scope == Some(*counter) => {
                    format!(
                        "sum {} <= {}",
                        self.name(*var),
                        number(self.guess.variables[*var].range[1], &Kind::Integer)
                    )
                }
                Property::Once(counter, var, letter)
                    if scope == *counter && (scope.is_some() || line.contains(var)) =>
                {
                    format!("once {letter} in {}", self.name(*var))
                }
                Property::Differ(first, second) if line.contains(second) && !self.guess.is_vertex(*first) => {
                    if self.guess.variables[*second].position.is_in_branch {
                        continue;
                    }
                    format!("distinct {} {}", self.name(*first), self.name(*second))
                }
                _ => continue,
            };
            self.push(text, Vec::new());
        }
    }

    fn value(&self, var: Var) -> String {
        let (name, [low, high]) = (self.name(var), self.bounds(var));
        let begins = self.kept.iter().find_map(|property| match **property {
            Property::Begins(text, first, rest) if text == var => Some((first, rest)),
            _ => None,
        });
        match (&self.guess.variables[var].kind, begins) {
            _ if self.guess.is_vertex(var) => name.to_owned(),
            (_, Some((first, rest))) => {
                let [low, high] = self.guess.variables[var].range.map(|length| length - 1);
                format!("{name}:/[{first}][{rest}]{{{low},{high}}}/")
            }
            (Kind::Text(letters, _), _) if low == high && low == "1" => format!("{name}:{}", class(letters)),
            (Kind::Text(letters, _), _) if low == high => format!("{name}:{}{{{low}}}", class(letters)),
            (Kind::Text(letters, _), _) => format!("{name}:{}{{{low}..{high}}}", class(letters)),
            (Kind::List(list), _) => {
                let separator = &list.separator;
                let bracketed = |item: &str, [least, most]: [&str; 2]| {
                    let count = if least == most { least.to_owned() } else { format!("{least}..{most}") };
                    format!("\"[\" ~ ({item} * {count} sep \"{separator}\") ~ \"]\"")
                };
                let [least, most] = list.values.map(|value| number(value, &Kind::Integer));
                let mut item = format!("{name}:{least}..{most}");
                if let Some([least, most]) = list.inner_lengths.map(|lengths| lengths.map(|length| length.to_string()))
                {
                    item = format!("({})", bracketed(&item, [&least, &most]));
                }
                bracketed(&item, [&low, &high])
            }
            (Kind::Word(words), _) => format!("{name}:{}", words.join("|")),
            (Kind::Joined(parts), _) => {
                let part = |(index, Part { sign, range: [low, high], width }): (usize, &Part)| {
                    let joint = if index == 0 { String::new() } else { format!(" ~ \"{sign}\" ~ ") };
                    format!("{joint}{name}_{}:{low:0width$}..{high:0width$}", index + 1)
                };
                parts.iter().enumerate().map(part).collect()
            }
            _ => format!("{name}:{low}..{high}"),
        }
    }

    /// The lower (0) or upper (1) bounds in other variables that no other bound implies.
    fn terms(&self, var: Var, end: usize) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        for property in self.kept.iter().filter(|_| !self.guess.is_vertex(var)) {
            match (*property, end) {
                (&Property::Equal(of, term), _) if of == var => return vec![term],
                (&Property::AtLeast(of, term), 0) | (&(Property::AtMost(of, term) | Property::Index(of, term)), 1)
                    if of == var && !terms.contains(&term) =>
                {
                    terms.push(term);
                }
                _ => {}
            }
        }
        let is_tighter = |a: i64, b: i64| if end == 0 { a > b } else { a < b };
        let all = terms.clone();
        terms.retain(|term| !all.iter().any(|other| other.0 == term.0 && is_tighter(other.1, term.1)));
        // If r is at least l, a value that is at least r needs no bound in l.
        let through = |other: &Term, term: &Term| matches!(other.0, Formula::Times(1, via) if !is_tighter(0, other.1) && self.guess.is_bounded_by(via, end, *term));
        terms.retain(|term| !all.iter().any(|other| through(other, term)));
        let own = self.guess.bound(var, end);
        terms.retain(|&term| {
            is_tighter(self.guess.interval(term)[1 - end], own) || self.guess.interval(term)[end] == own
        });
        terms
    }

    fn bounds(&self, var: Var) -> [String; 2] {
        let is_equal = self.kept.iter().any(|property| matches!(property, Property::Equal(of, _) if *of == var));
        [0, 1].map(|end| {
            let (terms, own) = (self.terms(var, end), self.guess.bound(var, end));
            let [least, most] = span(terms.iter().map(|&term| self.guess.interval(term)[end]));
            let is_implied = !terms.is_empty() && (is_equal || if end == 0 { most >= own } else { least <= own });
            let mut parts: Vec<String> = terms.iter().map(|&term| self.term(term)).collect();
            parts.extend((!is_implied).then(|| number(own, &self.guess.variables[var].kind)));
            if parts.len() == 1 { parts.concat() } else { format!("{}({})", ["max", "min"][end], parts.join(",")) }
        })
    }

    fn term(&self, Term(formula, plus): Term) -> String {
        let name = |var: Var| {
            if self.guess.variables[var].is_text() {
                format!("len({})", self.name(var))
            } else {
                self.name(var).to_owned()
            }
        };
        let formula = match formula {
            Formula::Zero => return plus.to_string(),
            Formula::Times(1, a) => name(a),
            Formula::Times(factor, a) => format!("{factor}*{}", name(a)),
            Formula::Half(a) => format!("{}/2", name(a)),
            Formula::PowerOfTwo(a) => format!("2^{}", name(a)),
            Formula::Pairs(a) => format!("{0}*({0}-1)/2", name(a)),
            Formula::Product(a, b) => format!("{}*{}", name(a), name(b)),
            Formula::Sum(a, b) => format!("{}+{}", name(a), name(b)),
            Formula::Difference(a, b) => format!("{}-{}", name(a), name(b)),
        };
        if plus == 0 { formula } else { format!("{formula}{plus:+}") }
    }
}
