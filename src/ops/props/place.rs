//! The edit that moves, turns and scales a prop or a socket, and hangs it from a bone.

use glam::{EulerRot, Mat4, Quat, Vec3};

use super::error::PropError;
use super::grip::grip_place;
use crate::animation::{Pose, PoseSource};
use crate::model::{Local, Node, NodeId, Rig, Scene};
use crate::ops::binding::Garment;
use crate::ops::clips::behind;
use crate::ops::contract::{
    Anchor, Context, Declaration, Edit, EditError, Edited, Parameter, Picking, Subject, Value,
};
use crate::ops::skeleton::{
    SkeletonError, can_hang, keep_skin_in_place, unused_name, weighted_bones,
};
use crate::text::place_text;

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub prop: Prop,
    /// `None` leaves it on its parent.
    pub bone: Option<NodeId>,
    /// Where its origin goes. With `None` a node stays, and an added prop goes into its bone's
    /// grip.
    pub place: Option<Vec3>,
    /// The turn and the scale are about its origin, and on top of what it has.
    pub turn_degrees: Vec3,
    pub scale: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Prop {
    Node(NodeId),
    /// The meshes of another file, whose origin is the prop's.
    Added(Garment),
}

impl Edit for Place {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Place",
        "Move, turn and scale a rigid mesh or a socket, and hang it from a bone",
    );

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new(
                "On",
                "The bone that it hangs from",
                Value::Node(&mut self.bone),
            )
            .picked(Picking::ByClick),
            Parameter::new(
                "Place",
                "Its origin in the rest pose, in metres",
                Value::Place(&mut self.place),
            ),
            Parameter::new(
                "Turn",
                "Degrees about the world's axes",
                Value::Turn(&mut self.turn_degrees),
            ),
            Parameter::new(
                "Scale",
                "How many times as large",
                Value::Size(&mut self.scale),
            ),
        ]
    }

    fn label(&self, rig: &Rig) -> String {
        match &self.prop {
            Prop::Node(node) => format!("Place {}", rig.mesh_label(*node)),
            Prop::Added(garment) => format!("Add Prop from {}", garment.name),
        }
    }

    fn anchor(&self, before: &Rig, result: &Rig) -> Option<Anchor> {
        let node = match self.prop {
            Prop::Node(node) => node,
            // The node that holds all of an added prop comes last.
            Prop::Added(_) => NodeId::all(result.nodes.len())
                .skip(before.nodes.len())
                .last()?,
        };
        let now = Pose::new(result, PoseSource::Rest).origin(node);
        Some(Anchor {
            place: self.place.unwrap_or(now),
            carrier: result.nodes[node].parent,
        })
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let (mut edited, node) = match &self.prop {
            Prop::Node(node) => (Edited::from(scene.clone()), *node),
            Prop::Added(garment) => added(scene, garment)?,
        };
        let rig = edited.scene.rig.clone();
        let name = rig.mesh_label(node);
        if rig
            .parts
            .iter()
            .any(|part| part.node == node && part.skin.is_some())
        {
            return Err(PropError::Skinned(name.to_owned()).into());
        }
        let rest = Pose::new(&rig, PoseSource::Rest);
        let in_grip = match (&self.prop, self.bone) {
            (Prop::Added(_), Some(bone)) => Some(grip_place(scene, &rest, bone)),
            _ => None,
        };
        let place = self.place.or(in_grip).unwrap_or(rest.origin(node));
        let change = Mat4::from_scale_rotation_translation(
            Vec3::splat(self.scale),
            turn_of(self.turn_degrees),
            place,
        ) * Mat4::from_translation(-rest.origin(node));
        let parent = self.bone.or(rig.nodes[node].parent);
        if parent != rig.nodes[node].parent
            && let Some(parent) = parent
        {
            can_hang(&rig, node, parent)?;
        } else if change == Mat4::IDENTITY {
            edited.lines.push(format!(
                "{name} is where it was. Drag its handles, or click the skin."
            ));
            return Ok(edited);
        }
        edited.scene = hung(&edited.scene, &rest, node, parent, change)?;
        let on = parent.map_or(String::new(), |parent| {
            format!(" on {}", rig.nodes.label(parent))
        });
        edited
            .lines
            .push(format!("{name} is at {}{on}.", place_text(place.into())));
        Ok(edited)
    }
}

impl Place {
    pub fn of(prop: Prop, bone: Option<NodeId>) -> Self {
        Self {
            prop,
            bone,
            place: None,
            turn_degrees: Vec3::ZERO,
            scale: 1.0,
        }
    }
}

/// The turn that is this many degrees about the world's X, then its Y, and then its Z.
pub fn turn_of(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZYX, z, y, x)
}

pub fn degrees_of(turn: Quat) -> Vec3 {
    let (z, y, x) = turn.to_euler(EulerRot::ZYX);
    Vec3::from_array([x, y, z].map(f32::to_degrees))
}

/// Adds the meshes of a file, and gives the node that stands for that file's origin.
fn added(scene: &Scene, garment: &Garment) -> Result<(Edited, NodeId), EditError> {
    let mut edited = garment.added_to(scene)?;
    let holders: Vec<NodeId> = NodeId::all(edited.scene.rig.nodes.len())
        .skip(scene.rig.nodes.len())
        .collect();
    if let [only] = holders[..]
        && edited.scene.rig.nodes[only].rest.parts().translation == Vec3::ZERO
    {
        return Ok((edited, only));
    }
    let stem = garment
        .name
        .rsplit_once('.')
        .map_or(&garment.name[..], |(stem, _)| stem);
    let group = NodeId::new(edited.scene.rig.nodes.len());
    edited.scene = edited.scene.with_rig(|rig| {
        rig.add_node(Node::named(unused_name(rig, stem)));
        rig.edit_nodes(|nodes| {
            for holder in holders {
                nodes[holder.index()].parent = Some(group);
            }
        });
    });
    Ok((edited, group))
}

/// Hangs the node from `parent`, where `change` takes it in the rest pose. Its own keys go with it.
fn hung(
    scene: &Scene,
    rest: &Pose,
    node: NodeId,
    parent: Option<NodeId>,
    change: Mat4,
) -> Result<Scene, SkeletonError> {
    let rig = &*scene.rig;
    let world = |each: Option<NodeId>| each.map_or(Mat4::IDENTITY, |each| rest.world(each));
    let new_from_old = world(parent).inverse() * change * world(rig.nodes[node].parent);
    if !new_from_old.is_finite() {
        return Err(SkeletonError::NoFrame(
            rig.nodes.label(parent.unwrap_or(node)).to_owned(),
        ));
    }
    let local = Local::of(new_from_old * rig.nodes[node].rest.parent_from_node());
    let outer = Local::Matrix(new_from_old).parts();
    let has_weight = weighted_bones(scene);
    Ok(scene.with_rig(|edited| {
        let mut is_keyed = false;
        for channel in edited.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
            if channel.node == node && channel.property.is_transform() {
                *channel = behind(&outer, channel);
                is_keyed = true;
            }
        }
        edited.edit_nodes(|nodes| {
            nodes[node.index()].parent = parent;
            // glTF forbids keys on a node that has a matrix.
            nodes[node.index()].set_rest(if is_keyed {
                Local::Parts(local.parts())
            } else {
                local
            });
        });
        // A socket is bound where it now is, and a bone with weight takes its skin along.
        keep_skin_in_place(edited, rest, |joint| !has_weight[joint.index()]);
    }))
}
