//! Reads the inputs of a command one after another, as one stream of records.

use std::io::{self, BufRead, IsTerminal, Read};
use std::ops::Range;
use std::sync::Arc;

use protomirror::ErrorKind;
use protomirror::bytes::Bytes;
use protomirror::descriptor::Descriptor;
use protomirror::util::{self, StreamReader};
use protomirror::well_known::WellKnown;

use super::advice::missing_type;
use super::origin::{Origin, Types};
use super::question::Question;
use super::records::{Raw, Records};
#[cfg(feature = "tables")]
use super::table::{self, TableRecords};
use crate::args::{InputConfig, InputFile};
use crate::failure::Outcome;
use crate::io::{Format, Framing, Input, Layout, Watch};
use crate::schema::Subject;

/// How far to look for a second message. A larger first one is not worth reading twice.
const LOOK_AHEAD: u64 = 16 << 20;

/// A reader of the records of several inputs, each of which is opened when its turn comes.
pub struct Inputs {
    pub config: Arc<InputConfig>,
    /// `None` if no type is named, or if each table has its own.
    types: Option<Types>,
    /// The header of `--subject`.
    new_header: Option<Bytes>,
    /// The number of tombstones in the inputs before the current one.
    tombstones: u64,
    /// The layout of the first input.
    pub layout: Layout,
    /// Whether there are several inputs.
    has_many: bool,
    /// The indexes of the files that are still to be read.
    pending: Range<usize>,
    /// The first input, if it had to be opened to learn its layout.
    peeked: Option<Input>,
    pub watch: Arc<Watch>,
    pub question: Question,
    current: Option<(Arc<Origin>, Records)>,
}

impl Inputs {
    /// Loads the schema, and looks at the start of the first input if only that can tell its
    /// framing.
    pub fn open(config: InputConfig) -> Outcome<Self> {
        let ((types, new_header), files) = (load_types(&config)?, 0..config.files.len());
        Ok(Self { new_header, ..Self::of_files(config.into(), types, files)? })
    }

    /// Opens each of two inputs on its own, with one schema.
    pub fn open_pair(config: InputConfig) -> Outcome<[Self; 2]> {
        let (types, config) = (load_types(&config)?.0, Arc::new(config));
        let (middle, end) =
            (config.files.partition_point(|it| it.argument == 0), config.files.len());
        Ok([
            Self::of_files(config.clone(), types.clone(), 0..middle)?,
            Self::of_files(config, types, middle..end)?,
        ])
    }

    fn of_files(
        config: Arc<InputConfig>,
        types: Option<Types>,
        pending: Range<usize>,
    ) -> Outcome<Self> {
        let InputFile { ref path, layout, may_be_stream, .. } = config.files[pending.start];
        let lacks_type = types.is_none() && !layout.format.is_table();
        let is_typed_in = path.is_none() && io::stdin().is_terminal();
        if lacks_type && (!config.schema.source.is_given() || is_typed_in) {
            return Err(missing_type(None, layout, config));
        }
        let has_many = pending.len() > 1;
        let (new_header, tombstones, peeked, watch, question, current) = Default::default();
        let mut inputs = Self {
            config,
            types,
            new_header,
            tombstones,
            layout,
            has_many,
            pending,
            peeked,
            watch,
            question,
            current,
        };
        if may_be_stream || lacks_type {
            let (input, layout) = inputs.open_file(inputs.pending.start)?;
            if lacks_type {
                return Err(missing_type(Some(input), layout, inputs.config));
            }
            (inputs.peeked, inputs.layout) = (Some(input), layout);
        }
        Ok(inputs)
    }

    /// The type of all records, if it is known before any is read.
    pub fn subject(&self) -> Option<&Arc<Subject>> {
        self.types.as_ref()?.fixed()
    }

    /// Fails if the type is known already, and has bad rules or none.
    #[cfg(feature = "rules")]
    pub fn check_rules(&self) -> Outcome<()> {
        self.subject().map_or(Ok(()), |it| self.config.schema.check_rules(it))
    }

    /// The input that is being read, or the last.
    pub fn last_origin(&self) -> Option<&Arc<Origin>> {
        Some(&self.current.as_ref()?.0)
    }

    /// The layout of all the inputs together: several whole files count as a stream.
    pub fn joint_layout(&self) -> Layout {
        match self.has_many && !self.layout.is_stream() {
            true => Layout { framing: self.layout.format.usual_framing(), ..self.layout },
            false => self.layout,
        }
    }

    /// The next record, of whichever input.
    pub fn next(&mut self) -> Outcome<Option<(&Arc<Origin>, Raw)>> {
        loop {
            if let Some((origin, records)) = &mut self.current
                && let Some(raw) = records.next().map_err(|error| origin.broken(&error))?
            {
                return Ok(self.current.as_ref().map(|(origin, _)| (origin, raw)));
            }
            if self.pending.is_empty() {
                return Ok(None);
            }
            self.open_next()?;
        }
    }

    /// Counts the rows that answer the question, up to `limit`, if every input is a table. Their
    /// readers do that without making a record of each.
    #[cfg(feature = "tables")]
    pub fn count_rows(&mut self, limit: u64) -> Outcome<Option<u64>> {
        if !self.config.formats().into_iter().all(Format::is_table) {
            return Ok(None);
        }
        let mut count = 0_u64;
        while !self.pending.is_empty() && count < limit {
            if let (origin, Records::Table(rows)) = self.open_next()? {
                count = count.saturating_add(rows.count().map_err(|it| origin.broken(&it))?);
            }
        }
        Ok(Some(count.min(limit)))
    }

    /// The number of Kafka's tombstones that have been passed over.
    pub fn tombstones(&self) -> u64 {
        match &self.current {
            Some((_, Records::Stream(reader))) => self.tombstones + reader.tombstones_read(),
            _ => self.tombstones,
        }
    }

    /// Opens the first input ahead of its records.
    pub fn first_input(&mut self) -> Outcome<&mut Input> {
        let input = match self.peeked.take() {
            Some(input) => input,
            None => self.open_file(self.pending.start)?.0,
        };
        Ok(self.peeked.insert(input))
    }

    /// Opens the next input, of which there must be one, and starts to cut it into its records.
    fn open_next(&mut self) -> Outcome<&mut (Arc<Origin>, Records)> {
        let (index, config) = (self.pending.start, self.config.clone());
        (self.pending.start, self.tombstones) = (index + 1, self.tombstones());
        #[cfg(feature = "tables")]
        if let Some(file) = config.files.get(index).filter(|it| it.layout.format.is_table()) {
            let (rows, subject) =
                TableRecords::open(file, self.subject(), &config, &self.question)?;
            let origin = self.origin(file.name(), file.layout, Types::Fixed(subject));
            let origin = Origin { table: Some(rows.table.clone()), ..origin };
            return Ok(self.current.insert((origin.into(), Records::Table(rows))));
        }
        let (input, layout) = match self.peeked.take() {
            Some(input) => (input, self.layout),
            None => self.open_file(index)?,
        };
        let Some(types) = self.types.clone() else {
            return Err(missing_type(Some(input), layout, config));
        };
        let origin = Origin {
            sample: input.sample.clone(),
            ..self.origin(input.name.clone(), layout, types)
        };
        Ok(self.current.insert((origin.into(), Records::new(input, layout.framing))))
    }

    fn open_file(&self, index: usize) -> Outcome<(Input, Layout)> {
        let InputFile { ref path, mut layout, may_be_stream, .. } = self.config.files[index];
        let mut input = Input::open_watched(path.as_deref(), layout, self.watch.clone())?;
        if may_be_stream {
            let root = self.subject().map(|it| &it.root);
            layout.framing = input.peek(|text| find_framing(text, layout.format, root))?;
        }
        Ok((input, layout))
    }

    fn origin(&self, name: String, layout: Layout, types: Types) -> Origin {
        Origin {
            name,
            layout,
            types,
            #[cfg(feature = "tables")]
            table: None,
            new_header: self.new_header.clone(),
            config: self.config.clone(),
            sample: Arc::default(),
        }
    }
}

/// The source of the records' types, and the header of `--subject`.
fn load_types(config: &InputConfig) -> Outcome<(Option<Types>, Option<Bytes>)> {
    let InputConfig { schema, registry, files, read, .. } = config;
    let has_own = registry.url.is_some() || files.iter().all(|it| it.layout.format.is_table());
    let name = schema.type_name.as_ref().filter(|_| schema.source.is_given() || !has_own);
    let local = name.map(|it| schema.load_type(it)).transpose()?;
    let with_hex = |Subject { schema, root }| -> Outcome<_> {
        Ok(Arc::new(Subject { schema: schema.with_hex(&read.hex, &root)?, root }))
    };
    #[cfg(feature = "registry")]
    {
        use super::registry::{Registry, producer};
        let counts_entries = config.headers.indexes.map(|it| it == crate::args::Producer::Go);
        if let Some(client) = registry.client(&schema.source.remote, counts_entries)? {
            let (given, header) = match &config.subject {
                Some(_) if schema.source.is_given() && local.is_none() => return Ok((None, None)),
                Some(name) => Some(producer(&client, name, local, config)?).unzip(),
                None => (local, None),
            };
            let registry = Registry::new(client, given.map(with_hex).transpose()?, config);
            return Ok((Some(Types::Registry(registry.into())), header));
        }
    }
    #[cfg(feature = "tables")]
    if local.is_none() && files.iter().all(|it| it.layout.format.is_table()) {
        return Ok((table::subject_of(files, config)?.map(Types::Fixed), None));
    }
    Ok((local.map(with_hex).transpose()?.map(Types::Fixed), None))
}

/// The framing of JSON or YAML, whose syntax tells whether it holds more than one message.
fn find_framing(
    text: &mut dyn BufRead,
    format: Format,
    root: Option<&Descriptor>,
) -> io::Result<Framing> {
    let is_list =
        matches!(root.and_then(WellKnown::of), Some(WellKnown::ListValue | WellKnown::Value));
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
    let (framing, of_stream) = match format {
        Format::Yaml => (Framing::Documents, util::Framing::YamlDocuments),
        _ => (Framing::Values, util::Framing::JsonValues),
    };
    let mut reader = StreamReader::new(text.take(LOOK_AHEAD), of_stream);
    match reader.read_record().and_then(|_| reader.read_record()) {
        Err(error) if error.kind() == ErrorKind::Io => Err(error.into()),
        // Anything else after an object is a fault in the one message.
        Ok(Some(next)) if first != Some(b'{') || next.bytes.starts_with(b"{") => Ok(framing),
        _ => Ok(Framing::None),
    }
}
