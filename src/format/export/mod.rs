//! Exports a format as a standalone validator: one C++ file, which exits 42 for a valid input in the exact layout,
//! and 43 for any other.
//!
//! The format becomes numbered steps, each a C++ condition. `reader.hpp` runs them, and backtracks where one fails.

mod terms;

use self::terms::{formula, list, number};
use super::Format;
use super::expr::Expr;
use super::graph::Properties;
use super::spec::{FieldId, Kind, Node, Part, RepeatId, RuleKind, Shape, Spec};

impl Format {
    pub(crate) fn standalone_validator(&self) -> String {
        let spec = &self.spec;
        let mut writer = Writer { spec, steps: Vec::new(), tables: String::new() };
        writer.nodes(&spec.body);
        writer.step("require(position == input.size(), \"expected the end of the input\") && go_to(-1)".to_owned());
        let mut text = "// An input validator, written by puzzlefuzz from this format:\n".to_owned();
        // The bar keeps a backslash at the end of a line from joining the next to the comment.
        text.extend(self.text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).map(|line| {
            format!("//     {}{}\n", line.trim_end(), if line.trim_end().ends_with(['\\', '/']) { " |" } else { "" })
        }));
        let names = ["FIELDS", "REPEATS", "RULES", "LOGS", "CACHES"];
        let sizes = [spec.fields.len(), spec.repeats.len(), spec.rules.len(), spec.log_count(), spec.caches];
        text += &format!("\nenum {};\n\n", list(names.iter().zip(sizes), |(name, size)| format!("{name} = {size}")));
        if let Some(notation) = &spec.notation {
            text += &format!("#define HAS_NOTATION\n{}\n", notation.translator());
        }
        text += concat!(include_str!("reader.hpp"), include_str!("terms.hpp"));
        text += &format!("{}static bool format_step(int number) {{\n    switch (number) {{\n", writer.tables);
        let steps = writer.steps.iter().enumerate();
        text.extend(steps.map(|(number, step)| format!("    case {number}: return {step};\n")));
        text + "    }\n    return false;\n}\n"
    }
}

/// A string literal.
fn quoted(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(spell)))
}

fn all(parts: Vec<String>) -> String {
    if parts.is_empty() { "true".to_owned() } else { parts.join(" && ") }
}

struct Writer<'s> {
    spec: &'s Spec,
    steps: Vec<String>,
    /// The words, letters and meanings that steps refer to.
    tables: String,
}

impl Writer<'_> {
    /// Adds a step, and gives its number.
    fn step(&mut self, code: String) -> usize {
        self.steps.push(code);
        self.steps.len() - 1
    }

    fn table(&mut self, kind: &str, values: String) -> String {
        let name = format!("table_{}", self.tables.lines().count());
        self.tables += &format!("static const {kind} {name} = {values};\n");
        name
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            let code = match node {
                Node::Field(field) => self.field(*field),
                Node::Literal(word) => format!("read_text({}) && end_token()", quoted(word)),
                Node::EndLine if self.spec.notation.is_some() => continue,
                Node::EndLine => "end_line()".to_owned(),
                Node::Repeat(repeat) => self.repeat(*repeat),
                Node::Branch(field, branches) => self.branch(*field, branches),
                Node::Begin(rule) => format!("begin_rule({rule})"),
                Node::End(id) => {
                    let rule = &self.spec.rules[*id];
                    let RuleKind::Once(values) = &rule.kind else { continue };
                    let name = quoted(&self.spec.fields[rule.fields[0]].name);
                    let message = format!("\"a value that must occur once is missing from \", {name}");
                    let is_there = |value| format!("require(is_taken({id}, key_of({{{value}}})), {message})");
                    all(values.iter().map(is_there).collect())
                }
                Node::Check(id) => {
                    let condition = &self.spec.conditions[*id];
                    let test = terms::condition(self.spec, condition);
                    format!("require({test} != 0, \"this does not hold: \", {})", quoted(&condition.text))
                }
                Node::BeginToken(_) => "begin_token()".to_owned(),
                Node::Piece(text) => format!("read_text({})", quoted(text)),
                Node::BeginPattern => "begin_token() && assign(pattern_start, position)".to_owned(),
                Node::EndToken => "begin_token() && end_token()".to_owned(),
            };
            self.step(code);
        }
    }

    /// Whether this field is a count or length that is known only after the rows of its repeat.
    fn is_open(&self, field: FieldId) -> bool {
        matches!(self.spec.fields[field].kind, Kind::Count | Kind::Length)
            && self.spec.repeats.iter().any(|repeat| repeat.count == Expr::Variable(field))
    }

    fn field(&mut self, id: FieldId) -> String {
        let field = &self.spec.fields[id];
        let computed = field.computed.as_ref().map(|term| terms::term(self.spec, term));
        let [low, high] = [&field.low, &field.high].map(|bound| computed.clone().unwrap_or_else(|| formula(bound)));
        let head = format!("{id}, {}, {low}, {high}", quoted(&field.name));
        let spelling = field.spelling;
        let read_number = |places: u32| {
            let shown = spelling.digits.map_or(places.to_string(), |digits| formula(&Expr::Variable(digits)));
            format!("read_number({head}, {places}, {shown}, {}, {})", spelling.width, spelling.is_joined)
        };
        let read = match &field.kind {
            _ if self.is_open(id) => return format!("leave_open({id}, {low}, {high})"),
            Kind::Integer | Kind::Vertex(_) => read_number(0),
            Kind::Decimal(places) => read_number(*places),
            Kind::Word(words) => {
                let words = self.table("std::vector<std::string>", list(words, |word| quoted(word)));
                format!("read_word({head}, {words})")
            }
            Kind::Letter(letters) => {
                let letters = self.table("Values", list(letters, |&letter| u32::from(letter).to_string()));
                format!("read_letter({head}, {letters})")
            }
            Kind::Pattern => format!("assign(fields[{id}].value, letters_of(text_since(pattern_start)).size())"),
            Kind::Length | Kind::Branch(_) | Kind::Counter | Kind::Count | Kind::Hidden => format!("guess({head})"),
        };
        let is_token = field.kind.is_number() || matches!(field.kind, Kind::Vertex(_) | Kind::Word(_));
        let mut parts = vec![read];
        parts.extend((is_token && !spelling.is_joined).then(|| "end_token()".to_owned()));
        parts.extend(self.after_value(id));
        if field.kind == Kind::Pattern {
            parts.extend(self.after_string(id, "text_since(pattern_start)"));
        }
        all(parts)
    }

    fn take_tuple(&self, rule: usize, name: &str) -> String {
        let member_of = |id: FieldId| if self.spec.fields[id].kind.is_string() { "key" } else { "value" };
        let part = |&id: &FieldId| format!("(long long)fields[{id}].{}", member_of(id));
        format!("take({rule}, key_of({}), {name})", list(&self.spec.rules[rule].fields, part))
    }

    /// The steps that log a field's new value and check it against the rules.
    fn after_value(&mut self, id: FieldId) -> Vec<String> {
        let spec = self.spec;
        let mut parts = Vec::new();
        let field = &spec.fields[id];
        let value = formula(&Expr::Variable(id));
        for series in spec.series_of(id).filter(|series| series.part == Part::Value) {
            let meaning = match &series.meanings[..] {
                [] => value.clone(),
                meanings => format!("{}[{value}]", self.table("Values", list(meanings, i64::to_string))),
            };
            parts.push(format!("append(logs[{}], {meaning})", series.values_log()));
        }
        let name = quoted(&field.name);
        for &rule in &field.rules {
            let take = format!("take({rule}, key_of({{(long long){value}}}), {name})");
            let is_last = spec.rules[rule].fields.last() == Some(&id);
            parts.push(match &spec.rules[rule].kind {
                RuleKind::DistinctTuples | RuleKind::Sum { .. } if !is_last => continue,
                RuleKind::Distinct | RuleKind::DistinctTuples if field.kind.is_string() => continue,
                RuleKind::Distinct => take,
                RuleKind::DistinctTuples => self.take_tuple(rule, &name),
                RuleKind::Sorted { descending, .. } => format!("keep_order({rule}, {value}, {descending}, {name})"),
                RuleKind::Sum { term, limit } => {
                    format!("add_up({rule}, {}, {}, {name})", formula(term), formula(limit))
                }
                RuleKind::Once(values) => {
                    let differs = values.iter().map(|&once| format!("{value} != {}", number(once.into())));
                    format!("(({}) || {take})", all(differs.collect()))
                }
            });
        }
        parts
    }

    /// The same for a whole string, which the C++ expression `text` gives.
    fn after_string(&self, id: FieldId, text: &str) -> Vec<String> {
        let spec = self.spec;
        let mut parts = Vec::new();
        let name = quoted(&spec.fields[id].name);
        for series in spec.series_of(id) {
            match series.part {
                Part::Value => {}
                Part::Letters => parts.push(format!("note_letters(logs[{}], {text})", series.values_log())),
                Part::Text => parts.push(format!("append(logs[{}], text_key({text}))", series.values_log())),
            }
        }
        for &rule in &spec.fields[id].rules {
            match spec.rules[rule].kind {
                RuleKind::Distinct => parts.push(format!("take({rule}, \"text \" + {text}, {name})")),
                RuleKind::DistinctTuples => {
                    parts.push(format!("assign(fields[{id}].key, text_key({text}))"));
                    parts.extend((spec.rules[rule].fields.last() == Some(&id)).then(|| self.take_tuple(rule, &name)));
                }
                _ => {}
            }
        }
        parts
    }

    /// Adds the steps of a choice, and gives the one at which its branches meet.
    fn branch(&mut self, field: FieldId, branches: &[Vec<Node>]) -> String {
        let choice = self.field(field);
        let first = self.step(choice);
        let mut starts = Vec::new();
        let mut exits = Vec::new();
        for nodes in branches {
            starts.push(self.steps.len());
            self.nodes(nodes);
            exits.push(self.step(String::new()));
        }
        let starts = self.table("Values", list(starts, |start| start.to_string()));
        let end = self.steps.len();
        self.steps[first] += &format!(" && go_to({starts}[fields[{field}].value])");
        exits.into_iter().for_each(|exit| self.steps[exit] = format!("go_to({end})"));
        "true".to_owned()
    }

    /// Adds the steps of a repeat, and gives the one that follows its last row.
    fn repeat(&mut self, id: RepeatId) -> String {
        let repeat = &self.spec.repeats[id];
        let open = match repeat.count {
            Expr::Variable(field) if self.is_open(field) => Some(field),
            _ => None,
        };
        let count = format!("most({}, 0)", formula(&repeat.count));
        let index = format!("repeats[{id}].index");
        let fixed = format!("begin_repeat({id}, {count}, {count})");
        let unstated =
            |at| format!("fields[{at}].is_open ? begin_repeat({id}, fields[{at}].low, fields[{at}].high) : ");
        self.step(open.map(unstated).unwrap_or_default() + &fixed);
        let head = self.step(String::new());
        let mut opening = Vec::new();
        let mut closing = Vec::new();
        if let Shape::Counted(counter) = repeat.shape {
            let first = formula(&self.spec.fields[counter].low);
            opening.push(format!("assign(fields[{counter}].value, {first} + {index})"));
        }
        opening.extend(repeat.logs.iter().map(|log| format!("append(logs[{log}], logs[{}].values.size())", log + 1)));
        if !repeat.separator.is_empty() {
            opening.push(format!("(!{index} || read_text({}))", quoted(&repeat.separator)));
        }
        self.step(all(opening));
        self.nodes(&repeat.body);
        if let Shape::Edges(graph) = &repeat.shape {
            let first = number(graph.first_vertex.into());
            closing.extend(graph.ends.map(|end| format!("append(repeats[{id}].edges, fields[{end}].value - {first})")));
        }
        closing.push(format!("assign({index}, {index} + 1) && go_to({head})"));
        let end = self.step(all(closing)) + 1;
        self.steps[head] = format!("next_row({id}, {end})");

        let mut parts = Vec::new();
        if let Some(field) = open {
            let close = format!("assign(fields[{field}].is_open, 0) && assign(fields[{field}].value, {index})");
            let closing = all([vec![close], self.after_value(field)].concat());
            parts.push(format!("(!fields[{field}].is_open || ({closing}))"));
        }
        match &repeat.shape {
            Shape::Letters(length) => {
                parts.extend(self.after_string(*length, &format!("text_since(repeats[{id}].start)")));
                if !self.spec.fields[*length].spelling.is_joined {
                    parts.push(format!("(!{index} || end_token())"));
                }
            }
            Shape::Edges(graph) => {
                let is @ Properties { tree, rooted, simple, connected, acyclic, directed, ordered, .. } = graph.is;
                let flags =
                    [is.allows_loops(), tree, rooted, simple, connected, acyclic, directed, ordered, is.reachable];
                let flags = list(flags, |holds| holds.to_string());
                parts.push(format!("check_graph({id}, {}, {flags})", formula(&graph.vertices)));
            }
            Shape::Plain | Shape::Counted(_) => {}
        }
        all(parts)
    }
}
