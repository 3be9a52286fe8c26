//! BERT's first kind of tokenizer: a list of pieces, which many checkpoints still have alone.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::checkpoint::{read_json, read_text};
use crate::{Error, Result};

pub const WORDS: &str = "vocab.txt";
pub const SETTINGS: &str = "tokenizer_config.json";

/// The text of a `tokenizer.json` that does what Transformers does with these two files.
pub fn tokenizer(folder: &Path) -> Result<String> {
    let (list, file) = (folder.join(WORDS), folder.join(SETTINGS));
    let settings = if file.exists() { read_json(&file)? } else { Value::Null };
    if let Some(class) = settings["tokenizer_class"].as_str()
        && !class.starts_with("BertTokenizer")
    {
        return Err(Error::new(&file, format!("a {class} cannot be run without tokenizer.json")));
    }
    let text = read_text(&list)?;
    let pieces = BTreeMap::from_iter(text.lines().zip(0u32..));
    let mark = |key: &str, usual: &'static str| {
        let given = settings[key].as_str().or(settings[key]["content"].as_str());
        let piece = given.unwrap_or(usual);
        let lacks = || Error::new(&list, format!("it lacks the piece {piece}"));
        pieces.get_key_value(piece).ok_or_else(lacks)
    };
    let (unknown, opening, closing) =
        (mark("unk_token", "[UNK]")?, mark("cls_token", "[CLS]")?, mark("sep_token", "[SEP]")?);
    let is_on = |key: &str| settings[key].as_bool().unwrap_or(true);
    let lowercase = is_on("do_lower_case");
    let tokenizer = json!({
        "version": "1.0", "truncation": null, "padding": null, "decoder": null, "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer", "clean_text": true, "lowercase": lowercase,
            "handle_chinese_chars": is_on("tokenize_chinese_chars"),
            "strip_accents": settings["strip_accents"].as_bool().unwrap_or(lowercase),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": opening, "sep": closing},
        "model": {
            "type": "WordPiece", "unk_token": unknown.0, "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": pieces,
        },
    });
    Ok(tokenizer.to_string())
}
