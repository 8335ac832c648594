//! The box that holds a character over whole clips.
//!
//! Under linear blending a vertex lies between the places where its joints alone would put it. So a
//! run of vertices whose joints all keep it inside the box so far need not be skinned, and most
//! runs are.

use glam::Vec3;
use rayon::prelude::*;

use crate::animation::{ClipReach, Deformer, EngineView, Method, Pose, PoseSource, clip_times};
use crate::geometry::Bounds;
use crate::model::{BLOCK_ROWS, JointSlot, Scene};
use crate::progress::Progress;

const MOST_MOMENTS: usize = 512;

/// One block of a surface's vertices.
struct Run {
    block: usize,
    vertices: std::ops::Range<usize>,
    /// In mesh space.
    bounds: Bounds,
    joints: Vec<JointSlot>,
    /// The vertices for which the argument fails: those with morphs, odd sums or negative weights.
    irregular: Vec<usize>,
    /// They collapse, which is its own finding and no reason for a larger box.
    unweighted: Vec<usize>,
}

impl Run {
    fn new(scene: &Scene, part: usize, block: usize) -> Self {
        let (surface, influences) = (scene.rig.surface_of(part), scene.influences(part));
        let vertices = block * BLOCK_ROWS..surface.vertex_count().min((block + 1) * BLOCK_ROWS);
        let bounds = Bounds::of(surface.positions[vertices.clone()].iter().copied());
        let (mut joints, mut irregular, mut unweighted) = (Vec::new(), Vec::new(), Vec::new());
        let skin = scene.rig.skin_of(part);
        for vertex in vertices.clone() {
            let mut is_regular = surface.morphs.of(vertex).is_empty();
            if let Some(skin) = skin {
                let total = influences.total(vertex);
                if total == 0.0 {
                    unweighted.push(vertex);
                    continue;
                }
                is_regular &= (total - 1.0).abs() < 1e-5;
                for each in influences.slots(vertex).filter(|each| each.weight != 0.0) {
                    is_regular &= each.weight > 0.0 && each.takes_effect(skin.joints.len());
                    if is_regular && !joints.contains(&each.joint) {
                        joints.push(each.joint);
                    }
                }
            }
            irregular.extend((!is_regular).then_some(vertex));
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
        let places = &mut [Vec3::ZERO; BLOCK_ROWS][..self.vertices.len()];
        deformer.skin_block(self.block, places);
        for vertex in &self.unweighted {
            places[vertex - self.vertices.start] = Vec3::NAN;
        }
        Bounds::of(places.iter().copied())
    }

    fn stays_in(&self, scene: &Scene, part: usize, pose: &Pose, held: &Bounds) -> bool {
        let (centre, half) = (
            self.bounds.centre(),
            (self.bounds.max - self.bounds.min) / 2.0,
        );
        let keeps_inside = |matrix: &glam::Mat4| {
            let reach: Vec3 = (matrix.x_axis.abs() * half.x
                + matrix.y_axis.abs() * half.y
                + matrix.z_axis.abs() * half.z)
                .truncate();
            let moved = super::deform::apply(matrix, centre);
            held.contains(&Bounds {
                min: moved - reach,
                max: moved + reach,
            })
        };
        let part = scene.rig.parts[part];
        part.skin.map_or_else(
            || keeps_inside(&pose.world(part.node)),
            |skin| {
                self.joints
                    .iter()
                    .all(|joint| keeps_inside(&pose.palettes[skin][joint.index()]))
            },
        )
    }
}

struct Hull<'a> {
    scene: &'a Scene,
    method: Method,
    /// By part, and none for a hidden one.
    runs: Vec<Vec<Run>>,
}

impl<'a> Hull<'a> {
    fn new(scene: &'a Scene, method: Method, visible: &[bool]) -> Self {
        let runs_of = |part: usize| {
            let blocks = if visible[part] {
                scene
                    .rig
                    .surface_of(part)
                    .vertex_count()
                    .div_ceil(BLOCK_ROWS)
            } else {
                0
            };
            (0..blocks)
                .into_par_iter()
                .map(|block| Run::new(scene, part, block))
                .collect()
        };
        Self {
            scene,
            method,
            runs: (0..scene.rig.parts.len())
                .into_par_iter()
                .map(runs_of)
                .collect(),
        }
    }

    /// Until the box holds the part in this pose.
    fn grow(&self, held: &mut Bounds, part: usize, pose: &Pose) {
        let deformer = Deformer::new(self.scene, pose, part, self.method);
        for run in &self.runs[part] {
            *held = held.union(
                match self.method == Method::Lbs && run.stays_in(self.scene, part, pose, held) {
                    true => Bounds::of(
                        run.irregular
                            .iter()
                            .map(|&vertex| deformer.position(vertex)),
                    ),
                    false => run.skinned_bounds(&deformer),
                },
            );
        }
    }
}

/// For each part, measured at the times of [`clip_times`]. `None` if cancelled.
pub fn clip_bounds(
    view: &EngineView,
    clips: std::ops::Range<usize>,
    method: Method,
    visible: &[bool],
    progress: &Progress,
) -> Option<Vec<Bounds>> {
    let rig = &view.scene.rig;
    let hull = Hull::new(&view.scene, method, visible);
    let reaches: Vec<ClipReach> = clips
        .clone()
        .map(|clip| ClipReach::of(rig, &rig.clips[clip]))
        .collect();
    let mut held = vec![Bounds::EMPTY; rig.parts.len()];
    let rest = view.pose(PoseSource::Rest);
    held.par_iter_mut().enumerate().for_each(|(part, held)| {
        if reaches
            .iter()
            .any(|reach| reach.parts.binary_search(&part).is_err())
        {
            hull.grow(held, part, &rest);
        }
    });

    let moments_of = |(clip, reach)| {
        let times = clip_times(&rig.clips[clip], MOST_MOMENTS);
        times
            .into_iter()
            .map(move |time_secs| (PoseSource::Clip { clip, time_secs }, reach))
    };
    let moments: Vec<(PoseSource, &ClipReach)> = clips.zip(&reaches).flat_map(moments_of).collect();
    for round in coarse_to_fine(moments) {
        let grown_over = |moments: &[(PoseSource, &ClipReach)]| {
            let (mut held, mut pose) = (held.clone(), view.pose(PoseSource::Rest));
            for in_one_clip in moments.chunk_by(|one, next| std::ptr::eq(one.1, next.1)) {
                for &(base, reach) in in_one_clip {
                    progress.is_wanted()?;
                    pose.replay(rig, reach, base);
                    reach
                        .parts
                        .iter()
                        .for_each(|&part| hull.grow(&mut held[part], part, &pose));
                }
                pose.replay(rig, in_one_clip[0].1, PoseSource::Rest);
            }
            Some(held)
        };
        let share = round.len() / (4 * rayon::current_num_threads()) + 1;
        let grown: Vec<Vec<Bounds>> = round
            .par_chunks(share)
            .map(grown_over)
            .collect::<Option<_>>()?;
        for (part, held) in held.iter_mut().enumerate() {
            *held = grown
                .iter()
                .fold(*held, |held, grown| held.union(grown[part]));
        }
    }
    Some(held)
}

/// In rounds that each span all the moments, twice as densely as the last, so that the box is soon
/// nearly final.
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
    use crate::model::{Clip, Interpolation, Property};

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
                vec![crate::model::Channel {
                    node: crate::model::NodeId(bone as u32),
                    ..keys
                }],
            )
        };
        let rig = tube_with(5, |rig| rig.clips.extend([1, 3].map(slide))).rig;
        let mut pose = Pose::new(&rig, PoseSource::Rest);
        for (clip, moved_nodes) in [(0, 4), (1, 2)] {
            let reach = ClipReach::of(&rig, &rig.clips[clip]);
            assert_eq!(reach.nodes.len(), moved_nodes);
            for base in [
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
                pose.replay(&rig, &reach, base);
                assert_eq!(pose.palettes, Pose::new(&rig, base).palettes);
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
