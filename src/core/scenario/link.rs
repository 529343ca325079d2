//! A scenario in a URL's fragment: `#scenario=1.DATA`, or `#embed=1.DATA`. A course travels alike. The 1 is the link's format, and DATA is the
//! scenario's JSON in a zlib stream, in base64url. The stream's end and checksum tell a cut-off link from a damaged one.

mod hosts;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

pub use hosts::Hosts;

use super::Scenario;
use crate::document::ReadError;

const FORMAT: u64 = 1;
pub const MAX_FRAGMENT_CHARS: usize = 65_536;
pub const MAX_SCENARIO_BYTES: usize = 2 << 20;
const DEFLATE_LEVEL: u8 = 9;
/// A cut may fall anywhere in a byte.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));
/// What mail and chat programs leave in a link that they wrapped or escaped.
const NOISE: [&str; 9] = ["%20", "%0A", "%0D", "%0a", "%0d", " ", "\r", "\n", "\\"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkMode {
    Page,
    Embed,
}

/// Each reads as a sentence for the person who has the link.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LinkError {
    #[error(
        "The link is cut off. Some mail and chat programs shorten long links: ask for all of it, or for its content as a file."
    )]
    CutOff,
    #[error(
        "The link is damaged: some of its characters were changed on the way. Ask for it again, or for its content as a file."
    )]
    Damaged,
    #[error("The link has format {0}, and this version reads up to format {FORMAT}. Open it with a newer JMS Sandbox.")]
    Newer(u64),
    #[error(
        "The link is longer than the limit of {MAX_FRAGMENT_CHARS} characters. Anything of this size travels as a file."
    )]
    TooLong,
    #[error("Its content is larger than a link's limit of {} MiB. Anything of this size travels as a file.", MAX_SCENARIO_BYTES >> 20)]
    TooLarge,
    #[error("The scenario in the link cannot be read: {}.", .0.message)]
    Scenario(ReadError),
    #[error("The course in the link cannot be read: {}.", .0.message)]
    Course(ReadError),
}

impl LinkMode {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Page => "#scenario=",
            Self::Embed => "#embed=",
        }
    }

    /// None for a fragment that is no share link.
    pub fn of(fragment: &str) -> Option<Self> {
        [Self::Page, Self::Embed].into_iter().find(|mode| fragment.starts_with(mode.prefix()))
    }
}

/// With its `#`.
pub fn encode(scenario: &Scenario, mode: LinkMode) -> Result<String, LinkError> {
    encode_text(&scenario.to_json(), mode.prefix())
}

pub(crate) fn encode_text(json: &str, prefix: &str) -> Result<String, LinkError> {
    if json.len() > MAX_SCENARIO_BYTES {
        return Err(LinkError::TooLarge);
    }
    let fragment = pack(json.as_bytes(), prefix);
    if fragment.len() > MAX_FRAGMENT_CHARS { Err(LinkError::TooLong) } else { Ok(fragment) }
}

fn pack(bytes: &[u8], prefix: &str) -> String {
    let data = BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, DEFLATE_LEVEL));
    format!("{prefix}{FORMAT}.{data}")
}

pub fn decode(fragment: &str) -> Result<Scenario, LinkError> {
    Scenario::parse(&decode_text(fragment)?).map_err(LinkError::Scenario)
}

pub(crate) fn decode_text(fragment: &str) -> Result<String, LinkError> {
    if fragment.len() > MAX_FRAGMENT_CHARS {
        return Err(LinkError::TooLong);
    }
    let fragment = NOISE.iter().fold(fragment.to_owned(), |fragment, noise| fragment.replace(noise, ""));
    let (_, content) = fragment.split_once('=').ok_or(LinkError::CutOff)?;
    let cut_or_damaged = if content.len() <= 1 { LinkError::CutOff } else { LinkError::Damaged };
    let (format, data) = content.split_once('.').ok_or(cut_or_damaged)?;
    match format.parse() {
        Ok(FORMAT) => {}
        Ok(newer) if newer > FORMAT => return Err(LinkError::Newer(newer)),
        _ => return Err(LinkError::Damaged),
    }
    String::from_utf8(inflate(data)?).map_err(|_| LinkError::Damaged)
}

fn inflate(text: &str) -> Result<Vec<u8>, LinkError> {
    // The sentence around a link may have left its punctuation on it, and a shortener its dots.
    let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '-' | '_'));
    let (data, rest) = text.split_at(end.unwrap_or(text.len()));
    let whole_bytes = &data[..data.len() - usize::from(data.len() % 4 == 1)];
    let stream = BASE64.decode(whole_bytes).map_err(|_| LinkError::Damaged)?;
    let is_interrupted = rest.replace("%E2%80%A6", "").contains(|letter: char| letter.is_ascii_alphanumeric());
    decompress_to_vec_zlib_with_limit(&stream, MAX_SCENARIO_BYTES).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => LinkError::TooLarge,
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput if !is_interrupted => LinkError::CutOff,
        _ => LinkError::Damaged,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::EXAMPLES;

    /// Made with zlib itself, from the scenario file's fixture. Links like it are out there: never change it.
    const FORMAT_1: &str = include_str!("../../../tests/fixtures/link-v1.txt");

    fn link() -> String {
        encode(&EXAMPLES[0].scenario(), LinkMode::Page).unwrap()
    }

    #[test]
    fn a_link_of_format_1_still_opens() {
        let expected = Scenario::parse(include_str!("../../../tests/fixtures/scenario-v1.yaml")).unwrap();
        assert_eq!((LinkMode::of(FORMAT_1), decode(FORMAT_1)), (Some(LinkMode::Page), Ok(expected)));
    }

    #[test]
    fn every_example_travels_whole_in_either_mode() {
        for (example, mode) in
            EXAMPLES.iter().flat_map(|example| [(example, LinkMode::Page), (example, LinkMode::Embed)])
        {
            let fragment = encode(&example.scenario(), mode).unwrap();
            assert_eq!((LinkMode::of(&fragment), decode(&fragment)), (Some(mode), Ok(example.scenario())));
            assert!(fragment.len() < 2000, "{}: {}", example.key, fragment.len());
        }
        assert_eq!(LinkMode::of("#scenarios"), None);
    }

    #[test]
    fn a_link_survives_wrapping_and_punctuation() {
        let (link, scenario) = (link(), Ok(EXAMPLES[0].scenario()));
        let (head, tail) = link.split_at(70);
        for mailed in [format!("{link})."), format!("{link}=="), format!("{link}%3E"), format!("{head}%0D%0A%20{tail}")]
        {
            assert_eq!(decode(&mailed), scenario, "{mailed}");
        }
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        let link = link();
        for end in LinkMode::Page.prefix().len()..link.len() {
            for ellipsis in ["", "...", "%E2%80%A6"].iter().take(if end > 12 { 3 } else { 1 }) {
                assert_eq!(decode(&format!("{}{ellipsis}", &link[..end])), Err(LinkError::CutOff), "{end}");
            }
        }
    }

    #[test]
    fn a_changed_character_never_gives_another_scenario() {
        let link = link();
        for at in LinkMode::Page.prefix().len()..link.len() {
            for letter in ["A", "é", "%"] {
                let read = decode(&format!("{}{letter}{}", &link[..at], &link[at + 1..]));
                assert!(matches!(read, Err(LinkError::Damaged | LinkError::CutOff)) || read == decode(&link), "{at}");
            }
        }
    }

    #[test]
    fn a_newer_link_or_scenario_says_so() {
        assert_eq!(decode("#scenario=2.anything"), Err(LinkError::Newer(2)));
        let refusal = decode(&pack(br#"{"format":99}"#, "#scenario=")).unwrap_err().to_string();
        assert!(refusal.contains("newer JMS Sandbox"), "{refusal}");
    }

    #[test]
    fn the_limits_hold_both_ways() {
        let described = |description: String| Scenario { description, ..Scenario::default() };
        let room = MAX_SCENARIO_BYTES - described("a".into()).to_json().len() + 1;
        let largest = described("a".repeat(room));
        assert!(decode(&encode(&largest, LinkMode::Page).unwrap()) == Ok(largest));
        let larger = described("a".repeat(room + 1));
        assert_eq!(encode(&larger, LinkMode::Page), Err(LinkError::TooLarge));
        assert_eq!(decode(&pack(larger.to_json().as_bytes(), "#scenario=")), Err(LinkError::TooLarge));

        let noise =
            described((1..9000_u64).map(|n| n.pow(4).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_string()).collect());
        assert_eq!(encode(&noise, LinkMode::Page), Err(LinkError::TooLong));
        assert_eq!(decode(&pack(noise.to_json().as_bytes(), "#scenario=")), Err(LinkError::TooLong));
    }
}
