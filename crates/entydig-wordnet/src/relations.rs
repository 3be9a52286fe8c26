//! Relations from outside the wordnet: a list of pairs, or another wordnet.

use std::path::Path;

use entydig::io::{Input, extension, is_bundle};
use entydig::{Error, Result};
use rustc_hash::FxHashMap;

use crate::wordnet::{Kind, Relation, Synset, Wordnet};

/// `02084071-n` for `02084071n`, `n02084071`, `wn:02084071n` or `omw-sv-02084071-n`.
fn offset(id: &str) -> Option<String> {
    let id = id.replace('-', "");
    let (_, tail) = id.split_at_checked(id.len().checked_sub(9)?)?;
    let digits = tail.trim_matches(['n', 'v', 'a', 's', 'r']);
    let letter = tail.trim_matches(|c: char| c.is_ascii_digit()).replace('s', "a");
    let fits = digits.len() == 8 && digits.bytes().all(|byte| byte.is_ascii_digit());
    fits.then(|| format!("{digits}-{letter}"))
}

/// Every name that a synset goes by.
struct Names(FxHashMap<String, u32>);

impl Names {
    fn new(wordnet: &Wordnet) -> Self {
        let synsets = wordnet.synsets.iter().zip(0..).flat_map(|(synset, number)| {
            let names = [offset(&synset.id), synset.ili.clone(), Some(synset.id.clone())];
            names.into_iter().flatten().map(move |name| (name, number))
        });
        Self(wordnet.senses.iter().map(|s| (s.id.clone(), s.synset)).chain(synsets).collect())
    }

    fn find(&self, name: &str) -> Option<u32> {
        self.0.get(name).or_else(|| self.0.get(&offset(name)?)).copied()
    }
}

/// Adds the file's relations, and returns a note if some were skipped.
pub fn add(path: &Path, wordnet: &mut Wordnet) -> Result<Option<String>> {
    let names = Names::new(wordnet);
    let file = path.display();
    let unrelated = || Error::invalid(format!("{file} names none of the wordnet's synsets"));
    if is_bundle(path) || matches!(extension(path).as_str(), "xml" | "xz" | "zip") {
        return borrow(&Wordnet::read(path, &[])?, &names, wordnet)
            .then_some(None)
            .ok_or_else(unrelated);
    }
    let (before, mut skipped) = (wordnet.relations.len(), Vec::new());
    Input::open(path)?.numbered_rows(|line, row| {
        if row.trim_start().starts_with('#') {
            return Ok(());
        }
        let fields = row.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"'));
        let fields = Vec::from_iter(fields.filter(|field| !field.is_empty()));
        // UKB marks the two ends, which may stand anywhere on the line.
        let end = |mark: &str, at: usize| {
            let marked = fields.iter().find_map(|field| field.strip_prefix(mark));
            names.find(marked.or(fields.get(at).copied())?)
        };
        match end("u:", 0).zip(end("v:", 1)) {
            Some((from, to)) => wordnet.relations.push(Relation { from, to, kind: Kind::Other }),
            None => skipped.push(line),
        }
        Ok(())
    })?;
    if wordnet.relations.len() == before {
        return Err(unrelated());
    }
    Ok(skipped.first().map(|first| {
        let count = skipped.len();
        format!("{file}: skipped {count} rows that name no two synsets, the first on line {first}")
    }))
}

/// Takes over the relations of a wordnet that this one is a translation of. Synsets without words
/// here still carry walks. False if the two share none.
fn borrow(other: &Wordnet, names: &Names, wordnet: &mut Wordnet) -> bool {
    let has_index = |wordnet: &Wordnet| wordnet.synsets.iter().any(|synset| synset.ili.is_some());
    // Offsets differ between releases, so they count only where there is nothing better.
    let (by_index, own) = (has_index(wordnet) && has_index(other), wordnet.synsets.len());
    let mut place = |synset: &Synset| {
        let name = if by_index { synset.ili.as_ref() } else { Some(&synset.id) };
        let known = name.and_then(|name| names.find(name));
        let number = known.unwrap_or_else(|| wordnet.synset(&format!("borrowed {}", synset.id)));
        wordnet.synsets[number as usize].class.clone_from(&synset.class);
        number
    };
    let places = Vec::from_iter(other.synsets.iter().map(&mut place));
    wordnet.relations.extend(other.relations.iter().map(|&Relation { from, to, kind }| Relation {
        from: places[from as usize],
        to: places[to as usize],
        kind,
    }));
    places.iter().any(|&place| (place as usize) < own)
}
