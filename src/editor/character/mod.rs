//! The open character: its file, its edited scene, the user's view of it, and what follows from
//! these.

mod bounds;
mod derived_data;
mod file_state;
mod following;
mod morphs;
mod picking;
mod tables;
mod textures;
mod view_state;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::Origin;
use super::background::cache::Schedule;
use super::background::job::Workers;
use super::edits::editing::Editing;
use super::edits::history::History;
use crate::animation::{BodySide, Method, Pose, Posed};
use crate::formats::Opened;
use crate::model::{FrameGrid, JointSlot, NodeId, PartId, Scene, VertexId};
use derived_data::DerivedData;
use file_state::FileState;
use view_state::ViewState;

/// Up to this many vertices, a pass over all of them fits between two frames.
const SMALL_VERTEX_COUNT: usize = 60_000;

/// How long work over the whole of a large mesh waits, in case a next edit makes it needless.
const DEBOUNCE: Duration = Duration::from_millis(200);

/// One open file and all the work on it. Opening another file replaces it whole.
pub struct Character {
    pub file: FileState,
    /// The scene with the user's edits.
    pub scene: Scene,
    pub history: History,
    /// The bones whose weights no edit may change.
    pub locked: BTreeSet<NodeId>,
    pub(super) editing: Editing,
    pub view: ViewState,
    pub derived: DerivedData,
}

impl Character {
    pub(super) fn new(origin: Origin, opened: Opened) -> Self {
        let Opened {
            document,
            scene,
            warnings,
        } = opened;
        let history = History::default();
        Self {
            file: FileState::new(origin, document, warnings, history.state()),
            view: ViewState::new(&scene.rig),
            derived: DerivedData::new(&scene),
            scene,
            history,
            locked: BTreeSet::new(),
            editing: Editing::default(),
        }
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.history.state() != self.file.saved
    }

    pub fn is_small(&self) -> bool {
        self.derived.vertex_count <= SMALL_VERTEX_COUNT
    }

    /// The scene as the findings see it: without a gesture that is still going on, or compression
    /// that a save took out.
    pub fn diagnosed_scene(&self) -> Scene {
        let settled = self.history.settled(&self.scene);
        self.file.document.without_lost_storage(settled)
    }

    /// The place of the clip that the user chose, or `None` if there are no clips.
    pub(super) fn chosen_clip(&self) -> Option<usize> {
        let clip = self.view.playback.clip;
        (clip < self.scene.rig.clips.len()).then_some(clip)
    }

    /// The frames that the keys of the chosen clip fall on.
    pub fn frames(&self) -> FrameGrid {
        let rig = &self.scene.rig;
        let clip = self.view.playback.clip;
        *self.derived.caches.frames.get((rig.revision, clip), || {
            rig.clips
                .get(clip)
                .map_or(FrameGrid::SECONDS, |clip| clip.frames())
        })
    }

    /// The short name of the bone in a slot of this part's skin.
    pub fn slot_name(&self, part: PartId, slot: JointSlot) -> String {
        let rig = &self.scene.rig;
        match rig.skin_of(part).and_then(|skin| skin.node(slot)) {
            Some(bone) => self.derived.names.of(bone).to_owned(),
            None => rig.joint_label(part, slot),
        }
    }

    /// The pose that the viewport shows.
    pub fn pose(&self) -> Arc<Pose> {
        let engine_view = &self.derived.engine_view;
        let spec = &self.view.playback.spec;
        let key = (
            spec.clone(),
            engine_view.scene.rig.revision,
            engine_view.engine,
        );
        self.derived
            .caches
            .pose
            .get(key, || engine_view.pose(spec.clone()))
    }

    /// The vertices in that pose.
    pub fn posed(&self, method: Method) -> Arc<Posed> {
        let skinned = &self.derived.caches.skinned[method as usize];
        skinned.posed(&self.derived.engine_view.scene, &self.pose(), method)
    }

    /// For each part, whether it is drawn: the user has it switched on, and the file does not hide
    /// it in this pose.
    pub fn shown_parts(&self) -> Arc<[bool]> {
        self.pose()
            .shown_parts(&self.scene.rig, &self.view.visible)
            .into()
    }

    /// The side of the body that clearly has the most of these vertices.
    pub fn side_of(&self, vertices: impl IntoIterator<Item = VertexId>) -> Option<BodySide> {
        let DerivedData { bind, sides, .. } = &self.derived;
        let places = vertices
            .into_iter()
            .map(|vertex| bind.place(&self.scene.rig, vertex));
        sides.side_of_most(places)
    }

    /// Schedules slow work that nobody is waiting for. It is always done in the background, and on
    /// a large mesh only after a pause.
    pub(super) fn later<'w>(&self, workers: &'w Workers) -> Schedule<'w> {
        let delay = if self.is_small() {
            Duration::ZERO
        } else {
            DEBOUNCE
        };
        Schedule::Background { workers, delay }
    }

    /// Schedules a pass over the mesh that nobody is waiting for. A small mesh has it between two
    /// frames, and a large one in the background after a pause.
    pub(super) fn later_if_large<'w>(&self, workers: &'w Workers) -> Schedule<'w> {
        if self.is_small() {
            Schedule::Now
        } else {
            self.later(workers)
        }
    }

    /// Schedules a pass over the mesh that the user is waiting for. A small mesh has it between two
    /// frames, and a large one in the background at once.
    pub(super) fn soon<'w>(&self, workers: &'w Workers) -> Schedule<'w> {
        if self.is_small() {
            Schedule::Now
        } else {
            Schedule::without_delay(workers)
        }
    }
}
