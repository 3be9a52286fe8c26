//! Damaged input gets a result or an error, and never a panic. `FUZZ_ROUNDS` makes the run longer.

use std::fs;

use crate::evaluation::{EUKALYPTUS, SALDO, SWEFN};
use crate::support::{Sandbox, saldo_xml, saldom_xml};

const PIECES: &str =
    "\n~\r\n~\t~ ~\"~<~>~</~&~&#0;~|~:~..~#~[~]~-~_~0~-1~1e99~99999999999~å~😀~\u{301}~\0~\u{feff}";

/// The command's last word names the file that holds the sample.
const SAMPLES: &[(&str, &str)] = &[
    (
        "tag --explain in.txt",
        "Hon åt upp t.ex. ostfilen, 3,5 kg (http://a.se/b). Barn- och bilväg?\n\n”Ja!”",
    ),
    (
        "tag in.jsonl",
        r#"{"text":"fil och mus","start":0,"end":3,"lemma":"fil","pos":"nn","pinned":[{"start":8,"end":11,"sense":"mus..2"}]}"#,
    ),
    (
        "tag --pin in.conllu",
        "# sent_id = a\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n1\tfil\tfil\tNOUN\t_\t_\t0\troot\t_\tSense=fil..3\n2\tmus\t_\t_\t_\t_\t1\tdep\t_\t_\n\n",
    ),
    (
        "tag --format sparv in.xml",
        "<?xml version=\"1.0\"?>\n<text year=\"1\"><sentence><token pos=\"NN\" baseform=\"|fil|\" sense=\"|fil..1:-1.000|fil..3:-1.000|\">fil</token><!-- c --><token>o&amp;st</token></sentence></text>\n",
    ),
    (
        "tag in.vrt",
        "<!-- #vrt positional-attributes: word pos lemma sense -->\n<sentence id=\"1\">\nfil\tNN\t|fil|\t|fil..1:-1.000|\nost\tNN\t|ost|\t|\n</sentence>\n",
    ),
    (
        "tag in.data.xml",
        "<corpus><text id=\"d\"><sentence id=\"s\"><wf lemma=\"ost\" pos=\"NOUN\">ost</wf><instance id=\"t\" lemma=\"fil\" pos=\"NOUN\">fil</instance></sentence></text></corpus>",
    ),
    (
        "frequencies fil tagged.conllu",
        "# year = 1\n1\tfil\tfil\tNOUN\t_\t_\t0\troot\t_\tSense=fil..3|SenseProb=0.5\n\n",
    ),
    ("eval eukalyptus.xml", EUKALYPTUS),
    ("eval saldoe.xml", SALDO),
    ("eval swefn.xml", SWEFN),
    (
        "check profiles.txt",
        "lemma mus nn\nforms mus..nn.1 mus..1|mus..2 mus möss\nsense mus..1 70% djur\ncues ost\n> En [mus].\nsense mus..2 30%\n",
    ),
    (
        "link table.csv",
        "Title\nclass,pos,paragraph,word,sense\nmat,n,1,ost,\n,n,1,\"fil\",\nit,n,1,mus,mus..2\n",
    ),
    (
        "link blingbring.txt",
        "# c\n1/B/0\ta/Food\tmat\tmat..1\n1/N/1/1\ta/Food\tfil\tfil..1:fil..3\n",
    ),
    (
        "ukb --ppr_w2w -K graph -D dictionary contexts",
        "c1\nbank#n#w1#1#2 x#n#w2#3 b-n##w3#2#0.5 a-n##w4#2\n",
    ),
    ("ukb contexts -D dictionary -w -K graph", "u:a-n v:b-n w:2\nu:b-n v:c-n d:1\n"),
    ("ukb contexts -K graph -D dictionary", "bank a-n:1 b-n:3\nx c-n\n"),
    (
        "saldowsd vector-wsd --context-width 2 --sv-file v.bin --cv-file v.bin",
        "2 2\nfil..1 aaa?aaa?\nost..nn aaa?aaa?\n",
    ),
    (
        "setup --name w --wordnet wordnet.xml",
        "<LexicalResource><Lexicon id=\"w\" language=\"fi\"><LexicalEntry id=\"e\"><Lemma writtenForm=\"kuu\" partOfSpeech=\"n\"/><Sense id=\"s\" synset=\"a\"/><Sense id=\"t\" synset=\"b\"/></LexicalEntry><Synset id=\"a\" partOfSpeech=\"n\"><Definition>kuu</Definition><SynsetRelation relType=\"hypernym\" target=\"b\"/></Synset><Synset id=\"b\" partOfSpeech=\"n\"/></Lexicon></LexicalResource>",
    ),
];

fn mutated(sample: &[u8], rng: &mut fastrand::Rng) -> Vec<u8> {
    let (mut bytes, pieces) = (sample.to_vec(), Vec::from_iter(PIECES.split('~')));
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = bytes.len().min(start + rng.usize(..3) * rng.usize(..12));
        let new = match rng.u8(..8) {
            0 => vec![rng.u8(..)],
            1 | 2 => Vec::new(),
            3 => bytes[start..end].repeat(3),
            _ => rng.choice(&pieces).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

/// Runs `command` on the sample, which must succeed, and then on damaged copies of it.
fn fuzz(sandbox: &Sandbox, command: &str, file: &str, sample: &[u8], share: usize) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap()) / share;
    let (args, mut rng) = (Vec::from_iter(command.split(' ')), fastrand::Rng::with_seed(9));
    let stdin = "1\tfil\t_\t_\tost..nn\tfil..1|fil..3\n";
    sandbox.write(file, sample);
    sandbox.ok(&args, stdin);
    for _ in 0..rounds {
        let bytes = mutated(sample, &mut rng);
        sandbox.write(file, &bytes);
        let output = sandbox.run(&args, stdin);
        let message = String::from_utf8_lossy(&output.stderr);
        let is_orderly =
            matches!(output.status.code(), Some(0 | 1)) && !message.contains("panicked");
        let input = String::from_utf8_lossy(&bytes[..bytes.len().min(2000)]);
        assert!(is_orderly, "{command} on {input:?}: {}: {message}", output.status);
    }
    sandbox.write(file, sample);
}

#[test]
fn damaged_input() {
    let (sandbox, file) =
        (Sandbox::with_full_model(), |command: &'static str| command.rsplit(' ').next().unwrap());
    SAMPLES.iter().for_each(|&(command, sample)| sandbox.write(file(command), sample));
    for &(command, sample) in SAMPLES {
        fuzz(&sandbox, command, file(command), sample.as_bytes(), 1);
    }
}

#[test]
fn damaged_lexicons_and_models() {
    let sandbox = Sandbox::with_full_model();
    let model = fs::read(sandbox.path("home/full.model")).unwrap();
    fuzz(&sandbox, "tag", "home/full.model", &model, 5);
    for (file, sample) in [("saldo/saldo.xml", saldo_xml()), ("saldo/saldom.xml", saldom_xml())] {
        fuzz(&sandbox, "setup --from saldo --no-vectors", file, sample.as_bytes(), 10);
    }
}
