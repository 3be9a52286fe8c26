//! Senseval's lexical samples, with their key files and a mapping of their senses.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use super::{Builder, Reader};
use crate::formats::xml::{Node, walk};
use crate::io::{Input, MAX_RECORD, tidy, too_long, without_compression};
use crate::{Error, Result};

type Table = HashMap<String, Vec<String>>;

#[derive(Default)]
struct Instance {
    id: String,
    answers: Vec<String>,
    text: String,
    head: Option<Range<usize>>,
}

/// Lines of `item instance sense…`. A sense may have a weight after `/`, and `!!` starts a comment.
fn read_key(path: &Path) -> Result<Table> {
    let mut key = Table::new();
    Input::open(path)?.rows(|line| {
        let line = tidy(line);
        let sense = |field: &&str| field.split('/').next().unwrap_or_default().to_owned();
        match Vec::from_iter(line.split("!!").next().unwrap_or_default().split_whitespace())[..] {
            [] => {}
            [_, id, ref senses @ ..] if !senses.is_empty() => {
                key.entry(id.into()).or_default().extend(senses.iter().map(sense));
            }
            _ => return Err("expected an item, an instance and its senses".into()),
        }
        Ok(())
    })?;
    Ok(key)
}

/// Lines of a sample's sense and then the lexicon's, in any of the usual separators. A heading maps
/// no sense that occurs, and so does no harm.
fn read_mapping(path: &Path) -> Result<Table> {
    let mut mapping = Table::new();
    Input::open(path)?.rows(|line| {
        let line = tidy(line);
        let fields = line.split(['\t', ' ', ',', ';', '|', '"']).filter(|field| !field.is_empty());
        let mut fields = fields.map(String::from);
        if let Some(from) = fields.next().filter(|from| !from.starts_with('#')) {
            mapping.entry(from).or_default().extend(fields);
        }
        Ok(())
    })?;
    if mapping.values().all(Vec::is_empty) {
        let path = path.display();
        return Err(Error::invalid(format!("{path} maps no sense: each line needs two columns")));
    }
    Ok(mapping)
}

pub(super) fn read(input: Input, path: &Path, how: &Reader, builder: &mut Builder) -> Result<()> {
    let beside = path.with_file_name(without_compression(path).with_extension("key"));
    let key = how.key.as_ref().or(Some(&beside).filter(|path| path.exists()));
    let key = key.map(|path| read_key(path)).transpose()?.unwrap_or_default();
    let mapping = how.mapping.as_deref().map(read_mapping).transpose()?;
    let (mut lemma, mut instance) = (String::new(), Instance::default());
    let (mut in_context, mut start, mut unanswered, mut answered) = (false, 0, 0, 0);
    walk(input, &["corpus", "lexelt"], |node| {
        match node {
            Node::Open(element) => match element.name() {
                // English items have their category after a dot or hyphen: `art.n`.
                "lexelt" => {
                    let item = element.required("item")?;
                    let tagged = item.rsplit_once(['.', '-']).filter(|parts| parts.1.len() == 1);
                    lemma = tagged.map_or(&*item, |parts| parts.0).into();
                }
                "instance" => instance.id = tidy(&element.required("id")?).into(),
                "answer" => {
                    let sense = element.attribute("senseid")?.unwrap_or_default();
                    // A test set has question marks in place of its answers.
                    if !sense.trim_matches(['?', ' ']).is_empty() {
                        instance.answers.push(tidy(sense.trim()).into());
                    }
                }
                "context" => in_context = true,
                "head" => start = instance.text.len(),
                _ => {}
            },
            Node::Text(_) if instance.text.len() > MAX_RECORD => return Err(too_long()),
            Node::Text(text) if in_context => instance.text.push_str(text),
            Node::Close("head") if in_context => {
                _ = instance.head.get_or_insert(start..instance.text.len());
            }
            Node::Close("context") => in_context = false,
            Node::Close("instance") => {
                let Instance { id, answers, text, head } = std::mem::take(&mut instance);
                let head = head.ok_or_else(|| format!("the instance {id} has no <head>"))?;
                let answers = key.get(&id).unwrap_or(&answers);
                let mut gold = match &mapping {
                    Some(table) => {
                        answers.iter().filter_map(|a| table.get(a)).flatten().cloned().collect()
                    }
                    None => answers.clone(),
                };
                gold.sort();
                gold.dedup();
                *(if answers.is_empty() { &mut unanswered } else { &mut answered }) += 1;
                if gold.is_empty() {
                    builder.left_out += 1;
                } else {
                    builder.add_marked(&text, head, Some(&lemma), &gold);
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    if answered == 0 {
        return Err(Error::invalid(format!(
            "none of the {unanswered} instances in {} has an answer; name its key file with --key, or put it at {}",
            path.display(),
            beside.display()
        )));
    }
    Ok(())
}
