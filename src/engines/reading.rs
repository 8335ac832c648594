//! The weights that an engine makes of the stored ones.

use super::{Engine, Keeps, Rescales, Unweighted};
use crate::model::{Influence, Influences, JointSlot, Row, VertexIndex, WeightFormat};

/// A total that misses 1 by no more than this is only off by rounding.
const ROUNDING: f32 = 1e-6;

impl Engine {
    pub fn rescales_format(&self, format: WeightFormat) -> bool {
        match self.rescales {
            Rescales::Never => false,
            Rescales::SignedFloats => format == WeightFormat::Float,
            _ => true,
        }
    }

    /// Whether it leaves out a weight of this vertex.
    pub fn drops_weight(&self, influences: &Influences, vertex: VertexIndex) -> bool {
        self.influences.is_some_and(|count| match self.keeps {
            Keeps::First => influences
                .slots(vertex)
                .skip(count)
                .any(|each| each.weight != 0.0),
            Keeps::Largest => influences.used_count(vertex) > count,
        })
    }

    /// Whether a vertex is not drawn, given the weights that [`Self::read`] made for it.
    #[inline]
    pub fn loses(&self, mut read: impl Iterator<Item = Influence>) -> bool {
        self.is_real && read.any(|each| !each.weight.is_finite())
    }

    /// The weights that the engine blends with.
    pub fn read(&self, stored: &Row, format: WeightFormat) -> Row {
        let mut row = stored.clone();
        if self.keeps == Keeps::Largest {
            row.sort();
        }
        row.truncate(self.influences.unwrap_or(usize::MAX));
        if !self.rescales_format(format) || self.loses(row.used()) {
            return map_weights(&row, |weight| weight);
        }
        let weights = row
            .used()
            .map(|each| each.weight)
            .filter(|weight| weight.is_finite());
        let total: f32 = match self.rescales {
            Rescales::Absolute | Rescales::AbsoluteRounded => weights.map(f32::abs).sum(),
            _ => weights.sum(),
        };
        match self.rescales {
            Rescales::PositiveClamped if total <= 0.0 => {
                map_weights(&row, |weight| weight.clamp(0.0, 1.0))
            }
            Rescales::PositiveClamped => {
                map_weights(&row, |weight| divided(weight, total).clamp(0.0, 1.0))
            }
            _ if total == 0.0 => self
                .without_weight(stored)
                .unwrap_or_else(|| map_weights(&row, |weight| weight)),
            Rescales::AbsoluteRounded if let Some(steps) = format.steps() => {
                map_weights(&row, |weight| rescaled_integer(weight, &row, steps))
            }
            _ => map_weights(&row, |weight| divided(weight, total)),
        }
    }

    /// The row that the engine gives a vertex whose weights total nothing, if it gives it any.
    fn without_weight(&self, stored: &Row) -> Option<Row> {
        let first = stored
            .slots()
            .first()
            .map_or(JointSlot(0), |each| each.joint);
        match self.unweighted {
            Unweighted::Collapses => None,
            Unweighted::FollowsFirstSlot => Some(Row::rigid(first)),
            Unweighted::FollowsJointZero => Some(Row::rigid(JointSlot(0))),
            Unweighted::Vanishes => Some(
                [Influence {
                    joint: first,
                    weight: f32::NAN,
                }]
                .into_iter()
                .collect(),
            ),
        }
    }
}

/// The row with `change` applied to each weight that is not zero.
fn map_weights(row: &Row, change: impl Fn(f32) -> f32) -> Row {
    let changed = |weight: f32| {
        if weight == 0.0 {
            weight
        } else {
            change(weight)
        }
    };
    row.slots()
        .iter()
        .map(|each| Influence {
            weight: changed(each.weight),
            ..*each
        })
        .collect()
}

/// A sound row keeps its bits, so that the engine's view can share it with the scene.
fn divided(weight: f32, total: f32) -> f32 {
    if (total - 1.0).abs() <= ROUNDING {
        weight
    } else {
        weight / total
    }
}

/// Rescales an integer weight in doubles and in the order that three.js works in, since that
/// decides which way an exact half is rounded.
fn rescaled_integer(weight: f32, row: &Row, steps: f32) -> f32 {
    let exact = |weight: f32| f64::from((weight * steps).round()) / f64::from(steps);
    let scale = row
        .used()
        .map(|each| exact(each.weight))
        .sum::<f64>()
        .recip();
    (exact(weight) * scale * f64::from(steps)).round() as f32 / steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::row;

    fn read(name: &str, slots: &[(u16, f32)], format: WeightFormat) -> Row {
        Engine::parse(name).unwrap().read(&row(slots), format)
    }

    #[test]
    fn each_profile_keeps_its_own_influences() {
        let five = [(1, 0.125), (2, 0.125), (3, 0.125), (4, 0.125), (5, 0.5)];
        let quarters = row(&[(1, 0.25), (2, 0.25), (3, 0.25), (4, 0.25)]);
        for name in ["gltf", "godot", "babylon"] {
            assert_eq!(read(name, &five, WeightFormat::Float), row(&five));
        }
        for name in ["threejs", "filament", "playcanvas", "unity"] {
            assert_eq!(read(name, &five, WeightFormat::Float), quarters);
        }
        for name in ["bevy", "filament"] {
            assert_eq!(read(name, &five, WeightFormat::U8), row(&five[..4]));
        }
        assert_eq!(
            read("custom:2,largest,rescale", &five, WeightFormat::Float),
            row(&[(5, 0.8), (1, 0.2)])
        );
    }

    #[test]
    fn a_negative_weight_is_summed_in_three_ways() {
        let read = |name| read(name, &[(1, 0.75), (2, -0.25)], WeightFormat::Float);
        assert_eq!(read("threejs"), row(&[(1, 0.75), (2, -0.25)]));
        assert_eq!(read("babylon"), row(&[(1, 1.5), (2, -0.5)]));
        assert_eq!(read("godot"), row(&[(1, 1.0), (2, 0.0)]));
    }

    #[test]
    fn three_js_rounds_rescaled_bytes_again() {
        let bytes = |steps: [f32; 4]| [0, 1, 2, 3].map(|slot| (slot as u16, steps[slot] / 255.0));
        // 51 / 128 * 255 is 101.6, and the others 75.7, 51.8 and 25.9. Together they come to 256.
        let read = read(
            "threejs",
            &bytes([51.0, 38.0, 26.0, 13.0]),
            WeightFormat::U8,
        );
        assert_eq!(read, row(&bytes([102.0, 76.0, 52.0, 26.0])));
    }

    #[test]
    fn a_vertex_without_weight_follows_collapses_or_vanishes() {
        let bare = |name| read(name, &[(7, 0.0)], WeightFormat::Float);
        assert_eq!(bare("threejs"), row(&[(7, 1.0)]));
        let vanishes = |name| Engine::parse(name).unwrap().loses(bare(name).used());
        assert_eq!(
            ["babylon", "playcanvas", "filament"].map(vanishes),
            [true; 3]
        );
        for name in ["gltf", "bevy", "godot", "unity"] {
            assert_eq!(bare(name), row(&[(7, 0.0)]));
        }
    }
}
