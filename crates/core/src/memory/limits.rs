//! The limits that Linux puts on this process: `ulimit`, and those of its control groups, which
//! is how Slurm, systemd and containers set theirs. Other systems have none of these files.
//!
//! `sysinfo` is not asked, as it knows only what the innermost group uses. A job's limit is set
//! further out, and is shared with the job's other tasks.

use std::{fs, path::Path};

/// The number after `label` at the start of a line. "max" and "unlimited" are none.
fn number(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}

/// The bytes that each of its own limits leaves, going by the `proc` and `sys` folders in `root`.
pub(super) fn of_process(root: &Path) -> Vec<u64> {
    let process = root.join("proc/self");
    let mut remaining = Vec::new();
    for (limit, used) in [("Max address space", "VmSize:"), ("Max data size", "VmData:")] {
        if let Some(limit) = number(&process.join("limits"), limit) {
            let kibibytes = number(&process.join("status"), used).unwrap_or(0);
            remaining.push(limit.saturating_sub(kibibytes * 1024));
        }
    }
    remaining
}

/// The bytes that are left under each limit that this process shares with others.
pub(super) fn of_groups(root: &Path) -> Vec<u64> {
    let mut remaining = Vec::new();
    let memberships = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    for line in memberships.lines() {
        let fields: Vec<&str> = line.splitn(3, ':').collect();
        let [_, controllers, group] = fields[..] else { continue };
        // `used_line` counts what cannot be given back, so not the page cache.
        let (mount, limit_file, used_line) = match controllers {
            // This is version 2 of control groups, and the next is version 1.
            "" => ("sys/fs/cgroup", "memory.max", "anon "),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ")
            }
            _ => continue,
        };
        // A container may see only its own group, at the top, under the host's name for it.
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let folder = root.join(mount).join(group);
            if let Some(limit) = number(&folder.join(limit_file), "") {
                let used = number(&folder.join("memory.stat"), used_line).unwrap_or(0);
                remaining.push(limit.saturating_sub(used));
            }
        }
    }
    remaining
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::{Size, memory};

    fn budget(membership: &str, files: &[(&str, &str)]) -> u64 {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("proc/self")).unwrap();
        fs::write(root.path().join("proc/self/cgroup"), membership).unwrap();
        for (name, text) in files {
            let path = root.path().join("sys/fs/cgroup").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        assert_eq!(memory::shared_budget(root.path()), Some(memory::budget_under(root.path())));
        memory::budget_under(root.path())
    }

    #[test]
    fn the_limit_of_any_enclosing_control_group_refuses_a_torus() {
        let slurm = [
            ("slurm/memory.max", "max\n"),
            ("slurm/job_7/memory.max", "50000000\n"),
            ("slurm/job_7/memory.stat", "anon_thp 1\nanon 20000000\nfile 25000000\n"),
            ("slurm/job_7/step_0/memory.max", "45000000\n"),
            ("slurm/job_7/step_0/memory.stat", "anon 1000000\n"),
            ("slurm/job_8/memory.max", "1000\n"),
        ];
        let left = budget("0::/slurm/job_7/step_0/task_0\n", &slurm);
        assert_eq!(left, 30_000_000);
        let error = Size::of(20_000, 20_000).check_budget(50_000_000, left).unwrap_err();
        assert!(error.to_string().contains("needs 50.0 MB of memory and 30.0 MB is available"));

        let version_1 = [
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/a.service/memory.limit_in_bytes", "9000000\n"),
            ("memory/a.service/memory.stat", "rss 5\ntotal_rss_huge 7\ntotal_rss 1000000\n"),
        ];
        assert_eq!(budget("5:cpu:/\n4:memory:/a.service\n0::/\n", &version_1), 8_000_000);

        let container = [("memory/memory.limit_in_bytes", "7000000\n")];
        assert_eq!(budget("4:memory:/docker/1f\n", &container), 7_000_000);
    }
}
