//! Reading text as the words that vectors are trained for.

use super::source::{Part, Source, Wholeness};
use super::{Columns, Format, Labels, Record};
use crate::io::{Chunks, Input, cut, in_order};
use crate::lexicon::fold;
use crate::text::{Analyser, Passage};
use crate::vectors::TrainingText;
use crate::vectors::keys::{context_lemma, short_lemgrams};
use crate::{Model, Result};

/// What counts as a word.
#[derive(Clone, Copy)]
pub enum Units<'a> {
    /// Tokens in lower case, without punctuation.
    Forms,
    /// Short lemgrams such as `rock..nn`. A multiword is one, and a compound that the lexicon
    /// lacks is one for each part.
    Lemmas(&'a Model),
    /// Whatever stands between spaces, with a sentence on each line, as word2vec reads text.
    Spaced,
}

/// Adds an input's words to `text`.
pub fn read(
    input: Input,
    format: Format,
    units: Units,
    threads: usize,
    text: &mut TrainingText,
) -> Result<()> {
    let (model, mut keys) = match units {
        Units::Forms => (None, Vec::new()),
        Units::Lemmas(model) => (Some(model), vec![String::new(); model.lexicon().lemmas().len()]),
        Units::Spaced => {
            let mut chunks = Chunks::new(input, cut_at_space);
            while let Some(chunk) = chunks.read()? {
                text.add(chunk.plain_text()?)?;
            }
            return Ok(());
        }
    };
    for (key, lemma) in model.iter().flat_map(|model| short_lemgrams(model.lexicon())).rev() {
        keys[lemma.index()] = key;
    }
    let work = |analyser: &mut Option<Analyser>, mut part: Part| {
        let (mut record, mut out) = (Record::default(), String::new());
        part.records(|records| {
            while let Some(next) = records.next() {
                records.parse(next, Labels::Ignore, &mut record)?;
                analyser.iter_mut().for_each(|analyser| analyser.analyse(&mut record.passage));
                write_words(&record.passage, model, &keys, &mut out);
            }
            Ok(())
        })?;
        Ok((out, part))
    };
    let analyser = |_| model.map(|model| Analyser::new(model.morphology.clone()));
    let mut workers = Vec::from_iter((0..threads.max(1)).map(analyser));
    let mut wholeness = Wholeness::new(&input, format);
    let mut source = Source::new(input, format, Columns::default())?;
    let add =
        |(words, part): (String, Part)| wholeness.follow(&part).and_then(|()| text.add(&words));
    in_order(&mut workers, || source.read(), work, add)?;
    wholeness.end()
}

/// After a line, or after a word if the line is long: some corpora are all one line.
fn cut_at_space(bytes: &[u8]) -> Option<usize> {
    let space = || memchr::memrchr(b' ', bytes).map(|at| at + 1);
    cut::lines(bytes).or_else(|| (bytes.len() > 1 << 20).then(space)?)
}

fn write_words(passage: &Passage, model: Option<&Model>, keys: &[String], out: &mut String) {
    let push = |word: &str, out: &mut String| {
        out.extend(word.split(char::is_whitespace).flat_map(|part| ["_", part]).skip(1));
    };
    for sentence in passage.sentences() {
        for host in sentence.filter(|&host| passage.form(host).contains(char::is_alphanumeric)) {
            let Some(model) = model else {
                push(&fold(passage.form(host)), out);
                out.push(' ');
                continue;
            };
            for index in
                passage.modifiers(host).chain([host]).filter(|&index| passage.heads_senses(index))
            {
                match context_lemma(passage, index) {
                    Some(lemma) => out.push_str(&keys[lemma.index()]),
                    None => {
                        let token = passage.token(index, model.lexicon());
                        push(
                            if index == host { token.lemma() } else { &passage.word(index).folded },
                            out,
                        );
                        out.extend(["..", token.pos_code()]);
                    }
                }
                out.push(' ');
            }
        }
        out.push('\n');
    }
}
