//! Stands in for the studio in the build for servers, which cannot draw.

use super::picture::{LaterState, Picture};
use crate::checks::Finding;
use crate::engines::Engine;
use crate::model::Scene;

#[derive(Debug, thiserror::Error)]
#[error("this build of Rigscope cannot draw, since it lacks the `gui` feature")]
pub struct StudioError;

/// This has no values, since none can be made.
pub enum Studio {}

impl Studio {
    pub fn new(_: &Scene, _: Engine) -> Result<Self, StudioError> {
        Err(StudioError)
    }

    pub fn territories(&mut self) -> Result<Vec<Picture>, StudioError> {
        match *self {}
    }

    pub fn fault(
        &mut self,
        _: &Finding,
        _: Option<LaterState>,
    ) -> Result<Vec<Picture>, StudioError> {
        match *self {}
    }
}
