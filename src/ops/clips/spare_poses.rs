//! Lends pairs of poses to replay a clip in. A new pose costs as much as the whole rig, which may
//! be a crowd.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::animation::{ClipReach, Pose, PoseSource};
use crate::model::Rig;

pub struct SparePoses<'r> {
    rig: &'r Rig,
    at_rest: Mutex<Vec<[Pose; 2]>>,
}

impl<'r> SparePoses<'r> {
    pub fn new(rig: &'r Rig) -> Self {
        Self {
            rig,
            at_rest: Mutex::default(),
        }
    }

    /// `work` gets two poses at rest, and may replay what is `moved` in them.
    pub fn lend<T>(&self, moved: &ClipReach, work: impl FnOnce(&mut [Pose; 2]) -> T) -> T {
        let spare = self.pairs().pop();
        let mut pair =
            spare.unwrap_or_else(|| [PoseSource::Rest; 2].map(|rest| Pose::new(self.rig, rest)));
        let result = work(&mut pair);
        for pose in &mut pair {
            pose.replay(self.rig, moved, PoseSource::Rest);
        }
        self.pairs().push(pair);
        result
    }

    fn pairs(&self) -> MutexGuard<'_, Vec<[Pose; 2]>> {
        self.at_rest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
