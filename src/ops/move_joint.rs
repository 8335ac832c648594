//! The edit that moves a joint within the skin, and may bind the skin round it again.

use std::collections::BTreeSet;

use glam::Vec3;

use crate::anatomy::{Anatomy, Symmetry, origin_in};
use crate::animation::{BindPose, Pose, PoseSource};
use crate::model::{NodeId, Rig, Scene, VertexId, bone_weight, moves_vertex};
use crate::ops::binding::{BindScope, Binding, WeightSource};
use crate::ops::contract::{
    Anchor, AnyEdit, Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Repeat,
    Section, Subject, Value,
};
use crate::ops::skeleton::cross_section::middle_of_cut;
use crate::ops::skeleton::pivot::{in_space_of, move_pivot};
use crate::ops::skeleton::require_whole_skins;
use crate::text::{length_text, place_text};

/// The skin that is bound again reaches beyond the joint's two places by this share of the longest
/// bone that meets there.
const REBOUND_REACH: f32 = 0.6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MoveJoint {
    pub bone: Option<NodeId>,
    pub place: Option<Vec3>,
    pub mirrors: bool,
    pub snaps: bool,
    pub rebinds: bool,
}

impl Edit for MoveJoint {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ByHand),
        flags: &[
            Flag::with_value("move-joint", "NAME=X,Y,Z", "Shin.L=0.1,0.5,0")
                .repeated(Repeat::Separately),
        ],
        ..Declaration::new(
            Subject::Skeleton,
            "Move Joint",
            "Move the point that a bone turns about. The skin at rest and the bones below stay \
             where they are",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let bone = Value::SelectedBone {
            bone: &mut self.bone,
            without: "Select a bone",
        };
        vec![
            Parameter::new("Joint", "", bone)
                .placeholder("NAME")
                .required("Select the joint first."),
            Parameter::new(
                "Place",
                "Its new place in the rest pose, in metres",
                Value::Place(&mut self.place),
            )
            .placeholder("X,Y,Z"),
            Parameter::new(
                "Mirror",
                "Put its twin at the mirror image of the place",
                Value::Switch(&mut self.mirrors),
            ),
            Parameter::new(
                "Snap to the middle of the limb",
                "Keep it in the middle of the limb's cross-section",
                Value::Switch(&mut self.snaps),
            ),
            Parameter::new(
                "Bind the skin round it again",
                "Give the skin round the joint new weights, and no other skin",
                Value::Switch(&mut self.rebinds),
            ),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        format!("Move {}", rig.listed(self.bone.as_slice()))
    }

    fn anchor(&self, _: &Rig, result: &Rig) -> Option<Anchor> {
        let bone = self.bone?;
        let now = Pose::new(result, PoseSource::Rest).origin(bone);
        Some(Anchor {
            place: self.place.filter(|_| !self.snaps).unwrap_or(now),
            carrier: result.nodes[bone].parent,
        })
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        require_whole_skins(&scene.rig)?;
        let shifts = self.shifts(scene)?;
        let mut edited = Edited::from(scene.clone());
        for &(bone, shift) in &shifts {
            let before = edited.scene.clone();
            if shift != Vec3::ZERO {
                edited.scene = before.with_rig(|rig| move_pivot(rig, bone, shift));
                let [from, to] = [&before, &edited.scene]
                    .map(|each| Pose::new(&each.rig, PoseSource::Rest).origin(bone));
                let name = scene.rig.nodes.label(bone);
                edited.lines.push(format!(
                    "Moved {name} by {}, to {}.",
                    length_text(from.distance(to)),
                    place_text(to.into())
                ));
            }
            if self.rebinds {
                let bound = AnyEdit::from(binding_round(&before, &edited.scene, bone))
                    .make(&edited.scene, context)?;
                edited.scene = bound.scene;
                edited.lines.extend(bound.lines);
            }
        }
        if edited.lines.is_empty() {
            edited
                .lines
                .push("The joint is where it was. Drag its arrows, or click the skin.".to_owned());
        }
        if self.mirrors && shifts.len() == 1 {
            edited
                .lines
                .push("It has no twin on the other side.".to_owned());
        }
        Ok(edited)
    }
}

impl MoveJoint {
    /// Each bone that moves, with how far in its own space.
    fn shifts(&self, scene: &Scene) -> Result<Vec<(NodeId, Vec3)>, EditError> {
        let rig = &*scene.rig;
        let Some(bone) = self.bone else {
            return Ok(Vec::new());
        };
        let rest = Pose::new(rig, PoseSource::Rest);
        let bind = BindPose::new(rig);
        let bound = |node: NodeId| bind.world_from_node[node.index()];
        let mut shift = match self.place {
            Some(place) => in_space_of(rig, &rest, bone, place)?,
            None => Vec3::ZERO,
        };
        if self.snaps
            && let Some(middle) =
                middle_of_cut(scene, &bind, bone, bound(bone).transform_point3(shift))
        {
            shift = bound(bone).inverse().transform_point3(middle);
        }
        let mut shifts = vec![(bone, shift)];
        if self.mirrors {
            let symmetry = Symmetry::new(rig, &bind, Anatomy::of(scene).as_ref());
            let image = symmetry.reflected(bound(bone).transform_point3(shift));
            shifts.extend(
                symmetry
                    .twin_of(bone)
                    .map(|twin| (twin, bound(twin).inverse().transform_point3(image))),
            );
        }
        shifts.retain(|(_, shift)| shift.is_finite());
        Ok(shifts)
    }
}

/// Binds the skin of a bone and its parent near the joint's old and new place, to the bones that it
/// has.
fn binding_round(before: &Scene, moved: &Scene, bone: NodeId) -> Binding {
    let rig = &*moved.rig;
    let bind = BindPose::new(rig);
    let old = origin_in(&BindPose::new(&before.rig).world_from_node, bone);
    let new = origin_in(&bind.world_from_node, bone);
    let parent = rig.parent_bone(bone).unwrap_or(bone);
    let neighbours = rig
        .bones()
        .filter(|&other| rig.parent_bone(other) == Some(bone))
        .chain([parent]);
    let longest = neighbours
        .map(|other| origin_in(&bind.world_from_node, other).distance(new))
        .fold(0.0, f32::max);
    let radius = old.distance(new) / 2.0 + REBOUND_REACH * longest;
    let is_round_it = |&vertex: &VertexId| {
        bind.place(rig, vertex).distance(old.midpoint(new)) < radius
            && bone_weight(moved, bone, vertex) + bone_weight(moved, parent, vertex) > 0.5
    };
    let vertices: Vec<VertexId> = rig.skinned_vertices().filter(is_round_it).collect();
    let is_there = |&other: &NodeId| {
        vertices
            .iter()
            .any(|&vertex| moves_vertex(moved, other, vertex))
    };
    let bones: BTreeSet<NodeId> = rig.bones().filter(is_there).chain([bone]).collect();
    Binding {
        source: WeightSource::Bones,
        bones: Some(bones),
        ..Binding::of(BindScope::Vertices(vertices.into()))
    }
}
