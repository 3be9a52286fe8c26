//! The method `encoder`, with a tiny checkpoint whose weights are random.

#[path = "../../../entydig-encoder/tests/encoder/tiny.rs"]
mod tiny;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use entydig::Model;
use entydig::formats::profiles::ProfileFile;
use entydig::io::Input;
use entydig::text::{Language, Morphology};
use serde_json::{Value, json};

use crate::support::Sandbox;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
/// Each is the one example of the sense with its number, so even random weights must find it.
pub const SENTENCES: [&str; 3] =
    ["ris ligger i skogen", "vi kokade en stor gryta ris", "ett fång ris brann"];

/// A model that goes by shares alone, and an encoder in `tiny/`.
pub fn sandbox(sentences: [&str; 3]) -> Sandbox {
    let [a, b, c] = sentences.map(|sentence| sentence.replace("ris", "[ris]"));
    let profiles = format!(
        "lemma ris nn\nforms ris..nn.1 ris..1|ris..2|ris..3 ris\n\
         sense ris..1 40%\n> {a}\nsense ris..2 30%\n> {b}\nsense ris..3 30%\n> {c}\n\
         lemma lås nn\nforms lås..nn.1 lås..1|lås..2 lås\n\
         sense lås..1 96%\n> ett [lås] på dörren\nsense lås..2 4%\n> i [lås]\n"
    );
    let file = ProfileFile::read(Input::text("ris.txt", &profiles)).unwrap();
    let lexicon = ProfileFile::lexicon(std::slice::from_ref(&file)).unwrap();
    let morphology = Morphology { language: Language::Swedish, lexicon, pos_tagger: None };
    let mut model = Model::new("ris", morphology);
    model.weights = [("1.share".into(), 1.0)].into();
    let mut set = model.profiles.to_set();
    file.add_to(&mut set, model.lexicon()).unwrap();
    model.set_profiles(&set).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("ris.model", model.to_archive().to_vec());
    tiny::Tiny::new("bert", 64, 1).write(&sandbox.path("tiny"));
    sandbox
}

fn records(word: &str, sentences: &[&str]) -> String {
    String::from_iter(sentences.iter().map(|text| {
        let start = text[..text.find(word).unwrap()].chars().count();
        format!("{}\n", json!({"text": text, "start": start, "end": start + word.chars().count()}))
    }))
}

const TAG: [&str; 5] = ["tag", "--model", "ris.model", "--format", "jsonl"];
const TINY: [&str; 4] = ["--method", "encoder", "--encoder", "tiny"];

/// Each record's senses.
fn tag(sandbox: &Sandbox, options: &[&str], input: &str) -> Vec<Value> {
    let output = sandbox.ok(&[&TAG, options].concat(), input);
    output
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["senses"].take())
        .collect()
}

fn best(senses: &[Value]) -> Vec<&str> {
    senses.iter().map(|senses| senses[0]["id"].as_str().unwrap()).collect()
}

#[test]
fn the_encoder_decides_where_auto_is_in_doubt_and_only_there() {
    let (sandbox, doubtful) = (sandbox(SENTENCES), records("ris", &SENTENCES));
    assert_eq!(best(&tag(&sandbox, &[], &doubtful)), ["ris..1"; 3]);
    assert_eq!(best(&tag(&sandbox, &TINY, &doubtful)), ["ris..1", "ris..2", "ris..3"]);

    let sure = records("lås", &["i lås"]);
    assert_eq!(tag(&sandbox, &TINY, &sure), tag(&sandbox, &[], &sure));
    let always = [&TINY[..], &["--encoder-below", "1"]].concat();
    assert_eq!(best(&tag(&sandbox, &always, &sure)), ["lås..2"]);
}

fn stored(sandbox: &Sandbox) -> Vec<(PathBuf, std::time::SystemTime)> {
    let inside = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = inside(sandbox.path("home/encoder")).flat_map(inside);
    let mut files =
        Vec::from_iter(files.map(|f| (f.clone(), f.metadata().unwrap().modified().unwrap())));
    files.sort();
    files
}

#[test]
fn stored_vectors_are_reused_mended_and_never_stale() {
    let (sandbox, input) = (sandbox(SENTENCES), records("ris", &SENTENCES));
    let first = tag(&sandbox, &TINY, &input);
    for (file, _) in stored(&sandbox) {
        fs::File::options()
            .write(true)
            .open(file)
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
    }
    let files = stored(&sandbox);
    assert_eq!(files.len(), 2, "the sample, and the one lemma that was in doubt");
    assert_eq!(tag(&sandbox, &TINY, &input), first);
    assert_eq!(stored(&sandbox), files);

    files.iter().for_each(|file| fs::write(&file.0, "broken").unwrap());
    assert_eq!(tag(&sandbox, &TINY, &input), first);

    let [a, b, c] = SENTENCES;
    let other = self::sandbox([c, a, b]);
    fs::copy(other.path("ris.model"), sandbox.path("ris.model")).unwrap();
    assert_eq!(best(&tag(&sandbox, &TINY, &input)), ["ris..2", "ris..3", "ris..1"]);

    for s in [&sandbox, &other] {
        tiny::Tiny::new("bert", 64, 2).write(&s.path("tiny"));
    }
    assert_eq!(tag(&sandbox, &TINY, &input), tag(&other, &TINY, &input));
}

#[test]
fn running_text_gets_the_same_senses_on_any_number_of_threads() {
    let sandbox = sandbox(SENTENCES);
    let text = "Han spelar i ett band och sparar filen. Hon får ett slag. ".repeat(20);
    let run = |more: &[&str]| {
        sandbox.ok(&[&["tag", "--model", "embedded"], &TINY[..], more].concat(), &text)
    };
    assert_eq!(run(&["--threads", "1"]), run(&["--threads", "3"]));
    assert!(run(&["--explain"]).contains("Sense=band.."));
}

/// Serves a folder as the model `lab/tiny`, and reports each request's head.
fn hub(folder: PathBuf) -> (String, Receiver<String>) {
    let (listener, (report, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
            let path = head.split(' ').nth(1).unwrap();
            let file = path.strip_prefix(&format!("/lab/tiny/resolve/{COMMIT}/"));
            let (status, body) = match file {
                Some(file) => ("200 OK".into(), fs::read(folder.join(file)).unwrap()),
                None if path == "/lab/tiny/resolve/main/config.json" => {
                    (format!("200 OK\r\nX-Repo-Commit: {COMMIT}"), Vec::new())
                }
                None => ("404 Not Found".into(), Vec::new()),
            };
            report.send(head).ok();
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
            );
            stream.write_all(&[head.as_bytes(), &body].concat()).ok();
        }
    });
    (address, requests)
}

#[test]
fn an_encoder_is_fetched_once_into_the_hubs_cache_or_else_the_message_says_what_to_get() {
    let sandbox = sandbox(SENTENCES);
    let (address, requests) = hub(sandbox.path("tiny"));
    sandbox.write("in.jsonl", records("ris", &SENTENCES));
    let run = |name: &str, offline: &str| {
        let mut command = sandbox.command(&[&TAG[..], &TINY[..3], &[name, "in.jsonl"]].concat());
        command
            .env("HF_ENDPOINT", &address)
            .env("NO_PROXY", "127.0.0.1")
            .env("HF_TOKEN", "made-up");
        command.env("HF_HOME", sandbox.path("hf")).env_remove("HF_HUB_CACHE");
        let output = command.env("HF_HUB_OFFLINE", offline).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    };
    let message = run("lab/tiny", "1").unwrap_err();
    assert!(
        message.contains("HF_HUB_OFFLINE") && message.contains("model.safetensors"),
        "{message}"
    );
    assert_eq!(requests.try_iter().count(), 0);

    assert_eq!(run("lab/tiny", "").unwrap(), run("tiny", "").unwrap());
    assert_eq!(requests.try_iter().filter(|head| head.contains("Bearer made-up")).count(), 4);
    assert_eq!(sandbox.read("hf/hub/models--lab--tiny/refs/main"), COMMIT);
    assert!(
        sandbox.path(&format!("hf/hub/models--lab--tiny/snapshots/{COMMIT}/config.json")).exists()
    );
    assert!(run("lab/tiny", "").is_ok());

    fs::remove_file(sandbox.path("tiny/tokenizer.json")).unwrap();
    assert!(run("tiny", "").unwrap_err().contains("tiny lacks tokenizer.json"));
    for name in ["../tiny", "lab/tiny?x", "a/b/c", "tiny/config.json"] {
        assert!(run(name, "").unwrap_err().contains("is no encoder"), "{name}");
    }
    assert_eq!(requests.try_iter().count(), 0);
    assert!(run("lab/other", "").unwrap_err().contains("cannot get the encoder lab/other"));
}
