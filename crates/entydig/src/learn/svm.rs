//! The linear SVM with squared hinge loss, by coordinate descent on its dual (Hsieh et al. 2008).

use super::{Linear, Places, Row, Sparse};

/// Training stops when no instance's margin is this far from what its weight calls for.
const TOLERANCE: f32 = 1e-3;
const MAX_PASSES: usize = 5000;

/// Trains on this thread, as scikit-learn's `LinearSVC` does. `labels` has each row's class, which
/// is under `classes`; a larger `c` fits them more closely.
pub fn svm(rows: &[Row], labels: &[u32], classes: usize, c: f32) -> Linear {
    assert_eq!(rows.len(), labels.len(), "each row needs a label");
    let mut places = Places::default();
    let table = Sparse::new(rows.iter().copied(), &mut places);
    let ridge = 0.5 / c;
    let squares = |at| table.row(at).iter().map(|entry| entry.1 * entry.1).sum::<f32>();
    let steps = Vec::from_iter((0..rows.len()).map(|at| (squares(at) + 1.0 + ridge).recip()));
    let (mut w, mut linear) = (vec![0.0; places.len()], Linear::zero(places, classes));
    for class in 0..classes {
        if classes == 2 && class == 1 {
            w.iter_mut().for_each(|w| *w = -*w);
        } else {
            descend(&table, &steps, ridge, |at| labels[at] as usize == class, &mut w);
        }
        linear.weights.iter_mut().skip(class).step_by(classes).zip(&w).for_each(|(to, w)| *to = *w);
    }
    linear
}

fn descend(
    table: &Sparse,
    steps: &[f32],
    ridge: f32,
    is_positive: impl Fn(usize) -> bool,
    w: &mut [f32],
) {
    w.fill(0.0);
    let (mut alphas, mut rng) = (vec![0.0f32; steps.len()], fastrand::Rng::with_seed(1));
    let (mut active, mut slack) = (Vec::from_iter(0..steps.len() as u32), f32::INFINITY);
    for _ in 0..MAX_PASSES {
        rng.shuffle(&mut active);
        let (complete, mut worst) = (active.len() == steps.len(), 0.0f32);
        active.retain(|&at| {
            let at = at as usize;
            let (row, alpha) = (table.row(at), &mut alphas[at]);
            let sign = if is_positive(at) { 1.0 } else { -1.0 };
            let score = w[0] + row.iter().map(|&(place, x)| w[place as usize] * x).sum::<f32>();
            let slope = sign * score - 1.0 + ridge * *alpha;
            if *alpha == 0.0 && slope >= 0.0 {
                // An instance far on the right side is left out until the rest have settled.
                return slope <= slack;
            }
            worst = worst.max(slope.abs());
            let change = (-slope * steps[at]).max(-*alpha);
            *alpha += change;
            w[0] += sign * change;
            row.iter().for_each(|&(place, x)| w[place as usize] += sign * change * x);
            true
        });
        slack = worst;
        if worst < TOLERANCE {
            if complete {
                break;
            }
            (active, slack) = (Vec::from_iter(0..steps.len() as u32), f32::INFINITY);
        }
    }
}
