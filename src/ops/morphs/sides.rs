//! The left and the right of a morph: splitting it, mirroring it, and finding pairs that were never
//! split.

use glam::{Mat4, Vec3};

use super::list::{MorphList, Shape, Target};
use crate::anatomy::{Anatomy, Symmetry};
use crate::animation::{BindPose, BodySide, Posed, opposite_names};
use crate::geometry::Bounds;
use crate::model::{MorphDelta, PartId, Rig, Scene, VertexId, VertexIndex};
use crate::ops::normals::vertex_normals;
use crate::spatial::{Closest, PosedTree};

/// The halves blend within this share of the shape's reach on either side of the middle.
const SOFT_MIDDLE: f32 = 0.15;
/// A shape moves both sides if each has this share of its movement.
const LEAST_SIDE_SHARE: f32 = 0.2;
/// Two shapes are the same if they differ by less than this share of their movement.
const SAME_SHARE: f32 = 0.05;
/// Surfaces within this share of the mesh's size are equally near, as closed lips are.
const TIE: f32 = 2e-4;

/// Where the vertices of one mesh lie to the character's middle.
pub(super) struct MeshSides<'r> {
    rig: &'r Rig,
    symmetry: Symmetry,
    world_from_mesh: Mat4,
    /// One part for each of the list's surfaces.
    parts: Vec<PartId>,
}

/// A left and a right target that are the same shape, on both sides.
#[derive(Clone, Copy)]
pub struct Twins {
    pub left: usize,
    pub right: usize,
}

impl<'r> MeshSides<'r> {
    /// `None` if no node shows the mesh.
    pub fn new(scene: &'r Scene, list: &MorphList) -> Option<Self> {
        let rig = &*scene.rig;
        let holder = rig.holders_of(list.mesh).next()?;
        let parts: Vec<PartId> = rig
            .part_ids()
            .filter(|&part| rig.parts[part].node == holder)
            .collect();
        let bind = BindPose::new(rig);
        let mut symmetry = Symmetry::new(rig, &bind, Anatomy::of(scene).as_ref());
        if !symmetry.has_twins() {
            let places = parts
                .iter()
                .flat_map(|&part| rig.vertices_of(part))
                .map(|vertex| bind.place(rig, vertex));
            symmetry = symmetry.through(Bounds::of(places).centre());
        }
        Some(Self {
            rig,
            symmetry,
            world_from_mesh: bind.world_from_part(&rig.parts[*parts.first()?]),
            parts,
        })
    }

    fn leftward(&self, place: usize, vertex: VertexIndex) -> f32 {
        let position = self.rig.surface_of(self.parts[place]).positions[vertex];
        self.symmetry
            .leftward(self.world_from_mesh.transform_point3(position))
    }

    /// For each moved vertex, how far left it lies and how far it moves.
    fn moves(&self, target: &Target) -> Vec<(f32, f32)> {
        let shapes = target.shapes.iter().enumerate();
        let all = shapes.flat_map(|(place, shape)| {
            shape.iter().map(move |(&vertex, delta)| {
                (self.leftward(place, vertex), delta.position.length())
            })
        });
        all.filter(|&(_, length)| length > 0.0).collect()
    }

    /// The share of its movement that is on the left.
    pub fn left_share(&self, target: &Target) -> f32 {
        let moves = self.moves(target);
        let on_left = moves
            .iter()
            .filter(|(leftward, _)| *leftward > 0.0)
            .map(|(_, length)| length);
        on_left.sum::<f32>() / moves.iter().map(|(_, length)| length).sum::<f32>()
    }

    /// Takes the other side out of a target. The two halves of a shape add up to it.
    pub fn keep_side(&self, target: &mut Target, side: BodySide) {
        let reach = self
            .moves(target)
            .iter()
            .map(|(leftward, _)| leftward.abs())
            .fold(f32::MIN_POSITIVE, f32::max);
        target.scale(|place, vertex| {
            let across =
                (self.leftward(place, vertex) / (SOFT_MIDDLE * reach)).clamp(-1.0, 1.0) / 2.0 + 0.5;
            let left = across * across * (3.0 - 2.0 * across);
            if side == BodySide::Left {
                left
            } else {
                1.0 - left
            }
        });
    }

    /// Each vertex moves as the surface at its mirror image does, so the mesh need not be
    /// symmetric.
    pub fn mirrored(&self, target: &Target) -> Vec<Shape> {
        let posed = Posed::unskinned(self.rig);
        let tree = PosedTree::of(self.rig, &posed, |corners| {
            self.parts.contains(&corners[0].part())
        });
        let slack = TIE
            * Bounds::of(
                self.parts
                    .iter()
                    .flat_map(|&part| posed.parts[part].iter().copied()),
            )
            .diagonal();
        let mesh_from_world = self.world_from_mesh.inverse();
        let flipped = |vector: Vec3| {
            self.world_from_mesh
                .transform_vector3(vector)
                .reflect(self.symmetry.left)
        };
        let offset_at = |met: &Closest| {
            let shape = &target.shapes[self
                .parts
                .partition_point(|&part| part < met.corners[0].part())];
            let offsets = met.corners.map(|corner| {
                shape
                    .get(&corner.in_surface())
                    .map_or(Vec3::ZERO, |delta| delta.position)
            });
            offsets[0] * met.shares.x + offsets[1] * met.shares.y + offsets[2] * met.shares.z
        };
        let shape = |&part: &PartId| {
            let normals = vertex_normals(self.rig.surface_of(part));
            let delta = |vertex: VertexId| {
                let facing = flipped(normals[vertex.index()]);
                let ties = tree.closest_with_ties(
                    &posed,
                    self.symmetry.reflected(posed.at(vertex)),
                    slack,
                );
                let met = ties.iter().max_by(|a, b| {
                    a.normal(&posed)
                        .dot(facing)
                        .total_cmp(&b.normal(&posed).dot(facing))
                })?;
                let position = mesh_from_world.transform_vector3(flipped(offset_at(met)));
                (position != Vec3::ZERO).then(|| {
                    (
                        vertex.in_surface(),
                        MorphDelta {
                            position,
                            ..MorphDelta::default()
                        },
                    )
                })
            };
            self.rig.vertices_of(part).filter_map(delta).collect()
        };
        self.parts.iter().map(shape).collect()
    }
}

pub fn twins(scene: &Scene, list: &MorphList) -> Vec<Twins> {
    let paired = |(left, target): (usize, &Target)| {
        let mut opposites = opposite_names(&target.name)
            .into_iter()
            .filter(|opposite| opposite.side == BodySide::Right);
        let right = opposites.find_map(|opposite| list.place_of(&opposite.name))?;
        is_same_shape(target, &list.targets[right]).then_some(Twins { left, right })
    };
    let mut twins: Vec<Twins> = list.targets.iter().enumerate().filter_map(paired).collect();
    if !twins.is_empty() {
        let sides = MeshSides::new(scene, list);
        let both_sides = LEAST_SIDE_SHARE..1.0 - LEAST_SIDE_SHARE;
        twins.retain(|pair| {
            sides.as_ref().is_some_and(|sides| {
                both_sides.contains(&sides.left_share(&list.targets[pair.left]))
            })
        });
    }
    twins
}

fn is_same_shape(one: &Target, other: &Target) -> bool {
    let movement = |target: &Target| {
        target
            .deltas()
            .map(|delta| delta.position.length())
            .sum::<f32>()
    };
    let apart = |(own, theirs): (&Shape, &Shape)| {
        let offset = |vertex| {
            theirs
                .get(vertex)
                .map_or(Vec3::ZERO, |delta| delta.position)
        };
        own.iter()
            .map(|(vertex, delta)| delta.position.distance(offset(vertex)))
            .sum::<f32>()
    };
    let difference = one.shapes.iter().zip(&other.shapes).map(apart).sum::<f32>()
        + (movement(one) - movement(other)).abs();
    difference < SAME_SHARE * movement(one)
}

/// Leaves each of the twins its own side.
pub fn part_twins(scene: &Scene, list: &mut MorphList, twins: &[Twins]) {
    if let Some(sides) = MeshSides::new(scene, list) {
        for pair in twins {
            sides.keep_side(&mut list.targets[pair.left], BodySide::Left);
            sides.keep_side(&mut list.targets[pair.right], BodySide::Right);
        }
    }
}
