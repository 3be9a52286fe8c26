//! CoNLL-U, as its specification has it and as people save it.

use serde_json::Value;

use crate::support::Sandbox;

/// Rows of an id, a form and MISC.
fn rows(rows: &[[&str; 3]]) -> String {
    let row = |[id, form, misc]: &[&str; 3]| format!("{id}\t{form}{}\t{misc}\n", "\t_".repeat(7));
    String::from_iter(rows.iter().map(row))
}

fn tag(sandbox: &Sandbox, to: &str, input: &str) -> String {
    sandbox.ok(&["tag", "--format", "conllu", "--to", to], input)
}

#[test]
fn the_text_has_the_spaces_of_multiword_tokens() {
    let input = rows(&[
        ["1-2", "zum", "_"],
        ["1", "zu", "_"],
        ["2", "dem", "_"],
        ["3-4", "filens", "SpaceAfter=No"],
        ["3", "filen", "_"],
        ["3.1", "ost", "_"],
        ["4", "s", "_"],
        ["5", ",", "_"],
        ["6", "ja", "SpaceAfter=No  "],
        ["7", ".", "_"],
    ]);
    let record: Value = serde_json::from_str(&tag(&Sandbox::new(), "jsonl", &input)).unwrap();
    assert_eq!(record["text"], "zu dem filens, ja.");
}

#[test]
fn spaces_at_line_ends_and_lost_blank_lines_change_no_sense() {
    let sandbox = Sandbox::with_full_model();
    let first = rows(&[["1", "mjölk", "_"], ["2", "ost", "_"]]);
    let second = rows(&[["1", "fil", "_"]]);
    let clean = tag(&sandbox, "conllu", &format!("{first}\n{second}"));
    let worn = tag(&sandbox, "conllu", &format!("{first}{second}").replace('\n', " \n"));
    assert_eq!(worn, clean.replacen("\n\n", "\n", 1));
}

#[test]
fn conllu_plus_is_read_only_with_the_usual_columns() {
    let (sandbox, row) = (Sandbox::with_full_model(), rows(&[["1", "ost", "_"]]));
    let header = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n";
    let tagged = tag(&sandbox, "conllu", &format!("{header}{row}"));
    assert!(tagged.starts_with(header) && tagged.contains("Sense=ost..1"), "{tagged}");
    let other = header.replace("DEPS MISC", "MISC PARSEME:MWE") + &row;
    sandbox.fails(&["tag", "--format", "conllu"], other, "standard input:1: CoNLL-U Plus");
}

#[test]
fn forms_and_lemmas_from_xml_stay_in_their_columns() {
    let xml = r#"<s><w baseform="|fi&#9;l|">fil</w><w/></s>"#;
    for xml in [xml, &xml.replace(">fil<", ">fi&#10;l<")] {
        let written = Sandbox::new().ok(&["tag", "--format", "sparv", "--to", "conllu"], xml);
        let rows = written.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let filled = rows.map(|row| row.split('\t').filter(|column| !column.is_empty()).count());
        assert_eq!(Vec::from_iter(filled), [10, 10], "{written}");
    }
}
