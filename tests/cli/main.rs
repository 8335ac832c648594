//! The `rigscope` command as a pipeline sees it, and the rules of the source tree.

mod batches;
mod by_hand;
mod commands;
mod engines;
mod expected_poses;
#[cfg(unix)]
mod failed_saves;
mod from_fbx;
mod handing_over;
mod keeping;
mod layers;
mod libraries;
mod loaders;
mod model;
mod morphs;
mod pipelines;
mod results;
mod structure;
mod symptoms;
mod truthful_findings;
mod weights;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_rigscope");

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn corpus(path: &str) -> PathBuf {
    in_project("../shared/corpus").join(path)
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

struct Run(Output);

/// `words` are split at spaces, and each `{}` among them stands for the next of `fills`.
fn rigscope(words: &str, fills: &[&dyn AsRef<OsStr>]) -> Run {
    let mut fills = fills.iter();
    let arguments = words.split_whitespace().map(|word| {
        if word == "{}" {
            fills.next().unwrap().as_ref()
        } else {
            word.as_ref()
        }
    });
    let mut command = Command::new(PROGRAM);
    command
        .args(arguments)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .current_dir(in_project(""));
    Run(command.output().unwrap())
}

impl Run {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.0.status.code(), Some(status), "{}", self.errors());
        self
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.stdout).into_owned()
    }

    fn errors(&self) -> String {
        String::from_utf8_lossy(&self.0.stderr).into_owned()
    }

    #[track_caller]
    fn json(&self) -> Value {
        let value: Value =
            serde_json::from_slice(&self.0.stdout).unwrap_or_else(|_| panic!("{}", self.errors()));
        assert_eq!(value["version"], 1);
        value
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn distance(a: &[Value], b: &[Value]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a.as_f64().unwrap() - b.as_f64().unwrap()).powi(2))
        .sum::<f64>()
        .sqrt()
}
