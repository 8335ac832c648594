//! How engines read a skin. `docs/engines.md` gives the source of each fact.

mod profiles;

pub use profiles::ENGINES;

use crate::model::{Feature, Influence, Influences, JointSlot, Row, WeightFormat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keeps {
    First,
    Largest,
}

/// What an engine divides a vertex's weights by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rescales {
    Never,
    /// The sum of their absolute values.
    Absolute,
    /// The same, after which integer weights are rounded to integers again.
    AbsoluteRounded,
    /// Their sum, sign and all.
    Signed,
    /// The same, for float weights only.
    SignedFloats,
    /// Their sum if it is positive, after which each is clamped between 0 and 1.
    PositiveClamped,
}

/// What becomes of a vertex whose weights total nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unweighted {
    /// It goes wholly to the [`Anchor`].
    Collapses,
    FollowsFirstSlot,
    FollowsJointZero,
    /// Rescaling divides by zero, and its triangles are not drawn.
    Vanishes,
}

/// Where the share that a vertex's weights leave short of 1 pulls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    World,
    /// The origin of the file's scene, wherever the game puts that.
    Model,
    MeshNode,
    /// The node that the skin's top joint hangs from.
    Skeleton,
}

/// How rotation keys are played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rotations {
    /// Normalized, and then blended as glTF specifies.
    Slerp,
    /// Blended as they are, so that a key's length distorts the bone. Close keys are blended in a
    /// straight line.
    RawSlerp { normalizes_close_keys: bool },
    /// Blended in a straight line and normalized, which runs slow near the keys and fast between
    /// them.
    NormalizedLerp,
    /// Every channel is sampled at this rate on import, and cubic rotations lose their tangents.
    Baked { frames_per_second: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JointLimit {
    pub most: usize,
    pub beyond: BeyondLimit,
}

/// What a skin of more joints does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BeyondLimit {
    Aborts,
    FailsOnWebGl,
    CannotBeDrawn,
}

/// What stops a file from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loader {
    pub lacks: &'static [Feature],
    /// It refuses a file that requires any other extension, apart from the features that it does
    /// not lack.
    pub known_extensions: Option<&'static [&'static str]>,
    /// It runs the `gltf` crate's validation.
    pub is_strict: bool,
    pub most_morph_targets: Option<usize>,
    pub hangs_on_zero_floats: bool,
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
    pub anchor: Anchor,
    pub rotations: Rotations,
    /// It runs on a GPU as it is, so a node's rotation is not normalized and a NaN weight is not
    /// passed over.
    pub is_real: bool,
    /// Whether it plays `KHR_animation_pointer` and `KHR_node_visibility`.
    pub plays_extensions: bool,
    /// It culls a mesh by a box that does not follow the animation.
    pub culls_by_fixed_box: bool,
    /// A clip finds a node by the names from the root down to it, and nothing makes those unique.
    pub finds_nodes_by_name: bool,
    pub forbids_root_weights: bool,
    pub joints: Option<JointLimit>,
    pub loader: Loader,
    /// The parts of the profile that are assumed, in words.
    pub unconfirmed: Option<&'static str>,
}

impl Engine {
    pub fn custom(influences: usize, keeps: Keeps, rescales: bool) -> Self {
        Self {
            name: "custom",
            label: "Custom",
            influences: Some(influences),
            keeps,
            rescales: if rescales {
                Rescales::Absolute
            } else {
                Rescales::Never
            },
            ..Self::GLTF
        }
    }

    /// A profile's name, or `custom:COUNT[,largest][,rescale]`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let Some(settings) = text.strip_prefix("custom:") else {
            return ENGINES.into_iter().find(|engine| engine.name == text);
        };
        let mut words = settings.split(',');
        let count = words.next()?.parse().ok().filter(|&count| count > 0)?;
        let mut engine = Self::custom(count, Keeps::First, false);
        for word in words {
            match word {
                "first" => engine.keeps = Keeps::First,
                "largest" => engine.keeps = Keeps::Largest,
                "rescale" => engine.rescales = Rescales::Absolute,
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
                if self.keeps == Keeps::Largest {
                    ",largest"
                } else {
                    ""
                },
                if self.rescales == Rescales::Never {
                    ""
                } else {
                    ",rescale"
                }
            ),
            (name, _) => name.to_owned(),
        }
    }

    /// As it stands in a sentence.
    pub fn title(&self) -> String {
        match (self.name, self.influences) {
            ("custom", _) => "the custom engine".to_owned(),
            (_, Some(count)) if self.is_directxtk() => format!("DirectXTK with {count} a vertex"),
            _ => self.label.to_owned(),
        }
    }

    /// Its three profiles differ only in the number of influences, and the window offers them as
    /// one.
    pub fn is_directxtk(&self) -> bool {
        self.name.starts_with("directxtk")
    }

    pub fn describe(&self) -> String {
        let which = if self.keeps == Keeps::First {
            "first"
        } else {
            "largest"
        };
        let read = match self.influences {
            None => "every weight".to_owned(),
            Some(1) => format!("the {which} weight"),
            Some(count) => format!("the {which} {count} weights"),
        };
        let rescaled = match self.rescales {
            Rescales::Never => "as stored",
            Rescales::SignedFloats => "normalized if they are floats",
            _ => "normalized",
        };
        let assumed = self
            .unconfirmed
            .map_or(String::new(), |what| format!(". Not confirmed: {what}"));
        format!("Reads {read}, {rescaled}{assumed}")
    }

    /// Where missing weight pulls to, in words.
    pub fn anchor_name(&self) -> &'static str {
        match self.anchor {
            Anchor::World => "the world's origin",
            Anchor::Model => "the model's origin",
            Anchor::MeshNode => "the origin of their mesh's node",
            Anchor::Skeleton => "the skeleton's origin",
        }
    }

    pub fn rescales_format(&self, format: WeightFormat) -> bool {
        match self.rescales {
            Rescales::Never => false,
            Rescales::SignedFloats => format == WeightFormat::Float,
            _ => true,
        }
    }

    /// Whether it leaves out a weight of this vertex.
    pub fn drops_weight(&self, influences: &Influences, vertex: usize) -> bool {
        self.influences.is_some_and(|count| match self.keeps {
            Keeps::First => influences
                .slots(vertex)
                .skip(count)
                .any(|each| each.weight != 0.0),
            Keeps::Largest => influences.used_count(vertex) > count,
        })
    }

    /// Whether a vertex is not drawn, given the weights that [`Self::read`] made for it.
    #[inline]
    pub fn loses(&self, mut read: impl Iterator<Item = Influence>) -> bool {
        self.is_real && read.any(|each| !each.weight.is_finite())
    }

    /// The weights that the engine blends with.
    pub fn read(&self, stored: &Row, format: WeightFormat) -> Row {
        let mut row = stored.clone();
        if self.keeps == Keeps::Largest {
            row.sort();
        }
        row.truncate(self.influences.unwrap_or(usize::MAX));
        let mapped = |change: &dyn Fn(f32) -> f32| -> Row {
            let changed = |weight: f32| {
                if weight == 0.0 {
                    weight
                } else {
                    change(weight)
                }
            };
            row.slots()
                .iter()
                .map(|each| Influence {
                    weight: changed(each.weight),
                    ..*each
                })
                .collect()
        };
        if !self.rescales_format(format) || self.loses(row.used()) {
            return mapped(&|weight| weight);
        }
        let weights = row
            .used()
            .map(|each| each.weight)
            .filter(|weight| weight.is_finite());
        let total: f32 = match self.rescales {
            Rescales::Absolute | Rescales::AbsoluteRounded => weights.map(f32::abs).sum(),
            _ => weights.sum(),
        };
        match self.rescales {
            Rescales::PositiveClamped if total <= 0.0 => mapped(&|weight| weight.clamp(0.0, 1.0)),
            Rescales::PositiveClamped => mapped(&|weight| divided(weight, total).clamp(0.0, 1.0)),
            _ if total == 0.0 => self
                .without_weight(stored)
                .unwrap_or_else(|| mapped(&|weight| weight)),
            Rescales::AbsoluteRounded if let Some(steps) = format.steps() => {
                mapped(&|weight| rescaled_integer(weight, &row, steps))
            }
            _ => mapped(&|weight| divided(weight, total)),
        }
    }

    fn without_weight(&self, stored: &Row) -> Option<Row> {
        let first = stored
            .slots()
            .first()
            .map_or(JointSlot(0), |each| each.joint);
        match self.unweighted {
            Unweighted::Collapses => None,
            Unweighted::FollowsFirstSlot => Some(Row::rigid(first)),
            Unweighted::FollowsJointZero => Some(Row::rigid(JointSlot(0))),
            Unweighted::Vanishes => Some(
                [Influence {
                    joint: first,
                    weight: f32::NAN,
                }]
                .into_iter()
                .collect(),
            ),
        }
    }
}

/// A sound row keeps its bits, so that the engine's view can share it with the scene.
fn divided(weight: f32, total: f32) -> f32 {
    if (total - 1.0).abs() <= 1e-6 {
        weight
    } else {
        weight / total
    }
}

/// In doubles, and in the order that three.js works in, since that decides which way an exact half
/// is rounded.
fn rescaled_integer(weight: f32, row: &Row, steps: f32) -> f32 {
    let exact = |weight: f32| f64::from((weight * steps).round()) / f64::from(steps);
    let scale = row
        .used()
        .map(|each| exact(each.weight))
        .sum::<f64>()
        .recip();
    (exact(weight) * scale * f64::from(steps)).round() as f32 / steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::row;

    fn read(name: &str, slots: &[(u16, f32)], format: WeightFormat) -> Row {
        Engine::parse(name).unwrap().read(&row(slots), format)
    }

    #[test]
    fn each_profile_keeps_its_own_influences() {
        let five = [(1, 0.125), (2, 0.125), (3, 0.125), (4, 0.125), (5, 0.5)];
        let quarters = row(&[(1, 0.25), (2, 0.25), (3, 0.25), (4, 0.25)]);
        for name in ["gltf", "godot", "babylon"] {
            assert_eq!(read(name, &five, WeightFormat::Float), row(&five));
        }
        for name in ["threejs", "filament", "playcanvas", "unity"] {
            assert_eq!(read(name, &five, WeightFormat::Float), quarters);
        }
        for name in ["bevy", "filament"] {
            assert_eq!(read(name, &five, WeightFormat::U8), row(&five[..4]));
        }
        assert_eq!(
            read("custom:2,largest,rescale", &five, WeightFormat::Float),
            row(&[(5, 0.8), (1, 0.2)])
        );
    }

    #[test]
    fn a_negative_weight_is_summed_in_three_ways() {
        let read = |name| read(name, &[(1, 0.75), (2, -0.25)], WeightFormat::Float);
        assert_eq!(read("threejs"), row(&[(1, 0.75), (2, -0.25)]));
        assert_eq!(read("babylon"), row(&[(1, 1.5), (2, -0.5)]));
        assert_eq!(read("godot"), row(&[(1, 1.0), (2, 0.0)]));
    }

    #[test]
    fn three_js_rounds_rescaled_bytes_again() {
        let bytes = |steps: [f32; 4]| [0, 1, 2, 3].map(|slot| (slot as u16, steps[slot] / 255.0));
        // 51 / 128 * 255 is 101.6, and the others 75.7, 51.8 and 25.9. Together they come to 256.
        let read = read(
            "threejs",
            &bytes([51.0, 38.0, 26.0, 13.0]),
            WeightFormat::U8,
        );
        assert_eq!(read, row(&bytes([102.0, 76.0, 52.0, 26.0])));
    }

    #[test]
    fn a_vertex_without_weight_follows_collapses_or_vanishes() {
        let bare = |name| read(name, &[(7, 0.0)], WeightFormat::Float);
        assert_eq!(bare("threejs"), row(&[(7, 1.0)]));
        let vanishes = |name| Engine::parse(name).unwrap().loses(bare(name).used());
        assert_eq!(
            ["babylon", "playcanvas", "filament"].map(vanishes),
            [true; 3]
        );
        for name in ["gltf", "bevy", "godot", "unity"] {
            assert_eq!(bare(name), row(&[(7, 0.0)]));
        }
    }
}
