//! The buttons of the curve panel.

use egui::{Button, Ui};

use super::{CurveOptions, Curves};
use crate::editor::{EditCommand, GhostSource, PoseCommand, State};
use crate::ui::context::PanelContext;
use crate::ui::widgets;
use crate::ui::widgets::{Icon, check};

pub const SET_KEY_TIP: &str = "Write what you posed by hand into the clip, as keys at the playhead";

impl Curves {
    /// Adds the buttons from right to left.
    pub fn toolbar(&mut self, ui: &mut Ui, options: &mut CurveOptions, cx: &mut PanelContext) {
        let (icon, label) = if self.is_maximized {
            (Icon::Restore, "Restore the panel")
        } else {
            (Icon::Maximize, "Maximize the panel")
        };
        self.is_maximized ^= icon
            .button(ui, label, &format!("{label} (Ctrl+Space)"))
            .clicked();
        widgets::options_menu(
            ui,
            Button::new("Options"),
            "Choose what is plotted, and how",
            |ui| self.options(ui, options),
        );
        widgets::toggle(
            ui,
            &mut options.raw,
            "Raw",
            "Plot the numbers that the file stores: quaternions, and translations in the \
             parent's units",
        );
        ghost_menu(ui, cx);
        let playback = &cx.editor.character.view.playback;
        if playback.state() == State::Clip
            && !playback.spec.offsets.is_empty()
            && widgets::button(ui, true, "Set Key", SET_KEY_TIP)
        {
            cx.send(EditCommand::SetKeys);
        }
        let is_zoomed = self
            .zoomed
            .is_some_and(|(clip, _)| clip == cx.editor.character.view.playback.clip);
        if is_zoomed && widgets::button(ui, true, "Fit", "Show the whole clip again") {
            self.zoomed = None;
        }
    }

    fn options(&mut self, ui: &mut Ui, options: &mut CurveOptions) {
        ui.horizontal(|ui| {
            let units = [
                (
                    false,
                    "Frames",
                    "Count frames at the rate of the clip's own keys",
                ),
                (true, "Seconds", "Count seconds"),
            ];
            widgets::choice(ui, &mut options.in_seconds, &units);
        });
        ui.separator();
        check(
            ui,
            &mut self.shows_morphs,
            "Morph weights",
            "Plot the morph weights that the clip animates",
        );
        check(
            ui,
            &mut self.shows_path,
            "Path of the picked vertex",
            "Plot where the picked vertex is in the world",
        );
        ui.separator();
        check(
            ui,
            &mut self.style.fills_lane,
            "Stretch each curve",
            "Give every curve the full height, to compare their shapes",
        );
        check(
            ui,
            &mut self.style.tangents,
            "Cubic tangents",
            "Draw the tangents of every cubic key, and not only of the selected ones",
        );
        check(
            ui,
            &mut self.as_table,
            "Table of keys",
            "List the keys instead of plotting them",
        );
    }
}

fn ghost_menu(ui: &mut Ui, cx: &mut PanelContext) {
    let button = Button::new("Ghost").selected(cx.editor.character.view.playback.ghost.is_some());
    let (response, _) = egui::containers::menu::MenuButton::from_button(button).ui(ui, |ui| {
        egui::ScrollArea::vertical()
            .max_height(300.0)
            .show(ui, |ui| ghost_items(ui, cx));
    });
    response.on_hover_text(
        "Lay another clip, or the compared file, over this one: dashed in the curves, and \
         pale blue in the viewport",
    );
}

fn ghost_items(ui: &mut Ui, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    let playback = &character.view.playback;
    let mut sources = vec![(None, "No ghost".to_owned())];
    if let Some(file) = &character.derived.analysis.compared {
        sources.push((Some(GhostSource::ComparedFile), file.name.clone()));
    }
    for (at, clip) in character.scene.rig.clips.iter().enumerate() {
        if at != playback.clip {
            sources.push((Some(GhostSource::Clip(at)), clip.label()));
        }
    }
    for (source, label) in sources {
        let item = ui.add(Button::selectable(playback.ghost == source, &label));
        if item.accessible_name(format!("Ghost: {label}")).clicked() {
            cx.send(PoseCommand::Ghost(source));
        }
    }
}
