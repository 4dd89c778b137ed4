//! Writes the code around a function that reads a case as JSON, calls it, and prints its result.
//!
//! Nothing moves the user's lines: C++ gets `#line`, Java and JavaScript get their prelude on the first line, and
//! Python's driver is a module of its own.

use std::path::Path;

use serde_json::{Value, json};

use super::outline::{NODE_TYPES, Outline, Wanted};
use super::signature::{Method, Signature, Type};
use crate::Result;
use crate::error::fail;
use crate::exec::build::{Language, pattern, scan};

pub(in crate::exec::build) const PYTHON_DRIVER: &str = include_str!("driver.py");
const CPP_DRIVER: &str = include_str!("driver.h");
const JAVA_DRIVER: &str = include_str!("Driver.java");
const JAVASCRIPT_DRIVER: &str = include_str!("driver.js");
/// Probes take a file in an `include` folder for a library's, and leave its lines out.
const CPP_DRIVER_LINES: &str = "#line 1 \"/puzzlefuzz/include/driver.h\"\n";
const JAVA_PACKAGES: [&str; 10] = [
    "util",
    "util.function",
    "util.stream",
    "util.regex",
    "util.concurrent",
    "util.concurrent.atomic",
    "math",
    "text",
    "time",
    "io",
];

/// How a problem's solutions are called.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Call {
    /// The function, method or class. A source that has none of this name may have its own.
    pub name: String,
    /// The problem's own signature, for the types that a source does not state. With none, the name must be exact, and
    /// a source is driven even if it has a main program.
    pub signature: Option<Signature>,
    /// The argument in which the function leaves its result. It is printed after any value that is returned.
    pub result_argument: Option<usize>,
}

/// The driver of one source.
pub(in crate::exec::build) enum Driver {
    /// The source with its driver, and the offset in it from which lines have the user's numbers.
    Joined { text: String, start: usize },
    /// What [`PYTHON_DRIVER`] must be told, as JSON.
    Python(String),
}

impl Driver {
    /// `None` for a main program, which reads the same lines of JSON itself.
    pub fn of(call: &Call, text: &str, language: Language, path: &Path) -> Result<Option<Self>> {
        let Some(outline) = Outline::of(text, language) else { return Ok(None) };
        let exact = Wanted { name: Some(call.name.clone()), ..Wanted::default() };
        let own = outline.signature(&call.signature.as_ref().map_or(exact, Wanted::like));
        let signature = match (own, &call.signature) {
            (_, Some(_)) if outline.has_main() => return Ok(None),
            (Some(mut own), Some(usual)) => {
                check_agreement(&own, usual)?;
                own.complete(usual);
                own
            }
            (Some(own), None) if own.entry().name == call.name => own,
            // Python looks the name up when it runs, since a lambda or an import may define it.
            (_, None) if language == Language::Python => {
                let method = Method { name: call.name.clone(), parameters: Vec::new(), result: Type::Unknown };
                Signature::Function { class: None, method }
            }
            _ => fail!("it has no main program, and no function or class {} to call", call.name),
        };
        let argument = call.result_argument;
        Ok(Some(match language {
            Language::Python => Self::Python(described(&signature, argument).to_string()),
            Language::Cpp => cpp(text, path, &outline, &signature, argument),
            Language::Java => java(text, &signature, argument),
            _ => javascript(text, &signature, argument),
        }))
    }
}

impl Call {
    /// A source and its driver as one main program, which needs nothing of ours. `None` if it is one already.
    pub fn standalone(&self, text: &str, language: Language, name: &str) -> Result<Option<String>> {
        Ok(Driver::of(self, text, language, name.as_ref())?.map(|driver| match driver {
            // A judge starts the public class.
            Driver::Joined { text, .. } if language == Language::Java => {
                pattern(r"(?m)(^|; )public\s+((?:final\s+)?class\b)").replace(&text, "$1$2").into_owned()
            }
            Driver::Joined { text, .. } => text,
            Driver::Python(call) => {
                // A string of JSON is one of Python too.
                let lines =
                    String::from_iter(text.split_inclusive('\n').map(|line| format!("        {}\n", json!(line))));
                let driver = PYTHON_DRIVER.replace("os.environ[\"PUZZLEFUZZ_CALL\"]", &json!(call).to_string());
                let (definitions, _) = driver.rsplit_once("if __name__").unwrap_or_default();
                format!("{definitions}start(\n    {},\n    (\n{lines}    ).encode(),\n)\n", json!(name))
            }
        }))
    }
}

fn check_agreement(own: &Signature, usual: &Signature) -> Result<()> {
    if let Some(refusal) = own.refusal() {
        fail!("{refusal}");
    }
    if own.entry().parameters.len() != usual.entry().parameters.len() || own.is_class() != usual.is_class() {
        fail!("it has {own}, but the cases are for {usual}");
    }
    Ok(())
}

/// The signature for the drivers of languages that have no types of their own to go by.
fn described(signature: &Signature, argument: Option<usize>) -> Value {
    let method = |method: &Method| {
        let parameters = Vec::from_iter(method.parameters.iter().map(|parameter| parameter.kind.to_string()));
        json!({ "name": method.name, "parameters": parameters, "result": method.result.to_string() })
    };
    json!({
        "owner": if let Signature::Function { class, .. } = signature { class.as_ref() } else { None },
        "is_class": signature.is_class(),
        "methods": Vec::from_iter(signature.methods().map(method)),
        "argument": argument,
    })
}

fn cpp(source: &str, path: &Path, outline: &Outline, signature: &Signature, argument: Option<usize>) -> Driver {
    let mut text = format!("#include <bits/stdc++.h>\n{CPP_DRIVER_LINES}");
    for own in NODE_TYPES.into_iter().filter(|name| outline.declares(name)) {
        text += &format!("#define PUZZLEFUZZ_OWN_{own}\n");
    }
    let name = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    text += &format!("{CPP_DRIVER}#line 1 \"{name}\"\n");
    let start = text.len();
    // `signed` survives `#define int long long`.
    text += &format!("{source}\n\n{CPP_DRIVER_LINES}signed main() {{\npuzzlefuzz::Driver pf_driver;\n");
    match signature {
        Signature::Function { class, method } => {
            let owner = class.as_ref().map(|class| format!("(new {class}())->")).unwrap_or_default();
            let (reading, arguments) = cpp_arguments(method);
            let call = format!("{owner}{}({arguments})", method.name);
            text += &reading;
            text +=
                &if method.result == Type::Void { format!("{call};\n") } else { format!("pf_driver.line({call});\n") };
            text.extend(argument.map(|position| format!("pf_driver.line(pf_{position});\n")));
        }
        Signature::Class { constructor, methods } => {
            let (reading, arguments) = cpp_arguments(constructor);
            text += &format!(
                "pf_driver.begin_calls();\n{reading}auto pf_object = new {}({arguments});\n",
                constructor.name
            );
            text += "while (pf_driver.next_call()) {\n";
            for method in methods {
                let (reading, arguments) = cpp_arguments(method);
                let call = format!("pf_object->{}({arguments})", method.name);
                let call = match method.result {
                    Type::Void => format!("{call}; pf_driver.write(nullptr)"),
                    _ => format!("pf_driver.write({call})"),
                };
                text += &format!("if (pf_driver.calls(\"{}\")) {{\n{reading}{call};\n}} else ", method.name);
            }
            text += "pf_driver.refuse_call();\n}\n";
        }
    }
    Driver::Joined { text: text + "pf_driver.finish();\n}\n", start }
}

/// The statements that read a method's arguments, and the list of their names.
fn cpp_arguments(method: &Method) -> (String, String) {
    let names = Vec::from_iter((0..method.parameters.len()).map(|position| format!("pf_{position}")));
    let reading = method.parameters.iter().zip(&names);
    let reading = reading.map(|(parameter, name)| format!("{} {name}; pf_driver.read({name});\n", parameter.spelling));
    (reading.collect(), names.join(", "))
}

fn java(source: &str, signature: &Signature, argument: Option<usize>) -> Driver {
    // The site has this class of JavaFX, and a JDK does not.
    let source = source.replace("import javafx.util.Pair;", "");
    let mut offset = 0;
    let mut code = Vec::new();
    for token in scan::tokens(&source, Language::Java) {
        offset += token.text.len();
        if token.is_code() {
            code.push((token.text, offset));
        }
    }
    let has_package = code.first().is_some_and(|(first, _)| *first == "package");
    let package_end = code.iter().find(|(token, _)| has_package && *token == ";").map_or(0, |&(_, end)| end);
    let imports = JAVA_PACKAGES.map(|package| format!("import java.{package}.*; ")).concat();
    let mut text = format!("{}{imports}{}\n", &source[..package_end], &source[package_end..]);

    let declares = |name: &str| {
        let is_declaration = |pair: &[(&str, usize)]| matches!(pair[0].0, "class" | "record" | "interface");
        code.windows(2).any(|pair| pair[1].0 == name && is_declaration(pair))
    };
    let mut classes = JAVA_DRIVER.split("\nclass ").skip(1);
    let driver = classes.next().unwrap_or_default();
    for class in classes {
        let name = class.split([' ', '<']).next().unwrap_or_default();
        if code.iter().any(|(token, _)| *token == name) && !declares(name) {
            text += &format!("class {class}\n");
        }
    }
    let (class, method) = match signature {
        Signature::Function { class, method } => (class.as_deref().unwrap_or_default(), format!("\"{}\"", method.name)),
        Signature::Class { constructor, .. } => (constructor.name.as_str(), "null".to_owned()),
    };
    let position = argument.map_or(-1, |position| position as i64);
    let driver = driver.replace("Object.class, null, -1", &format!("{class}.class, {method}, {position}"));
    Driver::Joined { text: text + "class " + &driver, start: 0 }
}

fn javascript(source: &str, signature: &Signature, argument: Option<usize>) -> Driver {
    let source = source.strip_prefix("#!").map_or_else(|| source.to_owned(), |rest| format!("//{rest}"));
    let entry = match signature {
        Signature::Function { class: Some(class), .. } => class,
        _ => &signature.entry().name,
    };
    let call = format!("puzzlefuzzCall({entry}, {}).catch(puzzlefuzzReport);\n", described(signature, argument));
    Driver::Joined { text: format!("puzzlefuzzPrepare(); {source}\n;\n{JAVASCRIPT_DRIVER}{call}"), start: 0 }
}
