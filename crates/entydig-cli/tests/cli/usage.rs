//! Concordances, frequencies, completions and man pages.

use serde_json::{Value, json};

use crate::support::Sandbox;

pub const XML: &str = r#"<corpus>
<text datefrom="19990412" title="=A &amp; &lt;B&gt;"><sentence>
<w sense="|">Hon</w><w sense="|äta..1:0.200|äta_upp..1:0.800|">åt</w><w sense="|äta_upp..1:2:0.800|">upp</w>
<w sense="|fil..4:0.300|fil..3:0.700|">filen</w>
</sentence></text>
<text datefrom="20010101" title="C"><sentence>
<w sense="|fil..4:0.950|fil..3:0.050|">Filen</w><w sense="|fil..1:-1.000|fil..2:-1.000|">fil</w>
<w sense="|film..1:-1.000|">film</w><w sense="|fil..4:0.600|fil..3:0.400|">fil</w>
</sentence></text>
<text datefrom="20100101"><sentence><w sense="|ost..1:-1.000|">Ost</w></sentence></text>
</corpus>"#;

fn lines(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    let out = sandbox.ok(&[args, &["--to", "jsonl"]].concat(), "");
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_concordance_has_each_word_whose_best_sense_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", XML);
    assert_eq!(
        lines(&sandbox, &["concordance", "fil..3", "a.xml", "--width", "6", "--show", "year"]),
        [json!({"file": "a.xml", "line": 4, "left": "åt upp", "word": "filen", "right": "",
            "sense": "fil..3", "p": 0.7, "attribute": "1999"})]
    );
    let scores = |options: &[&str]| {
        let found = lines(&sandbox, &[&["concordance", "Fil", "a.xml"], options].concat());
        Vec::from_iter(found.iter().map(|line| line["p"].as_f64().unwrap()))
    };
    assert_eq!(scores(&[]), [0.7, 0.95, 0.6]);
    assert_eq!(scores(&["--limit", "1"]), [0.7]);
    assert_eq!(scores(&["--threshold", "0.65", "--sort", "probability"]), [0.95, 0.7]);
    assert_eq!(scores(&["--sort", "left"]), [0.95, 0.6, 0.7]);
    sandbox.ok(&["concordance", "fil..3", "a.xml", "--show", "title", "-o", "a.csv"], "");
    assert!(sandbox.read("a.csv").ends_with("a.xml,4,Hon åt upp,filen,,fil..3,0.70,'=A & <B>\n"));
    sandbox.write("plain.txt", "Hon åt fil.");
    sandbox.fails(&["concordance", "fil", "plain.txt"], "", "run `entydig tag` on it first");
}

#[test]
fn frequencies_worked_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", XML);
    let table = |options: &[&str]| {
        sandbox.ok(&[&["frequencies", "fil", "a.xml", "--to", "csv"], options].concat(), "")
    };
    assert_eq!(table(&[]), "file,tokens,fil..4,fil..3\na.xml,9,2,1\n");
    assert_eq!(
        table(&["--by", "year", "--measure", "per-million", "--chart", "lines.svg"]),
        "year,tokens,fil..4,fil..3\n1999,4,0.0,250000.0\n2001,4,500000.0,0.0\n2010,1,0.0,0.0\n"
    );
    assert!(table(&["--by", "text:datefrom", "--cut", "2"]).ends_with("19,4,0,1\n20,5,2,0\n"));
    assert!(table(&["--by", "title", "--chart", "bars.svg"]).contains("(none),1,0,0\n'=A"));
    assert_eq!(sandbox.read("lines.svg").matches("<circle").count(), 6);
    assert!(sandbox.read("bars.svg").contains(">=A &amp; &lt;B&gt;</text>"));
    sandbox.fails(&["frequencies", "fil", "a.xml", "--by", "genre"], "", "the attribute genre");
}

#[test]
fn every_output_format_gives_the_same_counts() {
    let sandbox = Sandbox::with_full_model();
    let text =
        "Hon åt upp filen och osten. Musen åt ost. Hon sparade filen med datorn. ".repeat(500);
    sandbox.write("in.txt", text);
    let counts = ["a.conllu", "a.jsonl.gz", "a.xml", "a.vrt"].map(|name| {
        sandbox.ok(&["tag", "in.txt", "-o", name], "");
        let row = &lines(&sandbox, &["frequencies", "fil,äta upp", name])[0];
        (row["tokens"].clone(), row["senses"].clone())
    });
    assert!(counts.iter().all(|count| *count == counts[0]), "{counts:?}");
    assert_eq!((&counts[0].0, &counts[0].1["äta_upp..1"]), (&json!(8500), &json!(500)));
}

#[test]
fn attributes_come_from_comments_and_fields() {
    let sandbox = Sandbox::with_full_model();
    let word = "1\tost\t_\t_\t_\t_\t_\t_\t_\t_\n\n";
    let inputs = [
        ("a.conllu", format!("# newdoc\n# meta::year = 2001\n{word}{word}# newdoc\n{word}")),
        ("a.jsonl", "{\"text\":\"ost ost\",\"year\":2001}\n{\"text\":\"ost\"}\n".into()),
        ("a.vrt", "<text date=\"2001-02\" by=\"A & B\">\nost\nost\n</text>\nost\n".into()),
    ];
    for (name, content) in inputs {
        sandbox.write(name, content);
        sandbox.ok(&["tag", name, "-o", name], "");
        let table = sandbox.ok(&["frequencies", "ost", name, "--by", "year", "--to", "csv"], "");
        assert_eq!(table, "year,tokens,ost..1\n2001,2,2\n(none),1,1\n", "{name}");
    }
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.ok(&["completions", shell], "").contains("own-candidates"), "{shell}");
    }
    assert!(sandbox.ok(&["man"], "").contains(".TH entydig 1"));
    sandbox.ok(&["man", "--folder", "man1"], "");
    assert!(sandbox.read("man1/entydig-train-svm.1").contains("collocations"));
}
