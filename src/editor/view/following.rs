//! Keeps the selection, the playhead and the rest of the user's view pointing at the same things
//! when the rig changes.

use std::sync::Arc;

use crate::animation::PoseSource;
use crate::editor::character::{Caches, Character};
use crate::editor::{GhostSource, PoseCommand, State};
use crate::inspect::{Hues, ShortNames};
use crate::model::{NodeId, Revision, Rig};

impl Character {
    pub(in crate::editor) fn follow_rig(&mut self) {
        let rig = self.scene.rig.clone();
        let before = std::mem::replace(&mut self.followed, rig.clone());
        if !rig.has_layout_of(&before) {
            self.layout = Revision::next();
            self.shows_before = false;
            self.caches = Caches::default();
            self.analysis.start_over(&self.scene);
            self.follow_parts(&before, &rig);
        }
        if rig.binding != before.binding {
            self.hues = Arc::new(Hues::assign(&rig));
            self.forget_lost_bones(&before, &rig);
        }
        if rig.binding != before.binding || !rig.nodes.is_same(&before.nodes) {
            self.names = ShortNames::new(&rig);
        }
        if !rig.clips.is_same(&before.clips) {
            self.follow_clips(&before, &rig);
        }
    }

    fn follow_parts(&mut self, before: &Rig, rig: &Rig) {
        let places = |rig: &Rig| {
            rig.parts
                .iter()
                .map(|part| (part.node, part.surface))
                .collect::<Vec<_>>()
        };
        let (old, new) = (places(before), places(rig));
        if old == new {
            return;
        }
        let was_visible = |place| old.binary_search(place).ok().map(|at| self.visible[at]);
        self.visible = new
            .iter()
            .zip(rig.default_visibility())
            .map(|(place, by_default)| was_visible(place).unwrap_or(by_default))
            .collect();
        self.vertex_count = rig.vertex_count();
        self.selection.clear_vertices();
        self.cutaway = Default::default();
    }

    fn forget_lost_bones(&mut self, before: &Rig, rig: &Rig) {
        let exists = |node: &NodeId| node.index() < rig.nodes.len();
        let is_bone = |node: &NodeId| exists(node) && rig.is_bone(*node);
        self.selection.bone.take_if(|bone| !is_bone(bone));
        self.selection.companions.retain(is_bone);
        self.locked.retain(is_bone);
        if before.bones().any(|bone| !is_bone(&bone)) || rig.nodes.len() < before.nodes.len() {
            self.playback.apply(rig, PoseCommand::ResetAll);
            self.pose_history = Default::default();
        }
    }

    fn follow_clips(&mut self, before: &Rig, rig: &Rig) {
        let new_place = |old: usize| rig.clip_place(before.clips.get(old)?.id);
        let playback = &mut self.playback;
        playback.ghost = match playback.ghost {
            Some(GhostSource::Clip(clip)) => new_place(clip).map(GhostSource::Clip),
            other => other,
        };
        playback.clip = new_place(playback.clip)
            .unwrap_or(playback.clip.min(rig.clips.len().saturating_sub(1)));
        let clip = rig.clips.get(playback.clip);
        playback.time_secs = clip.map_or(0.0, |clip| clip.clamp(playback.time_secs));
        playback.playing &= clip.is_some();
        if playback.state() == State::Clip {
            playback.spec.base = clip.map_or(PoseSource::Rest, |_| PoseSource::Clip {
                clip: playback.clip,
                time_secs: playback.time_secs,
            });
        }
    }
}
