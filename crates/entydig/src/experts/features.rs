//! What an expert sees of a context. Stored experts depend on these numbers.

use crate::score::Instance;
use crate::store::pair;

#[derive(Clone, Copy)]
enum Kind {
    Stem,
    Form,
    Adjacent,
    Nearby,
    Category,
}

/// Features have 31 bits, which is what other tools can read.
fn feature(kind: Kind, offset: i32, value: u64) -> u32 {
    (pair(value, offset as u64) as u32 >> 4) << 3 | kind as u32
}

/// Replaces `out` by the bag of the context's stems, weighted by proximity and of unit length. With
/// `collocations`, the target's form and the words and tags at each place next to it count too.
pub fn describe(instance: &Instance, collocations: bool, out: &mut Vec<(u32, f32)>) {
    let passage = instance.passage;
    let words = instance.context.iter().map(|near| (passage.word(near.token as usize), near));
    out.clear();
    let bag = words.clone().filter(|(word, _)| !word.is_punctuation);
    out.extend(bag.map(|(word, near)| (feature(Kind::Stem, 0, word.stem), near.weight)));
    merge(out);
    normalise(out);
    if !collocations {
        return;
    }
    out.push((feature(Kind::Form, 0, passage.word(instance.target).key), 0.5));
    for (word, near) in words.filter(|(_, near)| (near.token as usize) < passage.len()) {
        match near.offset.abs() {
            1 => {
                let category = passage.pos(near.token as usize) as u64;
                out.push((feature(Kind::Adjacent, near.offset, word.key), 0.5));
                out.push((feature(Kind::Category, near.offset, category), 0.25));
            }
            2 => out.push((feature(Kind::Nearby, near.offset, word.key), 0.25)),
            _ => {}
        }
    }
    merge(out);
}

/// Sorts the features, and keeps the greatest value of each.
fn merge(features: &mut Vec<(u32, f32)>) {
    features.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    features.dedup_by_key(|feature| feature.0);
}

fn normalise(features: &mut [(u32, f32)]) {
    let scale = features.iter().map(|feature| feature.1 * feature.1).sum::<f32>().sqrt().recip();
    features.iter_mut().for_each(|feature| feature.1 *= scale);
}
