//! Damaged input gets a result or an error: never a panic, a stall or a huge allocation.
//!
//! `samples.txt` lists the parsers. `FUZZ_SECONDS` gives each a time in place of a few fixed cases,
//! `FUZZ_ONLY` picks those whose file or command has a string, and `FUZZ_SEED` gives other cases.
#![cfg(unix)]

mod damage;
mod worker;

use std::fs;
use std::process::Stdio;

use entydig::Model;

use crate::evaluation::{EUKALYPTUS, SALDO, SWEFN};
use crate::support::{Sandbox, saldo_txt};

const SAMPLES: &str = include_str!("samples.txt");

/// Each sample's file, commands and text.
fn samples() -> impl Iterator<Item = (&'static str, Vec<&'static str>, &'static str)> {
    SAMPLES.split("\n== ").skip(1).map(|sample| {
        let (head, text) = sample.split_once('\n').unwrap_or((sample, ""));
        let mut parts = head.split(" | ");
        (parts.next().unwrap(), parts.collect(), text)
    })
}

fn prepared() -> Sandbox {
    let sandbox = crate::encoder::sandbox(crate::encoder::SENTENCES);
    let run = |command: &str| sandbox.ok(&Vec::from_iter(command.split(' ')), "");
    sandbox.write_saldo();
    for (file, _, text) in samples().filter(|sample| !sample.2.is_empty()) {
        sandbox.write(file, format!("{text}\n"));
    }
    for (file, text) in [
        ("eukalyptus.xml", EUKALYPTUS),
        ("saldoe.xml", SALDO),
        ("swefn.xml", SWEFN),
        ("saldo.txt", saldo_txt().as_str()),
    ] {
        sandbox.write(file, text);
    }
    sandbox.write("long.txt", sandbox.read("in.txt").repeat(70));
    let header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }\n";
    let matrix = [&b"\x93NUMPY\x01\0"[..], &[header.len() as u8, 0], header, &[63; 24]].concat();
    sandbox.write("floret/vocab/vectors", &matrix);
    sandbox.write("spacy/vocab/vectors", &matrix);
    let coffee = 3_197_928_453_018_144_401u64.to_be_bytes();
    sandbox.write("spacy/vocab/key2row", [&[0x81, 0xcf][..], &coffee, &[1]].concat());

    run("setup --from saldo --vectors v.txt");
    run("setup --name en --wordnet wn --vectors v.txt");
    run("train pp");
    run("train svm");
    run("link table.csv -o table.xlsx");
    run("tag --model ris.model --method encoder --encoder tiny --text ris");
    // With few examples and no tagger, a copy is quick to forge.
    for name in ["full", "en"] {
        let mut model = Model::open(&sandbox.path(&format!("home/{name}.model"))).unwrap();
        let mut profiles = model.profiles.to_set();
        profiles.senses.values_mut().for_each(|profile| profile.examples.truncate(1));
        model.set_profiles(&profiles).unwrap();
        std::sync::Arc::make_mut(&mut model.morphology).pos_tagger = None;
        sandbox.write(&format!("small-{name}.model"), model.to_archive().to_vec());
    }
    sandbox
}

#[test]
fn damaged_input() {
    let (sandbox, only) = (prepared(), std::env::var("FUZZ_ONLY").unwrap_or_default());
    let seconds: u64 = std::env::var("FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let mut faults = Vec::new();
    for (file, commands, _) in samples() {
        for command in commands.iter().filter(|c| c.contains(&only) || file.contains(&only)) {
            // A folder stands for the first file in it.
            let mut path = sandbox.path(file);
            while let Ok(entries) = fs::read_dir(&path) {
                path = entries.map(|entry| entry.unwrap().path()).min().unwrap();
            }
            let sample = fs::read(&path).unwrap();
            let mut worker = sandbox.capped(&std::env::current_exe().unwrap(), 60 + 2 * seconds);
            worker.args(["--exact", "fuzz::worker::worker", "--ignored"]);
            worker.env("FUZZ_FILE", &path).env("FUZZ_COMMAND", command).env("HF_HUB_OFFLINE", "1");
            worker.stdin(fs::File::open(sandbox.path("stdin")).unwrap());
            sandbox.write(worker::REPORT, "");
            let status = worker.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
            let report = sandbox.read(worker::REPORT);
            println!("{file} | {command} | {report}");
            if !status.success() || !report.contains(" cases ") {
                let last = damage::shown(&fs::read(&path).unwrap());
                faults.push(format!("{file} | {command}: {status}\n{report}\nthe file is {last}"));
            }
            fs::write(&path, sample).unwrap();
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
