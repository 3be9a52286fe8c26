use std::path::PathBuf;

use anyhow::{Result, bail};
use entydig::Model;
use entydig_thesaurus::similarity::{Agreement, Judgements, Measure, Similarity};
use entydig_thesaurus::{Hierarchy, LinkOptions, Linker};
use serde_json::json;

use crate::common::{ModelChoice, one_of, open, to_stdout, write_table};
use crate::link::read;
use crate::thesaurus::tables::header;

/// Tell how alike two words or senses are
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig similarity fil yoghurt
  entydig similarity fil..4 dator --thesaurus linked.tsv
  entydig eval supersim.tsv swesat.jsonl --thesaurus linked.tsv")]
pub struct Args {
    /// Two words or sense ids
    #[arg(value_name = "WORD", num_args = 2, required = true, action = clap::ArgAction::Set)]
    words: Vec<String>,
    /// Write JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelChoice,
    #[command(flatten)]
    measures: Measures,
}

/// How similarity is measured.
#[derive(clap::Args)]
#[command(next_help_heading = "Similarity")]
pub struct Measures {
    /// The measures of similarity [default: all that there is data for]
    #[arg(long, value_delimiter = ',', value_parser = one_of(Measure::ALL), ignore_case = true)]
    measure: Vec<Measure>,
    /// The thesaurus that distance is measured in, linked or not
    #[arg(long, value_name = "FILE")]
    thesaurus: Option<PathBuf>,
    /// Roget's upper levels (roget_hierarchy.xml), for a thesaurus that names its heads
    #[arg(long, value_name = "FILE", requires = "thesaurus")]
    hierarchy: Option<PathBuf>,
}

impl Measures {
    fn load(&self, model: Model) -> Result<(Similarity, Vec<Measure>)> {
        let mut similarity = Similarity::new(model.clone())?;
        if let Some(path) = &self.thesaurus {
            let hierarchy = self.hierarchy.as_deref().map(Hierarchy::open).transpose()?;
            let linker = Linker::new(model, read(path)?, &LinkOptions::default())?;
            similarity = similarity.with_thesaurus(&linker, &hierarchy.unwrap_or_default());
        }
        self.measure.iter().try_for_each(|&measure| similarity.check(measure))?;
        let measures =
            if self.measure.is_empty() { similarity.measures() } else { self.measure.clone() };
        Ok((similarity, measures))
    }

    /// Whether `eval` has been given these options, or files of people's judgements.
    pub fn is_asked_for(&self, paths: &[PathBuf]) -> bool {
        !self.measure.is_empty()
            || self.thesaurus.is_some()
            || paths.iter().all(|path| Judgements::is_in(path))
    }

    /// What `eval` does with files of people's judgements.
    pub fn evaluate(&self, paths: &[PathBuf], model: Model, as_json: bool) -> Result<()> {
        let (similarity, measures) = self.load(model)?;
        let mut table =
            header(&["file", "measure", "statistic", "n", "covered", "on all", "on covered"]);
        let mut rows = Vec::new();
        for path in paths {
            let judgements = Judgements::read(open(path)?)?;
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            for agreement in measures.iter().map(|&m| judgements.agreement(&similarity, m)) {
                let Agreement { measure, statistic, items, covered, on_all, on_covered } =
                    agreement;
                let shown = |value: Option<f64>| value.map_or("–".into(), |v| format!("{v:.3}"));
                let names = [&*file, measure, statistic].map(String::from).into_iter();
                let counts = [items, covered].map(|count| count.to_string());
                table.push(names.chain(counts).chain([on_all, on_covered].map(shown)).collect());
                let mut row = json!(agreement);
                row["file"] = json!(file);
                rows.push(row);
            }
        }
        to_stdout(|out| match as_json {
            true => Ok(writeln!(out, "{:#}", json!(rows))?),
            false => Ok(write_table(out, 3, &table)?),
        })
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (similarity, measures) = self.measures.load(self.model.load()?)?;
        let (a, b) = (&self.words[0], &self.words[1]);
        let found =
            Vec::from_iter(measures.iter().map(|&m| (m.name(), similarity.between(a, b, m))));
        if found.iter().all(|found| found.1.is_none()) {
            let unknown = measures.iter().all(|&m| similarity.between(a, a, m).is_none());
            bail!("found no sense of {:?} to compare", if unknown { a } else { b });
        }
        let mut table = header(&["measure", "likest senses", "similarity"]);
        table.extend(found.iter().map(|(name, likeness)| match likeness {
            Some(own) => {
                vec![name.to_string(), own.senses.join(" "), format!("{:.3}", own.similarity)]
            }
            None => vec![name.to_string(), String::new(), "–".into()],
        }));
        let by_name = std::collections::BTreeMap::from_iter(found);
        to_stdout(|out| match self.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string_pretty(&by_name)?)?),
            false => Ok(write_table(out, 2, &table)?),
        })
    }
}
