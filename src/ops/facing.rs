//! Finds the skinned pieces that show their inside, and turns them right side out.
//!
//! A piece's triangles face one way and its normals one way. A closed piece's volume says which way
//! is out. An open one's bulge only suggests it.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::animation::BindPose;
use crate::geometry::Bounds;
use crate::model::{
    PartId, Point, Rig, Scene, SkinId, Surface, SurfaceId, Topology, VertexId, VertexIndex,
    sorted_set,
};
use crate::ops::Edited;
use crate::text::{counted, listed};

/// A piece's triangles disagree with its normals if this share of its area winds against them.
const MOSTLY: f64 = 0.9;
/// An open piece clearly has an outside if its [`Piece::bulge`] is further from 0 than this.
const CLEAR_BULGE: f64 = 0.15;
/// A closed piece whose [`Piece::bulge`] is nearer to 0 than this is a flat sheet with two sides.
const LEAST_VOLUME: f64 = 0.005;
/// An outline shell's box is within this share of the box of what it outlines.
const SHELL: f32 = 0.2;

/// A connected piece that shows its inside, and what must be turned to mend it.
pub struct InsideOut {
    /// These are sorted.
    pub vertices: Vec<VertexId>,
    pub turns_triangles: bool,
    pub turns_normals: bool,
    /// Its shape leaves no doubt about which side is out.
    pub is_sure: bool,
}

/// Sums over the triangles of one piece, in mesh space.
#[derive(Clone)]
struct Piece {
    skin: SkinId,
    bounds: Bounds,
    area: f64,
    area_against_normals: f64,
    /// The signed volume about the origin.
    volume: f64,
    /// The sum of each triangle's normal times its area. It gives the volume about other points.
    vector_area: DVec3,
    /// A checksum that is zero where every edge is walked once in each direction.
    unmatched_edges: u64,
    is_double_sided: bool,
}

impl Piece {
    const BLANK: Self = Self {
        skin: SkinId(0),
        bounds: Bounds::EMPTY,
        area: 0.0,
        area_against_normals: 0.0,
        volume: 0.0,
        vector_area: DVec3::ZERO,
        unmatched_edges: 0,
        is_double_sided: false,
    };

    /// Takes in the sums over more of its triangles.
    fn add(&mut self, more: &Self) {
        self.skin = more.skin;
        self.bounds = self.bounds.union(more.bounds);
        self.area += more.area;
        self.area_against_normals += more.area_against_normals;
        self.volume += more.volume;
        self.vector_area += more.vector_area;
        self.unmatched_edges = self.unmatched_edges.wrapping_add(more.unmatched_edges);
        self.is_double_sided |= more.is_double_sided;
    }

    /// The volume about the piece's centre, as a share of that of a sphere of the same area. It is
    /// positive if the triangles face outward.
    fn bulge(&self) -> f64 {
        let volume = self.volume - self.bounds.centre().as_dvec3().dot(self.vector_area) / 3.0;
        volume / (self.area.powf(1.5) / (6.0 * std::f64::consts::PI.sqrt()))
    }
}

pub fn inside_out_pieces(rig: &Rig) -> Vec<InsideOut> {
    let pieces = measure_pieces(rig);
    let mut faults: Vec<Option<InsideOut>> = pieces.iter().map(judge).collect();
    if faults.iter().all(Option::is_none) {
        return Vec::new();
    }
    excuse_intended(rig, &pieces, &mut faults);
    let weld = rig.weld();
    for vertex in rig.skinned_vertices() {
        if let Some(piece) = weld.piece(vertex)
            && let Some(fault) = &mut faults[piece]
        {
            fault.vertices.push(vertex);
        }
    }
    faults
        .into_iter()
        .flatten()
        .filter(|fault| fault.is_sure || fault.turns_triangles != fault.turns_normals)
        .collect()
}

/// Drops, or marks as unsure, the faults of the pieces that may be meant to face inward.
fn excuse_intended(rig: &Rig, pieces: &[Piece], faults: &mut [Option<InsideOut>]) {
    let bind = BindPose::new(rig);
    let world_bounds = |piece: &Piece| {
        let world_from_mesh = bind.world_from_mesh[piece.skin];
        Bounds::of(
            piece
                .bounds
                .corners()
                .map(|corner| world_from_mesh.transform_point3(corner)),
        )
    };
    let outward: Vec<Bounds> = pieces
        .iter()
        .filter(|piece| piece.bulge() > 0.0 && judge(piece).is_none())
        .map(world_bounds)
        .collect();

    for (at, piece) in pieces.iter().enumerate() {
        let Some(fault) = &mut faults[at] else {
            continue;
        };
        let own = world_bounds(piece);
        let is_outlined = |other: &Bounds| {
            own.min.distance(other.min) + own.max.distance(other.max) <= SHELL * own.diagonal()
        };
        // A mirror in the bind matrices turns the piece again, so that it may well be right.
        let is_mirrored = bind.world_from_mesh[piece.skin].determinant() < 0.0;
        if is_mirrored || (fault.turns_triangles && outward.iter().any(is_outlined)) {
            faults[at] = None;
        } else if fault.turns_triangles && fault.turns_normals && is_buried(rig, &bind, at, own) {
            // What faces inward throughout, inside something else, may be a mouth.
            fault.is_sure = false;
        }
    }
}

/// Triangles of one primitive, which one thread measures.
struct Batch<'r> {
    part: PartId,
    triangles: &'r [[u32; 3]],
    /// The sums start from this, which has the primitive's skin and sidedness.
    blank: Piece,
}

impl Batch<'_> {
    /// The sums for each piece that these triangles belong to.
    fn measure(self, rig: &Rig) -> FxHashMap<u32, Piece> {
        let weld = rig.weld();
        let piece_of = &weld.pieces().of_point;
        let surface = rig.surface_of(self.part);
        let mut sums = FxHashMap::default();
        for corners in self.triangles {
            let points = corners.map(|corner| {
                weld.point(VertexId::new(self.part, VertexIndex(corner)))
                    .unwrap_or_default()
            });
            let piece = sums
                .entry(piece_of[points[0].index()])
                .or_insert_with(|| self.blank.clone());
            add_triangle(piece, surface, corners, points);
        }
        sums
    }
}

/// Splits up the triangles of the skinned surfaces. A surface with several instances is taken once.
fn batches(rig: &Rig) -> Vec<Batch<'_>> {
    const TRIANGLES_PER_BATCH: usize = 16_384;
    let mut seen = FxHashSet::default();
    let mut batches = Vec::new();
    for part in rig.skinned_parts() {
        if !seen.insert(rig.parts[part].surface) {
            continue;
        }
        for primitive in &rig.surface_of(part).primitives {
            if primitive.topology != Topology::Triangles {
                continue;
            }
            let material = primitive.material.and_then(|at| rig.materials.get(at));
            let blank = Piece {
                skin: rig.parts[part].skin.unwrap_or_default(),
                is_double_sided: material.is_some_and(|material| material.double_sided),
                ..Piece::BLANK
            };
            let (all, _) = primitive.indices.as_chunks::<3>();
            for triangles in all.chunks(TRIANGLES_PER_BATCH) {
                batches.push(Batch {
                    part,
                    triangles,
                    blank: blank.clone(),
                });
            }
        }
    }
    batches
}

/// The sums for each piece of the welded surface.
fn measure_pieces(rig: &Rig) -> Vec<Piece> {
    let mut pieces = vec![Piece::BLANK; rig.weld().pieces().count];
    let measured: Vec<_> = batches(rig)
        .into_par_iter()
        .map(|batch| batch.measure(rig))
        .collect();
    for (at, sums) in measured.into_iter().flatten() {
        pieces[at as usize].add(&sums);
    }
    pieces
}

fn add_triangle(piece: &mut Piece, surface: &Surface, corners: &[u32; 3], points: [Point; 3]) {
    let [a, b, c] = corners.map(|corner| surface.positions[corner as usize]);
    let facing = (b - a).cross(c - a) / 2.0;
    if !facing.is_finite() {
        return;
    }
    let area = f64::from(facing.length());
    let normal: Vec3 = corners
        .iter()
        .filter_map(|&corner| surface.normals.get(corner as usize))
        .sum();
    piece.bounds = piece.bounds.union(Bounds {
        min: a.min(b).min(c),
        max: a.max(b).max(c),
    });
    piece.area += area;
    piece.area_against_normals += if facing.dot(normal) < 0.0 { area } else { 0.0 };
    piece.volume += a.as_dvec3().dot(facing.as_dvec3()) / 3.0;
    piece.vector_area += facing.as_dvec3();
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        piece.unmatched_edges = piece
            .unmatched_edges
            .wrapping_add(edge_hash(points[from], points[to]))
            .wrapping_sub(edge_hash(points[to], points[from]));
    }
}

/// A hash of an edge that depends on its direction. The factors are those of SplitMix64.
#[inline]
fn edge_hash(from: Point, to: Point) -> u64 {
    ((from.index() as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ to.index() as u64)
        .wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

/// What is wrong with a piece, going by its own shape alone. The list of vertices is left empty.
fn judge(piece: &Piece) -> Option<InsideOut> {
    let is_closed = piece.unmatched_edges == 0;
    let bulge = piece.bulge();
    let is_sure = bulge.abs() > if is_closed { LEAST_VOLUME } else { CLEAR_BULGE };
    let (turns_triangles, turns_normals) = if piece.area_against_normals > MOSTLY * piece.area {
        let are_normals_wrong = is_sure && bulge > 0.0;
        (!are_normals_wrong, are_normals_wrong)
    } else if is_closed && is_sure && bulge < 0.0 && !piece.is_double_sided {
        (true, true)
    } else {
        return None;
    };
    Some(InsideOut {
        vertices: Vec::new(),
        turns_triangles,
        turns_normals,
        is_sure,
    })
}

/// Whether other skinned surfaces lie beyond the piece on all six sides of its centre.
fn is_buried(rig: &Rig, bind: &BindPose, piece: usize, own: Bounds) -> bool {
    let weld = rig.weld();
    let mut is_covered = [[false; 2]; 3];
    for part in rig.skinned_parts() {
        for corners in rig.surface_of(part).triangles() {
            let vertices = corners.map(|corner| VertexId::new(part, VertexIndex(corner)));
            if weld.piece(vertices[0]) == Some(piece) {
                continue;
            }
            let triangle = Bounds::of(vertices.map(|vertex| bind.place(rig, vertex)));
            let spans = |axis: usize| {
                (triangle.min[axis]..=triangle.max[axis]).contains(&own.centre()[axis])
            };
            for axis in (0..3).filter(|axis| spans((axis + 1) % 3) && spans((axis + 2) % 3)) {
                is_covered[axis][0] |= triangle.min[axis] <= own.min[axis];
                is_covered[axis][1] |= triangle.max[axis] >= own.max[axis];
            }
        }
    }
    is_covered == [[true; 2]; 3]
}

/// Turns the pieces right side out.
pub fn turn_out(scene: &Scene, pieces: &[InsideOut]) -> Scene {
    let for_triangles = vertex_masks(
        &scene.rig,
        pieces.iter().filter(|piece| piece.turns_triangles),
    );
    let for_normals = vertex_masks(
        &scene.rig,
        pieces.iter().filter(|piece| piece.turns_normals),
    );
    scene.with_rig(|rig| {
        for (surface, is_marked) in for_triangles {
            turn_triangles(&mut rig.surfaces[surface], &is_marked);
        }
        for (surface, is_marked) in for_normals {
            turn_normals(&mut rig.surfaces[surface], &is_marked);
        }
    })
}

/// For each surface that has some of the pieces, which of its vertices are theirs.
fn vertex_masks<'p>(
    rig: &Rig,
    pieces: impl Iterator<Item = &'p InsideOut>,
) -> BTreeMap<SurfaceId, Vec<bool>> {
    let mut masks = BTreeMap::new();
    for vertex in pieces.flat_map(|piece| &piece.vertices) {
        let surface = rig.parts[vertex.part()].surface;
        let mask = masks
            .entry(surface)
            .or_insert_with(|| vec![false; rig.surfaces[surface].vertex_count()]);
        mask[vertex.index()] = true;
    }
    masks
}

/// Reverses the winding of each triangle whose first corner is marked.
pub(super) fn turn_triangles(surface: &mut Surface, is_marked: &[bool]) {
    for primitive in &mut surface.primitives {
        if primitive.topology != Topology::Triangles {
            continue;
        }
        let mut indices = primitive.indices.to_vec();
        let (triangles, _) = indices.as_chunks_mut::<3>();
        for corners in triangles {
            if is_marked[corners[0] as usize] {
                corners.swap(1, 2);
            }
        }
        primitive.indices = indices.into();
    }
}

pub(super) fn turn_normals(surface: &mut Surface, is_marked: &[bool]) {
    let Surface {
        normals,
        tangents,
        morphs,
        ..
    } = surface;
    for vertex in (0..normals.len()).filter(|&vertex| is_marked[vertex]) {
        normals[vertex] = -normals[vertex];
        // The handedness flips too, so that the bitangent stays as it was.
        if let Some(tangent) = tangents.get_mut(vertex) {
            tangent.w = -tangent.w;
        }
        if let Some(&[start, end]) = morphs.starts.get(vertex..vertex + 2) {
            for delta in &mut morphs.deltas[start as usize..end as usize] {
                delta.normal = -delta.normal;
            }
        }
    }
}

pub(super) fn turn_all_out(scene: &Scene) -> Edited {
    let pieces = inside_out_pieces(&scene.rig);
    if pieces.is_empty() {
        return Edited::nothing(scene, "No skinned piece is inside out.");
    }
    let parts = sorted_set(
        pieces
            .iter()
            .map(|piece| piece.vertices[0].part())
            .collect(),
    );
    let names: Vec<String> = parts
        .into_iter()
        .map(|part| scene.rig.part_label(part))
        .collect();
    let line = format!(
        "Turned {} of {} right side out.",
        counted(pieces.len(), "piece", "pieces"),
        listed(names.iter().map(String::as_str))
    );
    Edited::new(turn_out(scene, &pieces), vec![line])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{tube, tube_with};

    fn faults(scene: &Scene) -> Vec<(bool, bool)> {
        inside_out_pieces(&scene.rig)
            .iter()
            .map(|piece| (piece.turns_triangles, piece.turns_normals))
            .collect()
    }

    #[test]
    fn the_side_that_disagrees_with_the_shape_is_turned() {
        let sound = tube(2);
        let all = vec![true; sound.rig.vertex_count()];
        for (turn, expected) in [
            (turn_triangles as fn(&mut Surface, &[bool]), (true, false)),
            (turn_normals, (false, true)),
        ] {
            let faulty = tube_with(2, |rig| turn(&mut rig.surfaces[0], &all));
            assert_eq!(faults(&faulty), [expected]);
            let turned = turn_all_out(&faulty).scene;
            let own = turned.rig.surface_of(PartId(0));
            let right = sound.rig.surface_of(PartId(0));
            assert!(
                own.triangles().eq(right.triangles())
                    && own.normals == right.normals
                    && own.tangents == right.tangents
            );
        }
        assert_eq!(faults(&sound), []);
    }

    #[test]
    fn an_outline_shell_is_left_alone() {
        let outlined = tube(2).with_rig_and_weights(|rig, weights| {
            let mut shell = rig.surfaces[0].clone();
            for point in &mut shell.positions {
                *point *= 1.02;
            }
            turn_triangles(&mut shell, &vec![true; rig.vertex_count()]);
            rig.surfaces.push(shell);
            weights.extend_from_within(..);
        });
        assert_eq!(faults(&outlined), []);
    }
}
