//! What must hold after any sequence of operations.

use std::ops::Range;

use proptest::prelude::*;

use super::*;
use crate::animation::Posed;
use crate::model::fixtures::{RING, seeded, tube};
use crate::model::{
    Influences, NodeId, PartId, Scene, VertexId, VertexIndex, WeightFormat, bone_weight,
};
use crate::ops::fixtures::with_any_parameters;
use crate::ops::weights::edits::AdjustWeights;
use crate::ops::{AnyEdit, Context, Delta, ResolvedScope, Subject, edits_of};
use crate::progress::Progress;
use crate::spatial::PosedTree;

const BONES: u32 = 6;
const VERTICES: usize = (BONES as usize * 4 + 1) * RING;

#[derive(Clone, Debug)]
enum Step {
    Operate {
        operation: AnyEdit,
        selected: Range<usize>,
        soft_radius: f32,
    },
    Paint {
        brush: Brush,
        bone: NodeId,
        centre: VertexId,
    },
}

fn vertex(index: usize) -> VertexId {
    VertexId::new(PartId(0), VertexIndex::new(index))
}

fn bone() -> impl Strategy<Value = NodeId> {
    (0..BONES).prop_map(NodeId)
}

/// Any listed edit of weights, or an adjustment.
fn operation() -> impl Strategy<Value = AnyEdit> {
    let listed = Vec::from_iter(edits_of(Subject::Weights));
    let scene = tube(BONES as usize);
    let listed = (0..listed.len(), 0..10_000usize)
        .prop_map(move |(kind, seed)| with_any_parameters(listed[kind], &scene, seed));
    let how = prop_oneof![
        (0.0f32..=1.0).prop_map(Adjust::Set),
        (-1.0f32..1.0).prop_map(Adjust::Add),
        (0.0f32..3.0).prop_map(Adjust::Scale)
    ];
    let adjustment = (prop::collection::btree_set(bone(), 1..3), how).prop_map(|(bones, how)| {
        AdjustWeights {
            bones: Vec::from_iter(bones),
            how,
        }
        .into()
    });
    prop_oneof![8 => listed, 1 => adjustment]
}

fn step() -> impl Strategy<Value = Step> {
    use BrushKind::*;
    let brush = (
        prop::sample::select(vec![Add, Subtract, Replace, Scale, Smooth, Sharpen]),
        0.0f32..=1.0,
    )
        .prop_map(|(kind, strength)| Brush {
            kind,
            strength,
            ..Brush::default()
        });
    let soft_radius = prop_oneof![Just(0.01), 0.1f32..1.0];
    let operate = (operation(), 0..VERTICES, 1..200usize, soft_radius).prop_map(
        |(operation, start, length, soft_radius)| Step::Operate {
            operation,
            selected: start..VERTICES.min(start + length),
            soft_radius,
        },
    );
    let paint = (brush, bone(), 0..VERTICES).prop_map(|(brush, bone, at)| Step::Paint {
        brush,
        bone,
        centre: vertex(at),
    });
    prop_oneof![3 => operate, 1 => paint]
}

fn weight_format() -> impl Strategy<Value = WeightFormat> {
    prop::sample::select(vec![
        WeightFormat::Float,
        WeightFormat::U8,
        WeightFormat::U16,
    ])
}

fn tube_stored_as(format: WeightFormat) -> Scene {
    let float = tube(BONES as usize);
    let blank = Scene {
        weights: vec![Influences::blank(VERTICES, 4, format).into()],
        ..float.clone()
    };
    blank.with_rows(&Targets::everything(&float).vertices, |_, vertex| {
        float.row(vertex).normalized(format)
    })
}

fn run(scene: &Scene, rules: &Rules, step: Step) -> Scene {
    let weld = scene.rig.weld();
    let posed = Posed::unskinned(&scene.rig);
    match step {
        Step::Operate {
            operation,
            selected,
            soft_radius,
        } => {
            let selected: Vec<_> = selected.map(vertex).collect();
            let targets = softened(weld, &posed, &selected, soft_radius);
            let scope = ResolvedScope::new(&scene.rig, targets, &[true]);
            let progress = Progress::default();
            let context = Context::new(rules, &progress).within(&scope);
            operation.make(scene, &context).unwrap().scene
        }
        Step::Paint {
            brush,
            bone,
            centre,
        } => {
            let dab = Dab {
                vertex: centre,
                centre: posed.at(centre),
                radius: 0.7,
            };
            let tree = PosedTree::of(&scene.rig, &posed, |_| true);
            let symmetry = Symmetry::new(&scene.rig, 1);
            let footprints = dab.footprints(weld, (&posed, &tree), &brush, Some(&symmetry));
            let bones = [bone, NodeId(BONES - 1 - bone.0)];
            Stroke::new(scene).paint(scene, rules, &brush, Some(bones), footprints)
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]
    #[test]
    fn sums_locks_caps_and_seams_hold_and_undoing_all_restores_every_bit(
        steps in prop::collection::vec(step(), 1..10),
        format in weight_format(),
        locked in prop::collection::btree_set(bone(), 0..3),
        cap in prop::option::of(2..6usize),
    ) {
        let start = tube_stored_as(format);
        let rules = Rules { normalize: true, cap, locked };
        let weld = start.rig.weld();
        let mut scene = start.clone();
        let mut deltas = Vec::new();
        for step in steps {
            let delta = Delta::between(&scene, &run(&scene, &rules, step));
            delta.apply(&mut scene);
            deltas.push(delta);
            for vertex in start.rig.skinned_vertices() {
                let row = scene.row(vertex);
                let is_storable = row == row.tidied(BONES as usize).rounded(format);
                prop_assert!(!scene.has_bad_sum(vertex) && is_storable, "{vertex:?}: {row:?}");
                prop_assert!(row.slots().len() <= cap.unwrap_or(usize::MAX));
                for &bone in &rules.locked {
                    let weight = bone_weight(&scene, bone, vertex);
                    prop_assert_eq!(weight, bone_weight(&start, bone, vertex));
                }
                prop_assert_eq!(row, scene.row(weld.vertex(weld.point(vertex).unwrap())));
            }
        }
        for delta in deltas.iter().rev() {
            delta.revert(&mut scene);
        }
        for vertex in start.rig.skinned_vertices() {
            prop_assert_eq!(scene.row(vertex), start.row(vertex));
        }
    }
}
