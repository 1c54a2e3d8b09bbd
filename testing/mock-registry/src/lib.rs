//! A schema registry on the loopback interface, written from Confluent's API reference.
//!
//! It keeps each schema as it was given, and checks neither syntax nor compatibility.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

/// A registry that runs until the process ends.
#[derive(Clone, Debug)]
pub struct Registry {
    /// Where it listens.
    pub url: String,
    state: Arc<Mutex<State>>,
}

/// What a registry holds and has seen.
#[derive(Debug, Default)]
pub struct State {
    schemas: Vec<Value>,
    /// For each subject, the id of each version.
    subjects: HashMap<String, Vec<usize>>,
    /// The `Authorization` that every request must have.
    pub authorization: Option<String>,
    /// The statuses and bodies that the next requests get, whatever they ask. The status 0 hangs up.
    pub faults: VecDeque<(u16, String)>,
    /// The method and the path of each request.
    pub log: Vec<String>,
}

impl Registry {
    /// An empty registry.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
        let url = format!("http://{}", listener.local_addr().expect("it is bound"));
        let registry = Self { url, state: Arc::default() };
        let own = registry.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = own.serve(&it)));
        registry
    }

    /// Its state, to look at or to change.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no request has panicked")
    }

    /// Adds a protobuf schema, whose imports are version 1 of the subjects of their names. Gives its id.
    pub fn add(&self, subject: &str, schema: &str, imports: &[&str]) -> u32 {
        let references = imports.iter().map(|it| json!({"name": it, "subject": it, "version": 1}));
        let schema = json!({"schemaType": "PROTOBUF", "schema": schema, "references": references.collect::<Value>()});
        self.state().register(subject, schema) as u32
    }

    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut input = BufReader::new(stream);
        let head: Vec<_> =
            input.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let header = |name: &str| {
            let mut pairs = head.iter().filter_map(|line| line.split_once(": "));
            pairs.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        };
        let mut body =
            vec![0; header("content-length").and_then(|it| it.parse().ok()).unwrap_or(0)];
        input.read_exact(&mut body)?;
        let line = head.first().and_then(|it| it.strip_suffix(" HTTP/1.1")).unwrap_or_default();
        let (status, answer) = self.state().answer(line, header("authorization"), &body);
        if status == 0 {
            return Ok(());
        }
        let headers = "Content-Type: application/vnd.schemaregistry.v1+json\r\nRetry-After: 0\r\nConnection: close";
        write!(
            stream,
            "HTTP/1.1 {status} \r\n{headers}\r\nContent-Length: {}\r\n\r\n{answer}",
            answer.len()
        )
    }
}

impl State {
    fn answer(&mut self, line: &str, authorization: Option<&str>, body: &[u8]) -> (u16, String) {
        self.log.push(line.to_owned());
        let result = match self.faults.pop_front() {
            Some(fault) => return fault,
            None if self.authorization.is_some()
                && self.authorization.as_deref() != authorization =>
            {
                Err(401)
            }
            None => self.route(line, serde_json::from_slice(body).unwrap_or_default()),
        };
        match result {
            Ok(answer) => (200, answer.to_string()),
            Err(code) => {
                let status = if code > 999 { code / 100 } else { code };
                (status, json!({"error_code": code, "message": "refused"}).to_string())
            }
        }
    }

    fn route(&mut self, line: &str, body: Value) -> Result<Value, u16> {
        let parts = line.split('?').next().unwrap_or_default().split('/');
        let parts: Vec<_> = parts.map(|it| percent_decode_str(it).decode_utf8_lossy()).collect();
        let schema = |id: Option<usize>| self.schemas.get(id?.checked_sub(1)?).cloned();
        let posted = json!({
            "schemaType": body["schemaType"],
            "schema": body["schema"],
            "references": body.get("references").unwrap_or(&json!([])),
        });
        match parts.iter().map(|it| &**it).collect::<Vec<_>>()[..] {
            ["GET ", "schemas", "ids", id] => schema(id.parse().ok()).ok_or(40403),
            ["GET ", "schemas", "guids", guid] => {
                schema(usize::from_str_radix(&guid.replace('-', ""), 16).ok()).ok_or(40403)
            }
            ["GET ", "subjects", subject, "versions", version] => {
                let latest = self.subjects.get(subject).map_or(0, Vec::len);
                self.version(subject, version.parse().unwrap_or(latest))
            }
            ["GET ", "subjects"] => Ok(self.subjects.keys().cloned().collect()),
            ["GET ", "subjects", subject, "versions"] => {
                Ok((1..=self.subjects.get(subject).ok_or(40401_u16)?.len()).collect())
            }
            ["GET ", "schemas", "ids", id, "versions"] => {
                let with_id = self.subjects.iter().filter_map(|(subject, ids)| {
                    let index = ids.iter().position(|it| it.to_string() == id)?;
                    Some(json!({"subject": subject, "version": index + 1}))
                });
                Ok(with_id.collect())
            }
            ["POST ", "subjects", subject] => {
                let ids = self.subjects.get(subject).ok_or(40401_u16)?;
                let index =
                    ids.iter().position(|id| self.schemas[id - 1] == posted).ok_or(40403_u16)?;
                self.version(subject, index + 1)
            }
            ["POST ", "subjects", subject, "versions"] => {
                let id = self.register(subject, posted);
                Ok(json!({"id": id, "guid": guid(id)}))
            }
            _ => Err(404),
        }
    }

    fn register(&mut self, subject: &str, schema: Value) -> usize {
        let id = 1 + self.schemas.iter().position(|it| *it == schema).unwrap_or_else(|| {
            self.schemas.push(schema);
            self.schemas.len() - 1
        });
        let ids = self.subjects.entry(subject.to_owned()).or_default();
        ids.extend((!ids.contains(&id)).then_some(id));
        id
    }

    fn version(&self, subject: &str, version: usize) -> Result<Value, u16> {
        let ids = self.subjects.get(subject).ok_or(40401_u16)?;
        let id = *ids.get(version.wrapping_sub(1)).ok_or(40402_u16)?;
        let mut answer = self.schemas[id - 1].clone();
        (answer["subject"], answer["version"]) = (subject.into(), version.into());
        (answer["id"], answer["guid"]) = (id.into(), guid(id).into());
        Ok(answer)
    }
}

fn guid(id: usize) -> String {
    format!("00000000-0000-0000-0000-{id:012x}")
}
