//! The edit that copies weights from another file or mesh.

use std::fmt;
use std::sync::Arc;

use crate::model::{PartId, Scene};
use crate::ops::contract::{
    Context, Control, Declaration, Edit, EditError, Edited, Limits, Parameter, Subject, Value,
};
use crate::ops::weights::transfer::{Transfer, TransferError};

#[derive(Clone, Debug, PartialEq)]
pub struct TransferWeights {
    pub source: TransferSource,
    /// As a percentage of the source's size.
    pub max_distance_percent: f32,
    pub max_angle_degrees: f32,
}

#[derive(Clone)]
pub enum TransferSource {
    /// The user has not chosen one yet.
    Unchosen,
    /// One part of the character itself.
    Part(PartId),
    /// Every part of another file.
    Other(Arc<Scene>),
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(
        "cannot transfer weights: the selection lies on the source mesh. Select vertices of \
         another mesh"
    )]
    OntoItself,
    #[error("cannot transfer weights: {0}")]
    Failed(TransferError),
}

impl Default for TransferWeights {
    fn default() -> Self {
        Self {
            source: TransferSource::Unchosen,
            max_distance_percent: Transfer::DISTANCE * 100.0,
            max_angle_degrees: Transfer::ANGLE_DEGREES,
        }
    }
}

impl Edit for TransferWeights {
    const DECLARATION: Declaration = Declaration {
        short_name: "Transfer",
        summary: "Copy weights from another file or mesh.",
        ..Declaration::new(
            Subject::Weights,
            "Transfer weights",
            "Copy weights from the nearest surface of another file or mesh, and fill in \
             smoothly where it does not fit. Bones are matched by name",
        )
    };

    fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let distance = Value::Number {
            number: &mut self.max_distance_percent,
            limits: Limits::Between(0.0, 100.0),
            control: Control::Field {
                step: 0.05,
                decimals: 1,
                unit: "%",
            },
        };
        let angle = Value::Number {
            number: &mut self.max_angle_degrees,
            limits: Limits::Between(0.0, 180.0),
            control: Control::Field {
                step: 0.5,
                decimals: 0,
                unit: "°",
            },
        };
        let distance_tip =
            "A vertex further than this from the source is filled in from its neighbours";
        let angle_tip = "A vertex that faces away from the source by more than this is filled in \
                         from its neighbours";
        vec![
            Parameter::new("Max. distance", distance_tip, distance).note("of the source's size"),
            Parameter::new("Max. angle", angle_tip, angle).note("between the two surfaces"),
        ]
    }

    fn effort(&self, _: usize, _: usize) -> usize {
        usize::MAX
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        let (source, only_part) = match &self.source {
            TransferSource::Unchosen => {
                return Err(EditError::refused(Refusal::Failed(TransferError::NoSource)));
            }
            TransferSource::Part(part) => (scene, Some(*part)),
            TransferSource::Other(other) => (&**other, None),
        };
        let targets = context
            .targets(scene)
            .filtered(|vertex| Some(vertex.part()) != only_part);
        if targets.vertices.is_empty() && only_part.is_some() {
            return Err(EditError::refused(Refusal::OntoItself));
        }
        let is_read = |part| only_part.is_none_or(|only| only == part);
        let transfer = Transfer {
            from_parts: source.rig.part_ids().map(is_read).collect(),
            max_distance: self.max_distance_percent / 100.0,
            max_angle_degrees: self.max_angle_degrees,
        };
        let (result, report) = transfer
            .run(source, scene, context.rules, &targets, context.progress)
            .map_err(|cause| EditError::refused(Refusal::Failed(cause)))?;
        Ok(Edited::new(result, report.lines()))
    }
}

impl PartialEq for TransferSource {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unchosen, Self::Unchosen) => true,
            (Self::Part(own), Self::Part(other)) => own == other,
            (Self::Other(own), Self::Other(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }
}

impl fmt::Debug for TransferSource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unchosen => write!(formatter, "no source"),
            Self::Part(part) => write!(formatter, "part {part}"),
            Self::Other(_) => write!(formatter, "another file"),
        }
    }
}
