//! Ways to get a puzzle wrong.

/// A puzzle's modelled mistakes and its strong suite.
pub trait Catalogue<C>: Sync {}
