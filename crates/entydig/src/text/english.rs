//! What text analysis knows about English beyond the lexicon.
//!
//! The tokeniser is the same for every model, so it has only what Swedish text does not contradict.

/// In this letter case, these are abbreviations before a name: *Gen. Lee*, but Swedish *en gen.*
pub const TITLES: &[&str] = &[
    "Adm", "Capt", "Col", "Gen", "Gov", "Lt", "Messrs", "Ms", "Mt", "Rep", "Rev", "Sen", "Sgt",
    "St",
];

/// These count before a digit: *Jan. 5*, *No. 3*.
pub const BEFORE_NUMBERS: &[&str] = &[
    "Jan", "Feb", "Mar", "Apr", "Jun", "Jul", "Aug", "Sep", "Sept", "Oct", "Nov", "Dec", "No",
    "Vol", "pp",
];

/// These close a name, and so count only before a small letter or a comma.
pub const AFTER_NAMES: &[&str] = &["Ave", "Bros", "Co", "Corp", "Inc", "Jr", "Ltd", "Sr"];

/// Each clitic, less its apostrophe, and the word that it most often stands for.
const CLITICS: [(&str, &str); 7] = [
    ("nt", "not"),
    ("s", "is"),
    ("re", "are"),
    ("m", "am"),
    ("ve", "have"),
    ("ll", "will"),
    ("d", "would"),
];

/// After other words *'s* is mostly the genitive, which is an inflection and stays on its word.
const BEFORE_IS: &[&str] =
    &["he", "she", "it", "that", "there", "here", "what", "who", "where", "how", "let"];
/// Swedish has *ha're* and *ta'd* too, so the other verbs come apart only from these.
const BEFORE_VERBS: &[&str] =
    &["i", "you", "we", "they", "would", "could", "should", "might", "must"];

/// Words before which a hyphen stands for a last part: *pre- and post-war*.
pub const COORDINATORS: &[&str] = &["and", "or"];

pub const APOSTROPHES: [char; 2] = ['\'', '’'];

/// Where the clitic starts in a word that ends in one: *did|n't*, *they|'re*.
pub fn clitic_start(word: &str) -> Option<usize> {
    let (host, ending) = word.split_once(APOSTROPHES).filter(|parts| parts.1.len() <= 2)?;
    let among = |hosts: &[&str]| hosts.iter().any(|own| own.eq_ignore_ascii_case(host));
    match &*ending.to_ascii_lowercase() {
        "t" => host.strip_suffix(['n', 'N']).map(str::len).filter(|&length| length > 1),
        "s" => among(BEFORE_IS).then_some(host.len()),
        "re" | "m" | "ve" | "ll" | "d" => {
            (among(BEFORE_IS) || among(BEFORE_VERBS)).then_some(host.len())
        }
        _ => None,
    }
}

/// The full words for a host and its clitic: *will* and *not* for *wo* and *n't*. The host's is
/// given only if it differs.
pub fn full_forms(host: &str, clitic: &str) -> Option<(Option<&'static str>, &'static str)> {
    if clitic.len() > "n’t".len() || !clitic.contains(APOSTROPHES) {
        return None;
    }
    clitic_start(&[host, clitic].concat()).filter(|&start| start == host.len())?;
    let letters = clitic.replace(APOSTROPHES, "").to_ascii_lowercase();
    let full = CLITICS.iter().find(|known| known.0 == letters)?.1;
    Some(match (&*host.to_ascii_lowercase(), full) {
        ("ca", "not") => (Some("can"), full),
        ("wo", "not") => (Some("will"), full),
        ("sha", "not") => (Some("shall"), full),
        ("ai", "not") => (Some("is"), full),
        ("let", "is") => (None, "us"),
        _ => (None, full),
    })
}
