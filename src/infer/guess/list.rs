//! Lists of whole numbers in brackets, such as `[5,4,-1]` and `[[1, 2], [3, 4]]`.

use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct List {
    pub separator: &'static str,
    /// The least and the greatest number.
    pub values: [i64; 2],
    /// The least and the greatest length of the inner lists, if it is a list of lists.
    pub inner_lengths: Option<[i64; 2]>,
}

impl List {
    /// `None` unless every word is such a list, with the same depth and spacing.
    pub fn parse(words: &[&str]) -> Option<Self> {
        let mut items = Vec::new();
        for word in words {
            items.extend(items_of(word)?);
        }
        let inner: Option<Vec<&Vec<Value>>> = items.iter().map(Value::as_array).collect();
        let inner = inner.filter(|lists| !lists.is_empty());
        let numbers: Option<Vec<i64>> = match &inner {
            Some(lists) => lists.iter().copied().flatten().map(Value::as_i64).collect(),
            None => items.iter().map(Value::as_i64).collect(),
        };
        let separator = if words.iter().any(|word| word.contains(' ')) { ", " } else { "," };
        let is_spaced_alike = words.iter().all(|word| word.replace(' ', "").replace(',', separator) == *word);
        let inner_lengths = inner.and_then(|lists| ends(lists.iter().map(|list| list.len() as i64)));
        is_spaced_alike.then_some(Self { separator, values: ends(numbers?.into_iter())?, inner_lengths })
    }

    /// How many items the outer list has.
    pub fn length(word: &str) -> i64 {
        items_of(word).map_or(0, |items| items.len() as i64)
    }
}

fn items_of(word: &str) -> Option<Vec<Value>> {
    if word.starts_with('[') { serde_json::from_str(word).ok() } else { None }
}

fn ends(values: impl Iterator<Item = i64> + Clone) -> Option<[i64; 2]> {
    Some([values.clone().min()?, values.max()?])
}
