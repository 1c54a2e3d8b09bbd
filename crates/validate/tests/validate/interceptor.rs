//! The interceptor, on a client and on a server.

use protomirror::dynamic::DynamicMessage;
use protomirror_grpc::{
    Code, DynamicClient, DynamicServer, Request, Response, Services, Status, Streaming, in_process,
};
use protomirror_validate::ValidatingInterceptor;

use crate::{parse, pool};

#[tokio::test]
async fn a_bad_request_is_refused_with_details_that_fit_in_trailers() {
    let pool = pool(
        "repeated string names = 1 [#.repeated.items.string.min_len = 2];",
        "service S { rpc Echo(M) returns (M); }",
    );
    let (service, of) =
        (pool.find_service_by_name("S").unwrap(), pool.find_message_type_by_name("M").unwrap());
    let echo = |_, requests: Request<Streaming<DynamicMessage>>| async {
        Ok::<_, Status>(Response::new(requests.into_inner()))
    };
    let client = |services: Services| {
        DynamicClient::new(in_process(
            services.add_service(DynamicServer::new(service, echo)).into_routes().unwrap(),
        ))
    };
    let on_server = client(Services::new().intercept(ValidatingInterceptor::new()));
    for mut client in [on_server, client(Services::new()).intercept(ValidatingInterceptor::new())] {
        let method = &service.get_methods()[0];
        client.unary(method, Request::new(parse(of, "names: 'ab'"))).await.unwrap();
        let status = client
            .unary(method, Request::new(parse(of, &"names: 'a' ".repeat(500))))
            .await
            .unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_eq!(
            status.message(),
            "names[0]: must be at least 2 characters [string.min_len]; and 499 more"
        );
        assert!((2000..5000).contains(&status.details().len()));
        assert_eq!(
            status.to_proto().unwrap().details[0].type_url,
            "type.googleapis.com/buf.validate.Violations"
        );
    }
}
