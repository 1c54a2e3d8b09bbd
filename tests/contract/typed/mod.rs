//! The kinds of generated code that the five pages do not show.

mod arguments;
mod extensions;
mod generic;
mod lists;
mod maps;
mod parsing;
mod shared;
mod singular;
mod well_known;
