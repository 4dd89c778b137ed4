//! One spelling for formulas, whether they came as TeX, as Unicode or as ASCII.

/// Stands where a picture was, which may have been a formula.
pub(in crate::infer::statement) const IMAGE: char = '▣';
/// Commands within commands deeper than this are left as they are.
const MAX_DEPTH: usize = 24;
const MAX_GROUP: usize = 30;

const SYMBOLS: &[(&str, &str)] = &[
    ("le leq leqq leqslant", "≤"),
    ("ge geq geqq geqslant", "≥"),
    ("lt", "<"),
    ("gt", ">"),
    ("ne neq", "≠"),
    ("times cdot ast", "×"),
    ("div", "/"),
    ("dots ldots cdots dotsc dotsb dotsm hdots", "…"),
    ("vdots ddots", "⋮"),
    ("sum Sigma", "Σ"),
    ("in", "∈"),
    ("lbrace", "{"),
    ("rbrace", "}"),
    ("lbrack", "["),
    ("rbrack", "]"),
    ("vert lvert rvert mid", "|"),
    ("lfloor", "⌊"),
    ("rfloor", "⌋"),
    ("lceil", "⌈"),
    ("rceil", "⌉"),
    ("sim", "~"),
    ("ell", "l"),
    ("prime", "'"),
    ("bmod mod", " % "),
    ("Rightarrow implies Longrightarrow", "⇒"),
    ("quad qquad enspace thinspace space newline", " "),
    ("left right big Big bigl bigr Bigl Bigr displaystyle textstyle limits nolimits rm it bf sf em", ""),
    ("noindent small large normalsize centering medskip smallskip bigskip", ""),
];
/// Commands that only style their argument.
const STYLES: &str = "mathrm text textrm mathit textit mathbf textbf emph operatorname mbox hbox underline \
    boldsymbol bm mathsf textsf textsc mathcal textnormal ensuremath numprint num";
const LITERALS: &str = "texttt mathtt t";
/// Commands whose argument is no part of the text.
const DROPPED: &str = "hspace vspace phantom hphantom color label begin end";

pub(in crate::infer) fn spell(text: &str) -> String {
    let mut spelled = String::new();
    write(text, &mut spelled, 0);
    let words: Vec<&str> = spelled.split_whitespace().collect();
    words.join(" ")
}

fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// Splits off a command's argument: a group in braces, or else one character.
pub(super) fn argument(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    if !text.starts_with('{') {
        return text.split_at(text.chars().next().map_or(0, char::len_utf8));
    }
    let mut depth = 0;
    let mut is_escaped = false;
    for (at, letter) in text.char_indices() {
        match letter {
            '{' if !is_escaped => depth += 1,
            '}' if !is_escaped && depth == 1 => return (&text[1..at], &text[at + 1..]),
            '}' if !is_escaped => depth -= 1,
            _ => {}
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    (&text[1..], "")
}

fn write(mut text: &str, out: &mut String, depth: usize) {
    const PAIRS: [(&str, &str); 16] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
        ("<=", "≤"),
        (">=", "≥"),
        ("!=", "≠"),
        ("==", "="),
        ("=\u{338}", "≠"),
        ("\u{338}=", "≠"),
        ("{,}", ","),
        ("---", "—"),
        (" -- ", " — "),
        ("\\not=", "≠"),
        ("\\not =", "≠"),
        (". . .", "…"),
        ("・・・", "…"),
    ];
    while let Some(letter) = text.chars().next() {
        let rest = &text[letter.len_utf8()..];
        text = if letter.is_ascii_alphanumeric() || (letter == ' ' && !rest.starts_with('-')) {
            out.push(letter);
            rest
        } else if let Some((from, to)) = PAIRS.iter().find(|pair| text.starts_with(pair.0)) {
            out.push_str(to);
            &text[from.len()..]
        } else if let Some((literal, after)) = short_literal(letter, rest) {
            write_literal(literal, out, depth);
            after
        } else if text.starts_with("{\\tt") {
            let (group, after) = argument(text);
            write_literal(group["\\tt".len()..].trim(), out, depth);
            after
        } else if letter == '{' && depth < MAX_DEPTH && is_mere_group(text, out) {
            let (group, after) = argument(text);
            write(group.trim_start_matches("\\rm").trim(), out, depth + 1);
            after
        } else if letter == '\\' && depth < MAX_DEPTH {
            command(rest, out, depth)
        } else if let Some(after) = ellipsis(text, out) {
            out.push('…');
            after
        } else if let Some((mark, _)) = script(letter) {
            let end = text.find(|next| script(next).is_none_or(|other| other.0 != mark)).unwrap_or(text.len());
            out.extend([mark, '{']);
            out.extend(text[..end].chars().filter_map(script).map(|(_, plain)| plain));
            out.push('}');
            &text[end..]
        } else {
            out.extend(plain(letter));
            rest
        };
    }
}

/// Whether these braces only group, as in `{\rm case}_1`. Those of a script or a set are kept.
fn is_mere_group(text: &str, before: &str) -> bool {
    let inner = text[1..].char_indices().take(MAX_GROUP).find(|(_, letter)| matches!(letter, '}' | '{' | ','));
    !before.trim_end().ends_with(['_', '^']) && matches!(inner, Some((_, '}')))
}

/// The text in backticks that begins here.
fn short_literal(letter: char, rest: &str) -> Option<(&str, &str)> {
    if letter == '`' { rest.split_once('`') } else { None }
}

fn write_literal(literal: &str, out: &mut String, depth: usize) {
    // LeetCode sets whole formulas in the font of code.
    let is_formula =
        literal.len() > 4 && ["<=", ">=", "==", "!=", " < ", "≤", "^{", "_{"].iter().any(|sign| literal.contains(sign));
    if is_formula && depth < MAX_DEPTH {
        return write(literal, out, depth + 1);
    }
    let unescaped = if literal.len() > 1 {
        literal.replace(['\\', '$'], "").replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    } else {
        literal.to_owned()
    };
    out.extend(["`", &unescaped, "`"]);
}

/// Passes the dots of an ellipsis. Two dots after a space are the letter `.` and a full stop.
fn ellipsis<'a>(text: &'a str, before: &str) -> Option<&'a str> {
    let rest = text.trim_start_matches(['.', '·', '⋅']);
    let dots = text[..text.len() - rest.len()].chars().count();
    let ends_sentence = before.ends_with(' ') && rest.trim().is_empty();
    (dots > 2 || (dots == 2 && !ends_sentence)).then_some(rest)
}

/// Writes the command that follows a backslash, and returns the text after it.
fn command<'a>(text: &'a str, out: &mut String, depth: usize) -> &'a str {
    let (name, rest) = text.split_at(text.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(text.len()));
    if name.is_empty() {
        let Some(sign) = rest.chars().next() else { return rest };
        match sign {
            '(' | ')' | '[' | ']' | '!' | '-' => {}
            ',' | ';' | ':' | '\\' | ' ' => out.push(' '),
            _ => out.push(sign),
        }
        return &rest[sign.len_utf8()..];
    }
    if let Some((_, symbol)) = SYMBOLS.iter().find(|(names, _)| is_among(names, name)) {
        out.push_str(symbol);
        return rest;
    }
    // `<var>\ldots</var><var>S</var>` has lost the end of its command.
    if let Some(dots) = ["ldots", "cdots", "dots"].into_iter().find(|dots| name.starts_with(dots)) {
        out.push('…');
        return &text[dots.len()..];
    }
    let has_argument = [STYLES, LITERALS, DROPPED, "frac dfrac tfrac verb"].iter().any(|names| is_among(names, name));
    let (first, after_first) = if has_argument { argument(rest.trim_start_matches('*')) } else { ("", rest) };
    match name {
        "frac" | "dfrac" | "tfrac" => {
            let (second, after_second) = argument(after_first);
            out.push_str("((");
            write(first, out, depth + 1);
            out.push_str(")/(");
            write(second, out, depth + 1);
            out.push_str("))");
            return after_second;
        }
        "verb" if !first.is_empty() => {
            let (literal, after) = after_first.split_once(first).unwrap_or((after_first, ""));
            out.extend(["`", literal, "`"]);
            return after;
        }
        _ if is_among(STYLES, name) => write(first, out, depth + 1),
        _ if is_among(LITERALS, name) => write_literal(first.trim_matches(['`', '\'', '"']), out, depth),
        _ if is_among(DROPPED, name) => {}
        _ => {
            // A function or a Greek letter keeps its name, apart from a letter before it.
            if out.ends_with(|last: char| last.is_ascii_alphabetic()) {
                out.push(' ');
            }
            out.push_str(name);
            return rest;
        }
    }
    after_first
}

/// The mark and the plain form of a raised or lowered character.
fn script(letter: char) -> Option<(char, char)> {
    if letter.is_ascii() {
        return None;
    }
    let find = |scripts: &str, plain: &str| scripts.chars().zip(plain.chars()).find(|pair| pair.0 == letter);
    let raised = find("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "0123456789-n").map(|pair| ('^', pair.1));
    raised.or_else(|| find("₀₁₂₃₄₅₆₇₈₉₋₊ᵢⱼₖₙₘ", "0123456789-+ijknm").map(|pair| ('_', pair.1)))
}

/// The usual character for a full-width, mathematical or look-alike one. `None` for one that is dropped.
pub(super) fn plain(letter: char) -> Option<char> {
    const LETTERS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let code = u32::from(letter);
    Some(match letter {
        '$' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{ad}' => return None,
        '≦' | '⩽' => '≤',
        '≧' | '⩾' => '≥',
        '−' | '–' | '‐' | '‑' => '-',
        '·' | '⋅' | '∙' | '∗' => '×',
        '⋯' | '‥' => '…',
        '︙' | '⁝' => '⋮',
        '∑' => 'Σ',
        '∣' => '|',
        '∼' | '〜' => '~',
        '′' => '\'',
        '、' => ',',
        '．' => '。',
        'ℎ' => 'h',
        'ℓ' => 'l',
        '！'..='～' => char::from_u32(code - 0xfee0)?,
        '𝐀'..='𝚣' => char::from(LETTERS[(code - u32::from('𝐀')) as usize % LETTERS.len()]),
        _ => letter,
    })
}
