//! A service with authorization, an audit log, a call to another service, and health checks: the
//! port of `HotelDesk.java`.
//!
//! ```text
//! hotel_desk test         serves and calls itself, with no port
//! hotel_desk serve        prints its port
//! hotel_desk call PORT
//! ```

use std::error::Error;
use std::fmt::Display;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use grpc_protos::hotel::desk_client::DeskClient;
use grpc_protos::hotel::desk_server::{Desk, DeskServer};
use grpc_protos::hotel::rooms_client::RoomsClient;
use grpc_protos::hotel::rooms_server::{Rooms, RoomsServer};
use grpc_protos::hotel::{
    self, AuditEntry, AuditRequest, BookRequest, Booking, Outcome, ReserveRequest, Room, rooms_grpc,
};
use protomirror::descriptor::JavaType;
use protomirror::prelude::*;
use protomirror::reflect::MessageRef;
use protomirror_grpc::health::{
    HealthCheckRequest, HealthClient, HealthStatusManager, ServingStatus,
};
use protomirror_grpc::rpc::{self, BadRequest, ErrorInfo};
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{
    BoxStream, Call, Code, Context, Interceptor, Payload, Request, Response, RetryPolicy, Services,
    Status, Streaming, async_trait, in_process,
};
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};

#[derive(Clone)]
struct User {
    name: &'static str,
    role: &'static str,
}

const TOKEN: &str = "authorization";
const ON_BEHALF: &str = "x-on-behalf-of";
const AUDIT_ID: &str = "x-audit-id";

type Log = Arc<Mutex<Vec<String>>>;

fn current_user() -> User {
    Context::current().get().cloned().expect("the method requires a role")
}

struct Authorize;

#[async_trait]
impl Interceptor for Authorize {
    async fn on_start(&self, call: &mut Call) -> Result<(), Status> {
        let role = call.method().get_options().get_extension(&hotel::REQUIRED_ROLE);
        if role.is_empty() {
            return Ok(());
        }
        let user = match call.metadata().get(TOKEN).map(|it| it.as_bytes()) {
            Some(b"Bearer 1") => User { name: "ann", role: "clerk" },
            Some(b"Bearer 2") => User { name: "bob", role: "auditor" },
            _ => return Err(Status::unauthenticated("show a token")),
        };
        if user.role != role {
            return Err(Status::permission_denied(format!("{} is no {role}", user.name)));
        }
        call.extensions_mut().insert(user);
        Ok(())
    }
}

struct Audit {
    log: Log,
    calls: AtomicI32,
}

#[derive(Clone, Copy)]
struct AuditId(i32);

impl Audit {
    fn add(&self, call: &Call, line: impl Display) -> i32 {
        let &AuditId(id) = call.extensions().get().expect("`on_start` has set it");
        self.log.lock().unwrap().push(format!("{id} {line}"));
        id
    }
}

#[async_trait]
impl Interceptor for Audit {
    async fn on_start(&self, call: &mut Call) -> Result<(), Status> {
        call.extensions_mut().insert(AuditId(self.calls.fetch_add(1, Ordering::Relaxed) + 1));
        Ok(())
    }

    async fn on_request(&self, call: &Call, request: &mut Payload) -> Result<(), Status> {
        self.add(call, summary(request.as_message_ref())?);
        Ok(())
    }

    async fn on_end(&self, call: &Call, status: &mut Status) {
        let id =
            self.add(call, format!("{} {}", call.method().get_full_name(), status.code_name()));
        status.metadata_mut().insert(AUDIT_ID, id.into());
    }
}

fn summary(message: MessageRef<'_>) -> protomirror::Result<String> {
    let mut cells = Vec::new();
    for (field, value) in message.get_all_fields() {
        let cell = match field.get_java_type() {
            _ if field.get_options().get_extension(&hotel::SENSITIVE) => "***".to_owned(),
            JavaType::Int => value.to_java_int()?.to_string(),
            JavaType::Message => summary(value.try_into()?)?,
            _ => value.to_unquoted_string(),
        };
        cells.push(format!("{}={cell}", field.get_name()));
    }
    Ok(format!("{{{}}}", cells.join(" ")))
}

/// Tells the rooms for whom the desk is calling.
struct OnBehalf;

#[async_trait]
impl Interceptor for OnBehalf {
    async fn on_start(&self, call: &mut Call) -> Result<(), Status> {
        call.metadata_mut().insert(ON_BEHALF, current_user().name.parse().unwrap());
        Ok(())
    }
}

#[derive(Clone)]
struct DeskService {
    rooms: RoomsClient,
    log: Log,
}

impl DeskService {
    async fn book_one(mut self, request: BookRequest) -> Result<Booking, Status> {
        if request.get_nights() == 0 {
            let mut faults = BadRequest::new_builder();
            faults
                .add_field_violations_builder()
                .set_field_("nights")
                .set_description("must be set");
            return Err(Status::invalid_argument("the request is refused").with_detail(faults));
        }
        assert!(request.get_wing() != "haunted", "the ledger is lost");
        if request.get_wing() == "far" {
            tokio::time::sleep(Duration::from_millis(300)).await;
        }
        let room = self
            .rooms
            .reserve(ReserveRequest::new_builder().set_wing(request.get_wing()).build()?)
            .await?;
        let mut booking = Booking::new_builder();
        Ok(booking
            .set_guest(request.get_guest())
            .set_clerk(current_user().name)
            .set_room(room.into_inner())
            .build()?)
    }
}

#[async_trait]
impl Desk for DeskService {
    async fn book(&self, request: Request<BookRequest>) -> Result<Response<Booking>, Status> {
        self.clone().book_one(request.into_inner()).await.map(Response::new)
    }

    async fn book_all(
        &self,
        request: Request<Streaming<BookRequest>>,
    ) -> Result<Response<BoxStream<Outcome>>, Status> {
        let desk = self.clone();
        Ok(Response::new(Box::pin(request.into_inner().then(move |request| {
            let desk = desk.clone();
            async move {
                Ok(match desk.book_one(request?).await {
                    Ok(booking) => Outcome::new_builder().set_booking(booking).build()?,
                    Err(status) => Outcome::new_builder().set_error(status.to_proto()?).build()?,
                })
            }
        }))))
    }

    async fn read_audit(
        &self,
        _: Request<AuditRequest>,
    ) -> Result<Response<BoxStream<AuditEntry>>, Status> {
        let lines = tokio_stream::iter(self.log.lock().unwrap().clone());
        Ok(Response::new(Box::pin(
            lines.map(|line| Ok(AuditEntry::new_builder().set_line(line).build()?)),
        )))
    }
}

#[derive(Default)]
struct RoomsService {
    attempts: AtomicI32,
}

#[async_trait]
impl Rooms for RoomsService {
    async fn reserve(&self, request: Request<ReserveRequest>) -> Result<Response<Room>, Status> {
        let attempt = self.attempts.fetch_add(1, Ordering::Relaxed) + 1;
        match request.get_ref().get_wing() {
            "closed" => std::future::pending().await,
            "busy" if attempt % 4 != 0 => Err(Status::unavailable("")),
            "full" => Err(Status::failed_precondition("no room is free")
                .with_detail(ErrorInfo::new_builder().set_reason("FULL").build()?)),
            _ => {
                let minutes =
                    Context::current().time_remaining().map_or(-1, |it| it.as_secs() as i64 / 60);
                let caller = request.metadata().get(ON_BEHALF).and_then(|it| it.to_str().ok());
                let mut room = Room::new_builder();
                room.set_number(attempt)
                    .set_reserved_by(caller.unwrap_or_default())
                    .set_minutes_left(minutes);
                Ok(Response::new(room.build()?))
            }
        }
    }
}

fn routes() -> protomirror::Result<Routes> {
    let rooms = in_process(
        Services::new().add_service(RoomsServer::new(RoomsService::default())).into_routes()?,
    );
    let policy = RetryPolicy::new([Code::Unavailable])
        .max_attempts(3)
        .initial_backoff(Duration::from_millis(10));
    let rooms = RoomsClient::new(rooms)
        .retry_policy(rooms_grpc::get_service_descriptor().get_methods(), policy)
        .intercept(OnBehalf);

    let (log, health) = (Log::default(), HealthStatusManager::new());
    health.set_status("hotel.Desk", ServingStatus::SERVING);
    Services::new()
        .add_service(DeskServer::new(DeskService { rooms, log: log.clone() }))
        .add_service(health.get_health_service())
        .add_reflection([])
        .intercept(Audit { log, calls: AtomicI32::new(0) })
        .intercept(Authorize)
        .into_routes()
}

struct ShowToken(&'static str);

#[async_trait]
impl Interceptor for ShowToken {
    async fn on_start(&self, call: &mut Call) -> Result<(), Status> {
        call.metadata_mut().insert(TOKEN, self.0.parse().unwrap());
        Ok(())
    }
}

fn request(wing: &str, nights: u32) -> BookRequest {
    let mut request = BookRequest::new_builder();
    request.set_guest("eve").set_card("4111").set_wing(wing).set_nights(nights);
    request.get_arrival_builder().set_year(2030).set_month(5).set_day(1);
    request.finish()
}

fn within(milliseconds: u64, request: BookRequest) -> Request<BookRequest> {
    let mut request = Request::new(request);
    request.set_timeout(Duration::from_millis(milliseconds));
    request
}

fn print(reply: Result<Response<impl Display>, Status>) -> Result<(), Box<dyn Error>> {
    match reply {
        Ok(reply) => print!("{}", reply.into_inner()),
        Err(status) => {
            println!(
                "{status}, audited as {}",
                status.metadata().get(AUDIT_ID).ok_or("no id")?.to_str()?
            );
            print_details(&status.to_proto()?)?;
        }
    }
    Ok(())
}

fn print_details(status: &rpc::Status) -> protomirror::Result<()> {
    for detail in status.get_details_list() {
        match detail.is::<BadRequest>() {
            true => print!("{}", detail.unpack::<BadRequest>()?),
            false => print!("{}", detail.unpack::<ErrorInfo>()?),
        }
    }
    Ok(())
}

fn print_code<T>(reply: Result<T, Status>) {
    if let Err(status) = reply {
        println!("{}", status.code_name());
    }
}

async fn exercise(channel: Channel) -> Result<(), Box<dyn Error>> {
    let with_token = |token| DeskClient::new(channel.clone()).intercept(ShowToken(token));
    let (mut ann, mut bob) = (with_token("Bearer 1"), with_token("Bearer 2"));
    print(DeskClient::new(channel.clone()).book(request("east", 1)).await)?;
    print(bob.book(request("east", 1)).await)?;
    print(ann.book(request("east", u32::MAX)).await)?;
    print(ann.book(within(150_000, request("busy", 2))).await)?;
    // The desk spends 300 ms of this, so less than two minutes are left.
    print(ann.book(within(120_200, request("far", 2))).await)?;
    print(ann.book(request("east", 0)).await)?;
    print(ann.book(request("full", 1)).await)?;

    let requests = tokio_stream::iter([request("east", 1), request("full", 1)]);
    let mut outcomes = ann.book_all(requests).await?.into_inner();
    while let Some(outcome) = outcomes.message().await? {
        let code = rpc::Code::for_number(outcome.get_error().get_code()).ok_or("no such code")?;
        println!("{} {code}", outcome.get_booking().get_room().get_number());
        print_details(outcome.get_error())?;
    }

    for service in ["hotel.Desk", "hotel.Spa"] {
        let request = HealthCheckRequest::new_builder().set_service(service).build()?;
        print(HealthClient::new(channel.clone()).check(request).await)?;
    }
    let mut entries = bob.read_audit(AuditRequest::default()).await?.into_inner();
    while let Some(entry) = entries.message().await? {
        println!("{}", entry.get_line());
    }
    print_code(ann.book(within(200, request("closed", 1))).await);
    print_code(ann.book(request("haunted", 1)).await);
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve"] => {
            let incoming = TcpIncoming::bind("127.0.0.1:0".parse()?)?;
            println!("{}", incoming.local_addr()?.port());
            Ok(Server::builder().add_routes(routes()?).serve_with_incoming(incoming).await?)
        }
        ["call", port] => {
            exercise(Channel::from_shared(format!("http://127.0.0.1:{port}"))?.connect_lazy()).await
        }
        _ => exercise(in_process(routes()?)).await,
    }
}
