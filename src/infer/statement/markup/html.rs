//! The blocks of a web page, whether its formulas were saved as TeX or as MathJax or KaTeX drew them.

use scraper::{ElementRef, Html, Node};

use super::Block;
use super::math::IMAGE;

/// Elements below this depth are read as plain text, which keeps the recursion shallow.
const MAX_DEPTH: usize = 150;
/// No real page nests so deep, even with the comparisons in its scripts counted as tags.
const MAX_OPEN_ELEMENTS: usize = 5000;
/// Elements that need no closing tag.
const SELF_CLOSING: [&str; 12] = ["p", "br", "li", "img", "td", "tr", "input", "meta", "link", "hr", "option", "wbr"];
const SKIPPED_TAGS: [&str; 13] = [
    "head",
    "style",
    "nav",
    "button",
    "textarea",
    "select",
    "footer",
    "noscript",
    "svg",
    "template",
    "iframe",
    "mjx-math",
    "annotation",
];
/// Copy buttons, and the drawings of formulas whose source is elsewhere in the page.
const SKIPPED_CLASSES: [&str; 11] = [
    "btn-copy",
    "div-btn-copy",
    "input-output-copier",
    "MathJax_Preview",
    "MathJax_Display",
    "MathJax_SVG",
    "MathJax_CHTML",
    "MJX_Assistive_MathML",
    "katex-html",
    "mjx-copytext",
    "MathJax",
];
const BLOCK_TAGS: [&str; 18] = [
    "p",
    "div",
    "li",
    "ul",
    "ol",
    "section",
    "blockquote",
    "tr",
    "table",
    "br",
    "hr",
    "dd",
    "dt",
    "center",
    "article",
    "details",
    "summary",
    "header",
];

/// `spell` gives a paragraph its spelling.
pub(super) fn blocks(page: &str, spell: fn(&str) -> String) -> Vec<Block> {
    if open_elements(page) > MAX_OPEN_ELEMENTS {
        return Vec::new();
    }
    let document = Html::parse_document(page);
    let root = document.root_element();
    let has_english = root.descendent_elements().any(|element| has_class(element, "lang-en") && element.has_children());
    let mut walker = Walker { blocks: Vec::new(), text: String::new(), has_english, is_preformatted: false, spell };
    walker.children(root, 0);
    walker.end_paragraph();
    walker.blocks
}

/// About the most elements that are open at once. The parser's time grows with the square of that.
fn open_elements(page: &str) -> usize {
    let mut depth = 0_usize;
    let depths = page.split('<').skip(1).map(|tag| {
        let name = tag.trim_start_matches('/').split([' ', '>', '/', '\n']).next().unwrap_or_default();
        if name.starts_with(|first: char| first.is_ascii_alphabetic())
            && !SELF_CLOSING.iter().any(|known| known.eq_ignore_ascii_case(name))
        {
            depth =
                if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + usize::from(!tag.contains("/>")) };
        }
        depth
    });
    depths.max().unwrap_or(0)
}

fn has_class(element: ElementRef<'_>, class: &str) -> bool {
    element.attr("class").is_some_and(|classes| classes.split_ascii_whitespace().any(|name| name == class))
}

fn descendant<'a>(element: ElementRef<'a>, wanted: impl Fn(ElementRef<'a>) -> bool) -> Option<ElementRef<'a>> {
    element.descendent_elements().find(|inner| wanted(*inner))
}

struct Walker {
    blocks: Vec<Block>,
    /// The block so far.
    text: String,
    /// AtCoder's pages hold the statement twice.
    has_english: bool,
    is_preformatted: bool,
    spell: fn(&str) -> String,
}

impl Walker {
    fn end_paragraph(&mut self) {
        if self.is_preformatted {
            if !self.text.is_empty() && !self.text.ends_with('\n') {
                self.text.push('\n');
            }
            return;
        }
        let text = (self.spell)(&std::mem::take(&mut self.text));
        if !text.is_empty() {
            self.blocks.push(Block::Text(text));
        }
    }

    fn children(&mut self, element: ElementRef<'_>, depth: usize) {
        for child in element.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) => self.text.push_str(text),
                (_, Some(inner)) if depth < MAX_DEPTH => self.element(inner, depth + 1),
                (_, Some(inner)) => self.text.extend(inner.text()),
                _ => {}
            }
        }
    }

    fn wrapped(&mut self, opening: &str, element: ElementRef<'_>, closing: &str, depth: usize) {
        self.text.push_str(opening);
        self.children(element, depth);
        self.text.push_str(closing);
    }

    fn is_skipped(&self, element: ElementRef<'_>) -> bool {
        let tag = element.value().name();
        let classes = element.attr("class").unwrap_or_default();
        let is_hidden = element.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"));
        SKIPPED_TAGS.contains(&tag)
            || (tag != "mjx-container"
                && classes.split_ascii_whitespace().any(|class| SKIPPED_CLASSES.contains(&class)))
            || (self.has_english && has_class(element, "lang-ja"))
            || (is_hidden && !classes.contains("lang-"))
    }

    fn element(&mut self, element: ElementRef<'_>, depth: usize) {
        if self.is_skipped(element) {
            return;
        }
        match element.value().name() {
            "script" if element.attr("type").is_some_and(|kind| kind.starts_with("math/tex")) => {
                self.text.extend(element.text());
            }
            "script" => {}
            "math" | "mjx-container" => {
                let is_source =
                    |inner: ElementRef<'_>| inner.value().name() == "annotation" || has_class(inner, "mjx-copytext");
                match descendant(element, is_source) {
                    Some(source) => self.text.extend(source.text()),
                    None => self.children(element, depth),
                }
            }
            tag @ ("msub" | "msup" | "msubsup" | "munderover" | "mfrac") => self.mathml(tag, element, depth),
            "sub" => self.wrapped("_{", element, "}", depth),
            "sup" => self.wrapped("^{", element, "}", depth),
            "img" => self.text.push(IMAGE),
            "td" | "th" => self.wrapped("", element, " ", depth),
            "br" if self.is_preformatted => self.text.push('\n'),
            "pre" if !self.is_preformatted => self.preformatted(element, depth),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.heading(element, depth),
            _ if has_class(element, "section-title") => self.heading(element, depth),
            "code" | "tt" | "kbd" | "samp" => self.literal(element, depth),
            _ if has_class(element, "tex-font-style-tt") => self.literal(element, depth),
            tag if BLOCK_TAGS.contains(&tag) => {
                self.end_paragraph();
                self.children(element, depth);
                self.end_paragraph();
            }
            _ => self.children(element, depth),
        }
    }

    fn literal(&mut self, element: ElementRef<'_>, depth: usize) {
        let mark = if self.is_preformatted { "" } else { "`" };
        self.wrapped(mark, element, mark, depth);
    }

    fn heading(&mut self, element: ElementRef<'_>, depth: usize) {
        self.end_paragraph();
        let first = self.blocks.len();
        self.children(element, depth);
        self.end_paragraph();
        if let Some(block) = self.blocks.get_mut(first)
            && let Block::Text(title) = block
        {
            *block = Block::Heading(std::mem::take(title));
        }
    }

    fn preformatted(&mut self, element: ElementRef<'_>, depth: usize) {
        self.end_paragraph();
        self.is_preformatted = true;
        self.children(element, depth);
        self.is_preformatted = false;
        let class = descendant(element, |inner| inner.value().name() == "code").and_then(|code| code.attr("class"));
        let label = class.and_then(|class| class.strip_prefix("language-")).unwrap_or_default().to_owned();
        self.blocks.push(Block::Code { label, text: std::mem::take(&mut self.text) });
    }

    fn mathml(&mut self, tag: &str, element: ElementRef<'_>, depth: usize) {
        let marks: &[(&str, &str)] = match tag {
            "msub" => &[("", ""), ("_{", "}")],
            "msup" => &[("", ""), ("^{", "}")],
            "mfrac" => &[("((", ")"), ("/(", "))")],
            _ => &[("", ""), ("_{", "}"), ("^{", "}")],
        };
        for (part, (opening, closing)) in element.child_elements().zip(marks) {
            self.text.push_str(opening);
            if depth < MAX_DEPTH {
                self.element(part, depth + 1);
            }
            self.text.push_str(closing);
        }
    }
}
