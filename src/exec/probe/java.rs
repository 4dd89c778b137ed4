//! Instruments Java by rewriting its source, so that the probe starts warm as the plain build does. No line moves.

use tree_sitter::{Node, Parser};

use super::lines::Lines;

const RUNTIME: &str = include_str!("PuzzlefuzzProbe.java");
const SITES_MARK: &str = "0 /* set by java.rs */";
/// A site's number must fit in the half that [`Lines::of`] reads.
const MOST_SITES: usize = 0xffff;
/// Deeper nodes are left as they are, so that the walk cannot overflow our stack.
const MOST_DEPTH: usize = 200;
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
/// These must stay constant expressions.
const CONSTANT_PLACES: [&str; 3] = ["switch_label", "annotation", "field_declaration"];

struct Rewriter<'s> {
    source: &'s str,
    /// In order of position.
    insertions: Vec<(usize, String)>,
    lines: Lines,
}

/// The instrumented source and its sites' lines. `None` if it does not parse.
pub(super) fn instrument(source: &str) -> Option<(String, Lines)> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok()?;
    let tree = parser.parse(source, None).filter(|tree| !tree.root_node().has_error())?;
    let lines = Lines { of_sites: vec![0], own_block: Vec::new() };
    let mut rewriter = Rewriter { source, insertions: Vec::new(), lines };
    rewriter.visit(tree.root_node(), 0);
    let Rewriter { mut insertions, mut lines, .. } = rewriter;
    insertions.sort_by_key(|&(position, _)| position);
    let mut text = String::new();
    let mut copied = 0;
    for (position, inserted) in insertions {
        text += &source[copied..position];
        text += &inserted;
        copied = position;
    }
    let runtime = RUNTIME.replacen(SITES_MARK, &lines.of_sites.len().to_string(), 1);
    lines.own_block.sort_unstable();
    lines.own_block.dedup();
    (lines.of_sites.len() <= MOST_SITES).then(|| (format!("{text}{}\n{runtime}", &source[copied..]), lines))
}

fn line_of(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

fn is_statement(node: &Node<'_>) -> bool {
    !node.is_extra() && !["switch_label", "explicit_constructor_invocation"].contains(&node.kind())
}

impl Rewriter<'_> {
    fn text(&self, node: Option<Node<'_>>) -> &str {
        node.map_or("", |node| &self.source[node.byte_range()])
    }

    fn insert(&mut self, position: usize, text: impl Into<String>) {
        self.insertions.push((position, text.into()));
    }

    fn site(&mut self, node: Node<'_>) -> usize {
        self.lines.of_sites.push(line_of(node));
        self.lines.of_sites.len() - 1
    }

    fn count_before(&mut self, statement: Node<'_>) {
        let site = self.site(statement);
        self.lines.own_block.push(line_of(statement));
        self.insert(statement.start_byte(), format!("PuzzlefuzzProbe.block({site});"));
    }

    /// Text is inserted on the way down and up, so that what meets at one position nests as the nodes do.
    fn visit(&mut self, node: Node<'_>, depth: usize) {
        if depth > MOST_DEPTH || (CONSTANT_PLACES.contains(&node.kind()) && !self.text(Some(node)).contains("->")) {
            return;
        }
        let field = |name| node.child_by_field_name(name);
        let has_statements = ["block", "constructor_body", "switch_block_statement_group"].contains(&node.kind());
        let is_main = node.kind() == "method_declaration" && self.text(field("name")) == "main";
        let branches = match node.kind() {
            "if_statement" => [field("consequence"), field("alternative")],
            "for_statement" | "enhanced_for_statement" | "while_statement" | "do_statement" => [field("body"), None],
            _ => [None, None],
        };
        let operands = self.operands(node);
        if node.kind() == "method_invocation"
            && self.text(field("object")) == "System"
            && self.text(field("name")) == "exit"
        {
            // The old name is commented out, since all other changes are insertions too.
            self.insert(node.start_byte(), "PuzzlefuzzProbe.exit/*");
            field("name").into_iter().for_each(|name| self.insert(name.end_byte(), "*/"));
        }
        let mut starts_block = has_statements;
        for child in Vec::from_iter(node.named_children(&mut node.walk())) {
            let mut closing = "";
            if has_statements && is_statement(&child) {
                if starts_block {
                    self.count_before(child);
                }
                // What follows a branch or a loop may be skipped by a jump within it.
                starts_block = child.kind().ends_with("_statement") && child.kind() != "expression_statement";
            } else if branches.contains(&Some(child)) && child.kind() != "block" {
                self.insert(child.start_byte(), "{");
                self.count_before(child);
                closing = "}";
            } else if is_main && field("body") == Some(child) {
                self.insert(child.start_byte(), "{try");
                closing = "finally{PuzzlefuzzProbe.mainEnded();}}";
            } else if let Some((left, right)) = operands.filter(|&(left, right)| child == left || child == right) {
                let opening = if child == left { "left(".to_owned() } else { format!("right({},", self.site(right)) };
                // An argument list has its brackets already.
                let (open, close) = if child.kind() == "argument_list" { ("(", "))") } else { ("", ")") };
                self.insert(child.start_byte(), format!("{open}PuzzlefuzzProbe.{opening}"));
                closing = close;
            }
            self.visit(child, depth + 1);
            if !closing.is_empty() {
                self.insert(child.end_byte(), closing);
            }
        }
    }

    /// The two sides of a comparison, or of `equals` with a string literal.
    fn operands<'t>(&self, node: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            "binary_expression" if COMPARISONS.contains(&self.text(field("operator"))) => {
                let (left, right) = (field("left")?, field("right")?);
                (left.kind() != "null_literal" && right.kind() != "null_literal").then_some((left, right))
            }
            "method_invocation" if self.text(field("name")) == "equals" => {
                let (object, arguments) = (field("object")?, field("arguments")?);
                let has_literal =
                    object.kind() == "string_literal" || arguments.named_child(0)?.kind() == "string_literal";
                (has_literal && arguments.named_child_count() == 1).then_some((object, arguments))
            }
            _ => None,
        }
    }
}
