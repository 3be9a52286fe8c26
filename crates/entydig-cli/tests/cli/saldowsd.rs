//! `entydig saldowsd`, against the protocol written out in the plainest way.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};

use crate::support::Sandbox;

type Vectors = HashMap<String, Vec<f32>>;

const FILES: [&str; 6] = ["saldowsd", "vector-wsd", "--sv-file", "s.bin", "--cv-file", "c.bin"];
const ROCK: &str =
    "1\tgitarr\t_\t_\tgitarr..nn\tgitarr..1\n2\trock\t_\t_\trock..nn\trock..2|rock..1\n";

fn binary(vectors: &Vectors, end: &str) -> Vec<u8> {
    let mut bytes =
        format!("{} {}\n", vectors.len(), vectors.values().next().unwrap().len()).into_bytes();
    for (key, vector) in vectors {
        bytes.extend(key.bytes().chain(*b" ").chain(vector.iter().flat_map(|x| x.to_le_bytes())));
        bytes.extend(end.bytes());
    }
    bytes
}

/// *Gitarr* lends `rock..2` a product of 4.
fn rock() -> Sandbox {
    let sandbox = Sandbox::new();
    let senses = [("rock..1".into(), vec![1.0, 0.0]), ("rock..2".into(), vec![0.0, 1.0])];
    sandbox.write("s.bin", binary(&senses.into(), "\n"));
    sandbox.write("c.bin", binary(&[("gitarr..nn".into(), vec![0.0, 4.0])].into(), "\n"));
    sandbox
}

fn with<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&FILES, more].concat()
}

/// A row's probabilities, given columns 5 and 6 of its sentence.
fn oracle(
    rows: &[[String; 2]],
    at: usize,
    model: &[Vectors; 2],
    width: usize,
    decay: bool,
) -> Vec<f64> {
    let ids = Vec::from_iter(rows[at][1].split('|'));
    let number = |id: &str| id.rsplit('.').next().unwrap().parse::<u32>().unwrap();
    let lowest = ids.iter().filter(|&&id| model[0].contains_key(id)).map(|id| number(id)).min();
    if ids.len() < 2 || lowest.is_none() {
        return Vec::new();
    }
    let odds = Vec::from_iter(ids.iter().map(|&id| {
        let Some(sense) = model[0].get(id) else { return 0.0 };
        let mut score = if Some(number(id)) == lowest { 0.5 } else { 0.0 };
        for near in
            (at.saturating_sub(width)..rows.len().min(at + width + 1)).filter(|&near| near != at)
        {
            let weight =
                if decay { width + 1 - near.abs_diff(at) } else { 1 } as f64 / (2 * width) as f64;
            let context =
                model[1].get(rows[near][0].split('|').next().unwrap()).into_iter().flatten();
            score += weight * context.zip(sense).map(|(a, b)| f64::from(a * b)).sum::<f64>();
        }
        score.exp()
    }));
    odds.iter().map(|own| own / odds.iter().sum::<f64>()).collect()
}

#[test]
fn long_and_short_sentences_get_the_protocols_scores_on_any_number_of_threads() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let mut vectors = |key: fn(usize) -> String| {
        Vectors::from_iter((0..30).map(|n| (key(n), (0..75).map(|_| rng.f32() - 0.5).collect())))
    };
    let model = [vectors(|n| format!("å{}..{}", n % 2, n / 2)), vectors(|n| format!("ö{n}..nn"))];
    sandbox.write("s.bin", binary(&model[0], ""));
    sandbox.write("c.bin", binary(&model[1], "\n"));
    let sentences = [3, 1, 0, 5000, 21, 2500].map(|length| {
        Vec::from_iter((0..length).map(|_| {
            let lemgrams =
                Vec::from_iter((0..rng.u8(1..3)).map(|_| format!("ö{}..nn", rng.u8(..40))));
            let senses = (0..rng.u8(1..5)).map(|_| format!("å{}..{}", rng.u8(..2), rng.u8(..25)));
            [lemgrams.join("|"), Vec::from_iter(senses).join("|")]
        }))
    });
    let block = |rows: &Vec<[String; 2]>| {
        String::from_iter(rows.iter().map(|[a, b]| format!("1\ti dag\t_\tx|y\t{a}\t{b}\n")))
    };
    let input = Vec::from_iter(sentences.iter().map(block)).join("\n");
    for (width, decay) in [(10, true), (2, false), (0, true)] {
        let flags = [format!("--context-width={width}"), format!("--decay={decay}")];
        let command =
            |threads| with(&[&flags[0], &flags[1], "--s1-prior=0.5", "--threads", threads]);
        let output = sandbox.ok(&command("3"), &input);
        let mut lines = output.lines();
        for rows in &sentences {
            for (at, [lemgrams, senses]) in rows.iter().enumerate() {
                let echo = format!("_\t_\t_\t_\t{lemgrams}\t{senses}\t");
                let cell = lines.next().unwrap().strip_prefix(&echo).unwrap();
                let found = Vec::from_iter(
                    cell.split('|').filter(|&p| p != "_").map(|p| p.parse::<f64>().unwrap()),
                );
                let expected = oracle(rows, at, &model, width, decay);
                assert_eq!(found.len(), expected.len());
                assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5), "row {at}");
            }
            assert_eq!(lines.next(), Some(""));
        }
        assert_eq!(lines.next(), None);
        let as_windows = format!("\u{feff}{}", input.trim_end().replace('\n', "\r\n"));
        assert!(sandbox.ok(&command("1"), as_windows) == output);
        assert!(sandbox.ok(&command("2"), input.replace('\n', "\r") + "\r") == output);
    }
    let message = format!("standard input:{}: expected 6 columns", input.lines().count() + 1);
    sandbox.fails(&with(&["--context-width=10"]), input.clone() + "1 a _ _ b c", &message);
}

#[test]
fn both_tools_command_lines_work_and_are_silent() {
    let sandbox = rock();
    let java = "-appName=se.gu.spraakbanken.wsd.VectorWSD -format=tab -svFile=s.bin -cvFile=c.bin \
        -s1Prior=2 -decay=true -contextWidth=10 -verbose=false";
    let port = "--format tab vector-wsd --sv-file s.bin --cv-file c.bin --s1-prior 2 --decay --context-width 10";
    let expected =
        "_\t_\t_\t_\tgitarr..nn\tgitarr..1\t_\n_\t_\t_\t_\trock..nn\trock..2|rock..1\t0.5|0.5\n\n";
    for flags in [java, port] {
        let output =
            sandbox.run(&Vec::from_iter(["saldowsd"].into_iter().chain(flags.split(' '))), ROCK);
        assert_eq!((output.stdout, output.stderr), (expected.into(), Vec::new()));
        #[cfg(unix)]
        {
            let _ =
                std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_entydig"), sandbox.path("saldowsd"));
            sandbox.write("in.tsv", ROCK);
            let mut linked = std::process::Command::new(sandbox.path("saldowsd"));
            linked.args(flags.split(' ')).current_dir(sandbox.path(""));
            linked.stdin(std::fs::File::open(sandbox.path("in.tsv")).unwrap());
            assert_eq!(linked.output().unwrap().stdout, expected.as_bytes());
        }
    }
    let first = ["saldowsd", "-appName=se.gu.spraakbanken.wsd.FirstSenseWSD", "-maxSen=1"];
    let tie = "1\ta\t_\t_\tb\tse..10|se..2|ses..2\n\n";
    assert_eq!(
        sandbox.ok(&first, tie.repeat(2)),
        "_\t_\t_\t_\tb\tse..10|se..2|ses..2\t0.0|0.5|0.5\n\n"
    );
    assert_eq!(sandbox.ok(&first, ""), "");
    sandbox.fails(&["saldowsd", "-appName=UKBWrapper"], "", "UKBWrapper");
    sandbox.fails(&["saldowsd", "first-sense", "-splitMWEs=true"], "", "-splitMWEs");
    sandbox.fails(&FILES, "", "--context-width");
}

#[test]
fn a_sentence_is_answered_while_the_pipe_is_open() {
    let sandbox = rock();
    let mut child = sandbox.command(&with(&["--context-width=10"])).spawn().unwrap();
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for _ in 0..2 {
        input.write_all(format!("{ROCK}\n").as_bytes()).unwrap();
        assert_eq!(lines.nth(2).unwrap().unwrap(), "");
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn text_vectors_are_read_and_wrong_files_are_named() {
    let (sandbox, command) = (rock(), with(&["--context-width=1"]));
    let (expected, whole) =
        (sandbox.ok(&command, ROCK), std::fs::read(sandbox.path("c.bin")).unwrap());
    sandbox.write("c.bin", "1 2\ngitarr..nn 0 4\n");
    assert_eq!(sandbox.ok(&command, ROCK), expected);
    sandbox.fails(&command, b"1\tb\xe5t\t_\t_\tb\t_\n", "standard input:1: this is not UTF-8");
    let one = |key: &str, vector: &[f32]| binary(&[(key.into(), vector.into())].into(), "\n");
    for (content, message) in [
        (one("gitarr..nn", &[1.0; 3]), "s.bin have 2 dimensions, and those in c.bin have 3"),
        (one("rock..1", &[1.0; 2]), "c.bin is not keyed by short lemgrams"),
        (one("gitarr", &[1.0; 2]), "its first key is \"gitarr\""),
        (one("gitarr..nn", &[f32::NAN; 2]), "standard input:2: a vector"),
        (whole[..whole.len() - 3].to_vec(), "c.bin breaks off at vector 1 of 1"),
        ([b"1 1", &whole[3..]].concat(), "c.bin holds more than the 1 vectors of 1 dimensions"),
        ([b"99999999999999 2", &whole[3..]].concat(), "breaks off at vector 2"),
        (b"version https://git-lfs".to_vec(), "c.bin:1: not a word2vec file"),
        (Vec::new(), "c.bin:1: not a word2vec file"),
    ] {
        sandbox.write("c.bin", content);
        sandbox.fails(&command, ROCK, message);
    }
}
