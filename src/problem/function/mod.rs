//! Makes a problem of a solution that is a function or a class: its signature gives the shape of a case, and its
//! statement the samples, the bounds and how results are compared.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::answers::Answers;
use super::statement::{ReadStatement, text_of};
use super::{Calling, Checker, Content, Description, Fact, Problem, Purpose, Settings, Source, Test};
use crate::corpus::Entry;
use crate::error::fail;
use crate::exec::{Call, Language, Outline, Signature, Type, Wanted, scan};
use crate::infer::function::{
    Example, Page, Value, complete_types, lines_of, read_case, read_format, read_values, understood,
};
use crate::text::{decode, read_text};
use crate::{Error, Result};

/// Longer source is no function that somebody wrote for a problem.
const MAX_SOURCE_BYTES: usize = 1 << 20;

/// A source that may be a function.
struct Candidate {
    path: PathBuf,
    outline: Outline,
    /// Editors' plug-ins put the statement there.
    comments: String,
}

impl Candidate {
    /// `None` for a main program. A source that cannot be read is reported where it is built.
    fn read(path: &Path) -> Option<Self> {
        let language = Language::of_file(path)?;
        let text = read_text(path, MAX_SOURCE_BYTES).ok()?;
        let outline = Outline::of(&text, language).filter(|outline| !outline.has_main())?;
        let is_comment =
            |token: &scan::Token<'_>| token.kind == scan::TokenKind::Comment || token.text.starts_with("\"\"\"");
        let lines = scan::tokens(&text, language).filter(is_comment).flat_map(|token| token.text.lines());
        let comments = lines
            .flat_map(|line| [line.trim().trim_start_matches(['/', '*', '#']).trim_matches('"').trim(), "\n"])
            .collect();
        Some(Self { path: path.to_owned(), outline, comments })
    }
}

/// Whether the text of `--format` is constraints as a function's statement writes them, and no input language.
pub(super) fn are_constraints(text: &str) -> bool {
    !text.contains(':') && !text.trim_start().starts_with('"')
}

/// Whether a text is the statement of a function.
pub(super) fn is_statement(text: &str) -> bool {
    !Page::read(text).examples.is_empty()
}

/// Makes it a problem of functions, if one of these sources is a function. Says whether it did.
pub(crate) fn adopt(
    problem: &mut Problem<'_>,
    sources: &[PathBuf],
    statement: Option<&Path>,
    settings: &Settings,
) -> Result<bool> {
    let known_name = match &problem.calling {
        Calling::Streams => None,
        Calling::Function(call) if call.signature.is_none() => Some(call.name.clone()),
        _ => return Ok(false),
    };
    let candidates = Vec::from_iter(sources.iter().filter_map(|path| Candidate::read(path)));
    let Some(first) = candidates.first() else { return Ok(false) };
    let (name, page) = match statement {
        Some(path) => (path.display().to_string(), Page::read(&text_of(path)?)),
        None => (
            first.path.display().to_string(),
            Some(Page::read(&first.comments)).filter(|page| !page.examples.is_empty()).unwrap_or_default(),
        ),
    };
    let stored = stored_examples(problem);
    let Some((source, mut signature)) =
        choose(&candidates, known_name, &page, &stored, problem.material.samples.len())?
    else {
        return Ok(false);
    };
    signature.refusal().map_or(Ok(()), |refusal| fail!("{}: {refusal}", source.display()))?;
    for other in candidates
        .iter()
        .chain(&problem.material.unused_reference.as_deref().and_then(Candidate::read))
        .filter_map(|candidate| candidate.outline.signature(&Wanted::like(&signature)))
        .collect::<Vec<_>>()
    {
        signature.complete(&other);
    }
    let declared = signature.clone();
    let examples = || page.examples.iter().chain(&stored);
    examples().for_each(|example| complete_types(&mut signature, &example.arguments, example.answer.first()));
    // One example may show whole numbers where another has fractions.
    if examples().any(|example| read_case(&signature, &lines_of(&example.arguments)).is_err()) {
        signature = declared;
    }
    take_examples(problem, &page, &name, &signature)?;

    let is_counted = examples().any(|example| example.answer.len() == 2);
    let entry = signature.entry();
    let is_changeable = |kind: &Type| matches!(kind, Type::List(_) | Type::LinkedList | Type::Tree | Type::Unknown);
    let leaves_result = !signature.is_class() && (is_counted || entry.result == Type::Void);
    let result_argument =
        if leaves_result { entry.parameters.iter().position(|parameter| is_changeable(&parameter.kind)) } else { None };
    take_comparison(problem, &page, &signature, is_counted);
    let has_constraints = settings.parts.format.as_deref().is_some_and(are_constraints);
    if settings.purpose == Purpose::Any && (problem.inputs.inference().is_some() || has_constraints) {
        take_format(problem, &page, name, &signature, settings)?;
    }
    if problem.provenance.path.as_deref().and_then(Language::of_file).is_some() {
        problem.provenance.found.get_or_insert_with(|| format!("Found beside {}", source.display()));
    }
    problem.call_by(Calling::Function(Arc::new(Call {
        name: entry.name.clone(),
        signature: Some(signature.clone()),
        result_argument,
    })));
    Ok(true)
}

/// The samples in files that are JSON.
fn stored_examples(problem: &Problem<'_>) -> Vec<Example> {
    let example = |sample: &Entry| {
        let answer = sample.answer.as_deref().and_then(|answer| read_values(&decode(answer)).ok()).unwrap_or_default();
        let arguments = read_values(&sample.text()).ok()?;
        Some(Example { names: vec![String::new(); arguments.len()], arguments, answer })
    };
    problem.material.samples.iter().filter_map(example).collect()
}

/// The first source that has a solution, and its signature. One that leaves no doubt which method that is comes first.
fn choose<'c>(
    candidates: &'c [Candidate],
    known_name: Option<String>,
    page: &Page,
    stored: &[Example],
    samples: usize,
) -> Result<Option<(&'c Path, Signature)>> {
    let mut wanted = page.wanted(stored);
    wanted.name = known_name.or(wanted.name);
    let solutions = candidates.iter().filter_map(|Candidate { path, outline, .. }| {
        let signature = outline.signature(&wanted)?;
        let fits = |example: &Example| read_case(&signature, &lines_of(&example.arguments)).is_ok();
        // A script may read its input through a module, or read none. The examples tell it from a function with a test.
        let is_confirmed = !page.examples.is_empty()
            || (signature.has_usual_name() && !stored.is_empty() && stored.len() == samples && stored.iter().all(fits));
        let takes_input = signature.is_class() || !signature.entry().parameters.is_empty();
        let is_solution = takes_input && (is_confirmed || !outline.is_script(&signature));
        is_solution.then(|| (path.as_path(), signature, outline.rival_methods(&wanted)))
    });
    match solutions.min_by_key(|(.., rivals)| rivals.is_some()) {
        Some((path, _, Some([one, other]))) => fail!(
            "{}: either {one} or {other} could be the solution; remove the other, or make it private",
            path.display()
        ),
        found => Ok(found.map(|(path, signature, _)| (path, signature))),
    }
}

fn take_examples(problem: &mut Problem<'_>, page: &Page, name: &str, signature: &Signature) -> Result<()> {
    for number in &page.unreadable {
        problem
            .provenance
            .notes
            .push(format!("example {number} of {name} is left out, as its input is no list of values"));
    }
    // `run` judges them as it does samples in files.
    let are_samples_tests = problem.material.tests.len() == problem.material.samples.len();
    let numbers = (1..).filter(|number| !page.unreadable.contains(number));
    for (number, example) in numbers.zip(&page.examples) {
        let place = format!("example {number} of {name}");
        let input = lines_of(&example.arguments);
        read_case(signature, &input)
            .map_err(|error| Error::new(format!("{place} is no case of {signature}: {error}")))?;
        let is_known = |sample: &Entry| read_values(&sample.text()).is_ok_and(|values| values == example.arguments);
        if !problem.material.samples.iter().any(is_known) {
            let answer = (!example.answer.is_empty()).then(|| lines_of(&example.answer).into_bytes());
            let name = format!("example-{number}");
            if are_samples_tests {
                let test =
                    Test::new(name.clone(), Content::of(input.clone().into_bytes()), answer.clone().map(Content::of));
                problem.material.add_test(test);
            }
            problem.material.samples.push(Entry::new(name, place, input.into_bytes(), answer));
        }
    }
    Ok(())
}

/// A checker stays. A comparison that the user has stated is applied to the values.
fn take_comparison(problem: &mut Problem<'_>, page: &Page, signature: &Signature, is_counted: bool) {
    let Checker::Compare(Fact { value: comparison, source }) = problem.judging.checker else { return };
    let may_be_real = signature.methods().any(|method| matches!(method.result.innermost(), Type::Real | Type::Unknown));
    let stated = (source == Source::Stated).then_some(comparison);
    let mut answers = Answers { is_counted, is_of_calls: signature.is_class(), ..Answers::new(stated, may_be_real) };
    if stated.is_none() {
        answers.order = page.order(signature);
        answers.are_many = page.many_answers(signature).is_some();
    }
    problem.judging.checker = Checker::Values(answers);
}

/// The constraints of a statement that are understood.
pub(super) fn constraints_in(statement: &str, signature: &Signature, problem: &Problem<'_>) -> String {
    let page = Page::read(statement);
    understood(&page, &read_format(signature, &page, None, &sample_values(problem, signature)))
}

fn sample_values(problem: &Problem<'_>, signature: &Signature) -> Vec<Vec<Value>> {
    problem.material.samples.iter().filter_map(|sample| read_case(signature, &sample.text()).ok()).collect()
}

fn take_format(
    problem: &mut Problem<'_>,
    page: &Page,
    name: String,
    signature: &Signature,
    settings: &Settings,
) -> Result<()> {
    let (stated, origin) = match &settings.parts.format {
        Some(text) => (Some(text.clone()), "--format"),
        None => (problem.inputs.constraints.clone(), "the key constraints"),
    };
    let samples = sample_values(problem, signature);
    let mut reading = read_format(signature, page, stated.as_deref(), &samples);
    if stated.is_some() && !reading.unread.is_empty() {
        // The user's own bounds may leave the samples out.
        reading = read_format(signature, page, stated.as_deref(), &[]);
        if let Some(sentence) = reading.unread.first() {
            let advice = "write it like 1 <= nums.length <= 100";
            fail!("{origin}: \"{sentence}\" is not understood as a constraint of {signature}; {advice}");
        }
    }
    // A generator is the user's own word on what is valid, so its cases need not keep to the reading.
    let is_overruled = problem.inputs.generator.is_some() && stated.is_none();
    if let Some(format) = reading.format.as_ref().filter(|_| reading.is_complete() && !is_overruled) {
        problem.inputs.description = Description::stated(format.clone());
    }
    let many_answers = page.many_answers(signature).filter(|_| stated.is_none()).map(str::to_owned);
    let name = if stated.is_some() { origin.to_owned() } else { name };
    problem.inputs.constraints = Some(stated.unwrap_or_else(|| understood(page, &reading)));
    problem.inputs.statement =
        Some(ReadStatement { name, reading: Some(reading), many_answers, ..ReadStatement::default() });
    Ok(())
}
