//! Tiny rigs built in code, for tests.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use proptest::test_runner::{Config, RngSeed};

use super::*;

pub const TUBE_RADIUS: f32 = 0.25;
pub const TUBE_SIDES: usize = 16;
/// The number of vertices in a ring. The last is a seam copy of the first.
pub const RING: usize = TUBE_SIDES + 1;
pub const RINGS_PER_BONE: usize = 4;

/// Settings that make a property test try the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x5eed),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The influences of one vertex, from pairs of a joint slot and a weight.
pub fn row(slots: &[(u16, f32)]) -> Row {
    slots
        .iter()
        .map(|&(joint, weight)| Influence {
            joint: JointSlot(joint),
            weight,
        })
        .collect()
}

pub fn tube_vertex(ring: usize, side: usize) -> VertexId {
    VertexId::new(PartId(0), VertexIndex::new(ring * RING + side))
}

/// A tube up the y axis round a chain of bones of length 1. Bone `n` starts at height `n`, where
/// the ring is shared half and half with the bone below. The ring on either side gives a quarter
/// of its weight to the bone across the joint.
pub fn tube(bones: usize) -> Scene {
    tube_with(bones, |_| ())
}

/// A [`tube`] whose rig has been changed.
pub fn tube_with(bones: usize, change: impl FnOnce(&mut Rig)) -> Scene {
    let bone = |index: usize| Node {
        parent: index.checked_sub(1).map(|parent| NodeId(parent as u32)),
        rest: Local::Parts(Transform {
            translation: Vec3::Y * index.min(1) as f32,
            ..Transform::IDENTITY
        }),
        ..Node::named(format!("bone{index}"))
    };
    let mesh_node = Node {
        mesh: Some(MeshId(0)),
        skin: Some(SkinId(0)),
        ..Node::named("tube")
    };
    let mut rig =
        Rig::new(Hierarchy::new((0..bones).map(bone).chain([mesh_node]).collect()).unwrap());
    rig.skins.push(Skin {
        name: String::new(),
        joints: (0..bones as u32).map(NodeId).collect(),
        joint_from_mesh: (0..bones)
            .map(|index| Mat4::from_translation(Vec3::NEG_Y * index as f32))
            .collect(),
        ..Skin::default()
    });
    let (surface, influences) = tube_mesh(bones);
    rig.surfaces.push(surface.into());
    rig.meshes.push(Mesh::default());
    rig.parts.push(Part {
        node: NodeId(bones as u32),
        surface: SurfaceId(0),
        skin: Some(SkinId(0)),
    });
    change(&mut rig);
    Scene {
        rig: Arc::new(rig),
        weights: vec![Arc::new(influences)],
    }
}

fn tube_mesh(bones: usize) -> (Surface, Influences) {
    let rings = bones * RINGS_PER_BONE + 1;
    let mut surface = Surface::default();
    let mut influences = Influences::blank(rings * RING, SET_WIDTH, WeightFormat::Float);
    let mut indices = Vec::new();
    for (ring, side) in (0..rings).flat_map(|ring| (0..RING).map(move |side| (ring, side))) {
        let (sin, cos) = ((side % TUBE_SIDES) as f32 * TAU / TUBE_SIDES as f32).sin_cos();
        let height = ring as f32 / RINGS_PER_BONE as f32;
        surface
            .positions
            .push(Vec3::new(cos * TUBE_RADIUS, height, sin * TUBE_RADIUS));
        surface.normals.push(Vec3::new(cos, 0.0, sin));
        surface.tangents.push(Vec3::Y.extend(1.0));
        // The whole part is the lower bone, and the fraction is the weight of the one above.
        let along = (height - 0.5).clamp(0.0, bones as f32 - 1.0);
        let blend = row(&[
            (along as u16, 1.0 - along.fract()),
            (along as u16 + 1, along.fract()),
        ]);
        let vertex = ring * RING + side;
        influences.set_row(VertexIndex::new(vertex), &blend.tidied(bones));
        if ring + 1 < rings && side < TUBE_SIDES {
            indices.extend([0, RING, 1, 1, RING, RING + 1].map(|step| (vertex + step) as u32));
        }
    }
    surface.primitives.push(Primitive {
        file_index: 0,
        topology: Topology::Triangles,
        indices: indices.into(),
        material: None,
    });
    (surface, influences)
}

pub fn set_row(scene: &mut Scene, vertex: VertexId, slots: &[(u16, f32)]) {
    let surface = scene.rig.parts[vertex.part()].surface;
    Arc::make_mut(&mut scene.weights[surface]).set_row(vertex.in_surface(), &row(slots));
}

/// A channel on the second bone of a tube.
pub fn channel(
    property: Property,
    interpolation: Interpolation,
    times: &[f32],
    values: &[f32],
) -> Channel {
    Channel {
        interpolation,
        ..Channel::new(NodeId(1), property, times, values)
    }
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(
        actual.abs_diff_eq(expected, 1e-4),
        "{actual} is not {expected}"
    );
}
