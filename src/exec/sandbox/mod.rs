//! What a program that we start may read, write and inherit. `docs/sandbox.md` states the promises.
//!
//! [`Sandbox`] is what the user asked for. Each command carries a [`Policy`] made from it, which `os/jail` enforces.

pub(super) mod denial;
pub(super) mod environment;
mod policy;
mod settings;
mod toolchains;

pub(super) use policy::Policy;
pub(crate) use settings::{Enforcement, Sandbox, check_variable, on_unconfined};
