//! The slow checks of `--mpi`: its speed and memory, a run over TCP, and another MPI library.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::tools::{
    apt_install, as_root, command, field, figure, output, printed, run, target_folder,
};

const MPIRUN: &str = "mpirun.openmpi --allow-run-as-root --oversubscribe --mca pml ob1";
const SHARED_MEMORY: &str = "--mca btl self,vader --mca oob_tcp_if_include lo";
const SOUP: &str = "run --soup 0.5 --seed 1 --engine cpu --json";

/// Builds the command against the MPI library of this `name`.
fn build(name: &str) -> Result<PathBuf> {
    run(&mut command("cargo clean --release -p mpi-sys"))?;
    run(command("cargo build --locked --release --features mpi")
        .env("MPICC", format!("mpicc.{name}")))?;
    let copy = target_folder().join(format!("teralife-{name}"));
    fs::copy(target_folder().join("release/teralife"), &copy)?;
    Ok(copy)
}

/// What `teralife ARGUMENTS` prints when `launcher` starts it.
fn launched(mut launcher: Command, teralife: &Path, arguments: &str) -> Result<String> {
    output(launcher.arg(teralife).args(arguments.split(' ')).current_dir(target_folder()))
}

fn two_ranks(more: &str) -> Command {
    command(&format!("{MPIRUN} {SHARED_MEMORY} -n 2 {more}"))
}

fn median(mut values: Vec<f64>) -> (f64, String) {
    values.sort_by(f64::total_cmp);
    let middle = values[values.len() / 2];
    (middle, format!("{middle:.3} ({:.3} to {:.3})", values[0], values[values.len() - 1]))
}

/// Two ranks of one thread against one process of two, at several depths of halo.
fn speed(teralife: &Path) -> Result<()> {
    for (size, generations, halo) in [
        ("32768", 512, 16),
        ("32768", 512, 256),
        ("32768x4096", 4096, 16),
        ("32768x4096", 4096, 64),
        ("32768x512", 8192, 16),
    ] {
        let run = format!("{SOUP} --size {size} --generations {generations}");
        let (mut ratios, mut seconds) = (Vec::new(), Vec::new());
        for _ in 0..5 {
            let one = printed(teralife, &format!("{run} --threads 2"))?;
            let shared = format!("{run} --threads 1 --mpi --halo {halo}");
            let two = launched(two_ranks("env"), teralife, &shared)?;
            ensure!(field(&one, "checksum")? == field(&two, "checksum")?);
            ratios.push(figure(&one, "step_seconds")? / figure(&two, "step_seconds")?);
            seconds.push(figure(&two, "step_seconds")?);
        }
        let ((ratio, range), (_, seconds)) = (median(ratios), median(seconds));
        println!("{size}, halo {halo}: {range} of one process's rate, in {seconds} s");
        ensure!(ratio >= 0.85 || (size, halo) != ("32768", 16), "two ranks are too slow");
    }
    Ok(())
}

/// A rank's peak memory while it steps, saves and loads.
fn memory(teralife: &Path) -> Result<()> {
    let report = target_folder().join("peak-memory");
    let share = 65_536f64.powi(2) / 2.0 * 1.07 / 8.0;
    let first = format!("{SOUP} --size 65536 --generations 32 --output ranks.tlife");
    for arguments in [&first, "run ranks.tlife --engine cpu --generations 32"] {
        fs::write(&report, "")?;
        let timed = two_ranks("/usr/bin/time -f %M -a -o peak-memory");
        launched(timed, teralife, &format!("{arguments} --mpi"))?;
        for line in fs::read_to_string(&report)?.lines() {
            let peak = line.parse::<f64>()? * 1024.0;
            println!("a rank took {:.0} MB, of which {:.0} are its share", peak / 1e6, share / 1e6);
            ensure!(peak < share + 200e6);
        }
    }
    Ok(fs::remove_file(target_folder().join("ranks.tlife"))?)
}

/// Two network namespaces that a cable joins, and nothing else reaches.
struct Hosts([String; 2]);

impl Hosts {
    fn new() -> Result<Self> {
        let hosts = Self([1, 2].map(|host| format!("teralife-{}-{host}", std::process::id())));
        let [one, two] = &hosts.0;
        let ip = |arguments: String| run(&mut as_root(&format!("ip {arguments}")));
        ip(format!("netns add {one}"))?;
        ip(format!("netns add {two}"))?;
        ip(format!("link add cable netns {one} type veth peer name cable netns {two}"))?;
        for (host, name) in (1..).zip(&hosts.0) {
            ip(format!("-n {name} address add 192.0.2.{host}/24 dev cable"))?;
            ip(format!("-n {name} link set cable up"))?;
            ip(format!("-n {name} link set lo up"))?;
        }
        // It stands in for ssh, and gives the second host a name of its own.
        let agent = format!(
            "shift\nexec ip netns exec {two} unshare --uts sh -c \"hostname second; $*\"\n"
        );
        fs::write(target_folder().join("second-host"), agent)?;
        Ok(hosts)
    }

    fn mpirun(&self) -> Command {
        let tcp =
            "--mca btl self,tcp --mca btl_tcp_if_include cable --mca oob_tcp_if_include cable";
        let hosts = "--bind-to none --host 192.0.2.1,192.0.2.2 -n 2";
        let mut mpirun = as_root(&format!("ip netns exec {} {MPIRUN} {tcp} {hosts}", self.0[0]));
        let agent = format!("sh {}", target_folder().join("second-host").display());
        mpirun.args(["--mca", "plm_rsh_agent", &agent]);
        mpirun
    }

    /// The bytes that the second host has sent.
    fn sent(&self) -> Result<f64> {
        let json = output(&mut as_root(&format!("ip -n {} -j -s link show cable", self.0[1])))?;
        figure(json.split("\"tx\":").nth(1).unwrap_or_default(), "bytes")
    }
}

impl Drop for Hosts {
    fn drop(&mut self) {
        for name in &self.0 {
            _ = as_root(&format!("ip netns delete {name}")).status();
        }
    }
}

fn over_tcp(teralife: &Path) -> Result<()> {
    let hosts = Hosts::new()?;
    let run = format!("{SOUP} --size 32768x4096 --generations 4096 --threads 1");
    let expected = printed(teralife, &run)?;
    for halo in [16, 64] {
        let before = hosts.sent()?;
        let json = launched(hosts.mpirun(), teralife, &format!("{run} --mpi --halo {halo}"))?;
        let (seconds, sent) = (figure(&json, "step_seconds")?, hosts.sent()? - before);
        println!("over TCP, halo {halo}: {seconds:.3} s, and a rank sent {:.1} MB", sent / 1e6);
        ensure!(field(&json, "checksum")? == field(&expected, "checksum")? && sent > 60e6);
    }
    Ok(())
}

fn with_mpich(teralife: &Path) -> Result<()> {
    let mpiexec = || command("env UCX_TLS=self,sm mpiexec.mpich -iface lo -n 3");
    let run = format!("{SOUP} --size 5001x3001 --generations 200 --output");
    printed(teralife, &format!("{run} alone.tlife"))?;
    launched(mpiexec(), teralife, &format!("{run} ranks.tlife --mpi"))?;
    let read = |name| fs::read(target_folder().join(name));
    ensure!(read("alone.tlife")? == read("ranks.tlife")?, "MPICH's snapshot differs");
    println!("{}", launched(mpiexec(), teralife, "verify --mpi")?);
    Ok(())
}

pub fn check() -> Result<()> {
    apt_install("iproute2 mpich libmpich-dev")?;
    let teralife = build("openmpi")?;
    memory(&teralife)?;
    over_tcp(&teralife)?;
    speed(&teralife)?;
    let with_other = build("mpich");
    // Later builds must not keep the other library.
    run(&mut command("cargo clean --release -p mpi-sys"))?;
    with_mpich(&with_other?)
}
