//! What the window remembers between starts. Every later release must read what this one wrote.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::curves::CurveOptions;
use super::viewport::ViewOptions;

const VERSION: u32 = 1;
const MOST_RECENT: usize = 10;
// A stored size outside these ranges, in points, would make the window unusable.
const WINDOW_SIDES: RangeInclusive<f32> = 400.0..=8000.0;
const PANEL_SIZES: RangeInclusive<f32> = 50.0..=8000.0;

/// Where preferences and unsaved edits are kept.
#[derive(Clone, Default)]
pub struct Folders {
    pub preferences_file: Option<PathBuf>,
    pub recovery: Option<PathBuf>,
}

impl Folders {
    pub fn inside(home: &Path) -> Self {
        Self {
            preferences_file: Some(home.join("preferences.json")),
            recovery: Some(home.join("recovery")),
        }
    }

    pub fn of_user() -> Self {
        match std::env::var_os("RIGSCOPE_HOME").filter(|home| !home.is_empty()) {
            Some(home) => Self::inside(home.as_ref()),
            None => Self {
                preferences_file: dirs::config_dir()
                    .map(|folder| folder.join("rigscope").join("preferences.json")),
                recovery: dirs::data_local_dir()
                    .map(|folder| folder.join("rigscope").join("recovery")),
            },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    version: u32,
    /// The files that were opened last, newest first.
    pub recent: Vec<PathBuf>,
    pub window_size: [f32; 2],
    pub maximized: bool,
    /// The widths of the left and right panels, and the height of the bottom one.
    pub panel_sizes: Option<[f32; 3]>,
    pub light_theme: bool,
    pub zoom: f32,
    pub view: ViewOptions,
    /// The engine, in the form that `--engine` takes.
    pub engine: String,
    pub has_seen_tour: bool,
    #[serde(flatten)]
    pub curves: CurveOptions,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            version: VERSION,
            recent: Vec::new(),
            window_size: [1440.0, 860.0],
            maximized: false,
            panel_sizes: None,
            light_theme: false,
            zoom: 1.0,
            view: ViewOptions::default(),
            engine: "gltf".to_owned(),
            has_seen_tour: false,
            curves: CurveOptions::default(),
        }
    }
}

impl Preferences {
    pub const ZOOMS: RangeInclusive<f32> = 0.7..=2.5;

    /// A file that is missing or damaged gives the defaults, and so does a number that would make
    /// the window unusable.
    pub fn load(folders: &Folders) -> Self {
        let read = folders
            .preferences_file
            .as_ref()
            .and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok());
        let mut loaded: Self = read.unwrap_or_default();
        let defaults = Self::default();
        if !loaded
            .window_size
            .iter()
            .all(|side| WINDOW_SIDES.contains(side))
        {
            loaded.window_size = defaults.window_size;
        }
        if !Self::ZOOMS.contains(&loaded.zoom) {
            loaded.zoom = defaults.zoom;
        }
        if let Some(sizes) = loaded.panel_sizes
            && !sizes.iter().all(|size| PANEL_SIZES.contains(size))
        {
            loaded.panel_sizes = None;
        }
        loaded.view.tool.keep_in_range();
        loaded
    }

    /// Losing a preference is no reason to interrupt the user, so failures are ignored. A later
    /// release's file is kept.
    pub fn store(&self, folders: &Folders) {
        if self.version <= VERSION
            && let Some(path) = &folders.preferences_file
        {
            _ = self.write(path);
        }
    }

    /// Replaces the file in one step, so that a crash cannot leave half of it.
    fn write(&self, path: &Path) -> io::Result<()> {
        let Some(folder) = path.parent() else {
            return Ok(());
        };
        std::fs::create_dir_all(folder)?;
        let mut staged = tempfile::NamedTempFile::new_in(folder)?;
        staged.write_all(&serde_json::to_vec_pretty(self)?)?;
        staged.persist(path)?;
        Ok(())
    }

    /// Whether the window's bottom would be off a screen this high. A size that the user chose gets
    /// no margin.
    pub fn overflows(&self, screen_height: f32) -> bool {
        const TITLE_AND_TASK_BAR: f32 = 80.0;
        let margin = if self.window_size == Self::default().window_size {
            TITLE_AND_TASK_BAR
        } else {
            0.0
        };
        self.window_size[1] + margin >= screen_height
    }

    pub fn note_opened(&mut self, path: &Path) {
        // JSON cannot hold a name that is not Unicode.
        if self.recent.first().is_none_or(|first| first != path) && path.to_str().is_some() {
            self.recent.retain(|each| each != path);
            self.recent.insert(0, path.to_owned());
            self.recent.truncate(MOST_RECENT);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const VERSION_1: &str = include_str!("../../tests/formats/preferences-1.json");

    fn loaded(text: &str) -> Preferences {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("preferences.json"), text).unwrap();
        Preferences::load(&Folders::inside(home.path()))
    }

    fn written_back(text: &str) -> Value {
        serde_json::from_str(&serde_json::to_string(&loaded(text)).unwrap()).unwrap()
    }

    /// The look and the brush are types from outside `ui`. Renaming one of their fields fails here.
    #[test]
    fn a_file_of_version_1_opens_whole() {
        let example: Value = serde_json::from_str(VERSION_1).unwrap();
        assert_eq!(written_back(VERSION_1), example);
    }

    /// These members are written only while they are on.
    #[test]
    fn the_members_that_the_example_leaves_out_keep_their_names() {
        let mut example: Value = serde_json::from_str(VERSION_1).unwrap();
        example["raw_curves"] = json!(true);
        example["time_in_seconds"] = json!(true);
        example["view"]["hides_trail"] = json!(true);
        example["view"]["look"]["colours_others"] = json!(true);
        assert_eq!(written_back(&example.to_string()), example);
    }

    #[test]
    fn every_stored_choice_keeps_its_name() {
        let choices = [
            (
                "/view/look/mode",
                "Territory Blend Distribution Joint Clay Shaded Error Strain Mesh",
            ),
            ("/view/look/bones", "Hidden Lines Solids"),
            ("/view/look/wireframe", "Off OnTop Alone"),
            ("/view/look/background", "Dark Light"),
            ("/view/tool/shape", "Box Lasso Brush"),
            (
                "/view/tool/brush/kind",
                "Add Subtract Replace Scale Smooth Sharpen",
            ),
            ("/view/tool/brush/falloff", "Smooth Linear Constant"),
            ("/view/tool/brush/reach", "Surface Volume"),
        ];
        for (member, names) in choices {
            for name in names.split(' ') {
                let mut example: Value = serde_json::from_str(VERSION_1).unwrap();
                *example.pointer_mut(member).unwrap() = json!(name);
                assert_eq!(
                    written_back(&example.to_string()),
                    example,
                    "{member}: {name}"
                );
            }
        }
    }

    #[test]
    fn the_default_size_overflows_a_laptop_and_a_chosen_one_only_a_smaller_screen() {
        let screens = [720.0, 864.0, 1080.0];
        assert_eq!(
            screens.map(|height| loaded("{}").overflows(height)),
            [true, true, false]
        );
        let chosen = loaded(r#"{"window_size": [1100, 840]}"#);
        assert_eq!(
            screens.map(|height| chosen.overflows(height)),
            [true, false, false]
        );
    }

    #[test]
    fn damage_falls_back_to_the_defaults() {
        for text in [
            "",
            "{\"version\": 1, \"rec",
            "[1]x",
            r#"{"zoom": "big"}"#,
            r#"{"zoom": 0, "window_size": [1e30, -4], "panel_sizes": [0, 0, 0]}"#,
        ] {
            assert_eq!(loaded(text), Preferences::default(), "{text}");
        }
    }
}
