//! Takes a measurement: warmed up, repeated, and waited for.

use std::time::Duration;

use web_time::Instant;

use crate::Result;

const SAMPLES: usize = 5;
const SHORTEST: Duration = Duration::from_millis(120);

/// Things per second.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(crate) struct Rate {
    pub median: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl Rate {
    pub fn of(mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        Self {
            median: samples[samples.len() / 2],
            lowest: samples[0],
            highest: samples[samples.len() - 1],
        }
    }
}

/// How long `work` takes.
pub(super) async fn time(work: impl Future<Output = Result<()>>) -> Result<Duration> {
    let start = Instant::now();
    work.await?;
    Ok(start.elapsed().max(Duration::from_nanos(1)))
}

/// The rates of `contenders` pieces of work, which take turns so that a machine's changing moods
/// fall on all alike. `run(contender, n)` does n rounds, and returns how many things that was and
/// how long they took.
pub(super) async fn race(
    contenders: usize,
    mut run: impl AsyncFnMut(usize, u64) -> Result<(f64, Duration)>,
) -> Result<Vec<Rate>> {
    let mut rounds = vec![1; contenders];
    for (contender, rounds) in rounds.iter_mut().enumerate() {
        run(contender, 1).await?;
        while let (_, took) = run(contender, *rounds).await?
            && took < SHORTEST
        {
            *rounds =
                (*rounds as f64 * (1.2 * SHORTEST.div_duration_f64(took)).min(16.0)).ceil() as u64;
        }
    }
    let mut samples = vec![Vec::new(); contenders];
    for _ in 0..SAMPLES {
        for (contender, samples) in samples.iter_mut().enumerate() {
            let (things, took) = run(contender, rounds[contender]).await?;
            samples.push(things / took.as_secs_f64());
        }
    }
    Ok(samples.into_iter().map(Rate::of).collect())
}

/// The rate of one piece of work, of which `run(n)` does n rounds of `things` each.
pub(super) async fn measure(
    things: f64,
    mut run: impl AsyncFnMut(u64) -> Result<()>,
) -> Result<Rate> {
    Ok(race(1, async |_, rounds| Ok((things * rounds as f64, time(run(rounds)).await?))).await?[0])
}
