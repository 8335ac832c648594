//! The edit that puts a root bone above the skeleton.

use crate::model::{NodeId, Scene};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::skeleton::{add_root_above, require_whole_skins};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AddRoot;

impl Edit for AddRoot {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::ByHand),
        flags: &[Flag::switch("add-root")],
        ..Declaration::new(
            Subject::Skeleton,
            "Add Root",
            "Put a bone without weight above the skeleton's top bones, at the armature's origin",
        )
    };

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let rig = &*scene.rig;
        require_whole_skins(rig)?;
        let tops: Vec<NodeId> = rig
            .bones()
            .filter(|&bone| rig.parent_bone(bone).is_none())
            .collect();
        let mut lines = Vec::new();
        let scene = scene.with_rig(|edited| {
            for &top in &tops {
                // It may have got its root together with a sibling.
                if edited.nodes[top].parent != rig.nodes[top].parent {
                    continue;
                }
                let root = add_root_above(edited, top);
                let siblings: Vec<NodeId> = tops
                    .iter()
                    .copied()
                    .filter(|&other| rig.nodes[other].parent == rig.nodes[top].parent)
                    .collect();
                edited.edit_nodes(|nodes| {
                    for sibling in &siblings {
                        nodes[sibling.index()].parent = Some(root);
                    }
                });
                lines.push(format!(
                    "Added {} above {}.",
                    edited.nodes.label(root),
                    rig.listed(&siblings)
                ));
            }
        });
        Ok(Edited::new(scene, lines))
    }
}
