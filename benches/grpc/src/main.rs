//! Both contenders run their client and their server on one thread, over the loopback interface, so
//! a time is the work of both ends. They take turns, and a ratio is the median over the rounds.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use protomirror::prelude::*;
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{Call, Interceptor, Payload, Status};
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};
use tonic::{Request, Response};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const SMALL: &[u8] = include_bytes!("../../payloads/small.binpb");
const MODEL: &[u8] = include_bytes!(concat!(env!("ONNX"), "/models/light_densenet121.onnx"));
const CALLS: usize = 200;
const MODELS: usize = 10;

/// The two are written alike, but for these names.
macro_rules! contender {
    ($status:ty, $stream:ty, $parse:ident, $($stream_type:item)?) => {
        use bench::bench_client::BenchClient;
        use bench::bench_server::{Bench, BenchServer};

        use super::*;

        /// The models are made beforehand, so that no clone is timed.
        pub struct Handler(std::sync::Arc<std::sync::Mutex<Vec<onnx::ModelProto>>>);

        #[tonic::async_trait]
        impl Bench for Handler {
            $($stream_type)?

            async fn echo(&self, it: Request<small::Record>) -> Result<Response<small::Record>, $status> {
                Ok(Response::new(it.into_inner()))
            }

            async fn models(&self, _: Request<small::Record>) -> Result<Response<$stream>, $status> {
                let models = std::mem::take(&mut *self.0.lock().unwrap());
                Ok(Response::new(Box::pin(tokio_stream::iter(models).map(Ok))))
            }
        }

        pub struct Contender(BenchClient<Channel>, Handler);

        impl Contender {
            pub async fn start(configure: fn(BenchServer<Handler>) -> BenchServer<Handler>) -> Outcome<Self> {
                let handler = Handler(Default::default());
                let routes = Routes::new(configure(BenchServer::new(Handler(handler.0.clone()))));
                Ok(Self(BenchClient::new(serve(routes).await?), handler))
            }

            pub async fn unary(&mut self) -> Outcome<f64> {
                let mut record = small::Record::$parse(SMALL)?;
                let start = Instant::now();
                for _ in 0..CALLS {
                    record = self.0.echo(record).await?.into_inner();
                }
                let time = start.elapsed();
                assert_eq!(record, small::Record::$parse(SMALL)?);
                Ok(time.as_secs_f64())
            }

            pub async fn stream(&mut self) -> Outcome<f64> {
                let model = onnx::ModelProto::$parse(MODEL)?;
                *self.1.0.lock().unwrap() = vec![model.clone(); MODELS];
                let (start, mut count, mut last) = (Instant::now(), 0, None);
                let mut models = self.0.models(small::Record::default()).await?.into_inner();
                while let Some(next) = models.message().await? {
                    (count, last) = (count + 1, Some(next));
                }
                let time = start.elapsed();
                assert!(count == MODELS && last == Some(model));
                Ok(time.as_secs_f64())
            }
        }
    };
}

mod ours {
    protomirror::include_protos!();
    contender!(protomirror_grpc::Status, protomirror_grpc::BoxStream<onnx::ModelProto>, parse_from,);
}

#[allow(clippy::all, dead_code)]
mod theirs {
    use prost::Message as _;

    include!(concat!(env!("OUT_DIR"), "/prost.rs"));
    contender!(
        tonic::Status,
        Self::ModelsStream,
        decode,
        type ModelsStream = tonic::codegen::BoxStream<onnx::ModelProto>;
    );
}

/// Reads every field of each request and reply, by descriptor.
struct Reader;

static FIELDS_READ: AtomicUsize = AtomicUsize::new(0);

impl Reader {
    fn read(message: &Payload) -> Result<(), Status> {
        FIELDS_READ.fetch_add(message.get_all_fields().map(black_box).count(), Ordering::Relaxed);
        Ok(())
    }
}

#[tonic::async_trait]
impl Interceptor for Reader {
    async fn on_request(&self, _: &Call, request: &mut Payload) -> Result<(), Status> {
        Self::read(request)
    }

    async fn on_reply(&self, _: &Call, reply: &mut Payload) -> Result<(), Status> {
        Self::read(reply)
    }
}

async fn serve(routes: Routes) -> Outcome<Channel> {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    let url = format!("http://{}", incoming.local_addr()?);
    tokio::spawn(Server::builder().add_routes(routes).serve_with_incoming(incoming));
    Ok(Channel::from_shared(url)?.connect().await?)
}

fn report(name: &str, work: f64, unit: &str, rounds: &[(f64, f64)]) {
    let median = |of: fn(&(f64, f64)) -> f64| {
        let mut values: Vec<_> = rounds.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let (ours, theirs) = (work / median(|it| it.0), work / median(|it| it.1));
    let ratio = median(|it| it.1 / it.0);
    println!("{name}: {ours:.0} {unit}, tonic with prost {theirs:.0}, ratio {ratio:.2}");
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    let rounds: usize = std::env::args().nth(1).map_or(Ok(101), |it| it.parse())?;
    let (mut ours, mut theirs) =
        (ours::Contender::start(|it| it).await?, theirs::Contender::start(|it| it).await?);
    let mut reading = ours::Contender::start(|server| server.intercept(Reader)).await?;
    let (mut unary, mut intercepted, mut stream) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..rounds {
        unary.push((ours.unary().await?, theirs.unary().await?));
        intercepted.push((reading.unary().await?, theirs.unary().await?));
    }
    let fields = ours::small::Record::parse_from(SMALL)?.get_all_fields().count();
    assert_eq!(FIELDS_READ.load(Ordering::Relaxed), rounds * CALLS * 2 * fields);
    for _ in 0..rounds {
        stream.push((ours.stream().await?, theirs.stream().await?));
    }
    report("small unary", CALLS as f64, "calls/s", &unary);
    report("small unary, with an interceptor", CALLS as f64, "calls/s", &intercepted);
    report("onnx stream", (MODELS * MODEL.len()) as f64 / 1e6, "MB/s", &stream);
    Ok(())
}
