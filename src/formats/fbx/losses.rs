//! Says what an FBX file has that glTF cannot hold, or that is damaged in it.

use crate::text::{counted, listed};

pub fn of(scene: &ufbx::Scene) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut warn_of_meshes = |has: fn(&ufbx::Mesh) -> bool, loss: &str| {
        let nodes = scene
            .nodes
            .iter()
            .filter(|node| node.mesh.as_deref().is_some_and(has));
        let names: Vec<&str> = nodes.map(|node| super::nodes::own_name(node)).collect();
        if !names.is_empty() {
            warnings.push(format!("{}: {loss}", listed(names.into_iter())));
        }
    };
    warn_of_meshes(
        |mesh| {
            mesh.skin_deformers
                .iter()
                .any(|skin| skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0))
        },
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

    let others = [
        (
            scene.nurbs_surfaces.len(),
            "NURBS surface is",
            "NURBS surfaces are",
            "Convert them to polygons",
        ),
        (
            scene.constraints.len(),
            "constraint is",
            "constraints are",
            "Bake the animation when you export",
        ),
    ];
    for (count, one, many, advice) in others.into_iter().filter(|&(count, ..)| count > 0) {
        warnings.push(format!("{} left out. {advice}", counted(count, one, many)));
    }
    warnings.extend(
        scene
            .metadata
            .warnings
            .iter()
            .map(|warning| format!("the FBX file has a flaw: {}", warning.description)),
    );
    warnings
}
