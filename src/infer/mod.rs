//! Works out an input format from something else: samples, or a validator.

pub(crate) mod guess;
pub(crate) mod reverse;
