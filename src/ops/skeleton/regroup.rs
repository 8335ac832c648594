//! Changes what hangs from what, while everything stays where it is.

use rustc_hash::FxHashSet;

use crate::animation::BindPose;
use crate::model::{Channel, Local, Node, NodeId, Property, Rig, SkeletonRoot, SkinId, Transform};

/// The roots that a skin's joints hang under, each once.
pub fn tops_of(rig: &Rig, skin: SkinId) -> Vec<NodeId> {
    let mut visited = FxHashSet::default();
    let mut tops = Vec::new();
    for &joint in &rig.skins[skin].joints {
        let unvisited = rig
            .nodes
            .lineage(joint)
            .take_while(|&node| visited.insert(node));
        if let Some(top) = unvisited.last()
            && rig.nodes[top].parent.is_none()
        {
            tops.push(top);
        }
    }
    tops
}

/// Hangs the separate trees of a skin's joints under one new node.
pub fn give_common_root(rig: &mut Rig, skin: SkinId) {
    let tops = tops_of(rig, skin);
    if tops.len() < 2 {
        return;
    }
    let is_shown = tops.iter().any(|&top| rig.nodes[top].in_default_scene);
    let root = Node {
        in_default_scene: is_shown,
        ..Node::named(unused_name(rig, "Armature"))
    };
    rig.edit_nodes(|nodes| {
        let id = NodeId(nodes.len() as u32);
        nodes.push(root);
        for top in tops {
            nodes[top.index()].parent = Some(id);
        }
    });
    if is_shown {
        add_to_scene(rig, skin);
    }
}

/// Gives a root bone a new parent bone without weight, in every skin that has it.
pub fn add_root_above(rig: &mut Rig, bone: NodeId) -> NodeId {
    let root = NodeId(rig.nodes.len() as u32);
    let Node {
        parent,
        in_default_scene,
        ..
    } = rig.nodes[bone];
    let node = Node {
        parent,
        in_default_scene,
        ..Node::named(unused_name(rig, "Root"))
    };
    rig.edit_nodes(|nodes| {
        nodes.push(node);
        nodes[bone.index()].parent = Some(root);
    });
    let bind = BindPose::new(rig);
    for (id, skin) in SkinId::enumerate(rig.skins.iter_mut()) {
        if !skin.joints.contains(&bone) {
            continue;
        }
        skin.add_joint(root, bind.joint_from_mesh(root, id));
        if skin.skeleton_root == SkeletonRoot::Node(bone) {
            skin.skeleton_root = SkeletonRoot::Node(root);
        }
    }
    root
}

/// Puts the whole trees of a skin's joints in the default scene.
pub fn add_to_scene(rig: &mut Rig, skin: SkinId) {
    let mut is_added = vec![false; rig.nodes.len()];
    for top in tops_of(rig, skin) {
        is_added[top.index()] = true;
    }
    for &node in rig.nodes.parents_first() {
        is_added[node.index()] |= rig.nodes[node]
            .parent
            .is_some_and(|parent| is_added[parent.index()]);
    }
    rig.edit_nodes(|nodes| {
        for (node, is_added) in nodes.iter_mut().zip(is_added) {
            node.in_default_scene |= is_added;
        }
    });
}

/// Resets a node's transform. Its children move to a new node beside it, which takes over its
/// transform and the channels on that.
pub fn clear_transform(rig: &mut Rig, node: NodeId) {
    let old = rig.nodes[node].clone();
    let children = rig.nodes.children(node).to_vec();
    let holder = (!children.is_empty()).then_some(NodeId(rig.nodes.len() as u32));
    let name = unused_name(rig, &format!("{} children", rig.nodes.label(node)));
    rig.edit_nodes(|nodes| {
        nodes[node.index()] = Node {
            rest: Local::Parts(Transform::IDENTITY),
            raw_rotation: None,
            has_idle_matrix: false,
            ..old.clone()
        };
        if holder.is_some() {
            nodes.push(Node {
                parent: old.parent,
                rest: old.rest,
                raw_rotation: old.raw_rotation,
                in_default_scene: old.in_default_scene,
                ..Node::named(name)
            });
        }
        for child in children {
            nodes[child.index()].parent = holder;
        }
    });
    let Some(holder) = holder else { return };
    let moves_it = |channel: &Channel| channel.node == node && channel.property.is_transform();
    // Borrowing the clips mutably would copy them, so they are only read unless one must change.
    if !rig
        .clips
        .iter()
        .any(|clip| clip.channels.iter().any(moves_it))
    {
        return;
    }
    for channel in rig.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        if moves_it(channel) {
            channel.node = holder;
        }
    }
}

/// Moves a node's mesh to a new child of it, and returns that. The keys on its morphs go with it.
pub fn give_mesh_its_own_node(rig: &mut Rig, holder: NodeId) -> NodeId {
    let old = &rig.nodes[holder];
    let added = rig.add_node(Node {
        parent: Some(holder),
        mesh: old.mesh,
        skin: old.skin,
        mesh_from: old.mesh_from.or(Some(holder)),
        morph_weights: old.morph_weights.clone(),
        ..Node::named(unused_name(
            rig,
            &format!("{} mesh", rig.nodes.label(holder)),
        ))
    });
    rig.edit_nodes(|nodes| {
        let old = &mut nodes[holder.index()];
        old.mesh = None;
        old.skin = None;
        old.mesh_from = None;
        old.morph_weights.clear();
    });
    for channel in rig.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        let is_on_morphs = matches!(
            channel.property,
            Property::MorphWeights | Property::MorphWeight(_)
        );
        if channel.node == holder && is_on_morphs {
            channel.node = added;
        }
    }
    added
}

/// Gives a new skeleton root to each skin whose root is no longer above all its joints.
pub(super) fn replace_lost_roots(rig: &mut Rig) {
    for id in SkinId::all(rig.skins.len()) {
        let skin = &rig.skins[id];
        let SkeletonRoot::Node(root) = skin.skeleton_root else {
            continue;
        };
        let joints = || skin.joints.iter().copied();
        if rig.nodes.common_ancestor(joints().chain([root])) != Some(root) {
            let common = rig.nodes.common_ancestor(joints());
            rig.skins[id].skeleton_root = common.map_or(SkeletonRoot::Unnamed, SkeletonRoot::Node);
        }
    }
}

/// The wanted name, with a number after it if a node has that name already.
pub fn unused_name(rig: &Rig, wanted: &str) -> String {
    let taken: FxHashSet<&str> = rig
        .nodes
        .iter()
        .map(|(_, node)| node.name.as_str())
        .collect();
    let numbered = (2..).map(|number| format!("{wanted} {number}"));
    [wanted.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(name.as_str()))
        .unwrap_or_default()
}
