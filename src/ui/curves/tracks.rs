//! Which curves the selection asks for, with their names and colours.

use std::collections::BTreeSet;

use egui::Color32;
use egui::ecolor::Hsva;

use crate::editor::Editor;
use crate::pose::{Curve, CurveForm};
use crate::render::AXIS_COLOURS;
use crate::scene::{Channel, NodeId, Property, Revision, VertexId};
use crate::ui::theme;

const AXES: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Translation,
    Rotation,
    Scale,
    Morph,
    Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub node: NodeId,
    pub kind: Kind,
    pub component: usize,
}

pub struct Track {
    pub source: Source,
    pub name: String,
    pub interpolation: &'static str,
    pub colour: Color32,
    pub curve: Curve,
    /// The lowest and highest value.
    pub extent: [f64; 2],
}

#[derive(Clone, PartialEq)]
pub struct Wanted {
    clip: usize,
    keys: Revision,
    bones: Vec<NodeId>,
    kinds: BTreeSet<Kind>,
    form: CurveForm,
    path: Option<(VertexId, Revision, crate::editor::Settings)>,
}

impl Wanted {
    pub fn new(editor: &Editor, kinds: &BTreeSet<Kind>, form: CurveForm) -> Self {
        let character = &editor.character;
        let picked = character.selection.picked.filter(|_| kinds.contains(&Kind::Path));
        let path = picked.map(|vertex| (vertex, character.view.revision, editor.settings));
        Self {
            clip: character.playback.clip,
            keys: character.view.scene.rig.motion_revision,
            bones: character.selection.bones().collect(),
            kinds: kinds.clone(),
            form,
            path,
        }
    }

    pub fn tracks(&self, editor: &Editor) -> Vec<Track> {
        let rig = &editor.character.view.scene.rig;
        let clip = &rig.clips[self.clip];
        let mut tracks = Vec::new();
        let mut add =
            |node, kind, interpolation, curves: Vec<Curve>, describe: &dyn Fn(usize) -> (String, Color32)| {
                for (component, curve) in curves.into_iter().enumerate() {
                    let extent = curve.line.iter().fold([f64::MAX, f64::MIN], |[low, high], point| {
                        [low.min(point[1]), high.max(point[1])]
                    });
                    let (name, colour) = describe(component);
                    tracks.push(Track {
                        source: Source { node, kind, component },
                        name,
                        interpolation,
                        colour,
                        curve,
                        extent,
                    });
                }
            };
        let properties = [
            (Kind::Rotation, Property::Rotation),
            (Kind::Translation, Property::Translation),
            (Kind::Scale, Property::Scale),
        ];
        for (place, &bone) in self.bones.iter().enumerate() {
            for (kind, property) in properties.into_iter().filter(|(kind, _)| self.kinds.contains(kind)) {
                let Some(channel) = clip.channel(bone, property) else { continue };
                let owner =
                    if self.bones.len() > 1 { format!("{} ", rig.nodes.label(bone)) } else { String::new() };
                let describe = |axis: usize| {
                    (format!("{owner}{} {}", property.name(), AXES[axis]), axis_colour(axis, kind, place))
                };
                add(
                    bone,
                    kind,
                    channel.interpolation.name(),
                    Curve::of_channel(channel, self.form),
                    &describe,
                );
            }
        }
        let is_morph = |channel: &&Channel| {
            matches!(channel.property, Property::MorphWeights | Property::MorphWeight(_))
                && self.kinds.contains(&Kind::Morph)
        };
        for channel in clip.channels.iter().filter(is_morph) {
            let names = rig.nodes[channel.node].mesh.map_or(&[][..], |mesh| &rig.meshes[mesh].morph_names);
            let first = if let Property::MorphWeight(target) = channel.property { target } else { 0 };
            let describe = |component: usize| {
                let target = first + component;
                let name = names.get(target).cloned().unwrap_or_else(|| format!("target {target}"));
                (
                    format!("{} {name}", rig.nodes.label(channel.node)),
                    Hsva::new((target as f32 * 0.382).fract(), 0.8, 0.85, 1.0).into(),
                )
            };
            add(
                channel.node,
                Kind::Morph,
                channel.interpolation.name(),
                Curve::of_channel(channel, self.form),
                &describe,
            );
        }
        if let Some((vertex, _, settings)) = self.path {
            let describe = |axis: usize| {
                (format!("vertex {} {}", vertex.index(), AXES[axis]), axis_colour(axis, Kind::Path, 0))
            };
            add(
                rig.parts[vertex.part()].node,
                Kind::Path,
                "in world space",
                Curve::of_vertex(&editor.character.view, self.clip, vertex, settings.method),
                &describe,
            );
        }
        tracks
    }
}

/// Red, green and blue for x, y and z, in a shade for each property and bone.
fn axis_colour(axis: usize, kind: Kind, bone_place: usize) -> Color32 {
    let base = AXIS_COLOURS.get(axis).map_or(theme::warning(), |&colour| theme::colour(colour));
    let mut shade = Hsva::from(match kind {
        Kind::Translation => base.lerp_to_gamma(Color32::WHITE, 0.5),
        Kind::Scale => base.lerp_to_gamma(theme::control(), 0.45),
        Kind::Path => base.lerp_to_gamma(Color32::WHITE, 0.25),
        Kind::Rotation | Kind::Morph => base,
    });
    shade.h = (shade.h + bone_place as f32 * 0.13).fract();
    shade.into()
}
