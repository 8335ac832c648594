//! The number types in which a file may store weights.

/// How the file stores weights, from the finest to the coarsest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum WeightFormat {
    #[default]
    Float,
    U16,
    U8,
}

impl WeightFormat {
    /// The integer that stands for a weight of 1.
    pub fn steps(self) -> Option<f32> {
        match self {
            Self::Float => None,
            Self::U16 => Some(65535.0),
            Self::U8 => Some(255.0),
        }
    }

    /// The nearest weight that this format can store.
    pub fn round(self, weight: f32) -> f32 {
        self.steps().map_or(weight, |steps| {
            (weight.clamp(0.0, 1.0) * steps).round() / steps
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::U16 => "u16",
            Self::U8 => "u8",
        }
    }
}
