//! SALDO and its morphology.

use super::xml::{Element, Node, walk};
use crate::Result;
use crate::io::Input;
use crate::lexicon::{LemgramId, LexiconBuilder, Pos, Reading, SenseId};

/// The artificial root, which is no sense.
const ROOT: &str = "PRIM..1";
const LMF: &[&str] = &["LexicalResource"];

/// Adds a sense, numbered as its id says: `fil..4`, `Washington_D.C...1`.
pub(super) fn add_sense(builder: &mut LexiconBuilder, id: &str) -> Result<SenseId, String> {
    let number = id.rsplit_once("..").and_then(|(_, number)| number.parse().ok());
    Ok(builder.sense(id, number.ok_or_else(|| format!("{id:?} is not a sense id like fil..4"))?))
}

/// The spelling and tag in a lemgram such as `gå_upp..vbm.1`.
fn parts(lemgram: &str) -> Result<(&str, &str), String> {
    let split =
        lemgram.rsplit_once("..").and_then(|(word, rest)| Some((word, rest.split_once('.')?.0)));
    split.ok_or_else(|| format!("{lemgram:?} is not a lemgram like fil..nn.1"))
}

#[derive(Default)]
struct Entry {
    id: String,
    primary: Option<String>,
    secondaries: Vec<String>,
    /// Each lemgram and its spelling.
    lemgrams: Vec<(String, String)>,
}

impl Entry {
    fn add_to(mut self, builder: &mut LexiconBuilder) -> Result<(), String> {
        if self.id == ROOT {
            return Ok(());
        }
        let sense = add_sense(builder, &self.id)?;
        self.secondaries.retain(|id| id != ROOT);
        builder.describe(sense, self.primary.filter(|id| id != ROOT), self.secondaries);
        for (lemgram, spelling) in &self.lemgrams {
            let pos = Pos::parse(parts(lemgram)?.1).unwrap_or_default();
            builder.lemgram(lemgram, spelling, pos, sense);
        }
        Ok(())
    }
}

fn feature(element: &Element) -> Result<(String, String), String> {
    Ok((element.required("att")?.into(), element.required("val")?.into()))
}

/// Reads `saldo.xml`.
pub fn read_lmf(input: Input, builder: &mut LexiconBuilder) -> Result<()> {
    let (mut entry, mut targets) = (Entry::default(), String::new());
    walk(input, LMF, |node| {
        match node {
            Node::Open(element) => match element.name() {
                "FormRepresentation" => entry.lemgrams.push(Default::default()),
                "Sense" => entry.id = element.required("id")?.into(),
                "SenseRelation" => targets = element.required("targets")?.into(),
                "feat" => match (feature(&element)?, entry.lemgrams.last_mut()) {
                    ((name, value), Some(lemgram)) if name == "lemgram" => lemgram.0 = value,
                    ((name, value), Some(lemgram)) if name == "writtenForm" => lemgram.1 = value,
                    ((_, value), _) if targets.is_empty() || !value.ends_with("ary") => {}
                    ((_, value), _) if value == "primary" => entry.primary = Some(targets.clone()),
                    _ => entry.secondaries.extend(targets.split_whitespace().map(String::from)),
                },
                _ => {}
            },
            Node::Close("SenseRelation") => targets.clear(),
            Node::Close("LexicalEntry") if entry.id.is_empty() => {
                return Err("this entry has no <Sense>; is the file SALDO's morphology?".into());
            }
            Node::Close("LexicalEntry") => std::mem::take(&mut entry).add_to(builder)?,
            _ => {}
        }
        Ok(())
    })
}

/// Reads the seven columns of `saldo.txt`.
pub fn read_text(input: Input, builder: &mut LexiconBuilder) -> Result<()> {
    input.rows(|row| {
        if row.starts_with('#') {
            return Ok(());
        }
        let columns: Vec<&str> = row.split('\t').map(str::trim).collect();
        let &[id, primary, secondaries, lemgram, spelling, _, _] = &columns[..] else {
            return Err(format!("expected 7 columns separated by tabs, found {}", columns.len()));
        };
        let entry = Entry {
            id: id.into(),
            primary: Some(primary.into()),
            secondaries: secondaries.split_whitespace().map(String::from).collect(),
            lemgrams: vec![(lemgram.into(), spelling.into())],
        };
        entry.add_to(builder)
    })
}

/// Reads `saldom.xml` into a builder that has the senses, and returns how many lemgrams it found there.
pub fn read_morphology(input: Input, builder: &mut LexiconBuilder) -> Result<usize> {
    let (mut table, mut found) = (Table::default(), 0);
    let (mut form, mut description) = (String::new(), String::new());
    walk(input, LMF, |node| {
        match node {
            Node::Open(element) if element.name() == "feat" => {
                let value = element.required("val")?;
                match &*element.required("att")? {
                    "writtenForm" => (*value).clone_into(&mut form),
                    "msd" => (*value).clone_into(&mut description),
                    "lemgram" => {
                        let (lemgram, tag) =
                            (builder.find_lemgram(&value), parts(&value)?.1.into());
                        table = Table { lemgram, tag, words: Vec::new() };
                    }
                    _ => {}
                }
            }
            Node::Close("WordForm") => table.add(&form, &description, builder),
            Node::Close("LexicalEntry") => {
                let known = std::mem::take(&mut table).lemgram.is_some();
                found += usize::from(known && !std::mem::take(&mut description).is_empty());
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(found)
}

/// Reads more forms, in rows of lemgram, form and description. Unknown lemgrams are passed over.
pub fn read_forms(input: Input, builder: &mut LexiconBuilder) -> Result<()> {
    input.rows(|row| match Vec::from_iter(row.split('\t'))[..] {
        _ if row.starts_with('#') => Ok(()),
        [lemgram, form, description] => {
            let (tag, lemgram) = (parts(lemgram)?.1.into(), builder.find_lemgram(lemgram));
            Table { lemgram, tag, words: Vec::new() }.add(form, description, builder);
            Ok(())
        }
        _ => Err("expected 3 columns separated by tabs".into()),
    })
}

/// The inflection table being read.
#[derive(Default)]
struct Table {
    lemgram: Option<LemgramId>,
    tag: String,
    /// The words so far of a multiword form.
    words: Vec<String>,
}

impl Table {
    fn add(&mut self, form: &str, description: &str, builder: &mut LexiconBuilder) {
        let Some(lemgram) = self.lemgram else { return };
        // A multiword comes a word at a time, marked `variant:position-length`.
        let marked = description.rsplit_once(' ').and_then(|(description, mark)| {
            Some((description, mark.split_once(':')?.1.split_once('-')?))
        });
        let (description, (position, length)) = marked.unwrap_or((description, ("1", "1")));
        if position == "1" {
            self.words.clear();
        }
        self.words.push(form.to_owned());
        let flags = self.flags(description);
        // The splitter deals with hyphens itself.
        if position == length && flags != 0 && (flags & Reading::WORD != 0 || !form.ends_with('-'))
        {
            builder.form(lemgram, &self.words.join(" "), description, flags);
        }
    }

    fn flags(&self, description: &str) -> u16 {
        let has = |value| description.split(' ').any(|part| part == value);
        let place = match (description, self.tag.as_str()) {
            ("sms", _) => return 0,
            ("c", _) | (_, "sxc" | "mxc") => return Reading::INITIAL | Reading::MEDIAL,
            ("ci", _) => return Reading::INITIAL,
            ("cm", _) => return Reading::MEDIAL,
            (_, "nnh" | "avh" | "abh") => Reading::FINAL,
            (_, "nn" | "av" | "vb") if !has("imper") && !has("konj") => {
                Reading::WORD | Reading::FINAL
            }
            _ => Reading::WORD,
        };
        let citation = matches!(description, "pret_part indef sg u nom" | "pres_part nom");
        let marks = [
            (has("pret_part") || has("pres_part"), Reading::PARTICIPLE),
            (citation, Reading::CITATION),
            (has("gen") || has("konj") || has("imper") || has("masc"), Reading::MARKED),
        ];
        marks.iter().filter(|mark| mark.0).fold(place, |flags, mark| flags | mark.1)
    }
}
