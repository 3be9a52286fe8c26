use std::path::PathBuf;

use anyhow::Result;
use entydig_thesaurus::suggest::held_out;

use super::tables::{header, interval, percent};
use crate::common::{ModelChoice, to_stdout, write_table};
use crate::link::read;

/// Measure `suggest`: hide a tenth of the unambiguous lemmas, and look for their classes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig thesaurus holdout thesaurus.tsv --seed 1")]
pub struct Args {
    /// The thesaurus to hide them in
    thesaurus: PathBuf,
    /// The seed that picks the lemmas
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write JSON, with proportions from 0 to 1
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let rows = held_out(self.model.load()?, read(&self.thesaurus)?, self.seed)?;
        let mut table =
            header(&["method", "n", "top 1 (95%)", "top 5 (95%)", "calibration", "paragraph"]);
        table.extend(rows.iter().map(|row| {
            vec![
                row.method.into(),
                row.top_1.n.to_string(),
                interval(&row.top_1),
                interval(&row.top_5),
                format!("{:.3}", row.calibration_error),
                row.paragraph.as_ref().map_or("–".into(), percent),
            ]
        }));
        to_stdout(|out| match self.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string_pretty(&rows)?)?),
            false => Ok(write_table(out, 1, &table)?),
        })
    }
}
