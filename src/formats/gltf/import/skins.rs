use glam::Mat4;
use serde_json::Value;

use super::reference;
use crate::formats::Reading;
use crate::formats::gltf::accessor::Accessor;
use crate::formats::gltf::json;
use crate::formats::gltf::source::Source;
use crate::model::{NodeId, SkeletonRoot, Skin};

pub fn any_joint_missing(source: &Source) -> bool {
    let mut joints = source
        .list("skins")
        .iter()
        .flat_map(|skin| json::list(&skin["joints"]));
    joints.any(|joint| json::index(joint).is_none_or(|at| at >= source.list("nodes").len()))
}

pub fn all(source: &Source, warnings: &mut Vec<String>) -> Vec<Skin> {
    let skins = source.list("skins").iter().enumerate();
    skins
        .map(|(at, skin)| {
            read(source, skin, |fault| {
                warnings.push(format!("{} {fault}", json::describe("skin", at, skin)))
            })
        })
        .collect()
}

fn read(source: &Source, skin: &Value, mut warn: impl FnMut(String)) -> Skin {
    // A missing joint keeps its slot, on a stand-in node after the file's own, or every later slot
    // would shift.
    let stand_in = source.list("nodes").len();
    let joint =
        |joint| NodeId(reference(source, joint, "nodes", &mut warn).unwrap_or(stand_in) as u32);
    let joints: Vec<NodeId> = json::list(&skin["joints"]).iter().map(joint).collect();
    if joints.is_empty() {
        warn("has no bones, so its meshes are drawn rigid".to_owned());
    }
    let mut joint_from_mesh =
        match json::index(&skin["inverseBindMatrices"]).map(|at| matrices(source, at)) {
            None => Vec::new(),
            Some(Err(cause)) => {
                warn(format!(
                    "has unreadable bind matrices, so identity is used: {cause}"
                ));
                Vec::new()
            }
            Some(Ok(matrices)) => {
                if matrices.len() < joints.len() {
                    warn(format!(
                        "has {} bind matrices for {} bones; the rest are taken as identity",
                        matrices.len(),
                        joints.len()
                    ));
                }
                matrices
            }
        };
    joint_from_mesh.resize(joints.len(), Mat4::IDENTITY);
    let broken = joint_from_mesh
        .iter_mut()
        .filter(|matrix| !matrix.is_finite())
        .map(|matrix| *matrix = Mat4::IDENTITY)
        .count();
    if broken > 0 {
        warn(format!(
            "has {broken} bind matrices with NaN or infinite numbers; they are taken as identity"
        ));
    }
    let skeleton_root = match json::index(&skin["skeleton"]).filter(|&root| root < stand_in) {
        Some(root) => SkeletonRoot::Node(NodeId(root as u32)),
        None if skin["skeleton"].is_null() => SkeletonRoot::Unnamed,
        None => SkeletonRoot::Missing,
    };
    let has_strided_matrices = source
        .referred("accessors", &skin["inverseBindMatrices"])
        .is_some_and(|accessor| source.has_stride(accessor));
    Skin {
        name: json::name(skin),
        joints,
        joint_from_mesh,
        skeleton_root,
        has_strided_matrices,
        is_removed: false,
    }
}

fn matrices(source: &Source, at: usize) -> Reading<Vec<Mat4>> {
    let numbers = Accessor::read(source, at)?.shaped(&[16], None)?.floats();
    Ok(numbers
        .as_chunks()
        .0
        .iter()
        .map(Mat4::from_cols_array)
        .collect())
}
