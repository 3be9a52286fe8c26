//! The limits in `docs/limits.md`, under a cap on memory and CPU time that input past them would
//! break if it were read whole, and input below them if it took quadratic time.
#![cfg(unix)]

use std::io::{Cursor, Write};
use std::process::Stdio;

use flate2::{Compression, write::GzEncoder};

use crate::support::{BINARY, Sandbox};

const MANY: usize = 100_000;

/// The message of a command that fails, or none if it succeeds.
#[track_caller]
fn outcome(sandbox: &Sandbox, command: &str) -> Option<String> {
    let mut capped = sandbox.capped(BINARY.as_ref(), 30);
    let output = capped.args(command.split(' ')).stdout(Stdio::null()).output().unwrap();
    let message = String::from_iter(String::from_utf8_lossy(&output.stderr).chars().take(500));
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command}: {}: {message}", output.status);
    (!output.status.success()).then_some(message)
}

/// The command's last word names the file.
#[track_caller]
fn refused(sandbox: &Sandbox, command: &str, content: impl AsRef<[u8]>, expected: &str) {
    sandbox.write(command.rsplit(' ').next().unwrap(), content);
    let message = outcome(sandbox, command).unwrap_or_default();
    assert!(message.contains(expected), "{command}: expected {expected:?} in {message:?}");
}

#[track_caller]
fn taken(sandbox: &Sandbox, command: &str, content: impl AsRef<[u8]>) {
    sandbox.write(command.rsplit(' ').next().unwrap(), content);
    assert_eq!(outcome(sandbox, command), None, "{command}");
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

/// `head`, and then 2 GiB of `unit`.
fn bomb(head: &str, unit: &str) -> Vec<u8> {
    [gzip(head), gzip(&unit.repeat((1 << 20) / unit.len())).repeat(2048)].concat()
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (1..=count).map(each).collect()
}

#[test]
fn an_endless_record_is_refused() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("empty", "");
    for (command, head) in [
        ("tag a.txt.gz", ""),
        ("tag a.jsonl.gz", "{\"text\":\""),
        ("tag a.conllu.gz", ""),
        ("tag a.vrt.gz", ""),
        ("tag a.xml.gz", "<text><w>"),
        ("tag a.data.xml.gz", "<corpus><text><sentence><wf>"),
        ("eval a.xml.gz", "<subcorpus><s a=\""),
        ("check a.txt.gz", ""),
        ("train words -o /dev/null a.txt.gz", ""),
        ("ukb empty -D empty -K a.txt.gz", ""),
    ] {
        refused(&sandbox, command, bomb(head, "a"), "over 64 MiB");
    }
    let (context, run) = ("<corpus><lexelt item='a'><instance id='a'><context>", "a".repeat(999));
    refused(&sandbox, "eval a.xml.gz", bomb(context, &(run + "<b/>")), "over 64 MiB");
}

#[test]
fn a_thesaurus_that_unpacks_too_far_is_refused() {
    let sandbox = Sandbox::with_full_model();
    refused(&sandbox, "link a.csv.gz", bomb("class,word\n", "a,fil\n"), "over 256 MiB");
    let wide = format!("class,word{}\n{}", ",x".repeat(MANY), "a,fil\n".repeat(MANY));
    refused(&sandbox, "link a.csv", wide, "cells");
    let filled = format!("class,word\n{},fil\n{}", "a".repeat(1 << 20), ",ost\n".repeat(MANY));
    refused(&sandbox, "link a.csv", filled, "over 1000 bytes");

    let options = zip::write::SimpleFileOptions::default();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("0", options).unwrap();
    archive.write_all(&vec![b' '; 4 << 20]).unwrap();
    let mut part = zip::ZipArchive::new(archive.finish().unwrap()).unwrap();
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..512_u32 {
        let name = if number == 0 { "xl/workbook.xml".into() } else { number.to_string() };
        archive.raw_copy_file_rename(part.by_index_raw(0).unwrap(), name).unwrap();
    }
    refused(&sandbox, "link a.xlsx", archive.finish().unwrap().into_inner(), "over 256 MiB");
}

#[test]
fn a_workbooks_shared_text_counts_for_each_cell() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("a.csv", "class,word\nmat,ost\n");
    sandbox.ok(&["link", "a.csv", "-o", "a.xlsx"], "");
    let plain = Cursor::new(std::fs::read(sandbox.path("a.xlsx")).unwrap());
    let mut source = zip::ZipArchive::new(plain).unwrap();
    let (mut archive, sheet) =
        (zip::ZipWriter::new(Cursor::new(Vec::new())), "xl/worksheets/sheet1.xml");
    let replaced = source.index_for_name(sheet);
    for at in (0..source.len()).filter(|&at| Some(at) != replaced) {
        archive.raw_copy_file(source.by_index_raw(at).unwrap()).unwrap();
    }
    let rows = numbered(5000, |n| format!(r#"<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>"#));
    for (path, content) in [
        (sheet, format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
        ("xl/sharedStrings.xml", format!("<sst><si><t>{}</t></si></sst>", "a".repeat(1 << 20))),
    ] {
        archive.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    refused(&sandbox, "link a.xlsx", archive.finish().unwrap().into_inner(), "over 256 MiB");
}

#[test]
fn deep_nesting_and_entities_are_refused() {
    let sandbox = Sandbox::with_full_model();
    let deep = "<a>".repeat(MANY);
    refused(&sandbox, "tag a.xml", &deep, "over 256 deep");
    refused(&sandbox, "eval a.xml", format!("<subcorpus>{deep}"), "over 256 deep");
    let open = numbered(MANY, |n| format!("<a{n}>\nfil\t|fil..1:0.500|\n"));
    refused(&sandbox, "frequencies fil --by year a.vrt", open, "over 256 elements");
    let tokens = "{\"tokens\":[".repeat(MANY) + &"]}".repeat(MANY);
    refused(&sandbox, "concordance fil a.jsonl", tokens, "a.jsonl:1:");
    let field = format!("{{\"text\":\"fil\",\"a\":{}{}}}", "[".repeat(MANY), "]".repeat(MANY));
    taken(&sandbox, "tag a.jsonl", field);

    let tenfold = |n: usize| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10));
    let doctype = format!("<!DOCTYPE a [<!ENTITY e0 \"ha\">{}]>", numbered(12, tenfold));
    refused(&sandbox, "tag a.xml", format!("{doctype}<text><w>&e12;</w></text>"), "&e12;");
    refused(&sandbox, "eval a.xml", format!("{doctype}<subcorpus>&e12;</subcorpus>"), "&e12;");
}

#[test]
fn a_vector_files_header_is_not_trusted() {
    let sandbox = Sandbox::with_full_model();
    for header in ["99999999999999 4096", "1 99999999999", "18446744073709551615 2"] {
        let file = format!("{header}\nfil..1 aaaa");
        refused(&sandbox, "train pp --vectors a.bin", &file, "a.bin");
        let saldowsd = "saldowsd vector-wsd --context-width 2 --sv-file a.bin --cv-file a.bin";
        refused(&sandbox, saldowsd, &file, "a.bin");
    }
    refused(&sandbox, "train pp --vectors a.gz", bomb("99999999 4096\n", "a "), "over 16 GiB");
}

#[test]
fn long_words_and_sentences_take_linear_time() {
    let sandbox = Sandbox::with_full_model();
    // Every third letter starts a word, which is the worst for the compound splitter.
    let compounds = numbered(200, |n| format!("{}fil ", "ost".repeat(3333 + n)));
    let runs = ["fil mus ", "åt upp ", "a-", "a.", "1,", "\u{301}", "”", "(", "http://", "\n "];
    for text in runs.map(|run| format!("Fil. {}", run.repeat(MANY))).into_iter().chain([compounds])
    {
        taken(&sandbox, "tag a.txt", &text);
        taken(&sandbox, "tag --format lines a.txt", &text);
    }
    let rows = numbered(MANY, |n| format!("{n}\tfil\tfil\tNOUN\t_\t_\t0\troot\t_\tSense=fil..3\n"));
    for command in ["tag a.conllu", "eval a.conllu", "concordance fil a.conllu"] {
        taken(&sandbox, command, &rows);
    }
    let named = format!("# sent_id = {}\n{rows}", "a".repeat(1 << 20));
    refused(&sandbox, "tag --to key a.conllu", named, "over 4 KiB");
    let pin = |n: usize| format!(r#"{{"start":{},"end":{},"sense":"fil..1"}},"#, 4 * n, 4 * n + 3);
    let (text, pins) = ("fil ".repeat(3 * MANY + 1), numbered(3 * MANY, pin));
    let pinned = format!(r#"{{"text":"{text}","pinned":[{}]}}"#, pins.trim_end_matches(','));
    taken(&sandbox, "tag a.jsonl", pinned);
    let tokens = "<w sense=\"|fil..1:0.500|\">fil</w>".repeat(5000);
    let titled =
        format!("<text a=\"{}\"><sentence>{tokens}</sentence></text>", "a".repeat(1 << 20));
    taken(&sandbox, "concordance fil --show a --sort left a.xml", &titled);
    taken(&sandbox, "frequencies fil --by a a.xml", &titled);
}
