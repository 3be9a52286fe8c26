//! SemCor's tagfiles: SGML with unquoted attributes, a token on each line.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::corpus::{Corpus, Labelled};
use crate::io::{Input, each_member, is_bundle, without_compression};
use crate::lexicon::Pos;
use crate::text::{Given, GoldToken, Passage};
use crate::{Error, Result};

struct Token {
    form: String,
    pos: Pos,
    lemma: Option<String>,
    senses: Vec<String>,
}

type Document = Vec<Vec<Token>>;

fn is_tagfile(name: &str) -> bool {
    name.strip_prefix("br-").is_some_and(|rest| rest.len() == 3)
}

/// Whether `path` is a tagfile such as `br-a01`, or a folder or archive, which may hold them.
pub fn is_semcor(path: &Path) -> bool {
    is_bundle(path) || is_tagfile(&without_compression(path).to_string_lossy())
}

fn documents(path: &Path, mut each: impl FnMut(Document)) -> Result<()> {
    let mut found = false;
    let mut add = |_: &str, input| {
        found = true;
        document(input).map(&mut each)
    };
    match is_bundle(path) {
        true => each_member(path, is_tagfile, add)?,
        false => add("", Input::open(path)?)?,
    }
    found.then_some(()).ok_or_else(|| {
        let path = path.display();
        Error::invalid(format!("{path} has none of SemCor's tagfiles; name a corpus's own file"))
    })
}

fn document(input: Input) -> Result<Document> {
    let (name, mut sentences, mut ended) = (input.name.clone(), Document::new(), false);
    input.rows(|line| {
        let (tag, rest) = (line.trim().strip_prefix('<').and_then(|line| line.split_once('>')))
            .ok_or("expected one SGML element on each line")?;
        let token = match tag.split(' ').next() {
            Some(kind @ ("wf" | "punc")) => {
                let form = rest.rsplit_once("</").ok_or(format!("<{kind}> is not closed"))?.0;
                token(tag, form)
            }
            kind => {
                sentences.extend((kind == Some("s")).then(Vec::new));
                ended = matches!(kind, Some("/context" | "/contextfile"));
                return Ok(());
            }
        };
        sentences.last_mut().ok_or("a word stands outside any sentence")?.push(token);
        Ok(())
    })?;
    ended.then_some(sentences).ok_or_else(|| Error::invalid(format!("{name} is cut short")))
}

fn token(tag: &str, form: &str) -> Token {
    let attribute = |name: &str| {
        let value = tag.split(' ').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        value.map(|value| value.trim_matches('"'))
    };
    // A name is tagged as *person*, *group* or *location*, which is no use of those words.
    let is_name = attribute("pn").is_some();
    let lemma = attribute("lemma").filter(|_| !is_name);
    // An adjective's head may carry its position, which sense keys leave out.
    let key = |tail: &str| {
        let tail = ["(a)", "(p)", "(ip)"].iter().fold(tail.to_owned(), |t, m| t.replace(m, ""));
        Some(format!("{}%{tail}", lemma?))
    };
    let senses =
        Vec::from_iter(attribute("lexsn").unwrap_or("").split_terminator(';').flat_map(key));
    let pos = match attribute("pos").map_or(Pos::Punctuation, |tag| category(tag, form)) {
        _ if is_name => Pos::ProperNoun,
        Pos::ProperNoun if !senses.is_empty() => Pos::Noun,
        Pos::Verb if senses.is_empty() && AUXILIARIES.contains(&&*form.to_lowercase()) => {
            Pos::Auxiliary
        }
        pos => pos,
    };
    Token { form: form.replace('_', " "), pos, lemma: lemma.map(String::from), senses }
}

/// SemCor tags these verbs with a sense wherever they are not auxiliaries.
const AUXILIARIES: [&str; 20] = [
    "be", "am", "is", "are", "was", "were", "been", "being", "have", "has", "had", "having", "do",
    "does", "did", "'s", "'re", "'m", "'ve", "'d",
];

/// From the Penn Treebank's tag.
fn category(tag: &str, form: &str) -> Pos {
    match tag.split('|').next().unwrap_or_default() {
        "NN" | "NNS" => Pos::Noun,
        "NNP" | "NNPS" | "NP" | "NPS" => Pos::ProperNoun,
        "JJ" | "JJR" | "JJS" => Pos::Adjective,
        "RB" | "RBR" | "RBS" => Pos::Adverb,
        "MD" => Pos::Auxiliary,
        "IN" if form.eq_ignore_ascii_case("that") => Pos::Subjunction,
        "WRB" => Pos::Subjunction,
        "IN" | "TO" => Pos::Adposition,
        "PRP" | "PRP$" | "WP" | "WP$" | "WDT" | "EX" => Pos::Pronoun,
        "DT" | "PDT" => Pos::Determiner,
        "CC" => Pos::Conjunction,
        "POS" | "RP" => Pos::Particle,
        "CD" => Pos::Numeral,
        "UH" => Pos::Interjection,
        tag if tag.starts_with("VB") => Pos::Verb,
        _ => Pos::Other,
    }
}

/// Reads a tagfile, or all that are in a folder or archive. Each document is one passage.
pub fn read(name: String, path: &Path) -> Result<Corpus> {
    let mut items = Vec::new();
    documents(path, |sentences| {
        let (mut passage, mut gold) = (Passage::default(), Vec::new());
        for sentence in sentences {
            for (Token { form, pos, lemma, senses }, at) in
                sentence.into_iter().zip(passage.len()..)
            {
                let (lemma, target) = (lemma.as_deref(), !senses.is_empty());
                passage.push(&form, Given { lemma, pos: Some(pos), senses: None, target });
                gold.extend(target.then_some((at, senses)));
            }
            passage.end_sentence();
        }
        items.extend((!gold.is_empty()).then_some(Labelled { passage, gold }));
    })?;
    Ok(Corpus { name, items })
}

/// The sentences as training data for the part-of-speech tagger. Multiwords come apart, as in raw
/// text. Clitics stay on their word: the tagger meets the genitive so, and the others spelled out.
pub fn read_tags(path: &Path) -> Result<Vec<Vec<GoldToken>>> {
    let mut sentences = Document::new();
    documents(path, |document| sentences.extend(document))?;
    let mut seen = FxHashMap::<String, [u32; Pos::COUNT]>::default();
    for token in sentences.iter().flatten() {
        seen.entry(token.form.to_lowercase()).or_default()[token.pos as usize] += 1;
    }
    let usual = |word: &str| {
        let counts = seen.get(&word.to_lowercase())?;
        (0..Pos::COUNT).max_by_key(|&pos| counts[pos]).map(Pos::from_index)
    };
    let convert = |sentence: &Vec<Token>| {
        let mut tokens = Vec::<GoldToken>::new();
        for Token { form, pos, lemma, .. } in sentence {
            let is_clitic = matches!(&**form, "n't" | "'s" | "'re" | "'m" | "'ve" | "'d" | "'ll");
            if let Some(host) = tokens.last_mut().filter(|_| is_clitic) {
                host.form.push_str(form);
                continue;
            }
            let words = Vec::from_iter(form.split_whitespace());
            let head = if *pos == Pos::Verb { 0 } else { words.len().saturating_sub(1) };
            for (at, word) in words.iter().enumerate() {
                let tag = match (*pos, usual(word).unwrap_or(*pos)) {
                    _ if words.len() == 1 => *pos,
                    (Pos::Verb | Pos::Noun, _) if at == head => *pos,
                    (Pos::ProperNoun, _) if word.starts_with(char::is_uppercase) => *pos,
                    // The tag then tells *gave up* from *sat on*.
                    (Pos::Verb, Pos::Adposition | Pos::Adverb) if at == 1 => Pos::Particle,
                    (Pos::Noun, Pos::Verb | Pos::Auxiliary) => Pos::Noun,
                    (_, usual) => usual,
                };
                let lemma = lemma.clone().filter(|_| words.len() == 1).unwrap_or_default();
                tokens.push(GoldToken { form: (*word).to_owned(), lemma, pos: tag });
            }
        }
        tokens
    };
    Ok(sentences.iter().map(convert).filter(|tokens| !tokens.is_empty()).collect())
}
