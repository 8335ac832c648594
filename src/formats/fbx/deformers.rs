//! Questions about a mesh's skin deformer, which both the hierarchy and the skins depend on.

/// `None` if the mesh has no skin with a bone.
pub fn deformer(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    let skin = mesh.skin_deformers.first()?;
    skin.clusters
        .iter()
        .any(|cluster| cluster.bone_node.is_some())
        .then_some(skin)
}

/// Whether some vertex has no weight. FBX leaves such a vertex where it is, and glTF forbids it.
pub fn has_bare_vertex(skin: &ufbx::SkinDeformer) -> bool {
    skin.vertices.iter().any(|vertex| {
        let own = skin
            .weights
            .get(vertex.weight_begin as usize..)
            .unwrap_or_default();
        own.iter()
            .take(vertex.num_weights as usize)
            .all(|each| each.weight as f32 == 0.0)
    })
}
