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
    probe: Option<Arc<PosedTree>>,
}

impl Skinned {
    pub fn posed(&self, scene: &Scene, pose: &Pose, method: Method) -> Arc<Posed> {
        let mut slot = self.0.borrow_mut();
        slot.take_if(|state| state.pose != pose.revision);
        let state = slot.get_or_insert_with(|| State {
            pose: pose.revision,
            scene: scene.clone(),
            posed: Posed::new(scene, pose, method).into(),
            probe: None,
        });
        if !state
            .scene
            .weights
            .iter()
            .zip(&scene.weights)
            .all(|(held, wanted)| Arc::ptr_eq(held, wanted))
        {
            let moved = Arc::make_mut(&mut state.posed).follow(&state.scene, scene, pose, method);
            state
                .probe
                .iter_mut()
                .for_each(|probe| Arc::make_mut(probe).follow(&state.posed, &moved));
            state.scene = scene.clone();
        }
        state.posed.clone()
    }

    /// For `posed`, which must be what the last call to [`Self::posed`] gave.
    pub fn probe(&self, tree: &Arc<TriangleTree>, posed: &Posed) -> Arc<PosedTree> {
        let fit = || Arc::new(PosedTree::new(tree.clone(), posed));
        self.0
            .borrow_mut()
            .as_mut()
            .map_or_else(fit, |state| state.probe.get_or_insert_with(fit).clone())
    }
}
