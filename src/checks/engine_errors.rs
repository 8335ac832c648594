//! Measures how far each engine is from the true result.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::CheckContext;
use super::causes::engines::engine_refuses;
use super::damage::worst_distance;
use crate::animation::PoseSpec;
use crate::engines::{ENGINES, Engine};
use crate::model::{Scene, Skin, VertexId};
use crate::ops::Targets;
use crate::progress::Progress;
use crate::text::{grouped, length_text};

/// An error of over this share of the character's size can be seen.
const VISIBLE_DISTANCE: f32 = 1e-3;
/// An engine misreads a vertex if the weights that it uses differ from the true ones by more.
const MISREAD_WEIGHT: f32 = 1e-5;
/// Playing keys another way moves neighbours alike, so an even sample of this many shows it.
const MOST_PLAYED_VERTICES: usize = 200_000;

pub struct EngineError {
    /// The number of vertices whose weights the engine misreads.
    pub vertex_count: usize,
    /// How many of those it does not draw.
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
            || self.metres > VISIBLE_DISTANCE * character_size
    }
}

/// The error of each of [`ENGINES`], in that order. It returns `None` if cancelled.
pub fn engine_errors(scene: &Scene, progress: &Progress) -> Option<Vec<EngineError>> {
    let authored_context = CheckContext::new(scene, Engine::AS_AUTHORED, progress);
    let all_vertices = Targets::everything(scene).vertices;
    let mut errors = Vec::new();
    for (done, engine) in ENGINES.into_iter().enumerate() {
        progress.reached(done, ENGINES.len())?;
        let engine_context = CheckContext::new(scene, engine, progress);
        errors.push(error_of(&engine_context, &authored_context, &all_vertices));
    }
    Some(errors)
}

fn error_of(
    engine_context: &CheckContext,
    authored_context: &CheckContext,
    all_vertices: &[VertexId],
) -> EngineError {
    let engine = engine_context.engine;
    let seen = &engine_context.view().scene;
    let truth = &authored_context.view().scene;
    let is_lost = |vertex: &VertexId| engine.loses(seen.row(*vertex).used());
    let is_misread = |vertex: &VertexId| {
        is_lost(vertex) || seen.row(*vertex).distance(&truth.row(*vertex)) > MISREAD_WEIGHT
    };
    // The instances of a mesh share its weights, so the first stands for all.
    let rig = engine_context.rig;
    let mut by_surface = FxHashMap::default();
    let mut misread = Vec::new();
    for of_part in all_vertices.chunk_by(|a, b| a.part() == b.part()) {
        let part = of_part[0].part();
        let first: &Vec<VertexId> = by_surface
            .entry(rig.parts[part].surface)
            .or_insert_with(|| of_part.par_iter().copied().filter(is_misread).collect());
        misread.extend(
            first
                .iter()
                .map(|vertex| VertexId::new(part, vertex.in_surface())),
        );
    }
    let scenes = [
        (seen, engine_context.poses()),
        (truth, authored_context.poses()),
    ];
    // Its way of playing keys can move any vertex, but a search among all could miss a few
    // misread ones.
    let step = all_vertices.len() / MOST_PLAYED_VERTICES + 1;
    let played: Vec<VertexId> = all_vertices.iter().copied().step_by(step).collect();
    let worst = worst_distance(scenes, &misread).max(worst_distance(scenes, &played));
    let has_too_many_joints = |skin: &Skin| {
        engine
            .joints
            .is_some_and(|limit| skin.joints.len() > limit.most)
    };
    EngineError {
        vertex_count: misread.len(),
        lost_count: misread.iter().filter(|vertex| is_lost(vertex)).count(),
        metres: worst.metres,
        worst: worst.pose,
        too_many_joints: engine_context.rig.skins.iter().any(has_too_many_joints),
        refuses: !engine_refuses::CHECK.run(engine_context).is_empty(),
    }
}
