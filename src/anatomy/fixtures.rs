//! Skeletons in the conventions of common tools, written as text, for tests.

use glam::Vec3;

use crate::model::{Hierarchy, Local, Node, NodeId, Rig, Scene, Transform};

/// Each line is a chain: the name of its parent or `-`, and then bones as `name:x,y,z` in the
/// world. A line with a `*` is made twice, with `sides` in its place and mirrored in x.
pub fn skeleton(lines: &str, sides: [&str; 2]) -> Scene {
    let mut nodes: Vec<Node> = Vec::new();
    let mut origins: Vec<Vec3> = Vec::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let copies = if line.contains('*') { 2 } else { 1 };
        for (side, sign) in sides.into_iter().zip([1.0, -1.0]).take(copies) {
            let line = line.replace('*', side);
            let mut words = line.split_whitespace();
            let parent_name = words.next().unwrap();
            let mut parent = nodes.iter().position(|node| node.name == parent_name);
            for (name, place) in words.map(|word| word.split_once(':').unwrap()) {
                let numbers: Vec<f32> =
                    place.split(',').map(|each| each.parse().unwrap()).collect();
                let origin = Vec3::from_slice(&numbers) * Vec3::new(sign, 1.0, 1.0);
                let translation = origin - parent.map_or(Vec3::ZERO, |parent| origins[parent]);
                nodes.push(Node {
                    parent: parent.map(NodeId::new),
                    rest: Local::Parts(Transform {
                        translation,
                        ..Transform::IDENTITY
                    }),
                    ..Node::named(name)
                });
                origins.push(origin);
                parent = Some(nodes.len() - 1);
            }
        }
    }
    let skin = crate::model::Skin {
        joints: NodeId::all(nodes.len()).collect(),
        joint_from_mesh: origins
            .iter()
            .map(|&origin| glam::Mat4::from_translation(-origin))
            .collect(),
        ..Default::default()
    };
    let mut rig = Rig::new(Hierarchy::new(nodes).unwrap());
    rig.skins.push(skin);
    Scene::new(rig, Vec::new())
}
