//! Which points of the posed mesh can be seen, for selecting many at once.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::animation::Posed;
use crate::model::{Rig, VertexId, VertexIndex};

/// A vertex is still seen this many screen units behind the nearest surface.
const DEPTH_BIAS: f32 = 2.0;

/// The depth of the nearest surface at each unit of the screen. A place is a screen position and a
/// depth.
pub struct DepthMap {
    columns: usize,
    depths: Vec<f32>,
}

impl DepthMap {
    /// Draws the triangles of the visible parts that have a shown corner. `project` gives the place
    /// of a point of the world, if it has one.
    pub fn new(
        rig: &Rig,
        posed: &Posed,
        visible: &[bool],
        shown: impl Fn(VertexId) -> bool,
        size: Vec2,
        project: impl Fn(Vec3) -> Option<Vec3>,
    ) -> Self {
        let [columns, rows] = size.ceil().to_array().map(|side| side as usize);
        let mut map = Self {
            columns,
            depths: vec![f32::INFINITY; columns * rows],
        };
        for part in rig.part_ids().filter(|&part| visible[part]) {
            let places: Vec<Option<Vec3>> = posed.parts[part]
                .iter()
                .map(|&point| project(point))
                .collect();
            for corners in rig.surface_of(part).triangles() {
                if let [Some(a), Some(b), Some(c)] = corners.map(|corner| places[corner as usize])
                    && corners
                        .iter()
                        .any(|&corner| shown(VertexId::new(part, VertexIndex(corner))))
                {
                    map.rasterize([a, b, c], size);
                }
            }
        }
        map
    }

    fn rasterize(&mut self, [a, b, c]: [Vec3; 3], size: Vec2) {
        let area = (b - a).xy().perp_dot((c - a).xy());
        let low = (a.min(b).min(c).xy() - 0.5)
            .ceil()
            .max(Vec2::ZERO)
            .as_uvec2();
        let high = (a.max(b).max(c).xy() + 0.5)
            .floor()
            .clamp(Vec2::ZERO, size)
            .as_uvec2();
        // Under perspective it is the inverse of the depth that is linear on screen.
        let inverts = a.z.min(b.z).min(c.z) > 0.0;
        let linear = |depth: f32| if inverts { depth.recip() } else { depth };
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let at = Vec2::new(x as f32, y as f32) + 0.5 - a.xy();
            let u = at.perp_dot((c - a).xy()) / area;
            let v = (b - a).xy().perp_dot(at) / area;
            if u >= 0.0 && v >= 0.0 && u + v <= 1.0 {
                let depth = &mut self.depths[y as usize * self.columns + x as usize];
                *depth = depth.min(linear(
                    linear(a.z) * (1.0 - u - v) + linear(b.z) * u + linear(c.z) * v,
                ));
            }
        }
    }

    /// Whether nothing hides a place. `scale` is the world's length of one screen unit there. A
    /// vertex lies between samples, on a surface that may slope steeply, so the furthest of the
    /// four round it decides.
    pub fn sees(&self, place: Vec3, scale: f32) -> bool {
        let corner = (place.xy() - 0.5).max(Vec2::ZERO).as_uvec2();
        [(0, 0), (1, 0), (0, 1), (1, 1)]
            .into_iter()
            .any(|(right, down)| {
                let x = (corner.x as usize + right).min(self.columns.saturating_sub(1));
                self.depths
                    .get((corner.y as usize + down) * self.columns + x)
                    .is_none_or(|&depth| place.z <= depth + DEPTH_BIAS * scale)
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::animation::{Method, Pose, PoseSource};
    use crate::model::fixtures::{tube, tube_vertex};

    #[test]
    fn the_front_of_a_tube_hides_its_back() {
        let scene = tube(2);
        let posed = Posed::new(
            &scene,
            &Pose::new(&scene.rig, PoseSource::Rest),
            Method::Lbs,
        );
        let place = |point: Vec3| Vec3::new(point.x * 100.0 + 50.0, point.y * 100.0, 5.0 - point.z);
        let map = DepthMap::new(
            &scene.rig,
            &posed,
            &[true],
            |_| true,
            Vec2::new(100.0, 200.0),
            |point| Some(place(point)),
        );
        let seen: Vec<usize> = (0..16)
            .filter(|&side| map.sees(place(posed.at(tube_vertex(3, side))), 0.01))
            .collect();
        assert_eq!(seen, [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    }
}
