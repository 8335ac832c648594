//! The worst stretch or collapse of any edge, over a clip.

use rayon::prelude::*;

use crate::animation::{EngineView, PoseSource, Posed, clip_times};
use crate::model::VertexId;
use crate::progress::Progress;

/// On a larger mesh only this many edges are followed: those across which the weights change
/// fastest.
const MOST_EDGES: usize = 6000;
const MOST_MOMENTS: usize = 160;

#[derive(Clone, Copy, Debug)]
pub struct Strain {
    pub time_secs: f32,
    /// An edge's length over its length in the bind shape; the ratio furthest from 1.
    pub ratio: f32,
    pub vertex: VertexId,
}

impl Strain {
    /// As a share of the bind length.
    pub fn change(&self) -> f32 {
        (self.ratio - 1.0).abs()
    }
}

/// `None` if cancelled.
pub fn strain_over_clip(
    view: &EngineView,
    clip: usize,
    progress: &Progress,
) -> Option<Vec<Strain>> {
    let scene = &view.scene;
    let (rig, weld, bind) = (&scene.rig, scene.rig.weld(), Posed::unskinned(&scene.rig));
    // Slivers stretch wildly and show nothing.
    let shortest = bind.bounds(&rig.default_visibility()).diagonal() * 2e-4;
    let steepest_edge = |point| {
        let (from, row) = (weld.vertex(point), scene.row(weld.vertex(point)));
        let edges = weld
            .neighbours(point)
            .iter()
            .map(|&other| weld.vertex(other))
            .map(|to| (to, bind.at(from).distance(bind.at(to))));
        let scored = edges
            .filter(|&(_, length)| length > shortest)
            .map(|(to, length)| {
                (
                    (row.distance(&scene.row(to)) / length).to_bits(),
                    from,
                    to,
                    length.to_bits(),
                )
            });
        scored.max()
    };
    let mut edges: Vec<_> = weld.par_all().filter_map(steepest_edge).collect();
    if edges.len() > MOST_EDGES {
        edges.select_nth_unstable_by(MOST_EDGES, |a, b| b.cmp(a));
        edges.truncate(MOST_EDGES);
    }
    let worst_at = |time_secs| {
        progress.is_wanted()?;
        let pose = view.pose(PoseSource::Clip { clip, time_secs });
        let each = edges.iter().map(|&(_, from, to, length)| Strain {
            time_secs,
            ratio: pose.place(scene, from).distance(pose.place(scene, to)) / f32::from_bits(length),
            vertex: from,
        });
        Some(
            each.filter(|strain| strain.ratio.is_finite())
                .max_by_key(|strain| (strain.change().to_bits(), strain.vertex)),
        )
    };
    let moments: Option<Vec<_>> = clip_times(&rig.clips[clip], MOST_MOMENTS)
        .into_par_iter()
        .map(worst_at)
        .collect();
    Some(moments?.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{channel, tube_with};
    use crate::model::{Clip, Interpolation, Property};

    #[test]
    fn pulling_a_joint_by_the_length_of_its_blend_doubles_the_edges() {
        let pull = channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 1.0],
            &[0.0, 1.0, 0.0, 0.0, 2.0, 0.0],
        );
        let scene = tube_with(2, |rig| {
            rig.clips.push(Clip::new(0, String::new(), vec![pull]))
        });
        let strains = strain_over_clip(
            &EngineView::new(crate::engines::Engine::GLTF, &scene),
            0,
            &Progress::default(),
        )
        .unwrap();
        assert!(
            strains.len() > 10
                && strains
                    .iter()
                    .all(|strain| (strain.ratio - 1.0 - strain.time_secs).abs() < 1e-4)
        );
    }
}
