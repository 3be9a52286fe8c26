//! Sparv's XML and VRT in `tag`.

use quick_xml::events::Event;
use serde_json::Value;

use crate::support::Sandbox;

const WORDS: [(&str, &str, &str); 9] = [
    ("Hon", "PN", "hon"),
    ("åt", "VB", "äta"),
    ("fil", "NN", "fil"),
    ("filen", "NN", "fil"),
    ("musen", "NN", "mus"),
    ("ost", "NN", "ost"),
    ("sparade", "VB", "spara"),
    ("datorn", "NN", "dator"),
    ("&", "MID", "&"),
];

/// The same random sentences as XML, VRT and CoNLL-U.
fn corpus(seed: u64, sentences: usize) -> [String; 3] {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut xml = "<?xml version='1.0' encoding='utf-8'?>\n<corpus><text>\n".to_owned();
    let mut vrt = "<!-- #vrt positional-attributes: word pos lemma/ -->\n<text>\n".to_owned();
    let mut conllu = String::new();
    for _ in 0..sentences {
        xml += "<sentence><!-- </sentence> -->\n";
        vrt += "<sentence>\n";
        for number in 1..rng.usize(2..12) {
            let (form, tag, lemma) = rng.choice(WORDS).unwrap();
            conllu += &format!("{number}\t{form}\t{lemma}\t_\t{tag}\t_\t_\t_\t_\t_\n");
            let [form, lemma] = [form, lemma].map(|text| text.replace('&', "&amp;"));
            xml += &format!(" <token pos='{tag}' baseform=\"|{lemma}|\" >{form}</token>\r\n");
            vrt += &format!("{form}\t{tag}\t|{lemma}|\n");
        }
        xml += "</sentence>\n";
        vrt += "</sentence>\n";
        conllu += "\n";
    }
    [xml + "</text></corpus>", vrt + "</text>\n", conllu]
}

/// The text without its sense attributes, and their values.
fn take_senses(xml: &str) -> (String, Vec<&str>) {
    let mut parts = xml.split(" sense=\"");
    let (mut rest, mut values) = (parts.next().unwrap().to_owned(), Vec::new());
    for (value, after) in parts.map(|part| part.split_once('"').unwrap()) {
        values.push(value);
        rest += after;
    }
    (rest, values)
}

fn first_id(set: &str) -> &str {
    set.split(['|', ':']).nth(1).unwrap()
}

fn is_well_formed(xml: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(xml);
    loop {
        match reader.read_event() {
            Ok(Event::Eof) => return true,
            Ok(Event::Start(tag) | Event::Empty(tag)) if tag.attributes().any(|a| a.is_err()) => {
                break;
            }
            Ok(_) => {}
            Err(_) => break,
        }
    }
    false
}

#[test]
fn all_formats_get_the_same_senses_and_keep_their_bytes() {
    let (sandbox, [xml, vrt, conllu]) = (Sandbox::with_full_model(), corpus(1, 3000));
    let xml = format!("\u{feff}{xml}");
    let tag = |format, threads, input: &str| {
        sandbox.ok(&["tag", "--format", format, "--threads", threads], input)
    };
    let expected = tag("conllu", "1", &conllu);
    let expected =
        Vec::from_iter(expected.lines().filter(|line| line.contains('\t')).map(|line| {
            line.split_once("Sense=").map_or("", |parts| parts.1.split('|').next().unwrap())
        }));
    assert!(expected.iter().filter(|id| id.starts_with("fil..")).count() > 1000);

    let tagged = tag("sparv", "3", &xml);
    let (rest, sets) = take_senses(&tagged);
    assert!(rest == xml && Vec::from_iter(sets.iter().map(|set| first_id(set))) == expected);
    assert!(tagged == tag("sparv", "1", &xml));

    let rows = tag("vrt", "3", &vrt);
    let mut sets = sets.into_iter();
    for (new, old) in rows.lines().zip(vrt.lines()).skip(1) {
        let added =
            if old.starts_with('<') { "".into() } else { format!("\t{}", sets.next().unwrap()) };
        assert_eq!(new, format!("{old}{added}"));
    }
    assert!(rows.starts_with("<!-- #vrt positional-attributes: word pos lemma/ sense/ -->\n"));
    assert_eq!(sets.next(), None);
}

#[test]
fn listed_candidates_are_ranked_and_none_is_lost_or_added() {
    let xml = r#"<text><sentence>
<w sense="|spara..1:-1.000|">sparade</w>
<w sense="|fil..2:0.900|fil..4:0.100|S:t_Ö&amp;Ä..1:-1.000|">filen</w>
<w sense="|">datorn</w>
<w sense="|äta..1|äta_upp..1|">åt</w><w sense="|äta_upp..1:04:-1.000|"><![CDATA[upp]]></w>
</sentence></text>"#;
    let sandbox = Sandbox::with_full_model();
    let tagged = sandbox.ok(&["tag", "--format", "sparv"], xml);
    let (rest, sets) = take_senses(&tagged);
    assert_eq!(rest, take_senses(xml).0);
    let file = Vec::from_iter(sets[1].split('|').filter_map(|entry| entry.rsplit_once(':')));
    assert_eq!([file[0].0, file[1].0, file[2].0], ["fil..4", "fil..2", "S:t_Ö&amp;Ä..1"]);
    let scores = file.iter().map(|entry| entry.1.parse::<f32>().unwrap());
    assert!(scores.sum::<f32>().abs() < 0.002, "two probabilities and -1: {file:?}");
    assert_eq!(sets[2..], ["|", "|äta..1:1.000|äta_upp..1:-1.000|", "|äta_upp..1:04:-1.000|"]);
    assert_eq!(sandbox.ok(&["tag", "--format", "sparv"], &tagged), tagged);

    let unknown = r#"<a><w sense="|får..1|fil..2|">fil</w></a>"#;
    let unranked = sandbox.ok(&["tag", "--format", "sparv"], unknown);
    assert_eq!(take_senses(&unranked).1, ["|får..1:-1.000|fil..2:-1.000|"]);

    let pinned = sandbox.ok(&["tag", "--format", "sparv", "--pin"], xml);
    assert!(take_senses(&pinned).1[1].starts_with("|fil..2:1.000|fil..4:-1.000|"));
    let own = sandbox.ok(&["tag", "--format", "sparv", "--own-candidates"], xml);
    let own = take_senses(&own).1;
    assert_eq!(own[2..], ["|dator..1:1.000|", "|äta_upp..1:1.000|", "|äta_upp..1:4:1.000|"]);
}

#[test]
fn malformed_xml_is_located_and_leaves_no_file() {
    let sandbox = Sandbox::with_full_model();
    sandbox.write("secret.txt", "hemligt");
    let external = "<!DOCTYPE a [<!ENTITY x SYSTEM 'secret.txt'>]>\n<a><w>&x;</w></a>";
    let long = corpus(2, 2000)[0].replace("</corpus>", "</corpuss>");
    let far = format!("in.xml:{}: expected </corpus>, found </corpuss>", long.lines().count());
    for (xml, expected) in [
        ("<a>\n<s><w>fil</w></p></a>", "in.xml:2: expected </s>, found </p> (at byte 19)"),
        ("<a>\n<s><w>fil</w></s>\n", "in.xml:2: the file ends before </a>"),
        ("<a>\n\n<w a=\"1\" a=\"2\">fil</w></a>", "in.xml:3: the attribute a is repeated"),
        ("<a><w a=\"1>fil</w></a>", "closing quote"),
        ("<a><w>fil<w>ost</w></a>", "<w> is never closed"),
        ("<a><w>H & M</w></a>", "& must be written &amp;"),
        ("<a><w>&#1;</w></a>", "XML has no character &#1;"),
        ("<a><w>\u{fffe}</w></a>", "U+FFFE"),
        ("<a><!-- -- --></a>", "a comment cannot have --"),
        ("<a><w>fil</w></a><b/>", "<b> is outside the root"),
        ("<a>Hon åt fil.</a>", "must be tokenised"),
        ("<?xml version='1.0' encoding='latin1'?><a/>", "save the file as UTF-8"),
        ("", "expected an XML document"),
        (external, "in.xml:2: the entity &x; is not one of XML's own"),
        (&"<a>".repeat(300), "nest over 256 deep"),
        (&long, &far),
    ] {
        sandbox.write("in.xml", xml);
        sandbox.fails(&["tag", "in.xml", "-o", "out.xml", "--skip-bad"], "", expected);
        let mut names =
            std::fs::read_dir(sandbox.path("")).unwrap().map(|e| e.unwrap().file_name());
        assert!(!names.any(|name| name == "out.xml" || name.to_string_lossy().ends_with(".part")));
    }
}

#[test]
fn damaged_xml_is_refused_or_kept() {
    let (sandbox, mut rng) = (Sandbox::with_full_model(), fastrand::Rng::with_seed(3));
    let whole = Vec::from_iter(corpus(3, 2)[0].chars());
    let mut accepted = 0;
    for _ in 0..200 {
        let (mut damaged, at) = (whole.clone(), rng.usize(40..whole.len()));
        let stray = rng.choice(['<', '>', '/', '"', '\'', '&', '!', '=', ' ', 'å']).unwrap();
        damaged.splice(at..at + rng.usize(..2), rng.bool().then_some(stray));
        let damaged = String::from_iter(damaged);
        let output = sandbox.run(&["tag", "--format", "sparv", "--threads", "1"], &damaged);
        let [out, message] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        if output.status.success() {
            assert!(is_well_formed(&out) && take_senses(&out).0 == damaged, "{damaged}");
            accepted += 1;
        } else {
            assert!(message.starts_with("error: standard input:"), "{message}\n{damaged}");
        }
    }
    assert!((50..180).contains(&accepted), "{accepted}");
}

#[test]
fn vrt_columns_come_from_the_option_and_bad_rows_are_named() {
    let sandbox = Sandbox::with_full_model();
    let vrt = "<s>\r\nfil\t|fil..1|fil..2|\tNN\r\n<\t|\tMID\r\nbilen\t|bil..1|\tNN\r\n</s>\r\n";
    let tagged = sandbox.ok(&["tag", "--format", "vrt", "--columns", "word,sense,pos"], vrt);
    assert!(tagged.starts_with("<s>\r\nfil\t|fil..2:0."), "{tagged}");
    assert!(tagged.ends_with("|\tNN\r\n<\t|\tMID\r\nbilen\t|bil..1:1.000|\tNN\r\n</s>\r\n"));

    let output = sandbox.run(&["tag", "--format", "vrt"], "<s>\nost\tNN\n</s>");
    assert_eq!(output.stdout, b"<s>\nost\tNN\t|ost..1:1.000|\n</s>");
    assert!(String::from_utf8_lossy(&output.stderr).contains("--columns"));

    let (bad, args) = ("<s>\nost\tNN\nfil\n</s>\n", ["tag", "--format", "vrt", "--skip-bad"]);
    sandbox.fails(&args[..3], bad, "standard input:3: expected 2 columns");
    assert_eq!(sandbox.ok(&args, bad), bad);
}

#[test]
fn text_becomes_xml_and_vrt_that_read_back() {
    let (sandbox, text) =
        (Sandbox::with_full_model(), "Hon åt <fil> & ost. Musen sparade \"filen\".");
    let words = |jsonl: String| {
        let records = jsonl.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let tokens = records.flat_map(|record| record["tokens"].as_array().unwrap().clone());
        Vec::from_iter(
            tokens.map(|token| (token["form"].clone(), token["senses"][0]["id"].clone())),
        )
    };
    let expected = words(sandbox.ok(&["tag", "--to", "jsonl"], text));
    for name in ["out.xml", "out.vrt"] {
        sandbox.ok(&["tag", "-o", name], text);
        assert!(is_well_formed(&sandbox.read(name)));
        assert_eq!(words(sandbox.ok(&["tag", name, "--to", "jsonl"], "")), expected);
    }
    sandbox.fails(&["tag", "out.xml", "out.xml"], "", "give a folder");
}

#[test]
fn tokens_without_sentences_are_taken_in_parts() {
    let xml = format!("<text>{}</text>", "<w>fil</w><w>ost</w>".repeat(30_000));
    let tagged = Sandbox::with_full_model().ok(&["tag", "--format", "sparv"], &xml);
    let (rest, sets) = take_senses(&tagged);
    assert!(rest == xml && sets.len() == 60_000);
}

#[test]
fn names_may_have_sparvs_annotators_before_them() {
    let sandbox = Sandbox::with_full_model();
    let listed = r#"saldo.sense="|fil..2|fil..4|""#;
    let xml = format!(
        r#"<text><segment.sentence>
<segment.token {listed} wsd.sense="|fil..2:0.700|fil..4:0.300|">filen</segment.token>
<segment.token stanza.dephead_ref="9" stanza.ref="02">åt</segment.token>
<segment.token>upp</segment.token>
</segment.sentence></text>"#
    );
    sandbox.write("a.xml", &xml);
    assert!(sandbox.ok(&["concordance", "fil", "a.xml"], "").contains("fil..2"));
    let tagged = sandbox.ok(&["tag", "a.xml"], "");
    assert!(tagged.contains(listed) && !tagged.contains("0.700"), "{tagged}");
    assert!(tagged.contains("|äta_upp..1:02:1.000|"), "{tagged}");

    let sentence = |word| format!("<segment-sentence>\n{word}\n</segment-sentence>\n");
    let vrt = sentence("ost") + &sentence("fil");
    assert_eq!(sandbox.ok(&["tag", "--format", "vrt", "--to", "jsonl"], vrt).lines().count(), 2);
}

#[test]
fn vrt_with_spaces_at_line_ends_is_read_and_a_spreadsheets_is_refused() {
    let (sandbox, args) =
        (Sandbox::with_full_model(), ["tag", "--format", "vrt", "--columns", "word,sense"]);
    assert_eq!(sandbox.ok(&args, "ost\t|ost..1|  \n"), "ost\t|ost..1:1.000|  \n");
    let nameless = "<!-- #vrt positional-attributes:, -->\n";
    assert!(sandbox.ok(&args[..3], format!("{nameless}ost\n")).starts_with(nameless));
    let quoted = "<text>\t\n\"<s id=\"\"1\"\">\"\t\nost\t|\n";
    sandbox.fails(&args, quoted, "standard input:2: this tag is in quotation marks");
}
