//! Training word and sense vectors, and tagging with them.

use std::collections::HashMap;

use serde_json::Value;

use crate::support::{Sandbox, saldo_xml};

/// Each topic's words, and the sense of *fil* that goes with it.
const TOPICS: [(&str, &str); 4] = [
    ("verktyg såg kil", "fil..1"),
    ("väg bil", "fil..2"),
    ("mjölk ost äta gröt", "fil..3"),
    ("dator program spara", "fil..4"),
];

/// Sentences that keep to one topic each. *Fil* is in all topics.
fn corpus() -> String {
    let mut rng = fastrand::Rng::with_seed(2);
    String::from_iter((0..3000).map(|number| {
        let words = Vec::from_iter(TOPICS[number % 4].0.split(' ').chain(["fil"]));
        Vec::from_iter((0..6).map(|_| words[rng.usize(..words.len())])).join(" ") + " .\n"
    }))
}

fn read_text_vectors(text: &str) -> HashMap<&str, Vec<f32>> {
    let rows = text.lines().skip(1).map(|line| line.split_once(' ').unwrap());
    rows.map(|(key, rest)| (key, rest.split(' ').map(|x| x.parse().unwrap()).collect())).collect()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// The senses of *fil* after these words, best first.
fn rank(sandbox: &Sandbox, method: &str, context: &str) -> Vec<(String, f64)> {
    let start = context.chars().count() + 1;
    let record =
        serde_json::json!({"text": format!("{context} fil"), "start": start, "end": start + 3});
    let output = sandbox.ok(&["tag", "--format", "jsonl", "--method", method], record.to_string());
    let senses = serde_json::from_str::<Value>(&output).unwrap()["senses"].take();
    let pair = |sense: &Value| (sense["id"].as_str().unwrap().into(), sense["p"].as_f64().unwrap());
    senses.as_array().unwrap().iter().map(pair).collect()
}

#[track_caller]
fn assert_topics_decide(sandbox: &Sandbox, method: &str) {
    for (context, sense) in TOPICS {
        let found = rank(sandbox, method, &[context; 3].join(" "));
        assert_eq!(found[0].0, sense, "{found:?}");
    }
}

/// A dimension for each topic, with *fil* between them.
fn topic_vectors() -> String {
    let mut rows = vec!["fil 1 1 1 1".to_owned()];
    for (topic, (context, _)) in TOPICS.iter().enumerate() {
        let vector = String::from_iter((0..4).map(|at| if at == topic { " 1" } else { " 0" }));
        rows.extend(context.split(' ').map(|word| word.to_owned() + &vector));
    }
    format!("{} 4\n{}\n", rows.len(), rows.join("\n"))
}

#[test]
fn words_of_a_topic_end_up_together_and_one_thread_repeats_itself() {
    let sandbox = Sandbox::new();
    let train = |more: &str| {
        let command =
            format!("train words - --tokenised --dimensions 20 --sample 0 --passes 3 {more}");
        sandbox.ok(&words(&command), corpus() + "sällsynt fil")
    };
    train("-o w.txt --threads 3");
    let text = sandbox.read("w.txt");
    assert!(
        text.starts_with("14 20\nfil "),
        "the rare word is left out, and the commonest is first"
    );
    let vectors = read_text_vectors(&text);
    let dot =
        |a: &str, b: &str| vectors[a].iter().zip(&vectors[b]).map(|(a, b)| a * b).sum::<f32>();
    let cosine = |a, b| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
    for (a, b, stranger) in [("mjölk", "ost", "dator"), ("väg", "bil", "såg")] {
        assert!(cosine(a, b) > cosine(a, stranger) + 0.3);
    }
    let runs = ["1", "1", "2"].map(|seed| {
        train(&format!("-o w.bin --threads 1 --seed {seed}"));
        std::fs::read(sandbox.path("w.bin")).unwrap()
    });
    assert!(runs[0] == runs[1] && runs[0] != runs[2]);
}

#[test]
fn text_becomes_forms_or_lemmas() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("text.txt", "Hon åt upp ostbilen, Zorro! ".repeat(400));
    for (flag, expected) in [
        ("--format=text", "hon ostbilen upp zorro åt"),
        ("--analyse", "Zorro..pm bil..nn hon..pn ost..nn äta_upp..vbm"),
    ] {
        sandbox.ok(&["train", "words", "text.txt", "-o", "w.vec", "--passes=1", flag], "");
        let text = sandbox.read("w.vec");
        let mut keys = Vec::from_iter(read_text_vectors(&text).into_keys());
        keys.sort();
        assert_eq!(keys, words(expected));
    }
}

#[test]
fn training_that_cannot_work_says_why_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("text.txt", corpus());
    for (flags, input, message) in [
        ("- -o w.bin", "Hon åt ost.".into(), "the corpus is too small: of its 3 tokens"),
        ("- -o w.bin --tokenised", "ost\nbil\n".repeat(600), "no sentence of more than one word"),
        ("- -o w.bin --window 0", corpus(), "window must be from 1 to 1000"),
        ("- -o w.bin --rate NaN", corpus(), "rate must be"),
        (
            "- -o w.bin --tokenised --rate 1 --sample 0 --negatives 50 --threads 1",
            corpus(),
            "diverged",
        ),
        ("- -o w.bin --contexts ./w.bin", corpus(), "named twice"),
        ("text.txt -o text.txt", corpus(), "is input too"),
        ("- -o w.bin --contexts nowhere/c.bin", corpus(), "nowhere/c.bin"),
    ] {
        sandbox.fails(&words(&format!("train words {flags}")), input, message);
        assert!(!sandbox.path("w.bin").exists());
    }
    sandbox.fails(&words("train rw"), "", "run `entydig setup`");
    sandbox.fails(&words("tag --text fil --method pp"), "", "entydig setup && entydig train pp");
}

#[test]
fn pp_splits_a_word_between_its_senses_neighbours() {
    let sandbox = Sandbox::with_full_model();
    sandbox.fails(&words("tag --text fil --method pp"), "", "run `entydig train pp`");
    sandbox.fails(&words("train pp"), "", "--vectors PATH");
    sandbox.write("w.txt", topic_vectors());
    sandbox.ok(&words("train pp --vectors w.txt"), "");
    assert_topics_decide(&sandbox, "pp");
    let alone = rank(&sandbox, "pp", "och");
    assert!(alone[0].0 == "fil..1" && (alone[0].1 / alone[1].1).ln() > 0.2, "the prior decides");

    let entries: Vec<Value> =
        serde_json::from_str(&sandbox.ok(&words("lookup fil --json"), "")).unwrap();
    assert!(
        (entries.iter().map(|entry| entry["mix"].as_f64().unwrap()).sum::<f64>() - 1.0).abs()
            < 1e-5
    );
    for (entry, (context, _)) in entries.iter().zip(TOPICS) {
        let nearest = entry["nearest"][0]["id"].as_str().unwrap();
        assert!(context.contains(nearest.trim_end_matches("..1")), "{entry}");
    }
    assert!(
        sandbox.ok(&words("lookup fil..2 --neighbours 2"), "").contains("nearest: väg..1 bil..1\n")
    );
}

#[test]
fn trained_lemma_vectors_go_through_pp_to_saldowsd_and_back() {
    let sandbox = Sandbox::with_full_model();
    // With several threads, runs differ, and so few words leave a topic no margin.
    let train = "train words - --format lines --analyse --dimensions 16 --sample 0 --threads 1 -o w.bin --contexts c.bin";
    sandbox.ok(&words(train), corpus());
    sandbox.ok(&words("train pp --vectors w.bin --contexts c.bin --temperature 0"), "");
    assert_topics_decide(&sandbox, "pp");
    let own = rank(&sandbox, "pp", "ost dator");

    sandbox.ok(&words("export pp out"), "");
    let rows = "1\tost\t_\t_\tost..nn\t_\n2\tdator\t_\t_\tdator..nn\t_\n3\tfil\t_\t_\tfil..nn\tfil..1|fil..2|fil..3|fil..4\n";
    let sparv = "saldowsd vector-wsd --sv-file out/senses.bin --cv-file out/contexts.bin --s1-prior 1 --decay --context-width 10";
    let output = sandbox.ok(&words(sparv), rows);
    for (p, (_, sense)) in output.trim().rsplit('\t').next().unwrap().split('|').zip(TOPICS) {
        let expected = own.iter().find(|found| found.0 == sense).unwrap().1;
        assert!((p.parse::<f64>().unwrap() - expected).abs() < 1e-4);
    }

    sandbox.ok(&words("export pp out --text"), "");
    sandbox.ok(&words("train pp --senses out/senses.txt --contexts out/contexts.txt"), "");
    assert_eq!(rank(&sandbox, "pp", "ost dator"), own);
    sandbox.write("four.txt", topic_vectors());
    sandbox.write("english.txt", "1 2\ncheese 1 2\n");
    for (flags, message) in [
        ("--vectors out/senses.bin", "keyed by sense ids"),
        ("--vectors english.txt", "none of the lexicon's words"),
        ("--vectors four.txt --contexts c.bin", "have 4 dimensions, and the context vectors 16"),
        ("--senses w.bin --contexts c.bin", "none of the lexicon's senses"),
        ("--vectors saldo/saldo.xml", "not a word2vec file"),
    ] {
        sandbox.fails(&words(&format!("train pp {flags}")), "", message);
    }
}

#[test]
fn rw_learns_from_the_graph_alone_and_belongs_to_its_lexicon() {
    let sandbox = Sandbox::with_full_model();
    sandbox.ok(&words("train rw --dimensions 16 --walks 500 --sample 0 --threads 1"), "");
    assert_topics_decide(&sandbox, "rw");
    assert!(rank(&sandbox, "rw", "och").iter().all(|sense| sense.1 == 0.25), "there is no prior");
    assert!(sandbox.ok(&words("lookup fil --method rw"), "").contains("nearest: "));
    sandbox.fails(&words("train rw --stop 0"), "", "stop must be");

    sandbox.write("saldo/saldo.xml", saldo_xml().replace("gröt", "soppa"));
    sandbox.ok(&words("setup --from saldo --no-vectors"), "");
    sandbox.fails(&words("tag --text fil --method rw"), "", "trained on another lexicon");
}
