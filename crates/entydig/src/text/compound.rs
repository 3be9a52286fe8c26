//! Splitting compounds that the lexicon lacks.

use super::word::{Modifier, Morphology};
use crate::lexicon::{Pos, Reading};

/// What each further part costs, in log frequency. Nearly any string splits into enough short words.
const PART_COST: f32 = 5.0;
/// Splits this much worse than the best are not offered.
const MARGIN: f32 = 2.5;

pub(super) struct Split {
    /// Where the last part starts.
    pub head: usize,
    pub reading: Reading,
    pub modifiers: Vec<Modifier>,
    pub bonus: f32,
}

/// The best way found to cover the start of the word with modifiers.
#[derive(Clone)]
struct Cover {
    score: f32,
    modifiers: Vec<Modifier>,
}

/// The plausible splits of a folded word. Time grows with the square of its length, which the caller
/// bounds.
pub(super) fn splits(morphology: &Morphology, word: &str) -> Vec<Split> {
    let lexicon = &morphology.lexicon;
    let worth = |reading: &Reading, part: &str| {
        let lemma = lexicon.lemma_of(reading.lemgram);
        let letters = part.chars().count();
        let doubtful = !lexicon.pos(lemma).is_content() || reading.is(Reading::CAPITALISED);
        let doubts = [letters < 3, letters < 3, letters < 4, doubtful, reading.is(Reading::MARKED)];
        0.4 * morphology.frequency(lemma)
            - 1.5 * doubts.iter().filter(|&&doubt| doubt).count() as f32
    };
    let mut covers: Vec<Option<Cover>> = vec![None; word.len() + 1];
    // Anything at all may stand before a hyphen, so only the text after the last one is split.
    let start = word.rfind('-').map_or(0, |at| at + 1);
    let mut modifiers = Vec::new();
    if start > 1 {
        let spelling = &word[..start - 1];
        let usable = |reading: &&Reading| reading.is(Reading::INITIAL | Reading::WORD);
        let best = (lexicon.readings(spelling).iter().filter(usable))
            .max_by(|a, b| worth(a, spelling).total_cmp(&worth(b, spelling)));
        let lemgram = best.map(|reading| reading.lemgram);
        let spelling = lemgram.map_or(spelling, |l| lexicon.spelling(lexicon.lemma_of(l)));
        modifiers.push(Modifier { spelling: spelling.into(), lemgram });
    }
    covers[start] = Some(Cover { score: 0.0, modifiers });

    let mut found = Vec::new();
    for from in start..word.len() {
        let Some(cover) = covers[from].take() else { continue };
        let rest = &word[from..];
        if !cover.modifiers.is_empty() && rest.chars().count() > 1 {
            for &reading in lexicon.readings(rest).iter().filter(|r| r.is(Reading::FINAL)) {
                let (modifiers, bonus) = (cover.modifiers.clone(), cover.score);
                let split = Split { head: from, reading, modifiers, bonus };
                found.push((cover.score + worth(&reading, rest), split));
            }
        }
        let place = if from == start { Reading::INITIAL } else { Reading::MEDIAL };
        for (length, _) in rest.char_indices().skip(2) {
            let part = &rest[..length];
            let stems = lexicon.readings(part).iter().filter(|reading| reading.is(place));
            let best =
                stems.map(|r| (worth(r, part), r.lemgram)).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((gain, lemgram)) = best else { continue };
            let score = cover.score + gain - PART_COST;
            // Three like consonants are written as two: *glass* and *skål* give *glasskål*.
            let doubled =
                matches!(part.as_bytes(), [.., a, b] if a == b && a.is_ascii_alphabetic());
            for shared in 0..=u8::from(doubled) {
                let (end, score) =
                    (from + length - usize::from(shared), score - 0.5 * f32::from(shared));
                if covers[end].as_ref().is_none_or(|known| known.score < score) {
                    let spelling = lexicon.spelling(lexicon.lemma_of(lemgram)).into();
                    let mut modifiers = cover.modifiers.clone();
                    modifiers.push(Modifier { spelling, lemgram: Some(lemgram) });
                    covers[end] = Some(Cover { score, modifiers });
                }
            }
        }
    }
    found.retain(|(_, split)| {
        lexicon.pos(lexicon.lemma_of(split.reading.lemgram)) < Pos::ProperNoun
    });
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = found.first().map_or(0.0, |split| split.0);
    found.into_iter().take_while(|split| split.0 >= best - MARGIN).map(|split| split.1).collect()
}
