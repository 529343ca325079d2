//! LIKE patterns (SEL-13).

#[derive(Clone, Copy, PartialEq)]
enum PatternPart {
    Literal(char),
    AnyOne,
    AnyRun,
}

pub(crate) struct Pattern(Vec<PatternPart>);

impl Pattern {
    /// `None` if the pattern ends in the middle of an escape.
    pub fn compile(pattern: &str, escape: Option<char>) -> Option<Self> {
        let mut parts = Vec::new();
        let mut chars = pattern.chars();
        while let Some(c) = chars.next() {
            parts.push(match c {
                _ if Some(c) == escape => PatternPart::Literal(chars.next()?),
                '_' => PatternPart::AnyOne,
                '%' => PatternPart::AnyRun,
                _ => PatternPart::Literal(c),
            });
        }
        Some(Self(parts))
    }

    /// Only the latest `%` is ever retried, so the work is at most the product of the two lengths.
    pub fn matches(&self, text: &str) -> bool {
        let (mut parts, mut chars) = (self.0.iter(), text.chars());
        let mut retry = None;
        loop {
            let agrees = match parts.next() {
                Some(PatternPart::AnyRun) if parts.len() == 0 => return true,
                Some(PatternPart::AnyRun) => {
                    retry = Some((parts.clone(), chars.clone()));
                    true
                }
                Some(part) => match chars.next() {
                    Some(c) => *part == PatternPart::AnyOne || *part == PatternPart::Literal(c),
                    None => return false,
                },
                None if chars.as_str().is_empty() => return true,
                None => false,
            };
            if !agrees {
                let Some((after_run, rest)) = &mut retry else { return false };
                rest.next();
                (parts, chars) = (after_run.clone(), rest.clone());
            }
        }
    }
}
