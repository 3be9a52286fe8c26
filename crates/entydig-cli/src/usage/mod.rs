//! What `concordance` and `frequencies` share.

pub mod concordance;
pub mod frequencies;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use entydig::formats::occurrences::{self, Event, Query};
use entydig::formats::{Columns, Format, folder};

use crate::common::{Output, one_of, probability, threads};

#[derive(clap::Args)]
pub struct Search {
    /// A sense id, or a lemma for all its senses; several are joined by commas
    #[arg(value_name = "SENSE")]
    words: String,
    /// Tagged files or folders: CoNLL-U, JSON Lines, Sparv's XML or VRT; - is standard input
    #[arg(required = true, value_name = "CORPUS")]
    paths: Vec<PathBuf>,
    /// Their format [default: by extension, and conllu for standard input]
    #[arg(long, value_parser = one_of(Format::ALL), ignore_case = true)]
    format: Option<Format>,
    /// The names of VRT's columns [default: from its header, or senses in the last]
    #[arg(long, value_name = "NAMES")]
    columns: Option<Columns>,
    /// Pass over senses that are less probable than this
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    threshold: f32,
    /// The output's format [default: by the extension of -o, or text]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(Style::ALL), ignore_case = true)]
    to: Option<Style>,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Text,
    /// With this separator.
    Table(u8),
    Jsonl,
}

impl Style {
    const ALL: &[(Self, &str)] = &[
        (Self::Text, "text"),
        (Self::Table(b'\t'), "tsv"),
        (Self::Table(b','), "csv"),
        (Self::Jsonl, "jsonl"),
    ];
}

/// Writes a row of a table in which no text can be taken for a formula.
fn write_row(out: &mut dyn Write, separator: u8, cells: &[String]) -> Result<()> {
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.delimiter(separator).buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(
        cells
            .iter()
            .map(|cell| format!("{}{cell}", if entydig::io::is_formula(cell) { "'" } else { "" })),
    )?;
    Ok(out.write_all(&writer.into_inner()?)?)
}

impl Search {
    fn style(&self) -> Style {
        let extension = self.output.extension();
        let named = Style::ALL.iter().find(|entry| entry.1 == extension).map(|entry| entry.0);
        self.to.or(named).unwrap_or(Style::Text)
    }

    fn query(&self, attribute: Option<&str>) -> Query {
        let mut query = Query::new(&Vec::from_iter(self.words.split(',').map(String::from)));
        (query.attribute, query.threshold) = (attribute.map(String::from), self.threshold);
        query.columns = self.columns.unwrap_or_default();
        query
    }

    /// Tells `visit` each file's name and what it has, until that returns false.
    fn run(
        &self,
        query: &Query,
        mut visit: impl FnMut(&str, Option<&str>, Event) -> entydig::Result<bool> + Send,
    ) -> Result<()> {
        ensure!(
            self.to.is_some() || self.output.extension() != "xlsx",
            "this command writes no workbooks; a spreadsheet opens .csv too"
        );
        let mut more = true;
        for file in folder::find(&self.paths, self.format, self.output.path())?.0 {
            let is_piped = file.path == *"-" && self.format.is_none();
            let format = if is_piped { Format::Conllu } else { file.format };
            let (input, name) = (format.open(&file.path)?, file.path.display().to_string());
            occurrences::find(input, format, query, threads(), |value, event| {
                more = visit(&name, value, event)?;
                Ok(more)
            })?;
            if !more {
                break;
            }
        }
        Ok(())
    }
}
