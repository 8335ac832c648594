//! The box that holds a character over whole clips.
//!
//! Under linear blending a vertex lies between the places where its joints alone would put it. So a run of
//! vertices whose joints all keep it inside the box so far need not be skinned, and most runs are.

use glam::Vec3;
use rayon::prelude::*;

use super::{Base, Deformer, EngineView, Method, Pose, clip_times};
use crate::scene::{Bounds, JointSlot, Progress, Scene};

const RUN: usize = 128;
const MOST_MOMENTS: usize = 512;

struct Run {
    part: usize,
    vertices: std::ops::Range<usize>,
    /// In mesh space.
    bounds: Bounds,
    joints: Vec<JointSlot>,
    /// The vertices for which the argument fails: those with morphs, odd sums or negative weights.
    irregular: Vec<usize>,
}

impl Run {
    fn new(scene: &Scene, part: usize, start: usize) -> Self {
        let (surface, influences) = (scene.rig.surface_of(part), scene.influences(part));
        let vertices = start..surface.vertex_count().min(start + RUN);
        let bounds = Bounds::of(surface.positions[vertices.clone()].iter().copied());
        let (mut joints, mut irregular) = (Vec::new(), Vec::new());
        for vertex in vertices.clone() {
            let mut is_regular = surface.morphs.of(vertex).is_empty();
            if let Some(skin) = scene.rig.skin_of(part) {
                is_regular &= (influences.total(vertex) - 1.0).abs() < 1e-5;
                for each in influences.slots(vertex).filter(|each| each.weight != 0.0) {
                    is_regular &= each.weight > 0.0 && each.takes_effect(skin.joints.len());
                    if is_regular && !joints.contains(&each.joint) {
                        joints.push(each.joint);
                    }
                }
            }
            irregular.extend((!is_regular).then_some(vertex));
        }
        Self { part, vertices, bounds, joints, irregular }
    }

    fn stays_in(&self, scene: &Scene, pose: &Pose, held: &Bounds) -> bool {
        let (centre, half) = (self.bounds.centre(), (self.bounds.max - self.bounds.min) / 2.0);
        let keeps_inside = |matrix: &glam::Mat4| {
            let reach: Vec3 =
                (matrix.x_axis.abs() * half.x + matrix.y_axis.abs() * half.y + matrix.z_axis.abs() * half.z)
                    .truncate();
            let moved = super::deform::apply(matrix, centre);
            held.contains(&Bounds { min: moved - reach, max: moved + reach })
        };
        let part = scene.rig.parts[self.part];
        part.skin.map_or_else(
            || keeps_inside(&pose.world(part.node)),
            |skin| self.joints.iter().all(|joint| keeps_inside(&pose.palettes[skin][joint.index()])),
        )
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
    let scene = &view.scene;
    let rig = &scene.rig;
    let parts = (0..rig.parts.len()).filter(|&part| visible[part]);
    let starts: Vec<_> = parts
        .flat_map(|part| {
            (0..rig.surface_of(part).vertex_count()).step_by(RUN).map(move |start| (part, start))
        })
        .collect();
    let runs: Vec<Run> = starts.into_par_iter().map(|(part, start)| Run::new(scene, part, start)).collect();
    let grown = |mut held: Vec<Bounds>, &base: &Base| {
        let pose = view.pose(base);
        for run in &runs {
            let deformer = Deformer::new(scene, &pose, run.part, method);
            // An unweighted vertex collapses, which is its own finding and no reason for a larger box.
            let place = |vertex| {
                (scene.rig.parts[run.part].skin.is_none() || scene.influences(run.part).total(vertex) != 0.0)
                    .then(|| deformer.position(vertex))
            };
            let held = &mut held[run.part];
            *held = held.union(match method == Method::Lbs && run.stays_in(scene, &pose, held) {
                true => Bounds::of(run.irregular.iter().copied().filter_map(place)),
                false => Bounds::of(run.vertices.clone().filter_map(place)),
            });
        }
        held
    };
    let joined = |a: Vec<Bounds>, b: Vec<Bounds>| a.into_iter().zip(b).map(|(a, b)| a.union(b)).collect();
    let moments: Vec<Base> = clips
        .flat_map(|clip| {
            clip_times(&rig.clips[clip], MOST_MOMENTS)
                .into_iter()
                .map(move |time_secs| Base::Clip { clip, time_secs })
        })
        .collect();
    // In rounds that each span all the moments, so that the box is nearly final after the first.
    let (mut held, rounds) = (vec![Bounds::EMPTY; rig.parts.len()], moments.len().isqrt() * 2);
    for round in 0..rounds {
        progress.is_wanted()?;
        let some: Vec<&Base> = moments.iter().skip(round).step_by(rounds).collect();
        held = some.into_par_iter().fold(|| held.clone(), grown).reduce(|| held.clone(), joined);
    }
    Some(held)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pose::{Engine, Posed};
    use crate::scene::fixtures::{assert_near, channel, set_row, tube_vertex, tube_with};
    use crate::scene::{Clip, Interpolation, Property};

    fn measured(scene: &Scene) -> Bounds {
        clip_bounds(&EngineView::new(Engine::GLTF, scene), 0..1, Method::Lbs, &[true], &Progress::default())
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
        let bounds = measured(&tube_with(2, |rig| rig.clips.push(Clip::new(0, String::new(), vec![spike]))));
        assert_near(bounds.max, [5.25, 2.0, 0.25]);
        assert_near(bounds.min, [-0.25, 0.0, -0.25]);
    }

    #[test]
    fn skipping_runs_gives_the_box_of_skinning_everything() {
        let turn = channel(
            Property::Rotation,
            Interpolation::Linear,
            &[0.0, 1.0],
            &[0.0, 0.0, 0.0, 1.0, 0.6, 0.0, 0.6, 0.5],
        );
        let mut scene = tube_with(20, |rig| rig.clips.push(Clip::new(0, String::new(), vec![turn])));
        set_row(&mut scene, tube_vertex(30, 2), &[(7, 4.0)]);
        let at = |time_secs| {
            Posed::new(&scene, &Pose::new(&scene.rig, Base::Clip { clip: 0, time_secs }), Method::Lbs)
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
