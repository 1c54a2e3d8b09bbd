//! The files that an argument of the command line stands for.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Layout, PartialLayout};

pub struct InputFile {
    /// The index of the argument that it came from. A folder's parts share theirs.
    pub argument: usize,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub layout: Layout,
    /// Whether it is JSON or YAML with no framing given, so that only its contents can tell one.
    pub may_be_stream: bool,
    /// The file as a part of a folder that was given.
    #[cfg(feature = "tables")]
    pub part: Option<protomirror_arrow::file::Part>,
    /// A copy of a table that cannot be read where it is, once one has been made.
    #[cfg(feature = "tables")]
    pub copy: std::sync::OnceLock<std::fs::File>,
}

impl InputFile {
    /// The file at `path`, or the parts of the table that a folder is. There is at least one.
    pub fn resolve(
        argument: usize,
        path: Option<&Path>,
        given: PartialLayout,
    ) -> Outcome<Vec<Self>> {
        let layout = given.or(Format::Binpb, Framing::None).checked()?;
        if layout.format.is_rows_of_text() {
            let problem = "CSV and TSV can only be written; if the input is neither, give --from";
            return Err(Failure::usage(problem));
        }
        #[cfg(feature = "tables")]
        if let Some(folder) = path.filter(|it| it.is_dir())
            && given.format.is_none_or(Format::is_table)
            && !layout.has_header
        {
            return Self::parts(argument, folder);
        }
        let is_text = matches!(layout.format, Format::Json | Format::Yaml);
        let may_be_stream = is_text && given.framing.is_none();
        Ok(vec![Self { may_be_stream, ..Self::new(argument, path, layout) }])
    }

    fn new(argument: usize, path: Option<&Path>, layout: Layout) -> Self {
        Self {
            argument,
            path: path.map(Path::to_owned),
            layout,
            may_be_stream: false,
            #[cfg(feature = "tables")]
            part: None,
            #[cfg(feature = "tables")]
            copy: Default::default(),
        }
    }

    #[cfg(feature = "tables")]
    fn parts(argument: usize, folder: &Path) -> Outcome<Vec<Self>> {
        use protomirror_arrow::file::{self, Part};

        let parts = file::parts(folder).map_err(|error| Failure::at(folder.display(), error))?;
        if parts.is_empty() {
            return Err(Failure::at(folder.display(), "the folder has no Parquet or Arrow files"));
        }
        let input = |part: Part| {
            let format = if part.format() == file::Format::Parquet {
                Format::Parquet
            } else {
                Format::Arrow
            };
            let file = Self::new(argument, Some(part.path()), Layout::new(format, Framing::None));
            Self { part: Some(part), ..file }
        };
        Ok(parts.into_iter().map(input).collect())
    }

    /// The file's name in errors.
    #[cfg(feature = "tables")]
    pub fn name(&self) -> String {
        self.path.as_ref().map_or("standard input".to_owned(), |it| it.display().to_string())
    }
}
