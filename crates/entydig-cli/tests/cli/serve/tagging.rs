//! The API tags as the command does.

use serde_json::{Value, json};

use super::Served;
use crate::support::Sandbox;

#[test]
fn records_and_documents_are_tagged_as_by_the_command() {
    let sandbox = Sandbox::new();
    let server = Served::start(&sandbox, &[]);
    let record = |n: usize| match n % 2 {
        0 => json!({"id": n, "text": "Han spelar i ett\nband, \"säger\" hon."}),
        _ => json!({"id": n, "text": "Spara filen på datorn.", "start": 6, "end": 11}),
    };
    // The sizes take each of the server's paths: inline, on one thread, and on several.
    for (count, explain) in [(0, false), (2, false), (2, true), (100, false), (4000, false)] {
        let records = Vec::from_iter((0..count).map(record));
        let lines = String::from_iter(records.iter().map(|record| format!("{record}\n")));
        let args = &["tag", "--format", "jsonl", "--explain"][..3 + usize::from(explain)];
        let expected = sandbox.ok(args, &lines);
        let parsed = expected.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let body = serde_json::to_string_pretty(&records).unwrap();
        let answer = server.text(&format!("POST /api/tag?explain={explain}"), &body);
        assert_eq!(serde_json::from_str::<Value>(&answer).unwrap(), Value::from_iter(parsed));
        let line = format!("POST /api/tag/document?format=jsonl&explain={explain}");
        assert_eq!(server.text(&line, &lines), expected);
    }
    assert_eq!(server.post("tag", record(1))["senses"][0]["id"], "fil..4");
    for _ in 0..2 {
        let text = "Ett band. En fil.";
        assert_eq!(server.text("POST /api/tag/document", text), sandbox.ok(&["tag"], text));
    }
}

#[test]
fn bad_requests_get_their_cause() {
    let sandbox = Sandbox::new();
    let server = Served::start(&sandbox, &[]);
    server.refuses("POST /api/tag", "", 400, "not the JSON");
    server.refuses("POST /api/tag", r#"[{"text":"a"},{"txt":"b"}]"#, 400, "record:2: missing");
    server.refuses("POST /api/tag", r#"{"text":"a","start":0,"end":9}"#, 400, "mark no word");
    server.refuses("POST /api/tag?explian=true", "{}", 400, "explian");
    server.refuses("POST /api/tag/document?to=pdf", "a", 400, "choose among");
    server.refuses("GET /api/tag", "", 405, "method");
    server.refuses("GET /api/lookup", "", 400, "word");
    server.refuses("GET /api/graph?sense=fil..4", "", 501, "entydig setup");
    server.refuses("GET /api/review", "", 501, "entydig setup");
}

#[test]
fn a_correction_replaces_only_what_its_sender_has_seen() {
    let sandbox = Sandbox::new();
    let server = Served::start(&sandbox, &[]);
    let change = |sense: Option<&str>, previous: Option<&str>| json!({"text": "En fil.", "start": 3, "end": 6, "sense": sense, "previous": previous});
    server.post("corrections", change(Some("fil..1"), None));
    let line = "POST /api/corrections";
    server.refuses(line, change(Some("fil..2"), None), 409, "astrid corrected it to fil..1");
    server.refuses(line, change(Some("fil"), Some("fil..1")), 400, "no sense");
    server.post("corrections", change(Some("fil..2"), Some("fil..1")));
    assert_eq!(server.get("corrections")["sense"], "fil..2");
    assert_eq!(server.post("corrections", change(None, Some("fil..2")))["corrections"], 0);
}
