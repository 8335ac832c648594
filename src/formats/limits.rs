//! How large a file may be, whatever its format.

use super::{ReadError, ReadResult};

pub const MAX_FILE_BYTES: usize = 2 << 30;
pub const MAX_VERTICES: usize = 20_000_000;
pub const MAX_INDICES: usize = 12 * MAX_VERTICES;
pub const MAX_JOINTS: usize = 65_536;
pub const MAX_INFLUENCES: usize = 256;
pub const MAX_DEPTH: usize = 10_000;
/// Each takes four bytes. An accessor counts every time that it is decoded, so that a small file
/// cannot claim one large one many times over.
pub const MAX_DECODED_NUMBERS: usize = 1 << 30;
/// Bounds the primitives and morph targets, each counted once for every node that places it.
pub const MAX_PLACED: usize = 4_000_000;

/// Fails if `count` is over the limit. `what` names the things counted, for the message.
pub fn within(what: &str, count: usize, limit: usize) -> ReadResult<()> {
    if count > limit {
        return Err(ReadError::OverLimit {
            what: what.to_owned(),
            count,
            limit,
        });
    }
    Ok(())
}
