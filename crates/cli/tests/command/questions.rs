//! `--where`, `--limit`, `--count`, rows of values, and values as people type them.

use crate::run::{Folder, order};

const ORDERS: &str = r#"
{"id": 1, "status": "PAID", "buyerName": "Ann", "items": [{"sku": "tea", "price": 2}, {"sku": "jam"}]}
{"id": 2, "labels": {"a b": "x"}, "codes": [-1, 5], "parent": {}}
{"id": 10, "status": "OPEN", "buyerName": "=1+1", "items": [{"sku": "tea", "price": "NaN"}]}
"#;

#[test]
fn conditions_choose_records() {
    for (condition, ids) in [
        ("id == 2", "2"),
        ("id!=2", "1 10"),
        ("id < 10", "1 2"),
        ("id <= 1", "1"),
        ("id > 2", "10"),
        ("id >= 2", "2 10"),
        ("status == OPEN", "2 10"),
        ("status exists", "1 10"),
        ("parent missing", "1 10"),
        ("buyer_name ~ ^A.n$", "1"),
        ("buyer_name !~ n", "2 10"),
        ("buyer_name == \"=1+1\"", "10"),
        ("items[*].sku == jam", "1"),
        ("items[*].sku != tea", "1"),
        ("items[*].price >= 0", "1"),
        ("items[1] exists", "1"),
        ("codes[*] < 0", "2"),
        ("labels[\"a b\"] == x", "2"),
    ] {
        let found = order(&format!("get id --from json --where `{condition}`"), ORDERS).text();
        assert_eq!(found.split_whitespace().collect::<Vec<_>>().join(" "), ids, "{condition}");
    }
}

#[test]
fn conditions_unite_before_the_limit_and_the_count() {
    let ask = |flags| order(&format!("get id --from json {flags}"), ORDERS).text();
    assert_eq!(ask("--where id>1 --where `status exists` --limit 1"), "10\n");
    assert_eq!(ask("--where id>1 --count"), "2\n");
    assert_eq!(ask("--limit 0"), "");
    // What comes after the limit is not judged.
    assert_eq!(order("get id --in-framing lines --limit 1", "{}\nbad").text(), "0\n");
}

#[test]
fn a_condition_that_does_not_fit_is_wrong_usage() {
    for (condition, cause) in [
        ("di == 1", "did you mean"),
        ("id == x", "in the value \"x\" for id"),
        ("id is 1", "expected one of"),
        ("buyer_name ~ (", "unclosed group"),
        ("parent < {}", "no order"),
    ] {
        order(&format!("convert --where `{condition}`"), "").refused(2, cause);
    }
}

#[test]
fn several_paths_give_rows_in_which_text_stays_text() {
    let rows = |flags| {
        order(&format!("get id,buyer_name,codes[0],items[*].sku --from json {flags}"), ORDERS)
    };
    let csv = "id,buyer_name,codes[0],items[*].sku\n1,Ann,,\"[\"\"tea\"\",\"\"jam\"\"]\"\n2,,-1,[]\n10,'=1+1,,\"[\"\"tea\"\"]\"\n";
    assert_eq!(rows("").ended(0, "1 cell got an apostrophe"), csv);
    assert_eq!(rows("--verbatim").text(), csv.replace('\'', ""));
    assert_eq!(rows("--limit 2").text().lines().count(), 3);
    assert_eq!(rows("--to tsv --where id==2").text().lines().last(), Some("2\t\t-1\t[]"));
    let object = r#"{"id":"2","buyer_name":null,"codes[0]":-1,"items[*].sku":[]}"#;
    assert_eq!(rows("--to json --where id==2").text().trim(), object);
    for (name, cell) in
        [("@a", "'@a"), (" -2", "' -2"), ("a;=1", "\"a;=1\""), ("a\\nb", "\"a\nb\"")]
    {
        let csv = order("get buyer_name --from txtpb --to csv", format!("buyer_name: '{name}'"));
        assert_eq!(csv.ended(0, ""), format!("buyer_name\n{cell}\n"));
    }
}

#[test]
fn values_are_typed_as_people_type_them() {
    let schema = r#"syntax = "proto3";
        import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
        import "google/protobuf/wrappers.proto"; import "google/protobuf/field_mask.proto";
        message Job { google.protobuf.Timestamp due = 1; google.protobuf.Duration timeout = 2;
          google.protobuf.Int32Value retry_count = 3; google.protobuf.FieldMask mask = 4; }"#;
    let folder = Folder::new().with("job.proto", schema);
    let job = |line: &str, input: &str| {
        folder.run(&format!("{line} --proto job.proto -t Job --from json"), input)
    };
    for (assignment, json) in [
        ("due=2024-05-01T02:00:00+02:00", r#"{"due":"2024-05-01T00:00:00Z"}"#),
        ("due=2024-05-01", r#"{"due":"2024-05-01T00:00:00Z"}"#),
        ("due={seconds:60}", r#"{"due":"1970-01-01T00:01:00Z"}"#),
        ("timeout=1.5s", r#"{"timeout":"1.500s"}"#),
        ("timeout=2h", r#"{"timeout":"7200s"}"#),
        ("retry_count=0", r#"{"retryCount":0}"#),
        ("mask=a,b.c", r#"{"mask":"a,b.c"}"#),
    ] {
        assert_eq!(job(&format!("edit --compact --set {assignment}"), "{}").text().trim(), json);
    }
    job("edit --set due=2024-02-30", "{}").refused(2, "for due");
    let jobs =
        r#"{"due": "2024-05-01T00:00:00Z", "timeout": "9s", "retryCount": 3} {"timeout": "10s"}"#;
    for (condition, count) in
        [("due>2024-04-30", "1"), ("timeout>9.5s", "1"), ("retry_count<5", "1")]
    {
        assert_eq!(job(&format!("convert --count --where {condition}"), jobs).text().trim(), count);
    }
}

#[test]
fn a_condition_is_one_comparison() {
    let ask = |condition| order(&format!("get id --from json --where `{condition}`"), ORDERS);
    ask("buyer_name == Ann and id > 0").refused(2, "double quotes");
    ask("buyer_name <> Ann").refused(2, "expected one of");
    assert_eq!(ask("buyer_name != \"Ann and id > 0\"").text(), "1\n2\n10\n");
}

const ROW: &str = r#"syntax = "proto3"; import "google/protobuf/duration.proto";
    import "google/protobuf/struct.proto"; import "google/protobuf/wrappers.proto";
    message Row { int32 n = 1; optional double celsius = 2; Row child = 3; repeated Row rows = 4;
      oneof size { string word = 5; int32 grams = 6; } bytes digest = 7; google.protobuf.Duration skew = 8;
      google.protobuf.StringValue wrapped = 9; google.protobuf.Value any = 10; map<int32, string> map = 11; }"#;

fn row(line: &str, json: &str) -> crate::run::Ended {
    Folder::new()
        .with("row.proto", ROW)
        .run(&format!("get {line} --proto row.proto -t Row --from json"), json)
}

#[test]
fn a_row_tells_an_unset_field_from_a_zero() {
    let (paths, json) =
        ("n,celsius,grams,word,child.n", r#"{} {"celsius": 0, "grams": 0, "child": {}}"#);
    assert_eq!(row(paths, json).text(), format!("{paths}\n0,,,,\n0,0.0,0,,0\n"));
    assert_eq!(row(&format!("{paths} --defaults"), "{}").text(), format!("{paths}\n0,0.0,0,,0\n"));
    let object = row("word,rows[*].celsius --to json", r#"{"rows": [{}, {"celsius": 1}]}"#).text();
    assert_eq!(object, "{\"word\":null,\"rows[*].celsius\":[null,1.0]}\n");
    assert_eq!(row("celsius", "{}").text(), "0.0\n");
}

#[test]
fn only_free_text_gets_an_apostrophe() {
    let json = r#"{"digest": "+w==", "skew": "-2s", "celsius": "-Infinity", "word": "-a", "wrapped": "=a",
        "any": "@a", "map": {"1": "+a"}}"#;
    let csv = row("digest,skew,celsius,word,wrapped,any,map[1]", json).ended(0, "4 cells got");
    assert_eq!(csv.lines().last(), Some("+w==,-2s,-Infinity,'-a,'=a,'@a,'+a"));
}

#[test]
fn a_type_of_which_no_field_fits_is_refused() {
    // An `Item` that has only a `sku`, and an order whose parent has only an unknown field.
    for line in ["get id", "get id,status", "convert --count --where id==0"] {
        for input in [&b"\x0a\x01a"[..], b"\x2a\x02\x78\x01"] {
            order(line, input).refused(1, "no field of shop.Order fits");
        }
    }
    order("get id", b"\x0a\x01a").refused(1, "\n  shop.Item");
    assert_eq!(order("get id --ignore-unknown", b"\x0a\x01a").text(), "0\n");
    // Among records that fit, one with only new fields is of a newer schema.
    let stream = b"\x02\x78\x01\x00\x02\x08\x07\x02\x78\x01";
    assert_eq!(order("get id --in-framing delimited", stream).text(), "0\n0\n7\n0\n");
}
