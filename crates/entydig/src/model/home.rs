//! The folder where models are kept.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::Model;
use crate::store::{Archive, ArchiveWriter, Stored};
use crate::{Error, Method, Result};

/// The model that is used, once it is set up, unless another is named.
pub const DEFAULT: &str = "full";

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
        let advice = if name == DEFAULT { "; run `entydig setup`" } else { "" };
        return Err(Error::invalid(format!("there is no model {name} at {path}{advice}")));
    }
    // A renamed copy must not share the original's trained files.
    Ok(Model { name: name.to_owned(), ..Model::open(&path)? })
}

/// Keeps other processes from building models until the file is dropped, and calls `waiting` if
/// one is at it. Fails if nothing could be stored, so that this is known before the work is done.
pub fn lock(waiting: impl FnOnce()) -> Result<File> {
    let folder = writable()?;
    let path = folder.join(".lock");
    // In a shared folder, the file may be another user's.
    let file = File::create(&path).or_else(|_| File::open(&path));
    let file = file.map_err(|cause| Error::io(path.display(), cause))?;
    // Some network file systems have no locks; only a lock that is held stops us.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        waiting();
        file.lock().map_err(|cause| Error::io(path.display(), cause))?;
    }
    Ok(file)
}

/// The data folder, made if need be, or an error if no file can be made in it.
pub fn writable() -> Result<PathBuf> {
    let folder = folder()?;
    match fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
        Ok(_) => Ok(folder),
        Err(cause) => Err(Error::invalid(format!(
            "cannot write in the data folder {} ({}); set ENTYDIG_HOME to another",
            folder.display(),
            cause.kind()
        ))),
    }
}

/// Stores a model under its name, and returns its path.
pub fn save(model: &Model) -> Result<PathBuf> {
    store(&model.to_archive(), path(&model.name)?)
}

fn store(archive: &ArchiveWriter, path: PathBuf) -> Result<PathBuf> {
    writable()?;
    archive.save(&path)?;
    Ok(path)
}

/// What `entydig train` stores beside a model. It has the model's `fingerprint` as a field.
pub(crate) trait Trained: Stored {
    const SECTION: &str;
    /// What it is called in messages.
    const NAME: &str;

    fn serves(method: Method) -> bool;

    /// Whether its tables agree with each other.
    fn is_sound(&self) -> bool;

    /// Whether it can be trained for the model, or else takes `entydig setup` first.
    fn suits(_: &Model) -> bool {
        true
    }
}

fn trained_path<T: Trained>(model: &Model, method: Method) -> Result<PathBuf> {
    if !T::serves(method) {
        return Err(Error::invalid(format!("the method {method} has no {}", T::NAME)));
    }
    let own =
        if model.name == "embedded" { folder()?.join("embedded") } else { path(&model.name)? };
    Ok(own.with_extension(method.name()))
}

/// Stores what has been trained for a method, and returns its path.
pub(crate) fn save_trained<T: Trained>(model: &Model, method: Method, it: &T) -> Result<PathBuf> {
    let mut writer = ArchiveWriter::default();
    writer.put(T::SECTION, it);
    store(&writer, trained_path::<T>(model, method)?)
}

/// What [`save_trained`] has stored, if anything.
pub(crate) fn find_trained<T: Trained>(model: &Model, method: Method) -> Result<Option<T>> {
    let path = T::suits(model).then(|| trained_path::<T>(model, method)).transpose()?;
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(None) };
    let archive = Archive::open(&path)?;
    if archive.get::<u64>(&format!("{}.fingerprint", T::SECTION))? != model.fingerprint {
        return Err(Error::invalid(format!(
            "{} was trained on another lexicon than the model {} has; run `{}` again",
            path.display(),
            model.name,
            model.command(&format!("entydig train {method}"))
        )));
    }
    let trained: T = archive.get(T::SECTION)?;
    if !archive.is_sealed() && !trained.is_sound() {
        return Err(archive.damaged("its tables disagree"));
    }
    Ok(Some(trained))
}

/// Like [`find_trained`], with an error that says how to get it.
pub(crate) fn open_trained<T: Trained>(model: &Model, method: Method) -> Result<T> {
    find_trained(model, method)?.ok_or_else(|| {
        let setup = if T::suits(model) { "" } else { "entydig setup && " };
        let command = format!("{setup}entydig train {method}");
        model.lacks(&format!("the method {method}"), T::NAME, &command)
    })
}
