//! From tokens to candidate senses.

use std::ops::Range;
use std::sync::Arc;

use super::passage::{Candidate, Passage, Token};
use super::word::{Analysis, Language, Morphology, Word};
use super::{english, multiword};
use crate::lexicon::{LemmaId, Lexicon, Pos, SenseId};
use crate::store::key;

/// Each form has its place in one of this many sets of [`WAYS`], so memory is bounded.
const SETS: usize = 1 << 14;
const WAYS: usize = 4;
type Set = [Option<(u64, Arc<Word>)>; WAYS];
/// Lemmas this much less likely than a form's best, in log odds, are not candidates.
const LEMMA_MARGIN: f32 = 4.0;

/// One thread's text analysis.
pub struct Analyser {
    morphology: Arc<Morphology>,
    /// Forms by their keys. A hit moves a form forward and a miss replaces the last, so common ones stay.
    cache: Vec<Set>,
}

impl Analyser {
    pub fn new(morphology: Arc<Morphology>) -> Self {
        Self { morphology, cache: vec![Default::default(); SETS] }
    }

    pub fn word(&mut self, form: &str) -> Arc<Word> {
        let exact = key(form);
        let set = &mut self.cache[exact as usize % SETS];
        for at in 0..WAYS {
            if let Some((_, word)) = set[at].as_ref().filter(|known| known.0 == exact) {
                let word = word.clone();
                set.swap(at, at.saturating_sub(1));
                return word;
            }
        }
        let word = Arc::new(self.morphology.word(form));
        if form.len() <= 100 {
            set[set.iter().position(Option::is_none).unwrap_or(WAYS - 1)] =
                Some((exact, word.clone()));
        }
        word
    }

    /// Gives each token its part of speech, lemma and candidate senses, all equally likely.
    pub fn analyse(&mut self, passage: &mut Passage) {
        let length = passage.len();
        passage.tokens.truncate(length);
        passage.words.clear();
        passage.candidates.clear();
        passage.reasons.clear();
        for index in 0..length {
            let word = self.word(passage.form(index));
            let token = &mut passage.tokens[index];
            token.pos = token.given_pos.unwrap_or(word.likeliest_pos);
            token.multiword = None;
            passage.words.push(word);
        }
        for number in 0..passage.sentence_count() {
            let sentence = passage.sentence(number);
            self.undo_capitals(passage, sentence.clone());
            if self.morphology.language == Language::English {
                self.undo_contractions(passage, sentence);
            }
        }
        let Morphology { language, lexicon, pos_tagger } = &*self.morphology;
        for number in 0..passage.sentence_count() {
            let sentence = passage.sentence(number);
            if let Some(tagger) = pos_tagger {
                tagger.tag(passage, sentence.clone());
            }
            multiword::mark(lexicon, *language, passage, sentence);
        }
        let mut found = std::mem::take(&mut passage.candidates);
        for index in 0..length {
            if *language != Language::Swedish && is_unlisted(passage, index) {
                (passage.tokens[index].analysis, passage.tokens[index].candidates) =
                    Default::default();
                continue;
            }
            passage.tokens[index] = with_candidates(lexicon, passage, index, &mut found);
        }
        passage.candidates = found;
        (0..length).for_each(|index| self.add_modifiers(passage, index));
    }

    /// Analyses a token as if it were written as `form`, unless the input has tagged it.
    fn respell(&mut self, passage: &mut Passage, index: usize, form: &str) {
        if passage.tokens[index].given_pos.is_none() {
            passage.words[index] = self.word(form);
            passage.tokens[index].pos = passage.words[index].likeliest_pos;
        }
    }

    /// Where a whole sentence is in capitals, they are no sign of a name.
    fn undo_capitals(&mut self, passage: &mut Passage, sentence: Range<usize>) {
        if sentence.clone().any(|index| passage.form(index).contains(char::is_lowercase)) {
            return;
        }
        for index in sentence {
            let small = self.word(&passage.form(index).to_lowercase());
            if small.analyses.iter().any(|analysis| analysis.pos != Pos::ProperNoun) {
                self.respell(passage, index, &small.folded);
            }
        }
    }

    /// The lexicon and the tagger know *will not*, but neither *wo* nor *n't*.
    fn undo_contractions(&mut self, passage: &mut Passage, sentence: Range<usize>) {
        for index in sentence.skip(1) {
            if let Some((host, clitic)) =
                english::full_forms(passage.form(index - 1), passage.form(index))
            {
                host.into_iter().for_each(|host| self.respell(passage, index - 1, host));
                self.respell(passage, index, clitic);
            }
        }
    }

    /// Makes the earlier parts of a compound tokens of their own: they are its best context.
    fn add_modifiers(&mut self, passage: &mut Passage, index: usize) {
        let (host, first) = (passage.tokens[index], passage.tokens.len());
        let analysis = host.analysis.filter(|_| passage.word(index).is_compound).map(usize::from);
        if let Some(at) = analysis {
            let compound = passage.words[index].clone();
            for modifier in &compound.analyses[at].modifiers {
                passage.words.push(self.word(&modifier.spelling));
                let lexicon = &self.morphology.lexicon;
                let (start, mut pos) = (passage.candidates.len(), Pos::ProperNoun);
                if let Some(lemgram) = modifier.lemgram {
                    let lemma = lexicon.lemma_of(lemgram);
                    pos = lexicon.pos(lemma);
                    passage.candidates.extend(candidates_of(lexicon, lemma));
                }
                let candidates = (start..passage.candidates.len()).into();
                share_evenly(&mut passage.candidates[start..]);
                passage.tokens.push(Token { span: host.span, pos, candidates, ..Token::default() });
            }
        }
        passage.tokens[index].modifiers = (first..passage.tokens.len()).into();
    }
}

/// Whether this is a function word that a wordnet lacks: *a* and *in* are no vitamin and no inch.
fn is_unlisted(passage: &Passage, index: usize) -> bool {
    let (pos, analyses) = (passage.pos(index), &passage.word(index).analyses);
    let listed = || analyses.iter().any(|analysis| analysis.pos == pos);
    let is_free = passage.tokens[index].multiword.is_none() && !passage.is_given(index);
    !pos.is_content() && pos != Pos::Other && is_free && !listed()
}

fn share_evenly(candidates: &mut [Candidate]) {
    let p = (candidates.len() as f32).recip();
    candidates.iter_mut().for_each(|candidate| candidate.p = p);
}

fn candidates_of(lexicon: &Lexicon, lemma: LemmaId) -> impl Iterator<Item = Candidate> {
    lexicon.senses_of(lemma).iter().zip(0..).map(move |(&sense, rank)| Candidate {
        sense,
        lemma,
        p: 0.0,
        lemma_prior: 0.0,
        rank,
        fits: true,
        analysis: None,
    })
}

/// Appends the token's candidates to `found`, and returns the token with its analysis chosen.
fn with_candidates(
    lexicon: &Lexicon,
    passage: &Passage,
    index: usize,
    found: &mut Vec<Candidate>,
) -> Token {
    let (mut token, word, start) = (passage.tokens[index], passage.word(index), found.len());
    let given_lemma = passage.given(token.given_lemma);
    let choice = Choice { lexicon, word, pos: token.pos };
    // A partial lexicon's only reading of a form is as likely to be the wrong word as the right one.
    let insists = token.target || (lexicon.complete && token.given_pos.is_some());
    let _ = given_lemma.is_some_and(|lemma| choice.add_given(lemma, false, found))
        || given_lemma.is_some_and(|lemma| insists && choice.add_given(lemma, true, found))
        || (given_lemma.is_some() && !lexicon.complete && !insists)
        || choice.add_remembered(found)
        || choice.add_mistagged(insists, found);
    token.analysis = found.get(start).and_then(|first| first.analysis);
    // A partial lexicon has a function word's senses for when they are asked for.
    if !lexicon.complete && !insists && !token.pos.is_content() && token.pos != Pos::Auxiliary {
        found.truncate(start);
    }

    if let Some(names) = passage.given(token.given_senses) {
        let own = found.split_off(start);
        for sense in names.split('|').filter_map(|name| lexicon.sense(name)) {
            if !found[start..].iter().any(|known| known.sense == sense) {
                found.extend(given_sense(lexicon, sense, &own));
            }
        }
        found[start..].sort_by_key(|candidate| candidate.rank);
        if found.len() == start {
            found.extend(own);
        }
    } else if let Some(unit) = token.multiword {
        found.truncate(start);
        if unit.first as usize != index {
            token.candidates = passage.tokens[unit.first as usize].candidates;
            return token;
        }
        found.extend(candidates_of(lexicon, lexicon.lemma_of(unit.lemgram)));
    }
    share_evenly(&mut found[start..]);
    token.candidates = (start..found.len()).into();
    token
}

/// A sense that the input names, as the token's own candidate if it is one.
fn given_sense(lexicon: &Lexicon, sense: SenseId, own: &[Candidate]) -> Option<Candidate> {
    let listed = candidates_of(lexicon, *lexicon.lemmas_of(sense).first()?);
    let candidate = own.iter().copied().chain(listed).find(|candidate| candidate.sense == sense)?;
    Some(Candidate { lemma_prior: 0.0, ..candidate })
}

/// Choosing among a word's analyses, given its part of speech. Each method tells if it added any.
struct Choice<'a> {
    lexicon: &'a Lexicon,
    word: &'a Word,
    pos: Pos,
}

impl Choice<'_> {
    /// All senses of a given lemma, listed under the token's category or, if `any`, under another.
    fn add_given(&self, spelling: &str, any: bool, found: &mut Vec<Candidate>) -> bool {
        let Self { lexicon, word, pos } = *self;
        let lemma = if any {
            let spelled = lexicon.lemmas_spelled(spelling);
            let inflected = word.analyses.iter().map(|a| a.lemma).find(|l| spelled.contains(l));
            // Treebanks cite a participle by its own form, which may be some other word too.
            let cited = |a: &Analysis| *a.citation == *spelling && self.suits(a, a.pos);
            let listed = word.analyses.iter().any(|a| pos.listed_as().contains(&a.pos) && cited(a));
            inflected.or(spelled.first().copied()).filter(|_| !listed)
        } else {
            let near = if lexicon.complete { pos.listed_as() } else { partial(pos) };
            near.iter().find_map(|&listed| lexicon.lemma(spelling, listed))
        };
        let Some(lemma) = lemma else { return false };
        let analyses = || word.analyses.iter().zip(0..).filter(|(a, _)| a.lemma == lemma);
        found.extend(candidates_of(lexicon, lemma).map(|candidate| {
            let has = |a: &Analysis| lexicon.lemgram_senses(a.lemgram).contains(&candidate.sense);
            let analysis = analyses().find(|(a, _)| has(a)).map(|(_, at)| at);
            Candidate { analysis, fits: analysis.is_some() || analyses().count() == 0, ..candidate }
        }));
        true
    }

    fn suits(&self, analysis: &Analysis, listed: Pos) -> bool {
        analysis.pos == listed
            && match (self.pos, listed) {
                (Pos::Adjective, Pos::Verb) => analysis.participle,
                (_, Pos::Verb) => !analysis.participle,
                // *På* as a particle is not the adjective *på*: a derived adverb is inflected.
                (Pos::Adverb, Pos::Adjective) if !self.lexicon.complete => {
                    self.word.folded != analysis.citation || self.word.folded.ends_with('t')
                }
                _ => true,
            }
    }

    /// [`Choice::add_listed`], worked out once for the tag that the form first came with.
    fn add_remembered(&self, found: &mut Vec<Candidate>) -> bool {
        let (pos, candidates) = self.word.candidates.get_or_init(|| {
            let mut candidates = Vec::new();
            self.add_listed(&mut candidates);
            (self.pos, candidates.into())
        });
        if *pos != self.pos || candidates.is_empty() {
            return !self.word.analyses.is_empty() && self.add_listed(found);
        }
        found.extend_from_slice(candidates);
        true
    }

    fn add_listed(&self, found: &mut Vec<Candidate>) -> bool {
        self.pos.listed_as().iter().any(|&listed| self.add(|a| self.suits(a, listed), found))
    }

    /// The tag is a preference. A guessed one still keeps names and function words from being
    /// given the senses of content words.
    fn add_mistagged(&self, insists: bool, found: &mut Vec<Candidate>) -> bool {
        let allowed = |analysis: &Analysis| match self.pos {
            _ if insists => true,
            _ if !self.lexicon.complete => false,
            Pos::ProperNoun | Pos::Other | Pos::Punctuation => false,
            pos => pos.is_content() || analysis.pos >= Pos::Adverb,
        };
        let best = self.word.analyses.iter().find(|analysis| allowed(analysis));
        best.is_some_and(|best| self.add(|analysis| analysis.pos == best.pos, found))
    }

    /// The senses of the analyses that `keep` picks, by lemma and then in the lexicon's order.
    fn add(&self, keep: impl Fn(&Analysis) -> bool, found: &mut Vec<Candidate>) -> bool {
        let kept = || self.word.analyses.iter().zip(0..).filter(|(analysis, _)| keep(analysis));
        let Some((best, _)) = kept().next() else { return false };
        let start = found.len();
        for (analysis, _) in kept().take_while(|(a, _)| a.weight >= best.weight - LEMMA_MARGIN) {
            // A compound's parts are those of its best split.
            if !best.modifiers.is_empty() && analysis.lemma != best.lemma {
                continue;
            }
            for candidate in candidates_of(self.lexicon, analysis.lemma) {
                let has = |a: &Analysis| {
                    a.lemma == analysis.lemma
                        && self.lexicon.lemgram_senses(a.lemgram).contains(&candidate.sense)
                };
                if let Some((_, at)) = kept().find(|(a, _)| has(a))
                    && !found[start..].iter().any(|known| known.sense == candidate.sense)
                {
                    let lemma_prior = analysis.weight - best.weight;
                    found.push(Candidate { lemma_prior, analysis: Some(at), ..candidate });
                }
            }
        }
        true
    }
}

/// Where a partial lexicon may list a given lemma: under its own category only, but for adverbs.
fn partial(pos: Pos) -> &'static [Pos] {
    let listed = pos.listed_as();
    &listed[..listed.len().min(1 + usize::from(pos == Pos::Adverb))]
}
