//! Reads the skins, and puts stand-ins in place of missing bones and bind matrices.

use glam::Mat4;
use serde_json::Value;

use super::reference;
use crate::formats::ReadResult;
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
    let mut skins = Vec::new();
    for (at, skin) in source.list("skins").iter().enumerate() {
        let warn = |fault| warnings.push(format!("{} {fault}", json::describe("skin", at, skin)));
        skins.push(read(source, skin, warn));
    }
    skins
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
    let joint_from_mesh = inverse_bind_matrices(source, skin, joints.len(), warn);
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

/// One finite matrix for each joint. Identity stands in for any that the file does not give.
fn inverse_bind_matrices(
    source: &Source,
    skin: &Value,
    joint_count: usize,
    mut warn: impl FnMut(String),
) -> Vec<Mat4> {
    let mut matrices = Vec::new();
    if let Some(at) = json::index(&skin["inverseBindMatrices"]) {
        match read_matrices(source, at) {
            Ok(read) => {
                matrices = read;
                let count = matrices.len();
                if count < joint_count {
                    warn(format!(
                        "has {count} bind matrices for {joint_count} bones; the rest are taken \
                         as identity"
                    ));
                }
            }
            Err(cause) => warn(format!(
                "has unreadable bind matrices, so identity is used: {cause}"
            )),
        }
    }
    matrices.resize(joint_count, Mat4::IDENTITY);
    let mut broken = 0;
    for matrix in matrices.iter_mut().filter(|matrix| !matrix.is_finite()) {
        *matrix = Mat4::IDENTITY;
        broken += 1;
    }
    if broken > 0 {
        warn(format!(
            "has {broken} bind matrices with NaN or infinite numbers; they are taken as identity"
        ));
    }
    matrices
}

fn read_matrices(source: &Source, at: usize) -> ReadResult<Vec<Mat4>> {
    let numbers = Accessor::read(source, at)?.shaped(&[16], None)?.floats();
    Ok(numbers
        .as_chunks()
        .0
        .iter()
        .map(Mat4::from_cols_array)
        .collect())
}
