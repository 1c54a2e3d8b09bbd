//! The kinds of generated code that the five pages do not show.

mod extensions;
mod lists;
mod maps;
mod parsing;
mod singular;
