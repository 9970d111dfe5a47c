//! Turning measurements into Markdown tables.

use std::{fmt::Display, iter};

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// The median of each of several things that were measured side by side in each round.
pub fn medians(rounds: &[Vec<f64>]) -> Vec<f64> {
    let column = |index: usize| rounds.iter().map(|round| round[index]).collect();
    (0..rounds[0].len()).map(column).map(median).collect()
}

/// Starts a table. Its `title` stands above the names of the rows.
pub fn head(title: &str, columns: impl IntoIterator<Item = impl Display>) {
    let columns: Vec<_> = columns.into_iter().collect();
    println!();
    row(title, &columns);
    println!("|{}", "---|".repeat(1 + columns.len()));
}

pub fn row(name: &str, cells: impl IntoIterator<Item = impl Display>) {
    let cells = cells.into_iter().map(|cell| cell.to_string());
    let cells: Vec<_> = iter::once(name.to_owned()).chain(cells).collect();
    println!("| {} |", cells.join(" | "));
}

/// A figure with no more digits than it deserves: `0.18`, `4.2`, `216` or `1,350,000`.
pub fn figure(value: f64) -> String {
    match value {
        ..1.0 => format!("{value:.2}"),
        ..10.0 => format!("{value:.1}"),
        _ => {
            let unit = 10_f64.powf((value.log10().floor() - 2.0).max(0.0));
            count(((value / unit).round() * unit) as usize)
        }
    }
}

/// A whole number, with a comma between thousands.
pub fn count(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// The lowest and the highest of the figures, or just one if they are written alike.
pub fn range(figures: impl Iterator<Item = f64> + Clone, decimals: usize) -> String {
    let lowest = format!("{:.decimals$}", figures.clone().fold(f64::MAX, f64::min));
    let highest = format!("{:.decimals$}", figures.fold(f64::MIN, f64::max));
    if lowest == highest { lowest } else { format!("{lowest}–{highest}") }
}
