//! How well a borrowed clip came out, against its source.

use glam::Mat4;
use serde::Serialize;

use crate::model::{ClipId, Rig};

/// A clip is good if it is within these of its source. Percentages are of the height.
const MOST_FLOOR_PERCENT: f32 = 1.0;
const MOST_SUNK_PERCENT: f32 = 1.5;
const MOST_ADDED_SLIDE_PERCENT: f32 = 1.0;
const MOST_LIMB_DEGREES: f32 = 5.0;
/// A longer clip than this may add that much slide in each such time.
const CYCLE_SECS: f32 = 1.0;

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    #[serde(skip)]
    pub clip: ClipId,
    /// The place of its file among the lenders, and its place in that file.
    #[serde(skip)]
    pub source: (usize, usize),
    /// Takes the source's world onto the character's.
    #[serde(skip)]
    pub world_from_source: Mat4,
    /// Nothing below calls for a look.
    pub good: bool,
    pub paired: usize,
    /// The bones of the body that only follow their carriers.
    pub unpaired: Vec<String>,
    /// `None` unless both rigs have legs.
    #[serde(flatten)]
    pub fit: Option<Fit>,
    /// The worst symptom of the skin, if a person would see one.
    pub strain: Option<String>,
}

/// Lengths are percentages of each character's own height.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Fit {
    /// The furthest that the lowest sole is from the source's, while that is on the floor.
    pub floor_percent: f32,
    /// How much further than the source any part of the body goes under the floor.
    pub sunk_percent: f32,
    pub slide_percent: f32,
    pub source_slide_percent: f32,
    /// The mean angle between the upper and lower limbs and those of the source.
    pub limb_degrees: f32,
    #[serde(skip)]
    pub length_secs: f32,
}

impl Fit {
    pub fn is_good(&self) -> bool {
        self.floor_percent <= MOST_FLOOR_PERCENT
            && self.sunk_percent <= MOST_SUNK_PERCENT
            && self.slide_percent
                <= self.source_slide_percent
                    + MOST_ADDED_SLIDE_PERCENT * (self.length_secs / CYCLE_SECS).max(1.0)
            && self.limb_degrees <= MOST_LIMB_DEGREES
    }
}

impl Verdict {
    pub fn sentence(&self, rig: &Rig) -> String {
        let name = rig
            .clip_place(self.clip)
            .map(|clip| rig.clips[clip].label())
            .unwrap_or_default();
        let mut sentence = format!(
            "{name} {}.",
            if self.good {
                "came out well"
            } else {
                "needs a look"
            }
        );
        if let Some(fit) = &self.fit {
            sentence += &format!(
                " The soles are within {:.1}% of the height from the source's, and slide {:.0}% \
                 where those slide {:.0}%.",
                fit.floor_percent, fit.slide_percent, fit.source_slide_percent
            );
            if fit.sunk_percent > MOST_SUNK_PERCENT {
                sentence += &format!(
                    " Part of the body goes {:.0}% into the floor.",
                    fit.sunk_percent
                );
            }
            if fit.limb_degrees > 0.0 {
                sentence += &format!(" The limbs are within {:.1}°.", fit.limb_degrees);
            }
        }
        format!(
            "{sentence} {}",
            self.strain.as_deref().unwrap_or("Nothing tears.")
        )
    }
}
