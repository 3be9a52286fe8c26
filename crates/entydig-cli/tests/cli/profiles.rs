//! `lookup`, `add` and `check`.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn lookup_finds_a_word_by_any_form() {
    let sandbox = Sandbox::with_full_model();
    let shown = sandbox.ok(&["lookup", "Filer"], "");
    assert!(shown.contains("path: mjölk..1 → mat..1") && shown.contains("  > "), "{shown}");
    assert!(!shown.contains("fil..1"), "the tool is inflected otherwise: {shown}");
    assert!(sandbox.ok(&["lookup", "äta", "upp"], "").starts_with("äta_upp..1"));
    sandbox.fails(&["lookup", "xyz"], "", "has no word \"xyz\"");
}

#[test]
fn own_corpora_and_profiles_change_the_choice_and_add_up() {
    let sandbox = Sandbox::new();
    let example =
        |n| json!({"text": format!("fil med blorp {n}"), "start": 0, "end": 3, "sense": "fil..3"});
    sandbox.write("own.jsonl", String::from_iter((0..8).map(|n| format!("{}\n", example(n)))));
    sandbox.write("own.txt", "lemma krona nn\nsense krona..3\ncues zork quux glorp\n");
    sandbox.ok(&["add", "own.jsonl", "--name", "mine"], "");
    sandbox.ok(&["add", "own.txt", "--name", "mine"], "");
    for (text, sense) in [
        ("Filen och blorp.", "Sense=fil..3"),
        ("En krona av zork, quux och glorp.", "Sense=krona..3"),
    ] {
        assert!(!sandbox.ok(&["tag"], text).contains(sense), "{text}");
        assert!(sandbox.ok(&["tag", "--model", "mine"], text).contains(sense), "{text}");
    }
    sandbox.fails(&["add", "own.txt", "--name", "mine", "--model", "embedded"], "", "already");
    sandbox.fails(&["add", "own.txt", "--name", "../mine"], "", "cannot name");
}

#[test]
fn the_shipped_profiles_have_no_faults() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../entydig-sv/profiles");
    assert_eq!(Sandbox::new().ok(&["check", folder], ""), "");
}

#[test]
fn the_check_names_each_fault() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("p.txt", "lemma mus nn\nforms mus..nn.1 mus..1 mus musar\nsense mus..1 70% djur\n> En [ost].\nsense mus..2 50% pekdon\nsense fil..1 0%\n");
    let found = String::from_utf8(sandbox.run(&["check", "p.txt"], "").stdout).unwrap();
    let expected = "p.txt:2: musar is not a form of mus..1\np.txt:4: ost is not a form of mus..1\n\
        p.txt:6: fil..1 is not a sense of mus\np.txt:1: the shares sum to 120%\n";
    assert_eq!(found, expected);
    sandbox.write("p.txt", "lemma mus nn\nsense mus..1\n> En mus.\n");
    sandbox.fails(&["check", "p.txt"], "", "p.txt:3: an example needs one [marked] word");
}

#[test]
fn the_check_finds_an_example_under_the_wrong_sense() {
    let sandbox = Sandbox::new();
    let profiles = "lemma fil nn\nsense fil..3\ncues müsli frukost flingor\n> [Fil] till frukost.\n\
        > Spara [filen] på datorn som pdf.\nsense fil..4\ncues spara dator pdf\n";
    sandbox.write("p.txt", profiles);
    let found = sandbox.ok(&["check", "p.txt", "--siblings", "0.6"], "");
    assert!(
        found.starts_with("p.txt:5: fil..3 scores as fil..4") && found.lines().count() == 1,
        "{found}"
    );
}
