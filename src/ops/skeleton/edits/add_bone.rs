//! The edit that adds a bone without weight, such as a socket for a prop.

use glam::{Mat4, Vec3};

use crate::animation::{BindPose, Pose, PoseSource};
use crate::model::{Local, Node, NodeId, Rig, Scene, SkinId, Transform};
use crate::ops::contract::{
    Anchor, Context, Declaration, Edit, EditError, Edited, Flag, Parameter, Picking, Repeat,
    Section, Subject, Value,
};
use crate::ops::skeleton::pivot::in_space_of;
use crate::ops::skeleton::regroup::replace_lost_roots;
use crate::ops::skeleton::{SkeletonError, require_whole_skins, unused_name};
use crate::text::place_text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AddBone {
    /// An empty name stands for one made from the parent's.
    pub name: String,
    pub parent: Option<NodeId>,
    /// `None` stands for the parent's own joint.
    pub place: Option<Vec3>,
}

impl Edit for AddBone {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ByHand),
        flags: &[
            Flag::with_value("add-bone", "NAME=PARENT[@X,Y,Z]", "Grip=Hand.R@-0.7,1.4,0")
                .repeated(Repeat::Separately),
        ],
        ..Declaration::new(
            Subject::Skeleton,
            "Add Bone",
            "Add a bone under another, to hang a prop from or to paint weights for",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        vec![
            Parameter::new("Name", "The new bone's name", Value::Text(&mut self.name))
                .placeholder("NAME"),
            Parameter::new(
                "Under",
                "The bone or node that it hangs from",
                Value::Node(&mut self.parent),
            )
            .placeholder("PARENT")
            .picked(Picking::AtStart)
            .required("Select the bone to add it under."),
            Parameter::new(
                "Place",
                "Its place in the rest pose, in metres",
                Value::Place(&mut self.place),
            )
            .placeholder("X,Y,Z"),
        ]
    }

    fn anchor(&self, before: &Rig, _: &Rig) -> Option<Anchor> {
        let of_parent = Pose::new(before, PoseSource::Rest).origin(self.parent?);
        Some(Anchor {
            place: self.place.unwrap_or(of_parent),
            carrier: self.parent,
        })
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        require_whole_skins(rig)?;
        let Some(parent) = self.parent else {
            return Ok(Edited::nothing(scene, "Choose the bone to add it under."));
        };
        let parent_name = rig.nodes.label(parent);
        let name = match self.name.trim() {
            "" => unused_name(rig, &format!("{parent_name} socket")),
            given if unused_name(rig, given) == given => given.to_owned(),
            given => return Err(SkeletonError::NameTaken(given.to_owned()).into()),
        };
        let rest = Pose::new(rig, PoseSource::Rest);
        let place = self.place.unwrap_or(rest.origin(parent));
        let in_parent = in_space_of(rig, &rest, parent, place)?;
        let translation = if self.place.is_some() {
            in_parent
        } else {
            Vec3::ZERO
        };
        let line = format!(
            "Added {name} under {parent_name}, at {}.",
            place_text(place.into())
        );
        let bind = BindPose::new(rig);
        let scene = scene.with_rig(|edited| {
            let rest = Local::Parts(Transform {
                translation,
                ..Transform::IDENTITY
            });
            let bone = edited.add_node(Node {
                parent: Some(parent),
                rest,
                ..Node::named(name)
            });
            for id in skins_near(rig, parent) {
                let skin = &mut edited.skins[id];
                let parent_from_mesh = match skin.slot(parent) {
                    Some(slot) => skin.joint_from_mesh[slot.index()],
                    None => bind.joint_from_mesh(parent, id),
                };
                skin.add_joint(
                    bone,
                    Mat4::from_translation(-translation) * parent_from_mesh,
                );
            }
            replace_lost_roots(edited);
        });
        Ok(Edited::new(scene, vec![line]))
    }
}

/// The skins that have the bone which carries the node or, without one, a joint in its tree.
fn skins_near(rig: &Rig, node: NodeId) -> Vec<SkinId> {
    let with_joint = |is_wanted: &dyn Fn(NodeId) -> bool| -> Vec<SkinId> {
        rig.skin_ids()
            .filter(|&skin| rig.skins[skin].joints.iter().any(|&joint| is_wanted(joint)))
            .collect()
    };
    match rig.bone_carrying(node) {
        Some(bone) => with_joint(&|joint| joint == bone),
        None => with_joint(&|joint| rig.nodes.root_of(joint) == rig.nodes.root_of(node)),
    }
}
