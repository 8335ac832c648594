//! The window. Panels read the editor and send it commands; none of them changes the scene.

mod actions;
mod app;
mod calculator;
mod context;
mod curves;
mod dialogs;
mod dropping;
mod edit_form;
mod error;
mod export_report;
mod findings;
mod frame_time;
mod icon;
mod inspector;
mod layout;
mod menu;
mod operations;
mod outliner;
mod palette;
mod posing;
mod preferences;
mod preview;
mod prompts;
mod rescue;
mod status_bar;
#[cfg(test)]
pub mod tests;
mod theme;
mod timeline;
mod tour;
mod viewport;
mod weights;
mod widgets;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

pub use app::{App, Start};
pub use dialogs::Chooser;
use egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};
pub use error::WindowError;
pub use preferences::{Folders, Preferences};
pub use rescue::Rescue;
pub use workspace::Workspace;

use crate::editor::Origin;
use crate::render::{choose_adapter, device_descriptor};

const SMALLEST_WINDOW: [f32; 2] = [1024.0, 600.0];

/// Opens the window on this file, or on a sample, and returns once it has closed.
pub fn open_window(file: Option<PathBuf>) -> Result<(), WindowError> {
    if !has_display() {
        return Err(match file {
            Some(path) if !path.exists() => WindowError::NoFileAndNoDisplay { path },
            _ => WindowError::NoDisplay,
        });
    }
    let folders = Folders::of_user();
    let preferences = Preferences::load(&folders);
    let options = native_options(&preferences);
    let rescue = Rescue::default();
    let create: eframe::AppCreator = Box::new(|context| {
        // With the window as its parent, a dialog stays in front of it wherever the system allows.
        let chooser = dialogs::native::chooser(rfd::AsyncFileDialog::new().set_parent(context));
        let start = Start {
            origin: file.map(Origin::File),
            chooser,
            folders,
            preferences,
            rescue: rescue.clone(),
        };
        Ok(Box::new(App::new(context, start)?))
    });
    let chooser = dialogs::native::chooser(rfd::AsyncFileDialog::new());
    let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        eframe::run_native("Rigscope", options, create)
    }));
    if rescue.cause().is_some() || rescue.unsaved().is_some() {
        return Err(rescue.save_edits(rescue.cause().unwrap_or("it could not go on"), &chooser));
    }
    match ended {
        Ok(result) => result.map_err(WindowError::from),
        Err(_panic) => Err(rescue.save_edits("a fault in Rigscope", &chooser)),
    }
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn has_display() -> bool {
    let needs_server = cfg!(all(unix, not(target_os = "macos")));
    !needs_server
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(is_set)
}

fn native_options(preferences: &Preferences) -> eframe::NativeOptions {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("rigscope")
        .with_icon(icon::icon())
        .with_drag_and_drop(true)
        .with_min_inner_size(SMALLEST_WINDOW)
        .with_inner_size(preferences.window_size)
        .with_maximized(preferences.maximized);
    let mut options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    options.wgpu_options.wgpu_setup = wgpu_setup();
    // The Quit of winit's own menu ends the program without a word to the window. Without that
    // menu, Cmd+Q reaches the window's Quit, which asks about unsaved edits.
    #[cfg(target_os = "macos")]
    {
        use winit::platform::macos::EventLoopBuilderExtMacOS;
        options.event_loop_builder = Some(Box::new(|builder| {
            builder.with_default_menu(false);
        }));
    }
    // Under Wayland winit is not told of dropped files, so XWayland is used where it runs.
    #[cfg(all(unix, not(target_os = "macos")))]
    if is_set("DISPLAY") {
        use winit::platform::x11::EventLoopBuilderExtX11;
        options.event_loop_builder = Some(Box::new(|builder| {
            builder.with_x11();
        }));
    }
    options
}

fn wgpu_setup() -> WgpuSetup {
    WgpuSetup::CreateNew(WgpuSetupCreateNew {
        device_descriptor: Arc::new(device_descriptor),
        native_adapter_selector: Some(Arc::new(|adapters, surface| {
            let can_present = |adapter: &&wgpu::Adapter| {
                surface.is_none_or(|surface| adapter.is_surface_supported(surface))
            };
            choose_adapter(adapters.iter().filter(can_present).cloned())
                .map_err(|error| error.to_string())
        })),
        ..WgpuSetupCreateNew::without_display_handle()
    })
}
