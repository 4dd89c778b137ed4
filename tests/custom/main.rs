//! Puzzle files and their input language.

mod language;
