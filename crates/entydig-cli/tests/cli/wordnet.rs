//! Models from wordnets, on a made-up one that is written in each format.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::Sandbox;

/// A synset on each line: its letter, words with their counts, hypernym by line, and gloss.
const SYNSETS: &str = r#"n|thing:1|0|whatever there is
n|slope:1|1|land that leans
n|firm:1 business_firm:0|1|people who trade together
n|bank:5|3|a firm that keeps money and gives a loan; "the bank raised its fees"
n|bank:4 riverside:0|2|the slope beside a river; "geese slept on the bank"
n|money:3|1|what a loan is paid in
n|loan:1|6|money that is lent
n|river:2|1|water that runs past a slope
n|goose:1|1|a bird of the river
n|A:0|1|a letter
n|Paris:1|1|a city
n|berry:0|1|a small fruit
v|swim:1|0|move in a river; "they swam home"
v|give_up:1|13|stop trying
v|carry:1|16|take along
v|bring:1|15|carry here
a|happy:1|0|pleased
s|glad:0|17|pleased by news"#;
const EXCEPTIONS: [(&str, &str, &str); 3] =
    [("noun", "geese", "goose"), ("verb", "swam", "swim"), ("verb", "gave", "give")];
const LENDER: &str = "bank%1:04:00::";
const SHORE: &str = "bank%1:05:00::";

struct Synset {
    number: usize,
    letter: &'static str,
    /// Each with its sense key and count.
    words: Vec<(&'static str, String, &'static str)>,
    above: usize,
    gloss: &'static str,
}

fn synsets() -> Vec<Synset> {
    let synset = |(number, line): (usize, &'static str)| {
        let [letter, words, above, gloss] = Vec::from_iter(line.split('|'))[..] else { panic!() };
        let kind = 1 + "nvars".find(letter).unwrap();
        let word = |word: &'static str| {
            let (word, count) = word.split_once(':').unwrap();
            (word, format!("{}%{kind}:{number:02}:00::", word.to_lowercase()), count)
        };
        let words = words.split(' ').map(word).collect();
        Synset { number, letter, words, above: above.parse().unwrap(), gloss }
    };
    (1..).zip(SYNSETS.lines()).map(synset).collect()
}

fn princeton() -> BTreeMap<String, String> {
    let mut files = BTreeMap::<String, String>::new();
    for Synset { number, letter, words, above, gloss } in synsets() {
        let file = ["noun", "verb", "adj", "adv", "adj"]["nvars".find(letter).unwrap()];
        let listed = String::from_iter(words.iter().map(|word| format!("{} 0 ", word.0)));
        let pointers = match (above, letter) {
            (0, _) => "000".to_owned(),
            (_, "s") => format!("001 & {above:08} a 0000"),
            _ => format!("001 @ {above:08} {letter} 0000"),
        };
        *files.entry(format!("data.{file}")).or_insert("  1 A licence\n".into()) += &format!(
            "{number:08} 03 {letter} {:02x} {listed}{pointers} | {gloss}  \n",
            words.len()
        );
        for (_, key, count) in words {
            *files.entry("index.sense".into()).or_default() +=
                &format!("{key} {number:08} {} {count}\n", 1 + usize::from(key == SHORE));
        }
    }
    for (file, form, lemma) in EXCEPTIONS {
        *files.entry(format!("{file}.exc")).or_default() += &format!("{form} {lemma}\n");
    }
    files
}

/// With Open English WordNet's ids.
fn lmf(language: &str, with_relations: bool) -> String {
    let (mut entries, mut body) = (BTreeMap::<_, String>::new(), String::new());
    for Synset { number, letter, words, above, gloss } in synsets() {
        for (word, key, count) in words {
            let id = key.replace('%', "__").replace(':', ".");
            *entries.entry((word, letter)).or_default() += &format!(
                "<Sense id='oewn-{id}' synset='{language}{number}'><Count>{count}</Count></Sense>\n"
            );
        }
        let (definition, example) = gloss.split_once("; ").unwrap_or((gloss, ""));
        body +=
            &format!("<Synset id='{language}{number}' ili='i{number}' partOfSpeech='{letter}'>");
        body += &format!("<Definition>{definition}</Definition>");
        if above > 0 && with_relations {
            let kind = if letter == "s" { "similar" } else { "hypernym" };
            body += &format!("<SynsetRelation relType='{kind}' target='{language}{above}'/>");
        }
        body += &format!("<Example>{}</Example></Synset>\n", example.trim_matches('"'));
    }
    let entry = |((word, letter), senses): ((&str, &str), String)| {
        let forms = EXCEPTIONS.iter().filter(|listed| listed.2 == word);
        let forms = String::from_iter(forms.map(|f| format!("<Form writtenForm='{}'/>", f.1)));
        let lemma = format!("<Lemma writtenForm='{word}' partOfSpeech='{letter}'/>");
        format!("<LexicalEntry>{lemma}{forms}{senses}</LexicalEntry>\n")
    };
    let entries = String::from_iter(entries.into_iter().map(entry));
    format!(
        "<LexicalResource><Lexicon language='{language}'>{entries}{body}</Lexicon></LexicalResource>"
    )
}

fn setup(sandbox: &Sandbox, wordnet: &str, more: &[&str]) -> String {
    let output =
        sandbox.run(&[&["setup", "--wordnet", wordnet, "--name", "en"], more].concat(), "");
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

pub fn english() -> Sandbox {
    let sandbox = Sandbox::new();
    princeton().iter().for_each(|(name, text)| sandbox.write(&format!("wn/dict/{name}"), text));
    setup(&sandbox, "wn", &[]);
    sandbox
}

fn lookup(sandbox: &Sandbox, word: &str) -> Value {
    serde_json::from_str(&sandbox.ok(&["lookup", "--model", "en", "--json", word], "")).unwrap()
}

/// The best sense of each word that has one.
fn senses(sandbox: &Sandbox, method: &str, text: &str) -> Vec<String> {
    let keys = sandbox.ok(&["tag", "--model", "en", "--method", method, "--to", "key"], text);
    keys.lines().map(|line| line.split(' ').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn both_formats_give_the_same_entries() {
    let (first, second) = (english(), Sandbox::new());
    second.write("en.xml", lmf("en", true));
    setup(&second, "en.xml", &[]);
    for (word, ..) in synsets().iter().flat_map(|synset| &synset.words) {
        assert_eq!(lookup(&first, word)[0]["id"], lookup(&second, word)[0]["id"]);
        assert_eq!(lookup(&first, word)[0]["examples"], lookup(&second, word)[0]["examples"]);
    }
    assert_eq!(lookup(&first, "glad"), lookup(&second, "glad"));
    let shore = &lookup(&first, "bank")[1];
    assert_eq!(
        (&shore["id"], &shore["gloss"]),
        (&SHORE.into(), &"the slope beside a river".into())
    );
    assert_eq!(shore["path"], serde_json::json!(["slope%1:02:00::", "thing%1:01:00::"]));
    assert_eq!(shore["examples"][0], "geese slept on the [bank]");
    // The two verbs are each other's hypernyms.
    let depth = |word| lookup(&first, word)[0]["path"].as_array().unwrap().len();
    assert_eq!(depth("carry") + depth("bring"), 1);
}

#[test]
fn raw_english_is_inflected_and_disambiguated() {
    let sandbox = english();
    for (form, lemma) in [
        ("geese", "goose"),
        ("berries", "berry"),
        ("bank’s", "bank"),
        ("business firms", "business firm"),
        ("swam", "swim"),
        ("carried", "carry"),
        ("carrying", "carry"),
        ("gave up", "give up"),
        ("happiest", "happy"),
        ("paris", "Paris"),
    ] {
        assert_eq!(lookup(&sandbox, form)[0]["lemma"], lemma);
    }
    for method in ["auto", "ppr"] {
        let found = senses(&sandbox, method, "A goose swam in the river to the banks.");
        assert_eq!(found, ["goose%1:09:00::", "swim%2:13:00::", "river%1:08:00::", SHORE]);
        assert_eq!(senses(&sandbox, method, "The bank wants money for a loan.")[0], LENDER);
    }
    assert_eq!(senses(&sandbox, "first", "She gave it up."), ["give_up%2:14:00::"; 2]);
}

const DATA: &str = r#"<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en">
<text id="d0">
<sentence id="d0.s0">
<wf lemma="goose" pos="NOUN">Geese</wf>
<wf lemma="&amp;" pos=".">&amp;</wf>
<instance id="d0.s0.t0" lemma="river" pos="NOUN">rivers</instance>
</sentence>
<sentence id="d0.s1">
<instance id="d0.s1.t0" lemma="bank" pos="NOUN">Banks</instance>
</sentence>
</text>
<text id="d1">
<sentence id="d1.s0">
<instance id='d1.s0.t0' lemma="bank" pos="NOUN">Banks</instance>
<instance id="d1.s0.t1" lemma="teller" pos="NOUN">tellers</instance>
</sentence>
</text>
</corpus>
"#;

#[test]
fn raganatos_files_are_tagged_and_scored() {
    let sandbox = english();
    sandbox.write("a.data.xml", DATA);
    let tag = ["tag", "--model", "en", "--method", "ppr"];
    // The first *bank* is decided by the sentence before it, and the second has no context.
    let keys = format!("d0.s0.t0 river%1:08:00::\nd0.s1.t0 {SHORE}\nd1.s0.t0 {LENDER}\n");
    assert_eq!(sandbox.ok(&[&tag[..], &["a.data.xml", "--to", "key"]].concat(), ""), keys);
    let piped = [&tag[..], &["--format", "raganato"]].concat();
    let crlf = format!("\u{feff}{}", DATA.replace('\n', "\r\n"));
    assert_eq!(sandbox.ok(&[&piped[..], &["--to", "key"]].concat(), crlf), keys);
    let annotated = sandbox.ok(&piped, DATA);
    assert!(
        annotated.contains(r#"pos="NOUN" sense="river%1:08:00::" probability="1.0000">rivers"#)
    );
    assert_eq!(annotated.lines().count(), DATA.lines().count());
    assert_eq!(sandbox.ok(&piped, &annotated), annotated);

    let eval = ["eval", "--model", "en", "--method", "ppr", "--json", "a.data.xml"];
    sandbox.fails(&eval, "", "a.gold.key.txt, which is missing");
    let gold = format!(
        "{}d1.s0.t1 x\n",
        keys.replace(LENDER, SHORE).replacen(SHORE, &format!("y {SHORE}"), 1)
    );
    sandbox.write("a.gold.key.txt", &gold);
    let rows: Value = serde_json::from_str(&sandbox.ok(&eval, "")).unwrap();
    // Two of three answers are right, of four instances.
    let (precision, recall) = (2.0 / 3.0, 2.0 / 4.0);
    let f1 = 2.0 * precision * recall / (precision + recall);
    assert!((rows[0]["f1"].as_f64().unwrap() - f1).abs() < 1e-9, "{rows}");
    sandbox.write("a.gold.key.txt", gold + "d9 x\n");
    sandbox.fails(&eval, "", "a.gold.key.txt:5: a.data.xml has no instance d9");

    sandbox.fails(
        &piped,
        DATA.replace("id='d1.s0.t0'", ""),
        ":15: <instance> lacks the attribute id",
    );
    sandbox.fails(&piped, &DATA[..DATA.find("<wf lemma=\"&").unwrap()], "ends in the middle");
    sandbox.fails(&piped, "<text><token>a</token></text>", "<token> is no element");
    sandbox.fails(&[&tag[..], &["--to", "raganato"]].concat(), "Banks", "only for input in that");
}

#[test]
fn semcor_teaches_collocations() {
    let sandbox = english();
    let sentence = |number: usize| {
        let (word, tail) = [("grassy", "1:05:00::"), ("greedy", "1:04:00::")][number % 2];
        format!(
            "<s snum={number}>\n<wf cmd=done pos=JJ>{word}</wf>\n\
             <wf cmd=done pos=NN lemma=bank wnsn=1 lexsn={tail}>bank</wf>\n\
             <wf cmd=ignore pos=CD>{number}</wf>\n<punc>.</punc>\n</s>\n"
        )
    };
    let others = "<s snum=0>\n<wf cmd=done pos=NN lemma=bank wnsn=0 lexsn=1:99:00::>bank</wf>\n\
        <wf cmd=done rdf=person pos=NNP lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Al_B</wf>\n</s>";
    let body = String::from_iter((0..40).map(sentence));
    let tagfile = format!("<contextfile concordance=brown>\n{body}{others}\n</contextfile>\n");
    sandbox.write("semcor/brown1/tagfiles/br-a01", &tagfile);
    let said = setup(&sandbox, "wn", &["--examples", "semcor"]);
    assert!(said.contains("40 examples") && said.contains("skipped 1 with"), "{said}");
    assert_eq!(senses(&sandbox, "auto", "The grassy bank. The greedy bank."), [SHORE, LENDER]);
    sandbox.write("br-a02", &tagfile[..tagfile.find("<punc>").unwrap()]);
    sandbox.fails(&["eval", "--model", "en", "br-a02"], "", "br-a02 is cut short");
}

#[test]
fn relations_come_from_lists_and_other_wordnets() {
    let sandbox = english();
    let text = "The happy bank.";
    assert_eq!(senses(&sandbox, "ppr", text)[1], LENDER);
    for row in [
        "00000017a\t00000005n\tx",
        "v:00000005-n u:00000017-a",
        "happy%3:17:00::,riverside%1:05:00::",
    ] {
        sandbox.write("more.txt", format!("# a comment\r\n{row}\r\nno pair\r\n"));
        assert!(
            setup(&sandbox, "wn", &["--relations", "more.txt"]).contains("the first on line 3")
        );
        assert_eq!(senses(&sandbox, "ppr", text)[1], SHORE, "{row}");
    }
    sandbox.write("xx.xml", lmf("xx", false));
    sandbox.write("en.xml", lmf("en", true));
    assert!(setup(&sandbox, "xx.xml", &[]).contains("no relations"));
    setup(&sandbox, "xx.xml", &["--relations", "en.xml"]);
    assert_eq!(lookup(&sandbox, "geese")[0]["path"][0], "thing%1:01:00::");
    sandbox.fails(&["lookup", "--model", "en", "berries"], "", "has no word");
}

#[test]
fn broken_wordnets_are_named() {
    let (sandbox, files) = (english(), princeton());
    let fails =
        |path, expected| sandbox.fails(&["setup", "--wordnet", path, "--name", "x"], "", expected);
    fails("wn/dict/data.noun", "name the folder");
    fails("home", "found no senses");
    sandbox.fails(&["setup", "--wordnet", "wn", "--name", "full"], "", "the Swedish model");
    sandbox.write("wn/dict/data.adj", "");
    fails("wn", "no data file has the synset 00000017-a");
    sandbox.write("wn/dict/data.adj", &files["data.adj"][..40]);
    fails("wn", "data.adj:2: expected a synset");
    sandbox.write("a.xml", lmf("en", true).replace("target='en6'", "target='en66'"));
    fails("a.xml", "a.xml refers to en66");
    sandbox.write("a.xml", "<LexicalResource><Lexicon/></LexicalResource>");
    fails("a.xml", "not WN-LMF");
}

/// What the Open Multilingual Wordnet's and Open English WordNet's files have, and an extension.
const BASE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.4.dtd">
<LexicalResource><Lexicon id="x" language="en-GB">
<LexicalEntry id="Earth-n"><Lemma writtenForm="Earth" partOfSpeech="n"/>
  <Sense id="Earth-1" synset="planet" dc:identifier="earth%1:17:00::"/></LexicalEntry>
<LexicalEntry id="earth-n"><Lemma writtenForm="earth" partOfSpeech="n"/>
  <Sense id="earth-2" synset="soil" dc:identifier="earth%1:27:00::"/>
  <Sense id="earth-1" synset="planet" dc:identifier="earth%1:17:00::"/></LexicalEntry>
<LexicalEntry id="clay-n"><Lemma writtenForm="potter's half-clay" partOfSpeech="n"/>
  <Sense id="oewn-potter-apos-s_half--clay__1.27.00.." synset="clay"/></LexicalEntry>
<LexicalEntry id="soil-n"><Lemma writtenForm="soil" partOfSpeech="n"/>
  <Sense id="soil-1" synset="soil"/></LexicalEntry>
<Synset id="planet" ili="in" partOfSpeech="n" members="Earth-1 earth-1"/>
<Synset id="clay" ili="" partOfSpeech="n"/>
<Synset id="soil" ili="" partOfSpeech="n" members="soil-n earth-n">
  <Definition language="sv">jord</Definition><Definition language="en">loose ground</Definition>
  <SynsetRelation relType="hyponym" target="clay"/><Example>"dig the soil"</Example></Synset>
</Lexicon></LexicalResource>"#;
const EXTENSION: &str = r#"<LexicalResource><LexiconExtension id="y" language="en">
<Extends ref="x" version="1"/>
<ExternalLexicalEntry id="soil-n"><ExternalLemma/><Form writtenForm="soiles"/>
  <Sense id="soil-2" synset="planet"/></ExternalLexicalEntry>
<ExternalLexicalEntry id="Earth-n">
  <ExternalSense id="Earth-1"><Count>9</Count></ExternalSense></ExternalLexicalEntry>
<ExternalSynset id="planet"><Definition>our world</Definition></ExternalSynset>
</LexiconExtension></LexicalResource>"#;

#[test]
fn lmf_has_shared_keys_members_and_extensions() {
    let sandbox = Sandbox::new();
    let ids = |word| {
        let senses = lookup(&sandbox, word);
        Vec::from_iter(senses.as_array().unwrap().iter().map(|sense| sense["id"].clone()))
    };
    sandbox.write("base.xml", BASE);
    setup(&sandbox, "base.xml", &[]);
    assert_eq!(ids("earth"), ["earth%1:27:00::", "earth%1:17:00::"]);
    assert_eq!(ids("potter's half-clay"), ["potter's_half-clay%1:27:00::"]);
    assert_eq!(lookup(&sandbox, "potter's half-clay")[0]["path"][0], "soil-1");
    assert_eq!(lookup(&sandbox, "soil")[0]["gloss"], "loose ground");
    assert_eq!(lookup(&sandbox, "soil")[0]["examples"][0], "dig the [soil]");

    sandbox.write("more.xml", EXTENSION);
    sandbox.fails(&["setup", "--wordnet", "more.xml", "--name", "x"], "", "name that first");
    setup(&sandbox, "base.xml", &["--wordnet", "more.xml"]);
    assert_eq!(ids("soiles"), ["soil-1", "soil-2"]);
    assert_eq!(ids("earth"), ["earth%1:17:00::", "earth%1:27:00::"]);
    assert_eq!(lookup(&sandbox, "earth")[0]["gloss"], "our world");
}
