//! The input language of user-defined puzzles.
