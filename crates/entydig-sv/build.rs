//! Compiles the profiles into the embedded model.

use std::error::Error;
use std::path::{Path, PathBuf};

use entydig::Model;
use entydig::formats::{profiles::ProfileFile, weights};
use entydig::io::Input;
use entydig::profile::ProfileSet;
use entydig::text::{Language, Morphology, PosTagger};

fn main() {
    println!("cargo::rerun-if-changed=profiles");
    println!("cargo::rerun-if-changed=learned");
    if let Err(error) = compile() {
        println!("cargo::error={error}");
    }
}

fn compile() -> Result<(), Box<dyn Error>> {
    let files = ProfileFile::read_all(Path::new("profiles"))?;
    let pos_tagger =
        Some(PosTagger::read("the tagger", &std::fs::read("learned/embedded.tagger")?)?);
    let lexicon = ProfileFile::lexicon(&files)?;
    let mut model =
        Model::new("embedded", Morphology { language: Language::Swedish, lexicon, pos_tagger });
    let mut profiles = ProfileSet::default();
    files.iter().try_for_each(|file| file.add_to(&mut profiles, model.lexicon()))?;
    model.set_profiles(&profiles)?;
    model.weights = weights::read(Input::open(Path::new("learned/embedded.json"))?)?;
    let out = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    Ok(std::fs::write(out.join("embedded.model"), model.to_archive().to_vec())?)
}
