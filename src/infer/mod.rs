//! Works out an input format from something else: samples, a statement, or a validator.

pub(crate) mod function;
pub(crate) mod guess;
pub(crate) mod reverse;
pub(crate) mod statement;
