//! Writes a file's rows again with the columns that they have, whichever tool chose those.

mod added;
mod arrays;
mod compact;
mod copier;
mod cursor;
mod dictionaries;
mod leaves;
mod rewriter;

pub use copier::RowCopier;
pub use rewriter::Rewriter;
