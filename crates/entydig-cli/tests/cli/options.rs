//! What holds for every command.

use crate::support::Sandbox;

const THESAURUS: &str = "class\tword\nföda\tmjölk\nföda\tfil\ndata\tdator\ndata\tmus\n";
const GOLD: &str = r#"{"text": "Ät fil med ost.", "start": 3, "end": 6, "sense": "fil..3"}
{"text": "En fil på datorn.", "start": 3, "end": 6, "sense": "fil..4"}
"#;

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn no_command_replaces_its_input_by_something_else() {
    let sandbox = Sandbox::with_full_model();
    let files = [("a.txt", "Ät fil."), ("a.tsv", THESAURUS), ("a.jsonl", GOLD)];
    files.iter().for_each(|(name, content)| sandbox.write(name, content));
    for line in [
        "tag a.txt -o ./a.txt",
        "tag a.jsonl -o a.jsonl --to key",
        "tag a.txt --classes a.tsv -o a.tsv",
        "concordance fil a.jsonl -o a.jsonl",
        "suggest a.tsv ost -o a.tsv",
        "thesaurus sample a.tsv -o a.tsv",
        "train svm a.jsonl --export a.jsonl",
        "train weights a.jsonl -o a.jsonl",
    ] {
        sandbox.fails(&words(line), "", "is input too");
    }
    sandbox.fails(&words("frequencies fil a.jsonl -o b.svg --chart b.svg"), "", "named twice");
    files.iter().for_each(|(name, content)| assert_eq!(sandbox.read(name), *content));
    sandbox.ok(&words("link a.tsv -o a.tsv"), "");
    assert!(sandbox.read("a.tsv").contains("föda\tfil\tfil..3"));
}

#[test]
fn a_file_is_not_given_the_name_of_another_format() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", GOLD);
    sandbox.fails(&words("eval a.jsonl --chart a.png"), "", "a chart is SVG");
    sandbox.fails(&words("tag a.jsonl -o a.csv"), "", "writes no .csv");
    sandbox.fails(&words("concordance fil a.jsonl -o a.xlsx"), "", "no workbooks");
    sandbox.fails(&["tag", "Ät fil."], "", "put --text before");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported_with_the_name_of_the_file() {
    let text = "Ät fil. ".repeat(5000);
    Sandbox::new().fails(&words("tag -o /dev/full"), text, "/dev/full: No space left");
}

#[test]
fn any_command_takes_a_number_of_threads() {
    let sandbox = Sandbox::with_full_model();
    let linked = sandbox.ok(&words("link -"), THESAURUS);
    assert_eq!(sandbox.ok(&words("link - --threads 1"), THESAURUS), linked);
    assert_eq!(sandbox.ok(&words("--threads 3 link -"), THESAURUS), linked);
    sandbox.fails(&words("train pp --threads 0"), "", "1..=1024");
}

#[test]
fn eval_says_when_svm_has_seen_the_corpus() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("a.jsonl", GOLD);
    sandbox.write("b.jsonl", GOLD.replace("ost", "gröt"));
    sandbox.ok(&words("train svm a.jsonl"), "");
    let said = |line| String::from_utf8(sandbox.run(&words(line), "").stderr).unwrap();
    assert!(said("eval b.jsonl --method svm").contains("b: svm was trained on 1 of these 2"));
    assert_eq!(said("eval b.jsonl --method auto"), "");
}
