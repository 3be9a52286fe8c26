//! Logistic regression by Newton's method with conjugate gradients.
//!
//! Sixteen classes are trained together, so each pass over the rows serves them all with whole
//! cache lines and SIMD registers. Equal rows are merged first.

use std::cmp::Reverse;
use std::sync::Mutex;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lanes::{LANES, Lanes, vectorised};
use super::{Linear, Places, Row, Sparse};

/// A class is done after a step that promises less than this share of `|w|²`.
const TOLERANCE: f32 = 1e-4;
/// A Newton step is solved until its squared residual has shrunk to this share.
const FORCING: f32 = 0.03;
/// The diagonal is too strong a preconditioner by itself, so it is mixed with the identity.
const DIAGONAL_SHARE: f32 = 0.01;
const MAX_STEPS: usize = 100;
const MAX_INNER_STEPS: usize = 250;
/// Dense rows are multiplied this many at a time, which fills the registers.
const TILE: usize = 4;

/// Trains on all threads, as scikit-learn's `LogisticRegression` with liblinear does. `labels` has
/// each row's class, which is under `classes`; a larger `c` fits them more closely. The result
/// takes four bytes for each pair of a class and a column that occurs.
pub fn logistic(rows: &[Row], labels: &[u32], classes: usize, c: f32) -> Linear {
    assert_eq!(rows.len(), labels.len(), "each row needs a label");
    let mut places = Places::default();
    let problem = Problem::new(rows, labels, c, &mut places);
    let linear = Mutex::new(Linear::zero(places, classes));
    (0..classes.div_ceil(LANES)).into_par_iter().with_max_len(1).for_each(|block| {
        let (first, used) = (block * LANES, LANES.min(classes - block * LANES));
        let w = vectorised(
            #[inline(always)]
            || problem.solve(first, used),
        );
        let mut linear = linear.lock().expect("copying cannot panic");
        for (to, w) in linear.weights.chunks_mut(classes).zip(&w) {
            to[first..first + used].copy_from_slice(&w.0[..used]);
        }
    });
    linear.into_inner().expect("copying cannot panic")
}

enum Matrix {
    Sparse(Sparse),
    /// By tile of rows, and then by place.
    Dense(Vec<[f32; TILE]>),
}

struct Problem {
    matrix: Matrix,
    width: usize,
    /// For each distinct row, `C` times its number of copies; zero for those that pad a tile.
    costs: Vec<f32>,
    /// Each given row's class, and its number among the distinct.
    labels: Vec<(u32, u32)>,
    c: f32,
}

/// The rows' numbers, ordered so that equal rows meet, and so that neighbours share columns.
fn similar_together(rows: &[Row]) -> Vec<usize> {
    let mut counts = FxHashMap::<u32, u32>::default();
    for row in rows.iter().filter(|row| matches!(row, Row::Sparse(_))) {
        row.entries().for_each(|(column, _)| *counts.entry(column).or_default() += 1);
    }
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by_cached_key(|&at| match rows[at] {
        Row::Dense(values) => (Vec::new(), bytemuck::cast_slice::<f32, u32>(values)),
        Row::Sparse(entries) => {
            let key = |&(column, x): &(u32, f32)| (Reverse(counts[&column]), column, x.to_bits());
            let mut commonest_first = Vec::from_iter(entries.iter().map(key));
            commonest_first.sort_unstable();
            (commonest_first, &[][..])
        }
    });
    order
}

impl Problem {
    fn new(rows: &[Row], labels: &[u32], c: f32, places: &mut Places) -> Self {
        let order = similar_together(rows);
        let (mut distinct, mut costs, mut numbered) = (Vec::new(), Vec::new(), Vec::new());
        for copies in order.chunk_by(|&a, &b| rows[a].entries().eq(rows[b].entries())) {
            numbered.extend(copies.iter().map(|&at| (labels[at], distinct.len() as u32)));
            distinct.push(rows[copies[0]]);
            costs.push(c * copies.len() as f32);
        }
        let matrix = if distinct.iter().all(|row| matches!(row, Row::Dense(_))) {
            let longest = distinct.iter().map(|row| row.entries().count()).max();
            (0..longest.unwrap_or_default() as u32).for_each(|column| _ = places.of(column));
            costs.resize(costs.len().next_multiple_of(TILE), 0.0);
            let mut tiles = vec![[0.0; TILE]; costs.len() / TILE * places.len()];
            for (at, row) in distinct.iter().enumerate() {
                let values = [1.0].into_iter().chain(row.entries().map(|entry| entry.1));
                let tile = &mut tiles[at / TILE * places.len()..];
                tile.iter_mut().zip(values).for_each(|(to, x)| to[at % TILE] = x);
            }
            Matrix::Dense(tiles)
        } else {
            Matrix::Sparse(Sparse::new(distinct.into_iter(), places))
        };
        Self { matrix, width: places.len(), costs, labels: numbered, c }
    }

    /// One pass over the rows. `weigh` gets each row's number and its product with `v`, and the
    /// rows are added to `sum` times what it returns, with each value passed through `shape`. An
    /// empty `v` or `sum` skips that half.
    #[inline(always)]
    fn sweep(
        &self,
        v: &[Lanes],
        sum: &mut [Lanes],
        shape: impl Fn(f32) -> f32,
        mut weigh: impl FnMut(usize, Lanes) -> Lanes,
    ) {
        match &self.matrix {
            Matrix::Sparse(table) => {
                for at in 0..self.costs.len() {
                    let mut product = Lanes::default();
                    if let Some(&bias) = v.first() {
                        product = bias;
                        for &(place, x) in table.row(at) {
                            product += v[place as usize] * x;
                        }
                    }
                    let weight = weigh(at, product);
                    if let Some(bias) = sum.first_mut() {
                        *bias += weight;
                        for &(place, x) in table.row(at) {
                            sum[place as usize] += weight * shape(x);
                        }
                    }
                }
            }
            Matrix::Dense(tiles) => {
                for (number, tile) in tiles.chunks_exact(self.width).enumerate() {
                    let [mut a, mut b, mut c, mut d] = [Lanes::default(); TILE];
                    for (x, &v) in tile.iter().zip(v) {
                        (a, b, c, d) = (a + v * x[0], b + v * x[1], c + v * x[2], d + v * x[3]);
                    }
                    let at = number * TILE;
                    (a, b) = (weigh(at, a), weigh(at + 1, b));
                    (c, d) = (weigh(at + 2, c), weigh(at + 3, d));
                    for (x, sum) in tile.iter().zip(&mut *sum) {
                        *sum += (a * shape(x[0]) + b * shape(x[1]))
                            + (c * shape(x[2]) + d * shape(x[3]));
                    }
                }
            }
        }
    }

    /// The weights of the `used` classes from `first`.
    #[inline(always)]
    fn solve(&self, first: usize, used: usize) -> Vec<Lanes> {
        let by_row = || vec![Lanes::default(); self.costs.len()];
        let by_place = || vec![Lanes::default(); self.width];
        let (mut positives, mut members) = (by_row(), Lanes::all(0.5));
        for &(class, row) in &self.labels {
            if let Some(lane) = (class as usize).checked_sub(first).filter(|&lane| lane < used) {
                positives[row as usize].0[lane] += self.c;
                members.0[lane] += 1.0;
            }
        }
        // Starting from each class's share saves the steps that would only find it.
        let (mut w, total) = (by_place(), self.labels.len() as f32 + 1.0);
        w[0] = members.map(|n| (f64::from(n) / f64::from(total - n)).ln() as f32);
        let (mut scores, mut changes, mut curvatures) =
            (vec![w[0]; self.costs.len()], by_row(), by_row());
        let (mut gradient, mut scales, mut step) = (by_place(), by_place(), by_place());
        let mut scratch = [by_place(), by_place()];
        let mut open: [bool; LANES] = std::array::from_fn(|lane| lane < used);
        for _ in 0..MAX_STEPS {
            gradient.copy_from_slice(&w);
            self.sweep(
                &[],
                &mut gradient,
                |x| x,
                #[inline(always)]
                |at, _| {
                    let (p, slope) = scores[at].sigmoid();
                    curvatures[at] = slope * self.costs[at];
                    p * self.costs[at] - positives[at]
                },
            );
            scales.fill(Lanes::default());
            self.sweep(
                &[],
                &mut scales,
                |x| x * x,
                #[inline(always)]
                |at, _| curvatures[at],
            );
            for scale in &mut scales {
                *scale = scale.map(|diagonal| (1.0 + DIAGONAL_SHARE * diagonal).recip());
            }
            let promise = self.newton_step(
                &mut gradient,
                &curvatures,
                &scales,
                open,
                &mut step,
                &mut scratch,
            );
            self.sweep(
                &step,
                &mut [],
                |x| x,
                #[inline(always)]
                |at, change| {
                    changes[at] = change;
                    change
                },
            );
            let line = Line { w: &w, step: &step, scores: &scores, changes: &changes };
            let length = self.step_length(line, &positives, promise);
            add_scaled(&mut w, length, &step);
            add_scaled(&mut scores, length, &changes);
            let size = dot(&w, &w);
            for (lane, open) in open.iter_mut().enumerate() {
                *open &= promise.0[lane] > TOLERANCE * size.0[lane] + 1e-12;
            }
            if !open.contains(&true) {
                break;
            }
        }
        w
    }

    /// Solves `Hessian · step = −gradient` roughly, in the open lanes, and returns
    /// `−gradient · step`. `residual` starts as the gradient.
    #[inline(always)]
    fn newton_step(
        &self,
        residual: &mut [Lanes],
        curvatures: &[Lanes],
        scales: &[Lanes],
        mut open: [bool; LANES],
        step: &mut [Lanes],
        [direction, product]: &mut [Vec<Lanes>; 2],
    ) -> Lanes {
        step.fill(Lanes::default());
        direction.fill(Lanes::default());
        let (mut size, mut promise, mut carry) =
            (Lanes::default(), Lanes::default(), Lanes::default());
        for (&r, &scale) in residual.iter().zip(scales) {
            size += r * r * scale;
        }
        let goal = size * FORCING;
        for _ in 0..MAX_INNER_STEPS {
            for (lane, open) in open.iter_mut().enumerate() {
                *open &= size.0[lane] > goal.0[lane].max(1e-20);
            }
            if !open.contains(&true) {
                break;
            }
            let ratio =
                |a: Lanes, b: Lanes| Lanes::each(|l| if open[l] { a.0[l] / b.0[l] } else { 0.0 });
            for at in 0..self.width {
                direction[at] = direction[at] * carry - residual[at] * scales[at];
                product[at] = direction[at];
            }
            self.sweep(
                direction,
                product,
                |x| x,
                #[inline(always)]
                |at, change| change * curvatures[at],
            );
            let (length, mut new_size) = (ratio(size, dot(direction, product)), Lanes::default());
            for at in 0..self.width {
                step[at] += direction[at] * length;
                residual[at] += product[at] * length;
                new_size += residual[at] * residual[at] * scales[at];
            }
            promise += length * size;
            (carry, size) = (ratio(new_size, size), new_size);
        }
        promise
    }

    /// How far to go along the line: near where the objective's slope, `−promise` at first, is zero.
    #[inline(always)]
    fn step_length(&self, line: Line, positives: &[Lanes], promise: Lanes) -> Lanes {
        let (along, square) = (dot(line.w, line.step), dot(line.step, line.step));
        let (mut length, mut low, mut high) = (Lanes::all(1.0), [0.0f32; LANES], [8.0f32; LANES]);
        let mut open = promise.0.map(|promise| promise > 0.0);
        for _ in 0..20 {
            let (mut slope, mut bend) = (along + square * length, square);
            for (at, (&score, &change)) in line.scores.iter().zip(line.changes).enumerate() {
                let (p, p_slope) = (score + change * length).sigmoid();
                slope += (p * self.costs[at] - positives[at]) * change;
                bend += p_slope * change * change * self.costs[at];
            }
            for lane in 0..LANES {
                let (length, slope) = (&mut length.0[lane], slope.0[lane]);
                open[lane] &= slope.abs() > 0.25 * promise.0[lane];
                if open[lane] {
                    (if slope < 0.0 { &mut low } else { &mut high })[lane] = *length;
                    // Newton's method crawls down an exponential wall, and halving does not.
                    let (next, width) = (*length - slope / bend.0[lane], high[lane] - low[lane]);
                    let top = if slope < 0.0 { high[lane] } else { high[lane] - 0.2 * width };
                    let is_safe = next > low[lane] && next < top;
                    *length = if is_safe { next } else { low[lane] + 0.5 * width };
                }
            }
            if !open.contains(&true) {
                break;
            }
        }
        // Where the search failed, go only as far as the objective was seen to fall.
        Lanes::each(|lane| if open[lane] { low[lane] } else { length.0[lane] })
    }
}

/// A step from the weights, and how it changes each row's score.
#[derive(Clone, Copy)]
struct Line<'a> {
    w: &'a [Lanes],
    step: &'a [Lanes],
    scores: &'a [Lanes],
    changes: &'a [Lanes],
}

#[inline(always)]
fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sum = Lanes::default();
    for (&a, &b) in a.iter().zip(b) {
        sum += a * b;
    }
    sum
}

#[inline(always)]
fn add_scaled(sum: &mut [Lanes], scale: Lanes, values: &[Lanes]) {
    for (sum, &value) in sum.iter_mut().zip(values) {
        *sum += value * scale;
    }
}
