//! Finds what lies under the pointer.

use std::sync::{Arc, OnceLock};

use super::{Character, DEBOUNCE};
use crate::animation::{Method, Posed};
use crate::editor::background::job::{Job, Workers};
use crate::model::{Rig, VertexId};
use crate::progress::Progress;
use crate::spatial;
use crate::spatial::{Hit, PosedTree, Ray, TriangleTree};

/// The tree of the unposed triangles, which is refitted to each pose.
#[derive(Default)]
pub(super) struct PickIndex {
    tree: Arc<OnceLock<Arc<TriangleTree>>>,
    /// The job that builds the tree ahead of the first pick. Dropping it would cancel it.
    building: Option<Job<()>>,
}

impl PickIndex {
    pub fn forget_tree(&mut self) {
        self.tree = Arc::default();
    }
}

fn get_or_build<'a>(tree: &'a OnceLock<Arc<TriangleTree>>, rig: &Rig) -> &'a Arc<TriangleTree> {
    tree.get_or_init(|| TriangleTree::new(rig, &Posed::unskinned(rig), |_| true).into())
}

impl Character {
    /// Starts on what the first pick and the first edit of a large mesh would otherwise wait for.
    pub(in crate::editor) fn prepare(&mut self, workers: &Workers) {
        if self.is_small() {
            return;
        }
        let rig = self.scene.rig.clone();
        let index = &mut self.derived.caches.pick_index;
        let tree = index.tree.clone();
        let build = move |_: &Progress| {
            get_or_build(&tree, &rig);
            rig.weld();
            Some(())
        };
        index.building = Some(workers.spawn_after(DEBOUNCE, "Indexing the mesh", build));
    }

    /// Whether finding what is under the pointer is cheap enough to do on every frame.
    pub fn can_hover(&self) -> bool {
        let has_tree = self.derived.caches.pick_index.tree.get().is_some();
        self.is_small() || (has_tree && !self.view.playback.playing)
    }

    /// The posed vertices, and the tree of their triangles.
    pub fn probed(&self, method: Method) -> (Arc<Posed>, Arc<PosedTree>) {
        let caches = &self.derived.caches;
        let posed = self.posed(method);
        let tree = get_or_build(&caches.pick_index.tree, &self.scene.rig);
        let posed_tree = caches.skinned[method as usize].posed_tree(tree, &posed);
        (posed, posed_tree)
    }

    /// Tells whether a vertex is drawn, wherever it lies. If `isolated`, only those that the
    /// selected bone moves are.
    pub fn is_unhidden(&self, isolated: bool) -> impl Fn(VertexId) -> bool + Sync + use<'_> {
        let scene = &self.derived.engine_view.scene;
        let cutaway = &self.view.cutaway;
        let bone = if isolated {
            self.view.selection.bone
        } else {
            None
        };
        move |vertex| cutaway.spares(scene, bone, vertex)
    }

    /// What a ray hits of all that is drawn. Points and lines are hit within `tolerance(distance)`
    /// of the ray.
    pub fn pick(
        &self,
        method: Method,
        ray: Ray,
        isolated: bool,
        tolerance: impl Fn(f32) -> f32,
    ) -> Option<Hit> {
        let (posed, posed_tree) = self.probed(method);
        let is_unhidden = self.is_unhidden(isolated);
        let section = self.view.cutaway.section;
        let is_shown =
            |vertex, point| is_unhidden(vertex) && section.is_none_or(|plane| plane.keeps(point));
        spatial::pick(
            &self.scene.rig,
            (&posed, &posed_tree),
            ray,
            &self.shown_parts(),
            is_shown,
            tolerance,
        )
    }
}
