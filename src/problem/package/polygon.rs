//! A Polygon package, standard or full, which `problem.xml` describes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use roxmltree::{Document, Node, ParsingOptions};

use super::loader::Package;
use super::polygon_points::named;
use super::programs::{self, Declared, Unusable};
use super::{FAILURES, MAX_MANIFEST_BYTES, MILLISECOND, amount, inside, pattern, plain_name, polygon_points};
use crate::error::fail;
use crate::exec::check_file_name;
use crate::problem::{
    Calling, Checker, CheckerProgram, Command, Content, Expectation, Generator, Group, Interactor, Reading, Role,
    Scoring, Subtasks, Test, Tool,
};
use crate::puzzle::Flags;
use crate::text::{excerpt, read_text};
use crate::{Error, Result, Verdict};

const MANIFEST: &str = "problem.xml";
const MAX_TESTS: usize = 10_000;
/// A pattern is copied for each test.
const MAX_PATH_BYTES: usize = 1024;
/// The parser recurses, and a real manifest nests seven deep.
const MAX_DEPTH: i32 = 40;

pub(super) fn is_at(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file()
}

/// What `problem.xml` says, with paths from the package's top.
#[derive(Default)]
struct Manifest {
    name: Option<String>,
    time: Option<Duration>,
    memory_bytes: Option<u64>,
    input_file: Option<String>,
    output_file: Option<String>,
    tests: Vec<ListedTest>,
    subtasks: Option<Subtasks>,
    executables: Vec<PathBuf>,
    validators: Vec<PathBuf>,
    checker: Option<PathBuf>,
    interactor: Option<PathBuf>,
    /// Each with its tag and its language.
    solutions: Vec<(PathBuf, String, String)>,
    obstacle: Option<&'static str>,
    notes: Vec<String>,
    has_group_tags: bool,
}

struct ListedTest {
    input: PathBuf,
    answer: Option<PathBuf>,
    group: String,
    is_sample: bool,
    /// The generator's name and arguments, if it prints this test.
    command: Vec<String>,
}

/// Puts the line of an element in front of an error about it.
fn at<T>(node: Node<'_, '_>, result: Result<T>) -> Result<T> {
    result.map_err(|error| error.within(format_args!("line {}", node.document().text_pos_at(node.range().start).row)))
}

fn source(node: Node<'_, '_>) -> Option<Result<PathBuf>> {
    let source = node.children().find(|child| child.has_tag_name("source"))?;
    Some(at(source, inside(source.attribute("path")?)))
}

fn is_too_deep(text: &str) -> bool {
    let mut depth = 0;
    text.split('<').skip(1).any(|rest| {
        let tag = rest.split('>').next().unwrap_or_default();
        let opens = !tag.ends_with('/') && !tag.starts_with(['?', '!']);
        depth = if tag.starts_with('/') { (depth - 1).max(0) } else { depth + i32::from(opens) };
        depth > MAX_DEPTH
    })
}

impl Manifest {
    fn parse(text: &str) -> Result<Self> {
        if is_too_deep(text) {
            fail!("its elements nest more than {MAX_DEPTH} deep");
        }
        // Entities can make a short file grow without bound, and Polygon writes none.
        if text.contains("<!ENTITY") {
            fail!("it declares entities, which are not read");
        }
        // The declaration must come first in XML, but editors leave blank lines before it. The text is decoded already.
        let text = pattern(r"<\?xml\s[^>\n]*\?>").replace(text, "").replace('\u{a0}', " ");
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document =
            Document::parse_with_options(&text, options).map_err(|error| Error::new(format!("not XML: {error}")))?;
        let root = document.root_element();
        let Some(judging) = named(root, "judging").next() else { fail!("it has no <judging> element") };
        let sources = |name| named(root, name).filter_map(source).collect::<Result<Vec<_>>>();
        let file = |key: &str| {
            let name = judging.attribute(key).filter(|name| !matches!(*name, "" | "stdin" | "stdout"));
            at(judging, name.map(|name| check_file_name(name).map(|()| name.to_owned())).transpose())
        };
        let mut manifest = Self {
            name: root.attribute("short-name").map(plain_name),
            input_file: file("input-file")?,
            output_file: file("output-file")?,
            executables: sources("executable")?,
            validators: sources("validator")?,
            checker: sources("checker")?.pop(),
            interactor: sources("interactor")?.pop(),
            ..Self::default()
        };
        for solution in named(root, "solution") {
            let Some(path) = source(solution).transpose()? else { continue };
            let language = named(solution, "source").find_map(|source| source.attribute("type")).unwrap_or_default();
            let mut tag = solution.attribute("tag").unwrap_or_default();
            if named(solution, "extra-tag").next().is_some() {
                manifest.has_group_tags = true;
                tag = if matches!(tag, "main" | "do-not-run") { tag } else { "any" };
            }
            manifest.solutions.push((path, tag.to_owned(), language.to_owned()));
        }
        let is_unsupported_asset = |asset: roxmltree::Node<'_, '_>| {
            let file = asset.ancestors().find_map(|node| node.attribute("path")).unwrap_or_default();
            asset.attribute("name") == Some("solution")
                && !["files/grader.cpp", ".h", ".hpp"].iter().any(|ending| file.ends_with(ending))
        };
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            manifest.obstacle = Some("solutions that run twice on a test are not supported");
        } else if named(root, "asset").any(is_unsupported_asset) {
            manifest.obstacle =
                Some("code that is compiled with a solution is not supported, but for a grader.cpp and its headers");
        }
        let mut sets: Vec<_> = judging.children().filter(|child| child.has_tag_name("testset")).collect();
        sets.sort_by_key(|set| set.attribute("name") != Some("tests"));
        let Some((&set, others)) = sets.split_first() else { fail!("it has no <testset> element") };
        let others = others.iter().map(|set| excerpt(set.attribute("name").unwrap_or_default()));
        manifest.notes.extend(others.map(|name| format!("left out the test set {name}")));
        manifest.read_test_set(set).map(|()| manifest)
    }

    fn read_test_set(&mut self, set: Node<'_, '_>) -> Result<()> {
        let text = |name| named(set, name).next().map(|node| (node, node.text().unwrap_or_default().trim()));
        let limit = |name, unit| text(name).map(|(node, text)| at(node, amount(name, text, unit))).transpose();
        self.time = limit("time-limit", MILLISECOND)?.map(Duration::from_nanos);
        self.memory_bytes = limit("memory-limit", 1.0)?;
        let listed: Vec<_> = named(set, "test").collect();
        let count = text("test-count").and_then(|(_, count)| count.parse().ok()).unwrap_or(0).max(listed.len());
        if count > MAX_TESTS {
            fail!("it lists more than {MAX_TESTS} tests");
        }
        let place = pattern(r"%0?(\d?)d");
        let (inputs, answers) = (text("input-path-pattern"), text("answer-path-pattern"));
        if [inputs, answers].iter().flatten().any(|(_, pattern)| pattern.len() > MAX_PATH_BYTES) {
            fail!("a path pattern is past the limit of {MAX_PATH_BYTES} bytes");
        }
        for number in 1..=count {
            let fill = |found: &regex::Captures<'_>| format!("{number:0width$}", width = found[1].parse().unwrap_or(0));
            let [input, answer] = [inputs, answers]
                .map(|found| found.map(|(node, pattern)| at(node, inside(&place.replace(pattern, fill)))));
            let Some(input) = input else { fail!("it has no <input-path-pattern>") };
            let attribute = |key: &str| listed.get(number - 1).and_then(|test| test.attribute(key));
            // A generator with `from-file` writes many tests at once, to files.
            let command = if attribute("from-file").is_none() { attribute("cmd").and_then(shlex::split) } else { None };
            self.tests.push(ListedTest {
                input: input?,
                answer: answer.transpose()?,
                group: attribute("group").unwrap_or_default().to_owned(),
                is_sample: attribute("sample") == Some("true"),
                command: command.unwrap_or_default(),
            });
        }
        self.subtasks = polygon_points::read(set)?;
        Ok(())
    }
}

pub(super) fn load(package: &mut Package<'_>) -> Result<()> {
    let (root, path) = (package.root.clone(), package.root.join(MANIFEST));
    let manifest =
        Manifest::parse(&read_text(&path, MAX_MANIFEST_BYTES)?).map_err(|error| error.within(path.display()))?;
    let problem = &mut package.problem;
    problem.name = manifest.name.clone().unwrap_or(problem.name.clone());
    problem.limits.base.time = manifest.time.unwrap_or(problem.limits.base.time);
    problem.limits.base.memory_bytes = manifest.memory_bytes.unwrap_or(problem.limits.base.memory_bytes);
    problem.limits.are_exact = true;
    problem.judging.scoring = manifest.subtasks.clone().map(Scoring::Subtasks);
    problem.material.include_folders = vec![root.join("files")];
    manifest.notes.iter().for_each(|note| package.note(note));
    if manifest.has_group_tags {
        package.skip("verdicts that are expected of one group only are not checked");
    }

    let usual_flags = add_tests(package, &manifest)?;
    for path in &manifest.validators {
        match package.testlib_tool(Role::Validator, &root.join(path)) {
            Ok(mut tool) => {
                tool.arguments = usual_flags.input.to_vec();
                package.problem.inputs.validators.push(tool);
            }
            Err(error) => {
                package.problem.material.audit.lacks_validator = true;
                package.skip(format!("left out the validator {error}"));
            }
        }
    }
    match &manifest.interactor {
        Some(path) => {
            package.problem.calling = Calling::Interactive(Arc::new(Interactor::new(
                package.testlib_tool(Role::Interactor, &root.join(path))?,
            )))
        }
        None => package.problem.calling = Calling::of_files(manifest.input_file, manifest.output_file),
    }
    match manifest.checker.map(|path| package.testlib_tool(Role::Checker, &root.join(path))) {
        Some(Ok(checker)) => package.problem.judging.checker = Checker::Program(Box::new(CheckerProgram::new(checker))),
        Some(Err(error)) => package.cannot_judge(&format!("the checker cannot be run ({error})")),
        None => {}
    }
    package.problem.judging.obstacle = manifest.obstacle;
    if manifest.obstacle.is_some() {
        return Ok(());
    }
    for (path, tag, language) in &manifest.solutions {
        let name = path.display().to_string();
        let Some(verdicts) = verdicts(tag) else {
            package.leave_out(name, Unusable::NoProgram(format!("the tag is \"{}\"", excerpt(tag))));
            continue;
        };
        let language = match language.as_str() {
            "python.2" | "python.pypy2" => Some("python2"),
            other if other.starts_with("python.") => Some("python3"),
            _ => None,
        };
        let found = programs::of_declared_file(&root.join(path), Declared { language, entry_point: None });
        package.add_solution(name, found, Expectation::one_of(&verdicts), tag == "main");
    }
    Ok(())
}

fn verdicts(tag: &str) -> Option<Vec<Verdict>> {
    let verdict = |name| match name {
        "main" | "accepted" => Some(Verdict::Ac),
        "wrong-answer" | "presentation-error" => Some(Verdict::Wa),
        "time-limit-exceeded" => Some(Verdict::Tle),
        "memory-limit-exceeded" => Some(Verdict::Mle),
        "runtime-error" => Some(Verdict::Re),
        _ => None,
    };
    match tag {
        "rejected" | "failed" => Some(FAILURES.into()),
        "any" => Some([&[Verdict::Ac], &FAILURES[..]].concat()),
        _ => tag.split("-or-").map(verdict).collect(),
    }
}

/// Also makes the generator from the tests' commands. Gives the flags of the last test.
fn add_tests(package: &mut Package<'_>, manifest: &Manifest) -> Result<Arc<Flags>> {
    let root = package.root.clone();
    let usable =
        manifest.executables.iter().filter_map(|path| package.testlib_tool(Role::Generator, &root.join(path)).ok());
    let tools: Vec<(bool, Arc<Tool>)> = usable.map(|tool| (takes_a_seed(&tool.path), Arc::new(tool))).collect();
    let top = Arc::new(Group { name: String::new(), parent: None });
    let mut groups = BTreeMap::from([("", (Arc::clone(&top), Arc::default()))]);
    let mut usual_flags = Arc::default();
    let mut commands = Vec::new();
    let mut missing = Vec::new();
    for (test, number) in manifest.tests.iter().zip(1..) {
        let mut printed = None;
        if let Some((name, arguments)) = test.command.split_first()
            && let Some((is_seeded, tool)) = tools.iter().find(|(_, tool)| tool.path.file_stem() == Some(name.as_ref()))
        {
            printed = Some(Content::printed(Arc::clone(tool), arguments.to_vec()));
            let arguments = [arguments, &["{seed}".to_owned()]].concat();
            commands.extend(is_seeded.then(|| Command { tool: Arc::clone(tool), arguments }));
        }
        let stored = |path: &PathBuf| Some(root.join(path)).filter(|path| path.is_file()).map(Content::File);
        let is_sample = test.is_sample && stored(&test.input).is_some();
        let Some(input) = stored(&test.input).or(printed) else {
            missing.push(number.to_string());
            continue;
        };
        let name = polygon_points::test_name(&test.group, number);
        let (group, flags) = groups.entry(&test.group).or_insert_with(|| {
            let input = ["--testset", "tests", "--group", &test.group].map(str::to_owned).into();
            (Group::below(&top, &test.group), Arc::new(Flags { input, ..Flags::default() }))
        });
        usual_flags = Arc::clone(flags);
        let test = Test {
            group: Some(Arc::clone(group)),
            flags: Arc::clone(flags),
            reading: Reading::WindowsText,
            ..Test::new(name, input, test.answer.as_ref().and_then(stored))
        };
        package.add_test(test, is_sample)?;
    }
    if !missing.is_empty() {
        package.skip(format!("left out tests {}, which only the full package holds", excerpt(missing.join(", "))));
    }
    package.problem.inputs.generator = Generator::of_commands(commands);
    Ok(usual_flags)
}

/// Whether one more argument changes only its seed: so it is with testlib, unless the program counts them.
fn takes_a_seed(generator: &Path) -> bool {
    let text = super::source(generator);
    let uses = pattern(r"\bargc\b").find_iter(&text).count();
    let harmless = pattern(r"(main|registerGen|prepareOpts)\s*\(\s*(int\s+)?argc\b").find_iter(&text).count();
    text.contains("registerGen") && text.contains("rnd") && uses == harmless
}

/// For the fuzzer: the files that this text names.
pub(super) fn paths_in(text: &str) -> Vec<PathBuf> {
    let Manifest { tests, executables, validators, checker, interactor, solutions, .. } =
        Manifest::parse(text).unwrap_or_default();
    let tests = tests.into_iter().flat_map(|test| test.answer.into_iter().chain([test.input]));
    let solutions = solutions.into_iter().map(|(path, ..)| path);
    tests.chain(executables).chain(validators).chain(checker).chain(interactor).chain(solutions).collect()
}
