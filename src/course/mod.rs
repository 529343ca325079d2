//! Lessons and puzzles: their file format, and the checking of their goals.
