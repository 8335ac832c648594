//! How engines read a skin. `docs/engines.md` says which of these facts are unconfirmed.

use std::sync::Arc;

use crate::scene::{Influence, Influences, JointSlot, Revision, Row, Scene, WeightFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeps {
    First,
    Largest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rescales {
    Never,
    FloatsOnly,
    Always,
}

/// What a vertex with no weight follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unweighted {
    Nothing,
    FirstSlot,
    JointZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Engine {
    /// As `--engine` takes it.
    pub name: &'static str,
    pub label: &'static str,
    /// `None` for any number.
    pub influences: Option<usize>,
    pub keeps: Keeps,
    pub rescales: Rescales,
    pub unweighted: Unweighted,
    pub joints: Option<usize>,
}

#[rustfmt::skip]
pub const ENGINES: [Engine; 10] = {
    use {Keeps::*, Rescales::*, Unweighted::*};
    [
        profile("gltf",        "glTF",        None,    First,   Never,      Nothing,   None),
        profile("threejs",     "three.js",    Some(4), First,   Always,     FirstSlot, None),
        profile("bevy",        "Bevy",        Some(4), First,   Never,      Nothing,   Some(256)),
        profile("godot",       "Godot",       Some(8), First,   Always,     Nothing,   None),
        profile("babylon",     "Babylon.js",  Some(8), First,   Never,      Nothing,   None),
        profile("filament",    "Filament",    Some(4), First,   FloatsOnly, Nothing,   Some(256)),
        profile("unity",       "Unity",       Some(4), Largest, Always,     JointZero, None),
        profile("directxtk-1", "DirectXTK 1", Some(1), First,   Never,      Nothing,   Some(72)),
        profile("directxtk-2", "DirectXTK 2", Some(2), First,   Never,      Nothing,   Some(72)),
        profile("directxtk-4", "DirectXTK 4", Some(4), First,   Never,      Nothing,   Some(72)),
    ]
};

const fn profile(
    name: &'static str,
    label: &'static str,
    influences: Option<usize>,
    keeps: Keeps,
    rescales: Rescales,
    unweighted: Unweighted,
    joints: Option<usize>,
) -> Engine {
    Engine { name, label, influences, keeps, rescales, unweighted, joints }
}

impl Engine {
    pub const GLTF: Self = ENGINES[0];
    /// The true result, as a modelling tool shows it: every influence, rescaled to total 1.
    pub const AS_AUTHORED: Self = Self { label: "the true result", rescales: Rescales::Always, ..Self::GLTF };

    pub fn custom(influences: usize, keeps: Keeps, rescales: bool) -> Self {
        profile(
            "custom",
            "Custom",
            Some(influences),
            keeps,
            if rescales { Rescales::Always } else { Rescales::Never },
            Unweighted::Nothing,
            None,
        )
    }

    /// A profile's name, or `custom:COUNT[,largest][,rescale]`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let Some(settings) = text.strip_prefix("custom:") else {
            return ENGINES.into_iter().find(|engine| engine.name == text);
        };
        let mut words = settings.split(',');
        let mut engine =
            Self::custom(words.next()?.parse().ok().filter(|&count| count > 0)?, Keeps::First, false);
        for word in words {
            match word {
                "first" => engine.keeps = Keeps::First,
                "largest" => engine.keeps = Keeps::Largest,
                "rescale" => engine.rescales = Rescales::Always,
                _ => return None,
            }
        }
        Some(engine)
    }

    /// What [`Self::parse`] takes for this engine.
    pub fn argument(&self) -> String {
        match (self.name, self.influences) {
            ("custom", Some(count)) => format!(
                "custom:{count}{}{}",
                if self.keeps == Keeps::Largest { ",largest" } else { "" },
                if self.rescales == Rescales::Always { ",rescale" } else { "" }
            ),
            (name, _) => name.to_owned(),
        }
    }

    pub fn describe(&self) -> String {
        let which = if self.keeps == Keeps::First { "first" } else { "largest" };
        let read =
            self.influences.map_or("every influence".to_owned(), |count| format!("the {which} {count}"));
        let rescaled = match self.rescales {
            Rescales::Never => "as stored",
            Rescales::FloatsOnly => "rescaled if they are floats",
            Rescales::Always => "rescaled to total 1",
        };
        format!("Reads {read}, {rescaled}")
    }

    /// Whether it leaves out a weight of this vertex.
    pub fn drops_weight(&self, influences: &Influences, vertex: usize) -> bool {
        self.influences.is_some_and(|count| match self.keeps {
            Keeps::First => influences.slots(vertex).skip(count).any(|each| each.weight != 0.0),
            Keeps::Largest => influences.used_count(vertex) > count,
        })
    }

    pub fn read(&self, stored: &Row, format: WeightFormat) -> Row {
        let mut row = stored.clone();
        if self.keeps == Keeps::Largest {
            row.sort();
        }
        row.truncate(self.influences.unwrap_or(usize::MAX));
        let total: f32 = row.used().map(|each| each.weight.abs()).filter(|weight| weight.is_finite()).sum();
        let rescales = self.rescales == Rescales::Always
            || (self.rescales == Rescales::FloatsOnly && format == WeightFormat::Float);
        match (total == 0.0, self.unweighted) {
            (true, Unweighted::FirstSlot) => {
                Row::rigid(stored.slots().first().map_or(JointSlot(0), |each| each.joint))
            }
            (true, Unweighted::JointZero) => Row::rigid(JointSlot(0)),
            (false, _) if rescales && (total - 1.0).abs() > 1e-6 => {
                row.slots().iter().map(|each| Influence { weight: each.weight / total, ..*each }).collect()
            }
            _ => row.slots().iter().copied().collect(),
        }
    }
}

/// A scene with the weights that an engine makes of the stored ones.
#[derive(Clone)]
pub struct EngineView {
    pub engine: Engine,
    pub scene: Scene,
    pub revision: Revision,
    stored: Scene,
}

impl EngineView {
    pub fn new(engine: Engine, stored: &Scene) -> Self {
        let mut view =
            Self { engine, scene: stored.clone(), stored: stored.clone(), revision: Revision::next() };
        for (surface, influences) in stored.weights.iter().enumerate().filter(|_| engine != Engine::GLTF) {
            view.read(surface, &(0..influences.vertex_count() as u32).collect::<Vec<_>>());
        }
        view
    }

    /// The view of a later state of the same file. Only the rows that changed are read again.
    pub fn followed(&self, stored: &Scene) -> Self {
        if self.engine == Engine::GLTF {
            return Self::new(self.engine, stored);
        }
        let mut view = Self {
            engine: self.engine,
            scene: Scene { rig: stored.rig.clone(), ..self.scene.clone() },
            stored: stored.clone(),
            revision: Revision::next(),
        };
        for (surface, (now, before)) in stored
            .weights
            .iter()
            .zip(&self.stored.weights)
            .enumerate()
            .filter(|(_, (now, before))| !Arc::ptr_eq(now, before))
        {
            view.read(surface, &now.rows_unlike(before));
        }
        view
    }

    pub fn stored(&self) -> &Scene {
        &self.stored
    }

    fn read(&mut self, surface: usize, vertices: &[u32]) {
        let (stored, engine) = (&self.stored.weights[surface], self.engine);
        let read = |&vertex: &u32| Some(engine.read(&stored.row(vertex as usize), stored.format()));
        Arc::make_mut(&mut self.scene.weights[surface]).rewrite(vertices, |&vertex| vertex as usize, read);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::{row, set_row, tube, tube_vertex};

    #[test]
    fn each_profile_reads_a_row_in_its_own_way() {
        let read =
            |name, slots: &[(u16, f32)], format| Engine::parse(name).unwrap().read(&row(slots), format);
        let five = [(1, 0.125), (2, 0.125), (3, 0.125), (4, 0.125), (5, 0.5)];
        let quarters = row(&[(1, 0.25), (2, 0.25), (3, 0.25), (4, 0.25)]);
        assert_eq!(
            ["gltf", "godot", "babylon"].map(|name| read(name, &five, WeightFormat::Float)),
            [0; 3].map(|_| row(&five))
        );
        assert_eq!(
            ["threejs", "filament"].map(|name| read(name, &five, WeightFormat::Float)),
            [quarters.clone(), quarters]
        );
        assert_eq!(
            ["bevy", "filament"].map(|name| read(name, &five, WeightFormat::U8)),
            [0; 2].map(|_| row(&five[..4]))
        );
        assert_eq!(read("unity", &five, WeightFormat::Float).slots()[0], row(&[(5, 0.5 / 0.875)]).slots()[0]);
        assert_eq!(read("custom:2,largest,rescale", &five, WeightFormat::Float), row(&[(5, 0.8), (1, 0.2)]));
        let bare = ["threejs", "unity", "bevy"].map(|name| read(name, &[(7, 0.0)], WeightFormat::Float));
        assert_eq!(bare, [row(&[(7, 1.0)]), row(&[(0, 1.0)]), row(&[(7, 0.0)])]);
    }

    #[test]
    fn a_view_follows_edits_and_leaves_the_data_alone() {
        let (mut scene, vertex) = (tube(2), tube_vertex(0, 1));
        let view = EngineView::new(ENGINES[1], &scene);
        set_row(&mut scene, vertex, &[(1, 0.5)]);
        assert_eq!(
            (view.followed(&scene).scene.row(vertex), scene.row(vertex)),
            (row(&[(1, 1.0)]), row(&[(1, 0.5)]))
        );
    }
}
