//! The slips that people make, as edits to a syntax tree. The five grammars share most names of their nodes.

use tree_sitter::Node;

use super::Family::{self, Boundary, Case, Constant, Modulus, Name, Reset, Statement, Type};
use super::syntax::{Dialect, Walk, children, words};
use super::{Form, numbers};

/// Variables that are taken for each other.
const TWINS: [[&str; 2]; 14] = [
    ["n", "m"],
    ["N", "M"],
    ["n", "k"],
    ["N", "K"],
    ["n", "q"],
    ["i", "j"],
    ["x", "y"],
    ["h", "w"],
    ["H", "W"],
    ["R", "C"],
    ["l", "r"],
    ["u", "v"],
    ["nx", "ny"],
    ["rows", "cols"],
];
const TWIN_FUNCTIONS: [(&str, &str, Family); 4] = [
    ("min", "max", Name),
    ("lower_bound", "upper_bound", Boundary),
    ("bisect_left", "bisect_right", Boundary),
    ("floor", "ceil", Boundary),
];
/// A statement with one of these words reads, prints or sets that up. Every test or none would miss it.
const STREAMS: [&str; 27] = [
    "cin",
    "cout",
    "cerr",
    "scanf",
    "printf",
    "fprintf",
    "puts",
    "putchar",
    "sync_with_stdio",
    "freopen",
    "print",
    "println",
    "write",
    "writeln",
    "flush",
    "close",
    "input",
    "stdin",
    "read",
    "readline",
    "readLine",
    "read_line",
    "read_to_string",
    "nextInt",
    "nextLong",
    "reserve",
    "main",
];
const RESETS: [&str; 6] = ["clear", "memset", "fill", "assign", "reset", "fill_n"];

fn is_atom(node: Node<'_>) -> bool {
    !["binary", "operator", "conditional", "ternary", "assignment", "cast"]
        .iter()
        .any(|part| node.kind().contains(part))
}

impl Walk<'_> {
    /// Adds the mutants of this node itself, and says whether its parts may have more.
    pub(super) fn mutate(&mut self, node: Node<'_>) -> bool {
        if let Some(smaller) = numbers::smaller(self.text(node)).filter(|_| !self.text(node).starts_with('(')) {
            let is_macro = node.kind() == "preproc_arg";
            if is_macro || !["statement", "declarator", "list"].iter().any(|part| node.kind().contains(part)) {
                self.swap(node, Constant, smaller + if is_macro { " " } else { "" });
                return false;
            }
        }
        match node.kind() {
            // The parts of a modulus are no sizes.
            "binary_expression" | "binary_operator" if words(self.text(node)).all(is_number) => return false,
            "binary_expression" | "binary_operator" | "comparison_operator" | "boolean_operator" => {
                _ = self.binary(node)
            }
            "if_statement" | "if_expression" | "elif_clause" | "conditional_expression" | "ternary_expression" => {
                self.condition(node);
            }
            "call_expression" | "call" | "method_invocation" => _ = self.call(node),
            "expression_statement" => _ = self.statement(node),
            "for_statement" | "range_expression" => _ = self.counting_loop(node),
            "identifier" => self.name(node),
            "declaration" | "field_declaration" | "type_definition" | "alias_declaration" | "preproc_def" => {
                self.declaration(node);
            }
            _ => {}
        }
        true
    }

    fn swap(&mut self, node: Node<'_>, family: Family, replacement: impl Into<String>) {
        let form = if node.kind() == "preproc_arg" { Form::Fixed } else { Form::Expression };
        self.add(node, family, form, replacement);
    }

    /// The node's text, fit to be an operand.
    fn operand(&self, node: Node<'_>) -> String {
        if is_atom(node) { self.text(node).to_owned() } else { format!("({})", self.text(node)) }
    }

    fn binary(&mut self, node: Node<'_>) -> Option<()> {
        let [left, right] = children(node)[..] else { return None };
        let sign = self.source[left.end_byte()..right.start_byte()].trim();
        let (a, b) = (self.text(left), self.text(right));
        match sign {
            "<" | ">" => self.swap(node, Boundary, format!("{a} {sign}= {b}")),
            "<=" | ">=" => self.swap(node, Boundary, format!("{a} {} {b}", &sign[..1])),
            "+" | "-" if b == "1" => self.swap(node, Boundary, a),
            "+" if numbers::is_modulus(b) => self.swap(node, Modulus, a),
            "%" if !a.starts_with(['"', '\'']) => self.swap(node, Modulus, a),
            "&&" | "||" | "and" | "or" => [a, b].into_iter().for_each(|kept| self.swap(node, Case, kept)),
            "//" => self.swap(node, Type, format!("int({a} / {b})")),
            "*" | "/" | "<<" | "+" if !a.starts_with(['[', '"', '\'']) => {
                // Only a whole product or sum is narrowed, not each of its steps.
                let is_step = node.parent().is_some_and(|parent| self.field(parent, "operator") == Some(sign));
                let is_output = words(a).any(|word| STREAMS.contains(&word)) || self.text(node).contains(['"', '\'']);
                let narrowed = self.narrowed(self.text(node), sign).filter(|_| !is_step && !is_output)?;
                self.swap(node, Type, narrowed);
            }
            _ => {}
        }
        None
    }

    /// The expression as a narrower type would hold it, if its own may be a wide one.
    fn narrowed(&self, expression: &str, sign: &str) -> Option<String> {
        let is_long = |word: &str| self.wide.contains(word) || (is_number(word) && word.ends_with(['l', 'L']));
        if words(expression).any(|word| self.real.contains(word)) {
            return (sign != "+").then(|| format!("(float)({expression})"));
        }
        match self.dialect {
            _ if sign == "/" => None,
            // Their types are not written down, so sums are narrowed only where they build up.
            Dialect::Python | Dialect::Rust => (sign != "+").then(|| format!("wrap32({expression})")),
            _ if !words(expression).any(is_long) => None,
            // As after `#define int long long`.
            _ if self.wide.contains("int") => Some(format!("(signed)({expression})")),
            _ => Some(format!("(int)({expression})")),
        }
    }

    fn condition(&mut self, node: Node<'_>) {
        let Some(mut test) = node.child_by_field_name("condition").or_else(|| children(node).get(1).copied()) else {
            return;
        };
        if let ("condition_clause" | "parenthesized_expression", &[inner]) = (test.kind(), &children(test)[..]) {
            test = inner;
        }
        let declares = ["condition_clause", "declaration", "let_condition", "let_chain"].contains(&test.kind());
        if declares || self.text(test).contains("__name__") {
            return;
        }
        let [no, yes] = match self.dialect {
            Dialect::C => ["0", "1"],
            Dialect::Python => ["False", "True"],
            _ => ["false", "true"],
        };
        self.swap(test, Case, no);
        self.swap(test, Case, yes);
    }

    fn call(&mut self, node: Node<'_>) -> Option<()> {
        let list = node.child_by_field_name("arguments")?;
        let (callee, arguments) = (&self.source[node.start_byte()..list.start_byte()], children(list));
        let name = words(callee).last().filter(|name| callee.ends_with(name))?;
        let (path, rest) = (&callee[..callee.len() - name.len()], self.text(list));
        for (one, other, family) in TWIN_FUNCTIONS {
            let twin = if name == one { other } else { one };
            let is_known =
                self.dialect != Dialect::C && (self.dialect != Dialect::Python || !path.is_empty() || family == Name);
            if (name == one || name == other) && (is_known || words(self.source).any(|word| word == twin)) {
                self.swap(node, family, format!("{path}{twin}{rest}"));
            }
        }
        let receiver = path.strip_suffix('.').filter(|_| self.dialect == Dialect::Rust);
        match (name, &arguments[..], receiver) {
            ("min" | "max" | "abs", _, Some(receiver)) => self.swap(node, Case, receiver),
            ("min" | "max", &[a, b], _) if b.kind() != "keyword_argument" => {
                [a, b].into_iter().for_each(|kept| self.swap(node, Case, self.operand(kept)));
            }
            ("abs" | "fabs" | "llabs", &[value], _) => self.swap(node, Case, self.operand(value)),
            ("sorted", &[list, ..], _) if path.is_empty() => {
                self.swap(node, Statement, format!("list({})", self.text(list)))
            }
            ("sum", ..) if self.dialect == Dialect::Python => {
                self.swap(node, Type, format!("wrap32({})", self.text(node)))
            }
            ("range", &[end], _) => {
                self.swap(node, Boundary, format!("range({} - 1)", self.operand(end)));
                self.swap(node, Boundary, format!("range(1, {})", self.text(end)));
            }
            ("range", &[start, end], _) => self.shorten(start, end, false),
            _ => {}
        }
        None
    }

    /// Makes a range begin later, and end sooner.
    fn shorten(&mut self, start: Node<'_>, end: Node<'_>, needs_brackets: bool) {
        for (node, sign) in [(start, '+'), (end, '-')] {
            // The rule for `+ 1` has made this one already.
            if !(sign == '-' && self.text(node).replace(' ', "").ends_with("+1")) {
                let moved = format!("{} {sign} 1", self.operand(node));
                self.swap(node, Boundary, if needs_brackets { format!("({moved})") } else { moved });
            }
        }
    }

    fn counting_loop(&mut self, node: Node<'_>) -> Option<()> {
        if let ("range_expression", &[start, end]) = (node.kind(), &children(node)[..]) {
            self.shorten(start, end, true);
            return None;
        }
        let opening = node.child_by_field_name("initializer").or_else(|| node.child_by_field_name("init"))?;
        let first = opening.child_by_field_name("declarator").unwrap_or(opening);
        let start = first.child_by_field_name("value").or_else(|| first.child_by_field_name("right"))?;
        if let Ok(number @ 0..=2) = self.text(start).parse::<u8>() {
            self.swap(start, Boundary, (number + 1).to_string());
        }
        None
    }

    fn statement(&mut self, node: Node<'_>) -> Option<()> {
        let (inner, text) = (*children(node).first()?, self.text(node));
        let is_python = self.dialect == Dialect::Python;
        let stands_alone = if is_python {
            let line_start = self.source[..node.start_byte()].rsplit('\n').next()?;
            line_start.trim().is_empty() && !self.source[node.end_byte()..].trim_start_matches(' ').starts_with(';')
        } else {
            text.ends_with(';') && !text.starts_with("super(")
        };
        let does_work = ["assignment", "call", "invocation", "update"].iter().any(|part| inner.kind().contains(part));
        if !stands_alone || !does_work || words(text).any(|word| STREAMS.contains(&word)) {
            return None;
        }
        let [target, sign, value] =
            ["left", "operator", "right"].map(|name| self.field(inner, name).unwrap_or_default());
        let is_plain = inner.kind().contains("assignment") && matches!(sign, "" | "=");
        // Without a variable's first value, a program would fail every test, or not compile.
        let is_first = if is_python {
            !target.contains('[') && !self.visible.contains(&target)
        } else {
            self.unset.contains(target)
        };
        if is_plain && is_first {
            return None;
        }
        let is_blank = words(value).all(|word| is_number(word) || word.eq_ignore_ascii_case("false"));
        let family = match sign {
            "%=" => Modulus,
            "-=" | "+=" if numbers::is_modulus(value) => Modulus,
            _ if (is_plain && is_blank) || words(text).any(|word| RESETS.contains(&word)) => Reset,
            _ => Statement,
        };
        let (nothing, end) = if is_python { ("pass", "") } else { (";", ";") };
        self.add(node, family, Form::Statement, nothing);
        if matches!(sign, "+=" | "*=") && !is_blank && !text.contains(['"', '\'']) && !value.starts_with('[') {
            let value = self.operand(inner.child_by_field_name("right")?);
            let narrowed = self.narrowed(&format!("{target} {} {value}", &sign[..1]), sign)?;
            self.add(node, Type, Form::Statement, format!("{target} = {narrowed}{end}"));
        }
        None
    }

    fn name(&mut self, node: Node<'_>) {
        let Some(parent) = node.parent() else { return };
        let is_index = match parent.kind() {
            "subscript_argument_list" => true,
            "subscript" | "subscript_expression" | "array_access" | "index_expression" => parent.child(0) != Some(node),
            _ => false,
        };
        let is_operand =
            matches!(self.field(parent, "operator"), Some("<" | "<=" | ">" | ">=" | "==" | "+" | "-" | "*"))
                && parent.kind().starts_with("binary");
        let is_bound = matches!(parent.kind(), "comparison_operator" | "range_expression")
            || parent.parent().is_some_and(|call| self.field(call, "function") == Some("range"));
        let name = self.text(node);
        let twins = TWINS.iter().filter_map(|pair| Some(pair[1 - pair.iter().position(|&one| one == name)?]));
        if let Some(twin) = twins.into_iter().find(|twin| self.visible.contains(twin))
            && (is_index || is_operand || is_bound)
            && !self.is_constant
        {
            self.swap(node, Name, twin);
        }
    }

    /// Gives a wide variable or alias of C or C++ the type `int`.
    fn declaration(&mut self, node: Node<'_>) {
        let kind = node.child_by_field_name(if node.kind() == "preproc_def" { "value" } else { "type" });
        let is_counter = node.parent().is_some_and(|parent| parent.kind() == "for_statement");
        let Some(kind) = kind.filter(|_| self.dialect.is_c() && !is_counter) else { return };
        let text = self.text(kind);
        let is_wide = |word: &&str| self.wide.contains(word) && *word != "int";
        let (Some(first), Some(last)) = (words(text).find(is_wide), words(text).filter(is_wide).last()) else { return };
        let offset = |word: &str| word.as_ptr() as usize - self.source.as_ptr() as usize;
        let span = offset(first)..offset(last) + last.len();
        let is_followed_by_int = self.source[span.end..].starts_with(" int ");
        if !self.source[span.clone()].contains(',') && (node.kind() != "preproc_def" || !text.contains('(')) {
            let narrow = if first.contains("128") {
                "long long"
            } else if self.wide.contains("int") {
                "signed"
            } else {
                "int"
            };
            self.add_span(
                span.start..span.end + 4 * usize::from(is_followed_by_int),
                Type,
                Form::Fixed,
                narrow.to_owned(),
            );
        }
    }
}

fn is_number(word: &str) -> bool {
    word.starts_with(|character: char| character.is_ascii_digit())
}
