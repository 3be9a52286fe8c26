//! Finding an encoder's files: in a folder, in Hugging Face's cache, or on its hub.

use std::path::{Path, PathBuf};

use entydig_encoder::FILES;

use crate::io::AtomicFile;
use crate::io::download::{Check, Client, Progress};
use crate::{Error, Result};

const HUB: &str = "https://huggingface.co";
/// For each of the [`FILES`].
const CHECKS: [Check; 3] = [is_json, is_json, |first, _| first.get(8) == Some(&b'{')];

fn is_json(first: &[u8], last: &[u8]) -> bool {
    first.trim_ascii().starts_with(b"{") && last.trim_ascii().ends_with(b"}")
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
    (path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub"))))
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

/// The folder with the encoder's files. The network is used only if the cache lacks them.
pub fn folder(name: &str, progress: Progress) -> Result<PathBuf> {
    let wanted = FILES.join(", ");
    if Path::new(name).is_dir() {
        return match FILES.iter().find(|file| !Path::new(name).join(file).exists()) {
            Some(file) => Err(Error::invalid(format!(
                "{name} lacks {file}; an encoder's folder has {wanted}, as Transformers' \
                 save_pretrained writes them"
            ))),
            None => Ok(name.into()),
        };
    }
    if !is_hub_name(name) || Path::new(name).exists() {
        return Err(Error::invalid(format!(
            "{name:?} is no encoder: name a folder with {wanted}, or a model on the Hugging Face hub"
        )));
    }
    let repository = cache()?.join(format!("models--{}", name.replace('/', "--")));
    let known = std::fs::read_to_string(repository.join("refs/main")).ok();
    let cached = known.map(|commit| repository.join("snapshots").join(commit.trim()));
    if let Some(folder) = cached.filter(|folder| FILES.iter().all(|f| folder.join(f).exists())) {
        return Ok(folder);
    }
    fetch(name, &repository, progress).map_err(|cause| {
        Error::invalid(format!(
            "cannot get the encoder {name}: {cause}\nPut {wanted} from {HUB}/{name} in a folder, \
             and name that with --encoder."
        ))
    })
}

fn fetch(name: &str, repository: &Path, progress: Progress) -> Result<PathBuf> {
    let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
    if variable("HF_HUB_OFFLINE").is_some_and(is_on) {
        return Err(Error::invalid("it is not in the cache, and HF_HUB_OFFLINE is set"));
    }
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| HUB.into());
    let url =
        |revision, file| format!("{}/{name}/resolve/{revision}/{file}", hub.trim_end_matches('/'));
    let client = Client::new(variable("HF_TOKEN"));
    // All files must be of one commit, whatever happens on the hub meanwhile.
    let latest = url("main", FILES[0]);
    let commit = (client.header(&latest, "x-repo-commit")?.filter(|commit| is_commit(commit)))
        .ok_or_else(|| {
            Error::invalid(format!("{latest}: the server does not answer as the hub"))
        })?;
    let folder = repository.join("snapshots").join(&commit);
    for (file, check) in FILES.into_iter().zip(CHECKS).filter(|f| !folder.join(f.0).exists()) {
        client.download(&url(&commit, file), &folder.join(file), check, progress)?;
    }
    let refs = repository.join("refs");
    std::fs::create_dir_all(&refs).map_err(|cause| Error::io(refs.display(), cause))?;
    AtomicFile::write_whole(&refs.join("main"), commit.as_bytes())?;
    Ok(folder)
}
