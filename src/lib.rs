//! Rigscope shows why a skinned glTF character deforms wrongly, and fixes it without a re-export.
//!
//! The supported interface is the `rigscope` command and its JSON. This library exports only its entry point.

// Much of the core exists for the window, which a build for servers leaves out.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

mod cli;
mod diagnostics;
mod document;
mod edit;
#[cfg(feature = "gui")]
mod editor;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod pose;
#[cfg(feature = "gui")]
mod render;
mod report;
mod scene;
#[cfg(feature = "gui")]
mod ui;

/// Runs the program on the process's arguments.
pub fn run() -> std::process::ExitCode {
    // The graphics libraries explain their failures only through a logger. `RUST_LOG=warn` shows more.
    // A missing OpenGL driver is logged as an error even where Vulkan is used.
    let usual = env_logger::Env::default().default_filter_or("error,wgpu_hal::gles::egl=off");
    _ = env_logger::try_init_from_env(usual);
    #[cfg(feature = "gui")]
    let open_window = ui::open_window;
    #[cfg(not(feature = "gui"))]
    let open_window = |_| Err("this build has no window. Give a command: see `rigscope --help`".to_owned());
    cli::run(open_window)
}
