//! The worst stretch or collapse of any edge, over a clip.

use rayon::prelude::*;

use crate::animation::{EngineView, PoseSource, Posed, clip_times};
use crate::model::{Point, Scene, VertexId};
use crate::progress::Progress;

/// On a larger mesh only this many edges are followed: those across which the weights change
/// fastest.
const MOST_EDGES: usize = 6000;
const MOST_MOMENTS: usize = 160;
/// Edges shorter than this share of the character's size are slivers, which stretch wildly and show
/// nothing.
const SHORTEST_EDGE: f32 = 2e-4;

#[derive(Clone, Copy, Debug)]
pub struct Strain {
    pub time_secs: f32,
    /// An edge's length over its length in the bind shape, for the edge on which that is furthest
    /// from 1.
    pub ratio: f32,
    pub vertex: VertexId,
}

impl Strain {
    /// How much the edge stretches or shrinks, as a share of its bind length.
    pub fn change(&self) -> f32 {
        (self.ratio - 1.0).abs()
    }
}

/// An edge of the bind shape. Edges sort by their steepness. The floats are held as bits, which for
/// floats that are not negative sort as the floats do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    /// How fast the weights change along the edge.
    steepness_bits: u32,
    from: VertexId,
    to: VertexId,
    length_bits: u32,
}

/// The steepest edge of each point, or the steepest [`MOST_EDGES`] of those.
fn steepest_edges(scene: &Scene) -> Vec<Edge> {
    let weld = scene.rig.weld();
    let bind = Posed::unskinned(&scene.rig);
    let shortest = bind.bounds(&scene.rig.default_visibility()).diagonal() * SHORTEST_EDGE;
    let steepest_edge = |point: Point| {
        let from = weld.vertex(point);
        let row = scene.row(from);
        let edges = weld.neighbours(point).iter().filter_map(|&other| {
            let to = weld.vertex(other);
            let length = bind.at(from).distance(bind.at(to));
            (length > shortest).then(|| Edge {
                steepness_bits: (row.distance(&scene.row(to)) / length).to_bits(),
                from,
                to,
                length_bits: length.to_bits(),
            })
        });
        edges.max()
    };
    let mut edges: Vec<Edge> = weld.par_all().filter_map(steepest_edge).collect();
    if edges.len() > MOST_EDGES {
        edges.select_nth_unstable_by(MOST_EDGES, |a, b| b.cmp(a));
        edges.truncate(MOST_EDGES);
    }
    edges
}

/// The worst strain at each moment of a clip. `None` if cancelled.
pub fn strain_over_clip(
    view: &EngineView,
    clip: usize,
    progress: &Progress,
) -> Option<Vec<Strain>> {
    let scene = &view.scene;
    let edges = steepest_edges(scene);
    let worst_at = |time_secs| {
        progress.is_wanted()?;
        let pose = view.pose(PoseSource::Clip { clip, time_secs });
        let strains = edges.iter().map(|edge| {
            let length = pose
                .place(scene, edge.from)
                .distance(pose.place(scene, edge.to));
            Strain {
                time_secs,
                ratio: length / f32::from_bits(edge.length_bits),
                vertex: edge.from,
            }
        });
        Some(
            strains
                .filter(|strain| strain.ratio.is_finite())
                .max_by_key(|strain| (strain.change().to_bits(), strain.vertex)),
        )
    };
    let moments: Option<Vec<_>> = clip_times(&scene.rig.clips[clip], MOST_MOMENTS)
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
