//! What the checks that look at one vertex at a time have in common.

use std::sync::Arc;

use super::finding::vertices_of;
use super::{Check, CheckContext, Finding, Site};
use crate::model::{Influences, Row, Scene, Skin, SurfaceId, VertexIndex};
use crate::ops;
use crate::ops::{Context, EditError, Edited};

pub const HAVE: [&str; 2] = ["has", "have"];

/// The vertices of each surface for which `is_faulty` holds. It gets the surface's skin, if it has
/// one.
pub fn sites_where(
    context: &CheckContext,
    is_faulty: impl Fn(&Influences, VertexIndex, Option<&Skin>) -> bool + Sync,
) -> Vec<Site> {
    let site = |(surface, influences): (SurfaceId, &Arc<Influences>)| {
        let part = context.part_of_surface[surface];
        let skin = part.and_then(|part| context.rig.skin_of(part));
        Site {
            surface,
            part,
            indices: influences.rows_where(|vertex| is_faulty(influences, vertex, skin)),
        }
    };
    SurfaceId::enumerate(&context.scene.weights)
        .map(site)
        .filter(|site| !site.indices.is_empty())
        .collect()
}

/// A finding whose message says that the vertices of the site have `fault`.
pub fn having(context: &CheckContext, check: &'static Check, site: Site, fault: &str) -> Finding {
    let message = format!("{} {fault}", context.subject(&site, HAVE));
    Finding {
        site: Some(site),
        ..check.finding(message)
    }
}

/// Does what [`ops::tidy`] does, also on meshes that no node skins.
pub fn tidy(scene: &Scene, context: &Context, findings: &[&Finding]) -> Result<Edited, EditError> {
    let rules = context.rules;
    let (mut tidied, _) = ops::tidy(scene, rules, vertices_of(findings));
    let sites = findings.iter().filter_map(|finding| finding.site.as_ref());
    for site in sites.filter(|site| site.part.is_none()) {
        let stored = &scene.weights[site.surface];
        let row = |&vertex: &VertexIndex| {
            Row::tidy(stored.slots(vertex), usize::MAX).normalized(stored.format())
        };
        let weights = Arc::make_mut(&mut tidied.weights[site.surface]);
        weights.rewrite(&site.indices, |&vertex| vertex, row);
    }
    Ok(tidied.into())
}
