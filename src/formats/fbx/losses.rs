//! Says what an FBX file has that glTF cannot hold, or that is damaged in it.

use super::nodes::own_name;
use crate::text::{counted, listed};

pub fn of(scene: &ufbx::Scene) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut warn_of_meshes = |has: fn(&ufbx::Mesh) -> bool, loss: &str| {
        let nodes = scene
            .nodes
            .iter()
            .filter(|node| node.mesh.as_deref().is_some_and(has));
        let names: Vec<&str> = nodes.map(|node| own_name(node)).collect();
        if !names.is_empty() {
            warnings.push(format!("{}: {loss}", listed(names.into_iter())));
        }
    };
    warn_of_meshes(
        has_dual_quaternion_skin,
        "glTF cannot hold dual-quaternion skinning, so the skin blends linearly, and may pinch \
         where it twists",
    );
    warn_of_meshes(
        |mesh| mesh.skin_deformers.len() > 1,
        "glTF has one skin for a mesh, so only the first is kept",
    );
    warn_of_meshes(
        |mesh| !mesh.cache_deformers.is_empty(),
        "glTF cannot hold a geometry cache, so that is left out",
    );
    warn_of_meshes(
        |mesh| mesh.num_line_faces + mesh.num_point_faces > 0,
        "loose edges and points are left out",
    );

    if !scene.nurbs_surfaces.is_empty() {
        let count = scene.nurbs_surfaces.len();
        let surfaces = counted(count, "NURBS surface is", "NURBS surfaces are");
        warnings.push(format!("{surfaces} left out. Convert them to polygons"));
    }
    if !scene.constraints.is_empty() {
        let constraints = counted(scene.constraints.len(), "constraint is", "constraints are");
        warnings.push(format!(
            "{constraints} left out. Bake the animation when you export"
        ));
    }
    for warning in scene.metadata.warnings.iter() {
        warnings.push(format!("the FBX file has a flaw: {}", warning.description));
    }
    warnings
}

fn has_dual_quaternion_skin(mesh: &ufbx::Mesh) -> bool {
    let mut skins = mesh.skin_deformers.iter();
    skins.any(|skin| skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0))
}
