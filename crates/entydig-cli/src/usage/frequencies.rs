use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use entydig::frequencies::{Frequencies, Measure};
use entydig::io::AtomicFile;
use serde_json::json;

use super::{Search, Style, write_row};
use crate::common::{one_of, say, svg_file, write_table};

/// Count senses in a tagged corpus, by file or by an attribute such as year
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig frequencies fil tagged/
  entydig frequencies mus corpus.vrt --by year --measure share --chart mus.svg
  entydig frequencies mus..2,fil..4 corpus.xml --by text:date --cut 7 -o months.csv")]
pub struct Args {
    #[command(flatten)]
    search: Search,
    /// file, or an attribute of the texts. A missing year is taken from the date
    #[arg(long, value_name = "ATTRIBUTE", default_value = "file")]
    by: String,
    /// Group by this many characters of the value: 3 for the decade of a year
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    cut: Option<u16>,
    /// What to show [default: count in the table, and per-million in the chart]
    #[arg(long, value_parser = one_of(Measure::ALL), ignore_case = true)]
    measure: Option<Measure>,
    /// Also draw the commonest senses, as SVG
    #[arg(long, value_name = "FILE", value_parser = svg_file())]
    chart: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { search, by, .. } = &self;
        let attribute = Some(by.as_str()).filter(|&by| by != "file");
        let (mut frequencies, mut grouped) = (Frequencies::default(), attribute.is_none());
        search.run(&search.query(attribute), |file, value, event| {
            let group = if attribute.is_some() { value } else { Some(file) };
            grouped |= group.is_some();
            let group = group.map(|group| {
                let end = self.cut.and_then(|cut| group.char_indices().nth(cut.into()));
                end.map_or(group, |end| &group[..end.0])
            });
            frequencies.add(group.unwrap_or(Frequencies::NO_GROUP), event);
            Ok(true)
        })?;
        ensure!(grouped, "no text in the corpus has the attribute {by}");
        if frequencies.senses().is_empty() {
            say(format_args!("{} does not occur.", search.words));
        }
        if let Some(path) = &self.chart {
            let measure = self.measure.unwrap_or(Measure::PerMillion);
            let svg = frequencies.chart(&format!("{} by {by}", search.words), measure)?;
            AtomicFile::write_whole(path, svg.as_bytes())?;
        }
        search.output.write(|out| self.write(&frequencies, out))
    }

    fn write(&self, frequencies: &Frequencies, out: &mut dyn Write) -> Result<()> {
        let (senses, measure) = (frequencies.senses(), self.measure.unwrap_or(Measure::Count));
        let decimals = usize::from(measure != Measure::Count);
        let header = [self.by.as_str(), "tokens"].into_iter().chain(senses.iter().copied());
        let mut rows = vec![Vec::from_iter(header.map(String::from))];
        for (name, counts) in frequencies.groups() {
            let values = senses.iter().map(|s| format!("{:.decimals$}", measure.of(s, counts)));
            let start = [name.replace(char::is_control, " "), counts.tokens.to_string()];
            rows.push(start.into_iter().chain(values).collect());
        }
        match self.search.style() {
            Style::Text => Ok(write_table(out, 1, &rows)?),
            Style::Table(separator) => {
                rows.iter().try_for_each(|row| write_row(out, separator, row))
            }
            Style::Jsonl => frequencies.groups().iter().try_for_each(|(name, counts)| {
                let row = json!({"group": name, "tokens": counts.tokens, "senses": counts.senses});
                Ok(writeln!(out, "{row}")?)
            }),
        }
    }
}
