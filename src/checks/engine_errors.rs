//! How far each engine is from the true result.

use rayon::prelude::*;

use super::CheckContext;
use super::causes::engines::engine_refuses;
use super::damage::worst_distance;
use crate::animation::{EngineView, PoseSpec};
use crate::engines::{ENGINES, Engine};
use crate::model::{Scene, VertexId};
use crate::ops::Targets;
use crate::progress::Progress;
use crate::text::{grouped, length_text};

/// As a share of the character's size: an error that can be seen.
const VISIBLE: f32 = 1e-3;

pub struct EngineError {
    /// Those whose weights it reads otherwise.
    pub vertex_count: usize,
    /// Of those, the ones that it does not draw.
    pub lost_count: usize,
    pub metres: f32,
    pub worst: PoseSpec,
    pub too_many_joints: bool,
    pub refuses: bool,
}

impl EngineError {
    pub fn describe(&self) -> String {
        if self.refuses {
            "cannot load it".to_owned()
        } else if self.lost_count > 0 {
            format!("{} not drawn", grouped(self.lost_count))
        } else if self.too_many_joints {
            format!("too many bones; {}", length_text(self.metres))
        } else {
            length_text(self.metres)
        }
    }

    pub fn is_visible(&self, character_size: f32) -> bool {
        self.refuses
            || self.lost_count > 0
            || self.too_many_joints
            || self.metres > VISIBLE * character_size
    }
}

/// In the order of [`ENGINES`]. `None` if cancelled.
pub fn engine_errors(scene: &Scene, progress: &Progress) -> Option<Vec<EngineError>> {
    let as_authored = CheckContext::new(scene, Engine::AS_AUTHORED, progress);
    let truth = EngineView::new(Engine::AS_AUTHORED, scene).scene;
    let all = Targets::everything(scene).vertices;
    let error = |(done, engine): (usize, Engine)| {
        progress.reached(done, ENGINES.len())?;
        let context = CheckContext::new(scene, engine, progress);
        let seen = &context.view().scene;
        let is_lost = |vertex: &VertexId| engine.loses(seen.row(*vertex).used());
        let is_misread = |vertex: &VertexId| {
            is_lost(vertex) || seen.row(*vertex).distance(&truth.row(*vertex)) > 1e-5
        };
        let misread: Vec<VertexId> = all.par_iter().copied().filter(is_misread).collect();
        let scenes = [(seen, context.poses()), (&truth, as_authored.poses())];
        // Its way of playing keys can move any vertex, but a search among all could miss a few
        // misread ones.
        let [by_weights, by_keys] =
            [&misread, &all].map(|vertices| worst_distance(scenes, vertices));
        let (metres, worst) = if by_keys.0 > by_weights.0 {
            by_keys
        } else {
            by_weights
        };
        let is_over = |joints: usize| engine.joints.is_some_and(|limit| joints > limit.most);
        Some(EngineError {
            vertex_count: misread.len(),
            lost_count: misread.iter().filter(|vertex| is_lost(vertex)).count(),
            metres,
            worst,
            too_many_joints: scene
                .rig
                .skins
                .iter()
                .any(|skin| is_over(skin.joints.len())),
            refuses: !engine_refuses::CHECK.run(&context).is_empty(),
        })
    };
    ENGINES.into_iter().enumerate().map(error).collect()
}
