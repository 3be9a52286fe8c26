use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use entydig::eval::Estimate;
use entydig_thesaurus::evaluation::{Report, Study};

use crate::common::{ModelChoice, say, to_stdout, write_table};
use crate::link::read;

/// Print a thesaurus's ambiguity and, given gold links, each method's accuracy
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig thesaurus tables thesaurus.tsv --gold gold.tsv")]
pub struct Args {
    /// The thesaurus to study
    thesaurus: PathBuf,
    /// A table of some of its entries, with the right senses in the column sense
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// Write JSON, with proportions from 0 to 1
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let gold = self.gold.as_deref().map(read).transpose()?;
        let study = Study::new(self.model.load()?, read(&self.thesaurus)?, gold.as_ref())?;
        let report = study.report()?;
        report.notes.iter().for_each(say);
        to_stdout(|out| match self.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?),
            false => Ok(write_report(&report, out)?),
        })
    }
}

pub fn percent(estimate: &Estimate) -> String {
    if estimate.n == 0 { "–".into() } else { format!("{:.1}", 100.0 * estimate.value) }
}

pub fn interval(estimate: &Estimate) -> String {
    format!("{} ({:.1}–{:.1})", percent(estimate), 100.0 * estimate.low, 100.0 * estimate.high)
}

pub fn header(names: &[&str]) -> Vec<Vec<String>> {
    vec![names.iter().map(|&name| name.to_owned()).collect()]
}

fn write_report(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut table = header(&["senses", "words", "entries", "gold entries"]);
    let cells = report.ambiguity.iter().map(|r| [r.senses, r.words, r.entries, r.gold_entries]);
    table.extend(cells.map(|row| row.map(|count| count.to_string()).into()));
    write_table(out, 0, &table)?;

    let (sharing, mut table) = (&report.sharing, header(&["across classes", "%", "of"]));
    for (name, share) in [
        ("unambiguous senses that are in several classes", &sharing.overlap),
        ("ambiguous words with one sense in all their classes, as linked", &sharing.linked),
        ("the same, in the gold entries", &sharing.gold),
    ] {
        table.push(vec![name.into(), percent(share), share.n.to_string()]);
    }
    writeln!(out)?;
    write_table(out, 1, &table)?;
    if report.accuracy.is_empty() {
        return Ok(());
    }

    let mut table = header(&["method", "accuracy (95%)", "surer half", "calibration"]);
    let share = |count: usize| 100.0 * count as f64 / report.random.n as f64;
    let groups = &report.gold_entries;
    table[0].extend(groups.iter().map(|(pos, &count)| format!("{pos} ({:.1}%)", share(count))));
    table.push(vec!["random".into(), interval(&report.random)]);
    for row in &report.accuracy {
        let (all, half) = (&row.summary.accuracy, &row.summary.confident_half);
        let calibration = format!("{:.3}", row.summary.calibration_error);
        let cells = [row.method.clone(), interval(all), percent(half), calibration];
        table.push(cells.into_iter().chain(row.summary.by_pos.values().map(percent)).collect());
    }
    writeln!(out)?;
    write_table(out, 1, &table)
}
