//! Rigscope shows why a skinned glTF character deforms wrongly, and fixes it without a re-export.
//!
//! The supported interface is the `rigscope` command and its JSON. The modules are public only so
//! that the benchmarks can time them.

// Much of the core exists for the window, which a build for servers leaves out.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

#[doc(hidden)]
pub mod anatomy;
#[doc(hidden)]
pub mod animation;
#[doc(hidden)]
pub mod checks;
mod cli;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod engines;
#[doc(hidden)]
pub mod formats;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
#[doc(hidden)]
pub mod geometry;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod ops;
#[doc(hidden)]
pub mod progress;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod spatial;
#[doc(hidden)]
pub mod symptoms;
#[doc(hidden)]
pub mod text;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod ui;
#[cfg(windows)]
mod windows;

/// Runs the program on the process's arguments.
pub fn run() -> std::process::ExitCode {
    #[cfg(windows)]
    windows::join_console();
    // The graphics libraries explain their failures only through a logger. `RUST_LOG=warn` shows
    // more. A missing OpenGL driver is logged as an error even where Vulkan is used, and so is a
    // Wayland desktop that does not name its theme.
    let usual = env_logger::Env::default()
        .default_filter_or("error,wgpu_hal::gles::egl=off,sctk_adwaita=off");
    _ = env_logger::try_init_from_env(usual);
    #[cfg(feature = "gui")]
    let open_window = |file| {
        let ended = ui::open_window(file);
        #[cfg(windows)]
        if let Err(error) = &ended {
            windows::show_if_unseen(error);
        }
        ended
    };
    #[cfg(not(feature = "gui"))]
    let open_window = |_| Err(cli::CommandError::NoWindow);
    let words = std::env::args_os();
    #[cfg(windows)]
    let words = words.flat_map(windows::expand_wildcards);
    cli::run(words, open_window)
}
