//! Gives each bone a colour that its neighbours do not have.

use glam::{Mat4, Vec3};

use crate::model::{NodeId, Rig};

const WHEEL_STEPS: usize = 24;
/// Neighbours this many steps apart are distinct enough; beyond it, variety counts for more.
const FAR_ENOUGH: usize = 5;
/// Steps are tried from this one on, by a stride that is coprime to the wheel. That spreads the
/// first choices all round it.
const FIRST_STEP: usize = 14;
const STRIDE: usize = 11;
/// The saturations and values that bones on the same step take in turn.
const SHADES: [(f32, f32); 3] = [(0.66, 0.93), (0.76, 0.78), (0.48, 0.98)];

/// A bone's place on the colour wheel.
#[derive(Clone, Copy)]
struct WheelPlace {
    step: usize,
    /// How many bones took the same step before this one.
    lap: usize,
}

/// A colour for each bone from the HSV wheel, chosen so that bones whose territories may touch are
/// far apart on it. Only the skeleton decides, so that a bone keeps its colour through edits,
/// saving and reopening.
pub struct Hues {
    /// For each node, its place if it is a bone.
    places: Vec<Option<WheelPlace>>,
}

impl Hues {
    pub fn assign(rig: &Rig) -> Self {
        let neighbours = Neighbours::of(rig);
        let mut places: Vec<Option<WheelPlace>> = vec![None; rig.nodes.len()];
        let mut uses = [0; WHEEL_STEPS];
        for bone in rig.bones() {
            let taken: Vec<(usize, usize)> = neighbours
                .earlier_than(rig, bone)
                .filter_map(|(other, importance)| Some((places[other.index()]?.step, importance)))
                .collect();
            let crowding = |step| -> usize {
                let shortfall = |other| FAR_ENOUGH.saturating_sub(steps_apart(step, other));
                taken
                    .iter()
                    .map(|&(other, importance)| importance * shortfall(other).pow(2))
                    .sum()
            };
            let candidates =
                (0..WHEEL_STEPS).map(|turn| (FIRST_STEP + turn * STRIDE) % WHEEL_STEPS);
            let step = candidates
                .min_by_key(|&step| (crowding(step), uses[step]))
                .unwrap_or(0);
            places[bone.index()] = Some(WheelPlace {
                step,
                lap: uses[step],
            });
            uses[step] += 1;
        }
        Self { places }
    }

    /// A bone's colour in sRGB. `None` for a node that is no bone.
    pub fn colour(&self, node: NodeId) -> Option<Vec3> {
        let WheelPlace { step, lap } = self.places[node.index()]?;
        let (saturation, value) = SHADES[lap % SHADES.len()];
        // This is the usual conversion from HSV to RGB.
        let sector = step as f32 * 6.0 / WHEEL_STEPS as f32;
        let pure = (((Vec3::new(0.0, 4.0, 2.0) + sector) % 6.0 - 3.0).abs() - 1.0)
            .clamp(Vec3::ZERO, Vec3::ONE);
        Some(Vec3::ONE.lerp(pure, saturation) * value)
    }
}

fn steps_apart(a: usize, b: usize) -> usize {
    a.abs_diff(b).min(WHEEL_STEPS - a.abs_diff(b))
}

/// Which bones are likely to share skin.
struct Neighbours {
    /// The bones, parents first, each with its middle at rest.
    bones: Vec<(NodeId, Vec3)>,
    /// For each node that is a bone, its place in `bones`.
    places: Vec<usize>,
}

impl Neighbours {
    fn of(rig: &Rig) -> Self {
        let mut world_from_node = vec![Mat4::IDENTITY; rig.nodes.len()];
        for &node in rig.nodes.parents_first() {
            let above = rig.nodes[node]
                .parent
                .map_or(Mat4::IDENTITY, |parent| world_from_node[parent.index()]);
            world_from_node[node.index()] = above * rig.nodes[node].rest.parent_from_node();
        }
        let origin = |node: NodeId| world_from_node[node.index()].w_axis.truncate();
        let middle = |bone: NodeId| {
            origin(bone).midpoint(origin(*rig.nodes.children(bone).first().unwrap_or(&bone)))
        };
        let bones: Vec<_> = rig.bones().map(|bone| (bone, middle(bone))).collect();
        let mut places = vec![0; rig.nodes.len()];
        for (place, (bone, _)) in bones.iter().enumerate() {
            places[bone.index()] = place;
        }
        Self { bones, places }
    }

    /// The bone's parent, its grandparent and the nearest of the bones before it, each with how
    /// much it matters that their hues differ.
    fn earlier_than(&self, rig: &Rig, bone: NodeId) -> impl Iterator<Item = (NodeId, usize)> {
        const PARENT_IMPORTANCE: usize = 1000;
        const GRANDPARENT_IMPORTANCE: usize = 4;
        const NEAREST_IMPORTANCES: [usize; 5] = [8, 6, 4, 2, 1];
        /// In a crowd, the bones further back in the list belong to other characters.
        const LOOKBACK: usize = 256;
        let place = self.places[bone.index()];
        let mut earlier = self.bones[place.saturating_sub(LOOKBACK)..place].to_vec();
        earlier.sort_by_key(|(_, middle)| middle.distance_squared(self.bones[place].1).to_bits());
        let parent = rig.parent_bone(bone);
        let grandparent = parent.and_then(|parent| rig.parent_bone(parent));
        let above = parent
            .map(|parent| (parent, PARENT_IMPORTANCE))
            .into_iter()
            .chain(grandparent.map(|above| (above, GRANDPARENT_IMPORTANCE)));
        above.chain(
            earlier
                .into_iter()
                .map(|(other, _)| other)
                .zip(NEAREST_IMPORTANCES),
        )
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;
    use crate::model::fixtures::tube;

    #[test]
    #[ignore = "needs the corpus"]
    fn on_real_characters_nine_in_ten_border_edges_lie_between_hues_45_degrees_apart() {
        let mut apart = 0;
        let mut all = 0;
        for path in crate::formats::tests::corpus::models("characters") {
            let scene = crate::formats::open(&path).unwrap().scene;
            let hues = Hues::assign(&scene.rig);
            let weld = scene.rig.weld();
            let bone = |point| crate::model::dominant_bone(&scene, weld.vertex(point));
            let step = |bone: NodeId| hues.places[bone.index()].unwrap().step;
            for (a, b) in weld.all().flat_map(|point| {
                weld.neighbours(point)
                    .iter()
                    .filter_map(move |&other| bone(point).zip(bone(other)))
            }) {
                all += usize::from(a != b);
                apart += usize::from(steps_apart(step(a), step(b)) >= 3);
            }
        }
        assert!(apart * 10 >= all * 9, "{apart} of {all}");
    }

    #[test]
    fn touching_territories_are_far_apart_on_the_wheel() {
        let hues = Hues::assign(&tube(60).rig);
        let steps: Vec<usize> = hues
            .places
            .iter()
            .flatten()
            .map(|place| place.step)
            .collect();
        assert_eq!(steps.len(), 60);
        assert!(
            steps
                .windows(2)
                .all(|pair| steps_apart(pair[0], pair[1]) >= FAR_ENOUGH),
            "{steps:?}"
        );
        assert_eq!(steps.iter().collect::<FxHashSet<_>>().len(), WHEEL_STEPS);
    }
}
