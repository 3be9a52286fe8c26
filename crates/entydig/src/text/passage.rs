//! A stretch of text with its tokens, and all that has been found out about them.

use std::ops::Range;
use std::sync::Arc;

use super::word::{Analysis, Word};
use super::{swedish, tokenise};
use crate::lexicon::{LemgramId, LemmaId, Lexicon, Pos, SenseId};

/// A `Range` that is small and `Copy`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span(u32, u32);

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }
}

/// What the input says about a token.
#[derive(Clone, Copy, Debug, Default)]
pub struct Given<'a> {
    pub lemma: Option<&'a str>,
    pub pos: Option<Pos>,
    /// Sense ids joined by `|`, to choose among. A single one pins the token's sense.
    pub senses: Option<&'a str>,
    /// When a passage has targets, only they are disambiguated.
    pub target: bool,
}

/// A sense that a token may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub sense: SenseId,
    pub lemma: LemmaId,
    /// The probability, once the passage is tagged.
    pub p: f32,
    /// The log probability of this lemma among those that share the form.
    pub lemma_prior: f32,
    /// The sense's place among its lemma's, from 0.
    pub rank: u16,
    /// False when the form is inflected as only the lemma's other senses are.
    pub fits: bool,
    pub(crate) analysis: Option<u8>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Multiword {
    pub lemgram: LemgramId,
    pub first: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Token {
    pub span: Span,
    pub given_lemma: Span,
    pub given_senses: Span,
    pub given_pos: Option<Pos>,
    pub target: bool,
    pub pos: Pos,
    pub analysis: Option<u8>,
    pub multiword: Option<Multiword>,
    pub candidates: Span,
    /// The tokens, stored after the text's own, for all parts of a compound but the last.
    pub modifiers: Span,
}

/// One record of input. Clear and refill it to reuse its memory.
#[derive(Clone, Default)]
pub struct Passage {
    text: String,
    given: String,
    sentence_ends: Vec<u32>,
    pub(crate) tokens: Vec<Token>,
    pub(crate) words: Vec<Arc<Word>>,
    pub(crate) candidates: Vec<Candidate>,
    /// Pairs of a token and a context word that decided its sense, by token and then by strength.
    pub(crate) reasons: Vec<(usize, usize)>,
    /// Those that it was tagged with.
    pub(crate) classes: Option<Arc<crate::text::Classes>>,
}

impl Passage {
    pub fn clear(&mut self) {
        self.text.clear();
        self.given.clear();
        self.sentence_ends.clear();
        self.tokens.clear();
        self.words.clear();
        self.candidates.clear();
        self.reasons.clear();
    }

    /// Replaces the content by raw text.
    pub fn read(&mut self, text: &str) {
        self.read_with(text, []);
    }

    /// Like [`Passage::read`], but each of the byte ranges in `kept` becomes one token. They must
    /// be in order, apart, and on character boundaries.
    pub fn read_with<'a>(
        &mut self,
        text: &str,
        kept: impl IntoIterator<Item = (Range<usize>, Given<'a>)>,
    ) {
        self.clear();
        self.text.push_str(text);
        let add = |passage: &mut Self, span: Range<usize>, given| {
            let gap = passage.tokens.last().map(|last| last.span.range().end..span.start);
            if gap.is_some_and(|gap| tokenise::ends_sentence(text, gap)) {
                passage.end_sentence();
            }
            passage.add(span, given);
        };
        let mut from = 0;
        for (span, given) in kept {
            tokenise::tokens(text, from..span.start).for_each(|s| add(self, s, Given::default()));
            from = span.end;
            add(self, span, given);
        }
        tokenise::tokens(text, from..text.len()).for_each(|s| add(self, s, Given::default()));
        self.end_sentence();
    }

    /// Appends a token that the input has already found. Finish with [`Passage::end_sentence`].
    pub fn push(&mut self, form: &str, given: Given) {
        self.push_joined(form, given, " ");
    }

    /// Like [`Passage::push`], with `gap` between this token and the one before.
    pub fn push_joined(&mut self, form: &str, given: Given, gap: &str) {
        if !self.tokens.is_empty() {
            self.text.push_str(gap);
        }
        self.text.push_str(form);
        self.add(self.text.len() - form.len()..self.text.len(), given);
    }

    pub fn end_sentence(&mut self) {
        if self.tokens.len() > self.len() {
            self.sentence_ends.push(self.tokens.len() as u32);
        }
    }

    fn add(&mut self, span: Range<usize>, given: Given) {
        let mut keep = |text: Option<&str>| {
            let start = self.given.len();
            self.given.push_str(text.unwrap_or_default());
            Span::from(start..self.given.len())
        };
        self.tokens.push(Token {
            span: span.into(),
            given_lemma: keep(given.lemma),
            given_senses: keep(given.senses),
            given_pos: given.pos,
            target: given.target,
            ..Token::default()
        });
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number of tokens.
    pub fn len(&self) -> usize {
        self.sentence_ends.last().map_or(0, |&end| end as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each sentence's token numbers.
    pub fn sentences(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        (0..self.sentence_ends.len()).map(|index| self.sentence(index))
    }

    pub(crate) fn sentence_count(&self) -> usize {
        self.sentence_ends.len()
    }

    pub(crate) fn sentence(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.sentence_ends[before]);
        start as usize..self.sentence_ends[index] as usize
    }

    /// The token numbers of the sentence that a token is in.
    pub fn sentence_of(&self, token: usize) -> Range<usize> {
        let number = self.sentence_ends.partition_point(|&end| end as usize <= token);
        if number < self.sentence_count() { self.sentence(number) } else { token..token + 1 }
    }

    /// The numbers of the tokens that were given as targets.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&index| self.tokens[index].target)
    }

    /// The token's bytes in [`Passage::text`].
    pub fn span(&self, index: usize) -> Range<usize> {
        self.tokens[index].span.range()
    }

    pub fn form(&self, index: usize) -> &str {
        &self.text[self.span(index)]
    }

    /// Whether the input marked the token out itself, as a target or with its senses.
    pub(crate) fn is_given(&self, index: usize) -> bool {
        self.tokens[index].target || !self.tokens[index].given_senses.is_empty()
    }

    pub(crate) fn given(&self, span: Span) -> Option<&str> {
        (!span.is_empty()).then(|| &self.given[span.range()])
    }

    /// What is known about the token's form. This and what follows need an analysed passage.
    #[inline]
    pub fn word(&self, index: usize) -> &Word {
        &self.words[index]
    }

    #[inline]
    pub fn pos(&self, index: usize) -> Pos {
        self.tokens[index].pos
    }

    /// The token's senses: best first once tagged, and in the lexicon's order until then.
    #[inline]
    pub fn senses(&self, index: usize) -> &[Candidate] {
        &self.candidates[self.tokens[index].candidates.range()]
    }

    /// Whether the token has senses of its own, rather than those of a multiword that it continues.
    #[inline]
    pub fn heads_senses(&self, index: usize) -> bool {
        self.tokens[index].multiword.is_none_or(|unit| unit.first as usize == index)
    }

    /// The token numbers of a compound's parts before the last. They lie past [`Passage::len`].
    #[inline]
    pub fn modifiers(&self, index: usize) -> Range<usize> {
        self.tokens[index].modifiers.range()
    }

    pub fn token<'a>(&'a self, index: usize, lexicon: &'a Lexicon) -> TokenRef<'a> {
        TokenRef { passage: self, lexicon, index }
    }

    pub fn tokens<'a>(&'a self, lexicon: &'a Lexicon) -> impl Iterator<Item = TokenRef<'a>> {
        (0..self.len()).map(move |index| self.token(index, lexicon))
    }

    pub(crate) fn drop_senses_below(&mut self, threshold: f32) {
        for index in 0..self.tokens.len() {
            if self.senses(index).first().is_some_and(|best| best.p < threshold) {
                self.tokens[index].candidates = Span::default();
            }
        }
    }

    /// Sorts a token's senses, keeping ties in order, and lets the best one settle its lemma.
    pub(crate) fn settle(&mut self, index: usize) {
        let token = &mut self.tokens[index];
        let senses = &mut self.candidates[token.candidates.range()];
        senses.sort_by(|a, b| b.p.total_cmp(&a.p));
        token.analysis = senses.first().and_then(|best| best.analysis).or(token.analysis);
    }
}

/// An analysed token, with its names looked up.
#[derive(Clone, Copy)]
pub struct TokenRef<'a> {
    passage: &'a Passage,
    lexicon: &'a Lexicon,
    pub index: usize,
}

impl<'a> TokenRef<'a> {
    fn token(self) -> &'a Token {
        &self.passage.tokens[self.index]
    }

    fn analysis(self) -> Option<&'a Analysis> {
        self.passage.word(self.index).analyses.get(usize::from(self.token().analysis?))
    }

    pub fn span(self) -> Range<usize> {
        self.passage.span(self.index)
    }

    pub fn form(self) -> &'a str {
        self.passage.form(self.index)
    }

    pub fn pos(self) -> Pos {
        self.token().pos
    }

    /// The lexicon's tag for [`TokenRef::pos`].
    pub fn pos_code(self) -> &'static str {
        // The lexicon files *inte* as an adverb and *denna* as a pronoun.
        match (self.pos(), self.analysis()) {
            (Pos::Particle | Pos::Determiner, Some(analysis)) => analysis.pos.code(),
            (pos, _) => pos.code(),
        }
    }

    /// The given lemma, or the lexicon's, or else a guess.
    pub fn lemma(self) -> &'a str {
        let word = self.passage.word(self.index);
        let listed = || {
            let analysis = self.analysis();
            // *Gifta* is a verb only in *gifta sig*.
            let bound = self.pos() == Pos::Verb && analysis.is_none_or(|a| a.pos != Pos::Verb);
            match self.multiword().filter(|unit| bound && unit.1 == self.index) {
                Some((unit, _)) => unit.split(' ').next(),
                None => Some(&*analysis?.citation),
            }
        };
        let unlisted = || match self.pos() {
            Pos::ProperNoun | Pos::Other | Pos::Numeral => self.form(),
            pos if word.is_unknown_swedish => swedish::guess_lemma(&word.folded, pos),
            _ => &word.folded,
        };
        self.passage.given(self.token().given_lemma).or_else(listed).unwrap_or_else(unlisted)
    }

    /// The lemgram of the word, or of a compound's last part.
    pub fn lemgram(self) -> Option<&'a str> {
        Some(self.lexicon.lemgram_name(self.analysis()?.lemgram))
    }

    /// The senses' ids and probabilities, best first.
    pub fn senses(self) -> impl ExactSizeIterator<Item = (&'a str, f32)> {
        let senses = self.passage.senses(self.index).iter();
        senses.map(move |candidate| (self.lexicon.sense_name(candidate.sense), candidate.p))
    }

    /// The lemma and best sense of each part of a compound that the lexicon lacks.
    pub fn compound(self) -> Option<impl Iterator<Item = (&'a str, Option<&'a str>)>> {
        let head = self.passage.word(self.index).is_compound.then(|| self.analysis())??;
        let best =
            move |index| self.passage.token(index, self.lexicon).senses().next().map(|s| s.0);
        let modifiers = self.passage.modifiers(self.index).zip(&head.modifiers);
        let parts = modifiers.map(move |(index, modifier)| (&*modifier.spelling, best(index)));
        Some(parts.chain([(self.lexicon.spelling(head.lemma), best(self.index))]))
    }

    /// The words that decided the sense, strongest first, if tagging was asked to explain.
    pub fn reasons(self) -> impl Iterator<Item = &'a str> {
        let Passage { reasons, .. } = self.passage;
        let own = reasons[reasons.partition_point(|reason| reason.0 < self.index)..].iter();
        own.take_while(move |reason| reason.0 == self.index).map(move |&(_, token)| {
            let is_modifier = token >= self.passage.len();
            if is_modifier { &self.passage.word(token).folded } else { self.passage.form(token) }
        })
    }

    /// The classes of the best sense, if tagging was given classes.
    pub fn classes(self) -> Option<impl Iterator<Item = &'a str>> {
        let classes = self.passage.classes.as_ref()?;
        Some(classes.named(classes.of(self.passage, self.index)))
    }

    /// The lemma of the multiword that the token is part of, and the number of its first token.
    pub fn multiword(self) -> Option<(&'a str, usize)> {
        let unit = self.token().multiword?;
        Some((self.lexicon.spelling(self.lexicon.lemma_of(unit.lemgram)), unit.first as usize))
    }
}
