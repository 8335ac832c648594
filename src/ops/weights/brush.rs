//! Painting on the posed mesh.

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::adjust::adjusted;
use super::{Adjust, Rules, Symmetry, Targets, smooth};
use crate::animation::Posed;
use crate::model::{NodeId, Scene, VertexId, Weld, sorted_set};
use crate::spatial::PosedTree;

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
    /// At this share of the radius.
    pub fn at(self, share: f32) -> f32 {
        let left = (1.0 - share).clamp(0.0, 1.0);
        match self {
            Self::Smooth => left * left * (3.0 - 2.0 * left),
            Self::Linear => left,
            Self::Constant => f32::from(share <= 1.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BrushExtent {
    /// Only what edges connect to the middle of the brush, so that a finger is painted without the
    /// next.
    Surface,
    Volume,
}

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
    pub reach: BrushExtent,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            kind: BrushKind::Add,
            strength: 0.3,
            weight: 1.0,
            factor: 0.5,
            falloff: Falloff::Smooth,
            reach: BrushExtent::Surface,
        }
    }
}

impl Brush {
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
                factor: self.factor.max(0.1).recip(),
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
        (posed, probe): (&Posed, &PosedTree),
        brush: &Brush,
        symmetry: Option<&Symmetry>,
    ) -> [Vec<(VertexId, f32)>; 2] {
        let cover = |vertex: VertexId| {
            brush
                .falloff
                .at(posed.at(vertex).distance(self.centre) / self.radius)
        };
        let points = match brush.reach {
            BrushExtent::Surface => weld.flood(weld.point(self.vertex).as_slice(), |point| {
                cover(weld.vertex(point)) > 0.0
            }),
            BrushExtent::Volume => weld.points_of(&probe.within(posed, self.centre, self.radius)),
        };
        let near: FxHashMap<_, f32> = points
            .iter()
            .map(|&point| (point, cover(weld.vertex(point))))
            .collect();
        // Each far point asks what lies across from it, so a side with more vertices gets no holes.
        let far = symmetry.map_or_else(Vec::new, |symmetry| {
            let across = |point| weld.point(symmetry.opposite(weld.vertex(point))?);
            let cover = |point| {
                across(point)
                    .and_then(|source| near.get(&source).copied())
                    .unwrap_or(0.0)
            };
            let seeds: Vec<_> = points.iter().filter_map(|&point| across(point)).collect();
            weld.flood(&seeds, |point| cover(point) > 0.0)
                .into_iter()
                .map(|point| (point, cover(point)))
                .collect()
        });
        [near.into_iter().collect(), far].map(|side| {
            side.into_iter()
                .flat_map(|(point, cover)| {
                    weld.copies(point).iter().map(move |&copy| (copy, cover))
                })
                .collect()
        })
    }
}

/// Within one stroke, paint does not build up: a vertex keeps the most that any dab gave it. So a
/// stroke is even however its dabs fall. Smoothing does build up, as rubbing does.
pub struct Stroke {
    start: Scene,
    covered: FxHashMap<VertexId, [f32; 2]>,
}

impl Stroke {
    pub fn new(scene: &Scene) -> Self {
        Self {
            start: scene.clone(),
            covered: FxHashMap::default(),
        }
    }

    /// `bones` are painted on the near and the far side.
    pub fn paint(
        &mut self,
        scene: &Scene,
        rules: &Rules,
        brush: &Brush,
        bones: Option<[NodeId; 2]>,
        footprints: [Vec<(VertexId, f32)>; 2],
    ) -> Scene {
        let Some(how) = brush.adjust() else {
            let amount = if brush.kind == BrushKind::Smooth {
                1.0
            } else {
                -1.0
            };
            // Doubled, so that middling strengths reach a full round of smoothing at the centre.
            let strengths = footprints
                .concat()
                .into_iter()
                .map(|(vertex, cover)| (vertex, (cover * brush.strength * 2.0).min(1.0)));
            return smooth(scene, rules, &Targets::soft(strengths.collect()), amount);
        };
        let Some(bones) = bones else {
            return scene.clone();
        };
        let mut touched = Vec::new();
        for (side, (vertex, cover)) in footprints
            .into_iter()
            .enumerate()
            .flat_map(|(side, covers)| covers.into_iter().map(move |each| (side, each)))
        {
            let most = &mut self.covered.entry(vertex).or_default()
                [if bones[0] == bones[1] { 0 } else { side }];
            if cover > *most {
                *most = cover;
                touched.push(vertex);
            }
        }
        let slots = bones.map(|bone| scene.rig.slots_of(bone));
        scene.with_rows(&sorted_set(touched), |_, vertex| {
            let sides = slots
                .iter()
                .zip(self.covered[&vertex])
                .filter(|&(_, cover)| cover > 0.0);
            let joints: smallvec::SmallVec<[_; 2]> = sides
                .filter_map(|(slots, cover)| Some((slots[vertex.part()]?, cover * brush.strength)))
                .collect();
            adjusted(
                &self.start,
                &rules.within_slots(&self.start, vertex),
                vertex,
                &joints,
                how,
            )
        })
    }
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
        let (probe, mut stroke) = (
            PosedTree::of(&scene.rig, &posed, |_| true),
            Stroke::new(scene),
        );
        dabs.iter().fold(scene.clone(), |now, &vertex| {
            let footprints = Dab {
                vertex,
                centre: posed.at(vertex),
                radius,
            }
            .footprints(scene.rig.weld(), (&posed, &probe), &brush, symmetry);
            stroke.paint(
                &now,
                &Rules::default(),
                &brush,
                Some([NodeId(2); 2]),
                footprints,
            )
        })
    }

    #[test]
    fn a_dab_falls_off_and_repeating_it_adds_nothing() {
        let (scene, centre) = (tube(3), tube_vertex(1, 2));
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
            rig.surfaces[0]
                .positions
                .iter_mut()
                .for_each(|point| point.z *= 0.05)
        });
        let behind = |reach, symmetry| {
            let brush = Brush {
                strength: 1.0,
                falloff: Falloff::Constant,
                reach,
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
