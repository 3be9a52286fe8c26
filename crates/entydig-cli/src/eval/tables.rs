use std::collections::BTreeSet;
use std::io::{self, Write};

use entydig::eval::{Comparison, Estimate, Measurement};

use crate::common::write_table;

fn percent(value: f64) -> String {
    format!("{:.1}", 100.0 * value)
}

/// A row for each method on each corpus.
pub fn details(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let rows = || comparison.0.iter().flatten();
    let interval =
        |e: &Estimate| format!("{} ({}–{})", percent(e.value), percent(e.low), percent(e.high));
    let tags = BTreeSet::from_iter(rows().flat_map(|row| row.summary.by_pos.keys().copied()));
    let header =
        ["corpus", "method", "n", "accuracy (95%)", "by sense (95%)", "surer half", "calibration"];
    let mut table = vec![Vec::from_iter(header.iter().chain(&tags).map(|&name| name.to_owned()))];
    // F1 is the accuracy unless some instance has no answer.
    let has_gaps = rows().any(|row| row.summary.answered < 1.0);
    table[0].extend(has_gaps.then(|| "F1".into()));
    for Measurement { corpus, method, summary, .. } in rows() {
        let cells = [
            corpus.to_string(),
            method.to_string(),
            summary.accuracy.n.to_string(),
            interval(&summary.accuracy),
            interval(&summary.sense_average),
            percent(summary.confident_half.value),
            format!("{:.3}", summary.calibration_error),
        ];
        let by_pos = tags
            .iter()
            .map(|tag| summary.by_pos.get(tag).map_or("–".into(), |e| percent(e.value)));
        let f1 = has_gaps.then(|| percent(summary.f1));
        table.push(cells.into_iter().chain(by_pos).chain(f1).collect());
    }
    write_table(out, 2, &table)
}

/// The paper's table, with stars where a method differs from the baseline.
pub fn corpora_by_methods(
    comparison: &Comparison,
    baseline: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let methods = comparison.0[0].iter().map(|cell| format!("{}   ", cell.method));
    let mut table =
        vec![Vec::from_iter(["accuracy".into(), "n".into()].into_iter().chain(methods))];
    for row in &comparison.0 {
        let cell = |cell: &Measurement| {
            let p = cell.versus.get(baseline).map_or(1.0, |difference| difference.p);
            let stars = "*".repeat([0.05, 0.01, 0.001].iter().filter(|&&level| p < level).count());
            format!("{}{stars:3}", percent(cell.summary.accuracy.value))
        };
        let start = [row[0].corpus.clone(), row[0].summary.accuracy.n.to_string()];
        table.push(start.into_iter().chain(row.iter().map(cell)).collect());
    }
    writeln!(out)?;
    write_table(out, 1, &table)?;
    if comparison.0[0].len() > 1 {
        let levels = "* p < 0.05, ** p < 0.01, *** p < 0.001";
        writeln!(out, "Differs from {baseline} by McNemar's exact test: {levels}")?;
    }
    Ok(())
}
