//! The only code that writes to the terminal.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use serde::Serialize;

use super::Outcome;

/// Names come from the user's file. Escaped, they cannot move the cursor, start a line or reorder text.
fn printable(text: &str) -> String {
    let is_unsafe =
        |each: char| each.is_control() || matches!(each, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|each| if is_unsafe(each) { each.escape_default().to_string() } else { each.to_string() })
        .collect()
}

pub fn remark(kind: &str, message: &str) {
    // Nothing is left to tell if standard error itself is closed.
    _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

pub fn warn(file: &Path, warning: &str) {
    remark("warning", &format!("{}: {warning}", file.display()));
}

pub fn lines(lines: impl IntoIterator<Item = String>) -> Outcome {
    coloured_lines(lines.into_iter().map(|line| (None, line)))
}

/// Lines whose first word may have a colour, by its ANSI number. It shows only on a terminal, and never under `NO_COLOR`.
pub fn coloured_lines(lines: impl IntoIterator<Item = (Option<u8>, String)>) -> Outcome {
    let has_colour = io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").map_or(cfg!(unix), |term| term != "dumb");
    to_stdout(|out| {
        lines.into_iter().try_for_each(|(colour, line)| {
            let line = printable(line.trim_end());
            match (colour.filter(|_| has_colour), line.split_whitespace().next()) {
                (Some(colour), Some(word)) => {
                    writeln!(out, "{}", line.replacen(word, &format!("\x1b[1;{colour}m{word}\x1b[0m"), 1))
                }
                _ => writeln!(out, "{line}"),
            }
        })
    })
}

/// On standard error, and only if that is a terminal.
pub fn progress_bar(count: usize) -> indicatif::ProgressBar {
    let bar =
        if count > 1 { indicatif::ProgressBar::new(count as u64) } else { indicatif::ProgressBar::hidden() };
    bar.with_finish(indicatif::ProgressFinish::AndClear)
}

/// Prints `body`'s fields after `"version": 1`.
pub fn json(body: impl Serialize) -> Outcome {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        body: T,
    }
    to_stdout(|out| {
        serde_json::to_writer(&mut *out, &Versioned { version: 1, body })?;
        writeln!(out)
    })
}

pub fn to_stdout(write: impl FnOnce(&mut BufWriter<io::StdoutLock>) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}
