//! The mesh as the CPU skins it, for picking and measuring. On a paused pose an edit costs only
//! what it changed.

use std::cell::RefCell;
use std::sync::Arc;

use crate::animation::{Method, Pose, Posed};
use crate::model::{Revision, Scene};
use crate::spatial::{PosedTree, TriangleTree};

#[derive(Default)]
pub struct Skinned(RefCell<Option<State>>);

struct State {
    pose: Revision,
    scene: Scene,
    posed: Arc<Posed>,
    tree: Option<Arc<PosedTree>>,
}

impl Skinned {
    pub fn posed(&self, scene: &Scene, pose: &Pose, method: Method) -> Arc<Posed> {
        let mut slot = self.0.borrow_mut();
        slot.take_if(|state| state.pose != pose.revision);
        let state = slot.get_or_insert_with(|| State {
            pose: pose.revision,
            scene: scene.clone(),
            posed: Posed::new(scene, pose, method).into(),
            tree: None,
        });
        let mut surfaces = state.scene.weights.iter().zip(&scene.weights);
        let has_same_weights = surfaces.all(|(held, wanted)| Arc::ptr_eq(held, wanted));
        if !has_same_weights {
            let moved = Arc::make_mut(&mut state.posed).follow(&state.scene, scene, pose, method);
            if let Some(tree) = &mut state.tree {
                Arc::make_mut(tree).follow(&state.posed, &moved);
            }
            state.scene = scene.clone();
        }
        state.posed.clone()
    }

    /// Fits `tree` to `posed`, which must be what the last call to [`Self::posed`] gave.
    pub fn posed_tree(&self, tree: &Arc<TriangleTree>, posed: &Posed) -> Arc<PosedTree> {
        let fit = || Arc::new(PosedTree::new(tree.clone(), posed));
        match &mut *self.0.borrow_mut() {
            Some(state) => state.tree.get_or_insert_with(fit).clone(),
            None => fit(),
        }
    }
}
