//! Bleeds and dabs that fade smoothly to nothing: those of the corpus, and more planted here in the
//! same way.

use std::f32::consts::TAU;

use glam::Vec3;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::corpus::{mean_distance, open, planted_site, read_json};
use super::*;
use crate::animation::{MeshSkeleton, Posed};
use crate::checks::causes::weights::stray_weight;
use crate::formats::tests::corpus::{corpus, models};
use crate::geometry::Bounds;
use crate::model::{
    Influences, JointSlot, Row, SET_WIDTH, Surface, VertexId, VertexIndex, WeightFormat, fixtures,
};
use crate::ops::fixtures::make;

/// No threshold was chosen with these in view. `docs/findings.md` names the one rule that was.
const HELD_OUT: [&str; 7] = [
    "emoji-heart",
    "farmer-gltfpack",
    "human-female",
    "orc-meshopt",
    "platformer-player",
    "stag",
    "valid-avatar-meshopt",
];
const SITES_OF_EACH_KIND: usize = 8;
/// A stroke fades out over this share of the size.
const STROKE_RADIUS: f32 = 0.05;
/// The skin of a bleeding bone lies within this share of the size.
const BLEED_DISTANCE: f32 = 0.04;

fn strays(scene: &Scene) -> Vec<Finding> {
    let progress = Progress::default();
    stray_weight::CHECK.run(&CheckContext::new(scene, Engine::GLTF, &progress))
}

fn without_strays(scene: &Scene) -> Scene {
    make(scene, RepairFindings::new(strays(scene)))
        .unwrap()
        .scene
}

/// Whether under a quarter of the error is left.
fn is_cured([clean, planted, repaired]: [&Scene; 3], site: &[VertexId]) -> bool {
    mean_distance(clean, repaired, site) < 0.25 * mean_distance(clean, planted, site)
}

/// A bleed comes from the unrelated bone whose skin is nearest, and a dab from any. It returns
/// `None` where that plants too little.
fn plant(scene: &Scene, is_bleed: bool, random: &mut TestRng) -> Option<(Scene, Vec<VertexId>)> {
    let rig = &scene.rig;
    let bind = Posed::unskinned(rig);
    let mut choose = |among: &[VertexId]| {
        among
            .get(random.next_u32() as usize % among.len().max(1))
            .copied()
    };
    let all: Vec<VertexId> = rig.skinned_vertices().collect();
    let centre = choose(&all)?;
    let size = Bounds::of(all.iter().map(|&vertex| bind.at(vertex))).size();
    let skin = rig.skin_of(centre.part())?;
    let skeleton = MeshSkeleton::new(rig, skin);
    let owner = |vertex: VertexId| {
        if rig.skin_of(vertex.part())?.joints != skin.joints {
            return None;
        }
        Some(scene.unit_row(vertex)?.slots()[0].joint)
    };
    let is_foreign = |vertex: VertexId, joint: JointSlot| {
        owner(vertex).is_some_and(|own| !skeleton.is_within(own, joint, 3))
            && scene.row(vertex).weight_of(joint) == 0.0
    };
    let distance = |vertex: VertexId| bind.at(vertex).distance(bind.at(centre)) / size;
    let strangers: Vec<VertexId> = all
        .iter()
        .copied()
        .filter(|&vertex| owner(vertex).is_some_and(|joint| is_foreign(centre, joint)))
        .collect();
    let nearest = strangers
        .iter()
        .copied()
        .filter(|&vertex| distance(vertex) < BLEED_DISTANCE)
        .min_by_key(|&vertex| distance(vertex).to_bits());
    let (joint, height) = if is_bleed {
        (owner(nearest?)?, 0.45)
    } else {
        (owner(choose(&strangers)?)?, 0.7)
    };

    let site: Vec<VertexId> = all
        .iter()
        .copied()
        .filter(|&vertex| distance(vertex) < STROKE_RADIUS && is_foreign(vertex, joint))
        .collect();
    let planted = scene.with_rows(&site, |_, vertex| {
        let share = height * (1.0 - distance(vertex) / STROKE_RADIUS);
        let mixed = Row::mix([
            (&scene.unit_row(vertex)?, 1.0 - share),
            (&Row::rigid(joint), share),
        ]);
        Rules::default().settle_spread(scene, vertex, mixed)
    });
    (rig.weld().points_of(&site).len() >= 5 && mean_distance(scene, &planted, &site) > 1e-4 * size)
        .then_some((planted, site))
}

#[derive(Default, Debug)]
struct Tally {
    /// Whether each dab was cured, and then each bleed.
    cured: [Vec<bool>; 2],
    flagged: usize,
    vertices: usize,
}

impl Tally {
    fn shares(&self) -> [f32; 2] {
        self.cured
            .each_ref()
            .map(|all| all.iter().filter(|&&is_cured| is_cured).count() as f32 / all.len() as f32)
    }
}

#[test]
#[ignore = "needs the corpus"]
fn soft_strays_are_cured_and_clean_skin_is_left_alone_also_on_characters_kept_out_of_the_tuning() {
    let mut tallies = [Tally::default(), Tally::default()];
    for path in models("characters") {
        let clean = formats::open(&path).unwrap().scene;
        let is_held_out = HELD_OUT
            .iter()
            .any(|name| path.file_stem().unwrap() == *name);
        let tally = &mut tallies[usize::from(is_held_out)];
        let flagged = finding::vertices_of(&Vec::from_iter(&strays(&clean))).len();
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
        for is_bleed in [false, true] {
            let attempts = (0..120).filter_map(|_| plant(&clean, is_bleed, &mut random));
            for (planted, site) in attempts.take(SITES_OF_EACH_KIND) {
                let repaired = without_strays(&planted);
                let cured = is_cured([&clean, &planted, &repaired], &site);
                tally.cured[usize::from(is_bleed)].push(cured);
            }
        }
        println!(
            "{}: {flagged} flagged; so far {:.2?}",
            path.file_name().unwrap().display(),
            tally.shares()
        );
        tally.flagged += flagged;
        tally.vertices += clean.rig.skinned_vertices().count();
    }
    for (name, tally) in ["Tuned on", "Held out"].into_iter().zip(&tallies) {
        let [dabs, bleeds] = tally.shares();
        let counts = tally.cured.each_ref().map(Vec::len);
        println!(
            "{name}: {dabs:.3} of dabs and {bleeds:.3} of bleeds {counts:?}; {} of {} clean \
             vertices",
            tally.flagged, tally.vertices
        );
    }
    for (tally, (dabs, bleeds, flagged)) in tallies.iter().zip([(0.93, 0.72, 8), (1.0, 0.78, 0)]) {
        assert!(
            tally.shares()[0] >= dabs && tally.shares()[1] >= bleeds && tally.flagged <= flagged
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_soft_strays_of_the_corpus_are_cured() {
    let mut tally = Tally::default();
    for name in ["cesium-man", "dragon", "horse", "mannequin"] {
        let truth = read_json(&corpus().join(format!("faults/{name}-soft.truth.json")));
        let clean = open(&format!("characters/{name}.glb"));
        let planted = open(&format!("faults/{name}-soft.glb"));
        let repaired = without_strays(&planted);
        for (kind, cured) in ["dab", "bleed"].into_iter().zip(&mut tally.cured) {
            for site in truth["faults"][kind].as_array().unwrap() {
                let site = planted_site(site);
                cured.push(is_cured([&clean, &planted, &repaired], &site));
                println!(
                    "{name} {kind}: {:.3}",
                    mean_distance(&clean, &repaired, &site)
                        / mean_distance(&clean, &planted, &site)
                );
            }
        }
    }
    assert!(
        tally.shares()[0] == 1.0 && tally.shares()[1] >= 0.875,
        "{tally:?}"
    );
}

/// A wide tube with about three bones between one ring of vertices and the next.
fn tube_with_few_rings() -> Scene {
    const BONES: usize = 64;
    const RINGS: usize = 20;
    const SIDES: usize = 300;
    const RING_RADIUS: f32 = 75.0;
    const RING_SPACING: f32 = 3.17;
    let mut surface = Surface::default();
    let mut weights = Influences::blank(RINGS * SIDES, SET_WIDTH, WeightFormat::Float);
    let mut indices = Vec::new();
    for ring in 0..RINGS {
        let height = 1.0 + ring as f32 * RING_SPACING;
        let along = height - 0.5;
        let lower_bone = along as u16;
        let blend = fixtures::row(&[
            (lower_bone, 1.0 - along.fract()),
            (lower_bone + 1, along.fract()),
        ]);
        for side in 0..SIDES {
            let angle = side as f32 * TAU / SIDES as f32;
            let own = ring * SIDES + side;
            let next = ring * SIDES + (side + 1) % SIDES;
            surface.positions.push(Vec3::new(
                angle.cos() * RING_RADIUS,
                height,
                angle.sin() * RING_RADIUS,
            ));
            weights.set_row(VertexIndex::new(own), &blend);
            if ring + 1 < RINGS {
                let quad = [own, own + SIDES, next, next, own + SIDES, next + SIDES];
                indices.extend(quad.map(|corner| corner as u32));
            }
        }
    }
    let mut scene = fixtures::tube_with(BONES, |rig| {
        let mut primitive = rig.surfaces[0].primitives[0].clone();
        primitive.indices = indices.into();
        surface.primitives.push(primitive);
        rig.surfaces[0] = surface.into();
    });
    scene.weights[0] = weights.into();
    scene
}

/// Each bone then has one ring of vertices to itself or with the next, and that ring is a hill
/// among unrelated bones.
#[test]
fn a_skeleton_that_is_finer_than_its_mesh_has_no_strays() {
    assert_eq!(strays(&tube_with_few_rings()).len(), 0);
}
