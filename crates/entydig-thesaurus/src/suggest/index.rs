//! A thesaurus's members, arranged so that a subject is quickly compared with every class.

use entydig::lexicon::fold;
use entydig::store::key;
use entydig_math::dense::{column_products, invert};
use entydig_math::simd::{add_scaled, add_scaled_i8, dot, normalise, quantise};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Subject;
use super::kinship::{KINDS, Role, traits};
use crate::meaning::{Meanings, products};
use crate::{Thesaurus, WordClass};

/// The classes that a cheap score picks, to be compared member by member.
const SHORTLIST: usize = 24;
/// A larger class is represented there by an even sample.
const MAX_COMPARED: usize = 600;
/// The covariance within classes is estimated from about this many members.
const MAX_SAMPLE: usize = 20_000;
/// Added to a trait's count, so that one member is not certain evidence.
const DOUBT: f32 = 1.0;
/// The least kinship that is told from none.
const FAINT: f32 = 0.01;

pub const COLUMNS: usize = 2 * KINDS + 7;
/// The columns for the size of a class, and of its part of speech there.
pub const SIZES: std::ops::Range<usize> = 2 * KINDS..2 * KINDS + 2;
/// The weights before a thesaurus has been seen, which a small one keeps.
pub const START: [f32; COLUMNS] = [
    0.1, 0.1, 0.1, 0.1, 0.3, 0.1, 0.1, 0.1, // the logs of kinship
    0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, // kinship
    0.3, 0.3, 2.0, 0.05, 1.0, 1.0, 1.0, // size, category, mean, discriminant, likest members
];

/// An entry in one of its senses.
#[derive(Clone)]
pub struct Member {
    pub subject: Subject,
    /// The key of its folded word.
    pub word: u64,
    pub belief: f32,
    pub class: usize,
    pub entry: usize,
}

#[derive(Default)]
struct Class {
    /// Those that subjects are compared with, and their vectors.
    members: Vec<Member>,
    /// Their words' keys, apart, since every comparison reads them.
    words: Vec<u64>,
    scales: Vec<f32>,
    vectors: Vec<i8>,
    mean: Vec<f32>,
    /// The linear discriminant, and its offset.
    discriminant: (Vec<f32>, f32),
    /// How many members it has in each of Bring's three groups.
    groups: [f32; 3],
    log_size: f32,
}

/// The classes whose members have a trait, each with its weight, and the sum of those.
#[derive(Default)]
struct Bearers {
    total: f32,
    classes: Vec<(u32, f32)>,
}

pub struct Index {
    pub meanings: Meanings,
    classes: Vec<Class>,
    /// Each class's mean as a unit vector.
    directions: Vec<f32>,
    bearers: FxHashMap<u64, Bearers>,
    /// The classes of each word, with its members' beliefs.
    words: FxHashMap<u64, Vec<(usize, f32)>>,
}

/// The evidence for one class.
pub struct Shortlisted {
    pub class: usize,
    pub row: [f32; COLUMNS],
    /// Between the subject and each member.
    cosines: Vec<f32>,
}

fn group(subject: &Subject) -> Option<usize> {
    let code = WordClass::group_of(subject.pos?).code();
    ["n", "v", "o"].iter().position(|group| *group == code)
}

impl Class {
    fn new(members: Vec<Member>, meanings: &Meanings) -> Self {
        let mut class = Self { mean: vec![0.0; meanings.dimensions()], ..Self::default() };
        let size: f32 = members.iter().map(|member| member.belief).sum::<f32>().max(0.1);
        class.log_size = size.ln();
        members.iter().filter_map(|m| group(&m.subject)).for_each(|at| class.groups[at] += 1.0);
        let step = members.len().div_ceil(MAX_COMPARED).max(1);
        class.members = members.into_iter().step_by(step).collect();
        for member in &class.members {
            let vector = vector(&member.subject, meanings);
            add_scaled(&mut class.mean, step as f32 * member.belief / size, &vector);
            class.scales.push(quantise(&vector, &mut class.vectors));
            class.words.push(member.word);
        }
        class
    }

    fn vectors(&self) -> impl Iterator<Item = (f32, &[i8])> {
        let width = self.mean.len();
        self.scales
            .iter()
            .enumerate()
            .map(move |(at, &s)| (s, &self.vectors[at * width..][..width]))
    }
}

fn vector(subject: &Subject, meanings: &Meanings) -> Vec<f32> {
    subject
        .sense
        .map_or_else(|| meanings.of_word(&subject.word), |sense| meanings.of(sense).to_vec())
}

/// The ten greatest values that are over zero, greatest first.
fn greatest(values: &[f32]) -> [f32; 10] {
    // Sorting by a network has no branches to mispredict, and runs on a row of values at a time.
    const ROW: usize = 8;
    let max = |a: f32, b: f32| if a > b { a } else { b };
    let mut columns = [[0.0; ROW]; 11];
    let (rows, rest) = values.as_chunks::<ROW>();
    let last = std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default());
    for mut row in rows.iter().copied().chain([last]) {
        for kept in &mut columns[..10] {
            let least =
                std::array::from_fn(|at| if kept[at] < row[at] { kept[at] } else { row[at] });
            (*kept, row) = (std::array::from_fn(|at| max(kept[at], row[at])), least);
        }
    }
    let (mut heads, mut taken) = (columns[0], [0; ROW]);
    std::array::from_fn(|_| {
        let best = heads.into_iter().fold(0.0, max);
        let at = heads.iter().position(|&head| head == best).unwrap_or_default();
        taken[at] += 1;
        heads[at] = columns[taken[at]][at];
        best
    })
}

/// Gives each class its linear discriminant, which heeds the directions that classes differ in.
fn discriminate(classes: &mut [Class], width: usize) {
    let members: usize = classes.iter().map(|class| class.members.len()).sum();
    let mut apart = Vec::new();
    let all = classes.iter().flat_map(|class| class.vectors().map(move |own| (class, own)));
    for (class, (scale, vector)) in all.step_by(members.div_ceil(MAX_SAMPLE).max(1)) {
        let start = apart.len();
        apart.extend(class.mean.iter().map(|x| -x));
        add_scaled_i8(&mut apart[start..], scale, vector);
    }
    if apart.is_empty() {
        return;
    }
    let (mut spread, count) = (column_products(&apart, width), (apart.len() / width) as f32);
    spread.iter_mut().for_each(|x| *x /= count);
    (0..width).for_each(|at| spread[at * width + at] += 0.2 / width as f32);
    if invert(&mut spread, width) {
        for class in classes {
            let direction = Vec::from_iter(spread.chunks(width).map(|row| dot(row, &class.mean)));
            let offset = -0.5 * dot(&direction, &class.mean);
            class.discriminant = (direction, offset);
        }
    }
}

impl Index {
    pub fn new(meanings: Meanings, mut members: Vec<Member>, classes: usize) -> Self {
        members.sort_by_key(|member| member.class);
        let (mut bearers, mut words) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        let mut by_class = vec![Vec::new(); classes];
        for member in members {
            for own in traits(&member.subject, Role::Member, meanings.model()) {
                let Bearers { total, classes } = bearers.entry(own.key).or_default();
                let weight = member.belief * if own.is_spelling() { 1.0 } else { own.weight };
                *total += weight;
                match classes.last_mut().filter(|last| last.0 as usize == member.class) {
                    Some(last) => last.1 += weight,
                    None => classes.push((member.class as u32, weight)),
                }
            }
            words.entry(member.word).or_default().push((member.class, member.belief));
            by_class[member.class].push(member);
        }
        let mut classes: Vec<_> =
            by_class.into_par_iter().map(|members| Class::new(members, &meanings)).collect();
        discriminate(&mut classes, meanings.dimensions());
        let mut directions = Vec::from_iter(classes.iter().flat_map(|class| &class.mean).copied());
        directions.chunks_mut(meanings.dimensions().max(1)).for_each(|mean| _ = normalise(mean));
        Self { meanings, classes, directions, bearers, words }
    }

    pub fn lists(&self, word: u64, class: usize) -> bool {
        self.words.get(&word).is_some_and(|own| own.iter().any(|own| own.0 == class))
    }

    /// For each class and kind, about the share of the subject's kin that are in it.
    fn kinship(&self, subject: &Subject, word: u64, table: &mut Vec<[f32; KINDS]>) {
        table.clear();
        table.resize(self.classes.len(), [0.0; KINDS]);
        let namesakes = self.words.get(&word).map_or(&[][..], Vec::as_slice);
        for own in traits(subject, Role::Subject, self.meanings.model()) {
            let Some(Bearers { total, classes }) = self.bearers.get(&own.key) else { continue };
            // That another sense of the word is in a class says nothing of this one.
            let namesakes = if own.is_spelling() { namesakes } else { &[] };
            let others = total - namesakes.iter().map(|namesake| namesake.1).sum::<f32>();
            let (scale, kin) = (own.weight / (others.max(0.0) + DOUBT), own.kin as usize);
            classes
                .iter()
                .for_each(|&(class, weight)| table[class as usize][kin] += scale * weight);
            for &(class, belief) in namesakes {
                table[class][kin] = (table[class][kin] - scale * belief).max(0.0);
            }
        }
    }

    /// The likeliest classes of each subject, with the evidence for each.
    pub fn shortlists(&self, subjects: &[Subject]) -> Vec<Vec<Shortlisted>> {
        let (width, count) = (self.meanings.dimensions(), self.classes.len());
        let vectors = Vec::from_iter(subjects.iter().flat_map(|s| vector(s, &self.meanings)));
        let cosines = products(&vectors, &self.directions, width, subjects.len() * count);
        let (mut table, mut wanted) = (Vec::new(), vec![Vec::new(); count]);
        let shortlist = |(at, subject): (usize, &Subject)| {
            let (word, cosines) = (key(&fold(&subject.word)), &cosines[at * count..][..count]);
            self.kinship(subject, word, &mut table);
            let rough = |class: usize| {
                let kinship = (table[class].iter().sum::<f32>() + FAINT).ln();
                (kinship + 8.0 * cosines[class], class)
            };
            let filled = (0..count).filter(|&class| !self.classes[class].members.is_empty());
            let mut best = Vec::from_iter(filled.map(rough));
            if best.len() > SHORTLIST {
                best.select_nth_unstable_by(SHORTLIST, |a, b| {
                    b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
                });
                best.truncate(SHORTLIST);
            }
            best.iter().for_each(|&(_, class)| wanted[class].push((at, word, table[class])));
        };
        subjects.iter().enumerate().for_each(shortlist);

        // A class meets all the subjects that want it at once, as one matrix product.
        let mut shortlists = Vec::from_iter(subjects.iter().map(|_| Vec::with_capacity(SHORTLIST)));
        let (vector, mut asked, mut members) =
            (|at| &vectors[at * width..][..width], vec![], vec![]);
        for (number, wanted) in wanted.iter().enumerate().filter(|class| !class.1.is_empty()) {
            let class = &self.classes[number];
            asked.clear();
            wanted.iter().for_each(|&(at, ..)| asked.extend_from_slice(vector(at)));
            members.clear();
            members.extend(class.vectors.iter().map(|&value| f32::from(value)));
            let products = products(&asked, &members, width, wanted.len() * class.words.len());
            for (&(at, word, kinship), products) in
                wanted.iter().zip(products.chunks(class.words.len()))
            {
                let members = products.iter().zip(&class.scales).zip(&class.words);
                let own =
                    members.map(|((x, scale), &own)| if own == word { 0.0 } else { x * scale });
                let mean = cosines[at * count + number];
                let (subject, own) = ((&subjects[at], vector(at)), own.collect());
                shortlists[at].push(self.evidence(subject, number, kinship, mean, own));
            }
        }
        shortlists
    }

    fn evidence(
        &self,
        (subject, vector): (&Subject, &[f32]),
        number: usize,
        kinship: [f32; KINDS],
        cosine: f32,
        cosines: Vec<f32>,
    ) -> Shortlisted {
        let class = &self.classes[number];
        let likest = greatest(&cosines);
        let mean = |count: usize| likest[..count].iter().sum::<f32>() / count as f32;
        let share = |at: usize| (class.groups[at] + 0.3) / (class.groups.iter().sum::<f32>() + 0.9);
        let (direction, offset) = &class.discriminant;
        let rest = [
            class.log_size,
            group(subject).map_or(0.0, |at| share(at).ln()),
            cosine,
            dot(&vector[..direction.len()], direction) + offset,
            mean(1),
            mean(3),
            mean(10),
        ];
        let mut values =
            kinship.map(|k| (k / FAINT).ln_1p()).into_iter().chain(kinship).chain(rest);
        let row = std::array::from_fn(|_| values.next().unwrap_or_default());
        Shortlisted { class: number, row, cosines }
    }

    /// The likest entry of the paragraph whose members are most like the subject, among those of
    /// its part of speech if the class has any.
    pub fn beside(&self, subject: &Subject, found: &Shortlisted, thesaurus: &Thesaurus) -> usize {
        let lexicon = self.meanings.model().lexicon();
        let above = |sense: Option<_>| lexicon.primary(sense?);
        let primary = above(subject.sense);
        let mut paragraphs = FxHashMap::<usize, (f32, f32, usize)>::default();
        for (member, cosine) in self.classes[found.class].members.iter().zip(&found.cosines) {
            let (entry, own) = (&thesaurus.entries()[member.entry], member.subject.sense);
            let is_kin = own.is_some()
                && (own == primary
                    || above(own).is_some_and(|a| [primary, subject.sense].contains(&Some(a))));
            let suits = subject.pos.is_none_or(|pos| entry.word_class.takes(pos));
            let is_itself = own.is_some() && own == subject.sense;
            let bonus =
                0.1 * f32::from(is_kin) + 2.0 * f32::from(is_itself) + 3.0 * f32::from(suits);
            let likeness = (12.0 * (cosine + bonus)).exp();
            let (sum, best, likest) = paragraphs.entry(entry.neighbours.start).or_default();
            *sum += likeness;
            if likeness > *best {
                (*best, *likest) = (likeness, member.entry);
            }
        }
        let best = paragraphs.into_values().max_by(|a, b| a.0.total_cmp(&b.0).then(b.2.cmp(&a.2)));
        best.expect("a shortlisted class has members").2
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_greatest_values_are_those_that_sorting_finds() {
        let mut rng = fastrand::Rng::with_seed(4);
        for length in 0..150 {
            let mut values = Vec::from_iter((0..length).map(|_| f32::from(rng.i8(-20..40))));
            let found = super::greatest(&values);
            values.extend([0.0; 10]);
            values.sort_by(|a, b| b.total_cmp(a));
            assert_eq!(found, values[..10]);
        }
    }
}
