//! The open file, the state of the work on it, and what is derived from both.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use glam::Vec3;

use super::analysis::Analysis;
use super::background::cache::{Cached, Derived};
use super::background::job::{Job, Workers};
use super::edits::editing::Editing;
use super::edits::history::History;
use super::edits::preview::EditPreview;
use super::selection::Selection;
use super::view::cutaway::Cutaway;
use super::view::playback::Playback;
use super::view::posing::PoseHistory;
use super::view::skinned::Skinned;
use super::{OpenFile, Origin, Sheet, TableQuery};
use crate::animation;
use crate::animation::{
    BindPose, BodySide, EngineView, Method, Pose, PoseSource, PoseSpec, Posed, Sides,
};
use crate::engines::Engine;
use crate::formats;
use crate::formats::{Document, OpenError, Opened};
use crate::geometry::Bounds;
use crate::inspect::{Hues, ShortNames};
use crate::model::{
    FrameGrid, JointSlot, NodeId, Revision, Rig, Scene, Territories, Textures, VertexId,
    WeightsRevision,
};
use crate::progress::Progress;
use crate::spatial;
use crate::spatial::{Hit, PosedTree, Ray, TriangleTree};

/// Up to this many vertices, a pass over all of them fits between two frames.
const SMALL_VERTEX_COUNT: usize = 60_000;
const LULL: Duration = Duration::from_millis(200);

/// All that the table's rows depend on. Each part is there only where they do.
#[derive(PartialEq)]
struct TableKey {
    weights: Option<WeightsRevision>,
    query: TableQuery,
    bone: Option<NodeId>,
    selection: Option<Revision>,
}

#[derive(PartialEq)]
struct ClipBoundsKey {
    scene: Revision,
    engine: Engine,
    clip: usize,
    method: Method,
    visible: Arc<[bool]>,
}

#[derive(PartialEq)]
struct CurrentBoundsKey {
    pose: Revision,
    view: Revision,
    method: Method,
    visible: Arc<[bool]>,
}

/// What `Character::view` was made from.
#[derive(Clone, Copy, PartialEq)]
struct Viewed {
    weights: WeightsRevision,
    rig: Revision,
    /// The state of the history, while the one before it is shown.
    before: Option<Revision>,
}

pub struct Character {
    // The file, and the edits to it.
    pub(super) document: Arc<Document>,
    pub origin: Origin,
    pub warnings: Vec<String>,
    pub scene: Scene,
    pub history: History,
    /// The state of the history that the file on disk holds.
    pub(super) saved: Revision,
    pub(super) editing: Editing,
    pub(super) proposal: Option<EditPreview>,
    /// Reads the file whose clips are to be borrowed.
    pub(super) lender: Option<Job<Result<crate::ops::Rework, OpenError>>>,
    pub locked: BTreeSet<NodeId>,
    /// Names the file across reloads, so that the window can keep its camera.
    pub session: Revision,

    // How the user looks at it. None of this is saved.
    pub selection: Selection,
    pub playback: Playback,
    pub pose_history: PoseHistory,
    pub cutaway: Cutaway,
    /// For each part, whether the user has it switched on.
    pub visible: Arc<[bool]>,
    pub shows_before: bool,

    // What follows from the two.
    /// What the viewport draws: the weights as the engine reads them, and from before the last step
    /// if that is shown.
    pub view: EngineView,
    viewed: Viewed,
    /// The rig that the fields below, and the user's selection, refer to.
    pub(super) followed: Arc<Rig>,
    /// Changes when a node, a part or a clip comes or goes.
    pub layout: Revision,
    pub hues: Arc<Hues>,
    pub names: ShortNames,
    pub bind: Arc<BindPose>,
    pub sides: Sides,
    /// The diagonal of the character at rest.
    pub size: f32,
    pub vertex_count: usize,
    pub textures: Textures,
    pub analysis: Analysis,
    pub(super) caches: Caches,
}

#[derive(Default)]
pub(super) struct Caches {
    tree: Arc<OnceLock<Arc<TriangleTree>>>,
    preparing: Option<Job<()>>,
    /// The images that were last asked to be decoded.
    textures_wanted: Option<Revision>,
    decoding: Option<Job<(Textures, Vec<String>)>>,
    pose: Cached<(PoseSpec, Revision, Engine), Pose>,
    /// One for each method, since both are on screen side by side.
    posed: [Skinned; 2],
    frames: Cached<(Revision, usize), FrameGrid>,
    /// For an engine that was just chosen.
    next_view: Derived<Engine, EngineView>,
    current_bounds: Derived<CurrentBoundsKey, Bounds>,
    bind_bounds: Cached<(Revision, Arc<[bool]>), Bounds>,
    clip_bounds: Derived<ClipBoundsKey, Bounds>,
    territories: Derived<WeightsRevision, Territories>,
    /// With the selection that it is of.
    sheet: Derived<(Revision, Revision), (Revision, Arc<Sheet>)>,
    table: Derived<TableKey, Vec<VertexId>>,
}

impl Character {
    pub(super) fn new(
        origin: Origin,
        Opened {
            document,
            scene,
            warnings,
        }: Opened,
    ) -> Self {
        let (rig, history) = (&scene.rig, History::default());
        let bind = BindPose::new(rig);
        let mut character = Self {
            origin: document
                .path()
                .map_or(origin, |path| Origin::File(path.to_owned())),
            // After a save, the file on disk is no longer the one that the history starts from.
            saved: if document.has_other_file_than_opened() {
                Revision::next()
            } else {
                history.state()
            },
            document: Arc::new(document),
            view: EngineView::new(Engine::GLTF, &scene),
            shows_before: false,
            locked: BTreeSet::new(),
            analysis: Analysis::default(),
            session: Revision::next(),
            editing: Editing::default(),
            proposal: None,
            lender: None,
            viewed: Viewed {
                weights: scene.weights_revision(),
                rig: rig.revision,
                before: None,
            },
            followed: rig.clone(),
            layout: Revision::next(),
            caches: Caches::default(),
            warnings,
            hues: Arc::new(Hues::assign(&scene.rig)),
            names: ShortNames::new(rig),
            sides: Sides::new(rig, &bind),
            bind: Arc::new(bind),
            size: 1.0,
            vertex_count: rig.vertex_count(),
            history,
            pose_history: PoseHistory::default(),
            cutaway: Cutaway::default(),
            selection: Selection::default(),
            playback: Playback::new(rig),
            visible: rig.default_visibility().into(),
            textures: Textures::default(),
            scene,
        };
        character.measure();
        character
    }

    fn measure(&mut self) {
        let (scene, rest) = (
            &self.view.scene,
            Pose::new(&self.view.scene.rig, PoseSource::Rest),
        );
        self.size = Bounds::of(animation::framing_points(
            scene,
            &rest,
            &Posed::new(scene, &rest, Method::Lbs),
            &scene.rig.default_visibility(),
        ))
        .size();
    }

    /// Brings `view`, and all else that follows from the scene, up to date. A large mesh keeps its
    /// engine until the weights have been read for the new one.
    pub(super) fn refresh(&mut self, engine: Engine, workers: &Workers) {
        if self.followed.revision != self.scene.rig.revision {
            self.follow_rig();
        }
        let wanted = Viewed {
            weights: self.scene.weights_revision(),
            rig: self.scene.rig.revision,
            before: self.shows_before.then(|| self.history.state()),
        };
        let switched = self.view_for_other_engine(engine, workers);
        if std::mem::replace(&mut self.viewed, wanted) == wanted && switched.is_none() {
            return;
        }
        let shown = if self.shows_before {
            self.history.before_last_step(&self.scene)
        } else {
            self.scene.clone()
        };
        let last = &self.view.scene.rig;
        let is_rebound = shown.rig.binding != last.binding || !shown.rig.nodes.is_same(&last.nodes);
        if !(shown.rig.surfaces.is_same(&last.surfaces) && shown.rig.parts.is_same(&last.parts)) {
            self.caches.tree = Arc::default();
        }
        self.view = switched.as_deref().unwrap_or(&self.view).followed(&shown);
        if is_rebound {
            self.bind = Arc::new(BindPose::new(&shown.rig));
            self.sides = Sides::new(&shown.rig, &self.bind);
            self.measure();
        }
    }

    fn view_for_other_engine(
        &mut self,
        engine: Engine,
        workers: &Workers,
    ) -> Option<Arc<EngineView>> {
        if self.view.engine == engine {
            self.caches.next_view = Derived::default();
            return None;
        }
        self.caches
            .next_view
            .get(self.soon(workers), "Switching the engine", engine, || {
                let stored = self.view.stored().clone();
                move |_: &Progress| Some(EngineView::new(engine, &stored))
            })
    }

    /// Starts on what the first pick and the first edit of a large mesh would otherwise wait for.
    pub(super) fn prepare(&mut self, workers: &Workers) {
        let (rig, tree) = (self.scene.rig.clone(), self.caches.tree.clone());
        let prepare = move |_: &Progress| {
            Self::tree(&tree, &rig);
            rig.weld();
            Some(())
        };
        self.caches.preparing =
            (!self.is_small()).then(|| workers.spawn_after(LULL, "Indexing the mesh", prepare));
    }

    fn tree<'a>(tree: &'a OnceLock<Arc<TriangleTree>>, rig: &Rig) -> &'a Arc<TriangleTree> {
        tree.get_or_init(|| TriangleTree::new(rig, &Posed::unskinned(rig), |_| true).into())
    }

    /// Whether finding what is under the pointer is cheap enough to do on every frame.
    pub fn can_hover(&self) -> bool {
        self.is_small() || (!self.playback.playing && self.caches.tree.get().is_some())
    }

    pub fn probed(&self, method: Method) -> (Arc<Posed>, Arc<PosedTree>) {
        let posed = self.posed(method);
        (
            posed.clone(),
            self.caches.posed[method as usize]
                .probe(Self::tree(&self.caches.tree, &self.scene.rig), &posed),
        )
    }

    /// [`Cutaway::spares`], with the selected bone if that is `isolated`.
    pub fn is_unhidden(&self, isolated: bool) -> impl Fn(VertexId) -> bool + Sync + use<'_> {
        let (scene, cutaway) = (&self.view.scene, &self.cutaway);
        let bone = self.selection.bone.filter(|_| isolated);
        move |vertex| cutaway.spares(scene, bone, vertex)
    }

    pub fn pick(
        &self,
        method: Method,
        ray: Ray,
        isolated: bool,
        reach: impl Fn(f32) -> f32,
    ) -> Option<Hit> {
        let (posed, probe) = self.probed(method);
        let is_unhidden = self.is_unhidden(isolated);
        let is_shown = |vertex, point| {
            is_unhidden(vertex) && self.cutaway.section.is_none_or(|plane| plane.keeps(point))
        };
        spatial::pick(
            &self.scene.rig,
            (&posed, &probe),
            ray,
            &self.shown_parts(),
            is_shown,
            reach,
        )
    }

    /// Of the chosen clip.
    pub fn frames(&self) -> FrameGrid {
        let (rig, clip) = (&self.scene.rig, self.playback.clip);
        *self.caches.frames.get((rig.revision, clip), || {
            rig.clips
                .get(clip)
                .map_or(FrameGrid::SECONDS, |clip| clip.frames())
        })
    }

    /// The short name of the bone in a slot of this part's skin.
    pub fn slot_name(&self, part: usize, slot: JointSlot) -> String {
        match self
            .scene
            .rig
            .skin_of(part)
            .and_then(|skin| skin.node(slot))
        {
            Some(bone) => self.names.of(bone).to_owned(),
            None => self.scene.rig.joint_label(part, slot),
        }
    }

    /// As the findings see it: without a gesture that is still going on, or compression that a save
    /// took out.
    pub fn diagnosed_scene(&self) -> Scene {
        self.document
            .without_lost_storage(self.history.settled(&self.scene))
    }

    pub fn file(&self) -> OpenFile {
        OpenFile(self.document.clone())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.history.state() != self.saved
    }

    pub fn is_small(&self) -> bool {
        self.vertex_count <= SMALL_VERTEX_COUNT
    }

    pub fn pose(&self) -> Arc<Pose> {
        let (rig, spec) = (&self.view.scene.rig, &self.playback.spec);
        self.caches
            .pose
            .get((spec.clone(), rig.revision, self.view.engine), || {
                self.view.pose(spec.clone())
            })
    }

    /// For each part, whether it is drawn: the user has it switched on, and the file does not hide
    /// it in this pose.
    pub fn shown_parts(&self) -> Arc<[bool]> {
        self.pose()
            .shown_parts(&self.scene.rig, &self.visible)
            .into()
    }

    /// The side of the body that clearly has the most of these vertices.
    pub fn side_of(&self, vertices: impl IntoIterator<Item = VertexId>) -> Option<BodySide> {
        self.sides.side_of_most(
            vertices
                .into_iter()
                .map(|vertex| self.bind.place(&self.scene.rig, vertex)),
        )
    }

    pub fn posed(&self, method: Method) -> Arc<Posed> {
        self.caches.posed[method as usize].posed(&self.view.scene, &self.pose(), method)
    }

    pub fn framing_points(&self, posed: &Posed) -> Vec<Vec3> {
        animation::framing_points(&self.scene, &self.pose(), posed, &self.shown_parts())
    }

    /// On a large mesh it lags behind the pose by a few frames.
    pub fn current_bounds(&self, workers: &Workers, method: Method) -> Option<Bounds> {
        let (pose, visible) = (self.pose(), self.shown_parts());
        let key = CurrentBoundsKey {
            pose: pose.revision,
            view: self.view.revision,
            method,
            visible: visible.clone(),
        };
        let bounds = self.caches.current_bounds.trailing(
            self.soon(workers),
            "Measuring the box",
            key,
            || {
                let scene = self.view.scene.clone();
                move |_: &Progress| Some(Posed::new(&scene, &pose, method).bounds(&visible))
            },
        );
        bounds.map(|bounds| *bounds)
    }

    pub fn bind_bounds(&self) -> Bounds {
        *self
            .caches
            .bind_bounds
            .get((self.history.state(), self.visible.clone()), || {
                Posed::unskinned(&self.scene.rig).bounds(&self.visible)
            })
    }

    pub fn clip_bounds(&self, workers: &Workers, method: Method) -> Option<Bounds> {
        let clip = Some(self.playback.clip).filter(|&clip| clip < self.scene.rig.clips.len())?;
        let key = ClipBoundsKey {
            scene: self.history.state(),
            engine: self.view.engine,
            clip,
            method,
            visible: self.visible.clone(),
        };
        let bounds =
            self.caches
                .clip_bounds
                .get(self.later(workers), "Measuring the clip", key, || {
                    let (view, visible) = (self.view.clone(), self.visible.clone());
                    move |progress: &Progress| {
                        let parts = animation::clip_bounds(
                            &view,
                            clip..clip + 1,
                            method,
                            &visible,
                            progress,
                        )?;
                        Some(parts.into_iter().fold(Bounds::EMPTY, Bounds::union))
                    }
                });
        bounds.map(|bounds| *bounds)
    }

    /// As of the last finished gesture.
    pub fn territories(&self, workers: &Workers) -> Option<Arc<Territories>> {
        let current = self.caches.territories.get(
            self.later(workers).filter(|_| !self.is_small()),
            "Counting",
            self.history.settled(&self.scene).weights_revision(),
            || {
                let scene = self.scene.clone();
                move |_: &Progress| Some(Territories::count(&scene))
            },
        );
        current.or_else(|| self.caches.territories.latest())
    }

    /// The selection as a sheet. After an edit, a large one keeps its columns until it has been
    /// read again.
    pub fn sheet(&self, workers: &Workers) -> Option<Arc<Sheet>> {
        let Selection {
            vertices, revision, ..
        } = &self.selection;
        let workers = self
            .soon(workers)
            .filter(|_| vertices.len() > SMALL_VERTEX_COUNT);
        self.caches.sheet.get(
            workers,
            "Reading the selection",
            (*revision, self.history.state()),
            || {
                let (scene, vertices, revision) = (self.scene.clone(), vertices.clone(), *revision);
                move |_: &Progress| Some((revision, Arc::new(Sheet::new(&scene, &vertices))))
            },
        );
        self.caches
            .sheet
            .latest()
            .filter(|latest| latest.0 == *revision)
            .map(|latest| latest.1.clone())
    }

    /// The order holds still during a gesture, so that a dragged row stays under the pointer.
    pub fn table_rows(&self, workers: &Workers, query: TableQuery) -> Arc<Vec<VertexId>> {
        let Selection { bone, revision, .. } = self.selection;
        let is_sorted = query.sort_by != super::SortBy::Vertex;
        let bone = bone.filter(|_| query.only_bone || is_sorted);
        let follows_weights = bone.is_some() || query.only_bad_sums || is_sorted;
        let key = TableKey {
            weights: follows_weights.then(|| self.history.settled(&self.scene).weights_revision()),
            query,
            bone,
            selection: query.only_selection.then_some(revision),
        };
        let current = self.caches.table.get(
            self.later(workers).filter(|_| !self.is_small()),
            "Sorting",
            key,
            || {
                let (scene, selected) = (self.scene.clone(), self.selection.vertices.clone());
                move |_: &Progress| Some(query.rows(&scene, bone, &selected))
            },
        );
        current
            .or_else(|| self.caches.table.latest())
            .unwrap_or_default()
    }

    /// For work over the whole mesh. On a large one it lets the frame go first, and a next edit
    /// make it needless.
    pub(super) fn later<'w>(&self, workers: &'w Workers) -> Option<(&'w Workers, Duration)> {
        Some((
            workers,
            if self.is_small() {
                Duration::ZERO
            } else {
                LULL
            },
        ))
    }

    /// For work that the user is waiting for: between two frames on a small mesh, and else in the
    /// background.
    pub(super) fn soon<'w>(&self, workers: &'w Workers) -> Option<(&'w Workers, Duration)> {
        (!self.is_small()).then_some((workers, Duration::ZERO))
    }

    pub fn needs_textures(&self) -> bool {
        self.caches.textures_wanted != Some(self.scene.rig.images.revision())
            && !self.scene.rig.images.is_empty()
    }

    pub(super) fn decode_textures(&mut self, workers: &Workers) {
        let images = Some(self.scene.rig.images.revision());
        if std::mem::replace(&mut self.caches.textures_wanted, images) != images {
            let rig = self.scene.rig.clone();
            self.caches.decoding = Some(workers.spawn("Decoding textures", move |_| {
                Some(formats::decode_textures(&rig))
            }));
        }
    }

    pub(super) fn poll_textures(&mut self) {
        if let Some((textures, warnings)) = Job::finish(&mut self.caches.decoding) {
            self.textures = textures;
            self.warnings.extend(warnings);
        }
    }
}
