//! Remedies for weights that pull neighbouring vertices apart.

use rayon::prelude::*;

use super::Remedy;
use crate::animation::{Method, Pose, Posed};
use crate::geometry::Groups;
use crate::model::{Point, Scene, VertexId};
use crate::ops::binding::{BindScope, Binding, WeightSource};
use crate::ops::{AnyEdit, Context, grown, smooth, surrounding_rows};
use crate::symptoms::Symptom;
use crate::text::count_vertices;

/// An edge that grows to this many times its length has torn.
const TORN_STRAIN: f32 = 3.0;
/// Where more than this share of the skin is affected, the weights of one place are not the cause.
const LARGEST_SHARE: f32 = 0.3;
const SMOOTHING_ROUNDS: usize = 8;

pub(super) fn remedies(scene: &Scene, context: &Context, symptom: &Symptom) -> Vec<Remedy> {
    let weld = scene.rig.weld();
    let place = torn_off(scene, &Pose::new(&scene.rig, symptom.moment.clone()));
    if place.is_empty() || place.len() as f32 > LARGEST_SHARE * weld.len() as f32 {
        return Vec::new();
    }
    let vertices = weld.vertices_of(&place);
    let count = count_vertices(vertices.len());
    let mut remedies = vec![
        Remedy {
            verb: "Fill from around",
            advice: format!("Give the {count} at the tear the weights of the skin round them."),
            scene: filled(scene, context, &vertices),
        },
        Remedy {
            verb: "Smooth it",
            advice: format!("Smooth the weights round the {count} at the tear."),
            scene: smoothed(scene, context, grown(weld, &vertices)),
        },
    ];
    let binding = Binding {
        source: WeightSource::Bones,
        ..Binding::of(BindScope::Vertices(vertices.into()))
    };
    // A remedy that cannot be made is simply not offered.
    if let Ok(bound) = AnyEdit::from(binding).make(scene, context) {
        remedies.push(Remedy {
            verb: "Bind it again",
            advice: format!("Give the {count} at the tear new weights from the bones."),
            scene: bound.scene,
        });
    }
    remedies
}

/// The ends of the edges that tear in a pose, and the patches that those edges cut off their piece.
fn torn_off(scene: &Scene, pose: &Pose) -> Vec<Point> {
    let weld = scene.rig.weld();
    let modelled = Posed::unskinned(&scene.rig);
    let posed = Posed::new(scene, pose, Method::Lbs);
    let is_torn = |from: Point, to: Point| {
        let length = |shape: &Posed| {
            shape
                .at(weld.vertex(from))
                .distance(shape.at(weld.vertex(to)))
        };
        length(&posed) > TORN_STRAIN * length(&modelled)
    };
    let mut patches = Groups::new(weld.len());
    for point in weld.all() {
        for &next in weld.neighbours(point) {
            if next > point && !is_torn(point, next) {
                patches.join(point.index(), next.index());
            }
        }
    }
    let patch_of: Vec<usize> = (0..weld.len()).map(|point| patches.leader(point)).collect();
    let mut sizes = vec![0usize; weld.len()];
    for &patch in &patch_of {
        sizes[patch] += 1;
    }
    let pieces = weld.pieces();
    let mut largest_of_piece = vec![0; pieces.count];
    for (&piece, &patch) in pieces.of_point.iter().zip(&patch_of) {
        largest_of_piece[piece as usize] = largest_of_piece[piece as usize].max(sizes[patch]);
    }
    let is_affected = |&point: &Point| {
        let largest = largest_of_piece[pieces.of_point[point.index()] as usize];
        sizes[patch_of[point.index()]] < largest
            || weld
                .neighbours(point)
                .iter()
                .any(|&next| is_torn(point, next))
    };
    weld.par_all().filter(is_affected).collect()
}

fn filled(scene: &Scene, context: &Context, vertices: &[VertexId]) -> Scene {
    let rows = surrounding_rows(scene, vertices);
    scene.with_rows(vertices, |at, vertex| {
        context.rules.settle_spread(scene, vertex, rows[at].clone())
    })
}

fn smoothed(scene: &Scene, context: &Context, vertices: Vec<VertexId>) -> Scene {
    let targets = vertices.into();
    let mut smoothed = scene.clone();
    for _ in 0..SMOOTHING_ROUNDS {
        smoothed = smooth(&smoothed, context.rules, &targets, 1.0);
    }
    smoothed
}
