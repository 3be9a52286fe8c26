//! UKB's graphs, dictionaries, contexts and output.

mod knowledge;

use std::fmt::Write as _;
use std::io::Write;
use std::ops::Range;

pub use knowledge::Knowledge;
use rustc_hash::FxHashMap;

use crate::graph::{Walker, Weighted};
use crate::io::{Chunk, Chunks, Input, Piece, in_order};
use crate::{Error, Result};

/// How ranks are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One walk for the whole context.
    Whole,
    /// A walk for each target, without its own mass.
    WordByWord,
    /// One walk from all nodes, whatever the context.
    Static,
}

/// UKB's switches, each named for what it turns on.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub mode: Mode,
    pub filter_pos: bool,
    /// Added to the dictionary's counts; none if these are ignored.
    pub smoothing: Option<f32>,
    pub priors: bool,
    pub context_weights: bool,
    pub edge_weights: bool,
    pub damping: f32,
    pub all_ranks: bool,
    pub normalise: bool,
    pub ties: bool,
    pub monosemous: bool,
    pub skip_bad: bool,
}

/// Disambiguates contexts, and returns how many of their words were skipped as malformed.
pub fn run(
    knowledge: &Knowledge,
    settings: Settings,
    input: Input,
    threads: usize,
    out: &mut (dyn Write + Send),
) -> Result<u64> {
    let mut walker = Walker::converging(knowledge.graph.clone());
    if settings.mode == Mode::Static {
        let weight = (knowledge.graph.len() as f32).recip();
        walker.start(&Vec::from_iter(
            (0..knowledge.graph.len() as u32).map(|node| Weighted { node, weight }),
        ));
    }
    let mut workers =
        vec![Worker { knowledge, settings, walker, seeds: Vec::new() }; threads.max(1)];
    let (mut chunks, mut skipped) = (Chunks::new(input, cut), 0);
    let write = |(piece, bad): (Piece, u64)| {
        skipped += bad;
        piece.write_to(out, &mut 0).map_err(|cause| Error::io("output", cause))
    };
    in_order(&mut workers, || chunks.read(), |worker, chunk| worker.chunk(&chunk), write)?;
    Ok(skipped)
}

/// Whether a line that follows an id is its context. UKB passes over blank lines, but one may also
/// be a context without words, and then the next id follows.
fn holds_words(line: &[u8], after_blank: bool) -> bool {
    !after_blank || line.contains(&b'#')
}

/// After the last whole pair of an id line and a line of words.
fn cut(bytes: &[u8]) -> Option<usize> {
    let (mut end, mut whole, mut has_id, mut after_blank) = (0, None, false, false);
    for line in Chunk::split_lines(&bytes[..crate::io::cut::lines(bytes)?]) {
        end += line.len();
        let line = line.trim_ascii();
        if line.is_empty() {
            after_blank = true;
        } else {
            has_id = !(has_id && holds_words(line, after_blank));
            after_blank = false;
        }
        whole = if has_id { whole } else { Some(end) };
    }
    whole
}

/// A distinct word of a context. Repeating it adds to its weight.
struct Word<'a> {
    lemma: &'a str,
    weight: f32,
    /// In the context's `concepts`.
    concepts: Range<usize>,
}

#[derive(Default)]
struct Context<'a> {
    words: Vec<Word<'a>>,
    index: FxHashMap<(&'a str, &'a str), usize>,
    /// Each word's weights sum to 1.
    concepts: Vec<Weighted>,
    /// A token's id, and its word.
    targets: Vec<(&'a str, usize)>,
}

struct Item<'a> {
    lemma: &'a str,
    pos: &'a str,
    id: &'a str,
    flag: u8,
    weight: f32,
}

const TARGET: u8 = 1;
const CONCEPT: u8 = 2;
const TARGET_WITH_CONCEPTS: u8 = 3;

fn item(text: &str) -> Result<Item<'_>, String> {
    let mut fields = text.split('#');
    let mut parse = || {
        let (lemma, pos, id) =
            (fields.next().filter(|l| !l.is_empty())?, fields.next()?, fields.next()?);
        let flag = fields.next()?.parse().ok().filter(|&flag| flag <= 4)?;
        let weight = fields.next().map_or(Some(1.0), knowledge::weight)?;
        fields.next().is_none().then_some(Item { lemma, pos, id, flag, weight })
    };
    parse().ok_or_else(|| {
        format!("{text:?} is not lemma#pos#id#flag[#weight], with a flag from 0 to 4")
    })
}

#[derive(Clone)]
struct Worker<'k> {
    knowledge: &'k Knowledge,
    settings: Settings,
    walker: Walker,
    seeds: Vec<Weighted>,
}

impl Worker<'_> {
    fn chunk(&mut self, chunk: &Chunk) -> Result<(Piece, u64)> {
        let mut lines = chunk.lines()?.filter(|(_, line)| !line.trim_ascii().is_empty()).peekable();
        let (mut out, mut skipped) = (String::new(), 0);
        let mut context = Context::default();
        while let Some((first, id)) = lines.next() {
            let next = lines.next_if(|(at, line)| holds_words(line.as_bytes(), *at > first + 1));
            let Some((number, words)) = next else { continue };
            self.parse(words, &mut context, |message| {
                skipped += 1;
                if self.settings.skip_bad { Ok(()) } else { Err(chunk.error(number, message)) }
            })?;
            self.answer(id.split_whitespace().next().unwrap_or_default(), &context, &mut out);
        }
        let mut piece = Piece::default();
        piece.bytes = out.into_bytes();
        Ok((piece, skipped))
    }

    /// `bad` hears what is wrong with a word, which is left out unless that fails.
    fn parse<'a>(
        &self,
        line: &'a str,
        context: &mut Context<'a>,
        mut bad: impl FnMut(String) -> Result<()>,
    ) -> Result<()> {
        let Context { words, index, concepts, targets } = context;
        words.clear();
        index.clear();
        concepts.clear();
        targets.clear();
        let weight_of = |item: &Item| if self.settings.context_weights { item.weight } else { 1.0 };
        let mut items = line.split_ascii_whitespace().map(item).peekable();
        while let Some(item) = items.next() {
            let item = match item {
                Ok(item) => item,
                Err(message) => {
                    bad(message)?;
                    continue;
                }
            };
            let (start, pos) =
                (concepts.len(), if self.settings.filter_pos { item.pos } else { "" });
            if item.flag == CONCEPT {
                match self.knowledge.node(item.lemma) {
                    Some(node) => concepts.push(Weighted { node, weight: 1.0 }),
                    None => bad(format!("the concept {} is not in the graph", item.lemma))?,
                }
            } else if item.flag < CONCEPT {
                concepts.extend(self.knowledge.concepts(item.lemma, pos));
            } else {
                while let Some(Ok(next)) =
                    items.next_if(|n| n.as_ref().is_ok_and(|n| n.flag == CONCEPT))
                {
                    let node = self.knowledge.node(next.lemma);
                    concepts.extend(node.map(|node| Weighted { node, weight: weight_of(&next) }));
                }
                // UKB keeps them by name, so each is there once.
                let mut own = concepts.split_off(start);
                own.sort_by_key(|concept| self.knowledge.name(concept.node));
                own.dedup_by_key(|concept| concept.node);
                concepts.append(&mut own);
            }
            let total: f32 = concepts[start..].iter().map(|concept| concept.weight).sum();
            if total == 0.0 {
                concepts.truncate(start);
                continue;
            }
            concepts[start..].iter_mut().for_each(|concept| concept.weight /= total);
            let word = *index.entry((item.lemma, pos)).or_insert_with(|| {
                words.push(Word {
                    lemma: item.lemma,
                    weight: 0.0,
                    concepts: start..concepts.len(),
                });
                words.len() - 1
            });
            words[word].weight += weight_of(&item);
            if matches!(item.flag, TARGET | TARGET_WITH_CONCEPTS) {
                targets.push((item.id, word));
            }
        }
        Ok(())
    }

    fn walk(&mut self, context: &Context, without: Option<usize>) {
        let total: f32 = context.words.iter().map(|word| word.weight).sum();
        self.seeds.clear();
        for (_, word) in context.words.iter().enumerate().filter(|word| Some(word.0) != without) {
            let share = word.weight / total.max(f32::MIN_POSITIVE);
            let concepts = context.concepts[word.concepts.clone()].iter();
            self.seeds.extend(concepts.map(|c| Weighted { weight: c.weight * share, ..*c }));
        }
        self.walker.start(&self.seeds);
    }

    fn answer(&mut self, id: &str, context: &Context, out: &mut String) {
        let settings = self.settings;
        if settings.mode == Mode::Whole && !context.targets.is_empty() {
            self.walk(context, None);
        }
        for &(token, index) in &context.targets {
            let word = &context.words[index];
            let concepts = &context.concepts[word.concepts.clone()];
            let (by_word, ambiguous) = (settings.mode == Mode::WordByWord, concepts.len() > 1);
            if by_word && ambiguous {
                self.walk(context, Some(index));
            }
            let rank = |concept: &Weighted| match by_word {
                true if !ambiguous => 0.0,
                true if settings.priors => self.walker.rank(concept.node) * concept.weight,
                _ => self.walker.rank(concept.node),
            };
            let mut ranks: Vec<_> =
                concepts.iter().map(|concept| (concept.node, rank(concept))).collect();
            ranks.sort_by(|a, b| b.1.total_cmp(&a.1));
            let (best, total) = (ranks[0].1, ranks.iter().map(|rank| rank.1).sum::<f32>());
            let is_decided = best > ranks[ranks.len() - 1].1;
            if !if ambiguous { is_decided || settings.ties } else { settings.monosemous } {
                continue;
            }
            let _ = write!(out, "{id} {token} ");
            for (node, rank) in ranks.into_iter().take_while(|r| settings.all_ranks || r.1 == best)
            {
                let _ = write!(out, " {}", self.knowledge.name(node));
                if settings.all_ranks {
                    let rank = if settings.normalise && total > 0.0 { rank / total } else { rank };
                    let _ = if rank > 0.0 && rank < 1e-4 {
                        write!(out, "/{rank:e}")
                    } else {
                        write!(out, "/{rank}")
                    };
                }
            }
            let _ = writeln!(out, " !! {}", word.lemma);
        }
    }
}
