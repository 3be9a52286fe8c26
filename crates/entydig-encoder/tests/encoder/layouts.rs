//! The other ways in which Transformers saves a checkpoint.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use entydig_encoder::Checkpoint;
use serde_json::json;

use crate::tiny::{Tiny, vocabulary};
use crate::{open, word};

fn vector(folder: &Path, text: &str) -> Vec<f32> {
    open(folder, 3..=3).unwrap().encode(&[word(text, text)]).unwrap()
}

/// The files that are asked for, in order, or what is wrong.
fn gather(folder: &Path) -> Result<String, String> {
    let mut asked = Vec::new();
    Checkpoint::gather(folder, |file| {
        asked.push(file.to_owned());
        Ok(folder.join(file).exists())
    })?;
    Ok(asked.join(" "))
}

#[test]
fn a_list_of_pieces_stands_in_for_the_tokenizer() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    Tiny::new("bert", 22, 1).write(folder);
    let (plain, accented) = (vector(folder, "far, ut"), vector(folder, "får, ut"));
    assert_ne!(plain, accented);

    fs::remove_file(folder.join("tokenizer.json")).unwrap();
    let by_number = BTreeMap::from_iter(vocabulary().into_iter().map(|(piece, at)| (at, piece)));
    fs::write(folder.join("vocab.txt"), Vec::from_iter(by_number.into_values()).join("\r\n"))
        .unwrap();
    assert_eq!(
        gather(folder).unwrap(),
        "config.json tokenizer.json vocab.txt tokenizer_config.json model.safetensors"
    );
    assert_eq!(vector(folder, "Får, ut"), plain);
    let set = |settings: &str| fs::write(folder.join("tokenizer_config.json"), settings).unwrap();
    set(r#"{"do_lower_case": true, "strip_accents": false}"#);
    assert_eq!(vector(folder, "Får, ut"), accented);
    set(r#"{"do_lower_case": false}"#);
    assert_eq!(vector(folder, "får, ut"), accented);
    assert_ne!(vector(folder, "Får, ut"), accented);
    set(r#"{"tokenizer_class": "BertJapaneseTokenizer"}"#);
    assert!(open(folder, 3..=3).err().unwrap().message.contains("BertJapaneseTokenizer"));
}

#[test]
fn weights_may_be_split_into_shards() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, mut tiny) = (scratch.path(), Tiny::new("bert", 22, 2));
    tiny.write(folder);
    let expected = vector(folder, "en fil");

    let (mut first, mut places) = (std::mem::take(&mut tiny.tensors), BTreeMap::new());
    let second = first.split_off("encoder.layer.1");
    for (tensors, file) in [(second, "a.safetensors"), (first, "b.safetensors")] {
        places.extend(tensors.keys().map(|name| (format!("bert.{name}"), file)));
        tiny.tensors = tensors;
        tiny.write(folder);
        fs::rename(folder.join("model.safetensors"), folder.join(file)).unwrap();
    }
    assert!(gather(folder).unwrap_err().contains("lacks model.safetensors"));
    let index = folder.join("model.safetensors.index.json");
    fs::write(&index, json!({"weight_map": places}).to_string()).unwrap();
    assert!(gather(folder).unwrap().ends_with("index.json a.safetensors b.safetensors"));
    assert_eq!(vector(folder, "en fil"), expected);

    fs::write(folder.join("b.safetensors"), "version https://git-lfs.example/spec/v1\n").unwrap();
    assert!(open(folder, 3..=3).err().unwrap().message.contains("git lfs pull"));
    fs::write(&index, r#"{"weight_map": {"x": "../a.safetensors"}}"#).unwrap();
    assert!(gather(folder).unwrap_err().contains("is no file of weights beside it"));
}

#[test]
fn a_model_that_cannot_be_run_is_refused_before_its_weights_are_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("config.json"), r#"{"model_type": "gpt2"}"#).unwrap();
    assert!(gather(folder.path()).unwrap_err().contains("the model is a gpt2"));
}
