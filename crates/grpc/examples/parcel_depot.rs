//! A service and its client, in one process: the port of `ParcelDepot.java`.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use grpc_protos::depot::depot_client::DepotClient;
use grpc_protos::depot::depot_server::{Depot, DepotServer};
use grpc_protos::depot::{GetParcelRequest, ListParcelsRequest, Parcel, Receipt, Scan, depot_grpc};
use protomirror::prelude::*;
use protomirror::util::field_mask;
use protomirror_grpc::rpc::BadRequest;
use protomirror_grpc::tokio_stream::{self, StreamExt};
use protomirror_grpc::{BoxStream, Request, Response, Status, Streaming};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};

const BADGE: &str = "x-badge";

#[derive(Default)]
struct DepotService {
    parcels: Arc<Mutex<BTreeMap<String, Parcel>>>,
}

fn no_such_parcel(id: &str) -> Status {
    Status::not_found(format!("no parcel {id}"))
}

#[protomirror_grpc::async_trait]
impl Depot for DepotService {
    async fn get_parcel(
        &self,
        request: Request<GetParcelRequest>,
    ) -> Result<Response<Parcel>, Status> {
        let request = request.into_inner();
        let parcel = self.parcels.lock().unwrap().get(request.get_id()).cloned();
        let mut parcel = parcel.ok_or_else(|| no_such_parcel(request.get_id()))?;
        if request.has_mask() {
            let mut part = Parcel::new_builder();
            field_mask::merge(request.get_mask(), &parcel, &mut part)
                .map_err(Status::bad_request)?;
            parcel = part.build()?;
        }
        Ok(Response::new(parcel))
    }

    async fn list_parcels(
        &self,
        request: Request<ListParcelsRequest>,
    ) -> Result<Response<BoxStream<Parcel>>, Status> {
        let parcels = self.parcels.lock().unwrap();
        let found = parcels.values().filter(|it| it.get_city() == request.get_ref().get_city());
        Ok(Response::new(Box::pin(tokio_stream::iter(found.cloned().map(Ok).collect::<Vec<_>>()))))
    }

    async fn unload(
        &self,
        request: Request<Streaming<Parcel>>,
    ) -> Result<Response<Receipt>, Status> {
        let mut parcels = request.into_inner();
        let (mut load, mut faults) = (Vec::new(), BadRequest::new_builder());
        while let Some(parcel) = parcels.message().await? {
            if parcel.get_grams() <= 0 {
                let description = format!("{} weighs nothing", parcel.get_id());
                faults
                    .add_field_violations_builder()
                    .set_field_("grams")
                    .set_description(description);
            }
            load.push(parcel);
        }
        if faults.get_field_violations_count() > 0 {
            return Err(Status::invalid_argument("the load is refused").with_detail(faults));
        }
        let mut receipt = Receipt::new_builder();
        for parcel in load {
            let (count, grams) = (receipt.get_parcels(), receipt.get_grams());
            receipt.set_parcels(count + 1).set_grams(grams + i64::from(parcel.get_grams()));
            self.parcels.lock().unwrap().insert(parcel.get_id().to_owned(), parcel);
        }
        Ok(Response::new(receipt.build()?))
    }

    async fn shelve(
        &self,
        request: Request<Streaming<Scan>>,
    ) -> Result<Response<BoxStream<Parcel>>, Status> {
        let parcels = self.parcels.clone();
        Ok(Response::new(Box::pin(request.into_inner().map(move |scan| {
            let (scan, mut parcels) = (scan?, parcels.lock().unwrap());
            let parcel =
                parcels.get_mut(scan.get_id()).ok_or_else(|| no_such_parcel(scan.get_id()))?;
            *parcel = parcel.to_builder().set_shelf(scan.get_shelf()).build()?;
            Ok(parcel.clone())
        }))))
    }
}

fn check_badge(request: Request<()>) -> tonic::Result<Request<()>> {
    match request.metadata().contains_key(BADGE) {
        true => Ok(request),
        false => Err(tonic::Status::unauthenticated("show a badge")),
    }
}

fn parcel(id: &str, city: &str, grams: i32) -> Parcel {
    Parcel::new_builder().set_id(id).set_city(city).set_grams(grams).finish()
}

fn by_id(id: &str) -> GetParcelRequest {
    GetParcelRequest::new_builder().set_id(id).finish()
}

fn print(reply: Result<impl Display, Status>) -> protomirror::Result<()> {
    match reply {
        Ok(reply) => print!("{reply}"),
        Err(status) => {
            println!("{status}");
            status.find_detail::<BadRequest>()?.inspect(|detail| print!("{detail}"));
        }
    }
    Ok(())
}

async fn print_all(response: Response<Streaming<Parcel>>) -> protomirror::Result<()> {
    let mut replies = response.into_inner();
    while let Some(reply) = replies.next().await {
        print(reply)?;
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let incoming = TcpIncoming::bind("127.0.0.1:0".parse()?)?;
    let url = format!("http://{}", incoming.local_addr()?);
    let service = DepotServer::with_interceptor(DepotService::default(), check_badge);
    tokio::spawn(Server::builder().add_service(service).serve_with_incoming(incoming));
    let channel = Channel::from_shared(url)?.connect().await?;
    print(
        DepotClient::new(channel.clone()).get_parcel(by_id("a1")).await.map(Response::into_inner),
    )?;

    let mut client = DepotClient::with_interceptor(channel, |mut request: Request<()>| {
        request.metadata_mut().insert(BADGE, 17.into());
        Ok(request)
    });

    let load = [parcel("b2", "Oslo", 900), parcel("a1", "Oslo", 250), parcel("c3", "Bern", 40)];
    print(client.unload(tokio_stream::iter(load)).await.map(Response::into_inner))?;
    let load = [parcel("d4", "Oslo", 5), parcel("e5", "Bern", 0)];
    print(client.unload(tokio_stream::iter(load)).await.map(Response::into_inner))?;
    let scans = [
        Scan::new_builder().set_id("a1").set_shelf("top").build()?,
        Scan::new_builder().set_id("d4").build()?,
    ];
    print_all(client.shelve(tokio_stream::iter(scans)).await?).await?;
    let mut request = Request::new(ListParcelsRequest::new_builder().set_city("Oslo").build()?);
    request.set_timeout(Duration::from_secs(30));
    print_all(client.list_parcels(request).await?).await?;
    let request =
        by_id("a1").into_builder().set_mask(field_mask::from_string("shelf,grams")).build()?;
    print(client.get_parcel(request).await.map(Response::into_inner))?;
    print(client.forget(by_id("a1")).await.map(Response::into_inner))?;
    let method = depot_grpc::get_shelve_method();
    println!("{}/{}", method.get_service().get_full_name(), method.get_name());
    Ok(())
}
