use serde_json::{Value, json};

use crate::support::Sandbox;

const TABLE: &str = "class\tpos\tword\troget
föda\tn\tmjölk\tFood
föda\tn\tfil\tFood
föda\tn\tost\tFood
mejeri & <co>\tn\tost\t298
data\tn\tdator\tInstrument
data\tn\tfil\tInstrument
data\tn\tprogram\tInstrument
data\tn\txyz\tInstrument
";

const HIERARCHY: &str = r#"<RogetHierarchy><class name="Space"><section name="Motion">
<subsection name="Direction, with"><headword number="298" name="Food"/></subsection></section>
<section name="Means"><headword number="633" name="Instrument"/></section></class></RogetHierarchy>"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("t.tsv", TABLE);
    sandbox.write("roget.xml", HIERARCHY);
    sandbox
}

fn run(sandbox: &Sandbox, command: &str, stdin: &str) -> String {
    sandbox.ok(&Vec::from_iter(command.split(' ')), stdin)
}

fn fails(sandbox: &Sandbox, command: &str, expected: &str) {
    sandbox.fails(&Vec::from_iter(command.split(' ')), "", expected);
}

fn column(table: &str, name: &str) -> Vec<String> {
    let at = table.lines().next().unwrap().split('\t').position(|own| own == name).unwrap();
    table.lines().skip(1).map(|row| row.split('\t').nth(at).unwrap().to_owned()).collect()
}

#[test]
fn link_adds_columns_in_any_format() {
    let sandbox = sandbox();
    let linked = run(&sandbox, "link - --explain", TABLE);
    assert!(TABLE.lines().zip(linked.lines()).all(|(old, new)| new.starts_with(old)));
    let senses = ["mjölk..1", "fil..3", "ost..1", "ost..1", "dator..1", "fil..4", "program..1", ""];
    assert_eq!(column(&linked, "sense"), senses);
    assert!(column(&linked, "because")[5].starts_with("dator"));
    assert_eq!(column(&run(&sandbox, "link t.tsv --method classifier", ""), "sense"), senses);
    run(&sandbox, "link t.tsv -o l.xlsx", "");
    assert_eq!(column(&run(&sandbox, "link l.xlsx --to tsv", ""), "sense"), senses);
    fails(&sandbox, "link t.tsv --method prototype", "entydig train pp");
    fails(&sandbox, "link t.tsv --model embedded", "entydig setup");
    fails(&sandbox, "link t.tsv --no-overlap", "--method classifier");
}

#[test]
fn suggest_lists_or_enlarges() {
    let sandbox = sandbox();
    let list = run(&sandbox, "suggest t.tsv mus..2 mjölkost --top 1", "");
    assert_eq!(
        [column(&list, "sense"), column(&list, "class")],
        [["mus..2", ""], ["data", "föda"]]
    );
    let enlarged = run(&sandbox, "suggest t.tsv mus..2 --enlarge", "");
    let last = enlarged.lines().last().unwrap();
    assert!(
        last.starts_with("data\tn\tmus\tInstrument\tmus..2\t") && last.ends_with("\tproposed"),
        "{enlarged}"
    );
    assert!(!column(&run(&sandbox, "suggest t.tsv", ""), "sense").contains(&"ost..1".into()));
}

#[test]
fn a_labelled_sample_is_gold() {
    let sandbox = sandbox();
    let sample = run(&sandbox, "thesaurus sample t.tsv --min-entries 3 --draw 1", "");
    assert_eq!(column(&sample, "word"), ["fil", "fil"]);
    sandbox.write(
        "gold.tsv",
        sample.replacen("\t\n", "\tfil..3\n", 1).replacen("\t\n", "\tfil..1\n", 1),
    );
    let report: Value =
        run(&sandbox, "thesaurus tables t.tsv --gold gold.tsv --json", "").parse().unwrap();
    assert_eq!(report["random"]["value"], 0.25);
    assert!(
        report["accuracy"].as_array().unwrap().iter().all(|row| row["accuracy"]["value"] == 0.5)
    );
    assert!(run(&sandbox, "thesaurus tables t.tsv --gold gold.tsv", "").contains("n (100.0%)"));
    fails(&sandbox, "thesaurus sample t.tsv", "the largest has 3");
    fails(&sandbox, "train links t.tsv --gold gold.tsv -o w.json", "found 2");
}

#[test]
fn similarity_uses_the_hierarchy() {
    let sandbox = sandbox();
    let command = "similarity mjölk dator --json --thesaurus t.tsv --hierarchy roget.xml";
    let found: Value = run(&sandbox, command, "").parse().unwrap();
    assert_eq!(found["path"]["similarity"], 0.0);
    assert!((found["thesaurus"]["similarity"].as_f64().unwrap() - 1.0 / 6.0).abs() < 1e-6);
    sandbox.write("pairs.tsv", "word_1\tword_2\tlabel\nost\tmjölk\t8\nost\tbil\t1\n");
    let rows: Value = run(&sandbox, "eval pairs.tsv --json", "").parse().unwrap();
    assert_eq!((&rows[0]["measure"], &rows[0]["on_all"]), (&json!("path"), &json!(1.0)));
    fails(&sandbox, "similarity ost qqq", "\"qqq\"");
    fails(&sandbox, "similarity ost mat --measure vectors", "entydig train pp");
}

#[test]
fn words_and_records_get_classes_at_each_level() {
    let sandbox = sandbox();
    sandbox.write("f.tsv", "föda\t0.5\ndata\t0.01\nmejeri & <co>\t0.1\n");
    let tag = |options: &str| -> Value {
        let command = format!("tag --format jsonl --classes t.tsv{options}");
        let tagged = run(&sandbox, &command, r#"{"text":"ost mjölk dator bil hon"}"#);
        assert_eq!(run(&sandbox, &command, &tagged), tagged);
        tagged.parse().unwrap()
    };
    let plain = tag("");
    assert_eq!(plain["tokens"][0]["classes"], json!(["föda", "mejeri & <co>"]));
    assert_eq!(plain["tokens"][3]["classes"], json!([]));
    assert_eq!(plain["dominant_classes"], json!([{"class": "föda", "score": 2.0}]));
    // Of five tokens, föda's two are fewer than the reference has.
    let expected =
        json!([{"class": "data", "score": 20.0}, {"class": "mejeri & <co>", "score": 2.0}]);
    assert_eq!(tag(" --class-frequencies f.tsv")["dominant_classes"], expected);
    let section = tag(" --level roget_section --hierarchy roget.xml --class-frequencies f.tsv");
    assert_eq!(section["tokens"][0]["classes"], json!(["Motion"]));
    assert_eq!(section["dominant_classes"], json!([{"class": "Means", "score": 20.0}]));
    fails(&sandbox, "tag --classes t.tsv --level roget_class", "roget_hierarchy.xml");
    fails(&sandbox, "tag --classes t.tsv --to key", "no place for classes");
}

#[test]
fn documents_get_their_classes_in_each_format() {
    let sandbox = sandbox();
    // The first is long enough to be tagged in many pieces.
    let documents = [("ost", 30_000), ("dator", 2), ("bil", 2)];
    let joined = |each: &dyn Fn(&str, usize) -> String| {
        String::from_iter(documents.map(|(w, n)| each(w, n)))
    };
    let conllu = joined(&|w, n| {
        format!("# newdoc\n{}", format!("1\t{w}\t_\t_\t_\t_\t_\t_\t_\t_\n\n").repeat(n))
    });
    let vrt = joined(&|w, n| {
        format!("<text id=\"{w}\">\n{}</text>\n", format!("<s>\n{w}\n</s>\n").repeat(n))
    });
    let xml = joined(&|w, n| {
        format!(
            "<!-- <text> --><text>{}</text>",
            format!("<s><w classes='|old|'>{w}</w></s>").repeat(n)
        )
    });
    let in_markup = ["\"|föda:30000|mejeri &amp; &lt;co&gt;:30000|\"", "\"|data:2|\"", "\"|\""];
    for (format, input, word, expected) in [
        (
            "conllu",
            conllu,
            "|SenseClasses=data\n",
            [" föda:30000|mejeri & <co>:30000\n", " data:2\n", " _\n"],
        ),
        (
            "vrt",
            format!("<!-- #vrt positional-attributes: word -->\n{vrt}"),
            ":1.000|\t|data|\n",
            in_markup,
        ),
        ("sparv", format!("<corpus>{xml}</corpus>"), "<w classes='|data|' sense=", in_markup),
    ] {
        let command = format!("tag --format {format} --classes t.tsv");
        let tagged = run(&sandbox, &command, &input);
        let found =
            Vec::from_iter(tagged.split("dominant_classes").skip(1).map(|rest| rest.trim_start()));
        assert_eq!(found.len(), 3, "{format}");
        assert!(found.iter().zip(expected).all(|(own, e)| own[1..].starts_with(e)), "{format}");
        assert_eq!(tagged.matches(word).count(), 2, "{format}");
        assert!(
            run(&sandbox, &command, &tagged) == tagged,
            "{format} changes when it is tagged again"
        );
    }
    for to in ["vrt", "sparv", "text", "jsonl", "conllu"] {
        let tagged = run(&sandbox, &format!("tag --to {to} --classes t.tsv"), "Dator.\n\nProgram.");
        assert_eq!(tagged.matches("ominant").count(), 1, "{tagged}");
        assert_eq!(tagged.matches("data").count(), 3, "{tagged}");
    }
}
