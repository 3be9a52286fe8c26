//! Finding the words of spaCy's plain vector tables, whose rows are known by their strings' hashes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lexicon::fold;
use crate::vectors::{Embeddings, Keys};

/// A row for each word, in the table's order. Of words that differ in case, the lower is kept.
pub fn by_word(
    rows: &[u8],
    strings: &[u8],
    dimensions: usize,
    table: &[f32],
) -> Option<Embeddings> {
    let (rows, strings) = (read_map(rows)?, serde_json::from_slice::<Vec<String>>(strings).ok()?);
    let is_word = |word: &String| word.starts_with(char::is_alphanumeric);
    let placed =
        |word: String| Some((fold(&word) != word, *rows.get(&hash(word.as_bytes()))?, word));
    let mut found = Vec::from_iter(strings.into_iter().filter(is_word).filter_map(placed));
    found.sort_unstable();
    let mut seen = FxHashSet::default();
    found.retain(|(_, _, word)| seen.insert(fold(word)));
    found.sort_by_key(|entry| entry.1);
    let mut values = Vec::with_capacity(found.len() * dimensions);
    for &(_, row, _) in &found {
        values.extend_from_slice(table.chunks(dimensions).nth(row as usize)?);
    }
    let words = Vec::from_iter(found.into_iter().map(|entry| entry.2));
    (!words.is_empty()).then_some(Embeddings { dimensions, values, keys: Keys::Words(words) })
}

/// A MessagePack map between unsigned integers.
fn read_map(mut bytes: &[u8]) -> Option<FxHashMap<u64, u64>> {
    let mut number = || {
        let (own, length) = match *bytes.split_off_first()? {
            small @ ..0x90 => (small & 0x7f, 0),
            marker @ 0xcc..=0xcf => (0, 1 << (marker - 0xcc)),
            marker @ (0xde | 0xdf) => (0, 2 << (marker - 0xde)),
            _ => return None,
        };
        Some(bytes.split_off(..length)?.iter().fold(own.into(), |n: u64, &b| n << 8 | u64::from(b)))
    };
    (0..number()?).map(|_| Some((number()?, number()?))).collect()
}

/// MurmurHash64A with the seed 1, as spaCy's string store has it.
fn hash(bytes: &[u8]) -> u64 {
    const FACTOR: u64 = 0xc6a4_a793_5bd1_e995;
    let mix = |value: u64| (value ^ value >> 47).wrapping_mul(FACTOR);
    let (blocks, tail) = bytes.as_chunks();
    let mut state = 1 ^ (bytes.len() as u64).wrapping_mul(FACTOR);
    for &block in blocks {
        state = (state ^ mix(u64::from_le_bytes(block).wrapping_mul(FACTOR))).wrapping_mul(FACTOR);
    }
    if !tail.is_empty() {
        state = (state ^ tail.iter().rfold(0, |n, &b| n << 8 | u64::from(b))).wrapping_mul(FACTOR);
    }
    state = mix(state);
    state ^ state >> 47
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_find_their_rows_by_the_hash_in_spacys_documentation() {
        let mut rows = vec![0x82, 0xcf];
        rows.extend(3_197_928_453_018_144_401u64.to_be_bytes());
        rows.extend([1, 0xcf]);
        rows.extend(hash(b"Coffee").to_be_bytes());
        rows.push(0);
        let strings = br#"["Coffee", "coffee", "tea"]"#;
        let found = by_word(&rows, strings, 2, &[1.0, 2.0, 3.0, 4.0]).unwrap();
        assert!(matches!(found.keys, Keys::Words(words) if words == ["coffee"]));
        assert_eq!(found.values, [3.0, 4.0]);
        assert!(by_word(&rows[..12], strings, 2, &[0.0; 4]).is_none());
        assert!(by_word(&rows, strings, 2, &[0.0; 2]).is_none());
    }
}
