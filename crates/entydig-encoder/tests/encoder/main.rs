mod layouts;
mod oracle;
mod tiny;

use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use entydig_encoder::{Checkpoint, Encoder, FILES, Word};
use oracle::dot;
use tiny::Tiny;

const TEXT: &str = "hon åt (filen), och gick ut i skogen efter bär.";

fn open(folder: &Path, layers: RangeInclusive<usize>) -> entydig_encoder::Result<Encoder> {
    Encoder::new(Checkpoint::open(folder)?, layers)
}

fn load(tiny: &Tiny, layers: RangeInclusive<usize>) -> (tempfile::TempDir, Encoder) {
    let folder = tempfile::tempdir().unwrap();
    tiny.write(folder.path());
    let encoder = open(folder.path(), layers).unwrap();
    (folder, encoder)
}

fn word<'a>(sentence: &'a str, form: &str) -> Word<'a> {
    let start = sentence.find(form).unwrap();
    Word { sentence, span: start..start + form.len() }
}

/// The oracle's vector for a word.
fn expected(tiny: &Tiny, word: &Word, layers: RangeInclusive<usize>) -> Vec<f64> {
    let pieces = |byte| 1 + word.sentence[..byte].chars().filter(|&c| c != ' ').count();
    let states = tiny.states(word.sentence);
    let own = |layer: usize| &states[layer - 1][pieces(word.span.start)..pieces(word.span.end)];
    let rows = Vec::from_iter(layers.flat_map(own));
    (0..tiny.width)
        .map(|at| rows.iter().map(|row| row[at]).sum::<f64>() / rows.len() as f64)
        .collect()
}

/// The distance between the vectors, as a share of the expected one's length. The first two values
/// are left out, as a test may have put outliers there.
fn error(found: &[f32], expected: &[f64]) -> f64 {
    let apart = Vec::from_iter(found.iter().zip(expected).map(|(&a, b)| f64::from(a) - b));
    (dot(&apart[2..], &apart[2..]) / dot(&expected[2..], &expected[2..])).sqrt()
}

#[test]
fn vectors_match_plain_arithmetic() {
    for (kind, width, layers) in [("bert", 64, 3..=3), ("roberta", 128, 2..=3), ("bert", 22, 1..=2)]
    {
        let tiny = Tiny::new(kind, width, 1);
        let (_folder, encoder) = load(&tiny, layers.clone());
        let words =
            [word(TEXT, "filen"), word("en fil", "en"), word(TEXT, "bär"), word(TEXT, "gick ut")];
        let vectors = encoder.encode(&words).unwrap();
        assert_eq!(vectors.len(), words.len() * width);
        for (word, found) in words.iter().zip(vectors.chunks(width)) {
            let error = error(found, &expected(&tiny, word, layers.clone()));
            assert!(error < 0.04, "{kind} {width} {word:?}: {error}");
        }
    }
}

#[test]
fn huge_activations_do_not_drown_the_rest() {
    let mut tiny = Tiny::new("bert", 64, 2);
    tiny.tensors.get_mut("embeddings.LayerNorm.bias").unwrap().1[..2]
        .copy_from_slice(&[300.0, -200.0]);
    for part in ["query", "key", "value"] {
        let name = format!("encoder.layer.0.attention.self.{part}.weight");
        tiny.tensors.get_mut(&name).unwrap().1.chunks_mut(64).for_each(|row| row[..2].fill(0.0));
    }
    tiny.tensors.get_mut("encoder.layer.0.attention.output.LayerNorm.bias").unwrap().1.fill(0.0);
    let gain =
        &mut tiny.tensors.get_mut("encoder.layer.0.attention.output.LayerNorm.weight").unwrap().1;
    gain.fill(30.0);
    gain[..2].fill(0.0);
    let (word, (_folder, encoder)) = (word(TEXT, "filen"), load(&tiny, 1..=1));
    let found = encoder.encode(std::slice::from_ref(&word)).unwrap();
    let error = error(&found, &expected(&tiny, &word, 1..=1));
    assert!(error < 0.04, "{error}");
}

#[test]
fn a_vector_does_not_depend_on_its_company_or_on_threads() {
    let (_folder, encoder) = load(&Tiny::new("bert", 64, 3), 2..=3);
    let mut rng = fastrand::Rng::with_seed(4);
    let odd = ["fil", "Å", " ", " ", "\n", ".", "[SEP]", "€", "\u{200b}", "e\u{301}"];
    let mut sentence = |length| String::from_iter((0..length).map(|_| odd[rng.usize(..odd.len())]));
    let sentences = [0, 1, 2, 5, 20, 20, 90, 400, 9000].map(&mut sentence);
    let words = Vec::from_iter((0..150).map(|_| {
        let sentence = &sentences[rng.usize(..sentences.len())];
        let start = rng.usize(..=sentence.len());
        Word { sentence, span: start..start + rng.usize(..12).pow(2) }
    }));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let together = pool.install(|| encoder.encode(&words)).unwrap();
    assert!(together.iter().all(|value| value.is_finite()));
    for (word, vector) in words.iter().zip(together.chunks(64)) {
        assert_eq!(encoder.encode(std::slice::from_ref(word)).unwrap(), vector, "{:?}", word.span);
    }
    assert!(encoder.encode(&[]).unwrap().is_empty());
}

#[test]
fn a_word_far_into_a_long_sentence_is_read_with_its_neighbours() {
    let tiny = Tiny::new("bert", 64, 5);
    let (_folder, encoder) = load(&tiny, 3..=3);
    // The window holds 64 pieces and moves by 32, so this one starts 30 before the word.
    let text = |before, after| format!("{}fil{}", "a ".repeat(before), " o".repeat(after));
    let (long, window) = (text(32 * 50 + 30, 500), text(30, 31));
    let found = encoder.encode(&[word(&long, "fil")]).unwrap();
    assert!(error(&found, &expected(&tiny, &word(&window, "fil"), 3..=3)) < 0.04);

    let vector = |next| {
        let huge = format!("{}fil {next}", "a ".repeat(1 << 20));
        encoder.encode(&[word(&huge, "fil")]).unwrap()
    };
    assert_ne!(vector("x"), vector("y"));
}

#[test]
fn half_precision_and_old_names_are_read() {
    let mut tiny = Tiny::new("bert", 64, 6);
    let words = [word(TEXT, "skogen")];
    let expected = expected(&tiny, &words[0], 3..=3);
    let old =
        |name: String| name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
    tiny.tensors = tiny.tensors.into_iter().map(|(name, tensor)| (old(name), tensor)).collect();
    let half: fn(f32) -> Vec<u8> = |x| rten_simd::f16::from_f32(x).to_bits().to_le_bytes().into();
    for (dtype, bytes) in [("F16", half), ("BF16", |x| x.to_le_bytes()[2..].into())] {
        let folder = tempfile::tempdir().unwrap();
        tiny.write_as(folder.path(), dtype, bytes);
        let found = open(folder.path(), 3..=3).unwrap().encode(&words).unwrap();
        assert!(error(&found, &expected) < 0.05, "{dtype}");
    }
}

#[test]
fn a_bad_checkpoint_is_refused_with_its_file_and_fault() {
    let (tiny, folder) = (Tiny::new("bert", 22, 7), tempfile::tempdir().unwrap());
    let fault = |file: &str, change: &dyn Fn(Vec<u8>) -> Vec<u8>| {
        tiny.write(folder.path());
        let path = folder.path().join(file);
        fs::write(&path, change(fs::read(&path).unwrap())).unwrap();
        let run = |encoder: Encoder| encoder.encode(&[word(TEXT, "bär")]);
        open(folder.path(), 1..=3).and_then(run).unwrap_err().to_string()
    };
    for file in FILES {
        for kept in [Range::default(), 0..5, 0..60] {
            assert!(fault(file, &|bytes| bytes[kept.clone()].to_vec()).contains(file));
        }
    }
    for (file, from, to, message) in [
        (FILES[0], "\"bert\"", "\"gpt2\"", "the model is a gpt2"),
        (FILES[0], "{", "{\"hidden_act\":\"relu\",", "the activation is relu"),
        (FILES[0], "heads\":2", "heads\":0", "these sizes make no network"),
        (FILES[0], "layers\":3", "layers\":2", "the layers 1 to 2, not 1 to 3"),
        (FILES[0], "size\":66", "size\":900000", "is [66, 22], but config.json says"),
        (FILES[0], "layers\":3", "layers\":18446744073709551615", "these sizes make no network"),
        (FILES[1], "\"h\":17", &format!("\"{}\":17", "h".repeat(100_000)), "a piece is over"),
        (FILES[1], "\"h\":17", "\"h\":500", "the piece 500"),
    ] {
        let found =
            fault(file, &|bytes| String::from_utf8(bytes).unwrap().replace(from, to).into());
        assert!(found.contains(message), "{found}");
    }
}
