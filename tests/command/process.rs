//! A run in the background, and what it leaves in its folder.

use std::{
    collections::BTreeMap,
    fs,
    process::{Child, Command, Stdio},
};

use crate::{Folder, wait_for};

/// More generations than any test waits for.
pub const ENDLESS: &str = "--generations 999999999999";

/// It is killed when dropped, so that a failing test leaves no endless run behind.
pub struct Process(Child);

/// Has `command` start with SIGHUP ignored, as under `nohup`, or not, whatever the tests run under.
/// It never ignores SIGINT, as a shell's background job would until it sets its own handler.
#[cfg(unix)]
pub fn ignore_hangup(command: &mut Command, ignores: bool) {
    use std::os::unix::process::CommandExt;

    let action = if ignores { libc::SIG_IGN } else { libc::SIG_DFL };
    // SAFETY: the closure only calls `signal`, which is allowed between fork and exec, and sets
    // no handler.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGHUP, action);
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    /// `name` is as `kill` takes it. Only `KILL` is on every system.
    pub fn signal(&mut self, name: &str) {
        if name == "KILL" {
            self.0.kill().unwrap();
        } else if !self.has_ended() {
            let script = format!("kill -{name} {}", self.0.id());
            assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        }
    }

    /// Sends SIGINT several times over, as close together as still lets each arrive.
    #[cfg(unix)]
    pub fn interrupt_in_a_burst(&self) {
        for _ in 0..3 {
            // SAFETY: `kill` takes no pointer, and the child keeps its id until it is waited for.
            unsafe { libc::kill(self.0.id().cast_signed(), libc::SIGINT) };
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    /// Sends SIGINT to the group of processes that it leads, as a terminal does on Ctrl-C.
    #[cfg(target_os = "linux")]
    pub fn interrupt_group(&self) {
        // SAFETY: `killpg` takes no pointer, and the child keeps its id until it is waited for.
        assert_eq!(unsafe { libc::killpg(self.0.id().cast_signed(), libc::SIGINT) }, 0);
    }

    /// Sends a signal, and returns the exit status.
    pub fn stop(&mut self, signal: &str) -> Option<i32> {
        self.signal(signal);
        self.status()
    }

    /// Waits for its end. It has no exit status if a signal killed it.
    pub fn status(&mut self) -> Option<i32> {
        wait_for(|| self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Folder {
    /// Starts `teralife run` on the CPU.
    pub fn start(&self, arguments: &str) -> Process {
        let mut command = self.command(&format!("run {arguments} --engine cpu"));
        #[cfg(unix)]
        ignore_hangup(&mut command, false);
        Process::start(&mut command)
    }

    pub fn wait_for_file(&self, name: &str) {
        wait_for(|| self.path(name).exists().then_some(()));
    }

    /// What each plain file holds, be it hidden or not.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path("")).unwrap() {
            let entry = entry.unwrap();
            if entry.file_type().unwrap().is_file() {
                let name = entry.file_name().into_string().unwrap();
                files.insert(name, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    /// The names of the plain files, in order and with spaces between. Records are left out.
    pub fn names(&self) -> String {
        let mut names: Vec<String> = self.files().into_keys().collect();
        names.retain(|name| !name.ends_with(".teralife-run"));
        names.join(" ")
    }
}
