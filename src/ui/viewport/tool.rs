//! What a drag in the viewport does.

use serde::{Deserialize, Serialize};

use crate::ops::Brush;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    Box,
    Lasso,
    Brush,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolKind {
    #[default]
    Select,
    Paint,
    Pose,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tool {
    /// The tool in hand is not remembered, so that the first click after a start never edits.
    #[serde(skip)]
    pub kind: ToolKind,
    #[serde(skip)]
    pub only_selection: bool,
    pub shape: Shape,
    /// Also select what faces away or is covered.
    pub through: bool,
    /// The radius of both brushes, as a share of the character's size.
    pub radius: f32,
    pub brush: Brush,
}

impl Default for Tool {
    fn default() -> Self {
        Self {
            kind: ToolKind::Select,
            only_selection: false,
            shape: Shape::Box,
            through: false,
            radius: 0.02,
            brush: Brush::default(),
        }
    }
}

impl Tool {
    /// The smallest and the largest radius.
    pub const RADII: [f32; 2] = [0.001, 0.25];

    pub fn resize(&mut self, factor: f32) {
        self.radius = (self.radius * factor).clamp(Self::RADII[0], Self::RADII[1]);
    }

    pub fn keep_in_range(&mut self) {
        self.resize(1.0);
        let brush = &mut self.brush;
        brush.strength = brush.strength.clamp(0.0, 1.0);
        brush.weight = brush.weight.clamp(0.0, 1.0);
        brush.factor = brush.factor.clamp(0.0, 2.0);
    }

    /// Takes this tool or, if it is in hand, puts it down for the select tool.
    pub fn toggle(&mut self, kind: ToolKind) {
        self.kind = if self.kind == kind {
            ToolKind::Select
        } else {
            kind
        };
    }

    /// Takes the select tool with the shape last used or, if it is in hand, goes on to the next
    /// shape.
    pub fn next_shape(&mut self) {
        if self.kind == ToolKind::Select {
            self.shape = match self.shape {
                Shape::Box => Shape::Lasso,
                Shape::Lasso => Shape::Brush,
                Shape::Brush => Shape::Box,
            };
        }
        self.kind = ToolKind::Select;
    }
}
