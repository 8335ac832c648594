//! Gives bones, meshes and clips other names.

use rustc_hash::FxHashMap;

use super::contract::{Context, Declaration, Edit, EditError, Edited, Subject};
use crate::model::{ClipId, NodeId, Rig, Scene};
use crate::text::counted;

/// Something that can be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Named {
    Bone(NodeId),
    /// A mesh goes by the node that holds it, since tools show that node's name.
    Mesh(NodeId),
    Clip(ClipId),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RenameError {
    #[error("cannot rename {old}: the new name is empty")]
    Empty { old: String },
    #[error("cannot rename {old} to {new}: another bone, mesh or node has that name")]
    TakenByNode { old: String, new: String },
    #[error("cannot rename {old} to {new}: another clip has that name")]
    TakenByClip { old: String, new: String },
}

/// Renames all at once, so that two things can swap their names.
#[derive(Clone, Debug, PartialEq)]
pub struct Rename {
    pub new_names: Vec<(Named, String)>,
}

impl Edit for Rename {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Rename",
        "Give bones, meshes or clips other names",
    );

    fn label(&self, rig: &Rig) -> String {
        match &self.new_names[..] {
            [(named, name)] => format!("Rename {} to {}", named.label(rig), name.trim()),
            many => format!("Rename {}", counted(many.len(), "bone", "bones")),
        }
    }

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        Ok(rename(scene, &self.new_names)?.into())
    }
}

impl Named {
    pub fn label(self, rig: &Rig) -> String {
        match self {
            Self::Bone(node) => rig.nodes.label(node).to_owned(),
            Self::Mesh(node) => rig.mesh_label(node).to_owned(),
            Self::Clip(id) => rig
                .clip_place(id)
                .map(|at| rig.clips[at].label())
                .unwrap_or_default(),
        }
    }

    /// The name as the file has it, which may be empty.
    pub fn name(self, rig: &Rig) -> &str {
        match self {
            Self::Bone(node) | Self::Mesh(node) => &rig.nodes[node].name,
            Self::Clip(id) => rig.clip_place(id).map_or("", |at| &rig.clips[at].name),
        }
    }
}

/// Renames all at once, so that two can swap their names. Engines find nodes and clips by name, so
/// no two may end up alike.
pub fn rename(scene: &Scene, new_names: &[(Named, String)]) -> Result<Scene, RenameError> {
    let before = &scene.rig;
    let changes: Vec<(Named, &str)> = new_names
        .iter()
        .map(|(named, name)| (*named, name.trim()))
        .filter(|(named, name)| named.name(before) != *name || name.is_empty())
        .collect();
    if let Some((named, _)) = changes.iter().find(|(_, name)| name.is_empty()) {
        return Err(RenameError::Empty {
            old: named.label(before),
        });
    }
    let renamed = scene.with_rig(|rig| {
        rig.edit_nodes(|nodes| {
            for &(named, name) in &changes {
                if let Named::Bone(node) | Named::Mesh(node) = named {
                    name.clone_into(&mut nodes[node.index()].name);
                }
            }
        });
        for &(named, name) in &changes {
            match named {
                Named::Bone(_) => {}
                Named::Mesh(node) => rename_own_mesh(rig, node, name),
                Named::Clip(id) => {
                    if let Some(at) = rig.clip_place(id) {
                        name.clone_into(&mut rig.clips[at].name);
                    }
                }
            }
        }
    });
    refuse_collisions(before, &renamed.rig, &changes)?;
    Ok(renamed)
}

/// A mesh that other nodes hold too keeps its name.
fn rename_own_mesh(rig: &mut Rig, node: NodeId, name: &str) {
    let Some(mesh) = rig.nodes[node].mesh else {
        return;
    };
    let holders = rig
        .nodes
        .iter()
        .filter(|(_, other)| other.mesh == Some(mesh));
    if holders.count() == 1 {
        name.clone_into(&mut rig.meshes[mesh].name);
    }
}

fn refuse_collisions(
    before: &Rig,
    after: &Rig,
    changes: &[(Named, &str)],
) -> Result<(), RenameError> {
    let mut node_uses = FxHashMap::<&str, usize>::default();
    for (_, node) in after.nodes.iter().filter(|(_, node)| !node.is_removed) {
        *node_uses.entry(&node.name).or_default() += 1;
    }
    for &(named, name) in changes {
        let is_clip = matches!(named, Named::Clip(_));
        let uses = if is_clip {
            after.clips.iter().filter(|clip| clip.name == name).count()
        } else {
            node_uses.get(name).copied().unwrap_or(0)
        };
        if uses > 1 {
            let old = named.label(before);
            let new = name.to_owned();
            return Err(if is_clip {
                RenameError::TakenByClip { old, new }
            } else {
                RenameError::TakenByNode { old, new }
            });
        }
    }
    Ok(())
}

impl From<RenameError> for EditError {
    fn from(cause: RenameError) -> Self {
        Self::refused(cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::tube;

    #[test]
    fn names_can_be_swapped_but_not_shared_or_emptied() {
        let scene = tube(2);
        let to = |bone, name: &str| (Named::Bone(NodeId(bone)), name.to_owned());
        let swapped = rename(&scene, &[to(0, "bone1"), to(1, " bone0 ")]).unwrap();
        assert_eq!(
            [0, 1].map(|bone| swapped.rig.nodes.label(NodeId(bone))),
            ["bone1", "bone0"]
        );
        assert!(
            swapped.rig.surfaces.is_same(&scene.rig.surfaces)
                && swapped.rig.binding == scene.rig.binding
        );
        assert!(matches!(
            rename(&scene, &[to(0, "tube")]),
            Err(RenameError::TakenByNode { .. })
        ));
        assert_eq!(
            rename(&scene, &[to(0, "  ")]).err(),
            Some(RenameError::Empty {
                old: "bone0".to_owned()
            })
        );
    }
}
