//! What a model knows about a word, for people to read.

use serde::Serialize;

use super::Model;
use crate::lexicon::{LemmaId, SenseId};
use crate::profile::Example;

/// One sense of one lemma.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Entry<'a> {
    pub id: &'a str,
    pub lemma: &'a str,
    pub pos: &'static str,
    pub gloss: Option<&'a str>,
    /// Its estimated share of the lemma's occurrences, if it has a profile.
    pub share: Option<f32>,
    /// The primary descriptors, from the nearest to the topmost.
    pub path: Vec<&'a str>,
    pub secondaries: Vec<&'a str>,
    pub cues: Vec<String>,
    /// With the word in square brackets.
    pub examples: Vec<String>,
}

impl Model {
    /// The senses of a lemma, an inflected form or a compound's last part; or the one with this id.
    pub fn lookup(&self, word: &str) -> Vec<Entry<'_>> {
        let (lexicon, word) = (self.lexicon(), word.trim());
        if let Some(sense) = lexicon.sense(word) {
            return Vec::from_iter(
                lexicon.lemmas_of(sense).first().map(|&lemma| self.entry(lemma, sense)),
            );
        }
        let senses =
            |&lemma: &LemmaId| lexicon.senses_of(lemma).iter().map(move |&sense| (lemma, sense));
        let analyses = self.morphology.word(word).analyses;
        let mut spelled = lexicon.lemmas_spelled(word).to_vec();
        // The likeliest first: *bank* is a noun before it is a verb.
        spelled.sort_by_key(|&lemma| analyses.iter().take_while(|a| a.lemma != lemma).count());
        let mut found = Vec::from_iter(spelled.iter().flat_map(senses));
        for analysis in &analyses {
            let has = |pair: &(_, _)| lexicon.lemgram_senses(analysis.lemgram).contains(&pair.1);
            let new =
                Vec::from_iter(senses(&analysis.lemma).filter(|p| has(p) && !found.contains(p)));
            found.extend(new);
        }
        found.into_iter().map(|(lemma, sense)| self.entry(lemma, sense)).collect()
    }

    pub fn entry(&self, lemma: LemmaId, sense: SenseId) -> Entry<'_> {
        let (lexicon, profile) = (self.lexicon(), self.profiles.get(sense));
        let rank = lexicon.senses_of(lemma).iter().position(|&other| other == sense);
        let share = rank
            .filter(|_| profile.is_some())
            .map(|rank| self.index.log_share(lemma, rank as u16).exp());
        let profile = profile.unwrap_or_default();
        Entry {
            id: lexicon.sense_name(sense),
            lemma: lexicon.spelling(lemma),
            pos: lexicon.pos(lemma).code(),
            gloss: self.profiles.gloss(sense),
            share,
            path: lexicon.path(sense).skip(1).map(|sense| lexicon.sense_name(sense)).collect(),
            secondaries: lexicon
                .secondaries(sense)
                .iter()
                .map(|&s| lexicon.sense_name(s))
                .collect(),
            examples: profile.examples.iter().map(Example::marked).collect(),
            cues: profile.cues,
        }
    }
}
