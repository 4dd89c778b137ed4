//! A puzzle that a TOML file defines.
