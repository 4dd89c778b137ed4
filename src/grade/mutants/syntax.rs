//! Parses a program, and walks the parts of it that may be mutated.

use rustc_hash::FxHashSet;
use tree_sitter::{Node, Parser};

use super::{Family, Form, Mutant};
use crate::exec::Language;

/// Deeper nodes are left alone.
const MOST_DEPTH: usize = 200;
/// Nothing in these is run, or can be chosen at run time.
const UNTOUCHED: [&str; 18] = [
    "string",
    "string_literal",
    "template_argument_list",
    "static_assert_declaration",
    "assert_statement",
    "enumerator",
    "optional_parameter_declaration",
    "bitfield_clause",
    "switch_label",
    "case_pattern",
    "match_pattern",
    "token_tree",
    "attribute_item",
    "annotation",
    "decorator",
    "array_type",
    "type",
    "import_from_statement",
];
/// Names that are first met in one of these are not known after it.
const SCOPES: [&str; 16] = [
    "compound_statement",
    "block",
    "for_statement",
    "for_range_loop",
    "enhanced_for_statement",
    "for_expression",
    "function_definition",
    "method_declaration",
    "constructor_declaration",
    "function_item",
    "lambda_expression",
    "closure_expression",
    "lambda",
    "list_comprehension",
    "generator_expression",
    "class_body",
];
const WIDE_TYPES: [&str; 6] = ["long", "int64_t", "uint64_t", "__int128", "__int128_t", "int_fast64_t"];

/// The languages that can be mutated, as far as they differ in that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    C,
    Cpp,
    Java,
    Python,
    Rust,
}

impl Dialect {
    pub fn of(language: Language) -> Option<Self> {
        let known =
            [("C", Self::C), ("C++", Self::Cpp), ("Java", Self::Java), ("Python", Self::Python), ("Rust", Self::Rust)];
        known.into_iter().find(|(name, _)| *name == language.name()).map(|(_, dialect)| dialect)
    }

    pub fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        }
        .into()
    }
}

/// What is known at one point of the walk.
pub(super) struct Walk<'s> {
    pub source: &'s str,
    pub dialect: Dialect,
    /// Whether the compiler must work out the current node.
    pub is_constant: bool,
    /// The names met so far in the open scopes.
    pub visible: Vec<&'s str>,
    /// Types and variables of 64 bits or more, and of floating point.
    pub wide: FxHashSet<&'s str>,
    pub real: FxHashSet<&'s str>,
    /// Variables declared with no value. Java and Rust insist that they are given one.
    pub unset: FxHashSet<&'s str>,
    mutants: Vec<Mutant>,
}

/// Every mutant of a program.
pub(super) fn mutants(source: &str, dialect: Dialect) -> Vec<Mutant> {
    let mut parser = Parser::new();
    let is_ready = parser.set_language(&dialect.grammar()).is_ok();
    let Some(tree) = is_ready.then(|| parser.parse(source, None)).flatten() else { return Vec::new() };
    let mut walk = Walk {
        source,
        dialect,
        is_constant: dialect.is_c(),
        visible: Vec::new(),
        wide: WIDE_TYPES.into_iter().collect(),
        real: FxHashSet::from_iter(["double"]),
        unset: FxHashSet::default(),
        mutants: Vec::new(),
    };
    walk.visit(tree.root_node(), 0);
    walk.mutants
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

impl<'s> Walk<'s> {
    pub fn text(&self, node: Node<'_>) -> &'s str {
        &self.source[node.byte_range()]
    }

    pub fn field(&self, node: Node<'_>, name: &str) -> Option<&'s str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    pub fn add(&mut self, node: Node<'_>, family: Family, form: Form, replacement: impl Into<String>) {
        let form = if self.is_constant { Form::Fixed } else { form };
        self.add_span(node.byte_range(), family, form, replacement.into());
    }

    pub fn add_span(&mut self, span: std::ops::Range<usize>, family: Family, form: Form, replacement: String) {
        let is_known =
            self.mutants.iter().rev().take(8).any(|known| known.span == span && known.replacement == replacement);
        if !is_known && self.source[span.clone()] != replacement && !self.source[span.clone()].contains('\n') {
            self.mutants.push(Mutant { family, span, replacement, form });
        }
    }

    fn visit(&mut self, node: Node<'_>, depth: usize) {
        let (kind, text) = (node.kind(), self.text(node));
        let is_check = kind.starts_with("call") && (text.starts_with("assert") || text.contains("setrecursionlimit"));
        if depth > MOST_DEPTH || UNTOUCHED.contains(&kind) || is_check {
            return;
        }
        let (was_constant, known) = (self.is_constant, self.visible.len());
        self.is_constant = self.is_constant_in(node);
        self.declare(node);
        if node.has_error() || self.mutate(node) {
            let is_label = |child: &Node<'_>| match kind {
                "case_statement" => node.child_by_field_name("value") == Some(*child),
                _ => kind.starts_with("preproc_") && node.child_by_field_name("condition") == Some(*child),
            };
            children(node).into_iter().filter(|child| !is_label(child)).for_each(|child| self.visit(child, depth + 1));
        }
        if kind == "identifier" && !self.visible.contains(&text) {
            self.visible.push(text);
        }
        if SCOPES.contains(&kind) || kind == "field_declaration_list" {
            self.visible.truncate(known);
        }
        self.is_constant = was_constant;
    }

    fn is_constant_in(&self, node: Node<'_>) -> bool {
        let head = |node: Node<'_>| self.text(node).split(['=', '{', '(']).next().unwrap_or_default();
        let is_fixed = |node| words(head(node)).any(|word| matches!(word, "constexpr" | "consteval"));
        match node.kind() {
            "compound_statement" if node.parent().is_some_and(|parent| parent.kind() == "function_definition") => {
                node.parent().is_some_and(is_fixed)
            }
            "declaration" => {
                let is_named_constant = words(head(node)).any(|word| word == "const")
                    && words(head(node)).last().is_some_and(|name| !name.contains(char::is_lowercase));
                self.is_constant || is_fixed(node) || is_named_constant || head(node).starts_with("static")
            }
            "array_declarator" | "const_item" | "static_item" => true,
            "array_expression" => self.is_constant || node.child_by_field_name("length").is_some(),
            "function_item" => words(head(node)).any(|word| word == "const"),
            _ => self.is_constant,
        }
    }

    /// Notes the types of the names that a node declares.
    fn declare(&mut self, node: Node<'_>) {
        let (kind, mut cursor) = (node.kind(), node.walk());
        let declared: Vec<Node<'_>> = match kind {
            "preproc_def" | "alias_declaration" | "formal_parameter" | "method_declaration" => {
                Vec::from_iter(node.child_by_field_name("name"))
            }
            "let_declaration" => Vec::from_iter(node.child_by_field_name("pattern")),
            _ => node.children_by_field_name("declarator", &mut cursor).collect(),
        };
        let kind_of_value = self.field(node, if kind == "preproc_def" { "value" } else { "type" }).unwrap_or_default();
        for declarator in declared {
            let Some(name) = words(self.text(declarator)).find(|&word| word != "mut") else { continue };
            for names in [&mut self.wide, &mut self.real] {
                if words(kind_of_value).any(|word| names.contains(word)) {
                    names.insert(name);
                }
            }
            let holder = if kind == "let_declaration" { node } else { declarator };
            if !self.dialect.is_c() && !kind.ends_with("parameter") && !self.text(holder).contains('=') {
                self.unset.insert(name);
            }
        }
    }
}
