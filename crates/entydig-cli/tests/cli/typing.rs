//! Text as people type it, and files as their programs save them.

use serde_json::{Value, json};

use crate::evaluation::{EUKALYPTUS, labelled};
use crate::support::Sandbox;

/// Each token's lemma and best sense.
fn analysed(sandbox: &Sandbox, options: &[&str], text: &str) -> Vec<String> {
    let output = sandbox.ok(&[&["tag", "--to", "jsonl"], options].concat(), text);
    let records = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let tokens = records.flat_map(|record| record["tokens"].as_array().unwrap().clone());
    let show = |token: Value| {
        let sense = token["senses"][0]["id"].as_str().unwrap_or("-");
        format!("{} {sense}", token["lemma"].as_str().unwrap())
    };
    tokens.map(show).collect()
}

#[test]
fn typing_changes_no_sense() {
    let (sandbox, text) =
        (Sandbox::with_full_model(), "Hon åt fil med ost. Hon sparade datorfilen.");
    let clean = analysed(&sandbox, &[], text);
    assert_eq!([&clean[2], &clean[8]], ["fil fil..3", "datorfil fil..4"]);
    for typed in [
        text.to_uppercase(),
        text.to_lowercase(),
        text.replace('å', "a\u{30a}"),
        text.replace(' ', "\u{a0}"),
        text.replace(' ', " \u{200b}"),
        text.replace(' ', "\r\n"),
        text.replace("dator", "da\u{ad}tor"),
        text.replace(". ", "."),
        text.replace("fi", "ﬁ"),
        text.replace("ost", "\u{202a}ost\u{202c}"),
        text.replace("sparade", "spa-\nrade").replace("dator", "da-\r\n  tor"),
        text.replace("dator", "da\u{ad}\ntor"),
    ] {
        assert_eq!(analysed(&sandbox, &[], &typed), clean, "{typed}");
    }
    assert!(sandbox.ok(&["tag"], "Hon spa-\nrade").contains("\n2\tspa- rade\tspara\tVERB\t"));
    assert!(sandbox.ok(&["tag", "--to", "vrt"], "Hon spa-\nrade").contains("rade\t"));
}

#[test]
fn english_contractions_read_as_their_words() {
    let (sandbox, options) = (crate::wordnet::english(), ["--model", "en"]);
    let full = analysed(&sandbox, &options, "They will not swim. It is a bank. We are happy.");
    assert!(full[3].starts_with("swim swim%"), "{full:?}");
    assert_eq!(analysed(&sandbox, &options, "They won’t swim. It's a bank. We're happy."), full);
    let text = "Gen. Lee swam to St. Louis on Jan. 5, e.g. for Acme Inc. in the U.S. Army.";
    assert_eq!(sandbox.ok(&["tag", "--model", "en"], text).matches("# text").count(), 1);
}

#[test]
fn a_file_of_another_kind_is_named() {
    let sandbox = Sandbox::new();
    for (bytes, kind) in [
        (&b"{\\rtf1\\ansi Hon \\'e5t fil.}"[..], "is rich text"),
        (b"%PDF-1.4\n1 0 obj\n", "is a PDF"),
        (b"PK\x03\x04\x14\0", "such as .docx"),
        (b"\xD0\xCF\x11\xE0\xA1", "Word or Excel"),
        (b"\x1F\x8B\x08\0", "is compressed"),
        (b"H\0o\0n\0", "UTF-16 without"),
    ] {
        for format in ["text", "lines", "jsonl"] {
            sandbox.fails(&["tag", "--format", format, "--skip-bad"], bytes, kind);
        }
        sandbox.write("p.txt", bytes);
        sandbox.fails(&["check", "p.txt"], "", kind);
    }
}

#[test]
fn json_lines_as_scripts_write_them() {
    let (sandbox, args) = (Sandbox::with_full_model(), ["tag", "--format", "jsonl", "--to", "key"]);
    let record = |start: Value, end: Value| {
        json!({"text": "Hon åt fil med ost", "start": start, "end": end}).to_string()
    };
    assert_eq!(sandbox.ok(&args, record(json!("7"), json!(10.0))), "1 fil..3\n");
    assert_eq!(sandbox.ok(&args, record(json!(6), json!(11))), "1 fil..3\n");
    sandbox.fails(&args, record(json!(8), json!(11)), "mark \"il \"; they must count code points");
    sandbox.fails(&args, record(json!("n/a"), json!(10)), "`start` and `end` must be numbers");
    sandbox.fails(&args, "{\"text\": \"fil\", \"lemma\": NaN}", "JSON has no NaN");
    sandbox.fails(&args, "{\n  \"text\": \"fil\"\n}", "on one line");
    sandbox.fails(&args, "{“text”: “fil”}", "quotation mark");
}

#[test]
fn gold_senses_count_however_they_were_saved() {
    let sandbox = Sandbox::with_full_model();
    let gold = [("Vägen", "va\u{308}g..1"), ("Filen", " fil..2 "), ("Ost", "ost..1"), ("Mus", "")];
    sandbox.write("gold.jsonl", labelled(&gold));
    // As Notepad saves a Latin-1 file in UTF-8.
    let declaration = "\u{feff}<?xml version='1.0' encoding='ISO-8859-1'?>";
    sandbox.write("blogg.xml", [declaration, EUKALYPTUS].concat());
    let accuracy = |file| {
        let rows = sandbox.ok(&["eval", "--json", "--method", "first", file], "");
        let found = &serde_json::from_str::<Value>(&rows).unwrap()[0]["accuracy"];
        (found["n"].as_u64().unwrap(), found["value"].as_f64().unwrap())
    };
    let clean = [("Vägen", "väg..1"), ("Filen", "fil..2"), ("Ost", "ost..1")];
    sandbox.write("clean.jsonl", labelled(&clean));
    assert_eq!(accuracy("gold.jsonl"), accuracy("clean.jsonl"));
    assert_eq!(accuracy("blogg.xml"), (2, 0.5));
    assert!(sandbox.ok(&["eval", "-"], labelled(&clean)).contains("auto"));
    sandbox.write("latin.xml", Vec::from_iter(EUKALYPTUS.chars().map(|c| c as u8)));
    sandbox.fails(&["eval", "latin.xml"], "", "latin.xml:3: this is not UTF-8");
}

#[test]
fn profiles_as_a_mac_saves_them() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write(
        "own/a.txt",
        "Lemma va\u{308}g nn\rSense va\u{308}g..1 100\u{a0}%\r> En [va\u{308}g].",
    );
    sandbox.write("own/._a.txt", b"\0\x05\x16\x07\xff");
    sandbox.write("own/~$a.txt", b"\x04Anna\xff");
    assert_eq!(sandbox.ok(&["check", "own"], ""), "");
}

#[test]
fn raganatos_xml_is_written_whole_or_refused() {
    let xml = "<corpus><text><sentence>\n<instance id='a' lemma='fil' pos='NOUN' n=1>fil</instance>\
        </sentence></text></corpus>";
    Sandbox::new().fails(&["tag", "--format", "raganato"], xml, "standard input:2: ");
    let tag = |xml: String| Sandbox::new().ok(&["tag", "--format", "raganato"], xml);
    let whole = xml.replace(" n=1", "");
    assert_eq!(tag(format!("\u{feff}\u{feff}{whole}")).trim_start_matches('\u{feff}'), tag(whole));
}
