//! `protomirror call`

mod requests;
mod schema;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::well_known::any;
use protomirror_grpc::{Code, DynamicClient, Request, Status};
use requests::{Requests, Source};
use schema::CallSchema;
use tonic::codec::CompressionEncoding;
use tonic::metadata::MetadataMap;

use crate::args::{OutputConfig, Purpose, ReadArgs, WriteArgs, check_read_flags};
use crate::failure::{Failure, Outcome};
use crate::io::network::parse_time;
use crate::io::server::Server;
use crate::io::{Format, Framing, Layout};
use crate::records::{Decoder, Encoder, Sink};
use crate::schema::{Schema, SourceArgs, Subject};
use crate::terminal::{self, FAINT};

#[derive(clap::Args)]
#[command(
    after_help = "\
Requests and replies are JSON, unless a flag or a file's name says otherwise. The schema comes from \
the server's reflection, unless one is given.

Examples:
  protomirror call http://localhost:50051 shop.Orders/Get -d '{\"id\": 7}'
  protomirror call https://api.example.com shop.Orders/Import orders.jsonl -H \"authorization: Bearer $TOKEN\"",
    mut_args(|it| it.hide(false)),
    mut_arg("from", |it| it.help("The requests' format [default: by their extension, else json]")),
    mut_arg("to", |it| it.help("The replies' format [default: by the extension, else the requests']"))
)]
pub struct Args {
    /// The server: http://HOST:PORT for plain text, https://HOST:PORT for TLS, or unix:PATH
    url: String,
    /// The method, as package.Service/Method
    method: String,
    /// The request, or a stream of them [default: standard input]
    file: Option<PathBuf>,
    /// The request, or a stream of them, as text
    #[arg(short, long, value_name = "TEXT", conflicts_with = "file")]
    data: Option<String>,
    /// The deadline for all of it: connecting, reflection and the call; such as 0.5s
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// The most that one reply may have
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20)]
    max_reply_size: usize,
    /// Show the reply's headers and trailers on standard error
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    write: WriteArgs,
}

pub fn run(args: Args) -> Outcome<()> {
    let Args { url, method, file, data, timeout, max_reply_size, verbose, source, read, write } =
        args;
    let given = read.framing.given(read.from, file.as_deref());
    let from = given.format.unwrap_or(Format::Json);
    let like = if from.is_binary() { Format::Json } else { from };
    let config = Arc::new(write.resolve(&read, Purpose::Messages, Some(like), true)?);
    check_read_flags(&read, &[from], Some(config.format), false)?;
    let server = Server::connect(&url, &source.remote.network, timeout)?;
    let (schema, method) = CallSchema::open(&source, &read.hex, &server, &method)?;
    let (schema, layout) = (Arc::new(schema), requests::layout(given, data.as_deref(), &method)?);
    let is_stream = method.is_server_streaming();
    let replies = Layout::new(like, if is_stream { like.usual_framing() } else { Framing::None });
    let mut output = Sink::open_output(&config, None)?;
    output.make_eager();
    let mut sink = Sink::new(output, &config, config.layout(replies)?, is_stream)?;
    let (requests, messages) = Requests::start(Source {
        data,
        file,
        layout,
        read,
        schema: schema.clone(),
        method: method.clone(),
    })?;
    let mut request = Request::new(messages);
    *request.metadata_mut() = server.metadata.clone();
    let mut client = DynamicClient::new(server.channel.clone())
        .accept_compressed(CompressionEncoding::Gzip)
        .accept_compressed(CompressionEncoding::Deflate)
        .max_decoding_message_size(max_reply_size)
        .extension_registry(schema.current().extensions.clone())
        .parse_options(config.read.parse_options());
    let call = Call { config, server, schema, verbose, has_own_schema: source.has_files() };
    let failed = |status| requests.failure().unwrap_or_else(|| call.failure(&status));
    let (headers, mut replies, _) =
        call.server.wait(client.call(&method, request)).map_err(failed)?.into_parts();
    call.show("header", &headers);
    let (schema, root) = (Schema::clone(&call.schema.current()), method.get_output_type().clone());
    let subject = Subject { schema, root };
    while let Some(reply) = call.server.wait(replies.message()).map_err(failed)? {
        call.print(reply, &subject, &mut sink)?;
    }
    call.show(
        "trailer",
        &call.server.wait(replies.trailers()).map_err(failed)?.unwrap_or_default(),
    );
    requests.failure().map_or_else(|| sink.finish(Some(&subject)), Err)
}

/// The state that printing a call's replies, metadata and status needs.
struct Call {
    config: Arc<OutputConfig>,
    server: Server,
    schema: Arc<CallSchema>,
    verbose: bool,
    /// Whether the schema came from the user's files, and so may have methods that the server
    /// lacks.
    has_own_schema: bool,
}

impl Call {
    fn print(&self, reply: DynamicMessage, subject: &Subject, sink: &mut Sink) -> Outcome<()> {
        let schema = &*self.schema.for_message(reply.as_message_ref())?;
        let (refused, mut record) = (|error| Failure::at("a reply", error), Vec::new());
        let reply =
            Decoder { read: &self.config.read, schema }.without_ignored(reply).map_err(refused)?;
        let encoder = Encoder::new(&self.config, sink.layout, schema);
        encoder.encode(reply.as_message_ref(), &mut record).map_err(refused)?;
        sink.write_message(&record, subject, None)?.map_err(refused)?;
        sink.flush()
    }

    fn show(&self, label: &str, metadata: &MetadataMap) {
        for (name, value) in metadata.as_ref().iter().filter(|_| self.verbose) {
            let line =
                self.server.secrets.show(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
            terminal::report(FAINT, label, &line);
        }
    }

    fn failure(&self, status: &Status) -> Failure {
        self.show("trailer", status.metadata());
        let mut text = self.server.explain(status);
        if status.code() == Code::Unimplemented && self.has_own_schema {
            text += "\nIf the server has reflection, `protomirror describe --server URL` lists its methods.";
        }
        let details = match status.to_proto() {
            Ok(proto) => proto.details.iter().map(|detail| self.detail(detail)).collect(),
            Err(error) => format!("\nIts details are malformed: {error}"),
        };
        Failure::Data(text + &self.server.secrets.hide(&details))
    }

    /// Prints one of a status's details as a log would, on lines of its own.
    fn detail(&self, detail: &protomirror::well_known::Any) -> String {
        let name = any::type_name(detail).unwrap_or(&detail.type_url);
        let contents =
            self.schema.find_detail_type(name).map(|it| any::unpack_dynamic(detail, &it));
        let name = name.escape_debug();
        match contents {
            Some(Ok(contents)) => {
                let lines: String =
                    contents.to_string().lines().map(|it| format!("  {it}\n")).collect();
                format!("\n{name} {{\n{lines}}}")
            }
            Some(Err(error)) => format!("\n{name} is malformed: {error}"),
            None => format!("\n{name} has {} bytes, and no schema", detail.value.len()),
        }
    }
}
