//! What the name of a file says: its role, and the problem that it belongs to.

use std::path::Path;

use crate::problem::Role;

/// Words that always name a role, and words that do so only when they stand alone, unlike in `good_pairs.cpp`.
const ROLE_WORDS: [(Role, &str, &str); 5] = [
    (
        Role::Reference,
        "brute bruteforce naive baoli guchoku",
        "slow correct reference ref bf stupid dumb trivial std good ac model jury",
    ),
    (Role::Generator, "gen generator testgen datagen datamaker", "generate rand random maker"),
    (Role::Checker, "", "checker check chk spj"),
    (Role::Validator, "", "validator validate val verifier"),
    (Role::Interactor, "", "interactor interact"),
];
/// Words that do not tell one problem from another.
const COMMON_WORDS: &str = "sol soln solution solve main my fast wrong wa tle code program force test tests testcase \
    case cases sample samples example in input out output txt data custom problem task";

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn role_of(word: &str) -> Option<(Role, bool)> {
    let is_named = |(_, sure, alone): &&(Role, &str, &str)| lists(sure, word) || lists(alone, word);
    ROLE_WORDS.iter().find(is_named).map(|&(role, sure, _)| (role, lists(sure, word)))
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `bruteForce_1234A` is `brute`, `force`, `1234` and `a`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_numeric() != previous.is_numeric() || (previous.is_lowercase() && character.is_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(if character.is_alphanumeric() { character } else { ' ' }.to_lowercase());
        previous = character;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The words of a name that may tell its problem: `a` for `A_brute.cpp`, and none for `sol.cpp`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Key(Vec<String>);

impl Key {
    fn of(words: &[String]) -> Self {
        Self(words.iter().filter(|word| !lists(COMMON_WORDS, word) && role_of(word).is_none()).cloned().collect())
    }

    pub fn of_name(name: &str) -> Self {
        Self::of(&words(name))
    }

    /// A case's own number is no part of it.
    pub fn of_case(file_name: &str) -> Self {
        let mut key = Self::of_name(file_name);
        key.0.pop_if(|word| is_number(word));
        key
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The problem's letter or number, if it is a contest's name such as `a`, `c2`, `1234b`, `p3` or `abc300_d`.
    pub fn label(&self) -> Option<&str> {
        let is_letter = |word: &String| word.len() == 1 && !is_number(word);
        match &self.0[..] {
            [prefix, number] if lists("p q", prefix) && is_number(number) => Some(number),
            [.., number, letter] if is_number(number) && is_letter(letter) => Some(letter),
            [letter, rest @ ..] if is_letter(letter) && rest.iter().all(|word| is_number(word)) => Some(letter),
            [number] if is_number(number) => Some(number),
            _ => None,
        }
    }

    /// Whether it can only be a problem's letter, as that of `gen_b.py` is and that of `gen2.py` is not.
    pub fn is_letter(&self) -> bool {
        matches!(&self.0[..], [word] if word.len() == 1 && !is_number(word))
    }

    /// How many words of `owner` it begins with: all or none.
    pub fn likeness(&self, owner: &Self) -> usize {
        if self.0.starts_with(&owner.0) { owner.0.len() } else { 0 }
    }
}

/// A program's name, taken apart.
#[derive(Debug, Clone, Default)]
pub(super) struct Name {
    pub key: Key,
    pub role: Option<Role>,
    /// Whether the role holds whatever the other words are.
    pub is_sure: bool,
}

impl Name {
    pub fn of(path: &Path) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let words: Vec<String> = words(&stem).into_iter().flat_map(split_letter).collect();
        let roles = words.iter().enumerate().filter_map(|(at, word)| Some((at, role_of(word)?)));
        let (role, is_sure) = match roles.min_by_key(|&(_, (_, is_sure))| !is_sure) {
            _ if path.extension().is_some_and(|extension| extension == "ctd") => (Some(Role::Validator), true),
            Some((at, (role, is_sure))) => (Some(role), is_sure && at == 0),
            None => (None, false),
        };
        let mut key = Key::of(&words);
        // `gen2` and `sol2` are second tries, and `2` or `task2` is a problem.
        if words.first().is_some_and(|first| !is_number(first) && !lists("problem task", first))
            && key.0.iter().all(|word| is_number(word) && word.len() == 1)
        {
            key.0.clear();
        }
        Self { is_sure: is_sure || key.is_empty() || key.is_letter(), key, role }
    }
}

/// Splits a problem's letter from a role, as in `abrute` and `gena`.
fn split_letter(word: String) -> Vec<String> {
    let is_sure = |word: &str| role_of(word).is_some_and(|(_, is_sure)| is_sure);
    let mut splits = [1, word.len() - 1].into_iter().filter_map(|at| word.split_at_checked(at));
    match splits.find(|(a, b)| is_sure(a) || is_sure(b)) {
        Some((a, b)) if role_of(&word).is_none() => vec![a.to_owned(), b.to_owned()],
        _ => vec![word.clone()],
    }
}
