//! Finds the morph controls of a rig: targets of one name on every mesh, and a VRM's expressions.

use rustc_hash::FxHashMap;

use super::Rig;
use crate::model::{MeshId, MorphBinding, MorphControl, MorphSource, NodeId};

impl MorphControl {
    /// A VRM's expressions, on the nodes and the targets that stand for their own now.
    pub fn expressions(rig: &Rig) -> Vec<Self> {
        let new_holders: FxHashMap<NodeId, NodeId> = rig
            .nodes
            .iter()
            .filter_map(|(id, node)| Some((node.mesh_from?, id)))
            .collect();
        let mut expressions = rig.expressions.to_vec();
        for expression in &mut expressions {
            let follow = |binding: &MorphBinding| {
                let node = new_holders
                    .get(&binding.node)
                    .copied()
                    .unwrap_or(binding.node);
                heirs(rig, MorphBinding { node, ..*binding })
            };
            expression.bindings = expression.bindings.iter().flat_map(follow).collect();
        }
        expressions.retain(|expression| !expression.bindings.is_empty());
        expressions
    }

    pub fn named(rig: &Rig, name: &str) -> Option<Self> {
        Self::by_name(rig)
            .into_iter()
            .find(|control| control.name == name)
    }

    /// One control for each name, in the file's order. A target without a name gets a control of
    /// its own, since it has nothing to do with that of another mesh.
    pub fn by_name(rig: &Rig) -> Vec<Self> {
        let mut controls: Vec<Self> = Vec::new();
        let mut place_of = FxHashMap::<String, usize>::default();
        for (id, node) in rig.nodes.iter() {
            let Some(mesh) = node.mesh.map(|mesh| &rig.meshes[mesh]) else {
                continue;
            };
            for (target, name) in without_deformer(&mesh.morph_names)
                .enumerate()
                .take(node.morph_weights.len())
            {
                let is_named =
                    name != format!("target {target}") && name.contains(char::is_alphabetic);
                let name = if is_named {
                    name.to_owned()
                } else {
                    format!("{} {name}", rig.nodes.label(id))
                };
                let place = *place_of.entry(name.clone()).or_insert(controls.len());
                if place == controls.len() {
                    controls.push(Self {
                        name,
                        bindings: Vec::new(),
                    });
                }
                controls[place].bindings.push(MorphBinding {
                    node: id,
                    target,
                    weight: 1.0,
                });
            }
        }
        controls
    }
}

/// The bindings to the targets that stem from one of the file.
fn heirs(rig: &Rig, binding: MorphBinding) -> Vec<MorphBinding> {
    let Some(mesh) = rig.nodes[binding.node].mesh else {
        return Vec::new();
    };
    let on_holders = |heir: MorphSource| {
        let holders = rig
            .holders_of(heir.mesh)
            .filter(move |&node| heir.mesh != mesh || node == binding.node);
        holders.map(move |node| MorphBinding {
            node,
            target: heir.target,
            ..binding
        })
    };
    rig.morph_heirs(MorphSource {
        mesh,
        target: binding.target,
    })
    .into_iter()
    .flat_map(on_holders)
    .collect()
}

impl Rig {
    /// The targets, by their numbers now, that stem from one of the file.
    pub fn morph_heirs(&self, source: MorphSource) -> Vec<MorphSource> {
        let mut heirs = Vec::from_iter(
            self.meshes[source.mesh]
                .morph_sources
                .is_none()
                .then_some(source),
        );
        for (mesh, own) in MeshId::enumerate(self.meshes.iter()) {
            let sources = own.morph_sources.iter().flatten().enumerate();
            heirs.extend(
                sources
                    .filter(|(_, each)| **each == Some(source))
                    .map(|(target, _)| MorphSource { mesh, target }),
            );
        }
        heirs
    }
}

/// Maya puts the name of the mesh's deformer before that of each target, as in `blendShape1.smile`.
/// Its names have no spaces.
fn without_deformer(names: &[String]) -> impl Iterator<Item = &str> {
    /// What follows the point in `brow.L` or `Key.001` is too short to be a name.
    const LONGEST_SUFFIX: usize = 3;
    let first = names
        .first()
        .and_then(|name| name.split_inclusive('.').next());
    let is_shared = |prefix: &&str| {
        let is_on_all = names.iter().all(|name| {
            name.len() > prefix.len() && name.starts_with(prefix) && !name.contains(' ')
        });
        is_on_all
            && names
                .iter()
                .any(|name| name.len() > prefix.len() + LONGEST_SUFFIX)
    };
    let prefix_length = first.filter(is_shared).map_or(0, str::len);
    names.iter().map(move |name| &name[prefix_length..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Hierarchy, Mesh, Node};

    #[test]
    fn targets_of_one_name_share_a_control_and_unnamed_ones_do_not() {
        let meshes = [
            ["face.smile", "face.blink"],
            ["teeth.chew", "teeth.smile"],
            ["brow.L", "brow.R"],
            ["target 0", "target 1"],
        ];
        let node = |mesh| Node {
            mesh: Some(MeshId(mesh)),
            morph_weights: vec![0.0; 2],
            ..Node::named(format!("Part{mesh}"))
        };
        let mut rig = Rig::new(Hierarchy::new((0..4).map(node).collect()).unwrap());
        rig.meshes = meshes
            .map(|names| Mesh {
                morph_names: names.map(str::to_owned).to_vec(),
                ..Mesh::default()
            })
            .to_vec()
            .into();
        let controls = MorphControl::by_name(&rig);
        let names: Vec<&str> = controls
            .iter()
            .map(|control| control.name.as_str())
            .collect();
        assert_eq!(
            names,
            [
                "smile",
                "blink",
                "chew",
                "brow.L",
                "brow.R",
                "Part3 target 0",
                "Part3 target 1"
            ]
        );
        let moved: Vec<_> = controls[0]
            .at(0.5)
            .iter()
            .map(|each| (each.node.0, each.target, each.weight))
            .collect();
        assert_eq!(moved, [(0, 0, 0.5), (1, 1, 0.5)]);
    }
}
