//! Which caption is up: the last whose moment has come, or the one that a presenter has stepped to.

use jms_sandbox_core::scenario::Caption;

#[derive(Debug, Default)]
pub struct CaptionCursor {
    index: Option<usize>,
    /// The run has yet to get to its moment.
    is_ahead_of_run: bool,
}

impl CaptionCursor {
    /// Of several at one moment, the first is up until it is stepped past.
    pub fn follow(&mut self, captions: &[Caption], now_ms: u64, is_playing: bool) -> Option<usize> {
        let moment_ms = captions[..captions.partition_point(|it| it.at_ms <= now_ms)].last().map(|it| it.at_ms);
        let own_ms = self.index.and_then(|index| captions.get(index)).map(|it| it.at_ms);
        self.is_ahead_of_run &= is_playing && own_ms.is_some() && own_ms != moment_ms;
        if !self.is_ahead_of_run && (own_ms != moment_ms || own_ms.is_none()) {
            self.index = moment_ms.map(|at_ms| captions.partition_point(|it| it.at_ms < at_ms));
        }
        self.index
    }

    /// The caption to play from. Back from the first is that one again, and there is none after the last.
    pub fn step(&mut self, captions: &[Caption], is_forward: bool) -> Option<usize> {
        let next = if is_forward { self.index.map_or(0, |index| index + 1) } else { self.index?.saturating_sub(1) };
        captions.get(next)?;
        *self = Self { index: Some(next), is_ahead_of_run: true };
        self.index
    }

    /// The last millisecond before the caption after this one.
    pub fn hold_ms(captions: &[Caption], index: Option<usize>) -> Option<u64> {
        Some(captions.get(index.map_or(0, |index| index + 1))?.at_ms.saturating_sub(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn captions() -> Vec<Caption> {
        [1000, 5000, 5000, 9000].map(|at_ms| Caption { at_ms, text: String::new(), focus: None }).to_vec()
    }

    #[test]
    fn a_caption_is_up_from_its_moment_whichever_way_the_clock_goes() {
        let mut cursor = CaptionCursor::default();
        let seen = [999, 1000, 9000, 5001, 0].map(|now_ms| cursor.follow(&captions(), now_ms, true));
        assert_eq!(seen, [None, Some(0), Some(3), Some(1), None]);
    }

    #[test]
    fn quick_steps_count_from_the_caption_and_not_from_the_clock_that_has_yet_to_follow() {
        let (mut cursor, captions) = (CaptionCursor::default(), captions());
        for wanted in 0..4 {
            assert_eq!(cursor.step(&captions, true), Some(wanted));
            assert_eq!(cursor.follow(&captions, 0, true), Some(wanted));
        }
        assert_eq!((cursor.step(&captions, true), cursor.step(&captions, false)), (None, Some(2)));
        assert_eq!(cursor.follow(&captions, 5000, true), Some(2));
        assert_eq!(CaptionCursor::hold_ms(&captions, Some(2)), Some(8999));
    }
}
