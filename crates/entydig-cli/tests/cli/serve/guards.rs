//! What the server refuses.

use serde_json::json;

use super::{Served, THESAURUS, exchange, request, with_thesaurus};
use crate::support::Sandbox;

#[test]
fn other_origins_and_host_names_are_refused() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &["words.tsv"]);
    let (host, current) = (&server.host, &server.get("review")["current"]);
    let body = json!({"item": current["item"], "version": current["version"], "verdict": "none"});
    let statuses = |headers: &str| {
        let status = |line| request(host, line, headers, &body.to_string()).unwrap().0;
        ["GET /api/review/export", "POST /api/review/decisions"].map(status)
    };
    for header in ["Origin: http://127.0.0.1:1", "Origin: null", "Sec-Fetch-Site: same-site"] {
        assert_eq!(statuses(&format!("{header}\r\n")), [403, 403], "{header}");
    }
    for (name, status) in [("localhost.example", 403), ("localhost:1", 200), ("[::1]:1", 200)] {
        let head = format!("GET /api/review HTTP/1.1\r\nHost: {name}\r\n");
        assert_eq!(exchange(host, &head, b"").unwrap().0, status, "{name}");
    }
    assert_eq!(server.get("review")["progress"]["decided"], 0);
    assert_eq!(statuses(&format!("Origin: http://{host}\r\n")), [200, 200]);
}

#[test]
fn a_token_guards_all_but_the_page_and_the_health_check() {
    let sandbox = Sandbox::new();
    let server = Served::start(&sandbox, &["--token", "0123456789abcdef"]);
    let status = |path: &str, token: &str| {
        let header = format!("Authorization: Bearer {token}\r\n");
        request(&server.host, &format!("GET {path}"), &header, "").unwrap().0
    };
    for wrong in ["", "0123456789abcde", "0123456789abcdeF", "0123456789abcdef0"] {
        assert_eq!(status("/api/corrections", wrong), 401);
    }
    assert_eq!(status("/api/corrections", "0123456789abcdef"), 200);
    assert_eq!([status("/", ""), status("/api/health", "")], [200, 200]);
    sandbox.fails(&["serve", "--port", "0", "--token", "short"], "", "at least 16");
}

#[test]
fn no_request_names_a_file() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &[]);
    for path in ["/words.tsv", "/../words.tsv", "/%2e%2e/words.tsv", "/api/../words.tsv"] {
        server.refuses(&format!("GET {path}"), "", 404, "no such path");
    }
    server.refuses("POST /api/thesaurus?name=words.tsv", "", 400, "no header row");
    server.refuses("POST /api/thesaurus?name=../new.tsv", THESAURUS, 400, "without a folder");
    server.text("POST /api/thesaurus?name=new.tsv", THESAURUS);
    assert!(!sandbox.path("new.tsv").exists() && !sandbox.path("home/new.tsv").exists());
}

#[test]
fn an_oversized_body_is_refused_unread() {
    let sandbox = Sandbox::new();
    let server = Served::start(&sandbox, &[]);
    let head = |path: &str, size: &str| {
        format!("POST /api/{path} HTTP/1.1\r\nHost: localhost\r\n{size}\r\n")
    };
    // No body follows, so a server that waited for it would never answer.
    for (path, mib) in [("tag", 16), ("review/decisions", 1), ("thesaurus?name=a", 64)] {
        let head = head(path, &format!("Content-Length: {}", (mib << 20) + 1));
        assert_eq!(exchange(&server.host, &head, b"").unwrap().0, 413, "{path}");
    }
    let endless = format!("100001\r\n{}\r\n", " ".repeat(0x100001));
    let head = head("explain", "Transfer-Encoding: chunked");
    assert_eq!(exchange(&server.host, &head, endless.as_bytes()).unwrap().0, 413);
}

#[test]
fn only_a_decisions_file_of_this_version_is_opened() {
    let sandbox = with_thesaurus();
    let serve = |file| ["serve", "--port", "0", "--decisions", file];
    sandbox.fails(&serve("words.tsv"), "", "words.tsv: file is not a database");
    assert_eq!(sandbox.read("words.tsv"), THESAURUS);
    sandbox.fails(&["link", "words.tsv", "--decisions", "typo.sqlite"], "", "typo.sqlite");
    assert!(!sandbox.path("typo.sqlite").exists());

    drop(Served::start(&sandbox, &["--decisions", "new.sqlite"]));
    // The last bytes of `user_version` and `application_id` in SQLite's header.
    for (offset, expected) in [(63, "in version 2"), (71, "not a decisions file")] {
        let mut bytes = std::fs::read(sandbox.path("new.sqlite")).unwrap();
        bytes[offset] = 2;
        sandbox.write("other.sqlite", bytes);
        sandbox.fails(&serve("other.sqlite"), "", expected);
    }
}
