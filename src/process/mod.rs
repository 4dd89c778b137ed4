//! Compiling, limiting, starting and reaping programs.
