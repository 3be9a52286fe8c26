//! The folder where models are kept.

use std::path::{Path, PathBuf};

use super::Model;
use crate::store::{Archive, ArchiveWriter, Stored};
use crate::{Error, Method, Result};

/// `$ENTYDIG_HOME`, or `entydig` in the platform's data folder.
pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("ENTYDIG_HOME").filter(|path| !path.is_empty());
    (chosen.map(PathBuf::from))
        .or_else(|| Some(dirs::data_dir()?.join("entydig")))
        .ok_or_else(|| Error::invalid("no data folder is known; set ENTYDIG_HOME"))
}

/// Where the model with this name is kept.
pub fn path(name: &str) -> Result<PathBuf> {
    let allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    if name.is_empty() || name == "embedded" || !name.chars().all(allowed) {
        return Err(Error::invalid(format!(
            "{name:?} cannot name a stored model: use letters, digits, - and _, and not \"embedded\""
        )));
    }
    Ok(folder()?.join(format!("{name}.model")))
}

/// Opens a model by its name, or by a path that ends in `.model`.
pub fn open(name: &str) -> Result<Model> {
    if name.ends_with(".model") {
        return Model::open(Path::new(name));
    }
    let path = path(name)?;
    if !path.exists() {
        let path = path.display();
        let advice = if name == "full" { "; run `entydig setup`" } else { "" };
        return Err(Error::invalid(format!("there is no model {name} at {path}{advice}")));
    }
    Model::open(&path)
}

/// Stores a model under its name, and returns its path.
pub fn save(model: &Model) -> Result<PathBuf> {
    store(&model.to_archive(), path(&model.name)?)
}

fn store(archive: &ArchiveWriter, path: PathBuf) -> Result<PathBuf> {
    let folder = folder()?;
    std::fs::create_dir_all(&folder).map_err(|cause| Error::io(folder.display(), cause))?;
    archive.save(&path)?;
    Ok(path)
}

fn trained_path(model: &Model, method: Method) -> Result<PathBuf> {
    let own =
        if model.name == "embedded" { folder()?.join("embedded") } else { path(&model.name)? };
    Ok(own.with_extension(method.name()))
}

/// Stores what has been trained for a method, and returns its path. It must have the model's
/// `fingerprint` as a field.
pub(crate) fn save_trained(
    model: &Model,
    method: Method,
    section: &str,
    trained: &impl Stored,
) -> Result<PathBuf> {
    let mut writer = ArchiveWriter::default();
    writer.put(section, trained);
    store(&writer, trained_path(model, method)?)
}

/// What [`save_trained`] has stored, if anything.
pub(crate) fn find_trained<T: Stored>(
    model: &Model,
    method: Method,
    section: &str,
) -> Result<Option<T>> {
    let path = trained_path(model, method)?;
    if !path.exists() {
        return Ok(None);
    }
    let archive = Archive::open(&path)?;
    if archive.get::<u64>(&format!("{section}.fingerprint"))? != model.fingerprint {
        return Err(Error::invalid(format!(
            "{} was trained on another lexicon than the model {} has; run `entydig train {method}` again",
            path.display(),
            model.name
        )));
    }
    archive.get(section).map(Some)
}
