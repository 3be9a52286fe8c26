//! A tiny checkpoint with random weights, whose pieces are letters.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::json;

pub const LAYERS: usize = 3;
pub const HEADS: usize = 2;
pub const POSITIONS: usize = 66;
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzåäö.,()[]";

/// `[CLS]` is 1 and `[SEP]` is 2.
pub fn vocabulary() -> BTreeMap<String, usize> {
    let letters = LETTERS.chars().flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
    ["[UNK]", "[CLS]", "[SEP]"].map(String::from).into_iter().chain(letters).zip(0..).collect()
}

pub struct Tiny {
    pub kind: &'static str,
    pub width: usize,
    /// Shapes and values, by name.
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

impl Tiny {
    pub fn new(kind: &'static str, width: usize, seed: u64) -> Self {
        let (mut rng, mut tensors) = (fastrand::Rng::with_seed(seed), BTreeMap::new());
        let mut add = |name: String, shape: &[usize], centre: f32, spread: f32| {
            let draw = |_| centre + spread * (2.0 * rng.f32() - 1.0);
            tensors.insert(name, (shape.to_vec(), (0..shape.iter().product()).map(draw).collect()));
        };
        let tables = [("word", vocabulary().len()), ("position", POSITIONS), ("token_type", 2)];
        for (table, rows) in tables {
            add(format!("embeddings.{table}_embeddings.weight"), &[rows, width], 0.0, 1.0);
        }
        let mut norms = vec!["embeddings".to_owned()];
        for layer in (0..LAYERS).map(|number| format!("encoder.layer.{number}")) {
            for (part, inputs, outputs) in [
                ("attention.self.query", width, width),
                ("attention.self.key", width, width),
                ("attention.self.value", width, width),
                ("attention.output.dense", width, width),
                ("intermediate.dense", width, 3 * width),
                ("output.dense", 3 * width, width),
            ] {
                let spread = 2.0 / (inputs as f32).sqrt();
                add(format!("{layer}.{part}.weight"), &[outputs, inputs], 0.0, spread);
                add(format!("{layer}.{part}.bias"), &[outputs], 0.0, 0.3);
            }
            norms.extend([format!("{layer}.attention.output"), format!("{layer}.output")]);
        }
        for norm in norms {
            add(format!("{norm}.LayerNorm.weight"), &[width], 1.0, 0.3);
            add(format!("{norm}.LayerNorm.bias"), &[width], 0.0, 0.3);
        }
        Self { kind, width, tensors }
    }

    pub fn write(&self, folder: &Path) {
        self.write_as(folder, "F32", |value| value.to_le_bytes().to_vec());
    }

    pub fn write_as(&self, folder: &Path, dtype: &str, bytes: fn(f32) -> Vec<u8>) {
        let config = json!({
            "model_type": self.kind, "vocab_size": vocabulary().len(), "hidden_size": self.width,
            "intermediate_size": 3 * self.width, "num_hidden_layers": LAYERS,
            "num_attention_heads": HEADS, "max_position_embeddings": POSITIONS,
        });
        let mark = |(text, id)| {
            json!({"id": id, "content": text, "special": true, "normalized": false,
                "single_word": false, "lstrip": false, "rstrip": false})
        };
        let tokenizer = json!({
            "version": "1.0", "truncation": null, "padding": null, "decoder": null,
            "added_tokens": ([("[UNK]", 0), ("[CLS]", 1), ("[SEP]", 2)].map(mark)),
            "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100, "vocab": vocabulary()},
        });
        let (mut header, mut data) = (BTreeMap::new(), Vec::new());
        for (name, (shape, values)) in &self.tensors {
            let start = data.len();
            data.extend(values.iter().copied().flat_map(bytes));
            let about =
                json!({"dtype": dtype, "shape": shape, "data_offsets": [start, data.len()]});
            header.insert(format!("{}.{name}", self.kind), about);
        }
        let header = serde_json::to_vec(&header).unwrap();
        let weights = [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat();
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("config.json"), config.to_string()).unwrap();
        fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
        fs::write(folder.join("model.safetensors"), weights).unwrap();
    }
}
