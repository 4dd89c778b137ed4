//! A script's variables. Each is an array, and a plain variable is the element with no indices.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{Meter, Step};
use super::value::Value;

/// What an element takes in its array and in the counts for `INARRAY`, apart from its indices.
const ELEMENT_BYTES: u64 = 112;
/// An element's share of the work of a tree or a hash table.
const LOOKUP_STEPS: u64 = 4;

#[derive(Default)]
struct Array {
    elements: BTreeMap<Vec<Value>, Value>,
    /// How often each value occurs, once `INARRAY` has asked.
    counts: Option<FxHashMap<Value, usize>>,
}

#[derive(Default)]
pub(super) struct Variables {
    arrays: FxHashMap<String, Array>,
    /// How often any of them has changed.
    pub changes: u64,
}

fn bytes_of(indices: &[Value], value: &Value) -> u64 {
    let indices: u64 = indices.iter().map(|index| size_of::<Value>() as u64 + index.heap_bytes()).sum();
    ELEMENT_BYTES + indices + value.heap_bytes()
}

impl Variables {
    pub fn get(&self, name: &str, indices: &[Value]) -> Option<&Value> {
        self.arrays.get(name)?.elements.get(indices)
    }

    pub fn set(&mut self, name: &str, indices: Vec<Value>, value: Value, meter: &mut Meter) -> Step {
        meter.spend(LOOKUP_STEPS + value.scan_steps())?;
        let old = self.get(name, &indices).cloned();
        if old.as_ref() == Some(&value) {
            return Ok(());
        }
        meter.free(old.as_ref().map_or(0, |old| bytes_of(&indices, old)));
        meter.allocate(bytes_of(&indices, &value))?;
        let array = match self.arrays.get_mut(name) {
            Some(array) => array,
            None => self.arrays.entry(name.to_owned()).or_default(),
        };
        if let Some(counts) = &mut array.counts {
            *counts.entry(value.key()).or_default() += 1;
            if let Some(old) = old.as_ref().map(Value::key)
                && let Some(count @ 2..) = counts.remove(&old)
            {
                counts.insert(old, count - 1);
            }
        }
        array.elements.insert(indices, value);
        self.changes += 1;
        Ok(())
    }

    pub fn unset(&mut self, name: &str, meter: &mut Meter) {
        if let Some(array) = self.arrays.remove(name) {
            meter.free(array.elements.iter().map(|(indices, value)| bytes_of(indices, value)).sum());
            self.changes += 1;
        }
    }

    /// Whether the arrays have the same indices, and no two indices have the same values in all of them.
    pub fn are_unique(&self, names: &[String], meter: &mut Meter) -> Step<bool> {
        let empty = Array::default();
        let arrays: Vec<_> = names.iter().map(|name| &self.arrays.get(name).unwrap_or(&empty).elements).collect();
        for array in &arrays {
            meter.spend(array.iter().map(|(indices, value)| bytes_of(indices, value) / 32).sum())?;
        }
        if !arrays.iter().all(|array| array.keys().eq(arrays[0].keys())) {
            return Ok(false);
        }
        // One array may be named many times, so the tuples can take more than the variables do.
        let tuple_bytes = (arrays[0].len() * arrays.len() * size_of::<Value>()) as u64;
        meter.allocate(tuple_bytes)?;
        meter.free(tuple_bytes);
        let mut columns: Vec<_> = arrays.iter().map(|array| array.values()).collect();
        let mut seen = FxHashSet::default();
        Ok((0..arrays[0].len())
            .all(|_| seen.insert(Vec::from_iter(columns.iter_mut().filter_map(Iterator::next).map(Value::key)))))
    }

    pub fn contains(&mut self, name: &str, value: &Value) -> bool {
        let Some(Array { elements, counts }) = self.arrays.get_mut(name) else { return false };
        let counts = counts.get_or_insert_with(|| {
            let mut counts = FxHashMap::default();
            for element in elements.values() {
                *counts.entry(element.key()).or_default() += 1;
            }
            counts
        });
        counts.contains_key(&value.key())
    }
}
