//! Makes one HTML page on a character, to hand to someone who does not have Rigscope.

mod contents;
#[cfg(feature = "gui")]
mod legend;
#[cfg(feature = "gui")]
mod lighter;
#[cfg(not(feature = "gui"))]
mod no_studio;
mod page;
mod picture;
#[cfg(feature = "gui")]
mod studio;

use std::sync::Arc;

#[cfg(not(feature = "gui"))]
use no_studio::{Studio, StudioError};
#[cfg(feature = "gui")]
pub use studio::mode_showing;
#[cfg(feature = "gui")]
use studio::{Studio, StudioError};

use crate::checks::Finding;
use crate::engines::Engine;
use crate::model::Scene;
use crate::progress::Progress;

pub struct Subject {
    pub name: String,
    pub scene: Scene,
    /// What was wrong or left out when it opened.
    pub warnings: Vec<String>,
}

pub struct Request {
    pub subject: Subject,
    /// A later version to compare with. Without one, the page shows what Fix All would make.
    pub after: Option<Subject>,
    pub engine: Engine,
    /// Whether a finding is ignored or muted.
    pub is_accepted: Arc<dyn Fn(&Finding) -> bool + Send + Sync>,
}

pub struct Page {
    pub html: String,
    pub verdict: String,
    pub picture_count: usize,
    /// Why pictures are missing.
    pub notes: Vec<String>,
}

impl Request {
    /// Returns `None` if the work is cancelled.
    pub fn page(&self, progress: &Progress) -> Option<Page> {
        let contents = contents::Contents::gather(self, progress)?;
        Some(Page {
            html: page::html(self, &contents).into_string(),
            verdict: contents.verdict.sentence,
            picture_count: contents.picture_count,
            notes: contents.picture_notes,
        })
    }
}
