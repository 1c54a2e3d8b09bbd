//! `protomirror call`

mod requests;
mod schema;

use std::path::PathBuf;
use std::time::Duration;

use protomirror::descriptor::MethodDescriptor;
use protomirror::dynamic::DynamicMessage;
use protomirror::prelude::*;
use protomirror::well_known::any;
use protomirror_grpc::{Code, DynamicClient, Request, Status};
use requests::Requests;
use schema::CallSchema;
use tonic::codec::CompressionEncoding;
use tonic::metadata::MetadataMap;

use crate::failure::{Failure, Outcome};
use crate::io::network::parse_time;
use crate::io::server::{Server, wait};
use crate::io::{Format, Framing, Layout};
use crate::records::read::{Decoder, ReadArgs};
use crate::records::write::{Sink, WriteArgs};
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
    mut_arg("confluent", |it| it.hide(true)),
    mut_arg("from", |it| it.help("The requests' format [default: by their extension, else json]")),
    mut_arg("to", |it| it.help("The replies' format [default: by the extension, else the requests']"))
)]
pub struct Args {
    /// The server: http://HOST:PORT for plain text, or https://HOST:PORT for TLS
    url: String,
    /// The method, as package.Service/Method
    method: String,
    /// The request, or a stream of them [default: standard input]
    file: Option<PathBuf>,
    /// The request, or a stream of them, as text
    #[arg(short, long, value_name = "TEXT", conflicts_with = "file")]
    data: Option<String>,
    /// The call's deadline, such as 0.5s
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

pub fn run(args: &'static Args) -> Outcome<()> {
    let server = Server::connect(&args.url, &args.source.remote.network, args.timeout)?;
    let (schema, method) = CallSchema::open((&args.source, &args.read.hex), &server, &args.method)?;
    let (schema, layout) = (crate::forever(schema), requests::layout(args, &method)?);
    let format = if layout.format.is_binary() { Format::Json } else { layout.format };
    let framing = if method.is_server_streaming() { format.usual_framing() } else { Framing::None };
    let mut sink = args.write.open_like(Layout::new(format, framing), &args.read)?;
    let (requests, messages) = Requests::start(args, schema, &method, layout)?;
    let mut request = Request::new(messages);
    *request.metadata_mut() = server.metadata.clone();
    args.timeout.inspect(|&timeout| request.set_timeout(timeout));
    let mut client = DynamicClient::new(server.channel.clone())
        .accept_compressed(CompressionEncoding::Gzip)
        .accept_compressed(CompressionEncoding::Deflate)
        .max_decoding_message_size(args.max_reply_size)
        .extension_registry(schema.current().extensions.clone())
        .parse_options(args.read.parse_options());
    let call = Call { args, server: &server, schema, method: &method };
    let failed = |status| requests.failure().unwrap_or_else(|| call.failure(&status));
    let (headers, mut replies, _) =
        wait(client.call(&method, request)).map_err(failed)?.into_parts();
    call.show("header", &headers);
    let subject = call.subject();
    while let Some(reply) = wait(replies.message()).map_err(failed)? {
        call.print(reply, &subject, &mut sink)?;
    }
    call.show("trailer", &wait(replies.trailers()).map_err(failed)?.unwrap_or_default());
    requests.failure().map_or_else(|| sink.finish(Some(&subject)), Err)
}

struct Call<'a> {
    args: &'a Args,
    server: &'a Server,
    schema: &'a CallSchema,
    method: &'a MethodDescriptor,
}

impl Call<'_> {
    /// What a table of the replies is made for.
    fn subject(&self) -> Subject {
        Subject {
            schema: Schema::new(self.schema.current().pool.clone()),
            root: self.method.get_output_type().clone(),
        }
    }

    fn print(&self, reply: DynamicMessage, subject: &Subject, sink: &mut Sink) -> Outcome<()> {
        let Args { read, write, .. } = self.args;
        let schema = &*self.schema.for_message(reply.as_message_ref())?;
        let message_type = self.method.get_output_type();
        let decoder = Decoder { args: read, schema, message_type, format: Format::Binpb };
        let encoder = write.encoder(schema, read, sink.layout);
        let (refused, mut record) = (|error| Failure::at("a reply", error), Vec::new());
        let reply = decoder.without_ignored(reply).map_err(refused)?;
        encoder.encode(reply.as_message_ref(), &mut record).map_err(refused)?;
        sink.write_message(&record, subject)?.map_err(refused)?;
        sink.flush()
    }

    fn show(&self, label: &str, metadata: &MetadataMap) {
        for (name, value) in metadata.as_ref().iter().filter(|_| self.args.verbose) {
            let line =
                self.server.secrets.show(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
            terminal::report(FAINT, label, &line);
        }
    }

    fn failure(&self, status: &Status) -> Failure {
        self.show("trailer", status.metadata());
        let mut text = self.server.explain(status);
        if status.code() == Code::Unimplemented && self.args.source.has_files() {
            text += "\nIf the server has reflection, `protomirror describe --server URL` lists its methods.";
        }
        let details = match status.to_proto() {
            Ok(proto) => proto.details.iter().map(|detail| self.detail(detail)).collect(),
            Err(error) => format!("\nIts details are malformed: {error}"),
        };
        Failure::Data(text + &self.server.secrets.hide(&details))
    }

    /// A detail as a log would show it, on lines of its own.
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
