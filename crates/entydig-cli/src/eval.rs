use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use entydig::eval::{Corpus, Estimate, Summary};
use entydig::formats::{Format, corpus};
use entydig::{Method, Tagger};
use serde::Serialize;

use crate::common::{ModelChoice, one_of, to_stdout, write_table};
use crate::tag::MethodOptions;

/// Measure methods on sense-annotated corpora
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig eval dev.jsonl --method first,ppr,auto
  entydig eval gold.conllu --raw --json")]
pub struct Args {
    #[command(flatten)]
    corpora: Corpora,
    /// The methods to compare
    #[arg(long, default_value = "first,auto", value_delimiter = ',', value_parser = one_of(Method::ALL), ignore_case = true)]
    method: Vec<Method>,
    /// Use the bare text alone: find tokens, lemmas and tags too
    #[arg(long)]
    raw: bool,
    /// Write JSON, with proportions from 0 to 1
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelChoice,
    #[command(flatten)]
    tuning: MethodOptions,
}

/// Sense-annotated corpora named on the command line.
#[derive(clap::Args)]
pub struct Corpora {
    /// Corpora with gold senses
    #[arg(required = true, value_name = "CORPUS")]
    paths: Vec<PathBuf>,
    /// Their format [default: by extension]
    #[arg(long, value_parser = one_of(Format::ALL), ignore_case = true)]
    format: Option<Format>,
}

impl Corpora {
    pub fn read(&self) -> Result<Vec<Corpus>> {
        Ok(self
            .paths
            .iter()
            .map(|path| corpus::read(path, self.format))
            .collect::<Result<_, _>>()?)
    }
}

#[derive(Serialize)]
struct Row<'a> {
    corpus: &'a str,
    model: &'a str,
    method: &'a str,
    #[serde(flatten)]
    summary: Summary,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (model, mut corpora) = (self.model.load()?, self.corpora.read()?);
        if self.raw {
            corpora = corpora.iter().map(Corpus::raw).collect();
        }
        let tagger = |&method| Tagger::new(model.clone(), method, self.tuning.options());
        let taggers: Vec<_> = self.method.iter().map(tagger).collect::<Result<_, _>>()?;
        let mut rows = Vec::new();
        for corpus in &corpora {
            for tagger in &taggers {
                let summary = Summary::of(&corpus.outcomes(tagger)?);
                rows.push(Row {
                    corpus: &corpus.name,
                    model: &model.name,
                    method: tagger.method().name(),
                    summary,
                });
            }
        }
        to_stdout(|out| match self.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string_pretty(&rows)?)?),
            false => Ok(write_rows(&rows, out)?),
        })
    }
}

fn write_rows(rows: &[Row], out: &mut dyn Write) -> std::io::Result<()> {
    let percent = |value: f64| format!("{:.1}", 100.0 * value);
    let interval =
        |e: &Estimate| format!("{} ({}–{})", percent(e.value), percent(e.low), percent(e.high));
    let tags = std::collections::BTreeSet::from_iter(
        rows.iter().flat_map(|row| row.summary.by_pos.keys().copied()),
    );
    let header =
        ["corpus", "method", "n", "accuracy (95%)", "by sense (95%)", "surer half", "calibration"];
    let mut table = vec![Vec::from_iter(header.iter().chain(&tags).map(|&name| name.to_owned()))];
    for Row { corpus, method, summary, .. } in rows {
        let cells = [
            corpus.to_string(),
            method.to_string(),
            summary.accuracy.n.to_string(),
            interval(&summary.accuracy),
            interval(&summary.sense_average),
            percent(summary.confident_half.value),
            format!("{:.3}", summary.calibration_error),
        ];
        let by_pos = tags
            .iter()
            .map(|tag| summary.by_pos.get(tag).map_or("–".into(), |e| percent(e.value)));
        table.push(cells.into_iter().chain(by_pos).collect());
    }
    write_table(out, 2, &table)
}
