//! Writes results and messages to the terminal.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use clap::builder::styling::AnsiColor;
use serde::Serialize;

use super::error::{CommandError, Outcome};

/// Names come from the user's file. Escaped, they cannot move the cursor, start a line or reorder
/// text.
fn printable(text: &str) -> String {
    let is_unsafe = |each: char| {
        each.is_control() || matches!(each, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .map(|each| {
            if is_unsafe(each) {
                each.escape_default().to_string()
            } else {
                each.to_string()
            }
        })
        .collect()
}

pub fn remark(kind: &str, message: &str) {
    // Nothing is left to tell if standard error itself is closed.
    _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

pub fn warn(file: &Path, warning: &str) {
    remark("warning", &format!("{}: {warning}", file.display()));
}

/// A line of text whose first word may have a colour.
pub struct Line {
    pub colour: Option<AnsiColor>,
    pub text: String,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { colour: None, text }
    }
}

/// Colour shows only on a terminal, and never under `NO_COLOR`.
pub fn lines(lines: impl IntoIterator<Item = impl Into<Line>>) -> Outcome {
    let mut out =
        anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
    for Line { colour, text } in lines.into_iter().map(Into::into) {
        let mut text = printable(text.trim_end());
        if let Some((colour, word)) = colour.zip(text.split_whitespace().next()) {
            let style = colour.on_default().bold();
            text = text.replacen(word, &format!("{style}{word}{style:#}"), 1);
        }
        writeln!(out, "{text}")?;
    }
    to_stdout(|stdout| stdout.write_all(&out.into_inner()))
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
            Err(CommandError::StandardOutput(error).into())
        }
        _ => Ok(()),
    }
}
