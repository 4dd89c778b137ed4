//! Writes a format as a validator that needs nothing of ours: one C++ file, which exits 42 for a valid input in the
//! exact layout, and 43 for any other.
//!
//! The format becomes numbered steps, each a C++ condition. `reader.hpp` runs them, and goes back where one fails.

mod terms;

use self::terms::{formula, list, number};
use super::Format;
use super::condition::Part;
use super::expr::Expr;
use super::spec::{Demand, FieldId, Kind, Node, RepeatId, Shape, Spec};

impl Format {
    pub(crate) fn standalone_validator(&self) -> String {
        let spec = &self.spec;
        let mut writer = Writer { spec, steps: Vec::new(), tables: String::new() };
        writer.nodes(&spec.body);
        writer
            .steps
            .push("require(position == input.size(), \"expected the end of the input\") && go_to(-1)".to_owned());
        let mut text = "// An input validator, written by puzzlefuzz from this format:\n".to_owned();
        // The bar keeps a backslash at the end of a line from joining the next to the comment.
        text.extend(self.text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).map(|line| {
            format!("//     {}{}\n", line.trim_end(), if line.trim_end().ends_with(['\\', '/']) { " |" } else { "" })
        }));
        let logs = spec.series.last().map_or(0, |series| series.values_log() + 1);
        let sizes = [
            ("FIELDS", spec.fields.len()),
            ("REPEATS", spec.repeats.len()),
            ("RULES", spec.rules.len()),
            ("LOGS", logs),
            ("CACHES", spec.caches),
        ];
        text += &format!("\nenum {};\n\n", list(sizes, |(name, size)| format!("{name} = {size}")));
        text += concat!(include_str!("reader.hpp"), include_str!("terms.hpp"));
        text += &format!("{}static bool format_step(int number) {{\n    switch (number) {{\n", writer.tables);
        text.extend(
            writer.steps.iter().enumerate().map(|(number, step)| format!("    case {number}: return {step};\n")),
        );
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
                Node::EndLine => "end_line()".to_owned(),
                Node::Repeat(repeat) => self.repeat(*repeat),
                Node::Branch(field, branches) => self.branch(*field, branches),
                Node::Begin(rule) => format!("begin_rule({rule})"),
                Node::End(id) => {
                    let rule = &self.spec.rules[*id];
                    let (Demand::Once(values), name) = (&rule.demand, quoted(&self.spec.fields[rule.fields[0]].name))
                    else {
                        continue;
                    };
                    let is_there = |value| {
                        format!(
                            "require(is_taken({id}, key_of({{{value}}})), \"a value that must occur once is missing from \", {name})"
                        )
                    };
                    all(values.iter().map(is_there).collect())
                }
                Node::Check(id) => {
                    let condition = &self.spec.conditions[*id];
                    format!(
                        "require({} != 0, \"this does not hold: \", {})",
                        terms::condition(self.spec, condition),
                        quoted(&condition.text)
                    )
                }
                Node::BeginToken(_) => "begin_token()".to_owned(),
                Node::Piece(text) => format!("read_text({})", quoted(text)),
                Node::BeginPattern => "begin_token() && assign(pattern_start, position)".to_owned(),
                Node::EndToken => "begin_token() && end_token()".to_owned(),
            };
            self.step(code);
        }
    }

    /// Whether only the rows of a repeat show this field's value.
    fn is_open(&self, field: FieldId) -> bool {
        matches!(self.spec.fields[field].kind, Kind::Count | Kind::Length)
            && self.spec.repeats.iter().any(|repeat| repeat.count == Expr::Variable(field))
    }

    fn field(&mut self, id: FieldId) -> String {
        let field = &self.spec.fields[id];
        let computed = field.computed.as_ref().map(|term| terms::term(self.spec, term));
        let [low, high] = [&field.low, &field.high].map(|bound| computed.clone().unwrap_or_else(|| formula(bound)));
        let (head, spelling) = (format!("{id}, {}, {low}, {high}", quoted(&field.name)), field.spelling);
        let read_number = |places: u32| {
            let shown = spelling.digits.map_or(places.to_string(), |digits| formula(&Expr::Variable(digits)));
            format!("read_number({head}, {places}, {shown}, {}, {})", spelling.width, spelling.is_joined)
        };
        let (read, is_token) = match &field.kind {
            _ if self.is_open(id) => return format!("leave_open({id}, {low}, {high})"),
            Kind::Integer | Kind::Vertex(_) => (read_number(0), true),
            Kind::Decimal(places) => (read_number(*places), true),
            Kind::Word(words) => {
                let words = self.table("std::vector<std::string>", list(words, |word| quoted(word)));
                (format!("read_word({head}, {words})"), true)
            }
            Kind::Letter(letters) => {
                let letters = self.table("Values", list(letters, |&letter| u32::from(letter).to_string()));
                (format!("read_letter({head}, {letters})"), false)
            }
            Kind::Pattern => {
                (format!("assign(fields[{id}].value, letters_of(text_since(pattern_start)).size())"), false)
            }
            Kind::Length | Kind::Branch(_) | Kind::Counter | Kind::Count | Kind::Hidden => {
                (format!("guess({head})"), false)
            }
        };
        let mut parts = vec![read];
        parts.extend((is_token && !spelling.is_joined).then(|| "end_token()".to_owned()));
        parts.extend(self.after_value(id));
        if field.kind == Kind::Pattern {
            parts.extend(self.after_string(id, "text_since(pattern_start)"));
        }
        all(parts)
    }

    fn take_tuple(&self, rule: usize, name: &str) -> String {
        let part = |&member: &FieldId| {
            format!(
                "(long long)fields[{member}].{}",
                if self.spec.fields[member].kind.is_string() { "key" } else { "value" }
            )
        };
        format!("take({rule}, key_of({}), {name})", list(&self.spec.rules[rule].fields, part))
    }

    /// What the logs and rules do with a field's new value.
    fn after_value(&mut self, id: FieldId) -> Vec<String> {
        let (spec, mut parts) = (self.spec, Vec::new());
        let (field, value) = (&spec.fields[id], formula(&Expr::Variable(id)));
        for series in
            field.series.iter().map(|&series| &spec.series[series]).filter(|series| series.part == Part::Value)
        {
            let meaning = match &series.meanings[..] {
                [] => value.clone(),
                meanings => format!("{}[{value}]", self.table("Values", list(meanings, i64::to_string))),
            };
            parts.push(format!("append(logs[{}], {meaning})", series.values_log()));
        }
        let name = quoted(&field.name);
        for &rule in &field.rules {
            let take = format!("take({rule}, key_of({{(long long){value}}}), {name})");
            parts.push(match &spec.rules[rule].demand {
                Demand::DistinctTuples | Demand::Sum { .. } if spec.rules[rule].fields.last() != Some(&id) => continue,
                Demand::Distinct | Demand::DistinctTuples if field.kind.is_string() => continue,
                Demand::Distinct => take,
                Demand::DistinctTuples => self.take_tuple(rule, &name),
                Demand::Sorted { descending, .. } => format!("keep_order({rule}, {value}, {descending}, {name})"),
                Demand::Sum { term, limit } => format!("add_up({rule}, {}, {}, {name})", formula(term), formula(limit)),
                Demand::Once(values) => {
                    format!(
                        "(({}) || {take})",
                        all(values.iter().map(|&once| format!("{value} != {}", number(once.into()))).collect())
                    )
                }
            });
        }
        parts
    }

    /// The same for a whole string, which the C++ expression `text` gives.
    fn after_string(&self, id: FieldId, text: &str) -> Vec<String> {
        let (spec, mut parts) = (self.spec, Vec::new());
        let (field, name) = (&spec.fields[id], quoted(&spec.fields[id].name));
        for series in field.series.iter().map(|&series| &spec.series[series]) {
            match series.part {
                Part::Value => {}
                Part::Letters => parts.push(format!("note_letters(logs[{}], {text})", series.values_log())),
                Part::Text => parts.push(format!("append(logs[{}], text_key({text}))", series.values_log())),
            }
        }
        for &rule in &field.rules {
            match spec.rules[rule].demand {
                Demand::Distinct => parts.push(format!("take({rule}, \"text \" + {text}, {name})")),
                Demand::DistinctTuples => {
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
        let (first, mut starts, mut exits) = (self.step(choice), Vec::new(), Vec::new());
        for nodes in branches {
            starts.push(self.steps.len());
            self.nodes(nodes);
            exits.push(self.step(String::new()));
        }
        let (starts, end) = (self.table("Values", list(starts, |start| start.to_string())), self.steps.len());
        self.steps[first] += &format!(" && go_to({starts}[fields[{field}].value])");
        exits.into_iter().for_each(|exit| self.steps[exit] = format!("go_to({end})"));
        "true".to_owned()
    }

    /// Adds the steps of a repeat, and gives the one that follows its last row.
    fn repeat(&mut self, id: RepeatId) -> String {
        let repeat = &self.spec.repeats[id];
        let open = if let Expr::Variable(field) = repeat.count {
            Some(field).filter(|&field| self.is_open(field))
        } else {
            None
        };
        let (count, index) = (format!("most({}, 0)", formula(&repeat.count)), format!("repeats[{id}].index"));
        let fixed = format!("begin_repeat({id}, {count}, {count})");
        self.step(match open {
            Some(field) => format!(
                "fields[{field}].is_open ? begin_repeat({id}, fields[{field}].low, fields[{field}].high) : {fixed}"
            ),
            None => fixed,
        });
        let (head, mut opening, mut closing) = (self.step(String::new()), Vec::new(), Vec::new());
        if let Shape::Counted(counter) = repeat.shape {
            opening.push(format!(
                "assign(fields[{counter}].value, {} + {index})",
                formula(&self.spec.fields[counter].low)
            ));
        }
        opening.extend(repeat.logs.iter().map(|log| format!("append(logs[{log}], logs[{}].values.size())", log + 1)));
        opening.extend(
            (!repeat.separator.is_empty()).then(|| format!("(!{index} || read_text({}))", quoted(&repeat.separator))),
        );
        self.step(all(opening));
        self.nodes(&repeat.body);
        if let Shape::Edges(graph) = &repeat.shape {
            closing.extend(graph.ends.map(|end| {
                format!("append(repeats[{id}].edges, fields[{end}].value - {})", number(graph.first_vertex.into()))
            }));
        }
        closing.push(format!("assign({index}, {index} + 1) && go_to({head})"));
        let end = self.step(all(closing)) + 1;
        self.steps[head] = format!("next_row({id}, {end})");

        let mut parts = Vec::new();
        if let Some(field) = open {
            let close = format!("assign(fields[{field}].is_open, 0) && assign(fields[{field}].value, {index})");
            parts.push(format!(
                "(!fields[{field}].is_open || ({}))",
                all([vec![close], self.after_value(field)].concat())
            ));
        }
        match &repeat.shape {
            Shape::Letters(length) => {
                parts.extend(self.after_string(*length, &format!("text_since(repeats[{id}].start)")));
                parts.extend(
                    (!self.spec.fields[*length].spelling.is_joined).then(|| format!("(!{index} || end_token())")),
                );
            }
            Shape::Edges(graph) => {
                let is = graph.is;
                let properties = [
                    is.allows_loops(),
                    is.tree,
                    is.rooted,
                    is.simple,
                    is.connected,
                    is.acyclic,
                    is.directed,
                    is.ordered,
                    is.reachable,
                ];
                parts.push(format!(
                    "check_graph({id}, {}, {})",
                    formula(&graph.vertices),
                    list(properties, |holds| holds.to_string())
                ));
            }
            Shape::Plain | Shape::Counted(_) => {}
        }
        all(parts)
    }
}
