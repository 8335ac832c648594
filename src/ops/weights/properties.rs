//! What must hold after any sequence of operations.

use proptest::prelude::*;

use super::*;
use crate::animation::BodySide;
use crate::animation::Posed;
use crate::model::fixtures::{RING, seeded, tube};
use crate::model::{Influences, NodeId, Scene, VertexId, WeightFormat, bone_weight};
use crate::ops::Delta;
use crate::progress::Progress;
use crate::spatial::PosedTree;

const BONES: u32 = 6;
const VERTICES: usize = (BONES as usize * 4 + 1) * RING;

#[derive(Clone, Debug)]
enum Step {
    Operate(Operation, std::ops::Range<usize>, f32),
    Paint(Brush, NodeId, usize),
}

fn bone() -> impl Strategy<Value = NodeId> {
    (0..BONES).prop_map(NodeId)
}

fn operation() -> impl Strategy<Value = Operation> {
    let how = prop_oneof![
        (0.0f32..=1.0).prop_map(Adjust::Set),
        (-1.0f32..1.0).prop_map(Adjust::Add),
        (0.0f32..3.0).prop_map(Adjust::Scale)
    ];
    prop_oneof![
        prop::sample::select(vec![
            Operation::Normalize,
            Operation::Hammer,
            Operation::UnifySeams
        ]),
        (0.0f32..0.6).prop_map(|below| Operation::Prune { below }),
        (1..5usize, any::<bool>()).prop_map(|(count, fit)| Operation::Limit { count, fit }),
        (-1.0f32..1.0, 1..4usize).prop_map(|(amount, rounds)| Operation::Smooth { amount, rounds }),
        (bone(), bone(), 0.0f32..=1.0).prop_map(|(from, to, share)| Operation::Move {
            from,
            to,
            share
        }),
        prop::option::of(bone()).prop_map(Operation::Rigid),
        prop::collection::vec((bone(), 0.01f32..1.0), 1..7)
            .prop_map(|named| Operation::Paste(named.into())),
        (0..3usize, any::<bool>()).prop_map(|(axis, is_left)| Operation::Mirror {
            axis,
            from: if is_left {
                BodySide::Left
            } else {
                BodySide::Right
            }
        }),
        (prop::collection::btree_set(bone(), 1..3), how).prop_map(|(bones, how)| {
            Operation::Adjust {
                bones: bones.into_iter().collect(),
                how,
            }
        }),
    ]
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
    prop_oneof![
        3 => (operation(), 0..VERTICES, 1..200usize, prop_oneof![Just(0.01), 0.1f32..1.0]).prop_map(|(operation, start, length, soft)| Step::Operate(operation, start..VERTICES.min(start + length), soft)),
        1 => (brush, bone(), 0..VERTICES).prop_map(|(brush, bone, at)| Step::Paint(brush, bone, at)),
    ]
}

fn run(scene: &Scene, rules: &Rules, step: Step) -> Scene {
    let (weld, posed) = (scene.rig.weld(), Posed::unskinned(&scene.rig));
    match step {
        Step::Operate(operation, range, soft) => {
            let selected: Vec<_> = range.map(|index| VertexId::new(0, index)).collect();
            operation
                .run(
                    scene,
                    rules,
                    &softened(weld, &posed, &selected, soft),
                    &Progress::default(),
                )
                .unwrap()
                .scene
        }
        Step::Paint(brush, bone, at) => {
            let dab = Dab {
                vertex: VertexId::new(0, at),
                centre: posed.parts[0][at],
                radius: 0.7,
            };
            let footprints = dab.footprints(
                weld,
                (&posed, &PosedTree::of(&scene.rig, &posed, |_| true)),
                &brush,
                Some(&Symmetry::new(&scene.rig, 1)),
            );
            Stroke::new(scene).paint(
                scene,
                rules,
                &brush,
                Some([bone, NodeId(BONES - 1 - bone.0)]),
                footprints,
            )
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]
    #[test]
    fn sums_locks_caps_and_seams_hold_and_undoing_all_restores_every_bit(
        steps in prop::collection::vec(step(), 1..10),
        format in prop::sample::select(vec![WeightFormat::Float, WeightFormat::U8, WeightFormat::U16]),
        locked in prop::collection::btree_set(bone(), 0..3),
        cap in prop::option::of(2..6usize),
    ) {
        let float = tube(BONES as usize);
        let blank = Scene { weights: vec![Influences::blank(VERTICES, 4, format).into()], ..float.clone() };
        let start = blank.with_rows(&Targets::everything(&float).vertices, |_, vertex| float.row(vertex).normalized(format));
        let (rules, weld) = (Rules { normalize: true, cap, locked }, start.rig.weld());
        let (mut scene, mut deltas) = (start.clone(), Vec::new());
        for step in steps {
            deltas.push(Delta::between(&scene, &run(&scene, &rules, step)));
            deltas[deltas.len() - 1].apply(&mut scene);
            for vertex in start.rig.skinned_vertices() {
                let row = scene.row(vertex);
                prop_assert!(!scene.has_bad_sum(vertex) && row == row.tidied(BONES as usize).rounded(format), "{vertex:?}: {row:?}");
                prop_assert!(row.slots().len() <= cap.unwrap_or(usize::MAX));
                prop_assert!(rules.locked.iter().all(|&bone| bone_weight(&scene, bone, vertex) == bone_weight(&start, bone, vertex)));
                prop_assert_eq!(row, scene.row(weld.vertex(weld.point(vertex).unwrap())));
            }
        }
        deltas.iter().rev().for_each(|delta| delta.revert(&mut scene));
        prop_assert!(start.rig.skinned_vertices().all(|vertex| scene.row(vertex) == start.row(vertex)));
    }
}
