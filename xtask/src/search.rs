//! The slow checks of `search`: its speed, and its census beside apgsearch's.

use std::{collections::BTreeMap, env, fs, path::Path, process::Command, time::Instant};

use anyhow::{Context, Result};

use crate::tools::{build_release, figure, output, printed, target_folder};

const SOUPS: u32 = 100_000;
const TURNS: usize = 3;

/// The seconds that a whole process takes, and its count of each apgcode or other name.
type Outcome = (f64, BTreeMap<String, String>);

fn ours(teralife: &Path, rule: &str, symmetry: &str, threads: u32) -> Result<Outcome> {
    let search =
        format!("search --root k_other --count {SOUPS} --rule {rule} --symmetry {symmetry}");
    let began = Instant::now();
    let census = printed(teralife, &format!("{search} --threads {threads} --census -"))?;
    let row = |line: &str| {
        let fields = Vec::from_iter(line.split(','));
        (fields[usize::from(fields[0].is_empty())].to_owned(), fields[2].to_owned())
    };
    Ok((began.elapsed().as_secs_f64(), census.lines().skip(1).map(row).collect()))
}

fn theirs(apgluxe: &Path) -> Result<Outcome> {
    let folder = target_folder().join("apgsearch");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    // Without both `-t 1` and `-v 0`, it would contact Catagolue.
    let arguments = format!("-n {SOUPS} -s k_other -t 1 -v 0 -L 1 -p 1 -i 1");
    let began = Instant::now();
    output(Command::new(apgluxe).args(arguments.split(' ')).current_dir(&folder))?;
    let seconds = began.elapsed().as_secs_f64();
    let log = fs::read_to_string(fs::read_dir(&folder)?.next().context("no log")??.path())?;
    let table = log.lines().skip_while(|line| *line != "@CENSUS TABLE").skip(1);
    let rows = table.map_while(|line| line.split_once(' '));
    Ok((seconds, rows.map(|(code, count)| (code.to_owned(), count.to_owned())).collect()))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The variable `APGSEARCH` may name a folder with builds of apgsearch, named like `b3s23-C1`.
pub fn benchmark() -> Result<()> {
    let teralife = build_release()?;
    for (rule, symmetry) in
        [("b3s23", "C1"), ("b3s23", "D8_1"), ("b38s238", "C1"), ("b38s238", "D8_1")]
    {
        let peer = env::var_os("APGSEARCH")
            .map(|folder| Path::new(&folder).join(format!("{rule}-{symmetry}")));
        let (mut rates, mut gains, mut leads) = (Vec::new(), Vec::new(), Vec::new());
        let is_main = (rule, symmetry) == ("b3s23", "C1");
        for turn in 0..if is_main { TURNS } else { 1 } {
            let (seconds, census) = ours(&teralife, rule, symmetry, 1)?;
            rates.push(f64::from(SOUPS) / seconds);
            if is_main {
                gains.push(seconds / ours(&teralife, rule, symmetry, 2)?.0);
            }
            let Some((their_seconds, their_census)) = peer.as_deref().map(theirs).transpose()?
            else {
                continue;
            };
            leads.push(their_seconds / seconds);
            let only_theirs = their_census.keys().filter(|code| !census.contains_key(*code));
            for code in census.keys().chain(only_theirs).filter(|_| turn == 0) {
                let [own, other] =
                    [&census, &their_census].map(|it| it.get(code).map_or("0", String::as_str));
                if own != other {
                    println!("  {code}: {own}, and apgsearch has {other}");
                }
            }
        }
        print!("{rule} {symmetry}: {:.0} soups a second on one thread", median(rates));
        if is_main {
            print!(", and {:.2} times that on two", median(gains));
        }
        match peer {
            Some(_) => println!("; {:.2} times apgsearch", median(leads)),
            None => println!("; APGSEARCH is not set, so there is no comparison"),
        }
    }
    let json = printed(&teralife, "search --root k_other --count 2000 --engine gpu --json")?;
    let (rate, share) = (figure(&json, "soups_per_second")?, 100.0 * figure(&json, "host_share")?);
    println!("gpu: {rate:.0} soups a second, with {share:.0}% of the generations on the host");
    Ok(())
}
