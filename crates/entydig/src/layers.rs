//! Checks that each module uses only those before it.

use std::path::Path;

/// The last names are those that the crate's root exports from a module.
const ORDER: [&[&str]; 22] = [
    &["error", "Error", "Result"],
    &["chart"],
    &["io"],
    &["store", "stored"],
    &["learn"],
    &["lexicon"],
    &["graph"],
    &["profile"],
    &["text"],
    &["corpus"],
    &["vectors"],
    &["score"],
    &["method", "Method", "Options", "choose"],
    &["model", "Model"],
    &["sense_vectors"],
    &["experts"],
    &["encoder"],
    &["ensembles"],
    &["tagger", "Tagger"],
    &["eval"],
    &["formats"],
    &["frequencies", "profile_check", "layers", "lib"],
];

#[test]
fn data_flows_one_way() {
    let layer = |name: &str| ORDER.iter().position(|names| names.contains(&name));
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in walkdir::WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let Ok(text) = std::fs::read_to_string(file.path()) else { continue };
        let path = file.path().strip_prefix(&source).unwrap().with_extension("");
        let own = layer(path.iter().next().unwrap().to_str().unwrap()).expect("a place in ORDER");
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for used in line.split("crate::").skip(1) {
                let names = used.split(|c: char| !c.is_alphanumeric() && c != '_');
                let count = if used.starts_with('{') { usize::MAX } else { 1 };
                assert!(names.take(count).all(|name| layer(name) <= Some(own)), "{path:?}: {line}");
            }
        }
    }
}
