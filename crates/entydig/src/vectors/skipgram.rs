//! Skip-gram with negative sampling (Mikolov et al.), on sentences of numbered words.
//!
//! The words of one window share their negative samples (Ji et al.), which turns the update into
//! small matrix products. Threads work on copies of rows, and put them back without locks.

use entydig_math::logistic::{OUTPUTS, Step};
use entydig_math::shared::{LocalRows, SharedRows};
use fastrand::Rng;

use super::MAX_DIMENSIONS;
use crate::io::in_order;
use crate::store::pair;
use crate::{Error, Result};

/// Stands between sentences.
pub(crate) const END: u32 = u32::MAX;
/// Longer sentences are cut, as in word2vec.
const MAX_SENTENCE: usize = 1000;
const MAX_NEGATIVES: usize = 100;
const MAX_PASSES: usize = 10_000;

/// Hears of the share of the training that is done. An error stops the training.
pub type Progress<'a> = &'a (dyn Fn(f32) -> Result<()> + Sync);

/// The trainer's settings. The defaults are the benchmark paper's, and otherwise word2vec's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkipGram {
    pub dimensions: usize,
    /// The most words to each side. Each word draws its own width, from 1 to this.
    pub window: usize,
    /// Words that are drawn at random against each real one.
    pub negatives: usize,
    pub passes: usize,
    /// The learning rate at the start. It falls in a straight line to near zero.
    pub rate: f32,
    /// Words with a larger share of the text than this are thinned out. Zero keeps all.
    pub sample: f32,
    pub seed: u64,
    /// With one thread, a seed gives the same vectors on every run.
    pub threads: usize,
}

impl Default for SkipGram {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            dimensions: 200,
            window: 10,
            negatives: 5,
            passes: 10,
            rate: 0.025,
            sample: 1e-3,
            seed: 1,
            threads,
        }
    }
}

impl SkipGram {
    /// An error that names the first setting that is out of range.
    pub fn check(&self) -> Result<()> {
        let counts = [
            ("dimensions", self.dimensions, MAX_DIMENSIONS),
            ("window", self.window, MAX_SENTENCE),
            ("negatives", self.negatives, MAX_NEGATIVES),
            ("passes", self.passes, MAX_PASSES),
            ("threads", self.threads, 1024),
        ];
        match counts.iter().find(|(_, value, most)| !(1..=*most).contains(value)) {
            Some((name, _, most)) => {
                Err(Error::invalid(format!("{name} must be from 1 to {most}")))
            }
            None if self.rate > 0.0 && self.rate <= 1.0 && (0.0..=1.0).contains(&self.sample) => {
                Ok(())
            }
            None => {
                Err(Error::invalid("rate must be above 0 and at most 1, and sample from 0 to 1"))
            }
        }
    }

    /// Returns a word vector and a context vector for each of `counts`. A pass has `blocks` blocks,
    /// and `fill` appends one's sentences, given its number.
    pub(crate) fn train(
        &self,
        counts: &[u64],
        blocks: usize,
        fill: impl Fn(usize, &mut Rng, &mut Vec<u32>) -> Result<()> + Sync,
        progress: Progress,
    ) -> Result<(Vec<f32>, Vec<f32>)> {
        let (mut rng, width) = (Rng::with_seed(self.seed), self.dimensions);
        let too_large = || {
            Error::invalid(format!(
                "{} vectors of {width} dimensions do not fit in memory",
                counts.len()
            ))
        };
        let training = Training {
            settings: self,
            words: SharedRows::new(counts.len(), width).ok_or_else(too_large)?,
            contexts: SharedRows::new(counts.len(), width).ok_or_else(too_large)?,
            noise: Noise::new(counts),
        };
        let mut start = vec![0.0; training.words.stride()];
        for word in 0..counts.len() as u32 {
            start[..width].fill_with(|| (2.0 * rng.f32() - 1.0) / width as f32);
            training.words.store(word, &start);
        }
        let (kept, total) = (self.shares_kept(counts), blocks * self.passes);
        let work = |(block, worker): &mut (Vec<u32>, Worker), job: usize| {
            let mut rng = Rng::with_seed(pair(self.seed, job as u64));
            block.clear();
            fill(job % blocks, &mut rng, block)?;
            block
                .retain(|&word| kept.get(word as usize).is_none_or(|&p| p >= 1.0 || rng.f32() < p));
            let rate = self.rate * (1.0 - job as f32 / total as f32).max(1e-4);
            worker.learn(&training, block, rate, &mut rng);
            Ok((job + 1) as f32 / total as f32)
        };
        let mut workers = Vec::from_iter((0..self.threads).map(|_| Default::default()));
        let mut jobs = 0..total;
        in_order(&mut workers, || Ok(jobs.next()), work, progress)?;
        let (words, contexts) = (training.words.into_vec(), training.contexts.into_vec());
        if !words.iter().chain(&contexts).all(|value| value.abs() < 1e3) {
            return Err(Error::invalid("the training diverged; lower the rate"));
        }
        Ok((words, contexts))
    }

    /// word2vec's probability of keeping each occurrence of a word.
    fn shares_kept(&self, counts: &[u64]) -> Vec<f32> {
        let threshold = self.sample * counts.iter().sum::<u64>() as f32;
        let kept = |&count| match threshold / count as f32 {
            ratio if self.sample > 0.0 => ratio.sqrt() + ratio,
            _ => 1.0,
        };
        counts.iter().map(kept).collect()
    }
}

/// Draws words in proportion to their counts to the power of 3/4, by Walker's alias method.
struct Noise(Vec<(f32, u32)>);

impl Noise {
    fn new(counts: &[u64]) -> Self {
        let mut masses = Vec::from_iter(counts.iter().map(|&count| (count as f64).powf(0.75)));
        let mean = masses.iter().sum::<f64>() / counts.len() as f64;
        let mut slots = Vec::from_iter((0..counts.len() as u32).map(|word| (1.0, word)));
        let (mut small, mut large): (Vec<_>, Vec<_>) =
            (0..counts.len()).partition(|&word| masses[word] < mean);
        while let (Some(word), Some(&donor)) = (small.pop(), large.last()) {
            slots[word] = ((masses[word] / mean) as f32, donor as u32);
            masses[donor] -= mean - masses[word];
            if masses[donor] < mean {
                small.extend(large.pop());
            }
        }
        Self(slots)
    }

    #[inline]
    fn draw(&self, rng: &mut Rng) -> u32 {
        let word = rng.u32(..self.0.len() as u32);
        let (own, other) = self.0[word as usize];
        std::hint::select_unpredictable(rng.f32() < own, word, other)
    }
}

struct Training<'a> {
    settings: &'a SkipGram,
    words: SharedRows,
    contexts: SharedRows,
    noise: Noise,
}

#[derive(Default)]
struct Worker {
    /// For each word of the block, itself and then its negative samples.
    outputs: Vec<u32>,
    rows: LocalRows,
    errors: Vec<[f32; OUTPUTS]>,
}

impl Worker {
    fn learn(&mut self, training: &Training, block: &[u32], rate: f32, rng: &mut Rng) {
        let sentences = || {
            let cut = block.split(|&word| word == END).flat_map(|whole| whole.chunks(MAX_SENTENCE));
            cut.filter(|sentence| sentence.len() > 1)
        };
        // All draws come first, so that each word's rows can be fetched while others are at work.
        self.outputs.clear();
        for &word in sentences().flatten() {
            self.outputs.push(word);
            self.outputs.extend((0..training.settings.negatives).map(|_| training.noise.draw(rng)));
        }
        let mut done = 0;
        for sentence in sentences() {
            self.learn_sentence(training, sentence, done, rate, rng);
            done += sentence.len();
        }
    }

    fn learn_sentence(
        &mut self,
        training: &Training,
        sentence: &[u32],
        done: usize,
        rate: f32,
        rng: &mut Rng,
    ) {
        let Training { settings, words, contexts, .. } = training;
        let (stride, length, reach) = (words.stride(), sentence.len(), settings.window);
        let each = settings.negatives + 1;
        let row = |at: usize| at * stride..(at + 1) * stride;
        let (outputs, rest) =
            self.rows.take((OUTPUTS + 2 * length) * stride).split_at_mut(OUTPUTS * stride);
        // `others` has the sentence without its centre, so that any window is one slice.
        let (centre, rest) = rest.split_at_mut(stride);
        let (others, originals) = rest.split_at_mut((length - 1) * stride);
        words.load(sentence[0], centre);
        originals[row(0)].copy_from_slice(centre);
        let mut loaded = 1;
        for at in 0..length {
            if at > 0 {
                centre.swap_with_slice(&mut others[row(at - 1)]);
            }
            while loaded < length.min(at + reach + 1) {
                words.load(sentence[loaded], &mut originals[row(loaded)]);
                others[row(loaded - 1)].copy_from_slice(&originals[row(loaded)]);
                loaded += 1;
            }
            let (own, later) = self.outputs[(done + at) * each..].split_at(each);
            later.iter().take(each).for_each(|&word| contexts.prefetch(word));
            later.get(reach * each).into_iter().for_each(|&word| words.prefetch(word));

            let width = rng.usize(1..=reach);
            let window = at.saturating_sub(width) * stride..(at + width).min(length - 1) * stride;
            for (number, group) in own.chunks(OUTPUTS).enumerate() {
                let (mut labels, mut rates) = ([0.0; OUTPUTS], [0.0; OUTPUTS]);
                labels[0] = f32::from(number == 0);
                // A sample that repeats an earlier one adds to it, and the centre is no sample.
                for (k, &word) in
                    group.iter().enumerate().filter(|&(k, &word)| word != own[0] || number + k == 0)
                {
                    rates[group[..k].iter().position(|&earlier| earlier == word).unwrap_or(k)] +=
                        rate;
                }
                let used = || group.iter().enumerate().filter(|&(k, _)| rates[k] > 0.0);
                used().for_each(|(k, &word)| contexts.load(word, &mut outputs[row(k)]));
                let (inputs, errors) = (&mut others[window.clone()], &mut self.errors);
                Step { stride, inputs, outputs, labels, rates, errors }.run();
                used().for_each(|(k, &word)| contexts.store(word, &outputs[row(k)]));
            }
            // A word may be in the window twice, or in another thread's, so only its change is added.
            if let Some(left) = at.checked_sub(reach) {
                words.add_change(sentence[left], &others[row(left)], &originals[row(left)]);
            }
        }
        for at in length.saturating_sub(reach)..length {
            let trained = if at + 1 < length { &others[row(at)] } else { &*centre };
            words.add_change(sentence[at], trained, &originals[row(at)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_follows_the_counts_to_the_power_of_three_quarters() {
        let (noise, mut rng, mut seen) =
            (Noise::new(&[81, 0, 16, 1, 256]), Rng::with_seed(8), [0; 5]);
        (0..100_000).for_each(|_| seen[noise.draw(&mut rng) as usize] += 1);
        for (seen, expected) in seen.into_iter().zip([27_000, 0, 8000, 1000, 64_000]) {
            assert!(i32::abs(seen - expected) <= expected / 10, "{seen} draws, not {expected}");
        }
    }

    /// What skip-gram converges to (Levy and Goldberg): `word · context = PMI − log negatives`.
    #[test]
    fn products_converge_to_shifted_mutual_information() {
        for negatives in [2, 5, 9] {
            let settings = SkipGram {
                dimensions: 8,
                window: 3,
                negatives,
                sample: 0.0,
                threads: 1,
                ..SkipGram::default()
            };
            // Two topics of 100 words. One sentence in 5 mixes them.
            let fill = |_, rng: &mut Rng, block: &mut Vec<u32>| {
                for _ in 0..100 {
                    let from = if rng.u8(..5) == 0 {
                        0..200
                    } else {
                        [0..100, 100..200][rng.usize(..2)].clone()
                    };
                    block.extend((0..9).map(|_| rng.u32(from.clone())).chain([END]));
                }
                Ok(())
            };
            let (words, contexts) = settings.train(&[1; 200], 20, fill, &|_| Ok(())).unwrap();
            for (others, ratio) in [(0..100, 1.8), (100..200, 0.2)] {
                let pairs = others.flat_map(|other| (0..100).map(move |word| (word, other)));
                let product = |(word, other): (usize, usize)| {
                    entydig_math::simd::dot(&words[word * 8..][..8], &contexts[other * 8..][..8])
                };
                let mean = pairs.map(product).sum::<f32>() / 10_000.0;
                assert!(
                    (mean - f32::ln(ratio / negatives as f32)).abs() < 0.15,
                    "{negatives}: {mean}"
                );
            }
        }
    }
}
