use std::io::{Read, Write};

use serde_json::{Value, json};

use crate::support::Sandbox;

const README: &str = "Hon åt fil med müsli och sparade filen på datorn.";

fn tag_json(sandbox: &Sandbox, options: &[&str], record: Value) -> Value {
    let args = [&["tag", "--format", "jsonl"], options].concat();
    serde_json::from_str(&sandbox.ok(&args, record.to_string())).unwrap()
}

fn tokens(sandbox: &Sandbox, text: &str) -> Vec<Value> {
    tag_json(sandbox, &[], json!({"text": text}))["tokens"].as_array().unwrap().clone()
}

fn best(word: &Value) -> &str {
    word["senses"][0]["id"].as_str().unwrap_or("")
}

/// Sentences of words drawn from a fixed stock, odd characters among them.
fn random_text(seed: u64, words: usize) -> String {
    let stock = Vec::from_iter("fil filen ost mus dator åt upp Hon sparade ostfil 3,5 t.ex. – ” 😀 e\u{301} \u{ad} . . ! \n \n\n \t \u{a0}".split(' '));
    let mut rng = fastrand::Rng::with_seed(seed);
    String::from_iter(
        (0..words)
            .flat_map(|_| [*rng.choice(&stock).unwrap(), if rng.u8(..8) == 0 { "" } else { " " }]),
    )
}

#[test]
fn the_embedded_model_needs_no_setup() {
    let sandbox = Sandbox::new();
    let words = tokens(&sandbox, README);
    assert_eq!([best(&words[2]), best(&words[7])], ["fil..3", "fil..4"]);
    let notice = String::from_utf8(sandbox.run(&["tag", "--text", README], "").stderr).unwrap();
    assert!(notice.lines().count() == 1 && notice.contains("entydig setup"), "{notice}");
    for word in tokens(&sandbox, "Var är boken som hon köpte för tio kronor på torget?") {
        if ["Var", "för", "på"].contains(&word["form"].as_str().unwrap()) {
            assert_eq!(best(&word), "", "{word}");
        }
    }
}

#[test]
fn compounds_and_multiwords() {
    let words = tokens(&Sandbox::with_full_model(), "Killen åt osten upp. Hon sparade datorfilen.");
    assert_eq!(words[0]["lemma"], "kille", "a listed word is not split");
    assert_eq!([best(&words[1]), best(&words[3])], ["äta_upp..1"; 2]);
    assert_eq!((words[7]["lemma"].as_str(), best(&words[7])), (Some("datorfil"), "fil..4"));
}

#[test]
fn a_reflexive_verb_agrees_with_its_subject() {
    let sandbox = Sandbox::new();
    assert!(best(&tokens(&sandbox, "Jag satte mig på stolen.")[1]).starts_with("sätta_sig"));
    assert!(best(&tokens(&sandbox, "Hon visade mig stolen.")[1]).starts_with("visa.."));
}

#[test]
fn a_target_gains_senses_and_other_fields_pass_through() {
    let sandbox = Sandbox::with_full_model();
    for pos in ["nn", "NOUN", "NN.UTR.SIN", "vb", "nonsense"] {
        let record = json!({"text": "😀 fil och ost", "start": 2, "end": 5, "lemma": "fil", "pos": pos, "sense": "fil..1", "n": [1]});
        let tagged = tag_json(&sandbox, &["--method", "ppr"], record);
        assert_eq!(
            (best(&tagged), &tagged["n"], &tagged["sense"]),
            ("fil..3", &json!([1]), &json!("fil..1"))
        );
        let total: f64 =
            tagged["senses"].as_array().unwrap().iter().map(|s| s["p"].as_f64().unwrap()).sum();
        assert!((total - 1.0).abs() < 1e-3);
    }
}

#[test]
fn no_context_gives_the_first_sense_and_an_unknown_word_none() {
    let sandbox = Sandbox::with_full_model();
    let tag = |text| {
        tag_json(&sandbox, &["--method", "ppr"], json!({"text": text, "start": 0, "end": 3}))
    };
    assert_eq!(best(&tag("fil")), "fil..1");
    assert_eq!(tag("xyz")["senses"], json!([]));
    assert_eq!(tokens(&sandbox, ""), Vec::<Value>::new());
}

#[test]
fn a_pinned_sense_informs_its_neighbours() {
    let sandbox = Sandbox::with_full_model();
    for (pinned, expected) in [("fil..3", "mus..1"), ("fil..4", "mus..2")] {
        let record = json!({"text": "mus och fil", "start": 0, "end": 3, "pinned": [{"start": 8, "end": 11, "sense": pinned}]});
        assert_eq!(best(&tag_json(&sandbox, &["--method", "ppr"], record)), expected);
    }
}

#[test]
fn conllu_keeps_every_other_byte() {
    let input = "# text = x\r\n1-2\tfilost\t_\t_\t_\t_\t_\t_\t_\t_\r\n1\tfil\tfil\tNOUN\t_\t_\t0\troot\t_\tNote=a b\r\n\
        1.1\tx\t_\t_\t_\t_\t_\t_\t_\t_\r\n2\tost\tost\tNOUN\t_\t_\t1\tconj\t_\tA=1\r\n3\t20 000\t_\tNUM\t_\t_\t1\tdep\t_\t_\r\n\r\n";
    let (sandbox, args) =
        (Sandbox::with_full_model(), ["tag", "--format", "conllu", "--method", "first"]);
    let expected = (input.replace("x\r\n1-2", "x\r\n# entydig = model full, method first\r\n1-2"))
        .replace("a b", "a b|Sense=fil..1|SenseProb=1.0000")
        .replace("A=1", "A=1|Sense=ost..1|SenseProb=1.0000");
    assert_eq!(sandbox.ok(&args, input), expected);
    assert_eq!(sandbox.ok(&args, &expected), expected, "tagging again changes nothing");
}

#[test]
fn offsets_mark_the_forms() {
    let sandbox = Sandbox::with_full_model();
    let records = String::from_iter(
        (0..200).map(|seed| json!({"text": random_text(seed, 30)}).to_string() + "\n"),
    );
    let output = sandbox.ok(&["tag", "--format", "jsonl", "--explain"], records);
    assert_eq!(output.lines().count(), 200);
    for record in output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (text, mut last) = (Vec::from_iter(record["text"].as_str().unwrap().chars()), 0);
        for token in record["tokens"].as_array().unwrap() {
            let [start, end] = ["start", "end"].map(|name| token[name].as_u64().unwrap() as usize);
            assert!(last <= start && !text[last..start].iter().any(|c| c.is_alphanumeric()));
            assert_eq!(token["form"], String::from_iter(&text[start..end]));
            last = end;
        }
    }
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let (sandbox, text) = (Sandbox::with_full_model(), random_text(1, 150_000));
    for method in ["auto", "random"] {
        let tag = |threads| sandbox.ok(&["tag", "--method", method, "--threads", threads], &text);
        assert!(tag("1") == tag("5"));
    }
}

#[test]
fn text_as_people_save_it() {
    let (sandbox, text) = (Sandbox::new(), "Hon åt fil\nmed müsli.\n\nEn rubrik\n\nSpara filen.\n");
    let clean = sandbox.ok(&["tag"], text);
    assert_eq!(clean.matches("# text").count(), 3);
    let utf16 = Vec::from_iter(
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes),
    );
    for saved in [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16,
    ] {
        assert_eq!(sandbox.ok(&["tag"], saved), clean);
    }
    sandbox.fails(&["tag"], b"Hej.\nHon \xe5t fil.", "standard input:2: ");
}

#[test]
fn a_bad_row_is_named_or_skipped_and_spoils_no_output() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.jsonl",
        "{\"text\": \"fil\"}\n{\"text\": \"fil\", \"start\": 2, \"end\": 9}\n{\"text\": \"ost\"}\n",
    );
    sandbox.write("out.jsonl", "earlier");
    sandbox.fails(&["tag", "in.jsonl", "-o", "out.jsonl"], "", "in.jsonl:2: start 2 and end 9");
    assert_eq!(sandbox.read("out.jsonl"), "earlier");
    sandbox.ok(&["tag", "in.jsonl", "-o", "out.jsonl", "--skip-bad"], "");
    assert_eq!(sandbox.read("out.jsonl").lines().count(), 2);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::with_full_model();
    let mut child = sandbox.command(&["tag"]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let feeder =
        std::thread::spawn(
            move || while stdin.write_all(README.repeat(1000).as_bytes()).is_ok() {},
        );
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    feeder.join().unwrap();
}

#[test]
fn explanations_and_the_threshold() {
    let (sandbox, record) = (Sandbox::new(), json!({"text": README, "start": 33, "end": 38}));
    let explained = tag_json(&sandbox, &["--explain"], record.clone());
    assert!(explained["because"].as_array().unwrap().contains(&json!("datorn")), "{explained}");
    assert_eq!(tag_json(&sandbox, &["--threshold", "1"], record)["senses"], json!([]));
}

#[test]
fn an_enormous_word_is_one_token() {
    let words = tokens(&Sandbox::with_full_model(), &"ostfil".repeat(20_000));
    assert_eq!(words.len(), 1);
}
