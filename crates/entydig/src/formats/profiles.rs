//! Profile files; `docs/profiles.md` describes them.

use std::path::Path;

use super::saldo::add_sense;
use crate::io::{Input, extension, tidy};
use crate::lexicon::{Lexicon, LexiconBuilder, Pos, Reading};
use crate::profile::{Example, ProfileSet};
use crate::{Error, Result};

/// A parsed profile file.
pub struct ProfileFile {
    pub name: String,
    pub lemmas: Vec<LemmaEntry>,
}

pub struct LemmaEntry {
    pub line: u64,
    pub spelling: String,
    pub pos: Pos,
    pub tables: Vec<FormsEntry>,
    pub senses: Vec<SenseEntry>,
}

/// A lemgram, its senses, and its forms.
pub struct FormsEntry {
    pub line: u64,
    pub lemgram: String,
    pub senses: Vec<String>,
    pub forms: Vec<String>,
}

pub struct SenseEntry {
    pub line: u64,
    pub id: String,
    /// In percent.
    pub share: Option<f32>,
    pub gloss: String,
    pub cues: Vec<String>,
    /// Each with its line.
    pub examples: Vec<(u64, Example)>,
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

impl ProfileFile {
    pub fn read(input: Input) -> Result<Self> {
        let mut file = Self { name: input.name.clone(), lemmas: Vec::new() };
        input.numbered_rows(|line, row| file.add_row(line, tidy(row).trim()))?;
        Ok(file)
    }

    /// Reads a file, or all `.txt` files in a folder.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let Ok(entries) = path.read_dir() else { return Ok(vec![Self::read(Input::open(path)?)?]) };
        let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
        // macOS and Word leave files of their own beside a document, under nearly its name.
        let is_stray = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with(['.', '~']);
        paths.retain(|path| extension(path) == "txt" && !path.file_name().is_some_and(is_stray));
        paths.sort();
        if paths.is_empty() {
            return Err(Error::invalid(format!("{} has no profile files (*.txt)", path.display())));
        }
        paths.iter().map(|path| Self::read(Input::open(path)?)).collect()
    }

    fn add_row(&mut self, line: u64, row: &str) -> Result<(), String> {
        if row.starts_with('#') {
            return Ok(());
        }
        let (keyword, rest) =
            row.strip_prefix('>').map_or(first_word(row), |rest| (">", rest.trim()));
        let keyword = keyword.to_lowercase();
        if keyword == "lemma" {
            let (spelling, pos) = (rest.rsplit_once(char::is_whitespace))
                .and_then(|(spelling, tag)| Some((spelling.trim().into(), Pos::parse(tag)?)))
                .ok_or("expected a lemma and its part of speech, as in `lemma fil nn`")?;
            self.lemmas.push(LemmaEntry {
                line,
                spelling,
                pos,
                tables: Vec::new(),
                senses: Vec::new(),
            });
            return Ok(());
        }
        let lemma = self.lemmas.last_mut().ok_or("expected a line such as `lemma fil nn` first")?;
        match (keyword.as_str(), lemma.senses.last_mut()) {
            ("forms", _) => {
                let (lemgram, (senses, forms)) =
                    (first_word(rest).0.into(), first_word(first_word(rest).1));
                let senses = senses.split('|').map(String::from).collect();
                let forms = forms.split_whitespace().map(|form| form.replace('_', " ")).collect();
                lemma.tables.push(FormsEntry { line, lemgram, senses, forms });
            }
            ("sense", _) => {
                let (id, rest) = first_word(rest);
                let (share, gloss) = share(rest)?;
                let (id, gloss) = (id.into(), gloss.into());
                lemma.senses.push(SenseEntry {
                    line,
                    id,
                    share,
                    gloss,
                    cues: vec![],
                    examples: vec![],
                });
            }
            ("cues", Some(sense)) => {
                let cues = rest.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
                sense.cues.extend(cues.filter(|cue| !cue.is_empty()).map(String::from));
            }
            (">", Some(sense)) => {
                let example =
                    Example::from_marked(rest).ok_or("an example needs one [marked] word")?;
                sense.examples.push((line, example));
            }
            ("cues" | ">", None) => {
                return Err("expected a line such as `sense fil..4 50% datafil` first".into());
            }
            _ => {
                return Err(format!(
                    "a line starts with lemma, forms, sense, cues or >, not {keyword:?}"
                ));
            }
        }
        Ok(())
    }

    /// The lexicon that the files' `forms` lines make up.
    pub fn lexicon(files: &[Self]) -> Result<Lexicon> {
        let mut builder = LexiconBuilder::default();
        for (file, lemma) in
            files.iter().flat_map(|file| file.lemmas.iter().map(move |l| (file, l)))
        {
            for (table, id) in
                lemma.tables.iter().flat_map(|t| t.senses.iter().map(move |id| (t, id)))
            {
                let sense = add_sense(&mut builder, id)
                    .map_err(|e| Error::line(&file.name, table.line, e))?;
                let lemgram = builder.lemgram(&table.lemgram, &lemma.spelling, lemma.pos, sense);
                table.forms.iter().for_each(|form| builder.form(lemgram, form, "", Reading::WORD));
            }
        }
        builder.build(false)
    }

    /// Adds the file's cues and examples to a set. Its glosses and shares replace the set's.
    pub fn add_to(&self, set: &mut ProfileSet, lexicon: &Lexicon) -> Result<()> {
        for entry in &self.lemmas {
            let (spelling, tag) = (&entry.spelling, entry.pos.code());
            let lacks = |line, what| {
                let advice =
                    if lexicon.complete { "" } else { "; `entydig setup` adds all of SALDO" };
                Error::line(&self.name, line, format!("the model has no {what}{advice}"))
            };
            let lemma = lexicon.lemma(spelling, entry.pos);
            let lemma =
                lemma.ok_or_else(|| lacks(entry.line, format!("lemma {spelling} {tag}")))?;
            for written in &entry.senses {
                let sense =
                    lexicon.sense(&written.id).filter(|s| lexicon.senses_of(lemma).contains(s));
                let what = || format!("sense {} of {spelling} {tag}", written.id);
                let sense = sense.ok_or_else(|| lacks(written.line, what()))?;
                set.shares.extend(written.share.map(|share| ((lemma, sense), share / 100.0)));
                let profile = set.senses.entry(sense).or_default();
                if !written.gloss.is_empty() {
                    profile.gloss.clone_from(&written.gloss);
                }
                extend_new(&mut profile.cues, written.cues.iter());
                extend_new(
                    &mut profile.examples,
                    written.examples.iter().map(|example| &example.1),
                );
            }
        }
        Ok(())
    }
}

/// Splits a leading `55%`, `55 %` or `0,5%` from the gloss.
fn share(text: &str) -> Result<(Option<f32>, &str), String> {
    let number =
        text.split_once('%').map(|(n, gloss)| (n.trim().replace(',', ".").parse::<f32>(), gloss));
    match number {
        Some((Ok(share), gloss)) if (0.0..=100.0).contains(&share) => {
            Ok((Some(share), gloss.trim()))
        }
        Some((Ok(share), _)) => Err(format!("a share lies between 0% and 100%, not at {share}%")),
        _ => Ok((None, text)),
    }
}

fn extend_new<'a, T: Clone + Eq + std::hash::Hash + 'a>(
    items: &mut Vec<T>,
    more: impl Iterator<Item = &'a T>,
) {
    let mut seen = std::collections::HashSet::<T>::from_iter(items.iter().cloned());
    items.extend(more.filter(|&item| seen.insert(item.clone())).cloned());
}
