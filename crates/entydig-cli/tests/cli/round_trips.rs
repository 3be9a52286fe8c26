//! What is written is read back the same, on seeded random content.

use std::io::Cursor;

use entydig::formats::word2vec::{self, Layout};
use entydig::io::Input;
use entydig::store::{Archive, ArchiveWriter, Lists, Packed, Strings};
use entydig::vectors::Keys;
use fastrand::Rng;
use serde_json::Value;

use crate::support::Sandbox;

/// Words, and whatever means something in one of the formats.
const STOCK: &str = "fil~ost~åt~upp~Hon~3,5~t.ex.~<~>~&~&amp;~\"~'~]]>~#~_~|~\\~=~😀~e\u{301}~\u{ad}~\
    \u{a0}~\u{2028}~\u{85}~.~!~\t~\n~\n\n~\r\n";

fn random_text(rng: &mut Rng, most: usize) -> String {
    let stock = Vec::from_iter(STOCK.split('~'));
    let piece = |_| [stock[rng.usize(..stock.len())], if rng.u8(..3) == 0 { "" } else { " " }];
    (0..most).flat_map(piece).collect()
}

#[test]
fn every_format_keeps_the_tokens() {
    let (sandbox, text) = (Sandbox::with_full_model(), random_text(&mut Rng::with_seed(1), 5000));
    let forms = |format: &str, input: &str| {
        let output = sandbox.ok(&["tag", "--format", format, "--to", "jsonl"], input);
        let records = output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let tokens = records.flat_map(|record| record["tokens"].as_array().unwrap().clone());
        // A word may be divided over two lines, and a column cannot hold the line break.
        let form = |token: Value| token["form"].as_str().unwrap().replace(char::is_whitespace, "");
        Vec::from_iter(tokens.map(form))
    };
    let expected = forms("text", &text);
    assert!(expected.len() > 3000);
    for format in ["jsonl", "conllu", "sparv", "vrt"] {
        let found = forms(format, &sandbox.ok(&["tag", "--to", format], &text));
        let differing = expected.iter().zip(&found).find(|pair| pair.0 != pair.1);
        assert_eq!((differing, found.len()), (None, expected.len()), "{format}");
    }
}

#[test]
fn vectors_keep_every_bit_in_both_layouts() {
    let mut rng = Rng::with_seed(2);
    for layout in [Layout::Binary, Layout::Text].repeat(200) {
        let (count, dimensions) = (rng.usize(1..6), rng.usize(2..9));
        let key = |n| format!("{}{n}", ["fil..", "å", "1.", "😀"][rng.usize(..4)]);
        let keys = Vec::from_iter((0..count).map(key));
        let floats = std::iter::repeat_with(|| f32::from_bits(rng.u32(..)));
        let values = Vec::from_iter(floats.filter(|v| v.is_finite()).take(count * dimensions));
        let rows = keys.iter().map(String::as_str).zip(values.chunks(dimensions));
        let mut bytes = Vec::new();
        word2vec::write(&mut bytes, layout, dimensions, rows).unwrap();
        let read = word2vec::read(Input::new("vectors", Cursor::new(bytes))).unwrap();
        assert_eq!(read.values, values);
        assert!(matches!(read.keys, Keys::Words(words) if words == keys));
    }
}

#[test]
fn stored_tables_keep_their_items() {
    let mut rng = Rng::with_seed(3);
    for count in 0..40 {
        let texts = Vec::from_iter((0..count).map(|at| random_text(&mut rng, at % 4)));
        let lists = Vec::from_iter((0..count).map(|at| vec![rng.u64(..); at % 3]));
        let mut writer = ArchiveWriter::default();
        writer.put("texts", &Packed::new(Strings::from_iter(&texts)));
        writer.put("lists", &Lists::<u64>::from_iter(&lists));
        let archive = Archive::from_vec("tables", writer.to_vec()).unwrap();
        let packed: Packed<Strings> = archive.get("texts").unwrap();
        assert_eq!(Vec::from_iter(packed.get().unwrap().iter()), texts);
        let stored: Lists<u64> = archive.get("lists").unwrap();
        assert_eq!(Vec::from_iter(stored.iter().map(<[u64]>::to_vec)), lists);
    }
}
