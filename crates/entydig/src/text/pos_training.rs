//! Training the part-of-speech tagger: softmax regression with AdaGrad and feature dropout.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::pos_tagger::{
    History, PLACES, PosTagger, ROWS, Traits, count_key, offset, row, word_features,
};
use super::{Analyser, Morphology, Passage, TokenRef, tokenise};
use crate::lexicon::{Pos, fold};

/// How often the treebanks are seen for each pass over raw text.
const GOLD_WEIGHT: usize = 3;
const LEARNING_RATE: f32 = 0.15;
/// Dropping features makes the lexicon and the endings carry their weight on unseen words.
const DROPOUT: f32 = 0.4;
/// Steps per unit of log odds in the stored weights.
const SCALE: f32 = 32.0;

/// A token of a treebank.
#[derive(Clone, Debug, PartialEq)]
pub struct GoldToken {
    pub form: String,
    pub lemma: String,
    pub pos: Pos,
}

struct Features {
    traits: Traits,
    rows: [Vec<usize>; PLACES],
}

type Row = [f32; Pos::COUNT];

/// Learns a tagger for `student`'s lexicon, from treebanks and from `text` as a first tagger for
/// `teacher`'s lexicon tags it. There, words of only one category teach the contexts that the
/// treebanks are too small to show. The result depends on nothing but the arguments.
pub fn train_pos_tagger(
    student: &Morphology,
    teacher: &Morphology,
    treebanks: &[Vec<GoldToken>],
    text: &str,
    passes: usize,
) -> PosTagger {
    if text.is_empty() {
        return fit(student, treebanks, passes);
    }
    let pos_tagger = Some(fit(teacher, treebanks, passes));
    let teacher = Arc::new(Morphology { pos_tagger, ..teacher.clone() });
    let (mut analyser, mut passage) = (Analyser::new(teacher.clone()), Passage::default());
    let mut sentences = [treebanks; GOLD_WEIGHT].concat();
    for sentence in tokenise::sentences(text) {
        passage.read(sentence);
        analyser.analyse(&mut passage);
        let token =
            |t: TokenRef| GoldToken { form: t.form().into(), lemma: String::new(), pos: t.pos() };
        sentences.push(passage.tokens(&teacher.lexicon).map(token).collect());
    }
    PosTagger {
        counts: counts(treebanks).into_iter().collect(),
        ..fit(student, &sentences, passes.div_ceil(GOLD_WEIGHT))
    }
}

fn fit(morphology: &Morphology, sentences: &[Vec<GoldToken>], passes: usize) -> PosTagger {
    let morphology = Morphology { pos_tagger: None, ..morphology.clone() };
    let mut features = FxHashMap::default();
    for GoldToken { form, .. } in sentences.iter().flatten() {
        features.entry(form.as_str()).or_insert_with(|| {
            let (word, readings) = morphology.untagged_word(form);
            let mut rows: [Vec<usize>; PLACES] = Default::default();
            let add = |place: usize, feature| rows[place].push(row(feature));
            let traits = word_features(form, &word, &readings, &morphology.lexicon, add);
            Features { traits, rows }
        });
    }

    let (mut weights, mut squares) = (vec![Row::default(); ROWS], vec![[0.1; Pos::COUNT]; ROWS]);
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut order, mut active) = (Vec::from_iter(sentences), Vec::new());
    for _ in 0..passes {
        rng.shuffle(&mut order);
        for sentence in &order {
            let words: Vec<_> = sentence.iter().map(|token| &features[&*token.form]).collect();
            let mut history = History::default();
            for (index, token) in sentence.iter().enumerate() {
                let near = |offset: isize| words.get(index.wrapping_add_signed(offset));
                active.clear();
                for place in 0..PLACES {
                    active.extend(near(offset(place)).iter().flat_map(|word| &word.rows[place]));
                }
                let at = |offset| near(offset).map_or(Traits::default(), |word| word.traits);
                active.extend(history.features(at).map(row));
                active.retain(|_| rng.f32() >= DROPOUT);
                update(&mut weights, &mut squares, &active, token.pos);
                history.push(token.pos);
            }
        }
    }
    let quantised = weights.iter().map(|row| row.map(|weight| (weight * SCALE).round() as i8));
    PosTagger { weights: quantised.collect(), counts: counts(sentences).into_iter().collect() }
}

fn update(weights: &mut [Row], squares: &mut [Row], active: &[usize], gold: Pos) {
    let mut gradient = Row::default();
    for &row in active {
        gradient.iter_mut().zip(weights[row]).for_each(|(sum, weight)| *sum += weight);
    }
    entydig_math::softmax(&mut gradient);
    gradient[gold as usize] -= 1.0;
    if gradient[gold as usize] > -0.002 {
        return;
    }
    for &row in active {
        for (tag, slope) in gradient.iter().enumerate() {
            squares[row][tag] += slope * slope;
            weights[row][tag] -= LEARNING_RATE * slope / squares[row][tag].sqrt();
        }
    }
}

fn counts(sentences: &[Vec<GoldToken>]) -> BTreeMap<u64, u32> {
    let mut counts = BTreeMap::new();
    for token in sentences.iter().flatten().filter(|token| !token.lemma.is_empty()) {
        let pos = token.pos.listed_as().first().copied().unwrap_or(token.pos);
        for form in ["", &fold(&token.form)] {
            *counts.entry(count_key(form, &token.lemma, pos)).or_default() += 1;
        }
    }
    counts
}
