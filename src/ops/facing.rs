//! Finds the skinned pieces that show their inside, and turns them right side out.
//!
//! A piece's triangles face one way and its normals one way. A closed piece's volume says which way
//! is out. An open one's bulge only suggests it.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changed::Changed;
use crate::animation::BindPose;
use crate::geometry::Bounds;
use crate::model::{Pieces, Point, Rig, Scene, Surface, Topology, VertexId, sorted_set};
use crate::text::{counted, listed};

/// The share of a piece's area that must wind against its normals.
const MOSTLY: f64 = 0.9;
/// A piece's volume about its own centre, as a share of a sphere's of the same area, from which it
/// clearly has an outside.
const CLEAR_BULGE: f64 = 0.15;
/// Below this, a closed piece is a flat sheet with two sides.
const LEAST_VOLUME: f64 = 0.005;
/// An outline shell's box is within this share of the box of what it outlines.
const SHELL: f32 = 0.2;

pub struct InsideOut {
    /// Sorted.
    pub vertices: Vec<VertexId>,
    pub turns_triangles: bool,
    pub turns_normals: bool,
    /// Its shape leaves no doubt about which side is out.
    pub is_sure: bool,
}

/// Sums over the triangles of one piece.
#[derive(Clone)]
struct Piece {
    skin: usize,
    /// In mesh space.
    bounds: Bounds,
    area: f64,
    area_against_normals: f64,
    /// The volume about the origin, and what it takes to move that to the centre.
    volume: f64,
    vector_area: DVec3,
    /// Zero where every edge is walked once in each direction.
    unmatched_edges: u64,
    is_double_sided: bool,
}

impl Piece {
    const BLANK: Self = Self {
        skin: 0,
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

    /// Positive if the triangles face outward, and 1 for a sphere.
    fn bulge(&self) -> f64 {
        let volume = self.volume - self.bounds.centre().as_dvec3().dot(self.vector_area) / 3.0;
        volume / (self.area.powf(1.5) / (6.0 * std::f64::consts::PI.sqrt()))
    }
}

pub fn inside_out_pieces(rig: &Rig) -> Vec<InsideOut> {
    let weld = rig.weld();
    let Pieces {
        of_point: piece_of,
        count,
    } = weld.pieces();
    let count = *count;
    let pieces = measure_pieces(rig, piece_of, count);
    let suspects: Vec<(usize, InsideOut)> = pieces
        .iter()
        .enumerate()
        .filter_map(|(at, piece)| Some((at, judge(piece)?)))
        .collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let bind = BindPose::new(rig);
    let in_world = |piece: &Piece| {
        Bounds::of(
            piece
                .bounds
                .corners()
                .map(|corner| bind.world_from_mesh[piece.skin].transform_point3(corner)),
        )
    };
    let outward: Vec<Bounds> = pieces
        .iter()
        .filter(|piece| piece.bulge() > 0.0 && judge(piece).is_none())
        .map(in_world)
        .collect();

    let mut found: Vec<Option<InsideOut>> = std::iter::repeat_with(|| None).take(count).collect();
    for (at, mut fault) in suspects {
        let (piece, own) = (&pieces[at], in_world(&pieces[at]));
        let is_like = |other: &Bounds| {
            own.min.distance(other.min) + own.max.distance(other.max) <= SHELL * own.diagonal()
        };
        // A mirror in the bind matrices turns the piece again, so that it may well be right.
        let is_mirrored = bind.world_from_mesh[piece.skin].determinant() < 0.0;
        if is_mirrored || (fault.turns_triangles && outward.iter().any(is_like)) {
            continue;
        }
        // What faces inward throughout, inside something else, may be a mouth.
        fault.is_sure &= !(fault.turns_triangles
            && fault.turns_normals
            && is_buried(rig, &bind, piece_of, at, own));
        found[at] = Some(fault);
    }
    for vertex in rig.skinned_vertices() {
        if let Some(fault) = weld
            .point(vertex)
            .and_then(|point| found[piece_of[point.index()] as usize].as_mut())
        {
            fault.vertices.push(vertex);
        }
    }
    found
        .into_iter()
        .flatten()
        .filter(|fault| fault.is_sure || fault.turns_triangles != fault.turns_normals)
        .collect()
}

fn measure_pieces(rig: &Rig, piece_of: &[u32], count: usize) -> Vec<Piece> {
    const TRIANGLES_PER_TASK: usize = 16_384;
    let mut seen = FxHashSet::default();
    let parts = rig
        .skinned_parts()
        .filter(|&part| seen.insert(rig.parts[part].surface));
    let primitives = parts.flat_map(|part| {
        rig.surface_of(part)
            .primitives
            .iter()
            .map(move |each| (part, each))
    });
    let mut tasks = Vec::new();
    for (part, primitive) in primitives.filter(|(_, each)| each.topology == Topology::Triangles) {
        let material = primitive.material.and_then(|at| rig.materials.get(at));
        let blank = Piece {
            skin: rig.parts[part].skin.unwrap_or_default(),
            is_double_sided: material.is_some_and(|material| material.double_sided),
            ..Piece::BLANK
        };
        let triangles = primitive.indices.as_chunks::<3>().0;
        tasks.extend(
            triangles
                .chunks(TRIANGLES_PER_TASK)
                .map(|triangles| (part, triangles, blank.clone())),
        );
    }
    let weld = rig.weld();
    let measure = |(part, triangles, blank): (usize, &[[u32; 3]], Piece)| {
        let (surface, mut met) = (rig.surface_of(part), FxHashMap::default());
        for corners in triangles {
            let points = corners.map(|corner| {
                weld.point(VertexId::new(part, corner as usize))
                    .unwrap_or_default()
            });
            let piece = met
                .entry(piece_of[points[0].index()])
                .or_insert_with(|| blank.clone());
            add_triangle(piece, surface, corners, points);
        }
        met
    };
    let mut pieces = vec![Piece::BLANK; count];
    for (at, share) in tasks
        .into_par_iter()
        .map(measure)
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
    {
        pieces[at as usize].add(&share);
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
    let mixed = |from: Point, to: Point| {
        ((from.index() as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ to.index() as u64)
            .wrapping_mul(0xBF58_476D_1CE4_E5B9)
    };
    for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (points[from], points[to])) {
        piece.unmatched_edges = piece
            .unmatched_edges
            .wrapping_add(mixed(from, to))
            .wrapping_sub(mixed(to, from));
    }
}

/// Without its vertices.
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
fn is_buried(rig: &Rig, bind: &BindPose, piece_of: &[u32], piece: usize, own: Bounds) -> bool {
    let weld = rig.weld();
    let mut is_covered = [[false; 2]; 3];
    for part in rig.skinned_parts() {
        for corners in rig.surface_of(part).triangles() {
            let vertices = corners.map(|corner| VertexId::new(part, corner as usize));
            if weld
                .point(vertices[0])
                .is_some_and(|point| piece_of[point.index()] as usize == piece)
            {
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

pub fn turn_out(scene: &Scene, pieces: &[InsideOut]) -> Scene {
    let rig = &scene.rig;
    let marked = |is_wanted: fn(&InsideOut) -> bool| {
        let mut by_surface = std::collections::BTreeMap::<usize, Vec<bool>>::new();
        for vertex in pieces
            .iter()
            .filter(|piece| is_wanted(piece))
            .flat_map(|piece| &piece.vertices)
        {
            let surface = rig.parts[vertex.part()].surface;
            by_surface
                .entry(surface)
                .or_insert_with(|| vec![false; rig.surfaces[surface].vertex_count()])
                [vertex.index()] = true;
        }
        by_surface
    };
    scene.with_rig(|rig| {
        for (surface, is_marked) in marked(|piece| piece.turns_triangles) {
            turn_triangles(&mut rig.surfaces[surface], &is_marked);
        }
        for (surface, is_marked) in marked(|piece| piece.turns_normals) {
            turn_normals(&mut rig.surfaces[surface], &is_marked);
        }
    })
}

pub(super) fn turn_triangles(surface: &mut Surface, is_marked: &[bool]) {
    for primitive in surface
        .primitives
        .iter_mut()
        .filter(|each| each.topology == Topology::Triangles)
    {
        let mut indices = primitive.indices.to_vec();
        for corners in indices
            .as_chunks_mut::<3>()
            .0
            .iter_mut()
            .filter(|corners| is_marked[corners[0] as usize])
        {
            corners.swap(1, 2);
        }
        primitive.indices = indices.into();
    }
}

fn turn_normals(surface: &mut Surface, is_marked: &[bool]) {
    let Surface {
        normals,
        tangents,
        morphs,
        ..
    } = surface;
    for vertex in (0..normals.len()).filter(|&vertex| is_marked[vertex]) {
        normals[vertex] = -normals[vertex];
        // So that the bitangent stays as it was.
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

pub(super) fn turn_all_out(scene: &Scene) -> Changed {
    let pieces = inside_out_pieces(&scene.rig);
    if pieces.is_empty() {
        return Changed::nothing(scene, "No skinned piece is inside out.");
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
    Changed {
        scene: turn_out(scene, &pieces),
        lines: vec![line],
    }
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
            let (own, right) = (turned.rig.surface_of(0), sound.rig.surface_of(0));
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
            shell.positions.iter_mut().for_each(|point| *point *= 1.02);
            turn_triangles(&mut shell, &vec![true; rig.vertex_count()]);
            rig.surfaces.push(shell);
            weights.extend_from_within(..);
        });
        assert_eq!(faults(&outlined), []);
    }
}
