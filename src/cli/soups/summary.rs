//! Summarises many soups in constant memory: means, the longest-lived soups, and a histogram.

use super::rows::Row;
use crate::{Size, units::grouped};

/// How many of the longest-lived soups are listed.
const LISTED: usize = 5;

/// A running mean, by Welford's method.
#[derive(Clone, Copy, Default)]
struct Mean {
    count: f64,
    mean: f64,
    /// The sum of the squares of the differences from the mean.
    squares: f64,
}

#[derive(Clone, Copy, serde::Serialize)]
struct Estimate {
    mean: Option<f64>,
    standard_error: Option<f64>,
}

impl Mean {
    fn add(&mut self, value: f64) {
        self.count += 1.0;
        let difference = value - self.mean;
        self.mean += difference / self.count;
        self.squares += difference * (value - self.mean);
    }

    fn estimate(self, scale: f64) -> Estimate {
        let error = (self.squares / (self.count - 1.0) / self.count).sqrt();
        Estimate {
            mean: (self.count >= 1.0).then_some(self.mean * scale),
            standard_error: (self.count >= 2.0).then_some(error * scale),
        }
    }
}

impl Estimate {
    /// Formats the mean and its error, with two significant digits in the error.
    fn text(self) -> Option<String> {
        let mean = self.mean?;
        let Some(error) = self.standard_error else { return Some(mean.to_string()) };
        if error == 0.0 {
            return Some(format!("{mean} ± 0"));
        }
        let decimals = (1.0 - error.log10().floor()).max(0.0) as usize;
        Some(format!("{mean:.decimals$} ± {error:.decimals$}"))
    }
}

/// Counts in bins that grow wider as larger values come.
#[derive(Default)]
struct Histogram {
    /// Each bin is 2 to this power wide.
    shift: u32,
    bins: [u64; 20],
}

impl Histogram {
    fn add(&mut self, value: u64) {
        while value >> self.shift >= self.bins.len() as u64 {
            let old = self.bins;
            self.bins = std::array::from_fn(|bin| old.iter().skip(2 * bin).take(2).sum());
            self.shift += 1;
        }
        self.bins[(value >> self.shift) as usize] += 1;
    }
}

#[derive(Clone, Copy, serde::Serialize)]
struct LongLived {
    seed: u64,
    transient: u64,
}

#[derive(Default)]
pub(super) struct Summary {
    cells: u64,
    pub soups: u64,
    pub unrepeated: u64,
    transient: Mean,
    period: Mean,
    population: Mean,
    /// The longest-lived come first, and ties are in the order of their seeds.
    longest: Vec<LongLived>,
    transients: Histogram,
}

/// The summary's part of the JSON.
#[derive(serde::Serialize)]
pub(super) struct Figures {
    soups: u64,
    repeated: u64,
    not_repeated: u64,
    transient: Estimate,
    period: Estimate,
    population: Estimate,
    density: Estimate,
    longest: Vec<LongLived>,
}

impl Summary {
    pub fn new(size: Size) -> Self {
        Self { cells: size.cells(), ..Self::default() }
    }

    pub fn add(&mut self, Row { seed, cycle }: Row) {
        self.soups += 1;
        let Some(cycle) = cycle else {
            self.unrepeated += 1;
            return;
        };
        self.transient.add(cycle.transient as f64);
        self.period.add(cycle.period as f64);
        self.population.add(cycle.population as f64);
        self.transients.add(cycle.transient);
        let place = self.longest.partition_point(|other| other.transient >= cycle.transient);
        self.longest.insert(place, LongLived { seed, transient: cycle.transient });
        self.longest.truncate(LISTED);
    }

    pub fn figures(&self) -> Figures {
        Figures {
            soups: self.soups,
            repeated: self.soups - self.unrepeated,
            not_repeated: self.unrepeated,
            transient: self.transient.estimate(1.0),
            period: self.period.estimate(1.0),
            population: self.population.estimate(1.0),
            density: self.population.estimate(1.0 / self.cells as f64),
            longest: self.longest.clone(),
        }
    }

    /// The means, with their standard errors, and the longest-lived.
    pub fn lines(&self, limit: u64) -> Vec<String> {
        let Figures { repeated, transient, period, population, density, .. } = self.figures();
        let mut lines =
            vec![format!("repeated    {} by generation {}", grouped(repeated), grouped(limit))];
        if self.unrepeated > 0 && repeated > 0 {
            lines[0] += &format!("; the other {} are left out below", grouped(self.unrepeated));
        }
        let means = [
            ("transient", transient),
            ("period", period),
            ("population", population),
            ("density", density),
        ];
        for (label, estimate) in means {
            lines.extend(estimate.text().map(|text| format!("{label:<12}{text}")));
        }
        for (index, LongLived { seed, transient }) in self.longest.iter().enumerate() {
            let label = if index == 0 { "longest" } else { "" };
            let transient = grouped(*transient);
            lines.push(format!("{label:<12}seed {seed}, with a transient of {transient}"));
        }
        lines
    }

    pub fn histogram(&self) -> Vec<String> {
        const LONGEST_BAR: u128 = 40;
        let Histogram { shift, bins } = self.transients;
        let Some(last) = bins.iter().rposition(|&count| count > 0) else { return Vec::new() };
        let highest = bins.into_iter().max().unwrap_or(0);
        let mut lines = vec!["\nsoups by transient, from".to_owned()];
        for (bin, &count) in (0_u64..).zip(&bins[..=last]) {
            let length = (u128::from(count) * LONGEST_BAR).div_ceil(highest.into());
            let bar = "█".repeat(length as usize);
            lines.push(format!("{:>10}  {bar} {}", grouped(bin << shift), grouped(count)));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cycle;

    #[test]
    fn means_leave_out_the_soups_that_did_not_repeat_and_bins_widen() {
        let mut summary = Summary::new(Size::of(10, 10));
        for (seed, transient) in (1..).zip([Some(2), Some(41), None, Some(4), Some(41)]) {
            let cycle = transient.map(|transient| Cycle { transient, period: 2, population: seed });
            summary.add(Row { seed, cycle });
        }
        let lines = summary.lines(100);
        assert_eq!(lines[0], "repeated    4 by generation 100; the other 1 are left out below");
        assert_eq!(
            lines[1..5],
            [
                "transient   22 ± 11",
                "period      2 ± 0",
                "population  3.00 ± 0.91",
                "density     0.0300 ± 0.0091"
            ]
        );
        assert_eq!(summary.longest.iter().map(|soup| soup.seed).collect::<Vec<_>>(), [2, 5, 4, 1]);
        let histogram = summary.histogram();
        assert_eq!(histogram.len(), 12);
        assert_eq!(histogram[2], format!("         4  {} 1", "█".repeat(20)));
        assert_eq!(histogram[11], format!("        40  {} 2", "█".repeat(40)));
    }
}
