//! The cycles outside the steady iterations of a loop: at its ends, its borders and its diagonals.

use super::core::ENTRY_WITH_LANES;
use super::member::Member;
use super::{Profile, Span};

/// For one row of one vector in an iteration that cannot be unrolled.
const RAGGED: f64 = 4.0;
/// The share of their time that scalars take if they are in a plain loop and do not wait for each other.
const INDEPENDENT: f64 = 0.5;

/// A statement that runs in only some lanes or iterations.
pub fn ragged(profile: &Profile, span: &Span) -> f64 {
    span.runs * span.instances() * scalar_work(profile)
}

fn scalar_work(profile: &Profile) -> f64 {
    profile.ops.iter().map(|op| op.timing.scalar + 0.5).sum::<f64>() + 2.0
}

/// The steps at both ends of a wavefront, in which only some of its lanes run, as scalars.
pub fn wavefront_ends(member: &Member) -> f64 {
    let width = member.span.vector.map_or(0, |(_, count)| count * member.span.lanes) as f64;
    member.lag as f64 * width * (2.0 * ENTRY_WITH_LANES + width * scalar_work(member.profile))
}

/// A wavefront that is too short to have a steady part.
pub fn all_ends(member: &Member) -> f64 {
    let steps = member.span.runs / member.span.waste;
    steps * (2.0 * ENTRY_WITH_LANES + INDEPENDENT * member.span.instances() * scalar_work(member.profile))
}

/// The lanes at both ends of a clamped or wrapped subscript, which run as scalars.
pub fn borders(member: &Member) -> f64 {
    let (span, bent) = (&member.span, member.profile.streams.iter().fold(0, |all, stream| all | stream.bent));
    let widths = span.jam.into_iter().chain(span.vector.map(|(along, _)| (along, span.lanes)));
    let inside: f64 = widths
        .filter(|(along, _)| bent & 1 << along != 0)
        .map(|(along, width)| (1.0 - 2.0 * width as f64 / f64::from(span.whole[along])).max(0.0))
        .product();
    (1.0 - inside) * ragged(member.profile, span)
}

/// For one pass of the loop through the diagonals that cut its lanes.
pub fn diagonal(member: &Member, iterator: usize, length: f64) -> f64 {
    let (span, ties) = (&member.span, member.span.ties[iterator]);
    let width = |along: Option<(usize, usize)>, lanes: usize| {
        along.filter(|(other, _)| ties & 1 << other != 0).map_or(0, |(_, count)| count * lanes)
    };
    let steps = (width(span.jam, 1).max(width(span.vector, span.lanes)) as f64).min(length);
    let (rows, vectors) =
        (span.jam.map_or(1, |jam| jam.1) as f64, span.vector.map_or(1, |vector| vector.1) as f64);
    let streams = member.profile.streams.iter().filter(|stream| span.packed.is_empty() || stream.writes());
    let is_strided =
        span.vector.is_some_and(|(along, _)| streams.clone().any(|stream| stream.is_strided(along)));
    let each = if is_strided { 1.5 * span.lanes as f64 } else { RAGGED };
    // Entries are counted at the density of the whole triangle, but each of them meets the diagonal.
    1.5 * steps * (ENTRY_WITH_LANES + rows * (vectors + 1.0) / 2.0 * each)
}
