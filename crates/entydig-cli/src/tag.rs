use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, bail};
use entydig::formats::tagging::{Conversion, Pipeline, Totals};
use entydig::formats::{Format, Labels};
use entydig::io::Input;
use entydig::{Method, Options, Tagger};
use indicatif::HumanCount;

use crate::common::{ModelChoice, Output, Threads, one_of, open, probability, progress, say};

/// Tag text with word senses
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig tag --text \"Han spelar i ett band.\"
  entydig tag corpus.txt.gz -o corpus.conllu
  entydig tag parsed.conllu --explain --threshold 0.8")]
pub struct Args {
    /// Files to tag, plain or compressed [default: standard input]
    files: Vec<PathBuf>,
    /// Tag this text
    #[arg(long, conflicts_with = "files", allow_hyphen_values = true)]
    text: Option<String>,
    /// The input's format [default: by its extension, or text]
    #[arg(long, value_parser = one_of(Format::ALL), ignore_case = true)]
    format: Option<Format>,
    /// The output's format [default: by the extension of -o, or the input's own; for text, conllu,
    /// or a readable view on a terminal]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(Format::ALL), ignore_case = true)]
    to: Option<Format>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    model: ModelChoice,
    /// How senses are ranked
    #[arg(long, default_value = "auto", value_parser = one_of(Method::ALL), ignore_case = true)]
    method: Method,
    #[command(flatten)]
    tuning: MethodOptions,
    /// Show the words that decided each choice
    #[arg(long)]
    explain: bool,
    /// Keep the senses that CoNLL-U input has, and let them inform their neighbours
    #[arg(long)]
    pin: bool,
    /// Skip and count records that cannot be read
    #[arg(long)]
    skip_bad: bool,
    #[command(flatten)]
    threads: Threads,
}

/// Options that change which sense is chosen.
#[derive(clap::Args)]
pub struct MethodOptions {
    /// Leave a word untagged if its best sense is less probable than this
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    threshold: f32,
    /// Tokens of context to each side [default: the method's own]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=1000))]
    window: Option<u16>,
    /// The seed of the method random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl MethodOptions {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.threshold, options.seed) = (self.threshold, self.seed);
        options.window = self.window.map(usize::from);
        options
    }
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        if self.files.is_empty() {
            if self.text.is_none() && std::io::stdin().is_terminal() {
                say("Type or paste text, and end with Ctrl-D.");
            }
            self.files.push("-".into());
        }
        let mut options = self.tuning.options();
        options.explain = self.explain;
        let tagger = Tagger::new(self.model.load()?, self.method, options)?;
        let format = |path: &PathBuf| self.format.or(Format::of_path(path)).unwrap_or(Format::Text);
        let to = self.to.or_else(|| Format::of_path(self.output.path()?));
        let own = |path| match format(path) {
            Format::Text | Format::Lines if self.output.is_terminal() => Format::Text,
            from => from.default_output(),
        };
        if to.is_none() && self.files.iter().any(|path| own(path) != own(&self.files[0])) {
            bail!("the files have different formats; choose one for the output with --to");
        }
        let labels = if self.pin { Labels::Pin } else { Labels::Ignore };
        let (mut pipeline, bar) = (Pipeline::new(&tagger, self.threads.count()), progress());
        let report = |totals: &Totals| {
            if !self.output.is_terminal() && !bar.is_hidden() && bar.elapsed().as_millis() > 500 {
                let rate = HumanCount((totals.tokens as f64 / bar.elapsed().as_secs_f64()) as u64);
                bar.set_message(format!("{} tokens, {rate} a second", HumanCount(totals.tokens)));
            }
        };
        self.output.write(|out| {
            self.files.iter().try_for_each(|path| {
                let input = self
                    .text
                    .as_ref()
                    .map_or_else(|| open(path), |t| Ok(Input::text("--text", t)))?;
                let (from, to) = (format(path), to.unwrap_or(own(path)));
                Ok(pipeline.run(
                    input,
                    Conversion { from, to, labels, skip_bad: self.skip_bad },
                    out,
                    &report,
                )?)
            })
        })?;
        bar.finish_and_clear();
        if let Some(first) = pipeline.totals.first_skipped {
            say(format_args!(
                "Skipped {} of the records. The first: {first}",
                pipeline.totals.skipped
            ));
        }
        if self.model.model.is_none() && !tagger.lexicon().complete {
            say(
                "The embedded model knows the commonest ambiguous words; `entydig setup` adds all of SALDO, compounds and word vectors.",
            );
        }
        Ok(())
    }
}
