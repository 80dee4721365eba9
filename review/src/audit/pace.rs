//! Steps that came faster than a hand can play.

const STEPS: usize = 100;
const MIN_MILLIS: u64 = 1000;

/// A step's time, up to `MIN_MILLIS`. An unknown one counts as that too, since it rules out every stretch it is in.
pub(super) fn capped(millis: Option<u64>) -> u16 {
    millis.unwrap_or(MIN_MILLIS).min(MIN_MILLIS) as u16
}

/// Returns the message of a finding, if the quickest stretch of these capped times is too quick.
pub(super) fn odd_pace(times: &[u16]) -> Option<String> {
    let mut millis: u64 = times.get(..STEPS)?.iter().map(|&time| u64::from(time)).sum();
    let mut quickest = (millis, 0);
    for (start, (&left, &entered)) in (1..).zip(times.iter().zip(&times[STEPS..])) {
        millis = millis + u64::from(entered) - u64::from(left);
        quickest = quickest.min((millis, start));
    }
    let (millis, start) = quickest;
    (millis < MIN_MILLIS)
        .then(|| format!("the {STEPS} steps from {} to {} took {millis} ms", start + 1, start + STEPS))
}
