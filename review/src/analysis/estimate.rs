//! The player's estimate of the points still to come, on 4x4 boards.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use tilt2048_engine::{Direction, Grid};
use tilt2048_player::Player;

use super::{AnalysisError, Progress, Values, Watch};

/// The value of each slide on each board. The boards must be 4x4.
pub(super) fn values(
    boards: &[Grid],
    player: &Player,
    watch: &Watch<'_>,
) -> Result<Vec<Values>, AnalysisError> {
    // A thread takes about a millisecond's work at a time, and each ply costs ten times as much as the one before.
    let stretch = 1000_usize.div_ceil(10_usize.pow(player.ply() as u32 - 1));
    let done = AtomicUsize::new(0);
    let mut values = vec![[0.0; 4]; boards.len()];
    values.par_chunks_mut(stretch).zip(boards.par_chunks(stretch)).try_for_each(|(values, part)| {
        watch.tell(Progress::Searching(done.load(Relaxed), boards.len()))?;
        for (values, found) in values.iter_mut().zip(player.values_of_all(part).expect("the boards are 4x4"))
        {
            *values = Direction::ALL.map(|direction| found.get(direction).map_or(f64::NAN, f64::from));
        }
        done.fetch_add(part.len(), Relaxed);
        Ok(())
    })?;
    Ok(values)
}
