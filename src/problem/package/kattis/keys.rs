//! The keys that each version of the format allows in each of its YAML files.

use serde_json::Value;

use crate::text::{excerpt, suggestion};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    Legacy,
    /// The drafts of this name used the files and keys of both its neighbours.
    Of2023,
    Of2025,
}

/// The keys of one map: those of every version, those of the legacy one alone, and those of the later ones.
pub(super) struct Keys {
    common: &'static str,
    legacy: &'static str,
    later: &'static str,
}

const TOP: Keys = Keys {
    common: "problem_format_version type name uuid source license rights_owner limits keywords",
    legacy: "author source_url validation validator_flags grading",
    later: "version credits embargo_until languages allow_file_writing constants",
};
const LIMITS: Keys = Keys {
    common: "memory output code compilation_time compilation_memory validation_time validation_memory validation_output",
    legacy: "time_multiplier time_safety_margin",
    later: "time_multipliers time_limit time_resolution validation_passes",
};
const MULTIPLIERS: Keys = Keys { common: "ac_to_time_limit time_limit_to_tle", legacy: "", later: "" };
const GRADING: Keys =
    Keys { common: "objective show_test_data_groups accept_score reject_score range on_reject", legacy: "", later: "" };
pub(super) const GROUP: Keys = Keys {
    common: "",
    legacy: "input_validator_flags output_validator_flags on_reject grading grader_flags accept_score reject_score range",
    later: "input_validator_args output_validator_args args max_score score_aggregation require_pass \
            static_validation_score static_validator_args input_visualizer_args output_visualizer_args full_feedback",
};
pub(super) const TEST: Keys = Keys {
    common: "",
    legacy: "",
    later: "input_validator_args output_validator_args args input_visualizer_args output_visualizer_args \
            full_feedback hint description",
};
/// The maps of `problem.yaml` below its top, each with the keys that lead to it.
const INNER_MAPS: [(&[&str], &Keys); 3] =
    [(&["limits"], &LIMITS), (&["limits", "time_multipliers"], &MULTIPLIERS), (&["grading"], &GRADING)];

fn lists(list: &str, key: &str) -> bool {
    list.split_whitespace().any(|listed| listed == key)
}

impl Keys {
    fn allowed(&self, version: Version) -> impl Iterator<Item = &'static str> {
        let own = if version == Version::Legacy { self.legacy } else { self.later };
        self.common.split_whitespace().chain(own.split_whitespace())
    }

    /// A sentence for each key of the map that is not among these. `elsewhere` may say where it belongs.
    fn complaints(&self, map: &Value, version: Version, elsewhere: impl Fn(&str) -> Option<String>) -> Vec<String> {
        let is_unknown = |key: &&String| self.allowed(version).all(|known| known != *key);
        let complaint = |key: &String| {
            let hint = if lists(self.legacy, key) {
                "; only the legacy format has it".to_owned()
            } else if lists(self.later, key) {
                "; it needs problem_format_version: 2025-09".to_owned()
            } else {
                elsewhere(key).unwrap_or_else(|| suggestion(key, self.allowed(version)))
            };
            format!("unknown key \"{}\"{hint}", excerpt(key))
        };
        // A file that is not meant for this place at all could give thousands.
        map.as_object().into_iter().flat_map(|map| map.keys()).filter(is_unknown).take(10).map(complaint).collect()
    }

    /// For the settings of a group or a test.
    pub fn unknown_in(&self, map: &Value, version: Version) -> Vec<String> {
        let mut map = map.clone();
        if let (Version::Of2023, Some(map)) = (version, map.as_object_mut()) {
            map.retain(|key, _| !lists(GROUP.legacy, key));
        }
        self.complaints(&map, version, |key| {
            place_in_metadata(key, version).map(|_| "; it belongs in problem.yaml".into())
        })
    }
}

fn place_in_metadata(key: &str, version: Version) -> Option<String> {
    let has = |keys: &Keys| keys.allowed(version).any(|known| known == key);
    if has(&TOP) {
        return Some("; it belongs at the top, with no indentation".to_owned());
    }
    let (path, _) = INNER_MAPS.iter().find(|(_, keys)| has(keys))?;
    Some(format!("; it belongs under {}, indented", path.join(".")))
}

/// What is wrong with the keys of `problem.yaml`.
pub(super) fn of_metadata(document: &Value, version: Version) -> Vec<String> {
    let elsewhere = |key: &str| place_in_metadata(key, version);
    let mut faults = TOP.complaints(document, version, elsewhere);
    for (path, keys) in INNER_MAPS {
        let map = path.iter().fold(document, |map, key| &map[key]);
        let place = path.join(".");
        if !map.is_null() && !map.is_object() {
            faults.push(format!("{place} must hold keys with values, each with a space after its colon"));
        }
        faults.extend(keys.complaints(map, version, elsewhere).iter().map(|fault| format!("{place}: {fault}")));
    }
    faults
}
