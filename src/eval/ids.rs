//! Finds the problem that a row or a file names.

use rustc_hash::FxHashMap;

/// A key that two problems share finds neither.
type Index = FxHashMap<String, Option<usize>>;

#[derive(Default)]
pub(super) struct Ids {
    all: Vec<String>,
    exact: FxHashMap<String, usize>,
    by_number: Index,
    by_file_name: Index,
}

/// The same for `7`, `007` and `7.0`.
fn number_key(id: &str) -> Option<String> {
    let id = id.trim();
    let digits = id.strip_suffix(".0").unwrap_or(id);
    let is_number = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then(|| format!("{:0>1}", digits.trim_start_matches('0')))
}

/// Without letter case and punctuation, since `HumanEval/7` cannot be a file's name. Numbers stay apart: `1 (1)` is not `11`.
pub(super) fn file_key(id: &str) -> String {
    let mut kept = String::new();
    for word in id.split(|character: char| !character.is_alphanumeric()) {
        if kept.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            kept.push('-');
        }
        kept += &word.to_lowercase();
    }
    number_key(&kept).unwrap_or(kept)
}

impl Ids {
    pub fn all(&self) -> &[String] {
        &self.all
    }

    /// Fails with the position of a problem that has this id already.
    pub fn add(&mut self, id: &str) -> Result<(), usize> {
        if let Some(&earlier) = self.exact.get(id) {
            return Err(earlier);
        }
        let place = self.all.len();
        self.all.push(id.to_owned());
        self.exact.insert(id.to_owned(), place);
        for (index, key) in [(&mut self.by_number, number_key(id)), (&mut self.by_file_name, Some(file_key(id)))] {
            if let Some(key) = key.filter(|key| !key.is_empty()) {
                index.entry(key).and_modify(|shared| *shared = None).or_insert(Some(place));
            }
        }
        Ok(())
    }

    /// As text, or else as a number.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.exact.get(id).copied().or_else(|| *self.by_number.get(&number_key(id)?)?)
    }

    /// For the name of a folder, or of a file without its extension.
    pub fn find_by_name(&self, name: &str) -> Option<usize> {
        self.find(name).or_else(|| *self.by_file_name.get(&file_key(name))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_matches_as_text_or_as_a_number_and_never_two_problems() {
        let mut ids = Ids::default();
        ["0007", "0", "HumanEval/3", "a-b", "A_B"].iter().for_each(|id| ids.add(id).unwrap());
        assert_eq!(ids.add("0"), Err(1));
        ["11", "2.1"].iter().for_each(|id| ids.add(id).unwrap());
        assert_eq!(["1 (1)", "2_1"].map(|name| ids.find_by_name(name)), [None, Some(6)]);
        assert_eq!(
            ["7", "7.0", "000", "3", "humaneval/3"].map(|id| ids.find(id)),
            [Some(0), Some(0), Some(1), None, None]
        );
        assert_eq!(
            ["humaneval_3", "A_B", "ab", "-"].map(|name| ids.find_by_name(name)),
            [Some(2), Some(4), None, None]
        );
    }
}
