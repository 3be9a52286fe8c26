//! Word experts, the benchmark paper's corpora, and the table of `eval`. All sentences are
//! model-written.

use serde_json::{Value, json};

use crate::support::Sandbox;

pub const EUKALYPTUS: &str = r#"<subcorpus name="Blogg"><s id="1"><graph><terminals>
<t word="Hon" pos="PO" lemma="hon" sense="hon..1"/>
<t word="åt" pos="VB" lemma="äta" sense="äta_upp..1"/><t word="upp" pos="AB" lemma="upp" sense="äta_upp..1:2"/>
<t word="filen" pos="NN" lemma="fil" sense="fil..3" sense_quality="4"/><t word="." pos="SY"/>
</terminals></graph></s><s id="2"><graph><terminals>
<t word="Musen" pos="NN" lemma="mus|muss" sense="mus..1"/><t word="fil" pos="NN" lemma="fil" sense=""/>
</terminals></graph></s></subcorpus>"#;

pub const SALDO: &str = r#"<LexicalResource><Lexicon>
<LexicalEntry><Lemma/><Sense id="fil..1"><SenseExample><feat att="text" val="Hon tog [filen] &amp; sågen."/></SenseExample>
<SenseExample><feat att="text" val="Inget ord är utmärkt."/></SenseExample></Sense></LexicalEntry>
<LexicalEntry><Sense id="mus..2"><SenseExample><feat att="text" val="Datorn har två [möss]."/></SenseExample></Sense></LexicalEntry>
</Lexicon></LexicalResource>"#;

pub const SWEFN: &str = r#"<LexicalResource xmlns:karp="urn:karp"><Lexicon><LexicalEntry><Sense id="swefn--Food">
<karp:example><karp:text n="0">Hon åt</karp:text>
  <karp:e n="1" name="Food"><karp:e name="LU">filen</karp:e></karp:e><karp:g/><karp:text>.</karp:text></karp:example>
<karp:example><karp:e name="LU">Osten</karp:e></karp:example>
<karp:example><karp:e name="LU">Musen</karp:e></karp:example>
<feat att="LU" val="ost..1"/><feat att="LU" val="fil..3"/>
</Sense></LexicalEntry></Lexicon></LexicalResource>"#;

pub const MAPPING: &str =
    "\u{feff}senseval;saldo\r\nfil_1;fil..2\r\n\r\nfil_2;fil..3\r\nfil_3;\r\n";

/// A lexical sample in Latin-1 with its answers, or else its key file. The cues are the wrong way
/// round, so that only training can learn them.
pub fn senseval(answers: bool) -> (Vec<u8>, String) {
    let (mut xml, mut key) = (String::new(), "!! svar\n".to_owned());
    for number in 0..21 {
        let (sense, cue) = [("fil_1", "mjölk"), ("fil_2", "väg"), ("fil_3", "såg")][number % 3];
        let shown = if answers { sense } else { "??????" };
        key += &format!("fil fil.{number} {sense}/1.0\n");
        xml += &format!(
            "<instance id=\"fil.{number}\"><answer senseid=\"{shown}\"/>\
             <context>&Ccaron;apek såg {cue} och <head>filen</head> .</context></instance>\n"
        );
    }
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n\
         <!DOCTYPE corpus [<!-- \"a\" > b's --><!ENTITY Ccaron \"&#x10C;\">]>\n\
         <corpus><lexelt item=\"fil.n\">{xml}</lexelt></corpus>"
    );
    (xml.chars().map(|c| c as u8).collect(), key)
}

pub fn labelled(lines: &[(&str, &str)]) -> String {
    String::from_iter(lines.iter().map(|(text, sense)| {
        let end = text.split(' ').next().unwrap().chars().count();
        format!("{}\n", json!({"text": text, "start": 0, "end": end, "sense": sense}))
    }))
}

fn eval(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    serde_json::from_str(&sandbox.ok(&[&["eval", "--json"], args].concat(), "")).unwrap()
}

fn accuracy(row: &Value) -> (u64, f64) {
    (row["accuracy"]["n"].as_u64().unwrap(), row["accuracy"]["value"].as_f64().unwrap())
}

#[test]
fn the_papers_corpora_count_ambiguous_content_words() {
    let sandbox = Sandbox::with_full_model();
    for (name, content) in [("blogg.xml", EUKALYPTUS), ("saldoe.xml", SALDO), ("swefn.xml", SWEFN)]
    {
        sandbox.write(name, content);
    }
    let rows = eval(&sandbox, &["blogg.xml", "saldoe.xml", "swefn.xml", "--method", "first"]);
    assert_eq!(Vec::from_iter(rows.iter().map(accuracy)), [(2, 0.5), (2, 0.5), (1, 0.0)]);
    let message = String::from_utf8(sandbox.run(&["eval", "swefn.xml"], "").stderr).unwrap();
    assert!(message.contains("left out 2"), "{message}");
    sandbox.write("cut.xml", &EUKALYPTUS[..EUKALYPTUS.len() - 20]);
    sandbox.fails(&["eval", "cut.xml"], "", "cut.xml:7:");
}

#[test]
fn experts_learn_a_lexical_sample_through_its_key_and_mapping() {
    let sandbox = Sandbox::with_full_model();
    let (test, key) = senseval(false);
    sandbox.write("train.xml", senseval(true).0);
    sandbox.write("test.xml", test);
    sandbox.write("map.csv", MAPPING);
    let args = ["test.xml", "--mapping", "map.csv", "--method", "svm,first"];
    sandbox.fails(&[&["eval"], &args[..]].concat(), "", "run `entydig train svm`");
    sandbox.fails(&["train", "svm", "train.xml"], "", "--mapping");
    sandbox.ok(&["train", "svm", "train.xml", "--mapping", "map.csv"], "");
    sandbox.fails(&[&["eval"], &args[..]].concat(), "", "name its key file");
    sandbox.write("test.key", key);
    let rows = eval(&sandbox, &args);
    assert_eq!([accuracy(&rows[0]), accuracy(&rows[1])], [(14, 1.0), (14, 0.0)]);
    let test = &rows[0]["versus"]["first"];
    assert_eq!((&test["wins"], &test["losses"]), (&json!(14), &json!(0)));
    assert!((test["p"].as_f64().unwrap() * 8192.0 - 1.0).abs() < 1e-9);

    let table = sandbox.ok(&[&["eval", "--chart", "a.svg"], &args[..]].concat(), "");
    let cells = table.lines().rev().nth(1).unwrap().split_whitespace();
    assert_eq!(Vec::from_iter(cells), ["test", "14", "100.0***", "0.0"]);
    assert!(sandbox.read("a.svg").contains("<title>test, svm: 100.0 %</title>"));
}

#[test]
fn experts_fall_back_and_refuse_what_they_cannot_use() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("one.jsonl", labelled(&[("Filen och osten", "fil..3"), ("Ost", "ost..1")]));
    sandbox.fails(&["train", "svm", "one.jsonl"], "", "too little to train on");
    sandbox.write(
        "two.jsonl",
        labelled(&[("Filen och osten", "fil..4"), ("Filen och bilen", "fil..3")]),
    );
    sandbox.fails(&["train", "svm", "two.jsonl", "-C", "0"], "", "C must be a positive number");
    sandbox.ok(&["train", "svm", "two.jsonl"], "");
    let expected =
        [("Fil med ost", "fil..4"), ("Fil med bil", "fil..3"), ("Mus med dator", "mus..1")];
    sandbox.write("test.jsonl", labelled(&expected));
    assert_eq!(accuracy(&eval(&sandbox, &["test.jsonl", "--method", "svm"])[0]), (3, 1.0));

    sandbox.ok(&["train", "svm", "--collocations"], "");
    sandbox.write("usual.jsonl", labelled(&[("Filen sparas på datorn", "fil..4")]));
    assert_eq!(accuracy(&eval(&sandbox, &["usual.jsonl", "--method", "svm"])[0]), (1, 1.0));

    std::fs::copy(sandbox.path("home/full.svm"), sandbox.path("home/embedded.svm")).unwrap();
    sandbox.fails(&["tag", "--model", "embedded", "--method", "svm"], "fil", "another lexicon");
}

#[test]
fn entities_that_grow_are_not_expanded() {
    let sandbox = Sandbox::with_full_model();
    let entities = "<!ENTITY a \"ha\"><!ENTITY b \"&a;&a;\">";
    let body = "<corpus><lexelt item=\"fil\">&a;\n&b;</lexelt></corpus>";
    sandbox.write("a.xml", format!("<!DOCTYPE corpus [{entities}]>{body}"));
    sandbox.fails(&["eval", "a.xml"], "", "a.xml:2: the entity &b;");
}

/// Runs the `entydig` lines of a page's shell examples.
#[cfg(unix)]
fn run_examples(sandbox: &Sandbox, page: &str) {
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let lines =
        Vec::from_iter(blocks.flat_map(str::lines).filter(|line| line.starts_with("entydig ")));
    assert!(lines.len() > 3);
    for line in lines {
        let script = format!("entydig() {{ \"$0\" \"$@\"; }}; {line}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_entydig")]).current_dir(sandbox.path(""));
        shell.env("HOME", sandbox.path("")).env("ENTYDIG_HOME", sandbox.path("home"));
        let output = shell.env_remove("ENTYDIG_MODEL").output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[cfg(unix)]
#[test]
fn the_examples_in_the_docs_run() {
    let sandbox = Sandbox::with_full_model();
    let (gold, (test, key)) =
        (labelled(&[("Fil och ost", "fil..3"), ("Fil och bil", "fil..2")]), senseval(false));
    for (name, content) in [
        ("dev.jsonl", &*gold),
        ("train.jsonl", &gold),
        ("saldoe.xml", SALDO),
        ("swefn.xml", SWEFN),
        ("Eukalyptus_Blogg.xml", EUKALYPTUS),
        ("senses.tsv", MAPPING),
        ("answers.key", &key),
        ("export.xml", crate::usage::XML),
        (
            "corpus.vrt",
            "<sentence>\nfil\tNN\tNN.UTR\t|fil|\t|fil..nn.1|\t|fil..2|fil..3|\n</sentence>\n",
        ),
        ("texts/a.txt", "Hon åt fil."),
        (".zfunc/.keep", ""),
    ] {
        sandbox.write(name, content);
    }
    sandbox.write("senseval-train.xml", senseval(true).0);
    sandbox.write("senseval-test.xml", test);
    for page in ["evaluation", "corpora"] {
        let path = format!("{}/../../docs/{page}.md", env!("CARGO_MANIFEST_DIR"));
        run_examples(&sandbox, &std::fs::read_to_string(path).unwrap());
    }
}
