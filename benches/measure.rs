//! Times closures and whole processes, and prints the figures as Markdown tables.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// A path below the root of the repository.
pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the corpus of published characters, which lies beside the repository.
pub fn in_corpus(path: &str) -> PathBuf {
    in_project("../shared/corpus").join(path)
}

pub fn work_folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median time of several runs. Dropping the result is not timed.
pub fn secs<T>(runs: usize, mut job: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let started = Instant::now();
        let result = std::hint::black_box(job());
        let elapsed = started.elapsed();
        drop(result);
        elapsed.as_secs_f64()
    };
    median((0..runs).map(once).collect())
}

pub struct Cost {
    pub secs: f64,
    pub peak_mib: f64,
}

/// Times a whole process, from its start. GNU time gives its peak memory.
pub fn process(runs: usize, words: &[&dyn AsRef<OsStr>]) -> Cost {
    let peak = work_folder().join("peak");
    let secs = secs(runs, || {
        let mut command = Command::new("time");
        let output = command
            .args(["-q", "-f", "%M", "-o"])
            .arg(&peak)
            .args(words.iter().map(|word| word.as_ref()))
            .stdout(Stdio::null())
            .output()
            .expect("GNU time");
        // `check` and `diff` exit with 1 when they find something, and say nothing on standard
        // error.
        assert!(
            output.status.success()
                || (output.status.code() == Some(1) && output.stderr.is_empty()),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    });
    let peak_kib: f64 = std::fs::read_to_string(peak)
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    Cost {
        secs,
        peak_mib: peak_kib / 1024.0,
    }
}

/// Times a command of Rigscope. `words` are split at spaces. `IN` stands for the file, `OTHER` for
/// its reordered twin and `OUT` for a scratch file.
pub fn rigscope(runs: usize, words: &str, file: &Path) -> Cost {
    let program = OsStr::new(env!("CARGO_BIN_EXE_rigscope"));
    let out = work_folder().join(match words.split(' ').next() {
        Some("render") => "out.png",
        Some("report") => "out.html",
        _ => "out.glb",
    });
    let other = file.with_file_name(format!(
        "{}-reordered.glb",
        file.file_stem().unwrap().display()
    ));
    let word = |word| match word {
        "IN" => file.as_os_str(),
        "OTHER" => other.as_os_str(),
        "OUT" => out.as_os_str(),
        word => OsStr::new(word),
    };
    let all: Vec<&OsStr> = [program]
        .into_iter()
        .chain(words.split(' ').map(word))
        .collect();
    let all: Vec<&dyn AsRef<OsStr>> = all.iter().map(|word| word as _).collect();
    process(runs, &all)
}

pub fn time_text(secs: f64) -> String {
    match secs * 1000.0 {
        ms @ ..10.0 => format!("{ms:.2} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        _ => format!("{secs:.2} s"),
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{}, {:.0} MiB",
            time_text(self.secs),
            self.peak_mib
        )
    }
}

pub fn header(titles: &[&str]) {
    println!(
        "| {} |\n|{}",
        titles.join(" | "),
        " --- |".repeat(titles.len())
    );
}

/// Runs a task of `peers/blender.py` once.
pub fn blender(task: &str, source: &Path, destination: &Path) -> Cost {
    let python = std::env::var_os("BLENDER_PYTHON").expect("scripts/bench.sh sets BLENDER_PYTHON");
    let script = in_project("benches/peers/blender.py");
    process(1, &[&python, &script, &task, &source, &destination])
}

/// Runs a task that times its own steps, and returns its figures.
pub fn blender_figures(task: &str, source: &Path) -> serde_json::Value {
    let figures = work_folder().join("blender.json");
    blender(task, source, &figures);
    serde_json::from_slice(&std::fs::read(figures).unwrap()).unwrap()
}
