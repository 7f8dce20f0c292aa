//! Takes a measurement: warmed up, repeated, and waited for.

use std::time::Duration;

use web_time::Instant;

use crate::Result;

const SAMPLES: usize = 5;
const SHORTEST: Duration = Duration::from_millis(120);

/// Samples of a rate, in some unit of work per second.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(crate) struct Rate {
    pub median: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl Rate {
    pub fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let last = samples.len() - 1;
        Self { median: samples[samples.len() / 2], lowest: samples[0], highest: samples[last] }
    }
}

/// How long `work` takes.
pub(super) async fn time(work: impl Future<Output = Result<()>>) -> Result<Duration> {
    let start = Instant::now();
    work.await?;
    Ok(start.elapsed().max(Duration::from_nanos(1)))
}

/// Measures several contenders in turn, so that changes in the machine's speed affect all alike.
/// `run(contender, n)` does n rounds, and returns the amount of work and the time that it took.
pub(super) async fn measure_in_turn(
    contenders: usize,
    mut run: impl AsyncFnMut(usize, u64) -> Result<(f64, Duration)>,
) -> Result<Vec<Rate>> {
    let mut rounds = vec![1; contenders];
    for (contender, rounds) in rounds.iter_mut().enumerate() {
        run(contender, 1).await?;
        while let (_, took) = run(contender, *rounds).await?
            && took < SHORTEST
        {
            let growth = (1.2 * SHORTEST.div_duration_f64(took)).min(16.0);
            *rounds = (*rounds as f64 * growth).ceil() as u64;
        }
    }
    let mut samples = vec![Vec::new(); contenders];
    for _ in 0..SAMPLES {
        for (contender, samples) in samples.iter_mut().enumerate() {
            let (work, took) = run(contender, rounds[contender]).await?;
            samples.push(work / took.as_secs_f64());
        }
    }
    Ok(samples.into_iter().map(Rate::of).collect())
}

/// Measures one contender. `run(n)` does n rounds, each with this amount of `work`.
pub(super) async fn measure(
    work: f64,
    mut run: impl AsyncFnMut(u64) -> Result<()>,
) -> Result<Rate> {
    let timed = async |_, rounds| Ok((work * rounds as f64, time(run(rounds)).await?));
    Ok(measure_in_turn(1, timed).await?[0])
}
