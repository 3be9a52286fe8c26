//! BERT in plain double-precision arithmetic.

use crate::tiny::{HEADS, LAYERS, Tiny, vocabulary};

type Rows = Vec<Vec<f64>>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The normal distribution function, by the midpoint rule.
fn phi(x: f64) -> f64 {
    let density = |step| (-((f64::from(step) + 0.5) * x / 50.0).powi(2) / 2.0).exp();
    0.5 + (0..50).map(density).sum::<f64>() * x / 50.0 / std::f64::consts::TAU.sqrt()
}

impl Tiny {
    fn rows(&self, name: &str) -> Rows {
        let (shape, values) = &self.tensors[name];
        let row = |row: &[f32]| row.iter().copied().map(f64::from).collect();
        values.chunks(shape[shape.len() - 1]).map(row).collect()
    }

    fn linear(&self, name: &str, input: &Rows) -> Rows {
        let (weights, bias) =
            (self.rows(&format!("{name}.weight")), self.rows(&format!("{name}.bias")));
        let apply =
            |x: &Vec<f64>| weights.iter().zip(&bias[0]).map(|(w, b)| dot(w, x) + b).collect();
        input.iter().map(apply).collect()
    }

    fn norm(&self, name: &str, a: &Rows, b: &Rows) -> Rows {
        let [gain, bias] =
            ["weight", "bias"].map(|p| self.rows(&format!("{name}.LayerNorm.{p}")).remove(0));
        let n = self.width as f64;
        Vec::from_iter(a.iter().zip(b).map(|(a, b)| {
            let mean = (a.iter().sum::<f64>() + b.iter().sum::<f64>()) / n;
            let x = Vec::from_iter(a.iter().zip(b).map(|(a, b)| a + b - mean));
            let spread = (dot(&x, &x) / n).sqrt();
            (0..self.width).map(|i| x[i] / spread * gain[i] + bias[i]).collect()
        }))
    }

    /// The hidden states after each layer, of words in small letters: `[CLS]`, each letter, `[SEP]`.
    pub fn states(&self, text: &str) -> Vec<Rows> {
        let (vocabulary, mut ids) = (vocabulary(), vec![1]);
        for (before, letter) in format!(" {text}").chars().zip(text.chars()).filter(|c| c.1 != ' ')
        {
            let mark = if before.is_alphabetic() && letter.is_alphabetic() { "##" } else { "" };
            ids.push(vocabulary[&format!("{mark}{letter}")]);
        }
        ids.push(2);
        let [words, mut places, types] = ["word", "position", "token_type"]
            .map(|table| self.rows(&format!("embeddings.{table}_embeddings.weight")));
        places.drain(..if self.kind == "bert" { 0 } else { 2 });
        let typed = |&id: &usize| words[id].iter().zip(&types[0]).map(|(a, b)| a + b).collect();
        let mut x = self.norm("embeddings", &ids.iter().map(typed).collect(), &places);
        Vec::from_iter((0..LAYERS).map(|layer| {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            let [q, k, v] = ["query", "key", "value"]
                .map(|p| self.linear(&name(&format!("attention.self.{p}")), &x));
            let size = self.width / HEADS;
            let mut mixed = vec![vec![0.0; self.width]; ids.len()];
            for (row, first) in
                (0..ids.len()).flat_map(|row| (0..HEADS).map(move |h| (row, h * size)))
            {
                let score = |key: &Vec<f64>| dot(&q[row][first..][..size], &key[first..]);
                let odds =
                    Vec::from_iter(k.iter().map(|key| (score(key) / (size as f64).sqrt()).exp()));
                for at in first..first + size {
                    let column = Vec::from_iter(v.iter().map(|value| value[at]));
                    mixed[row][at] = dot(&odds, &column) / odds.iter().sum::<f64>();
                }
            }
            let merged = self.linear(&name("attention.output.dense"), &mixed);
            x = self.norm(&name("attention.output"), &x, &merged);
            let mut wide = self.linear(&name("intermediate.dense"), &x);
            wide.iter_mut().flatten().for_each(|value| *value *= phi(*value));
            x = self.norm(&name("output"), &x, &self.linear(&name("output.dense"), &wide));
            x.clone()
        }))
    }
}
