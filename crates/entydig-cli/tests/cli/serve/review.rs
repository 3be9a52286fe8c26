//! Decisions: their effect, and what they survive.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Served, THESAURUS, request, with_thesaurus};
use crate::support::saldo_txt;

const LINK: [&str; 4] = ["link", "words.tsv", "--decisions", "words.decisions.sqlite"];

impl Served {
    fn item(&self, item: usize) -> Value {
        self.get(&format!("review?item={item}"))["current"].take()
    }

    fn submission(&self, item: usize, choices: &[&str]) -> Value {
        let verdict = if choices.is_empty() { "none" } else { "chosen" };
        let version = &self.item(item)["version"];
        json!({"item": item, "version": version, "verdict": verdict, "choices": choices})
    }

    fn decide(&self, item: usize, choices: &[&str]) -> Value {
        self.post("review/decisions", self.submission(item, choices))
    }

    fn undo(&self) -> Value {
        self.post("review/undo", json!({"action": self.get("review")["undo"]["action"]}))
    }

    fn export(&self) -> String {
        self.text("GET /api/review/export", "")
    }

    fn probability(&self, item: usize, sense: &str) -> f64 {
        let item = self.item(item);
        let mut candidates = item["candidates"].as_array().unwrap().iter();
        candidates.find(|candidate| candidate["id"] == sense).unwrap()["p"].as_f64().unwrap()
    }
}

/// Some cells of a table's entry, by their columns' names.
fn cells<const N: usize>(table: &str, entry: usize, names: [&str; N]) -> [String; N] {
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split('\t'))));
    let column = |name| rows[0].iter().position(|known| *known == name).unwrap();
    names.map(|name| rows[entry + 1][column(name)].to_owned())
}

#[test]
fn a_decision_is_evidence_until_it_is_undone() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &["words.tsv"]);
    let (before, export) = (server.probability(6, "fil..4"), server.export());
    server.decide(5, &["mus..1"]);
    let with_animal = server.probability(6, "fil..4");
    server.decide(5, &["mus..2"]);
    assert!(server.probability(6, "fil..4") > with_animal.max(before));
    assert_eq!(server.undo()["current"]["decision"]["choices"], json!(["mus..1"]));
    assert_eq!(server.probability(6, "fil..4"), with_animal);
    assert_eq!(server.undo()["undo"], Value::Null);
    assert_eq!(server.export(), export);
}

#[test]
fn a_proposal_that_is_taken_is_evidence_as_in_the_export() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &["words.tsv"]);
    let before = server.probability(6, "fil..4");
    let proposal = server.post("review/proposals?kind=proposal", json!({"words": ["program"]}));
    server.decide(proposal["current"]["item"].as_u64().unwrap() as usize, &["blandat"]);
    let after = server.probability(6, "fil..4");
    assert!(after > before, "{before} to {after}");
    sandbox.write("export.tsv", server.export());
    for file in ["words.tsv", "export.tsv"] {
        let reopened = Served::start(&sandbox, &[file]).probability(6, "fil..4");
        assert!((reopened - after).abs() < 1e-5, "{file}: {reopened}, not {after}");
    }
    server.undo();
    assert_eq!(server.probability(6, "fil..4"), before);
}

#[test]
fn the_queue_and_the_forecast_follow_the_probabilities_of_link() {
    let sandbox = with_thesaurus();
    let (server, linked) = (Served::start(&sandbox, &["words.tsv"]), sandbox.ok(&LINK[..2], ""));
    let p = |entry| cells(&linked, entry, ["probability"])[0].parse::<f64>().unwrap();
    let queue = server.get("review")["queue"].take();
    let items = queue.as_array().unwrap().iter().map(|row| row["item"].as_u64().unwrap() as usize);
    let ps = Vec::from_iter(items.map(p));
    assert!(ps.len() == 4 && ps.is_sorted() && ps[1] > ps[0] + 0.001, "{ps:?}");
    let threshold = (ps[0] + ps[1]) / 2.0;
    let forecast = server.get(&format!("review/threshold?threshold={threshold}"));
    let errors: f64 = ps[1..].iter().map(|p| 1.0 - p).sum();
    assert!((forecast["expected_errors"].as_f64().unwrap() - errors).abs() < 0.001);
    let accept = |count| json!({"threshold": threshold, "count": count});
    server.refuses("POST /api/review/threshold", accept(2), 409, "there are now 3");
    assert_eq!(server.post("review/threshold", accept(3))["progress"]["accepted"], 3);
}

#[test]
fn link_writes_what_the_page_exports() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &["words.tsv"]);
    server.decide(1, &["fil..2", "fil..1"]);
    server.decide(5, &[]);
    server.post("review/threshold?class=data", json!({"threshold": 0.1, "count": 1}));
    let proposal = server.post("review/proposals?kind=proposal", json!({"words": ["gröt"]}));
    server.decide(proposal["current"]["item"].as_u64().unwrap() as usize, &["föda"]);
    let export = server.export();
    assert_eq!(sandbox.ok(&LINK, ""), export);
    let row = |entry| cells(&export, entry, ["word", "sense", "link_status", "review_outcome"]);
    assert_eq!(row(1), ["fil", "fil..1|fil..2", "reviewed", "chosen"]);
    assert_eq!(row(3), ["gröt", "gröt..1", "reviewed", "added"]);
    assert_eq!(row(5), ["mus", "mus..2", "automatic", "accepted"]);
    assert_eq!(row(6), ["mus", "", "rejected", "none fits"]);

    // The export can be worked on, with these decisions or with none, and nothing in it changes.
    sandbox.write("again.tsv", &export);
    assert_eq!(Served::start(&sandbox, &["again.tsv", LINK[2], LINK[3]]).export(), export);
    let fresh = Served::start(&sandbox, &["again.tsv"]);
    assert_eq!(fresh.get("review")["progress"]["open"], 2);
    assert_eq!(fresh.export(), export);
}

#[test]
fn decisions_follow_their_entries_into_a_changed_file() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &["words.tsv"]);
    server.decide(1, &["fil..2"]);
    server.decide(4, &["mus..1"]);
    let stale = server.submission(1, &["fil..1"]);
    let changed = "word,class,paragraph,pos\nbil,trafik,1,n\nfil,trafik,1,n\nfil,Föda,7,n\n";
    server.text("POST /api/thesaurus?name=new.csv", changed);
    server.refuses("POST /api/review/decisions", stale, 409, "changed");
    drop(server);

    let server = Served::start(&sandbox, &LINK[2..]);
    assert_eq!(server.get("review")["thesaurus"]["orphans"], 1);
    assert_eq!(server.item(1)["status"], "open");
    assert_eq!(server.item(2)["decision"]["choices"], json!(["fil..2"]));
    server.text("POST /api/thesaurus?name=old.tsv", THESAURUS);
    assert_eq!(server.item(4)["decision"]["choices"], json!(["mus..1"]));
}

#[test]
fn a_decision_whose_sense_has_left_returns_to_the_queue() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &["words.tsv"]);
    server.decide(1, &["fil..2"]);
    server.decide(6, &["fil..4"]);
    drop(server);
    std::fs::remove_file(sandbox.path("saldo/saldo.xml")).unwrap();
    let lexicon = saldo_txt();
    let kept = lexicon.split_inclusive('\n').filter(|row| !row.starts_with("fil..2"));
    sandbox.write("saldo/saldo.txt", String::from_iter(kept));
    sandbox.ok(&["setup", "--from", "saldo", "--no-vectors"], "");

    let server = Served::start(&sandbox, &["words.tsv"]);
    let first = server.get("review")["current"].take();
    assert_eq!([&first["item"], &first["lapse"]], [&json!(1), &json!("gone")]);
    assert_eq!(server.get("review/threshold?threshold=0.01")["count"], 2);
    let linked = sandbox.ok(&LINK, "");
    assert_eq!(cells(&linked, 1, ["sense", "link_status"]), ["fil..3", "automatic"]);
    assert_eq!(cells(&linked, 6, ["sense", "link_status"]), ["fil..4", "reviewed"]);
}

#[test]
fn a_sense_that_was_typed_into_the_file_is_never_lost() {
    let sandbox = with_thesaurus();
    let server = Served::start(&sandbox, &["words.tsv"]);
    server.decide(1, &["fil..2"]);
    let edited = server.export().replacen("fil..2", "fil..1", 1).replacen("mus..2", "mus..1", 1);
    server.text("POST /api/thesaurus?name=edited.tsv", &edited);
    assert_eq!(server.item(1)["lapse"], "edited");
    assert_eq!(server.get("review/threshold?threshold=0.01&class=data")["count"], 0);
    assert_eq!(server.export(), edited);
    server.decide(1, &["fil..2"]);
    assert_eq!(cells(&server.export(), 1, ["sense"]), ["fil..2"]);
}

#[test]
fn two_servers_on_one_file_do_not_overwrite_each_other() {
    let sandbox = with_thesaurus();
    let [a, b] = ["Bo", "Eva"].map(|n| Served::start(&sandbox, &["words.tsv", "--reviewer", n]));
    let stale = b.submission(5, &["mus..1"]);
    let action = a.decide(5, &["mus..2"])["undo"]["action"].take();
    b.refuses("POST /api/review/decisions", stale, 409, "Bo has decided it");
    b.refuses("POST /api/review/undo", json!({"action": action}), 409, "not done by Eva");
    b.refuses("POST /api/review/decisions", b.submission(1, &["mus..1"]), 400, "not among");
    assert_eq!(a.export(), b.export());
}

#[test]
fn a_hundred_kills_lose_no_acknowledged_decision() {
    let (sandbox, mut random) = (with_thesaurus(), fastrand::Rng::with_seed(9));
    // Each decision's comment is one more than that of the decision before it.
    let number =
        |item: &Value| item["decision"]["comment"].as_str().map_or(0, |n| n.parse().unwrap());
    let mut acknowledged = 0u64;
    for kills in 0..=100 {
        let server = Served::start(&sandbox, &["words.tsv"]);
        let (mut item, host) = (server.item(1), server.host.clone());
        let stored = number(&item);
        assert!(stored == acknowledged || stored == acknowledged + 1, "after {kills} kills");
        let (sender, answers) = mpsc::channel();
        let client = std::thread::spawn(move || {
            for next in stored + 1.. {
                let (version, comment) = (&item["version"], next.to_string());
                let body =
                    json!({"item": 1, "version": version, "verdict": "none", "comment": comment});
                let line = "POST /api/review/decisions?status=decided";
                let Ok((status, desk)) = request(&host, line, "", &body.to_string()) else { break };
                assert_eq!(status, 200, "{desk}");
                sender.send(next).unwrap();
                let Ok(mut desk) = serde_json::from_str::<Value>(&desk) else { break };
                item = desk["current"].take();
            }
        });
        let first = answers.recv().unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..10_000)));
        drop(server);
        client.join().unwrap();
        acknowledged = answers.iter().last().unwrap_or(first);
    }
}
