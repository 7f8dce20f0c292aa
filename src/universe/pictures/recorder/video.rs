//! Has the program `ffmpeg` turn frames into a video.
//!
//! It reads PNGs from a pipe, and writes into a temporary folder, since it must seek in its file and
//! may fail halfway. Only a finished video is copied to where the user wants it.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use crate::{Error, ErrorKind, Result, error::bail, universe::pictures::Medium};

/// Encoders with their options, the best first. Builds of ffmpeg differ in which they have. A soup is
/// nearly noise, so the bit rate is limited to what players can decode.
const H264: [(&str, &str); 4] = [
    ("libx264", "-crf 20 -preset fast -maxrate 24M -bufsize 30M"),
    ("libopenh264", "-b:v 16M"),
    ("h264_videotoolbox", "-b:v 16M -allow_sw 1"),
    ("h264_mf", "-b:v 16M"),
];
const VPX: [(&str, &str); 2] =
    [("libvpx-vp9", "-crf 30 -b:v 24M -cpu-used 4"), ("libvpx", "-crf 10 -b:v 16M -cpu-used 4")];

/// Players take only this kind of pixel, and shift the colours unless they are told which are meant.
const COLOURS: &str = "-vf scale=out_color_matrix=bt709:out_range=tv,format=yuv420p -color_range tv \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

const OUTPUT: &str = "video";
const LOG: &str = "log";

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-loglevel", "error"]);
    // Ctrl-C goes to a whole group of processes, and must not stop ffmpeg before the last frame.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            CREATE_NEW_PROCESS_GROUP,
        );
    }
    command
}

pub(super) struct Video {
    /// The name that the user gave, for messages.
    path: PathBuf,
    /// The options that choose the encoder and the container.
    encoding: String,
    folder: TempDir,
    /// It is started with the first frame, when the rate is known.
    process: Option<Child>,
}

impl Video {
    /// Fails unless ffmpeg is installed, and can write this `medium`.
    pub fn new(path: &Path, medium: Medium) -> Result<Self> {
        let name = path.display();
        let instead = "or write a .gif, or numbered frames such as f_%04d.png";
        let listed = match ffmpeg().arg("-encoders").stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => output.stdout,
            Ok(output) => {
                let why = summary(&output.stderr).unwrap_or(output.status.to_string());
                bail!(Io, "{name} needs ffmpeg, which fails here ({why}): mend it, {instead}")
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!(Io, "{name} needs ffmpeg, which is not on the PATH: install it, {instead}")
            }
            Err(error) => bail!(Io, "{name} needs ffmpeg, which cannot be run: {error}"),
        };
        let (encoders, container) = match medium {
            Medium::Mp4 => (&H264[..], "-movflags +faststart -f mp4"),
            _ => (&VPX[..], "-f webm"),
        };
        let listed = String::from_utf8_lossy(&listed);
        let is_listed = |encoder: &str| listed.split_whitespace().any(|word| word == encoder);
        let Some((encoder, quality)) = encoders.iter().find(|encoder| is_listed(encoder.0)) else {
            let best = encoders[0].0;
            bail!(Io, "{name} needs an ffmpeg that has {best}: install such a build, {instead}");
        };
        let folder = tempfile::Builder::new().prefix("teralife-").tempdir();
        let folder =
            folder.map_err(|error| Error::file("make a temporary folder for", path, error))?;
        let encoding = format!("{COLOURS} -c:v {encoder} {quality} {container}");
        Ok(Self { path: path.to_owned(), encoding, folder, process: None })
    }

    fn start(&self, rate: f64) -> io::Result<Child> {
        let mut command = ffmpeg();
        command.args([
            "-f",
            "image2pipe",
            "-c:v",
            "png",
            "-framerate",
            &rate.to_string(),
            "-i",
            "-",
        ]);
        command.args(self.encoding.split_whitespace()).arg(self.folder.path().join(OUTPUT));
        let log = File::create(self.folder.path().join(LOG))?;
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn()
    }

    /// Adds a `png` to a video of `rate` frames a second.
    pub fn add(&mut self, png: &[u8], rate: f64) -> Result<()> {
        if self.process.is_none() {
            let started = self.start(rate);
            self.process = Some(started.map_err(|error| self.failure(&error.to_string()))?);
        }
        let pipe = self.process.as_mut().and_then(|process| process.stdin.as_mut());
        if let Some(Err(error)) = pipe.map(|pipe| pipe.write_all(png)) {
            // The cause is that ffmpeg has stopped, and it can say why.
            self.wait()?;
            return Err(self.failure(&error.to_string()));
        }
        Ok(())
    }

    /// Waits for the last frame to be encoded, and opens the finished video.
    pub fn finish(&mut self) -> Result<File> {
        self.wait()?;
        File::open(self.folder.path().join(OUTPUT)).map_err(|_| self.failure("it made no file"))
    }

    fn wait(&mut self) -> Result<()> {
        let Some(mut process) = self.process.take() else { return Ok(()) };
        // Waiting closes the pipe.
        let status = process.wait()?;
        if status.success() {
            return Ok(());
        }
        let log = fs::read(self.folder.path().join(LOG)).unwrap_or_default();
        Err(self.failure(&summary(&log).unwrap_or(status.to_string())))
    }

    fn failure(&self, why: &str) -> Error {
        let name = self.path.display();
        Error::new(ErrorKind::Io, format!("cannot write {name}, since ffmpeg failed: {why}"))
    }
}

/// The first lines of ffmpeg's complaints, if it has made any.
fn summary(log: &[u8]) -> Option<String> {
    let log = String::from_utf8_lossy(log);
    let lines = Vec::from_iter(log.lines().map(str::trim).filter(|line| !line.is_empty()).take(3));
    (!lines.is_empty()).then(|| lines.join("; "))
}

impl Drop for Video {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            _ = process.kill();
            _ = process.wait();
        }
    }
}
