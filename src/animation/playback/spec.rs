//! The description of a pose: where it comes from, and what is posed by hand on top.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};

use super::motion::Motion;
use crate::model::{MorphControl, NodeId, Rig, Transform};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PoseSource {
    /// Where the bind matrices say the joints were when the mesh was bound.
    Bind,
    /// The nodes' own transforms.
    #[default]
    Rest,
    Clip {
        clip: usize,
        time_secs: f32,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PoseSpec {
    pub base: PoseSource,
    /// What is applied on top of `base`: a move in the parent's space, then a turn and a scale in
    /// the node's own.
    pub offsets: BTreeMap<NodeId, Transform>,
    /// Weights that replace those of `base`, by node and morph target.
    pub morph_weights: BTreeMap<(NodeId, usize), f32>,
    pub motion: Option<Motion>,
    /// The whole character stands this far along x from where the file has it.
    pub away_metres: f32,
}

impl PoseSpec {
    pub(in crate::animation) fn world_from_scene(&self) -> Mat4 {
        Mat4::from_translation(Vec3::X * self.away_metres)
            * self.motion.map_or(Mat4::IDENTITY, |motion| motion.travel())
    }

    /// The same moment in a later state of the rig. `None` if its clip is gone.
    pub fn carried(mut self, from: &Rig, to: &Rig) -> Option<Self> {
        if let PoseSource::Clip { clip, .. } = &mut self.base {
            *clip = to.clip_place(from.clips[*clip].id)?;
        }
        Some(self)
    }

    /// The place in the rig of the clip that it plays, if it plays one.
    pub fn played_clip(&self) -> Option<usize> {
        match self.base {
            PoseSource::Clip { clip, .. } => Some(clip),
            _ => None,
        }
    }

    /// The rest pose with one morph at full weight.
    pub fn of_morph(control: &MorphControl) -> Self {
        let weights = control
            .bindings
            .iter()
            .map(|each| ((each.node, each.target), each.weight));
        Self {
            morph_weights: weights.collect(),
            ..Self::default()
        }
    }

    /// The morph that it sets, if it is the rest pose with one.
    pub fn morph_name(&self, rig: &Rig) -> Option<String> {
        let set = *self
            .morph_weights
            .keys()
            .next()
            .filter(|_| self.base == PoseSource::Rest)?;
        let sets_it = |control: &MorphControl| {
            control
                .bindings
                .iter()
                .any(|each| (each.node, each.target) == set)
        };
        MorphControl::by_name(rig)
            .into_iter()
            .find(sets_it)
            .map(|control| control.name)
    }

    /// Ends a sentence, with words such as "at 0.40 s of Run".
    pub fn describe(&self, rig: &Rig) -> String {
        if let Some(turned) = self.motion.and_then(|motion| motion.describe(rig)) {
            return turned;
        }
        if let Some(name) = self.morph_name(rig) {
            return format!("with the morph {name} on");
        }
        match self.base {
            PoseSource::Bind => "in the bind pose".to_owned(),
            PoseSource::Rest => "in the rest pose".to_owned(),
            PoseSource::Clip { clip, time_secs } => {
                format!("at {time_secs:.2} s of {}", rig.clips[clip].label())
            }
        }
    }
}

impl From<PoseSource> for PoseSpec {
    fn from(source: PoseSource) -> Self {
        Self {
            base: source,
            ..Self::default()
        }
    }
}
