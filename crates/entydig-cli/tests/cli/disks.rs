//! Full disks, kills, rivals, and outputs that are not plain new files.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command};

use crate::support::{BINARY, Sandbox};

const TEXT: &str = "Hon åt fil med ost.\n";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn unfinished(sandbox: &Sandbox, folder: &str) -> usize {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(".part")).count()
}

#[track_caller]
fn assert_fails(command: &mut Command, expected: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains(expected),
        "{command:?}: {message}"
    );
}

#[test]
fn a_write_that_fails_leaves_the_earlier_file_and_nothing_else() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("in.txt", TEXT.repeat(2000));
    for (command, file) in [
        ("tag in.txt -o a.conllu", "a.conllu"),
        ("tag in.txt -o a.conllu.gz", "a.conllu.gz"),
        ("tag in.txt -o out/", "out/in.conllu"),
        ("setup --from saldo --no-vectors", "home/full.model"),
    ] {
        sandbox.ok(&words(command), "");
        let before = fs::read(sandbox.path(file)).unwrap();
        sandbox.write("in.txt", sandbox.read("in.txt") + TEXT);
        let mut limited = sandbox.after("trap '' XFSZ && ulimit -f 1", BINARY.as_ref());
        assert_fails(limited.args(words(command)), "File too large");
        assert!(fs::read(sandbox.path(file)).unwrap() == before, "{command}");
    }
    assert_eq!([".", "out", "home"].map(|folder| unfinished(&sandbox, folder)), [0; 3]);
}

#[test]
fn the_next_run_removes_a_killed_runs_file_but_not_a_living_ones() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("a.conllu", "earlier");
    let start = |name: &str, count: usize| -> Child {
        let mut child = sandbox.command(&["tag", "-o", name]).spawn().unwrap();
        while unfinished(&sandbox, ".") < count {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        child
    };
    let (mut living, mut killed) = (start("b.conllu", 1), start("a.conllu", 2));
    killed.kill().and_then(|()| killed.wait()).unwrap();
    sandbox.ok(&["tag", "-o", "c.conllu"], TEXT);
    assert_eq!((unfinished(&sandbox, "."), &*sandbox.read("a.conllu")), (1, "earlier"));
    assert!(living.wait().unwrap().success() && sandbox.path("b.conllu").exists());
}

#[test]
fn builders_take_turns_so_that_none_loses_anothers_examples() {
    let sandbox = Sandbox::with_full_model();
    let turn = File::open(sandbox.path("home/.lock")).unwrap();
    turn.lock().unwrap();
    let children = ["gröt", "såg"].map(|word| {
        let file = format!("{word}.jsonl");
        sandbox
            .write(&file, format!(r#"{{"text":"fil {word}","start":0,"end":3,"sense":"fil..2"}}"#));
        let mut child = sandbox.command(&["add", &file, "--name", "mine"]).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("Waiting"), "{line}");
        child
    });
    turn.unlock().unwrap();
    assert!(children.map(|mut child| child.wait().unwrap().success()) == [true; 2]);
    let shown = sandbox.ok(&words("lookup --model mine --json fil..2"), "");
    assert!(shown.contains("[fil] gröt") && shown.contains("[fil] såg"), "{shown}");
}

/// The folder is under a file, since root may write anywhere else.
#[test]
fn a_data_folder_that_cannot_be_written_stops_setup_at_once_and_not_tagging() {
    let sandbox = Sandbox::new();
    sandbox.write("home", "");
    sandbox.fails(&words("setup --from missing"), "", "set ENTYDIG_HOME");
    assert!(sandbox.ok(&["tag"], TEXT).contains("Sense=fil..3"));
}

#[test]
fn a_copied_model_has_trained_files_of_its_own() {
    let sandbox = Sandbox::with_full_model();
    fs::copy(sandbox.path("home/full.model"), sandbox.path("home/copy.model")).unwrap();
    sandbox.fails(&words("tag --model copy --method svm"), "", "`entydig train svm --model copy`");
    sandbox.ok(&words("train svm --model copy"), "");
    assert!(sandbox.path("home/copy.svm").exists() && !sandbox.path("home/full.svm").exists());
}

#[test]
fn output_replaces_input_only_where_nothing_is_lost() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("a.txt", TEXT);
    sandbox.write("t.csv", "class,word\nmat,fil\nmat,ost\n");
    symlink("a.txt", sandbox.path("link")).unwrap();
    symlink("a.conllu", sandbox.path("a.svg")).unwrap();
    sandbox.ok(&words("tag a.txt -o a.conllu"), "");
    let files = || ["a.txt", "a.conllu", "t.csv"].map(|name| sandbox.read(name));
    let before = files();
    for command in [
        "tag a.txt -o ./a.txt",
        "tag a.txt -o link --to text",
        "tag a.conllu -o a.conllu --to key",
        "tag a.conllu -o a.conllu --skip-bad",
        "tag a.txt --classes t.csv -o t.csv",
        "concordance fil a.conllu -o a.conllu",
        "eval a.conllu --chart a.svg",
        "train words a.txt -o a.txt",
        "suggest t.csv -o t.csv",
        "link t.csv -o t.csv --to skos",
    ] {
        sandbox.fails(&words(command), "", "is input too");
    }
    if cfg!(target_os = "linux") {
        let mut appending = sandbox.after("exec >> a.conllu", BINARY.as_ref());
        assert_fails(appending.args(["tag", "a.conllu"]), "is input too");
    }
    assert_eq!(files(), before);
    sandbox.ok(&words("tag a.conllu -o a.conllu --method first"), "");
    sandbox.ok(&words("link t.csv -o t.csv"), "");
    assert!(files()[1].contains("Sense=fil..1") && files()[2].contains("ost..1"));
}

#[test]
fn links_permissions_and_appending_are_respected() {
    let sandbox = Sandbox::with_full_model();
    let (tagged, mode) = (sandbox.ok(&["tag"], TEXT), fs::Permissions::from_mode);
    symlink("real", sandbox.path("link")).unwrap();
    sandbox.ok(&["tag", "-o", "link"], TEXT);
    fs::set_permissions(sandbox.path("real"), mode(0o600)).unwrap();
    sandbox.ok(&["tag", "-o", "link"], TEXT);
    assert!(sandbox.path("link").is_symlink() && sandbox.read("real") == tagged);
    assert_eq!(sandbox.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::set_permissions(sandbox.path("real"), mode(0o400)).unwrap();
    sandbox.fails(&["tag", "-o", "real"], "", "read-only");

    assert_eq!(sandbox.ok(&["tag", "-o", "/dev/stdout"], TEXT), tagged);
    sandbox.write("log", "earlier\n");
    let mut appending = sandbox.after("exec >> log", BINARY.as_ref());
    appending.args(["tag", "--text", TEXT, "-o", "/dev/stdout"]).output().unwrap();
    assert_eq!(sandbox.read("log"), format!("earlier\n{tagged}"));
}

#[test]
fn a_reader_that_leaves_is_no_fault() {
    let sandbox = Sandbox::with_full_model();
    for command in ["tag --text fil", "lookup fil", "completions bash"] {
        let writer = std::io::pipe().unwrap().1;
        let output = sandbox.command(&words(command)).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}");
    }
}
