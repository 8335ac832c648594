//! Which curves the selection asks for, with their names, units and colours.

use egui::Color32;
use egui::ecolor::Hsva;

use crate::editor::{Editor, Ghost, GhostSource, Settings};
use crate::inspect::{Curve, CurveForm, PlotSpace};
use crate::model::MorphBinding;
use crate::model::{Channel, NodeId, Property, Revision, Rig, VertexId};
use crate::ops::clips::KeyAddress;
use crate::render::AXIS_COLOURS;
use crate::text::listed;
use crate::ui::theme;

const AXES: [&str; 4] = ["X", "Y", "Z", "W"];
/// How far each further bone's colours turn, as a share of the colour wheel.
const HUE_STEP_PER_BONE: f32 = 0.13;
/// The golden angle keeps the colours of any number of morph targets apart.
const HUE_STEP_PER_MORPH: f32 = 0.382;
/// A movement of less than this share of the character's size is noise.
const STILL_SHARE_OF_SIZE: f64 = 2e-5;
/// Stored as `f32`, a large value flickers in its last digits, by up to this share of itself.
const ROUNDING_SHARE: f64 = 1e-5;

/// The kinds of curve. Each has a lane of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Rotation,
    Translation,
    Scale,
    Morph,
    Path,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    /// The title of the lane.
    pub title: &'static str,
    pub suffix: &'static str,
    pub decimals: usize,
    /// A channel that changes by less is constant.
    pub noise: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub kind: Kind,
    pub node: NodeId,
    pub component: usize,
}

pub struct Track {
    pub source: Source,
    /// The property that its channel animates. It is `None` for a curve that has no keys to edit.
    property: Option<Property>,
    pub name: String,
    pub interpolation: &'static str,
    pub unit: Unit,
    shade: Shade,
    pub curve: Curve,
    pub ghost: Option<GhostCurve>,
    /// It never changes, and its ghost does not differ from it.
    pub is_constant: bool,
}

pub struct GhostCurve {
    pub curve: Curve,
    /// Adding this to a time of the clip gives the ghost's time.
    pub lead_secs: f64,
}

/// Red, green and blue stand for x, y and z. Each further bone turns them round the colour wheel.
#[derive(Clone, Copy)]
struct Shade {
    axis: usize,
    hue_shift: f32,
}

impl Track {
    pub fn colour(&self) -> Color32 {
        let base = AXIS_COLOURS
            .get(self.shade.axis)
            .map_or(theme::warning(), |&colour| theme::ink(colour));
        let mut colour = Hsva::from(base);
        colour.h = (colour.h + self.shade.hue_shift).fract();
        colour.into()
    }

    pub fn address(&self, time_secs: f64) -> Option<KeyAddress> {
        let property = self.property?;
        let component = if let Property::MorphWeight(_) = property {
            0
        } else {
            self.source.component
        };
        Some(KeyAddress {
            node: self.source.node,
            property,
            component,
            time_secs: time_secs as f32,
        })
    }

    /// The number of the key at this address, if it is one of this curve's.
    pub fn key_at(&self, address: &KeyAddress) -> Option<usize> {
        let time_secs = f64::from(address.time_secs);
        let key = self.curve.keys.partition_point(|key| key[0] < time_secs);
        (self.address(self.curve.keys.get(key)?[0]) == Some(*address)).then_some(key)
    }

    pub fn format(&self, value: f64) -> String {
        let Unit {
            decimals, suffix, ..
        } = self.unit;
        let value = if value.abs() < 0.5 * 0.1f64.powi(decimals as i32) {
            0.0
        } else {
            value
        };
        format!("{value:.decimals$}{suffix}")
    }
}

/// All that the path of the picked vertex depends on.
#[derive(Clone, Copy, PartialEq)]
struct VertexPath {
    vertex: VertexId,
    engine_view: Revision,
    settings: Settings,
}

/// All that the tracks depend on.
#[derive(Clone, PartialEq)]
pub struct TrackQuery {
    clip: usize,
    keys: Revision,
    bones: Vec<NodeId>,
    raw: bool,
    morphs: bool,
    /// The selected morph, whose curves are shown alone.
    morph: Option<String>,
    wants_path: bool,
    path: Option<VertexPath>,
    ghost: Option<(GhostSource, Revision)>,
}

impl TrackQuery {
    pub fn new(editor: &Editor, raw: bool, morphs: bool, wants_path: bool) -> Self {
        let character = &editor.character;
        let picked = if wants_path {
            character.view.selection.picked
        } else {
            None
        };
        Self {
            clip: character.view.playback.clip,
            keys: character.derived.engine_view.scene.rig.revision,
            bones: character.view.selection.bones().collect(),
            raw,
            morphs: morphs || character.view.selection.morph.is_some(),
            morph: character.view.selection.morph.clone(),
            wants_path,
            path: picked.map(|vertex| VertexPath {
                vertex,
                engine_view: character.derived.engine_view.revision,
                settings: editor.settings,
            }),
            ghost: character
                .view
                .playback
                .ghost
                .zip(editor.ghost().map(|ghost| ghost.scene.rig.revision)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bones.is_empty() && !self.morphs && !self.wants_path
    }

    pub fn title(&self, editor: &Editor) -> String {
        let names = listed(
            self.bones
                .iter()
                .map(|&bone| editor.character.derived.names.of(bone)),
        );
        if let Some(name) = &self.morph {
            format!("The weight of {name}")
        } else if self.bones.is_empty() {
            "Channels".to_owned()
        } else if self.raw {
            format!("{names}, as stored")
        } else {
            format!("{names}, from its rest pose")
        }
    }

    /// Builds the tracks in the order of the lanes.
    pub fn tracks(&self, editor: &Editor) -> Vec<Track> {
        let ghost = editor.ghost();
        let mut tracks = Vec::new();
        for property in [Property::Rotation, Property::Translation, Property::Scale] {
            for place in 0..self.bones.len() {
                tracks.extend(self.bone_tracks(editor, ghost.as_ref(), place, property));
            }
        }
        if self.morphs {
            tracks.extend(self.morph_tracks(editor));
        }
        tracks.extend(self.path_tracks(editor));
        tracks
    }

    fn unit(&self, kind: Kind, size: f32) -> Unit {
        let unit = |title, suffix, decimals, noise| Unit {
            title,
            suffix,
            decimals,
            noise,
        };
        let still_metres = f64::from(size) * STILL_SHARE_OF_SIZE;
        match (kind, self.raw) {
            (Kind::Rotation, false) => unit("Rotation, in degrees", "°", 1, 0.02),
            (Kind::Rotation, true) => unit("Rotation, as a quaternion", "", 4, 1e-4),
            (Kind::Translation, false) => unit("Translation, in metres", " m", 3, still_metres),
            (Kind::Translation, true) => {
                unit("Translation, in the parent's units", "", 4, still_metres)
            }
            (Kind::Scale, _) => unit("Scale", "×", 3, 2e-4),
            (Kind::Morph, _) => unit("Morph weights", "", 3, 1e-4),
            (Kind::Path, _) => unit("Place of the vertex, in metres", " m", 3, still_metres),
        }
    }

    fn curves(&self, rig: &Rig, clip: usize, channel: &Channel) -> Vec<Curve> {
        if self.raw {
            Curve::of_channel(channel, CurveForm::AsStored)
        } else {
            PlotSpace::from_rest(rig, clip, channel).curves(channel)
        }
    }

    fn bone_tracks(
        &self,
        editor: &Editor,
        ghost: Option<&Ghost>,
        place: usize,
        property: Property,
    ) -> Vec<Track> {
        let character = &editor.character;
        let rig = &character.derived.engine_view.scene.rig;
        let node = self.bones[place];
        let Some(channel) = rig.clips[self.clip].channel(node, property) else {
            return Vec::new();
        };
        let (kind, word) = match property {
            Property::Rotation => (Kind::Rotation, "Rotation"),
            Property::Translation => (Kind::Translation, "Translation"),
            _ => (Kind::Scale, "Scale"),
        };
        let ghost_curves = ghost.and_then(|ghost| self.ghost_curves(editor, ghost, node, property));
        let mut ghost_curves = ghost_curves.into_iter().flatten();
        let owner = if self.bones.len() > 1 {
            format!("{} ", character.derived.names.of(node))
        } else {
            String::new()
        };
        let unit = self.unit(kind, character.derived.size);
        let mut tracks = Vec::new();
        for (component, curve) in self.curves(rig, self.clip, channel).into_iter().enumerate() {
            let ghost = ghost_curves.next();
            let ghost_curve = ghost.as_ref().map(|ghost| &ghost.curve);
            tracks.push(Track {
                source: Source {
                    kind,
                    node,
                    component,
                },
                property: Some(property),
                name: format!("{owner}{word} {}", AXES[component]),
                interpolation: channel.interpolation.name(),
                unit,
                shade: Shade {
                    axis: component,
                    hue_shift: place as f32 * HUE_STEP_PER_BONE,
                },
                is_constant: holds_still([&curve].into_iter().chain(ghost_curve), unit),
                curve,
                ghost,
            });
        }
        tracks
    }

    /// The ghost's curves for the same property of the same bone, one for each component.
    fn ghost_curves(
        &self,
        editor: &Editor,
        ghost: &Ghost,
        node: NodeId,
        property: Property,
    ) -> Option<Vec<GhostCurve>> {
        let rig = &ghost.scene.rig;
        let clip = ghost.clip?;
        let channel = rig.clips[clip].channel(editor.ghost_bone(node)?, property)?;
        let lead_secs = f64::from(ghost.lead_secs);
        let curves = self.curves(rig, clip, channel).into_iter();
        Some(
            curves
                .map(|curve| GhostCurve { curve, lead_secs })
                .collect(),
        )
    }

    fn morph_tracks(&self, editor: &Editor) -> Vec<Track> {
        let rig = &editor.character.derived.engine_view.scene.rig;
        let unit = self.unit(Kind::Morph, editor.character.derived.size);
        let selected = editor
            .character
            .selected_morph()
            .map(|facts| facts.control.bindings);
        let mut tracks = Vec::new();
        for channel in &rig.clips[self.clip].channels {
            let first = match channel.property {
                Property::MorphWeights => 0,
                Property::MorphWeight(target) => target,
                _ => continue,
            };
            let names = rig.nodes[channel.node]
                .mesh
                .map_or(&[][..], |mesh| &rig.meshes[mesh].morph_names);
            for (target, curve) in (first..).zip(Curve::of_channel(channel, CurveForm::AsStored)) {
                let is_it =
                    |each: &MorphBinding| each.node == channel.node && each.target == target;
                if selected
                    .as_ref()
                    .is_some_and(|bindings| !bindings.iter().any(is_it))
                {
                    continue;
                }
                let name = names
                    .get(target)
                    .cloned()
                    .unwrap_or_else(|| format!("target {target}"));
                tracks.push(Track {
                    source: Source {
                        kind: Kind::Morph,
                        node: channel.node,
                        component: target,
                    },
                    property: Some(channel.property),
                    name: format!("{} {name}", rig.nodes.label(channel.node)),
                    interpolation: channel.interpolation.name(),
                    unit,
                    shade: Shade {
                        axis: 0,
                        hue_shift: target as f32 * HUE_STEP_PER_MORPH,
                    },
                    is_constant: holds_still([&curve].into_iter(), unit),
                    curve,
                    ghost: None,
                });
            }
        }
        tracks
    }

    fn path_tracks(&self, editor: &Editor) -> Vec<Track> {
        let Some(VertexPath {
            vertex, settings, ..
        }) = self.path
        else {
            return Vec::new();
        };
        let view = &editor.character.derived.engine_view;
        let unit = self.unit(Kind::Path, editor.character.derived.size);
        let track = |(component, curve): (usize, Curve)| Track {
            source: Source {
                kind: Kind::Path,
                node: view.scene.rig.parts[vertex.part()].node,
                component,
            },
            property: None,
            name: format!("Vertex {} {}", vertex.index(), AXES[component]),
            interpolation: "in world space",
            unit,
            shade: Shade {
                axis: component,
                hue_shift: 0.0,
            },
            is_constant: holds_still([&curve].into_iter(), unit),
            curve,
            ghost: None,
        };
        Curve::of_vertex(view, self.clip, vertex, settings.method)
            .into_iter()
            .enumerate()
            .map(track)
            .collect()
    }
}

/// Whether all of these curves stay at one value.
fn holds_still<'a>(curves: impl Iterator<Item = &'a Curve>, unit: Unit) -> bool {
    let extent = curves
        .filter_map(Curve::extent)
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    extent.is_none_or(|[low, high]| high - low <= unit.noise.max(high.abs() * ROUNDING_SHARE))
}
