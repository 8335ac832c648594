//! Paints weights on the posed mesh with a brush.

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::adjust::adjusted;
use super::{Adjust, Rules, Symmetry, Targets, smooth};
use crate::animation::Posed;
use crate::model::{NodeId, Point, Scene, VertexId, Weld, sorted_set};
use crate::spatial::PosedTree;

/// A smaller factor is inverted as if it were this one, since 0 has no inverse.
const LEAST_INVERTED_FACTOR: f32 = 0.1;
/// Smoothing is this many times as strong as the brush is set, so that middling strengths reach a
/// full round at the centre.
const SMOOTHING_GAIN: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BrushKind {
    Add,
    Subtract,
    Replace,
    Scale,
    Smooth,
    Sharpen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Falloff {
    Smooth,
    Linear,
    Constant,
}

impl Falloff {
    /// The brush's effect, from 0 to 1, at this share of its radius from the centre.
    pub fn at(self, share: f32) -> f32 {
        let left = (1.0 - share).clamp(0.0, 1.0);
        match self {
            Self::Smooth => left * left * (3.0 - 2.0 * left),
            Self::Linear => left,
            Self::Constant => f32::from(share <= 1.0),
        }
    }
}

/// Which of the vertices within its radius a brush paints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BrushExtent {
    /// Only what edges connect to the middle of the brush, so that a finger is painted without the
    /// next.
    Surface,
    /// Everything inside the sphere.
    Volume,
}

/// The brush's settings. The preferences store them under their serde names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Brush {
    pub kind: BrushKind,
    pub strength: f32,
    /// What `Replace` paints.
    pub weight: f32,
    /// What `Scale` multiplies by.
    pub factor: f32,
    pub falloff: Falloff,
    #[serde(rename = "reach")]
    pub extent: BrushExtent,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            kind: BrushKind::Add,
            strength: 0.3,
            weight: 1.0,
            factor: 0.5,
            falloff: Falloff::Smooth,
            extent: BrushExtent::Surface,
        }
    }
}

impl Brush {
    /// The brush that has the opposite effect.
    pub fn inverted(self) -> Self {
        match self.kind {
            BrushKind::Add => Self {
                kind: BrushKind::Subtract,
                ..self
            },
            BrushKind::Subtract => Self {
                kind: BrushKind::Add,
                ..self
            },
            BrushKind::Replace => Self {
                weight: 1.0 - self.weight,
                ..self
            },
            BrushKind::Scale => Self {
                factor: self.factor.max(LEAST_INVERTED_FACTOR).recip(),
                ..self
            },
            BrushKind::Smooth => Self {
                kind: BrushKind::Sharpen,
                ..self
            },
            BrushKind::Sharpen => Self {
                kind: BrushKind::Smooth,
                ..self
            },
        }
    }

    /// What it does to a bone's weight at full strength. `None` for the brushes that work on all
    /// bones at once.
    pub fn adjust(&self) -> Option<Adjust> {
        match self.kind {
            BrushKind::Add => Some(Adjust::Add(1.0)),
            BrushKind::Subtract => Some(Adjust::Add(-1.0)),
            BrushKind::Replace => Some(Adjust::Set(self.weight)),
            BrushKind::Scale => Some(Adjust::Scale(self.factor)),
            BrushKind::Smooth | BrushKind::Sharpen => None,
        }
    }
}

/// One touch of the brush.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dab {
    /// A corner of the triangle under the middle.
    pub vertex: VertexId,
    pub centre: Vec3,
    pub radius: f32,
}

impl Dab {
    /// How much the brush covers each vertex on its own side and, with a symmetry, on the other.
    pub fn footprints(
        &self,
        weld: &Weld,
        (posed, tree): (&Posed, &PosedTree),
        brush: &Brush,
        symmetry: Option<&Symmetry>,
    ) -> [Vec<(VertexId, f32)>; 2] {
        let cover = |vertex: VertexId| {
            brush
                .falloff
                .at(posed.at(vertex).distance(self.centre) / self.radius)
        };
        let points = match brush.extent {
            BrushExtent::Surface => weld.flood(weld.point(self.vertex).as_slice(), |point| {
                cover(weld.vertex(point)) > 0.0
            }),
            BrushExtent::Volume => weld.points_of(&tree.within(posed, self.centre, self.radius)),
        };
        let near: FxHashMap<Point, f32> = points
            .iter()
            .map(|&point| (point, cover(weld.vertex(point))))
            .collect();
        let far = match symmetry {
            Some(symmetry) => mirrored_footprint(weld, symmetry, &points, &near),
            None => Vec::new(),
        };
        [on_all_copies(weld, near), on_all_copies(weld, far)]
    }
}

/// The cover of the points across from the `near_points`, which have the `near_covers`. Each far
/// point asks what lies across from it, so a side with more vertices gets no holes.
fn mirrored_footprint(
    weld: &Weld,
    symmetry: &Symmetry,
    near_points: &[Point],
    near_covers: &FxHashMap<Point, f32>,
) -> Vec<(Point, f32)> {
    let across = |point| weld.point(symmetry.opposite(weld.vertex(point))?);
    let cover = |point| {
        across(point)
            .and_then(|source| near_covers.get(&source).copied())
            .unwrap_or(0.0)
    };
    let seeds: Vec<Point> = near_points
        .iter()
        .filter_map(|&point| across(point))
        .collect();
    weld.flood(&seeds, |point| cover(point) > 0.0)
        .into_iter()
        .map(|point| (point, cover(point)))
        .collect()
}

/// Gives the cover of each welded point to all of its vertices.
fn on_all_copies(
    weld: &Weld,
    covers: impl IntoIterator<Item = (Point, f32)>,
) -> Vec<(VertexId, f32)> {
    covers
        .into_iter()
        .flat_map(|(point, cover)| weld.copies(point).iter().map(move |&copy| (copy, cover)))
        .collect()
}

/// Within one stroke, paint does not build up: a vertex keeps the most that any dab gave it. So a
/// stroke is even however its dabs fall. Smoothing does build up, as rubbing does.
pub struct Stroke {
    start: Scene,
    /// The greatest cover that each vertex has had from the near and from the far side.
    covered: FxHashMap<VertexId, [f32; 2]>,
}

impl Stroke {
    pub fn new(scene: &Scene) -> Self {
        Self {
            start: scene.clone(),
            covered: FxHashMap::default(),
        }
    }

    /// Adds one dab. The first of the `bones` is painted on the near side, and the second on the
    /// far side.
    pub fn paint(
        &mut self,
        scene: &Scene,
        rules: &Rules,
        brush: &Brush,
        bones: Option<[NodeId; 2]>,
        footprints: [Vec<(VertexId, f32)>; 2],
    ) -> Scene {
        let Some(how) = brush.adjust() else {
            return smooth_under(scene, rules, brush, footprints);
        };
        let Some(bones) = bones else {
            return scene.clone();
        };
        let touched = self.raise_cover(footprints, bones[0] == bones[1]);
        let slots = bones.map(|bone| scene.rig.slots_of(bone));
        scene.with_rows(&touched, |_, vertex| {
            let sides = slots
                .iter()
                .zip(self.covered[&vertex])
                .filter(|&(_, cover)| cover > 0.0);
            let joints: SmallVec<[_; 2]> = sides
                .filter_map(|(slots, cover)| Some((slots[vertex.part()]?, cover * brush.strength)))
                .collect();
            let rules = rules.within_slots(&self.start, vertex);
            adjusted(&self.start, &rules, vertex, &joints, how)
        })
    }

    /// Records a dab, and returns the sorted vertices that it covers more than any before it. Where
    /// both sides paint the same bone, they count as one side.
    fn raise_cover(
        &mut self,
        footprints: [Vec<(VertexId, f32)>; 2],
        is_same_bone: bool,
    ) -> Vec<VertexId> {
        let mut touched = Vec::new();
        for (side, footprint) in footprints.into_iter().enumerate() {
            let side = if is_same_bone { 0 } else { side };
            for (vertex, cover) in footprint {
                let covers = self.covered.entry(vertex).or_default();
                if cover > covers[side] {
                    covers[side] = cover;
                    touched.push(vertex);
                }
            }
        }
        sorted_set(touched)
    }
}

/// Makes one dab of the brush that smooths, or of the one that sharpens.
fn smooth_under(
    scene: &Scene,
    rules: &Rules,
    brush: &Brush,
    footprints: [Vec<(VertexId, f32)>; 2],
) -> Scene {
    let amount = if brush.kind == BrushKind::Smooth {
        1.0
    } else {
        -1.0
    };
    let strengths = footprints
        .concat()
        .into_iter()
        .map(|(vertex, cover)| (vertex, (cover * brush.strength * SMOOTHING_GAIN).min(1.0)));
    smooth(scene, rules, &Targets::soft(strengths.collect()), amount)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::JointSlot;
    use crate::model::fixtures::{tube, tube_vertex, tube_with};
    use crate::ops::Delta;

    fn painted(
        scene: &Scene,
        brush: Brush,
        radius: f32,
        dabs: &[VertexId],
        symmetry: Option<&Symmetry>,
    ) -> Scene {
        let posed = Posed::unskinned(&scene.rig);
        let tree = PosedTree::of(&scene.rig, &posed, |_| true);
        let bones = Some([NodeId(2); 2]);
        let mut stroke = Stroke::new(scene);
        let mut now = scene.clone();
        for &vertex in dabs {
            let dab = Dab {
                vertex,
                centre: posed.at(vertex),
                radius,
            };
            let footprints = dab.footprints(scene.rig.weld(), (&posed, &tree), &brush, symmetry);
            now = stroke.paint(&now, &Rules::default(), &brush, bones, footprints);
        }
        now
    }

    #[test]
    fn a_dab_falls_off_and_repeating_it_adds_nothing() {
        let scene = tube(3);
        let centre = tube_vertex(1, 2);
        let brush = Brush {
            strength: 0.5,
            falloff: Falloff::Linear,
            ..Brush::default()
        };
        let once = painted(&scene, brush, 0.5, &[centre], None);
        assert_eq!(
            [1, 2, 3].map(|ring| once.row(tube_vertex(ring, 2)).weight_of(JointSlot(2))),
            [0.5, 0.25, 0.0]
        );
        assert!(Delta::between(&once, &painted(&scene, brush, 0.5, &[centre; 5], None)).is_empty());
    }

    #[test]
    fn the_surface_does_not_reach_across_a_gap_but_the_volume_and_symmetry_do() {
        let flat = tube_with(3, |rig| {
            for point in &mut rig.surfaces[0].positions {
                point.z *= 0.05;
            }
        });
        let behind = |extent, symmetry| {
            let brush = Brush {
                strength: 1.0,
                falloff: Falloff::Constant,
                extent,
                ..Brush::default()
            };
            painted(&flat, brush, 0.12, &[tube_vertex(1, 4)], symmetry)
                .row(tube_vertex(1, 12))
                .weight_of(JointSlot(2))
        };
        assert_eq!(
            [
                behind(BrushExtent::Surface, None),
                behind(BrushExtent::Volume, None),
                behind(BrushExtent::Surface, Some(&Symmetry::new(&flat.rig, 2)))
            ],
            [0.0, 1.0, 1.0]
        );
    }
}
