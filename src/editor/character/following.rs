//! Keeps the selection, the playhead and the rest of the user's view pointing at the same things
//! when the rig changes, or the file is reloaded.

use std::sync::Arc;

use super::Character;
use super::derived_data::Caches;
use crate::animation::PoseSource;
use crate::editor::{GhostSource, PoseCommand, State};
use crate::inspect::{Hues, ShortNames};
use crate::model::{MorphControl, NodeId, Revision, Rig, SurfaceId};
use crate::ops;

impl Character {
    pub(super) fn follow_rig(&mut self) {
        let rig = self.scene.rig.clone();
        let before = std::mem::replace(&mut self.derived.followed, rig.clone());
        if !rig.has_layout_of(&before) {
            self.derived.layout = Revision::next();
            self.view.shows_before = false;
            self.derived.caches = Caches::default();
            self.derived.analysis.start_over(&self.scene);
            self.follow_parts(&before, &rig);
        }
        if rig.binding != before.binding {
            self.derived.hues = Arc::new(Hues::assign(&rig));
            self.forget_lost_bones(&before, &rig);
        }
        if rig.binding != before.binding || !rig.nodes.is_same(&before.nodes) {
            self.derived.names = ShortNames::new(&rig);
        }
        if !rig.meshes.is_same(&before.meshes) {
            self.follow_morphs(&before, &rig);
        }
        if !rig.clips.is_same(&before.clips) {
            self.follow_clips(&before, &rig);
        }
    }

    fn follow_parts(&mut self, before: &Rig, rig: &Rig) {
        let old = placements(before);
        let new = placements(rig);
        if old == new && before.vertex_count() == rig.vertex_count() {
            return;
        }
        let view = &mut self.view;
        let was_visible = |placement| old.binary_search(placement).ok().map(|at| view.visible[at]);
        view.visible = new
            .iter()
            .zip(rig.default_visibility())
            .map(|(placement, by_default)| was_visible(placement).unwrap_or(by_default))
            .collect();
        view.selection.clear_vertices();
        view.cutaway = Default::default();
        self.derived.vertex_count = rig.vertex_count();
    }

    fn forget_lost_bones(&mut self, before: &Rig, rig: &Rig) {
        let is_bone = |node: &NodeId| node.index() < rig.nodes.len() && rig.is_bone(*node);
        self.view.selection.bone.take_if(|bone| !is_bone(bone));
        self.view.selection.companions.retain(is_bone);
        self.locked.retain(is_bone);
        if before.bones().any(|bone| !is_bone(&bone)) || rig.nodes.len() < before.nodes.len() {
            self.view.playback.apply(rig, PoseCommand::ResetAll);
            self.view.pose_history = Default::default();
        }
    }

    /// The sliders name their targets by number, so they are set again by name.
    fn follow_morphs(&mut self, before: &Rig, rig: &Rig) {
        let controls = MorphControl::by_name(rig);
        let set = std::mem::take(&mut self.view.playback.spec.morph_weights);
        for old in MorphControl::by_name(before) {
            let first = old.bindings[0];
            if let Some(&weight) = set.get(&(first.node, first.target))
                && let Some(new) = controls.iter().find(|new| new.name == old.name)
            {
                self.view
                    .playback
                    .apply(rig, PoseCommand::MorphWeights(new.at(weight)));
            }
        }
        self.view
            .selection
            .morph
            .take_if(|name| controls.iter().all(|control| control.name != *name));
    }

    fn follow_clips(&mut self, before: &Rig, rig: &Rig) {
        let new_place = |old: usize| rig.clip_place(before.clips.get(old)?.id);
        let playback = &mut self.view.playback;
        if let Some(GhostSource::Clip(clip)) = playback.ghost {
            playback.ghost = new_place(clip).map(GhostSource::Clip);
        }
        let last_place = rig.clips.len().saturating_sub(1);
        playback.clip = new_place(playback.clip).unwrap_or(playback.clip.min(last_place));
        let clip = rig.clips.get(playback.clip);
        playback.time_secs = clip.map_or(0.0, |clip| clip.clamp(playback.time_secs));
        playback.playing &= clip.is_some();
        if playback.state() == State::Clip {
            playback.spec.base = match clip {
                Some(_) => PoseSource::Clip {
                    clip: playback.clip,
                    time_secs: playback.time_secs,
                },
                None => PoseSource::Rest,
            };
        }
    }

    /// Takes over the selected bone, the locks and the playhead from the character that this one is
    /// a reload of. Bones and clips are matched by name.
    pub(in crate::editor) fn carry_on_from(&mut self, old: &Self) {
        let rig = &self.scene.rig;
        let matches = ops::match_by_name(&old.scene.rig, rig);
        let same_bone = |bone: NodeId| matches[bone.index()];
        self.file.session = old.file.session;
        self.view.selection.bone = old.view.selection.bone.and_then(same_bone);
        self.locked = old.locked.iter().copied().filter_map(same_bone).collect();

        let old_playback = &old.view.playback;
        let playback = &mut self.view.playback;
        if let Some(played) = old.scene.rig.clips.get(old_playback.clip)
            && let Some(clip) = rig
                .clips
                .iter()
                .position(|clip| clip.label() == played.label())
        {
            playback.apply(rig, PoseCommand::ChooseClip(clip));
            playback.apply(rig, PoseCommand::Seek(old_playback.time_secs));
            playback.apply(rig, PoseCommand::Show(old_playback.state()));
        }
        if old_playback.playing {
            playback.apply(rig, PoseCommand::TogglePlay);
        }
    }
}

/// The node and the surface of each part, which name it whatever its number. They come sorted.
fn placements(rig: &Rig) -> Vec<(NodeId, SurfaceId)> {
    rig.parts
        .iter()
        .map(|part| (part.node, part.surface))
        .collect()
}
