//! Stands in for the studio in the build for servers, which cannot draw.

use super::picture::{Later, Picture};
use crate::checks::Finding;
use crate::engines::Engine;
use crate::model::Scene;

pub enum Studio {}

impl Studio {
    pub fn new(_: &Scene, _: Engine) -> Result<Self, String> {
        Err("this build of Rigscope cannot draw, since it lacks the `gui` feature".to_owned())
    }

    pub fn territories(&mut self) -> Result<Vec<Picture>, String> {
        match *self {}
    }

    pub fn fault(&mut self, _: &Finding, _: Option<Later>) -> Result<Vec<Picture>, String> {
        match *self {}
    }
}
