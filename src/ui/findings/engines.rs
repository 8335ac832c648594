//! Every engine's worst error for the open file.

use egui::{Align2, Color32, Id, Rect, Sense, Ui, vec2};

use crate::checks::EngineError;
use crate::editor::{Command, PoseCommand, Settings};
use crate::engines::{ENGINES, Engine, Keeps, Rescales};
use crate::text::grouped;
use crate::ui::context::{PanelContext, ViewCommand};
use crate::ui::theme;
use crate::ui::widgets;
use crate::ui::widgets::{Number, cut_left, cut_right};

/// The character can stand this far from the origin, or so many times its size if that is more.
const FURTHEST_METRES: f32 = 100.0;
const FURTHEST_SIZES: f32 = 50.0;
const MOST_INFLUENCES: usize = 64;
/// What the custom engine starts from when the chosen one has no limit.
const USUAL_INFLUENCES: usize = 4;

pub fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let editor = cx.editor;
    distance_from_origin(ui, cx);
    let mut engine = editor.settings.engine;
    table(ui, &mut engine, cx);
    if engine.is_directxtk() {
        widgets::labelled(ui, "Weights read", |ui| directxtk_weights(ui, &mut engine));
    }
    widgets::labelled(ui, "Custom", |ui| custom_engine(ui, &mut engine));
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

fn distance_from_origin(ui: &mut Ui, cx: &mut PanelContext) {
    let character = &cx.editor.character;
    let before = character.view.playback.spec.away_metres;
    let tip = "Stand the character this far from the origin. Weights that total less than 1 pull \
               toward the origin";
    let number = Number::new(tip, before)
        .range(0.0..=FURTHEST_METRES.max(character.derived.size * FURTHEST_SIZES))
        .steps(0.1, 1)
        .suffix(" m")
        .width(70.0);
    let mut away = before;
    widgets::labelled(ui, "Off origin", |ui| {
        widgets::slide(ui, number, &mut away, false);
    });
    if away != before {
        cx.view(ViewCommand::FollowCharacter);
        cx.send(PoseCommand::Away(away));
    }
}

/// Shows the rules of `engine`. Changing one of them makes it a custom engine.
fn custom_engine(ui: &mut Ui, engine: &mut Engine) {
    let mut count = engine.influences.unwrap_or(USUAL_INFLUENCES);
    let mut keeps = engine.keeps;
    let mut rescales = engine.rescales != Rescales::Never;
    let before = (count, keeps, rescales);
    widgets::count(
        ui,
        "How many influences the engine reads",
        &mut count,
        MOST_INFLUENCES,
    );
    let orders = [
        (Keeps::First, "First", "It reads the first slots"),
        (Keeps::Largest, "Largest", "It reads the largest weights"),
    ];
    widgets::choice(ui, &mut keeps, &orders);
    widgets::check(
        ui,
        &mut rescales,
        "Normalized",
        "It scales what it reads to total 1",
    );
    if (count, keeps, rescales) != before {
        *engine = Engine::custom(count, keeps, rescales);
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

/// Chooses how many weights DirectXTK reads. It shows nothing for another engine.
pub fn directxtk_weights(ui: &mut Ui, engine: &mut Engine) {
    if !engine.is_directxtk() {
        return;
    }
    let variants = ENGINES.into_iter().filter(Engine::is_directxtk);
    let counts: Vec<(Engine, String)> = variants
        .map(|each| (each, each.influences.unwrap_or(0).to_string()))
        .collect();
    let tip = "How many weights SkinnedEffect is set to read for a vertex";
    let options: Vec<_> = counts
        .iter()
        .map(|(each, count)| (*each, count.as_str(), tip))
        .collect();
    widgets::choice(ui, engine, &options);
}

/// The three cells of one line of the table.
struct TableLine<'a> {
    engine: &'a str,
    vertices_off: &'a str,
    worst_error: &'a str,
    colour: Color32,
    error_colour: Color32,
}

impl TableLine<'_> {
    fn paint(&self, ui: &Ui, mut rect: Rect) {
        let painter = ui.painter();
        cut_left(&mut rect, 5.0);
        let mut figure = |text: &str, width: f32, colour: Color32| {
            let at = cut_right(&mut rect, width).right_center() - vec2(6.0, 0.0);
            painter.text(at, Align2::RIGHT_CENTER, text, theme::SMALL, colour);
        };
        figure(self.worst_error, 150.0, self.error_colour);
        figure(self.vertices_off, 90.0, self.colour);
        painter.text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            self.engine,
            theme::BODY,
            self.colour,
        );
    }
}

fn table(ui: &mut Ui, chosen: &mut Engine, cx: &mut PanelContext) {
    let errors = cx.editor.engine_errors();
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        table_header(ui);
        for engine in engine_entries(*chosen) {
            let at = ENGINES.iter().position(|each| *each == engine).unwrap_or(0);
            let error = errors.as_ref().map(|errors| &errors[at]);
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW_HEIGHT));
            let label = format!("Try {}", engine.label);
            let fill = (*chosen == engine).then_some(theme::selected());
            let tip = format!("{}.\nClick to see its worst moment", engine.describe());
            let row = widgets::row(ui, rect, Id::unique(("engine", at)), &label, fill);
            if row.on_hover_text(tip).clicked() {
                *chosen = engine;
                show_worst_moment(engine, error, cx);
            }
            paint_engine(ui, rect, engine, error, cx.editor.character.derived.size);
        }
    });
}

fn table_header(ui: &mut Ui) {
    let size = vec2(ui.available_width(), theme::ROW_HEIGHT);
    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
    ui.painter().rect_filled(rect, theme::RADIUS, theme::well());
    let titles = TableLine {
        engine: "Engine",
        vertices_off: "Vertices off",
        worst_error: "Worst error",
        colour: theme::weak(),
        error_colour: theme::weak(),
    };
    titles.paint(ui, rect);
}

/// `error` is `None` while it is being measured.
fn paint_engine(ui: &Ui, rect: Rect, engine: Engine, error: Option<&EngineError>, size: f32) {
    let mark = if engine.unconfirmed.is_some() {
        " *"
    } else {
        ""
    };
    let is_visible = error.is_some_and(|error| error.is_visible(size));
    let line = TableLine {
        engine: &format!("{}{mark}", engine.label),
        vertices_off: &error.map_or(String::new(), |error| grouped(error.vertex_count)),
        worst_error: &error.map_or("…".to_owned(), |error| error.describe()),
        colour: theme::text(),
        error_colour: if is_visible {
            theme::warning()
        } else {
            theme::text()
        },
    };
    line.paint(ui, rect);
}

fn show_worst_moment(engine: Engine, error: Option<&EngineError>, cx: &mut PanelContext) {
    // glTF itself has no other result to colour the distance to, but a bad sum shows as strain.
    if engine == Engine::GLTF {
        cx.view(ViewCommand::ShowStrain);
    } else {
        cx.view(ViewCommand::ShowError(error.map(|error| error.metres)));
    }
    if let Some(error) = error {
        cx.send(PoseCommand::Visit(error.worst.clone()));
    }
}
