//! Symptoms on a tube that is built in code, with worked numbers.

use glam::Vec3;

use super::*;
use crate::animation::EngineView;
use crate::engines::Engine;
use crate::model::fixtures::{channel, tube_with};
use crate::model::{Channel, Clip, Interpolation, NodeId, Property, Scene};
use crate::progress::Progress;

/// A tube of two bones, with a clip that holds one bone at a value.
fn holding(bone: u32, property: Property, value: Vec3) -> Scene {
    let keys = channel(
        property,
        Interpolation::Linear,
        &[0.0, 1.0],
        &[value.to_array(); 2].concat(),
    );
    let keys = Channel {
        node: NodeId(bone),
        ..keys
    };
    tube_with(2, |rig| {
        rig.clips.push(Clip::new(0, "Pull".to_owned(), vec![keys]))
    })
}

fn pulled(metres: f32) -> Scene {
    holding(1, Property::Translation, Vec3::Y * (1.0 + metres))
}

fn worst(scene: &Scene) -> Option<(Symptom, Suspect)> {
    let view = EngineView::new(Engine::GLTF, scene);
    let examination = Examination::of(&view, &Progress::default()).unwrap();
    let symptom = (*examination.symptoms().first()?).clone();
    let suspect = Suspect::of(&symptom, &view);
    Some((symptom, suspect))
}

#[test]
fn a_bone_that_a_clip_pulls_away_tears_the_skin_between_it_and_its_parent() {
    assert!(worst(&pulled(0.0)).is_none());
    // The blend is four rings long, so each edge along it grows by a quarter of the pull.
    let scene = pulled(2.05);
    let (symptom, suspect) = worst(&scene).unwrap();
    assert_eq!(symptom.kind, SymptomKind::Tears);
    assert!((symptom.metres - 0.5125).abs() < 1e-3, "{symptom:?}");
    assert_eq!(symptom.bones, [NodeId(0), NodeId(1)]);
    assert_eq!(symptom.clip(&scene.rig), Some(scene.rig.clips[0].id));
    assert_eq!(suspect, Suspect::Clip);
}

#[test]
fn swelling_evenly_is_no_symptom_until_it_is_an_explosion() {
    assert!(worst(&holding(0, Property::Scale, Vec3::splat(2.5))).is_none());
    assert!(worst(&holding(0, Property::Scale, Vec3::ZERO)).is_none());
    let (symptom, _) = worst(&holding(0, Property::Scale, Vec3::splat(100.0))).unwrap();
    assert_eq!(symptom.kind, SymptomKind::Explodes);
    assert!((symptom.amount - 100.0).abs() < 0.01, "{symptom:?}");
}

#[test]
fn an_edit_is_blamed_only_for_what_it_makes_much_worse() {
    let change = |from, to| {
        SymptomChange::between(&pulled(from), &pulled(to), &Progress::default()).unwrap()
    };
    let harmful = change(0.0, 4.0);
    assert!(harmful.eased.is_empty() && harmful.caused[0].kind == SymptomKind::ShootsOut);
    let helpful = change(4.0, 0.0);
    assert!(helpful.caused.is_empty() && helpful.eased[0].kind == SymptomKind::ShootsOut);
    let slight = change(4.0, 4.4);
    assert!(slight.caused.is_empty() && slight.eased.is_empty());
}
