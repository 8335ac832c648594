//! What a program needs on Windows, where one that a double click starts has no console.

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
