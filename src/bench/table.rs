//! The benchmark's results, and how they are printed. Rows are diagnostics, and may change.

use std::fmt;

use super::timing::Rate;
use crate::units::si;

#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct Row {
    pub group: String,
    pub name: String,
    pub unit: &'static str,
    #[serde(flatten)]
    pub rate: Rate,
    /// This row's median, divided by that of the group's first row.
    pub ratio: Option<f64>,
    pub share_of_ceiling: Option<f64>,
}

#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct Table {
    pub version: &'static str,
    pub adapter: Option<String>,
    pub driver: Option<String>,
    pub cpu: String,
    pub width: u32,
    pub height: u32,
    /// The fastest kernel, which the rows for rules and for odd sizes use.
    pub kernel: Option<String>,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn heading(&self) -> String {
        let adapter = self.adapter.as_deref().unwrap_or("none, so only the CPU is measured");
        let driver =
            self.driver.iter().map(|driver| format!("driver:  {driver}\n")).collect::<String>();
        format!(
            "teralife {} bench\nadapter: {adapter}\n{driver}cpu:     {}\n\
             Medians of 5, with half their range. Soups are half full, and only rows called default skip anything.\n\
             A ceiling is what the engine's limits allow under the row's rule if nothing is skipped.\n",
            self.version, self.cpu
        )
    }

    /// The lines for the rows from `first` on.
    pub fn lines(&self, first: usize) -> String {
        let line = |(index, row): (usize, &Row)| {
            let starts_group = index == 0 || self.rows[index - 1].group != row.group;
            let heading = if starts_group { format!("\n{}\n", row.group) } else { String::new() };
            let spread = 50.0 * (row.rate.highest - row.rate.lowest) / row.rate.median;
            let times = |ratio: f64| format!("{ratio:.*}x", if ratio < 20.0 { 2 } else { 0 });
            let ratio = row.ratio.map(times).unwrap_or_default();
            let percent = |share: f64| format!("{:.0}% of ceiling", 100.0 * share);
            let share = row.share_of_ceiling.map(percent).unwrap_or_default();
            let (name, rate, unit) = (&row.name, si(row.rate.median), row.unit);
            let line =
                format!("  {name:<32} {rate:>7}{unit:<10} ±{spread:>2.0}% {ratio:>7}  {share}");
            format!("{heading}{}\n", line.trim_end())
        };
        self.rows.iter().enumerate().skip(first).map(line).collect()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.heading(), self.lines(0))
    }
}
