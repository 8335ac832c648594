//! Holds what the user chose to see, and the colours that stand for it. Legends read the same ramps
//! as the shader.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::model::PartId;

const GRID_ALPHA: f32 = 0.3;
/// Unless the user sets it, the error ramp ends at about this share of the model's size.
const ERROR_RANGE_SHARE: f32 = 0.01;

/// The order is that of the constants in `shaders/surface.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
pub enum Mode {
    /// Each vertex in the colour of its strongest bone
    #[default]
    Territory,
    /// Bone colours mixed by weight: a falloff is a gradient, a missing one an edge
    Blend,
    /// How many weights exceed 0.05
    Distribution,
    /// The selected bone's weight, with exactly zero set apart
    Joint,
    /// Plain lit form, without textures
    Clay,
    /// The file's materials and textures
    Shaded,
    /// The distance from the true result under an engine; otherwise between LBS and DQS
    Error,
    /// Stretch and collapse against the bind shape
    Strain,
    /// One colour for each mesh
    Mesh,
    /// The angle between each stored normal and its surface
    Normals,
    /// How far one morph moves each vertex
    Morph,
}

impl Mode {
    pub const ALL: [Self; 11] = [
        Self::Territory,
        Self::Blend,
        Self::Distribution,
        Self::Joint,
        Self::Clay,
        Self::Shaded,
        Self::Error,
        Self::Strain,
        Self::Mesh,
        Self::Normals,
        Self::Morph,
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bones {
    Hidden,
    Lines,
    #[default]
    Solids,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wireframe {
    #[default]
    Off,
    OnTop,
    Alone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Background {
    #[default]
    Dark,
    Light,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub mode: Mode,
    pub colour_blind_safe: bool,
    /// Hide what the selected bone does not move, instead of greying it.
    pub hide_others: bool,
    /// Leave its colours to what the selected bone does not move, instead of greying it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub colours_others: bool,
    pub bones: Bones,
    pub bones_in_front: bool,
    pub bone_axes: bool,
    pub bind_ghost: bool,
    pub wireframe: Wireframe,
    pub points: bool,
    pub normals: bool,
    pub tangents: bool,
    pub grid: bool,
    pub background: Background,
    /// Surfaces are see-through.
    #[serde(skip)]
    pub x_ray: bool,
    /// The top of the error ramp. `None` stands for a round share of the model's size.
    #[serde(skip)]
    pub error_range_metres: Option<f32>,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            colour_blind_safe: false,
            hide_others: false,
            colours_others: false,
            bones: Bones::default(),
            bones_in_front: true,
            bone_axes: false,
            bind_ghost: true,
            wireframe: Wireframe::default(),
            points: false,
            normals: false,
            tangents: false,
            grid: true,
            background: Background::default(),
            x_ray: false,
            error_range_metres: None,
        }
    }
}

pub const fn rgb(hex: u32) -> Vec3 {
    Vec3::new(
        (hex >> 16) as f32 / 255.0,
        (hex >> 8 & 0xFF) as f32 / 255.0,
        (hex & 0xFF) as f32 / 255.0,
    )
}

/// Neighbours in the list are far apart in hue, and the colours of later laps are paler or darker.
pub fn mesh_colour(part: PartId) -> Vec3 {
    const COLOURS: [u32; 10] = [
        0x5B9BE8, 0xF0993E, 0x5CBF6E, 0xE0605E, 0xA884E0, 0xE3CF4F, 0x4FC6C9, 0xE887BE, 0xA67C5B,
        0xA9C94F,
    ];
    // Each lap through the colours is mixed with a tint, by a share.
    const TINTS: [(Vec3, f32); 3] = [(Vec3::ZERO, 0.0), (Vec3::ONE, 0.5), (Vec3::ZERO, 0.4)];
    let (tint, share) = TINTS[part.index() / COLOURS.len() % TINTS.len()];
    rgb(COLOURS[part.index() % COLOURS.len()]).lerp(tint, share)
}

/// Five evenly spaced sRGB colours.
#[derive(Clone, Copy, Debug)]
pub struct Ramp(pub [Vec3; 5]);

impl Ramp {
    /// What the stops stand for in the distribution mode, and in the strain mode.
    pub const COUNTS: [&str; 5] = ["0", "1", "2", "3", "4+"];
    pub const STRAINS: [&str; 5] = ["50%", "71%", "100%", "141%", "200%"];

    pub const ANGLES: [&str; 5] = ["0°", "30°", "60°", "90°", "120°+"];

    /// `share` runs from 0 to 1.
    pub fn at(&self, share: f32) -> Vec3 {
        let last = self.0.len() - 1;
        let place = share.clamp(0.0, 1.0) * last as f32;
        let stop = (place as usize).min(last - 1);
        self.0[stop].lerp(self.0[stop + 1], place - stop as f32)
    }
}

/// The colours round the character.
pub struct Scenery {
    pub top: Vec3,
    pub bottom: Vec3,
    /// The colour of surfaces outside the isolated territory, and of a weight of exactly zero.
    pub neutral: Vec3,
    pub grid: Vec4,
    /// The colour of lines and text that are drawn against the background.
    pub ink: Vec3,
}

impl Look {
    /// For `distribution`, the stops stand for 0 to 4 weights.
    pub fn ramp(&self) -> Option<Ramp> {
        let stops = match (self.mode, self.colour_blind_safe) {
            (Mode::Joint | Mode::Morph, false) => {
                [0x2A3FE0, 0x19B8E6, 0x35CC4B, 0xF5DC2B, 0xF0352B]
            }
            (Mode::Joint | Mode::Morph, true) => [0x53188A, 0x3B62A8, 0x21A08C, 0x6CD05A, 0xFDE725],
            (Mode::Distribution, false) => [0xE04FE0, 0x3466E8, 0x35C46B, 0xF5C72B, 0xF0352B],
            (Mode::Distribution, true) => [0xFFFFFF, 0x3B2A8C, 0x2A82A8, 0x5CCB7A, 0xFDE725],
            (Mode::Error | Mode::Normals, false) => {
                [0xC4C8CE, 0xF5E06B, 0xF5A02B, 0xE8402B, 0x9E1060]
            }
            (Mode::Error | Mode::Normals, true) => {
                [0x24306B, 0x4E5B7E, 0x8A8778, 0xC8B866, 0xFFEA46]
            }
            (Mode::Strain, false) => [0x1F45D6, 0x6BA3F0, 0xD6D6D6, 0xF0936B, 0xD61F1F],
            (Mode::Strain, true) => [0x542788, 0x998EC3, 0xDDDDDD, 0xF1A340, 0xA84E06],
            (Mode::Territory | Mode::Blend | Mode::Clay | Mode::Shaded | Mode::Mesh, _) => {
                return None;
            }
        };
        Some(Ramp(stops.map(rgb)))
    }

    /// Whether a selected bone greys what it does not move. On a ramp that starts at grey, that
    /// would read as "no difference".
    pub fn greys_others(&self) -> bool {
        match self.mode {
            Mode::Error | Mode::Strain | Mode::Normals | Mode::Morph => false,
            Mode::Joint => true,
            _ => !self.colours_others,
        }
    }

    /// Whether what lies behind a surface can be seen, and so selected.
    pub fn is_see_through(&self) -> bool {
        self.x_ray || self.wireframe == Wireframe::Alone
    }

    pub fn scenery(&self) -> Scenery {
        match self.background {
            Background::Dark => Scenery {
                top: rgb(0x353A42),
                bottom: rgb(0x1C1E23),
                neutral: rgb(0x666A72),
                grid: rgb(0x9AA3B0).extend(GRID_ALPHA),
                ink: rgb(0xE8EBF0),
            },
            Background::Light => Scenery {
                top: rgb(0xF6F7F9),
                bottom: rgb(0xD2D6DC),
                neutral: rgb(0xAEB2B8),
                grid: rgb(0x505660).extend(GRID_ALPHA),
                ink: rgb(0x22252B),
            },
        }
    }

    pub fn error_range(&self, model_size: f32) -> f32 {
        self.error_range_metres
            .unwrap_or_else(|| round_down(model_size * ERROR_RANGE_SHARE))
    }
}

/// The largest of 1, 2 and 5 times a power of ten that is not above `number`.
fn round_down(number: f32) -> f32 {
    let power = 10f32.powf(number.max(f32::MIN_POSITIVE).log10().floor());
    [5.0, 2.0]
        .into_iter()
        .map(|step| step * power)
        .find(|&step| step <= number)
        .unwrap_or(power)
}
