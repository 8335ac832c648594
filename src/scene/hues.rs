use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{NodeId, Scene, VertexId, dominant_bone};

const WHEEL_STEPS: usize = 24;
/// Neighbours this many steps apart are distinct enough; beyond it, variety counts for more.
const FAR_ENOUGH: usize = 5;

/// A colour for each bone from the HSV wheel, chosen so that territories that touch are far apart on
/// it. Chosen once for a file, so that colours hold still while weights are edited.
pub struct Hues {
    /// By node index: the step on the wheel, and how many bones took that step before.
    places: Vec<Option<(usize, usize)>>,
}

impl Hues {
    pub fn assign(scene: &Scene) -> Self {
        let neighbours = neighbours(scene);
        let mut bones: Vec<NodeId> = scene.rig.bones().collect();
        bones.sort_by_key(|bone| std::cmp::Reverse(neighbours[bone.index()].len()));
        let mut places: Vec<Option<(usize, usize)>> = vec![None; scene.rig.nodes.len()];
        let mut uses = [0; WHEEL_STEPS];
        for bone in bones {
            let taken = || neighbours[bone.index()].iter().filter_map(|other| places[other.index()]);
            let clearance =
                |step| taken().map(|(other, _)| steps_apart(step, other)).fold(FAR_ENOUGH, usize::min);
            // A stride coprime to the wheel spreads the first choices all round it.
            let candidates = (0..WHEEL_STEPS).map(|turn| (14 + turn * 11) % WHEEL_STEPS);
            let step = candidates.min_by_key(|&step| (FAR_ENOUGH - clearance(step), uses[step])).unwrap_or(0);
            places[bone.index()] = Some((step, uses[step]));
            uses[step] += 1;
        }
        Self { places }
    }

    /// In sRGB. `None` for a node that is no bone.
    pub fn colour(&self, node: NodeId) -> Option<Vec3> {
        let (step, lap) = self.places[node.index()]?;
        let (saturation, value) = [(0.66, 0.93), (0.76, 0.78), (0.48, 0.98)][lap % 3];
        let sector = step as f32 * 6.0 / WHEEL_STEPS as f32;
        let pure =
            (((Vec3::new(0.0, 4.0, 2.0) + sector) % 6.0 - 3.0).abs() - 1.0).clamp(Vec3::ZERO, Vec3::ONE);
        Some(Vec3::ONE.lerp(pure, saturation) * value)
    }
}

fn steps_apart(a: usize, b: usize) -> usize {
    a.abs_diff(b).min(WHEEL_STEPS - a.abs_diff(b))
}

/// Bones whose territories share an edge, or that are parent and child.
fn neighbours(scene: &Scene) -> Vec<Vec<NodeId>> {
    let rig = &scene.rig;
    let mut pairs = FxHashSet::default();
    let mut link = |a: Option<NodeId>, b: Option<NodeId>| {
        if let (Some(a), Some(b)) = (a, b)
            && a != b
        {
            pairs.extend([(a, b), (b, a)]);
        }
    };
    rig.bones().for_each(|bone| link(Some(bone), rig.parent_bone(bone)));
    for part in (0..rig.parts.len()).filter(|&part| rig.parts[part].skin.is_some()) {
        let owners: Vec<_> = (0..rig.surface_of(part).vertex_count())
            .into_par_iter()
            .with_min_len(8192)
            .map(|index| dominant_bone(scene, VertexId::new(part, index)))
            .collect();
        for triangle in rig.surface_of(part).triangles() {
            let [a, b, c] = triangle.map(|corner| owners[corner as usize]);
            [(a, b), (b, c), (c, a)].into_iter().for_each(|(a, b)| link(a, b));
        }
    }
    let mut lists = vec![Vec::new(); rig.nodes.len()];
    pairs.into_iter().for_each(|(a, b)| lists[a.index()].push(b));
    lists
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::fixtures::tube;

    #[test]
    fn touching_territories_are_far_apart_on_the_wheel() {
        let hues = Hues::assign(&tube(60));
        let steps: Vec<usize> = hues.places.iter().flatten().map(|&(step, _)| step).collect();
        assert_eq!(steps.len(), 60);
        assert!(steps.windows(2).all(|pair| steps_apart(pair[0], pair[1]) >= FAR_ENOUGH), "{steps:?}");
        assert_eq!(steps.iter().collect::<FxHashSet<_>>().len(), WHEEL_STEPS);
    }
}
