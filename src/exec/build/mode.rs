//! The ways in which one source can be built.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A mode that means nothing for a language gives its plain build, unless it says otherwise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum BuildMode {
    #[default]
    Plain,
    /// C and C++ get the address and undefined-behaviour sanitizers.
    Sanitized,
    /// C and C++ are built as a usual judge does: dynamically linked, with nothing of ours in them.
    LikeJudge,
    /// `assert` is on whatever the flags say, as a checker or validator needs.
    Asserting,
    /// Java, Kotlin and JavaScript get their runtime's own stack, as on most judges.
    UsualStack,
    /// C and C++ get 64 bits for `int` and 128 for `long long`. Any other language is a compile error, and so is source
    /// that plainly depends on those widths.
    WideIntegers,
}

// Users choose only between these two modes, so `run.json` holds a boolean.
impl Serialize for BuildMode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (*self == Self::Sanitized).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for BuildMode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(if bool::deserialize(deserializer)? { Self::Sanitized } else { Self::Plain })
    }
}
