//! English inflection. WordNet's Morphy strips endings and consults lists of exceptions; this runs
//! the same rules forwards, so that a form is found by one look-up as in any other lexicon.

use entydig::lexicon::{Pos, Reading};

use crate::wordnet::Wordnet;

/// A form, the ending that it has or stands in for, and [`Reading`]'s flags.
pub type Form = (String, &'static str, u16);

/// Words that follow the head of a noun phrase: *heads of state*.
const AFTER_HEAD: [&str; 5] = ["of", "in", "at", "to", "on"];

/// The inflected forms of a lemma.
pub fn inflections(wordnet: &Wordnet, lemma: &str, pos: Pos) -> Vec<Form> {
    let words = Vec::from_iter(lemma.split(' '));
    let mut forms = of_word(wordnet, lemma, pos, words.len() == 1);
    let head = match pos {
        _ if words.len() == 1 => return forms,
        Pos::Verb => 0,
        Pos::Noun => {
            words[1..].iter().position(|w| AFTER_HEAD.contains(w)).unwrap_or(words.len() - 1)
        }
        _ => return forms,
    };
    for (form, ending, flags) in of_word(wordnet, words[head], pos, true) {
        forms.push((
            [&words[..head], &[&form], &words[head + 1..]].concat().join(" "),
            ending,
            flags,
        ));
    }
    forms
}

fn of_word(wordnet: &Wordnet, word: &str, pos: Pos, regular: bool) -> Vec<Form> {
    let listed = wordnet.forms.get(&(word.to_lowercase(), pos)).map_or(&[][..], Vec::as_slice);
    let ending = |form: &str| match (pos, form.split(' ').next().unwrap_or_default()) {
        (Pos::Verb, first) if first.ends_with("ing") => "ing",
        (Pos::Verb, first) if !first.ends_with('s') || first == "was" => "ed",
        (Pos::Noun | Pos::Verb, _) => "s",
        _ if form.ends_with("st") => "est",
        _ => "er",
    };
    // A word that is listed as its own inflection is there to stop the rules: *gas* is not *ga-s*.
    let others = listed.iter().filter(|form| !form.eq_ignore_ascii_case(word));
    let mut forms = Vec::from_iter(others.map(|form| (form.clone(), ending(form), Reading::WORD)));
    let endings: &[&str] = match pos {
        _ if !regular || !word.ends_with(char::is_alphabetic) => &[],
        Pos::Noun => &["s"],
        Pos::Verb => &["s", "ed", "ing"],
        // Longer adjectives take *more* and *most*.
        Pos::Adjective if word.len() <= 9 => &["er", "est"],
        _ => &[],
    };
    for &ending in endings {
        // Beside an irregular form the regular one may be right (*burned*), but seldom is (*seed*).
        let rare = word.len() < 2 || forms.iter().any(|form| form.1 == ending);
        let flags = Reading::WORD | if rare { Reading::MARKED } else { 0 };
        let is_own_word = |form: &String| {
            wordnet.forms.get(&(form.clone(), pos)).is_some_and(|listed| listed.contains(form))
        };
        let made = attach(word, ending).into_iter().filter(|form| !is_own_word(form));
        forms.extend(made.map(|form| (form, ending, flags)));
    }
    if pos == Pos::Noun && regular {
        let genitives = ["'s", "’s"].map(|ending| [word, ending].concat());
        forms.extend(genitives.map(|form| (form, "'s", Reading::WORD | Reading::MARKED)));
    }
    forms
}

/// The spellings of `word` with a regular ending. The exception lists have the doubled consonants.
fn attach(word: &str, ending: &str) -> Vec<String> {
    let with = |stem: &str, glue: &str| [stem, glue, ending].concat();
    let after_consonant = |stem: &&str| !stem.ends_with(['a', 'e', 'i', 'o', 'u']);
    if let Some(stem) = word.strip_suffix('y').filter(after_consonant).filter(|_| ending != "ing") {
        return vec![with(stem, if ending == "s" { "ie" } else { "i" })];
    }
    match (ending, word.strip_suffix('e'), word.strip_suffix("man")) {
        ("s", _, Some(stem)) => vec![[stem, "men"].concat(), with(word, "")],
        ("s", ..) if word.ends_with(['s', 'x', 'z']) || word.ends_with("sh") => {
            vec![with(word, "e")]
        }
        // *Churches* and *stomachs*; *goes* and *pianos*.
        ("s", ..) if word.ends_with("ch") || word.ends_with('o') => {
            vec![with(word, "e"), with(word, "")]
        }
        // *Making*, but *seeing* and *ageing*.
        ("ing", Some(stem), _) => vec![with(stem, ""), with(word, "")],
        ("ed" | "er" | "est", Some(stem), _) => vec![with(stem, "")],
        _ => vec![with(word, "")],
    }
}
