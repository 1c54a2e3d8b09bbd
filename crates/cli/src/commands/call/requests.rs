//! Reads the requests of a call. A stream of them is sent as it is read, while replies come in.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;

use protomirror::bytes::Bytes;
use protomirror::descriptor::MethodDescriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror_grpc::tokio_stream::wrappers::ReceiverStream;
use protomirror_grpc::{BoxStream, Status, tokio_stream};

use super::schema::CallSchema;
use crate::args::ReadArgs;
use crate::failure::{Failure, Outcome};
use crate::io::{Format, Framing, Input, Layout, PartialLayout};
use crate::records::{Decoder, Raw, Records, split_header};

/// The layout of the requests. `data` is the text of `-d`.
pub fn layout(
    given: PartialLayout,
    data: Option<&str>,
    method: &MethodDescriptor,
) -> Outcome<Layout> {
    let (format, framing) = (given.format.unwrap_or(Format::Json), given.framing);
    let usual = match format {
        Format::Json => Framing::Values,
        Format::Yaml => Framing::Documents,
        Format::Binpb | Format::Txtpb => Framing::None,
        _ => {
            return Err(Failure::usage(
                "requests cannot be a table; pipe them from `convert --to json`",
            ));
        }
    };
    if data.is_some_and(|text| text.starts_with('@')) {
        let problem = "-d takes the request itself; give a file after the method, or pipe it in";
        return Err(Failure::usage(problem));
    }
    if method.is_client_streaming() && format == Format::Binpb && framing.is_none() {
        let problem = "the method takes a stream; give --in-framing, which may be none";
        return Err(Failure::usage(problem));
    }
    given.or(format, usual).checked()
}

/// The requests that are being sent. It receives their failure, if one cannot be read.
pub struct Requests(mpsc::Receiver<Failure>);

impl Requests {
    pub fn start(source: Source) -> Outcome<(Self, BoxStream<DynamicMessage>)> {
        let (failures, failure) = mpsc::channel();
        if !source.method.is_client_streaming() {
            return Ok((Self(failure), Box::pin(tokio_stream::once(Ok(source.only()?)))));
        }
        let (sender, receiver) = tokio::sync::mpsc::channel(16);
        // Nobody waits for this thread, since the call may end while it waits for input.
        thread::spawn(move || {
            let send_all = || {
                let mut records = source.open()?;
                while let Some(request) = source.next(&mut records)?
                    && sender.blocking_send(Ok(request)).is_ok()
                {}
                Ok(())
            };
            if let Err(failure) = send_all() {
                _ = failures.send(failure);
                _ = sender.blocking_send(Err(Status::cancelled("a request could not be read")));
            }
        });
        Ok((Self(failure), Box::pin(ReceiverStream::new(receiver))))
    }

    pub fn failure(&self) -> Option<Failure> {
        self.0.try_recv().ok()
    }
}

/// The input that has the requests: `-d`, a file, or else standard input.
pub struct Source {
    pub data: Option<String>,
    pub file: Option<PathBuf>,
    pub layout: Layout,
    pub read: ReadArgs,
    pub schema: Arc<CallSchema>,
    pub method: MethodDescriptor,
}

impl Source {
    /// Opens the input, and gives its name and its records.
    fn open(&self) -> Outcome<(String, Records)> {
        let input = match &self.data {
            Some(text) => Input::of_bytes("-d", text.clone(), self.layout)?,
            None => Input::open(self.file.as_deref(), self.layout)?,
        };
        Ok((input.name.clone(), Records::new(input, self.layout.framing)))
    }

    /// Reads the request of a method that takes only one. No input stands for the empty message.
    fn only(&self) -> Outcome<DynamicMessage> {
        let (input_type, name) = (self.method.get_input_type(), self.method.get_name());
        let empty = || {
            let decoded = self.decode(Format::Binpb, Bytes::new());
            decoded.map_err(|error| Failure::at("the request is empty", error))
        };
        let has_no_fields = input_type.get_fields().is_empty() && !input_type.is_extendable();
        let is_given = self.data.is_some() || self.file.is_some();
        if !is_given && (has_no_fields || io::stdin().is_terminal()) {
            return empty();
        }
        let mut records = self.open()?;
        match (self.next(&mut records)?, self.next(&mut records)?) {
            (None, _) => empty(),
            (Some(request), None) => Ok(request),
            _ => {
                Err(Failure::data(format_args!("{name} takes one request, but the input has more")))
            }
        }
    }

    fn next(&self, (name, records): &mut (String, Records)) -> Outcome<Option<DynamicMessage>> {
        let Some(Raw { bytes, place }) =
            records.next().map_err(|error| Failure::at(&name, error))?
        else {
            return Ok(None);
        };
        let refuse = |error| Failure::at(&name, place.locate(error, self.layout));
        let split =
            place.unwrap(bytes.into(), self.layout).and_then(|it| split_header(it, self.layout));
        let bytes = split.map_err(refuse)?.1;
        loop {
            let decoded = self.decode(self.layout.format, bytes.clone());
            match decoded.as_ref().err().and_then(protomirror::Error::missing_type) {
                Some(name) if self.schema.learn(name)? => {}
                _ => return decoded.map(Some).map_err(refuse),
            }
        }
    }

    fn decode(&self, format: Format, bytes: Bytes) -> protomirror::Result<DynamicMessage> {
        let decoder = Decoder { read: &self.read, schema: &self.schema.current() };
        decoder.decode(self.method.get_input_type(), format, bytes)
    }
}
