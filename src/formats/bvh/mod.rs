//! Turns a BVH file of captured motion into a GLB in memory. The BVH itself is never written.

mod parse;
mod poses;
#[cfg(test)]
mod tests;

use glam::{Mat4, Quat};
use serde_json::json;

use super::ReadResult;
use super::gltf::builder::{FLOAT, Glb, Usage, append};
use super::gltf::source::Converted;
use crate::model::Bytes;
use parse::{Capture, Channel};
use poses::{Poses, worlds};

const KEYWORD: &str = "HIERARCHY";
/// The keyword comes within this many bytes, after any byte order mark and blank lines.
const LOOKED_AT_BYTES: usize = 256;

pub fn is_bvh(file: &[u8]) -> bool {
    let (start, ..) = encoding_rs::UTF_8.decode(&file[..file.len().min(LOOKED_AT_BYTES)]);
    start
        .trim_start()
        .get(..KEYWORD.len())
        .is_some_and(|word| word.eq_ignore_ascii_case(KEYWORD))
}

/// `name` is given to the clip, since the format has none.
pub fn convert(bvh: Bytes, name: &str) -> ReadResult<(Bytes, Converted)> {
    let capture = parse::capture(&encoding_rs::UTF_8.decode(&bvh).0)?;
    let poses = Poses::of(&capture);
    let mut glb = Glb::new("Rigscope, from BVH");
    add_skeleton(&mut glb, &capture, &poses)?;
    if !poses.frames.is_empty() {
        add_clip(&mut glb, &capture, &poses, name)?;
    }
    Ok((
        glb.finish()?,
        Converted {
            format: "BVH",
            original: bvh,
            warnings: Vec::new(),
        },
    ))
}

/// glTF knows a bone only by its place in a skin, so the joints get one, bound as they rest.
fn add_skeleton(glb: &mut Glb, capture: &Capture, poses: &Poses) -> ReadResult<()> {
    let armature = capture.joints.len();
    for (joint, rest) in capture.joints.iter().zip(&poses.rest) {
        let node = json!({
            "name": joint.name,
            "translation": rest.translation,
            "rotation": rest.rotation.normalize(),
        });
        glb.push("nodes", node);
    }
    glb.push("nodes", json!({ "name": "Armature" }));
    for (index, joint) in capture.joints.iter().enumerate() {
        append(
            &mut glb.json["nodes"][joint.parent.unwrap_or(armature)]["children"],
            index.into(),
        );
    }
    glb.json["scene"] = glb.push("scenes", json!({ "nodes": [armature] })).into();
    let worlds = worlds(&capture.joints, &poses.rest).into_iter();
    let matrices: Vec<f32> = worlds
        .flat_map(|world| {
            let back = world.rotation.normalize().inverse();
            Mat4::from_rotation_translation(back, back * -world.translation).to_cols_array()
        })
        .collect();
    let matrices = glb.accessor(&matrices, FLOAT, 16, Usage::Other)?;
    glb.push(
        "skins",
        json!({ "joints": Vec::from_iter(0..armature), "inverseBindMatrices": matrices }),
    );
    Ok(())
}

fn add_clip(glb: &mut Glb, capture: &Capture, poses: &Poses, name: &str) -> ReadResult<()> {
    let times: Vec<f32> = (0..poses.frames.len())
        .map(|frame| frame as f32 * capture.frame_secs)
        .collect();
    let input = glb.accessor(&times, FLOAT, 1, Usage::Other)?;
    glb.set_bounds(input, &times[..1], &times[times.len() - 1..]);
    let mut clip = json!({ "name": name });
    for (node, joint) in capture.joints.iter().enumerate() {
        let locals = poses.frames.iter().map(|pose| pose[node]);
        let mut add = |path: &str, numbers: Vec<f32>, width| -> ReadResult<()> {
            let output = glb.accessor(&numbers, FLOAT, width, Usage::Other)?;
            let sampler = append(
                &mut clip["samplers"],
                json!({ "input": input, "output": output }),
            );
            append(
                &mut clip["channels"],
                json!({ "sampler": sampler, "target": { "node": node, "path": path } }),
            );
            Ok(())
        };
        if joint.parent.is_none()
            || joint
                .channels
                .iter()
                .any(|channel| matches!(channel, Channel::Position(_)))
        {
            add(
                "translation",
                locals
                    .clone()
                    .flat_map(|local| local.translation.to_array())
                    .collect(),
                3,
            )?;
        }
        if joint
            .channels
            .iter()
            .any(|channel| matches!(channel, Channel::Rotation(_)))
        {
            let mut last = Quat::IDENTITY;
            let the_short_way = |rotation: Quat| {
                last = if rotation.dot(last) < 0.0 {
                    -rotation
                } else {
                    rotation
                };
                last.normalize().to_array()
            };
            add(
                "rotation",
                locals
                    .map(|local| local.rotation)
                    .flat_map(the_short_way)
                    .collect(),
                4,
            )?;
        }
    }
    glb.push("animations", clip);
    Ok(())
}
