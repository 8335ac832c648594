//! The window. Panels read the editor and send it commands; none of them changes the scene.

mod actions;
mod app;
mod calculator;
mod context;
mod curves;
mod dialogs;
mod dropping;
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

use egui_wgpu::{WgpuSetup, WgpuSetupCreateNew};

use crate::editor::Origin;
use crate::render::{NO_GPU_ADVICE, choose_adapter, device_descriptor};

const NO_DISPLAY_ADVICE: &str = "Run Rigscope in a desktop session, or with `ssh -X` or `xvfb-run`. \
    The commands in `rigscope --help` need no display";

pub fn open_window(file: Option<PathBuf>) -> Result<(), String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let needs_server = cfg!(all(unix, not(target_os = "macos")));
    if needs_server
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(is_set)
    {
        let hint = file
            .filter(|file| !file.exists())
            .map(|file| format!("`{}` is neither a command nor a file, and ", file.display()));
        return Err(format!(
            "{}there is no display to open a window on. {NO_DISPLAY_ADVICE}",
            hint.unwrap_or_default()
        ));
    }
    let folders = preferences::Folders::of_user();
    let preferences = preferences::Preferences::load(&folders);
    let window = egui::ViewportBuilder::default()
        .with_app_id("rigscope")
        .with_icon(icon::icon())
        .with_drag_and_drop(true)
        .with_min_inner_size([1024.0, 600.0]);
    let mut options = eframe::NativeOptions {
        viewport: window
            .with_inner_size(preferences.window_size)
            .with_maximized(preferences.maximized),
        ..Default::default()
    };
    options.wgpu_options.wgpu_setup = wgpu_setup();
    // The Quit of winit's own menu ends the program without a word to the window. Without that
    // menu, Cmd+Q reaches the window's Quit, which asks about unsaved edits.
    #[cfg(target_os = "macos")]
    {
        use winit::platform::macos::EventLoopBuilderExtMacOS;
        options.event_loop_builder = Some(Box::new(|builder| _ = builder.with_default_menu(false)));
    }
    let rescue = rescue::Rescue::default();
    let create: eframe::AppCreator = Box::new(|context| {
        // With the window as its parent, a dialog stays in front of it wherever the system allows.
        let chooser = dialogs::native::chooser(rfd::AsyncFileDialog::new().set_parent(context));
        let start = app::Start {
            origin: file.map(Origin::File),
            chooser,
            folders,
            preferences,
            rescue: rescue.clone(),
        };
        Ok(Box::new(app::App::new(context, start)?))
    });
    let chooser = dialogs::native::chooser(rfd::AsyncFileDialog::new());
    let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        eframe::run_native("Rigscope", options, create)
    }));
    match ended {
        _ if rescue.cause().is_some() || rescue.unsaved().is_some() => {
            Err(rescue.offer(rescue.cause().unwrap_or("it could not go on"), &chooser))
        }
        Err(_) => Err(rescue.offer("a fault in Rigscope", &chooser)),
        Ok(Err(eframe::Error::Wgpu(egui_wgpu::WgpuError::CustomNativeAdapterSelectionError(
            advice,
        )))) => Err(advice),
        Ok(Err(eframe::Error::Wgpu(error))) => Err(format!(
            "no GPU driver could draw the window ({error}). {NO_GPU_ADVICE}"
        )),
        Ok(Err(error)) => Err(format!(
            "the window could not be opened ({error}). {NO_DISPLAY_ADVICE}"
        )),
        Ok(Ok(())) => Ok(()),
    }
}

fn wgpu_setup() -> WgpuSetup {
    WgpuSetup::CreateNew(WgpuSetupCreateNew {
        device_descriptor: Arc::new(device_descriptor),
        native_adapter_selector: Some(Arc::new(|adapters, surface| {
            let can_present = |adapter: &&wgpu::Adapter| {
                surface.is_none_or(|surface| adapter.is_surface_supported(surface))
            };
            choose_adapter(adapters.iter().filter(can_present).cloned())
        })),
        ..WgpuSetupCreateNew::without_display_handle()
    })
}
