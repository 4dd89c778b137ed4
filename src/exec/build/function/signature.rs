//! What a function takes and gives, in terms that all languages share.

use std::fmt::{self, Display};

pub(super) const SOLUTION_CLASS: &str = "Solution";
pub(super) const SOLUTION_FUNCTION: &str = "solution";
/// No problem nests its lists deeper, and the readers of types and values are recursive.
const MOST_NESTING: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Type {
    Integer,
    Real,
    Boolean,
    Character,
    Text,
    List(Box<Type>),
    LinkedList,
    Tree,
    /// As a result: the function returns nothing.
    Void,
    /// The source does not say.
    Unknown,
    /// With its name in the source.
    Unsupported(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub name: String,
    pub kind: Type,
    /// Its type as C++ declares a variable of it.
    pub(super) spelling: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Method {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Signature {
    /// A case is its arguments. It may be a method of a class such as `Solution`.
    Function { class: Option<String>, method: Method },
    /// A case is a list of calls and a list of their arguments. The constructor has the class's name.
    Class { constructor: Method, methods: Vec<Method> },
}

impl Type {
    /// Reads a type as C++, Java, Python's annotations or JSDoc spell it.
    pub(super) fn of(spelling: &str) -> Self {
        let compact: String = spelling.chars().filter(|mark| !mark.is_whitespace() && !"'\"".contains(*mark)).collect();
        Self::read(&compact, MOST_NESTING)
            .unwrap_or_else(|| Self::Unsupported(spelling.trim_matches([' ', '"', '\'']).to_owned()))
    }

    fn read(text: &str, depth: usize) -> Option<Self> {
        let depth = depth.checked_sub(1)?;
        let list = |item: &str| Some(Self::List(Box::new(Self::read(item, depth)?)));
        let text = ["std::", "typing.", "None|"].iter().fold(text, |text, start| text.trim_start_matches(start));
        let text = text.trim_end_matches("|None").trim_end_matches("|null");
        if let Some(item) = text.strip_suffix("[]") {
            return list(item);
        }
        if let Some((outer, item)) = text.strip_suffix(['>', ']']).and_then(|text| text.split_once(['<', '['])) {
            return match outer {
                "vector" | "List" | "list" | "ArrayList" | "LinkedList" | "Array" | "Sequence" => list(item),
                "Optional" => Self::read(item, depth),
                "Tuple" | "tuple" | "Union" | "Dict" | "dict" | "set" if text.ends_with(']') => Some(Self::Unknown),
                _ => None,
            };
        }
        Some(match text {
            "int" | "long" | "longlong" | "longint" | "longlongint" | "short" | "Integer" | "Long" | "size_t"
            | "unsigned" | "unsignedint" | "unsignedlong" | "unsignedlonglong" | "int32_t" | "int64_t" | "uint32_t"
            | "uint64_t" => Self::Integer,
            "double" | "float" | "longdouble" | "Double" | "Float" => Self::Real,
            "bool" | "boolean" | "Boolean" => Self::Boolean,
            "char" | "Character" | "character" => Self::Character,
            "string" | "String" | "str" => Self::Text,
            "ListNode" | "ListNode*" => Self::LinkedList,
            "TreeNode" | "TreeNode*" => Self::Tree,
            "void" | "None" => Self::Void,
            "list" | "List" | "Array" => Self::List(Box::new(Self::Unknown)),
            // JavaScript's numbers may be whole or not.
            "" | "number" | "Any" | "any" | "object" | "auto" | "tuple" | "dict" => Self::Unknown,
            _ => return None,
        })
    }

    /// What its lists hold, at any depth.
    pub fn innermost(&self) -> &Self {
        if let Self::List(item) = self { item.innermost() } else { self }
    }

    /// Fills in what it does not say from another account of the same value.
    pub fn complete(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::List(item), Self::List(other)) => item.complete(other),
            (_, Self::Unsupported(_)) => {}
            (Self::Unknown, _) | (Self::Text, Self::Character) => *self = other.clone(),
            _ => {}
        }
    }
}

impl Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::List(item) => return write!(formatter, "list of {item}"),
            Self::Integer => "integer",
            Self::Real => "number",
            Self::Boolean => "boolean",
            Self::Character => "character",
            Self::Text => "string",
            Self::LinkedList => "linked list",
            Self::Tree => "binary tree",
            Self::Void => "nothing",
            Self::Unknown => "any value",
            Self::Unsupported(name) => name,
        })
    }
}

impl Parameter {
    pub(super) fn new(name: &str, spelling: &str) -> Self {
        Self { name: name.to_owned(), kind: Type::of(spelling), spelling: spelling.to_owned() }
    }
}

impl Method {
    /// Says which of its types no driver can read or write.
    pub(super) fn refusal(&self) -> Option<String> {
        let parameters = self.parameters.iter().map(|it| (format!("the parameter {}", it.name), &it.kind));
        parameters.chain([("the result".to_owned(), &self.result)]).find_map(|(what, kind)| match kind {
            Type::Unsupported(name) => Some(format!(
                "{what} of {} has the type {name}, which is not supported; a function may take and give numbers, \
                 booleans, strings, lists of them, ListNode and TreeNode",
                self.name
            )),
            _ => None,
        })
    }

    fn complete(&mut self, other: &Self) {
        for (parameter, other) in self.parameters.iter_mut().zip(&other.parameters) {
            parameter.kind.complete(&other.kind);
        }
        self.result.complete(&other.result);
    }
}

impl Signature {
    /// The function, or the constructor.
    pub fn entry(&self) -> &Method {
        match self {
            Self::Function { method, .. } => method,
            Self::Class { constructor, .. } => constructor,
        }
    }

    /// The entry, and then the methods that a case may call.
    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        let others = if let Self::Class { methods, .. } = self { &methods[..] } else { &[] };
        std::iter::once(self.entry()).chain(others)
    }

    pub fn methods_mut(&mut self) -> Vec<&mut Method> {
        match self {
            Self::Function { method, .. } => vec![method],
            Self::Class { constructor, methods } => std::iter::once(constructor).chain(methods).collect(),
        }
    }

    pub fn is_class(&self) -> bool {
        matches!(self, Self::Class { .. })
    }

    /// Whether it is named as the sites' templates name it.
    pub fn has_usual_name(&self) -> bool {
        matches!(self, Self::Function { class, method } if class.is_some() || method.name == SOLUTION_FUNCTION)
    }

    /// Says which type keeps it from being called.
    pub fn refusal(&self) -> Option<String> {
        self.methods().find_map(Method::refusal)
    }

    /// Fills in the types that it does not say from another solution of the same problem.
    pub fn complete(&mut self, other: &Self) {
        for (position, method) in self.methods_mut().into_iter().enumerate() {
            let same =
                if position == 0 { Some(other.entry()) } else { other.methods().find(|it| it.name == method.name) };
            same.into_iter().for_each(|same| method.complete(same));
        }
    }
}

impl Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.entry().parameters.iter().map(|parameter| parameter.name.as_str()));
        write!(formatter, "{}({})", self.entry().name, names.join(", "))?;
        let others = Vec::from_iter(self.methods().skip(1).map(|method| method.name.as_str()));
        if others.is_empty() { Ok(()) } else { write!(formatter, " with {}", others.join(", ")) }
    }
}
