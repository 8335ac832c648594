//! The open file, the state of the work on it, and what is derived from both.

use std::sync::Arc;

use glam::Vec3;

use super::TableQuery;
use super::cache::{Cached, Derived};
use super::history::History;
use super::job::{Job, Workers};
use super::playback::Playback;
use super::selection::Selection;
use crate::document::{self, Document, Opened};
use crate::pose::{self, Base, BindPose, Method, Pose, PoseSpec, Posed};
use crate::scene::{Bounds, Hues, NodeId, Progress, Revision, Scene, Territories, Textures, VertexId};

/// Up to this many vertices, a pass over all of them fits between two frames.
const SMALL_VERTEX_COUNT: usize = 60_000;

pub struct Character {
    pub document: Arc<Document>,
    pub scene: Scene,
    pub warnings: Vec<String>,
    pub hues: Arc<Hues>,
    pub bind: Arc<BindPose>,
    /// The diagonal of the character at rest.
    pub size: f32,
    pub vertex_count: usize,
    pub history: History,
    pub selection: Selection,
    pub playback: Playback,
    /// For each part.
    pub visible: Arc<[bool]>,
    pub textures: Textures,
    /// The state of the history that the file on disk holds.
    pub(super) saved: Revision,
    textures_wanted: bool,
    decoding: Option<Job<(Textures, Vec<String>)>>,
    pose: Cached<PoseSpec, Pose>,
    /// One for each method, since both are on screen side by side.
    posed: [Cached<(Revision, Revision), Posed>; 2],
    bind_bounds: Cached<(Revision, Arc<[bool]>), Bounds>,
    clip_bounds: Derived<(Revision, usize, Method, Arc<[bool]>), Bounds>,
    territories: Derived<Revision, Territories>,
    table: Derived<(Revision, TableQuery, Option<NodeId>, Option<Revision>), Vec<VertexId>>,
}

impl Character {
    pub(super) fn new(Opened { document, scene, warnings }: Opened) -> Self {
        let (rig, history) = (&scene.rig, History::default());
        let mut character = Self {
            document: Arc::new(document),
            warnings,
            hues: Arc::new(Hues::assign(&scene)),
            bind: Arc::new(BindPose::new(rig)),
            size: 1.0,
            vertex_count: (0..rig.parts.len()).map(|part| rig.surface_of(part).vertex_count()).sum(),
            saved: history.state(),
            history,
            selection: Selection::default(),
            playback: Playback::new(rig),
            visible: rig.default_visibility().into(),
            textures: Textures::default(),
            textures_wanted: false,
            decoding: None,
            pose: Cached::default(),
            posed: Default::default(),
            bind_bounds: Cached::default(),
            clip_bounds: Derived::default(),
            territories: Derived::default(),
            table: Derived::default(),
            scene,
        };
        character.size = Bounds::of(character.framing_points(&character.posed(Method::Lbs))).size();
        character
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.history.state() != self.saved
    }

    pub fn is_small(&self) -> bool {
        self.vertex_count <= SMALL_VERTEX_COUNT
    }

    pub fn pose(&self) -> Arc<Pose> {
        self.pose.get(self.playback.spec.clone(), || Pose::new(&self.scene.rig, self.playback.spec.clone()))
    }

    pub fn posed(&self, method: Method) -> Arc<Posed> {
        let pose = self.pose();
        self.posed[method as usize]
            .get((pose.revision, self.scene.weights_revision()), || Posed::new(&self.scene, &pose, method))
    }

    pub fn framing_points(&self, posed: &Posed) -> Vec<Vec3> {
        pose::framing_points(&self.scene, &self.pose(), posed, &self.visible)
    }

    pub fn bind_bounds(&self) -> Bounds {
        *self.bind_bounds.get((self.history.state(), self.visible.clone()), || {
            Posed::new(&self.scene, &Pose::new(&self.scene.rig, Base::Bind), Method::Lbs)
                .bounds(&self.visible)
        })
    }

    pub fn clip_bounds(&self, workers: &Workers, method: Method) -> Option<Bounds> {
        let clip = Some(self.playback.clip).filter(|&clip| clip < self.scene.rig.clips.len())?;
        let key = (self.history.state(), clip, method, self.visible.clone());
        let bounds = self.clip_bounds.get(Some(workers), "Measuring the clip", key, || {
            let (scene, visible) = (self.scene.clone(), self.visible.clone());
            move |progress: &Progress| pose::clip_bounds(&scene, clip, method, &visible, progress)
        });
        bounds.map(|bounds| *bounds)
    }

    /// As of the last finished gesture.
    pub fn territories(&self, workers: &Workers) -> Option<Arc<Territories>> {
        let current = self.territories.get(
            (!self.is_small()).then_some(workers),
            "Counting",
            self.history.state(),
            || {
                let scene = self.scene.clone();
                move |_: &Progress| Some(Territories::count(&scene))
            },
        );
        current.or_else(|| self.territories.latest())
    }

    /// The order holds still during a gesture, so that a dragged row stays under the pointer.
    pub fn table_rows(&self, workers: &Workers, query: TableQuery) -> Arc<Vec<VertexId>> {
        let Selection { bone, revision, .. } = self.selection;
        let key = (self.history.state(), query, bone, query.only_selection.then_some(revision));
        let current = self.table.get((!self.is_small()).then_some(workers), "Sorting", key, || {
            let (scene, selected) = (self.scene.clone(), self.selection.vertices.clone());
            move |_: &Progress| Some(query.rows(&scene, bone, &selected))
        });
        current.or_else(|| self.table.latest()).unwrap_or_default()
    }

    pub fn needs_textures(&self) -> bool {
        !self.textures_wanted && !self.scene.rig.images.is_empty()
    }

    pub(super) fn decode_textures(&mut self, workers: &Workers) {
        if !std::mem::replace(&mut self.textures_wanted, true) {
            let rig = self.scene.rig.clone();
            self.decoding =
                Some(workers.spawn("Decoding textures", move |_| Some(document::decode_textures(&rig))));
        }
    }

    pub(super) fn poll_textures(&mut self) {
        if let Some((textures, warnings)) = Job::finish(&mut self.decoding) {
            self.textures = textures;
            self.warnings.extend(warnings);
        }
    }
}
