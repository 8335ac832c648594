//! Sliders that move morph targets: those of one name on every mesh, and a VRM's expressions.

use rustc_hash::FxHashMap;

use crate::model::{NodeId, Rig};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphBinding {
    pub node: NodeId,
    pub target: usize,
    /// The target's weight when the control is at 1.
    pub weight: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MorphControl {
    pub name: String,
    /// Never empty.
    pub bindings: Vec<MorphBinding>,
}

impl MorphControl {
    /// A VRM's expressions, on the nodes that hold their meshes now.
    pub fn expressions(rig: &Rig) -> Vec<Self> {
        let new_holders: FxHashMap<NodeId, NodeId> = rig
            .nodes
            .iter()
            .filter_map(|(id, node)| Some((node.mesh_from?, id)))
            .collect();
        let mut expressions = rig.expressions.to_vec();
        for binding in expressions
            .iter_mut()
            .flat_map(|expression| &mut expression.bindings)
        {
            binding.node = new_holders
                .get(&binding.node)
                .copied()
                .unwrap_or(binding.node);
        }
        expressions
    }

    /// One for each name, in the file's order. A target without a name has nothing to do with that
    /// of another mesh.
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

    /// How far all of its targets are on, given the weights of each node.
    pub fn value(&self, morph_weights: &[Vec<f32>]) -> f32 {
        let shares = self
            .bindings
            .iter()
            .map(|each| morph_weights[each.node.index()][each.target] / each.weight);
        shares.reduce(f32::min).unwrap_or(0.0)
    }

    /// The targets' weights for this value.
    pub fn at(&self, value: f32) -> Vec<MorphBinding> {
        self.bindings
            .iter()
            .map(|&each| MorphBinding {
                weight: each.weight * value,
                ..each
            })
            .collect()
    }
}

/// Maya puts the name of the mesh's deformer before that of each target, as in `blendShape1.smile`.
fn without_deformer(names: &[String]) -> impl Iterator<Item = &str> {
    let first = names
        .first()
        .and_then(|name| name.split_inclusive('.').next());
    let is_shared = |prefix: &&str| {
        let is_on_all = names
            .iter()
            .all(|name| name.len() > prefix.len() && name.starts_with(prefix));
        // What follows the point in `brow.L` or `Key.001` is no name.
        is_on_all && names.iter().any(|name| name.len() > prefix.len() + 3)
    };
    let shared = first.filter(is_shared).map_or(0, str::len);
    names.iter().map(move |name| &name[shared..])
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
            mesh: Some(mesh),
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
