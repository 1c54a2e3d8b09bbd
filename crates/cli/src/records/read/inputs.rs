//! The inputs of a command, one after another.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use protomirror::descriptor::Descriptor;
use protomirror::util::StreamReader;
use protomirror::{ErrorKind, util};

use super::{Origin, Raw, ReadArgs, Records, Types, advice};
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Input, Layout, Watch, file_of};
use crate::schema::{SchemaArgs, Subject};

#[derive(clap::Args)]
pub struct InputArgs {
    /// Confluent's schema registry, in which each record's header names its type
    #[cfg(feature = "registry")]
    #[arg(long, value_name = "URL", help_heading = "Schema", conflicts_with_all = ["proto", "descriptor_set"])]
    registry: Option<String>,
    #[command(flatten)]
    pub schema: SchemaArgs,
    #[command(flatten)]
    pub read: ReadArgs,
}

impl InputArgs {
    /// `None` if no type is named, or if each table may have its own.
    pub fn types(&'static self, paths: &[Option<&Path>]) -> Outcome<Option<Types>> {
        let name = self.schema.type_name.as_deref();
        #[cfg(feature = "registry")]
        if let Some(url) = &self.registry {
            let network = &self.schema.source.remote.network;
            let registry = super::registry::Registry::new(url, network, name, &self.read.hex)?;
            return Ok(Some(Types::Registry(crate::forever(registry))));
        }
        let is_table =
            |path: &Option<&Path>| self.read.given(*path).format.is_some_and(Format::is_table);
        let Some(name) =
            name.filter(|_| self.schema.source.is_given() || !paths.iter().all(is_table))
        else {
            return Ok(None);
        };
        let Subject { schema, root } = self.schema.load_type(name)?;
        Ok(Some(Types::Fixed(crate::forever(Subject {
            schema: schema.with_hex(&self.read.hex, &root)?,
            root,
        }))))
    }
}

pub struct Inputs {
    args: &'static InputArgs,
    pub read: &'static ReadArgs,
    pub types: Option<Types>,
    pub paths: Vec<Option<&'static Path>>,
    pending: VecDeque<Option<&'static Path>>,
    /// The first input, if it had to be opened to learn its layout.
    peeked: Option<Input>,
    /// That of the first input.
    pub layout: Layout,
    pub watch: Arc<Watch>,
    current: Option<(Arc<Origin>, Records)>,
}

impl Inputs {
    /// No files means standard input.
    pub fn open(args: &'static InputArgs, files: &'static [PathBuf]) -> Outcome<Self> {
        let mut paths: Vec<_> = files.iter().map(|path| file_of(Some(path))).collect();
        paths.extend(files.is_empty().then_some(None));
        Self::of_types(args, args.types(&paths)?, paths)
    }

    pub fn of_types(
        args: &'static InputArgs,
        types: Option<Types>,
        paths: Vec<Option<&'static Path>>,
    ) -> Outcome<Self> {
        let (pending, layout) = (paths.clone().into(), Layout::BINARY);
        let (peeked, watch, current) = Default::default();
        let mut inputs =
            Self { args, read: &args.read, types, paths, pending, peeked, layout, watch, current };
        (inputs.layout, inputs.peeked) = inputs.examine(inputs.paths[0])?;
        Ok(inputs)
    }

    pub fn allow_partial(&mut self) {
        self.read = crate::forever(ReadArgs { partial: true, ..self.read.clone() });
    }

    /// Whether there may be more than one message.
    pub fn is_stream(&self) -> bool {
        self.layout.is_stream() || self.paths.len() > 1
    }

    /// The next record, of whichever input.
    pub fn next(&mut self) -> Outcome<Option<(&Arc<Origin>, Raw)>> {
        loop {
            if let Some((origin, records)) = &mut self.current
                && let Some(raw) = records.next().map_err(|error| origin.broken(&error))?
            {
                return Ok(self.current.as_ref().map(|(origin, _)| (origin, raw)));
            }
            let Some(path) = self.pending.pop_front() else { return Ok(None) };
            let (input, layout) = self.input(path)?;
            self.current = Some(self.records(input, path, layout)?);
        }
    }

    /// The input that is being read, or the last.
    pub fn origin(&self) -> Option<&Origin> {
        self.current.as_ref().map(|(origin, _)| &**origin)
    }

    pub fn input(&mut self, path: Option<&Path>) -> Outcome<(Input, Layout)> {
        let (layout, peeked) = match self.peeked.take() {
            Some(input) => (self.layout, Some(input)),
            None => self.examine(path)?,
        };
        Ok((
            peeked.map_or_else(|| Input::open_watched(path, layout, self.watch.clone()), Ok)?,
            layout,
        ))
    }

    #[cfg_attr(not(feature = "tables"), allow(unused_variables))]
    pub fn records(
        &self,
        input: Input,
        path: Option<&Path>,
        layout: Layout,
    ) -> Outcome<(Arc<Origin>, Records)> {
        let (name, sample, schema) = (input.name.clone(), input.sample.clone(), &self.args.schema);
        let (records, types) = match self.types {
            #[cfg(feature = "tables")]
            types if layout.format.is_table() => {
                let given = types.and_then(Types::fixed);
                let (records, subject) =
                    super::table::open((input, path, layout.format), given, (schema, self.read))?;
                (records, Types::Fixed(subject))
            }
            Some(types) => (Records::new(input, layout.framing), types),
            None => {
                return Err(advice::for_missing_type(
                    Some(input),
                    layout,
                    self.read,
                    &schema.source,
                ));
            }
        };
        Ok((
            Origin { name, layout, args: self.read, source: &schema.source, types, sample }.into(),
            records,
        ))
    }

    /// The layout, and the input if only a look at it could tell.
    fn examine(&self, path: Option<&Path>) -> Outcome<(Layout, Option<Input>)> {
        let (given, source) = (self.read.given(path), &self.args.schema.source);
        let mut layout = given.or(Format::Binpb, Framing::None);
        layout.has_header |=
            self.read.framing.confluent || self.types.is_some_and(|it| it.fixed().is_none());
        let mut layout = layout.checked()?;
        if layout.format.is_rows_of_text() {
            return Err(Failure::usage(
                "CSV and TSV can only be written; if the input is neither, give --from",
            ));
        }
        let has_no_type = self.types.is_none() && !layout.format.is_table();
        if has_no_type && (!source.is_given() || (path.is_none() && io::stdin().is_terminal())) {
            return Err(advice::for_missing_type(None, layout, self.read, source));
        }
        let may_be_stream =
            given.framing.is_none() && matches!(layout.format, Format::Json | Format::Yaml);
        if !may_be_stream && !has_no_type {
            return Ok((layout, None));
        }
        let mut input = Input::open_watched(path, layout, self.watch.clone())?;
        if may_be_stream {
            let root = self.types.and_then(Types::fixed).map(|it| &it.root);
            layout.framing = input.peek(|text| find_framing(text, layout.format, root))?;
        }
        match has_no_type {
            true => Err(advice::for_missing_type(Some(input), layout, self.read, source)),
            false => Ok((layout, Some(input))),
        }
    }
}

/// How far to look for a second message. A larger first one is not worth reading twice.
const LOOK_AHEAD: u64 = 16 << 20;

/// JSON and YAML say themselves whether they hold more than one message.
fn find_framing(
    text: &mut dyn BufRead,
    format: Format,
    root: Option<&Descriptor>,
) -> io::Result<Framing> {
    let is_list = root.is_some_and(|it| {
        ["google.protobuf.ListValue", "google.protobuf.Value"].contains(&it.get_full_name())
    });
    let framing = if format == Format::Yaml { Framing::Documents } else { Framing::Values };
    let mut first = None;
    while format == Format::Json && first.is_none() {
        let is_blank =
            |byte: &&u8| byte.is_ascii_whitespace() || "\u{feff}".as_bytes().contains(byte);
        let chunk = text.fill_buf()?;
        let blanks = chunk.iter().take_while(is_blank).count();
        first = chunk.get(blanks).copied().or(chunk.is_empty().then_some(0));
        text.consume(blanks);
    }
    if first == Some(b'[') && !is_list {
        return Ok(Framing::Array);
    }
    let mut reader = StreamReader::new(
        io::Read::take(text, LOOK_AHEAD),
        framing.of_stream().unwrap_or(util::Framing::JsonValues),
    );
    match reader.read_record().and_then(|_| reader.read_record()) {
        Err(error) if error.kind() == ErrorKind::Io => Err(error.into()),
        // Anything else after an object is a fault in the one message.
        Ok(Some(next)) if first != Some(b'{') || next.bytes.starts_with(b"{") => Ok(framing),
        _ => Ok(Framing::None),
    }
}
