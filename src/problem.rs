//! One fault in a schema.

use std::fmt;

/// One fault in a schema, with as much of its place as is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    file: String,
    element: String,
    message: String,
    /// The path in source info of the part at fault.
    path: Vec<i32>,
    line_and_column: Option<(u32, u32)>,
    /// The text around the fault, and the number of characters before it.
    excerpt: Option<(String, usize)>,
}

impl Problem {
    pub(crate) fn new(file: &str, element: &str, message: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            element: element.to_owned(),
            message: message.into(),
            path: Vec::new(),
            line_and_column: None,
            excerpt: None,
        }
    }

    pub(crate) fn at(mut self, line_and_column: (u32, u32)) -> Self {
        self.line_and_column = Some(line_and_column);
        self
    }

    pub(crate) fn at_path(mut self, path: Vec<i32>) -> Self {
        self.path = path;
        self
    }

    #[cfg(feature = "compile")]
    pub(crate) fn with_excerpt(mut self, text: String, indent: usize) -> Self {
        self.excerpt = Some((text, indent));
        self
    }

    /// The name of the file, as it would be imported.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The full name of the element at fault, or the file's name if no one element is.
    #[doc(alias = "getProblemSymbolName")]
    pub fn element(&self) -> &str {
        &self.element
    }

    /// The cause alone, without the place.
    #[doc(alias = "getDescription")]
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The field numbers and indices that lead from the file's proto to the part at fault, as in
    /// `SourceCodeInfo`. Empty for a syntax error.
    #[doc(alias = "getProblemProto")]
    pub fn path(&self) -> &[i32] {
        &self.path
    }

    /// The line, counted from 1. Known for source text, and for a proto that has source info.
    pub fn line(&self) -> Option<u32> {
        self.line_and_column.map(|(line, _)| line)
    }

    /// The column, counted from 1 as protoc does: in bytes, with a tab stop every 8.
    pub fn column(&self) -> Option<u32> {
        self.line_and_column.map(|(_, column)| column)
    }

    /// The text of the line, shortened if it is very long. Known for source text.
    pub fn source_line(&self) -> Option<&str> {
        self.excerpt.as_ref().map(|(text, _)| text.as_str())
    }
}

/// `file:line:column: element: cause`, and below that the source line with a caret.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some((line, column)) = self.line_and_column {
            write!(f, ":{line}:{column}")?;
        }
        if self.element != self.file && !self.element.is_empty() {
            write!(f, ": {}", self.element)?;
        }
        write!(f, ": {}", self.message)?;
        match &self.excerpt {
            Some((text, indent)) => write!(f, "\n    {text}\n    {:indent$}^", ""),
            None => Ok(()),
        }
    }
}
