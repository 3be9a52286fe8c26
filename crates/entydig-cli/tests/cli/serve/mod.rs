//! `entydig serve`, over HTTP. The page's own tests are in `crates/entydig-server/browser`.

mod guards;
mod review;
mod tagging;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::Value;

use crate::support::Sandbox;

const THESAURUS: &str = "class\tpos\tparagraph\tword
föda\tn\t1\tmjölk
föda\tn\t1\tfil
föda\tn\t1\tost
data\tn\t1\tdator
data\tn\t1\tmus
blandat\tn\t1\tmus
blandat\tn\t1\tfil
";

/// A running server, which is killed outright when it is dropped.
struct Served {
    child: Child,
    host: String,
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Sends a request as it is, and returns the status and the body.
fn exchange(host: &str, head: &str, body: &[u8]) -> io::Result<(u16, String)> {
    let mut stream = TcpStream::connect(host)?;
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60)))?;
    // A server that refuses a body may stop reading it.
    let _ = stream.write_all(&[head.as_bytes(), b"Connection: close\r\n\r\n", body].concat());
    let mut answer = Vec::new();
    let _ = stream.read_to_end(&mut answer);
    let answer = String::from_utf8_lossy(&answer);
    let (head, body) = answer.split_once("\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok((head[9..12].parse().unwrap(), body.to_owned()))
}

fn request(host: &str, line: &str, headers: &str, body: &str) -> io::Result<(u16, String)> {
    let length = body.len();
    let head = format!("{line} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n{headers}");
    exchange(host, &head, body.as_bytes())
}

impl Served {
    fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["serve", "--port", "0"], args].concat());
        let command = command.env("USER", "astrid").env_remove("ENTYDIG_TOKEN");
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let Some(host) = line.trim().strip_prefix("http://") else {
            panic!("{}", String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr));
        };
        Self { child, host: host.trim_end_matches('/').to_owned() }
    }

    fn send(&self, line: &str, body: &str) -> (u16, String) {
        request(&self.host, line, "", body).unwrap()
    }

    #[track_caller]
    fn text(&self, line: &str, body: &str) -> String {
        let (status, answer) = self.send(line, body);
        assert_eq!(status, 200, "{line}: {answer}");
        answer
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(&format!("GET /api/{path}"), "")).unwrap()
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        serde_json::from_str(&self.text(&format!("POST /api/{path}"), &body.to_string())).unwrap()
    }

    /// Asserts that a request is refused with this status, and with `expected` in its message.
    #[track_caller]
    fn refuses(&self, line: &str, body: impl ToString, status: u16, expected: &str) {
        let answer = self.send(line, &body.to_string());
        assert_eq!(answer.0, status, "{line}: {}", answer.1);
        let problem: Value = serde_json::from_str(&answer.1).unwrap();
        assert!(problem["error"].as_str().unwrap().contains(expected), "{line}: {problem}");
    }
}

fn with_thesaurus() -> Sandbox {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("words.tsv", THESAURUS);
    sandbox
}
