//! Keeping a command's output from replacing its input.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ArgMatches;

pub const STDOUT: &str = "/dev/stdout";

/// Fails if both paths lead to one regular file.
pub fn keep_apart(output: &Path, input: &Path) -> Result<()> {
    let input = if input == "-" { Path::new("/dev/stdin") } else { input };
    let real = |path: &Path| path.canonicalize().ok().filter(|path| path.is_file());
    if let Some(file) = real(output) {
        ensure!(
            real(input).as_ref() != Some(&file),
            "{} is input too; choose another file for the output",
            file.display()
        );
    }
    Ok(())
}

/// Compares each file that a command line writes with the others that it names.
pub fn check(mut matches: &ArgMatches) -> Result<()> {
    let mut command = "";
    while let Some(inner) = matches.subcommand() {
        (command, matches) = inner;
    }
    let is_output = |id: &str| {
        matches!((command, id), (_, "output" | "chart" | "export") | ("words", "contexts"))
    };
    let has = |id: &str| matches.ids().any(|known| known.as_str() == id);
    let is_enlarged = matches!(matches.try_get_one::<bool>("enlarge"), Ok(Some(true)));
    // These write back all that they read. `tag` knows when it does, and asks for itself.
    let updated = match command {
        "tag" => "files",
        "link" if !has("to") => "thesaurus",
        "suggest" if is_enlarged && !has("to") => "thesaurus",
        _ => "",
    };
    let mut paths = Vec::new();
    for id in matches.ids().map(|id| id.as_str()) {
        let values = matches.try_get_many::<PathBuf>(id).into_iter().flatten().flatten();
        paths.extend(values.map(|path| (id, path)));
    }
    let outputs = paths.iter().filter(|path| is_output(path.0)).map(|path| path.1);
    if let [one, other] = Vec::from_iter(outputs)[..] {
        let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let is_device = one.exists() && !one.is_file();
        ensure!(is_device || whole(one) != whole(other), "{} is named twice", one.display());
    }
    for (id, input) in paths.iter().filter(|path| !is_output(path.0)) {
        keep_apart(Path::new(STDOUT), input)?;
        for (_, output) in paths.iter().filter(|path| is_output(path.0) && *id != updated) {
            keep_apart(output, input)?;
        }
    }
    Ok(())
}
