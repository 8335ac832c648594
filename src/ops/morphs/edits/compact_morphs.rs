//! The edit that drops empty morph targets, and stores the rest as small as it can.

use glam::Vec3;

use crate::geometry::Bounds;
use crate::inspect::{bytes_in_file, least_bytes};
use crate::model::{Feature, MeshId, Rig, Scene};
use crate::ops::contract::{Context, Declaration, Edit, EditError, Edited, Flag, Section, Subject};
use crate::ops::morphs::list::MorphList;
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CompactMorphs;

impl Edit for CompactMorphs {
    const DECLARATION: Declaration = Declaration {
        section: Some(Section::MorphList),
        flags: &[Flag::switch("compact")],
        saves_room: true,
        ..Declaration::new(
            Subject::Shapes,
            "Compact Morphs",
            "Delete the targets that move nothing, and store the rest sparse where that is smaller",
        )
    };

    fn run(&self, scene: &Scene, _: &Context) -> Result<Edited, EditError> {
        let mut deleted = 0;
        let edited = scene.with_rig(|rig| {
            for mesh in rig.mesh_ids() {
                let Waste { empty, spare_bytes } = waste(rig, mesh);
                if !empty.is_empty() || spare_bytes > 0 {
                    let mut list = MorphList::of(rig, mesh);
                    list.delete(&empty);
                    list.store(rig);
                    rig.meshes[mesh].compacts_morphs |= spare_bytes > 0;
                    deleted += empty.len();
                }
            }
        });
        let line = match deleted {
            _ if edited.rig.revision == scene.rig.revision => {
                "The morphs are as small as they can be.".to_owned()
            }
            0 => "The morphs are stored sparse where that is smaller.".to_owned(),
            _ => format!(
                "Deleted {}.",
                counted(deleted, "empty target", "empty targets")
            ),
        };
        Ok(Edited::new(edited, vec![line]))
    }
}

/// What the morph targets of one mesh take room for in vain.
pub struct Waste {
    /// The targets that do nothing, in order.
    pub empty: Vec<usize>,
    /// What storing the others sparse would save.
    pub spare_bytes: usize,
}

pub fn waste(rig: &Rig, mesh: MeshId) -> Waste {
    /// An offset under this share of the mesh's size, or of a normal, is only rounding.
    const ROUNDING: f32 = 1e-6;
    const NORMAL_ROUNDING: f32 = 5e-3;
    let mut acts = vec![false; rig.meshes[mesh].morph_names.len()];
    for surface in rig
        .surfaces_of_mesh(mesh)
        .map(|id| &rig.surfaces[id])
        .filter(|surface| !surface.morphs.deltas.is_empty())
    {
        let least = ROUNDING * Bounds::of(surface.positions.iter().copied()).diagonal();
        for delta in &surface.morphs.deltas {
            acts[delta.target as usize] |= delta.position.length() > least
                || !(delta.normal.abs() + delta.tangent.abs())
                    .abs_diff_eq(Vec3::ZERO, NORMAL_ROUNDING);
        }
    }
    let least = least_bytes(rig, mesh);
    // A target may also move UVs or colours, which the scene does not hold.
    let is_empty = |&target: &usize| !acts[target] && !rig.storage.morphs_more.contains(&mesh);
    // Compressed zeros take less room than the indices of a sparse accessor.
    let is_compressed = [Feature::MeshoptExt, Feature::MeshoptKhr]
        .iter()
        .any(|feature| rig.storage.features.contains(feature));
    let spare = |target: usize| {
        bytes_in_file(rig, mesh, target)
            .unwrap_or(0)
            .saturating_sub(least[target])
    };
    Waste {
        empty: (0..acts.len()).filter(is_empty).collect(),
        spare_bytes: (0..acts.len())
            .filter(|&target| acts[target] && !is_compressed)
            .map(spare)
            .sum(),
    }
}
