//! Turns an FBX file into a GLB in memory, in metres and Y up. The FBX itself is never written.

mod corners;
mod deformers;
mod load;
mod losses;
mod materials;
mod meshes;
mod morphs;
mod nodes;
mod pictures;
mod skins;
mod takes;
mod weight_sums;

use std::path::Path;

use glam::{DMat4, DQuat, DVec3};

use super::ReadResult;
use super::gltf::builder::Glb;
use super::gltf::source::Converted;
use crate::model::Bytes;
pub use weight_sums::normalized;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn is_fbx(file: &[u8]) -> bool {
    let text = file
        .strip_prefix(BYTE_ORDER_MARK)
        .unwrap_or(file)
        .trim_ascii_start();
    [&b"Kaydara FBX"[..], b"; FBX", b"FBXHeaderExtension"]
        .iter()
        .any(|start| text.starts_with(start))
}

/// `folder` is where its textures are looked for.
pub fn convert(fbx: Bytes, folder: Option<&Path>) -> ReadResult<(Bytes, Converted)> {
    let scene = load::scene(&fbx)?;
    let mut warnings = losses::of(&scene);
    let mut glb = Glb::new(&format!(
        "Rigscope, from FBX {} by {}",
        scene.metadata.version, scene.metadata.creator
    ));
    let nodes = nodes::add(&mut glb, &scene)?;
    let mut materials = materials::Materials::new(folder);
    let holders = meshes::add(&mut glb, &scene, &nodes, &mut materials)?;
    warnings.extend(materials.into_warnings());
    skins::add_bare_skeleton(&mut glb, &scene, &nodes)?;
    takes::add(&mut glb, &scene, &nodes, &holders, &mut warnings)?;
    Ok((
        glb.finish()?,
        Converted {
            format: "FBX",
            original: fbx,
            warnings,
        },
    ))
}

/// Clamps to the range from 0 to 1, and takes NaN as 0.
fn saturate(value: f64) -> f32 {
    if value.is_nan() {
        0.0
    } else {
        value.clamp(0.0, 1.0) as f32
    }
}

fn vector(value: ufbx::Vec3) -> DVec3 {
    DVec3::new(value.x, value.y, value.z)
}

fn rotation(value: ufbx::Quat) -> glam::Quat {
    let unit = glam::DVec4::new(value.x, value.y, value.z, value.w).normalize_or(glam::DVec4::W);
    DQuat::from_vec4(unit).as_quat()
}

#[rustfmt::skip]
fn matrix(m: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array(&[
        m.m00, m.m10, m.m20, 0.0,
        m.m01, m.m11, m.m21, 0.0,
        m.m02, m.m12, m.m22, 0.0,
        m.m03, m.m13, m.m23, 1.0,
    ])
}

/// An element's place in the scene's list of its kind.
fn element_index(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}
