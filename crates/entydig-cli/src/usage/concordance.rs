use std::io::Write;

use anyhow::Result;
use entydig::formats::occurrences::{Event, Occurrence};
use serde::Serialize;

use super::{Search, Style, write_row};
use crate::common::say;

/// Show a sense's occurrences in a tagged corpus, each in its context
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig concordance fil..3 tagged.conllu
  entydig concordance fil tagged/ --threshold 0.9 --sort right --limit 50
  entydig concordance mus..2 corpus.xml.gz --show year -o mus.csv")]
pub struct Args {
    #[command(flatten)]
    search: Search,
    /// Characters of context to each side, within the sentence
    #[arg(long, value_name = "N", default_value_t = 45, value_parser = clap::value_parser!(u16).range(..=10_000))]
    width: u16,
    /// Also show this attribute of the text, such as year or title
    #[arg(long, value_name = "ATTRIBUTE")]
    show: Option<String>,
    /// Sort by the words before or after, or the surest first [default: the corpus's order]
    #[arg(long, value_name = "KEY")]
    sort: Option<Order>,
    /// Show at most this many lines
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Order {
    Left,
    Right,
    Probability,
}

#[derive(Serialize)]
struct Line {
    file: String,
    #[serde(flatten)]
    found: Occurrence,
    #[serde(skip_serializing_if = "Option::is_none")]
    attribute: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut query = self.search.query(self.show.as_deref());
        query.width = self.width.into();
        let (limit, mut count) = (self.limit.unwrap_or(u64::MAX), 0);
        self.search.output.write(|out| {
            if let Style::Table(separator) = self.search.style() {
                let names = ["file", "line", "left", "word", "right", "sense", "probability"];
                let names = names.into_iter().map(String::from).chain(self.show.clone());
                write_row(out, separator, &Vec::from_iter(names))?;
            }
            let (mut lines, mut written) = (Vec::new(), Ok(()));
            self.search.run(&query, |file, value, event| {
                let Event::Occurrence(found) = event else { return Ok(true) };
                let line = Line { file: file.into(), found, attribute: value.map(String::from) };
                count += 1;
                if self.sort.is_some() {
                    lines.push(line);
                    return Ok(true);
                }
                written = self.write(&line, out);
                Ok(written.is_ok() && count < limit)
            })?;
            written?;
            let words = |text: &str| Vec::from_iter(text.split(' ').map(str::to_lowercase));
            match self.sort {
                Some(Order::Left) => lines.sort_by_cached_key(|line| {
                    Vec::from_iter(words(&line.found.left).into_iter().rev())
                }),
                Some(Order::Right) => lines.sort_by_cached_key(|line| words(&line.found.right)),
                _ => lines
                    .sort_by(|a, b| b.found.p.unwrap_or(1.0).total_cmp(&a.found.p.unwrap_or(1.0))),
            }
            lines.iter().take(limit as usize).try_for_each(|line| self.write(line, out))
        })?;
        if count == 0 {
            say(format_args!("{} does not occur.", self.search.words));
        }
        Ok(())
    }

    fn write(&self, whole: &Line, out: &mut dyn Write) -> Result<()> {
        let Line { file, found: Occurrence { line, left, word, right, sense, p }, attribute } =
            whole;
        let (p, value) = (p.map_or(String::new(), |p| format!("{p:.2}")), attribute.as_deref());
        match self.search.style() {
            Style::Jsonl => writeln!(out, "{}", serde_json::to_string(whole)?)?,
            Style::Table(separator) => {
                let cells =
                    [file, &line.to_string(), left, word, right, sense, &p].map(String::clone);
                let shown = self.show.as_ref().map(|_| value.unwrap_or_default().to_owned());
                write_row(out, separator, &Vec::from_iter(cells.into_iter().chain(shown)))?;
            }
            Style::Text => {
                let (width, rest) = (usize::from(self.width), format!("[{word}] {right}"));
                let (room, value) =
                    (width + 16, value.unwrap_or_default().replace(char::is_control, " "));
                let text =
                    format!("{left:>width$} {rest:room$}  {sense} {p:4}  {file}:{line}  {value}");
                writeln!(out, "{}", text.trim_end())?;
            }
        }
        Ok(())
    }
}
