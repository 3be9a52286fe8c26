//! Options and output that several commands share.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use entydig::Model;
use entydig::io::{Input, OutputFile, extension};
use indicatif::{ProgressBar, ProgressStyle};

#[derive(clap::Args)]
pub struct ModelChoice {
    /// embedded, full, or another model's name or path [default: full, once it is set up]
    #[arg(long, env = "ENTYDIG_MODEL", value_name = "NAME")]
    pub model: Option<String>,
}

impl ModelChoice {
    pub fn load(&self) -> Result<Model> {
        Ok(entydig_sv::load(self.model.as_deref())?)
    }
}

/// `--threads` holds for the whole process, as Rayon's pool does.
static THREADS: OnceLock<usize> = OnceLock::new();

pub fn limit_threads(count: usize) -> Result<()> {
    if THREADS.set(count).is_ok() {
        rayon::ThreadPoolBuilder::new().num_threads(count).build_global()?;
    }
    Ok(())
}

pub fn threads() -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    THREADS.get().copied().unwrap_or_else(cores)
}

#[derive(clap::Args)]
pub struct Output {
    /// The file to write, in place of standard output; .gz, .bz2 and .zst compress it
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Output {
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != "-")
    }

    pub fn extension(&self) -> String {
        self.path().map(extension).unwrap_or_default()
    }

    pub fn is_terminal(&self) -> bool {
        self.path().is_none() && io::stdout().is_terminal()
    }

    /// Lets `write` fill the output. A file appears only if that succeeds.
    pub fn write<T>(&self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        let Some(path) = self.path() else { return to_stdout(write) };
        let mut file = OutputFile::create(path)?;
        let result = write(&mut file).map_err(|error| match unnamed_io(&error) {
            Some(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                anyhow!("{}: {cause}", path.display())
            }
            _ => error,
        })?;
        file.commit()?;
        Ok(result)
    }
}

/// A failure to write, by code that has a stream and does not know its name.
pub fn unnamed_io(error: &anyhow::Error) -> Option<&io::Error> {
    match error.downcast_ref() {
        Some(entydig::Error::Io { file, cause }) if file == "output" => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    }
}

pub fn to_stdout<T>(write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    let mut out = BufWriter::new(io::stdout());
    let result = write(&mut out)?;
    out.flush()?;
    Ok(result)
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> Result<Input> {
    Ok(if path == "-" { Input::stdin() } else { Input::open(path)? })
}

/// Writes a line to standard error, which may be closed.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// A line of progress on standard error. It is drawn only on a terminal.
pub fn progress() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} {elapsed:>3} {msg}").expect("a valid template");
    ProgressBar::new_spinner().with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Parses one of the engine's named choices, and lists them in the help.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [(T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|entry| entry.1)).try_map(|name| {
        all.iter()
            .find(|entry| entry.1.eq_ignore_ascii_case(&name))
            .map(|entry| entry.0)
            .ok_or("unknown")
    })
}

/// The name of a chart. Under another picture format's, no program could open it.
pub fn svg_file() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.extension() {
        Some(end) if !end.eq_ignore_ascii_case("svg") => {
            Err("a chart is SVG; end its name in .svg")
        }
        _ => Ok(path),
    })
}

pub fn probability(text: &str) -> Result<f32, &'static str> {
    let number = text.replace(',', ".").parse().ok();
    number.filter(|p| (0.0..=1.0).contains(p)).ok_or("expected a number from 0 to 1")
}

/// Writes rows as aligned columns: the first `left` to the left, and the rest to the right.
pub fn write_table(out: &mut dyn Write, left: usize, rows: &[Vec<String>]) -> io::Result<()> {
    let width = |at: usize| rows.iter().filter_map(|row| Some(row.get(at)?.chars().count())).max();
    // One long cell must not pad every row, and `format!` panics at widths over 65,535.
    let widths = Vec::from_iter((0..).map_while(width).map(|width| width.min(200)));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).enumerate().map(|(at, (cell, &width))| {
            if at < left { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        writeln!(out, "{}", Vec::from_iter(cells).join("  ").trim_end())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_very_long_cell_is_written_whole_and_pads_no_other_much() {
        let rows = ["a".repeat(70_000), "b".into()].map(|name| vec![name, "1".into()]);
        let mut out = Vec::new();
        super::write_table(&mut out, 1, &rows).unwrap();
        assert_eq!(out.len(), 70_004 + 204);
    }
}
