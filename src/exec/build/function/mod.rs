//! Solutions that are a function or a class with no main program: what they declare, and the drivers that call them.

mod braces;
mod declarations;
mod driver;
mod javascript;
mod outline;
mod python;
mod signature;

pub(crate) use driver::Call;
pub(super) use driver::{Driver, PYTHON_DRIVER};
pub(crate) use outline::{Outline, Wanted};
pub(crate) use signature::{Method, Signature, Type};
