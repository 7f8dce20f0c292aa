//! The speed of the CPU engine away from Life, of RLE, and the instructions of the kernels for Arm.

use std::{fs, path::Path, time::Instant};

use anyhow::{Context, Result, ensure};

use crate::{
    toolchain::{cargo_for, cross_folder},
    tools::{self, apt_install, build_release, command, output, printed, run, target_folder},
};

/// Compares two ways to run one soup.
fn compare(teralife: &Path, name: &str, ways: [&str; 2]) -> Result<()> {
    let [base, other] = ways.map(|way| format!("run --size 4096 --soup 0.5 --seed 1 {way}"));
    tools::compare(teralife, name, 9, [&base, &other])
}

fn rle(teralife: &Path) -> Result<()> {
    let seconds = |arguments: &str| {
        let turn = |least: f64, _| {
            let began = Instant::now();
            printed(teralife, &format!("run {arguments} --engine cpu --generations 0"))?;
            anyhow::Ok(least.min(began.elapsed().as_secs_f64()))
        };
        (0..3).try_fold(f64::MAX, turn)
    };
    let saving = seconds("--size 16384 --soup 0.5 --seed 1 --output ../soup.rle")?;
    println!(
        "a 16,384² soup as RLE: saved in {saving:.2} s, and loaded in {:.2} s",
        seconds("../soup.rle")?
    );
    Ok(fs::remove_file(target_folder().join("soup.rle"))?)
}

pub fn benchmark() -> Result<()> {
    const ISOTROPIC: &str = "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e";
    let teralife = build_release()?;
    let map: String = (0..86u32).map(|at| char::from(b'A' + (at * at * 7 % 26) as u8)).collect();
    for (set, skipped) in [("the fastest instruction set", 0), ("the second fastest", 1)] {
        let on_cpu = |rule: &str, generations: u32| {
            format!(
                "--engine cpu --threads 1 --dense --skip-instruction-sets {skipped} --rule {rule} --generations {generations}"
            )
        };
        for rule in [ISOTROPIC, &format!("MAP{map}"), "B368/S245"] {
            compare(
                &teralife,
                &format!("{set}, {rule:.12} against Life"),
                [&on_cpu("Life", 3072), &on_cpu(rule, 512)],
            )?;
        }
        for states in [4, 256] {
            let rules = [on_cpu(ISOTROPIC, 512), on_cpu(&format!("{ISOTROPIC}/{states}"), 256)];
            compare(
                &teralife,
                &format!("{set}, {states} states against two"),
                [&rules[0], &rules[1]],
            )?;
        }
    }
    let fresh = "--engine cpu --threads 1 --generations 2048";
    compare(&teralife, "a fresh soup against --dense", [&format!("{fresh} --dense"), fresh])?;
    let on_gpu = "--engine gpu --dense --generations 1024";
    compare(
        &teralife,
        "gpu, QuadLife against Life",
        [on_gpu, &format!("{on_gpu} --rule QuadLife")],
    )?;
    rle(&teralife)
}

/// The instructions of the loop in `assembly` that steps Life, which is the shortest one that has `BSL` or its kin and stores
/// whole vectors.
fn life_loop(assembly: &str) -> Option<Vec<&str>> {
    let rows: Vec<Vec<&str>> = assembly
        .lines()
        .map(|line| line.split_whitespace().collect())
        .filter(|row: &Vec<_>| row.len() > 1)
        .collect();
    let body = |(end, row): (usize, &Vec<&str>)| {
        let target = format!("{}:", row.get(2).filter(|_| row[1].starts_with("b."))?);
        let start = rows[..end].iter().rposition(|row| row[0] == target)?;
        Some(Vec::from_iter(rows[start..=end].iter().map(|row| row[1])))
    };
    let count =
        |body: &[&str], names: &[&str]| body.iter().filter(|name| names.contains(name)).count();
    let is_life =
        |body: &Vec<&str>| count(body, &["bsl", "bit", "bif"]) == 8 && count(body, &["ext"]) >= 8;
    rows.iter().enumerate().filter_map(body).filter(is_life).min_by_key(Vec::len)
}

/// Runs the engines' tests for aarch64 under qemu, with and without the SHA-3 extension, and counts Life's instructions.
pub fn arm() -> Result<()> {
    const TARGET: &str = "aarch64-unknown-linux-gnu";
    if output(&mut command("qemu-aarch64 --version"))
        .and(output(&mut command("aarch64-linux-gnu-gcc --version")))
        .is_err()
    {
        apt_install("qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross")?;
    }
    for processor in ["max", "cortex-a72"] {
        let mut test =
            cargo_for(TARGET, "test", "--release --lib -p teralife-engine -- cpu:: seams range")?;
        test.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
        let runner = format!("qemu-aarch64 -cpu {processor} -L /usr/aarch64-linux-gnu");
        run(test.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", runner))?;
    }
    let built = fs::read_dir(cross_folder().join(TARGET).join("release/deps"))?.flatten();
    let is_test = |name: &str| name.starts_with("teralife_engine-") && !name.contains('.');
    let tests = built.filter(|file| is_test(&file.file_name().to_string_lossy()));
    let binary = tests
        .max_by_key(|file| file.metadata().and_then(|it| it.modified()).ok())
        .context("no tests were built")?;
    let assembly =
        output(command("aarch64-linux-gnu-objdump -d -C --no-show-raw-insn").arg(binary.path()))?;
    for (name, function) in
        [("NEON", "cpu::kernel::step>:"), ("NEON with SHA-3", "cpu::neon::step_tile>:")]
    {
        let text = assembly.split_once(function).and_then(|(_, rest)| rest.split("\n\n").next());
        let body =
            text.and_then(life_loop).with_context(|| format!("{name} has no loop for Life"))?;
        let count = |names: &str| {
            body.iter().filter(|name| names.split(' ').any(|it| it == **name)).count()
        };
        let (joined, gates) =
            (count("eor3 bcax"), count("and orr eor bic orn mvn bsl bit bif eor3 bcax"));
        ensure!((joined > 0) == name.contains("SHA"), "{name} has {joined} of EOR3 and BCAX");
        println!(
            "{name}: {} instructions for 1024 cells, of which {gates} are gates and {joined} of those EOR3 or BCAX",
            body.len()
        );
    }
    Ok(())
}
