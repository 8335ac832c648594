//! How the file stores its data, and the faults in that.

pub mod defect;
pub mod features;
pub mod flaws;
