//! Makes a rig's recorded changes again, as recovery does.

use std::collections::BTreeMap;

use super::changes::RigChanges;
use super::gltf::asset_pack;
use crate::model::{Clip, ClipId, Rig};

impl RigChanges {
    /// Makes these changes to the rig that they were taken against.
    pub fn apply(&self, rig: &mut Rig) {
        rig.edit_nodes(|nodes| {
            for (id, node) in &self.nodes {
                replace_or_push(nodes, id.index(), node.clone());
            }
        });
        for (id, skin) in &self.skins {
            replace_or_push(&mut rig.skins, id.index(), skin.clone());
        }
        for (id, mesh) in &self.meshes {
            replace_or_push(&mut rig.meshes, id.index(), mesh.clone());
        }
        for (id, surface) in &self.surfaces {
            replace_or_push(&mut rig.surfaces, id.index(), surface.clone().into());
        }
        for gltf in &self.packs {
            rig.add_pack(asset_pack::read(gltf.clone()).into());
        }
        if !self.clips.is_empty() || !self.deleted_clips.is_empty() {
            let mut by_id: BTreeMap<ClipId, &Clip> = rig
                .clips
                .iter()
                .chain(&self.clips)
                .map(|clip| (clip.id, clip))
                .collect();
            by_id.retain(|id, _| !self.deleted_clips.contains(id));
            rig.clips = by_id.into_values().cloned().collect();
        }
        if let Some(humanoid) = &self.humanoid {
            rig.set_humanoid(humanoid.clone());
        }
        rig.store_plainly(&self.stored_plainly);
        rig.make_optional(&self.made_optional);
        for list in &self.dropped_lists {
            rig.storage.empty_lists.remove(list);
        }
    }
}

fn replace_or_push<T>(list: &mut Vec<T>, at: usize, item: T) {
    match list.get_mut(at) {
        Some(old) => *old = item,
        None => list.push(item),
    }
}
