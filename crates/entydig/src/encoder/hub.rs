//! Finding an encoder's files: in a folder, in Hugging Face's cache, or on its hub.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use entydig_encoder::{Checkpoint, FILES};

use crate::io::AtomicFile;
use crate::io::download::{Check, Client, Progress};
use crate::{Error, Result};

const HUB: &str = "https://huggingface.co";

/// What a whole file of this name starts and ends with.
fn check(file: &str) -> Check {
    match file.rsplit('.').next() {
        Some("json") => {
            |first, last| first.trim_ascii().starts_with(b"{") && last.trim_ascii().ends_with(b"}")
        }
        Some("txt") => |first, _| {
            first.contains(&b'\n')
                && !first.to_ascii_lowercase().windows(5).any(|tag| tag == b"<html")
        },
        _ => |first, _| first.get(8) == Some(&b'{'),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The cache that Hugging Face's own libraries use, so that a model is on disk only once.
fn cache() -> Result<PathBuf> {
    let path = |name| {
        let path = PathBuf::from(variable(name)?);
        path.strip_prefix("~").map_or(Some(path.clone()), |rest| Some(dirs::home_dir()?.join(rest)))
    };
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    (path("HF_HUB_CACHE").or_else(|| path("HUGGINGFACE_HUB_CACHE")))
        .or_else(|| Some(home()?.join("hub")))
        .ok_or_else(|| Error::invalid("no cache folder is known; set HF_HOME"))
}

/// Whether this is `owner/model` or `model`. It goes into addresses and paths as it is.
fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.splitn(2, '/').all(is_part)
}

fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn complete(folder: &Path) -> Result<(), String> {
    Checkpoint::gather(folder, |file| Ok(folder.join(file).exists()))
}

/// The folder with the encoder's files. The network is used only if the cache lacks them.
pub fn folder(name: &str, progress: Progress) -> Result<PathBuf> {
    let wanted = FILES.join(", ");
    if Path::new(name).is_dir() {
        return complete(name.as_ref()).map(|()| name.into()).map_err(Error::invalid);
    }
    if !is_hub_name(name) || Path::new(name).exists() {
        return Err(Error::invalid(format!(
            "{name:?} is no encoder: name a folder with {wanted}, or a model on the Hugging Face hub"
        )));
    }
    let repository = cache()?.join(format!("models--{}", name.replace('/', "--")));
    let known = std::fs::read_to_string(repository.join("refs/main")).ok();
    let cached = known.map(|commit| repository.join("snapshots").join(commit.trim()));
    if let Some(folder) = cached.filter(|folder| complete(folder).is_ok()) {
        return Ok(folder);
    }
    fetch(name, &repository, progress).map_err(|cause| {
        let hint = match &cause {
            Error::Io { file, cause } if file.starts_with("http") && cause.kind() == ErrorKind::PermissionDenied => {
                "\nThe name may be misspelled, or the model may need a token in HF_TOKEN."
            }
            _ => "",
        };
        Error::invalid(format!(
            "cannot get the encoder {name}: {cause}{hint}\nPut {wanted} from {HUB}/{name} in a folder, \
             and name that with --encoder."
        ))
    })
}

fn fetch(name: &str, repository: &Path, progress: Progress) -> Result<PathBuf> {
    let is_on = |value: &str| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
    let switch = ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"]
        .into_iter()
        .find_map(|name| Some((name, variable(name)?)));
    if let Some((switch, _)) = switch.filter(|switch| is_on(&switch.1)) {
        return Err(Error::invalid(format!("it is not in the cache, and {switch} is set")));
    }
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| HUB.into());
    let url = |revision: &str, file: &str| {
        format!("{}/{name}/resolve/{revision}/{file}", hub.trim_end_matches('/'))
    };
    let client = Client::new(variable("HF_TOKEN"));
    // All files must be of one commit, whatever happens on the hub meanwhile.
    let latest = url("main", FILES[0]);
    let commit = (client.header(&latest, "x-repo-commit")?.filter(|commit| is_commit(commit)))
        .ok_or_else(|| {
            Error::invalid(format!("{latest}: the server does not answer as the hub"))
        })?;
    let folder = repository.join("snapshots").join(&commit);
    let get = |file: &str| {
        let path = folder.join(file);
        if path.exists() {
            return Ok(true);
        }
        match client.download(&url(&commit, file), &path, check(file), progress) {
            Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => Ok(false),
            outcome => outcome.map(|()| true).map_err(|error| error.to_string()),
        }
    };
    Checkpoint::gather(&folder, get).map_err(Error::invalid)?;
    let refs = repository.join("refs");
    std::fs::create_dir_all(&refs).map_err(|cause| Error::io(refs.display(), cause))?;
    AtomicFile::write_whole(&refs.join("main"), commit.as_bytes())?;
    Ok(folder)
}
