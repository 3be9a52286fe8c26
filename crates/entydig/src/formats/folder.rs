//! Tagging many files into a folder, in a way that can be stopped and taken up again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use walkdir::WalkDir;

use super::Format;
use super::tagging::{Conversion, Pipeline, Totals};
use crate::io::{OutputFile, extension, in_order, without_compression};
use crate::store::key;
use crate::{Error, Result};

/// Lists what is finished, a key on each line, and is locked while a run lasts.
const JOURNAL: &str = ".entydig-done";
/// Part of each key, so that a journal of another layout only causes work to be done again.
const JOURNAL_VERSION: u32 = 1;
/// Files under this many bytes are tagged side by side, each on one thread.
const SMALL: u64 = 1 << 20;

/// A file to read.
#[derive(Clone, Debug)]
pub struct Found {
    pub path: PathBuf,
    /// Its path under the folder that was named, or its name.
    pub relative: PathBuf,
    pub format: Format,
}

/// The named files and those under the named folders, in a fixed order, and the number passed over.
/// In a folder, hidden files and `except` are left out, and without `format` so are files whose
/// extension is neither `txt` nor a format's.
pub fn find(
    paths: &[PathBuf],
    format: Option<Format>,
    except: Option<&Path>,
) -> Result<(Vec<Found>, usize)> {
    let (mut found, mut passed) = (Vec::new(), 0);
    let except = except.and_then(|path| path.canonicalize().ok());
    for root in paths {
        let told = |path: &Path| format.or(Format::of_path(path));
        if !root.is_dir() {
            let relative = root.file_name().unwrap_or_default().into();
            found.push(Found {
                path: root.clone(),
                relative,
                format: told(root).unwrap_or(Format::Text),
            });
            continue;
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            let may_be_excepted =
                except.as_ref().and_then(|path| path.file_name()) == Some(entry.file_name());
            entry.depth() == 0
                || !(is_hidden(entry.path())
                    || (may_be_excepted && entry.path().canonicalize().ok() == except))
        };
        let before = found.len();
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            // An editor's lock file is a hidden link that leads nowhere.
            if entry.as_ref().is_err_and(|e| e.depth() > 0 && e.path().is_some_and(is_hidden)) {
                continue;
            }
            let entry = entry.map_err(|error| Error::io(root.display(), error.into()))?;
            let (path, is_file) = (entry.path(), entry.file_type().is_file());
            let format = told(path).or((extension(path) == "txt").then_some(Format::Text));
            match format.filter(|&format| is_file && format != Format::Key) {
                Some(format) => {
                    let relative = path.strip_prefix(root).unwrap_or(path).into();
                    found.push(Found { path: path.into(), relative, format });
                }
                None => passed += usize::from(is_file),
            }
        }
        if found.len() == before {
            return Err(Error::invalid(format!(
                "{} has no files with a known extension; name their format with --format",
                root.display()
            )));
        }
    }
    Ok((found, passed))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// One file to tag.
pub struct Task {
    source: PathBuf,
    target: PathBuf,
    relative: PathBuf,
    conversion: Conversion,
}

impl Task {
    /// The result gets the source's place under `folder`, and its format's extension. `compression`
    /// is an extension, or empty for none; by default it is the source's.
    pub fn new(
        file: &Found,
        folder: &Path,
        conversion: Conversion,
        compression: Option<&str>,
    ) -> Self {
        let mut name = without_compression(&file.relative).to_owned();
        let own = file
            .relative
            .extension()
            .filter(|_| Some(name.as_os_str()) != file.relative.file_name());
        if conversion.to != conversion.from {
            // In `1999.12`, what follows the dot is part of the name.
            let is_typed = Format::of_path(&name).is_some() || extension(&name) == "txt";
            if is_typed {
                name.set_extension(conversion.to.extension())
            } else {
                name.add_extension(conversion.to.extension())
            };
        }
        name.add_extension(compression.map(AsRef::as_ref).or(own).unwrap_or_default());
        let relative = file.relative.with_file_name(name);
        Self { source: file.path.clone(), target: folder.join(&relative), relative, conversion }
    }

    /// What a finished task is known by. It changes with either file, and with the settings.
    fn key(&self, source: &fs::Metadata, settings: &str) -> Option<u64> {
        let about = |file: &fs::Metadata| (file.len(), file.modified().ok());
        let files = [about(source), about(&fs::metadata(&self.target).ok()?)];
        Some(key(&format!(
            "{JOURNAL_VERSION} {:?} {:?} {files:?} {settings}",
            self.relative, self.conversion
        )))
    }

    fn run(&self, pipeline: &mut Pipeline, progress: &(dyn Fn(&Totals) + Sync)) -> Result<()> {
        let input = self.conversion.from.open(&self.source)?;
        let folder = self.target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder).map_err(|cause| Error::io(folder.display(), cause))?;
        let mut out = OutputFile::create(&self.target)?;
        pipeline.restart_numbers();
        pipeline.run(input, self.conversion, &mut out, progress).map_err(|error| match error {
            Error::Io { file, cause } if file == "output" => {
                Error::io(self.target.display(), cause)
            }
            error => error,
        })?;
        out.commit()
    }
}

/// How a run went.
#[derive(Debug, Default)]
pub struct Report {
    pub tagged: usize,
    /// The files that an earlier run finished.
    pub kept: usize,
    /// One for each file that could not be tagged. The others are not held up.
    pub failures: Vec<Error>,
}

fn check_targets(tasks: &[Task]) -> Result<()> {
    let sources =
        HashSet::<_>::from_iter(tasks.iter().filter_map(|t| t.source.canonicalize().ok()));
    let mut targets = HashMap::new();
    for Task { source, target, .. } in tasks {
        if target.canonicalize().is_ok_and(|target| sources.contains(&target)) {
            let target = target.display();
            return Err(Error::invalid(format!(
                "{target} is input too; choose another folder for the output"
            )));
        }
        if let Some(other) = targets.insert(target, source) {
            let (other, source, target) = (other.display(), source.display(), target.display());
            return Err(Error::invalid(format!("{other} and {source} would both become {target}")));
        }
    }
    Ok(())
}

/// Locks the folder's journal, and reads its keys.
fn open_journal(folder: &Path) -> io::Result<(File, HashSet<u64>)> {
    fs::create_dir_all(folder)?;
    let mut file =
        File::options().read(true).append(true).create(true).open(folder.join(JOURNAL))?;
    // Some network file systems have no locks; only a lock that is held stops us.
    if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
        return Err(io::Error::other("another run is tagging into this folder"));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok((file, text.lines().filter_map(|line| u64::from_str_radix(line, 16).ok()).collect()))
}

/// Does the tasks that no earlier run into `folder` has finished with the same input and settings,
/// or all with `again`. `progress` hears how many are done, and how many there are.
pub fn tag(
    pipeline: &mut Pipeline,
    tasks: &[Task],
    folder: &Path,
    again: bool,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Report> {
    check_targets(tasks)?;
    let failed = |cause| Error::io(folder.display(), cause);
    let ((journal, done), settings) = (open_journal(folder).map_err(failed)?, pipeline.settings());
    let (mut report, mut pending) = (Report::default(), Vec::new());
    for task in tasks {
        match fs::metadata(&task.source) {
            Ok(source)
                if !again && task.key(&source, &settings).is_some_and(|k| done.contains(&k)) =>
            {
                report.kept += 1;
            }
            Ok(source) => pending.push((task, source)),
            Err(cause) => report.failures.push(Error::io(task.source.display(), cause)),
        }
    }
    let journal = Mutex::new(journal);
    let work = |pipeline: &mut Pipeline,
                (task, source): &(&Task, fs::Metadata),
                tick: &(dyn Fn(&Totals) + Sync)| {
        task.run(pipeline, tick)?;
        // The line break comes first, so that a line cut short by a kill spoils no other.
        let line = format!("\n{:016x}", task.key(source, &settings).unwrap_or_default());
        let mut journal = journal.lock().unwrap_or_else(PoisonError::into_inner);
        journal.write_all(line.as_bytes()).map_err(failed)
    };
    let count = |report: &Report| report.kept + report.tagged + report.failures.len();
    let note = |report: &mut Report, outcome: Result<()>| {
        report.tagged += usize::from(outcome.is_ok());
        report.failures.extend(outcome.err());
        progress(count(report), tasks.len());
    };
    let (small, large): (Vec<_>, Vec<_>) =
        pending.iter().partition(|entry| entry.1.len() < SMALL && pending.len() > 1);
    let mut small = small.into_iter();
    pipeline.apart(|singles| {
        let sink = |outcome| {
            note(&mut report, outcome);
            Ok(())
        };
        in_order(
            singles,
            || Ok(small.next()),
            |single, entry| Ok(work(single, entry, &|_| {})),
            sink,
        )
    })?;
    for entry in large {
        let so_far = count(&report);
        note(&mut report, work(pipeline, entry, &|_| progress(so_far, tasks.len())));
    }
    Ok(report)
}
