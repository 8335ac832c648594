//! Works out everything that the page says and shows.

use super::picture;
use super::picture::{LaterState, Picture};
use super::{Request, Studio, StudioError};
use crate::animation::{PoseSource, PoseSpec, rest_bounds};
use crate::checks;
use crate::checks::{
    Comparison, EngineError, Finding, Plan, Severity, Summary, Tier, grouped_by_code,
};
use crate::geometry::Bounds;
use crate::model::Scene;
use crate::ops::Rules;
use crate::progress::Progress;
use crate::symptoms::what_is_played;
use crate::text::counted;

/// As text in the page, pictures take a third more than this, which keeps the page under 5 MB.
const MOST_PICTURE_BYTES: usize = 3_300_000;

/// A finding with its picture, and in a comparison with the later one too.
pub struct Illustrated {
    pub finding: Finding,
    pub pictures: Vec<Picture>,
}

/// The comparison with a later file, or with what Fix All would make.
pub struct After {
    pub verdict: Summary,
    pub findings: Vec<Finding>,
    /// What differs, as `diff` says it.
    pub differences: Vec<String>,
    /// The worst finding of each code that is compared.
    pub pairs: Vec<Illustrated>,
}

pub struct Contents {
    pub verdict: Summary,
    /// The worst come first.
    pub findings: Vec<Illustrated>,
    pub accepted: Vec<Finding>,
    /// `None` if there is no later file, and Fix All would change nothing.
    pub after: Option<After>,
    pub bounds: Bounds,
    pub territories: Vec<Picture>,
    pub engines: Vec<EngineError>,
    pub picture_count: usize,
    pub picture_notes: Vec<String>,
}

impl Contents {
    pub fn gather(request: &Request, progress: &Progress) -> Option<Self> {
        let scene = &request.subject.scene;
        let found = checks::diagnose(scene, request.engine, progress)?;
        let (accepted, findings): (Vec<_>, Vec<_>) = found
            .into_iter()
            .partition(|finding| (request.is_accepted)(finding));
        let mut album = Album {
            studio: Studio::new(scene, request.engine),
            count: 0,
            bytes: 0,
            left_out: 0,
        };
        let territories = album.take(Studio::territories);
        let later = match &request.after {
            Some(after) => Some(after.scene.clone()),
            None => {
                let plan = fix_all_plan(request);
                let fixed = checks::fix(scene, &Rules::default(), &plan, progress)?;
                (!fixed.repaired.is_empty()).then_some(fixed.scene)
            }
        };
        let after = match later {
            Some(later) => Some(compare(request, &findings, &later, &mut album, progress)?),
            None => None,
        };
        let played = what_is_played(&scene.rig).filter(|_| accepted.is_empty());
        let verdict = Summary::of(&findings, request.engine)
            .with_what_was_played(played.as_deref(), &findings);
        let total = findings.len();
        let mut shown = Vec::new();
        for finding in findings {
            progress.reached(shown.len(), total)?;
            shown.push(album.show(finding, None));
        }
        Some(Self {
            verdict,
            findings: shown,
            accepted,
            after,
            bounds: rest_bounds(scene),
            territories,
            engines: checks::engine_errors(scene, progress)?,
            picture_count: album.count,
            picture_notes: album.notes(),
        })
    }
}

fn fix_all_plan(request: &Request) -> Plan {
    let is_accepted = request.is_accepted.clone();
    checks::repairable(Tier::All)
        .for_engine(request.engine)
        .without(move |finding| is_accepted(finding))
}

/// Whether a finding gets a pair of pictures. Without a later file, only those that are repaired
/// do.
fn is_compared(request: &Request, finding: &Finding) -> bool {
    let is_fault = finding.severity > Severity::Info;
    if request.after.is_some() {
        return is_fault;
    }
    finding
        .tier
        .is_some_and(|tier| tier <= Tier::All || (tier == Tier::Engine && is_fault))
}

fn compare(
    request: &Request,
    before: &[Finding],
    later: &Scene,
    album: &mut Album,
    progress: &Progress,
) -> Option<After> {
    let scene = &request.subject.scene;
    let mut findings = checks::diagnose(later, request.engine, progress)?;
    findings.retain(|finding| !(request.is_accepted)(finding));
    let comparison = Comparison::new(scene, later);
    let compared = before
        .iter()
        .filter(|finding| is_compared(request, finding));
    let mut pairs = Vec::new();
    for group in grouped_by_code(compared) {
        let worst = group[0].clone();
        let moment = worst
            .worst
            .clone()
            .unwrap_or_else(|| PoseSpec::from(PoseSource::Rest));
        let bone = worst.joints.first().and_then(|&bone| comparison.bone(bone));
        pairs.push(match comparison.counterpart(&moment) {
            Some(pose) => album.show(
                worst,
                Some(LaterState {
                    scene: later,
                    pose,
                    bone,
                }),
            ),
            None => Illustrated {
                finding: worst,
                pictures: Vec::new(),
            },
        });
    }
    let differences = match &request.after {
        Some(after) => comparison.differences(scene, progress)?.lines(
            &scene.rig,
            comparison.by_position,
            ["the earlier file", &after.name],
        ),
        None => Vec::new(),
    };
    Some(After {
        verdict: Summary::of(&findings, request.engine),
        findings,
        differences,
        pairs,
    })
}

/// Takes pictures for as long as the studio works and the page has room.
struct Album {
    studio: Result<Studio, StudioError>,
    count: usize,
    bytes: usize,
    /// How many findings got no picture because the page was full.
    left_out: usize,
}

impl Album {
    fn show(&mut self, finding: Finding, later: Option<LaterState>) -> Illustrated {
        let pictures = if picture::can_show(&finding) {
            self.take(|studio| studio.fault(&finding, later))
        } else {
            Vec::new()
        };
        Illustrated { finding, pictures }
    }

    fn take(
        &mut self,
        shoot: impl FnOnce(&mut Studio) -> Result<Vec<Picture>, StudioError>,
    ) -> Vec<Picture> {
        let Ok(studio) = &mut self.studio else {
            return Vec::new();
        };
        if self.bytes > MOST_PICTURE_BYTES {
            self.left_out += 1;
            return Vec::new();
        }
        let pictures = shoot(studio).unwrap_or_else(|cause| {
            self.studio = Err(cause);
            Vec::new()
        });
        self.count += pictures.len();
        self.bytes += pictures
            .iter()
            .map(|picture| picture.jpeg.len())
            .sum::<usize>();
        pictures
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Err(error) = &self.studio {
            let lacking = if self.count == 0 {
                "The report has no pictures"
            } else {
                "Some pictures are missing"
            };
            let cause = error.to_string();
            notes.push(format!("{lacking}: {}.", cause.trim_end_matches('.')));
        }
        if self.left_out > 0 {
            let left_out = counted(
                self.left_out,
                "mildest finding has",
                "mildest findings have",
            );
            notes.push(format!(
                "The {left_out} no picture, to keep the page small."
            ));
        }
        notes
    }
}
