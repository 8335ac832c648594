//! The operations that work on a selection or on everything, under one name each.

use super::adjust::move_weight;
use super::*;
use crate::animation::{BindPose, BodySide, Sides};
use crate::model::{NodeId, Rig, Scene, bone_weight, dominant_bone};
use crate::progress::Progress;
use crate::text::{count_vertices, listed};

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Normalize,
    Prune {
        below: f32,
    },
    Limit {
        count: usize,
        fit: bool,
    },
    /// A negative amount sharpens.
    Smooth {
        amount: f32,
        rounds: usize,
    },
    Hammer,
    Move {
        from: NodeId,
        to: NodeId,
        share: f32,
    },
    /// Without a bone, on the one with the most weight on the targets.
    Rigid(Option<NodeId>),
    Paste(NamedRow),
    UnifySeams,
    Mirror {
        axis: usize,
        from: BodySide,
    },
    Adjust {
        bones: Vec<NodeId>,
        how: Adjust,
    },
}

pub struct Outcome {
    pub scene: Scene,
    /// What the user should know beyond the number of vertices that changed.
    pub remark: Option<String>,
}

/// "Left → Right", or by its signs along an axis that does not run across the body.
pub fn mirror_direction(sides: &Sides, axis: usize, from: BodySide) -> String {
    let letter = ["X", "Y", "Z"][axis];
    let name = |side| match side {
        BodySide::Left if axis == sides.axis => "Left".to_owned(),
        BodySide::Right if axis == sides.axis => "Right".to_owned(),
        BodySide::Left => format!("+{letter}"),
        BodySide::Right => format!("−{letter}"),
    };
    format!("{} → {}", name(from), name(from.other()))
}

impl From<Scene> for Outcome {
    fn from(scene: Scene) -> Self {
        Self {
            scene,
            remark: None,
        }
    }
}

impl Operation {
    /// For the history.
    pub fn label(&self, rig: &Rig) -> String {
        let names = |bones: &[NodeId]| listed(bones.iter().map(|&bone| rig.nodes.label(bone)));
        match self {
            Self::Normalize => "Normalize".to_owned(),
            Self::Prune { below } => format!("Prune below {below:.3}"),
            Self::Limit { count, fit } => {
                format!(
                    "Limit to {count} by {}",
                    if *fit { "best fit" } else { "largest" }
                )
            }
            Self::Smooth { amount, .. } => {
                if *amount < 0.0 { "Sharpen" } else { "Smooth" }.to_owned()
            }
            Self::Hammer => "Hammer".to_owned(),
            Self::Move { from, to, .. } => {
                format!(
                    "Move {} to {}",
                    rig.nodes.label(*from),
                    rig.nodes.label(*to)
                )
            }
            Self::Rigid(_) => "Make rigid".to_owned(),
            Self::Paste(_) => "Paste weights".to_owned(),
            Self::UnifySeams => "Unify seams".to_owned(),
            Self::Mirror { axis, from } => {
                format!(
                    "Mirror {}",
                    mirror_direction(&Sides::new(rig, &BindPose::new(rig)), *axis, *from)
                )
            }
            Self::Adjust {
                bones,
                how: Adjust::Set(value),
            } => format!("Set {} to {value:.3}", names(bones)),
            Self::Adjust {
                bones,
                how: Adjust::Add(amount),
            } => {
                format!("Add {amount:.3} to {}", names(bones))
            }
            Self::Adjust {
                bones,
                how: Adjust::Scale(factor),
            } => {
                format!("Scale {} by {factor:.3}", names(bones))
            }
        }
    }

    /// About how many times the work of renormalizing this many vertices it is, in a character of
    /// `all`.
    pub fn effort(&self, vertices: usize, all: usize) -> usize {
        match self {
            Self::Limit { fit: true, .. } => usize::MAX,
            Self::Mirror { .. } => all * 30,
            Self::Hammer => vertices * (10 + vertices.isqrt()),
            Self::Smooth { rounds, .. } => vertices * 4 * rounds,
            _ => vertices,
        }
    }

    /// `None` if cancelled.
    pub fn run(
        &self,
        scene: &Scene,
        rules: &Rules,
        targets: &Targets,
        progress: &Progress,
    ) -> Option<Outcome> {
        let (rig, vertices) = (&scene.rig, &targets.vertices[..]);
        let paste = |named: &[(NodeId, f32)]| {
            let slots = SlotMap::new(rig);
            targets.blend(
                scene,
                |vertex| Some(slots.row(rig, vertex, named)).filter(|row| !row.is_empty()),
                |vertex, row| rules.settle(scene, vertex, row, None),
            )
        };
        Some(match *self {
            Self::Normalize => {
                let (scene, filled) = renormalize(scene, rules, vertices);
                Outcome { scene, remark: (filled > 0).then(|| format!("{filled} without any weight took that of the surface round them, or of \
                     the nearest bone")) }
            }
            Self::Prune { below } => prune(scene, rules, vertices, below).into(),
            Self::Limit { count, fit: false } => top_limit(scene, rules, vertices, count).into(),
            Self::Limit { count, fit: true } => {
                let fitted = fit_limit(scene, rules, vertices, count, progress)?;
                let [fit, top] = LimitErrors::of(
                    scene,
                    vertices,
                    count,
                    [
                        &fitted,
                        &top_limit(scene, &rules.normalizing(), vertices, count),
                    ],
                );
                Outcome {
                    scene: fitted,
                    remark: (top.worst_mm > 0.0).then(|| {
                        format!(
                            "the fit is off by {fit}; the largest {count} would be off by {top}"
                        )
                    }),
                }
            }
            Self::Smooth { amount, rounds } => {
                let round = |scene: Scene, done| {
                    progress
                        .reached(done, rounds)
                        .map(|()| smooth(&scene, rules, targets, amount))
                };
                (0..rounds).try_fold(scene.clone(), round)?.into()
            }
            Self::Hammer => {
                let rows = surrounding_rows(scene, vertices);
                targets
                    .blend(
                        scene,
                        |vertex| Some(rows[vertices.binary_search(&vertex).ok()?].clone()),
                        |vertex, row| rules.settle_spread(scene, vertex, row),
                    )
                    .into()
            }
            Self::Move { from, to, share } => {
                move_weight(scene, rules, targets, [from, to], share).into()
            }
            Self::Rigid(bone) => {
                let mut totals = vec![0.0; rig.nodes.len()];
                for &vertex in vertices {
                    dominant_bone(scene, vertex)
                        .into_iter()
                        .for_each(|bone| totals[bone.index()] += bone_weight(scene, bone, vertex));
                }
                let bone = bone.or_else(|| {
                    rig.bones()
                        .max_by(|a, b| totals[a.index()].total_cmp(&totals[b.index()]))
                });
                bone.map_or_else(
                    || scene.clone().into(),
                    |bone| Outcome {
                        scene: paste(&[(bone, 1.0)]),
                        remark: Some(format!("on {}", rig.nodes.label(bone))),
                    },
                )
            }
            Self::Paste(ref named) => paste(named).into(),
            Self::UnifySeams => unify_seams(scene, rules, &rig.weld().points_of(vertices)).into(),
            Self::Mirror { axis, from } => {
                let to_negative = Sides::new(rig, &BindPose::new(rig)).left_is_positive_on(axis)
                    == (from == BodySide::Left);
                let symmetry = Symmetry::new(rig, axis);
                let (scene, alone) = symmetry.mirror(scene, rules, targets, to_negative);
                let unpaired = (!symmetry.unpaired.is_empty()).then(|| {
                    format!(
                        "no partner for {}",
                        listed(symmetry.unpaired.iter().map(|&bone| rig.nodes.label(bone)))
                    )
                });
                let remarks = unpaired.into_iter().chain(
                    (alone > 0).then(|| format!("no skin across from {}", count_vertices(alone))),
                );
                Outcome {
                    scene,
                    remark: remarks.reduce(|a, b| format!("{a}; {b}")),
                }
            }
            Self::Adjust { ref bones, how } => adjust(scene, rules, targets, bones, how).into(),
        })
    }
}
