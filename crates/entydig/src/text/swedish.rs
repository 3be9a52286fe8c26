//! What text analysis knows about Swedish beyond the lexicon.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

use crate::lexicon::Pos;

/// Abbreviations that are written with one final stop and seldom end a sentence.
pub const ABBREVIATIONS: &[&str] = &[
    "ang", "avd", "bet", "bil", "ca", "dir", "dr", "dvs", "ev", "exkl", "fig", "forts", "hr",
    "inkl", "jfr", "kap", "kl", "mr", "mrs", "nr", "obs", "pga", "prof", "prop", "resp", "rskr",
    "s", "sid", "skr", "st", "tel", "vs",
];

/// Those of them that are also words, and count only before a digit or a small letter.
pub const ALSO_WORDS: &[&str] = &["bet", "bil", "kap", "s", "st"];

/// Abbreviations that close a list, and so end a sentence before a capital.
pub const CLOSING_ABBREVIATIONS: &[&str] =
    &["e.d", "e.kr", "etc", "f.kr", "kr", "m.fl", "m.m", "o.d", "o.dyl", "o.s.v", "osv"];

/// What follows the colon in *EU:S* and *TV:N*, where no small letter tells that it is an ending.
pub const COLON_ENDINGS: &[&str] = &["S", "N", "NS", "T", "ET", "ER", "AR", "NA", "ERNA", "ARNA"];

/// Words before which a hyphen stands for a compound's last part: *barn- och ungdomsvård*.
pub const COORDINATORS: &[&str] = &["och", "eller", "samt", "som", "respektive", "än"];

pub const NEGATIONS: &[&str] = &["inte", "ej", "icke"];
pub const SUBJECT_PRONOUNS: &[&str] = &["jag", "du", "han", "hon", "hen", "man", "vi", "ni", "de"];
pub const REFLEXIVES: &[&str] = &["mig", "dig", "sig", "oss", "er"];

/// Verb particles that are far more often prepositions: *stå på* against *stå på golvet*.
pub const PREPOSITIONS: &[&str] = &[
    "av", "efter", "från", "för", "före", "genom", "i", "kring", "med", "mot", "om", "på", "till",
    "under", "ur", "utan", "vid", "åt", "över",
];

/// Verbs with which such a word is the particle even before an object (a model-written list).
pub const PARTICLE_VERBS: &[&str] = &[
    "bli av",
    "bygga om",
    "dra av",
    "föra över",
    "göra om",
    "göra av",
    "hugga av",
    "hålla med",
    "hålla på",
    "hälsa på",
    "koppla av",
    "känna till",
    "klä av",
    "klä på",
    "lägga till",
    "lämna över",
    "räkna om",
    "se till",
    "se över",
    "skriva under",
    "slå av",
    "stänga av",
    "ställa om",
    "ställa till",
    "stöta på",
    "ta av",
    "ta med",
    "ta över",
    "tycka om",
    "torka av",
    "få med",
    "klara av",
    "hjälpa till",
    "rätta till",
];

/// The forms that a participle may be cited by: *ökad* for *ökade*, *skriven* for *skrivna*.
pub fn participle_citations(form: &str) -> impl Iterator<Item = String> {
    const ENDINGS: [(&str, &str); 10] = [
        ("", ""),
        ("e", ""),
        ("a", ""),
        ("t", "d"),
        ("tt", "dd"),
        ("t", "n"),
        ("na", "en"),
        ("ne", "en"),
        ("na", "nen"),
        ("na", "men"),
    ];
    let form = form.strip_suffix('s').unwrap_or(form);
    ENDINGS
        .iter()
        .filter_map(move |(ending, base)| Some([form.strip_suffix(ending)?, base].concat()))
}

/// The lemma that people cite a form by, where SALDO files it under an older or rarer one.
pub fn usual_citation<'a>(lemma: &'a str, form: &str) -> &'a str {
    match lemma {
        "mången" if !matches!(form, "mången" | "månget") => "många",
        "mycken" => "mycket",
        "sån" if form.starts_with("sådan") => "sådan",
        "god" if form.starts_with('b') => "bra",
        "andra" if form == "andra" => "annan",
        _ => lemma,
    }
}

/// The likely lemma of a word that the lexicon lacks: the form less its inflectional ending.
pub fn guess_lemma(form: &str, pos: Pos) -> &str {
    // Each ending, and how many of its letters belong to the lemma.
    let endings: &[(&str, usize)] = match pos {
        Pos::Noun => &[
            (":s", 0),
            (":n", 0),
            (":en", 0),
            (":et", 0),
            (":er", 0),
            (":erna", 0),
            ("ernas", 0),
            ("erna", 0),
            ("arna", 0),
            ("ingar", 3),
            ("ens", 0),
            ("en", 0),
            ("ets", 0),
            ("et", 0),
            ("er", 0),
        ],
        Pos::Verb => &[("ades", 1), ("ade", 1), ("ats", 1), ("at", 1), ("ar", 1), ("as", 1)],
        Pos::Adjective => {
            &[("ande", 4), ("are", 0), ("aste", 0), ("ade", 2), ("iskt", 3), ("igt", 2), ("a", 0)]
        }
        _ => &[],
    };
    let cut = |&(ending, kept): &(&str, usize)| {
        let stem =
            form.strip_suffix(ending).filter(|stem| stem.len() > 2 || ending.starts_with(':'))?;
        Some(&form[..stem.len() + kept])
    };
    endings.iter().find_map(cut).unwrap_or(form)
}

/// Snowball's stem, also without the definite endings that it leaves: *dator-n*, *hus-et*.
pub fn stem(word: &str) -> Cow<'_, str> {
    let endings = [("orn", 1), ("eln", 1), ("het", 0), ("et", 2), ("ets", 3)];
    let cut = endings.iter().find(|(ending, _)| word.ends_with(ending) && word.len() > 4);
    Stemmer::create(Algorithm::Swedish).stem(&word[..word.len() - cut.map_or(0, |cut| cut.1)])
}
