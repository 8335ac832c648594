//! Every engine's worst error for the open file.

use egui::{Align2, Id, Sense, Ui, vec2};

use crate::editor::{Command, PoseCommand, Settings};
use crate::engines::{ENGINES, Engine, Keeps, Rescales};
use crate::text::grouped;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Number, cut_left, cut_right};

pub fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let (editor, character) = (cx.editor, &cx.editor.character);
    let mut away = character.playback.spec.away_metres;
    widgets::labelled(ui, "Off origin", |ui| {
        let number = Number::new(
            "Stand the character this far from the origin. Weights that total less than \
                 1 pull toward the origin",
            away,
        )
        .range(0.0..=100f32.max(character.size * 50.0));
        widgets::slide(
            ui,
            number.steps(0.1, 1).suffix(" m").width(70.0),
            &mut away,
            false,
        );
    });
    if away != character.playback.spec.away_metres {
        cx.view(ViewCommand::FollowCharacter);
        cx.send(PoseCommand::Away(away));
    }
    let mut engine = editor.settings.engine;
    table(ui, &mut engine, cx);
    if engine.is_directxtk() {
        widgets::labelled(ui, "Weights read", |ui| directxtk_weights(ui, &mut engine));
    }
    widgets::labelled(ui, "Custom", |ui| {
        let before = (
            engine.influences.unwrap_or(4),
            engine.keeps,
            engine.rescales != Rescales::Never,
        );
        let (mut count, mut keeps, mut rescales) = before;
        widgets::count(ui, "How many influences the engine reads", &mut count, 64);
        widgets::choice(
            ui,
            &mut keeps,
            &[
                (Keeps::First, "First", "It reads the first slots"),
                (Keeps::Largest, "Largest", "It reads the largest weights"),
            ],
        );
        widgets::check(
            ui,
            &mut rescales,
            "Normalized",
            "It scales what it reads to total 1",
        );
        if (count, keeps, rescales) != before {
            engine = Engine::custom(count, keeps, rescales);
        }
    });
    widgets::note(
        ui,
        "The error is the distance from what a modelling tool shows: every influence, \
         normalized. A * marks a profile that is partly assumed; its tooltip says which part.",
    );
    if engine != editor.settings.engine {
        cx.send(Command::Configure(Settings {
            engine,
            ..editor.settings
        }));
    }
}

/// The profiles that the window offers. DirectXTK is one entry, which stands for its variant that
/// is chosen.
pub fn engine_entries(chosen: Engine) -> impl Iterator<Item = Engine> {
    let usual = ENGINES.into_iter().rfind(Engine::is_directxtk);
    let directxtk = if chosen.is_directxtk() {
        Some(chosen)
    } else {
        usual
    };
    ENGINES
        .into_iter()
        .filter(|engine| !engine.is_directxtk())
        .chain(directxtk)
}

/// Shows nothing for another engine.
pub fn directxtk_weights(ui: &mut Ui, engine: &mut Engine) {
    if !engine.is_directxtk() {
        return;
    }
    let variants = ENGINES.into_iter().filter(Engine::is_directxtk);
    let counts: Vec<(Engine, String)> = variants
        .map(|each| (each, each.influences.unwrap_or(0).to_string()))
        .collect();
    let tip = "How many weights SkinnedEffect is set to read for a vertex";
    widgets::choice(
        ui,
        engine,
        &counts
            .iter()
            .map(|(each, count)| (*each, count.as_str(), tip))
            .collect::<Vec<_>>(),
    );
}

fn table(ui: &mut Ui, chosen: &mut Engine, cx: &mut PanelContext) {
    let (errors, size) = (cx.editor.engine_errors(), cx.editor.character.size);
    let cells = |ui: &Ui, mut rect: egui::Rect, texts: [&str; 3], colours: [egui::Color32; 2]| {
        cut_left(&mut rect, 5.0);
        for (text, width, colour) in [(texts[2], 150.0, colours[1]), (texts[1], 90.0, colours[0])] {
            ui.painter().text(
                cut_right(&mut rect, width).right_center() - vec2(6.0, 0.0),
                Align2::RIGHT_CENTER,
                text,
                theme::SMALL,
                colour,
            );
        }
        ui.painter().text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            texts[0],
            theme::BODY,
            colours[0],
        );
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (header, _) = ui.allocate_exact_size(
            vec2(ui.available_width(), theme::ROW_HEIGHT),
            Sense::hover(),
        );
        ui.painter()
            .rect_filled(header, theme::RADIUS, theme::well());
        cells(
            ui,
            header,
            ["Engine", "Vertices off", "Worst error"],
            [theme::weak(); 2],
        );
        for engine in engine_entries(*chosen) {
            let at = ENGINES.iter().position(|each| *each == engine).unwrap_or(0);
            let name = format!(
                "{}{}",
                engine.label,
                if engine.unconfirmed.is_some() {
                    " *"
                } else {
                    ""
                }
            );
            let ((_, rect), error) = (
                ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT)),
                errors.as_ref().map(|errors| &errors[at]),
            );
            let row = widgets::row(
                ui,
                rect,
                Id::unique(("engine", at)),
                &format!("Try {}", engine.label),
                (*chosen == engine).then_some(theme::selected()),
            );
            if row
                .on_hover_text(format!(
                    "{}.\nClick to see its worst moment",
                    engine.describe()
                ))
                .clicked()
            {
                *chosen = engine;
                // glTF itself has no other result to colour the distance to, but a bad sum shows as
                // strain.
                if engine == Engine::GLTF {
                    cx.view(ViewCommand::ShowStrain)
                } else {
                    cx.view(ViewCommand::ShowError(error.map(|error| error.metres)))
                }
                if let Some(error) = error {
                    cx.send(PoseCommand::Visit(error.worst.clone()));
                }
            }
            let Some(error) = error else {
                cells(ui, rect, [&name, "", "…"], [theme::text(); 2]);
                continue;
            };
            let worst = error.describe();
            let colour = if error.is_visible(size) {
                theme::warning()
            } else {
                theme::text()
            };
            cells(
                ui,
                rect,
                [&name, &grouped(error.vertex_count), &worst],
                [theme::text(), colour],
            );
        }
    });
}
