mod tables;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use entydig::corpus::Corpus;
use entydig::eval::Comparison;
use entydig::experts::Experts;
use entydig::formats::Format;
use entydig::formats::corpus::Reader;
use entydig::io::AtomicFile;
use entydig::{Method, Model, Tagger};

use crate::common::{ModelChoice, one_of, say, svg_file, to_stdout};
use crate::tag::MethodOptions;

/// Measure methods on sense-annotated corpora, or similarity against people's judgements
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig eval dev.jsonl --method first,ppr,auto
  entydig eval saldoe.xml swefn.xml Eukalyptus_Blogg.xml --chart accuracy.svg
  entydig eval senseval-test.xml --key test.key --mapping senses.tsv --method first,svm
  entydig eval gold.conllu --raw --json")]
pub struct Args {
    #[command(flatten)]
    corpora: Corpora,
    /// The methods to compare
    #[arg(long, default_value = "first,auto", value_delimiter = ',', value_parser = one_of(Method::ALL), ignore_case = true)]
    method: Vec<Method>,
    /// The method that the others are tested against [default: first, or else the first named]
    #[arg(long, value_name = "METHOD", value_parser = one_of(Method::ALL), ignore_case = true)]
    baseline: Option<Method>,
    /// Use the bare text alone: find tokens, lemmas and tags too
    #[arg(long)]
    raw: bool,
    /// Write JSON, with proportions from 0 to 1 and a test of each pair of methods
    #[arg(long)]
    json: bool,
    /// Also draw the accuracies, as SVG
    #[arg(long, value_name = "FILE", value_parser = svg_file())]
    chart: Option<PathBuf>,
    #[command(flatten)]
    model: ModelChoice,
    #[command(flatten)]
    tuning: MethodOptions,
    #[command(flatten)]
    similarity: crate::similarity::Measures,
}

/// Sense-annotated corpora named on the command line.
#[derive(clap::Args)]
pub struct Corpora {
    /// Corpora with gold senses: JSON Lines, CoNLL-U, Sparv's XML, VRT, Eukalyptus, SALDO's or
    /// SweFN's examples, a Senseval lexical sample, Raganato's XML or SemCor
    #[arg(required = true, value_name = "CORPUS")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: CorpusOptions,
}

impl Corpora {
    pub fn read(&self, model: &Model) -> Result<Vec<Corpus>> {
        self.paths.iter().map(|path| self.reading.read(path, model)).collect()
    }
}

#[derive(clap::Args)]
pub struct CorpusOptions {
    /// The corpora's format [default: by extension, and for XML by its elements]
    #[arg(long, value_parser = one_of(Format::ALL), ignore_case = true)]
    format: Option<Format>,
    /// A Senseval sample's answers [default: the .key file beside it, or its own]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// A table from a Senseval sample's senses to the lexicon's
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
}

impl CorpusOptions {
    pub fn read(&self, path: &Path, model: &Model) -> Result<Corpus> {
        let mut reader = Reader::default();
        (reader.format, reader.model) = (self.format, Some(model));
        (reader.key, reader.mapping) = (self.key.clone(), self.mapping.clone());
        let (corpus, left_out) = reader.read(path)?;
        if left_out > 0 {
            say(format_args!(
                "{}: left out {left_out} that are not content words with a known sense among two or more",
                path.display()
            ));
        }
        Ok(corpus)
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.similarity.is_asked_for(&self.corpora.paths) {
            ensure!(self.chart.is_none(), "--chart draws the accuracy of tagging, not similarity");
            return self.similarity.evaluate(&self.corpora.paths, self.model.load()?, self.json);
        }
        let mut methods = Vec::new();
        for method in self.method.iter().chain(&self.baseline) {
            methods.extend((!methods.contains(method)).then_some(*method));
        }
        ensure!(!methods.is_empty(), "name a method");
        let first = methods.contains(&Method::First).then_some(Method::First);
        let baseline = self.baseline.or(first).unwrap_or(methods[0]);
        let model = self.model.load()?;
        let tagger = |&method| Tagger::new(model.clone(), method, self.tuning.options());
        let taggers: Vec<_> = methods.iter().map(tagger).collect::<Result<_, _>>()?;
        let mut corpora = self.corpora.read(&model)?;
        if methods.contains(&Method::Svm) {
            let experts = Experts::open(&model)?;
            corpora.iter().filter_map(|corpus| experts.overlap(corpus)).for_each(say);
        }
        if self.raw {
            corpora = corpora.iter().map(Corpus::raw).collect();
        }
        let comparison = Comparison::run(&corpora, &taggers)?;
        if let Some(path) = &self.chart {
            AtomicFile::write_whole(path, comparison.chart().bars()?.as_bytes())?;
        }
        to_stdout(|out| {
            if self.json {
                let all = Vec::from_iter(comparison.0.iter().flatten());
                return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&all)?)?);
            }
            tables::details(&comparison, out)?;
            if methods.len() * corpora.len() > 1 {
                tables::corpora_by_methods(&comparison, baseline.name(), out)?;
            }
            Ok(())
        })
    }
}
