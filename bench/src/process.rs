//! Timing programs from outside, as their users meet them.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub fn time(command: &mut Command) -> Result<Duration> {
    time_to_status(command, 0)
}

pub fn time_to_status(command: &mut Command, expected: i32) -> Result<Duration> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.code() == Some(expected), "{command:?} ended with {status}");
    Ok(start.elapsed())
}

/// The median of some rounds, and the range of the middle four fifths. With fewer than ten, it is the range of them all.
#[derive(Clone, Copy)]
pub struct Timing {
    pub median: Duration,
    low: Duration,
    high: Duration,
}

impl From<Duration> for Timing {
    fn from(only: Duration) -> Self {
        Self { median: only, low: only, high: only }
    }
}

impl std::fmt::Display for Timing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")].into_iter();
        let (unit, name) =
            units.chain([(1e-9, "ns")]).find(|(unit, _)| self.median.as_secs_f64() >= *unit).unwrap_or((1e-9, "ns"));
        let [median, low, high] = [self.median, self.low, self.high].map(|time| time.as_secs_f64() / unit);
        let digits = usize::from(median < 20.0);
        write!(f, "{median:.digits$} {name}")?;
        if low < high { write!(f, " ({low:.digits$} to {high:.digits$})") } else { Ok(()) }
    }
}

/// Measures something several times.
pub fn median(rounds: usize, mut measure: impl FnMut() -> Result<Duration>) -> Result<Timing> {
    let mut times = (0..rounds).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(Timing { median: times[rounds / 2], low: times[rounds / 10], high: times[rounds - 1 - rounds / 10] })
}

/// Prints one row of the table.
pub fn report(work: &str, ours: impl Into<Timing>, baseline: &str, theirs: impl Into<Timing>) {
    let (ours, theirs) = (ours.into(), theirs.into());
    let ratio = ours.median.as_secs_f64() / theirs.median.as_secs_f64();
    let relation =
        if ratio < 0.5 { format!("{:.0} times faster", 1.0 / ratio) } else { format!("{ratio:.1} times as long") };
    println!("| {work} | {ours} | {baseline}: {theirs} | {relation} |");
}

/// A running Lakeward that has loaded a script, and answers a statement at a time.
pub struct Conversation {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Conversation {
    pub fn open(lakeward: &Path, script: &Path) -> Result<Self> {
        let mut command = Command::new(lakeward);
        let mut child = command
            .args(["--format", "json", "--init"])
            .arg(script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        Ok(Self { child, input, output: BufReader::new(output) })
    }

    /// The time of one answer, when it is asked for several times at once. Waking a process takes longer than many answers.
    pub fn ask(&mut self, statement: &str, at_once: u32) -> Result<Duration> {
        let start = Instant::now();
        self.input.write_all(format!("{statement};\n").repeat(at_once as usize).as_bytes())?;
        for _ in 0..at_once {
            let mut answer = String::new();
            self.output.read_line(&mut answer)?;
            ensure!(answer.contains(r#""rows":[["#), "{statement} gave {answer}");
        }
        Ok(start.elapsed() / at_once)
    }

    /// Ends it, and gives the most memory that it used, in MiB.
    pub fn close(mut self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
        drop(self.input);
        self.child.wait()?;
        Ok(peak.context("no peak memory")? / 1024)
    }
}

/// The time from Tab to the completed name, in the shell on a terminal.
pub fn completion(lakeward: &Path, script: &Path, rounds: usize) -> Result<Timing> {
    let (mut terminal, line) = pty_process::blocking::open()?;
    let home = tempfile::tempdir()?;
    let command = pty_process::blocking::Command::new(lakeward).arg("--init").arg(script);
    let mut child = command.env("TERM", "xterm").env("NO_COLOR", "1").env("XDG_STATE_HOME", home.path()).spawn(line)?;
    let mut exchange = |keys: &str, awaited: &str| -> Result<Duration> {
        let (start, mut seen, mut buffer) = (Instant::now(), String::new(), [0; 4096]);
        terminal.write_all(keys.as_bytes())?;
        while !seen.contains(awaited) {
            let count = terminal.read(&mut buffer)?;
            ensure!(count > 0, "the shell ended");
            seen += &String::from_utf8_lossy(&buffer[..count]);
        }
        Ok(start.elapsed())
    };
    exchange("", "main.default> ")?;
    let took = median(rounds, || {
        exchange("DESCRIBE area0.topic7.t42.ph", "t42.ph")?;
        let took = exchange("\t", "one")?;
        // Ctrl-U erases the line.
        exchange("\x15", "\x1b[K")?;
        Ok(took)
    });
    child.kill()?;
    child.wait()?;
    took
}
