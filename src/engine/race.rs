//! Decides when `auto` moves the plane between a grid and HashLife's tree.
//!
//! Nobody can tell beforehand how fast HashLife will be, and it often starts slowly and then leaps. So
//! it is tried, on *credit*. A grid puts a small share of its time by as credit, and lends the same share
//! of the time that the rest of the run would take it. The tree spends credit as time passes, and earns,
//! for each generation, what that would have cost the grid. The cells stay on the tree while the credit
//! lasts, so a pattern that does not suit it loses only that share.
//!
//! All times are in seconds.

const SHARE: f64 = 0.1;
/// The tree gains nothing on fewer generations at a time than this.
const SHORTEST_RUN: u64 = 64;
/// The credit that the first trial needs. Each later one needs twice as much as the last.
const FIRST_STAKE: f64 = 0.002;
/// The grid's speed is known once it has run for so long, and for as long as a move takes.
const MEASURING: f64 = 0.001;
/// The weight of the earlier slices in the grid's measured speed.
const MEMORY: f64 = 0.7;

pub(super) struct Race {
    credit: f64,
    stake: f64,
    /// The most that is lent, and the highest stake.
    limits: [f64; 2],
    /// The time and the generations of the grid's recent slices.
    recent: [f64; 2],
    /// The time for which the grid has stepped since it got the cells.
    time_on_grid: f64,
    /// How long a generation would take the grid, while the tree has the cells.
    grid_seconds: f64,
    /// The generations of the tree's next step.
    step: u64,
    /// The factor by which the grid's measured time differed from the estimate for the same cells.
    correction: Option<f64>,
    /// How long moving back to the grid would take, once that has been estimated.
    exit_seconds: Option<f64>,
}

impl Race {
    /// If the run `is_watched`, no trial holds up the generations for long.
    pub fn new(is_watched: bool) -> Self {
        Self {
            credit: 0.0,
            stake: FIRST_STAKE,
            limits: if is_watched { [0.2, 0.5] } else { [3.0, f64::MAX] },
            recent: [0.0; 2],
            time_on_grid: 0.0,
            grid_seconds: 0.0,
            step: 0,
            correction: None,
            exit_seconds: None,
        }
    }

    fn funds(&self, generations_left: u64, grid_seconds: f64) -> f64 {
        self.credit + (SHARE * generations_left as f64 * grid_seconds).min(self.limits[0])
    }

    fn measured_grid_seconds(&self) -> Option<f64> {
        (self.recent[1] > 0.0).then(|| self.recent[0] / self.recent[1])
    }

    pub fn add_grid_slice(&mut self, seconds: f64, generations: u64) {
        self.credit += SHARE * seconds;
        self.time_on_grid += seconds;
        self.recent =
            [MEMORY * self.recent[0] + seconds, MEMORY * self.recent[1] + generations as f64];
    }

    /// The tree's next `step` earns nothing until it is done, so what it will earn is lent meanwhile. Old
    /// gains must not keep a pattern on the tree once that has stopped paying, so little more is kept.
    pub fn add_tree_slice(&mut self, seconds: f64, generations: u64, step: u64) {
        self.credit += generations as f64 * self.grid_seconds - seconds;
        self.step = step;
        self.credit = self.credit.min(self.stake.max(step as f64 * self.grid_seconds));
    }

    /// Whether the cells should move to the tree, which takes `move_seconds`. The run has so many
    /// generations `left`, and they may be taken so many `at_a_time`.
    pub fn should_enter(&self, [left, at_a_time]: [u64; 2], move_seconds: f64) -> bool {
        let funds = self.funds(left, self.measured_grid_seconds().unwrap_or(0.0));
        self.time_on_grid >= move_seconds.max(MEASURING)
            && at_a_time >= SHORTEST_RUN
            && funds >= self.stake.max(4.0 * move_seconds)
    }

    /// Whether the cells should move back to the grid, with so many generations `left`.
    pub fn should_leave(&self, left: u64) -> bool {
        let coming = self.step.min(left) as f64 * self.grid_seconds;
        self.funds(left, self.grid_seconds) + coming + self.exit_seconds.unwrap_or(0.0) < 0.0
    }

    /// Notes that the cells have moved to the tree, or that an attempt to has failed.
    pub fn enter(&mut self, seconds: f64) {
        self.credit -= seconds;
        self.stake = (2.0 * self.stake).min(self.limits[1]);
        self.grid_seconds = self.measured_grid_seconds().unwrap_or(0.0);
        (self.correction, self.exit_seconds, self.step) = (None, None, 0);
    }

    pub fn leave(&mut self, seconds: f64) {
        // What the tree has cost beyond its loan would otherwise put off the next trial for too long.
        self.credit = (self.credit - seconds).max(-self.limits[0]);
        (self.recent, self.time_on_grid) = ([0.0; 2], 0.0);
    }

    /// Takes an `estimate` of the grid's time for a generation of the tree's present cells, and of the
    /// time to move them there. The first estimate after a step `corrects` the later ones.
    pub fn estimate(&mut self, estimate: f64, exit_seconds: f64, corrects: bool) {
        let measured = self.measured_grid_seconds();
        if corrects && estimate > 0.0 {
            self.correction = self.correction.or(measured.map(|measured| measured / estimate));
        }
        self.grid_seconds = match (self.correction, measured) {
            (None, Some(measured)) => measured,
            (correction, _) => estimate * correction.unwrap_or(1.0),
        };
        self.exit_seconds = Some(exit_seconds);
    }

    pub fn has_estimate(&self) -> bool {
        self.exit_seconds.is_some()
    }

    /// Notes that the cells could not be moved, so that leaving is not tried before the next estimate.
    pub fn stay(&mut self) {
        self.exit_seconds = Some(f64::INFINITY);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRID_SECONDS: f64 = 1e-3;

    /// The time of a run of 100 s on the grid alone. `tree` gives the tree's time for a generation from
    /// the time since the cells moved there, and from the generation.
    fn seconds_of_run(tree: impl Fn(f64, u64) -> f64) -> f64 {
        const SLICE: f64 = 0.05;
        const MOVE: f64 = 0.01;
        const LENGTH: u64 = 100_000;
        let (mut race, mut time, mut done, mut entered) = (Race::new(false), 0.0, 0, None);
        while done < LENGTH {
            let left = LENGTH - done;
            if entered.is_none() && race.should_enter([left; 2], MOVE) {
                race.enter(MOVE);
                race.estimate(GRID_SECONDS, MOVE, true);
                time += MOVE;
                entered = Some(time);
            } else if entered.is_some() && race.should_leave(left) {
                race.leave(MOVE);
                time += MOVE;
                entered = None;
            }
            let generations =
                (SLICE / entered.map_or(GRID_SECONDS, |at| tree(time - at, done))) as u64;
            match entered {
                Some(_) => race.add_tree_slice(SLICE, generations, generations),
                None => race.add_grid_slice(SLICE, generations),
            }
            (time, done) = (time + SLICE, done + generations);
        }
        time
    }

    #[test]
    fn a_run_takes_little_longer_than_on_the_better_engine() {
        let (slow, fast) = (50.0 * GRID_SECONDS, GRID_SECONDS / 50.0);
        let never = seconds_of_run(|_, _| slow);
        assert!((105.0..115.0).contains(&never), "{never}");
        let always = seconds_of_run(|_, _| fast);
        assert!(always < 2.2, "{always}");
        let after_learning = seconds_of_run(|time, _| if time < 2.0 { slow } else { fast });
        assert!(after_learning < 4.2, "{after_learning}");
        let once_settled =
            seconds_of_run(|_, generation| if generation < 20_000 { slow } else { fast });
        assert!(once_settled < 50.0, "{once_settled}");
        let until_chaos =
            seconds_of_run(|_, generation| if generation < 50_000 { fast } else { slow });
        assert!(until_chaos < 65.0, "{until_chaos}");
    }

    #[test]
    fn a_short_or_closely_counted_run_is_not_tried() {
        let mut race = Race::new(false);
        assert!(!race.should_enter([1 << 40; 2], 1e-4), "the grid's speed is not known yet");
        race.add_grid_slice(0.002, 2000);
        assert!(race.should_enter([1 << 20; 2], 1e-4));
        assert!(!race.should_enter([1000; 2], 1e-4));
        assert!(!race.should_enter([1 << 20, 1], 1e-4));
        assert!(!race.should_enter([1 << 20; 2], 0.1));
    }
}
