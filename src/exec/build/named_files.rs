//! Finds the files that a source plainly opens, as in `freopen("x.in", "r", stdin)`.

use std::collections::BTreeMap;

use regex::Regex;

use super::Language;
use super::scan;
use crate::exec::check_file_name;

/// A longer source is a table, not worth searching.
const MOST_BYTES: usize = 1 << 20;
const TEXT: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
const OPENERS: &str = "f?open|freopen|[io]fstream\\s*\\w*|Open|OpenText|Create|create|File|File(?:Reader|Writer)|\
    File(?:In|Out)putStream|Print(?:Writer|Stream)|Stream(?:Reader|Writer)|Paths?\\.(?:get|of)|read_to_string|\
    fs::(?:read|write)|(?:read|write)FileSync|create(?:Read|Write)Stream|(?:Read|Write)(?:File|AllText|AllLines)";
/// Each of `OPENERS` holds one of these, and so does every way to ask whether a file is there.
const OPENER_PARTS: [&str; 16] = [
    "open",
    "Open",
    "fstream",
    "reate",
    "File",
    "PrintWriter",
    "PrintStream",
    "StreamReader",
    "StreamWriter",
    "Path",
    "read_to_string",
    "fs::",
    "All",
    "exists",
    "isfile",
    "access",
];
const READING_STDIN: &str = r"(?i)stdin|\b(?:input\s*\(|cin\b|scanf|getchar|System\.in|open\(0|Console\.Read)";
const WRITING: &str = r"(?i)ofstream|writ|create(?:[^r]|$)|OutputStream|PrintStream|ios(?:_base)?::(?:out|app)";

/// The files that a source plainly opens: relative paths, without a leading `./`.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct OpenedFiles {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// Those that it only looks for, as a sign that it is on its author's machine.
    pub optional: Vec<String>,
}

/// `flags` are the C compiler's, for the macros that they define.
pub(super) fn find(text: &str, language: Language, flags: &str) -> OpenedFiles {
    let mut files = OpenedFiles::default();
    if text.len() > MOST_BYTES {
        return files;
    }
    let code = scan::live_code(text, language, flags);
    // Most programs open no file, and the patterns below take milliseconds to compile.
    if !OPENER_PARTS.iter().any(|part| code.contains(part)) {
        return files;
    }
    let constants = constants(&code);
    let writing = pattern(WRITING);
    let name = format!(r"\(?\s*((?:(?:{TEXT}|\w+)\s*\+?\s*)+?)(?:\)?\.c_str\(\))?\s*[,)}}]");
    let mode = r#"(?:\s*(?:mode\s*=\s*)?["']([rwa]))?"#;
    let opening = pattern(&format!(r"(?:(\w+)\.)?\b({OPENERS})\s*[({{]\s*{name}{mode}"));
    for statement in code.split([';', '\n']).filter(|statement| statement.len() < 1000) {
        let mut start = 0;
        for found in opening.captures_iter(statement) {
            let whole = found.get(0).map_or(0..0, |whole| whole.range());
            let (before, after) =
                (&statement[std::mem::replace(&mut start, whole.end)..whole.start], &statement[whole.end..]);
            let call_end = after.split(['(', ')']).next().unwrap_or_default();
            let Some(name) = evaluate(&found[3], &constants).filter(|_| !call_end.contains("stderr")) else { continue };
            let is_output_stream = |object: &str| pattern(&format!(r"ofstream[^;]*\b{object}\b")).is_match(&code);
            let writes = match found.get(4) {
                Some(mode) => mode.as_str() != "r",
                None => {
                    let outer_call = before
                        .rsplit(['=', ',', '{'])
                        .next()
                        .filter(|_| &found[2] == "File" || found[2].starts_with("Path"));
                    [Some(&found[2]), outer_call, Some(call_end)]
                        .into_iter()
                        .flatten()
                        .any(|words| writing.is_match(words))
                        || found.get(1).is_some_and(|object| is_output_stream(object.as_str()))
                }
            };
            let list = if writes { &mut files.outputs } else { &mut files.inputs };
            if check_file_name(&name).is_ok() && !name.contains([':', '\\']) && !list.contains(&name) {
                list.push(name);
            }
        }
    }
    // A program that asks whether a file is there, and also reads standard input, may take the file as a sign to debug.
    if pattern(READING_STDIN).is_match(&code) {
        let trying = r"try:(?:[ \t]*\n(?:[ \t]+[^\se][^\n]*\n){0,3}?[ \t])?[^\n]*\bopen";
        let asking =
            format!(r"(?:exists\w*|isfile|access|if\s*\(\s*fopen|{trying})\s*\(\s*{name}|File\({name}\.exists");
        let asking = pattern(&asking);
        let asked = asking.captures_iter(&code).filter_map(|found| found.get(1).or(found.get(2)));
        files.optional.extend(asked.filter_map(|name| evaluate(name.as_str(), &constants)));
    }
    files.inputs.retain(|name| !files.optional.contains(name));
    files.inputs.retain(|name| !files.outputs.contains(name));
    files
}

/// With ASCII classes, which compile many times faster than Unicode's.
fn pattern(text: &str) -> Regex {
    super::pattern(&text.replace(r"\w", "[[:word:]]").replace(r"\W", "[[:^word:]]").replace(r"\b", r"(?-u:\b)"))
}

/// The names that stand for one text: macros, variables, and the parameter of a function like `setIO("x")`.
fn constants(code: &str) -> BTreeMap<&str, &str> {
    let mut constants = BTreeMap::new();
    for found in
        pattern(&format!(r"(?m)(?:#\s*define\s+(\w+)\s+|(\w+)(?:\[\])?\s*=\s*)({TEXT})\s*(?:;|$)")).captures_iter(code)
    {
        let names = [found.get(1).or(found.get(2)), found.get(3)].map(|part| part.map_or("", |part| part.as_str()));
        constants.insert(names[0], names[1]);
    }
    for found in
        pattern(r#"(?:void|def)\s+(\w+)\s*\((?:[^(),=]*\W)?(\w+)\s*(?:=\s*"")?\s*\)"#).captures_iter(code).take(200)
    {
        let [function, parameter] = found.extract().1;
        if let Some(call) = pattern(&format!(r"\b{function}\s*\(\s*({TEXT})\s*\)")).captures(code) {
            constants.insert(parameter, call.extract::<1>().1[0]);
        }
    }
    constants
}

/// Joins texts and constants. `None` if anything else is among them.
fn evaluate(expression: &str, constants: &BTreeMap<&str, &str>) -> Option<String> {
    let mut name = String::new();
    for part in pattern(&format!(r"{TEXT}|\w+")).find_iter(expression).map(|part| part.as_str()) {
        let text = if part.starts_with(['"', '\'']) { part } else { constants.get(part)? };
        name += &text[1..text.len() - 1];
    }
    Some(name.trim_start_matches("./").to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn opens(language: Language, source: &str, inputs: &str, outputs: &str) {
        let files = find(source, language, "-DMINE=1");
        assert_eq!((files.inputs.join(" "), files.outputs.join(" ")), (inputs.to_owned(), outputs.to_owned()));
    }

    #[test]
    fn the_usual_ways_to_open_a_file_are_found() {
        use Language::{Cpp, Java, JavaScript, Python, Rust};
        opens(
            Cpp,
            r#"freopen("x.in", "r", stdin), freopen("x.out","wt",stdout); freopen("e", "w", stderr);"#,
            "x.in",
            "x.out",
        );
        opens(
            Cpp,
            r#"ifstream in("a"); ofstream out{"b"}; ofstream late; late.open("c"); in.open(argv[1]);"#,
            "a",
            "b c",
        );
        opens(Cpp, "#define TASK \"sum\"\nfreopen(TASK\".inp\", \"r\", stdin);", "sum.inp", "");
        let usaco =
            r#"void setIO(string s = "") { freopen((s + ".in").c_str(), "r", stdin); } int main() { setIO("cow"); }"#;
        opens(Cpp, usaco, "cow.in", "");
        opens(Java, r#"new Scanner(new File("./input/x.txt")); new PrintWriter(new File("y"));"#, "input/x.txt", "y");
        opens(Python, "NAME = 'a'\nwith open(NAME + '.in') as f, open('b', mode='w') as g: open(0)", "a.in", "b");
        opens(Rust, r#"File::open("a").unwrap(); File::create("b"); fs::read_to_string("/dev/stdin")"#, "a", "b");
        opens(JavaScript, "fs.writeFileSync('b', solve(fs.readFileSync('../a', 'utf8')))", "../a", "b");
    }

    #[test]
    fn code_that_does_not_run_on_a_judge_names_nothing() {
        let open = |name: &str| format!("fopen(\"{name}\", \"r\");\n");
        let source = format!(
            "#ifndef ONLINE_JUDGE\n{}#if 1\n{}#endif\n#elif defined(MINE) && !defined(LOCAL)\n{}#else\n{}#endif\n// {}/* {} */",
            open("a"),
            open("b"),
            open("live"),
            open("c"),
            open("d"),
            open("e")
        );
        opens(Language::C, &source, "live", "");
        let java =
            "if (System.getProperty(\"ONLINE_JUDGE\") == null) {\n  new FileReader(\"a\");\n}\nnew FileReader(\"b\");";
        opens(Language::Java, java, "b", "");
        opens(Language::Python, "# open('a')\nif os.path.exists('b'):\n  open('b'); open('c', 'w')\ninput()", "", "c");
    }

    #[test]
    fn a_file_that_is_only_looked_for_is_optional() {
        let optional = |source: &str| find(source, Language::Python, "").optional.join(" ");
        assert_eq!(optional("try:\n  import os\n  f = open('a')\nexcept OSError: pass\nopen('b'); input()"), "a");
        assert_eq!(optional("try: sys.stdin = open('a')\nexcept OSError: pass"), "a");
        assert_eq!(optional("try:\n  import x\nexcept ImportError:\n  pass\nsys.stdin = open('a')"), "");
        assert_eq!(optional("try:\n  print(open('a').read())\nexcept OSError: print(-1)"), "");
    }
}
