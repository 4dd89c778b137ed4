//! Decides which of a source's functions or classes is the solution.

use super::declarations::{Class, Declarations, Declared};
use super::signature::{Method, SOLUTION_CLASS, SOLUTION_FUNCTION, Signature, Type};
use super::{braces, javascript, python};
use crate::exec::build::Language;

pub(super) const NODE_TYPES: [&str; 2] = ["ListNode", "TreeNode"];
/// Longer source is no function that somebody wrote for a problem.
const MOST_BYTES: usize = 1 << 20;

/// What a source declares.
pub(crate) struct Outline {
    language: Language,
    declared: Declarations,
}

/// What is known of the solution from elsewhere, such as from the examples.
#[derive(Debug, Clone, Default)]
pub(crate) struct Wanted {
    /// The name of the function, or of the class.
    pub name: Option<String>,
    pub is_class: bool,
    /// The names of its parameters, which may be empty where only their number is known.
    pub parameters: Vec<String>,
    /// The statement in lower case. The solution's name is mostly made of its words.
    pub statement: String,
}

impl Wanted {
    pub fn like(signature: &Signature) -> Self {
        let Method { name, parameters, .. } = signature.entry();
        let parameters = parameters.iter().map(|parameter| parameter.name.clone()).collect();
        Self { name: Some(name.clone()), is_class: signature.is_class(), parameters, ..Self::default() }
    }
}

impl Outline {
    /// `None` for a language that has no driver.
    pub fn of(text: &str, language: Language) -> Option<Self> {
        let declared = match language {
            _ if text.len() > MOST_BYTES => return None,
            Language::Cpp | Language::Java => braces::read(text, language),
            Language::Python => python::read(text),
            Language::JavaScript => javascript::read(text),
            _ => return None,
        };
        Some(Self { language, declared })
    }

    /// Whether it has a `main`, or reads its input itself.
    pub fn has_main(&self) -> bool {
        self.declared.has_main
    }

    /// Whether statements outside its functions use this solution or print, as a main program or a quick test does.
    pub fn is_script(&self, signature: &Signature) -> bool {
        let class = if let Signature::Function { class, .. } = signature { class.as_ref() } else { None };
        let name = class.unwrap_or(&signature.entry().name).as_str();
        let mentions = &self.declared.top_level_mentions;
        let calls_it = |it: &Declared| it.mentions.contains(name) && mentions.contains(&it.method.name);
        [name, "print", "console", "stdout"].iter().any(|word| mentions.contains(*word))
            || self.declared.functions.iter().any(calls_it)
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.class(name).is_some()
    }

    fn class(&self, name: &str) -> Option<&Class> {
        self.declared.classes.iter().rfind(|class| class.name == name)
    }

    /// The solution, if the source has one.
    pub fn signature(&self, wanted: &Wanted) -> Option<Signature> {
        let named = wanted.name.as_deref();
        if wanted.is_class {
            return named.and_then(|name| self.class(name)).or_else(|| self.main_class()).map(driven_by_calls);
        }
        let functions = &self.declared.functions;
        let function = |declared: &Declared| Signature::Function { class: None, method: self.typed(declared, wanted) };
        let function_named = |name: &str| functions.iter().rfind(|it| it.method.name == name).map(function);
        if let Some(class) = self.class(SOLUTION_CLASS) {
            let takes_arguments = |it: &Declared| it.method.name == class.name && !it.method.parameters.is_empty();
            if class.methods.iter().any(takes_arguments) && wanted.parameters.is_empty() {
                return Some(driven_by_calls(class));
            }
            let methods = Vec::from_iter(class.methods.iter().filter(|it| it.method.name != class.name));
            let method = self.typed(likeliest(&methods, wanted)?, wanted);
            return Some(Signature::Function { class: Some(class.name.clone()), method });
        }
        let by_name = named.and_then(function_named).or_else(|| function_named(SOLUTION_FUNCTION));
        // JavaScript's templates have no class around the function.
        let may_have_any_name = self.language == Language::JavaScript || named.is_some();
        let by_shape = || {
            let is_candidate = |it: &&Declared| !NODE_TYPES.contains(&&*it.method.name) && it.method.name != "main";
            let likeliest = likeliest(&Vec::from_iter(functions.iter().filter(is_candidate)), wanted)?;
            let is_helper = self.declared.classes.iter().any(|class| class.mentions.contains(&likeliest.method.name));
            (may_have_any_name && !is_helper).then(|| function(likeliest))
        };
        by_name.or_else(by_shape).or_else(|| self.main_class().filter(|_| named.is_none()).map(driven_by_calls))
    }

    /// Two methods of `Solution`, if nothing tells which of them is to be called.
    pub fn rival_methods(&self, wanted: &Wanted) -> Option<[&str; 2]> {
        let class = self.class(SOLUTION_CLASS).filter(|_| self.signature(wanted).is_some_and(|it| !it.is_class()))?;
        let methods = Vec::from_iter(class.methods.iter().filter(|it| it.method.name != class.name));
        let best = likeliest(&methods, wanted)?;
        let is_rival = |other: &&&Declared| {
            other.method.name != best.method.name && rank(other, &methods, wanted) == rank(best, &methods, wanted)
        };
        Some([&best.method.name, &methods.iter().find(is_rival)?.method.name])
    }

    /// The last class that has methods to call, and that nothing else uses.
    fn main_class(&self) -> Option<&Class> {
        let Declarations { classes, functions, .. } = &self.declared;
        classes.iter().rfind(|class| {
            let is_used = classes.iter().any(|other| other.name != class.name && other.mentions.contains(&class.name))
                || functions.iter().any(|function| function.mentions.contains(&class.name));
            !is_used && class.methods.iter().any(|it| it.is_public && it.method.name != class.name)
        })
    }

    /// Where a language needs no types, the fields that a function uses tell its nodes from lists.
    fn typed(&self, declared: &Declared, wanted: &Wanted) -> Method {
        let Declarations { classes, functions, .. } = &self.declared;
        let uses = |field: &str| {
            classes.iter().any(|it| it.mentions.contains(field))
                || functions.iter().any(|it| it.mentions.contains(field))
        };
        let mut method = declared.method.clone();
        // A recursive solution may add parameters of its own, with default values.
        if !wanted.parameters.is_empty() {
            let required = method.parameters.len().saturating_sub(declared.optional);
            method.parameters.truncate(required.max(wanted.parameters.len()));
        }
        for parameter in method.parameters.iter_mut().filter(|parameter| parameter.kind == Type::Unknown) {
            match parameter.name.trim_end_matches(|last: char| last.is_ascii_digit()) {
                "root" if uses("left") || uses("right") => parameter.kind = Type::Tree,
                "head" | "l" | "list" if uses("next") && uses("val") || parameter.name == "head" && uses("next") => {
                    parameter.kind = Type::LinkedList;
                }
                _ => {}
            }
        }
        method
    }
}

/// The one that has the wanted name or parameters; else the first public one that no other calls.
fn likeliest<'d>(candidates: &[&'d Declared], wanted: &Wanted) -> Option<&'d Declared> {
    candidates.iter().copied().min_by_key(|candidate| rank(candidate, candidates, wanted))
}

/// Lower for a likelier solution.
fn rank(candidate: &Declared, all: &[&Declared], wanted: &Wanted) -> impl Ord + use<> {
    let Method { name, parameters, .. } = &candidate.method;
    let others = || all.iter().filter(|other| other.method.name != *name);
    let is_called = others().any(|other| other.mentions.contains(name));
    let has_other_count = !wanted.parameters.is_empty() && parameters.len() != wanted.parameters.len();
    let other_names = parameters.iter().zip(&wanted.parameters).filter(|(own, name)| own.name != **name).count();
    let is_named = wanted.name.as_ref() == Some(name) || name == SOLUTION_FUNCTION;
    // People keep other versions as `twoSum2` or `twoSumSlow`.
    let is_variant = others().any(|other| name.contains(&other.method.name));
    let letters = Vec::from_iter(name.chars());
    let words = letters.chunk_by(|_, next| next.is_lowercase()).map(|word| String::from_iter(word).to_lowercase());
    let is_told =
        |word: &String| wanted.statement.split(|it: char| !it.is_alphanumeric()).any(|it| it.starts_with(word));
    let untold = words.filter(|word| word.len() > 2 && !is_told(word)).count();
    let signs = (!is_named, !candidate.is_public, has_other_count, is_called, other_names, parameters.is_empty());
    (signs, is_variant, untold)
}

fn driven_by_calls(class: &Class) -> Signature {
    let constructors = class.methods.iter().map(|it| &it.method).filter(|method| method.name == class.name);
    let implicit = Method { name: class.name.clone(), parameters: Vec::new(), result: Type::Void };
    let constructor = constructors.max_by_key(|method| method.parameters.len()).cloned().unwrap_or(implicit);
    let mut methods: Vec<Method> = Vec::new();
    for Declared { method, .. } in class.methods.iter().filter(|it| it.is_public && it.method.name != class.name) {
        // A public helper may take what no case can give.
        if method.refusal().is_none() && methods.iter().all(|earlier| earlier.name != method.name) {
            methods.push(method.clone());
        }
    }
    Signature::Class { constructor, methods }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(language: Language, source: &str) -> String {
        let outline = Outline::of(source, language).unwrap();
        let Some(signature) = outline.signature(&Wanted::default()).filter(|_| !outline.has_main()) else {
            return "a program".to_owned();
        };
        let types = Vec::from_iter(signature.entry().parameters.iter().map(|it| it.kind.to_string()));
        format!("{signature}: {} -> {}", types.join(", "), signature.entry().result)
    }

    #[test]
    fn the_solution_is_the_public_function_that_no_other_calls() {
        let cpp = "using ll = long long;\nclass Solution { int hidden(int a) { return a; } public: int n;\n\
            int helper(int a) { return a; }\n ll count(const vector<vector<ll>> &grid, TreeNode* root) { return helper(1); } };";
        assert_eq!(found(Language::Cpp, cpp), "count(grid, root): list of list of integer, binary tree -> integer");
        let java = "class Solution { void fill(int a) {} @Override public List<String> f(char a[], double b) { return null; } }";
        assert_eq!(found(Language::Java, java), "f(a, b): list of character, number -> list of string");
        let python = "class Solution:\n  def go(self, a): return a\n  def f(self, head: 'Optional[ListNode]',\n k=2):\n    \
            def g(): return 1\n    self.go(1)";
        assert_eq!(found(Language::Python, python), "f(head, k): linked list, any value -> nothing");
        let javascript = "const help = x => x;\n/** @param {string[]} words\n @return {boolean} */\nvar f = function (words) { help(1) }";
        assert_eq!(found(Language::JavaScript, javascript), "f(words): list of string -> boolean");
    }

    #[test]
    fn of_two_public_methods_the_statement_or_the_name_tells_which_to_call() {
        let outline = |first: &str, second: &str| {
            let source =
                format!("class Solution:\n  def {first}(self, a): return a\n  def {second}(self, a): return a");
            Outline::of(&source, Language::Python).unwrap()
        };
        let (two, unknown) = (outline("addBinary", "addNegabinary"), Wanted::default());
        assert_eq!(two.rival_methods(&unknown), Some(["addBinary", "addNegabinary"]));
        let told = Wanted { statement: "adding two negabinary numbers".to_owned(), ..Wanted::default() };
        assert_eq!(
            (two.rival_methods(&told), two.signature(&told).unwrap().to_string()),
            (None, "addNegabinary(a)".into())
        );
        assert_eq!(outline("twoSum2", "twoSum").signature(&unknown).unwrap().to_string(), "twoSum(a)");
    }

    #[test]
    fn a_parameter_with_a_default_value_needs_no_argument() {
        let wanted = Wanted { parameters: vec![String::new(); 2], ..Wanted::default() };
        for (language, source) in [
            (Language::Python, "def solution(a, b=1, seen=(1, 2), depth: int = 0): return a"),
            (Language::Cpp, "int solution(int a, int b, bool flip = f(1, 2)) { return a; }"),
            (Language::JavaScript, "var solution = function (a, b, memo = {}) { return a; };"),
        ] {
            let signature = Outline::of(source, language).unwrap().signature(&wanted).unwrap();
            assert_eq!(signature.to_string(), "solution(a, b)");
        }
    }

    #[test]
    fn a_function_that_is_declared_to_return_nothing_leaves_its_result_in_an_argument() {
        let python = "class Solution:\n  def f(self, a: List[int]) -> None:\n    return sorted(a)";
        assert_eq!(found(Language::Python, python), "f(a): list of integer -> nothing");
    }

    #[test]
    fn a_class_of_another_name_is_driven_by_calls() {
        let python = "class Node:\n  def link(self): pass\nclass Cache:\n  def __init__(self, size: int): Node()\n  def get(self): pass";
        assert_eq!(found(Language::Python, python), "Cache(size) with get: integer -> nothing");
        let javascript = "var Cache = function (size) {};\nCache.prototype.get = function () {};";
        assert_eq!(found(Language::JavaScript, javascript), "Cache(size) with get: any value -> nothing");
    }

    #[test]
    fn a_source_that_reads_its_input_is_a_program() {
        assert_eq!(found(Language::Python, "def solution(n): return n\nprint(solution(int(input())))"), "a program");
        assert_eq!(found(Language::Cpp, "int solution(int n) { return n; } signed main() {}"), "a program");
        assert_eq!(found(Language::Java, "class Solution { public static void main(String[] a) {} }"), "a program");
        assert_eq!(found(Language::JavaScript, "function solution(a) {} solution(fs.readFileSync(0))"), "a program");
    }

    #[test]
    fn an_unsupported_type_is_named() {
        let outline = Outline::of("class Solution { public: int f(vector<Node*>& all) {} };", Language::Cpp).unwrap();
        let refusal = outline.signature(&Wanted::default()).unwrap().refusal().unwrap();
        assert!(refusal.starts_with("the parameter all of f has the type vector<Node*>, which"), "{refusal}");
    }
}
