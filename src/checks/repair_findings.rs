//! The edit that repairs findings.

use std::fmt;
use std::sync::Arc;

use super::finding::Finding;
use super::trial::repair_if_sound;
use crate::model::{Rig, Scene};
use crate::ops::{Context, Declaration, Edit, EditError, Edited, Subject};

/// Repairs findings that are all of one check. Whatever the rules say, the result's sums are 1.
#[derive(Clone)]
pub struct RepairFindings(Arc<[Finding]>);

impl RepairFindings {
    pub fn new(findings: impl Into<Arc<[Finding]>>) -> Self {
        Self(findings.into())
    }

    fn title(&self) -> &'static str {
        self.0
            .first()
            .map_or("nothing", |finding| finding.check.title)
    }
}

impl Edit for RepairFindings {
    const DECLARATION: Declaration = Declaration::new(
        Subject::Other,
        "Repair",
        "Make the repair that a finding offers",
    );

    fn label(&self, _: &Rig) -> String {
        format!("Repair ({})", self.title())
    }

    fn effort(&self, _: usize, _: usize) -> usize {
        usize::MAX
    }

    fn run(&self, scene: &Scene, context: &Context) -> Result<Edited, EditError> {
        repair_if_sound(scene, context, &Vec::from_iter(self.0.iter()))
    }
}

impl PartialEq for RepairFindings {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for RepairFindings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the repair of {}", self.title())
    }
}
