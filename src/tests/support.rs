//! Fixtures, and what tests expect of a run.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use jzon::JsonValue;

pub use super::scratch::Scratch;
pub use super::sim::device::{Device, REGION_LIMIT};
pub use super::sim::entries::*;
pub use super::sim::machine::{Deliveries, Delivery, Machine, Run, deliver};
pub use super::sim::numbers::*;
pub use super::sim::pools::{Key, key};
pub use super::sim::ports::{ACTIVE, DOWN, Port, counters};
pub use super::sim::random::Random;
pub use super::sim::recording::Recording;
pub use super::sim::wire::{self, Bytes, Request, attribute, byte, long, nest, string, word};

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn capture_path(scene: &str) -> PathBuf {
    in_repository(&format!("tests/captures/{scene}.pcap"))
}

pub fn capture_bytes(scene: &str) -> Bytes {
    fs::read(capture_path(scene)).unwrap()
}

/// Each line that was run in the lab, and what it printed there.
pub fn transcript(scene: &str) -> Vec<(String, Bytes)> {
    let file = fs::read(capture_path(scene).with_extension("txt")).unwrap();
    let mut entries = Vec::<(String, Bytes)>::new();
    for line in file.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_prefix(b"$ ") {
            Some(line) => entries.push((text(line).trim().into(), Vec::new())),
            None => entries
                .last_mut()
                .unwrap()
                .1
                .extend_from_slice(line.strip_suffix(b"%\n").unwrap_or(line)),
        }
    }
    assert!(!entries.is_empty(), "the transcript of {scene} is empty");
    entries
}

/// What the real `rdma` printed for this line.
pub fn rdma(scene: &str, line: &str) -> String {
    let entry = transcript(scene).into_iter().find(|entry| entry.0 == line);
    text(&entry.unwrap_or_else(|| panic!("{scene} has no '{line}'")).1).into()
}

/// Runs with `--from`, on a machine that has no RDMA of its own.
pub fn replay(scene: &str, line: &str) -> Run {
    let machine = Machine::new([]);
    let run = machine.run_on(&format!("--from FILE {line}"), &capture_path(scene));
    assert_eq!((machine.sockets_opened(), machine.fact_lookups.get()), (0, 0), "{run}");
    run
}

/// A machine whose kernel gives the replies of a scene, and has nothing else.
pub fn recorded_machine(scene: &str) -> Machine {
    let (machine, recording) = (Machine::new([]), Recording::parse(&capture_bytes(scene)));
    machine.intercept(move |kernel, request| {
        deliver(recording.answer(request).unwrap_or_else(|| kernel.answer(request)))
    });
    machine
}

pub fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_else(|_| panic!("not UTF-8: {}", bytes.escape_ascii()))
}

pub fn json(text: &str) -> JsonValue {
    jzon::parse(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

/// The word after `name`, in each line that has it.
pub fn column<'a>(listing: &'a str, name: &str) -> Vec<&'a str> {
    let value = |line: &'a str| line.split(' ').skip_while(|word| *word != name).nth(1);
    listing.lines().filter_map(value).collect()
}

/// The lines of a settings file or a plan, without comments.
pub fn settings(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| line.split('#').next().unwrap().trim());
    lines.filter(|line| !line.is_empty()).collect()
}

impl Machine {
    /// The word `FILE` stands for `path`.
    pub fn run_on(&self, line: &str, path: &Path) -> Run {
        let word = |word: &str| match word {
            "FILE" => path.as_os_str().as_bytes().to_vec(),
            _ => word.into(),
        };
        self.run_words(line.split_whitespace().map(word).collect())
    }

    /// The word `FILE` stands for a file named `input` with these contents.
    pub fn run_with(&self, line: &str, contents: impl AsRef<[u8]>) -> Run {
        let scratch = Scratch::new();
        self.run_on(line, &scratch.file("input", contents))
    }

    pub fn apply(&self, contents: impl AsRef<[u8]>) -> Run {
        self.run_with("apply FILE", contents)
    }

    /// The pins of a device, each as `KEY=COUNT`.
    pub fn pins(&self, position: usize) -> String {
        let pins = self.pools(position).pins();
        pins.iter().map(|(key, count)| format!("{key}={count}")).collect::<Vec<_>>().join(" ")
    }
}

impl Run {
    pub fn out(&self) -> &str {
        text(&self.stdout)
    }

    pub fn err(&self) -> &str {
        text(&self.stderr)
    }

    /// Expects success and an empty stderr, and gives stdout.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert!(self.status == 0 && self.stderr.is_empty(), "{self}");
        self.out()
    }

    /// Like [`Self::ok`], but stderr may tell what the pins cost.
    #[track_caller]
    pub fn ok_at_a_cost(&self) -> &str {
        let is_cost = |line: &str| line.starts_with("frmr: the tables of the pinned handles take");
        assert!(self.status == 0 && self.err().lines().all(is_cost), "{self}");
        self.out()
    }

    /// Expects this status, and each of `phrases` on stderr.
    #[track_caller]
    pub fn says(&self, status: u8, phrases: &[&str]) -> &Self {
        assert!(self.status == status, "expected exit {status} of {self}");
        for phrase in phrases {
            // A long message goes on in indented lines.
            assert!(
                self.err().replace("\n  ", " ").contains(phrase),
                "expected '{phrase}' of {self}"
            );
        }
        self
    }

    /// Expects a wrong command line, which sends nothing.
    #[track_caller]
    pub fn is_misuse(&self, phrases: &[&str]) {
        self.says(2, phrases);
        assert!(self.requests.is_empty() && self.stdout.is_empty(), "{self}");
    }

    #[track_caller]
    pub fn changes_nothing(&self) -> &Self {
        assert!(self.changes().is_empty(), "expected no change of {self}");
        self
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [stdout, stderr] = [&self.stdout, &self.stderr]
            .map(|stream| String::from_utf8_lossy(&stream[..stream.len().min(4000)]));
        write!(f, "frmr {}\nexit {}\nstdout:\n{stdout}stderr:\n{stderr}", self.line, self.status)
    }
}
