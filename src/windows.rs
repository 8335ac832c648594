//! What a program needs on Windows, where a double click gives it no console and a shell leaves
//! wildcards to it.

use std::ffi::OsString;

use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};

/// Prints to the console that started the program, if one did. Redirected output stays redirected.
pub fn join_console() {
    // SAFETY: it takes no pointer, and only fails where there is no console or already one.
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
}

/// Without a console, nobody would see why the window did not open.
#[cfg(feature = "gui")]
pub fn show_if_unseen(error: &dyn std::error::Error) {
    // SAFETY: it takes no argument.
    if unsafe { windows_sys::Win32::System::Console::GetConsoleCP() } == 0 {
        rfd::MessageDialog::new()
            .set_level(rfd::MessageLevel::Error)
            .set_title("Rigscope")
            .set_description(format!("Rigscope stopped: {error}."))
            .show();
    }
}

/// The paths that a word with `*` or `?` matches, or else the word. Quotes do not matter, since a
/// path with a space needs them, and a bracket is just a letter.
pub fn expand_wildcards(word: OsString) -> Vec<OsString> {
    let options = glob::MatchOptions {
        case_sensitive: false,
        ..glob::MatchOptions::new()
    };
    let matches = word
        .to_str()
        .filter(|text| text.contains(['*', '?']))
        .and_then(|text| glob::glob_with(&text.replace('[', "[[]"), options).ok());
    let paths: Vec<OsString> = matches
        .into_iter()
        .flatten()
        .flatten()
        .map(OsString::from)
        .collect();
    if paths.is_empty() { vec![word] } else { paths }
}
