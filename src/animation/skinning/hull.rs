//! The box that holds a character over whole clips.
//!
//! Under linear blending a vertex lies between the places where its joints alone would put it. So a
//! run of vertices whose joints all keep it inside the box so far need not be skinned, and most
//! runs are.

use std::ops::Range;

use glam::{Mat4, Vec3};
use rayon::prelude::*;

use super::deform::{Deformer, Method};
use crate::animation::{ClipReach, EngineView, Pose, PoseSource, apply, clip_times};
use crate::geometry::Bounds;
use crate::model::{BLOCK_ROWS, JointSlot, PartId, Scene, VertexIndex};
use crate::progress::Progress;

const MOST_MOMENTS: usize = 512;
/// A vertex is regular only if its weights miss a total of 1 by less than this.
const SUM_TOLERANCE: f32 = 1e-5;
/// Each round is split into this many tasks for each thread, since their costs differ.
const TASKS_PER_THREAD: usize = 4;

/// One block of a surface's vertices.
struct Run {
    block: usize,
    /// The range that the block covers in the surface's lists.
    vertices: Range<usize>,
    /// The box round the vertices in mesh space.
    bounds: Bounds,
    joints: Vec<JointSlot>,
    /// The vertices that may leave the space between their joints' results: those with morphs, odd
    /// sums or negative weights.
    irregular: Vec<VertexIndex>,
    /// These vertices collapse, which is a finding of its own and no reason for a larger box.
    unweighted: Vec<VertexIndex>,
}

impl Run {
    fn new(scene: &Scene, part: PartId, block: usize) -> Self {
        let surface = scene.rig.surface_of(part);
        let influences = scene.influences(part);
        let skin = scene.rig.skin_of(part);
        let vertices = block * BLOCK_ROWS..surface.vertex_count().min((block + 1) * BLOCK_ROWS);
        let bounds = Bounds::of(surface.positions[vertices.clone()].iter().copied());
        let mut joints = Vec::new();
        let mut irregular = Vec::new();
        let mut unweighted = Vec::new();
        for vertex in vertices.clone().map(VertexIndex::new) {
            let mut is_regular = surface.morphs.of(vertex).is_empty();
            if let Some(skin) = skin {
                let total = influences.total(vertex);
                if total == 0.0 {
                    unweighted.push(vertex);
                    continue;
                }
                is_regular &= (total - 1.0).abs() < SUM_TOLERANCE;
                for each in influences.slots(vertex).filter(|each| each.weight != 0.0) {
                    is_regular &= each.weight > 0.0 && each.takes_effect(skin.joints.len());
                    if is_regular && !joints.contains(&each.joint) {
                        joints.push(each.joint);
                    }
                }
            }
            if !is_regular {
                irregular.push(vertex);
            }
        }
        Self {
            block,
            vertices,
            bounds,
            joints,
            irregular,
            unweighted,
        }
    }

    fn skinned_bounds(&self, deformer: &Deformer) -> Bounds {
        let positions = &mut [Vec3::ZERO; BLOCK_ROWS][..self.vertices.len()];
        deformer.skin_block(self.block, positions);
        for vertex in &self.unweighted {
            positions[vertex.index() - self.vertices.start] = Vec3::NAN;
        }
        Bounds::of(positions.iter().copied())
    }

    /// Whether the regular vertices are sure to lie inside `outer` in this pose.
    fn stays_in(&self, scene: &Scene, part: PartId, pose: &Pose, outer: &Bounds) -> bool {
        let centre = self.bounds.centre();
        let half = (self.bounds.max - self.bounds.min) / 2.0;
        let keeps_inside = |matrix: &Mat4| {
            let extent: Vec3 = (matrix.x_axis.abs() * half.x
                + matrix.y_axis.abs() * half.y
                + matrix.z_axis.abs() * half.z)
                .truncate();
            let moved = apply(matrix, centre);
            outer.contains(&Bounds {
                min: moved - extent,
                max: moved + extent,
            })
        };
        let part = scene.rig.parts[part];
        match part.skin {
            Some(skin) => self
                .joints
                .iter()
                .all(|joint| keeps_inside(&pose.palettes[skin][joint.index()])),
            None => keeps_inside(&pose.world(part.node)),
        }
    }
}

/// One time in one clip, and what that clip moves.
struct Moment<'a> {
    source: PoseSource,
    reach: &'a ClipReach,
}

struct Hull<'a> {
    view: &'a EngineView,
    method: Method,
    /// The runs of each part. A hidden part has none.
    runs: Vec<Vec<Run>>,
}

impl<'a> Hull<'a> {
    fn new(view: &'a EngineView, method: Method, visible: &[bool]) -> Self {
        let scene = &view.scene;
        let runs_of = |part: PartId| {
            if !visible[part] {
                return Vec::new();
            }
            let blocks = scene
                .rig
                .surface_of(part)
                .vertex_count()
                .div_ceil(BLOCK_ROWS);
            (0..blocks)
                .into_par_iter()
                .map(|block| Run::new(scene, part, block))
                .collect()
        };
        let parts = (0..scene.rig.parts.len()).into_par_iter().map(PartId::new);
        Self {
            view,
            method,
            runs: parts.map(runs_of).collect(),
        }
    }

    /// Grows the box until it holds the part in this pose.
    fn grow(&self, bounds: &mut Bounds, part: PartId, pose: &Pose) {
        let scene = &self.view.scene;
        let deformer = Deformer::new(scene, pose, part, self.method);
        for run in &self.runs[part] {
            let can_skip = self.method == Method::Lbs && run.stays_in(scene, part, pose, bounds);
            let needed = if can_skip {
                Bounds::of(
                    run.irregular
                        .iter()
                        .map(|&vertex| deformer.position(vertex)),
                )
            } else {
                run.skinned_bounds(&deformer)
            };
            *bounds = bounds.union(needed);
        }
    }

    /// A copy of the parts' boxes, grown until they hold these moments. `None` if cancelled.
    fn grown_over(
        &self,
        boxes: &[Bounds],
        moments: &[Moment],
        progress: &Progress,
    ) -> Option<Vec<Bounds>> {
        let rig = &self.view.scene.rig;
        let mut boxes = boxes.to_vec();
        let mut pose = self.view.pose(PoseSource::Rest);
        for in_one_clip in moments.chunk_by(|one, next| std::ptr::eq(one.reach, next.reach)) {
            let reach = in_one_clip[0].reach;
            for moment in in_one_clip {
                progress.is_wanted()?;
                pose.replay(rig, reach, moment.source);
                for &part in &reach.parts {
                    self.grow(&mut boxes[part], part, &pose);
                }
            }
            pose.replay(rig, reach, PoseSource::Rest);
        }
        Some(boxes)
    }
}

/// For each part, the box that holds it at the [`clip_times`] of these clips. `None` if cancelled.
pub fn clip_bounds(
    view: &EngineView,
    clips: Range<usize>,
    method: Method,
    visible: &[bool],
    progress: &Progress,
) -> Option<Vec<Bounds>> {
    let rig = &view.scene.rig;
    let hull = Hull::new(view, method, visible);
    let reaches: Vec<ClipReach> = clips
        .clone()
        .map(|clip| ClipReach::of(rig, &rig.clips[clip]))
        .collect();

    // A part stands at rest all through a clip that does not move it.
    let mut boxes = vec![Bounds::EMPTY; rig.parts.len()];
    let rest = view.pose(PoseSource::Rest);
    boxes.par_iter_mut().enumerate().for_each(|(part, bounds)| {
        let part = PartId::new(part);
        if reaches
            .iter()
            .any(|reach| reach.parts.binary_search(&part).is_err())
        {
            hull.grow(bounds, part, &rest);
        }
    });

    let mut moments = Vec::new();
    for (clip, reach) in clips.zip(&reaches) {
        for time_secs in clip_times(&rig.clips[clip], MOST_MOMENTS) {
            let source = PoseSource::Clip { clip, time_secs };
            moments.push(Moment { source, reach });
        }
    }
    for round in coarse_to_fine(moments) {
        let task_size = round.len() / (TASKS_PER_THREAD * rayon::current_num_threads()) + 1;
        let results: Vec<Vec<Bounds>> = round
            .par_chunks(task_size)
            .map(|moments| hull.grown_over(&boxes, moments, progress))
            .collect::<Option<_>>()?;
        for result in results {
            for (bounds, grown) in boxes.iter_mut().zip(result) {
                *bounds = bounds.union(grown);
            }
        }
    }
    Some(boxes)
}

/// Deals the moments into rounds that each span all of them, twice as densely as the round before,
/// so that the box is soon nearly final.
fn coarse_to_fine<T>(moments: Vec<T>) -> Vec<Vec<T>> {
    let last = (moments.len() / 2).max(1).ilog2();
    let mut rounds: Vec<Vec<T>> = (0..=last).map(|_| Vec::new()).collect();
    for (at, moment) in moments.into_iter().enumerate() {
        rounds[last.saturating_sub(at.trailing_zeros()) as usize].push(moment);
    }
    rounds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::Posed;
    use crate::engines::Engine;
    use crate::model::fixtures::{assert_near, channel, set_row, tube_vertex, tube_with};
    use crate::model::{Channel, Clip, Interpolation, NodeId, Property};

    fn measured(scene: &Scene) -> Bounds {
        clip_bounds(
            &EngineView::new(Engine::GLTF, scene),
            0..1,
            Method::Lbs,
            &[true],
            &Progress::default(),
        )
        .unwrap()[0]
    }

    #[test]
    fn the_clip_box_holds_a_one_key_spike() {
        let values = [0.0, 0.0, 5.0, 0.0, 0.0].map(|x| [x, 1.0, 0.0]);
        let spike = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 3.3, 3.301, 3.302, 10.0],
            values.as_flattened(),
        );
        let bounds = measured(&tube_with(2, |rig| {
            rig.clips.push(Clip::new(0, String::new(), vec![spike]))
        }));
        assert_near(bounds.max, [5.25, 2.0, 0.25]);
        assert_near(bounds.min, [-0.25, 0.0, -0.25]);
    }

    #[test]
    fn replaying_what_a_clip_reaches_gives_the_pose_of_working_out_everything() {
        let slide = |bone| {
            let keys = channel(
                Property::Translation,
                Interpolation::Linear,
                &[0.0, 1.0],
                &[0.0, 1.0, 0.0, 2.0, 3.0, 4.0],
            );
            Clip::new(
                bone,
                String::new(),
                vec![Channel {
                    node: NodeId(bone as u32),
                    ..keys
                }],
            )
        };
        let rig = tube_with(5, |rig| rig.clips.extend([1, 3].map(slide))).rig;
        let mut pose = Pose::new(&rig, PoseSource::Rest);
        for (clip, moved_nodes) in [(0, 4), (1, 2)] {
            let reach = ClipReach::of(&rig, &rig.clips[clip]);
            assert_eq!(reach.nodes.len(), moved_nodes);
            for source in [
                PoseSource::Clip {
                    clip,
                    time_secs: 0.7,
                },
                PoseSource::Clip {
                    clip,
                    time_secs: 0.2,
                },
                PoseSource::Rest,
            ] {
                pose.replay(&rig, &reach, source);
                assert_eq!(pose.palettes, Pose::new(&rig, source).palettes);
            }
        }
    }

    #[test]
    fn skipping_runs_gives_the_box_of_skinning_everything() {
        let turn = channel(
            Property::Rotation,
            Interpolation::Linear,
            &[0.0, 1.0],
            &[0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.6, 0.5],
        );
        let mut scene = tube_with(20, |rig| {
            rig.clips.push(Clip::new(0, String::new(), vec![turn]))
        });
        set_row(&mut scene, tube_vertex(30, 2), &[(7, 4.0)]);
        let at = |time_secs| {
            Posed::new(
                &scene,
                &Pose::new(&scene.rig, PoseSource::Clip { clip: 0, time_secs }),
                Method::Lbs,
            )
            .bounds(&[true])
        };
        assert_eq!(
            measured(&scene),
            clip_times(&scene.rig.clips[0], MOST_MOMENTS)
                .into_iter()
                .map(at)
                .fold(Bounds::EMPTY, Bounds::union)
        );
    }
}
