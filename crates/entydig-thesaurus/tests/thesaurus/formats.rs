use entydig::io::Input;
use entydig_thesaurus::similarity::Judgements;
use entydig_thesaurus::{Addition, Annotations, Format, Record, Status, Thesaurus};

use crate::support::*;

fn proposal(thesaurus: &Thesaurus, beside: usize, word: &str) -> Vec<Addition> {
    let record = Record {
        word: word.into(),
        senses: vec![format!("{word}..1")],
        candidates: Vec::new(),
        probability: Some(0.75),
        status: Some(Status::Proposed),
        ..thesaurus.entries()[beside].record.clone()
    };
    vec![Addition { beside, record, cells: Vec::new() }]
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = TABLE.lines().map(|line| format!("\"{}\"\n", line.replace('\t', "\",\"")));
    let mut variants: Vec<Vec<u8>> = vec![utf16, String::from_iter(quoted).into()];
    variants.extend(
        [
            TABLE.replace('\t', ";"),
            TABLE.replace('\t', " , "),
            TABLE.replace('\n', "\r\n"),
            TABLE.replace('\n', "\r"),
            TABLE.replace('\n', "\n\t\t\t\n\n"),
            TABLE.replace("class\tpos\tparagraph\tword", "Klass\tOrdklass\tStycke\tOrd"),
            TABLE.replace("\tn\t", "\tSubst.\t").replace("\tv\t", "\tVERB\t"),
            TABLE.replace('ö', "o\u{308}"),
            format!("sep=;\r\n{}", TABLE.replace('\t', ";")),
            TABLE.replace("\nföda\tn\t1\tfil", "\n FÖDA\u{a0}\tn\t1\tfil"),
            TABLE.replace("äta upp", "äta\u{a0} upp"),
            TABLE.replace("\nföda\tn\t1\tfil", "\n\t\t\tfil").replace("\ndata\tn\t2", "\n\t\t2"),
            TABLE
                .replace("\ndata\tn\t1\tdator", "\nclass\tpos\tparagraph\tword\ndata\tn\t1\tdator"),
            format!("\u{feff}Min tesaurus, del 1\n\n{}", TABLE.trim_end()),
        ]
        .map(Vec::from),
    );
    for (number, bytes) in variants.into_iter().enumerate() {
        let thesaurus = Thesaurus::from_bytes("t.csv", bytes).unwrap();
        assert_eq!(keys(&thesaurus), keys(&read(TABLE)), "variant {number}");
    }
}

#[test]
fn sense_ids_are_read_as_people_type_them() {
    let thesaurus =
        read("class\tword\tsense\na\tsåg\tsa\u{30a}g..1\na\tfil\tfil..1,fil..2;fil..3, fil..4\n");
    assert_eq!(thesaurus.entries()[0].senses, ["såg..1"]);
    assert_eq!(thesaurus.entries()[1].senses, ["fil..1", "fil..2", "fil..3", "fil..4"]);
}

#[test]
fn roget_may_have_any_line_end() {
    let text = "Title\n#1. Water.-- N. water,\nflood.\n     V. wet.\n#2. Dryness.-- N. drought.\n";
    assert_eq!(read(&text.replace('\n', "\r")).classes().len(), 2);
    assert_eq!(keys(&read(&text.replace('\n', "\r"))), keys(&read(text)));
}

#[test]
fn word_pairs_are_the_same_however_they_were_saved() {
    let pairs = |text: &str| match Judgements::read(Input::text("p", text)) {
        Ok(Judgements::Pairs(pairs)) => format!("{pairs:?}"),
        other => other.unwrap_err().to_string(),
    };
    for text in [
        "word_1\tword_2\ta1\tlabel\nost\tsmör\t7\t8.5\nost\tsåg\t0\t1\n",
        "ost\tsmör\t8.5\rost\tsåg\t1",
        "sep=;\r\nOrd;Annat ord;Likhet;\r\nost;smo\u{308}r;8,5;\r\n;;;\r\nost ; såg;1;\r\n",
        "Par, del 1\n\n\"Label\",\"Word 1\",\"Word 2\",n\n\"8,5\",ost,smör,3\n1,ost,såg,3\n",
    ] {
        assert_eq!(pairs(text), r#"[("ost", "smör", 8.5), ("ost", "såg", 1.0)]"#, "{text}");
    }
    assert!(
        pairs("word_1\tword_2\tlabel\nost\tsåg\t1\nSumma\t\t1\n").starts_with("p:3: expected two")
    );
    assert!(pairs("ost\tsåg\n").starts_with("p has no word pairs"));
}

#[test]
fn faults_are_named() {
    for (text, expected) in [
        ("class\tpos\nföda\tn\n", "t.tsv:1: the header has no column named word"),
        ("\nword;pos\nost;n\n", "t.tsv:2: the header has no column named class"),
        ("", "no header row"),
        ("class\tword\n", "has no entries"),
        ("class\tword\n\tost\n", "t.tsv:2: ost has no class"),
        (
            "class\tpos\tword\r\n\r\na\tn\tost\r\na\tq\tfil\r\n",
            "t.tsv:4: \"q\" is no part of speech",
        ),
        ("class\tword\na\t\"ost\na\tfil\n", "t.tsv:2: a quotation mark is not closed"),
        ("class\tword\tnote\na\tost\t\"\na\tfil\t\"\n", "t.tsv:2: a quotation mark"),
        ("class\tword\na\tost\n#REF!\tfil\n", "t.tsv:3: the class of fil is the spreadsheet error"),
        ("{\\rtf1 class\tword}", "t.tsv is rich text"),
        ("<html></html>", "found <html>"),
        ("<LexicalResource/>", "none of SweFN's frames"),
        ("PK\x03\x04 and no more", "cannot be read as an .xlsx"),
        ("1/B/1\tr/Food\tföda\tmat..1\nbroken\n", "t.tsv:2: expected an id"),
    ] {
        assert!(error(text).contains(expected), "{text:?}: {}", error(text));
    }
    assert!(error(b"class\tword\nf\xF6da\tost\n").contains("t.tsv:2: this is not UTF-8"));
}

#[test]
fn writing_back_keeps_every_byte_and_adds_columns() {
    let text = "\u{feff}Titel\r\nword;\"class\";note\r\n\r\nost;föda;\"a;\"\"b\"\"\nc\"\r\n;;\r\nxyz;föda\r\n";
    let linker = link(text);
    let expected = "\u{feff}Titel\r\nword;\"class\";note;sense;probability;link_status\r\n\r\n\
        ost;föda;\"a;\"\"b\"\"\nc\";ost..1;1.0000;unambiguous\r\n;;\r\nxyz;föda;;;;unmatched\r\n";
    assert_eq!(written(linker.thesaurus(), &linker.annotations(), Format::Csv), expected);
    assert_eq!(
        written(linker.thesaurus(), &Annotations::default(), Format::Csv),
        text.replace("xyz;föda", "xyz;föda;")
    );
    let again = link(expected);
    assert_eq!(written(again.thesaurus(), &again.annotations(), Format::Csv), expected);
}

#[test]
fn formulas_stay_text() {
    let thesaurus = read("class,word\nföda,=1+1\n");
    let mut annotations = Annotations::default();
    annotations.set("comment", 0, "@SUM(A1)");
    let write = |annotations: &_, format| written(&thesaurus, annotations, format);
    assert_eq!(write(&annotations, Format::Csv), "class,word,comment\nföda,=1+1,'@SUM(A1)\n");
    assert!(write(&annotations, Format::Tsv).ends_with("föda\t'=1+1\t'@SUM(A1)\n"));
    annotations.defuse = true;
    let defused = write(&annotations, Format::Csv);
    assert!(defused.ends_with("föda,'=1+1,'@SUM(A1)\n"));
    assert_eq!(keys(&read(&defused)), keys(&thesaurus));
}

#[test]
fn a_new_entry_follows_its_paragraph() {
    let linker = link(TABLE);
    let additions = proposal(linker.thesaurus(), 1, "grädde");
    let text = written(
        linker.thesaurus(),
        &Annotations { additions, ..linker.annotations() },
        Format::Tsv,
    );
    assert_eq!(text.lines().nth(5).unwrap(), "föda\tn\t1\tgrädde\tgrädde..1\t0.7500\tproposed");
    assert_eq!(link(&text).links()[4].status, Status::Proposed);
}

#[test]
fn rows_per_candidate_are_one_entry() {
    let rows = "form\tpos\tclass\tsaldo_sense\nfil\tnn\tData\tfil..1\ndator\tnn\tData\tdator..1\n\
        fil\tnn\tData\tfil..3\näter\tvb\tFood\tPRIM..1\n";
    let linker = link(rows);
    assert_eq!(senses(&linker), ["fil..3", "dator..1", "äta..1"]);
    assert_eq!(linker.links()[0].candidates.len(), 2);
    let text = written(linker.thesaurus(), &linker.annotations(), Format::Tsv);
    assert_eq!(text.matches("\tfil..3\t0.").count(), 2, "{text}");
}

const BLINGBRING: &str = "# a \"comment\n\
    0298/S/01/002\troget/Food\tfil\tfil..1:fil..2\n\
    0298/B/01/001\troget/Food\tföda\tmat..1\n\
    0298/S/01/003\troget/Food\tost\tost..1\n\
    0633/S/01/001\troget/Instrument\tc:a\tc:a..1:såg..1\n";

#[test]
fn blingbring_is_read_and_written_back() {
    let linker = link(BLINGBRING);
    let thesaurus = linker.thesaurus();
    let classes = Vec::from_iter(thesaurus.classes().iter().map(|c| (&*c.name, &*c.roget)));
    assert_eq!(classes, [("föda", "Food"), ("0633", "Instrument")]);
    assert_eq!(thesaurus.paragraph(0), [0, 2]);
    assert_eq!(thesaurus.entries()[3].candidates, ["c:a..1", "såg..1"]);
    assert_eq!(senses(&linker), ["fil..2", "mat..1", "ost..1", "såg..1"]);

    let additions = proposal(thesaurus, 0, "smör");
    let mut annotations = Annotations { additions, ..linker.annotations() };
    let text = written(thesaurus, &annotations, Format::Blingbring);
    assert!(
        text.starts_with("#entydig\thead\tword\tcandidates\tsense\tprobability\tlink_status\n")
    );
    assert!(BLINGBRING.lines().all(|line| text.contains(line)), "{text}");
    assert_eq!(senses(&link(&text)), ["fil..2", "mat..1", "ost..1", "smör..1", "såg..1"]);
    assert_eq!(read(&text).paragraph(0), [0, 2, 3]);
    annotations.narrow = true;
    assert!(
        written(thesaurus, &annotations, Format::Blingbring).contains("\tfil\tfil..2\tfil..2\t")
    );
    let table = read(&written(thesaurus, &annotations, Format::Tsv));
    assert_eq!((table.format(), &*table.classes()[0].roget), (Format::Tsv, "Food"));
}

#[test]
fn blingbring_may_have_been_through_excel() {
    let saved = "\"# a, b\"\t\t\t\r\n1/B/1\t\"r/Food, drink\"\t\"ja, visst\"\tmat..1\r\n";
    let thesaurus = read(saved);
    let class = &thesaurus.classes()[0];
    assert_eq!((&*class.name, &*class.roget), ("ja, visst", "Food, drink"));
}

#[test]
fn swefn_frames_are_classes() {
    let xml = "<LexicalResource><Lexicon><LexicalEntry><Sense id=\"swefn--Food\">\
        <feat att=\"domain\" val=\"Gen\"/><feat att=\"LU\" val=\"fil..2\"/>\
        <feat att=\"LU\" val=\"äta_upp..1\"/></Sense></LexicalEntry></Lexicon></LexicalResource>";
    let linker = link(xml);
    let thesaurus = linker.thesaurus();
    assert_eq!(keys(thesaurus), ["food\t\tfil\t\t0", "food\t\täta upp\t\t0"]);
    assert_eq!((&*senses(&linker)[0], linker.links()[0].status), ("fil..2", Status::Given));
    assert_eq!(written(thesaurus, &linker.annotations(), Format::SweFn), xml);
    let annotations =
        Annotations { additions: proposal(thesaurus, 0, "ost"), ..linker.annotations() };
    let enlarged = link(&written(thesaurus, &annotations, Format::SweFn));
    assert_eq!((&*senses(&enlarged)[0], enlarged.links()[0].status), ("ost..1", Status::Proposed));
    assert!(read(TABLE).write(&annotations, Format::SweFn).is_err());
}

#[test]
fn skos_escapes_labels_and_ids() {
    let linker = link("class,word\n\"a \"\"b\"\" \\\",smör\n");
    let turtle = written(linker.thesaurus(), &linker.annotations(), Format::Skos);
    assert!(turtle.contains(r#"skos:prefLabel "a \"b\" \\""#), "{turtle}");
    assert!(turtle.contains("skos:closeMatch <urn:entydig:sense:sm%C3%B6r..1>"), "{turtle}");
}

#[test]
fn keys_find_their_entries_in_a_changed_file() {
    let old =
        read("class\tparagraph\tword\na\t1\tost\na\t1\tfil\na\t2\tfil\na\t2\tmus\na\t2\tmus\n");
    assert_eq!(old.entries()[4].key(), "a\t\tmus\t2\t1");
    let new = read("word\tclass\tparagraph\nmus\tA\t2\nfil\tA\t3\nsåg\tA\t3\nost\tA\t3\n");
    // Which of the two *fil* has moved cannot be known.
    assert_eq!(new.find(&keys(&old)), [Some(3), None, None, Some(0), None]);
}

#[test]
fn damaged_files_never_panic() {
    let (mut rng, mut read) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..1500 {
        let mut bytes = Vec::from([TABLE, BLINGBRING, &TABLE.replace('\t', ",")][round % 3]);
        for _ in 0..rng.usize(1..5) {
            bytes.insert(rng.usize(..bytes.len()), rng.choice(*b"\"\t\r\n,;#/|:<' ").unwrap());
            bytes.remove(rng.usize(..bytes.len()));
        }
        let Ok(thesaurus) = Thesaurus::from_bytes("t", bytes) else { continue };
        let mut annotations = Annotations::default();
        annotations.set("comment", 0, "a\t\"b\",");
        let again = thesaurus.write(&annotations, thesaurus.format()).unwrap();
        assert_eq!(keys(&Thesaurus::from_bytes("t", again).unwrap()), keys(&thesaurus), "{round}");
        read += 1;
    }
    assert!(read > 300);
}
